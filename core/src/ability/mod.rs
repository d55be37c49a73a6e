//! Abilities: casters, their activations and tasks, targeting, and the network protocol.
//! Uses `task`, `runtime`, `value` and `base`.
//!
//! A [`Caster`] is an instance. Its [`Activation`]s, [`Task`]s and [`Targeter`]s are *pieces*:
//! records in tables that all casters of a world share. A piece is *held* while one of its
//! callbacks runs. Ending it takes effect at once, but its exits wait until it is let go.

mod activation;
mod caster;
mod catalog;
mod cues;
mod host;
mod host_task;
mod inspect;
mod net;
mod record_table;
mod refusal;
mod saved_state;
mod step;
mod target;
mod task;
mod waits;

pub use activation::{Activation, Ending, Waiter};
pub use caster::{Aim, CasterOptions};
pub use catalog::{Ability, AbilityId, Body, Catalog, Commit, tag_list};
pub use cues::{Cue, Heard, HeardKind, OneShot, Rig};
pub use host::{Cast, CasterHost, Hit, Nearby, Notice, NoticeKind, Reticle, Sphere};
pub use net::{Audience, MAX_KEPT_MESSAGES, MAX_MESSAGE_BYTES, Role};
pub use record_table::{Memory, RecordRef, Stored};
pub use refusal::{Refusal, Source};
pub use saved_state::{AfterLoad, SavedState};
pub use target::{
    Beyond, ClassId, Confirmation, Filter, SelfRule, Settings, Shape, Step, Targeter,
    TargeterClass, Targeting, Verdict, check_targets,
};
pub use task::{Listener, Report, Task, TaskEvent};

use crate::base::name::NameId;
use crate::base::random::Random;
use crate::base::time::Flicks;
use crate::runtime::{CopyFrom, Link};
use crate::task::Event;
use crate::value::{Object, Vec3};
use record_table::Table;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// One character's set of abilities. All its state is cold: most casters sleep.
#[derive(Default)]
pub struct Caster;

impl CopyFrom for Caster {
    fn copy_from(&self, _: &Self) {}
}

#[derive(Default)]
pub struct Cold(RefCell<State>);

/// The local ids of a caster's pieces of one kind, oldest first.
type Ids = SmallVec<[u32; 4]>;

#[derive(Default)]
struct State {
    plain: Plain,
    grants: SmallVec<[Grant; 3]>,
    /// The tags that the host has added, and how often each.
    tags: SmallVec<[(NameId, u32); 2]>,
    activations: Ids,
    tasks: Ids,
    targeters: Ids,
    /// What its puppet has done since its last step.
    heard: SmallVec<[Heard; 2]>,
    /// For the next tick of its host tasks.
    events: Vec<Event>,
    /// Messages that came before their task or activation.
    kept: Vec<net::Message>,
}

#[derive(Clone, Copy, Default)]
struct Plain {
    owner: Object,
    controller: Object,
    position: Vec3,
    aim: Aim,
    puppet: Option<(Link, &'static Rig)>,
    peer: net::Peer,
    random: Random,
}

#[derive(Clone, Copy)]
struct Grant {
    name: NameId,
    ability: AbilityId,
    /// The end of its cooldown, on the caster's clock.
    ready_at: Flicks,
    /// Kept past its end, because the authority's word on it may come later.
    latest: net::ActivationId,
    is_latest_committed: bool,
}

impl CopyFrom for Cold {
    #[inline]
    fn copy_from(&self, source: &Self) {
        #[inline]
        fn copy<T: Copy, const N: usize>(ours: &mut SmallVec<[T; N]>, theirs: &SmallVec<[T; N]>) {
            if ours.len() == theirs.len() {
                ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours = *theirs);
            } else {
                ours.clear();
                ours.extend_from_slice(theirs);
            }
        }
        let State { plain, grants, tags, activations, tasks, targeters, heard, events, kept } =
            &mut *self.0.borrow_mut();
        let source = source.0.borrow();
        *plain = source.plain;
        copy(grants, &source.grants);
        copy(tags, &source.tags);
        copy(activations, &source.activations);
        copy(tasks, &source.tasks);
        copy(targeters, &source.targeters);
        copy(heard, &source.heard);
        if events.len() + source.events.len() + kept.len() + source.kept.len() > 0 {
            events.clone_from(&source.events);
            kept.clone_from(&source.kept);
        }
    }
}

/// What the casters of one world share.
#[derive(Default)]
pub struct Common {
    /// It only grows, so a world and its snapshots share one.
    catalog: RefCell<Rc<Catalog>>,
    activations: Table<activation::Record>,
    tasks: Table<task::Record>,
    targeters: Table<target::Record>,
    /// How many activations are held, one inside the other.
    depth: Cell<u32>,
    /// The caster that is going through what it has heard, and the entry that it is at.
    hearing: Cell<Option<(u32, usize)>>,
    /// Buffers, kept for their memory.
    nearby: Cell<Vec<Nearby>>,
    bytes: Cell<Vec<u8>>,
}
