//! All that a model may see of one contract. No prompt is made from anything else.

use std::sync::Arc;

use minijinja::{Value, context};

use super::{file::Reads, variables};
use crate::{
    corpus::{Corpus, View},
    domain::{ContentHash, Contract, Finding, Place, Span, Taxonomy, digest},
    evidence::{Analyser, Examination, Excerpt, Outline, Slice},
};

/// The most characters of a line that names a place.
const PLACE_WIDTH: usize = 80;

pub struct Material {
    pub(super) content: ContentHash,
    pub(super) context: Option<ContentHash>,
    pub(super) view: View,
    pub(super) examination: Arc<Examination>,
    whole: Value,
}

impl Material {
    pub fn of(contract: &Contract, corpus: &Corpus, analyser: &Analyser) -> Self {
        let view = corpus.view(contract);
        let excerpts = excerpts(contract, corpus, analyser);
        let context = excerpts
            .iter()
            .map(|part| context! { name => &part.name, text => part.text.trim_end() });
        let code = code_variables((1..).zip(view.text.lines()), context.collect());
        Self {
            content: contract.content.clone(),
            context: hash(&excerpts),
            whole: context! { bare => View::bare(contract).text.trim_end(), ..code },
            examination: analyser.examine(contract),
            view,
        }
    }

    /// Names what is shown of other files, without the work of examining the contract.
    pub fn context_of(
        contract: &Contract,
        corpus: &Corpus,
        analyser: &Analyser,
    ) -> Option<ContentHash> {
        hash(&excerpts(contract, corpus, analyser))
    }

    pub(super) fn outline(&self) -> &Outline {
        self.examination.outline()
    }

    pub(super) fn whole(&self) -> Value {
        self.whole.clone()
    }

    /// One function with the state and modifiers that it touches.
    pub(super) fn slice(&self, slice: &Slice) -> Value {
        self.part(slice.needs.iter().copied().chain([slice.span]))
    }

    /// What to show of a place when the whole contract is too long.
    pub(super) fn around(&self, place: &Place, slices: &[Slice]) -> Value {
        let line = place.lines.first().map(|span| span.first);
        match slices.iter().find(|slice| line.is_some_and(|line| slice.span.contains(line))) {
            Some(slice) => self.slice(slice),
            None => self.part(place.lines.iter().copied()),
        }
    }

    fn part(&self, spans: impl Iterator<Item = Span>) -> Value {
        code_variables(self.lines(spans).into_iter(), Value::from(Vec::<Value>::new()))
    }

    /// The view's lines that stand for these spans of the file, with the view's numbers.
    pub(super) fn lines(&self, spans: impl Iterator<Item = Span>) -> Vec<(u32, &str)> {
        let spans: Vec<_> = spans.collect();
        let wanted = |line| spans.iter().any(|span| span.contains(line));
        let lines = (1..).zip(self.view.lines());
        lines
            .filter(|(_, (line, _))| wanted(*line))
            .map(|(number, (_, text))| (number, text))
            .collect()
    }

    pub(super) fn finding(&self, finding: &Finding, taxonomy: &Taxonomy) -> Value {
        let lines = self.lines(finding.place.lines.iter().copied());
        let span = lines.first().zip(lines.last()).map(|(first, last)| Span::new(first.0, last.0));
        let class = finding.class.as_ref().and_then(|id| taxonomy.class(id));
        context! {
            title => &finding.title,
            label => class.map_or_else(|| finding.title.clone(), variables::label),
            function => finding.place.anchor.function.as_deref().unwrap_or_default(),
            place => self.name(&finding.place),
            lines => span.map(|span| span.to_string()).unwrap_or_default(),
            code => Vec::from_iter(lines.iter().map(|(_, text)| *text)).join("\n"),
            quote => finding.quote.as_deref().unwrap_or_default(),
            reason => &finding.reason,
        }
    }

    /// The fewest words that tell a place from all others, since a question pays for each.
    pub(super) fn name(&self, place: &Place) -> String {
        let functions = self.outline().functions();
        let function = place.lines.first().and_then(|span| self.outline().function_at(span.first));
        let unique = function.and_then(|function| {
            let namesakes = || functions.iter().filter(|other| other.name == function.name);
            if namesakes().count() == 1 {
                return Some(function.name.to_string());
            }
            let overloads = namesakes().filter(|other| other.qualified == function.qualified);
            (overloads.count() == 1).then(|| function.qualified.to_string())
        });
        unique.unwrap_or_else(|| match self.lines(place.lines.iter().copied().take(1)).first() {
            Some((_, line)) => {
                format!("`{}`", String::from_iter(line.trim().chars().take(PLACE_WIDTH)))
            }
            None => "the contract".into(),
        })
    }

    /// Stand-ins for the variables that a step of this kind is given.
    pub(super) fn sample_variables(reads: Reads) -> Value {
        let keys = ["title", "label", "function", "place", "lines", "code", "quote", "reason"];
        let finding = Value::from_pairs(keys.map(|key| (key, key)));
        let own = match reads {
            Reads::Verdicts => context! { prose => "prose" },
            Reads::Scores | Reads::Rulings => context! { findings => vec![finding] },
            Reads::Sites | Reads::Explanations => context! { finding },
            Reads::Prose | Reads::List | Reads::Findings | Reads::Random => context! {},
        };
        let context = vec![context! { name => "Parent", text => "contract Parent {}" }];
        let code = code_variables([(1, "contract Sample {}")].into_iter(), context.into());
        context! { ..own, ..context! { bare => "", ..code } }
    }
}

fn excerpts(contract: &Contract, corpus: &Corpus, analyser: &Analyser) -> Vec<Excerpt> {
    if corpus.is_dataset() { Vec::new() } else { analyser.context(contract) }
}

fn hash(excerpts: &[Excerpt]) -> Option<ContentHash> {
    (!excerpts.is_empty()).then(|| digest(excerpts.iter().map(|part| &part.text)).into())
}

fn code_variables<'a>(lines: impl Iterator<Item = (u32, &'a str)>, context: Value) -> Value {
    let (code, numbered): (Vec<_>, Vec<_>) =
        lines.map(|(number, text)| (text, format!("{number}: {text}"))).unzip();
    context! { code => code.join("\n"), numbered => numbered.join("\n"), context }
}
