//! Fields of a structured answer, as a model that no schema binds may write them.

use serde_json::Value;

/// The value under the first of these keys that is there, in any letter case.
pub fn field<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    let fields = object.as_object()?;
    let named = |wanted: &&str| fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted));
    keys.iter().find_map(named).map(|(_, value)| value)
}

pub fn words<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    field(object, keys)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}
