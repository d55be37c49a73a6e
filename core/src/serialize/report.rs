//! The report of what a load or a reload could not restore exactly.

use crate::text::quoted;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    /// The thing was found under another name, and nothing is lost.
    Renamed,
    /// The saved state has the thing, and the game has no place for it.
    Dropped,
    /// The game has the thing, and the saved state says nothing of it.
    Added,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub kind: ChangeKind,
    /// One word, such as `state`.
    pub subject: &'static str,
    /// The name in the saved state, or for an added thing the name in the game.
    pub name: String,
    /// A sentence for people.
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Report(pub Vec<Change>);

impl Report {
    pub fn renamed(&mut self, subject: &'static str, name: &str, now: &str) {
        if name != now {
            self.add(ChangeKind::Renamed, subject, name, &format!("is now {}", quoted(now)));
        }
    }

    /// `outcome` ends the sentence that begins with the subject and its name.
    pub fn dropped(&mut self, subject: &'static str, name: &str, outcome: &str) {
        self.add(ChangeKind::Dropped, subject, name, outcome);
    }

    pub fn added(&mut self, subject: &'static str, name: &str, outcome: &str) {
        self.add(ChangeKind::Added, subject, name, outcome);
    }

    fn add(&mut self, kind: ChangeKind, subject: &'static str, name: &str, outcome: &str) {
        let message = format!("the {subject} {} {outcome}", quoted(name));
        self.0.push(Change { kind, subject, name: name.into(), message });
    }
}
