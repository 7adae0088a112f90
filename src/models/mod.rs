//! The catalogue, downloads, and GGUF files.
