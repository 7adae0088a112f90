//! A contract's functions, and how a claim is placed among them.

mod passage;
mod quote;
mod vyper;

use std::{collections::HashMap, ops::Range, sync::Arc, sync::OnceLock};

use super::syntax::{self, Unit, tokens::Tokens};
use crate::domain::{Anchor, Contract, Language, Place, Span, digest};

#[derive(Debug)]
pub struct Outline {
    pub(super) tokens: Tokens,
    pub(super) language: Language,
    lines: u32,
    functions: Vec<Function>,
    anchors: OnceLock<Vec<Anchor>>,
    whole: OnceLock<Arc<str>>,
    searchable: OnceLock<quote::Searchable>,
}

/// A function, modifier or constructor that has a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// `Contract.function`; the name alone outside a contract.
    pub qualified: Arc<str>,
    /// For those that have none: `constructor`, `fallback` or `receive`.
    pub name: Arc<str>,
    pub span: Span,
    tokens: Range<usize>,
}

impl Outline {
    pub fn of(contract: &Contract) -> Self {
        Self::with_tree(contract).0
    }

    /// The tree is several times the size of the outline, so it is not kept in it.
    pub(super) fn with_tree(contract: &Contract) -> (Self, Unit) {
        let language = contract.language();
        let tokens = Tokens::of(contract.text.clone(), language);
        let (functions, unit) = match language {
            Language::Vyper => (vyper::functions(&tokens), Unit::default()),
            Language::Solidity => {
                let unit = syntax::parse(&tokens);
                (functions(&unit), unit)
            }
        };
        let outline = Self {
            tokens,
            language,
            lines: contract.text.lines().count() as u32,
            functions,
            anchors: OnceLock::new(),
            whole: OnceLock::new(),
            searchable: OnceLock::new(),
        };
        (outline, unit)
    }

    /// In the order of the file.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub fn function_at(&self, line: u32) -> Option<&Function> {
        self.index_at(line).map(|index| &self.functions[index])
    }

    /// The place of these lines, the main ones first. Lines that the file lacks are dropped.
    pub fn place(&self, mut lines: Vec<Span>) -> Place {
        lines.retain(|span| span.first <= self.lines && span.last >= 1);
        for span in &mut lines {
            *span = Span::new(span.first.max(1), span.last.min(self.lines));
        }
        let main = lines.first().map(|&span| self.tokens.within(span)).unwrap_or_default();
        // A span that starts in the comment above a function is about that function.
        let line = if main.is_empty() {
            lines.first().map(|span| span.first)
        } else {
            Some(self.tokens.line(main.start))
        };
        let anchor = match line.and_then(|line| self.index_at(line)) {
            Some(index) => self.anchors()[index].clone(),
            None if main.is_empty() => self.whole_file(),
            None => self.declarations(main),
        };
        Place { lines, anchor }
    }

    /// The place of `withdraw`, `Vault.withdraw` or `function withdraw(uint)`. Of several, the last,
    /// since a contract follows those that it overrides.
    pub fn place_function(&self, name: &str) -> Option<Place> {
        self.named(name).last().map(|&index| self.whole_function(index))
    }

    fn named(&self, name: &str) -> Vec<usize> {
        let head = name.split('(').next().unwrap_or_default().replace("::", ".");
        let mut words = head.split(|c: char| c.is_whitespace() || "`'\"*".contains(c));
        let name = match words.find(|word| !matches!(*word, "" | "function" | "modifier" | "def")) {
            Some(name) => name,
            None if name.contains('(') => "fallback",
            None => return Vec::new(),
        };
        let bare = name.rsplit('.').next().unwrap_or(name);
        let tests: [&dyn Fn(&Function) -> bool; 3] = [
            &|function| *function.qualified == *name,
            &|function| *function.name == *bare,
            &|function| function.name.eq_ignore_ascii_case(bare),
        ];
        let passing = |test: &dyn Fn(&Function) -> bool| -> Vec<usize> {
            (0..self.functions.len()).filter(|&index| test(&self.functions[index])).collect()
        };
        tests.into_iter().map(passing).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn whole_function(&self, index: usize) -> Place {
        Place { lines: vec![self.functions[index].span], anchor: self.anchors()[index].clone() }
    }

    fn index_at(&self, line: u32) -> Option<usize> {
        let index = self.functions.partition_point(|function| function.span.last < line);
        self.functions.get(index).filter(|function| function.span.contains(line)).map(|_| index)
    }

    fn digest(&self, range: Range<usize>) -> Arc<str> {
        digest(self.tokens.texts(range)).into()
    }

    fn anchors(&self) -> &[Anchor] {
        self.anchors.get_or_init(|| {
            let mut seen = HashMap::new();
            let anchor = |function: &Function| {
                let code = self.digest(function.tokens.clone());
                let equals = seen.entry((function.qualified.clone(), code.clone())).or_insert(0);
                *equals += 1;
                Anchor { function: Some(function.qualified.clone()), code, ordinal: *equals - 1 }
            };
            self.functions.iter().map(anchor).collect()
        })
    }

    fn whole_file(&self) -> Anchor {
        let code = self.whole.get_or_init(|| self.digest(0..self.tokens.count()));
        Anchor { function: None, code: code.clone(), ordinal: 0 }
    }

    /// Tokens outside any function, widened to whole declarations so that line breaks do not matter.
    fn declarations(&self, mut range: Range<usize>) -> Anchor {
        let ends = |index: usize| {
            self.language == Language::Vyper
                || matches!(self.tokens.text(index), ";" | "{" | "}" | "")
        };
        while range.start > 0 && !ends(range.start - 1) {
            range.start -= 1;
        }
        while !ends(range.end - 1) {
            range.end += 1;
        }
        let wanted: Vec<_> = self.tokens.texts(range.clone()).collect();
        let earlier = self.occurrences(&wanted).take_while(|found| found.start < range.start);
        let ordinal = earlier.count() as u32;
        Anchor { function: None, code: self.digest(range), ordinal }
    }
}

fn functions(unit: &Unit) -> Vec<Function> {
    let mut all = Vec::new();
    for owner in &unit.definitions {
        for function in owner.functions.iter().filter(|function| function.body.is_some()) {
            all.push(Function {
                qualified: match &*owner.name {
                    "" => function.name.clone(),
                    owner => format!("{owner}.{}", function.name).into(),
                },
                name: function.name.clone(),
                span: function.span,
                tokens: function.tokens.clone(),
            });
        }
    }
    all.sort_by_key(|function| function.tokens.start);
    all
}
