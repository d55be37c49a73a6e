//! Releases the texts and the reference-counted objects that no tree or caster has any more.

use crate::nodes::caster::LiveCaster;
use crate::nodes::crowd::Crowds;
use crate::nodes::tree::LiveTree;
use crate::runtime::{Addon, LiveNode};
use karakuri_core::host::save::{Keyed, Scope, names_in, objects_in};
use karakuri_core::host::{Kind, Result};

pub fn sweep_values(addon: &Addon) {
    if addon.values.is_sweep_due() {
        // A world that cannot be saved at this moment is swept in a later frame.
        _ = sweep(addon);
    }
}

/// A save is the core's list of every value that its instances have.
fn sweep(addon: &Addon) -> Result<()> {
    let mut trees: Vec<_> =
        LiveTree::registry(addon).all().iter().map(|it| it.binding().key).collect();
    for crowd in Crowds::of(addon).all() {
        trees.extend(crowd.agents.borrow().iter().map(|agent| agent.key));
    }
    let casters = LiveCaster::registry(addon).all().into_iter().map(|it| it.binding().key);
    let trees = trees.into_iter().filter(|key| addon.world.trees.get(*key).is_ok());
    let casters = casters.filter(|key| addon.world.casters.get(*key).is_ok());
    let all = trees.map(|key| (Kind::TREE, key)).chain(casters.map(|key| (Kind::CASTER, key)));
    let all: Vec<_> = all.enumerate().map(|(at, it)| (at.to_string(), it)).collect();
    let keyed = all.iter().map(|(key, it)| Keyed { key, kind: it.0, instance: it.1 });
    let saved = addon.world.save(Scope::Instances, &keyed.collect::<Vec<_>>())?;
    addon.values.sweep(all.len(), &names_in(&saved)?, &objects_in(&saved)?);
    Ok(())
}
