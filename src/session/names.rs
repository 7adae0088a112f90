//! Names that tell systems apart.

use std::collections::HashMap;

use crate::domain::{System, SystemId};

/// A system keeps its own name unless another has it too; then each adds the start of its id.
pub(super) fn distinct<'a>(
    systems: impl Iterator<Item = (&'a SystemId, &'a System)> + Clone,
) -> HashMap<SystemId, String> {
    let mut uses = HashMap::<&str, usize>::new();
    for (_, system) in systems.clone() {
        *uses.entry(&system.name).or_default() += 1;
    }
    let name = |id: &SystemId, system: &System| match uses[system.name.as_str()] {
        1 => system.name.clone(),
        _ => format!("{}#{}", system.name, &id[..6]),
    };
    systems.map(|(id, system)| (id.clone(), name(id, system))).collect()
}
