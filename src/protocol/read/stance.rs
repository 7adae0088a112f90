//! Whether a piece of prose says that a vulnerability is there.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use strum::Display;

use super::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Stance {
    Present,
    Absent,
    /// The prose says that it cannot tell, which claims nothing.
    Unsure,
}

/// What one clause says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// "is not vulnerable"
    Denial,
    /// "does not use randomness", "uses SafeMath"
    Comfort,
    /// "does not check the return value"
    Lack,
    /// "is vulnerable", "an attacker could"
    Claim,
    /// "it is difficult to determine"
    Doubt,
    /// "consider using SafeMath"
    Advice,
}

const NOT: &str = r"(?: \b(?:not|no|never|neither|nor|none|nothing|cannot|unlikely) | n['’]t )\b";
const FLAW: &str = r"(?: vulnerab\w+|susceptib\w+|prone|exposed?|exploitable|issues?|risks?|concerns?
    |problems?|threats?|attacks?|signs?|evidence|indications?|instances?|affected|suffer\w*|exhibit\w* )";
const GUARD: &str = r"(?: check\w*|validat\w+|verif\w+|protect\w*|restrict\w*|guard\w*|safeguards?|handl\w+
    |prevent\w*|safe\x20?math|safe|secure|modifiers?|access~controls?|authoriz\w+|authenticat\w+
    |permissions?|enforc\w+|measures|mitigat\w+|limits?|limited|follows?|ensure\w*|account~for
    |reverts?|truly|consistently|updated?|reset )";
/// Words between a negation and its object, short of the end of the phrase.
const GAP: &str = r"(?: [^\w,;]+ \w+ )";

macro_rules! cue {
    ($name:ident, $source:literal) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| pattern(&format!($source)));
    };
}

cue!(
    ADVICE,
    r"^[^a-z]* (?: (?:in~order~)?to~(?:fix|prevent|mitigate|avoid|address|resolve|protect|solve|improve)
                 | consider|use|always|implement|add|ensure|avoid|make~sure|recommendations?|mitigation|fix
                 | solution|description|it~would~be )\b
      | \b(?: recommended|advisable|advised|(?:good|best)~practice~to|should~(?:always|consider|use)
            | (?:can|could)~be~(?:prevented|mitigated|fixed|avoided) )\b"
);
cue!(
    DENIAL,
    r"{NOT} {GAP}{{0,9}}? [^\w,;]+ {FLAW}\b
      | {NOT} {GAP}{{0,4}}? [^\w,;]+ (?: present|applicable|apply|relevant|found|detected|identified|observed
                                      |exists?|possible|apparent|evident|seen|applies )\b
      | \b(?: absent|n/a|immune|irrelevant|negligible|free~(?:from|of)|(?:safe|secure|protected)~(?:from|against)
            | (?:is|are|be|seems?|appears?|looks?)~(?:(?:relative|general|proper|adequate|fair|large|like|probab)ly~)?
              (?:safe|secure|fine|mitigated|protected|prevented) )\b"
);
cue!(
    LACK,
    r"{NOT} {GAP}{{0,7}}? [^\w,;]+ {GUARD}\b
      | \b(?: lack\w*|missing|absence|without|fails?~to ) {GAP}{{0,4}}? [^\w,;]+ {GUARD}\b
      | \b(?: unprotected|unrestricted|ignor\w+|lacks )\b
      | \b{GUARD}~(?:is|are)~(?:absent|missing|lacking)\b"
);
cue!(
    COMFORT,
    r"{NOT} | \b(?: safe\x20?math|properly|correctly|appropriately|adequate\w*|mitigat(?:es|ed|ing)
                  | prevent(?:s|ing)?~(?:\w+~)?(?:overflow|underflow|re-?entran|unauthori)\w*
                  | (?:is|are)~(?:checked|handled|restricted|guarded) | good )\b"
);
cue!(
    CLAIM,
    r"\b(?: vulnerab\w+|susceptible|prone|exploit\w*|attackers?|malicious\w*|anyone|insecure|unsafe|predictable
          | any~(?:address|user|account|caller|external) | risk\w*|dangerous|problematic|present|potential\w*
          | (?:can|could|may|might|will|would)~(?:\w+~){{0,2}}?
            (?: lead|cause|result|allow|manipulat\w+|influenc\w+|overflow|underflow|fail|drain|run~out|occur
              | predict\w*|block|lock|possible|front|consume|hit|exceed|reach )
          | leading~to|possibility|concern|issue )\b"
);

cue!(
    DOUBT,
    r"\b(?: uncertain(?:ty)? | (?:unclear|not~clear)~(?:if|whether)
          | (?:difficult|hard|impossible|not~possible|unable)~to~(?:determine|say|tell|assess) )\b"
);
cue!(NEGATED, r"{NOT}");

/// Whether a clause that runs through several classes is one that rules them out.
pub fn rules_out(clause: &str) -> bool {
    NEGATED.is_match(clause) && !ADVICE.is_match(clause)
}

/// The strongest cue in a clause.
pub fn cue(clause: &str) -> Option<Cue> {
    if ADVICE.is_match(clause) {
        return Some(Cue::Advice);
    } else if DOUBT.is_match(clause) {
        return Some(Cue::Doubt);
    }
    let [denial, lack, claim] = [&DENIAL, &LACK, &CLAIM].map(|cue| cue.find(clause));
    match (denial, lack) {
        // In "no checks against overflow issues" the negation belongs to the nearer noun.
        (Some(denial), Some(lack))
            if lack.end() < denial.end() && denial.start() <= lack.start() =>
        {
            Some(Cue::Lack)
        }
        (Some(_), _) => Some(Cue::Denial),
        (None, Some(_)) => Some(Cue::Lack),
        (None, None) => match (COMFORT.find(clause), claim) {
            (Some(comfort), Some(claim)) if claim.start() < comfort.start() => Some(Cue::Claim),
            (Some(comfort), Some(claim)) if consequence(&clause[comfort.start()..claim.end()]) => {
                Some(Cue::Claim)
            }
            (Some(_), _) => Some(Cue::Comfort),
            (None, claim) => claim.map(|_| Cue::Claim),
        },
    }
}

/// "is not updated, which could lead to" claims something; "has no loop that could lead to" does not.
fn consequence(between: &str) -> bool {
    cue!(THEN, r",~(?:which|it|this|the|an?|then|so|making|allowing|leading|potentially)\b");
    THEN.is_match(between)
}

cue!(
    CLAUSE_END,
    r"[.!?][*)]*(?:\x20+|$) | ;\x20 | ,?\x20(?:but|however|although|though|while|whereas|yet|except)\b"
);
cue!(
    CONCESSION,
    r"^[^a-z]*(?:although|though|while|even~though|apart~from|aside~from|other~than|besides)\b[^,]*,"
);
cue!(ABBREVIATION, r"\b(?:e\.g|i\.e|vs|etc)$");

/// The clauses of a line, as ranges of it.
pub fn clauses(line: &str) -> Vec<Range<usize>> {
    let mut clauses = Vec::new();
    let mut start = 0;
    let ends = CLAUSE_END.find_iter(line).filter_map(|end| {
        let before = &line[line.ceil_char_boundary(end.start().saturating_sub(5))..end.start()];
        let stop = end.as_str().starts_with(['.', '!', '?', ';']);
        (!ABBREVIATION.is_match(before)).then(|| if stop { end.end() } else { end.start() })
    });
    for end in ends.chain([line.len()]) {
        if let Some(concession) = CONCESSION.find(&line[start..end]) {
            clauses.push(start..start + concession.end());
            start += concession.end();
        }
        clauses.push(start..end);
        start = end;
    }
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

cue!(
    STATED,
    r#"^(?: [^\w] | \b(?: vulnerability|verdict|status|result|conclusion|explanation|analysis|answer
                        | assessment|ruling|id|issues?|attacks?|present[*]*[:?] ) )*
       (?: (?P<absent> absent|not~(?:present|found|detected|applicable|vulnerable)|no|none|false|n/a|0 )
         | (?P<present> present|yes|true|vulnerable|found|detected|1 )
         | uncertain|unclear|unknown )
       [*_"'\])]* (?: \x20*$ | [,:;] | \.(?:$|[^0-9]) | \x20*[\-–—(|] )"#
);
cue!(
    MENU,
    r"(?: (?:present|absent|uncertain) [*\x20]* [|/] [*\x20]* )+ (?:present|absent|uncertain)"
);
cue!(CHOSEN, r"[|/]\x20*\*\*\w+\*\* | \*\*\w+\*\*\x20*[|/]");
cue!(
    CONCLUDED,
    r#"\b(?: (?:vulnerability|it|this)~(?:is|remains)(?:~considered)? | (?:mark|classif)\w+~(?:this~|it~)?as | \w+[*]*: )
       ~[*"]* (?: (?P<absent>absent) | (?P<present>present) | uncertain ) [*"]* (?:[.,]|$|~because|~due)"#
);

/// A verdict in so many words, as in `Reentrancy: Absent` or `Verdict: present`.
pub fn stated(line: &str) -> Option<Stance> {
    // A model that copies `Present | Absent | Uncertain` from its prompt has not chosen yet.
    let line = match (MENU.find(line), CHOSEN.find(line)) {
        (Some(_), Some(chosen)) => chosen.as_str(),
        (Some(menu), None) => &line[menu.end()..],
        (None, _) => line,
    };
    let numbered = line.trim_start().starts_with("1. ");
    let found = STATED.captures(line).filter(|_| !numbered).or_else(|| CONCLUDED.captures(line))?;
    Some(match (found.name("present"), found.name("absent")) {
        // `Present: The contract is not vulnerable` uses the word as a key.
        (Some(key), _) if denies(line[key.end()..].trim_start_matches('*')) => Stance::Absent,
        (Some(_), _) => Stance::Present,
        (_, Some(_)) => Stance::Absent,
        _ => Stance::Unsure,
    })
}

fn denies(after_key: &str) -> bool {
    let said = |text| weigh(cues(text).take(1)) == Some(Stance::Absent) && DENIAL.is_match(text);
    after_key.strip_prefix(':').is_some_and(said)
}

pub fn cues(line: &str) -> impl Iterator<Item = Cue> {
    clauses(line).into_iter().filter_map(|clause| cue(&line[clause]))
}

/// A line without the list of choices that it copies from a prompt.
pub fn without_menu(line: &str) -> &str {
    MENU.find(line).map_or(line, |menu| &line[menu.end()..])
}

/// What the cues of one passage come to, or `None` if they say nothing either way.
///
/// Writers state their conclusion and then qualify it, so a denial stands against later doubts.
pub fn weigh(cues: impl IntoIterator<Item = Cue>) -> Option<Stance> {
    let cues: Vec<Cue> = cues.into_iter().filter(|cue| *cue != Cue::Advice).collect();
    let count = |of: &[Cue]| cues.iter().filter(|cue| of.contains(cue)).count();
    let (against, towards) = (count(&[Cue::Denial]), count(&[Cue::Lack, Cue::Claim]));
    Some(match (cues.first()?, cues.last()?) {
        (_, Cue::Doubt) => Stance::Unsure,
        _ if towards == 0 => Stance::Absent,
        _ if against == 0 => Stance::Present,
        (Cue::Claim | Cue::Lack, Cue::Denial) if towards <= against => Stance::Unsure,
        (Cue::Claim | Cue::Lack, _) => Stance::Present,
        (_, Cue::Claim | Cue::Lack) if towards > against => Stance::Present,
        _ => Stance::Unsure,
    })
}

cue!(
    ALL_CLEAR,
    r"{NOT} {GAP}{{0,9}}? [^\w,;]+ (?:vulnerabilit(?:y|ies)|security~issues)\b
      | \bfree~(?:from|of) {GAP}{{0,4}}? ~vulnerabilities
      | \b(?:contract|code)~(?:is|seems|appears|looks)~(?:to~be~)?(?:safe|secure)\b"
);
cue!(
    REFUSAL,
    r"\b(?: cannot|can['’]t|unable~to|not~(?:possible|able)~to|impossible~to|please~provide|sorry )\b"
);

/// Whether prose that names no class says that it found nothing, as opposed to not answering.
pub fn all_clear(prose: &str) -> bool {
    ALL_CLEAR.is_match(prose) && !REFUSAL.is_match(prose)
}
