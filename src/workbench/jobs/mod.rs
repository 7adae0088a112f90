//! The queue of attempts, critiques and questions.
