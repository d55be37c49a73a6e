//! One line of a trace.

use anyhow::{Context, Result};
use serde_json::{Map, Value as Json};

/// Kinds and fields that this version does not know are kept as they are.
#[derive(Debug)]
pub struct Record {
    pub frame: u64,
    pub time: f64,
    pub kind: String,
    pub fields: Map<String, Json>,
}

impl Record {
    pub fn parse(line: &str) -> Result<Self> {
        let mut fields: Map<String, Json> = serde_json::from_str(line)?;
        let kind = fields.shift_remove("kind").and_then(|it| it.as_str().map(String::from));
        Ok(Self {
            frame: fields.shift_remove("frame").and_then(|it| it.as_u64()).unwrap_or(0),
            time: fields.shift_remove("time").and_then(|it| it.as_f64()).unwrap_or(0.0),
            kind: kind.context("it has no \"kind\"")?,
            fields,
        })
    }

    pub fn get(&self, key: &str) -> &Json {
        self.fields.get(key).unwrap_or(&Json::Null)
    }

    /// Empty if there is no such text.
    pub fn text(&self, key: &str) -> &str {
        self.get(key).as_str().unwrap_or_default()
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.contains_key(key)
    }
}

/// A value for people: a text has no quotes, and a number at most six decimals.
pub fn plain(value: &Json) -> String {
    match (value, value.as_f64()) {
        (Json::String(text), _) => text.clone(),
        (_, Some(number)) if value.is_f64() && (1e-3..1e9).contains(&number.abs()) => {
            // Rounding must not make 1.9999999 look like the 2 that it is compared with.
            let short = (number * 1e6).round() / 1e6;
            let hides = short != number && (short * 1e3).round() / 1e3 == short;
            format!("{:?}", if hides { number } else { short })
        }
        _ => value.to_string(),
    }
}

/// None, unless the value is a list.
pub fn items(value: &Json) -> std::slice::Iter<'_, Json> {
    value.as_array().map_or([].iter(), |list| list.iter())
}
