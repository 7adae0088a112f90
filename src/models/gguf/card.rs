//! Family, parameters and quantisation, from the header alone.

use super::{Header, Tensor, Value};
use crate::domain::ModelCard;

/// `general.file_type`, where it says more than the tensors' own kind.
#[rustfmt::skip]
const MIXES: &[(u64, &str)] = &[
    (10, "Q2_K"), (11, "Q3_K_S"), (12, "Q3_K_M"), (13, "Q3_K_L"), (14, "Q4_K_S"), (15, "Q4_K_M"),
    (16, "Q5_K_S"), (17, "Q5_K_M"), (21, "Q2_K_S"), (22, "IQ3_XS"), (27, "IQ3_M"), (28, "IQ2_S"),
    (29, "IQ2_M"), (39, "NVFP4"), (40, "Q1_0"), (41, "Q2_0"),
];

impl Header {
    pub fn card(&self) -> ModelCard {
        ModelCard {
            architecture: self.architecture().into(),
            family: self.family().into(),
            parameters: self.tensors.iter().map(Tensor::elements).fold(0, u64::saturating_add),
            quantisation: self.quantisation().into(),
            bytes: self.bytes,
        }
    }

    /// As the replication groups them. Mamba layers make a hybrid "state space" even with
    /// experts; Qwen3.5 borrows the `ssm` keys for linear attention, but has no `ssm_d`.
    fn family(&self) -> &'static str {
        let has = |part: &str| self.tensors.iter().any(|tensor| tensor.name.contains(part));
        let experts = self.own("expert_count").and_then(Value::as_u64).unwrap_or(0);
        if has(".time_mix_") {
            "recurrent"
        } else if self.tensors.iter().any(|tensor| tensor.name.ends_with(".ssm_d")) {
            "state space"
        } else if experts > 1 {
            "MoE"
        } else {
            "dense"
        }
    }

    fn quantisation(&self) -> &'static str {
        let stated = self.number("general.file_type");
        let mix = MIXES.iter().find(|(id, _)| Some(*id) == stated).map(|(_, name)| *name);
        mix.unwrap_or_else(|| {
            let mut shares = indexmap::IndexMap::<_, u64>::new();
            for tensor in &self.tensors {
                let share = shares.entry(tensor.kind).or_default();
                *share = share.saturating_add(tensor.elements());
            }
            shares
                .iter()
                .max_by_key(|(_, share)| **share)
                .map_or("unknown", |(kind, _)| kind.name())
        })
    }
}
