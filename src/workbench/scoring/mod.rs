//! Systems against a truth.
