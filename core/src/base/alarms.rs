//! Timers for the instances of a pool: one alarm per index, with no allocation to set or fire one.

use super::bits::ones;
use super::time::{Flicks, NEVER};

const FAN: usize = 16;
const LEVELS: usize = 6;

/// A time since the epoch, in units of 93 µs. Sixteen of these fill a cache line, and are compared
/// with vector instructions.
type Coarse = i32;
const UNIT_BITS: u32 = 16;
const UNSET: Coarse = Coarse::MAX;

#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Group([Coarse; FAN]);

/// A tree of minima. Level 0 holds the due times, and each entry of a higher level is at most the
/// earliest of the sixteen entries below it.
///
/// Unlike in a heap, cancelling an alarm costs nothing, and alarms that fall due together share
/// their work. An alarm is never late. It may be early by one unit, or by any time if it was set
/// for over a day ahead.
#[derive(Debug, Default)]
pub struct Alarms {
    levels: [Vec<Group>; LEVELS],
    /// The time that the coarse times count from, in the same units.
    epoch: i64,
}

impl Clone for Alarms {
    fn clone(&self) -> Self {
        Self { levels: self.levels.clone(), epoch: self.epoch }
    }

    fn clone_from(&mut self, source: &Self) {
        self.levels
            .iter_mut()
            .zip(&source.levels)
            .for_each(|(ours, theirs)| ours.clone_from(theirs));
        self.epoch = source.epoch;
    }
}

impl Alarms {
    /// Makes room for the indices below `len`, which is at most 16⁶.
    pub fn reserve(&mut self, len: u32) {
        let mut groups = len as usize;
        for level in &mut self.levels {
            groups = groups.div_ceil(FAN);
            if groups <= level.len() {
                return;
            }
            level.resize(groups, Group([UNSET; FAN]));
        }
    }

    /// Frees the room of the indices from `len` on, none of which may have an alarm.
    pub fn shrink_to(&mut self, len: u32) {
        let mut kept = Self { epoch: self.epoch, ..Self::default() };
        kept.reserve(len);
        let times = self.levels[0].iter().flat_map(|group| group.0);
        for (index, time) in (0..len).zip(times).filter(|&(_, time)| time != UNSET) {
            kept.set(index, (i64::from(time) + self.epoch) << UNIT_BITS);
        }
        *self = kept;
    }

    #[inline]
    fn coarse(&self, time: Flicks) -> Coarse {
        ((time >> UNIT_BITS) - self.epoch).clamp(0, i64::from(UNSET - 1)) as Coarse
    }

    /// Replaces the alarm of `index`. [`NEVER`] cancels it.
    #[inline(always)]
    pub fn set(&mut self, index: u32, due: Flicks) {
        self.set_coarse(index as usize, if due == NEVER { UNSET } else { self.coarse(due) });
    }

    /// Returns whether [`Self::copy_index`] can copy from `source`.
    pub fn has_epoch_of(&self, source: &Self) -> bool {
        self.epoch == source.epoch
    }

    /// Copies one alarm from `source`. An index for which there is no room has no alarm.
    #[inline]
    pub fn copy_index(&mut self, source: &Self, index: u32) {
        let at = index as usize;
        let due_in = |it: &Self| it.levels[0].get(at / FAN).map_or(UNSET, |it| it.0[at % FAN]);
        if due_in(self) != due_in(source) {
            self.set_coarse(at, due_in(source));
        }
    }

    #[inline(always)]
    fn set_coarse(&mut self, mut at: usize, due: Coarse) {
        self.levels[0][at / FAN].0[at % FAN] = due;
        for level in &mut self.levels[1..] {
            at /= FAN;
            let earliest = &mut level[at / FAN].0[at % FAN];
            if *earliest <= due {
                return;
            }
            *earliest = due;
        }
    }

    /// Reports and cancels every alarm that is due by `now`. For each group of sixteen indices with
    /// a due alarm, `rung` gets the group's first index and a bit for each due alarm.
    pub fn ring(&mut self, now: Flicks, mut rung: impl FnMut(u32, u64)) {
        if self.coarse(now) > UNSET / 2 {
            self.move_epoch(now >> UNIT_BITS);
        }
        let now = self.coarse(now);
        if !self.levels[0].is_empty() {
            ring_group(&mut self.levels, 0, now, &mut rung);
        }
    }

    #[cold]
    fn move_epoch(&mut self, epoch: i64) {
        let by = epoch - std::mem::replace(&mut self.epoch, epoch);
        let times = self.levels.iter_mut().flatten().flat_map(|group| &mut group.0);
        for time in times.filter(|time| **time != UNSET) {
            *time = (i64::from(*time) - by).max(0) as Coarse;
        }
    }
}

impl Group {
    #[inline]
    fn due_by(&self, now: Coarse) -> u64 {
        let bits: [i32; FAN] = std::array::from_fn(|at| -i32::from(self.0[at] <= now) & 1 << at);
        bits.into_iter().fold(0, |all, bit| all | bit) as u64
    }

    #[inline]
    fn earliest(&self) -> Coarse {
        self.0.into_iter().fold(UNSET, Coarse::min)
    }
}

/// Fires the due alarms below one group of the top level in `levels`, and returns the earliest time
/// that is left there.
fn ring_group(
    levels: &mut [Vec<Group>],
    at: usize,
    now: Coarse,
    rung: &mut impl FnMut(u32, u64),
) -> Coarse {
    let Some((level, below)) = levels.split_last_mut() else { return UNSET };
    let group = &mut level[at];
    for place in ones(group.due_by(now)).map(|place| place as usize % FAN) {
        let child = at * FAN + place;
        group.0[place] = match below {
            [leaves] => {
                let leaf = &mut leaves[child];
                rung((child * FAN) as u32, leaf.due_by(now));
                leaf.0 = leaf.0.map(|time| if time <= now { UNSET } else { time });
                leaf.earliest()
            }
            _ => ring_group(below, child, now, rung),
        };
    }
    group.earliest()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;
    use crate::base::time::SECOND;

    #[test]
    fn rings_exactly_what_is_due_over_many_days() {
        let (mut random, mut alarms, mut model) = (Random(3), Alarms::default(), Vec::new());
        const STEP: Flicks = 1000 * SECOND;
        for now in (0..400).map(|step| step * STEP) {
            model.resize(model.len() + 20, NEVER);
            alarms.reserve(model.len() as u32);
            for _ in 0..30 {
                let index = random.below(model.len() as u64) as usize;
                model[index] = [now + random.below(90) as Flicks * STEP, NEVER][index % 7 / 6];
                alarms.set(index as u32, model[index]);
            }
            let mut rung = Vec::new();
            alarms
                .ring(now, |first, bits| rung.extend(ones(bits).map(|bit| (first + bit) as usize)));
            assert_eq!(rung, (0..model.len()).filter(|&at| model[at] <= now).collect::<Vec<_>>());
            rung.iter().for_each(|&at| model[at] = NEVER);
        }
    }

    #[test]
    fn an_alarm_beyond_the_range_of_the_epoch_is_not_late() {
        let (mut alarms, year, mut rung) = (Alarms::default(), 365 * 86_400 * SECOND, 0);
        alarms.reserve(1);
        alarms.set(0, year);
        alarms.ring(SECOND, |_, bits| rung += bits);
        assert_eq!(rung, 0);
        alarms.ring(year, |_, bits| rung += bits);
        assert_eq!(rung, 1);
    }
}
