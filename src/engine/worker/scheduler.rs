//! Continuous batching: which requests run together, and what each step computes.

use anyhow::Result;

use super::{
    Cache, Feed, Model, RequestId, Seq,
    cache::WORTH_KEEPING,
    job::{Job, Next, failure},
    queue::Queue,
    shared,
};
use crate::engine::{Event, Request};

/// A shorter common start is read again sooner than it is waited for.
const WORTH_WAITING: usize = 8;
/// The papers' number of runs, which a cache should hold side by side.
const FORKS: usize = 5;
/// Fewer guessed tokens than this do not pay for turning a single token's step into a batch.
const SHORTEST_LONE_GUESS: usize = 3;

type Events = Vec<(RequestId, Event)>;

pub struct Scheduler<'m> {
    model: &'m Model,
    cache: Cache<'m>,
    most_cells: usize,
    queue: Queue,
    /// The oldest first.
    running: Vec<(Seq, Job)>,
    events: Events,
}

impl<'m> Scheduler<'m> {
    pub fn new(model: &'m Model) -> Result<Self> {
        Ok(Self {
            model,
            cache: Cache::new(model)?,
            most_cells: model.most_cells,
            queue: Queue::default(),
            running: Vec::new(),
            events: Vec::new(),
        })
    }

    pub fn cache(&self) -> &Cache<'m> {
        &self.cache
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.queue.jobs.is_empty() && self.events.is_empty()
    }

    pub fn submit(&mut self, id: RequestId, request: &Request) {
        match Job::new(self.model, id, request) {
            Ok(job) => {
                let (live, shelved) = self.cache.known(job.prefix());
                let coming =
                    self.running.iter().map(|(_, other)| shared(&other.tokens, job.prefix()));
                let cached = coming.fold(live.max(shelved), usize::max);
                self.queue.add(job, cached);
            }
            Err(outcome) => self.events.push((id, Event::Done(outcome))),
        }
    }

    pub fn cancel(&mut self, id: RequestId) {
        self.queue.jobs.retain(|job| job.id != id);
        if let Some(index) = self.running.iter().position(|(_, job)| job.id == id) {
            self.stop(index);
        }
    }

    /// Starts the waiting requests that there is room for. One whose prefix another is still
    /// reading keeps its place in the batch, and starts when it can fork that prefix.
    pub fn admit(&mut self) -> Result<Events> {
        let mut following = 0;
        while self.running.len() + following < self.model.width()
            && following < self.queue.jobs.len()
        {
            if self.follow(following) {
                following += 1;
            } else if self.running.is_empty() || self.has_room(following) {
                self.start(following)?;
            } else {
                break;
            }
        }
        Ok(self.take_events())
    }

    /// Computes one batch.
    pub fn step(&mut self) -> Result<Events> {
        if !self.running.is_empty() {
            let feeds = self.plan()?;
            let outputs = self.cache.decode(&feeds)?;
            for (feed, output) in feeds.iter().zip(outputs) {
                self.absorb(feed, output)?;
            }
        }
        Ok(self.take_events())
    }

    fn follow(&mut self, place: usize) -> bool {
        let job = &mut self.queue.jobs[place];
        let (live, shelved) = self.cache.known(job.prefix());
        let leaders = self.running.iter_mut().filter_map(|(seq, leader)| {
            let (common, read) = (shared(leader.prefix(), job.prefix()), self.cache.len(*seq));
            let known = live.max(shelved);
            let least_gain = if common == job.prefix().len() { 0 } else { WORTH_WAITING };
            (read < common && common > known + least_gain).then_some((common, read, leader))
        });
        let Some((common, read, leader)) = leaders.max_by_key(|leader| leader.0) else {
            return false;
        };
        if !self.cache.rewinds() {
            leader.branches.insert(common);
        }
        job.reading(read);
        true
    }

    /// Every token of a batch attends to every cell, its own or not. So on a CPU a request joins
    /// only if its share of the step saves the others more than its cells cost them.
    fn has_room(&self, place: usize) -> bool {
        let job = &self.queue.jobs[place];
        let own = job.tokens.len() - self.cache.known(job.prefix()).0;
        let due = |job: &Job, read: usize| job.tokens.len() - read + job.growth();
        let running = self.running.iter().map(|(seq, job)| due(job, self.cache.len(*seq)));
        let promised: usize =
            running.chain(self.queue.jobs.iter().take(place).map(Job::growth)).sum();
        let fits = self.cache.used() + promised + own + job.growth() <= self.cache.capacity();
        let batch = self.running.len() + place;
        let (cells, growth) = (own + job.growth() / 2, job.growth().max(1));
        // Its prompt is read beside the others' cells too, and gains nothing by their company.
        let burden = cells + cells * own / (2 * growth);
        let cost = burden * batch * (batch + 1) / self.model.step_cost();
        // Further runs of a contract would otherwise be left to a small batch of their own.
        let is_run = own <= WORTH_KEEPING && batch < FORKS;
        let pays =
            self.model.on_gpu || is_run || cost as u64 <= self.model.load.footprint.crowded_at;
        fits && pays && self.wanted_cells(job) <= self.cache.capacity()
    }

    /// Twice the prompt, so that the shelf, which is half the cache, can keep it.
    fn wanted_cells(&self, job: &Job) -> usize {
        let answers = job.limit.max(FORKS * job.growth()).max(job.prompt);
        (job.prompt + answers).min(self.most_cells)
    }

    fn start(&mut self, place: usize) -> Result<()> {
        let Some(mut job) = self.queue.jobs.remove(place) else { return Ok(()) };
        if let Err(error) = self.grow_for(&job) {
            job.finish(failure(error));
            self.retire(job);
            return Ok(());
        }
        let seq = self.cache.open(job.prefix())?;
        if !self.cache.rewinds() {
            job.branches = self.queue.branches(&job);
        }
        job.reading(self.cache.len(seq));
        self.running.push((seq, job));
        Ok(())
    }

    /// `has_room` lets nothing run beside a job that wants a larger cache.
    fn grow_for(&mut self, job: &Job) -> Result<()> {
        let (before, wanted) = (self.cache.capacity(), self.wanted_cells(job));
        if wanted > before
            && self.cache.resize(wanted.next_multiple_of(4096).min(self.most_cells)).is_err()
        {
            self.most_cells = before;
            self.cache.resize(before)?;
        }
        anyhow::ensure!(
            job.prompt + job.limit <= self.cache.capacity(),
            "there is no memory for a prompt of {} tokens and its answer",
            job.prompt
        );
        Ok(())
    }

    fn stop(&mut self, index: usize) -> Job {
        let (seq, job) = self.running.remove(index);
        self.cache.close(seq, job.prompt);
        job
    }

    /// Where answers outgrow the cache, the youngest waits, and later reads its tokens again.
    fn plan(&mut self) -> Result<Vec<Feed>> {
        loop {
            self.cache.sweep()?;
            let room = self.cache.capacity() - self.cache.used();
            if room >= self.running.len() || self.running.len() == 1 {
                return Ok(self.fill(room.clamp(1, self.model.batch())));
            }
            let youngest = self.stop(self.running.len() - 1);
            self.queue.jobs.push_front(youngest);
        }
    }

    /// Every answer gets its next token. Guesses and then prompts share what is left of the batch.
    fn fill(&mut self, batch: usize) -> Vec<Feed> {
        let unread = |seq: Seq, job: &Job| job.tokens.len() - self.cache.len(seq);
        let writing = self.running.iter().filter(|(seq, job)| unread(*seq, job) == 1).count();
        let guessing = self.cache.takes_back() && !self.model.load.trial.no_drafts;
        let lone = self.running.len() == 1 && !self.model.on_gpu;
        let mut room = batch - writing;
        let mut feeds = Vec::new();
        for (seq, job) in &mut self.running {
            let (seq, read) = (*seq, self.cache.len(*seq));
            if unread(seq, job) == 1 {
                let mut guess = if guessing { job.guess(self.model) } else { Vec::new() };
                let pays = !lone || guess.len() >= SHORTEST_LONE_GUESS;
                guess.truncate(if pays { room.min(batch / 2 / writing) } else { 0 });
                room -= guess.len();
                let tokens = [&job.tokens[read..], &guess].concat();
                feeds.push(Feed { seq, outputs: tokens.len(), tokens });
            } else if room > 0 {
                let branch = job.branches.range(read + 1..).next().copied();
                let end = branch.unwrap_or(job.tokens.len()).min(read + room);
                room -= end - read;
                let outputs = usize::from(end == job.tokens.len());
                feeds.push(Feed { seq, tokens: job.tokens[read..end].to_vec(), outputs });
            }
        }
        feeds
    }

    fn absorb(&mut self, feed: &Feed, first_output: usize) -> Result<()> {
        let Some(index) = self.running.iter().position(|(seq, _)| *seq == feed.seq) else {
            return Ok(());
        };
        let job = &mut self.running[index].1;
        let read = self.cache.len(feed.seq);
        job.reading(read);
        if feed.outputs == 0 {
            return if job.branches.contains(&read) { self.cache.shelve(feed.seq) } else { Ok(()) };
        }
        let mut guess = feed.tokens[feed.tokens.len() + 1 - feed.outputs..].iter();
        let mut output = first_output;
        let mut next = job.advance(self.model, self.cache.logits(output));
        let mut wrong = guess.len();
        while next == Next::GoOn && guess.next().is_some_and(|t| job.tokens.last() == Some(t)) {
            (output, wrong) = (output + 1, wrong - 1);
            next = job.advance(self.model, self.cache.logits(output));
        }
        self.cache.truncate(feed.seq, read - wrong)?;
        if next != Next::GoOn {
            let job = self.stop(index);
            if next == Next::Done { self.retire(job) } else { self.queue.jobs.push_front(job) }
        }
        Ok(())
    }

    fn retire(&mut self, job: Job) {
        self.events.extend(job.events.into_iter().map(|event| (job.id, event)));
    }

    fn take_events(&mut self) -> Events {
        let running = self.running.iter_mut().map(|(_, job)| job);
        for job in running.chain(&mut self.queue.jobs) {
            self.events.extend(job.events.drain(..).map(|event| (job.id, event)));
        }
        std::mem::take(&mut self.events)
    }
}
