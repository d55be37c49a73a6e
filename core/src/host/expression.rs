//! Expressions, for tools that check or describe them.

pub use crate::expression::{FUNCTIONS, Op};
