//! One clip in play: its position, and the cues that moving it raises.

use super::event::{Event, EventKind, ShotId};
use super::state::HashContext;
use crate::animset::{Animset, ClipId, Cue, CueId, Mark};
use crate::base::time::{Flicks, Fraction, NEVER, Speed};
use crate::runtime::State;

#[derive(Debug, Clone, Copy, State)]
#[state(context = HashContext<'_>)]
pub(super) struct Track {
    pub clip: ClipId,
    #[state(time)]
    pub length: Flicks,
    #[state(time, name = "time")]
    pub position: Flicks,
    pub rate: Speed,
    pub fraction: Fraction,
    /// The track has had no advance yet, so the next advance also raises the cues that lie exactly
    /// at its position.
    pub is_fresh: bool,
    /// In this pass through the clip, the windows that begin before this time were not opened.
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
    pub fn new(animset: &Animset, clip: ClipId, position: Flicks, rate: Speed) -> Self {
        let length = animset.clip(clip).length;
        let fraction = Fraction(0);
        Self { clip, length, position, rate, fraction, is_fresh: true, windows_from: position }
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
    pub fn next_mark(&self, animset: &Animset) -> usize {
        let first = self.first_unraised();
        animset.clip(self.clip).marks.partition_point(|mark| mark.time < first)
    }

    #[inline]
    fn marks_ahead<'a>(&self, animset: &'a Animset) -> &'a [Mark] {
        &animset.clip(self.clip).marks[self.next_mark(animset)..]
    }

    /// Returns whether this pass through the clip has still to raise the mark.
    #[inline]
    fn owes(&self, animset: &Animset, mark: &Mark) -> bool {
        mark.time >= self.first_unraised()
            && !(mark.closes && animset.cue(mark.cue).time < self.windows_from)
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
        to: Flicks,
        shot: ShotId,
        out: &mut impl FnMut(Event),
    ) {
        for mark in self.marks_ahead(animset).iter().take_while(|mark| mark.time <= to) {
            if self.owes(animset, mark) {
                out(self.event(animset, mark.cue, mark.closes, shot));
            }
        }
        (self.position, self.is_fresh) = (to, false);
    }

    /// Moves to `to`, which is at or past the end of the clip, and wraps as often as that takes.
    ///
    /// A repeated event is reported once, at the place of its last occurrence, so that the order of
    /// the events still says which windows are left open.
    pub fn pass_around(&mut self, animset: &Animset, to: Flicks, out: &mut impl FnMut(Event)) {
        let (wraps, position) = if to < 2 * self.length {
            (1, to - self.length)
        } else {
            (to / self.length, to % self.length)
        };
        let marks = &animset.clip(self.clip).marks;
        let (after_wrap, before_wrap) =
            marks.split_at(marks.partition_point(|it| it.time <= position));
        let raise = |marks: &[Mark], later_passes: i64, out: &mut dyn FnMut(Event)| {
            for mark in marks {
                let count = later_passes + i64::from(self.owes(animset, mark));
                if count > 0 {
                    out(self.event(animset, mark.cue, mark.closes, 0).times(count));
                }
            }
        };
        raise(before_wrap, wraps - 1, out);
        out(Event::new(EventKind::Looped, Some(self.clip), 0).times(wraps));
        raise(after_wrap, wraps, out);
        (self.position, self.is_fresh, self.windows_from) = (position, false, 0);
    }

    pub fn open_windows<'a>(&self, animset: &'a Animset) -> impl Iterator<Item = (CueId, &'a Cue)> {
        let opened = self.windows_from..self.first_unraised();
        let closings = self.marks_ahead(animset).iter().filter(|mark| mark.closes);
        closings
            .map(|mark| (mark.cue, animset.cue(mark.cue)))
            .filter(move |(_, window)| opened.contains(&window.time))
    }

    pub fn close_windows(&mut self, animset: &Animset, shot: ShotId, out: &mut impl FnMut(Event)) {
        self.open_windows(animset).for_each(|(cue, _)| out(self.event(animset, cue, true, shot)));
        self.windows_from = self.first_unraised();
    }

    /// Continues in another clip. The caller has closed the windows of the old clip.
    pub fn continue_in(&mut self, animset: &Animset, clip: ClipId, position: Flicks) {
        *self = Self { is_fresh: self.is_fresh, ..Self::new(animset, clip, position, self.rate) };
        self.windows_from = self.first_unraised();
    }
}
