//! Carries what an override leaves of a tree to the asset that has the override.

use std::sync::Arc;

use super::super::{Tree, region_flag};
use super::take::Purpose;
use super::*;
use crate::runtime::Instance;
use crate::serialize::Report;
use crate::tree::Reference;
use crate::tree::asset::{StateId, TreeAsset};

impl Instance<'_, Tree> {
    /// Only states that `survive` are active. It calls nothing.
    pub(in crate::tree::run) fn carry_over(
        self,
        new: &Arc<TreeAsset>,
        survives: impl Fn(StateId) -> bool,
    ) {
        let (old, mut saved_state) =
            (self.asset(), self.machine(|it| it.saved_state(Purpose::Reload)));
        saved_state.retain(|name| old.match_state(name).is_some_and(&survives));
        self.replace_memory(&Reference::to(new.clone()), |it| {
            it.restore_contents(&saved_state, &mut AfterLoad::default(), &mut Report::default());
            it.running_regions().for_each(|region| region.mark_region(region_flag::WATCHING, true));
        });
    }
}

impl SavedState {
    /// Forgets what it knows of the other states, which their namesakes must not inherit.
    fn retain(&mut self, keeps: impl Fn(&StateName) -> bool) {
        self.cooldowns.retain(|it| keeps(&it.0));
        self.history.retain(&keeps);
        self.conditions.retain(|it| keeps(&it.state));
        self.events.retain(|it| keeps(&it.root));
        self.events.iter_mut().for_each(|event| event.takers.retain(|it| keeps(&it.owner)));
        self.requests
            .retain(|it| [&it.root].into_iter().chain(&it.source).chain(it.to.state()).all(&keeps));
        self.forced.0.retain(|(gate, _)| match gate {
            GateName::Enter(owner) | GateName::Transition(TransitionName { owner, .. }) => {
                keeps(owner)
            }
        });
    }
}
