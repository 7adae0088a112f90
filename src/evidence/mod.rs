//! Facts about code, and a rule for each class.
