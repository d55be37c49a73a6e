//! Keeps cues from being lost or doubled when one clip of a loop takes over from another in the
//! middle of a pass, as in a blend or a sync group.
//!
//! The two clips have the same cue at slightly different phases. At the handover, the loop notes
//! what the pass has raised so far. The notes override the marks of the new clip until the loop
//! wraps.

use super::event::Event;
use super::track::Track;
use crate::animset::{Animset, Mark};
use crate::base::name::NameId;
use crate::runtime::State;
use crate::serialize::Saved;
use smallvec::{SmallVec, smallvec};

/// Identifies one occurrence of a cue in a pass, whichever clip has the cue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, State, Saved)]
pub(super) struct Occurrence {
    name: NameId,
    flag: i32,
    number: u32,
}

impl Occurrence {
    fn of(animset: &Animset, mark: &Mark) -> Self {
        let cue = animset.cue(mark.cue);
        Self { name: cue.name.id(), flag: cue.flag, number: mark.occurrence }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, State, Saved)]
#[saved(variants(Raised, Open, Overdue))]
pub(super) enum CueState {
    /// The pass is done with the cue.
    Raised,
    /// The cue is a window that has opened, and that the present clip closes.
    Open,
    /// The former clip had the cue ahead and the present clip has it behind, so the next advance
    /// raises the cue at once.
    Overdue,
}

/// A list of notes is sorted by occurrence.
#[derive(Debug, Clone, Copy, PartialEq, State, Saved)]
pub(super) struct CueNote {
    pub occurrence: Occurrence,
    pub state: CueState,
}

impl CueNote {
    pub fn close(&mut self) {
        if self.state == CueState::Open {
            self.state = CueState::Raised;
        }
    }
}

fn find(notes: &[CueNote], animset: &Animset, mark: &Mark) -> Option<usize> {
    notes.binary_search_by_key(&Occurrence::of(animset, mark), |note| note.occurrence).ok()
}

#[inline(always)]
pub(super) fn state_of(notes: &[CueNote], animset: &Animset, mark: &Mark) -> Option<CueState> {
    if notes.is_empty() { None } else { find(notes, animset, mark).map(|at| notes[at].state) }
}

/// Sorts notes, and keeps the first note about each occurrence.
pub(super) fn sort(notes: &mut Vec<CueNote>) {
    notes.sort_by_key(|note| note.occurrence);
    notes.dedup_by_key(|note| note.occurrence);
}

/// Brings the notes up to date for the track `new`, which takes over from `old` at the same phase.
/// A window that `new` cannot continue is closed.
pub(super) fn hand_over(
    animset: &Animset,
    (old, new): (&Track, &Track),
    notes: &mut Vec<CueNote>,
    out: &mut impl FnMut(Event),
) {
    let open: SmallVec<[&Mark; 4]> = old.open_windows(animset, notes).collect();
    notes.iter_mut().for_each(CueNote::close);
    notes.extend(old.marks(animset).iter().filter(|mark| !mark.closes).map(|mark| CueNote {
        occurrence: Occurrence::of(animset, mark),
        state: if old.is_ahead(mark) { CueState::Overdue } else { CueState::Raised },
    }));
    sort(notes);

    let mut is_behind: SmallVec<[bool; 32]> = smallvec![false; notes.len()];
    let mut closes_ahead = is_behind.clone();
    for mark in new.marks(animset) {
        match (find(notes, animset, mark), mark.closes) {
            (Some(at), true) => closes_ahead[at] = new.is_ahead(mark),
            (Some(at), false) => is_behind[at] = !new.is_ahead(mark),
            (None, _) => {}
        }
    }
    for mark in open {
        match find(notes, animset, mark) {
            Some(at) if closes_ahead[at] => notes[at].state = CueState::Open,
            _ => out(old.event(animset, mark.cue, true, 0)),
        }
    }
    let mut is_behind = is_behind.into_iter();
    notes.retain(|note| is_behind.next() == Some(true) || note.state != CueState::Overdue);
}

pub(super) fn has_overdue(notes: &[CueNote]) -> bool {
    notes.iter().any(|note| note.state == CueState::Overdue)
}

#[cold]
pub(super) fn raise_overdue(
    animset: &Animset,
    track: &Track,
    notes: &mut Vec<CueNote>,
    out: &mut impl FnMut(Event),
) {
    for mark in track.marks(animset) {
        let Some(at) = find(notes, animset, mark) else { continue };
        let state = &mut notes[at].state;
        if *state != CueState::Overdue {
            continue;
        }
        if !track.is_ahead(mark) {
            out(track.event(animset, mark.cue, mark.closes, 0));
            if mark.closes || animset.cue(mark.cue).end.is_none() {
                *state = CueState::Raised;
            }
        } else if mark.closes && mark.start <= track.position {
            *state = CueState::Open;
        }
    }
    // After a reload, the clip may have a noted cue ahead, or not at all.
    notes.retain(|note| note.state != CueState::Overdue);
}
