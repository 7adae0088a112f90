//! The GGUF format. It is read here, not by llama.cpp, so that a bad file gets a reason
//! and looking at a model costs no load.

mod card;
mod names;
mod read;
mod value;
mod write;

use indexmap::IndexMap;

pub use names::{has_extension, is_model_file, part_names, parts, stem};
pub use value::{Kind, Value};
pub use write::write;

const MAGIC: &[u8; 4] = b"GGUF";
const ALIGNMENT: u64 = 32;

pub type Metadata = IndexMap<String, Value>;

/// All of a model but its weights.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub metadata: Metadata,
    /// Of every part.
    pub tensors: Vec<Tensor>,
    /// The size of every part's file.
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tensor {
    pub name: String,
    /// The dimension that runs along a row comes first.
    pub shape: Vec<u64>,
    pub kind: Kind,
    pub bytes: u64,
}

impl Tensor {
    pub fn new(name: impl Into<String>, shape: Vec<u64>, kind: Kind) -> Self {
        let mut tensor = Self { name: name.into(), shape, kind, bytes: 0 };
        tensor.bytes = kind.bytes(tensor.elements());
        tensor
    }

    pub fn elements(&self) -> u64 {
        self.shape.iter().fold(1, |product, &n| n.saturating_mul(product))
    }
}

impl Header {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.metadata.get(key)?.as_str()
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.metadata.get(key)?.as_u64()
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        match self.metadata.get(key)? {
            Value::Flag(flag) => Some(*flag),
            _ => None,
        }
    }

    pub fn architecture(&self) -> &str {
        self.text("general.architecture").unwrap_or("unknown")
    }

    /// A key under the architecture's own prefix, such as `block_count`.
    pub fn own(&self, key: &str) -> Option<&Value> {
        self.metadata.get(&format!("{}.{key}", self.architecture()))
    }

    pub fn tensor(&self, name: &str) -> Option<&Tensor> {
        self.tensors.iter().find(|tensor| tensor.name == name)
    }

    pub fn is_adapter(&self) -> bool {
        self.text("general.type") == Some("adapter")
    }

    /// Whether each half of each of the adapter's pairs fits a tensor of this model.
    pub fn check_adapter(&self, adapter: &Header) -> anyhow::Result<()> {
        anyhow::ensure!(adapter.is_adapter(), "it is a whole model");
        let (ours, theirs) = (self.architecture(), adapter.architecture());
        anyhow::ensure!(ours == theirs, "it was made for {theirs}, and the model is {ours}");
        for half in &adapter.tensors {
            let (name, side) = match half.name.rsplit_once(".lora_") {
                // The embedding's pair is stored the other way round.
                Some((name, side)) if name != "token_embd.weight" => {
                    (name, usize::from(side == "b"))
                }
                _ => continue,
            };
            let fits =
                self.tensor(name).is_some_and(|it| it.shape.get(side) == half.shape.get(side));
            anyhow::ensure!(fits, "it was made for a model of another size (at {name})");
        }
        Ok(())
    }
}
