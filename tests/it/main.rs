//! End-to-end tests of the real binary. They share one executable, so that they link once.
#![allow(clippy::unwrap_used, clippy::panic)]

mod commands;
mod corpus;
mod engine;
mod evidence;
mod faults;
mod layout;
mod models;
mod run;
mod scoring;
mod session;
mod support;
mod transcripts;
mod triage;
mod tuning;
mod validation;
