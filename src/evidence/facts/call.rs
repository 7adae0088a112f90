//! A call to another account, and what it pays.

use super::{Head, Value};
use crate::evidence::syntax::Name;

#[derive(Debug)]
pub struct Call {
    pub kind: CallKind,
    pub name: Name,
    pub target: Value,
    /// The ether that it sends.
    pub amount: Option<Value>,
    pub arguments: Vec<Value>,
    pub outcome: Value,
    /// Whether the callee has the gas and the right to change state.
    pub yields_control: bool,
    /// Whether it is declared to change nothing. Before 0.5 it may still yield control.
    pub is_view: bool,
    /// What this transaction has certainly stored by then, as places and values.
    pub stored: Vec<(Value, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    /// `address.transfer`
    Transfer,
    Send,
    /// `call` and `staticcall`.
    Raw,
    /// `delegatecall` and `callcode`.
    Delegate,
    /// `a.call.value(v)` without the parentheses that would make the call.
    Unmade,
    /// A function of another contract.
    Function {
        returns_bool: bool,
    },
    /// The same under `try`, or a call in assembly.
    Tried,
    Create,
}

impl CallKind {
    /// Whether it reports failure by returning false.
    pub fn is_low_level(self) -> bool {
        matches!(self, Self::Send | Self::Raw | Self::Delegate | Self::Unmade)
    }
}

impl Call {
    pub fn pays(&self) -> bool {
        self.kind != CallKind::Unmade
            && self.amount.as_ref().is_some_and(|amount| !amount.is_zero())
    }

    /// Who gets the tokens, if it is a transfer of ERC-20, ERC-721, ERC-777 or ERC-1155.
    pub fn recipient(&self) -> Option<&Value> {
        self.transfer().map(|(_, to, _)| to)
    }

    /// For such a transfer: whose tokens, if it says, who gets them, and how many or which.
    pub fn transfer(&self) -> Option<(Option<&Value>, &Value, &Value)> {
        let (name, arguments) = match self.kind {
            CallKind::Function { .. } | CallKind::Tried => (&*self.name, self.arguments.as_slice()),
            CallKind::Raw => self.encoded()?,
            _ => return None,
        };
        match (name, arguments) {
            ("transfer" | "safeTransfer" | "send", [to, amount, ..]) => Some((None, to, amount)),
            (
                "transferFrom" | "safeTransferFrom" | "safeBatchTransferFrom",
                [from, to, amount, ..],
            ) => Some((Some(from), to, amount)),
            _ => None,
        }
    }

    /// The function and arguments in a low-level call's data, as `abi.encodeCall` and its like make it.
    fn encoded(&self) -> Option<(&str, &[Value])> {
        let (Head::Mix, [selector, rest @ ..]) = self.arguments.first()?.term() else {
            return None;
        };
        let name = selector.selected()?;
        match rest {
            [tuple] if matches!(tuple.head(), Head::Record(_)) => Some((name, tuple.term().1)),
            _ => Some((name, rest)),
        }
    }

    /// Who is paid, and how much, in ether or in tokens.
    pub fn payment(&self) -> Option<(&Value, &Value)> {
        let ether = self.amount.as_ref().filter(|_| self.pays());
        (ether.map(|amount| (&self.target, amount)))
            .or_else(|| self.transfer().map(|(_, to, amount)| (to, amount)))
            .filter(|(to, _)| !to.is_this())
    }

    pub fn takes_from_caller(&self) -> bool {
        self.transfer().is_some_and(|(from, ..)| from.is_some_and(Value::is_caller))
    }

    pub fn moves_tokens(&self) -> bool {
        self.recipient().is_some()
    }
}
