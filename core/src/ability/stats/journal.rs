//! What has changed in a caster's stats and tags, as a host hears of it.

use super::{Stats, Values};
use crate::ability::set::{Attribute, Effect};
use crate::base::name::{Name, NameId};
use crate::value::Object;
use smallvec::SmallVec;
use std::rc::Rc;
use std::sync::Arc;

/// Why an attribute has changed.
#[derive(Clone)]
pub enum Cause {
    /// The host has set a base value, or the authority has sent its own value.
    Host,
    /// This ability has paid its cost.
    Cost(Rc<Name>),
    Applied(Arc<Effect>),
    Period(Arc<Effect>),
    /// The effect has run out, or was removed.
    Ended(Arc<Effect>),
}

impl Cause {
    /// Returns the word for the cause in a trace.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Cost(_) => "cost",
            Self::Applied(_) => "applied",
            Self::Period(_) => "period",
            Self::Ended(_) => "ended",
        }
    }

    /// Returns the name of the effect or the ability.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::Host => None,
            Self::Cost(ability) => Some(ability),
            Self::Applied(it) | Self::Period(it) | Self::Ended(it) => Some(&it.name),
        }
    }
}

#[derive(Clone)]
pub enum StatChange {
    /// The base value, the current value, or both have changed. `before` and `after` are current
    /// values, and `source` is the owner of the caster that applied the effect.
    Attribute {
        attribute: Arc<Attribute>,
        before: f64,
        after: f64,
        base: f64,
        cause: Cause,
        source: Object,
    },
    /// The current value has come to its lower or upper bound.
    BoundReached {
        attribute: Arc<Attribute>,
        is_max: bool,
        value: f64,
        source: Object,
    },
    /// A lasting effect has begun, with `was_running` false, or was applied again. An instant effect
    /// has 0 stacks.
    EffectApplied {
        effect: Arc<Effect>,
        stacks: u32,
        was_running: bool,
        source: Object,
    },
    EffectEnded {
        effect: Arc<Effect>,
        has_expired: bool,
        source: Object,
    },
    /// The tag was added or removed once, and the caster has it `count` times.
    Tag {
        tag: Rc<Name>,
        count: u32,
    },
    /// A charge of the ability has returned, and the ability has `charges` of them.
    ChargeReturned {
        ability: Rc<Name>,
        charges: u32,
    },
}

/// An entry of a [`Journal`]. The caster completes the entries that need more than its stats.
pub(in crate::ability) enum Entry {
    Change(StatChange),
    /// A tag was added or removed, and the running effects give it this many times.
    EffectTag(Arc<Effect>, usize, u32),
    /// A charge has returned to this ability or group, and this many are still spent.
    Recharged(NameId, u32),
}

/// Collects the changes that the methods of [`Stats`] make. The default journal collects nothing.
#[derive(Default)]
pub(in crate::ability) struct Journal<'a> {
    entries: Option<&'a mut Vec<Entry>>,
    /// The attributes as of the latest entry.
    known: SmallVec<[Known; 8]>,
}

#[derive(Clone, Copy)]
struct Known {
    base: f64,
    current: f64,
    /// Whether the current value is at the lower bound, and at the upper bound.
    is_at: [bool; 2],
}

impl<'a> Journal<'a> {
    pub fn new(stats: &Stats, entries: &'a mut Vec<Entry>) -> Self {
        Self {
            entries: Some(entries),
            known: (0..stats.values.len()).map(|at| stats.known(at)).collect(),
        }
    }

    #[inline]
    pub(super) fn add(&mut self, entry: impl FnOnce() -> Entry) {
        if let Some(entries) = &mut self.entries {
            entries.push(entry());
        }
    }

    #[inline]
    pub(super) fn is_on(&self) -> bool {
        self.entries.is_some()
    }

    /// Adds an entry for each attribute that has changed since the last call.
    #[inline]
    pub fn add_attributes(&mut self, stats: &Stats, cause: impl FnOnce() -> (Cause, Object)) {
        if self.is_on() {
            self.compare(stats, cause());
        }
    }

    fn compare(&mut self, stats: &Stats, (cause, source): (Cause, Object)) {
        for &at in &stats.layout.order {
            let (attribute, now) =
                (&stats.layout.slots[at as usize].attribute, stats.known(at as usize));
            let old = std::mem::replace(&mut self.known[at as usize], now);
            if (old.base, old.current) == (now.base, now.current) {
                continue;
            }
            let (before, after, base, cause) = (old.current, now.current, now.base, cause.clone());
            self.add(|| {
                Entry::Change(StatChange::Attribute {
                    attribute: attribute.clone(),
                    before,
                    after,
                    base,
                    cause,
                    source,
                })
            });
            for side in (0..2).filter(|&side| now.is_at[side] && !old.is_at[side]) {
                let (attribute, is_max) = (attribute.clone(), side == 1);
                self.add(|| {
                    Entry::Change(StatChange::BoundReached {
                        attribute,
                        is_max,
                        value: after,
                        source,
                    })
                });
            }
        }
    }
}

impl Stats {
    fn known(&self, slot: usize) -> Known {
        let (Values { base, current, .. }, (min, max)) = (self.values[slot], self.bounds(slot));
        Known { base, current, is_at: [current <= min, current >= max] }
    }
}
