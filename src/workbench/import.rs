//! Bringing files into a session.
