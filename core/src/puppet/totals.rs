//! How often a puppet has raised each cue flag.

use super::event::{Event, EventKind};
use crate::runtime::State;
use smallvec::SmallVec;

/// Flags with their counts, sorted by flag.
#[derive(Default, State)]
#[state(in_place)]
pub(super) struct CueTotals(SmallVec<[(i32, u64); 3]>);

impl CueTotals {
    pub fn of(&self, flag: i32) -> u64 {
        self.position(flag).map_or(0, |at| self.0[at].1)
    }

    pub fn entries(&self) -> &[(i32, u64)] {
        &self.0
    }

    #[inline(always)]
    fn position(&self, flag: i32) -> Option<usize> {
        match &self.0[..] {
            few @ ([_] | [_, _] | [_, _, _]) => few.iter().position(|entry| entry.0 == flag),
            all => all.binary_search_by_key(&flag, |entry| entry.0).ok(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, events: &[Event]) {
        for (at, event) in events.iter().enumerate() {
            if event.kind == EventKind::Cue {
                let Some(known) = self.position(event.flag) else {
                    return self.add_with_new_flags(&events[at..]);
                };
                self.0[known].1 = self.0[known].1.saturating_add(event.count.into());
            }
        }
    }

    /// Sorts once for all the events, because a hitch can bring thousands of new flags.
    #[cold]
    fn add_with_new_flags(&mut self, events: &[Event]) {
        let cues = events.iter().filter(|event| event.kind == EventKind::Cue);
        let mut new_flags: SmallVec<[(i32, u64); 4]> = SmallVec::new();
        for event in cues {
            match self.position(event.flag) {
                Some(at) => self.0[at].1 = self.0[at].1.saturating_add(event.count.into()),
                None => new_flags.push((event.flag, event.count.into())),
            }
        }
        match new_flags[..] {
            [only] => self.0.insert(self.0.partition_point(|entry| entry.0 < only.0), only),
            _ => self.extend(new_flags),
        }
    }

    pub fn extend(&mut self, counts: impl IntoIterator<Item = (i32, u64)>) {
        self.0.extend(counts);
        self.0.sort_by_key(|entry| entry.0);
        self.0.dedup_by(|later, earlier| {
            let is_same_flag = later.0 == earlier.0;
            if is_same_flag {
                earlier.1 = earlier.1.saturating_add(later.1);
            }
            is_same_flag
        });
    }
}
