//! `include_dir!` does not notice when a built-in file is added or changed.

fn main() {
    for folder in ["prompts", "themes", "sessions"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
