//! An event, as tasks and transitions see it.

use crate::value::{Object, Payload, Tag};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Event {
    pub tag: Tag,
    pub payload: Payload,
    /// Who or what caused it, if the sender says.
    pub origin: Object,
}

impl Event {
    pub fn new(tag: Tag) -> Self {
        Self { tag, ..Self::default() }
    }

    /// See [`crate::value::Value::to_words`].
    pub fn to_words(&self, word: &mut dyn FnMut(u64)) {
        word(self.tag.id().0);
        word(self.origin.0);
        self.payload.to_words(word);
    }
}
