//! The only list of the parts. A part that is listed here is updated, copied into snapshots, hashed,
//! described, saved and loaded.

use crate::ability::{Activation, Targeter, Task};
use crate::runtime::{AnyPool, Kind, Part, Pool, Runtime};
use std::rc::Rc;

/// Passes the list of the parts to the macro `$apply`, after the tokens in `$arguments`.
///
/// Each row gives a part's field in [`Pools`], its constant in [`Kind`] and its type. The rows are
/// in the order of an update. Puppets come last, so that they show what the logic has decided in the
/// same frame, and so that the exits of the logic can still read them when a world is destroyed.
#[macro_export]
macro_rules! with_parts {
    ($($apply:ident)::+ { $($arguments:tt)* }) => {
        $($apply)::+! {
            $($arguments)*
            binders BINDER $crate::binder::Binder,
            trees TREE $crate::tree::Tree,
            casters CASTER $crate::ability::Caster,
            puppets PUPPET $crate::puppet::Puppet
        }
    };
}

/// A part that every world has a pool of.
pub trait Pooled: Part {
    fn pool(pools: &Pools) -> &Pool<Self>;
}

macro_rules! define_pools {
    ($($field:ident $kind:ident $part:ty),*) => {
        /// All the state of a world, or of a snapshot of a world.
        pub struct Pools {
            pub runtime: Rc<Runtime>,
            $(pub $field: Pool<$part>,)*
        }

        impl Pools {
            pub(super) fn new(runtime: Runtime) -> Self {
                let runtime = Rc::new(runtime);
                Self { $($field: Pool::new(runtime.clone()),)* runtime }
            }

            pub(super) fn shrink(&mut self) {
                $(if self.$field.should_shrink() {
                    self.$field.shrink();
                })*
            }

            /// Returns the pools in the order of an update.
            pub(crate) fn all(&self) -> [&dyn AnyPool; Kind::PARTS.len()] {
                [$(&self.$field),*]
            }
        }

        impl Kind {
            $(pub const $kind: Self = <$part>::KIND;)*
            pub const PARTS: &[Self] = &[$(Self::$kind),*];
        }

        $(impl Pooled for $part {
            #[inline(always)]
            fn pool(pools: &Pools) -> &Pool<Self> {
                &pools.$field
            }
        })*
    };
}

with_parts!(define_pools {});

const _: () = {
    let mut number = 0;
    while number < Kind::PARTS.len() {
        assert!(Kind::PARTS[number].number() as usize == number, "a part's number is its row");
        number += 1;
    }
};

impl Kind {
    /// Returns the kind whose [`Self::number`] this is.
    pub fn from_number(number: u8) -> Option<Self> {
        let records = [Activation::KIND, Task::KIND, Targeter::KIND];
        let others = [Self::WORLD, Self::SNAPSHOT, Self::ASSET].into_iter().chain(records);
        Self::PARTS.iter().copied().chain(others).find(|kind| kind.number() == number)
    }
}

/// Evaluates `$body` with `$pool` as the pool of `$kind`. Gives `None` if that kind is not a part.
#[macro_export]
macro_rules! with_pool {
    ($pools:expr, $kind:expr, |$pool:ident| $body:expr) => {
        $crate::with_parts!($crate::with_pool { @rows $pools, $kind, $pool, $body; })
    };
    (@rows $pools:expr, $kind:expr, $pool:ident, $body:expr; $($field:ident $constant:ident $part:ty),*) => {
        match $kind {
            $(kind if kind == $pools.$field.kind() => {
                let $pool = &$pools.$field;
                Some($body)
            })*
            _ => None,
        }
    };
}

/// Runs `$body` once for each part, in the order of an update, with `$pool` as the part's pool.
macro_rules! for_each_pool {
    ($pools:expr, |$pool:ident| $body:expr) => {
        $crate::with_parts!(for_each_pool { @rows $pools, $pool, $body; })
    };
    (@rows $pools:expr, $pool:ident, $body:expr; $($field:ident $constant:ident $part:ty),*) => {{
        $({
            let $pool = &$pools.$field;
            $body;
        })*
    }};
}
pub(crate) use for_each_pool;
