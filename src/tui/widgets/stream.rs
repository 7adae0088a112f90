//! A model's answer as it arrives, step after step, with its thinking folded.

use std::ops::Range;

use ratatui::{layout::Rect, text::Line};

use super::{Scroll, text};
use crate::{
    domain::{Attempt, Ending, text::count},
    engine::Event,
    tui::{Canvas, Motion, Mouse, Theme},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Heading,
    Answer,
    Thinking,
    Gap,
    Problem,
}

#[derive(Debug)]
struct Part {
    kind: Kind,
    text: String,
    /// Where each line starts.
    starts: Vec<usize>,
    words: usize,
}

#[derive(Debug)]
pub struct Stream {
    parts: Vec<Part>,
    unfolded: bool,
    scroll: Scroll,
}

impl Default for Stream {
    fn default() -> Self {
        Self { parts: Vec::new(), unfolded: false, scroll: Scroll::following() }
    }
}

impl Stream {
    /// A stored attempt, from its top.
    pub fn of(attempt: &Attempt) -> Self {
        let mut stream = Self { scroll: Scroll::default(), ..Self::default() };
        for step in &attempt.steps {
            if attempt.steps.len() > 1 {
                stream.heading(&step.name);
            }
            stream.think(&step.thinking);
            stream.push(&step.text);
        }
        stream.end(attempt.ending, attempt.problem.as_deref());
        stream
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Puts an engine's event under its step's heading. Steps may stream at the same time.
    pub fn hear(&mut self, step: &str, event: &Event) {
        let is_heading = |part: &Part| part.kind == Kind::Heading;
        let start = self.parts.iter().position(|part| is_heading(part) && part.text == step);
        let later = start.and_then(|start| {
            self.parts[start + 1..].iter().position(is_heading).map(|at| start + at)
        });
        // Set aside: the later steps, from the blank line above the next heading.
        let later = self.parts.split_off(later.unwrap_or(self.parts.len()));
        if start.is_none()
            && !step.is_empty()
            && matches!(event, Event::Text(_) | Event::Thinking(_))
        {
            self.heading(step);
        }
        match event {
            Event::Text(text) => self.push(text),
            Event::Thinking(text) => self.think(text),
            Event::Restart if start.is_some() || step.is_empty() => self.restart(),
            _ => {}
        }
        self.parts.extend(later);
    }

    /// Starts a step.
    fn heading(&mut self, name: &str) {
        self.apart(Kind::Heading, name);
    }

    /// More of the answer.
    pub fn push(&mut self, text: &str) {
        self.append(Kind::Answer, text);
    }

    /// More of the thinking.
    fn think(&mut self, text: &str) {
        self.append(Kind::Thinking, text);
    }

    /// Says why there is no answer, if there is none.
    pub fn end(&mut self, ending: Ending, problem: Option<&str>) {
        if ending != Ending::Answered {
            let cause = problem.map(|problem| format!(": {problem}")).unwrap_or_default();
            self.apart(Kind::Problem, &format!("✗ {ending}{cause}"));
        }
    }

    /// Forgets the text of the step in hand.
    fn restart(&mut self) {
        while self.parts.pop_if(|part| matches!(part.kind, Kind::Answer | Kind::Thinking)).is_some()
        {
        }
    }

    pub fn toggle_thinking(&mut self) {
        self.unfolded = !self.unfolded;
    }

    /// Whether the user has scrolled back from the end.
    pub fn is_paused(&self) -> bool {
        !self.scroll.is_following()
    }

    pub fn motion(&mut self, motion: Motion) {
        self.scroll.motion(motion);
    }

    /// Whether the mouse was over it.
    pub fn mouse(&mut self, mouse: Mouse) -> bool {
        self.scroll.mouse(mouse)
    }

    fn apart(&mut self, kind: Kind, text: &str) {
        if !self.is_empty() {
            self.parts.push(Part::new(Kind::Gap));
        }
        let mut part = Part::new(kind);
        part.append(text);
        self.parts.push(part);
    }

    fn append(&mut self, kind: Kind, mut text: &str) {
        if self.parts.last().is_none_or(|part| part.kind != kind) {
            text = text.trim_start();
            self.parts.extend((!text.is_empty()).then(|| Part::new(kind)));
        }
        if let Some(part) = self.parts.last_mut() {
            part.append(text);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let mut len = 0;
        let mut range = |part: &Part| {
            let start = len;
            len += match part.kind {
                Kind::Thinking if self.unfolded => 1 + part.lines(),
                Kind::Thinking => 1,
                _ => part.lines(),
            };
            start..len
        };
        let ranges: Vec<Range<usize>> = self.parts.iter().map(&mut range).collect();
        self.scroll.draw(canvas, area, len, |index| {
            let part = ranges.partition_point(|range| range.end <= index);
            self.line(&self.parts[part], index - ranges[part].start, theme)
        });
    }

    fn line<'a>(&self, part: &'a Part, index: usize, theme: &Theme) -> Line<'a> {
        match part.kind {
            Kind::Heading => Line::styled(format!("── {}", part.line(index)), theme.accent),
            Kind::Answer => text::markdown(part.line(index), theme),
            Kind::Thinking if index == 0 => {
                let mark = if self.unfolded { '▾' } else { '▸' };
                Line::styled(format!("{mark} thinking, {}", count(part.words, "word")), theme.dim)
            }
            Kind::Thinking => Line::styled(part.line(index - 1), theme.comment),
            Kind::Gap => Line::default(),
            Kind::Problem => Line::styled(part.line(index), theme.bad),
        }
    }
}

impl Part {
    fn new(kind: Kind) -> Self {
        Self { kind, text: String::new(), starts: vec![0], words: 0 }
    }

    fn append(&mut self, text: &str) {
        let offset = self.text.len();
        let in_word = |c: char| !c.is_whitespace();
        let joins = self.text.ends_with(in_word) && text.starts_with(in_word);
        self.words += text.split_whitespace().count() - usize::from(joins);
        self.text.push_str(text);
        for (at, c) in text.char_indices() {
            let next = offset + at + c.len_utf8();
            if c == '\n' || next - self.starts[self.starts.len() - 1] >= text::LONGEST_LINE {
                self.starts.push(next);
            }
        }
    }

    /// A line break at the end starts no line yet.
    fn lines(&self) -> usize {
        self.starts.len() - usize::from(self.text.ends_with('\n'))
    }

    fn line(&self, index: usize) -> &str {
        let end = self.starts.get(index + 1).copied().unwrap_or(self.text.len());
        let line = &self.text[self.starts[index]..end];
        line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line)
    }
}
