//! The C ABI. A function here checks, converts, calls one method of the core, and returns.
//!
//! The comments on public items are copied into `include/karakuri.h`. The rules that make a call
//! safe are the same for every function, and are at the top of that header.
#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod ability;
mod allocator;
mod animset;
mod binder;
mod boundary;
mod breakpoint;
mod caster;
mod compare;
mod crowd;
mod effects;
mod given;
mod instance;
mod library;
mod load;
mod motion;
mod net;
mod node;
mod owned;
mod puppet;
mod reload;
mod save;
mod schema;
mod snapshot;
mod target;
mod trace;
mod tree;
mod value;
mod world;
