//! The pane of what a model says of the contract: live, stored or replayed.

use std::sync::Arc;

use ratatui::{
    layout::Rect,
    text::{Line, Span},
};

use super::{
    Triage,
    action::{Fx, Message},
};
use crate::{
    domain::{Attempt, ContractPath, EntryId, SystemKind},
    tui::{
        Canvas, Motion, Mouse,
        widgets::{Live, Pace, Replay, Stream},
    },
    workbench::jobs::{About, JobId},
};

#[derive(Default)]
pub struct Answer {
    stored: Option<Stored>,
    pub replay: Option<Replay>,
    /// For all contracts, oldest first. What has ended stays until its contract is left.
    pub live: Vec<Streaming>,
}

/// One attempt, critique or question of a job.
pub struct Streaming {
    pub job: JobId,
    pub about: About,
    pub live: Live,
}

impl Streaming {
    pub fn contract(&self) -> &ContractPath {
        match &self.about {
            About::Attempt(key) => &key.contract,
            About::Finding(subject) => &subject.contract,
            About::Lines(path) => path,
        }
    }
}

struct Stored {
    id: EntryId,
    attempt: Arc<Attempt>,
    stream: Stream,
}

impl Answer {
    /// Whether this is another attempt than the one that it had.
    pub fn store(&mut self, attempt: Option<(EntryId, Arc<Attempt>)>) -> bool {
        let is_other =
            self.stored.as_ref().map(|stored| &stored.id) != attempt.as_ref().map(|(id, _)| id);
        if is_other {
            self.replay = None;
            self.stored =
                attempt.map(|(id, attempt)| Stored { id, stream: Stream::of(&attempt), attempt });
        }
        is_other
    }

    pub fn attempt(&self) -> Option<&Arc<Attempt>> {
        self.stored.as_ref().map(|stored| &stored.attempt)
    }

    /// Forgets all but what is still streaming.
    pub fn leave(&mut self) {
        self.store(None);
        self.forget_ended();
    }

    pub fn forget_ended(&mut self) {
        self.live.retain(|streaming| !streaming.live.has_ended());
    }

    pub fn is_live(&self, path: &ContractPath) -> bool {
        self.live
            .iter()
            .any(|streaming| !streaming.live.has_ended() && streaming.contract() == path)
    }

    /// Of several at once: the newest job's first, so that the pane does not flicker between them.
    fn live_for(&self, path: Option<&ContractPath>) -> Option<usize> {
        let here = |streaming: &Streaming| Some(streaming.contract()) == path;
        let going = |streaming: &Streaming| here(streaming) && !streaming.live.has_ended();
        let newest = self
            .live
            .iter()
            .filter(|streaming| going(streaming))
            .map(|streaming| streaming.job)
            .max();
        let first = self
            .live
            .iter()
            .position(|streaming| going(streaming) && Some(streaming.job) == newest);
        first.or_else(|| self.live.iter().rposition(here))
    }

    fn stream(&mut self, path: Option<&ContractPath>) -> Option<&mut Stream> {
        let live = self.live_for(path).map(|at| &mut self.live[at].live);
        let playing = self.replay.as_mut().map(|replay| &mut replay.live).or(live);
        playing
            .map(|live| &mut live.stream)
            .or(self.stored.as_mut().map(|stored| &mut stored.stream))
    }

    pub fn motion(&mut self, path: Option<&ContractPath>, motion: Motion) {
        self.stream(path).into_iter().for_each(|stream| stream.motion(motion));
    }

    pub fn mouse(&mut self, path: Option<&ContractPath>, mouse: Mouse) {
        self.stream(path).into_iter().for_each(|stream| _ = stream.mouse(mouse));
    }

    pub fn toggle_thinking(&mut self, path: Option<&ContractPath>) {
        self.stream(path).into_iter().for_each(Stream::toggle_thinking);
    }
}

impl Triage {
    /// Whether the pane has, or on another contract will have, something to show.
    pub(super) fn has_answers(&self, canvas: &Canvas) -> bool {
        let selected = canvas.shared.selection.system.as_ref().and_then(|id| self.known(id));
        !self.answer.live.is_empty()
            || selected.is_some_and(|known| known.system.kind == SystemKind::Model)
    }

    pub(super) fn toggle_replay(&mut self, fx: &mut Fx) {
        if self.answer.replay.take().is_some() {
            return;
        }
        match self.answer.attempt().filter(|attempt| !attempt.steps.is_empty()) {
            Some(attempt) => {
                let name =
                    self.known(&attempt.key.system).map_or_default(|known| known.name.as_str());
                self.answer.replay =
                    Some(Replay::start(attempt.clone(), name, fx, Message::Replayed));
            }
            None => fx.say(format!(
                "No answer is stored for this contract; {} asks a model",
                fx.key("run")
            )),
        }
    }

    pub(super) fn draw_answer(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let answer = &self.answer;
        let live = answer.live_for(self.path()).map(|at| &answer.live[at].live);
        if let Some(live) = answer.replay.as_ref().map(|replay| &replay.live).or(live) {
            return live.draw(canvas, area, focused);
        }
        let Some(Stored { attempt, stream, .. }) = &answer.stored else {
            let inside = canvas.pane(area, "Answer", focused);
            return canvas.empty(inside, "No answer yet.\n{run} asks a model\n{model} picks one");
        };
        let known = self.known(&attempt.key.system);
        let mut title = Line::from(known.map_or("Answer", |known| &known.name));
        if self.code.contract().is_some_and(|contract| contract.content != attempt.content) {
            title.spans.insert(0, Span::styled("earlier code · ", canvas.theme.warning));
        }
        let family = known.and_then(|known| Some(known.system.card.as_ref()?.family.clone()));
        let run = known.filter(|known| known.runs > 1).map(|_| format!("run {}", attempt.key.run));
        let notes = [run, family, Pace::of(attempt).speed()];
        let inside = canvas.pane_with(
            area,
            title,
            Vec::from_iter(notes.into_iter().flatten()).join(" · "),
            focused,
        );
        match stream.is_empty() {
            true => canvas.empty(inside, "It wrote no text.\n{system} picks a system"),
            false => stream.draw(canvas, inside),
        }
    }
}
