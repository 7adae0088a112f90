//! What the keys do.

use anyhow::Result;
use strum::EnumString;

use super::{Compare, Fx, MOST_SEATS, Message, Seat, families};
use crate::{
    tui::{
        Link,
        popups::{Choice, Picker},
    },
    workbench::{
        compare::Contender,
        jobs::{JobId, RunOrder},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Run,
    Replay,
    Cancel,
    Disagreement,
    PreviousDisagreement,
    Passage,
    NextContract,
    PreviousContract,
    Jump,
    NextRun,
    Add,
    Swap,
    Remove,
    Families,
    Published,
    Zoom,
    Thinking,
    Triage,
}

impl Compare {
    pub(super) fn act(&mut self, action: Action, fx: &mut Fx) {
        match action {
            Action::Add if self.seats.len() >= MOST_SEATS => {
                fx.say(format!(
                    "There is room for four; {} puts another in this pane",
                    fx.key("swap")
                ));
            }
            Action::Add => self.pick(None, fx),
            Action::Families => {
                self.seats.iter_mut().for_each(|seat| seat.cancel(fx));
                self.seats = families(fx.shared.models()).take(MOST_SEATS).map(Seat::new).collect();
                self.arranged(0, fx);
            }
            _ if self.seats.is_empty() => {
                fx.say(format!("{} adds a system or a model", fx.key("add")))
            }
            Action::Published => self.wants_table = Some(!self.shows_table()),
            _ => {
                self.wants_table = Some(false);
                self.act_on_panes(action, fx);
            }
        }
    }

    fn act_on_panes(&mut self, action: Action, fx: &mut Fx) {
        match action {
            Action::Run => self.run(fx),
            Action::Replay if self.seats.iter().any(Seat::is_replaying) => {
                self.seats.iter_mut().for_each(Seat::stop_replay);
            }
            Action::Replay => {
                self.only_passages = false;
                if self.seats.iter_mut().map(|seat| seat.replay(fx)).filter(|&began| began).count()
                    == 0
                {
                    fx.say("There is no stored answer on this contract");
                }
            }
            Action::Cancel => self.seats.iter_mut().for_each(|seat| seat.cancel(fx)),
            Action::Disagreement => self.find_disagreement(false, fx),
            Action::PreviousDisagreement => self.find_disagreement(true, fx),
            Action::Passage => self.only_passages = !self.only_passages,
            Action::NextContract => self.step(1, fx),
            Action::PreviousContract => self.step(-1, fx),
            Action::Jump => {
                let contracts = self.scene.iter().flat_map(|scene| scene.corpus.contracts());
                let choices =
                    contracts.map(|c| Choice::new(&*c.path, "", Message::Contract(c.path.clone())));
                fx.popup(Picker::new("Contract", choices));
            }
            Action::NextRun => {
                let runs = self.seats.iter().flat_map(Seat::runs);
                fx.shared.selection.run =
                    runs.filter(|&run| run > fx.shared.selection.run).min().unwrap_or(1);
                self.seats.iter_mut().filter(|seat| !seat.is_busy()).for_each(Seat::leave_run);
                self.ask(fx);
            }
            Action::Swap => self.pick(Some(self.focus), fx),
            Action::Remove => {
                self.seats.remove(self.focus).cancel(fx);
                self.arranged(self.focus, fx);
            }
            Action::Zoom => self.is_zoomed = !self.is_zoomed,
            Action::Thinking => {
                self.seats.iter_mut().for_each(|seat| seat.stream().toggle_thinking())
            }
            Action::Triage => self.open_in_triage(fx),
            Action::Add | Action::Families | Action::Published => {}
        }
    }

    fn pick(&mut self, at: Option<usize>, fx: &mut Fx) {
        let systems = self.scene.iter().flat_map(|scene| &scene.systems);
        let choice = |system: &Contender| {
            Choice::new(&*system.name, "stored answers", Message::Seat(system.clone().into()))
        };
        let title = if at.is_some() { "Put in this pane" } else { "Add a pane" };
        fx.pick_model(title, systems.map(choice).collect(), Message::Model);
        self.picking_for = at;
    }

    pub(super) fn seat(&mut self, contender: Contender, fx: &mut Fx) {
        let (at, seat) = (self.picking_for, Seat::new(contender));
        if self.seats.iter().any(|other| other.key() == seat.key()) {
            return fx.say(format!("{} has a pane already", seat.contender.name));
        }
        match at.and_then(|at| self.seats.get_mut(at)) {
            Some(old) => std::mem::replace(old, seat).cancel(fx),
            None => self.seats.push(seat),
        }
        self.seats.truncate(MOST_SEATS);
        self.arranged(at.unwrap_or(MOST_SEATS), fx);
    }

    fn arranged(&mut self, focus: usize, fx: &mut Fx) {
        self.focus = focus.min(self.seats.len().saturating_sub(1));
        (self.is_arranged, self.wants_table) = (true, None);
        self.ask(fx);
    }

    fn run(&mut self, fx: &mut Fx) {
        (self.is_arranged, self.only_passages) = (true, false);
        let models = fx.shared.models.clone().unwrap_or_default();
        let (mut downloads, mut asked) = (Vec::new(), false);
        for seat in self.seats.iter_mut().filter(|seat| !seat.is_busy()) {
            let Some(order) = seat.contender.order(fx.shared.protocol.as_deref(), &models) else {
                seat.replay(fx);
                continue;
            };
            asked = true;
            // Downloads are agreed to together. Each other starts alone, and so fails alone.
            if models.iter().any(|model| !model.ready && Some(&model.name) == order.model.as_ref())
            {
                downloads.push((seat.key(), order));
            } else {
                start(vec![(seat.key(), order)], fx);
            }
        }
        if !downloads.is_empty() {
            start(downloads, fx);
        }
        if !asked && !self.seats.iter().any(|seat| seat.is_busy() && !seat.is_replaying()) {
            fx.say(format!(
                "No pane has a model to ask, so stored answers replay; {} adds one",
                fx.key("add")
            ));
        }
    }

    fn step(&mut self, by: isize, fx: &mut Fx) {
        let Some(contracts) = self.scene.as_ref().map(|scene| scene.corpus.contracts()) else {
            return;
        };
        let at = contracts
            .partition_point(|contract| Some(&contract.path) < fx.shared.contract.as_ref());
        let next = (at as isize + by).checked_rem_euclid(contracts.len() as isize);
        if let Some(path) = next.map(|at| contracts[at as usize].path.clone()) {
            self.go_to(path, false, fx);
        }
    }

    fn find_disagreement(&self, backwards: bool, fx: &mut Fx) {
        let Some(path) = fx.shared.contract.clone() else { return };
        let (wanted, truth, class) = (self.wanted(fx), fx.shared.selection.truth, self.class);
        // The class under the cursor comes first, unless its passages are what shows.
        let here = self
            .comparison()
            .filter(|_| !self.only_passages)
            .is_some_and(|c| self.disagrees(c, class));
        fx.ask("disagreement", move |workbench| {
            Ok(Message::Disagreement(match here {
                true => Some((path, class)),
                false => workbench.next_disagreement((&path, class), &wanted, truth, backwards)?,
            }))
        });
    }

    fn open_in_triage(&self, fx: &mut Fx) {
        let Some(comparison) = self.comparison() else { return };
        fx.go(Link::Contracts {
            title: "Compare".into(),
            contracts: vec![comparison.contract.clone()],
            system: self.seats[self.focus].contender.id().cloned(),
            class: self.only_passages.then(|| comparison.classes[self.class].id.clone()),
        });
    }
}

/// Each order comes with the key of its seat.
fn start(orders: Vec<(String, RunOrder)>, fx: &mut Fx) {
    let Some(path) = fx.shared.contract.clone() else { return };
    let (seats, orders): (Vec<_>, Vec<_>) = orders.into_iter().unzip();
    let contract = path.clone();
    fx.start(
        move |workbench| {
            orders
                .into_iter()
                .map(|order| workbench.plan_next_run(order, path.clone()))
                .collect::<Result<_>>()
        },
        move |jobs: Vec<JobId>| Message::Started(seats.into_iter().zip(jobs).collect(), contract),
    );
}
