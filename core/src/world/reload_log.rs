//! The reloads that a snapshot has missed, which a restore applies again.

use std::sync::{Arc, Weak};

/// Pairs of an asset and its replacement, oldest first.
pub(super) struct ReloadLog<A>(Vec<(Weak<A>, Arc<A>)>);

impl<A> Default for ReloadLog<A> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<A> ReloadLog<A> {
    /// Many edits of one file leave one entry, so an old snapshot does not keep every version alive.
    pub fn add(&mut self, before: &Arc<A>, after: &Arc<A>) {
        let is = |weak: &Weak<A>, asset: &Arc<A>| weak.as_ptr() == Arc::as_ptr(asset);
        // An earlier entry may lead straight to `after`, unless a later entry would then apply to it
        // when it should not, or fail to apply to it when it should.
        for (replaced, replacement) in self.0.iter_mut().rev() {
            if Arc::ptr_eq(replacement, before) {
                *replacement = after.clone();
            }
            if is(replaced, before) || is(replaced, after) {
                break;
            }
        }
        self.0.retain(|(replaced, _)| replaced.strong_count() > 0);
        self.0.push((Arc::downgrade(before), after.clone()));
    }

    /// Returns the reloads whose old asset still exists.
    pub fn pairs(&self) -> impl Iterator<Item = (Arc<A>, Arc<A>)> {
        let pairs = self.0.iter().filter_map(|(old, new)| Some((old.upgrade()?, new.clone())));
        pairs.filter(|(old, new)| !Arc::ptr_eq(old, new))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;

    #[test]
    fn replaying_the_log_leads_each_asset_where_the_reloads_led_it() {
        for seed in 0..300 {
            let (mut random, mut log) = (Random(seed), ReloadLog::default());
            let (assets, mut expected) = ([0, 1, 2, 3, 4].map(Arc::new), [0, 1, 2, 3, 4]);
            for _ in 0..8 {
                let [before, after] = [(); 2].map(|()| random.below(5) as usize);
                log.add(&assets[before], &assets[after]);
                expected = expected.map(|at| if at == before { after } else { at });
            }
            let replay = |first| {
                log.pairs().fold(first, |at, (old, new)| if at == *old { *new } else { at })
            };
            assert_eq!([0, 1, 2, 3, 4].map(replay), expected, "seed {seed}");
        }
    }

    #[test]
    fn many_edits_of_one_file_keep_only_its_last_version() {
        let (first, mut log) = (Arc::new(0), ReloadLog::default());
        let mut latest = first.clone();
        for version in 1..100 {
            let before = std::mem::replace(&mut latest, Arc::new(version));
            log.add(&before, &latest);
        }
        assert_eq!(log.pairs().map(|(old, new)| (*old, *new)).collect::<Vec<_>>(), [(0, 99)]);
        assert!(log.0.len() <= 2);
    }
}
