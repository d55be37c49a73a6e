//! The one world of a Godot process, its nodes, and what updates them.

mod driver;
mod member;
mod node;
mod roster;
mod singleton;

pub use member::{Member, Seat};
pub(crate) use node::node_class;
pub use node::{NodeClass, Pacing, UpdateMode, is_heeded, on_main_thread, when_ready};
pub use roster::{Lineup, Roster, is_of_kind, slot_of, user_at};

use crate::animset::Library;
use crate::binder::LiveBinder;
use crate::caster::{Casters, LiveCaster};
use crate::files::{KarakuriLoader, Watch};
use crate::puppet::{LivePuppet, Puppets};
use crate::report;
use crate::rewind::{SaveRoot, Snapshots};
use crate::script::Scripts;
use crate::tree::{LiveTree, Trees};
use crate::value::Values;
use driver::Driver;
use godot::classes::ResourceLoader;
use godot::prelude::*;
use karakuri_core::host::LogLevel;
use karakuri_core::host::{Error, ErrorKind, Result};
use karakuri_core::host::{World, WorldOptions};
use std::cell::RefCell;
use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

thread_local! {
    // A thread-local with a destructor would keep the editor from unloading the library.
    static HOST: ManuallyDrop<RefCell<Option<Rc<Host>>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Everything that belongs to the main thread.
pub struct Host {
    pub world: Rc<World>,
    pub binders: Roster<LiveBinder>,
    pub puppets: Puppets,
    pub trees: Trees,
    pub casters: Casters,
    pub scripts: Scripts,
    pub values: Values,
    pub library: Library,
    pub watch: Watch,
    pub snapshots: Snapshots,
    pub save_root: SaveRoot,
    loader: Gd<KarakuriLoader>,
    driver: Driver,
}

impl Host {
    pub fn open() {
        let log = |level, text: &CStr| match level {
            LogLevel::Info => godot_print!("{}", text.to_string_lossy()),
            LogLevel::Warning => report::warning(text.to_string_lossy()),
        };
        let options = WorldOptions { log: Some(Box::new(log)), ..WorldOptions::default() };
        let loader = KarakuriLoader::new_gd();
        // At the front, or the engine would take a file in JSON for plain JSON.
        ResourceLoader::singleton().add_resource_format_loader_ex(&loader).at_front(true).done();
        let world = World::new(options).expect("the default options are valid");
        world.runtime.set_namer(report::name_of_instance);
        let host = Self {
            casters: Casters::new(&world),
            world,
            binders: Roster::default(),
            puppets: Puppets::default(),
            trees: Trees::default(),
            scripts: Scripts::default(),
            values: Values::default(),
            library: Library::default(),
            watch: Watch::default(),
            snapshots: Snapshots::default(),
            save_root: SaveRoot::default(),
            loader,
            driver: Driver::default(),
        };
        HOST.with(|slot| slot.replace(Some(Rc::new(host))));
        // There is no scene tree yet. A node that comes sooner than this starts the driver itself.
        let start = |_: &[&Variant]| _ = Self::get().inspect(|host| host.driver.start());
        Callable::from_fn("start_driver", start).call_deferred(&[]);
    }

    pub fn close() {
        if let Some(host) = HOST.with(|slot| slot.take()) {
            ResourceLoader::singleton().remove_resource_format_loader(&host.loader);
            // The game has leaked nodes, and GDScript is gone: dropping a lambda now would crash.
            if !host.binders.is_empty()
                || !LivePuppet::roster(&host).is_empty()
                || !host.casters.is_empty()
                || !host.trees.is_empty()
            {
                std::mem::forget(host);
            }
        }
    }

    /// `None` on any other thread.
    #[inline]
    pub fn get() -> Option<Rc<Self>> {
        HOST.with(|slot| slot.borrow().clone())
    }

    #[inline]
    pub fn expect() -> Result<Rc<Self>> {
        Self::get().ok_or_else(|| {
            let message = "it must be called on the main thread; use call_deferred";
            Error::new(ErrorKind::Busy, message)
        })
    }

    /// The way in for a callback of the core. godot-rust reports a misuse, such as a call on an
    /// object that a script has just freed, by a panic. That is logged, and must stop here: the
    /// core would otherwise take the callback to be running for good.
    #[inline]
    pub fn serve<R>(work: impl FnOnce(&Self) -> Option<R>) -> Option<R> {
        let host = Self::get()?;
        catch_unwind(AssertUnwindSafe(|| work(&host))).ok()?
    }

    pub fn start_driver(&self) {
        self.driver.start();
    }

    /// The core's own update, in which whoever has nothing to do costs nothing.
    fn update_physics(&self, delta: f64) -> Result {
        self.puppets.refresh(self);
        self.trees.library.refresh(self);
        self.trees.start_waiting(self, None);
        self.casters.look(self);
        let outcome = self.world.update(delta)?;
        self.puppets.show(self, UpdateMode::Physics);
        Ok(outcome)
    }

    fn update_idle(&self, delta: f64) {
        let delta = delta * self.world.runtime.world_clock.scale().factor();
        self.puppets.refresh(self);
        self.watch.look();
        self.trees.library.refresh(self);
        self.trees.start_waiting(self, Some(UpdateMode::Idle));
        self.casters.retired.sweep();
        self.casters.look(self);
        LiveBinder::update_idle(self, delta);
        LiveTree::update_idle(self, delta);
        self.trees.crowds.update_idle(self, delta);
        LiveCaster::update_idle(self, delta);
        LivePuppet::update_idle(self, delta);
        self.puppets.show(self, UpdateMode::Idle);
    }
}

/// A script's integer, which has 64 bits.
pub fn narrow<T: TryFrom<i64>>(value: i64, what: &str) -> Result<T> {
    T::try_from(value).map_err(|_| Error::argument(format!("{what} {value} is out of range")))
}

/// What one of a class's constants stands for, where those count from 0.
pub fn choice<T: Copy>(all: &[T], number: i64, what: &str) -> Result<T> {
    let found = usize::try_from(number).ok().and_then(|at| all.get(at).copied());
    found.ok_or_else(|| {
        Error::argument(format!("{what} is {number}, which is none of its constants"))
    })
}
