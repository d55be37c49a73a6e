//! The engine's side of a puppet: reads a node's clips, and makes the node show a pose.

mod injected_node;
mod keys;
mod mixer;
mod pose_node;
mod proxy_player;
mod root_motion;
mod sprite;

pub use keys::Key;
pub use mixer::Mixer;

pub use root_motion::RootMotion;

use godot::classes::{Animation, AnimationMixer, SpriteFrames};
use godot::prelude::*;
use karakuri_core::host::{Error, Result};
use mixer::SteppedTrack;
use sprite::Sprite;

/// A clip, as the engine has it.
pub struct Clip {
    pub name: StringName,
    pub length: f64,
    pub content: Content,
}

pub enum Content {
    Tracks {
        animation: Gd<Animation>,
        stepped: Vec<SteppedTrack>,
        /// Every track is interpolated: none steps, calls or plays anything.
        is_smooth: bool,
    },
    /// The time at which each frame ends.
    Frames(Vec<f64>),
}

impl Clip {
    pub fn animation(&self) -> Option<&Gd<Animation>> {
        match &self.content {
            Content::Tracks { animation, .. } => Some(animation),
            Content::Frames(_) => None,
        }
    }
}

/// One entry of a pose.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub clip: &'a Clip,
    pub time: f64,
    pub weight: f64,
}

/// The object that holds a node's clips.
pub enum ClipSource {
    Mixer(Gd<AnimationMixer>),
    Frames(Option<Gd<SpriteFrames>>),
}

impl ClipSource {
    pub fn of(node: &Gd<Node>) -> Result<Self> {
        if let Ok(mixer) = node.clone().try_cast() {
            return Ok(Self::Mixer(mixer::owner_of_clips(mixer)));
        }
        if node.is_class("AnimatedSprite2D") || node.is_class("AnimatedSprite3D") {
            return Ok(Self::Frames(node.get("sprite_frames").try_to().ok()));
        }
        Err(Error::argument(format!(
            "{} is a {}, and not an AnimationPlayer, AnimationTree or AnimatedSprite",
            node.get_name(),
            node.get_class()
        )))
    }

    pub fn read(&self) -> Vec<Clip> {
        match self {
            Self::Mixer(mixer) => mixer::read_clips(mixer),
            Self::Frames(frames) => frames.as_ref().map(sprite::read_clips).unwrap_or_default(),
        }
    }

    /// Returns numbers that are equal for nodes that share their clips, without reading the clips.
    pub fn fingerprint(&self) -> Vec<u64> {
        match self {
            Self::Mixer(mixer) => mixer::fingerprint(mixer),
            Self::Frames(frames) => frames.iter().flat_map(sprite::fingerprint).collect(),
        }
    }
}

/// An animator that a puppet controls. Dropping the model restores the animator's settings.
pub enum Model {
    Mixer(Mixer),
    Sprite(Sprite),
}

impl Model {
    /// If `animator` is an `AnimationTree`, `tree_node` names the node that the puppet replaces.
    pub fn take_over(animator: Gd<Node>, tree_node: &str, puppet: &Gd<Node>) -> Result<Self> {
        match animator.try_cast() {
            Ok(mixer) => Mixer::take_over(mixer, tree_node, puppet).map(Self::Mixer),
            Err(sprite) => Ok(Self::Sprite(Sprite::new(sprite))),
        }
    }

    /// Returns the error that [`Self::take_over`] would return, and changes nothing.
    pub fn check(animator: &Gd<Node>, tree_node: &str) -> Result<()> {
        animator.clone().try_cast().map_or(Ok(()), |tree| injected_node::check(&tree, tree_node))
    }

    /// Shows a pose, whose leading clip comes first. This may run animated properties' setters.
    /// Returns `false` if the node cannot take a pose yet.
    pub fn show(&self, pose: &[Sample]) -> bool {
        match self {
            Self::Mixer(mixer) => mixer.show(pose),
            Self::Sprite(sprite) => {
                sprite.show(pose);
                true
            }
        }
    }

    pub fn mixer(&self) -> Option<&Mixer> {
        match self {
            Self::Mixer(mixer) => Some(mixer),
            Self::Sprite(_) => None,
        }
    }
}
