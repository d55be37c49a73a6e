//! An `AnimationPlayer` or `AnimationTree` as a model. Its `Animation`s are only ever read.

use super::pose_node::PoseNode;
use super::{Clip, Content, Sample, graft};
use godot::classes::animation::{TrackType, UpdateMode};
use godot::classes::animation_mixer::{
    AnimationCallbackModeDiscrete, AnimationCallbackModeMethod, AnimationCallbackModeProcess,
};
use godot::classes::node::InternalMode;
use godot::classes::{Animation, AnimationMixer, AnimationNode, AnimationTree};
use godot::prelude::*;
use karakuri_core::base::error::Result;
use std::cell::RefCell;

/// A value track that jumps from key to key, such as a sprite's frame. It cannot be blended, so
/// the clip in charge sets it.
pub struct SteppedTrack {
    node: NodePath,
    property: NodePath,
    times: Vec<f64>,
    values: Vec<Variant>,
}

pub struct Mixer {
    target: Gd<AnimationMixer>,
    pose: PoseNode,
    place: Place,
    /// The animation that set the stepped tracks last, and the key that each is at.
    steps: RefCell<(Option<InstanceId>, Vec<usize>)>,
}

enum Place {
    /// A hidden tree samples the player's clips, while the player itself rests.
    OwnTree {
        tree: Gd<AnimationTree>,
        was_active: bool,
    },
    UsersTree {
        path: String,
        replaced: Gd<AnimationNode>,
    },
}

impl Mixer {
    pub fn take_over(target: Gd<AnimationMixer>, path: &str, puppet: &Gd<Node>) -> Result<Self> {
        let pose = PoseNode::new();
        let place = match target.clone().try_cast() {
            Ok(mut tree) => {
                let replaced = graft::replace(&mut tree, path, pose.node.clone().upcast())?;
                Place::UsersTree { path: path.into(), replaced }
            }
            Err(mut player) => {
                let was_active = player.is_active();
                player.set_active(false);
                Place::OwnTree { tree: hidden_tree(&player, &pose, puppet), was_active }
            }
        };
        Ok(Self { target, pose, place, steps: RefCell::default() })
    }

    pub fn show(&self, pose: &[Sample]) -> bool {
        self.pose.set(pose);
        if let (Place::OwnTree { tree, .. }, Some(first)) = (&self.place, pose.first()) {
            if !tree.is_instance_valid() || !tree.is_inside_tree() {
                return false;
            }
            tree.clone().advance(0.0);
            self.step(first);
        }
        true
    }

    fn step(&self, sample: &Sample) {
        let Content::Tracks { animation, stepped } = &sample.clip.content else { return };
        let (shown, mut keys) = self.steps.take();
        if shown != Some(animation.instance_id_unchecked()) {
            keys.clear();
        }
        keys.resize(stepped.len(), 0);
        for (track, shown) in stepped.iter().zip(&mut keys) {
            let passed = track.times.partition_point(|&time| time <= sample.time + KEY_TOLERANCE);
            if std::mem::replace(shown, passed) != passed
                && passed > 0
                && let Some(mut node) = self.find(&track.node)
            {
                node.set_indexed(&track.property, &track.values[passed - 1]);
            }
        }
        self.steps.replace((Some(animation.instance_id_unchecked()), keys));
    }

    /// The node that a track's path leads to.
    pub fn find(&self, path: &NodePath) -> Option<Gd<Node>> {
        let owner = owner_of_clips(self.target()?.clone());
        owner.get_node_or_null(&owner.get_root_node())?.get_node_or_null(path)
    }

    /// `None` once it is freed.
    pub fn target(&self) -> Option<&Gd<AnimationMixer>> {
        Some(&self.target).filter(|target| target.is_instance_valid())
    }

    pub fn defers_methods(&self) -> bool {
        let mode = self.target().map(|target| target.get_callback_mode_method());
        mode == Some(AnimationCallbackModeMethod::DEFERRED)
    }
}

/// Keys that were placed in the editor have the precision of a `float`.
pub const KEY_TOLERANCE: f64 = 1e-5;

impl Drop for Mixer {
    fn drop(&mut self) {
        let target = self.target().cloned();
        match &mut self.place {
            Place::OwnTree { tree, was_active } => {
                if tree.is_instance_valid() {
                    tree.queue_free();
                }
                target.into_iter().for_each(|mut player| player.set_active(*was_active));
            }
            // If the user has taken the node out meanwhile, there is nothing to give back.
            Place::UsersTree { path, replaced } => {
                _ = target.map(|tree| graft::replace(&mut tree.cast(), path, replaced.clone()));
            }
        }
    }
}

fn hidden_tree(
    player: &Gd<AnimationMixer>,
    pose: &PoseNode,
    puppet: &Gd<Node>,
) -> Gd<AnimationTree> {
    let mut tree = AnimationTree::new_alloc();
    tree.set_name("KarakuriMixer");
    tree.set_tree_root(&pose.node);
    tree.set_callback_mode_process(AnimationCallbackModeProcess::MANUAL);
    tree.set_callback_mode_discrete(AnimationCallbackModeDiscrete::RECESSIVE);
    tree.set_deterministic(player.is_deterministic());
    tree.set_root_motion_track(&player.get_root_motion_track());
    // Under the player it moves with the model. But a node takes no child while those that it has
    // are getting ready, and the puppet may be one of them.
    let player: Gd<Node> = player.clone().upcast();
    let mut parent = if player.is_ancestor_of(puppet) { puppet.clone() } else { player.clone() };
    parent.add_child_ex(&tree).internal(InternalMode::BACK).done();
    let path = tree.get_path_to(&player);
    tree.set_animation_player(&path);
    tree
}

/// A tree has its player's clips only once it is in the scene.
pub fn owner_of_clips(mixer: Gd<AnimationMixer>) -> Gd<AnimationMixer> {
    let tree = mixer.clone().try_cast::<AnimationTree>().ok();
    let player = tree.and_then(|tree| tree.get_node_or_null(&tree.get_animation_player()));
    player.and_then(|player| player.try_cast().ok()).unwrap_or(mixer)
}

fn animations(mixer: &Gd<AnimationMixer>) -> Vec<(StringName, Gd<Animation>)> {
    let names = mixer.get_animation_list();
    // RESET holds the properties' defaults, and is not for playing.
    let names = names.as_slice().iter().map(StringName::from).filter(|name| *name != "RESET");
    names.filter_map(|name| mixer.get_animation(&name).map(|it| (name, it))).collect()
}

pub fn read_clips(mixer: &Gd<AnimationMixer>) -> Vec<Clip> {
    let clip = |(name, animation): (StringName, Gd<Animation>)| {
        let is_stepped = |&track: &i32| {
            animation.track_get_type(track) == TrackType::VALUE
                && animation.value_track_get_update_mode(track) == UpdateMode::DISCRETE
        };
        let stepped = enabled_tracks(&animation).filter(is_stepped);
        let stepped = stepped.map(|track| stepped_track(&animation, track)).collect();
        let length = animation.get_length().into();
        Clip { name, length, content: Content::Tracks { animation, stepped } }
    };
    animations(mixer).into_iter().map(clip).collect()
}

pub fn fingerprint(mixer: &Gd<AnimationMixer>) -> Vec<u64> {
    let of_clip = |(name, animation): (StringName, Gd<Animation>)| {
        [
            name.hash_u32().into(),
            animation.instance_id().to_i64() as u64,
            animation.get_length().to_bits().into(),
            animation.get_track_count() as u64,
        ]
    };
    animations(mixer).into_iter().flat_map(of_clip).collect()
}

pub fn enabled_tracks(animation: &Gd<Animation>) -> impl Iterator<Item = i32> {
    (0..animation.get_track_count()).filter(|&track| animation.track_is_enabled(track))
}

fn stepped_track(animation: &Gd<Animation>, track: i32) -> SteppedTrack {
    let (path, keys) = (animation.track_get_path(track), 0..animation.track_get_key_count(track));
    SteppedTrack {
        property: NodePath::from(&GString::from(&path.get_concatenated_subnames())),
        node: path,
        times: keys.clone().map(|key| animation.track_get_key_time(track, key)).collect(),
        values: keys.map(|key| animation.track_get_key_value(track, key)).collect(),
    }
}
