//! One text field or several, checked together.

use std::cell::Cell;

use anyhow::Result;
use ratatui::{
    layout::{Constraint, Layout, Rect},
    text::Line,
};

use super::{Popup, Reply};
use crate::tui::{Canvas, Gesture, Input, Motion, widgets::Field};

struct Entry {
    label: &'static str,
    field: Field,
    rows: u16,
    /// As last drawn, for the mouse.
    area: Cell<Rect>,
}

type Submit<M> = Box<dyn Fn(&[&str]) -> Result<M>>;

pub struct Form<M> {
    title: String,
    entries: Vec<Entry>,
    focus: usize,
    submit: Submit<M>,
    problem: Option<String>,
    /// Whether prose has been typed, and going back has not yet been warned of.
    holds_prose: bool,
}

impl<M> Form<M> {
    /// `submit` is given the fields' texts, trimmed. Its error is shown, and the form stays open.
    pub fn new(title: impl Into<String>, submit: impl Fn(&[&str]) -> Result<M> + 'static) -> Self {
        Self {
            title: title.into(),
            entries: Vec::new(),
            focus: 0,
            submit: Box::new(submit),
            problem: None,
            holds_prose: false,
        }
    }

    pub fn field(self, label: &'static str, field: Field) -> Self {
        self.tall_field(label, field, 1)
    }

    pub fn tall_field(mut self, label: &'static str, field: Field, rows: u16) -> Self {
        self.entries.push(Entry { label, field, rows, area: Cell::default() });
        self
    }
}

impl<M> Popup<M> for Form<M> {
    fn input(&mut self, input: &Input) -> Reply<M> {
        let count = self.entries.len().max(1);
        if let Input::Mouse(mouse) = input {
            let under = self.entries.iter().position(|entry| entry.area.get().contains(mouse.at));
            self.focus = under.filter(|_| mouse.gesture == Gesture::Click).unwrap_or(self.focus);
        }
        match input.motion_while_typing() {
            Some(Motion::Back) if self.holds_prose => {
                self.holds_prose = false;
                self.problem = Some("Cancel again to lose what you typed.".into());
            }
            Some(Motion::Back) => return Reply::Close,
            Some(Motion::NextPane | Motion::Down) => self.focus = (self.focus + 1) % count,
            Some(Motion::PreviousPane | Motion::Up) => {
                self.focus = (self.focus + count - 1) % count
            }
            Some(Motion::Accept) => {
                let values =
                    Vec::from_iter(self.entries.iter().map(|entry| entry.field.value().trim()));
                match (self.submit)(&values) {
                    Ok(message) => return Reply::Done(message),
                    Err(problem) => self.problem = Some(format!("✗ {problem:#}")),
                }
            }
            _ => {
                if let Some(entry) = self.entries.get_mut(self.focus)
                    && entry.field.input(input)
                {
                    self.problem = None;
                    self.holds_prose |= entry.rows > 1;
                }
            }
        }
        Reply::Stay
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let hints = match self.entries.len() {
            1 => "{accept} done  {back} cancel",
            _ => "{accept} done  {next_pane} next field  {back} cancel",
        };
        let heights = self.entries.iter().map(|entry| entry.rows);
        let last = 1 + u16::from(self.problem.is_some());
        let heights = Vec::from_iter([1].into_iter().chain(heights).chain([last]));
        let inside = canvas.popup(area, &self.title, (68, heights.iter().sum()), hints);
        let rows = Layout::vertical(heights).split(inside);
        let labels = self.entries.iter().map(|entry| entry.label.len() as u16).max().unwrap_or(0);
        let labels = if labels == 0 { 0 } else { labels + 2 };
        for (n, entry) in self.entries.iter().enumerate() {
            let [label, field] =
                Layout::horizontal([Constraint::Length(labels), Constraint::Fill(1)])
                    .areas(rows[n + 1]);
            entry.area.set(rows[n + 1]);
            let focused = n == self.focus;
            canvas.line(
                label,
                Line::styled(entry.label, if focused { theme.accent.bold() } else { theme.dim }),
            );
            entry.field.draw(canvas, field, focused);
        }
        let problem = self.problem.as_deref().map(|problem| Line::styled(problem, theme.bad));
        canvas.paragraph(rows[rows.len() - 1], problem);
    }
}
