//! The three ways to name an instance: for the host, for a quick look-up, and inside state.

use std::sync::atomic::{AtomicU64, Ordering};

/// What a handle stands for. Instances are listed in the order in which a world updates them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Binder,
    Tree,
    Caster,
    Puppet,
    World,
    Snapshot,
    Asset,
    Activation,
    Task,
    Targeter,
}

impl Kind {
    pub const fn is_instance(self) -> bool {
        matches!(self, Self::Binder | Self::Tree | Self::Caster | Self::Puppet)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Binder => "binder",
            Self::Tree => "tree",
            Self::Caster => "caster",
            Self::Puppet => "puppet",
            Self::World => "world",
            Self::Snapshot => "snapshot",
            Self::Asset => "asset",
            Self::Activation => "activation",
            Self::Task => "task",
            Self::Targeter => "targeter",
        }
    }
}

/// The host's name for something. Never issued twice, rollback or not, so never part of a hash.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Handle {
    pub id: u64,
}

impl Handle {
    pub const NULL: Self = Self { id: 0 };
}

/// A handle, with the local id at which its pool finds it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Key {
    pub handle: Handle,
    pub id: u32,
}

/// One instance's reference to another. It rolls back, is hashed, and never finds a successor.
/// The default leads nowhere.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Link {
    pub id: u32,
    pub birth: u32,
}

/// Where a world's handles come from.
pub trait Handles {
    /// A new handle, live at once. `None` if the process has run out.
    fn issue(&self, kind: Kind, id: u32) -> Option<Handle>;

    /// What it names has gone, or a restore has brought it back.
    fn set_live(&self, handle: Handle, live: bool);
}

/// For hosts in Rust, which keep whole [`Key`]s and so need no table.
pub struct SerialHandles;

impl Handles for SerialHandles {
    fn issue(&self, _: Kind, _: u32) -> Option<Handle> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Some(Handle { id: NEXT.fetch_add(1, Ordering::Relaxed) })
    }

    fn set_live(&self, _: Handle, _: bool) {}
}
