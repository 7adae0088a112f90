//! Validate: a model's prose beside the 0 or 1 that was made of it.

mod act;
mod draw;
mod finding;
mod prose;
mod verdicts;

use std::collections::BTreeMap;

use anyhow::Result;
use ratatui::layout::Rect;

use self::{act::Action, prose::Prose};
use crate::{
    domain::{Act, AttemptKey, ContractPath, Fingerprint, SystemId, Verdicts},
    exchange::table::{Format, Table},
    tui::{
        Canvas, Effects, Event, Screen,
        widgets::{Code, List, Listing, Scroll, claim},
    },
    workbench::{
        jobs::{JobEvent, JobId, Status},
        validation::{Board, Item, Queue, Shelf, Task},
    },
};

type Fx<'a> = Effects<'a, Message>;

#[derive(Default)]
pub struct Validate {
    /// `None` until the first has come.
    board: Option<Board>,
    /// What was asked for, which the board may not show yet.
    system: Option<SystemId>,
    queue: Queue,
    /// Counts the choices and saves so far. A board that was asked for before the last is stale.
    turn: u64,
    shelf: Shelf,
    /// Whether another thread is filling the shelf.
    is_shelving: bool,
    /// For each item, ahead of the board by what is being saved.
    done: Vec<bool>,
    /// `None` once the queue is through.
    at: Option<usize>,
    /// Where an undo leads.
    wanted: Option<Mark>,
    /// The verdicts as the rater has flipped them.
    draft: Verdicts,
    view: View,
    unblinded: bool,
    classes: List,
    prose: Prose,
    raw: Prose,
    code: Code,
    results: Option<Vec<String>>,
    results_scroll: Scroll,
    /// The analyses that were started here and are not over.
    analyses: BTreeMap<JobId, Option<Status>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum View {
    #[default]
    Prose,
    Raw,
    Results,
}

/// Names an item from one board to the next.
#[derive(Clone, PartialEq)]
enum Mark {
    Answer(AttemptKey),
    Finding(ContractPath, Fingerprint),
}

pub enum Message {
    Board(u64, Box<Board>),
    /// The board waits for this work.
    Unread(Box<dyn FnOnce() -> Result<Shelf> + Send>),
    Shelved(Result<Shelf>),
    Results(String),
    Choose(SystemId),
    Highlighted(Listing),
    Saved,
    Analyzer(String),
    /// With this model; all answers, or the sample's.
    Analyse(String, bool),
    Started(Vec<JobId>),
}

impl Screen for Validate {
    const TITLE: &'static str = "Validate";
    const KEYS: &'static str = include_str!("keys.toml");
    type Action = Action;
    type Message = Message;

    fn update(&mut self, event: Event<'_, Self>, fx: &mut Fx) {
        match event {
            Event::Changed => self.refresh(fx),
            Event::Action(Action::Flip(class)) => self.flip(class),
            Event::Action(Action::Plain(action)) => self.act(action, fx),
            Event::Motion(motion) => self.motion(motion),
            Event::Mouse(mouse) => self.mouse(mouse),
            Event::Reverted(acts) => self.go_back_to(acts),
            Event::Message(message) => self.receive(message, fx),
            Event::Job(JobEvent::Status(status)) if self.analyses.contains_key(&status.id) => {
                self.analyses.insert(status.id, Some(status.clone()));
                if status.state.is_over() {
                    self.analyses.remove(&status.id);
                    fx.say_how_it_ended(status);
                }
            }
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        draw::screen(self, canvas, area);
    }

    fn hints(&self) -> Vec<&'static str> {
        match (self.view, self.item()) {
            (View::Results, _) => vec!["back", "more", "system", "analyse"],
            (_, Some(Item::Answer(_))) => {
                vec![
                    "agree", "flip_1", "more", "undo", "raw", "results", "queue", "system", "next",
                    "blind",
                ]
            }
            (_, Some(Item::Finding(_))) => {
                vec!["agree", "reject", "undo", "next", "results", "queue"]
            }
            (_, None) => vec!["results", "queue", "system", "analyse", "previous", "undo"],
        }
    }
}

impl Mark {
    fn of(item: &Item) -> Self {
        match item {
            Item::Answer(task) => Self::Answer(task.answer.key.clone()),
            Item::Finding(dispute) => {
                let subject = &dispute.row.subject;
                Self::Finding(subject.contract.clone(), subject.fingerprint.clone())
            }
        }
    }
}

impl Validate {
    fn item(&self) -> Option<&Item> {
        self.board.as_ref()?.items.get(self.at?)
    }

    fn task(&self) -> Option<&Task> {
        match self.item()? {
            Item::Answer(task) => Some(task),
            Item::Finding(_) => None,
        }
    }

    /// Whether keys may change the item: it is in view, and its queue is the one asked for.
    fn is_in_hand(&self) -> bool {
        let current = |board: &Board| board.queue == self.queue && board.system == self.system;
        self.view != View::Results && self.board.as_ref().is_some_and(current)
    }

    fn refresh(&mut self, fx: &mut Fx) {
        let (system, queue, turn) = (self.system.clone(), self.queue, self.turn);
        let shelf = self.shelf.clone();
        fx.ask("board", move |wb| {
            Ok(match system.as_ref().and_then(|system| wb.shelver(system, queue, shelf.clone())) {
                Some(shelver) => Message::Unread(Box::new(shelver)),
                None => Message::Board(turn, Box::new(wb.board(system.as_ref(), queue, shelf)?)),
            })
        });
        if self.view == View::Results {
            let systems = Vec::from_iter(self.system.clone());
            fx.ask("results", move |wb| {
                let tables = wb.validation_tables(&systems, &[], Format::Text)?;
                Ok(Message::Results(Table::render_all(&tables, Format::Text)))
            });
        }
    }

    fn receive(&mut self, message: Message, fx: &mut Fx) {
        match message {
            Message::Board(turn, board) if turn == self.turn => self.show(*board, fx),
            Message::Unread(shelver) if !self.is_shelving => {
                self.is_shelving = true;
                fx.compute("shelf", || Ok(Message::Shelved(shelver())));
            }
            Message::Shelved(shelf) => {
                self.is_shelving = false;
                match shelf {
                    Ok(shelf) => self.shelf = shelf,
                    Err(error) => return fx.warn(format!("{error:#}")),
                }
                self.refresh(fx);
            }
            Message::Results(text) => self.results = Some(text.lines().map(String::from).collect()),
            Message::Choose(system) => self.choose(Some(system), self.queue, fx),
            Message::Highlighted(listing) => self.code.highlight(listing),
            Message::Analyzer(model) => Self::pick_answers(&model, fx),
            Message::Analyse(model, all) => {
                let Some(system) = self.system.clone() else { return };
                fx.start(
                    move |wb| Ok(vec![wb.plan_analysis(&system, model, all)?]),
                    Message::Started,
                );
            }
            Message::Started(jobs) => self.analyses.extend(jobs.into_iter().map(|job| (job, None))),
            Message::Board(..) | Message::Unread(_) | Message::Saved => {}
        }
    }

    fn choose(&mut self, system: Option<SystemId>, queue: Queue, fx: &mut Fx) {
        (self.system, self.queue) = (system, queue);
        self.turn += 1;
        self.refresh(fx);
    }

    /// The item in hand stays, with its flips, while others' work arrives around it.
    fn show(&mut self, board: Board, fx: &mut Fx) {
        let same = |old: &Board| old.queue == board.queue && old.system == board.system;
        let held = self.item().filter(|_| self.board.as_ref().is_some_and(same)).cloned();
        let find = |mark: Mark| board.items.iter().position(|item| Mark::of(item) == mark);
        let wanted = self.wanted.take().and_then(find);
        let kept = held.as_ref().map(Mark::of).and_then(find);
        let unchanged = match (&held, kept.map(|at| &board.items[at])) {
            (Some(Item::Answer(old)), Some(Item::Answer(new))) => old.answer == new.answer,
            _ => false,
        };
        self.done = board.items.iter().map(|item| board.is_done(item)).collect();
        self.classes.set_len(board.taxonomy.classes.len());
        self.system.clone_from(&board.system);
        self.shelf = board.shelf.clone();
        self.board = Some(board);
        if unchanged && wanted.is_none() {
            self.at = kept;
        } else {
            self.open(wanted.or(kept).or_else(|| self.undone_from(0)), fx);
        }
    }

    fn undone_from(&self, start: usize) -> Option<usize> {
        (start..self.done.len()).chain(0..start).find(|&at| self.done.get(at) == Some(&false))
    }

    fn open(&mut self, at: Option<usize>, fx: &mut Fx) {
        self.at = at;
        if self.view == View::Raw {
            self.view = View::Prose;
        }
        let Some(board) = &self.board else { return };
        match at.and_then(|at| board.items.get(at)) {
            Some(Item::Answer(task)) => {
                let answer = &task.answer;
                self.draft = board.draft(task);
                self.prose = Prose::new(&answer.prose, &answer.passages, &board.taxonomy);
                self.raw = Prose::new(
                    answer.analysis.as_deref().unwrap_or_default(),
                    &[],
                    &board.taxonomy,
                );
                let first = board.taxonomy.ids().position(|id| board.is_in_question(task, id));
                self.classes.select(first.or(self.prose.first_class()).unwrap_or(0));
                first.into_iter().for_each(|class| self.prose.show(class));
            }
            Some(Item::Finding(dispute)) => {
                self.code.open(&dispute.contract, fx, Message::Highlighted);
                self.code.go_to(claim::stops(&dispute.row).first().copied().unwrap_or(1));
            }
            None => {}
        }
    }

    fn go_back_to(&mut self, acts: &[Act]) {
        self.turn += 1;
        self.wanted = acts.iter().find_map(|act| match act {
            Act::Validation(validation) => Some(Mark::Answer(validation.attempt.clone())),
            Act::Judgement(on, _) => {
                Some(Mark::Finding(on.contract.clone(), on.fingerprint.clone()))
            }
            _ => None,
        });
    }
}
