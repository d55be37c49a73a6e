//! A puppet's shared data: clips, blends, the cue table and the anim map. Uses `base` and `text`.

mod asset;

pub use asset::*;
