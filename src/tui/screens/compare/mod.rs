//! Compare: two to four systems on one contract, over a grid of their verdicts.

mod act;
mod grid;
mod pane;
mod published;
mod seat;

use std::sync::Arc;

use anyhow::Result;
use ratatui::layout::{
    Constraint::{Fill, Length},
    Layout, Rect, Spacing,
};

use self::{act::Action, seat::Seat};
use crate::{
    corpus::Corpus,
    domain::ContractPath,
    models::{self, Listing},
    tui::{Canvas, Effects, Event, Gesture, Motion, Mouse, Screen, canvas, widgets::Replayed},
    workbench::{
        Workbench,
        compare::{Comparison, Contender, Wanted},
        jobs::{JobEvent, JobId},
    },
};

const MOST_SEATS: usize = 4;
/// Panes stand in one row if each gets this many columns.
const PANE_WIDTH: u16 = 38;

type Fx<'a> = Effects<'a, Message>;

#[derive(Default)]
pub struct Compare {
    scene: Option<Scene>,
    seats: Vec<Seat>,
    /// Until the user arranges the panes, they follow what the session and the machine have.
    is_arranged: bool,
    /// `None` until it has been read.
    table: Option<published::Table>,
    /// Without the user's word, Table III stands in while there are fewer than two panes.
    wants_table: Option<bool>,
    /// The pane that the open picker is for, unless it adds one.
    picking_for: Option<usize>,
    focus: usize,
    class: usize,
    only_passages: bool,
    is_zoomed: bool,
    grid: grid::Grid,
}

/// What the workbench has on one contract.
pub struct Scene {
    corpus: Arc<Corpus>,
    systems: Vec<Contender>,
    wanted: Vec<Wanted>,
    /// `None` where there is no contract.
    comparison: Option<Comparison>,
}

pub enum Message {
    Scene(Box<Scene>),
    Table(published::Table),
    Seat(Box<Contender>),
    Model(String),
    Started(Vec<(String, JobId)>, ContractPath),
    Replayed(Replayed),
    Contract(ContractPath),
    Disagreement(Option<(ContractPath, usize)>),
}

impl Screen for Compare {
    const TITLE: &'static str = "Compare";
    const KEYS: &'static str = include_str!("keys.toml");
    type Action = Action;
    type Message = Message;

    fn update(&mut self, event: Event<Self>, fx: &mut Fx) {
        match event {
            Event::Changed => self.ask(fx),
            Event::Message(message) => self.receive(message, fx),
            Event::Action(action) => self.act(action, fx),
            Event::Motion(motion) => self.motion(motion),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Job(event) => {
                let heard = self.seats.iter_mut().any(|seat| seat.hear(event));
                if heard && matches!(event, JobEvent::Ended { .. }) {
                    self.ask(fx);
                }
            }
            _ => {}
        }
        let passage = self.only_passages.then_some(self.class);
        self.seats.iter_mut().for_each(|seat| seat.narrow_to(passage));
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (Some(scene), Some(table), Some(_)) = (&self.scene, &self.table, &canvas.shared.models)
        else {
            return canvas.empty(area, "Looking for models…");
        };
        let Some(comparison) = scene.comparison.as_ref().filter(|_| !self.shows_table()) else {
            return table.draw(canvas, area, self.seats.len() < 2);
        };
        let [panes, grid] = canvas::rows(area, [Fill(1), Length(self.seats.len() as u16 + 4)]);
        let shown = if self.is_zoomed { self.focus..self.focus + 1 } else { 0..self.seats.len() };
        self.seats.iter().for_each(|seat| seat.area.set(Rect::ZERO));
        for (at, area) in shown.clone().zip(tiles(panes, shown.len())) {
            self.seats[at].draw(
                canvas,
                area,
                at,
                at == self.focus,
                &comparison.classes[self.class],
            );
        }
        self.draw_grid(&scene.corpus, comparison, canvas, grid);
    }

    fn hints(&self) -> Vec<&'static str> {
        if self.shows_table() {
            let back = (self.wants_table == Some(true)).then_some("back");
            return back.into_iter().chain(["add", "families"]).collect();
        }
        let first = if self.seats.iter().any(Seat::is_busy) { "cancel" } else { "run" };
        vec![
            first,
            "replay",
            "disagreement",
            "next_contract",
            "add",
            "swap",
            "passage",
            "published",
            "zoom",
        ]
    }
}

impl Compare {
    fn shows_table(&self) -> bool {
        self.seats.is_empty()
            || self.wants_table.unwrap_or(self.seats.len() < 2 && !self.is_arranged)
    }

    fn comparison(&self) -> Option<&Comparison> {
        self.scene.as_ref()?.comparison.as_ref()
    }

    fn wanted(&self, fx: &Fx) -> Vec<Wanted> {
        self.seats.iter().map(|seat| seat.wanted(fx.shared.selection.run)).collect()
    }

    fn ask(&self, fx: &mut Fx) {
        let (wanted, path) = (self.wanted(fx), fx.shared.contract.clone());
        let truth = fx.shared.selection.truth;
        let read = move |workbench: &mut Workbench| -> Result<Message> {
            let corpus = workbench.corpus.clone();
            let contract = path.and_then(|path| workbench.contract(&path).ok());
            let contract = contract.or(corpus.contracts().first());
            let comparison =
                contract.map(|c| workbench.comparison(c, &wanted, truth)).transpose()?;
            let systems = workbench.contenders();
            Ok(Message::Scene(Scene { corpus, systems, wanted, comparison }.into()))
        };
        fx.ask("scene", read);
    }

    fn receive(&mut self, message: Message, fx: &mut Fx) {
        match message {
            Message::Scene(scene) => self.stage(*scene, fx),
            Message::Table(table) => self.table = Some(table),
            Message::Seat(contender) => self.seat(*contender, fx),
            Message::Model(name) => self.seat(Contender::model(&name, fx.shared.models()), fx),
            Message::Started(jobs, contract) => {
                for (name, job) in
                    jobs.into_iter().filter(|_| fx.shared.contract.as_ref() == Some(&contract))
                {
                    self.seats
                        .iter_mut()
                        .filter(|seat| seat.key() == name)
                        .for_each(|seat| seat.follow(job));
                }
            }
            Message::Replayed(part) => self.seats.iter_mut().for_each(|seat| seat.take_in(&part)),
            Message::Contract(path) => self.go_to(path, false, fx),
            Message::Disagreement(None) => fx.say("The systems and the labels agree everywhere"),
            Message::Disagreement(Some((path, class))) => {
                self.class = class;
                self.go_to(path, true, fx);
            }
        }
    }

    fn go_to(&mut self, path: ContractPath, only_passages: bool, fx: &mut Fx) {
        self.only_passages = only_passages;
        fx.shared.contract = Some(path);
        self.ask(fx);
    }

    fn stage(&mut self, scene: Scene, fx: &mut Fx) {
        let contract = scene.comparison.as_ref().map(|comparison| comparison.contract.clone());
        let was = self.comparison().map(|comparison| comparison.contract.clone());
        let (is_first, is_current) = (self.scene.is_none(), scene.wanted == self.wanted(fx));
        if contract != was {
            self.seats.iter_mut().for_each(Seat::leave_contract);
        }
        for (seat, answer) in
            self.seats.iter_mut().zip(scene.comparison.iter().flat_map(|c| &c.answers))
        {
            if is_current {
                seat.store(answer.clone(), fx.shared.demo && !self.only_passages, fx);
            }
        }
        if fx.shared.contract.as_ref().is_none_or(|path| scene.corpus.get(path).is_none()) {
            fx.shared.contract = contract;
        }
        self.scene = Some(scene);
        if is_first {
            fx.compute("table", || published::Table::read().map(Message::Table));
        }
        self.arrange_by_default(fx);
        if self.scene.as_ref().is_some_and(|scene| scene.wanted != self.wanted(fx)) {
            self.ask(fx);
        }
    }

    /// The session's systems; and if those are too few, the talk's models that are here.
    fn arrange_by_default(&mut self, fx: &mut Fx) {
        let (false, Some(scene)) = (self.is_arranged, &self.scene) else { return };
        let mut contenders = scene.systems.clone();
        if contenders.len() < 2 {
            let models = fx.shared.models();
            let is_ready = |talk: &Contender| models.iter().any(|m| m.ready && m.name == talk.name);
            contenders.extend(families(models).filter(is_ready));
        }
        contenders.truncate(MOST_SEATS);
        if !self.seats.iter().map(|seat| &seat.contender).eq(&contenders) {
            self.seats = contenders.into_iter().map(Seat::new).collect();
            self.focus = 0;
            self.ask(fx);
        }
    }

    fn motion(&mut self, motion: Motion) {
        let classes = self.comparison().map_or(1, |comparison| comparison.classes.len());
        let seats = self.seats.len().max(1);
        match motion {
            Motion::Left => self.class = (self.class + classes - 1) % classes,
            Motion::Right => self.class = (self.class + 1) % classes,
            Motion::NextPane => self.focus = (self.focus + 1) % seats,
            Motion::PreviousPane => self.focus = (self.focus + seats - 1) % seats,
            Motion::Back => {
                (self.only_passages, self.is_zoomed, self.wants_table) = (false, false, None)
            }
            _ => self
                .seats
                .iter_mut()
                .skip(self.focus)
                .take(1)
                .for_each(|s| s.stream().motion(motion)),
        }
    }

    fn point(&mut self, mouse: Mouse) {
        let is_click = mouse.gesture == Gesture::Click;
        if let Some(at) = self.seats.iter().position(|seat| seat.area.get().contains(mouse.at)) {
            self.seats[at].stream().mouse(mouse);
            self.focus = if is_click { at } else { self.focus };
        } else if let Some(class) = self.grid.class_at(mouse.at).filter(|_| is_click) {
            (self.class, self.only_passages) = (class, true);
        }
    }
}

/// A small model of each family.
fn families(models: &[Listing]) -> impl Iterator<Item = Contender> {
    models::catalogue::get().talk().map(|entry| Contender::model(&entry.name, models))
}

/// In one row where each is wide enough to read, and else in two.
fn tiles(area: Rect, count: usize) -> Vec<Rect> {
    let split = |layout: Layout, area| layout.spacing(Spacing::Overlap(1)).split(area).to_vec();
    let across = if area.width >= PANE_WIDTH * count as u16 { count } else { 2.min(count) };
    let rows = split(Layout::vertical(vec![Fill(1); count.div_ceil(across)]), area);
    let row = |(at, area)| {
        split(Layout::horizontal(vec![Fill(1); across.min(count - at * across)]), area)
    };
    rows.into_iter().enumerate().flat_map(row).collect()
}
