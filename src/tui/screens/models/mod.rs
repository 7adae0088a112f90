//! Models: what can be asked, what can be downloaded, and the job queue.

mod detail;
mod draw;
mod stock;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::ensure;
use ratatui::layout::Rect;
use strum::EnumString;

use self::stock::{Health, Served, Stock};
use crate::{
    host::http::runtime,
    models::{self, Listing, Plan, Spec, catalogue},
    tui::{
        Canvas, Effects, Event, Motion, Screen,
        popups::{Confirm, Form},
        widgets::{Field, List},
    },
    workbench::jobs::{JobEvent, Kind, State, Status, Work},
};

/// Every stored attempt says that something changed, and models seldom have.
const STOCK_KEEPS: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Models {
    stock: Option<Stock>,
    asked: Option<Instant>,
    health: HashMap<String, Health>,
    /// The newest first.
    jobs: Vec<Status>,
    focus: Pane,
    /// One for each pane.
    lists: [List; 3],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Pane {
    #[default]
    Models,
    Endpoints,
    Jobs,
}

const PANES: [Pane; 3] = [Pane::Models, Pane::Endpoints, Pane::Jobs];

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Choose,
    Download,
    Other,
    Talk,
    Check,
    Pause,
    Cancel,
    Retry,
}

pub enum Message {
    Stock(Box<Stock>),
    Typed(String),
    /// What to call a model, and the name that stands for it.
    Chosen(String, String),
    Planned(Vec<Plan>),
    Download(Vec<Plan>),
    Health(String, Health),
}

impl Screen for Models {
    const TITLE: &'static str = "Models";
    const KEYS: &'static str = include_str!("keys.toml");
    type Action = Action;
    type Message = Message;

    fn update(&mut self, event: Event<'_, Self>, fx: &mut Effects<'_, Message>) {
        match event {
            Event::Changed if self.asked.is_none_or(|at| at.elapsed() > STOCK_KEEPS) => {
                self.refresh(fx)
            }
            Event::Action(action) => self.act(action, fx),
            Event::Motion(Motion::NextPane) => self.focus = PANES[(self.focus as usize + 1) % 3],
            Event::Motion(Motion::PreviousPane) => {
                self.focus = PANES[(self.focus as usize + 2) % 3]
            }
            Event::Motion(motion) => _ = self.lists[self.focus as usize].motion(motion),
            Event::Mouse(mouse) => {
                let under = PANES.into_iter().find(|pane| self.lists[*pane as usize].mouse(mouse));
                self.focus = under.unwrap_or(self.focus);
            }
            Event::Message(message) => self.receive(message, fx),
            Event::Job(JobEvent::Status(status)) => self.follow(status, fx),
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        draw::screen(self, canvas, area);
    }

    fn hints(&self) -> Vec<&'static str> {
        let own: &[_] = match (self.focus, self.job()) {
            (Pane::Models, _) if self.model().is_some_and(|model| !model.ready) => {
                &["download", "choose", "other", "talk"]
            }
            (Pane::Models, _) => &["choose", "other", "talk"],
            (Pane::Endpoints, _) if self.served().is_some() => &["choose", "check", "other"],
            (Pane::Endpoints, _) => &["other"],
            (Pane::Jobs, Some(job)) if !job.state.is_over() => &["pause", "cancel"],
            (Pane::Jobs, Some(job)) if job.is_incomplete() => &["retry"],
            (Pane::Jobs, _) => &[],
        };
        [own, &["next_pane"]].concat()
    }
}

impl Models {
    fn list(&self, pane: Pane) -> &List {
        &self.lists[pane as usize]
    }

    fn model(&self) -> Option<&Listing> {
        self.stock.as_ref()?.models.get(self.list(Pane::Models).selected()?)
    }

    fn served(&self) -> Option<&Served> {
        self.stock.as_ref()?.endpoints.get(self.list(Pane::Endpoints).selected()?)
    }

    fn job(&self) -> Option<&Status> {
        self.jobs.get(self.list(Pane::Jobs).selected()?)
    }

    fn download_of(&self, model: &str) -> Option<&Status> {
        self.jobs
            .iter()
            .find(|job| job.kind == Kind::Download && job.title == model && !job.state.is_over())
    }

    fn refresh(&mut self, fx: &mut Effects<Message>) {
        self.asked = Some(Instant::now());
        let (settings, chosen) = (fx.shared.settings.clone(), fx.shared.model.clone());
        fx.compute("stock", move || {
            Ok(Message::Stock(Box::new(Stock::take(&settings, chosen.as_deref()))))
        });
    }

    fn act(&mut self, action: Action, fx: &mut Effects<Message>) {
        let name = match self.focus {
            Pane::Models => self.model().map(|model| model.name.clone()),
            Pane::Endpoints => self.served().map(|served| served.name.clone()),
            Pane::Jobs => None,
        };
        match (action, name) {
            (Action::Choose, Some(name)) => self.choose(name, fx),
            (Action::Download, Some(name)) => self.plan(vec![name], fx),
            (Action::Choose | Action::Download, None) => {}
            (Action::Talk, _) => {
                self.plan(catalogue::get().talk().map(|entry| entry.name.clone()).collect(), fx)
            }
            (Action::Other, _) => {
                let form = Form::new("Use a model", |texts| {
                    ensure!(!texts[0].is_empty(), "name a model");
                    Ok(Message::Typed(texts[0].into()))
                });
                let example = "a GGUF's path, hf:OWNER/REPO or NAME@URL";
                fx.popup(form.field("", Field::default().placeholder(example)));
            }
            (Action::Check, _) => self.check(fx),
            (Action::Pause | Action::Cancel | Action::Retry, _) => self.control(action, fx),
        }
    }

    /// Reading a name may look at files.
    fn choose(&self, name: String, fx: &mut Effects<Message>) {
        let settings = fx.shared.settings.clone();
        fx.compute("choice", move || {
            Ok(Message::Chosen(Spec::parse(&name, &settings)?.name, name))
        });
    }

    fn plan(&self, mut names: Vec<String>, fx: &mut Effects<Message>) {
        names.retain(|name| self.download_of(name).is_none());
        let settings = fx.shared.settings.clone();
        fx.say("Looking up the size…");
        fx.compute("sizes", move || {
            let plan =
                |name: &String| runtime().block_on(models::plan(&Spec::parse(name, &settings)?));
            let plans = names.iter().map(plan).collect::<anyhow::Result<Vec<_>>>()?;
            Ok(Message::Planned(plans.into_iter().filter(Plan::is_needed).collect()))
        });
    }

    fn check(&mut self, fx: &mut Effects<Message>) {
        let Some(served) = self.served() else { return };
        let (name, check, poster) = (served.name.clone(), served.check(), fx.poster());
        self.health.insert(name.clone(), Health::Checking);
        self.focus = Pane::Endpoints;
        runtime().spawn(async move { poster.post(Message::Health(name, check.await)) });
    }

    /// Outside the queue's pane, these keys mean the download of the model under the cursor.
    fn control(&self, action: Action, fx: &mut Effects<Message>) {
        let download = self
            .model()
            .filter(|_| self.focus == Pane::Models)
            .and_then(|m| self.download_of(&m.name));
        let Some(job) = download.or(self.job()) else { return fx.say("The queue is empty") };
        match (action, &job.state) {
            (Action::Retry, _) if job.is_incomplete() => fx.jobs.retry(job.id),
            (Action::Retry, _) => fx.say("There is nothing to retry in this job"),
            (_, state) if state.is_over() => fx.say("This job is over"),
            (Action::Cancel, _) => fx.jobs.cancel(job.id),
            (_, State::Paused | State::Pausing) => fx.jobs.resume(job.id),
            _ => fx.jobs.pause(job.id),
        }
    }

    fn receive(&mut self, message: Message, fx: &mut Effects<Message>) {
        match message {
            Message::Stock(stock) => {
                self.lists[Pane::Models as usize].set_len(stock.models.len());
                self.lists[Pane::Endpoints as usize].set_len(stock.endpoints.len());
                self.stock = Some(*stock);
            }
            Message::Typed(name) => self.choose(name, fx),
            Message::Chosen(title, name) => {
                fx.shared.model = Some(name);
                fx.say(format!("Runs, critiques and questions now use {title}"));
                self.refresh(fx);
            }
            Message::Planned(plans) if plans.is_empty() => fx.say("There is nothing to download"),
            Message::Planned(plans) => {
                fx.say("");
                fx.popup(Confirm::download(&plans.clone(), Message::Download(plans)));
            }
            Message::Download(plans) => {
                plans.into_iter().for_each(|plan| _ = fx.jobs.submit(Work::download(plan)))
            }
            Message::Health(name, health) => drop(self.health.insert(name, health)),
        }
    }

    fn follow(&mut self, status: &Status, fx: &mut Effects<Message>) {
        let Some(known) = self.jobs.iter_mut().find(|job| job.id == status.id) else {
            self.jobs.insert(0, status.clone());
            let list = &mut self.lists[Pane::Jobs as usize];
            // The cursor stays on its job while the user is in the queue.
            let at = list.selected().filter(|_| self.focus == Pane::Jobs).map_or(0, |at| at + 1);
            list.set_len(self.jobs.len());
            return list.select(at);
        };
        let is_downloading = |job: &Status| matches!(job.state, State::Downloading(_));
        let has_arrived = is_downloading(known) && !is_downloading(status);
        known.clone_from(status);
        if has_arrived {
            self.refresh(fx);
        }
    }
}
