//! Transcripts: one attempt a line.
