//! Animsets.

/// A puppet's shared data: clips, blends, cue table and anim map. It belongs to no world.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_animset {
    pub id: u64,
}
