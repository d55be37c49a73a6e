//! The code behind the abilities and targeter classes of a set.

use crate::ability::{
    Ability, Activation, Body, Confirmation, Ending, Report, Step, Targeter, TargeterClass,
    Targeting, TaskEvent,
};
use crate::base::error::Result;
use crate::base::name::Name;
use crate::base::time::Flicks;
use crate::task::Event;
use std::rc::Rc;

/// Runs an ability that has neither a tree nor a body of the host's. It aims if the ability has a
/// targeter, commits, which applies the ability's effects, and ends unless the ability is held.
pub(super) struct DefaultBody {
    pub targeter: Option<Name>,
    pub mode: Confirmation,
}

impl DefaultBody {
    fn aim(&self, activation: Activation<'_>, class: &Name) -> Result<()> {
        let class = activation.caster.catalog().class_named(class.as_str())?;
        let task = activation.wait_target("aim", class, self.mode)?;
        task.map_or(Ok(()), |task| task.start().map(drop))
    }

    fn finish(activation: Activation<'_>) {
        if activation.commit() && !activation.ability().is_held {
            activation.end();
        }
    }
}

impl Body for DefaultBody {
    fn activate(&self, activation: Activation<'_>) {
        let Some(class) = &self.targeter else { return Self::finish(activation) };
        if let Err(error) = self.aim(activation, class) {
            let (caster, name) = (activation.caster, &activation.ability().name);
            let message = format_args!("{caster}: \"{name}\" cannot aim: {error}");
            caster.runtime().log.warn("cannot aim", name.id().0, message);
            activation.cancel();
        }
    }

    fn is_default(&self) -> bool {
        true
    }

    fn hear(&self, event: &TaskEvent<'_>) {
        let activation = event.task.activation();
        match event.report {
            Report::Succeeded => Self::finish(activation),
            // On a replica, the authority's messages commit and end the activation.
            Report::Ended if activation.is_committed() || !activation.data().is_empty() => {}
            _ => _ = activation.cancel(),
        }
    }

    /// The ability may have had another body when it was saved, whose work cannot go on.
    fn restored(&self, activation: Activation<'_>) {
        if activation.tasks().next().is_none() {
            activation.cancel();
        }
    }
}

/// Passes the callbacks of an ability that has a tree on to the host's body of the same name.
pub(super) struct HostBody;

fn host_ability(activation: Activation<'_>) -> Option<Rc<Ability>> {
    let id = activation.caster.host_body(activation.ability().name.id())?;
    Some(activation.caster.catalog().ability(id))
}

impl Body for HostBody {
    fn activate(&self, activation: Activation<'_>) {
        host_ability(activation).inspect(|it| it.body.activate(activation));
    }

    fn hear(&self, event: &TaskEvent<'_>) {
        host_ability(event.task.activation()).inspect(|it| it.body.hear(event));
    }

    fn event(&self, activation: Activation<'_>, event: &Event) {
        host_ability(activation).inspect(|it| it.body.event(activation, event));
    }

    fn restored(&self, activation: Activation<'_>) {
        host_ability(activation).inspect(|it| it.body.restored(activation));
    }

    fn tick(&self, activation: Activation<'_>, dt: Flicks) {
        host_ability(activation).inspect(|it| it.body.tick(activation, dt));
    }

    fn end(&self, activation: Activation<'_>, ending: Ending) {
        host_ability(activation).inspect(|it| it.body.end(activation, ending));
    }
}

/// Passes the steps of a set's targeter on to the host's class of the same name, if there is one.
pub(super) struct HostTargeting;

fn host_class(targeter: Targeter<'_>) -> Option<Rc<TargeterClass>> {
    let (catalog, own) = (targeter.caster.catalog(), targeter.class());
    let class = catalog.classes.borrow().find_of_host(own.name.id())?;
    let class = catalog.classes.borrow().get(class).clone();
    if class.data_size > own.data_size {
        let (name, size) = (&own.name, class.data_size);
        let message = format_args!(
            "the code of the targeter \"{name}\" does not run; give it data_size = {size} in its set"
        );
        targeter.caster.runtime().log.warn("targeter data", name.id().0, message);
        return None;
    }
    Some(class)
}

impl Targeting for HostTargeting {
    fn step(&self, targeter: Targeter<'_>, step: Step) {
        if let Some(code) = host_class(targeter).as_ref().and_then(|it| it.code.as_ref()) {
            code.step(targeter, step);
        }
    }

    fn can_confirm(&self, targeter: Targeter<'_>) -> bool {
        let class = host_class(targeter);
        class.as_ref().and_then(|it| it.code.as_ref()).is_none_or(|it| it.can_confirm(targeter))
    }
}
