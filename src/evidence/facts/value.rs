//! Values as terms over what a transaction starts with: its inputs, its block and the state.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::BitOr,
    rc::Rc,
};

use crate::evidence::syntax::{Name, Operator};

/// A term with more nodes keeps only what it was made from, so every walk over one is short.
const MAX_SIZE: usize = 96;

#[derive(Clone, Debug)]
pub struct Value(Rc<Node>);

#[derive(Debug)]
struct Node {
    head: Head,
    parts: Vec<Value>,
    identity: u64,
    size: usize,
    sources: Sources,
    globals: Sources,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// The bits of an `f64`.
    Number(u64),
    Bool(bool),
    /// A string or an enum's member.
    Symbol(Name),
    Global(Source),
    This,
    /// A parameter of the function that the transaction calls.
    Input {
        index: usize,
        bits: u16,
    },
    Slot(Slot),
    /// `[base, key]`
    Index,
    Field(Name),
    Balance,
    BlockHash,
    Hash,
    /// What the external call at this event gave back. Its parts are the target and the arguments.
    Outcome(usize),
    /// `>` and `>=` are turned round into `<` and `<=`.
    Binary(Operator),
    Not,
    /// One of its parts, by the branch taken.
    Either,
    /// A struct, or with no names a tuple.
    Record(Rc<[Name]>),
    /// Made somehow from its parts.
    Mix,
    /// A variable that a loop changes, with the value that it starts at.
    Varying(usize),
    Unknown(usize),
}

/// A state variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Declared {
        definition: usize,
        index: usize,
    },
    /// Reached by a storage pointer to no declared variable: named by its slot, or else its type.
    Pointed(Name),
}

/// What a value can be made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Sender,
    Origin,
    /// `msg.value`
    Payment,
    /// A parameter, or `msg.data`.
    Input,
    Timestamp,
    BlockNumber,
    /// A block's hash, difficulty, coinbase or gas limit.
    Entropy,
    /// What `ecrecover` gives.
    Signer,
    Balance,
    State,
    External,
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sources(u16);

impl Sources {
    pub fn has(self, source: Source) -> bool {
        self.0 & Self::from(source).0 != 0
    }

    pub fn any(self, sources: &[Source]) -> bool {
        sources.iter().any(|&source| self.has(source))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl From<Source> for Sources {
    fn from(source: Source) -> Self {
        Self(1 << source as u16)
    }
}

impl BitOr for Sources {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.0.identity == other.0.identity
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.identity.hash(hasher);
    }
}

impl From<Head> for Value {
    fn from(head: Head) -> Self {
        Self::new(head, Vec::new())
    }
}

impl Value {
    pub fn new(head: Head, mut parts: Vec<Value>) -> Self {
        let size = |parts: &[Value]| 1 + parts.iter().map(|part| part.0.size).sum::<usize>();
        if size(&parts) > MAX_SIZE {
            match head {
                // A place in storage stays one.
                Head::Index if parts[0].0.size < MAX_SIZE / 2 => parts[1] = roots(&parts[1..], 8),
                Head::Outcome(_) | Head::Hash | Head::BlockHash => parts = vec![roots(&parts, 24)],
                Head::Record(_) if parts.len() < MAX_SIZE => {
                    parts = parts.into_iter().map(|part| part.shortened(16)).collect();
                }
                _ => return roots(&parts, 24),
            }
        }
        let (identity, sources) = (identity(&head, &parts), sources(&head, &parts));
        let own = if let Head::Global(source) = head { source.into() } else { Sources::default() };
        let globals = parts.iter().fold(own, |all, part| all | part.globals());
        Self(Rc::new(Node { size: size(&parts), head, parts, identity, sources, globals }))
    }

    fn shortened(self, size: usize) -> Self {
        if self.0.size > size { roots(&[self], size / 2) } else { self }
    }

    pub fn number(number: f64) -> Self {
        Head::Number(number.to_bits()).into()
    }

    pub fn mix(parts: Vec<Value>) -> Self {
        Self::new(Head::Mix, parts)
    }

    pub fn field(&self, name: &Name) -> Self {
        if let (Head::Record(names), parts) = self.term()
            && let Some(part) =
                names.iter().position(|known| known == name).and_then(|at| parts.get(at))
        {
            return part.clone();
        }
        Self::new(Head::Field(name.clone()), vec![self.clone()])
    }

    pub fn term(&self) -> (&Head, &[Value]) {
        (&self.0.head, &self.0.parts)
    }

    /// Equal values have the same.
    pub fn identity(&self) -> u64 {
        self.0.identity
    }

    pub fn head(&self) -> &Head {
        &self.0.head
    }

    /// What flows into it. A key picks an entry, and does not flow into it.
    pub fn sources(&self) -> Sources {
        self.0.sources
    }

    pub fn is(&self, source: Source) -> bool {
        matches!(self.head(), &Head::Global(own) if own == source)
    }

    /// The globals anywhere in it, keys and arguments too.
    pub fn globals(&self) -> Sources {
        self.0.globals
    }

    pub fn is_caller(&self) -> bool {
        self.is(Source::Sender) || self.is(Source::Origin)
    }

    /// Whether it is a parameter of the transaction, as it came.
    pub fn is_input(&self) -> bool {
        matches!(self.head(), Head::Input { .. })
    }

    pub fn is_this(&self) -> bool {
        matches!(self.head(), Head::This)
    }

    pub fn as_number(&self) -> Option<f64> {
        match self.head() {
            Head::Number(bits) => Some(f64::from_bits(*bits)),
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.as_number() == Some(0.0) || matches!(self.head(), Head::Bool(false))
    }

    pub fn operands(&self, operator: Operator) -> Option<(&Value, &Value)> {
        match self.term() {
            (Head::Binary(found), [left, right]) if *found == operator => Some((left, right)),
            _ => None,
        }
    }

    /// It and everything within it, keys and arguments too.
    pub fn nodes(&self) -> impl Iterator<Item = &Value> {
        self.nodes_through(|_| true)
    }

    /// The same, not looking inside the nodes that `enter` turns down.
    pub fn nodes_through(&self, enter: fn(&Value) -> bool) -> impl Iterator<Item = &Value> {
        let (mut first, mut waiting) = (Some(self), Vec::new());
        std::iter::from_fn(move || {
            let node = first.take().or_else(|| waiting.pop())?;
            if enter(node) {
                waiting.extend(node.0.parts.iter().rev());
            }
            Some(node)
        })
    }

    pub fn mentions(&self, other: &Value) -> bool {
        self == other
            || self.0.size > other.0.size && self.0.parts.iter().any(|part| part.mentions(other))
    }

    pub fn mentions_caller(&self) -> bool {
        self.globals().any(&[Source::Sender, Source::Origin])
    }

    /// The state variable that it is a place in.
    pub fn slot(&self) -> Option<&Slot> {
        match self.term() {
            (Head::Slot(slot), _) => Some(slot),
            (Head::Index | Head::Field(_), [base, ..]) => base.slot(),
            _ => None,
        }
    }

    /// The keys on the way to a place, innermost first.
    pub fn keys(&self) -> impl Iterator<Item = &Value> {
        let bases = std::iter::successors(Some(self), |node| match node.term() {
            (Head::Index | Head::Field(_), [base, ..]) => Some(base),
            _ => None,
        });
        bases.filter(|node| *node.head() == Head::Index).filter_map(|node| node.0.parts.get(1))
    }

    /// Whether a place is the same for every account and item: no key leads to it.
    pub fn is_single(&self) -> bool {
        self.keys().next().is_none()
    }

    /// The places in storage that flow into it.
    pub fn places(&self) -> impl Iterator<Item = &Value> {
        let enter = |node: &Value| {
            node.slot().is_none() && !matches!(node.head(), Head::Outcome(_) | Head::Balance)
        };
        self.nodes_through(enter).filter(|node| node.slot().is_some())
    }

    /// Whether it differs from one round of a loop to the next.
    pub fn varies(&self) -> bool {
        self.nodes().any(|node| matches!(node.head(), Head::Varying(_)))
    }

    /// The function that it names, as `token.transfer.selector` and `"transfer(address,uint256)"` do.
    pub fn selected(&self) -> Option<&str> {
        match self.term() {
            (Head::Field(name), [function]) if &**name == "selector" => function.selected(),
            (Head::Field(name) | Head::Symbol(name), _) => name.split('(').next(),
            _ => None,
        }
    }

    pub fn is_length(&self) -> bool {
        matches!(self.head(), Head::Field(name) if &**name == "length")
    }
}

fn identity(head: &Head, parts: &[Value]) -> u64 {
    use Operator::{Add, Equal, Multiply, Unequal};
    let mut hasher = DefaultHasher::new();
    head.hash(&mut hasher);
    match (head, parts) {
        (Head::Binary(Add | Multiply | Equal | Unequal), [a, b]) => {
            a.0.identity.wrapping_add(b.0.identity).hash(&mut hasher);
        }
        _ => parts.hash(&mut hasher),
    }
    hasher.finish()
}

fn sources(head: &Head, parts: &[Value]) -> Sources {
    match (head, parts) {
        (Head::Global(source), _) => (*source).into(),
        (Head::Input { .. }, _) => Source::Input.into(),
        (Head::Slot(_), _) => Source::State.into(),
        (Head::Index, [base, _]) => base.sources(),
        (Head::Balance, _) => Source::Balance.into(),
        (Head::BlockHash, _) => Source::Entropy.into(),
        (Head::Outcome(_), _) => Source::External.into(),
        (Head::Unknown(_), _) => Source::Unknown.into(),
        _ => parts.iter().fold(Sources::default(), |all, part| all | part.sources()),
    }
}

/// A mix of at most `most` of the things that `parts` are made from.
fn roots(parts: &[Value], most: usize) -> Value {
    let mut found: Vec<Value> = Vec::new();
    let enter = |node: &Value| {
        node.slot().is_none()
            && !matches!(node.head(), Head::Outcome(_) | Head::BlockHash | Head::Balance)
    };
    for node in parts.iter().flat_map(|part| part.nodes_through(enter)) {
        let root = match node.slot() {
            Some(_) if node.0.size <= 3 => node.clone(),
            Some(slot) => Head::Slot(slot.clone()).into(),
            None if !enter(node) || node.0.parts.is_empty() => node.head().clone().into(),
            None => continue,
        };
        if !root.sources().is_empty() && !found.contains(&root) {
            // What does not fit is still known to be there.
            if found.len() + 1 == most {
                found.push(Head::Unknown(0).into());
                break;
            }
            found.push(root);
        }
    }
    Value::mix(found)
}
