//! All of karakuri's behaviour. `ARCHITECTURE.md` gives the layers, and which may use which.
#![forbid(unsafe_code)]

pub mod base;
