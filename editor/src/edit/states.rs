//! Adds, renames, moves and pastes states.

use super::references::Renames;
use super::{Edited, Position, Renamed, free_name, refuse};
use crate::document::Fragment;
use crate::states::{below, join, name_of, parent_of, path_of};
use crate::value::Value;
use crate::{Address, Error, File, Result};
use karakuri_core::host::text::check_name;
use std::collections::HashSet;

impl File<'_> {
    /// The parent's path and the index in the list, for states that go to a position.
    fn state_destination(&self, to: &Address, position: Position) -> Result<(String, usize)> {
        let document = &self.document;
        let path = document.owner_path(to);
        let after_family = document.families(&[path]).last().map_or(0, |last| last + 1);
        let (parent, index) = match (document.state_index(to), position) {
            (Some(index), Position::Before) => (parent_of(path), index),
            (Some(index), Position::After) => {
                // The state's children may be written anywhere, even after its later siblings.
                let is_inside = |it: &&_| below(path_of(it), path).is_some();
                (
                    parent_of(path),
                    index + document.states()[index..].iter().take_while(is_inside).count(),
                )
            }
            _ => (path, after_family),
        };
        let node = document.find_state(parent).map(|at| &document.states()[at]);
        if node.is_some_and(|it| it.get("link").or(it.get("asset")).is_some()) {
            return refuse(format!(
                "{parent} is a link, so its children are those that it links to."
            ));
        }
        Ok((parent.into(), index))
    }

    /// Gives each of `paths` a free path below `parent`.
    fn free_paths(&self, parent: &str, paths: &[&str], is_move: bool) -> Renames {
        let mut taken: HashSet<_> = self.paths().into_iter().map(String::from).collect();
        let free = |old: &&str| {
            let stays = is_move && parent_of(old) == parent;
            let new = join(
                parent,
                &free_name(name_of(old), |it| !stays && taken.contains(&join(parent, it))),
            );
            taken.insert(new.clone());
            (old.to_string(), new)
        };
        paths.iter().map(free).collect()
    }

    fn addresses_of(&self, renames: &Renames) -> Vec<Address> {
        let indexes = renames.iter().filter_map(|(_, new)| self.document.find_state(new));
        indexes.map(|index| self.document.state_list().index(index)).collect()
    }

    pub(super) fn add_state(&mut self, to: &Address, position: Position) -> Result<Edited> {
        let (parent, index) = self.state_destination(to, position)?;
        let paths = self.free_paths(&parent, &["State"], false);
        let state = Value::table([("path", paths[0].1.as_str().into())]);
        self.document.insert(&self.document.state_list(), index, &[state.into()], &self.context)?;
        Ok(Edited::selecting(self.addresses_of(&paths)))
    }

    pub(super) fn rename_state(&mut self, at: &Address, name: &str) -> Result<Edited> {
        let old = self.document.owner_path(at).to_owned();
        let new = join(parent_of(&old), name);
        check_name(name).map_err(|why| Error::Refused(format!("This is not a name: {why}.")))?;
        if name.contains('/') || name.starts_with('@') {
            return refuse(
                "A state's name cannot hold / or begin with @. Drag the state to move it.",
            );
        } else if new != old && self.document.find_state(&new).is_some() {
            return refuse(format!("There is already a state {new}."));
        } else if old.is_empty() {
            self.set(&self.document.child(at, "path"), &name.into())?;
            return Ok(Edited::selecting([at.clone()]));
        }
        self.finish_renames(vec![(old, new)])
    }

    fn finish_renames(&mut self, renames: Renames) -> Result<Edited> {
        self.rename_paths(renames.iter().filter(|(old, new)| old != new).cloned().collect())?;
        let mut edited = Edited::selecting(self.addresses_of(&renames));
        for (at, (old, new)) in
            edited.selection.iter().zip(renames).filter(|(_, (old, new))| old != new)
        {
            self.change_former_names(at, |names| names.retain(|it| *it != new.as_str().into()))?;
            edited.renamed.push(Renamed { at: at.clone(), old, new });
        }
        Ok(edited)
    }

    pub(super) fn move_states(
        &mut self,
        rows: &[Address],
        to: &Address,
        position: Position,
    ) -> Result<Edited> {
        let paths: Vec<_> = rows.iter().map(|row| self.document.owner_path(row)).collect();
        let (parent, index) = self.state_destination(to, position)?;
        if paths.iter().any(|path| path.is_empty() || below(&parent, path).is_some()) {
            return refuse("A state cannot move into itself.");
        }
        let (renames, moved) =
            (self.free_paths(&parent, &paths, true), self.document.families(&paths));
        self.document.move_items(&self.document.state_list(), &moved, index, &self.context)?;
        self.finish_renames(renames)
    }

    /// Inserts the states of `source`. Paths that lead to a pasted state lead to its new place.
    pub(super) fn paste_states(
        &mut self,
        mut source: File,
        to: &Address,
        position: Position,
    ) -> Result<Edited> {
        let (parent, index) = self.state_destination(to, position)?;
        let all: HashSet<_> = source.paths().into_iter().collect();
        let heads: Vec<_> =
            source.paths().into_iter().filter(|it| !all.contains(parent_of(it))).collect();
        let renames = self.free_paths(&parent, &heads, false);
        source.document.splice(source.path_splices(&Address::default(), &renames))?;
        let (list, count) = (source.document.state_list(), source.document.states().len());
        for state in (0..count).map(|at| list.index(at)) {
            // A former name belongs to one state alone.
            source.document.remove(&source.document.child(&state, "formerly"))?;
        }
        let states: Result<Vec<Fragment>> =
            (0..count).map(|at| source.document.fragment(&list.index(at))).collect();
        self.document.insert(&self.document.state_list(), index, &states?, &self.context)?;
        Ok(Edited::selecting(self.addresses_of(&renames)))
    }
}
