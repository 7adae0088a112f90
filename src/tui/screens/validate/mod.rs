//! Validate: a model's prose beside the 0 or 1 that was made of it.

mod draw;
mod finding;
mod prose;
mod verdicts;

use std::str::FromStr;

use ratatui::layout::Rect;
use strum::EnumString;

use self::prose::Prose;
use crate::{
    domain::{Act, AttemptKey, ContractPath, Fingerprint, Ruling, SystemId, Verdicts},
    exchange::table::{Format, Table},
    tui::{
        Canvas, Effects, Event, Gesture, Motion, Mouse, Screen,
        popups::{Choice, Picker},
        widgets::{Code, List, Listing, Scroll},
    },
    workbench::validation::{Board, Item, Progress, Queue, Task},
};

#[derive(Default)]
pub struct Validate {
    /// `None` until the first has come.
    board: Option<Board>,
    /// What was asked for, which the board may not show yet.
    system: Option<SystemId>,
    queue: Queue,
    /// Counts the choices and saves so far. A board that was asked for before the last is stale.
    turn: u64,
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

#[derive(Clone, Copy)]
pub enum Action {
    Plain(Plain),
    /// A class, by its place in the taxonomy.
    Flip(usize),
}

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Plain {
    Agree,
    Reject,
    Flip,
    More,
    NextClass,
    PreviousClass,
    Previous,
    Next,
    Raw,
    Results,
    Queue,
    System,
    Blind,
}

impl FromStr for Action {
    type Err = strum::ParseError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.strip_prefix("flip_").and_then(|n| n.parse::<usize>().ok()?.checked_sub(1)) {
            Some(class) => Ok(Self::Flip(class)),
            None => name.parse().map(Self::Plain),
        }
    }
}

pub enum Message {
    Board(u64, Box<Board>),
    Results(String),
    Choose(SystemId),
    Highlighted(Listing),
    Saved,
}

impl Screen for Validate {
    const TITLE: &'static str = "Validate";
    const KEYS: &'static str = include_str!("keys.toml");
    type Action = Action;
    type Message = Message;

    fn update(&mut self, event: Event<'_, Self>, fx: &mut Effects<'_, Message>) {
        match event {
            Event::Changed => self.refresh(fx),
            Event::Action(Action::Flip(class)) => self.flip(class),
            Event::Action(Action::Plain(action)) => self.act(action, fx),
            Event::Motion(motion) => self.motion(motion),
            Event::Mouse(mouse) => self.mouse(mouse),
            Event::Reverted(acts) => self.go_back_to(acts),
            Event::Message(Message::Board(turn, board)) if turn == self.turn => {
                self.show(*board, fx)
            }
            Event::Message(Message::Results(text)) => {
                self.results = Some(text.lines().map(String::from).collect());
            }
            Event::Message(Message::Choose(system)) => self.choose(Some(system), self.queue, fx),
            Event::Message(Message::Highlighted(listing)) => self.code.highlight(listing),
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        draw::screen(self, canvas, area);
    }

    fn hints(&self) -> Vec<&'static str> {
        match (self.view, self.item()) {
            (View::Results, _) => vec!["back", "more", "system"],
            (_, Some(Item::Answer(_))) => {
                vec![
                    "agree", "flip_1", "more", "undo", "raw", "results", "queue", "system", "next",
                    "blind",
                ]
            }
            (_, Some(Item::Finding(_))) => {
                vec!["agree", "reject", "undo", "next", "results", "queue"]
            }
            (_, None) => vec!["results", "queue", "system", "previous", "undo"],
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

    fn refresh(&mut self, fx: &mut Effects<Message>) {
        let (system, queue, turn) = (self.system.clone(), self.queue, self.turn);
        let shelf = self.board.as_ref().map(|board| board.shelf.clone()).unwrap_or_default();
        fx.ask("board", move |wb| {
            Ok(Message::Board(turn, Box::new(wb.board(system.as_ref(), queue, shelf)?)))
        });
        if self.view == View::Results {
            let systems = Vec::from_iter(self.system.clone());
            fx.ask("results", move |wb| {
                let tables = wb.validation_tables(&systems, &[], Format::Text)?;
                Ok(Message::Results(Table::render_all(&tables, Format::Text)))
            });
        }
    }

    fn choose(&mut self, system: Option<SystemId>, queue: Queue, fx: &mut Effects<Message>) {
        (self.system, self.queue) = (system, queue);
        self.turn += 1;
        self.refresh(fx);
    }

    /// The item in hand stays, with its flips, while others' work arrives around it.
    fn show(&mut self, board: Board, fx: &mut Effects<Message>) {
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

    fn open(&mut self, at: Option<usize>, fx: &mut Effects<Message>) {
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
                self.code
                    .go_to(dispute.row.finding.place.lines.first().map_or(1, |span| span.first));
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

    fn act(&mut self, action: Plain, fx: &mut Effects<Message>) {
        let toggled = |view| if self.view == view { View::Prose } else { view };
        let last = self.done.len().checked_sub(1);
        match action {
            Plain::Agree => self.save(Ruling::Confirmed, fx),
            Plain::Reject => self.save(Ruling::Rejected, fx),
            Plain::Flip => self.flip(self.classes.selected().unwrap_or(0)),
            Plain::More => self.motion(Motion::PageDown),
            Plain::NextClass => self.step_class(Motion::Down),
            Plain::PreviousClass => self.step_class(Motion::Up),
            Plain::Previous => self.open(self.at.map(|at| at.saturating_sub(1)).or(last), fx),
            Plain::Next => self.open(self.at.map(|at| at + 1).min(last), fx),
            Plain::Raw if self.task().is_some() => self.view = toggled(View::Raw),
            Plain::Raw => {}
            Plain::Results => {
                self.view = toggled(View::Results);
                self.refresh(fx);
            }
            Plain::Queue => self.choose(self.system.clone(), self.queue.next(), fx),
            Plain::System => self.pick_system(fx),
            Plain::Blind => self.unblinded = !self.unblinded,
        }
    }

    fn flip(&mut self, class: usize) {
        let id = self.board.as_ref().and_then(|board| board.taxonomy.ids().nth(class));
        if self.is_in_hand()
            && self.task().is_some()
            && let Some(verdict) = id.and_then(|id| self.draft.get_mut(id))
        {
            *verdict = !*verdict;
            self.classes.select(class);
        }
    }

    /// An answer can only be accepted; a finding is settled either way.
    fn save(&mut self, ruling: Ruling, fx: &mut Effects<Message>) {
        let (Some(board), Some(at), true) = (&self.board, self.at, self.is_in_hand()) else {
            return;
        };
        match &board.items[at] {
            Item::Answer(_) if ruling != Ruling::Confirmed => {
                return fx.say("Flip the classes that are wrong, then accept.");
            }
            Item::Answer(task) => {
                let validation = board.validation(task, self.draft.clone());
                fx.change(move |wb| wb.validate(validation).map(|()| Message::Saved));
            }
            Item::Finding(dispute) => {
                let subject = dispute.row.subject.clone();
                fx.change(move |wb| wb.settle(subject, ruling).map(|()| Message::Saved));
            }
        }
        self.turn += 1;
        self.done[at] = true;
        self.open(self.undone_from(at), fx);
    }

    fn pick_system(&self, fx: &mut Effects<Message>) {
        let Some(board) = self.board.as_ref().filter(|board| !board.systems.is_empty()) else {
            return;
        };
        let choices = board.systems.iter().map(|(id, name, Progress { done, total })| {
            let note =
                if *total == 0 { "not begun".into() } else { format!("{done} of {total} read") };
            Choice::new(name, note, Message::Choose(id.clone()))
        });
        let at = board.systems.iter().position(|(id, ..)| Some(id) == board.system.as_ref());
        fx.popup(Picker::new("System to validate", choices).at(at));
    }

    fn step_class(&mut self, motion: Motion) {
        self.classes.motion(motion);
        self.prose.show(self.classes.selected().unwrap_or(0));
    }

    fn motion(&mut self, motion: Motion) {
        match self.view {
            _ if motion == Motion::Back => self.view = View::Prose,
            View::Results => self.results_scroll.motion(motion),
            View::Raw => self.raw.scroll.motion(motion),
            View::Prose if self.task().is_some() => self.prose.scroll.motion(motion),
            View::Prose => self.code.motion(motion),
        }
    }

    /// A click goes to a class's passage, and a second flips it.
    fn mouse(&mut self, mouse: Mouse) {
        let before = self.classes.selected();
        match self.view {
            View::Results => _ = self.results_scroll.mouse(mouse),
            _ if self.task().is_none() => _ = self.code.mouse(mouse),
            _ if self.classes.mouse(mouse) => match self.classes.selected() {
                Some(class) if before == Some(class) && mouse.gesture == Gesture::Click => {
                    self.flip(class)
                }
                class => self.prose.show(class.unwrap_or(0)),
            },
            View::Raw => _ = self.raw.scroll.mouse(mouse),
            View::Prose => _ = self.prose.scroll.mouse(mouse),
        }
    }
}
