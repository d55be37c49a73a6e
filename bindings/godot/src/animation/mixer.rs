//! An `AnimationPlayer` or `AnimationTree` as a model. The `Animation`s are never changed.

use super::injected_node::InjectedNode;
use super::proxy_player::ProxyPlayer;
use super::{Clip, Content, Sample};
use godot::classes::animation::{TrackType, UpdateMode};
use godot::classes::animation_mixer::AnimationCallbackModeMethod;
use godot::classes::{Animation, AnimationMixer, AnimationTree};
use godot::prelude::*;
use karakuri_core::host::Result;
use std::cell::RefCell;

/// A value track that jumps from key to key, such as a sprite's frame. Such a track cannot be
/// blended, so the pose's leading clip sets the value.
pub struct SteppedTrack {
    node: NodePath,
    property: NodePath,
    times: Vec<f64>,
    values: Vec<Variant>,
}

pub struct Mixer {
    animator: Gd<AnimationMixer>,
    place: Place,
    /// The animation that last set the stepped tracks, and the current key of each track.
    steps: RefCell<(Option<InstanceId>, Vec<usize>)>,
}

enum Place {
    Player(ProxyPlayer),
    Tree(InjectedNode),
}

impl Mixer {
    pub fn take_over(animator: Gd<AnimationMixer>, path: &str, puppet: &Gd<Node>) -> Result<Self> {
        let place = match animator.clone().try_cast() {
            Ok(tree) => Place::Tree(InjectedNode::new(tree, path)?),
            Err(player) => Place::Player(ProxyPlayer::new(player, puppet)),
        };
        Ok(Self { animator, place, steps: RefCell::default() })
    }

    pub fn show(&self, pose: &[Sample]) -> bool {
        match &self.place {
            // The user's tree applies its own filters, and handles stepped tracks itself.
            Place::Tree(injected_node) => injected_node.pose.set(pose),
            Place::Player(proxy) if proxy.show(pose) => {
                pose.first().inspect(|first| self.step(first));
            }
            Place::Player(_) => return false,
        }
        true
    }

    fn step(&self, sample: &Sample) {
        let Content::Tracks { animation, stepped, .. } = &sample.clip.content else { return };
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
        let owner = owner_of_clips(self.animator()?.clone());
        owner.get_node_or_null(&owner.get_root_node())?.get_node_or_null(path)
    }

    /// Returns `None` once the animator is freed.
    pub fn animator(&self) -> Option<&Gd<AnimationMixer>> {
        Some(&self.animator).filter(|animator| animator.is_instance_valid())
    }

    pub fn defers_methods(&self) -> bool {
        let mode = self.animator().map(|animator| animator.get_callback_mode_method());
        mode == Some(AnimationCallbackModeMethod::DEFERRED)
    }
}

/// Keys that were placed in the editor have the precision of a `float`.
pub const KEY_TOLERANCE: f64 = 1e-5;

/// Returns a tree's player, since the tree has the player's clips only inside the scene tree.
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
        let stepped: Vec<_> = stepped.map(|track| stepped_track(&animation, track)).collect();
        let keyed = [TrackType::METHOD, TrackType::AUDIO, TrackType::ANIMATION];
        let is_smooth = stepped.is_empty()
            && !enabled_tracks(&animation).any(|it| keyed.contains(&animation.track_get_type(it)));
        let length = animation.get_length().into();
        Clip { name, length, content: Content::Tracks { animation, stepped, is_smooth } }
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
