//! A clip, with its cues laid out for each direction of play.

use super::asset::{Cue, CueId};
use crate::base::name::{Name, NameId};
use crate::base::time::Flicks;
use crate::runtime::State;
use crate::serialize::Saved;
use std::collections::BTreeMap;

/// How a clip is played. Each direction has a timeline, on which the position only rises.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, State, Saved)]
#[saved(variants(Forward, Backward, PingPong))]
pub enum Direction {
    #[default]
    Forward,
    /// The timeline begins at the clip's end.
    Backward,
    /// The timeline goes to the clip's end and back, and so is twice as long as the clip.
    PingPong,
}

impl Direction {
    pub fn of(is_backward: bool) -> Self {
        if is_backward { Self::Backward } else { Self::Forward }
    }

    pub fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
            Self::PingPong => Self::PingPong,
        }
    }

    /// Converts a position on a timeline of this length to a time in the clip.
    #[inline]
    pub fn clip_time(self, position: Flicks, length: Flicks) -> Flicks {
        match self {
            Self::Forward => position,
            Self::Backward => length - position,
            Self::PingPong => position.min(length - position),
        }
    }

    /// Returns the first position on a timeline of this length that shows a time of the clip.
    pub fn position_at(self, time: Flicks, length: Flicks) -> Flicks {
        if self == Self::Backward { length - time } else { time }
    }
}

/// A position on a timeline at which a cue is raised or a window closes.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub time: Flicks,
    /// The position at which the cue is raised, which differs from `time` if the mark closes.
    pub start: Flicks,
    /// Tells apart the cues of a pass that have the same name and flag. The nth of these cues has
    /// the same number in every clip.
    pub occurrence: u32,
    pub cue: CueId,
    pub closes: bool,
}

#[derive(Debug)]
pub struct Clip {
    pub name: Name,
    pub length: Flicks,
    /// A loop of the clip turns round at each end.
    pub is_ping_pong: bool,
    /// The marks of each direction, in order. At one instant closings come first, and otherwise the
    /// order is the table's.
    timelines: [Box<[Mark]>; 3],
    /// The name and flag of each cue, sorted.
    cue_kinds: Box<[(NameId, i32)]>,
}

impl Clip {
    pub(super) fn new(name: &str, length: Flicks, is_ping_pong: bool) -> Self {
        let (timelines, cue_kinds) = Default::default();
        Self { name: Name::new(name), length, is_ping_pong, timelines, cue_kinds }
    }

    /// Lays out the clip's cue rows, which are in the table's order.
    pub(super) fn set_cues(&mut self, rows: &[(CueId, &Cue)]) {
        let mut by_time: Vec<usize> = (0..rows.len()).collect();
        by_time.sort_by_key(|&at| rows[at].1.time);
        let (mut counts, mut numbers) = (BTreeMap::<_, u32>::new(), vec![0; rows.len()]);
        for at in by_time {
            let count = counts.entry((rows[at].1.name.id(), rows[at].1.flag)).or_default();
            (numbers[at], *count) = (*count, *count + 1);
        }
        self.cue_kinds = counts.into_keys().collect();

        let (length, mut timelines) = (self.length, <[Vec<Mark>; 3]>::default());
        for (&(cue, row), number) in rows.iter().zip(numbers) {
            let (first, last) = (row.time, row.end.unwrap_or(row.time));
            let mut add = |direction: Direction, start, end, occurrence| {
                let marks = &mut timelines[direction as usize];
                marks.push(Mark { time: start, start, occurrence, cue, closes: false });
                marks.extend(row.end.map(|_| Mark {
                    time: end,
                    start,
                    occurrence,
                    cue,
                    closes: true,
                }));
            };
            add(Direction::Forward, first, last, 2 * number);
            add(Direction::Backward, length - last, length - first, 2 * number);
            if self.is_ping_pong {
                add(Direction::PingPong, first, last, 2 * number);
                // A cue at an end of the clip is passed only once in each turn.
                if row.end.is_some() || (first != 0 && first != length) {
                    add(Direction::PingPong, 2 * length - last, 2 * length - first, 2 * number + 1);
                }
            }
        }
        self.timelines = timelines.map(|mut marks| {
            marks.sort_by_key(|mark| (mark.time, !mark.closes));
            marks.into()
        });
    }

    #[inline]
    pub fn marks(&self, direction: Direction) -> &[Mark] {
        &self.timelines[direction as usize]
    }

    /// Returns the clip's cue rows in time order.
    pub fn cues(&self) -> impl DoubleEndedIterator<Item = CueId> {
        self.marks(Direction::Forward).iter().filter(|mark| !mark.closes).map(|mark| mark.cue)
    }

    #[inline]
    pub fn pass_length(&self, direction: Direction) -> Flicks {
        if direction == Direction::PingPong { 2 * self.length } else { self.length }
    }

    #[inline]
    pub fn loop_direction(&self, is_backward: bool) -> Direction {
        if self.is_ping_pong { Direction::PingPong } else { Direction::of(is_backward) }
    }

    /// Returns the length of one pass of a loop.
    pub fn loop_length(&self) -> Flicks {
        self.pass_length(self.loop_direction(false))
    }

    /// Returns whether this clip and `other` have a cue in common that `third` lacks.
    pub(super) fn shares_cue_with(&self, other: &Self, third: &Self) -> bool {
        let has = |clip: &Self, kind| clip.cue_kinds.binary_search(kind).is_ok();
        self.cue_kinds.iter().any(|kind| has(other, kind) && !has(third, kind))
    }
}
