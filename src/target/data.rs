//! Converts target data between C and the core.

use crate::boundary::ArrayOut;
use crate::value::{kkr_target, kkr_value_targets, kkr_vec3, take_value};
use karakuri_core::host::Result;
use karakuri_core::host::ability::{Hit, check_targets};
use karakuri_core::host::value::{Object, Recyclers, Target, TargetData, Value};
use smallvec::SmallVec;

/// Where something has touched an object.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_hit {
    pub object: u64,
    pub point: kkr_vec3,
    pub normal: kkr_vec3,
}

impl From<kkr_hit> for Hit {
    fn from(hit: kkr_hit) -> Self {
        Self { object: Object(hit.object), point: hit.point.into(), normal: hit.normal.into() }
    }
}

/// Converts targets for the host. The results point into `data`.
pub(crate) fn targets_to_c(data: &[Target]) -> SmallVec<[kkr_target; 8]> {
    data.iter().map(Into::into).collect()
}

pub(crate) fn read_out_targets(data: &[Target], mut out: ArrayOut<kkr_target>) -> Result {
    data.iter().for_each(|target| out.push(target.into()));
    out.finish()
}

/// # Safety
/// `first` is null or has `count` entries, whose pointers follow the header's rule.
pub(crate) unsafe fn read_targets(
    first: *const kkr_target,
    count: usize,
    lists: &Recyclers,
) -> Result<TargetData> {
    // SAFETY: the caller meets this function's safety conditions.
    match unsafe { take_value(&kkr_value_targets(first, count), lists) }? {
        Value::Targets(data) => check_targets(&data).map(|()| data),
        _ => unreachable!("a value keeps its type"),
    }
}
