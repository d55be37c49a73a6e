//! All of karakuri's behaviour. `ARCHITECTURE.md` gives the layers, and which may use which.
#![forbid(unsafe_code)]

mod ability;
mod animset;
mod base;
mod binder;
mod expression;
pub mod host;
mod nodes;
mod puppet;
mod runtime;
mod save;
mod serialize;
mod task;
mod text;
mod tree;
mod value;
mod world;
