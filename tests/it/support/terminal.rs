//! The real binary in an emulated terminal.
