//! One queue of things to check, with all that the screen shows of them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use anyhow::Result;
use rayon::prelude::*;
use strum::{Display, EnumIter};

use super::{Estimate, Readings, is_checkable, readings::Index};
use crate::{
    domain::{
        Attempt, AttemptKey, ClassId, ContentHash, Contract, EntryId, Rater, Reader, Ruling, Step,
        SystemId, Taxonomy, Validation, Verdicts,
    },
    protocol::read::{self, Passage, Stance},
    session::{Store, Stored},
    workbench::{Row, Workbench},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumIter)]
pub enum Queue {
    /// Only this one feeds the estimate.
    #[default]
    Sample,
    /// The other answers that the built-in reader reads otherwise, the worst first.
    Suspicious,
    /// Answers and findings on which raters differ.
    Disagreements,
}

/// An attempt's prose, and what was made of it.
#[derive(Debug, PartialEq)]
pub struct Answer {
    pub key: AttemptKey,
    pub prose: String,
    /// The analyzer's answer as it came.
    pub analysis: Option<String>,
    pub reader: Reader,
    pub verdicts: Verdicts,
    pub passages: Vec<Passage>,
    /// Where the built-in reader says otherwise, or there is no verdict.
    pub suspects: Vec<ClassId>,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub answer: Arc<Answer>,
    pub readings: Readings,
    /// The dataset's.
    pub labels: BTreeMap<ClassId, bool>,
}

#[derive(Clone, Debug)]
pub struct Dispute {
    pub row: Row,
    pub contract: Contract,
}

#[derive(Clone, Debug)]
pub enum Item {
    Answer(Task),
    Finding(Box<Dispute>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

#[derive(Clone, Debug)]
pub struct Board {
    pub taxonomy: Arc<Taxonomy>,
    pub rater: Rater,
    /// Each with its name, and how far this rater is through its sample.
    pub systems: Vec<(SystemId, String, Progress)>,
    /// `None` where the session has no prose.
    pub system: Option<SystemId>,
    pub queue: Queue,
    pub items: Vec<Item>,
    /// From this rater's readings alone, so that it gives no other rater away.
    pub estimate: Estimate,
    pub shelf: Shelf,
}

/// The answers that have been read so far, to hand to the next board.
#[derive(Clone, Debug, Default)]
pub struct Shelf(Arc<HashMap<EntryId, Arc<Answer>>>);

/// More answers than this take over a frame to read.
const FEW: usize = 64;

impl Shelf {
    fn lacking(&self, attempts: &[&Stored]) -> Vec<EntryId> {
        let ids = attempts.iter().map(|stored| &stored.id);
        ids.filter(|id| !self.0.contains_key(*id)).cloned().collect()
    }

    fn add(&mut self, ids: Vec<EntryId>, store: &Store, taxonomy: &Taxonomy) -> Result<()> {
        // A few at a time, since an attempt also holds its prompts.
        for ids in ids.chunks(FEW) {
            let attempts = ids.iter().map(|id| Ok((id, store.attempt(id)?)));
            let attempts = attempts.collect::<Result<Vec<_>>>()?.into_par_iter();
            let read =
                |(id, attempt): (&EntryId, _)| (id.clone(), Answer::of(attempt, taxonomy).into());
            Arc::make_mut(&mut self.0).par_extend(attempts.map(read));
        }
        Ok(())
    }
}

impl Queue {
    pub fn next(self) -> Self {
        match self {
            Self::Sample => Self::Suspicious,
            Self::Suspicious => Self::Disagreements,
            Self::Disagreements => Self::Sample,
        }
    }
}

impl Answer {
    fn of(attempt: Attempt, taxonomy: &Taxonomy) -> Self {
        let prose = attempt.prose().unwrap_or_default().to_owned();
        let passages = read::passages(&prose, taxonomy);
        let is_suspect = |id: &&ClassId| {
            let stance = passages.iter().find(|passage| passage.class == **id).map(|p| p.stance);
            match (attempt.verdicts.get(*id), stance) {
                // The reader cannot contradict itself, but it can be in doubt.
                (Some(_), Some(Stance::Unsure)) if attempt.reader == Reader::BuiltIn => true,
                (verdict, stance) => verdict != Some(&(stance == Some(Stance::Present))),
            }
        };
        Self {
            suspects: taxonomy.ids().filter(is_suspect).cloned().collect(),
            analysis: attempt.step(Step::ANALYSIS).map(|step| step.text.clone()),
            key: attempt.key,
            reader: attempt.reader,
            verdicts: attempt.verdicts,
            prose,
            passages,
        }
    }
}

impl Board {
    pub fn is_done(&self, item: &Item) -> bool {
        match (item, self.queue) {
            (Item::Finding(dispute), _) => dispute.settlement().is_some(),
            (Item::Answer(task), Queue::Sample) => task.readings.sampled_by(&self.rater).is_some(),
            (Item::Answer(task), Queue::Suspicious) => {
                task.readings.raters.contains_key(&self.rater)
            }
            (Item::Answer(task), Queue::Disagreements) => task.readings.settlement.is_some(),
        }
    }

    /// Whether a class is why an answer is in this queue. The sample hints at none.
    pub fn is_in_question(&self, task: &Task, class: &ClassId) -> bool {
        match self.queue {
            Queue::Sample => false,
            Queue::Suspicious => task.answer.suspects.contains(class),
            Queue::Disagreements => task.readings.agreed_on(class).is_none(),
        }
    }

    /// What a rater starts from: their last word, else the analyzer's, else the built-in reader's.
    pub fn draft(&self, Task { answer, readings, .. }: &Task) -> Verdicts {
        let settled = readings.settlement.as_ref().filter(|_| self.queue == Queue::Disagreements);
        let verdict = |id: &ClassId| {
            let earlier = match (settled, self.queue) {
                (Some(settled), _) => settled.verdicts.get(id),
                (None, Queue::Disagreements) => readings.agreed_on(id),
                (None, _) => readings.raters.get(&self.rater).and_then(|own| own.verdicts.get(id)),
            };
            let claimed = |p: &Passage| p.class == *id && p.stance == Stance::Present;
            let verdict = earlier.or(answer.verdicts.get(id)).copied();
            (id.clone(), verdict.unwrap_or_else(|| answer.passages.iter().any(claimed)))
        };
        self.taxonomy.ids().map(verdict).collect()
    }

    /// What to save for a reading made in this queue.
    pub fn validation(&self, task: &Task, verdicts: Verdicts) -> Validation {
        let settles = self.queue == Queue::Disagreements;
        Validation {
            attempt: task.answer.key.clone(),
            prose: ContentHash::of(&task.answer.prose),
            verdicts,
            settles,
            repair: self.queue == Queue::Suspicious || (settles && !task.readings.is_sampled()),
        }
    }
}

impl Dispute {
    pub fn settlement(&self) -> Option<Ruling> {
        let settles = self.row.judgements.iter().rfind(|judged| judged.judgement.settles)?;
        settles.judgement.ruling.filter(|_| settles.stale.is_none())
    }
}

impl Workbench {
    /// Without a system: the first that anyone has begun on, else the first.
    pub fn board(&self, system: Option<&SystemId>, queue: Queue, shelf: Shelf) -> Result<Board> {
        let rater = self.store.rater();
        let systems = self.validatable_systems();
        let system = system.filter(|id| systems.contains(id));
        let begun = |id: &&SystemId| self.stored_samples(id).next().is_some();
        let system = system.or(systems.iter().copied().find(begun)).or(systems.first().copied());
        let listed = |id: &&SystemId| {
            let progress = if begun(id) {
                let Estimate { size, answers, .. } = self.estimate(id, Some(rater));
                Progress { done: answers.read as usize, total: size }
            } else {
                Progress::default()
            };
            ((*id).clone(), self.ledger.name(id).to_owned(), progress)
        };
        let mut board = Board {
            taxonomy: self.taxonomy.clone(),
            rater: rater.clone(),
            systems: systems.iter().map(listed).collect(),
            system: system.cloned(),
            queue,
            items: Vec::new(),
            estimate: system.map(|id| self.estimate(id, Some(rater))).unwrap_or_default(),
            shelf,
        };
        if let Some(system) = system {
            let tasks = self.tasks(system, queue, &mut board.shelf)?;
            board.items.extend(tasks.into_iter().map(Item::Answer));
        }
        if queue == Queue::Disagreements {
            for row in self.disputed_findings()? {
                let contract = self.contract(&row.subject.contract)?.clone();
                board.items.push(Item::Finding(Box::new(Dispute { row, contract })));
            }
        }
        Ok(board)
    }

    /// Work for another thread, where [`Self::board`] would be slow: it fills the shelf.
    pub fn shelver(
        &self,
        system: &SystemId,
        queue: Queue,
        mut shelf: Shelf,
    ) -> Option<impl FnOnce() -> Result<Shelf> + Send + use<>> {
        let unread = shelf.lacking(&self.candidates(system, queue));
        let (session, rater) = (self.store.path().to_owned(), self.store.rater().clone());
        let taxonomy = self.taxonomy.clone();
        (unread.len() > FEW).then_some(move || {
            shelf.add(unread, &Store::open_existing(&session, rater)?, &taxonomy).map(|()| shelf)
        })
    }

    /// The attempts that must be read to make a queue.
    fn candidates(&self, system: &SystemId, queue: Queue) -> Vec<&Stored> {
        let all = self.ledger.attempts(system).filter(|stored| is_checkable(stored));
        match queue {
            Queue::Sample => self.sample(system),
            Queue::Suspicious => {
                let sampled: HashSet<_> = self.sample(system).iter().map(|s| &s.id).collect();
                all.filter(|stored| !sampled.contains(&stored.id)).collect()
            }
            Queue::Disagreements => {
                let index = Index::of(self);
                all.filter(|s| index.get(&s.summary).is_some_and(Readings::raters_differ)).collect()
            }
        }
    }

    fn tasks(&self, system: &SystemId, queue: Queue, shelf: &mut Shelf) -> Result<Vec<Task>> {
        let (index, attempts) = (Index::of(self), self.candidates(system, queue));
        shelf.add(shelf.lacking(&attempts), &self.store, &self.taxonomy)?;
        let mut answers: Vec<_> =
            attempts.into_iter().map(|s| (&s.summary, &shelf.0[&s.id])).collect();
        if queue == Queue::Suspicious {
            answers.retain(|(_, answer)| !answer.suspects.is_empty());
            answers.sort_by_key(|(_, answer)| Reverse(answer.suspects.len()));
        }
        let labels =
            |key: &AttemptKey| self.corpus.labels.as_ref()?.get(self.current(&key.contract));
        Ok(Vec::from_iter(answers.into_iter().map(|(summary, answer)| Task {
            answer: answer.clone(),
            readings: index.get(summary).cloned().unwrap_or_default(),
            labels: labels(&summary.key).cloned().unwrap_or_default(),
        })))
    }
}
