//! Checking an analyzer against a person.
