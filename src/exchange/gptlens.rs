//! GPTLens's log folders.
