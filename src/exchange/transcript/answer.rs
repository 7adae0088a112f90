//! From one line to an attempt: how it ended, its verdicts and its findings.

use anyhow::Result;

use super::line::{self, GivenFinding, Line};
use crate::{
    domain::{
        Attempt, AttemptKey, Contract, Ending, Finding, Place, Reader, Span, Step, Taxonomy,
        Verdicts,
    },
    engine::LoopGuard,
    evidence::Outline,
    protocol::read,
};

/// What a line is read against.
pub struct Setting<'a> {
    pub contract: &'a Contract,
    pub outline: &'a Outline,
    pub taxonomy: &'a Taxonomy,
    /// Whether the model saw the file as it is. A dataset's comments were removed, in a way that
    /// a transcript does not record, so the line numbers in its prose mean nothing.
    pub lines_hold: bool,
}

struct Unanswered(Ending, &'static str);

/// The attempt, and the names among its verdicts that are no class.
pub fn attempt(mut line: Line, setting: &Setting) -> Result<(Attempt, Vec<String>)> {
    let content = line.content.take().unwrap_or_else(|| setting.contract.content.clone());
    let findings = line.findings.take().map(|findings| {
        let same_code = content == setting.contract.content;
        findings.into_iter().map(|given| setting.finding(given, same_code)).collect::<Vec<_>>()
    });
    let given = line.verdicts.as_ref().map(|given| line::verdicts(given, setting.taxonomy));
    let (given, strangers) = given.transpose()?.unzip();
    let (reader, read) = verdicts(&line, given, findings.as_deref(), setting.taxonomy);
    let (ending, problem, verdicts) = match (line.status, read) {
        (Some(ending), _) if ending != Ending::Answered => (ending, None, Verdicts::new()),
        (_, Err(Unanswered(ending, why))) => (ending, Some(why.into()), Verdicts::new()),
        (_, Ok(verdicts)) => (Ending::Answered, None, verdicts),
    };
    let findings = findings.unwrap_or_else(|| {
        let prose = line.text(Step::DETECTION).unwrap_or_default();
        let line_map = |line| setting.lines_hold.then_some(line);
        read::findings(prose, &verdicts, setting.taxonomy, setting.outline, line_map)
    });
    let contract = setting.contract.path.clone();
    let attempt = Attempt {
        key: AttemptKey { system: line.system.id(), contract, run: line.run },
        content,
        context: line.context,
        ending,
        problem: line.problem.or(problem),
        reader,
        verdicts,
        steps: line.steps,
        findings,
    };
    Ok((attempt, strangers.unwrap_or_default()))
}

/// From `verdicts` if given, else from `analysis`, else from `detection`, else from `findings`.
fn verdicts(
    line: &Line,
    given: Option<Verdicts>,
    findings: Option<&[Finding]>,
    taxonomy: &Taxonomy,
) -> (Reader, Result<Verdicts, Unanswered>) {
    let unreadable = |why| Unanswered(Ending::Unreadable, why);
    // An analyzer makes nine zeros of an empty answer, and that is no clean contract.
    let is_empty = line.text(Step::DETECTION).is_some_and(|text| text.trim().is_empty());
    // Only an export means it when it gives no verdict at all.
    if let Some(given) = given.filter(|given| !given.is_empty() || line.reader.is_some()) {
        (line.reader.unwrap_or(Reader::Given), Ok(given))
    } else if let Some(analysis) = line.text(Step::ANALYSIS).filter(|_| !is_empty) {
        let read = read::analysis(analysis, taxonomy);
        (Reader::Analyzer, read.ok_or(unreadable("the analysis holds no verdict")))
    } else if let Some(prose) = line.text(Step::DETECTION).filter(|_| !is_empty) {
        let read = Some(read::prose(prose, taxonomy)).filter(|verdicts| !verdicts.is_empty());
        let read = match LoopGuard::new().push(prose) {
            true => Err(Unanswered(Ending::Looped, LoopGuard::PROBLEM)),
            false => read.ok_or(unreadable("the answer speaks of no class")),
        };
        (Reader::BuiltIn, read)
    } else if let Some(findings) = findings.filter(|findings| !findings.is_empty()) {
        let found = |id| findings.iter().any(|finding| finding.class.as_ref() == Some(id));
        (Reader::Structured, Ok(taxonomy.ids().map(|id| (id.clone(), found(id))).collect()))
    } else {
        (Reader::Given, Err(Unanswered(Ending::Failed, "the transcript holds no answer")))
    }
}

impl Setting<'_> {
    fn finding(&self, given: GivenFinding, same_code: bool) -> Finding {
        // An export's finding has its class already, and none means outside the taxonomy.
        let named = given.class.as_ref().or(given.title.as_ref().filter(|_| given.place.is_none()));
        let class = named.and_then(|name| read::class_of(name, self.taxonomy));
        let place = match given.place {
            Some(place) if same_code => {
                Place { lines: self.outline.place(place.lines).lines, ..place }
            }
            Some(place) => place,
            None => (given.lines.first())
                .map(|_| self.outline.place(given.lines.iter().copied().map(Span::line).collect()))
                .or_else(|| self.outline.place_function(given.function.as_ref()?))
                .or_else(|| self.outline.place_quote(given.quote.as_ref()?))
                .unwrap_or_else(|| self.outline.place_passage(&given.reason, |_| None)),
        };
        Finding {
            title: given.title.or(given.class).unwrap_or_else(|| "Untitled".into()),
            class,
            place,
            reason: given.reason,
            quote: given.quote,
            severity: given.severity,
            rank: given.rank,
            rule: given.rule,
            critiques: given.critiques,
        }
    }
}
