//! Expressions, for tools that check or describe them.

pub use crate::expression::{Comparison, Expr, FUNCTIONS, Function, Op, Operator};
