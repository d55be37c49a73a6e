//! What an instance stores, and how a snapshot copies it.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use super::events::{Queued, Remembered};
use super::requests::Asked;
use super::{Setup, Tree};
use crate::base::name::NameId;
use crate::runtime::{Assign, CopyFrom, Kind, Link, RcCell};
use crate::tree::Reference;
use crate::tree::asset::{StateId, TaskId, TransitionId, TreeAsset};
use crate::value::Value;

#[derive(Default)]
pub struct Memory {
    /// `None` only in a vacant slot, which keeps its words for the next instance.
    asset: Option<Arc<TreeAsset>>,
    words: Box<[Cell<u64>]>,
}

impl Memory {
    #[inline(always)]
    pub fn asset(&self) -> &Arc<TreeAsset> {
        self.asset.as_ref().expect("a live tree has an asset")
    }

    /// There may be more of them than the asset uses. They are aligned as the allocator aligns
    /// blocks, which a binding that lends them to C makes 16 bytes.
    #[inline(always)]
    pub fn words(&self) -> &[Cell<u64>] {
        &self.words
    }

    /// Becomes a new instance of `asset`.
    pub fn reset(&mut self, asset: Arc<TreeAsset>) {
        self.make_room(asset.words.len());
        self.words().iter().zip(&asset.words).for_each(|(word, initial)| word.set(*initial));
        self.asset = Some(asset);
    }

    #[inline]
    fn make_room(&mut self, count: usize) {
        if self.words.len() < count {
            self.words = vec![Cell::new(0); count].into();
        }
    }
}

impl CopyFrom for Tree {
    #[inline]
    fn copy_from(&self, source: &Self) {
        let (mut ours, theirs) = (self.memory.borrow_mut(), source.memory.borrow());
        ours.asset.assign(&theirs.asset);
        let count = theirs.asset.as_ref().map_or(0, |asset| asset.words.len());
        ours.make_room(count);
        let pairs = ours.words()[..count].iter().zip(&theirs.words()[..count]);
        pairs.for_each(|(ours, theirs)| ours.set(theirs.get()));
    }
}

#[derive(Default)]
pub struct Cold {
    pub(super) setup: RcCell<Setup>,
    pub(super) extra: OnceCell<Box<RefCell<Extra>>>,
}

#[derive(Default)]
pub struct Extra {
    /// The values whose types do not fit in words.
    pub boxed: Vec<Value>,
    /// Each running region has its own copy of an event.
    pub events: Vec<Queued>,
    pub requests: Vec<Asked>,
    pub remembered: Vec<Remembered>,
    pub listeners: Vec<(TaskId, NameId)>,
    pub broadcasting: Vec<NameId>,
    pub forced: Vec<(Gate, bool)>,
    /// The puppets and casters that its tasks drive, by name.
    pub attached: Vec<(Kind, NameId, Link)>,
    /// The asset that new overrides have derived, until an update applies it.
    pub reshaped: Option<Arc<TreeAsset>>,
    /// What a swap or a restart goes on with, until the stop that it waits for.
    pub successor: Option<Successor>,
}

/// A condition that can be forced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gate {
    Enter(StateId),
    Transition(TransitionId),
}

#[derive(Clone)]
pub struct Successor {
    /// `None` keeps the asset and its parameters.
    pub reference: Option<Reference>,
    pub starts: bool,
}

impl Extra {
    fn copy(&mut self, source: &Self) {
        macro_rules! copy {
            ($($field:ident),*) => {{
                let Self { $($field),* } = self;
                $($field.clone_from(&source.$field);)*
            }};
        }
        copy!(
            boxed,
            events,
            requests,
            remembered,
            listeners,
            broadcasting,
            forced,
            attached,
            reshaped,
            successor
        );
    }
}

impl CopyFrom for Cold {
    #[inline]
    fn copy_from(&self, source: &Self) {
        self.setup.copy_from(&source.setup);
        match (self.extra.get(), source.extra.get()) {
            (None, None) => {}
            (Some(ours), None) => ours.borrow_mut().copy(&Extra::default()),
            (_, Some(theirs)) => {
                self.extra.get_or_init(Box::default).borrow_mut().copy(&theirs.borrow());
            }
        }
    }
}
