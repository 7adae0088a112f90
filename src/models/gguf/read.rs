//! Reading a header. Counts come from the file, so none is trusted to size anything.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{ALIGNMENT, Header, Kind, MAGIC, Tensor, Value, parts};
use crate::models::size_text;

const LONGEST_KEPT_LIST: u64 = 4096;
const LONGEST_TEXT: u64 = 64 << 20;
const MOST_ENTRIES: u64 = 1 << 20;

impl Header {
    /// Reads every part of the model that `path` is a part of, and checks that each is whole.
    pub fn read(path: &Path) -> Result<Self> {
        let parts = parts(path);
        if let (Some(missing), [_, _, ..]) = (parts.iter().find(|it| !it.exists()), &parts[..]) {
            bail!(
                "the model is split in {} files, and {} is missing",
                parts.len(),
                missing.display()
            );
        }
        let mut headers = parts.iter().map(|part| read_part(part));
        let mut whole = headers.next().context("a model has at least one file")??;
        for header in headers {
            let header = header?;
            whole.tensors.extend(header.tensors);
            whole.bytes += header.bytes;
        }
        let stated = whole.number("split.count").unwrap_or(1).max(1);
        ensure!(
            stated == parts.len() as u64,
            "{} is one of {stated} parts, which must be named NAME-00001-of-{stated:05}.gguf and so on",
            path.display()
        );
        Ok(whole)
    }
}

fn read_part(path: &Path) -> Result<Header> {
    let shown = path.display();
    let file = File::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!("there is no model file at {shown}"),
        _ => anyhow!("cannot read {shown}: {error}"),
    })?;
    let bytes = file.metadata()?.len();
    let mut start = Vec::new();
    (&file).take(64).read_to_end(&mut start).with_context(|| format!("cannot read {shown}"))?;
    ensure!(start.starts_with(MAGIC), "{shown} {}", what_else(&start));

    let mut reader = Reader { from: BufReader::new(start[4..].chain(file)), at: 4 };
    let (header, needed) = reader.header(bytes).map_err(|error| match error.downcast_ref() {
        Some(error) if io::Error::kind(error) == io::ErrorKind::UnexpectedEof => {
            anyhow!("{shown} is cut short within its header; download it again")
        }
        _ => anyhow!("{shown} is a damaged GGUF ({error}); download it again"),
    })?;
    let (has, of) = (size_text(bytes), size_text(needed));
    ensure!(needed <= bytes, "{shown} is cut short, at {has} of {of}; download it again");
    Ok(header)
}

fn what_else(start: &[u8]) -> &'static str {
    match crate::domain::text::decode(start).trim_start() {
        "" => "is empty; download it again",
        text if text.starts_with('<') => {
            "is a web page, not a GGUF; download the file itself, or name it as hf:OWNER/REPO"
        }
        text if text.starts_with("version https://git-lfs") => {
            "is a Git LFS pointer, not a GGUF; run `git lfs pull`"
        }
        _ if start.get(8) == Some(&b'{') => {
            "holds safetensors, not a GGUF; name the folder that it is in"
        }
        _ => "is not a GGUF file",
    }
}

struct Reader<R> {
    from: R,
    at: u64,
}

impl<R: Read> Reader<R> {
    /// The header, and how long the file must be.
    fn header(&mut self, bytes: u64) -> Result<(Header, u64)> {
        let version = self.u32()?;
        ensure!((2..=3).contains(&version), "its version is {version}, not 2 or 3");
        let (tensors, keys) = (self.u64()?, self.u64()?);
        ensure!(tensors.max(keys) <= MOST_ENTRIES, "it claims {} entries", tensors.max(keys));
        let mut header = Header { bytes, ..Header::default() };
        for _ in 0..keys {
            let (key, kind) = (self.text()?, self.u32()?);
            header.metadata.insert(key, if kind == 9 { self.list()? } else { self.scalar(kind)? });
        }
        let mut end = 0;
        for _ in 0..tensors {
            let tensor = self.tensor()?;
            end = self.u64()?.saturating_add(tensor.bytes).max(end);
            header.tensors.push(tensor);
        }
        let alignment = header.number("general.alignment").unwrap_or(ALIGNMENT);
        ensure!(alignment.is_power_of_two(), "its alignment is {alignment}");
        let needed =
            if end == 0 { 0 } else { self.at.next_multiple_of(alignment).saturating_add(end) };
        Ok((header, needed))
    }

    fn tensor(&mut self) -> Result<Tensor> {
        let (name, rank) = (self.text()?, self.u32()?);
        ensure!(rank <= 4, "a tensor has {rank} dimensions");
        let shape = (0..rank).map(|_| self.u64()).collect::<io::Result<_>>()?;
        Ok(Tensor::new(name, shape, Kind(self.u32()?)))
    }

    fn list(&mut self) -> Result<Value> {
        let (kind, count) = (self.u32()?, self.u64()?);
        if count <= LONGEST_KEPT_LIST {
            return (0..count).map(|_| self.scalar(kind)).collect::<Result<_>>().map(Value::List);
        }
        for _ in 0..count {
            self.scalar(kind)?;
        }
        Ok(Value::Skipped(count))
    }

    fn scalar(&mut self, kind: u32) -> Result<Value> {
        Ok(match kind {
            0 => Value::Unsigned(u8::from_le_bytes(self.bytes()?).into()),
            1 => Value::Signed(i8::from_le_bytes(self.bytes()?).into()),
            2 => Value::Unsigned(u16::from_le_bytes(self.bytes()?).into()),
            3 => Value::Signed(i16::from_le_bytes(self.bytes()?).into()),
            4 => Value::Unsigned(self.u32()?.into()),
            5 => Value::Signed(i32::from_le_bytes(self.bytes()?).into()),
            6 => Value::Float(f32::from_le_bytes(self.bytes()?).into()),
            7 => Value::Flag(self.bytes()? != [0]),
            8 => Value::Text(self.text()?),
            10 => Value::Unsigned(self.u64()?),
            11 => Value::Signed(i64::from_le_bytes(self.bytes()?)),
            12 => Value::Float(f64::from_le_bytes(self.bytes()?)),
            _ => bail!("a value has the type {kind}"),
        })
    }

    fn text(&mut self) -> Result<String> {
        let length = self.u64()?;
        ensure!(length <= LONGEST_TEXT, "a text claims {length} bytes");
        let mut bytes = vec![0; length as usize];
        self.from.read_exact(&mut bytes)?;
        self.at += length;
        Ok(String::from_utf8_lossy_owned(bytes))
    }

    fn u32(&mut self) -> io::Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> io::Result<u64> {
        self.bytes().map(u64::from_le_bytes)
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.from.read_exact(&mut bytes)?;
        self.at += N as u64;
        Ok(bytes)
    }
}
