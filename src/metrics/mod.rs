//! Arithmetic over verdicts and labels. Nothing here does I/O.
