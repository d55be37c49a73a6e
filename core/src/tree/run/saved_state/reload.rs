//! Moves a running tree onto an edited asset.

use std::sync::Arc;

use super::super::evaluate::Scope;
use super::super::moves::Cause;
use super::super::{Machine, Tree};
use super::run_after_load::AfterLoad;
use super::take::Purpose;
use super::*;
use crate::base::error::Result;
use crate::runtime::Instance;
use crate::serialize::Report;
use crate::tree::asset::{StateId, TreeAsset};

impl Instance<'_, Tree> {
    /// What it would run with `after` in place of `before`, as its own asset or in an override.
    /// `None` if it has no use for `before`.
    pub fn reloaded(
        self,
        before: &Arc<TreeAsset>,
        after: &Arc<TreeAsset>,
    ) -> Result<Option<Arc<TreeAsset>>> {
        let Some(asset) = self.next_asset().replacing(before, after)? else { return Ok(None) };
        if self.status() == Status::Running || self.machine(|it| it.has(super::super::flag::STARTS))
        {
            self.check_supplies_for(&asset)?;
        }
        Ok(Some(asset))
    }

    /// None of its callbacks is running.
    pub fn reload(self, asset: &Arc<TreeAsset>, report: &mut Report) {
        self.run(|| {
            let mut after_load =
                AfterLoad { is_reload: true, is_patched: true, ..AfterLoad::default() };
            let mut pending = Some(self.next_asset());
            let saved_state = self.machine(|it| {
                it.running_regions()
                    .for_each(|region| region.exit_changed(asset, &mut after_load, report));
                it.saved_state(Purpose::Reload)
            });
            // An exit may have set an override. It was made from the old asset, but must not be lost.
            pending = pending.filter(|before| !Arc::ptr_eq(before, &self.next_asset()));
            let overridden = pending.and_then(|_| asset.with_overrides_of(&self.next_asset()).ok());
            let after_load = self.restore_on(asset, &saved_state, after_load, report);
            self.run_after_load(&after_load, report);
            if let Some(overridden) = overridden {
                self.reshape_later(overridden);
            }
        });
    }
}

impl Machine<'_> {
    /// Exits the first state of the region that is gone or has other nodes, and all below it. What
    /// is left of them in the new asset is noted as the place to go back to.
    fn exit_changed(&self, new: &TreeAsset, after_load: &mut AfterLoad, report: &mut Report) {
        let (old, path) = (self.asset, self.path());
        let region = new.match_region(&old.name_of(self.layout().root));
        let found: Vec<Option<StateId>> =
            path.iter().map(|&id| new.match_active(region?, &old.name_of(id))).collect();
        let place = found.iter().rev().find_map(|id| *id);
        let lineage = place.map_or(&[][..], |id| &new.state(id).lineage);
        let nodes = |asset: &TreeAsset, id: StateId| asset.index().digests.nodes[id as usize];
        let is_untouched = |&(depth, &id): &(usize, &StateId)| {
            found.get(depth) == Some(&Some(id)) && nodes(old, path[depth]) == nodes(new, id)
        };
        let kept = lineage.iter().enumerate().take_while(is_untouched).count();
        if kept == path.len() {
            return;
        }
        for (&id, _) in path.iter().zip(&found).filter(|(_, found)| found.is_none()) {
            if old.name_of(id).is_written() {
                report.dropped("state", self.state(id).label(), "cannot be active any more");
            }
        }
        if let (Some(region), Some(place)) = (region, place.filter(|_| kept < lineage.len())) {
            let event_of = |&id: &StateId| self.with_event(&Scope::of(id), |event| event.cloned());
            after_load.places.insert(region, (place, path[kept..].iter().rev().find_map(event_of)));
        }
        let cause = Cause { target: path.get(kept).copied(), ..Cause::ending(self) };
        self.while_moving(|| self.exit_down_to(kept, &cause));
    }
}
