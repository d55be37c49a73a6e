//! Immutable lists that are copied by reference, and the reuse of their memory.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use super::{Field, Object, Tag, Target, Value};

/// An immutable list. Copies share it, also across threads, and an empty one owns no memory.
#[derive(Debug, Clone)]
pub struct Shared<T>(Option<Arc<Vec<T>>>);

impl<T> Shared<T> {
    pub const EMPTY: Self = Self(None);
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

/// Collecting allocates. Code that runs during an update uses a [`Recycler`] instead.
impl<T> FromIterator<T> for Shared<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        Self((!items.is_empty()).then(|| Arc::new(items)))
    }
}

/// Makes [`Shared`] lists in the memory of earlier lists that nobody holds any more.
#[derive(Debug)]
pub struct Recycler<T> {
    /// The lists made so far, oldest first, because the oldest is the likeliest to be free.
    made: RefCell<VecDeque<Arc<Vec<T>>>>,
}

/// How many held lists are passed over before a new one is allocated.
const MAX_TRIES: usize = 8;

impl<T> Default for Recycler<T> {
    fn default() -> Self {
        Self { made: RefCell::default() }
    }
}

impl<T> Recycler<T> {
    pub fn collect(&self, items: impl IntoIterator<Item = T>) -> Shared<T> {
        self.fill(|list| list.extend(items)).0
    }

    /// Returns the list that `fill` writes, and `fill`'s result. `fill` may use this recycler too.
    pub fn fill<R>(&self, fill: impl FnOnce(&mut Vec<T>) -> R) -> (Shared<T>, R) {
        let mut memory = self.take_free().unwrap_or_default();
        let list = Arc::get_mut(&mut memory).expect("nobody else holds a free list");
        list.clear();
        let result = fill(list);
        let shared = Shared((!list.is_empty()).then(|| memory.clone()));
        self.made.borrow_mut().push_back(memory);
        (shared, result)
    }

    fn release_unused(&self) {
        let mut made = self.made.borrow_mut();
        made.retain(|list| Arc::strong_count(list) > 1);
        made.shrink_to_fit();
    }

    fn take_free(&self) -> Option<Arc<Vec<T>>> {
        let mut made = self.made.borrow_mut();
        for _ in 0..made.len().min(MAX_TRIES) {
            if Arc::strong_count(&made[0]) == 1 {
                return made.pop_front();
            }
            made.rotate_left(1);
        }
        None
    }
}

/// One recycler for each kind of list. A world has one set.
#[derive(Debug, Default)]
pub struct Recyclers {
    pub fields: Recycler<Field>,
    pub values: Recycler<Value>,
    pub tags: Recycler<Tag>,
    pub targets: Recycler<Target>,
    pub objects: Recycler<Object>,
}

impl Recyclers {
    /// Frees the lists that nobody holds. Lists that can contain other lists go first.
    pub fn release_unused(&self) {
        self.fields.release_unused();
        self.values.release_unused();
        self.targets.release_unused();
        self.tags.release_unused();
        self.objects.release_unused();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_reused_but_never_while_it_is_held() {
        let recycler = Recycler::default();
        let held = recycler.collect([1, 2]);
        for round in 0..1000 {
            assert_eq!(*recycler.collect([round]), [round]);
        }
        assert_eq!(*held, [1, 2]);
        assert_eq!(recycler.made.borrow().len(), 2);
        recycler.release_unused();
        assert_eq!((recycler.made.borrow().len(), &*held), (1, &[1, 2][..]));
    }
}
