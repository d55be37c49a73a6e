//! The interface of the core: all that the C ABI, the Godot binding and the command can name.
//!
//! Every other module of the crate is private. A host creates a [`World`], finds an [`Instance`] in
//! one of the world's pools, and calls the instance's methods inside [`World::guard`].

mod files;
mod guard;

pub mod ability;
pub mod animset;
pub mod binder;
pub mod expression;
pub mod nodes;
pub mod puppet;
pub mod save;
pub mod task;
pub mod text;
pub mod tree;
pub mod value;

pub use files::{FileFormat, named_files};
pub use guard::{catch_panic, describe_panic};

pub use crate::base::bits::ones;
pub use crate::base::error::{Error, ErrorKind, Outcome, Result};
pub use crate::base::lists::entry;
pub use crate::base::lock::SpinLock;
pub use crate::base::name::{Name, NameId};
pub use crate::base::prefetch::prefetch;
pub use crate::base::time::{Flicks, Speed, flicks, seconds};
pub use crate::runtime::{
    BreakOn, Breakpoint, Change, Destructor, Handle, Handles, Instance, Key, Kind, LogLevel,
    LogSink, MAX_FRAMES_PER_UPDATE, MAX_INSTANCES, MemberList, PAGE, PageView, Part, Pool, Runtime,
    TRACE_VERSION, TraceScope, TraceSink, User,
};
pub use crate::world::{Describe, Mailbox, Pooled, PostedMessage, World, WorldOptions};
