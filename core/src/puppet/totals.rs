//! How often a puppet has raised each cue flag.

use super::event::{Event, EventKind};
use crate::runtime::State;
use smallvec::SmallVec;

/// Packed, so that three totals fit into the puppet's own memory.
#[derive(Clone, Copy, State)]
#[repr(C, packed(4))]
struct Total {
    flag: i32,
    #[state(hash = { self.count })]
    count: u64,
}

impl Total {
    #[inline(always)]
    fn add(&mut self, count: u64) {
        self.count = count.saturating_add(self.count);
    }
}

/// Sorted by flag.
#[derive(Default, State)]
#[state(in_place)]
pub(super) struct CueTotals(SmallVec<[Total; 3]>);

impl CueTotals {
    pub fn of(&self, flag: i32) -> u64 {
        self.position(flag).map_or(0, |at| self.0[at].count)
    }

    pub fn entries(&self) -> Vec<(i32, u64)> {
        self.0.iter().map(|it| (it.flag, it.count)).collect()
    }

    #[inline(always)]
    fn position(&self, flag: i32) -> Option<usize> {
        match &self.0[..] {
            few @ ([_] | [_, _] | [_, _, _]) => few.iter().position(|entry| entry.flag == flag),
            all => all.binary_search_by_key(&flag, |entry| entry.flag).ok(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, events: &[Event]) {
        for (at, event) in events.iter().enumerate() {
            if event.kind == EventKind::Cue {
                let Some(known) = self.position(event.flag) else {
                    return self.add_with_new_flags(&events[at..]);
                };
                self.0[known].add(event.count.into());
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
                Some(at) => self.0[at].add(event.count.into()),
                None => new_flags.push((event.flag, event.count.into())),
            }
        }
        match new_flags[..] {
            [(flag, count)] => {
                self.0.insert(self.0.partition_point(|it| it.flag < flag), Total { flag, count })
            }
            _ => self.extend(new_flags),
        }
    }

    pub fn extend(&mut self, counts: impl IntoIterator<Item = (i32, u64)>) {
        self.0.extend(counts.into_iter().map(|(flag, count)| Total { flag, count }));
        self.0.sort_by_key(|entry| entry.flag);
        self.0.dedup_by(|later, earlier| {
            let is_same_flag = later.flag == earlier.flag;
            if is_same_flag {
                earlier.add(later.count);
            }
            is_same_flag
        });
    }
}
