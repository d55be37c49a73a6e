//! Turns input actions into activations, confirms and cancels.

use super::LiveCaster;
use crate::nodes::caster::Casters;
use crate::runtime::{Addon, report};
use godot::classes::{InputEvent, InputMap};
use godot::prelude::*;
use karakuri_core::host::ability::Source;
use karakuri_core::host::{Outcome, Result};

/// Returns whether a caster has acted on the event.
pub fn handle_input(addon: &Addon, event: &Gd<InputEvent>) -> bool {
    let mut is_taken = false;
    if event.is_pressed() {
        Casters::of(addon).listening.each(|caster| {
            let taken = caster.can_process().then(|| caster.take_input(addon, event));
            is_taken |= taken.and_then(|it| report::refusal(caster.binding.node, "input", it))
                == Some(true);
        });
    }
    is_taken
}

impl LiveCaster {
    /// One action may both activate an ability and confirm its aim.
    fn take_input(&self, addon: &Addon, event: &Gd<InputEvent>) -> Result<bool> {
        let caster = self.resumed(addon)?;
        let Some(node) = self.node().filter(|_| caster.role().is_local()) else { return Ok(false) };
        let is = |action: &StringName| {
            !action.is_empty()
                && InputMap::singleton().has_action(action)
                && event.is_action_pressed(action)
        };
        let (confirms, cancels) = (is(&node.bind().confirm_action), is(&node.bind().cancel_action));
        // The event is handled even if the targeter refuses the confirm.
        let was_aiming = caster.is_aiming();
        if confirms && (caster.confirm() == Outcome::Done || was_aiming) {
            return Ok(true);
        }
        if cancels && caster.cancel() == Outcome::Done {
            return Ok(true);
        }
        for grant in self.granted(addon).iter().filter(|it| is(&it.ability.bind().action)) {
            if self.activate(addon, &grant.name.as_str().into(), Source::PlayerReplacingAim)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
