//! Thinking tags and replays.

use solscope::{
    domain::{Ending, Step, Timings},
    engine::{self, Thinking},
};

use super::Reply;

#[test]
fn thinking_is_split_off_wherever_the_stream_is_cut() {
    for (text, thinking, answer) in [
        ("<think>Reentrancy: 1</think>Reentrancy: 0", "Reentrancy: 1", "Reentrancy: 0"),
        ("\n<think>a < b </thin</think>\n\né", "a < b </thin", "é"),
        ("<think>never ends</th", "never ends</th", ""),
        ("It prints <think>x</think>.", "", "It prints <think>x</think>."),
        (" <thin", "", " <thin"),
    ] {
        assert_eq!(Thinking::split(text), (thinking.into(), answer.into()));
        let (mut splitter, mut reply) = (Thinking::new(), Reply::default());
        let events: Vec<_> = text.chars().flat_map(|c| splitter.push(&c.to_string())).collect();
        events.into_iter().chain(splitter.finish()).for_each(|event| reply.take(event));
        assert_eq!((&reply.thinking[..], &reply.text[..]), (thinking, answer));
    }
}

#[test]
fn a_replay_gives_the_step_as_it_was_recorded() {
    let timings = Timings { prompt_tokens: 90, tokens: 7, first_token_ms: 5, total_ms: 20 };
    for timings in [Some(timings), None] {
        let step = Step {
            thinking: "Hm. ".into(),
            text: "½ of  it\nloops".into(),
            ending: Ending::Looped,
            timings,
            ..Step::default()
        };
        let reply = Reply::of(engine::replay(&step));
        assert_eq!((reply.thinking, reply.text), (step.thinking, step.text));
        assert_eq!(reply.outcome.ending, Ending::Looped);
        assert_eq!(reply.outcome.timings, timings.unwrap_or_default());
    }
}

#[test]
fn a_replay_of_an_hour_takes_seconds_and_reports_the_hour() {
    let timings =
        Timings { prompt_tokens: 90, tokens: 3, first_token_ms: 600_000, total_ms: 3_600_000 };
    let step = Step { text: "at long last".into(), timings: Some(timings), ..Step::default() };
    let started = std::time::Instant::now();
    assert_eq!(Reply::of(engine::replay(&step)).outcome.timings, timings);
    assert!((1..60).contains(&started.elapsed().as_secs()));
}
