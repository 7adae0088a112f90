//! How much memory a local model takes, from its header alone.

use serde::{Deserialize, Serialize};

use crate::{
    host::files::MIB,
    models::{Header, Value},
};

/// Tokens in the cache unless the work needs more or the memory allows less.
pub(super) const USUAL_CELLS: usize = 8192;
/// The most tokens in one step on a CPU, which is also how soon a cancel takes effect.
pub(super) const CPU_BATCH: usize = 128;
/// Recurrent states that the shelf has room for.
const SHELVED_STATES: u64 = 4;
/// The program, and llama.cpp's graphs.
const PROGRAM: u64 = 24 * MIB;
/// A vocabulary entry with its merges and lookup tables, and its logits in a full batch.
const VOCABULARY_ENTRY: u64 = 450;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// The weights, the vocabulary and the program.
    fixed: u64,
    /// Keys and values of one token.
    cell: u64,
    /// Attention scores of one batch against one token.
    scores: u64,
    /// The recurrent state of one sequence.
    state: u64,
    /// At this many cached tokens, attention takes as long as the weights do.
    pub(super) crowded_at: u64,
    /// Whether a sequence can be cut back to any prefix. A recurrent state cannot,
    /// and a sliding window forgets its start.
    pub(super) rewinds: bool,
}

impl Footprint {
    pub fn of(header: &Header) -> Self {
        let shape = Shape(header);
        let (layers, width) = (shape.get("block_count"), shape.get("embedding_length"));
        let heads = shape.per_layer("attention.head_count").into_iter().max().unwrap_or(0);
        let kv_heads = shape.kv_heads();
        let attending = kv_heads.iter().filter(|&&n| n > 0).count() as u64;
        let head = width.checked_div(heads).unwrap_or(0);
        let key = shape.try_get("attention.key_length").unwrap_or(head);
        let value = shape.try_get("attention.value_length").unwrap_or(head);
        // Latent attention reads its values from the keys.
        let stored = if shape.get("attention.key_length_mla") > 0 { key } else { key + value };
        let recurrent = if attending < layers { layers - attending } else { layers };
        let state = 4 * recurrent * shape.state_per_layer();
        let vocabulary = header.metadata.get("tokenizer.ggml.tokens").and_then(Value::count);
        // Measured: a multiplication in attention takes 1.7 times as long as one with a weight.
        let attention = attending * heads * (key + value) * 17 / 10;
        Self {
            fixed: header.bytes + PROGRAM + vocabulary.unwrap_or(0) * VOCABULARY_ENTRY,
            cell: 2 * stored * kv_heads.iter().sum::<u64>(),
            scores: if attending > 0 { 4 * CPU_BATCH as u64 * (heads + 1) } else { 0 },
            state,
            crowded_at: shape.active_weights().checked_div(attention).unwrap_or(u64::MAX),
            rewinds: state == 0 && shape.get("attention.sliding_window") == 0,
        }
    }

    /// At work on contracts of a usual size.
    pub fn usual(&self) -> u64 {
        self.bytes(USUAL_CELLS)
    }

    /// With a cache of this many tokens. A batch meets about half of the cache.
    pub fn bytes(&self, cells: usize) -> u64 {
        let cache = cells as u64 * (self.cell + self.scores / 2);
        self.fixed + cache + self.state * (self.width() as u64 + 1) + self.shelf(cells)
    }

    /// The most cached tokens that `memory` has room for.
    pub(super) fn cells_within(&self, memory: u64) -> usize {
        let Some(room) = memory.checked_sub(self.bytes(0)) else { return 0 };
        let cells = room.checked_div(self.cell + self.cell / 2 + self.scores).unwrap_or(u64::MAX);
        cells.min(1 << 22) as usize
    }

    /// The bytes that idle prefixes may take beside a cache of this many tokens.
    pub(super) fn shelf(&self, cells: usize) -> u64 {
        cells as u64 * self.cell / 2 + SHELVED_STATES * self.state
    }

    /// The most requests in one batch.
    pub(super) fn width(&self) -> usize {
        if self.state > 0 { 10 } else { 16 }
    }

    pub(super) fn attends(&self) -> bool {
        self.cell > 0
    }
}

struct Shape<'a>(&'a Header);

impl Shape<'_> {
    /// Capped far above any real model, so that a damaged header cannot overflow a product.
    fn try_get(&self, key: &str) -> Option<u64> {
        let most = if key.ends_with("_count") { 1 << 10 } else { 1 << 16 };
        Some(self.0.own(key)?.as_u64()?.min(most))
    }

    fn get(&self, key: &str) -> u64 {
        self.try_get(key).unwrap_or(0)
    }

    fn per_layer(&self, key: &str) -> Vec<u64> {
        match self.0.own(key).and_then(Value::as_list) {
            Some(list) => list.iter().map(|n| n.as_u64().unwrap_or(0).min(1 << 10)).collect(),
            None => vec![self.get(key).min(1 << 10); self.get("block_count") as usize],
        }
    }

    /// Zero for a layer without attention.
    fn kv_heads(&self) -> Vec<u64> {
        let key = "attention.head_count_kv";
        let key = if self.0.own(key).is_some() { key } else { "attention.head_count" };
        let interval = self.get("full_attention_interval").max(1);
        let heads = self.per_layer(key).into_iter().zip(1_u64..);
        heads.map(|(n, layer)| if layer.is_multiple_of(interval) { n } else { 0 }).collect()
    }

    /// In numbers, as llama.cpp lays it out.
    fn state_per_layer(&self) -> u64 {
        let width = self.get("embedding_length");
        let (inner, size) = (self.get("ssm.inner_size"), self.get("ssm.state_size"));
        let convolved = inner + 2 * self.get("ssm.group_count") * size;
        let rwkv = self.try_get("wkv.head_size").map_or(0, |head| width * (head + 2));
        let short_convolution = width * self.get("shortconv.l_cache").saturating_sub(1);
        let state_space = self.get("ssm.conv_kernel").saturating_sub(1) * convolved + inner * size;
        rwkv + short_convolution + state_space
    }

    /// The weights that one token meets.
    fn active_weights(&self) -> u64 {
        let (experts, used) = (self.get("expert_count").max(1), self.get("expert_used_count"));
        let active = self.0.tensors.iter().map(|tensor| {
            let weights = tensor.elements();
            if tensor.name.contains("_exps") { weights / experts * used } else { weights }
        });
        active.sum()
    }
}
