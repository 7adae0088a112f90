//! Inline assembly. A block that only computes is understood, and any other is a gap.

use super::{Walk, external::Options, inline::values, path::Typed};
use crate::evidence::{
    facts::{
        Arithmetic, CallKind, Gap, What,
        program::Member,
        value::{Head, Slot, Source, Value},
    },
    syntax::{Assembly, Name, Operator, Type},
};

/// Opcodes that call nothing, and read neither storage, the caller, a balance nor the block.
const COMPUTING: &str = "add sub mul div sdiv mod smod exp addmod mulmod signextend not and or xor \
    byte shl shr sar lt gt slt sgt eq iszero keccak256 sha3 pop mload mstore mstore8 mcopy \
    calldataload calldatasize calldatacopy codesize codecopy extcodesize extcodecopy extcodehash \
    returndatasize returndatacopy chainid address revert log0 log1 log2 log3 log4";

/// Opcodes with which assembly could check the caller or keep a lock.
const GUARDING: [&str; 7] =
    ["caller", "origin", "sload", "sstore", "tload", "tstore", "staticcall"];

/// Of the values that a block names, no more flow into its results.
const MAX_OPERANDS: usize = 16;

impl Walk<'_, '_> {
    pub(super) fn assembly(&mut self, block: &Assembly) {
        let named: Vec<_> = block.named.iter().map(|name| self.operand(block.line, name)).collect();
        let is_plain = named.iter().all(Option::is_some)
            && block.called.iter().all(|name| COMPUTING.split(' ').any(|opcode| opcode == &**name));
        let (pointers, operands): (Vec<_>, Vec<_>) =
            named.into_iter().flatten().partition(|operand| operand.in_storage);
        let made_of = |operands: &[Typed]| Value::mix(values(operands));
        // A pointer can be aimed at any variable, unless its slot is a constant.
        let is_aimed = pointers.is_empty()
            || (pointers.len() == block.assigned.len() && made_of(&operands).sources().is_empty());
        let could_guard = block.called.iter().any(|name| &**name == "revert")
            && block.call.is_none()
            && operands.iter().any(|operand| operand.value.mentions_caller());
        if is_plain
            && is_aimed
            && !could_guard
            && !operands.iter().any(|operand| self.is_watched(&operand.value))
        {
            self.compute(block, operands);
        } else {
            self.pass_over(block, &operands, could_guard);
        }
        self.path.ended |= block.reverts && is_plain;
    }

    /// A local or a constant.
    fn operand(&mut self, line: u32, name: &Name) -> Option<Typed> {
        if let Some(local) = self.path.locals.get(name) {
            return Some(local.clone());
        }
        let (scope, Member::Variable(index)) = self.program.lookup(self.frame.scope, name)? else {
            return None;
        };
        Some(self.state(line, scope, index)).filter(|constant| !constant.in_storage)
    }

    /// Whether it matters exactly what is done with a value.
    fn is_watched(&self, value: &Value) -> bool {
        use Source::{BlockNumber, Entropy, Origin, Timestamp};
        let is_success =
            |node: &Value| matches!(node.head(), &Head::Outcome(call) if self.is_low_level(call));
        value.sources().any(&[Timestamp, BlockNumber, Entropy, Origin])
            || value.nodes().any(is_success)
    }

    fn compute(&mut self, block: &Assembly, mut operands: Vec<Typed>) {
        // What is worked out from the caller, such as the size of its code, names no caller.
        operands.retain(|operand| !operand.value.mentions_caller());
        operands.truncate(MAX_OPERANDS);
        let (given, unknown) = (Value::mix(values(&operands)), self.unknown().value);
        let made = Value::mix(vec![unknown.clone(), given.clone()]);
        let calls = |opcodes: &[&str]| block.called.iter().any(|name| opcodes.contains(&&**name));
        for (operator, opcodes) in [
            (Operator::Add, &["add", "sub", "mul", "exp", "shl"][..]),
            (Operator::Remainder, &["mod", "smod", "addmod", "mulmod"]),
        ] {
            if calls(opcodes) {
                let (left, right, result) = (given.clone(), unknown.clone(), made.clone());
                let (bits, signed, checked) = (256, false, false);
                let sum = Arithmetic { operator, left, right, result, bits, signed, checked };
                self.emit(block.line, What::Arithmetic(sum));
            }
        }
        if calls(&["revert"]) {
            self.emit(block.line, What::Test { condition: given.clone(), required: None });
        }
        for name in &block.assigned {
            let Some(local) = self.path.locals.get_mut(name) else { continue };
            local.value = match local.in_storage {
                true => Head::Slot(Slot::Pointed(format!("{:x}", given.identity()).into())).into(),
                false => Value::mix(vec![unknown.field(name), given.clone()]),
            };
        }
    }

    /// A token's transfer is known by its selector, and by naming its arguments in their order.
    fn call_out(&mut self, block: &Assembly, operands: &[Typed], unknown: &Value) {
        let [target, amount] = [0, 1].map(|at| {
            block
                .call
                .as_ref()
                .and_then(|words| self.path.locals.get(&words[at]))
                .map(|local| local.value.clone())
        });
        let target = target.unwrap_or_else(|| unknown.clone());
        let named = operands
            .iter()
            .filter(|operand| operand.ty == Type::Word)
            .find_map(|operand| operand.value.selected());
        let mut arguments = operands.to_vec();
        arguments.retain(|it| {
            matches!(it.ty, Type::Address | Type::Integer { .. })
                && it.value != target
                && !it.value.is_zero()
        });
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty == Type::Address).collect();
        let name = match (block.selector.or(named), types.as_slice()) {
            (Some(name @ "transfer"), [true, false])
            | (Some(name @ "transferFrom"), [true, true, false]) => name,
            _ => "call",
        };
        self.call_address(
            block.line,
            CallKind::Tried,
            &name.into(),
            target,
            &arguments,
            Options::paying(amount),
        );
    }

    fn pass_over(&mut self, block: &Assembly, operands: &[Typed], could_guard: bool) {
        let (line, words) = (block.line, || block.called.iter().chain(&block.named));
        let guards = could_guard || words().any(|word| GUARDING.contains(&&**word));
        let unknown = self.gap(line, Gap::Assembly { guards }).value;
        let operands = &operands[..operands.len().min(MAX_OPERANDS)];
        if words().any(|word| &**word == "call") {
            self.call_out(block, operands, &unknown);
        }
        // It may test or change any local that it names.
        let outcomes = operands.iter().flat_map(|operand| operand.value.nodes());
        let outcomes =
            outcomes.filter(|node| matches!(node.head(), Head::Outcome(_))).cloned().collect();
        self.emit(line, What::Test { condition: Value::mix(outcomes), required: None });
        for name in &block.assigned {
            if let Some(local) = self.path.locals.get_mut(name).filter(|local| !local.in_storage) {
                local.value = unknown.field(name);
            }
        }
    }
}
