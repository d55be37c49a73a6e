//! Finds in an asset what another one, or a save, has named. Reload and load both match this way.

use std::collections::BTreeMap;

use super::asset::{Role, StateId, TreeAsset, VariableId};
use super::digest::Digests;
use crate::base::name::NameId;
use crate::saved_structs;
use crate::serialize::{SavedText, text};

saved_structs! {
    #[derive(Clone)]
    pub struct StateName {
        pub path: SavedText,
        /// Tells apart the states that share a path: 0 is the one that it names, and 1 holds the
        /// global nodes above that. Then, for each link within, come its global nodes and its root.
        part: u32,
    }
}

impl StateName {
    /// It is not the root, nor a part of a link that no path names.
    pub(super) fn is_written(&self) -> bool {
        self.part == 0 && !self.path.as_str().is_empty()
    }
}

/// Worked out when an asset is first saved, loaded into, reloaded, hashed or traced.
pub(super) struct Index {
    /// For the top of each file or subtree: the former paths below it.
    former_states: BTreeMap<StateId, BTreeMap<Box<str>, StateId>>,
    former_variables: BTreeMap<(bool, NameId), VariableId>,
    pub digests: Digests,
}

impl Index {
    fn of(asset: &TreeAsset) -> Self {
        let mut former_states: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (id, state) in (0..).zip(&asset.states) {
            for path in state.formerly.iter().filter(|_| state.role == Role::Written) {
                let (top, rest) = below_mount(asset, state.mount, path);
                former_states.entry(top).or_default().entry(rest.into()).or_insert(id);
            }
        }
        let former_variables = (0..).zip(&asset.variables).flat_map(|(id, variable)| {
            variable.formerly.iter().map(move |it| ((variable.is_parameter, NameId::of(it)), id))
        });
        Self {
            former_states,
            former_variables: former_variables.collect(),
            digests: Digests::of(asset),
        }
    }
}

/// The state at which a path of a file or subtree begins, and the rest of the path.
fn below_mount<'p>(asset: &TreeAsset, mount: u32, path: &'p str) -> (StateId, &'p str) {
    let mount = &asset.paths.mounts[mount as usize];
    match (path.strip_prefix(&*mount.prefix).and_then(|it| it.strip_prefix('/')), mount.outer) {
        (Some(rest), _) => (mount.at, rest),
        (None, Some(outer)) => below_mount(asset, outer, path),
        (None, None) => (mount.at, path),
    }
}

impl TreeAsset {
    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Box::new(Index::of(self)))
    }

    pub(super) fn name_of(&self, id: StateId) -> StateName {
        StateName { path: text(self.state(id).path.as_str()), part: self.part_of(id) }
    }

    fn part_of(&self, id: StateId) -> u32 {
        let state = self.state(id);
        if id <= state.face {
            return state.face - id;
        }
        let roots = (state.face + 1..id).filter(|&above| self.state(above).role == Role::Root);
        2 + 2 * roots.count() as u32 + u32::from(state.role == Role::Root)
    }

    /// A name that is in use wins over a former one. A state's children follow it when it is renamed.
    pub(super) fn match_state(&self, name: &StateName) -> Option<StateId> {
        let path = name.path.as_str();
        let face = self.find_state(path).or_else(|| self.find_former_state(path))?;
        let near = face.saturating_sub(1)..self.state(face).end;
        let parts = near.take_while(|&id| id < face || self.state(id).face == face);
        parts.filter(|&id| self.state(id).face == face).find(|&id| self.part_of(id) == name.part)
    }

    fn find_former_state(&self, path: &str) -> Option<StateId> {
        let former = &self.index().former_states;
        // The files and subtrees that the path has led into, and where in it each begins.
        let mut mounts = Vec::new();
        let (mut at, mut start) = (Some(self.regions[0].root), 0);
        for name in path.split('/') {
            mounts.extend(at.and_then(|at| former.get(&at)).map(|paths| (paths, start)));
            let end = start + name.len();
            let child = at.and_then(|at| self.paths.steps.get(&(at, NameId::of(name))));
            let renamed =
                || mounts.iter().rev().find_map(|(paths, from)| paths.get(&path[*from..end]));
            (at, start) = (child.or_else(renamed).copied(), end + 1);
        }
        at
    }

    pub(super) fn match_variable(&self, is_parameter: bool, name: NameId) -> Option<VariableId> {
        let former = || self.index().former_variables.get(&(is_parameter, name)).copied();
        self.find_variable(is_parameter, name).or_else(former)
    }
}
