//! The puppet: owns a character's animation time. Uses `animset`, `runtime` and `base`.
//!
//! [`playback`] is the rules of time, as plain data. The rest puts it to sleep between events, and
//! tells the host and the other parts what happened.

mod calls;
mod crowd;
mod event;
mod fade;
mod fast_path;
mod layers;
mod playback;
mod pose;
mod pose_cache;
mod reads;
mod restore;
mod saved_state;
mod step;
mod track;

pub use calls::{LoopOptions, OnceOptions, Play, Start};
pub use event::{Event, EventKind, Listener, ShotId};
pub use pose::{MAX_POSE_ENTRIES, PoseEntry};
pub use reads::{Layer, Status};
pub use saved_state::SavedState;

use crate::animset::Animset;
use crate::base::random::Random;
use crate::runtime::{Assign, CopyFrom};
use event::Watcher;
use playback::Playback;
use pose_cache::PoseCache;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// Its instance's clock is the time that it has slept through, and that [`State`] does not show yet.
#[derive(Default, crate::runtime::State)]
#[state(cells)]
pub struct Puppet {
    /// The low bits of the frame that [`State`] is up to.
    settled_frame: Cell<u32>,
    #[state(no_hash)]
    pose_cache: Cell<PoseCache>,
}

const _: () = assert!(size_of::<Puppet>() <= 32, "a puppet and its head fill one cache line");

#[derive(Default)]
#[repr(align(64))]
pub struct Cold(RefCell<State>);

#[derive(Default)]
#[repr(C)] // What every advance touches comes first.
struct State {
    /// `None` only in a vacant slot.
    animset: Option<Arc<Animset>>,
    listener: Option<Rc<Listener>>,
    /// Caused by calls since the last advance, and reported by the next.
    waiting: SmallVec<[Event; 1]>,
    watchers: SmallVec<[Watcher; 1]>,
    /// Of the last advance.
    events: SmallVec<[Event; 2]>,
    /// How often each flag has been raised, by rising flag.
    totals: SmallVec<[(i32, u64); 3]>,
    playback: Playback,
    /// One for each blend of the animset.
    blend_values: SmallVec<[f64; 2]>,
    random: Random,
}

impl CopyFrom for Cold {
    #[inline]
    fn copy_from(&self, source: &Self) {
        fn copy<T: Copy, const N: usize>(ours: &mut SmallVec<[T; N]>, theirs: &SmallVec<[T; N]>) {
            if ours.len() == theirs.len() {
                ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours = *theirs);
            } else {
                ours.clear();
                ours.extend_from_slice(theirs);
            }
        }
        let State {
            animset,
            listener,
            playback,
            events,
            waiting,
            totals,
            blend_values,
            watchers,
            random,
        } = &mut *self.0.borrow_mut();
        let source = source.0.borrow();
        animset.assign(&source.animset);
        listener.assign(&source.listener);
        (*playback, *random) = (source.playback, source.random);
        copy(events, &source.events);
        copy(waiting, &source.waiting);
        copy(totals, &source.totals);
        copy(blend_values, &source.blend_values);
        copy(watchers, &source.watchers);
    }
}

/// A field and not a method, so that the other fields can be changed while it is borrowed.
#[inline]
fn animset_of(field: &Option<Arc<Animset>>) -> &Arc<Animset> {
    field.as_ref().expect("a live puppet has an animset")
}
