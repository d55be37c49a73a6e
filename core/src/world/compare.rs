//! The state hash, and the diff that explains why two hashes differ.

use super::Pools;
use crate::stage::{Calendar, Inspector};

impl Pools {
    /// The same across processes and platforms, and whether or not instances sleep.
    pub fn hash(&self) -> u64 {
        let mut out = Inspector::default();
        self.stage.calendar.inspect_clock(&mut out);
        self.stage.calendar.inspect_births(&mut out);
        for pool in self.all() {
            for id in 0..pool.id_limit() {
                if pool.inspect(id, &mut out) {
                    out.field("kind", pool.kind().name());
                }
            }
        }
        out.hash()
    }

    /// Names the first instance and field that differ, with the value here and then in `other`.
    pub fn diff(&self, other: &Self) -> Option<String> {
        let of_world = |inspect: fn(&Calendar, &mut Inspector)| {
            first_different_field([self, other], |it, out| inspect(&it.stage.calendar, out))
                .map(|field| format!("world: {field}"))
        };
        // Another time explains any difference below; another count is explained by one.
        of_world(Calendar::inspect_clock)
            .or_else(|| self.diff_instances(other))
            .or_else(|| of_world(Calendar::inspect_births))
    }

    fn diff_instances(&self, other: &Self) -> Option<String> {
        for (ours, theirs) in self.all().into_iter().zip(other.all()) {
            for id in 0..ours.id_limit().max(theirs.id_limit()) {
                let field = first_different_field([ours, theirs], |pool, out| {
                    let exists = pool.inspect(id, &mut Inspector::default());
                    out.field("exists", exists);
                    pool.inspect(id, out);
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
    inspect: impl Fn(T, &mut Inspector),
) -> Option<String> {
    let look = |begin: fn() -> Inspector| {
        sides.map(|side| {
            let mut out = begin();
            inspect(side, &mut out);
            out
        })
    };
    let [ours, theirs] = look(Inspector::default);
    if ours.hash() == theirs.hash() {
        return None;
    }
    let [ours, theirs] = look(Inspector::listing).map(Inspector::into_fields);
    Some(match ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs) {
        Some(((name, a), (other, b))) if name == other => format!("{name}: {a} vs {b}"),
        Some(((name, a), (other, b))) => format!("{name}: {a} vs {other}: {b}"),
        None => "a value differs in digits too small to print".into(),
    })
}
