//! The replication's Table III, which stands in where there is nothing to stream.

use anyhow::Result;
use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};

use crate::{
    domain::Class,
    host::presets::Presets,
    metrics::{self, Average, Metric},
    tui::{Canvas, canvas, widgets::text},
    workbench::scoring::{Kind, Published, published},
};

const NAMES: u16 = 16;
/// The family, two rows for the name, and the headings.
const HEAD: usize = 4;

pub struct Table {
    classes: Vec<Class>,
    models: Vec<Published>,
}

impl Table {
    pub fn read() -> Result<Self> {
        let dasp = Presets::prompts().under(None).taxonomy("dasp")?;
        let mut models = published(Kind::Classes, &dasp, &dasp.classes)?;
        models.retain(|model| model.card.is_some());
        Ok(Self { classes: dasp.classes, models })
    }

    /// `stands_in` adds how to get something to stream.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, stands_in: bool) {
        let theme = canvas.theme;
        let title = Line::from(vec![
            Span::styled("PUBLISHED", theme.warning.bold()),
            " · Iuliano et al., Table III".into(),
        ]);
        let inside = canvas.pane_with(area, title, "on SmartBugs; not run here", false);
        let inside = Rect { x: inside.x + 1, width: inside.width.saturating_sub(1), ..inside };
        let averages =
            [Average::Macro, Average::Micro].map(|average| (average.name(), theme.strong));
        let names = self.classes.iter().map(|class| (class.short(), Style::new())).chain(averages);
        for (row, (name, style)) in names.enumerate() {
            canvas.line(canvas::row(inside, HEAD + row), Line::styled(name, style));
        }
        let width =
            (inside.width.saturating_sub(NAMES + 1) / self.models.len().max(1) as u16).min(34);
        let rows = (HEAD + self.classes.len() + 2) as u16;
        for (at, model) in (0..).zip(&self.models) {
            let column = Rect {
                x: inside.x + NAMES + at * width + 1,
                width: width.saturating_sub(1),
                ..inside
            };
            let column = column.intersection(inside);
            draw_model(
                model,
                canvas,
                Rect { height: column.height.min(rows), ..column },
                at % 2 == 0,
            );
        }
        let top = canvas::below(inside, rows + 1);
        let note = self.models.iter().find_map(|model| model.note.as_deref());
        let advice = "{add} adds a pane. {families} fills them with a small model of each family.";
        let lines = note.map(|note| Line::styled(note, theme.dim)).into_iter();
        let lines = lines.chain(stands_in.then(|| canvas.with_keys(advice)));
        canvas.paragraph(top, lines);
    }
}

fn draw_model(model: &Published, canvas: &mut Canvas, area: Rect, is_shaded: bool) {
    let theme = canvas.theme;
    let metrics = [
        ("P", Metric::Precision),
        ("R", Metric::Recall),
        ("Spec", Metric::Specificity),
        ("F1", Metric::F1),
        ("J", Metric::YoudenJ),
    ];
    let is_wide = area.width >= 25;
    let metrics: Vec<_> =
        metrics.into_iter().filter(|(name, _)| is_wide || !matches!(*name, "Spec" | "J")).collect();
    let area = Rect { width: area.width.min(5 * metrics.len() as u16 - 1), ..area };
    if is_shaded {
        canvas.tint(Rect { width: area.width + 1, ..area }, theme.bar);
    }
    let family = model.card.iter().map(|card| format!("{} {}", card.family, card.parameters));
    canvas.paragraph(canvas::row(area, 0), family.map(|family| Line::styled(family, theme.accent)));
    let name = textwrap::wrap(&model.name, usize::from(area.width).max(1));
    for (row, line) in name.into_iter().take(2).enumerate() {
        canvas.line(canvas::row(area, 1 + row), Line::styled(line, theme.strong));
    }
    let headings: Vec<_> = metrics.iter().map(|(name, _)| format!("{name:>4}")).collect();
    canvas.line(canvas::row(area, HEAD - 1), Line::styled(headings.join(" "), theme.dim));
    let figures = |line: &metrics::Line| -> Line {
        let figure = |&(_, metric): &(&str, Metric)| {
            let style = if metric == Metric::F1 { theme.strong } else { Style::new() };
            [" ".into(), Span::styled(format!("{:>4}", text::rate(line.rates[metric])), style)]
        };
        metrics.iter().flat_map(figure).skip(1).collect()
    };
    for (row, line) in model.summary.lines().take(model.summary.classes.len() + 2).enumerate() {
        canvas.line(canvas::row(area, HEAD + row), figures(line));
    }
}
