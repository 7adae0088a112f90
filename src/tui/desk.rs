//! The thread that owns the workbench, and keeps it abreast of the session and the files.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::mpsc::Sender,
};

use anyhow::{Result, anyhow};

use super::{
    app::Signal,
    effects::{Notice, Work},
    lane::{Lane, Slot},
    orders::{self, Order},
};
use crate::{
    domain::{Act, text::count},
    host::log,
    models::Spec,
    workbench::{Options, Watch, Workbench, jobs},
};

pub struct Desk(Lane<Seat>);

struct Seat {
    workbench: Workbench,
    watch: Option<Watch>,
    signals: Sender<Signal>,
}

impl Desk {
    /// Returns at once. `Signal::Opened` says how it went.
    pub fn open(options: Options, signals: Sender<Signal>) -> Result<Self> {
        let open = move || match caught(|| Workbench::open(&options)) {
            Ok(workbench) => {
                let session = workbench.store.path().file_name().unwrap_or_default();
                let _ = signals.send(Signal::Opened(Ok(session.display().to_string())));
                Some(Seat { workbench, watch: None, signals })
            }
            Err(error) => {
                let _ = signals.send(Signal::Opened(Err(error)));
                None
            }
        };
        Lane::new("workbench", open).map(Self)
    }

    pub fn ask(&self, slot: Slot, query: Work<Workbench>) {
        self.0.push(Some(slot), move |seat| {
            let answer = caught(|| query(&mut seat.workbench));
            seat.send(Signal::Answer(slot.0, answer));
        });
    }

    pub fn change(&self, screen: &'static str, change: Work<Workbench>) {
        self.0.push(None, move |seat| {
            let answer = caught(|| change(&mut seat.workbench));
            let saved = answer.is_ok();
            seat.send(Signal::Answer(screen, answer));
            seat.send(Signal::Written(saved));
        });
    }

    pub fn order(&self, screen: &'static str, Order { plan, reply }: Order) {
        self.0.push(None, move |seat| match caught(|| plan(&mut seat.workbench)) {
            Ok(works) => orders::check(screen, works, reply, seat.signals.clone()),
            Err(error) => seat.send(Signal::Notice(error.into())),
        });
    }

    /// Finds the hosts that a model would send code to.
    pub fn locate(&self, model: String) {
        self.0.push(Some(("", "locate")), move |seat| {
            let spec = Spec::parse(&model, &seat.workbench.settings);
            seat.send(Signal::Located(spec.as_ref().map(jobs::leaves_for).unwrap_or_default()));
            spec.err().into_iter().for_each(|error| seat.send(Signal::Notice(error.into())));
        });
    }

    /// Undoes the rater's last change, or redoes it, and says what that was.
    pub fn revert(&self, redo: bool) {
        self.0.push(None, move |seat| {
            let Seat { workbench, .. } = seat;
            let acts = caught(|| if redo { workbench.redo() } else { workbench.undo() });
            let saved = acts.is_ok();
            let (notice, acts) = match acts {
                Ok(acts) => (Notice::Plain(describe(&acts, redo)), acts),
                Err(error) => (error.into(), Vec::new()),
            };
            seat.send(Signal::Notice(notice));
            seat.send(Signal::Reverted(acts));
            seat.send(Signal::Written(saved));
        });
    }

    /// Starts watching. What was written before that is taken in too.
    pub fn watch(&self) {
        self.keep_up("watch", |seat| seat.watch().and_then(|()| seat.workbench.refresh()));
    }

    pub fn refresh(&self) {
        self.keep_up("refresh", |seat| seat.workbench.refresh());
    }

    pub fn reload(&self) {
        self.keep_up("reload", |seat| {
            seat.watch()?;
            Ok(seat.workbench.reload()? && seat.watch().map(|()| true)?)
        });
    }

    fn keep_up(&self, name: &'static str, changed: fn(&mut Seat) -> Result<bool>) {
        self.0.push(Some(("", name)), move |seat| match caught(|| changed(seat)) {
            Ok(true) => seat.send(Signal::Changed),
            Ok(false) => {}
            Err(error) => seat.send(Signal::Notice(error.into())),
        });
    }

    /// Waits until every change is written.
    pub fn finish(&mut self) {
        self.0.finish();
    }
}

impl Seat {
    fn send(&self, signal: Signal) {
        let _ = self.signals.send(signal);
    }

    fn watch(&mut self) -> Result<()> {
        let signals = self.signals.clone();
        self.watch =
            Some(self.workbench.watch(move |change| drop(signals.send(Signal::Noticed(change))))?);
        Ok(())
    }
}

/// A panic costs one piece of work, and not the judgements that wait behind it.
pub fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let log = log::path().unwrap_or_default();
        Err(anyhow!("solscope met a fault of its own; see {}", log.display()))
    })
}

fn describe(acts: &[Act], redo: bool) -> String {
    let mut personal = acts.iter().filter(|act| act.is_personal()).peekable();
    let Some(&first) = personal.peek() else {
        return format!("Nothing to {}", if redo { "redo" } else { "undo" });
    };
    let noun = match first {
        Act::Judgement(..) => "judgement",
        Act::Amendment(..) => "edit",
        Act::Addition(..) => "added finding",
        Act::Label { .. } => "label",
        Act::Review { .. } => "review mark",
        _ => "answer",
    };
    let what = count(personal.count(), noun);
    format!("{} {what}", if redo { "Redid" } else { "Undid" })
}
