//! JSON, choices, stop texts and thinking.

use serde_json::{Value, json};
use solscope::{
    domain::{Ending, Prompt},
    engine::{
        Request, Shape,
        worker::{Cache, Feed, Model, Scheduler},
    },
};

use super::{FULL_LENGTH, alone, ask, choose, load, work};
use crate::support::models::ARCHITECTURES;

fn json_request(seed: u64) -> Request {
    let schema = json!({
        "type": "object",
        "properties": {
            "status": {"enum": ["vulnerable", "sound"]},
            "reasons": {"type": "array", "maxItems": 2, "items": {"type": "string", "maxLength": 12}},
            "score": {"type": "integer", "minimum": 0, "maximum": 9},
        },
        "required": ["status", "reasons", "score"],
        "additionalProperties": false,
    });
    Request { shape: Shape::Json(schema), ..ask("Audit.", seed, 600) }
}

#[test]
fn even_a_random_models_json_fits_its_schema() {
    for architecture in ARCHITECTURES {
        let model = load(architecture, |_| ());
        let mut requests: Vec<_> = (1..=5).map(json_request).collect();
        requests[4].sampling.top_p = 0.9;
        for reply in work(&mut Scheduler::new(&model).unwrap(), &requests) {
            assert_eq!(reply.outcome.ending, Ending::Answered, "{architecture}: {reply:?}");
            let answer: Value = serde_json::from_str(&reply.text).expect(&reply.text);
            assert!(answer["score"].as_u64().unwrap() < 10);
            assert!(["vulnerable", "sound"].contains(&answer["status"].as_str().unwrap()));
        }
    }
}

#[test]
fn forced_text_takes_fewer_steps_and_changes_nothing() {
    let [(with, steps_with), (without, steps_without)] = [false, true].map(|no_drafts| {
        let model = load("deepseek2", |load| load.trial.no_drafts = no_drafts);
        let mut scheduler = Scheduler::new(&model).unwrap();
        let reply = work(&mut scheduler, &[json_request(1)]).remove(0);
        (reply.text, scheduler.cache().work().batches)
    });
    assert_eq!(with, without);
    assert!(steps_with + 12 < steps_without, "{steps_with} against {steps_without}");
}

#[test]
fn a_broken_schema_fails_its_request_alone() {
    let model = load("gemma3", |_| ());
    let broken = Request { shape: Shape::Json(json!({"type": "colour"})), ..ask("x", 1, 9) };
    let replies = work(&mut Scheduler::new(&model).unwrap(), &[broken, json_request(1)]);
    assert_eq!(replies[0].outcome.ending, Ending::Failed);
    assert_eq!(replies[1].outcome.ending, Ending::Answered);
}

/// The model's own probability that `text` follows `prompt`.
fn probability(model: &Model, prompt: &str, text: &str) -> f64 {
    let tokens = model.tokens(&Prompt::Raw(format!("{prompt}{text}")), false).unwrap();
    let mut cache = Cache::new(model).unwrap();
    let seq = cache.open(&[]).unwrap();
    let (read, outputs) = (tokens[..tokens.len() - 1].to_vec(), text.len());
    let first = cache.decode(&[Feed { seq, tokens: read, outputs }]).unwrap()[0];
    let chances = tokens[tokens.len() - outputs..].iter().zip(first..).map(|(token, output)| {
        let weights: Vec<f64> = cache.logits(output).iter().map(|&l| f64::from(l).exp()).collect();
        weights[token.0 as usize] / weights.iter().sum::<f64>()
    });
    chances.product()
}

#[test]
fn a_choice_has_the_models_own_probabilities() {
    for architecture in ["deepseek2", "jamba"] {
        let model = load(architecture, |_| ());
        // The first two part only at their second token.
        let words = ["12", "13", "7"];
        let request = Request { prompt: Prompt::Raw("Pick:".into()), ..choose("", &words) };
        let reply = alone(&model, &request);
        let spelled =
            |word| ["", " "].map(|space| probability(&model, "Pick:", &format!("{space}{word}")));
        let masses = words.map(|word| spelled(word).iter().sum::<f64>());
        let probabilities = reply.outcome.probabilities.unwrap();
        for (probability, mass) in probabilities.iter().zip(masses) {
            let expected = mass / masses.iter().sum::<f64>();
            assert!((probability / expected - 1.0).abs() < 0.1, "{probabilities:?} {masses:?}");
        }
        assert_eq!(reply.text, "7");
    }
}

#[test]
fn a_stop_text_ends_the_answer_and_is_left_out() {
    let model = load("jamba", |_| ());
    let whole = alone(&model, &json_request(1)).text;
    let reply = alone(&model, &Request { stop: vec!["reasons".into()], ..json_request(1) });
    assert_eq!(reply.outcome.ending, Ending::Answered);
    assert_eq!(reply.text, whole.split_once("reasons").unwrap().0);
}

#[test]
fn thinking_is_kept_apart_when_it_is_on() {
    for architecture in ["qwen35moe", "rwkv7"] {
        let model = load(architecture, |load| load.trial = FULL_LENGTH);
        let mut request = ask("Audit.", 1, 6);
        let off = alone(&model, &request);
        assert!(off.thinking.is_empty() && !off.text.is_empty(), "{off:?}");
        request.sampling.thinking = true;
        let on = alone(&model, &request);
        assert!(!on.thinking.is_empty() && on.text.is_empty(), "{on:?}");
    }
}

#[test]
fn a_blank_line_does_not_end_rwkvs_answer() {
    let model = load("rwkv7", |_| ());
    let requests: Vec<_> = (1..=20).map(|seed| ask("Audit.", seed, 150)).collect();
    let replies = work(&mut Scheduler::new(&model).unwrap(), &requests);
    assert!(replies.iter().any(|reply| reply.text.trim().contains("\n\n")));
}
