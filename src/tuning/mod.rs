//! Training data and adapters.
