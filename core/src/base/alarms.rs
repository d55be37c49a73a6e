//! One alarm per index, at a fixed cost in memory, and with no allocation to set or ring.

use super::bits::ones;
use super::time::{Flicks, NEVER};

const FAN: usize = 16;
const LEVELS: usize = 6;

/// Level 0 holds the times. Each entry above is at most the earliest of the sixteen below it.
///
/// Unlike a heap, it costs nothing to cancel, and alarms that fall due together share their work.
#[derive(Debug, Default)]
pub struct Alarms([Vec<[Flicks; FAN]>; LEVELS]);

impl Clone for Alarms {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.iter_mut().zip(&source.0).for_each(|(level, source)| level.clone_from(source));
    }
}

impl Alarms {
    /// Makes room for the indices below `len`, which is at most 16⁶.
    pub fn reserve(&mut self, len: u32) {
        let mut groups = len as usize;
        for level in &mut self.0 {
            groups = groups.div_ceil(FAN);
            if groups <= level.len() {
                return;
            }
            level.resize(groups, [NEVER; FAN]);
        }
    }

    /// Replaces the alarm of `index`. [`NEVER`] cancels it.
    #[inline]
    pub fn set(&mut self, index: u32, due: Flicks) {
        let mut at = index as usize;
        self.0[0][at / FAN][at % FAN] = due;
        for level in &mut self.0[1..] {
            at /= FAN;
            let earliest = &mut level[at / FAN][at % FAN];
            if *earliest <= due {
                return;
            }
            *earliest = due;
        }
    }

    /// Reports and cancels every alarm that is due by `now`, by rising index.
    pub fn ring(&mut self, now: Flicks, mut rung: impl FnMut(u32)) {
        if !self.0[0].is_empty() {
            ring_group(&mut self.0, 0, now, &mut rung);
        }
    }
}

/// Rings below one group of the top level in `levels`, and returns the earliest time left there.
fn ring_group(
    levels: &mut [Vec<[Flicks; FAN]>],
    group: usize,
    now: Flicks,
    rung: &mut impl FnMut(u32),
) -> Flicks {
    let Some((level, below)) = levels.split_last_mut() else { return NEVER };
    let times = &mut level[group];
    let due = times.iter().rev().fold(0, |bits, &time| bits << 1 | u64::from(time <= now));
    for place in ones(due) {
        let child = group * FAN + place as usize;
        times[place as usize % FAN] = if below.is_empty() {
            rung(child as u32);
            NEVER
        } else {
            ring_group(below, child, now, rung)
        };
    }
    times.iter().copied().fold(NEVER, Flicks::min)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    #[test]
    fn rings_exactly_what_is_due() {
        let (mut random, mut alarms, mut model) = (Random(3), Alarms::default(), Vec::new());
        for now in 0..400 {
            model.resize(model.len() + 20, NEVER);
            alarms.reserve(model.len() as u32);
            for _ in 0..30 {
                let index = random.below(model.len() as u64) as usize;
                model[index] = [now + random.below(90) as Flicks, NEVER][index % 7 / 6];
                alarms.set(index as u32, model[index]);
            }
            let mut rung = Vec::new();
            alarms.ring(now, |index| rung.push(index as usize));
            assert_eq!(rung, (0..model.len()).filter(|&at| model[at] <= now).collect::<Vec<_>>());
            rung.iter().for_each(|&at| model[at] = NEVER);
        }
    }
}
