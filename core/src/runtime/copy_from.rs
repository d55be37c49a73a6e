//! Copies state in place. A snapshot is a second set of pools, and a restore copies it back.
//!
//! `#[derive(State)]` implements these traits. Neither trait allocates if the target has room.

use crate::base::name::NameId;
use crate::base::random::Random;
use crate::base::time::{Fraction, Speed};
use crate::value::{Object, Shared, Vec3};
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// For state that lives in cells, and is therefore reached through shared references.
pub trait CopyFrom {
    fn copy_from(&self, source: &Self);
}

/// For the plain data inside a cell.
pub trait Assign {
    fn assign(&mut self, source: &Self);
}

impl CopyFrom for () {
    fn copy_from(&self, (): &Self) {}
}

impl<T: Copy> CopyFrom for Cell<T> {
    #[inline]
    fn copy_from(&self, source: &Self) {
        self.set(source.get());
    }
}

impl<T: Assign> CopyFrom for RefCell<T> {
    #[inline]
    fn copy_from(&self, source: &Self) {
        self.borrow_mut().assign(&source.borrow());
    }
}

/// State that few instances need is allocated on first use. Until then it equals its default.
impl<T: Assign + Default> CopyFrom for OnceCell<Box<RefCell<T>>> {
    #[inline]
    fn copy_from(&self, source: &Self) {
        match (self.get(), source.get()) {
            (None, None) => {}
            (Some(ours), None) => ours.borrow_mut().assign(&T::default()),
            (_, Some(theirs)) => self.get_or_init(Box::default).copy_from(theirs),
        }
    }
}

macro_rules! assign_by_clone {
    ($($type:ty),*) => {$(
        impl Assign for $type {
            #[inline]
            fn assign(&mut self, source: &Self) {
                self.clone_from(source);
            }
        }
    )*};
}

assign_by_clone!(bool, u8, u16, u32, u64, i32, i64, f64, Vec3);
assign_by_clone!(NameId, Random, Speed, Fraction, Object, super::Link, super::Key, super::Handle);
assign_by_clone!(crate::base::bits::BitSet, crate::base::alarms::Alarms);

impl<T: Assign + Clone> Assign for Option<T> {
    #[inline(always)]
    fn assign(&mut self, source: &Self) {
        match (self, source) {
            (Some(ours), Some(theirs)) => ours.assign(theirs),
            (None, None) => {}
            (ours, _) => ours.clone_from(source),
        }
    }
}

/// A shared pointer is copied only if it points elsewhere. Changing a reference count touches the
/// shared memory, and for an asset contends with other threads.
macro_rules! assign_shared {
    ($($pointer:ident),*) => {$(
        impl<T: ?Sized> Assign for $pointer<T> {
            #[inline(always)]
            fn assign(&mut self, source: &Self) {
                if !$pointer::ptr_eq(self, source) {
                    self.clone_from(source);
                }
            }
        }
    )*};
}

assign_shared!(Rc, Arc);

impl<T: Clone> Assign for Shared<T> {
    #[inline(always)]
    fn assign(&mut self, source: &Self) {
        if self.as_ptr() != source.as_ptr() {
            self.clone_from(source);
        }
    }
}

impl<T: Clone> Assign for Vec<T> {
    #[inline]
    fn assign(&mut self, source: &Self) {
        if !(self.is_empty() && source.is_empty()) {
            self.clone_from(source);
        }
    }
}

impl<T: Copy, const N: usize> Assign for SmallVec<[T; N]> {
    #[inline]
    fn assign(&mut self, source: &Self) {
        if self.len() == source.len() {
            self.iter_mut().zip(source).for_each(|(ours, theirs)| *ours = *theirs);
        } else {
            self.clear();
            self.extend_from_slice(source);
        }
    }
}

/// A one-word cell for a shared, immutable value, which can be replaced while a callback uses it.
pub struct RcCell<T>(Cell<Option<Rc<T>>>);

impl<T> Default for RcCell<T> {
    fn default() -> Self {
        Self(Cell::new(None))
    }
}

impl<T> RcCell<T> {
    #[inline]
    pub fn get(&self) -> Option<Rc<T>> {
        let value = self.0.take();
        self.0.set(value.clone());
        value
    }

    #[inline]
    pub fn replace(&self, value: Option<Rc<T>>) -> Option<Rc<T>> {
        self.0.replace(value)
    }
}

impl<T> CopyFrom for RcCell<T> {
    #[inline]
    fn copy_from(&self, source: &Self) {
        let (mut ours, theirs) = (self.0.take(), source.0.take());
        ours.assign(&theirs);
        self.0.set(ours);
        source.0.set(theirs);
    }
}
