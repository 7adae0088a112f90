//! No work is done twice, and sharing it changes no answer.

use serde_json::json;
use solscope::{
    domain::Ending,
    engine::{
        Event, Request, Shape,
        worker::{RequestId, Scheduler},
    },
};

use super::{FULL_LENGTH, alone, ask, choose, filler, load, work};
use crate::support::models::ARCHITECTURES;

const LETTERS: [&str; 4] = ["a", "b", "c", "d"];

fn assert_close(a: &Option<Vec<f64>>, b: &Option<Vec<f64>>, architecture: &str) {
    for (a, b) in a.as_ref().unwrap().iter().zip(b.as_ref().unwrap()) {
        assert!((a.ln() - b.ln()).abs() < 0.03, "{architecture}: {a} against {b}");
    }
}

#[test]
fn runs_of_a_contract_read_it_once_and_answer_as_they_would_alone() {
    for architecture in ARCHITECTURES {
        let model = load(architecture, |load| load.trial = FULL_LENGTH);
        let requests: Vec<_> = (1..=5).map(|seed| ask(&filler(1, 500), seed, 6)).collect();
        let mut scheduler = Scheduler::new(&model).unwrap();
        let replies = work(&mut scheduler, &requests);
        let prompt = replies[0].outcome.timings.prompt_tokens as usize;
        assert_eq!(scheduler.cache().work().tokens, prompt - 1 + 5 * 6, "{architecture}");
        for (reply, request) in replies.iter().zip(&requests) {
            assert_eq!(reply.text, alone(&model, request).text, "{architecture}");
        }
        assert!(replies.iter().any(|reply| reply.text != replies[0].text));
    }
}

#[test]
fn many_questions_share_one_reading_even_when_asked_later() {
    for architecture in ARCHITECTURES {
        let model = load(architecture, |_| ());
        let question = |n| choose(&format!("{} {}", filler(1, 1500), filler(n, 20)), &LETTERS);
        let questions: Vec<Request> = (10..50).map(question).collect();
        let mut scheduler = Scheduler::new(&model).unwrap();
        let mut replies = work(&mut scheduler, &questions[..30]);
        work(&mut scheduler, &[ask(&filler(2, 400), 1, 1)]);
        replies.extend(work(&mut scheduler, &questions[30..]));

        let fed = scheduler.cache().work().tokens;
        assert!(fed < 1550 + 450 + 40 * 65, "{architecture} computed {fed} tokens");
        for n in [0, 29, 39] {
            let fresh = alone(&model, &questions[n]).outcome.probabilities;
            assert_close(&replies[n].outcome.probabilities, &fresh, architecture);
        }
    }
}

#[test]
fn instructions_are_kept_from_one_contract_to_the_next() {
    for architecture in ARCHITECTURES {
        let model = load(architecture, |_| ());
        let mut scheduler = Scheduler::new(&model).unwrap();
        let mut fed = Vec::new();
        for contract in 2..6 {
            work(&mut scheduler, &[ask(&(filler(1, 400) + &filler(contract, 200)), 1, 1)]);
            fed.push(scheduler.cache().work().tokens);
        }
        assert!(fed[3] - fed[2] < 260, "{architecture}: {fed:?}");
    }
}

#[test]
fn drafts_change_no_answer() {
    let words: Vec<String> = (0..10).map(|n| format!("{}{n}", filler(1, 20))).collect();
    let schema = json!({"type": "array", "items": {"enum": words}, "minItems": 6, "maxItems": 6});
    let request = Request { shape: Shape::Json(schema), ..ask("List.", 1, 400) };
    for architecture in ["gemma3", "deepseek2"] {
        let [(with, fed_with), (without, fed_without)] = [false, true].map(|no_drafts| {
            let model = load(architecture, |load| load.trial.no_drafts = no_drafts);
            let mut scheduler = Scheduler::new(&model).unwrap();
            let reply = work(&mut scheduler, &[request.clone(), request.clone()]).remove(0);
            (reply.text, scheduler.cache().work().tokens)
        });
        assert_eq!(with, without, "{architecture}");
        assert!(fed_with > fed_without, "{architecture} never guessed wrong");
    }
}

#[test]
fn the_cache_grows_to_a_long_prompt() {
    let model = load("jamba", |_| ());
    let mut scheduler = Scheduler::new(&model).unwrap();
    let before = scheduler.cache().capacity();
    let replies = work(&mut scheduler, &[ask("short", 1, 2), ask(&filler(1, before + 10), 1, 2)]);
    assert!(scheduler.cache().capacity() > before);
    assert!(replies.iter().all(|reply| reply.outcome.timings.tokens > 0), "{replies:?}");
}

#[test]
fn answers_that_outgrow_the_cache_take_turns() {
    let model = load("granitehybrid", |load| load.trial = FULL_LENGTH);
    let mut scheduler = Scheduler::new(&model).unwrap();
    let length = scheduler.cache().capacity() as u32 / 5 + 10;
    let requests: Vec<_> = (1..=5).map(|seed| ask(&filler(1, 60), seed, length)).collect();
    for reply in work(&mut scheduler, &requests) {
        assert_eq!(reply.outcome.ending, Ending::Truncated);
        assert_eq!(reply.outcome.timings.tokens, length);
    }
    assert!(scheduler.cache().work().tokens > 6 * length as usize - 200, "nobody had to wait");
}

#[test]
fn a_cancel_costs_no_further_batch_and_followers_go_on() {
    let model = load("jamba", |load| load.trial = FULL_LENGTH);
    let request = ask(&filler(1, 1000), 1, 4);
    let mut scheduler = Scheduler::new(&model).unwrap();
    for id in 0..2 {
        scheduler.submit(RequestId(id), &request);
    }
    scheduler.admit().unwrap();
    scheduler.step().unwrap();
    scheduler.cancel(RequestId(0));
    scheduler.admit().unwrap();
    let total = model.tokens(&request.prompt, false).unwrap().len() as u32;
    let read = Event::Reading { done: 2 * model.batch() as u32, total };
    assert_eq!(scheduler.step().unwrap(), [(RequestId(1), read)]);
    scheduler.cancel(RequestId(1));
    assert!(scheduler.is_idle());
}
