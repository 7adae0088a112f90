//! What a model may see of a contract.

use std::sync::Arc;

use crate::domain::{Contract, lexer};

/// A text for a prompt, and where its lines stand in the file. It never holds the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    pub text: Arc<str>,
    /// The file's number for each line of the text, ascending.
    lines: Vec<u32>,
}

impl View {
    /// The file as it is.
    pub fn whole(contract: &Contract) -> Self {
        let lines = (1..).zip(contract.text.lines()).map(|(number, _)| number).collect();
        Self { text: contract.text.clone(), lines }
    }

    /// Without comments, and without blank lines, which would show where the comments stood.
    pub fn bare(contract: &Contract) -> Self {
        let code = lexer::without_comments(&contract.text, contract.language());
        let (mut text, mut lines) = (String::with_capacity(code.len()), Vec::new());
        for (number, line) in (1..).zip(code.lines().map(str::trim_end)) {
            if !line.is_empty() {
                text.extend([line, "\n"]);
                lines.push(number);
            }
        }
        Self { text: text.into(), lines }
    }

    /// The file's number for a line of the text. Both count from 1.
    pub fn file_line(&self, prompt_line: u32) -> Option<u32> {
        self.lines.get(prompt_line.checked_sub(1)? as usize).copied()
    }

    /// The other way round. `None` for a line that was removed.
    pub fn prompt_line(&self, file_line: u32) -> Option<u32> {
        self.lines.binary_search(&file_line).ok().map(|at| at as u32 + 1)
    }

    /// The text's lines, each with its number in the file.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        self.lines.iter().copied().zip(self.text.lines())
    }
}
