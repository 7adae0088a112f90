//! Findings as JSON, each placed on the file's own lines.

use serde_json::Value;

use super::{
    Flow, Held, Progress, Stop,
    fields::{field, words},
    nth,
};
use crate::{
    domain::{Ending, Finding, Span},
    evidence::Slice,
    protocol::{file::Stage, read, variables},
};

impl Progress<'_> {
    pub(super) async fn findings(&mut self, stage: &Stage) -> Flow {
        let mut steps = self.ask_all(stage, self.readings(stage)).await?;
        if self.must_split(stage, &steps) {
            steps = self.ask_all(stage, self.readings(stage)).await?;
        }
        // What the other answers found is kept, even where one of them ends the attempt.
        let answered = steps.iter().filter(|step| step.ending == Ending::Answered);
        let read: Vec<_> = answered.map(|step| self.take_findings(&step.text)).collect();
        self.record(steps)?;
        self.assess_all();
        Option::from_iter(read).ok_or_else(|| Stop::unreadable(stage, "list of findings"))
    }

    /// One for each auditor, of the whole contract or else of each function.
    fn readings(&self, stage: &Stage) -> Vec<(String, minijinja::Value)> {
        let (material, names) =
            (self.material(), (0..stage.times).map(|index| nth(&stage.name, index)));
        if !(stage.by_function && self.by_function) {
            return names.map(|name| (name, material.whole())).collect();
        }
        let slices = material.examination.slices();
        let reading = |name: &str, slice: &Slice| {
            (format!("{name} {} L{}", slice.function, slice.span.first), material.slice(slice))
        };
        names.flat_map(|name| slices.iter().map(move |slice| reading(&name, slice))).collect()
    }

    fn take_findings(&mut self, text: &str) -> Option<()> {
        let answer = read::json(text)?;
        let all_clear =
            words(&answer, &["status"]).is_some_and(|s| s.eq_ignore_ascii_case("No Exploit"));
        let list = field(&answer, &["findings", "exploits", "vulnerabilities"]).unwrap_or(&answer);
        let Some(items) = list.as_array() else { return all_clear.then_some(()) };
        let findings: Vec<_> = items.iter().filter_map(|item| self.finding(item)).collect();
        if findings.is_empty() && !items.is_empty() {
            return None;
        }
        for finding in findings {
            if !self.findings.iter().any(|held| held.finding == finding) {
                self.findings.push(Held { finding, kept: !all_clear });
            }
        }
        Some(())
    }

    fn finding(&self, item: &Value) -> Option<Finding> {
        let title = field(item, &["vulnerability", "exploit", "title"])?.as_str()?.trim();
        let title = if title.is_empty() { "Untitled" } else { title };
        let taxonomy = &self.protocol.taxonomy;
        let labelled = taxonomy.classes.iter().find(|class| variables::label(class) == title);
        let class =
            labelled.map(|class| class.id.clone()).or_else(|| read::class_of(title, taxonomy));
        let quote = words(item, &["code"]).map(|code| self.material().tidy_quote(code));
        let line = |key| Some(read::number(field(item, &[key])?)? as u32);
        let lines =
            line("first_line").map(|first| Span::new(first, line("last_line").unwrap_or(first)));
        let finding = Finding::new(
            class,
            labelled.map_or(title, |class| class.short()),
            self.material().place_claim(
                words(item, &["function", "function_name"]),
                lines,
                quote.as_deref(),
            ),
            words(item, &["reason", "description"]).unwrap_or_default(),
        );
        let severity = words(item, &["severity"]).and_then(|severity| severity.parse().ok());
        Some(Finding { quote, severity, ..finding })
    }
}
