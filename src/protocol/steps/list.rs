//! Detect Llama's answer: a line for each class found, as `SWC-107 - Reentrancy`.

use std::sync::LazyLock;

use regex::Regex;

use super::{Flow, Progress};
use crate::{
    domain::{Class, Finding, Taxonomy},
    protocol::file::Stage,
};

/// A bullet, an id and a name, and nothing after the name that could take it back.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)^[\s*•#-]*(?:\d+[.)])?[\s*]*(?:(SWC[- ]?\w+)[\s*]*[-–—:]?)?[\s*]*([^:]*?)[\s*.,]*$",
    )
    .expect("the pattern is valid")
});

impl Progress<'_> {
    pub(super) async fn list(&mut self, stage: &Stage) -> Flow {
        let step = self.ask(stage, &stage.name, self.material().whole()).await?;
        self.take_prose(step)?;
        let Some(listed) = listed(&self.prose, &self.protocol.taxonomy) else {
            // A model that was not tuned on the format answers in prose.
            return self.read_prose(stage);
        };
        let nowhere = self.material().outline().place(Vec::new());
        let finding = |(class, line): (Option<&Class>, &str)| {
            let title = class.map_or(line, Class::short);
            Finding::new(class.map(|class| class.id.clone()), title, nowhere.clone(), line)
        };
        let findings: Vec<_> = listed.into_iter().map(finding).collect();
        self.hold(findings);
        self.assess_all();
        Ok(())
    }
}

/// The lines that claim something, or `None` if the answer is no list.
fn listed<'a>(
    answer: &'a str,
    taxonomy: &'a Taxonomy,
) -> Option<Vec<(Option<&'a Class>, &'a str)>> {
    let mut listed: Vec<(Option<&Class>, &str)> = Vec::new();
    for line in answer.lines().map(str::trim) {
        // What follows is every class, as absent.
        if line.to_lowercase().contains("none of the following") {
            return Some(listed);
        }
        let Some(parts) = LINE.captures(line) else { continue };
        let id = parts.get(1).map(|id| id.as_str());
        let class = id.and_then(|id| taxonomy.named(id)).or_else(|| taxonomy.named(&parts[2]));
        let repeats =
            listed.iter().any(|known| known.1 == line || (class.is_some() && known.0 == class));
        if (class.is_some() || id.is_some()) && !repeats {
            listed.push((class, line));
        }
    }
    (!listed.is_empty()).then_some(listed)
}
