//! One yes-or-no question for each site that a rule proposes. The probability of yes ranks it.
//!
//! The questions are stored as one step, with a line of text for each, since every prompt repeats the contract.

use std::time::Instant;

use futures_util::future::join_all;
use minijinja::context;

use super::{AT_ONCE, Flow, Held, Opinion, Progress, Stop};
use crate::{
    domain::{Class, Critique, Ending, Finding, Grade, Message, Prompt, Role, Step, Timings},
    engine::{Event, Outcome},
    protocol::{Heard, Listener, ask::Answer, file::Stage},
};

impl Progress<'_> {
    pub(super) async fn sites(&mut self, stage: &Stage) -> Flow {
        self.assess_all();
        let mut sites = self.proposed();
        if sites.is_empty() {
            return Ok(());
        }
        let mut step = self.question(stage, &sites).await?;
        if step.ending == Ending::TooLong && self.go_by_function() {
            self.tell(stage, Event::Restart);
            sites = self.proposed();
            step = self.question(stage, &sites).await?;
        }
        let critic = step.model.clone();
        let text = self.record(vec![step])?.concat();
        for (mut finding, line) in sites.into_iter().zip(text.lines()) {
            let probability =
                probability_in(line).ok_or_else(|| Stop::unreadable(stage, "yes or no"))?;
            let kept = self.protocol.keeps(stage, Opinion::Probability(probability))?;
            finding.rank = Some((probability * 1000.0).round() / 100.0);
            let criticism =
                format!("The probability that it can be exploited is {probability:.2}.");
            finding.critiques.push(Critique {
                critic: critic.clone(),
                criticism,
                scores: None,
                upheld: Some(kept),
            });
            self.findings.push(Held { finding, kept });
        }
        Ok(())
    }

    fn proposed(&self) -> Vec<Finding> {
        self.protocol.taxonomy.classes.iter().flat_map(|class| self.sites_of(class)).collect()
    }

    /// A class that is not refuted and has no site, as in Vyper, is asked about everywhere.
    fn sites_of(&self, class: &Class) -> Vec<Finding> {
        let (examination, outline) = (&self.material().examination, self.material().outline());
        let (sites, evidence) = (examination.sites(class), examination.class(class));
        if !sites.is_empty() || evidence.grade == Grade::Refuted {
            return sites.iter().map(|site| site.finding(class)).collect();
        }
        let at = |lines| {
            Finding::new(
                Some(class.id.clone()),
                class.short(),
                outline.place(lines),
                &evidence.reason,
            )
        };
        if self.by_function {
            outline.functions().iter().map(|function| at(vec![function.span])).collect()
        } else {
            vec![at(Vec::new())]
        }
    }

    async fn question(&self, stage: &Stage, sites: &[Finding]) -> Flow<Step> {
        // Other rules may have proposed other sites then.
        let is_about_these = |step: &&Step| {
            let about = |(line, site): (&str, _)| line.starts_with(&self.heading(site));
            step.text.lines().count() == sites.len() && step.text.lines().zip(sites).all(about)
        };
        if let Some(step) = self.answered_earlier(&stage.name).filter(is_about_these) {
            return Ok(step.clone());
        }
        let started = Instant::now();
        let step = self.question_all(stage, sites).await?;
        let total_ms = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        let timings = Timings { total_ms, ..step.timings.unwrap_or_default() };
        let (ending, problem) = (step.ending, step.problem.clone());
        self.tell(stage, Event::Done(Outcome { ending, problem, timings, probabilities: None }));
        Ok(Step { timings: Some(timings), ..step })
    }

    async fn question_all(&self, stage: &Stage, sites: &[Finding]) -> Flow<Step> {
        let (material, engine) = (self.material(), self.engine(stage)?);
        let slices = if self.by_function { material.examination.slices() } else { Vec::new() };
        let hear = |name: &str, heard: Heard| {
            if matches!(heard, Heard::Asked(_) | Heard::Event(Event::Reading { .. })) {
                (self.listener.hear)(name, heard);
            }
        };
        let listener = Listener { hear: &hear, ..self.listener };
        let mut all = Questions::default();
        for chunk in sites.chunks(AT_ONCE) {
            let mut asking = Vec::new();
            for site in chunk {
                let code = if self.by_function {
                    material.around(&site.place, &slices)
                } else {
                    material.whole()
                };
                let variables = context! { finding => self.about(site), ..code };
                let request = self.protocol.request(stage, variables, self.seed(&stage.name))?;
                asking.push(listener.ask(engine, &stage.name, request));
            }
            for (site, answer) in chunk.iter().zip(join_all(asking).await) {
                let line = line(&self.heading(site), &answer);
                if !all.add(answer.step, &line) {
                    return Ok(all.step);
                }
                self.tell(stage, Event::Text(line));
            }
        }
        Ok(all.step)
    }

    fn heading(&self, site: &Finding) -> String {
        format!("{} in {}:", site.title, self.material().name(&site.place))
    }

    fn tell(&self, stage: &Stage, event: Event) {
        (self.listener.hear)(&stage.name, Heard::Event(event));
    }
}

/// Many questions, folded into one step.
#[derive(Default)]
struct Questions {
    step: Step,
    last: Option<String>,
}

impl Questions {
    /// False once one is unanswered.
    fn add(&mut self, one: Step, line: &str) -> bool {
        let question = match &one.prompt {
            Some(Prompt::Chat(messages)) => {
                messages.last().map(|m| m.content.clone()).unwrap_or_default()
            }
            Some(Prompt::Raw(text)) => text.clone(),
            None => String::new(),
        };
        (self.step.ending, self.step.problem) = (one.ending, one.problem.clone());
        match (self.last.as_deref(), &mut self.step.prompt) {
            (Some(last), Some(Prompt::Chat(messages))) => {
                messages.push(Message { role: Role::User, content: elided(&question, last) });
            }
            (Some(last), Some(Prompt::Raw(text))) => text.extend(["\n", &elided(&question, last)]),
            _ => self.step = Step { text: String::new(), ..one },
        }
        self.last = Some(question);
        let answered = self.step.ending == Ending::Answered;
        if answered {
            self.step.text.push_str(line);
        }
        answered
    }
}

/// A question, with `…` for the lines that it shares with the one before.
fn elided(question: &str, before: &str) -> String {
    let pairs = question.split_inclusive('\n').zip(before.split_inclusive('\n'));
    let shared: usize = pairs.take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum();
    if shared == 0 { question.into() } else { format!("…\n{}", &question[shared..]) }
}

/// `Reentrancy in withdraw: yes 0.8312`. With no probabilities, the answer alone is 1 or 0.
fn line(heading: &str, answer: &Answer) -> String {
    let word = answer.step.text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let said = match word.map(str::to_lowercase).as_deref() {
        Some("yes") => Some(1.0),
        Some("no") => Some(0.0),
        _ => None,
    };
    match answer.probabilities.as_ref().and_then(|all| all.first().copied()).or(said) {
        Some(yes) => {
            format!("{heading} {} {yes:.4}\n", if yes >= 0.5 { "yes" } else { "no" })
        }
        None => format!("{heading} {:?}\n", answer.step.text),
    }
}

fn probability_in(line: &str) -> Option<f64> {
    line.rsplit(' ').next()?.parse().ok()
}
