//! Updates whatever refers to a state, a declared value or an enum that gets a new name.

use crate::document::{Node, Splice};
use crate::expression::{Mention, replace, takes_path};
use crate::fields::{Kind, Visit};
use crate::states::{below, join, path_of};
use crate::{Address, File, Result};

/// Old paths, each with its new path. The states below a path follow it.
pub type Renames = Vec<(String, String)>;

/// Links can form a cycle while a file is being written.
const MAX_ALIASES: usize = 4096;

fn renamed(path: &str, renames: &Renames) -> Option<String> {
    renames.iter().find_map(|(old, new)| Some(format!("{new}{}", below(path, old)?)))
}

impl File<'_> {
    /// The splices that update the paths in and below the table at `within`.
    pub(super) fn path_splices(&self, within: &Address, renames: &Renames) -> Vec<Splice> {
        let splice = |visit: Visit| match visit.field.kind {
            Kind::Expression => self.document.rewrite(visit.node, |text| {
                replace(text, |mention, path| match mention {
                    Mention::Argument { function, .. } if takes_path(function) => {
                        renamed(path, renames)
                    }
                    _ => None,
                })
            }),
            Kind::Target | Kind::Text => {
                let is_own = visit.field.key == "path" && visit.field.port.is_none();
                let is_path =
                    is_own || Self::is_link(&visit) || matches!(visit.field.kind, Kind::Target);
                let new = renamed(visit.node.str().filter(|_| is_path)?, renames)?;
                self.document.rewrite(visit.node, |_| new.clone())
            }
            _ => None,
        };
        self.visit(within).into_iter().filter_map(splice).collect()
    }

    /// Each state or `parallel` task that has this key, with the path below which its link's
    /// states appear.
    fn links(&self, key: &str) -> Vec<(String, &str)> {
        let mut links = Vec::new();
        let top = &self.document.top;
        for state in self.document.states().iter().chain(top.get("root")).chain([top]) {
            links.extend(state.text_of(key).map(|target| (path_of(state).into(), target)));
            links.extend(state.items_of("tasks").iter().filter_map(|task| {
                let name = task.text_of("as").or(task.text_of("task"))?;
                Some((join(path_of(state), name), task.text_of(key)?))
            }));
        }
        links
    }

    /// Renames states. A state in a subtree also has a path below each link to that subtree.
    pub(super) fn rename_paths(&mut self, mut renames: Renames) -> Result<()> {
        let (links, mut done) = (self.links("link"), 0);
        while let Some((old, new)) = renames.get(done).cloned().filter(|_| done < MAX_ALIASES) {
            renames.extend(links.iter().filter_map(|(link, subtree)| {
                let inside = |path| Some(join(link, below(path, subtree)?.strip_prefix('/')?));
                inside(&old).zip(inside(&new))
            }));
            done += 1;
        }
        self.document.splice(self.path_splices(&Address::default(), &renames))
    }

    pub(super) fn follow_rename(&mut self, file: &str, old: &str, new: &str) -> Result<()> {
        let links = self.links("asset").into_iter().filter(|(_, name)| self.path_of(name) == file);
        self.rename_paths(links.map(|(link, _)| (join(&link, old), join(&link, new))).collect())
    }

    /// Updates the uses of an entry of `table`, which is `vars`, `enums`, or some `params`.
    pub(super) fn rename_uses(&mut self, table: &Address, old: &str, new: &str) -> Result<()> {
        let (document, scope) =
            (&self.document, table.last_key().unwrap_or_default().to_lowercase());
        let visits = if scope == "params" {
            self.visits_that_see(table, old)
        } else {
            self.visit(&Address::default())
        };
        let in_expression = |text: &str| {
            replace(text, |mention, name| match mention {
                Mention::Member { owner, .. }
                    if owner.eq_ignore_ascii_case(&scope) && name == old =>
                {
                    Some(new.into())
                }
                _ => None,
            })
        };
        let splice = |visit: &Visit| match (&visit.field.kind, &*scope) {
            (Kind::Expression, "enums") => {
                document.rewrite(visit.node, |text| rename_owner(text, old, new))
            }
            (Kind::Text, "enums") if visit.field.key == "type" => {
                document.rewrite(visit.node, |text| {
                    let is_use = text.split(['<', '>']).any(|word| word.trim() == old);
                    let (head, tail) = text.rsplit_once(old).filter(|_| is_use).unzip();
                    head.zip(tail).map_or(text.into(), |(head, tail)| format!("{head}{new}{tail}"))
                })
            }
            (Kind::Variable, "vars") if visit.node.str() == Some(old) => {
                document.rewrite(visit.node, |_| new.into())
            }
            (Kind::Expression | Kind::Variable, _) => document.rewrite(visit.node, in_expression),
            _ => None,
        };
        let mut splices: Vec<_> = visits.iter().filter_map(splice).collect();
        // The links to a subtree give its parameters by name.
        let subtree = Some(document.owner_path(table)).filter(|it| !it.is_empty());
        for visit in self.visit(&Address::default()) {
            if Self::is_link(&visit) && visit.node.str() == subtree {
                let arguments = visit.table.entries_of("args").iter().filter(|it| it.key == old);
                splices
                    .extend(arguments.map(|it| (it.key_span.clone(), document.language.key(new))));
            }
        }
        self.document.splice(splices)
    }

    /// The values whose expressions mean this parameter, and not a nearer one of the same name.
    fn visits_that_see(&self, table: &Address, name: &str) -> Vec<Visit<'_>> {
        let (document, owner) = (&self.document, table.parent());
        let declares = |state: &Node| state.entries_of("params").iter().any(|it| it.key == name);
        let declaring: Vec<_> =
            document.states().iter().filter(|it| declares(it)).map(path_of).collect();
        let in_root = document.top.get("root").is_some_and(declares);
        let declarer = |path: &str| {
            let nearest =
                declaring.iter().filter(|it| below(path, it).is_some()).max_by_key(|it| it.len());
            match nearest.and_then(|it| document.find_state(it)) {
                Some(index) => document.state_list().index(index),
                None if in_root => document.root(),
                None => Address::default(),
            }
        };
        let mut tables = vec![(document.root(), declarer(""))];
        let states = document.states().iter().enumerate();
        tables.extend(
            states.map(|(at, state)| (document.state_list().index(at), declarer(path_of(state)))),
        );
        for key in ["tasks", "evaluators"] {
            let (list, count) =
                (document.child(&Address::default(), key), document.top.items_of(key).len());
            tables.extend((0..count).map(|index| (list.index(index), Address::default())));
        }
        tables
            .iter()
            .filter(|(_, seen)| *seen == owner)
            .flat_map(|(at, _)| self.visit(at))
            .collect()
    }
}

/// Replaces `old` in each `old.name` of an expression.
fn rename_owner(text: &str, old: &str, new: &str) -> String {
    let mut changed = text.to_owned();
    for mention in crate::expression::mentions(text).into_iter().rev() {
        if let Mention::Member { owner, name } = mention
            && let Some(start) = text[..name.start].rfind(old).filter(|_| owner == old)
        {
            changed.replace_range(start..start + old.len(), new);
        }
    }
    changed
}
