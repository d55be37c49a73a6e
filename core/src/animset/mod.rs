//! A puppet's shared data: clips, blends, the cue table and the anim map. Uses `base` and `text`.
//!
//! Calls and files fill in an [`AnimsetSource`], which is checked and compiled into an [`Animset`].

mod asset;
mod compile;
mod export;
mod read;
mod source;
#[cfg(test)]
mod tests;

pub use asset::*;
pub use source::{AnimsetSource, CueRow};
