//! What one contract's code says of each class.

use std::sync::Arc;

use super::Outline;
use crate::domain::{Class, Evidence, Finding, Grade, Place, Severity, Span, Taxonomy};

#[derive(Debug)]
pub struct Examination {
    outline: Arc<Outline>,
}

/// A place where a rule finds its class supported or possible. A function has at most one a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub grade: Grade,
    /// Ascending.
    pub lines: Vec<u32>,
    pub reason: String,
    pub place: Place,
    pub severity: Severity,
}

/// A function, with what is needed to read it alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// `Contract.function`.
    pub function: Arc<str>,
    pub span: Span,
    /// The state, structs and modifiers that it touches, ascending.
    pub needs: Vec<Span>,
}

impl Site {
    pub fn evidence(&self) -> Evidence {
        Evidence { grade: self.grade, lines: self.lines.clone(), reason: self.reason.clone() }
    }

    /// The site as a claim of its class.
    pub fn finding(&self, class: &Class) -> Finding {
        let (id, place) = (Some(class.id.clone()), self.place.clone());
        let finding = Finding::new(id, class.short(), place, &self.reason);
        Finding { severity: Some(self.severity), ..finding }
    }
}

impl Examination {
    pub(super) fn new(outline: Arc<Outline>) -> Self {
        Self { outline }
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The evidence that a class is present anywhere in the contract.
    pub fn class(&self, _: &Class) -> Evidence {
        no_rule()
    }

    /// Supported sites first, then in the order of the file.
    pub fn sites(&self, _: &Class) -> &[Site] {
        &[]
    }

    /// The evidence for one claim, at its own place.
    pub fn finding(&self, finding: &Finding, taxonomy: &Taxonomy) -> Evidence {
        let class = finding.class.as_ref().and_then(|id| taxonomy.class(id));
        class.map_or_else(no_rule, |class| self.class(class))
    }

    /// Whether the code that a finding quotes is in the file; `None` if it quotes none.
    pub fn quote_holds(&self, finding: &Finding) -> Option<bool> {
        let quote = finding.quote.as_deref().filter(|quote| !quote.trim().is_empty());
        quote.map(|quote| self.outline.holds_quote(quote))
    }

    /// Whether the grounded view leaves a system's claim of this class standing.
    pub fn keeps(&self, class: &Class) -> bool {
        self.class(class).grade != Grade::Refuted
    }

    pub fn slices(&self) -> Vec<Slice> {
        let slice = |function: &super::Function| Slice {
            function: function.qualified.clone(),
            span: function.span,
            needs: Vec::new(),
        };
        self.outline.functions().iter().map(slice).collect()
    }
}

fn no_rule() -> Evidence {
    let reason = "no rule examines this kind of claim".into();
    Evidence { grade: Grade::Possible, lines: Vec::new(), reason }
}
