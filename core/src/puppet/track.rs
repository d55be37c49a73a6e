//! One clip in play: its position, and the cues that moving it raises.
//!
//! A position always rises. It lies on the clip's timeline in the track's [`Direction`].

use super::event::{Event, EventKind, ShotId};
use super::handover::{CueNote, CueState, state_of};
use super::state::HashContext;
use crate::animset::{Animset, ClipId, CueId, Direction, Mark};
use crate::base::time::{Flicks, Fraction, NEVER, Speed};
use crate::runtime::State;
use smallvec::SmallVec;

#[derive(Debug, Clone, Copy, State)]
#[state(context = HashContext<'_>)]
pub(super) struct Track {
    pub clip: ClipId,
    pub direction: Direction,
    /// The length of one pass along the timeline.
    #[state(time)]
    pub length: Flicks,
    #[state(time, name = "time")]
    pub position: Flicks,
    pub rate: Speed,
    pub fraction: Fraction,
    /// The track has had no advance yet, so the next advance also raises the cues that lie exactly
    /// at its position.
    pub is_fresh: bool,
    /// In this pass through the clip, the windows that begin before this position were not opened.
    #[state(time)]
    pub windows_from: Flicks,
}

/// Carries a position over to the same phase of a clip of another length.
#[inline]
pub(super) fn at_same_phase(position: Flicks, from_length: Flicks, to_length: Flicks) -> Flicks {
    if from_length == to_length {
        return position;
    }
    let scaled = i128::from(position) * i128::from(to_length) / i128::from(from_length.max(1));
    scaled.min(NEVER.into()) as Flicks
}

impl Track {
    /// Makes a track that stands at the start of its timeline.
    pub fn new(animset: &Animset, clip: ClipId, direction: Direction, rate: Speed) -> Self {
        let (length, fraction) = (animset.clip(clip).pass_length(direction), Fraction(0));
        Self {
            clip,
            direction,
            length,
            position: 0,
            rate,
            fraction,
            is_fresh: true,
            windows_from: 0,
        }
    }

    /// Moves the track without raising a mark. No window is open afterwards.
    pub fn seek(&mut self, position: Flicks) {
        self.position = position;
        self.windows_from = self.first_unraised();
    }

    /// Returns the position after a stretch of time in which no event happens.
    #[inline]
    pub fn position_after(&self, time: Flicks) -> Flicks {
        (self.position + self.rate.scale(time, &mut self.fraction.clone())).min(self.length)
    }

    #[inline]
    pub fn advance_quietly(&mut self, time: Flicks) {
        self.position =
            (self.position + self.rate.scale(time, &mut self.fraction)).min(self.length);
    }

    #[inline]
    pub fn time_to(&self, position: Flicks) -> Flicks {
        self.rate.time_to_cover(position - self.position, self.fraction)
    }

    #[inline]
    pub fn time_to_next_event(&self, animset: &Animset) -> Flicks {
        if self.length == 0 {
            return NEVER;
        }
        self.time_to(self.marks_ahead(animset).first().map_or(self.length, |mark| mark.time))
    }

    #[inline]
    fn first_unraised(&self) -> Flicks {
        self.position + Flicks::from(!self.is_fresh)
    }

    #[inline]
    pub fn is_ahead(&self, mark: &Mark) -> bool {
        mark.time >= self.first_unraised()
    }

    #[inline]
    pub fn marks<'a>(&self, animset: &'a Animset) -> &'a [Mark] {
        animset.clip(self.clip).marks(self.direction)
    }

    #[inline(always)]
    pub fn next_mark(&self, animset: &Animset) -> usize {
        self.marks(animset).partition_point(|mark| !self.is_ahead(mark))
    }

    #[inline]
    fn marks_ahead<'a>(&self, animset: &'a Animset) -> &'a [Mark] {
        &self.marks(animset)[self.next_mark(animset)..]
    }

    /// Returns whether this pass through the clip has still to raise the mark.
    #[inline]
    fn owes(&self, animset: &Animset, notes: &[CueNote], mark: &Mark) -> bool {
        self.is_ahead(mark)
            && match state_of(notes, animset, mark) {
                None => !mark.closes || mark.start >= self.windows_from,
                Some(state) => mark.closes && state == CueState::Open,
            }
    }

    #[inline]
    pub fn event(&self, animset: &Animset, cue: CueId, closes: bool, shot: ShotId) -> Event {
        let kind = if closes { EventKind::Closed } else { EventKind::Cue };
        Event {
            cue: Some(cue),
            flag: animset.cue(cue).flag,
            ..Event::new(kind, Some(self.clip), shot)
        }
    }

    /// Moves to the position `to` within the clip, and raises the marks on the way.
    #[inline(always)]
    pub fn pass(
        &mut self,
        animset: &Animset,
        notes: &[CueNote],
        to: Flicks,
        shot: ShotId,
        out: &mut impl FnMut(Event),
    ) {
        for mark in self.marks_ahead(animset).iter().take_while(|mark| mark.time <= to) {
            if self.owes(animset, notes, mark) {
                out(self.event(animset, mark.cue, mark.closes, shot));
            }
        }
        (self.position, self.is_fresh) = (to, false);
    }

    /// Moves to `to`, which is at or past the end of the clip, and wraps as often as that takes.
    ///
    /// A repeated event is reported once, at the place of its last occurrence, so that the order of
    /// the events still says which windows are left open.
    pub fn pass_around(
        &mut self,
        animset: &Animset,
        notes: &[CueNote],
        to: Flicks,
        out: &mut impl FnMut(Event),
    ) {
        let (wraps, position) = if to < 2 * self.length {
            (1, to - self.length)
        } else {
            (to / self.length, to % self.length)
        };
        let marks = self.marks(animset);
        let (after_wrap, before_wrap) =
            marks.split_at(marks.partition_point(|it| it.time <= position));
        let raise = |marks: &[Mark], later_passes: i64, out: &mut dyn FnMut(Event)| {
            for mark in marks {
                let count = later_passes + i64::from(self.owes(animset, notes, mark));
                if count > 0 {
                    out(self.event(animset, mark.cue, mark.closes, 0).times(count));
                }
            }
        };
        raise(before_wrap, wraps - 1, out);
        out(Event::new(EventKind::Looped, Some(self.clip), 0).going(self.direction).times(wraps));
        raise(after_wrap, wraps, out);
        (self.position, self.is_fresh, self.windows_from) = (position, false, 0);
    }

    /// Returns the closing mark of each open window.
    pub fn open_windows<'a>(
        &self,
        animset: &'a Animset,
        notes: &[CueNote],
    ) -> impl Iterator<Item = &'a Mark> {
        let opened = self.windows_from..self.first_unraised();
        self.marks_ahead(animset).iter().filter(move |mark| {
            mark.closes
                && state_of(notes, animset, mark)
                    .map_or(opened.contains(&mark.start), |state| state == CueState::Open)
        })
    }

    pub fn close_windows(
        &mut self,
        animset: &Animset,
        notes: &mut [CueNote],
        shot: ShotId,
        out: &mut impl FnMut(Event),
    ) {
        for mark in self.open_windows(animset, notes) {
            out(self.event(animset, mark.cue, true, shot));
        }
        notes.iter_mut().for_each(CueNote::close);
        self.windows_from = self.first_unraised();
    }

    /// Reverses the track where it stands. An open window stays open until the track leaves the
    /// window at its other end. `notes` do not apply afterwards.
    pub fn turn_round(
        &mut self,
        animset: &Animset,
        notes: &[CueNote],
        shot: ShotId,
        out: &mut impl FnMut(Event),
    ) {
        let open_rows = |track: &Self, notes| {
            let mut rows: SmallVec<[u16; 8]> =
                track.open_windows(animset, notes).map(|mark| mark.cue.0).collect();
            rows.sort_unstable();
            rows
        };
        let was_open = open_rows(self, notes);
        // A loop's end is its start. A one-shot that has not started yet starts at its other end.
        let stays_at_start = self.position == 0 && (shot == 0 || self.is_fresh);
        self.position = if stays_at_start { 0 } else { self.length - self.position };
        (self.direction, self.fraction) = (self.direction.reversed(), Fraction(0));

        self.windows_from = 0;
        let unopened =
            self.open_windows(animset, &[]).filter(|it| was_open.binary_search(&it.cue.0).is_err());
        self.windows_from = unopened.map(|mark| mark.start + 1).max().unwrap_or(0);
        let stays_open = open_rows(self, &[]);
        for &row in was_open.iter().filter(|row| stays_open.binary_search(row).is_err()) {
            out(self.event(animset, CueId(row), true, shot));
        }
    }
}
