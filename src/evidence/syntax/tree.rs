//! What is kept of a Solidity file.

use std::{ops::Range, sync::Arc};

use crate::domain::Span;

pub type Name = Arc<str>;

#[derive(Debug, Default)]
pub struct Unit {
    /// The oldest compiler that its pragmas allow, as `8` for 0.8.
    pub oldest_compiler: Option<u32>,
    pub imports: Vec<Import>,
    /// The first holds what stands outside every contract.
    pub definitions: Vec<Definition>,
}

#[derive(Debug)]
pub struct Import {
    pub path: String,
    /// `(B, A)` for `import {A as B}`.
    pub aliases: Vec<(Name, Name)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DefinitionKind {
    #[default]
    File,
    Contract,
    Abstract,
    Interface,
    Library,
}

#[derive(Debug, Default)]
pub struct Definition {
    pub name: Name,
    pub kind: DefinitionKind,
    pub span: Option<Span>,
    pub parents: Vec<Invocation>,
    pub variables: Vec<StateVariable>,
    pub functions: Vec<Function>,
    pub records: Vec<Record>,
    /// Enums and user-defined value types.
    pub scalars: Vec<Name>,
    /// Events and errors.
    pub signals: Vec<Name>,
    /// The libraries and functions of its `using` directives.
    pub attached: Vec<Name>,
    /// A line outside its functions that could not be parsed.
    pub damage: Option<u32>,
}

/// A struct.
#[derive(Debug)]
pub struct Record {
    pub name: Name,
    pub span: Span,
    pub fields: Vec<Variable>,
}

#[derive(Debug)]
pub struct StateVariable {
    pub variable: Variable,
    pub span: Span,
    pub constant: bool,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty where it has none.
    pub name: Name,
    pub ty: Type,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Unstated,
    Storage,
    Memory,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    /// `var`, a function type, or anything that could not be worked out.
    #[default]
    Unknown,
    Bool,
    Address,
    Integer {
        bits: u16,
        signed: bool,
    },
    /// `bytes1` to `bytes32`.
    Word,
    /// `bytes` and `string`.
    Bytes,
    /// A contract, struct or enum, by the last part of its name.
    Named(Name),
    Mapping(Arc<Type>),
    Array {
        of: Arc<Type>,
        dynamic: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Function,
    Constructor,
    /// `fallback`, `receive`, or the function with no name.
    Fallback,
    Modifier,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub kind: FunctionKind,
    pub span: Span,
    pub tokens: Range<usize>,
    /// `public` or `external`, or unstated.
    pub exposed: bool,
    pub private: bool,
    /// `view`, `pure` or `constant`.
    pub read_only: bool,
    pub payable: bool,
    pub parameters: Vec<Variable>,
    pub results: Vec<Variable>,
    pub modifiers: Vec<Invocation>,
    pub body: Option<Vec<Statement>>,
    /// A line of it that could not be parsed.
    pub damage: Option<u32>,
}

/// A modifier or a parent, with its arguments.
#[derive(Debug)]
pub struct Invocation {
    pub name: Name,
    pub line: u32,
    pub arguments: Vec<Expr>,
}

#[derive(Debug)]
pub enum Statement {
    Block {
        unchecked: bool,
        body: Vec<Statement>,
    },
    Expr(Expr),
    Declare {
        line: u32,
        variables: Vec<Option<Variable>>,
        value: Option<Expr>,
    },
    If {
        condition: Expr,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Loop {
        line: u32,
        condition: Option<Expr>,
        /// `do … while`
        tests_last: bool,
        step: Option<Expr>,
        body: Box<Statement>,
    },
    Try {
        call: Expr,
        results: Vec<Variable>,
        then: Box<Statement>,
        catches: Vec<Statement>,
    },
    Return {
        value: Option<Expr>,
    },
    Emit {
        arguments: Vec<Expr>,
    },
    Revert,
    /// `break` or `continue`.
    Jump,
    /// A modifier's `_`.
    Placeholder,
    Assembly(Box<Assembly>),
    Unparsed {
        line: u32,
    },
}

/// A block of inline assembly, as the words in it.
#[derive(Debug, Default)]
pub struct Assembly {
    pub line: u32,
    /// The opcodes and functions that it calls.
    pub called: Vec<Name>,
    /// Its other words, less its own variables and the keywords of its branches.
    pub named: Vec<Name>,
    /// Those of them that it assigns to.
    pub assigned: Vec<Name>,
    /// The target and the amount of its first `call`, each as its first token.
    pub call: Option<[Name; 2]>,
    /// The function of ERC-20 whose selector it spells out.
    pub selector: Option<&'static str>,
    /// Whether it reverts outside any branch.
    pub reverts: bool,
}

#[derive(Debug)]
pub struct Expr {
    pub line: u32,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Name(Name),
    /// With its unit applied. Only its magnitude matters, and whether it equals another.
    Number(f64),
    Bool(bool),
    Text(Name),
    /// An elementary type, which stands before a conversion.
    Type(Type),
    New(Type),
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Option<Box<Expr>>),
    Call(Box<Expr>, Vec<Argument>),
    /// `f{value: v}`
    Options(Box<Expr>, Vec<Argument>),
    Not(Box<Expr>),
    /// `-x` and `~x`.
    Invert(Box<Expr>),
    Delete(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// `=`, or with an operator `+=` and the like. `x++` is `x += 1`.
    Assign(Option<Operator>, Box<Expr>, Box<Expr>),
    Choice(Box<Expr>, Box<Expr>, Box<Expr>),
    Tuple(Vec<Option<Expr>>),
    Unparsed,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// `|` and `^`.
    Merge,
    Mask,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Type {
    /// The name of the type that it is, or holds.
    pub fn element(&self) -> Option<&Name> {
        match self {
            Self::Named(name) => Some(name),
            Self::Mapping(of) | Self::Array { of, .. } => of.element(),
            _ => None,
        }
    }
}
