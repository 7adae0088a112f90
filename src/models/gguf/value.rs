//! Metadata values, and the kinds of tensor data.

/// Narrower numbers are widened on reading.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Written in 32 bits, as llama.cpp wants its counts.
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Flag(bool),
    Text(String),
    List(Vec<Value>),
    /// The length of a list too long to be worth keeping, such as a vocabulary.
    Skipped(u64),
}

impl Value {
    pub fn as_u64(&self) -> Option<u64> {
        match *self {
            Self::Unsigned(n) => Some(n),
            Self::Signed(n) => n.try_into().ok(),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Float(n) => Some(n),
            _ => self.as_u64().map(|n| n as f64),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    /// How many items a list has, kept or not.
    pub fn count(&self) -> Option<u64> {
        match self {
            Self::Skipped(count) => Some(*count),
            _ => self.as_list().map(|items| items.len() as u64),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// A `ggml_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind(pub u32);

/// Id, name, elements in a block, bytes in a block.
#[rustfmt::skip]
const KINDS: &[(u32, &str, u64, u64)] = &[
    (0, "F32", 1, 4), (1, "F16", 1, 2), (2, "Q4_0", 32, 18), (3, "Q4_1", 32, 20),
    (6, "Q5_0", 32, 22), (7, "Q5_1", 32, 24), (8, "Q8_0", 32, 34), (10, "Q2_K", 256, 84),
    (11, "Q3_K", 256, 110), (12, "Q4_K", 256, 144), (13, "Q5_K", 256, 176), (14, "Q6_K", 256, 210),
    (16, "IQ2_XXS", 256, 66), (17, "IQ2_XS", 256, 74), (18, "IQ3_XXS", 256, 98),
    (19, "IQ1_S", 256, 50), (20, "IQ4_NL", 32, 18), (21, "IQ3_S", 256, 110), (22, "IQ2_S", 256, 82),
    (23, "IQ4_XS", 256, 136), (24, "I8", 1, 1), (25, "I16", 1, 2), (26, "I32", 1, 4),
    (27, "I64", 1, 8), (28, "F64", 1, 8), (29, "IQ1_M", 256, 56), (30, "BF16", 1, 2),
    (34, "TQ1_0", 256, 54), (35, "TQ2_0", 256, 66), (39, "MXFP4", 32, 17),
];

impl Kind {
    pub const F32: Self = Self(0);
    pub const F16: Self = Self(1);
    pub const Q8_0: Self = Self(8);

    fn row(self) -> Option<&'static (u32, &'static str, u64, u64)> {
        KINDS.iter().find(|row| row.0 == self.0)
    }

    pub fn name(self) -> &'static str {
        self.row().map_or("unknown", |row| row.1)
    }

    /// 0 for a kind newer than this table, which llama.cpp may still know.
    pub fn bytes(self, elements: u64) -> u64 {
        self.row().map_or(0, |&(_, _, block, bytes)| (elements / block).saturating_mul(bytes))
    }
}
