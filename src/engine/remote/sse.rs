//! Splits a reply into server-sent events. A standard parser would drop llama-server's `error:` field.

use reqwest::Response;

use super::fault::{Fault, cause};
use crate::host::files::MIB;

/// The most bytes of one event, or of a reply that is not streamed.
const LIMIT: usize = 16 * MIB as usize;

pub enum Frame {
    Data(String),
    Error(String),
}

#[derive(Default)]
pub struct Frames {
    bytes: Vec<u8>,
    /// How much of `bytes` has been read.
    read: usize,
    data: String,
    ended: bool,
}

impl Frames {
    pub async fn next(&mut self, reply: &mut Response) -> Result<Option<Frame>, Fault> {
        loop {
            while let Some(line) = self.line() {
                if let Some(frame) = self.take(&line) {
                    return Ok(Some(frame));
                }
            }
            if self.ended {
                return Ok(None);
            }
            self.bytes.drain(..std::mem::take(&mut self.read));
            within_limit(self.bytes.len() + self.data.len())?;
            if !extend(&mut self.bytes, reply).await? {
                // Completes an event that lacks its blank line.
                self.bytes.extend(b"\n\n");
                self.ended = true;
            }
        }
    }

    fn line(&mut self) -> Option<String> {
        let rest = &self.bytes[self.read..];
        let length = rest.iter().position(|&byte| byte == b'\n')?;
        self.read += length + 1;
        Some(String::from_utf8_lossy(&rest[..length]).into())
    }

    fn take(&mut self, line: &str) -> Option<Frame> {
        let line = line.trim();
        match line.split_once(':') {
            Some(("data", data)) => self.data.push_str(data.trim_start()),
            Some(("error", error)) => return Some(Frame::Error(error.trim_start().into())),
            _ if line.is_empty() && !self.data.is_empty() => {
                return Some(Frame::Data(std::mem::take(&mut self.data)));
            }
            _ => {}
        }
        None
    }
}

pub async fn whole(mut reply: Response) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    while extend(&mut bytes, &mut reply).await? {
        within_limit(bytes.len())?;
    }
    Ok(String::from_utf8_lossy_owned(bytes))
}

/// False at the end of the reply.
async fn extend(bytes: &mut Vec<u8>, reply: &mut Response) -> Result<bool, Fault> {
    let chunk = reply.chunk().await.map_err(|error| Fault::Broke(cause(error)))?;
    Ok(chunk.map(|chunk| bytes.extend(chunk)).is_some())
}

fn within_limit(bytes: usize) -> Result<(), Fault> {
    match bytes {
        0..=LIMIT => Ok(()),
        _ => Err(Fault::Broke("it sent more than 16 MiB in one piece".into())),
    }
}
