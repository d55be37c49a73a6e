//! Time, names, errors, random numbers and containers. Uses no other layer.

pub mod error;
pub mod name;
pub mod random;
pub mod time;
