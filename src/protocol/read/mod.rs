//! Readers of what models write.
