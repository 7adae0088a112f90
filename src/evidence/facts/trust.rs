//! The places in storage that a contract trusts.

use std::collections::{HashMap, HashSet};

use super::{CallKind, Entry, Event, Head, Model, Source, Trace, Value, What, Write, model::Cell};
use crate::evidence::syntax::Operator;

/// Of one cell's uses, no more are looked at.
const MAX_USES: usize = 32;

#[derive(Default)]
pub struct Trust<'m> {
    uses: HashMap<Cell, Vec<Trusted<'m>>>,
    /// Whether a check on the caller reserves anything for an administrator.
    has_administrator: bool,
}

pub struct Trusted<'m> {
    pub role: Role,
    place: &'m Value,
    /// Where it is relied on.
    pub event: &'m Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A check on the caller reads it. It is `weighty` if it protects ether, or state that belongs
    /// to no one account.
    Guard { weighty: bool },
    /// Ether is paid to it, or its code is run.
    Beneficiary,
    /// Callers spend from it.
    Balance,
    /// It sets a price or an amount, or names a contract that is called.
    Setting,
}

impl<'m> Trust<'m> {
    pub fn of(model: &'m Model) -> Self {
        let mut trust = Self::default();
        for trace in model.functions() {
            let mut seen = HashSet::new();
            let is_one_sided = trace.is_one_sided();
            // A modifier that nothing uses still says what was meant to be protected.
            let is_idle =
                |event: &Event| trace.entry == Entry::Dormant && event.condition().is_some();
            for event in trace.events.iter().filter(|event| event.is_effect() || is_idle(event)) {
                let guard = Role::Guard { weighty: is_weighty(event, is_one_sided) };
                let places = model.checks(trace, event).flatten();
                for place in places.filter(|&place| seen.insert((place, guard))) {
                    trust.has_administrator |= place.is_single();
                    trust.add(guard, place, test_of(trace, place).unwrap_or(event));
                }
                match &event.what {
                    What::Call(call) if call.pays() || call.kind == CallKind::Delegate => {
                        trust.add(Role::Beneficiary, &call.target, event);
                    }
                    What::Write(write) if write.debits() && write.place.is_callers_entry() => {
                        trust.add(Role::Balance, &write.place, event);
                    }
                    _ => {}
                }
            }
            for event in &trace.events {
                settings(event).for_each(|place| trust.add(Role::Setting, place, event));
            }
        }
        trust
    }

    fn add(&mut self, role: Role, place: &'m Value, event: &'m Event) {
        let Some(cell) = place.cell() else { return };
        let uses = self.uses.entry(cell).or_default();
        if uses.len() < MAX_USES
            && !uses.iter().any(|known| known.role == role && known.place == place)
        {
            uses.push(Trusted { role, place, event });
        }
    }

    /// The uses that a write could turn to its caller's advantage.
    pub fn subverted_by(&self, write: &Write) -> impl Iterator<Item = &Trusted<'m>> {
        let uses = write.place.cell().and_then(|cell| self.uses.get(&cell));
        // Where nobody administers anything, an open setter may be meant.
        (uses.into_iter().flatten())
            .filter(|trusted| self.has_administrator || trusted.role != Role::Setting)
            .filter(move |trusted| trusted.is_subverted_by(write))
    }
}

impl Trusted<'_> {
    fn is_subverted_by(&self, write: &Write) -> bool {
        let is_account =
            |value: &Value| value.sources().any(&[Source::Sender, Source::Origin, Source::Input]);
        let Write { place, value, .. } = write;
        let is_single = self.place.is_single();
        match self.role {
            Role::Guard { .. } if self.place.is_callers_entry() => {
                // An entry under two accounts, such as an operator's approval, is the first one's to give.
                let is_own_grant = place.keys().filter(|key| is_account(key)).count() > 1
                    && place.is_callers_entry();
                !is_own_grant && !value.is_zero() && place.keys().any(is_account)
            }
            Role::Guard { .. } if is_single => is_account(value),
            // A list of administrators, as opposed to records that each have an owner.
            Role::Guard { weighty } => {
                let is_list =
                    *self.place.head() == Head::Index && !self.place.keys().any(is_account);
                weighty && is_list && is_account(value)
            }
            Role::Beneficiary | Role::Setting => is_single && value.is_input(),
            Role::Balance => {
                let changes = value
                    .chain(Operator::Add)
                    .into_iter()
                    .chain(value.operands(Operator::Subtract).map(|(_, amount)| amount));
                let is_chosen = changes.into_iter().any(|amount| amount.is_input());
                place.keys().count() == 1 && place.keys().all(is_account) && is_chosen
            }
        }
    }
}

fn is_weighty(event: &Event, is_one_sided: bool) -> bool {
    match &event.what {
        What::Write(write) => {
            let mints =
                is_one_sided && write.value.chain(Operator::Add).into_iter().any(Value::is_input);
            !write.place.is_callers_entry() && (!write.accumulates() || mints)
        }
        What::Call(call) => match call.transfer() {
            Some((None, _, amount)) => is_one_sided && amount.is_input(),
            _ => call.amount.iter().any(|amount| !amount.places().any(Value::is_callers_entry)),
        },
        _ => true,
    }
}

/// The variables that decide what an event pays, charges, credits or calls.
fn settings(event: &Event) -> impl Iterator<Item = &Value> {
    let values = match &event.what {
        What::Call(call) => [Some(&call.target), call.payment().map(|(_, amount)| amount)],
        What::Write(write) if write.accumulates() && write.place.is_callers_entry() => {
            [Some(&write.value), None]
        }
        What::Test { required: Some(price), .. } if price.sources().has(Source::Payment) => {
            [Some(price), None]
        }
        _ => [None, None],
    };
    values.into_iter().flatten().flat_map(Value::places).filter(|place| place.is_single())
}

fn test_of<'m>(trace: &'m Trace, place: &Value) -> Option<&'m Event> {
    trace.tests().find(|(_, condition)| condition.mentions(place)).map(|(test, _)| test)
}
