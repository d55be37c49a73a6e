//! Lets each feature keep its own main-thread state, at the cost of reading one static pointer.

use super::Addon;
use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

/// How long a feature's state lives. A restart drops the state of scope `World`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    World,
    Addon,
}

static IS_CLAIMED: AtomicBool = AtomicBool::new(false);

type Entry = (Scope, &'static AtomicPtr<()>, Rc<dyn Any>);

/// Owns the states that the [`StateCell`]s point to. A process has at most one `States`.
pub(super) struct States(RefCell<Vec<Entry>>);

impl States {
    pub fn claim() -> Self {
        assert!(!IS_CLAIMED.swap(true, Ordering::AcqRel), "the addon is already open");
        Self(RefCell::default())
    }

    /// Removes the states that live no longer than `scope`, and clears their cells.
    pub fn take(&mut self, scope: Scope) -> Vec<Entry> {
        let taken: Vec<_> = self.0.get_mut().extract_if(.., |entry| entry.0 <= scope).collect();
        taken.iter().for_each(|entry| entry.1.store(null_mut(), Ordering::Relaxed));
        taken
    }
}

impl Drop for States {
    fn drop(&mut self) {
        self.take(Scope::Addon);
        IS_CLAIMED.store(false, Ordering::Release);
    }
}

pub struct StateCell<T>(AtomicPtr<()>, PhantomData<fn(T) -> T>);

impl<T: 'static> StateCell<T> {
    pub const fn empty() -> Self {
        Self(AtomicPtr::new(null_mut()), PhantomData)
    }

    #[inline(always)]
    pub fn get<'a>(&'static self, addon: &'a Addon, scope: Scope, new: fn(&Addon) -> T) -> &'a T {
        let known = self.0.load(Ordering::Relaxed);
        let state = if known.is_null() { self.fill(addon, scope, new) } else { known };
        // SAFETY: The pointer is to a `T` that the only `States` owns, which is in `addon`. Freeing
        // the state takes `&mut States`, and an `Addon` cannot be shared with another thread.
        unsafe { &*state.cast() }
    }

    #[cold]
    fn fill(&'static self, addon: &Addon, scope: Scope, new: fn(&Addon) -> T) -> *mut () {
        let state = Rc::new(new(addon));
        let pointer = Rc::as_ptr(&state).cast_mut().cast();
        addon.states.0.borrow_mut().push((scope, &self.0, state));
        self.0.store(pointer, Ordering::Relaxed);
        pointer
    }
}

/// Gives a type the function `of(addon)`, which returns its single value. The value is created at
/// first use, by `Default` or by the third argument, and lives as long as the [`Scope`] says.
macro_rules! feature_state {
    ($State:ty, $scope:ident) => {
        feature_state!($State, $scope, |_| Self::default());
    };
    ($State:ty, $scope:ident, $new:expr) => {
        impl $State {
            #[inline(always)]
            pub fn of(addon: &$crate::runtime::Addon) -> &Self {
                use $crate::runtime::state::{Scope, StateCell};
                static CELL: StateCell<$State> = StateCell::empty();
                CELL.get(addon, Scope::$scope, $new)
            }
        }
    };
}

pub(crate) use feature_state;
