//! One worker process: its pipes, its log, and why it ended.

use std::{path::Path, process::Stdio};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    sync::mpsc,
    task::JoinHandle,
};

use crate::engine::wire::{Load, Report};

/// Marks of a log line in which llama.cpp gives up. The reason follows the first three.
const FAILURES: [&str; 3] = ["error loading model: ", "lora adapter: ", "the context: "];
const ABORTS: [&str; 4] = ["GGML_ASSERT", "fatal error", "what():", "CUDA error"];

/// Dropping it ends the worker.
pub struct Process {
    child: Child,
    input: mpsc::UnboundedSender<Vec<u8>>,
    output: Lines<BufReader<ChildStdout>>,
    complaint: JoinHandle<Option<String>>,
}

impl Process {
    pub fn start(program: &Path, load: &Load) -> Result<Self> {
        let mut command = Command::new(program);
        command.arg("worker").env("GGML_NO_BACKTRACE", "1").kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // OpenMP's threads wait for each other by spinning for milliseconds. When other work takes
        // a core from this low-priority process, that makes every step a hundred times slower.
        if std::env::var_os("GOMP_SPINCOUNT").is_none() {
            command.env("GOMP_SPINCOUNT", "1000");
        }
        // Ctrl-C is for the parent to act on: it must not look like a crash of the model.
        #[cfg(unix)]
        command.process_group(0);
        // BELOW_NORMAL_PRIORITY_CLASS and CREATE_NEW_PROCESS_GROUP
        #[cfg(windows)]
        command.creation_flags(0x4000 | 0x200);
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {} as a worker", program.display()))?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            bail!("the worker has no pipes");
        };
        let (input, lines) = mpsc::unbounded_channel();
        tokio::spawn(write(lines, stdin));
        let output = BufReader::new(stdout).lines();
        let process = Self { child, input, output, complaint: tokio::spawn(log(stderr)) };
        process.send(load)?;
        Ok(process)
    }

    /// Waits until the model is loaded, and gives its context and width.
    pub async fn ready(mut self) -> Result<(Self, u32, usize)> {
        match self.report().await {
            Some(Report::Ready { context, width }) => Ok((self, context, width)),
            last => bail!(self.cause(last).await),
        }
    }

    /// A worker that is gone shows in [`Self::report`], not here.
    pub fn send(&self, message: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let _ = self.input.send(line);
        Ok(())
    }

    /// `None` once the worker has ended. Safe to cancel.
    pub async fn report(&mut self) -> Option<Report> {
        loop {
            let line = self.output.next_line().await.ok()??;
            match serde_json::from_str(&line) {
                Ok(report) => return Some(report),
                // A GPU driver may print here.
                Err(_) => tracing::info!(target: "llama.cpp", "{line}"),
            }
        }
    }

    /// Why the worker ended, given its last report.
    pub async fn cause(mut self, last: Option<Report>) -> String {
        drop(self.input);
        let status = self.child.wait().await.map_or_else(|e| e.to_string(), |s| s.to_string());
        let cause = match last {
            Some(Report::Failed(cause)) => cause,
            _ if status.contains("SIGKILL") => {
                "the model's worker was killed, perhaps for lack of memory".into()
            }
            _ => format!("the model's worker crashed ({status})"),
        };
        match self.complaint.await {
            Ok(Some(complaint)) => format!("{cause}: {complaint}"),
            _ => cause,
        }
    }
}

async fn write(mut lines: mpsc::UnboundedReceiver<Vec<u8>>, mut stdin: ChildStdin) {
    while let Some(line) = lines.recv().await
        && stdin.write_all(&line).await.is_ok()
    {}
}

/// Copies the worker's log to ours, and gives the last reason in it for giving up.
async fn log(stderr: ChildStderr) -> Option<String> {
    let mut lines = BufReader::new(stderr).split(b'\n');
    let mut complaint = None;
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line);
        tracing::info!(target: "llama.cpp", "{line}");
        if let Some((_, reason)) = FAILURES.iter().find_map(|mark| line.split_once(mark)) {
            complaint = Some(reason.trim().to_owned());
        } else if ABORTS.iter().any(|mark| line.contains(mark)) {
            complaint = line.rsplit(['/', '\\']).next().map(|line| line.trim().to_owned());
        }
    }
    complaint
}
