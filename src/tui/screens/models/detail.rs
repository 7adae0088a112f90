//! Two lines on the row under the cursor.

use ratatui::text::{Line, Span};

use super::{
    Models, Pane,
    draw::whereabouts,
    stock::{Health, Served, Stock},
};
use crate::{
    models::{self, Listing},
    tui::{Canvas, Theme},
    workbench::jobs::{Kind, State, Status},
};

pub fn lines(screen: &Models, stock: &Stock, canvas: &Canvas) -> Vec<Line<'static>> {
    let theme = canvas.theme;
    let hint = |text: String| vec![Line::styled(text, theme.dim)];
    match (screen.focus, screen.model(), screen.served(), screen.job()) {
        (Pane::Models, Some(listing), ..) => model(listing, canvas),
        (Pane::Endpoints, _, Some(served), _) => endpoint(served, screen.health.get(&served.name), theme),
        (Pane::Endpoints, ..) => hint(format!("Endpoints with a key are kept under [endpoints.NAME] in {}", stock.settings_file)),
        (Pane::Jobs, .., Some(status)) => job(status, theme),
        _ => hint("Runs, critiques, questions and downloads wait here. A critique or a question goes ahead of a run.".into()),
    }
}

fn model(model: &Listing, canvas: &Canvas) -> Vec<Line<'static>> {
    let about = if model.about.is_empty() { &model.name } else { &model.about };
    let file = model.card.as_ref().map(|card| {
        let mut line = Line::styled(
            format!("{} · {}", card.architecture, card.quantisation),
            canvas.theme.dim,
        );
        if !model.ready {
            line.extend(canvas.with_keys(&format!(
                " · {{download}} downloads about {}",
                models::size_text(card.bytes)
            )));
        }
        line
    });
    [Line::raw(about.clone())].into_iter().chain(file).collect()
}

fn endpoint(served: &Served, health: Option<&Health>, theme: &Theme) -> Vec<Line<'static>> {
    if let Some(Health::Checked { problems, .. }) = health
        && !problems.is_empty()
    {
        return problems.iter().map(|problem| Line::styled(problem.clone(), theme.bad)).collect();
    }
    let model = served.endpoint.model.as_deref().unwrap_or(served.title());
    let key =
        served.endpoint.key_env.as_ref().map(|variable| format!(", with the key in {variable}"));
    let asks = format!("Asks for the model {model}{}", key.unwrap_or_default());
    vec![asks.into(), whereabouts(&served.leaves_for, theme).into()]
}

fn job(job: &Status, theme: &Theme) -> Vec<Line<'static>> {
    if let State::Failed(why) = &job.state {
        return vec![Line::styled(why.clone(), theme.bad)];
    }
    let state = Line::raw(format!("{}: {}", job.title, job.state));
    let more = match &job.progress.problem {
        Some(problem) => Line::styled(problem.clone(), theme.warning),
        None if job.kind == Kind::Download => {
            Line::styled("A download goes on from where it stopped.", theme.dim)
        }
        None => Line::from_iter([
            Span::styled(format!("{} · ", job.progress), theme.dim),
            whereabouts(&job.leaves_for, theme),
        ]),
    };
    vec![state, more]
}
