//! Expressions and types, read from their tokens.
//!
//! The grammar finds where an expression starts and ends, but gives `.`, `[]` and `?:` no
//! precedence: it can read `a + b.c` as `(a + b).c`. So the inside is read here.

use std::{ops::Range, sync::Arc};

use super::{
    Argument, Expr, ExprKind, MAX_DEPTH, Name, Operator, Type,
    tokens::{Kind, Tokens},
};

pub fn expression(tokens: &Tokens, range: Range<usize>) -> Expr {
    let mut reader = Reader::new(tokens, range.clone());
    let whole = reader.binary(0).filter(|_| reader.at == range.end);
    whole.unwrap_or(Expr { line: tokens.line(range.start), kind: ExprKind::Unparsed })
}

/// The arguments in the first pair of parentheses in `range`.
pub fn arguments(tokens: &Tokens, mut range: Range<usize>) -> Vec<Expr> {
    let end = range.end;
    let Some(open) = range.find(|&index| tokens.text(index) == "(") else { return Vec::new() };
    match Reader::new(tokens, open + 1..end).arguments() {
        Some(arguments) => arguments.into_iter().map(|argument| argument.value).collect(),
        None => vec![Expr { line: tokens.line(open), kind: ExprKind::Unparsed }],
    }
}

pub fn type_of(tokens: &Tokens, range: Range<usize>) -> Type {
    Reader::new(tokens, range).ty().unwrap_or_default()
}

struct Reader<'a> {
    tokens: &'a Tokens,
    at: usize,
    end: usize,
    /// An upper bound on the depth of the tree being built, which later walks recurse over.
    depth: usize,
}

const ASSIGNMENT: u8 = 1;
const PREFIX: u8 = 13;

impl<'a> Reader<'a> {
    fn new(tokens: &'a Tokens, range: Range<usize>) -> Self {
        Self { tokens, at: range.start, end: range.end, depth: 0 }
    }

    fn peek(&self) -> &'a str {
        if self.at < self.end { self.tokens.text(self.at) } else { "" }
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.at += 1;
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then_some(())
    }

    /// Reads operators that bind at least as tightly as `weakest`.
    fn binary(&mut self, weakest: u8) -> Option<Expr> {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.prefix()?;
        while let Some(strength) = strength(self.peek()).filter(|&strength| strength >= weakest) {
            self.descend()?;
            left = self.infix(left, strength)?;
        }
        self.depth = depth;
        Some(left)
    }

    fn infix(&mut self, left: Expr, strength: u8) -> Option<Expr> {
        let (line, left) = (left.line, Box::new(left));
        let token = self.next();
        let kind = if token == "?" {
            let then = self.binary(0)?;
            self.expect(":")?;
            ExprKind::Choice(left, then.into(), self.binary(ASSIGNMENT)?.into())
        } else if strength == ASSIGNMENT {
            let operator = operator(&token[..token.len() - 1]).map(|(operator, _)| operator);
            ExprKind::Assign(operator, left, self.binary(ASSIGNMENT)?.into())
        } else {
            ExprKind::Binary(operator(token)?.0, left, self.binary(strength + 1)?.into())
        };
        Some(Expr { line, kind })
    }

    fn prefix(&mut self) -> Option<Expr> {
        let (line, token) = (self.tokens.line(self.at), self.peek());
        if !matches!(token, "!" | "-" | "~" | "+" | "delete" | "++" | "--") {
            return self.postfix();
        }
        self.at += 1;
        let operand = self.binary(PREFIX)?;
        let kind = match token {
            "+" => return Some(operand),
            "!" => ExprKind::Not(operand.into()),
            "delete" => ExprKind::Delete(operand.into()),
            "++" | "--" => step(token, operand),
            _ => ExprKind::Invert(operand.into()),
        };
        Some(Expr { line, kind })
    }

    fn postfix(&mut self) -> Option<Expr> {
        let line = self.tokens.line(self.at);
        let mut left = Expr { line, kind: self.primary()? };
        while matches!(self.peek(), "." | "[" | "(" | "{" | "++" | "--") {
            self.descend()?;
            let kind = match self.next() {
                "." => ExprKind::Member(left.into(), self.next().into()),
                "[" => ExprKind::Index(left.into(), self.index()?),
                "(" => ExprKind::Call(left.into(), self.arguments()?),
                "{" => ExprKind::Options(left.into(), self.named_arguments()?),
                token => step(token, left),
            };
            left = Expr { line, kind };
        }
        Some(left)
    }

    /// A slice is kept as its start.
    fn index(&mut self) -> Option<Option<Box<Expr>>> {
        let start = if matches!(self.peek(), "]" | ":") { None } else { Some(self.binary(0)?) };
        if self.eat(":") && self.peek() != "]" {
            self.binary(0)?;
        }
        self.expect("]").map(|()| start.map(Box::new))
    }

    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn arguments(&mut self) -> Option<Vec<Argument>> {
        if self.eat("{") {
            let named = self.named_arguments()?;
            return self.expect(")").map(|()| named);
        }
        self.list(")", |reader| Some(Argument { name: None, value: reader.binary(0)? }))
    }

    fn named_arguments(&mut self) -> Option<Vec<Argument>> {
        let named = self.list("}", |reader| {
            if reader.peek() == "}" {
                return Some(None);
            }
            let name = Some(reader.next().into());
            reader.expect(":")?;
            Some(Some(Argument { name, value: reader.binary(0)? }))
        });
        Some(named?.into_iter().flatten().collect())
    }

    fn primary(&mut self) -> Option<ExprKind> {
        let kind = self.tokens.kind(self.at)?;
        Some(match (kind, self.next()) {
            (_, "") => return None,
            (_, "(") => self.tuple(")")?,
            (_, "[") => self.tuple("]")?,
            (_, "new") => ExprKind::New(self.ty()?),
            (_, "payable") => ExprKind::Type(Type::Address),
            (_, truth @ ("true" | "false")) => ExprKind::Bool(truth == "true"),
            (_, "hex" | "unicode") if self.at_text() => return self.primary(),
            (Kind::Text, text) => {
                while self.at_text() {
                    self.at += 1;
                }
                ExprKind::Text(text.trim_matches(['"', '\'']).into())
            }
            (Kind::Number, digits) => ExprKind::Number(number(digits) * self.unit()),
            (Kind::Word, word) => match elementary(word) {
                Some(ty) => ExprKind::Type(ty),
                None => ExprKind::Name(word.into()),
            },
            (Kind::Mark | Kind::Comment | Kind::Blank, _) => return None,
        })
    }

    fn at_text(&self) -> bool {
        self.at < self.end && self.tokens.kind(self.at) == Some(Kind::Text)
    }

    fn tuple(&mut self, close: &str) -> Option<ExprKind> {
        let mut items = self.list(close, |reader| match reader.peek() {
            "," | ")" => Some(None),
            _ => reader.binary(0).map(Some),
        })?;
        match items.len() {
            1 if close == ")" => Some(items.pop()??.kind),
            _ => Some(ExprKind::Tuple(items)),
        }
    }

    fn unit(&mut self) -> f64 {
        let factor = match self.peek() {
            "wei" | "seconds" => 1.0,
            "gwei" => 1e9,
            "szabo" => 1e12,
            "finney" => 1e15,
            "ether" => 1e18,
            "minutes" => 60.0,
            "hours" => 3600.0,
            "days" => 86_400.0,
            "weeks" => 604_800.0,
            "years" => 31_536_000.0,
            _ => return 1.0,
        };
        self.at += 1;
        factor
    }

    fn ty(&mut self) -> Option<Type> {
        self.descend()?;
        let mut ty = match self.next() {
            "function" | "var" => return Some(Type::Unknown),
            "mapping" => self.mapping()?,
            word => elementary(word).unwrap_or_else(|| Type::Named(self.last_part(word))),
        };
        self.eat("payable");
        while self.eat("[") {
            self.descend()?;
            ty = Type::Array { of: Arc::new(ty), dynamic: self.index()?.is_none() };
        }
        Some(ty)
    }

    fn mapping(&mut self) -> Option<Type> {
        let end = self.tokens.past_group(self.at);
        while !matches!(self.next(), "=>" | "") {}
        let value = self.ty()?;
        self.at = end;
        Some(Type::Mapping(value.into()))
    }

    fn last_part(&mut self, mut word: &'a str) -> Name {
        while self.eat(".") {
            word = self.next();
        }
        word.into()
    }
}

fn step(token: &str, operand: Expr) -> ExprKind {
    let one = Expr { line: operand.line, kind: ExprKind::Number(1.0) };
    let operator = if token == "++" { Operator::Add } else { Operator::Subtract };
    ExprKind::Assign(Some(operator), operand.into(), one.into())
}

fn strength(token: &str) -> Option<u8> {
    match token {
        "?" | "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
            Some(ASSIGNMENT)
        }
        _ => operator(token).map(|(_, strength)| strength),
    }
}

fn operator(token: &str) -> Option<(Operator, u8)> {
    Some(match token {
        "||" => (Operator::Or, 2),
        "&&" => (Operator::And, 3),
        "==" => (Operator::Equal, 4),
        "!=" => (Operator::Unequal, 4),
        "<" => (Operator::Less, 5),
        "<=" => (Operator::AtMost, 5),
        ">" => (Operator::Greater, 5),
        ">=" => (Operator::AtLeast, 5),
        "|" => (Operator::Merge, 6),
        "^" => (Operator::Merge, 7),
        "&" => (Operator::Mask, 8),
        "<<" => (Operator::ShiftLeft, 9),
        ">>" => (Operator::ShiftRight, 9),
        "+" => (Operator::Add, 10),
        "-" => (Operator::Subtract, 10),
        "*" => (Operator::Multiply, 11),
        "/" => (Operator::Divide, 11),
        "%" => (Operator::Remainder, 11),
        "**" => (Operator::Power, 12),
        _ => return None,
    })
}

fn elementary(word: &str) -> Option<Type> {
    let sized = |prefix: &str| match word.strip_prefix(prefix)? {
        "" => Some(256),
        digits => digits.parse::<u16>().ok(),
    };
    match word {
        "bool" => Some(Type::Bool),
        "address" => Some(Type::Address),
        "bytes" | "string" => Some(Type::Bytes),
        "byte" => Some(Type::Word),
        _ => (sized("uint").map(|bits| Type::Integer { bits, signed: false }))
            .or_else(|| sized("int").map(|bits| Type::Integer { bits, signed: true }))
            .or_else(|| sized("bytes").map(|_| Type::Word)),
    }
}

fn number(digits: &str) -> f64 {
    let digits = digits.replace('_', "").to_ascii_lowercase();
    match digits.strip_prefix("0x") {
        Some(hex) => {
            let digits = hex.chars().filter_map(|digit| digit.to_digit(16));
            digits.fold(0.0, |sum, digit| sum * 16.0 + f64::from(digit))
        }
        None => digits.parse().unwrap_or(1.0),
    }
}
