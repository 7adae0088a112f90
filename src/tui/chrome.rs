//! What stands around every screen: the header, the bottom line and the help.

use std::{cell::RefCell, collections::BTreeSet, sync::mpsc::Sender};

use ratatui::{
    layout::{Constraint, Layout, Margin, Position, Rect},
    text::{Line, Span},
};

use super::{
    Canvas, Input, Keys, Theme,
    app::Signal,
    effects::Notice,
    keys::SHARED,
    popups::{self, Page, Popup},
    tab::Tab,
    widgets::text,
};

#[derive(Default)]
pub struct Chrome {
    /// `None` until the workbench has opened.
    pub session: Option<String>,
    /// Changes that are not on disk yet.
    pub writing: usize,
    failed: bool,
    pub notice: Option<Notice>,
    /// The shell's own popup, over any screen's.
    pub overlay: Option<Box<dyn Popup<Signal>>>,
    /// The hosts that jobs have sent code to, and those that the chosen model would.
    pub sent_to: BTreeSet<String>,
    pub bound_for: Vec<String>,
    tabs: RefCell<Vec<Rect>>,
}

/// The shared action that shows a screen.
pub fn action_for(keys: &Keys, title: &str) -> Option<String> {
    let (action, _) = keys.section(SHARED)?.iter().find(|(_, binding)| binding.hint == title)?;
    Some(action.clone())
}

impl Chrome {
    pub fn is_open(&self) -> bool {
        self.session.is_some()
    }

    pub fn written(&mut self, saved: bool) {
        self.writing -= 1;
        self.failed = !saved;
    }

    pub fn tab_at(&self, at: Position) -> Option<usize> {
        self.tabs.borrow().iter().position(|tab| tab.contains(at))
    }

    pub fn open_help(&mut self, screen: &str, keys: &Keys, theme: &Theme) {
        let mut lines = Vec::new();
        for (heading, title) in [(screen, screen), ("On every screen", SHARED)] {
            lines.extend([Line::default(), Line::styled(heading.to_owned(), theme.strong)]);
            for binding in keys.section(title).into_iter().flat_map(|section| section.values()) {
                lines.extend(binding.starts_group.then(Line::default));
                let keys = Vec::from_iter(binding.keys.iter().map(ToString::to_string)).join(" ");
                let keys = Span::styled(format!("{keys:>15}  "), theme.accent.bold());
                lines.push(Line::from(vec![keys, binding.help.clone().into()]));
            }
        }
        self.overlay = Some(Box::new(Page::new("Keys", lines.split_off(1))));
    }

    pub fn overlay_input(&mut self, input: &Input, signals: &Sender<Signal>) {
        if let Some(signal) = popups::feed(&mut self.overlay, input) {
            let _ = signals.send(signal);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, tabs: &[Box<dyn Tab>], visible: usize) {
        let heights = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let [header, body, bottom] = Layout::vertical(heights).areas(area);
        canvas.tint(area, canvas.theme.text);
        self.draw_header(canvas, header, tabs, visible);
        match self.is_open() {
            true => tabs[visible].draw(canvas, body),
            false => canvas.empty(body, "Opening…"),
        }
        if let Some(overlay) = &self.overlay {
            canvas.cursor = None;
            overlay.draw(canvas, body);
        }
        canvas.tint(bottom, canvas.theme.bar);
        match &self.notice {
            Some(notice) => draw_notice(canvas, area, notice),
            None if self.overlay.is_some() || tabs[visible].has_popup() => {}
            None => draw_hints(canvas, bottom, &tabs[visible].hints()),
        }
    }

    fn draw_header(&self, canvas: &mut Canvas, area: Rect, tabs: &[Box<dyn Tab>], visible: usize) {
        let theme = canvas.theme;
        canvas.tint(area, theme.bar);
        let status = self.status(canvas);
        let full: usize = tabs.iter().map(|tab| tab.title().len() + 4).sum();
        let cramped = full + status.width() > area.width.into();
        let mut rest = area;
        let mut places = self.tabs.borrow_mut();
        places.clear();
        for (index, tab) in tabs.iter().enumerate() {
            let key = action_for(canvas.keys, tab.title()).map(|action| canvas.key(&action));
            let key = format!(" {} ", key.unwrap_or_default());
            let title = format!("{} ", tab.title());
            let line = match index == visible {
                true => Line::styled(key + &title, theme.active),
                false if cramped => Line::styled(key, theme.accent),
                false => Line::from(vec![
                    Span::styled(key, theme.accent),
                    Span::styled(title, theme.dim),
                ]),
            };
            let widths = [Constraint::Length(line.width() as u16), Constraint::Fill(1)];
            let [place, after] = Layout::horizontal(widths).areas(rest);
            canvas.line(place, line);
            places.push(place);
            rest = after;
        }
        let room = usize::from(rest.width).saturating_sub(status.width() + 4);
        let session = self.session.as_deref().filter(|_| room >= 12);
        let mut line = session.map_or_else(Line::default, |session| {
            let mut name = text::fit(Span::styled(session, theme.dim).into(), room);
            name.push_span(Span::styled(" · ", theme.dim));
            name
        });
        line.extend(status);
        canvas.line(rest, line.right_aligned());
    }

    /// Whether all is saved, and whether code leaves the machine.
    fn status(&self, canvas: &Canvas) -> Line<'static> {
        let theme = canvas.theme;
        let saved = match (self.writing, self.failed) {
            (1.., _) => Span::styled("saving", theme.warning),
            (0, true) => Span::styled("NOT SAVED", theme.bad.bold()),
            (0, false) => Span::styled("saved", theme.dim),
        };
        let hosts =
            BTreeSet::from_iter(self.sent_to.iter().chain(&self.bound_for).map(String::as_str));
        let hosts = Vec::from_iter(hosts);
        let reach = match hosts.is_empty() {
            true => Span::styled("local only ", theme.good),
            false => {
                Span::styled(format!("code goes to {} ", hosts.join(", ")), theme.warning.bold())
            }
        };
        Line::from(vec![saved, Span::styled(" · ", theme.dim), reach])
    }
}

/// On the bottom line, and above it if it is long.
fn draw_notice(canvas: &mut Canvas, area: Rect, notice: &Notice) {
    let line = match notice {
        Notice::Plain(text) => Line::styled(text, canvas.theme.strong),
        Notice::Problem(text) => Line::styled(format!("✗ {text}"), canvas.theme.bad),
    };
    let rows = text::wrap(&line, area.width.saturating_sub(2).into());
    let heights = [Constraint::Fill(1), Constraint::Length(rows.len().min(4) as u16)];
    let [_, bottom] = Layout::vertical(heights).areas(area);
    canvas.clear(bottom);
    canvas.tint(bottom, canvas.theme.bar);
    canvas.paragraph(bottom.inner(Margin::new(1, 0)), rows);
}

/// As many as fit, and always the key for help.
fn draw_hints(canvas: &mut Canvas, area: Rect, actions: &[&str]) {
    let hint = |action: &str| {
        let binding =
            canvas.keys.binding(canvas.screen, action).filter(|binding| !binding.keys.is_empty());
        binding.map_or_else(Line::default, |binding| {
            canvas.with_keys(&format!(" {{{action}}} {} ", binding.hint))
        })
    };
    let help = hint("help");
    let mut line = Line::default();
    for hint in actions.iter().filter(|action| **action != "help").map(|action| hint(action)) {
        if line.width() + hint.width() + help.width() >= area.width.into() {
            break;
        }
        line.extend(hint);
    }
    canvas.ends(area, line, help);
}
