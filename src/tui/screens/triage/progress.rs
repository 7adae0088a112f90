//! What jobs report: their streams go to the answer's pane, and their statuses to the footer.

use super::{Triage, action::Fx, answer::Streaming};
use crate::{
    domain::Ending,
    protocol::Asides,
    tui::widgets::{Live, Pace},
    workbench::jobs::{About, Ended, JobEvent, JobId, Status},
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
        let live = Live::new(title.unwrap_or_default(), Pace::from_now());
        let streaming = Streaming { job, about: about.clone(), live };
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
        if self.running.own.remove(&status.id) {
            fx.say_how_it_ended(status);
        }
    }
}
