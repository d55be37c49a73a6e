//! Faults, and the list in which one load collects them all.

use super::place::Place;
use crate::base::error::{Error, ErrorKind};
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::fmt::Write;

/// How many faults of each severity are listed.
const MAX_FAULTS: usize = 1000;
/// What one load may spend on suggestions, in pairs of characters compared.
const SUGGESTION_BUDGET: usize = 20_000_000;
const MAX_QUOTED_CHARS: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The load fails.
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{place}: {}[{code}]: {message}{}", .severity.as_str(), self.hint())]
pub struct Fault {
    pub severity: Severity,
    pub place: Place,
    /// A stable code, such as `unknown-key`.
    pub code: &'static str,
    pub message: String,
    /// The name that was probably meant.
    pub suggestion: Option<String>,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        if self == Self::Error { "error" } else { "warning" }
    }
}

impl Fault {
    /// The suggestion as the end of a message, or an empty string if there is no suggestion.
    pub fn hint(&self) -> String {
        let hint = |name| format!("; did you mean {}?", quoted(name));
        self.suggestion.as_deref().map(hint).unwrap_or_default()
    }
}

/// A user's text for a message: in quotes, on one line, and cut if it is long.
#[inline(never)]
pub fn quoted(text: &str) -> String {
    let cut = text.char_indices().nth(MAX_QUOTED_CHARS);
    cut.map_or_else(|| format!("{text:?}"), |(at, _)| format!("{:?}...", &text[..at]))
}

/// Whether two paths end in nearly the same part, as when a path leaves out a parallel task's name.
fn ends_alike(lowercase: &str, candidate: &str) -> bool {
    let (Some((_, end)), Some((_, other))) =
        (lowercase.rsplit_once('/'), candidate.rsplit_once('/'))
    else {
        return false;
    };
    let may_match = end.len() <= 32 && end.len().abs_diff(other.len()) <= 1;
    may_match && strsim::osa_distance(end, &other.to_lowercase()) <= usize::from(end.len() > 4)
}

/// The error of a failed load: one fault a line, errors first.
pub fn refusal(faults: &[Fault]) -> Error {
    let of = |severity| faults.iter().filter(move |fault| fault.severity == severity);
    let count = of(Severity::Error).count();
    let mut message = format!("{count} error{}", if count == 1 { "" } else { "s" });
    for fault in of(Severity::Error).chain(of(Severity::Warning)) {
        _ = write!(message, "\n{fault}");
    }
    Error::new(ErrorKind::Load, message)
}

/// Collects faults. A fault that is reported twice, as from a file that is named twice, is kept
/// once.
#[derive(Default)]
pub struct Faults {
    list: RefCell<Vec<Fault>>,
    seen: RefCell<HashSet<Fault>>,
    /// How many faults of each severity are in the list.
    kept: [Cell<usize>; 2],
    errors: Cell<usize>,
    spent_on_suggestions: Cell<usize>,
}

impl Faults {
    #[inline(never)]
    pub fn error(&self, place: &Place, code: &'static str, message: impl Into<String>) {
        self.add(Severity::Error, place, code, message.into(), None);
    }

    #[inline(never)]
    pub fn warning(&self, place: &Place, code: &'static str, message: impl Into<String>) {
        self.add(Severity::Warning, place, code, message.into(), None);
    }

    /// Reports the error `unknown WHAT "NAME"`, with the nearest of `known` as its suggestion.
    pub fn unknown<'k>(
        &self,
        place: &Place,
        code: &'static str,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) {
        let message = format!("unknown {what} {}", quoted(name));
        self.add(Severity::Error, place, code, message, self.nearest(name, known));
    }

    pub fn add(
        &self,
        severity: Severity,
        place: &Place,
        code: &'static str,
        message: String,
        suggestion: Option<&str>,
    ) {
        self.errors.update(|count| count + usize::from(severity == Severity::Error));
        let kept = &self.kept[severity as usize];
        if kept.get() > MAX_FAULTS {
            return;
        }
        let suggestion = suggestion.map(str::to_owned);
        let mut fault = Fault { severity, place: place.clone(), code, message, suggestion };
        if !self.seen.borrow_mut().insert(Fault { suggestion: None, ..fault.clone() }) {
            return;
        }
        if kept.replace(kept.get() + 1) == MAX_FAULTS {
            fault.code = "too-many-faults";
            fault.message = format!("only the first {MAX_FAULTS} are listed");
            fault.suggestion = None;
        }
        self.list.borrow_mut().push(fault);
    }

    /// The known name that `name` is probably a misspelling of.
    ///
    /// Gives up once the load's budget is spent, so pass a lazy iterator.
    pub fn nearest<'k>(
        &self,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<&'k str> {
        let spend = |cost| {
            self.spent_on_suggestions.update(|spent| spent.saturating_add(cost));
            self.spent_on_suggestions.get() <= SUGGESTION_BUDGET
        };
        if name.len() > 4 * MAX_QUOTED_CHARS || !spend(1) {
            return None;
        }
        let name = name.to_lowercase();
        let mut too_far = (name.chars().count() / 3).clamp(1, 4) + 1;
        let (mut nearest, mut same_end) = (None, None);
        for candidate in known {
            let in_reach = name.len().abs_diff(candidate.len()) < 4 * too_far;
            if !spend(16 + if in_reach { name.len() * candidate.len() } else { 0 }) {
                return None;
            }
            if same_end.is_none() && ends_alike(&name, candidate) {
                same_end = Some(candidate);
            }
            if in_reach {
                let distance = strsim::osa_distance(&name, &candidate.to_lowercase());
                if distance < too_far {
                    (too_far, nearest) = (distance, Some(candidate));
                }
            }
        }
        nearest.or(same_end)
    }

    /// Counts every error, including those beyond the limit of the list.
    pub fn error_count(&self) -> usize {
        self.errors.get()
    }

    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    /// Returns the faults file by file, and within a file by position.
    pub fn into_sorted(self) -> Vec<Fault> {
        let mut list = self.list.into_inner();
        let mut ranks = HashMap::new();
        for fault in &list {
            let next = ranks.len();
            ranks.entry(fault.place.file.clone()).or_insert(next);
        }
        list.sort_by_key(|Fault { place, code, .. }| {
            (*code == "too-many-faults", ranks[&place.file], place.line, place.column)
        });
        list
    }
}
