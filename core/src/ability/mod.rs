//! The ability layer.
