//! The analyzer's 0 or 1 for each class, and the rater's flips.

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};

use super::{Validate, prose::Light};
use crate::{
    domain::{Class, Reader},
    tui::{Canvas, Theme},
    workbench::validation::{Board, Queue, Slip, Task},
};

/// The key table has a key for this many classes; the cursor reaches the rest.
const KEYED: usize = 12;

fn key(canvas: &Canvas, class: usize) -> String {
    if class < KEYED { canvas.key(&format!("flip_{}", class + 1)) } else { "·".into() }
}

fn digit(verdict: Option<&bool>) -> &'static str {
    verdict.map_or("–", |&flagged| if flagged { "1" } else { "0" })
}

pub fn title(task: &Task) -> &'static str {
    match task.answer.reader {
        Reader::BuiltIn => "Built-in reader",
        Reader::Given if task.answer.analysis.is_none() => "Given verdicts",
        _ => "Analyzer",
    }
}

/// Each passage bears its class's key and verdict, so that the eye need not leave the prose.
pub fn lights(screen: &Validate, board: &Board, canvas: &Canvas) -> Vec<Light> {
    let theme = canvas.theme;
    let light = |(at, class): (usize, &Class)| {
        let verdict = screen.draft.get(&class.id);
        let (colour, style) = match verdict {
            Some(true) => (theme.warning, theme.lit),
            _ => (theme.dim, theme.resting),
        };
        let chosen = screen.classes.selected() == Some(at);
        let tag = if chosen { theme.active } else { colour.bold().reversed() };
        Light { tag: Span::styled(format!(" {} {} ", key(canvas, at), digit(verdict)), tag), style }
    };
    board.taxonomy.classes.iter().enumerate().map(light).collect()
}

pub fn draw(screen: &Validate, board: &Board, task: &Task, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let keys = Vec::from_iter((0..board.taxonomy.classes.len()).map(|at| key(canvas, at)));
    screen.classes.draw(canvas, area, true, |at| {
        let class = &board.taxonomy.classes[at];
        let name = if screen.prose.speaks_of(at) { Style::new() } else { theme.dim };
        let left = [
            Span::styled(format!("{} ", keys[at]), theme.accent.bold()),
            Span::styled(class.short(), name),
        ];
        let mut right = remarks(screen, board, task, class, theme, area.width >= 40);
        right.extend(change(
            task.answer.verdicts.get(&class.id),
            screen.draft.get(&class.id),
            theme,
        ));
        (Line::from_iter(left), Line::from(right))
    });
}

/// `1`, or `1→0` once it is flipped.
fn change(given: Option<&bool>, now: Option<&bool>, theme: &Theme) -> Vec<Span<'static>> {
    let style = if now == Some(&true) { theme.warning.bold() } else { theme.dim };
    let was = (given != now).then(|| Span::styled(format!("{}→", digit(given)), theme.dim));
    was.into_iter().chain([Span::styled(digit(now), style)]).collect()
}

fn remarks(
    screen: &Validate,
    board: &Board,
    task: &Task,
    class: &Class,
    theme: &Theme,
    roomy: bool,
) -> Vec<Span<'static>> {
    let now = screen.draft.get(&class.id) == Some(&true);
    let slip = match Slip::of(task.answer.verdicts.get(&class.id).copied(), now) {
        Some(Slip::Omitted) => Some("omitted "),
        Some(Slip::Hallucinated) => Some(if roomy { "hallucinated " } else { "halluc. " }),
        Some(Slip::Unreadable) | None => None,
    };
    let doubt = match board.queue {
        _ if slip.is_some() || !board.is_in_question(task, &class.id) => None,
        Queue::Disagreements => Some("disputed "),
        _ => Some("check "),
    };
    let remarks = [
        slip.map(|slip| Span::styled(slip, theme.bad)),
        doubt.map(|d| Span::styled(d, theme.accent)),
    ];
    remarks.into_iter().flatten().collect()
}

/// What blindness hides: the labels, and how each rater departed from the analyzer.
pub fn others(screen: &Validate, board: &Board, task: &Task, theme: &Theme) -> Vec<Line<'static>> {
    let classes = || board.taxonomy.classes.iter();
    let said = |who: String, what: Vec<String>, nothing: &str| {
        let what = if what.is_empty() { nothing.into() } else { what.join(", ") };
        Line::from_iter([Span::styled(who + " ", theme.strong), Span::raw(what)])
    };
    let mut lines = Vec::new();
    if screen.unblinded && !task.labels.is_empty() {
        let present = classes().filter(|class| task.labels.get(&class.id) == Some(&true));
        lines.push(said(
            "labels".into(),
            present.map(|class| class.short().into()).collect(),
            "none",
        ));
    }
    let raters = &task.readings.raters;
    if board.queue == Queue::Disagreements {
        for class in classes().filter(|class| board.is_in_question(task, &class.id)) {
            let words = raters.iter();
            let words =
                words.map(|(rater, own)| format!("{rater} {}", digit(own.verdicts.get(&class.id))));
            lines.push(said(class.short().into(), words.collect(), ""));
        }
    } else if screen.unblinded {
        for (rater, own) in raters {
            let verdicts =
                |class: &Class| [&own.verdicts, &task.answer.verdicts].map(|of| of.get(&class.id));
            let flips = classes().filter(|class| verdicts(class)[0] != verdicts(class)[1]);
            let flips =
                flips.map(|class| format!("{} {}", class.short(), digit(verdicts(class)[0])));
            lines.push(said(rater.to_string(), flips.collect(), "accepted it"));
        }
    }
    lines
}
