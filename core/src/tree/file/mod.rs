//! Tree files: their keys, and the source that is read from them before any name is resolved.

pub mod keys;
mod literal;
mod read;
mod source;

pub(super) use literal::{Data, Literal, Texts};
pub(crate) use read::read_tree;
pub(super) use read::{read_enums, refuse_repeated};
pub(super) use source::{
    Declaration, Link, LinkTarget, Source, SourceNode, SourceState, SourceTransition,
};
pub use source::{Select, StateType};
