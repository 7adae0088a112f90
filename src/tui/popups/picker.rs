//! One choice out of many, narrowed by typing.

use std::cmp::Reverse;

use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{CaseMatching, Normalization, Pattern},
};
use ratatui::{
    layout::{Constraint, Layout, Margin, Rect},
    text::{Line, Span},
};

use super::{Popup, Reply};
use crate::tui::{
    Canvas, Gesture, Input, Motion,
    widgets::{Field, List},
};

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
    /// Makes a message of text that matches nothing.
    other: Option<fn(String) -> M>,
    query: Field,
    /// Indexes of the choices that match, best first.
    matches: Vec<usize>,
    matcher: Matcher,
    list: List,
    width: u16,
}

impl<M> Picker<M> {
    pub fn new(title: impl Into<String>, choices: impl IntoIterator<Item = Choice<M>>) -> Self {
        let choices = Vec::from_iter(choices);
        let width = choices.iter().map(|choice| choice.label.len() + choice.note.len() + 4).max();
        Self {
            title: title.into(),
            other: None,
            query: Field::default().placeholder("type to narrow"),
            matches: (0..choices.len()).collect(),
            matcher: Matcher::new(Config::DEFAULT.match_paths()),
            list: List::new(choices.len()),
            width: width.unwrap_or(0).clamp(44, 96) as u16,
            choices,
        }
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

    fn narrow(&mut self) {
        let pattern =
            Pattern::parse(self.query.value(), CaseMatching::Ignore, Normalization::Smart);
        let mut buffer = Vec::new();
        let score = |(index, choice): (usize, &Choice<M>)| {
            let score =
                pattern.score(Utf32Str::new(&choice.label, &mut buffer), &mut self.matcher)?;
            Some((Reverse(score), if score == 0 { 0 } else { choice.label.len() }, index))
        };
        let mut scored = Vec::from_iter(self.choices.iter().enumerate().filter_map(score));
        scored.sort_unstable();
        self.matches = scored.into_iter().map(|(.., index)| index).collect();
        self.list = List::new(self.matches.len());
    }

    fn accept(&mut self) -> Reply<M> {
        let typed = self.query.value().trim();
        match (self.list.selected(), self.other) {
            (Some(row), _) => Reply::Done(self.choices.swap_remove(self.matches[row]).message),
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
                self.list.motion(motion);
            }
            (Input::Mouse(mouse), _)
                if self.list.mouse(*mouse) && mouse.gesture == Gesture::Click =>
            {
                return self.accept();
            }
            _ if self.query.input(input) => self.narrow(),
            _ => {}
        }
        Reply::Stay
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
            let choice = &self.choices[self.matches[row]];
            let room = usize::from(rows.width).saturating_sub(4 + Line::raw(&choice.label).width());
            let note = Line::styled(&*choice.note, theme.dim);
            (Line::raw(&choice.label), crate::tui::widgets::text::fit(note, room))
        });
    }
}
