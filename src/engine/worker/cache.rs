//! llama.cpp's cache, and what each sequence in it holds.
//!
//! Every architecture can copy a whole sequence onto an empty one, and save or restore it.
//! Only plain attention can cut one back; the others accept that and then compute nonsense.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use llama_cpp_2::{LlamaStateSeqFlags, context::LlamaContext, llama_batch::LlamaBatch};

use super::{
    Model, Token, shared,
    shelf::{Saved, Shelf},
};

/// A shorter prefix is read again sooner than it is saved or restored.
pub(super) const WORTH_KEEPING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seq(usize);

/// Tokens to add to a sequence, with logits for the last `outputs` of them.
pub struct Feed {
    pub seq: Seq,
    pub tokens: Vec<Token>,
    pub outputs: usize,
}

/// All that the model has computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub tokens: usize,
    pub batches: usize,
}

pub struct Cache<'m> {
    model: &'m Model,
    context: LlamaContext<'m>,
    batch: LlamaBatch<'static>,
    sequences: Vec<Sequence>,
    shelf: Shelf,
    capacity: usize,
    /// Each cell in use holds one reference to this, however many sequences share the cell.
    census: Rc<()>,
    work: Work,
}

#[derive(Default)]
struct Sequence {
    state: State,
    tokens: Vec<Token>,
    cells: Vec<Rc<Cell>>,
}

struct Cell {
    _counted: Rc<()>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Free,
    Busy,
    /// Its request has ended. Others may fork it until the next sweep.
    Idle {
        prompt: usize,
    },
}

impl<'m> Cache<'m> {
    pub fn new(model: &'m Model) -> Result<Self> {
        Self::with_capacity(model, model.first_cells(), Shelf::default())
    }

    fn with_capacity(model: &'m Model, capacity: usize, mut shelf: Shelf) -> Result<Self> {
        shelf.budget = model.load.footprint.shelf(capacity);
        Ok(Self {
            model,
            context: model.new_context(capacity)?,
            batch: LlamaBatch::new(model.batch(), 1),
            sequences: (0..=model.load.footprint.width()).map(|_| Sequence::default()).collect(),
            shelf,
            capacity,
            census: Rc::new(()),
            work: Work::default(),
        })
    }

    /// Only while no sequence is busy. The old cache goes first, so that both never take memory.
    pub(super) fn resize(&mut self, capacity: usize) -> Result<()> {
        self.sweep()?;
        self.context = self.model.new_context(0)?;
        let resized = Self::with_capacity(self.model, capacity, std::mem::take(&mut self.shelf))?;
        *self = Self { work: self.work, ..resized };
        Ok(())
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn work(&self) -> Work {
        self.work
    }

    /// Cells in use, not counting those that the next sweep frees.
    pub(super) fn used(&self) -> usize {
        let idle = self.sequences.iter().filter(|sequence| sequence.state != State::Busy);
        let mut cells: Vec<&Rc<Cell>> = idle.flat_map(|sequence| &sequence.cells).collect();
        cells.sort_unstable_by_key(|cell| Rc::as_ptr(cell));
        let holders = cells.chunk_by(|a, b| Rc::ptr_eq(a, b));
        let freed = holders.filter(|idle| idle.len() == Rc::strong_count(idle[0])).count();
        Rc::strong_count(&self.census) - 1 - freed
    }

    pub fn len(&self, seq: Seq) -> usize {
        self.sequences[seq.0].tokens.len()
    }

    /// How much of `tokens` a sequence in the cache could share, and how much the shelf has.
    pub(super) fn known(&self, tokens: &[Token]) -> (usize, usize) {
        let live = self.source(tokens, None).map_or(0, |(_, length)| length);
        (live, self.shelf.best(tokens).map_or(0, |(_, length)| length))
    }

    /// A new sequence that holds as long a prefix of `tokens` as needs no computing.
    pub fn open(&mut self, tokens: &[Token]) -> Result<Seq> {
        let (live, shelved) = self.known(tokens);
        let restored = (shelved >= live + WORTH_KEEPING).then(|| self.shelf.take_out(tokens));
        if let Some((saved, length)) = restored.flatten() {
            // Swept first, so that it lands in the lowest cells: attention covers all up to the last.
            self.sweep()?;
            let seq = self.claim(None)?;
            if Rc::strong_count(&self.census) + saved.tokens.len() <= self.capacity {
                self.restore(seq, &saved)?;
                self.truncate(seq, length)?;
            }
            return Ok(seq);
        }
        let source = self.source(tokens, None);
        let seq = self.claim(source.map(|(source, _)| source))?;
        if let Some((source, length)) = source {
            self.fork(source, seq, length)?;
        }
        Ok(seq)
    }

    /// Gives a sequence back. Its first `prompt` tokens may be of use to later requests.
    pub fn close(&mut self, seq: Seq, prompt: usize) {
        self.sequences[seq.0].state = State::Idle { prompt };
    }

    /// Moves idle sequences out of the cache, where they would slow every step.
    pub fn sweep(&mut self) -> Result<()> {
        (0..self.sequences.len()).try_for_each(|index| self.evict(Seq(index)))
    }

    /// Saves a sequence as it stands, unless most of it is saved already.
    pub fn shelve(&mut self, seq: Seq) -> Result<()> {
        let tokens = &self.sequences[seq.0].tokens;
        let shelved = self.shelf.best(tokens).map_or(0, |(_, length)| length);
        if adds_enough(tokens.len(), shelved) {
            let (id, flags) = (seq.0 as i32, LlamaStateSeqFlags::empty());
            if self.shelf.make_room(self.context.state_seq_get_size_ext(id, flags)) {
                let state = self.context.state_seq_get(id, flags)?;
                self.shelf.put(Saved { tokens: tokens.clone(), state, rewinds: self.rewinds() });
            }
        }
        Ok(())
    }

    /// Whether the last batch's tokens can be taken back, which a sliding window allows too.
    pub(super) fn takes_back(&self) -> bool {
        !self.model.llama.is_recurrent() && !self.model.llama.is_hybrid()
    }

    /// Whether a sequence can be cut back to any prefix.
    pub(super) fn rewinds(&self) -> bool {
        self.model.load.footprint.rewinds && self.takes_back()
    }

    pub(super) fn truncate(&mut self, seq: Seq, length: usize) -> Result<()> {
        let sequence = &mut self.sequences[seq.0];
        if length < sequence.tokens.len() {
            sequence.tokens.truncate(length);
            sequence.cells.truncate(length);
            let from = (length > 0).then_some(length as u32);
            let removed = self.context.clear_kv_cache_seq(Some(seq.0 as u32), from, None)?;
            ensure!(removed, "llama.cpp cannot cut a sequence back");
        }
        Ok(())
    }

    /// Computes one batch. Gives, for each feed, the index of its first output in [`Self::logits`].
    pub fn decode(&mut self, feeds: &[Feed]) -> Result<Vec<usize>> {
        self.batch.clear();
        let mut first_outputs = Vec::new();
        for Feed { seq, tokens, outputs } in feeds {
            let (start, silent) = (self.len(*seq), tokens.len() - outputs);
            first_outputs.push(self.batch.n_tokens() as usize + silent);
            for (index, &token) in tokens.iter().enumerate() {
                self.batch.add(token, (start + index) as i32, &[seq.0 as i32], index >= silent)?;
            }
            self.extend(*seq, tokens);
            self.work.tokens += tokens.len();
        }
        self.work.batches += 1;
        self.context.decode(&mut self.batch).context("llama.cpp cannot compute a batch")?;
        Ok(first_outputs)
    }

    pub fn logits(&self, output: usize) -> &[f32] {
        self.context.get_logits_ith(output as i32)
    }

    fn extend(&mut self, seq: Seq, tokens: &[Token]) {
        let sequence = &mut self.sequences[seq.0];
        sequence.tokens.extend(tokens);
        let cell = |_| Rc::new(Cell { _counted: self.census.clone() });
        sequence.cells.extend(tokens.iter().map(cell));
    }

    /// The sequence that gives the longest prefix of `tokens`, and that length.
    fn source(&self, tokens: &[Token], except: Option<Seq>) -> Option<(Seq, usize)> {
        let offers = (0..self.sequences.len()).map(Seq).filter(|&seq| Some(seq) != except);
        let offers = offers.map(|seq| (seq, shared(&self.sequences[seq.0].tokens, tokens)));
        let usable = |&(seq, length): &(Seq, usize)| {
            length > 0 && (length == self.len(seq) || self.can_cut(seq))
        };
        offers.filter(usable).max_by_key(|&(_, length)| length)
    }

    /// Asks the cache too: an architecture may have a window that its header does not state.
    fn can_cut(&self, seq: Seq) -> bool {
        self.rewinds() && self.context.kv_cache_seq_pos_min(seq.0 as i32) == 0
    }

    fn fork(&mut self, source: Seq, seq: Seq, length: usize) -> Result<()> {
        let end = (length < self.len(source)).then_some(length as u32);
        self.context.copy_kv_cache_seq(source.0 as i32, seq.0 as i32, None, end)?;
        let source = &self.sequences[source.0];
        let (tokens, cells) = (source.tokens[..length].to_vec(), source.cells[..length].to_vec());
        self.sequences[seq.0] = Sequence { state: State::Busy, tokens, cells };
        Ok(())
    }

    fn restore(&mut self, seq: Seq, saved: &Saved) -> Result<()> {
        self.context.state_seq_set(&saved.state, seq.0 as i32)?;
        self.extend(seq, &saved.tokens);
        if saved.rewinds && !self.can_cut(seq) {
            self.truncate(seq, 0)?;
        }
        Ok(())
    }

    fn claim(&mut self, spare: Option<Seq>) -> Result<Seq> {
        let all = (0..self.sequences.len()).map(Seq).filter(|&seq| Some(seq) != spare);
        let available = all.filter(|seq| self.sequences[seq.0].state != State::Busy);
        let seq = available.min_by_key(|seq| self.sequences[seq.0].state != State::Free);
        let seq = seq.context("the cache has no free sequence")?;
        self.evict(seq)?;
        self.sequences[seq.0].state = State::Busy;
        Ok(seq)
    }

    /// An idle prompt is saved, unless another sequence holds most of it and will be in its turn.
    fn evict(&mut self, seq: Seq) -> Result<()> {
        let State::Idle { prompt } = self.sequences[seq.0].state else { return Ok(()) };
        if self.can_cut(seq) {
            self.truncate(seq, prompt)?;
            let held = self.source(&self.sequences[seq.0].tokens, Some(seq));
            if adds_enough(self.len(seq), held.map_or(0, |(_, length)| length)) {
                self.shelve(seq)?;
            }
        }
        self.sequences[seq.0].state = State::Free;
        self.truncate(seq, 0)
    }
}

fn adds_enough(length: usize, known: usize) -> bool {
    length >= known + WORTH_KEEPING.max(length / 8)
}
