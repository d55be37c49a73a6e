//! The state hash, and the diff that explains why two hashes differ.

use super::Pools;
use crate::runtime::{HashState, StateHasher};

impl Pools {
    /// Returns the state hash, which is the same in every process and on every platform, whether or
    /// not instances sleep.
    pub fn hash(&self) -> u64 {
        let mut out = StateHasher::default();
        self.runtime.world_clock.hash_state(&(), &mut out);
        self.all().iter().for_each(|pool| out.field("pool", pool.hash()));
        out.hash()
    }

    /// Names the first instance and field that differ, with the value here and then in `other`.
    pub fn diff(&self, other: &Self) -> Option<String> {
        let clocks = [self, other].map(|it| &it.runtime.world_clock);
        let of_world = first_different_field(clocks, |clock, out| clock.hash_state(&(), out));
        let of_world = of_world.map(|field| format!("world: {field}"));
        // A different time explains any difference between instances, so it is named first. A
        // different count of created instances is better explained by the instance that differs.
        if clocks[0].frame() == clocks[1].frame() && !clocks[0].has_created_as_many_as(clocks[1]) {
            return self.diff_instances(other).or(of_world);
        }
        of_world.or_else(|| self.diff_instances(other))
    }

    fn diff_instances(&self, other: &Self) -> Option<String> {
        for (ours, theirs) in self.all().into_iter().zip(other.all()) {
            for id in 0..ours.id_limit().max(theirs.id_limit()) {
                let field = first_different_field([ours, theirs], |pool, out| {
                    let exists = pool.hash_state(id, &mut StateHasher::default());
                    out.field("exists", exists);
                    pool.hash_state(id, out);
                });
                if let Some(field) = field {
                    return Some(format!("{} {id}: {field}", ours.kind().name()));
                }
            }
        }
        None
    }
}

fn first_different_field<T: Copy>(
    sides: [T; 2],
    inspect: impl Fn(T, &mut StateHasher),
) -> Option<String> {
    let look = |begin: fn() -> StateHasher| {
        sides.map(|side| {
            let mut out = begin();
            inspect(side, &mut out);
            out
        })
    };
    let [ours, theirs] = look(StateHasher::default);
    if ours.hash() == theirs.hash() {
        return None;
    }
    let [ours, theirs] = look(StateHasher::listing).map(StateHasher::into_fields);
    Some(match ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs) {
        Some(((name, a), (other, b))) if name == other => format!("{name}: {a} vs {b}"),
        Some(((name, a), (other, b))) => format!("{name}: {a} vs {other}: {b}"),
        None => "a value differs in digits too small to print".into(),
    })
}
