//! Projects, datasets and explorers.
