//! The task layer.
