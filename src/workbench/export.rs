//! Writing a session out.
