//! Finds the character that a tree's `user` pointer stands for.

use super::{Character, tasks};
use crate::runtime::{Addon, feature_state, is_of_kind, slot_of, user_at};
use godot::prelude::*;
use karakuri_core::host::text::LoadOptions;
use karakuri_core::host::tree::{Tree, TreeAsset};
use karakuri_core::host::{Instance, Kind, User, nodes};
use slab::Slab;
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

/// The kind in the `user` pointer of a tree that is not a `KarakuriTree` node's own.
const AGENT: Kind = Kind::WORLD;

pub struct Characters {
    /// Indexed by the tree node's registry slot. The registry would cost each task a cache miss.
    of_nodes: RefCell<Vec<Weak<Character>>>,
    /// An agent stays until the core has run its last callback, and no snapshot holds the agent.
    agents: RefCell<Slab<Rc<Character>>>,
    /// The asset that a node runs while it has no file without errors.
    pub empty_tree: Arc<TreeAsset>,
}

feature_state!(Characters, World, Self::new);

impl Characters {
    fn new(_: &Addon) -> Self {
        let mut schema = nodes::schema();
        tasks::declare(&mut schema);
        let (tree, _) = TreeAsset::load(b"[root]", LoadOptions::default(), &Arc::new(schema));
        let empty_tree = tree.expect("a tree may have no states");
        Self { of_nodes: RefCell::default(), agents: RefCell::default(), empty_tree }
    }

    pub fn shrink_to_fit(&self) {
        self.agents.borrow_mut().shrink_to_fit();
        // A weak reference keeps its character's memory.
        let mut of_nodes = self.of_nodes.borrow_mut();
        of_nodes.iter_mut().filter(|it| it.strong_count() == 0).for_each(|it| *it = Weak::new());
    }

    pub fn has_agents(&self) -> bool {
        !self.agents.borrow().is_empty()
    }

    #[inline]
    pub fn get(&self, user: usize) -> Option<Rc<Character>> {
        match is_of_kind(user, AGENT) {
            true => self.agents.borrow().get(slot_of(user)).cloned(),
            false => self.of_nodes.borrow().get(slot_of(user))?.upgrade(),
        }
    }

    pub fn add_node(&self, user: User, character: &Rc<Character>) {
        let (slot, mut all) = (slot_of(user.0.addr()), self.of_nodes.borrow_mut());
        if all.len() <= slot {
            all.resize(slot + 1, Weak::new());
        }
        all[slot] = Rc::downgrade(character);
    }

    /// Creates the character of a crowd's agent, or of an ability's tree.
    pub fn add_agent(&self, tree: Instance<Tree>, node: InstanceId, agent: i64) -> Rc<Character> {
        extern "C" fn forget(user: User) {
            let Some(addon) = Addon::get() else { return };
            let gone =
                Characters::of(&addon).agents.borrow_mut().try_remove(slot_of(user.0.addr()));
            drop(gone);
        }
        let character = Character::new(tree.key(), node, agent);
        let slot = self.agents.borrow_mut().insert(character.clone());
        tree.set_user(user_at(slot, AGENT), Some(forget));
        character
    }
}
