//! The edits that a user makes in the outline and the forms.

mod items;
mod references;
mod states;
mod values;

use crate::document::Document;
use crate::value::Value;
use crate::{Address, Error, File, Result};
use serde::{Deserialize, Serialize};

/// Where something goes, relative to a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    Before,
    /// After what the row already holds.
    Into,
    After,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "edit", rename_all = "snake_case")]
pub enum Edit {
    /// Gives a field what a user typed. An empty text removes the key.
    Set {
        at: Address,
        text: String,
        is_bound: bool,
    },
    AddState {
        to: Address,
        position: Position,
    },
    /// Adds to the list or table of an [`crate::Addition`].
    Add {
        to: Address,
    },
    AddNode {
        name: String,
        to: Address,
        position: Position,
    },
    /// A state is deleted, duplicated and moved along with the states below it.
    Delete {
        rows: Vec<Address>,
    },
    Duplicate {
        rows: Vec<Address>,
    },
    /// Inserts what [`File::copy`] gave.
    Paste {
        text: String,
        to: Address,
        position: Position,
    },
    Enable {
        rows: Vec<Address>,
        enabled: bool,
    },
    Move {
        rows: Vec<Address>,
        to: Address,
        position: Position,
    },
    /// Renames a state, a declared value or an enum, and whatever refers to it.
    Rename {
        at: Address,
        name: String,
    },
    /// Adds to the `formerly` of a state or a declared value.
    KeepFormerName {
        at: Address,
        name: String,
    },
    /// Updates the paths that lead into a linked file, where a state has got a new path.
    FollowRename {
        file: String,
        old: String,
        new: String,
    },
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Edited {
    pub text: String,
    /// The rows that the edit made or moved.
    pub selection: Vec<Address>,
    /// The names that saves know and that have changed, for [`Edit::KeepFormerName`].
    pub renamed: Vec<Renamed>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Renamed {
    pub at: Address,
    pub old: String,
    pub new: String,
}

impl Edited {
    fn selecting(selection: impl IntoIterator<Item = Address>) -> Self {
        Self { selection: selection.into_iter().collect(), ..Self::default() }
    }
}

fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Refused(message.into()))
}

/// Returns `wanted`, or else `wanted` with the lowest number at its end that makes it free.
fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let mut names =
        [wanted.to_owned()].into_iter().chain((2_u64..).map(|it| format!("{stem}{it}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

impl File<'_> {
    /// Returns the text with the edit made. A refused edit changes nothing.
    pub fn edit(&self, edit: &Edit) -> Result<Edited> {
        if !self.is_sound() {
            return Err(Error::Syntax);
        }
        let mut file = self.clone();
        let edited = match edit {
            Edit::Set { at, text, is_bound } => {
                file.set_typed(at, text, *is_bound)?;
                let is_crowded = |it: &Document, at: &Address| {
                    it.node(at).is_some_and(|list| it.is_crowded(list))
                };
                let outgrown = at
                    .ancestors()
                    .find(|at| is_crowded(&file.document, at) && !is_crowded(&self.document, at));
                let spread =
                    outgrown.and_then(|at| Some(file.document.spread(file.document.node(&at)?)));
                file.document.splice(Vec::from_iter(spread)).map(|()| Edited::default())
            }
            Edit::AddState { to, position } => file.add_state(to, *position),
            Edit::Add { to } => file.add(to),
            Edit::AddNode { name, to, position } => file.add_node(name, to, *position),
            Edit::Delete { rows } => file.delete(rows).map(|()| Edited::default()),
            Edit::Duplicate { rows } => {
                let last = self.outermost(rows)?.pop().ok_or(Error::Missing)?;
                file.paste(&self.copy(rows)?, &last, Position::After)
            }
            Edit::Paste { text, to, position } => file.paste(text, to, *position),
            Edit::Enable { rows, enabled } => {
                file.enable(rows, *enabled).map(|()| Edited::default())
            }
            Edit::Move { rows, to, position } => {
                file.move_rows(&self.outermost(rows)?, to, *position)
            }
            Edit::Rename { at, name } if self.document.state_index(at).is_some() => {
                file.rename_state(at, name.trim())
            }
            Edit::Rename { at, name } => file.rename_entry(at, name.trim()),
            Edit::KeepFormerName { at, name } => {
                file.keep_former_name(at, name).map(|()| Edited::default())
            }
            Edit::FollowRename { file: linked, old, new } => {
                file.follow_rename(linked, old, new).map(|()| Edited::default())
            }
        }?;
        Ok(Edited { text: file.document.text, ..edited })
    }

    fn set(&mut self, at: &Address, value: &Value) -> Result<()> {
        self.document.set(at, value, &self.context)
    }

    fn enable(&mut self, rows: &[Address], enabled: bool) -> Result<()> {
        for row in rows {
            let at = self.document.child(row, "enabled");
            if !matches!(self.kind_at(&at), Some(crate::fields::Kind::Bool)) {
                return refuse("Only states, tasks, evaluators and transitions can be disabled.");
            }
            self.set_typed(&at, if enabled { "" } else { "false" }, false)?;
        }
        Ok(())
    }
}
