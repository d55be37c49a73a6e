//! The tables of activations, tasks and targeters, and a view of one entry.
//!
//! One table serves all casters, so a snapshot copies one run of memory, and an entry that one
//! caster frees serves the next. An entry's place decides nothing, and is not hashed.

use super::{Caster, Common, Ids, State};
use crate::base::error::{Error, ErrorKind, Result};
use crate::runtime::{Handle, Instance, Key, Kind, Pool, Runtime};
use crate::value::{TargetData, Value};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Of each kind, in one caster.
pub(super) const MAX_RECORDS: usize = 256;

/// The plain part of a piece. Its default reads as a piece that is over.
#[allow(private_interfaces)]
pub trait Stored: Copy + Default + 'static {
    const KIND: Kind;
    fn table(common: &Common) -> &Table<Self>;
    fn ids(state: &mut State) -> &mut Ids;
}

/// The data of a host's task or targeter. It stays in place while callbacks run.
pub struct Memory {
    /// Aligned as the allocator aligns blocks, which a binding that lends them to C makes 16 bytes.
    cells: Box<[Cell<u64>]>,
    len: Cell<usize>,
    /// A host task's inputs, and then its outputs.
    pub(super) values: RefCell<Vec<Value>>,
}

impl Memory {
    pub fn words(&self) -> &[Cell<u64>] {
        &self.cells[..self.len.get()]
    }
}

#[derive(Default)]
struct Entry<T> {
    /// Null while the entry is vacant.
    handle: Handle,
    caster: u32,
    has_memory: bool,
    record: T,
    data: TargetData,
    /// Stays with the entry, for its next user.
    memory: Option<Rc<Memory>>,
}

impl<T> Entry<T> {
    fn reserve(&mut self, words: usize) -> &Rc<Memory> {
        self.memory.take_if(|memory| memory.cells.len() < words);
        let memory = self.memory.get_or_insert_with(|| {
            let cells = vec![Cell::new(0); words.max(2)].into();
            Rc::new(Memory { cells, len: Cell::new(0), values: RefCell::default() })
        });
        memory.len.set(words);
        memory
    }
}

#[derive(Default)]
pub struct Table<T> {
    entries: RefCell<Vec<Entry<T>>>,
    /// Entries from this one on have never been used, or a restore has taken them back.
    len: Cell<usize>,
    vacant: RefCell<Vec<u32>>,
}

impl<T: Stored> Table<T> {
    pub(super) fn copy_from(&self, source: &Self, runtime: &Runtime) {
        let (mut entries, theirs) = (self.entries.borrow_mut(), source.entries.borrow());
        let used = self.len.get().max(source.len.get());
        if entries.len() < used {
            entries.resize_with(used, Entry::default);
        }
        let blank = Entry::default();
        for (at, ours) in entries[..used].iter_mut().enumerate() {
            let theirs = theirs.get(at).unwrap_or(&blank);
            if ours.handle != theirs.handle {
                for (handle, live) in [(ours.handle, false), (theirs.handle, true)] {
                    if handle != Handle::NULL {
                        runtime.handles.set_live(handle, live);
                    }
                }
            }
            (ours.handle, ours.caster) = (theirs.handle, theirs.caster);
            (ours.has_memory, ours.record) = (theirs.has_memory, theirs.record);
            if ours.data.as_ptr() != theirs.data.as_ptr() {
                ours.data = theirs.data.clone();
            }
            if theirs.has_memory
                && let Some(theirs) = &theirs.memory
            {
                let ours = ours.reserve(theirs.len.get());
                ours.words().iter().zip(theirs.words()).for_each(|(a, b)| a.set(b.get()));
                ours.values.borrow_mut().clone_from(&theirs.values.borrow());
            }
        }
        self.len.set(source.len.get());
        self.vacant.borrow_mut().clone_from(&source.vacant.borrow());
    }
}

/// An activation, a task or a targeter. A callback may end it; it then reads as over, and ignores
/// calls.
pub struct RecordRef<'w, T> {
    pub caster: Instance<'w, Caster>,
    key: Key,
    kind: std::marker::PhantomData<T>,
}

impl<T> Clone for RecordRef<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for RecordRef<'_, T> {}

impl<'w, T: Stored> RecordRef<'w, T> {
    pub const KIND: Kind = T::KIND;

    /// The one that a host has kept the key of.
    pub fn find(pool: &'w Pool<Caster>, key: Key) -> Result<Self> {
        let entries = T::table(&pool.common).entries.borrow();
        let entry = entries.get(key.id as usize);
        let entry = entry.filter(|entry| entry.handle == key.handle && key.handle != Handle::NULL);
        let caster = entry.and_then(|entry| pool.at(entry.caster)).ok_or_else(|| {
            let message = format!("this {} does not exist any more", T::KIND.name());
            Error::new(ErrorKind::Handle, message)
        })?;
        Ok(Self::at(caster, key))
    }

    pub(super) fn at(caster: Instance<'w, Caster>, key: Key) -> Self {
        Self { caster, key, kind: std::marker::PhantomData }
    }

    /// The caster's pieces of this kind as they are now, oldest first.
    pub(super) fn all(caster: Instance<'w, Caster>) -> impl DoubleEndedIterator<Item = Self> {
        let entries = T::table(&caster.pool().common).entries.borrow();
        let key = |&id: &u32| Key { handle: entries[id as usize].handle, id };
        let keys: SmallVec<[Key; 16]> = T::ids(&mut caster.state()).iter().map(key).collect();
        keys.into_iter().map(move |key| Self::at(caster, key))
    }

    pub(super) fn add(caster: Instance<'w, Caster>, record: T) -> Result<Self> {
        let (table, mut state) = (T::table(&caster.pool().common), caster.state());
        if T::ids(&mut state).len() >= MAX_RECORDS {
            let message = format!("a caster has at most {MAX_RECORDS} {}s", T::KIND.name());
            return Err(Error::new(ErrorKind::Full, message));
        }
        let id = table.vacant.borrow().last().copied().unwrap_or(table.len.get() as u32);
        let Some(handle) = caster.runtime().handles.issue(T::KIND, id) else {
            return Err(Error::new(ErrorKind::Full, "the process has run out of handles"));
        };
        let mut entries = table.entries.borrow_mut();
        if table.vacant.borrow_mut().pop().is_none() {
            table.len.set(id as usize + 1);
            if entries.len() == id as usize {
                entries.push(Entry::default());
            }
        }
        let entry = &mut entries[id as usize];
        (entry.handle, entry.caster, entry.record) = (handle, caster.id(), record);
        T::ids(&mut state).push(id);
        Ok(Self::at(caster, Key { handle, id }))
    }

    pub(super) fn remove(self) {
        let removed = self.entry(|entry| {
            (entry.handle, entry.has_memory) = (Handle::NULL, false);
            entry.data = TargetData::EMPTY;
        });
        if removed.is_some() {
            self.caster.runtime().handles.set_live(self.key.handle, false);
            T::table(&self.caster.pool().common).vacant.borrow_mut().push(self.key.id);
            T::ids(&mut self.caster.state()).retain(|id| *id != self.key.id);
        }
    }

    #[inline]
    fn entry<R>(self, work: impl FnOnce(&mut Entry<T>) -> R) -> Option<R> {
        let mut entries = T::table(&self.caster.pool().common).entries.borrow_mut();
        let entry = entries.get_mut(self.key.id as usize)?;
        (entry.handle == self.key.handle && entry.handle != Handle::NULL).then(|| work(entry))
    }

    pub fn key(self) -> Key {
        self.key
    }

    pub fn handle(self) -> Handle {
        self.key.handle
    }

    pub fn exists(self) -> bool {
        self.entry(|_| {}).is_some()
    }

    #[inline]
    pub(super) fn record(self) -> T {
        self.entry(|entry| entry.record).unwrap_or_default()
    }

    /// `edit` runs no callback.
    #[inline]
    pub(super) fn edit(self, edit: impl FnOnce(&mut T)) {
        self.entry(|entry| edit(&mut entry.record));
    }

    /// An activation's latest valid target data, a task's result, or a targeter's best so far.
    pub fn data(self) -> TargetData {
        self.entry(|entry| entry.data.clone()).unwrap_or_default()
    }

    pub(super) fn store(self, data: TargetData) {
        self.entry(|entry| entry.data = data);
    }

    /// Gives it zeroed memory.
    pub(super) fn allot(self, words: usize) -> Option<Rc<Memory>> {
        self.entry(|entry| {
            entry.has_memory = true;
            let memory = entry.reserve(words);
            memory.words().iter().for_each(|word| word.set(0));
            memory.values.borrow_mut().clear();
            memory.clone()
        })
    }

    /// The data of a host's task or targeter.
    pub fn memory(self) -> Option<Rc<Memory>> {
        self.entry(|entry| entry.memory.clone().filter(|_| entry.has_memory)).flatten()
    }

    /// Its place among its caster's pieces of this kind: its name in a hash and in a save.
    pub fn rank(self) -> Option<usize> {
        let rank = T::ids(&mut self.caster.state()).iter().position(|&id| id == self.key.id);
        rank.filter(|_| self.exists())
    }
}
