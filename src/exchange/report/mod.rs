//! The report that an auditor hands in.
