//! An entry of target data as a dictionary.

use super::{object_in, object_variant, point, point_in, position_of, vector};
use godot::prelude::*;
use karakuri_core::host::value::{Target, TargetKind};
use karakuri_core::host::{Error, Result};

/// Every entry has `origin`, `point`, `object` and `objects`, so that a script can ignore the kind.
/// A hit also has `normal`, and a location has `direction`.
pub fn entry(target: &Target) -> VarDictionary {
    let mut entry = VarDictionary::new();
    let mut set = |key: &str, value: Variant| entry.set(&key.to_variant(), &value);
    let objects = target.objects().iter().map(|id| object_variant(*id)).filter(|it| !it.is_nil());
    let objects: VarArray = objects.collect();
    set("origin", vector(target.origin).to_variant());
    set("point", vector(target.point()).to_variant());
    set("object", objects.front().unwrap_or_default());
    set("objects", objects.to_variant());
    match target.kind {
        TargetKind::Hit { normal, .. } => set("normal", vector(normal).to_variant()),
        TargetKind::Location { direction, .. } => set("direction", vector(direction).to_variant()),
        TargetKind::Objects(_) => {}
    }
    entry
}

/// Returns whether a variant is an entry, and loses nothing if it is read as target data.
pub fn is_entry(variant: &Variant) -> bool {
    const KEYS: [&str; 6] = ["origin", "point", "object", "objects", "normal", "direction"];
    let is_known = |key: Variant| KEYS.contains(&key.to_string().as_str());
    variant.try_to::<AnyDictionary>().is_ok_and(|it| it.keys_shared().all(is_known))
        && target(variant).is_ok()
}

/// Reads an entry. The point defaults to the object's position, and the origin to the point.
pub fn target(entry: &Variant) -> Result<Target> {
    let wrong = || Error::argument(format!("{entry} is not an entry of target data"));
    let entry: AnyDictionary = entry.try_to().map_err(|_| wrong())?;
    let field = |key: &str| entry.get(&key.to_variant());
    let place = |key: &str| field(key).map(|it| point_in(&it).ok_or_else(wrong)).transpose();
    let objects = field("objects").map(|all| all.try_to::<AnyArray>().map_err(|_| wrong()));
    let objects = objects.transpose()?;
    let object = field("object").or_else(|| objects.as_ref()?.get(0)).map(|it| object_in(&it));
    let (origin, normal, direction) = (place("origin")?, place("normal")?, place("direction")?);
    let stands_at = || object.and_then(position_of).map(point);
    let point = place("point")?.or_else(stands_at).or(origin).unwrap_or_default();
    let kind = match (objects, object) {
        (Some(all), _) if normal.or(direction).is_none() => {
            TargetKind::Objects(all.iter_shared().map(|it| object_in(&it)).collect())
        }
        (_, Some(object)) if direction.is_none() => {
            TargetKind::Hit { object, point, normal: normal.unwrap_or_default() }
        }
        _ if field("point").is_none() => return Err(wrong()),
        _ => TargetKind::Location { point, direction: direction.unwrap_or_default() },
    };
    Ok(Target { origin: origin.unwrap_or(point), kind })
}
