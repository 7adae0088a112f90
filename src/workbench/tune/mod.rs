//! From labelled contracts to a tuned model.
