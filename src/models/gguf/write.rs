//! Writing a GGUF, one tensor at a time.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{ALIGNMENT, MAGIC, Metadata, Tensor, Value};
use crate::host::files;

/// `fill` gives the data of the tensor at each index in turn. The file appears whole or not at all.
pub fn write(
    path: &Path,
    metadata: &Metadata,
    tensors: &[Tensor],
    mut fill: impl FnMut(usize) -> Result<Vec<u8>>,
) -> Result<()> {
    let header = header(metadata, tensors)?;
    files::write(path, |out| {
        out.write_all(&padded(header))?;
        for (index, tensor) in tensors.iter().enumerate() {
            let data = fill(index)?;
            ensure!(data.len() as u64 == tensor.bytes, "{} has the wrong size", tensor.name);
            out.write_all(&padded(data))?;
        }
        Ok(())
    })
}

fn header(metadata: &Metadata, tensors: &[Tensor]) -> Result<Vec<u8>> {
    let mut out = MAGIC.to_vec();
    out.extend(3u32.to_le_bytes());
    out.extend((tensors.len() as u64).to_le_bytes());
    out.extend((metadata.len() as u64).to_le_bytes());
    for (key, value) in metadata {
        put_text(&mut out, key);
        out.extend(type_of(value).to_le_bytes());
        put(&mut out, value)?;
    }
    let mut offset = 0u64;
    for tensor in tensors {
        put_text(&mut out, &tensor.name);
        out.extend((tensor.shape.len() as u32).to_le_bytes());
        out.extend(tensor.shape.iter().flat_map(|n| n.to_le_bytes()));
        out.extend(tensor.kind.0.to_le_bytes());
        out.extend(offset.to_le_bytes());
        offset += tensor.bytes.next_multiple_of(ALIGNMENT);
    }
    Ok(out)
}

fn type_of(value: &Value) -> u32 {
    match value {
        Value::Unsigned(_) => 4,
        Value::Signed(_) => 5,
        Value::Float(_) => 6,
        Value::Flag(_) => 7,
        Value::Text(_) => 8,
        Value::List(_) | Value::Skipped(_) => 9,
    }
}

fn put(out: &mut Vec<u8>, value: &Value) -> Result<()> {
    match value {
        Value::Unsigned(n) => out.extend(u32::try_from(*n)?.to_le_bytes()),
        Value::Signed(n) => out.extend(i32::try_from(*n)?.to_le_bytes()),
        Value::Float(n) => out.extend((*n as f32).to_le_bytes()),
        Value::Flag(flag) => out.push(u8::from(*flag)),
        Value::Text(text) => put_text(out, text),
        Value::List(items) => {
            out.extend(items.first().map_or(8, type_of).to_le_bytes());
            out.extend((items.len() as u64).to_le_bytes());
            items.iter().try_for_each(|item| put(out, item))?;
        }
        Value::Skipped(_) => bail!("a list that was skipped on reading cannot be written"),
    }
    Ok(())
}

fn put_text(out: &mut Vec<u8>, text: &str) {
    out.extend((text.len() as u64).to_le_bytes());
    out.extend_from_slice(text.as_bytes());
}

fn padded(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT as usize), 0);
    bytes
}
