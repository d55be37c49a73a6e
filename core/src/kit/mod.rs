//! The kit layer.
