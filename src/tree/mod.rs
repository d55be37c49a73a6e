//! Loads tree assets, and creates and destroys trees.

mod crowd;
mod data;
mod run;

use crate::boundary::*;
use crate::given::optional_text;
use crate::library::kkr_result;
use crate::load::{kkr_load_options, load};
use crate::node::{kkr_status, kkr_transition};
use crate::schema::schema_of;
use crate::value::{ScratchPool, kkr_field, take_params};
use crate::world::kkr_world;
use karakuri_core::host::task::{Status, Transition};
use karakuri_core::host::tree::{Hooks, NextTick, Reference, Setup, Tree, TreeAsset};
use karakuri_core::host::{Instance, Result, User, World, seconds};
use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};
use std::rc::Rc;

/// A tree file, checked and linked: every name, type and target in it is known good. It is
/// immutable, and belongs to no world or thread.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_tree_asset {
    pub id: u64,
}

/// A running state tree. Create it, give it what its schema promises, and start it. Each update is
/// then a tick: its tasks, root to leaf, and then its transitions. While it needs no tick it sleeps.
///
/// To pause it, or update it yourself, see `kkr_instance`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_tree {
    pub id: u64,
}

impl From<u64> for kkr_tree {
    fn from(id: u64) -> Self {
        Self { id }
    }
}

/// When a tree next needs a tick.
pub type kkr_next_tick = i32;

/// Not until an event, a request, a token, a broadcast or a write wakes it.
pub const KKR_TICK_NEVER: kkr_next_tick = 0;
pub const KKR_TICK_NEXT_FRAME: kkr_next_tick = 1;
pub const KKR_TICK_EVERY_FRAME: kkr_next_tick = 2;
/// After some seconds on the tree's own clock.
pub const KKR_TICK_AFTER: kkr_next_tick = 3;

/// `KKR_RUNNING` comes before the first enter, and any other status after the last exit.
pub type kkr_status_fn =
    Option<extern "C" fn(user: *mut c_void, tree: kkr_tree, status: kkr_status)>;

/// A transition is about to be applied.
pub type kkr_transition_fn =
    Option<extern "C" fn(user: *mut c_void, tree: kkr_tree, transition: *const kkr_transition)>;

/// For a host with a scheduler of its own: when the tree next needs a tick, as `kkr_tree_next_tick`
/// gives it. Called at the end of an outermost call that has ticked or woken the tree.
pub type kkr_schedule_fn =
    Option<extern "C" fn(user: *mut c_void, tree: kkr_tree, next: kkr_next_tick, seconds: f64)>;

pub type kkr_tree_fn = Option<extern "C" fn(user: *mut c_void, tree: kkr_tree)>;

/// Returns the tree's name in a description, or null. The name is copied just after this returns.
pub type kkr_tree_name_fn =
    Option<extern "C" fn(user: *mut c_void, tree: kkr_tree) -> *const c_char>;

/// The options of `kkr_tree_create`. Every callback may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kkr_tree_options {
    pub size: usize,
    /// Passed to these callbacks, and to those of the tree's nodes.
    pub user: *mut c_void,
    /// Values for some of the file's parameters.
    pub params: *const kkr_field,
    pub param_count: usize,
    /// After this many moves a tick ends, with a warning. 8 by default.
    pub max_moves: u32,
    /// How many events may wait. 64 by default.
    pub max_events: u32,
    pub on_status: kkr_status_fn,
    pub on_transition: kkr_transition_fn,
    pub on_schedule: kkr_schedule_fn,
    /// Called when an override has been set or removed.
    pub on_overrides: kkr_tree_fn,
    pub describe: kkr_tree_name_fn,
}

impl Default for kkr_tree_options {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            user: null_mut(),
            params: null(),
            param_count: 0,
            max_moves: Setup::MOVES,
            max_events: Setup::EVENTS,
            on_status: None,
            on_transition: None,
            on_schedule: None,
            on_overrides: None,
            describe: None,
        }
    }
}

// SAFETY: the struct is `repr(C)`, begins with its size, and is valid for any bytes.
unsafe impl Options for kkr_tree_options {}

impl kkr_tree_options {
    /// Returns `None` for the defaults: building a setup only to drop it costs a twentieth of a
    /// spawn.
    #[inline]
    fn setup(&self) -> Result<Option<Rc<Setup>>> {
        match self {
            Self {
                size: _,
                user: _,
                params: _,
                param_count: _,
                max_moves: Setup::MOVES,
                max_events: Setup::EVENTS,
                on_status: None,
                on_transition: None,
                on_schedule: None,
                on_overrides: None,
                describe: None,
            } => Ok(None),
            _ => self.build_setup(),
        }
    }

    #[inline(never)]
    fn build_setup(&self) -> Result<Option<Rc<Setup>>> {
        let mut hooks = Hooks::default();
        if let Some(hook) = self.on_status {
            let call = move |it: Instance<Tree>, status: Status| {
                hook(it.user().0, handle_of(it), status as kkr_status)
            };
            hooks.status_changed = Some(Box::new(call));
        }
        if let Some(hook) = self.on_transition {
            hooks.before_transition =
                Some(Box::new(move |it: Instance<Tree>, transition: &Transition| {
                    let pool = ScratchPool::of(it.runtime());
                    let mut scratch = pool.open();
                    hook(it.user().0, handle_of(it), scratch.transition(Some(transition)));
                    pool.close(scratch);
                }));
        }
        if let Some(hook) = self.on_schedule {
            hooks.schedule = Some(Box::new(move |it: Instance<Tree>, next| {
                let (next, seconds) = next_tick_to_c(next);
                hook(it.user().0, handle_of(it), next, seconds);
            }));
        }
        if let Some(hook) = self.on_overrides {
            hooks.overrides_set =
                Some(Box::new(move |it: Instance<Tree>| hook(it.user().0, handle_of(it))));
        }
        if let Some(hook) = self.describe {
            hooks.describe = Some(Box::new(move |it: Instance<Tree>| {
                // SAFETY: the header requires the hook to return null or a C string.
                let name = unsafe { optional_text(hook(it.user().0, handle_of(it)), "a name") };
                name.ok().flatten().map_or_else(|| it.to_string(), str::to_owned)
            }));
        }
        Setup { max_moves: self.max_moves, max_events: self.max_events, hooks, ..Setup::default() }
            .share()
    }
}

fn handle_of(tree: Instance<'_, Tree>) -> kkr_tree {
    tree.handle().id.into()
}

fn next_tick_to_c(next: NextTick) -> (kkr_next_tick, f64) {
    match next {
        NextTick::Never => (KKR_TICK_NEVER, 0.0),
        NextTick::NextFrame => (KKR_TICK_NEXT_FRAME, 0.0),
        NextTick::EveryFrame => (KKR_TICK_EVERY_FRAME, 0.0),
        NextTick::After(time) => (KKR_TICK_AFTER, seconds(time)),
    }
}

#[inline(always)]
fn with_tree<R>(tree: kkr_tree, work: impl FnOnce(Instance<'_, Tree>) -> Result<R>) -> Result<R> {
    with(tree.id, |_, tree| work(tree))
}

/// # Safety
/// The pointers are valid, as the header requires.
pub(crate) unsafe fn take_reference(
    world: &World,
    of: kkr_tree_asset,
    params: *const kkr_field,
    count: usize,
) -> Result<Reference> {
    let asset = asset::<TreeAsset>(of.id, "tree asset")?;
    if count == 0 {
        return Ok(Reference::to(asset));
    }
    // SAFETY: the caller meets this function's safety conditions.
    Reference::with(asset, unsafe { take_params(params, count, &world.runtime.lists) }?)
}

/// Loads a tree from `size` bytes of TOML or JSON. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_asset_load(
    text: *const c_char,
    size: usize,
    options: *const kkr_load_options,
    out: *mut kkr_tree_asset,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        unsafe {
            let (out, schema) =
                (Out::required(out, "out")?, schema_of(read_options(options)?.schema)?);
            let tree = load(text, size, options, |bytes, options| {
                TreeAsset::load(bytes, options, &schema)
            })?;
            Ok(out.set(kkr_tree_asset { id: add_asset(tree)? }))
        }
    })
}

/// Gives up the handle. Trees that use the asset keep it alive, and go on.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_asset_release(asset: kkr_tree_asset) -> kkr_result {
    guard(|| release_asset::<TreeAsset>(asset.id, "tree asset"))
}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_options_init(
    options: *mut kkr_tree_options,
    size: usize,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe { init_options(options, size) })
}

/// Creates a tree that has not started. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_create(
    world: kkr_world,
    asset: kkr_tree_asset,
    options: *const kkr_tree_options,
    out: *mut kkr_tree,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (out, given) = unsafe { (Out::required(out, "out")?, read_options(options)?) };
        with_world(world.id, |world| {
            // SAFETY: the header requires valid pointers.
            let reference =
                unsafe { take_reference(world, asset, given.params, given.param_count) }?;
            let tree =
                world.trees.create_tree(reference, given.setup()?.as_ref(), User(given.user))?;
            Ok(out.set_some(tree.map(handle_of)))
        })
    })
}

/// Creates `count` trees, or none. `users` has a pointer for each tree, or is null for the `user`
/// of `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_create_many(
    world: kkr_world,
    asset: kkr_tree_asset,
    options: *const kkr_tree_options,
    count: usize,
    users: *const *mut c_void,
    out: *mut kkr_tree,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (crowd, given) = unsafe { (BatchOut::new(count, users, out)?, read_options(options)?) };
        with_world(world.id, |world| {
            // SAFETY: the header requires valid pointers.
            let reference =
                unsafe { take_reference(world, asset, given.params, given.param_count) }?;
            let setup = given.setup()?;
            crowd.create(&world.trees, |own| {
                let user = if users.is_null() { User(given.user) } else { own };
                world.trees.create_tree(reference.clone(), setup.as_ref(), user)
            })
        })
    })
}

/// Exits the tree's active states, and destroys the tree.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_destroy(tree: kkr_tree) -> kkr_result {
    guard(|| with_tree(tree, |tree| Ok(tree.destroy())))
}
