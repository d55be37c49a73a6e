//! Keeps NaN out of the values that tasks and expressions read. A NaN makes every comparison false
//! and every duration zero, and spreads through all arithmetic.

use super::Event;
use crate::base::error::{Error, Result};
use crate::base::name::Name;
use crate::value::{Target, TargetKind, Value};

#[inline]
pub fn holds_nan(value: &Value) -> bool {
    match value {
        Value::Float(number) => number.is_nan(),
        Value::Vec2(_) | Value::Vec3(_) | Value::Targets(_) | Value::List(_) => part_is_nan(value),
        _ => false,
    }
}

fn part_is_nan(value: &Value) -> bool {
    let has_nan = |numbers: &[f64]| numbers.iter().any(|number| number.is_nan());
    let is_bad = |target: &Target| match &target.kind {
        _ if has_nan(&target.origin) => true,
        TargetKind::Hit { point, normal: facing, .. }
        | TargetKind::Location { point, direction: facing } => has_nan(point) || has_nan(facing),
        TargetKind::Objects(_) => false,
    };
    match value {
        Value::Vec2(axes) => has_nan(axes),
        Value::Vec3(axes) => has_nan(axes),
        Value::Targets(targets) => targets.iter().any(is_bad),
        Value::List(items) => items.iter().any(holds_nan),
        _ => false,
    }
}

/// `name` is the variable or port that the value is for.
#[inline]
pub fn refuse_nan(name: &Name, value: &Value) -> Result<()> {
    if holds_nan(value) {
        return Err(Error::argument(format!("\"{name}\" cannot take NaN")));
    }
    Ok(())
}

impl Event {
    #[inline]
    pub fn refuse_nan(&self) -> Result<()> {
        match self.payload.iter().position(|field| holds_nan(&field.value)) {
            Some(at) => Err(Error::argument(format!("field {at} of the payload holds NaN"))),
            None => Ok(()),
        }
    }

    /// Returns the event without the fields that hold NaN, as a saved event may.
    pub fn without_nan(&self) -> Self {
        let fields = self.payload.iter().filter(|field| !holds_nan(&field.value));
        Self { payload: fields.cloned().collect(), ..*self }
    }
}
