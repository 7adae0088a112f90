//! A free-form account of the contract, and the verdicts that are read from it.

use minijinja::context;

use super::{Flow, Progress, Stop};
use crate::{
    domain::{Ending, Reader, Step, Verdicts},
    protocol::{
        file::{Reads, Stage},
        read,
    },
};

impl Progress<'_> {
    pub(super) async fn prose(&mut self, stage: &Stage) -> Flow {
        let step = self.ask(stage, &stage.name, self.material().whole()).await?;
        self.take_prose(step)?;
        if self.protocol.stages.iter().any(|stage| stage.reads == Reads::Verdicts) {
            return Ok(());
        }
        self.read_prose(stage)
    }

    pub(super) fn take_prose(&mut self, step: Step) -> Flow {
        let name = step.name.clone();
        self.prose = self.record(vec![step])?.concat();
        // An analyzer would make zeros of it.
        if self.prose.trim().is_empty() {
            return Err(Stop::new(Ending::Unreadable, format!("{name}: the answer is empty")));
        }
        Ok(())
    }

    /// With the built-in reader.
    pub(super) fn read_prose(&mut self, stage: &Stage) -> Flow {
        self.reader = Reader::BuiltIn;
        let verdicts = read::prose(&self.prose, &self.protocol.taxonomy);
        self.take_verdicts(stage, verdicts)
    }

    pub(super) async fn verdicts(&mut self, stage: &Stage) -> Flow {
        self.reader = Reader::Analyzer;
        let variables = context! { prose => self.prose.trim(), ..self.material().whole() };
        let analysis = self.answer(stage, variables).await?;
        let verdicts = read::analysis(&analysis, &self.protocol.taxonomy);
        self.take_verdicts(stage, verdicts.unwrap_or_default())
    }

    fn take_verdicts(&mut self, stage: &Stage, verdicts: Verdicts) -> Flow {
        if verdicts.is_empty() {
            return Err(Stop::unreadable(stage, "verdict on any class"));
        }
        let (material, taxonomy) = (self.material(), &self.protocol.taxonomy);
        let file_line = |line| material.view.file_line(line);
        self.hold(read::findings(&self.prose, &verdicts, taxonomy, material.outline(), file_line));
        self.verdicts = verdicts;
        Ok(())
    }
}
