//! One choice out of many, narrowed by typing.

use std::{
    cmp::Reverse,
    time::{Duration, Instant},
};

use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{CaseMatching, Normalization, Pattern},
};
use ratatui::{
    layout::{Constraint, Layout, Margin, Rect},
    text::{Line, Span},
};

use unicode_width::UnicodeWidthStr;

use super::{Popup, Reply};
use crate::tui::{
    Canvas, Gesture, Input, Motion,
    widgets::{Field, List, text},
};

/// How long matching may hold up a frame.
const SLICE: Duration = Duration::from_millis(4);
/// How many choices are made or matched between two looks at the clock.
const BATCH: usize = 512;

pub struct Choice<M> {
    /// What typing is matched against.
    label: String,
    note: String,
    message: M,
}

impl<M> Choice<M> {
    pub fn new(label: impl Into<String>, note: impl Into<String>, message: M) -> Self {
        Self { label: label.into(), note: note.into(), message }
    }
}

pub struct Picker<M> {
    title: String,
    choices: Vec<Choice<M>>,
    /// The choices that are yet to be made.
    more: Option<Box<dyn Iterator<Item = Choice<M>>>>,
    /// Makes a message of text that matches nothing.
    other: Option<fn(String) -> M>,
    query: Field,
    /// How many choices have been held against the query.
    tried: usize,
    /// Those that match, best first: their scores, lengths and indexes.
    matches: Vec<(Reverse<u32>, usize, usize)>,
    matcher: Matcher,
    list: List,
    width: u16,
    /// The room for labels, after which the notes stand in a column.
    labels: usize,
}

impl<M> Picker<M> {
    pub fn new(title: impl Into<String>, choices: impl IntoIterator<Item = Choice<M>>) -> Self {
        let choices = Vec::from_iter(choices);
        let widest = |of: fn(&Choice<M>) -> &str| choices.iter().map(|it| of(it).width()).max();
        let labels = widest(|choice| &choice.label).unwrap_or(0);
        let width = labels + widest(|choice| &choice.note).unwrap_or(0) + 4;
        let mut picker = Self {
            title: title.into(),
            more: None,
            other: None,
            query: Field::default().placeholder("type to narrow"),
            tried: 0,
            matches: Vec::new(),
            matcher: Matcher::new(Config::DEFAULT.match_paths()),
            list: List::default(),
            width: width.clamp(44, 96) as u16,
            labels,
            choices,
        };
        picker.narrow();
        picker
    }

    /// For more choices than can be made within a frame.
    pub fn long(title: &str, mut choices: impl Iterator<Item = Choice<M>> + 'static) -> Self {
        let first = Self::new(title, choices.by_ref().take(BATCH));
        Self { more: Some(Box::new(choices)), width: 96, labels: 44, ..first }
    }

    /// Starts with the cursor on a choice.
    pub fn at(mut self, index: Option<usize>) -> Self {
        self.list.select(index.unwrap_or(0));
        self
    }

    /// Also takes text that matches no choice.
    pub fn or_typed(mut self, placeholder: &str, message: fn(String) -> M) -> Self {
        self.query = Field::default().placeholder(placeholder);
        self.width = self.width.max(placeholder.len() as u16 + 2);
        Self { other: Some(message), ..self }
    }

    /// Matches for a short while. Whether choices are left.
    fn narrow(&mut self) -> bool {
        let pattern =
            Pattern::parse(self.query.value(), CaseMatching::Ignore, Normalization::Smart);
        let (started, mut buffer) = (Instant::now(), Vec::new());
        let is_behind = loop {
            let wanted = (self.tried + BATCH).saturating_sub(self.choices.len());
            self.choices.extend(self.more.iter_mut().flatten().take(wanted));
            let end = self.choices.len().min(self.tried + BATCH);
            for index in self.tried..end {
                let label = &self.choices[index].label;
                let score = pattern.score(Utf32Str::new(label, &mut buffer), &mut self.matcher);
                let length = if score == Some(0) { 0 } else { label.len() };
                self.matches.extend(score.map(|score| (Reverse(score), length, index)));
            }
            let is_behind = end == self.tried + BATCH;
            self.tried = end;
            if !is_behind || started.elapsed() > SLICE {
                break is_behind;
            }
        };
        // A stable sort merges the new ones into those that are in order.
        self.matches.sort();
        self.list.set_len(self.matches.len());
        is_behind
    }

    fn accept(&mut self) -> Reply<M> {
        // A choice that the user has moved to is the one they see. Else they mean the best.
        while self.list.selected().is_none_or(|row| row == 0) && self.narrow() {}
        self.take_selected()
    }

    fn take_selected(&mut self) -> Reply<M> {
        let typed = self.query.value().trim();
        match (self.list.selected(), self.other) {
            (Some(row), _) => Reply::Done(self.choices.swap_remove(self.matches[row].2).message),
            (None, Some(message)) if !typed.is_empty() => Reply::Done(message(typed.into())),
            (None, _) => Reply::Stay,
        }
    }
}

impl<M> Popup<M> for Picker<M> {
    fn input(&mut self, input: &Input) -> Reply<M> {
        match (input, input.motion_while_typing()) {
            (_, Some(Motion::Back)) => return Reply::Close,
            (_, Some(Motion::Accept)) => return self.accept(),
            (_, Some(motion @ (Motion::Up | Motion::Down | Motion::PageUp | Motion::PageDown))) => {
                self.narrow();
                self.list.motion(motion);
            }
            (Input::Mouse(mouse), _)
                if self.list.mouse(*mouse) && mouse.gesture == Gesture::Click =>
            {
                return self.take_selected();
            }
            _ if self.query.input(input) => {
                (self.tried, self.matches, self.list) = Default::default();
            }
            _ => {}
        }
        Reply::Stay
    }

    fn catch_up(&mut self) -> bool {
        self.narrow()
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let size = (self.width, self.choices.len().clamp(2, 16) as u16 + 1);
        let inside = canvas.popup(area, &self.title, size, "{accept} choose  {back} close");
        let [query, rows] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inside);
        let [mark, query] =
            Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(query);
        canvas.line(mark, Span::styled("›", theme.accent));
        self.query.draw(canvas, query, true);
        if self.matches.is_empty() {
            let message =
                if self.other.is_some() { "{accept} takes it as typed" } else { "Nothing matches" };
            return canvas.empty(rows, message);
        }
        let rows = if rows.is_empty() { rows } else { rows.outer(Margin::new(1, 0)) };
        self.list.draw(canvas, rows, true, |row| {
            let choice = &self.choices[self.matches[row].2];
            let room = usize::from(List::text_area(rows).width);
            let room = if choice.note.is_empty() { room } else { self.labels.min(room * 3 / 5) };
            let label = text::padded(&choice.label, room);
            let note = Span::styled(&*choice.note, theme.dim);
            let gap = (!choice.note.is_empty()).then(|| "  ".into());
            (Line::from_iter([label.into()].into_iter().chain(gap).chain([note])), Line::default())
        });
    }
}
