//! The one list of the parts. A part that is added here is updated, snapshotted and hashed.

use crate::ability::Caster;
use crate::binder::Binder;
use crate::puppet::Puppet;
use crate::stage::{AnyPool, Part, Pool, Stage};
use crate::tree::Tree;
use std::rc::Rc;

/// A part that every world has a pool of.
pub trait Resident: Part {
    fn pool(pools: &Pools) -> &Pool<Self>;
}

macro_rules! pools {
    ($($field:ident: $part:ty),* ; destroyed in the order $($doomed:ident),*) => {
        /// All the state of a world, or of a snapshot of one.
        pub struct Pools {
            pub stage: Rc<Stage>,
            $(pub $field: Pool<$part>,)*
        }

        const COUNT: usize = [$(stringify!($field)),*].len();

        impl Pools {
            pub(super) fn new(stage: Stage) -> Self {
                let stage = Rc::new(stage);
                Self { $($field: Pool::new(stage.clone()),)* stage }
            }

            /// In the order of an update, which is that of their kinds.
            pub(super) fn all(&self) -> [&dyn AnyPool; COUNT] {
                [$(&self.$field),*]
            }

            pub(super) fn destruction_order(&self) -> [&dyn AnyPool; COUNT] {
                [$(&self.$doomed),*]
            }
        }

        $(impl Resident for $part {
            #[inline(always)]
            fn pool(pools: &Pools) -> &Pool<Self> {
                &pools.$field
            }
        })*
    };
}

// Puppets go last, so that the exits of logic can still read them.
pools! {
    binders: Binder,
    trees: Tree,
    casters: Caster,
    puppets: Puppet;
    destroyed in the order binders, trees, casters, puppets
}

/// Evaluates `$body` with `$pool` as the pool of a [`Kind`](crate::stage::Kind), if it has one.
#[macro_export]
macro_rules! with_pool {
    ($pools:expr, $kind:expr, |$pool:ident| $body:expr) => {
        $crate::with_pool!(@each $pools, $kind, $pool, $body; Binder binders, Tree trees, Caster casters, Puppet puppets)
    };
    (@each $pools:expr, $kind:expr, $pool:ident, $body:expr; $($variant:ident $field:ident),*) => {
        match $kind {
            $($crate::stage::Kind::$variant => {
                let $pool = &$pools.$field;
                Some($body)
            })*
            _ => None,
        }
    };
}
