//! All of karakuri's behaviour. `ARCHITECTURE.md` gives the layers, and which may use which.
#![forbid(unsafe_code)]

pub mod ability;
pub mod animset;
pub mod archive;
pub mod base;
pub mod binder;
pub mod kit;
pub mod puppet;
pub mod save;
pub mod stage;
pub mod task;
pub mod text;
pub mod tree;
pub mod value;
pub mod world;
