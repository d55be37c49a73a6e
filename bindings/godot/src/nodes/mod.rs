//! The node classes. Each feature keeps the main-thread state of its own nodes.

pub mod binder;
pub mod caster;
pub mod crowd;
pub mod node_class;
pub mod puppet;
pub mod tree;

use crate::runtime::report::describe;
use crate::runtime::{Addon, LiveNode};
use crate::script::Characters;
use binder::LiveBinder;
use caster::LiveCaster;
use karakuri_core::host::{Kind, User};
use puppet::LivePuppet;

/// Names an instance by its node in the core's messages, which would otherwise give a local id.
pub fn name_of_instance(kind: Kind, user: User) -> Option<String> {
    fn of<T: LiveNode>(addon: &Addon, user: User) -> Option<String> {
        T::registry(addon).of_user(user).map(|it| describe(it.binding().node))
    }
    let addon = Addon::get()?;
    match kind {
        _ if kind == Kind::BINDER => of::<LiveBinder>(&addon, user),
        _ if kind == Kind::CASTER => of::<LiveCaster>(&addon, user),
        _ if kind == Kind::PUPPET => of::<LivePuppet>(&addon, user),
        _ if kind == Kind::TREE => {
            Characters::of(&addon).get(user.0.addr()).map(|it| match it.agent {
                ..0 => describe(it.node),
                agent => format!("{}, agent {agent}", describe(it.node)),
            })
        }
        _ => None,
    }
}
