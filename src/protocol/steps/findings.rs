//! Findings as JSON, each placed on the file's own lines.

use serde_json::Value;

use super::{Flow, Held, Progress, Stop, nth};
use crate::{
    domain::{Ending, Finding, Place, Span},
    protocol::{file::Stage, read},
};

impl Progress<'_> {
    pub(super) async fn findings(&mut self, stage: &Stage) -> Flow {
        let names = || (0..stage.times).map(|index| nth(&stage.name, index));
        let mut steps = Vec::new();
        if !(stage.by_function && self.by_function) {
            let asks = names().map(|name| (name, self.material().whole()));
            steps = self.ask_all(stage, asks.collect()).await?;
        }
        if stage.by_function && steps.iter().all(|step| step.ending == Ending::TooLong) {
            self.by_function = true;
            let material = self.material();
            let slices = material.examination.slices();
            let asks = names().flat_map(|name| {
                slices.iter().map(move |slice| {
                    (
                        format!("{name} {} L{}", slice.function, slice.span.first),
                        material.slice(slice),
                    )
                })
            });
            if !slices.is_empty() {
                steps = self.ask_all(stage, asks.collect()).await?;
            }
        }
        // What the other answers found is kept, even where one of them ends the attempt.
        let answered = steps.iter().filter(|step| step.ending == Ending::Answered);
        let read: Vec<_> = answered.map(|step| self.take_findings(&step.text)).collect();
        self.record(steps)?;
        self.assess_all();
        Option::from_iter(read).ok_or_else(|| Stop::unreadable(stage, "list of findings"))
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
        let labelled =
            taxonomy.classes.iter().find(|class| crate::protocol::variables::label(class) == title);
        let class =
            labelled.map(|class| class.id.clone()).or_else(|| read::class_of(title, taxonomy));
        let quote = words(item, &["code"]).map(|code| self.quote(code));
        let finding = Finding::new(
            class,
            labelled.map_or(title, |class| class.short()),
            self.place(item, quote.as_deref()),
            words(item, &["reason", "description"]).unwrap_or_default(),
        );
        let severity = words(item, &["severity"]).and_then(|severity| severity.parse().ok());
        Some(Finding { quote, severity, ..finding })
    }

    /// A quote without the prompt's line numbers, or the half statement at which a schema cut it off.
    fn quote(&self, code: &str) -> String {
        fn unnumbered(line: &str) -> &str {
            let number =
                line.split_once(": ").filter(|(number, _)| number.trim().parse::<u32>().is_ok());
            number.map_or(line, |(_, code)| code)
        }
        let code = Vec::from_iter(code.lines().map(unnumbered)).join("\n");
        let outline = self.material().outline();
        match code.rfind([';', '{', '}']).map(|end| &code[..=end]) {
            Some(whole)
                if !outline.holds_quote(&code)
                    && outline.holds_quote(whole)
                    && self.is_cut(&code, whole) =>
            {
                whole.into()
            }
            _ => code,
        }
    }

    /// Whether what follows `whole` is real code as far as it goes.
    fn is_cut(&self, code: &str, whole: &str) -> bool {
        let squeeze = |text: &str| String::from_iter(text.split_whitespace());
        squeeze(&self.material().view.text).contains(&squeeze(&code[whole.len()..]))
    }

    /// Models quote better than they count, so lines only choose among equal quotes, or stand in for one.
    fn place(&self, item: &Value, quote: Option<&str>) -> Place {
        let (material, outline) = (self.material(), self.material().outline());
        let line = |keys| material.view.file_line(number(field(item, keys)?)? as u32);
        let span = line(&["first_line", "line"])
            .map(|first| Span::new(first, line(&["last_line"]).unwrap_or(first)));
        let by_lines = span.map(|span| outline.place(vec![span]));
        let named = words(item, &["function", "function_name"])
            .and_then(|name| outline.place_function(name));
        let claimed = named.or(by_lines);
        match (quote.and_then(|quote| outline.place_quote(quote)), claimed) {
            (Some(quoted), Some(claimed))
                if quoted.anchor != claimed.anchor && self.stands_in(quote, &claimed) =>
            {
                claimed
            }
            (quoted, claimed) => quoted.or(claimed).unwrap_or_else(|| outline.place(Vec::new())),
        }
    }

    fn stands_in(&self, quote: Option<&str>, place: &Place) -> bool {
        let inside = |line| place.lines.iter().any(|span| span.contains(line));
        let lines = self.material().view.lines().filter(|(line, _)| inside(*line));
        let code = String::from_iter(lines.flat_map(|(_, text)| text.split_whitespace()));
        quote.is_some_and(|quote| code.contains(&String::from_iter(quote.split_whitespace())))
    }
}

/// The value under the first of these keys that is there, in any letter case.
pub(super) fn field<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    let fields = object.as_object()?;
    let named = |wanted: &&str| fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted));
    keys.iter().find_map(named).map(|(_, value)| value)
}

pub(super) fn words<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    field(object, keys)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}
