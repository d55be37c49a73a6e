//! The node of an animation tree that blends a pose: each clip at a stated time and weight.
//!
//! An `AnimationPlayer` cannot show an exact pose. Its fades lag a frame, its weights are not
//! linear, and seeking to a looping clip's end shows the clip's start.

use super::Sample;
use crate::runtime::{Addon, feature_state};
use godot::classes::{AnimationNode, AnimationRootNode, IAnimationRootNode};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

type Entries = Rc<RefCell<Vec<(StringName, f64, f32)>>>;

/// The pose of each `KarakuriPose`. Poses are kept here because borrowing a node is a system call.
#[derive(Default)]
struct Poses(RefCell<FxHashMap<InstanceId, Entries>>);

feature_state!(Poses, World);

pub struct PoseNode {
    pub node: Gd<AnimationRootNode>,
    entries: Entries,
}

impl PoseNode {
    pub fn new() -> Self {
        let (node, entries) = (KarakuriPose::new_gd(), Entries::default());
        if let Some(addon) = Addon::get() {
            Poses::of(&addon).0.borrow_mut().insert(node.instance_id(), entries.clone());
        }
        Self { node: node.upcast(), entries }
    }

    /// Sets the pose, which shows when the animation tree is next processed.
    pub fn set(&self, pose: &[Sample]) {
        let mut entries = self.entries.borrow_mut();
        entries.clear();
        entries.extend(pose.iter().map(|it| (it.clip.name.clone(), it.time, it.weight as f32)));
    }
}

impl Drop for PoseNode {
    fn drop(&mut self) {
        if let Some(addon) = Addon::get() {
            Poses::of(&addon).0.borrow_mut().remove(&self.node.instance_id());
        }
    }
}

#[derive(GodotClass)]
#[class(base = AnimationRootNode, init, internal)]
struct KarakuriPose {}

#[godot_api]
impl IAnimationRootNode for KarakuriPose {
    #[func(gd_self)]
    fn process(this: Gd<Self>, _time: f64, _seek: bool, _external: bool, test_only: bool) -> f64 {
        let Some(addon) = Addon::get().filter(|_| !test_only) else { return 0.0 };
        if let Some(entries) = Poses::of(&addon).0.borrow().get(&this.instance_id_unchecked()) {
            let mut node: Gd<AnimationNode> = this.upcast();
            for (clip, time, weight) in entries.borrow().iter() {
                // With no delta and no seek the engine passes no key, and so fires none.
                node.blend_animation(clip, *time, 0.0, false, false, *weight);
            }
        }
        0.0
    }
}
