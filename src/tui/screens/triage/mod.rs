//! Triage: code beside what is claimed of it, and one key for each judgement.
//!
//! Each pane and popup has a file. `board` holds what is known of all contracts, and `load`
//! fetches that from the workbench.

mod action;
mod answer;
mod board;
mod choosing;
mod contracts;
mod detail;
mod filter_bar;
mod findings;
mod footer;
mod forms;
mod hand_over;
mod judging;
mod layout;
mod load;
mod navigate;
mod pages;
mod progress;
mod receive;
mod running;
mod search;
mod source;
mod welcome;

use std::cell::RefCell;

use ratatui::layout::Rect;

use self::{
    action::{Action, Fx, Message},
    answer::Answer,
    board::{Board, Sieve},
    filter_bar::{FilterBar, Spot},
    findings::Findings,
    layout::{Pane, Plan},
    load::Dossier,
    running::Running,
};
use crate::{
    domain::{ContractPath, Ruling, SystemId},
    tui::{
        Canvas, Event, Screen,
        widgets::{Code, List, Scroll},
    },
    workbench::scoring::Matrix,
};

#[derive(Default)]
pub struct Triage {
    board: Board,
    /// The contract in view.
    current: Option<ContractPath>,
    dossier: Option<Box<Dossier>>,
    matrix: Option<Matrix>,
    /// How many sweeps have begun.
    passes: u64,
    /// The filter that was last typed, until it shows.
    uncounted: Option<(Sieve, Spot)>,
    /// The system that shows because it is the newest, and not because it was picked.
    followed: Option<SystemId>,

    contracts: List,
    findings: Findings,
    code: Code,
    detail: Scroll,
    answer: Answer,
    running: Running,

    focus: Pane,
    zoomed: bool,
    /// The contracts under the path that was given, until the cursor has gone to the gravest
    /// finding among them or the user has pressed a key.
    opening: Option<Vec<ContractPath>>,
    /// As last drawn, for the mouse.
    plan: RefCell<Plan>,
}

impl Screen for Triage {
    const TITLE: &'static str = "Triage";
    const KEYS: &'static str = include_str!("keys.toml");
    type Action = Action;
    type Message = Message;

    fn update(&mut self, event: Event<Self>, fx: &mut Fx) {
        if matches!(event, Event::Action(_) | Event::Motion(_) | Event::Mouse(_) | Event::Link(_)) {
            self.opening = None;
        }
        match event {
            Event::Changed => self.ask_all(fx),
            Event::Message(message) => self.receive(message, fx),
            Event::Job(event) => self.hear(event, fx),
            Event::Link(link) => self.follow_link(link, fx),
            Event::Reverted(acts) => self.go_to_reverted(acts, fx),
            Event::Action(action @ Action::Overview) => self.act(action, fx),
            Event::Action(_) | Event::Motion(_) if self.board.contracts().is_empty() => {
                self.welcome(fx)
            }
            Event::Action(action) => self.act(action, fx),
            Event::Motion(motion) => self.motion(motion, fx),
            Event::Mouse(mouse) => self.mouse(mouse, fx),
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        if self.board.contracts().is_empty() {
            return self.draw_welcome(canvas, area);
        }
        let plan = Plan::new(area, self.focus, self.zoomed, self.has_answers(canvas));
        for &(pane, area) in &plan.panes {
            let draw = match pane {
                Pane::Contracts => Self::draw_contracts,
                Pane::Findings => Self::draw_findings,
                Pane::Code => Self::draw_source,
                Pane::Detail => Self::draw_detail,
                Pane::Answer => Self::draw_answer,
            };
            draw(self, canvas, area, pane == self.focus);
        }
        self.draw_footer(canvas, plan.footer);
        self.plan.replace(plan);
    }

    fn hints(&self) -> Vec<&'static str> {
        let hints: &[&str] = match self.focus {
            _ if self.board.contracts().is_empty() => &["quit"],
            _ if self.code.is_selecting() => &["add", "ask", "back"],
            Pane::Contracts => &[
                "accept", "review", "run", "run_all", "jump", "filter", "label", "model", "system",
                "export",
            ],
            Pane::Code => &[
                "select", "add", "walk", "find", "edit", "ask", "zoom", "back", "jump", "confirm",
                "reject",
            ],
            Pane::Answer => &[
                "run", "replay", "sent", "system", "thinking", "zoom", "back", "next_run", "model",
            ],
            _ if self.findings.selected().is_none() => {
                &["next_open", "run", "add", "review", "jump", "filter", "next_pane", "export"]
            }
            Pane::Findings | Pane::Detail => &[
                "confirm",
                "reject",
                "unsure",
                "undo",
                "critique",
                "note",
                "run",
                "filter",
                "next_open",
                "walk",
                "next_pane",
                "ask",
                "amend",
                "review",
                "export",
            ],
        };
        let cancel = self.running.is_busy().then_some("cancel");
        let (first, rest) = hints.split_at(hints.len().min(4));
        first.iter().copied().chain(cancel).chain(rest.iter().copied()).collect()
    }
}

impl Triage {
    fn path(&self) -> Option<&ContractPath> {
        self.current.as_ref()
    }

    fn dossier(&self) -> Option<&Dossier> {
        self.dossier.as_deref().filter(|dossier| Some(&dossier.survey.path) == self.path())
    }

    fn act(&mut self, action: Action, fx: &mut Fx) {
        match action {
            Action::Confirm => self.judge(Some(Ruling::Confirmed), fx),
            Action::Reject => self.judge(Some(Ruling::Rejected), fx),
            Action::Unsure => self.judge(Some(Ruling::Unsure), fx),
            Action::Duplicate => self.judge(Some(Ruling::Duplicate), fx),
            Action::OutOfScope => self.judge(Some(Ruling::OutOfScope), fx),
            Action::Unjudge => self.judge(None, fx),
            Action::JudgeAll => self.judge_all(fx),
            Action::Note => self.note(fx),
            Action::Score => self.score(fx),
            Action::Amend => self.amend(fx),
            Action::Select => {
                self.code.select(!self.code.is_selecting());
                self.focus = Pane::Code;
            }
            Action::Add => self.add(fx),
            Action::Label => self.label(fx),
            Action::Review => self.review(fx),

            Action::NextOpen => self.next_open(fx),
            Action::NextContract => self.step_contract(1, fx),
            Action::PreviousContract => self.step_contract(-1, fx),
            Action::Walk => self.walk(fx),
            Action::Filter => {
                let finding = self.findings.selected().map(|row| row.subject.fingerprint.clone());
                fx.popup(FilterBar::new(&self.board, (self.current.clone(), finding)));
            }
            Action::Find => self.open_find(fx),
            Action::FindNext => self.find_next(fx),
            Action::Jump => self.jump(fx),
            Action::Zoom => self.zoomed = !self.zoomed,

            Action::Run | Action::RunAll | Action::Critique | Action::CritiqueAll | Action::Ask => {
                self.ask_model(action, fx)
            }
            Action::Cancel => self.cancel(fx),
            Action::Model => self.pick_model(None, fx),
            Action::Protocol => self.pick_protocol(fx),
            Action::Replay => self.toggle_replay(fx),
            Action::Sent => self.show_sent(fx),
            Action::Thinking => self.answer.toggle_thinking(self.current.as_ref()),

            Action::System => self.pick_system(fx),
            Action::NextRun => self.next_run(fx),
            Action::View => self.choose(fx, |selection| selection.view = selection.view.other()),
            Action::Truth => self.other_truth(fx),

            Action::Edit => self.edit(fx),
            Action::Copy => self.copy(fx),
            Action::Export => self.open_export(fx),
            Action::Overview => self.show_overview(fx),
        }
    }
}
