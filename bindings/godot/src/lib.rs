//! karakuri as a Godot extension, which converts types and forwards to the core.
//!
//! A script may call a node, or free it, from any callback, and godot-rust ends the process if the
//! node is borrowed then. So a node's struct holds only its exported properties. Its methods take
//! `Gd<Self>`, and find the rest of its state in a [`LiveNode`], which needs no borrow.

mod animation;
mod assets;
mod convert;
mod direct;
mod editor;
mod nodes;
mod persistence;
mod runtime;
mod script;
mod singleton;

use assets::{Loader, TreeCache, Watch};
use godot::prelude::*;
use nodes::binder::{self, LiveBinder};
use nodes::caster::{self, Casters, LiveCaster, ScriptCleanup};
use nodes::crowd::{self, Crowds};
use nodes::puppet::{LivePuppet, Puppets};
use nodes::tree::{LiveTree, Trees};
use runtime::{Addon, Hooks, LiveNode, UpdateMode};
use script::Characters;

static HOOKS: Hooks = Hooks {
    before_physics: &[
        |addon| Puppets::of(addon).refresh(addon),
        |addon| TreeCache::of(addon).refresh(addon),
        |addon| Trees::of(addon).start_waiting(addon, None),
        |addon| Casters::of(addon).poll(addon),
    ],
    after_physics: &[|addon| Puppets::of(addon).show(addon, UpdateMode::Physics)],
    before_idle: &[
        |addon| Puppets::of(addon).refresh(addon),
        |addon| Watch::of(addon).poll(),
        |addon| TreeCache::of(addon).refresh(addon),
        |addon| Trees::of(addon).start_waiting(addon, Some(UpdateMode::Idle)),
        |addon| ScriptCleanup::of(addon).sweep(),
        persistence::sweep_values,
        |addon| Casters::of(addon).poll(addon),
    ],
    idle: &[
        LiveBinder::update_idle,
        LiveTree::update_idle,
        |addon, delta| Crowds::of(addon).update_idle(addon, delta),
        LiveCaster::update_idle,
        LivePuppet::update_idle,
        |addon, _| Puppets::of(addon).show(addon, UpdateMode::Idle),
    ],
    input: caster::handle_input,
    file_fixed: &[
        |addon, file| Casters::of(addon).on_file_fixed(addon, file),
        LiveTree::on_file_fixed,
        crowd::on_file_fixed,
    ],
    restore: &[
        LivePuppet::begin_restore,
        LiveBinder::begin_restore,
        LiveCaster::begin_restore,
        LiveTree::begin_restore,
    ],
    release_memory: &[
        |addon| LiveBinder::registry(addon).shrink_to_fit(),
        |addon| LiveTree::registry(addon).shrink_to_fit(),
        |addon| LiveCaster::registry(addon).shrink_to_fit(),
        |addon| LivePuppet::registry(addon).shrink_to_fit(),
        |addon| Characters::of(addon).shrink_to_fit(),
    ],
    before_restart: &[|addon| Casters::of(addon).abandon_all(addon)],
    holds_scripts: |addon| {
        !LiveBinder::registry(addon).is_empty()
            || !LivePuppet::registry(addon).is_empty()
            || !LiveCaster::registry(addon).is_empty()
            || !LiveTree::registry(addon).is_empty()
            || !ScriptCleanup::of(addon).is_empty()
            || Characters::of(addon).has_agents()
    },
    name_of_instance: nodes::name_of_instance,
};

// SAFETY: The only default of this type is the empty `Callable`, which refers to nothing.
unsafe impl godot::meta::GodotImmutable for binder::OptionalCallable {}

// SAFETY: The only default of this type is an empty, read-only dictionary.
unsafe impl godot::meta::GodotImmutable for convert::Fields {}

struct Karakuri;

// SAFETY: Godot calls these on its main thread, and nothing here outlives the Scene stage.
#[gdextension(entry_symbol = karakuri_godot_init)]
unsafe impl ExtensionLibrary for Karakuri {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            Addon::open(&HOOKS);
            Addon::get().inspect(|addon| Loader::of(addon).register());
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            Addon::get().inspect(|addon| Loader::of(addon).unregister());
            Addon::close();
        }
    }
}
