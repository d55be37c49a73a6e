//! Values, tags and target data.

pub use crate::value::{
    EnumType, Field, MAX_TAG_PARTS, Object, Payload, Recycler, Recyclers, Shared, Tag, Target,
    TargetData, TargetKind, Type, Value, Vec3,
};
