//! The order in which waiting requests start.

use std::collections::{BTreeSet, VecDeque};

use super::{Token, cache::WORTH_KEEPING, job::Job, shared};

/// Earlier prompts whose common starts with a new one are taken for instructions.
const REMEMBERED: usize = 16;

#[derive(Default)]
pub struct Queue {
    pub jobs: VecDeque<Job>,
    recent: VecDeque<Vec<Token>>,
}

impl Queue {
    /// First come, first served, except that a prompt goes where most of it is at hand:
    /// behind its kin, or to the front while `cached` of its tokens are still there.
    pub fn add(&mut self, job: Job, cached: usize) {
        let most = job.prompt - job.prompt / 4;
        let kin = self.jobs.iter().map(|other| shared(other.prefix(), job.prefix())).zip(1..).max();
        let place = match kin {
            Some((length, behind)) if length >= most.max(cached) => behind,
            _ if cached >= most => 0,
            _ => self.jobs.len(),
        };
        self.jobs.insert(place, job);
    }

    /// Where other prompts, waiting or recent, part from this one. A rerun parts at its end.
    pub fn branches(&mut self, job: &Job) -> BTreeSet<usize> {
        let prompt = &job.tokens[..job.prompt - 1];
        let others = self.jobs.iter().map(Job::prefix).chain(self.recent.iter().map(Vec::as_slice));
        let lengths = others.map(|other| shared(other, prompt)).chain([prompt.len()]);
        let branches = lengths.filter(|&length| length >= WORTH_KEEPING).collect();
        if !self.recent.iter().any(|recent| recent == prompt) {
            self.recent.truncate(REMEMBERED - 1);
            self.recent.push_front(prompt.to_vec());
        }
        branches
    }
}
