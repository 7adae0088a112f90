//! How far a job has come.

use ratatui::text::{Line, Span};

use super::text;
use crate::{
    models::size_text,
    tui::Theme,
    workbench::jobs::{Kind, State, Status},
};

/// `3 min left · 12/40 ▰▰▱▱▱▱▱`, or `None` where there is nothing to count.
pub fn count(job: &Status, theme: &Theme) -> Option<Line<'static>> {
    let (done, total, words) = match (&job.state, &job.progress) {
        (State::Downloading(bytes), _) => {
            let words = format!("{} of {}", size_text(bytes.done), size_text(bytes.total));
            (bytes.done, bytes.total, words)
        }
        (_, progress) if job.kind == Kind::Download || progress.total == 0 => return None,
        (_, progress) => {
            let left = progress.left_text().map(|left| format!("{left} · ")).unwrap_or_default();
            let (done, total) = (progress.done as u64, progress.total as u64);
            (done, total, format!("{left}{done}/{total}"))
        }
    };
    let style = if job.state.is_over() { theme.dim } else { theme.accent };
    let gauge = Span::styled(text::gauge(done, total, 7), style);
    Some(Line::from_iter([format!("{words} ").into(), gauge]))
}

/// The count while it moves, and else what the job is doing.
pub fn line(job: &Status, theme: &Theme) -> Line<'static> {
    let moves = matches!(job.state, State::Running | State::Downloading(_));
    count(job, theme).filter(|_| moves).unwrap_or_else(|| {
        Line::from_iter([Span::styled("◐ ", theme.accent), job.state.to_string().into()])
    })
}
