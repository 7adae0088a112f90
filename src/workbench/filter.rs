//! Choosing rows with a query such as `path:src/ -evidence:refuted severity:medium+ oracle`.

use anyhow::{Context, Result, bail, ensure};
use regex::{Regex, RegexBuilder};
use strum::IntoEnumIterator;

use super::Row;
use crate::domain::{ClassId, Grade, Ruling, Severity, Taxonomy};

/// Every term must hold. A term is a word, a `"phrase"`, or `key:value,value`; `-` negates it.
/// Keys and the values of a fixed set may be shortened.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    terms: Vec<(bool, Test)>,
}

#[derive(Clone, Debug)]
enum Test {
    Text(Regex),
    Path(Regex),
    Origin(Regex),
    Class(Vec<Option<ClassId>>),
    Severity(Vec<Severity>),
    Evidence(Vec<Grade>),
    State(Vec<State>),
}

#[derive(Clone, Copy, Debug)]
enum State {
    Ruled(Ruling),
    Rejected,
    Unjudged,
    Stale,
    Unplaced,
}

impl Filter {
    pub const KEYS: [&str; 6] = ["path", "class", "origin", "severity", "evidence", "judgement"];

    pub fn parse(query: &str, taxonomy: &Taxonomy) -> Result<Self> {
        let mut quoted = false;
        let words = query.split(|c: char| {
            quoted ^= c == '"';
            c.is_whitespace() && !quoted
        });
        let terms = words.filter(|word| !matches!(*word, "" | "-")).map(|word| {
            let wanted = !word.starts_with('-');
            Ok((wanted, Test::parse(word.trim_prefix('-'), taxonomy)?))
        });
        Ok(Self { terms: terms.collect::<Result<_>>()? })
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn matches(&self, row: &Row) -> bool {
        self.terms.iter().all(|(wanted, test)| test.holds(row) == *wanted)
    }
}

/// All of a row that a word or a phrase is looked for in. One search of it is several times
/// as fast as one for each part.
pub(super) fn words(row: &Row) -> String {
    let others = row.members.iter().skip(1).map(|member| &member.finding);
    let findings = std::iter::once(&row.finding).chain(others);
    let parts = (findings.flat_map(|finding| [&*finding.title, &finding.reason]))
        .chain(row.judgements.iter().map(|judged| &*judged.judgement.note))
        .chain(row.finding.place.anchor.function.as_deref())
        .chain([row.subject.contract.as_str()]);
    Vec::from_iter(parts).join("\n")
}

impl Test {
    fn parse(word: &str, taxonomy: &Taxonomy) -> Result<Self> {
        let keyed = word.split_once(':').filter(|(key, _)| key.starts_with(char::is_alphabetic));
        let Some((key, values)) = keyed else {
            return Ok(Self::Text(any_of(&[&word.replace('"', "")])?));
        };
        let (key, values) = (key.to_lowercase(), values.replace('"', "").to_lowercase());
        let values: Vec<_> = values.split(',').filter(|value| !value.is_empty()).collect();
        ensure!(!values.is_empty(), "`{word}` needs a value");
        Ok(match Filter::KEYS.into_iter().find(|known| known.starts_with(&key)) {
            Some("path") => Self::Path(any_of(&values)?),
            Some("origin") => Self::Origin(any_of(&values)?),
            Some("class") => Self::Class(classes(&values, taxonomy)?),
            Some("severity") => Self::Severity(severities(&values)?),
            Some("evidence") => Self::Evidence(choose(&values, Grade::iter().map(|g| (g, g)))?),
            Some(_) => Self::State(choose(&values, STATES)?),
            None => bail!("there is no `{key}:`; choose from {}", Filter::KEYS.join(", ")),
        })
    }

    fn holds(&self, row: &Row) -> bool {
        match self {
            Self::Text(text) => text.is_match(&row.words),
            Self::Path(path) => path.is_match(&row.subject.contract),
            Self::Origin(name) => row.members.iter().any(|member| name.is_match(&member.name)),
            Self::Class(classes) => classes.contains(&row.finding.class),
            Self::Severity(levels) => row.finding.severity.is_some_and(|s| levels.contains(&s)),
            Self::Evidence(grades) => grades.contains(&row.evidence.grade),
            Self::State(states) => states.iter().any(|state| match state {
                State::Ruled(ruling) => row.ruling() == Some(*ruling),
                State::Rejected => row.ruling().is_some_and(Ruling::is_rejection),
                State::Unjudged => row.ruling().is_none(),
                State::Stale => row.is_stale(),
                State::Unplaced => !row.is_placed(),
            }),
        }
    }
}

const STATES: [(&str, State); 8] = [
    ("confirmed", State::Ruled(Ruling::Confirmed)),
    ("rejected", State::Rejected),
    ("unsure", State::Ruled(Ruling::Unsure)),
    ("duplicate", State::Ruled(Ruling::Duplicate)),
    ("out-of-scope", State::Ruled(Ruling::OutOfScope)),
    ("unjudged", State::Unjudged),
    ("stale", State::Stale),
    ("unplaced", State::Unplaced),
];

fn any_of(texts: &[&str]) -> Result<Regex> {
    let texts: Vec<_> = texts.iter().map(|text| regex::escape(text)).collect();
    RegexBuilder::new(&texts.join("|"))
        .case_insensitive(true)
        .build()
        .context("the filter is too long")
}

/// Every option whose name starts with one of the values.
fn choose<T: Clone>(
    values: &[&str],
    options: impl IntoIterator<Item = (impl ToString, T)>,
) -> Result<Vec<T>> {
    let options: Vec<_> =
        options.into_iter().map(|(name, option)| (name.to_string(), option)).collect();
    let mut chosen = Vec::new();
    for value in values {
        let before = chosen.len();
        let named = options.iter().filter(|(name, _)| name.to_lowercase().starts_with(value));
        chosen.extend(named.map(|(_, option)| option.clone()));
        let names = || options.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        ensure!(chosen.len() > before, "there is no `{value}`; choose from {}", names());
    }
    Ok(chosen)
}

fn classes(values: &[&str], taxonomy: &Taxonomy) -> Result<Vec<Option<ClassId>>> {
    let values: Vec<_> = (values.iter())
        .map(|value| taxonomy.named(value).map_or(*value, |class| &class.id).to_lowercase())
        .collect();
    let options = taxonomy.ids().map(|id| (id.as_str(), Some(id.clone()))).chain([("other", None)]);
    choose(&Vec::from_iter(values.iter().map(String::as_str)), options)
}

/// `medium+` is medium and above.
fn severities(values: &[&str]) -> Result<Vec<Severity>> {
    let mut levels = Vec::new();
    for value in values {
        let named = choose(&[value.trim_end_matches('+')], Severity::iter().map(|s| (s, s)))?;
        let above =
            |level: &Severity| value.ends_with('+') && named.iter().any(|least| level > least);
        levels.extend(Severity::iter().filter(|level| named.contains(level) || above(level)));
    }
    Ok(levels)
}
