//! A local model, as the rest of solscope sees it. llama.cpp itself runs in a worker process.

mod process;
mod supervisor;

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use tokio::sync::mpsc;

use self::{
    process::Process,
    supervisor::{Call, Supervisor},
};
use super::{
    Engine, EngineInfo, Event, Footprint, OpenOptions, Outcome, Request, Stream, Trial,
    check_processor, threads,
    wire::{Load, RequestId},
};
use crate::{
    domain::Ending,
    host::{files, http, settings::Settings},
    models::{self, LocalModel, Spec},
};

pub(super) struct Local {
    info: EngineInfo,
    calls: mpsc::UnboundedSender<Call>,
    next_id: AtomicU64,
}

impl Local {
    pub async fn open(spec: Spec, settings: &Settings, options: &OpenOptions) -> Result<Self> {
        check_processor()?;
        let program = match &options.program {
            Some(program) => program.clone(),
            None => std::env::current_exe().context("cannot find solscope's own binary")?,
        };
        let runtime = http::runtime();
        let model = runtime.spawn_blocking(move || models::require(&spec)).await??;
        let load = Load::of(&model, settings, options.trial)?;
        let (name, card) = (model.name.clone(), model.card());
        let hash = runtime.spawn_blocking(move || model.hash());
        let process = {
            let _inside = runtime.enter();
            Process::start(&program, &load)?
        };
        let (process, context, width) =
            process.ready().await.with_context(|| format!("cannot load {name}"))?;
        let info = EngineInfo {
            name,
            hash: Some(hash.await??),
            card: Some(card),
            context: Some(context),
            leaves_for: Vec::new(),
            width,
        };
        let (calls, inbox) = mpsc::unbounded_channel();
        runtime.spawn(Supervisor::new(program, load, process).run(inbox));
        Ok(Self { info, calls, next_id: AtomicU64::new(0) })
    }
}

impl Load {
    pub fn of(model: &LocalModel, settings: &Settings, trial: Trial) -> Result<Self> {
        let own = settings.models.get(&model.name).cloned().unwrap_or_default();
        Ok(Self {
            file: model.files.first().context("the model has no file")?.clone(),
            lora: model.lora.clone(),
            footprint: Footprint::of(&model.header),
            template: own.template.map(|file| files::read_text(&file, files::MIB)).transpose()?,
            context: own.context,
            gpu_layers: own.gpu_layers,
            threads: threads(settings),
            trial,
        })
    }
}

impl Engine for Local {
    fn info(&self) -> &EngineInfo {
        &self.info
    }

    fn generate(&self, request: Request) -> Stream {
        let id = RequestId(self.next_id.fetch_add(1, Ordering::Relaxed));
        let (events, from_worker) = mpsc::unbounded_channel();
        let (to_caller, stream) = mpsc::unbounded_channel();
        let _ = self.calls.send(Call::Start { id, request, events });
        http::runtime().spawn(relay(id, from_worker, to_caller, self.calls.downgrade()));
        stream
    }
}

/// Passes events on, and cancels the request as soon as nobody listens.
async fn relay(
    id: RequestId,
    mut from_worker: Stream,
    to_caller: mpsc::UnboundedSender<Event>,
    calls: mpsc::WeakUnboundedSender<Call>,
) {
    let unloaded = || Event::Done(Outcome::unanswered(Ending::Cancelled, "the model was unloaded"));
    loop {
        let event = tokio::select! {
            event = from_worker.recv() => event.unwrap_or_else(unloaded),
            () = to_caller.closed() => break,
        };
        let done = matches!(event, Event::Done(_));
        let _ = to_caller.send(event);
        if done {
            return;
        }
    }
    if let Some(calls) = calls.upgrade() {
        let _ = calls.send(Call::Cancel(id));
    }
}
