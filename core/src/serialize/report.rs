//! Where an instance could not become just what its portrait says.

use crate::text::quoted;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    /// Found under another name. Nothing is lost.
    Renamed,
    /// The portrait has it, and the game has no place for it.
    Dropped,
    /// The game has it, and the portrait says nothing of it.
    Added,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub kind: ChangeKind,
    /// One word, such as `state`.
    pub subject: &'static str,
    /// As the portrait has it, unless it was added.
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
