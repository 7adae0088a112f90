//! Moving between contracts, findings, lines and panes.

use super::{
    Triage,
    action::{Fx, Message},
    board::Sieve,
    filter_bar::Spot,
    findings::Findings,
    layout::Pane,
};
use crate::{
    domain::{Act, ContractPath, Fingerprint},
    tui::{
        Gesture, Motion, Mouse,
        widgets::{Scroll, claim},
    },
    workbench::Row,
};

impl Triage {
    /// Brings every pane in line with the board, staying on the contract in view if it is listed.
    pub(super) fn align(&mut self, fx: &mut Fx) {
        let position = self.current.as_ref().and_then(|path| self.board.position(path));
        self.contracts.set_len(self.board.len());
        if let Some(position) = position {
            self.contracts.follow(position);
        }
        self.enter_selected(fx);
    }

    /// Shows the contract that the cursor of the list is on.
    fn enter_selected(&mut self, fx: &mut Fx) {
        let selected = self.contracts.selected().map(|position| self.board.at(position));
        let path = selected.map(|(contract, _)| contract.path.clone());
        let moved = path != self.current;
        if moved {
            self.findings = Findings::default();
        }
        let had_finding = self.findings.selected().is_some();
        if let Some((contract, entry)) = selected {
            self.code.open(contract, fx, Message::Highlighted);
            if let Some(survey) = &entry.survey {
                self.findings.update(&survey.rows, self.board.filter());
            }
        }
        if moved {
            fx.shared.contract.clone_from(&path);
            self.current = path;
            self.answer.leave();
            self.ask_dossier(fx);
        }
        // Findings that arrive take nobody away from the code that they are reading.
        if moved || (!had_finding && self.focus != Pane::Code) {
            let open = self.findings.rows().position(|row| self.board.is_open(row));
            self.select_finding(open.unwrap_or(0));
        }
    }

    fn select_finding(&mut self, position: usize) {
        self.findings.list.select(position);
        self.detail = Scroll::default();
        if let Some(&line) = self.findings.selected().map(claim::stops).unwrap_or_default().first()
        {
            self.code.select(false);
            self.code.go_to(line);
        }
    }

    fn enter(&mut self, position: usize, fx: &mut Fx) {
        self.contracts.select(position);
        self.enter_selected(fx);
    }

    /// Goes to a contract, dropping whatever keeps it off the list.
    pub(super) fn go_to(&mut self, path: &ContractPath, fx: &mut Fx) {
        if self.board.entry(path).is_some() && self.board.position(path).is_none() {
            self.board.narrow(None);
            self.set_filter(Sieve::default(), fx);
        }
        if let Some(position) = self.board.position(path) {
            self.enter(position, fx);
        }
    }

    pub(super) fn go_to_line(&mut self, path: &ContractPath, line: Option<u32>, fx: &mut Fx) {
        self.go_to(path, fx);
        if let Some(line) = line {
            self.code.go_to(line);
            self.focus = Pane::Code;
        }
    }

    pub(super) fn go_to_finding(
        &mut self,
        path: &ContractPath,
        fingerprint: &Fingerprint,
        fx: &mut Fx,
    ) {
        self.go_to(path, fx);
        if let Some(position) = self.findings.position(fingerprint) {
            self.select_finding(position);
        }
    }

    /// Shows what an undo or a redo was about.
    pub(super) fn go_to_reverted(&mut self, acts: &[Act], fx: &mut Fx) {
        match acts.iter().find(|act| act.is_personal()) {
            Some(
                Act::Judgement(subject, _) | Act::Amendment(subject, _) | Act::Addition(subject, _),
            ) => {
                self.go_to_finding(&subject.contract, &subject.fingerprint, fx);
            }
            Some(Act::Label { contract, .. } | Act::Review { contract, .. }) => {
                self.go_to(contract, fx)
            }
            _ => {}
        }
    }

    pub(super) fn select_first(&mut self, wanted: impl Fn(&Row) -> bool) {
        let position = self.findings.rows().position(wanted);
        position.into_iter().for_each(|position| self.select_finding(position));
    }

    /// The next finding that waits: further down, then in later contracts, then from the top.
    pub(super) fn next_open(&mut self, fx: &mut Fx) {
        let after = self.findings.list.selected().map_or(0, |position| position + 1);
        let below = self.findings.rows().skip(after).position(|row| self.board.is_open(row));
        if let Some(steps) = below {
            return self.select_finding(after + steps);
        }
        let (here, len) = (self.contracts.selected().unwrap_or(0), self.board.len());
        let first_open = |position: usize| {
            Some(self.board.open_rows(self.board.at(position).1).next()?.subject.clone())
        };
        match (1..=len).map(|step| (here + step) % len).find_map(first_open) {
            Some(subject) => self.go_to_finding(&subject.contract, &subject.fingerprint, fx),
            None if self.board.is_complete() => fx.say(format!(
                "No listed finding is left unjudged; {} writes a report",
                fx.key("export")
            )),
            None => fx.say("Some contracts are still being examined"),
        }
    }

    pub(super) fn step_contract(&mut self, by: isize, fx: &mut Fx) {
        self.enter(self.contracts.selected().unwrap_or(0).saturating_add_signed(by), fx);
    }

    pub(super) fn walk(&mut self, fx: &mut Fx) {
        let stops = self.findings.selected().map(claim::stops).unwrap_or_default();
        if stops.is_empty() {
            return fx.say("There are no lines to walk through");
        }
        let next = stops
            .iter()
            .position(|line| *line == self.code.line())
            .map_or(0, |at| (at + 1) % stops.len());
        self.code.go_to(stops[next]);
        fx.say(format!("Line {}: {} of {}", stops[next], next + 1, stops.len()));
    }

    pub(super) fn set_filter(&mut self, sieve: Sieve, fx: &mut Fx) {
        self.board.set_filter(sieve);
        self.findings.refilter(self.board.filter());
        self.contracts.select(0);
        self.align(fx);
        self.select_finding(self.findings.list.selected().unwrap_or(0));
    }

    pub(super) fn return_to(&mut self, (path, finding): &Spot, fx: &mut Fx) {
        if let Some(position) = path.as_ref().and_then(|path| self.board.position(path)) {
            self.enter(position, fx);
            self.select_first(|row| Some(&row.subject.fingerprint) == finding.as_ref());
        }
    }

    pub(super) fn motion(&mut self, motion: Motion, fx: &mut Fx) {
        match (motion, self.focus) {
            (Motion::NextPane, _) => self.focus = self.focus.next(),
            (Motion::PreviousPane, _) => self.focus = self.focus.previous(),
            (Motion::Back, _) => self.back(fx),
            (Motion::Left, Pane::Findings) => self.focus = Pane::Contracts,
            (Motion::Left, Pane::Detail | Pane::Answer)
            | (Motion::Right | Motion::Accept, Pane::Contracts) => self.focus = Pane::Findings,
            (Motion::Right, Pane::Findings) => self.focus = Pane::Detail,
            (Motion::Accept, Pane::Findings) => self.focus = Pane::Code,
            (Motion::Accept, _) => self.zoomed = !self.zoomed,
            (_, Pane::Contracts) => {
                self.contracts.motion(motion);
                self.enter_selected(fx);
            }
            (_, Pane::Findings) => self.move_in_findings(motion, fx),
            (_, Pane::Code) => self.code.motion(motion),
            (_, Pane::Detail) => self.detail.motion(motion),
            (_, Pane::Answer) => self.answer.motion(self.current.as_ref(), motion),
        }
    }

    /// Past either end of the list lies the nearest contract that has findings.
    fn move_in_findings(&mut self, motion: Motion, fx: &mut Fx) {
        if self.findings.list.motion(motion) {
            return self.select_finding(self.findings.list.selected().unwrap_or(0));
        }
        let here = self.contracts.selected().unwrap_or(0);
        let has_findings = |position: &usize| self.board.at(*position).1.tally.all > 0;
        let (contract, finding) = match motion {
            Motion::Down => ((here + 1..self.board.len()).find(has_findings), 0),
            Motion::Up => ((0..here).rfind(has_findings), usize::MAX),
            _ => return,
        };
        if let Some(contract) = contract {
            self.enter(contract, fx);
            self.select_finding(finding);
        }
    }

    /// Takes away one thing at a time, the most passing first.
    fn back(&mut self, fx: &mut Fx) {
        if self.code.is_selecting() {
            self.code.select(false);
        } else if self.zoomed {
            self.zoomed = false;
        } else if self.focus != Pane::Findings {
            self.focus = Pane::Findings;
            self.code.sought = None;
        } else if !self.board.query.is_empty() {
            self.set_filter(Sieve::default(), fx);
        } else {
            self.board.narrow(None);
            self.align(fx);
        }
    }

    pub(super) fn mouse(&mut self, mouse: Mouse, fx: &mut Fx) {
        let Some(pane) = self.plan.borrow().pane_at(mouse.at) else { return };
        if mouse.gesture == Gesture::Click {
            self.focus = pane;
        }
        match pane {
            Pane::Contracts if self.contracts.mouse(mouse) => self.enter_selected(fx),
            Pane::Findings if self.findings.list.mouse(mouse) => {
                self.select_finding(self.findings.list.selected().unwrap_or(0))
            }
            Pane::Code => _ = self.code.mouse(mouse),
            Pane::Detail => _ = self.detail.mouse(mouse),
            Pane::Answer => self.answer.mouse(self.current.as_ref(), mouse),
            Pane::Contracts | Pane::Findings => {}
        }
    }
}
