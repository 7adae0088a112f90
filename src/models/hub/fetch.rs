//! Downloading into the cache. A file gets its name only once it is whole and verified.

use std::{
    fs::{self, File, TryLockError},
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::{Response, StatusCode, header};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tokio::{task::spawn_blocking, time::sleep};

use super::{Download, Hub, RemoteFile, api};
use crate::models::{Progress, Report, Stage, hashes};

/// Tries in a row that may fail to get further than any before.
const PATIENCE: u32 = 4;
const PAUSE: Duration = Duration::from_millis(250);

/// Tells the stage, and how many bytes of the file are here.
type Tell<'a> = &'a (dyn Fn(Stage, u64) + Sync);

/// How one request ended, where another may do better.
enum Try {
    Whole,
    Broke(anyhow::Error),
}

impl Hub {
    /// Returns the snapshot's folder.
    pub async fn fetch(&self, download: &Download, report: Report<'_>) -> Result<PathBuf> {
        let Download { cache, commit, repository, files } = download;
        let total = files.iter().map(|file| file.bytes).sum();
        let mut before = 0;
        for file in files {
            let tell = |stage, held| report(Progress { stage, done: before + held, total });
            (self.fetch_file(download, file, &tell).await)
                .with_context(|| format!("cannot download {} of {repository}", file.path))?;
            before += file.bytes;
        }
        cache.set_main(commit)?;
        Ok(cache.snapshot(commit))
    }

    async fn fetch_file(&self, from: &Download, file: &RemoteFile, tell: Tell<'_>) -> Result<()> {
        let cache = &from.cache;
        if file.hash.contains('*') {
            return api::check(StatusCode::FORBIDDEN, &from.repository);
        }
        let lock = cache.lock_file(&file.hash).context("cannot write to the Hugging Face cache")?;
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) => tell(Stage::Waiting, cache.held(&file.hash)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
            sleep(PAUSE).await;
        }
        let (blob, partial) = (cache.blob(&file.hash), cache.partial(&file.hash));
        // What an earlier download left may be damaged, which earns one fresh start.
        let mut may_restart = partial.exists();
        while !blob.exists() {
            self.transfer(from, file, &partial, tell).await?;
            tell(Stage::Verifying, file.bytes);
            if is_intact(file, &partial).await? {
                fs::rename(&partial, &blob)?;
            } else {
                fs::remove_file(&partial)?;
                ensure!(
                    may_restart,
                    "it does not match the hub's hash, and was deleted; try again"
                );
                may_restart = false;
            }
        }
        Ok(cache.link(&from.commit, &file.path, &file.hash)?)
    }

    async fn transfer(
        &self,
        from: &Download,
        file: &RemoteFile,
        partial: &Path,
        tell: Tell<'_>,
    ) -> Result<()> {
        let mut out = File::options().create(true).append(true).open(partial)?;
        let (mut furthest, mut failures) = (out.metadata()?.len(), 0);
        while let Try::Broke(error) = self.request(from, file, &mut out, tell).await? {
            let held = out.metadata()?.len();
            failures = if held > furthest { 0 } else { failures + 1 };
            furthest = furthest.max(held);
            if failures == PATIENCE {
                bail!("{error:#}; the same command resumes it");
            }
            sleep(PAUSE * 2u32.pow(failures)).await;
        }
        Ok(out.sync_all()?)
    }

    async fn request(
        &self,
        from: &Download,
        file: &RemoteFile,
        out: &mut File,
        tell: Tell<'_>,
    ) -> Result<Try> {
        let mut held = out.metadata()?.len();
        if held >= file.bytes {
            return Ok(Try::Whole);
        }
        let mut request = self.get(self.file_url(from, &file.path));
        if held > 0 {
            request = request.header(header::RANGE, format!("bytes={held}-"));
        }
        let mut reply = match request.send().await {
            Ok(reply) => reply,
            Err(error) => return Ok(broke(error)),
        };
        let status = reply.status();
        match api::check(status, &from.repository) {
            Err(error) if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                return Ok(Try::Broke(error));
            }
            other => other?,
        }
        if !resumes_at(&reply, held) {
            out.set_len(0)?;
            held = 0;
        }
        while held < file.bytes {
            match reply.chunk().await {
                Ok(Some(chunk)) => {
                    out.write_all(&chunk)?;
                    held += chunk.len() as u64;
                    tell(Stage::Downloading, held);
                }
                Ok(None) => return Ok(Try::Broke(anyhow!("the connection closed early"))),
                Err(error) => return Ok(broke(error)),
            }
        }
        Ok(Try::Whole)
    }
}

/// Without the URL, which is signed.
fn broke(error: reqwest::Error) -> Try {
    Try::Broke(error.without_url().into())
}

/// A server may ignore `Range`, and send the file from its start.
fn resumes_at(reply: &Response, held: u64) -> bool {
    let range = reply.headers().get(header::CONTENT_RANGE).and_then(|range| range.to_str().ok());
    reply.status() == StatusCode::PARTIAL_CONTENT
        && range.is_some_and(|range| range.starts_with(&format!("bytes {held}-")))
}

async fn is_intact(file: &RemoteFile, path: &Path) -> Result<bool> {
    let (path, bytes, is_large) = (path.to_owned(), file.bytes, file.hash.len() == 64);
    let hash = spawn_blocking(move || match is_large {
        true => hashes::of_file(Sha256::new(), &path),
        false => hashes::of_file(Sha1::new_with_prefix(format!("blob {bytes}\0")), &path),
    });
    Ok(hash.await?? == file.hash)
}
