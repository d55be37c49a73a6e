//! A node's data as a saved state holds it.

use std::cell::Cell;

use super::{Invocation, NodeType};
use crate::serialize::{Blob, Saved};

#[derive(Default, Saved)]
pub struct Data {
    version: u32,
    /// [`super::Node::write_data`] wrote the bytes, so only [`super::Node::migrate_data`] can read
    /// them.
    is_written: bool,
    bytes: Blob,
}

impl Data {
    /// Captures the first `size` bytes of the words, as the bytes lie in memory.
    pub fn of_words(words: &[Cell<u64>], size: usize, version: u32) -> Self {
        let bytes = words.iter().flat_map(|word| word.get().to_ne_bytes()).take(size).collect();
        Self { version, is_written: false, bytes: Blob(bytes) }
    }

    pub fn plain(node: &NodeType, words: &[Cell<u64>]) -> Self {
        Self::of_words(words, node.data_size, node.code.data_version())
    }

    /// Captures the data in the form that the node wants saved. This may call the host.
    pub fn written(invocation: &Invocation<'_>) -> Self {
        let Invocation { node, data, .. } = *invocation;
        match node.code.write_data(&Invocation { read_only: true, ..*invocation }) {
            Some(bytes) => {
                Self { version: node.code.data_version(), is_written: true, bytes: Blob(bytes) }
            }
            None => Self::plain(node, data),
        }
    }

    pub fn is_blank(&self) -> bool {
        !self.is_written && self.bytes.0.iter().all(|&byte| byte == 0)
    }

    /// Returns whether the bytes are plain, of this size and version, and so were copied.
    pub fn copy_to_words(&self, words: &[Cell<u64>], size: usize, version: u32) -> bool {
        let fits = !self.is_written && (self.bytes.0.len(), self.version) == (size, version);
        for (word, bytes) in words.iter().zip(self.bytes.0.chunks(8)).filter(|_| fits) {
            word.set(u64::from_ne_bytes(std::array::from_fn(|at| *bytes.get(at).unwrap_or(&0))));
        }
        fits
    }

    pub fn copy_to(&self, node: &NodeType, words: &[Cell<u64>]) -> bool {
        self.copy_to_words(words, node.data_size, node.code.data_version())
    }

    /// Copies the bytes into the node's data, or else asks the node to migrate them. If neither
    /// works, the node's data is left zeroed and the result is false.
    pub fn migrate(&self, invocation: &Invocation<'_>) -> bool {
        let Invocation { node, data, .. } = *invocation;
        let clear = || data.iter().for_each(|word| word.set(0));
        clear();
        let reading = Invocation { read_only: true, ..*invocation };
        let works = self.copy_to(node, data)
            || node.code.migrate_data(&reading, self.version, &self.bytes.0);
        if !works {
            clear();
        }
        works
    }
}

/// Encodes a built-in node's data words as bytes that are the same on every platform.
pub fn write_words(words: &[Cell<u64>]) -> Vec<u8> {
    words.iter().flat_map(|word| word.get().to_le_bytes()).collect()
}

/// Returns whether there are as many bytes as the words need.
pub fn read_words(words: &[Cell<u64>], bytes: &[u8]) -> bool {
    words.iter().zip(bytes.as_chunks().0).for_each(|(word, it)| word.set(u64::from_le_bytes(*it)));
    bytes.len() == size_of_val(words)
}
