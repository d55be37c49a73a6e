//! The states of a tree file, which the file lists flat and their paths arrange.

use crate::document::{Document, Node};
use crate::{Address, File};

/// The path of the root is empty.
pub fn parent_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

pub fn join(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.into() } else { format!("{parent}/{name}") }
}

/// What follows `ancestor` in `path`, which is nothing or begins with a slash.
pub fn below<'p>(path: &'p str, ancestor: &str) -> Option<&'p str> {
    path.strip_prefix(ancestor).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn path_of(state: &Node) -> &str {
    state.text_of("path").unwrap_or_default()
}

pub fn is_subtree(state: &Node) -> bool {
    state.text_of("type").is_some_and(|it| it.eq_ignore_ascii_case("subtree"))
}

impl Document {
    pub fn states(&self) -> &[Node] {
        self.top.items_of("state")
    }

    pub fn state_list(&self) -> Address {
        self.child(&Address::default(), "state")
    }

    pub fn root(&self) -> Address {
        self.child(&Address::default(), "root")
    }

    pub fn find_state(&self, path: &str) -> Option<usize> {
        self.states().iter().position(|state| path_of(state) == path)
    }

    /// The index of the state that the address names, if the address names a state.
    pub fn state_index(&self, at: &Address) -> Option<usize> {
        at.last_index()
            .filter(|&index| at.parent() == self.state_list() && index < self.states().len())
    }

    /// The path of the state that holds the address. The root holds whatever no state does.
    pub fn owner_path(&self, at: &Address) -> &str {
        let index = at.ancestors().find_map(|at| self.state_index(&at));
        index.map_or("", |index| path_of(&self.states()[index]))
    }

    /// The sorted indexes of the states at and below these paths.
    pub fn families(&self, paths: &[&str]) -> Vec<usize> {
        let is_member =
            |path| paths.iter().any(|head| head.is_empty() || below(path, head).is_some());
        (0..self.states().len()).filter(|&at| is_member(path_of(&self.states()[at]))).collect()
    }

    /// The children of each state, by index. The last list is the root's, and also has the states
    /// whose parent is missing.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let paths = self.states().iter().map(path_of).enumerate();
        let named = paths.clone().rev().filter(|(_, path)| !path.is_empty());
        let by_path: std::collections::HashMap<_, _> = named.map(|(at, path)| (path, at)).collect();
        let root = self.states().len();
        let mut children = vec![Vec::new(); root + 1];
        for (at, path) in paths {
            // The loader refuses deeper states, and the views recurse.
            let parent = by_path.get(parent_of(path)).filter(|_| path.matches('/').count() < 128);
            children[parent.copied().unwrap_or(root)].push(at);
        }
        children
    }
}

impl File<'_> {
    /// The state that holds the address, then its ancestors, the root and the top table. Their
    /// parameters and nodes are those that an expression at the address can read.
    pub(crate) fn enclosing(&self, at: &Address) -> Vec<&Node> {
        let (document, path) = (&self.document, self.document.owner_path(at));
        let mut states: Vec<_> =
            document.states().iter().filter(|it| below(path, path_of(it)).is_some()).collect();
        states.sort_by_key(|state| std::cmp::Reverse(path_of(state).len()));
        states.into_iter().chain(document.top.get("root")).chain([&document.top]).collect()
    }
}
