//! What jobs report: their streams go to the answer's pane, and their progress to the footer.

use ratatui::text::{Line, Span};

use super::{Triage, action::Fx, answer::Streaming};
use crate::{
    domain::Ending,
    protocol::Asides,
    tui::{
        Canvas,
        widgets::{Live, text},
    },
    workbench::jobs::{About, Ended, JobEvent, JobId, Kind, State, Status},
};

impl Triage {
    pub(super) fn hear(&mut self, event: &JobEvent, fx: &mut Fx) {
        match event {
            JobEvent::Status(status) => self.take_status(status, fx),

            JobEvent::System { .. } => {}
            JobEvent::Started { job, about } => self.begin(*job, about),
            JobEvent::Stream { job, about, step, event } => {
                let heading = match about {
                    About::Attempt(_) => &**step,
                    _ if **step == *Asides::PROSE => "",
                    _ => return,
                };
                self.streaming(*job, about).into_iter().for_each(|live| live.hear(heading, event));
            }
            JobEvent::Ended { job, about, result } => self.finish(*job, about, result),
        }
    }

    fn streaming(&mut self, job: JobId, about: &About) -> Option<&mut Live> {
        let streaming = self
            .answer
            .live
            .iter_mut()
            .rfind(|streaming| streaming.job == job && streaming.about == *about);
        streaming.map(|streaming| &mut streaming.live)
    }

    fn begin(&mut self, job: JobId, about: &About) {
        let title = self.running.statuses.get(&job).map(|status| status.title.clone());
        let streaming =
            Streaming { job, about: about.clone(), live: Live::new(title.unwrap_or_default()) };
        if Some(streaming.contract()) == self.path() && self.running.own.contains(&job) {
            self.answer.replay = None;
            if let About::Attempt(key) = about {
                self.running.awaited = Some((key.system.clone(), key.run));
            }
        }
        self.answer.live.push(streaming);
    }

    fn finish(&mut self, job: JobId, about: &About, result: &Ended) {
        let Some(live) = self.streaming(job, about) else { return };
        match result {
            Ended::Attempt(attempt) => live.end(attempt.ending, attempt.problem.as_deref()),
            Ended::Failed(why) => live.end(Ending::Failed, Some(why)),
            Ended::Critique(_) | Ended::Answer(_) => live.end(Ending::Answered, None),
        }
        let current = self.current.as_ref();
        self.answer.live.retain(|streaming| {
            !streaming.live.has_ended() || Some(streaming.contract()) == current
        });
    }

    fn take_status(&mut self, status: &Status, fx: &mut Fx) {
        if !status.state.is_over() {
            self.running.statuses.insert(status.id, status.clone());
            return;
        }
        self.running.statuses.remove(&status.id);
        self.answer
            .live
            .retain(|streaming| streaming.job != status.id || streaming.live.has_ended());
        if status.kind == Kind::Download {
            self.ask_offers(fx);
        }
        if !self.running.own.remove(&status.id) {
            return;
        }
        let Status { title, state, progress, .. } = status;
        match (state, &progress.problem) {
            (State::Failed(why), _) => fx.warn(format!("{title}: {why}")),
            (State::Done, Some(why)) if progress.failed > 0 => {
                fx.warn(format!("{title}: {} failed: {why}", progress.failed))
            }
            _ => fx.say(format!("{title}: {state}, {progress}")),
        }
    }

    /// Of the newest job that is not over.
    pub(super) fn progress(&self, canvas: &Canvas) -> Line<'static> {
        let Some(Status { state, progress, .. }) = self.running.statuses.values().next_back()
        else {
            return Line::default();
        };
        let (gauge, words) = match state {
            State::Downloading(download) => {
                (text::gauge(download.done, download.total, 5), state.to_string())
            }
            State::Running => {
                let left =
                    progress.left_text().map(|left| format!(" · {left}")).unwrap_or_default();
                (
                    text::gauge(progress.done as u64, progress.total as u64, 5),
                    format!("{}/{}{left}", progress.done, progress.total),
                )
            }
            _ => ("◐".into(), state.to_string()),
        };
        Line::from(vec![Span::styled(gauge, canvas.theme.accent), " ".into(), words.into()])
    }
}
