//! Asking models: runs, critiques and questions, and the choice of model and protocol.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;

use super::{
    Triage,
    action::{Action, Fx, Message},
};
use crate::{
    domain::{ContractPath, SystemId, text::count},
    host::presets::Presets,
    protocol::{Choices, Protocol},
    tui::{
        popups::{Choice, Confirm, Form, Picker},
        widgets::Field,
    },
    workbench::jobs::{JobId, Question, RunOrder, Selection, Status},
};

#[derive(Default)]
pub struct Running {
    /// Names, each with what it is or what is wrong with it. They are read ahead, so that the
    /// picker opens before the next key comes.
    pub protocols: Vec<(String, String)>,
    /// The jobs that are not over, whichever screen started them.
    pub statuses: BTreeMap<JobId, Status>,
    /// Those that this screen started.
    pub own: BTreeSet<JobId>,
    /// The system and run of the newest of those.
    pub awaited: Option<(SystemId, u32)>,
    /// What to do once a model has been picked.
    waiting: Option<Action>,
}

impl Running {
    pub fn is_busy(&self) -> bool {
        !self.statuses.is_empty()
    }
}

impl Triage {
    pub(super) fn ask_protocols(&self, fx: &mut Fx) {
        let taxonomy = self.board.setting.taxonomy.clone();
        fx.compute("protocols", move || {
            let presets = Presets::prompts();
            let about = |name: String| {
                let protocol =
                    Protocol::load(&presets, &name, taxonomy.clone(), &Choices::default());
                (
                    name,
                    protocol.map_or_else(|error| format!("{error:#}"), |protocol| protocol.about),
                )
            };
            Ok(Message::Protocols(Protocol::names(&presets).into_iter().map(about).collect()))
        });
    }

    pub(super) fn pick_model(&mut self, then: Option<Action>, fx: &mut Fx) {
        self.running.waiting = then;
        fx.pick_model("Model", Vec::new(), Message::Model);
    }

    pub(super) fn take_model(&mut self, model: String, fx: &mut Fx) {
        fx.shared.model = Some(model);
        match self.running.waiting.take() {
            Some(action) => self.ask_model(action, fx),
            None => fx.say(format!(
                "{} asks it about this contract, {} about the finding",
                fx.key("run"),
                fx.key("critique")
            )),
        }
    }

    pub(super) fn pick_protocol(&self, fx: &mut Fx) {
        let protocols = &self.running.protocols;
        let now = protocols.iter().position(|(name, _)| name == self.protocol(fx));
        let choices = protocols
            .iter()
            .map(|(name, about)| Choice::new(name, about, Message::Protocol(name.clone())));
        fx.popup(Picker::new("Protocol", choices).at(now));
        self.ask_protocols(fx);
    }

    fn protocol<'a>(&self, fx: &'a Fx) -> &'a str {
        fx.shared.protocol.as_deref().unwrap_or(self.board.setting.default_protocol)
    }

    pub(super) fn order(fx: &Fx) -> RunOrder {
        RunOrder {
            model: fx.shared.model.clone(),
            protocol: fx.shared.protocol.clone(),
            runs: Some(1),
            ..RunOrder::default()
        }
    }

    pub(super) fn ask_model(&mut self, action: Action, fx: &mut Fx) {
        let Some(path) = self.path().cloned() else { return };
        if fx.shared.model.is_none() {
            if action == Action::Run && fx.shared.demo && self.answer.attempt().is_some() {
                self.answer.replay = None;
                self.toggle_replay(fx);
                return fx
                    .say(format!("This is a replay; {} picks a model to ask", fx.key("model")));
            }
            return self.pick_model(Some(action), fx);
        }
        match action {
            Action::Run => {
                let order = Self::order(fx);
                fx.start(
                    move |workbench| Ok(vec![workbench.plan_next_run(order, path)?]),
                    Message::Started,
                );
            }
            Action::Critique => self.critique(fx),
            Action::Ask => self.open_question(path, fx),
            _ => self.confirm_all(action, fx),
        }
    }

    fn confirm_all(&self, action: Action, fx: &mut Fx) {
        let question = match (action, self.board.count_waiting()) {
            (Action::RunAll, _) => format!(
                "Ask the model about {} under {}?",
                count(self.board.len(), "contract"),
                self.protocol(fx)
            ),
            (_, 0) => return fx.say("No listed finding is unjudged"),
            (_, open) => {
                format!("Send {} to the model as critic?", count(open, "unjudged finding"))
            }
        };
        fx.popup(Confirm::new("All that is listed", question, Message::Agreed(action)));
    }

    pub(super) fn start_on_all(&self, action: Action, fx: &mut Fx) {
        if action != Action::RunAll {
            let (waiting, model) =
                (self.board.waiting(), fx.shared.model.clone().unwrap_or_default());
            return fx.start(
                move |workbench| Ok(vec![workbench.plan_critiques(&model, waiting.rows())?]),
                Message::Started,
            );
        }
        // From the contract in view on, so that there is something to watch.
        let mut paths =
            Vec::from_iter(self.board.listed().map(|(contract, _)| contract.path.clone()));
        paths.rotate_left(self.contracts.selected().unwrap_or(0));
        let order = RunOrder { contracts: Selection::These(paths), ..Self::order(fx) };
        fx.start(move |workbench| Ok(vec![workbench.plan_run(&order)?]), Message::Started);
    }

    fn critique(&self, fx: &mut Fx) {
        let Some(row) = self.subject(fx).and(self.findings.selected().cloned()) else { return };
        let model = fx.shared.model.clone().unwrap_or_default();
        fx.start(
            move |workbench| Ok(vec![workbench.plan_critiques(&model, [&row])?]),
            Message::Started,
        );
    }

    fn open_question(&self, path: ContractPath, fx: &mut Fx) {
        let row =
            self.findings.selected().filter(|_| !self.code.is_selecting()).cloned().map(Box::new);
        let lines = self.code.lines();
        let (title, placeholder) = match &row {
            Some(row) => (
                format!("Ask about {}", row.finding.title),
                "left empty: how is it exploited, and how fixed?",
            ),
            None => (format!("Ask about L{lines}"), ""),
        };
        let form = Form::new(title, move |texts| {
            ensure!(row.is_some() || !texts[0].is_empty(), "type a question");
            Ok(Message::Question(match row.clone() {
                Some(row) if texts[0].is_empty() => Question::Explain(row),
                Some(row) => Question::About(row, texts[0].into()),
                None => Question::AboutLines(path.clone(), lines, texts[0].into()),
            }))
        });
        fx.popup(form.tall_field("", Field::default().placeholder(placeholder), 3));
    }

    pub(super) fn put(question: Question, fx: &mut Fx) {
        let model = fx.shared.model.clone().unwrap_or_default();
        fx.start(
            move |workbench| Ok(vec![workbench.plan_question(&model, question)?]),
            Message::Started,
        );
    }

    pub(super) fn cancel(&mut self, fx: &mut Fx) {
        if self.answer.replay.take().is_none() && !self.running.is_busy() {
            fx.say("Nothing is running");
        }
        fx.jobs.cancel_all();
    }
}
