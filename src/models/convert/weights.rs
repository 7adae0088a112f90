//! Safetensors in, ggml's names, row order and number formats out.

use std::{fs::File, path::Path};

use anyhow::{Context, Result, bail};
use half::{bf16, f16};
use memmap2::Mmap;
use rayon::prelude::*;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use crate::models::gguf::Kind;

pub const Q8_BLOCK: usize = 32;

const LAYER_NAMES: [(&str, &str); 9] = [
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

pub fn map(path: &Path) -> Result<Mmap> {
    let cannot = || format!("cannot read {}", path.display());
    let file = File::open(path).with_context(cannot)?;
    // SAFETY: it is only read, and weights are not rewritten in place while they are converted.
    unsafe { Mmap::map(&file) }.with_context(cannot)
}

pub fn tensors<'a>(bytes: &'a [u8], path: &Path) -> Result<Vec<(String, TensorView<'a>)>> {
    let file = SafeTensors::deserialize(bytes)
        .with_context(|| format!("{} is cut short or damaged", path.display()))?;
    let mut tensors = file.tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(tensors)
}

/// ggml's name for a Transformers module, such as `model.layers.3.mlp.up_proj`.
pub fn ggml_name(module: &str) -> Option<String> {
    match module.trim_prefix("model.") {
        "embed_tokens" => Some("token_embd".into()),
        "norm" => Some("output_norm".into()),
        "lm_head" => Some("output".into()),
        inner => {
            let (layer, part) = inner.strip_prefix("layers.")?.split_once('.')?;
            let (_, name) = LAYER_NAMES.iter().find(|(theirs, _)| *theirs == part)?;
            Some(format!("blk.{layer}.{name}"))
        }
    }
}

/// How many heads the rows of a tensor are rotated in, if they are.
pub fn rotary_heads(name: &str, query: u64, key: u64) -> Option<usize> {
    let heads = [(".attn_q.", query), (".attn_k.", key)];
    heads.into_iter().find(|(part, _)| name.contains(part)).map(|(_, heads)| heads as usize)
}

pub fn ggml_shape(view: &TensorView) -> Vec<u64> {
    view.shape().iter().rev().map(|&n| n as u64).collect()
}

/// A tensor's data as `kind`. With `heads`, its rows go into llama.cpp's rotary order:
/// Transformers pairs row `i` of a head with row `i + half`, and llama.cpp pairs neighbours.
pub fn encode(view: &TensorView, heads: Option<usize>, kind: Kind) -> Result<Vec<u8>> {
    let rows = view.shape().first().copied().unwrap_or(1).max(1);
    let head = heads.map(|heads| rows / heads.max(1));
    if head.is_some_and(|head| head == 0 || head % 2 == 1 || rows % head != 0) {
        bail!("{rows} rows do not make whole attention heads");
    }
    let source = |row: usize| match head {
        Some(head) => row / head * head + row % head / 2 + row % 2 * (head / 2),
        None => row,
    };
    let (data, width) = (view.data(), view.data().len() / rows);
    let encoded = (0..rows).into_par_iter().map(|row| {
        Ok(encode_row(&floats(&data[source(row) * width..][..width], view.dtype())?, kind))
    });
    Ok(encoded.collect::<Result<Vec<_>>>()?.concat())
}

fn floats(bytes: &[u8], dtype: Dtype) -> Result<Vec<f32>> {
    let pairs = bytes.as_chunks().0.iter();
    Ok(match dtype {
        Dtype::F32 => bytes.as_chunks().0.iter().map(|b| f32::from_le_bytes(*b)).collect(),
        Dtype::F16 => pairs.map(|b| f16::from_le_bytes(*b).to_f32()).collect(),
        Dtype::BF16 => pairs.map(|b| bf16::from_le_bytes(*b).to_f32()).collect(),
        other => bail!("its weights are {other:?}, not F32, F16 or BF16"),
    })
}

pub fn encode_row(row: &[f32], kind: Kind) -> Vec<u8> {
    match kind {
        Kind::Q8_0 => quantise(row),
        Kind::F16 => row.iter().flat_map(|&x| f16::from_f32(x).to_le_bytes()).collect(),
        _ => row.iter().flat_map(|x| x.to_le_bytes()).collect(),
    }
}

/// Each block is a scale, then its values as signed bytes.
fn quantise(row: &[f32]) -> Vec<u8> {
    let mut out = Vec::with_capacity(row.len() / Q8_BLOCK * (Q8_BLOCK + 2));
    for block in row.as_chunks::<Q8_BLOCK>().0 {
        let scale = block.iter().fold(0f32, |most, x| most.max(x.abs())) / 127.0;
        let inverse = if scale == 0.0 { 0.0 } else { 1.0 / scale };
        out.extend_from_slice(&f16::from_f32(scale).to_le_bytes());
        out.extend_from_slice(&block.map(|x| (x * inverse).round() as i8 as u8));
    }
    out
}
