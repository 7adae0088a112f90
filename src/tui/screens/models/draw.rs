//! The three lists, one above another, and below them the detail of the row under the cursor.

use ratatui::{
    layout::{Constraint, Margin, Rect},
    style::Style,
    text::{Line, Span},
};

use super::{
    Models, Pane, detail,
    stock::{Health, Served, Stock},
};
use crate::{
    domain::text::count,
    models::{self, Fit, Listing},
    tui::{
        Canvas, Theme,
        canvas::{below, row, rows},
        widgets::{progress, text},
    },
    workbench::jobs::{State, Status},
};

/// From this width, a model's row also says what it is for.
const WIDE: u16 = 110;

pub fn screen(screen: &Models, canvas: &mut Canvas, area: Rect) {
    let Some(stock) = &screen.stock else { return canvas.empty(area, "Looking for models…") };
    let height =
        |rows: usize, most: u16| Constraint::Length((rows as u16).clamp(1, most.max(1)) + 2);
    let spare = usize::from(area.height)
        .saturating_sub(stock.models.len() + stock.endpoints.len().max(1) + 9);
    let [models, endpoints, jobs, detail] = rows(
        area,
        [
            Constraint::Fill(1),
            height(stock.endpoints.len(), area.height / 8),
            height(screen.jobs.len().max(spare), (area.height / 5).max(spare as u16)),
            Constraint::Length(4),
        ],
    );
    draw_models(screen, stock, canvas, models);
    draw_endpoints(screen, stock, canvas, endpoints);
    draw_jobs(screen, canvas, jobs);
    let inside = canvas.pane(detail, "", false).inner(Margin::new(1, 0));
    let lines = detail::lines(screen, stock, canvas);
    canvas.paragraph(inside, lines);
}

fn draw_models(screen: &Models, stock: &Stock, canvas: &mut Canvas, area: Rect) {
    let (theme, shared, focused) = (canvas.theme, canvas.shared, screen.focus == Pane::Models);
    let (free, total) =
        (models::size_text(stock.memory.free), models::size_text(stock.memory.total));
    let inside =
        canvas.pane_with(area, "Models", format!("memory: {free} free of {total}"), focused);
    let width =
        name_width(stock.models.iter().map(|model| &*model.name), area.width.saturating_sub(57));
    let heading =
        format!("    {:width$}  {:12}{:>7}{:>9}  Memory", "Name", "Family", "Params", "Size");
    canvas.line(row(inside, 0), Line::styled(heading, theme.dim));
    screen.list(Pane::Models).draw(canvas, below(inside, 1), focused, |at| {
        let model = &stock.models[at];
        let mut line = name(&model.name, shared.model.as_ref() == Some(&model.name), width, theme);
        line.extend(facts(model, theme));
        line.extend(
            (area.width >= WIDE).then(|| Span::styled(format!("  {}", model.about), theme.dim)),
        );
        let state = match screen.download_of(&model.name).map(|job| &job.state) {
            Some(State::Downloading(progress)) => {
                Line::styled(text::gauge(progress.done, progress.total, 7), theme.accent)
            }
            Some(State::Paused) => Line::styled("paused", theme.warning),
            _ if model.ready => Line::styled("✓ here", theme.good),
            _ => Line::raw("      "),
        };
        (line, state)
    });
}

fn facts(model: &Listing, theme: &Theme) -> [Span<'static>; 2] {
    let card = model.card.as_ref().map_or(format!("{:28}", "served"), |card| {
        let (parameters, size) =
            (models::parameters_text(card.parameters), models::size_text(card.bytes));
        format!("{:12}{parameters:>7}{size:>9}", text::ends(&card.family, 12))
    });
    let style = match model.fit {
        Some(Fit::TooLarge) => theme.bad,
        Some(Fit::Tight) => theme.warning,
        _ => theme.dim,
    };
    let fit = model.fit.map(|fit| fit.to_string()).unwrap_or_default();
    [card.into(), Span::styled(format!("  {fit:9}"), style)]
}

fn draw_endpoints(screen: &Models, stock: &Stock, canvas: &mut Canvas, area: Rect) {
    let (theme, shared, focused) = (canvas.theme, canvas.shared, screen.focus == Pane::Endpoints);
    let inside = canvas.pane(area, "Endpoints", focused);
    if stock.endpoints.is_empty() {
        return canvas
            .empty(inside, "None. Press {other} and type NAME@URL to use a served model.");
    }
    let width = name_width(stock.endpoints.iter().map(Served::title), area.width / 3);
    screen.list(Pane::Endpoints).draw(canvas, inside, focused, |at| {
        let served = &stock.endpoints[at];
        let mut line =
            name(served.title(), shared.model.as_ref() == Some(&served.name), width, theme);
        line.push_span(format!("{:11}", count(served.endpoint.urls.len(), "server")));
        line.push_span(whereabouts(&served.leaves_for, theme));
        let health = match screen.health.get(&served.name) {
            None => Line::default(),
            Some(Health::Checking) => Line::styled("checking…", theme.dim),
            Some(Health::Checked { problems, .. }) if problems.is_empty() => {
                Line::styled("✓ up", theme.good)
            }
            Some(Health::Checked { up: 0, .. }) => Line::styled("✗ down", theme.bad),
            Some(Health::Checked { up, problems }) => {
                Line::styled(format!("{up} of {} up", up + problems.len()), theme.warning)
            }
        };
        (line, health)
    });
}

pub fn whereabouts(leaves_for: &[String], theme: &Theme) -> Span<'static> {
    match leaves_for {
        [] => Span::styled("code stays on this machine", theme.dim),
        hosts => Span::styled(format!("code goes to {}", hosts.join(", ")), theme.warning),
    }
}

fn draw_jobs(screen: &Models, canvas: &mut Canvas, area: Rect) {
    let (theme, focused) = (canvas.theme, screen.focus == Pane::Jobs);
    let open = screen.jobs.iter().filter(|job| !job.state.is_over()).count();
    let inside = canvas.pane_with(
        area,
        "Jobs",
        if open > 0 { format!("{open} open") } else { String::new() },
        focused,
    );
    if screen.jobs.is_empty() {
        return canvas.empty(
            inside,
            "None yet. Press {download} to download, or {screen_1} to run from Triage.",
        );
    }
    let width = name_width(screen.jobs.iter().map(|job| &*job.title), area.width / 3);
    screen.list(Pane::Jobs).draw(canvas, inside, focused, |at| {
        let job = &screen.jobs[at];
        let (mark, word, style) = standing(job, theme);
        let line = Line::from_iter([
            Span::styled(format!("{mark} "), style),
            Span::styled(format!("{:9}", job.kind.to_string()), theme.dim),
            format!("{}  ", text::padded(&job.title, width)).into(),
            Span::styled(word, style),
        ]);
        (line, progress::count(job, theme).unwrap_or_default())
    });
}

fn standing(job: &Status, theme: &Theme) -> (&'static str, String, Style) {
    match &job.state {
        State::Done if job.is_incomplete() => {
            ("!", format!("{} failed", job.progress.failed), theme.warning)
        }
        State::Done => ("✓", "done".into(), theme.good),
        State::Failed(_) => ("✗", "failed".into(), theme.bad),
        State::Cancelled => ("–", "cancelled".into(), theme.dim),
        State::Paused | State::Pausing => ("‖", job.state.to_string(), theme.warning),
        State::Waiting(_) => ("◌", "waits its turn".into(), theme.warning),
        State::Downloading(progress) => ("◐", progress.stage.to_string(), theme.accent),
        State::Loading(_) => ("◐", "loading".into(), theme.accent),
        State::Starting | State::Running => ("◐", job.state.to_string(), theme.accent),
    }
}

fn name_width<'a>(names: impl Iterator<Item = &'a str>, most: u16) -> usize {
    names.map(|name| Span::raw(name).width()).max().unwrap_or(0).min(usize::from(most.max(12)))
}

/// With a mark if it is the model in use.
fn name(name: &str, chosen: bool, width: usize, theme: &Theme) -> Line<'static> {
    let (mark, style) = if chosen { ("● ", theme.accent.bold()) } else { ("  ", Style::new()) };
    Span::styled(format!("{mark}{}  ", text::padded(name, width)), style).into()
}
