//! Other tools' reports.
