//! The screen's panes: the text on the left; the verdicts and the running result on the right.

use ratatui::{
    layout::{Constraint, Layout, Margin, Rect},
    text::{Line, Span},
};
use strum::IntoEnumIterator;

use super::{Validate, View, finding, verdicts};
use crate::{
    metrics::wilson,
    tui::{
        Canvas,
        canvas::{below, columns, row, rows},
        widgets::{progress, text},
    },
    workbench::validation::{Board, Counts, Item, Queue, Task, percents},
};

pub fn screen(screen: &Validate, canvas: &mut Canvas, area: Rect) {
    let Some(job) = screen.analyses.values().flatten().next_back() else {
        return panes(screen, canvas, area);
    };
    let [area, last] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    panes(screen, canvas, area);
    canvas.ends(last.inner(Margin::new(1, 0)), &*job.title, progress::line(job, canvas.theme));
}

fn panes(screen: &Validate, canvas: &mut Canvas, area: Rect) {
    let Some(board) = &screen.board else {
        let inside = canvas.pane(area, "", false);
        return canvas.empty(inside, "Reading the session…");
    };
    let named = board.systems.iter().find(|(id, ..)| Some(id) == board.system.as_ref());
    let name = named.map_or("Findings", |(_, name, _)| name);
    if screen.view == View::Results {
        return results(screen, name, canvas, area);
    }
    let side = (area.width * 3 / 10).clamp(34, 46).min(area.width / 2);
    let [left, right] = columns(area, [Constraint::Fill(1), Constraint::Length(side)]);
    let result = if board.queue == Queue::Sample { 9 } else { 6 };
    let [upper, lower] = rows(right, [Constraint::Fill(1), Constraint::Length(result)]);
    match screen.item() {
        Some(Item::Answer(task)) => answer(screen, board, task, name, canvas, [left, upper]),
        Some(Item::Finding(dispute)) => {
            let inside = canvas.pane(upper, &*dispute.row.finding.title, false);
            finding::judgements(dispute, canvas, inside);
            let inside = canvas.pane_named(left, &dispute.contract.path, &position(screen), false);
            finding::code(screen, dispute, canvas, inside);
        }
        None => {
            let inside = canvas.pane(upper, "Systems", false);
            systems(board, canvas, inside.inner(Margin::new(1, 0)));
            let inside = canvas.pane(left, named.map_or_default(|_| name), false);
            canvas.empty(inside, nothing_in_hand(board));
        }
    }
    let inside = canvas.pane(lower, queues(screen, canvas, lower.width), false);
    how_far(screen, board, canvas, inside.inner(Margin::new(1, 0)));
}

fn position(screen: &Validate) -> String {
    let at = screen.at.unwrap_or(0);
    let done = if screen.done.get(at) == Some(&true) { " ✓" } else { "" };
    format!("{} of {}{done}", at + 1, screen.done.len())
}

fn answer(
    screen: &Validate,
    board: &Board,
    task: &Task,
    name: &str,
    canvas: &mut Canvas,
    [left, right]: [Rect; 2],
) {
    let theme = canvas.theme;
    let inside = canvas.pane(right, verdicts::title(task), false);
    let classes = (board.taxonomy.classes.len() as u16).min(inside.height);
    verdicts::draw(screen, board, task, canvas, Rect { height: classes, ..inside });
    let mut notes = verdicts::others(screen, board, task, theme);
    if task.answer.verdicts.len() < board.taxonomy.classes.len() {
        notes.push(Line::styled("– is no verdict: give it by hand", theme.warning));
    }
    let gap = u16::from(inside.height > classes + 4);
    canvas.paragraph(below(inside, classes + gap).inner(Margin::new(1, 0)), notes);

    let title = format!("{} · {name}", position(screen));
    let key = &task.answer.key;
    let note = match (screen.view, screen.unblinded) {
        (View::Raw, _) => "analyzer's answer".into(),
        (_, false) => "blind".into(),
        (_, true) => {
            let room = usize::from(left.width).saturating_sub(Line::raw(&title).width() + 6);
            text::tail(&format!("{} · run {}", key.contract, key.run), room)
        }
    };
    let inside = canvas.pane_with(left, title, note, false);
    match screen.view {
        View::Raw if screen.raw.is_empty() => {
            canvas.empty(inside, "There is no analyzer's answer.\n{raw} goes back to the prose.");
        }
        View::Raw => screen.raw.draw(canvas, inside, &[]),
        _ if screen.prose.is_empty() => canvas.empty(inside, "The model wrote nothing."),
        _ => screen.prose.draw(canvas, inside, &verdicts::lights(screen, board, canvas)),
    }
}

/// The queue in hand, among the others where there is room.
fn queues(screen: &Validate, canvas: &Canvas, width: u16) -> Line<'static> {
    let name = |queue: Queue| match queue == screen.queue {
        true => Some(Span::raw(queue.to_string())),
        false => {
            (width >= 42).then(|| Span::styled(queue.to_string(), canvas.theme.dim.not_bold()))
        }
    };
    let names = Queue::iter().filter_map(name);
    names.flat_map(|name| [Span::styled(" · ", canvas.theme.dim), name]).skip(1).collect()
}

fn how_far(screen: &Validate, board: &Board, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    if screen.queue != board.queue {
        return canvas.empty(area, "Reading the answers…");
    }
    let (done, total) = (screen.done.iter().filter(|done| **done).count(), screen.done.len());
    let tally = format!("{done}/{total}");
    let width = usize::from(area.width).saturating_sub(tally.len() + 1);
    let gauge = Span::styled(text::gauge(done as u64, total as u64, width), theme.accent);
    canvas.ends(area, gauge, Span::styled(tally, theme.strong));
    let below = below(area, 1);
    let about = match board.queue {
        Queue::Sample => return estimate(board.estimate.answers, canvas, below),
        Queue::Suspicious => {
            "The built-in reader reads these otherwise. They repair the run, and feed no estimate."
        }
        Queue::Disagreements => "What you accept here settles it. Each rater's own word stays.",
    };
    canvas.paragraph(below, [Line::styled(about, theme.dim)]);
}

fn estimate(counts: Counts, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    canvas.ends(
        row(area, 1),
        Span::styled("your readings", theme.dim),
        Span::styled("n   95% CI", theme.dim),
    );
    let lines = [
        ("consistent", counts.consistent, theme.good),
        ("omitted", counts.omitted, theme.bad),
        ("hallucinated", counts.hallucinated, theme.bad),
        ("unreadable", counts.unreadable, theme.warning),
    ];
    for (at, (name, part, style)) in lines.into_iter().enumerate() {
        let interval = wilson(part, counts.read).map_or("–".into(), percents);
        let style = if part > 0 { style.bold() } else { theme.dim };
        let figures = [
            Span::styled(part.to_string(), style),
            Span::styled(format!("{interval:>9}"), theme.dim),
        ];
        canvas.ends(row(area, at + 2), name, Line::from_iter(figures));
    }
}

fn systems(board: &Board, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    if board.systems.is_empty() {
        canvas.empty(area, "None has written prose.");
    }
    for ((id, name, progress), area) in board.systems.iter().zip(area.rows()) {
        let style = if Some(id) == board.system.as_ref() { theme.strong } else { theme.dim };
        let read = (progress.total > 0).then(|| format!("{}/{}", progress.done, progress.total));
        canvas.ends(area, Span::styled(name, style), Span::styled(read.unwrap_or_default(), style));
    }
}

fn nothing_in_hand(board: &Board) -> &'static str {
    match (board.queue, board.items.is_empty()) {
        (Queue::Disagreements, true) => {
            "No raters disagree.\n\nBring in another rater's session with\nsolscope import THEIRS.audit\n\n{queue} goes to the sample."
        }
        (Queue::Disagreements, false) => "Everything is settled.\n\n{results} shows the results.",
        _ if board.system.is_none() => {
            "There is no prose to validate.\n\n{screen_1} goes to Triage, to run two-step.\nOr bring in a transcript:\nsolscope import FILE.jsonl\n\n{queue} leads on to raters' disagreements."
        }
        (Queue::Sample, _) => {
            "You have read the whole sample.\n\n{results} shows the results\n{queue} goes to the suspicious answers\n{system} chooses another system"
        }
        (Queue::Suspicious, true) => {
            "Outside the sample, the built-in reader agrees with every verdict.\n\n{queue} goes to the next queue."
        }
        (Queue::Suspicious, false) => {
            "You have read every suspicious answer.\n\n{results} shows what that changed."
        }
    }
}

fn results(screen: &Validate, name: &str, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let inside = canvas.pane_with(
        area,
        format!("Results · {name}"),
        "solscope validate exports them",
        false,
    );
    match &screen.results {
        None => canvas.empty(inside, "Counting…"),
        Some(lines) if lines.is_empty() => {
            canvas.empty(inside, "Nothing is validated yet.\n\n{back} goes back to the answers.");
        }
        Some(lines) => screen.results_scroll.draw(canvas, inside, lines.len(), |at| {
            let line = lines[at].as_str();
            match line {
                _ if line.starts_with('─') => Line::styled(line, theme.border),
                _ if line.ends_with('.') => Line::styled(line, theme.dim),
                _ if lines.get(at + 1).is_some_and(|next| next.starts_with('─')) => {
                    Line::styled(line, theme.strong)
                }
                _ if at == 0 || lines[at - 1].is_empty() => Line::styled(line, theme.accent.bold()),
                _ => Line::raw(line),
            }
        }),
    }
}
