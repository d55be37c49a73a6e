//! The task `activate`, with which any tree activates an ability of its caster.

use super::body::{caster_of, own_caster};
use crate::ability::{Activation, Aim, Caster, Ending, Refusal, Source, Waiter};
use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::nodes::common::{attempt, link_in, name, task, text, word_of};
use crate::runtime::Instance;
use crate::task::{Invocation, Node, NodeType, Port, Status, read_words};
use crate::tree::Tree;
use crate::value::{TargetKind, Type, Value};
use crate::world::World;
use std::sync::Arc;

/// The index of the output `targets`.
const TARGETS: usize = 0;

struct Activate;

pub(super) fn node() -> NodeType {
    let about = "Activates an ability of the tree's caster, and succeeds when that ends. Fails if it \
                 is refused or cancelled. Leaving the state cancels it.";
    let inputs = vec![Port::new("ability", Type::Name), Port::new("aim", Type::Any).optional()];
    let outputs = vec![Port::new("targets", Type::Targets)];
    NodeType {
        data_size: size_of::<u64>(),
        ..task("activate", Arc::new(Activate), about, inputs, outputs)
    }
}

/// Returns the input `ability`, or an error if the world does not define that ability.
pub(super) fn ability(invocation: &Invocation<'_>, caster: Instance<'_, Caster>) -> Result<NameId> {
    let (catalog, ability) = (caster.catalog(), name(invocation, 0));
    catalog.find_ability(ability).map_or_else(|| catalog.ability_named(text(invocation, 0)), Ok)?;
    Ok(ability)
}

/// Returns where the input `aim` points, or `None` if the input is not given.
fn aim(invocation: &Invocation<'_>, tree: Instance<'_, Tree>) -> Result<Option<Aim>> {
    let aim = match invocation.owner.input(1) {
        Value::Bool(false) => return Ok(None),
        Value::Targets(targets) => targets.first().map(|target| match target.kind {
            TargetKind::Hit { object, point, .. } => Aim::Object { object, point },
            // The point of a set is its centre, where none of its objects need be.
            _ => Aim::Point(target.point()),
        }),
        Value::Object(object) => {
            let schema = &tree.asset().schema;
            let point = schema.host.as_ref().and_then(|it| it.position(invocation.user, object));
            point.map(|point| Aim::Object { object, point })
        }
        other => other.as_point().map(Aim::Point),
    };
    let fault =
        || Error::argument("aim must be a point, target data, or an object with a position");
    aim.map(Some).ok_or_else(fault)
}

impl Node for Activate {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        let start = |world: &World, tree: Instance<'_, Tree>| {
            let aim = aim(invocation, tree)?;
            let caster = own_caster(world, tree)?;
            let ability = ability(invocation, caster)?;
            aim.map(|aim| caster.set_aim(aim)).transpose()?;
            let waiter = wait_for(invocation, tree, caster);
            match caster.activate(ability, Source::Code, Some(waiter))? {
                Ok(_) => Ok(Status::Running),
                // The other refusals are temporary, but this refusal is most often a forgotten
                // grant.
                Err(Refusal::NotGranted) => Err(Error::argument(format!(
                    "{caster} was not granted \"{}\"",
                    text(invocation, 0)
                ))),
                Err(_) => Ok(Status::Failed),
            }
        };
        attempt(invocation, start).unwrap_or(Status::Failed)
    }

    /// Cancels the activation that this task started, and no other.
    fn exit(&self, invocation: &Invocation<'_>) {
        with_awaited(invocation, |activation| activation.cancel());
    }

    /// The data holds the name of the ability, whose loaded activation nothing waits for any more.
    fn exit_after_load(&self, invocation: &Invocation<'_>) {
        let ability = NameId(invocation.data[0].replace(0));
        attempt(invocation, |world, tree| {
            Ok(unawaited(world, tree, ability).map(Activation::cancel))
        });
    }

    /// Saves the name of the ability that the task waits for.
    fn write_data(&self, invocation: &Invocation<'_>) -> Option<Vec<u8>> {
        let name = with_awaited(invocation, |activation| activation.ability().name.id());
        Some(name.unwrap_or_default().0.to_le_bytes().into())
    }

    fn migrate_data(&self, invocation: &Invocation<'_>, _: u32, bytes: &[u8]) -> bool {
        read_words(invocation.data, bytes)
    }

    /// If the activation was not loaded together with the tree, the task activates the ability
    /// again.
    fn restored(&self, invocation: &Invocation<'_>, status: Status) {
        let ability = NameId(invocation.data[0].replace(0));
        let wait_again = |world: &World, tree: Instance<'_, Tree>| {
            let free = unawaited(world, tree, ability);
            Ok(free.inspect(|it| it.set_waiter(wait_for(invocation, tree, it.caster))).is_some())
        };
        if status == Status::Running
            && attempt(invocation, wait_again) != Some(true)
            && self.enter(invocation) == Status::Failed
        {
            invocation.owner.finish(Status::Failed);
        }
    }
}

/// Returns the loaded activation of an ability, by its name in the save, if no task waits for it.
fn unawaited<'w>(
    world: &'w World,
    tree: Instance<'_, Tree>,
    saved: NameId,
) -> Option<Activation<'w>> {
    let caster = caster_of(world, tree)?;
    caster
        .activation_of(caster.catalog().current_ability_name(saved))
        .filter(|it| it.waiter().is_none())
}

fn wait_for(
    invocation: &Invocation<'_>,
    tree: Instance<'_, Tree>,
    caster: Instance<'_, Caster>,
) -> Waiter {
    invocation.data[0].set(word_of(caster.link()));
    Waiter { relay: relay_end, link: tree.link(), serial: invocation.owner.serial() }
}

fn with_awaited<R>(
    invocation: &Invocation<'_>,
    work: impl FnOnce(Activation<'_>) -> R,
) -> Option<R> {
    let (world, word) = (World::of(invocation.owner.runtime())?, invocation.data[0].get());
    let caster = world.casters.follow(link_in(word))?;
    let is_own =
        |it: &Activation<'_>| it.waiter().is_some_and(|it| it.serial == invocation.owner.serial());
    caster.activations().find(is_own).map(work)
}

fn relay_end(activation: Activation<'_>, waiter: Waiter, ending: Ending) {
    let Some(world) = World::of(activation.caster.runtime()) else { return };
    if let Some(tree) = world.trees.follow(waiter.link) {
        tree.deliver_output(waiter.serial, TARGETS, &Value::Targets(activation.data()));
        tree.deliver_finish(waiter.serial, ending == Ending::Ended);
    }
}
