//! Names a value in a file by the keys and indexes that lead to it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    /// A key, spelt as the file spells it.
    Key(String),
    Index(usize),
}

/// The empty address is the file's top table. The value at an address need not exist yet.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address(pub Vec<Step>);

impl Address {
    pub fn key(&self, key: &str) -> Self {
        self.then(Step::Key(key.into()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// This address, then each address above it, ending with the top table's.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        (0..=self.0.len()).rev().map(|length| Self(self.0[..length].to_vec()))
    }

    pub fn last_key(&self) -> Option<&str> {
        if let Step::Key(key) = self.0.last()? { Some(key) } else { None }
    }

    pub fn last_index(&self) -> Option<usize> {
        if let Step::Index(index) = self.0.last()? { Some(*index) } else { None }
    }

    pub(crate) fn ends_with(&self, key: &str) -> bool {
        self.last_key().is_some_and(|last| last.eq_ignore_ascii_case(key))
    }
}
