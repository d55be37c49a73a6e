//! A caster's configuration warnings.

use super::KarakuriCaster;
use super::catalog::Grant;
use super::run::Scripted;
use super::targeter::KarakuriTargeter;
use godot::classes::{InputMap, ProjectSettings};
use godot::prelude::*;
use karakuri_core::host::Error;
use karakuri_core::host::ability::{Ability, Catalog};

impl KarakuriCaster {
    /// Lists the mistakes that the running game would log, or would silently ignore.
    pub(super) fn warnings(&self) -> Vec<String> {
        let (paths, node) = (self.paths(), self.to_gd());
        let lost = [paths.actor(&node).err(), paths.origin(&node).err(), paths.puppet(&node).err()];
        let mut warnings: Vec<_> = lost.iter().flatten().map(Error::to_string).collect();
        let (sets, faults) = self.read_sets();
        warnings.extend(faults);
        let in_sets = sets.iter().flatten().flat_map(|set| &set.abilities);
        let in_sets: Vec<_> = in_sets.map(|it| it.name.id()).collect();
        let (mut names, mut actions) = (Vec::new(), Vec::new());
        for ability in self.abilities() {
            let grant = Grant::new(&ability).map_err(|why| warnings.push(why.to_string()));
            let body = grant.as_ref().ok().filter(|it| in_sets.contains(&it.name.id()));
            warnings.extend(body.and_then(Grant::overruled));
            let Ok(Grant { name, targeters, .. }) = grant else { continue };
            let (ability, (tree, params)) = (ability.bind(), ability.bind().body());
            let rules = ability.with_rules(Ability::new("", Box::new(Scripted))).err();
            let check = |it: &(_, Gd<KarakuriTargeter>)| {
                it.1.bind().settings(&Catalog::default(), false).err()
            };
            let faults = rules.into_iter().chain(targeters.iter().filter_map(check));
            warnings.extend(faults.map(|why| why.about(&name).to_string()));
            warnings.extend(tree.iter().flat_map(|it| params.warnings(Some(it), &self.base())));
            if names.contains(&name.id()) {
                warnings.push(format!("It has two abilities called {name}."));
            }
            names.push(name.id());
            actions.push(ability.action.clone());
        }
        actions.extend([self.confirm_action.clone(), self.cancel_action.clone()]);
        let is_unknown = |action: &&StringName| {
            let is_set = ProjectSettings::singleton().has_setting(&format!("input/{action}"));
            self.follows_input
                && !action.is_empty()
                && !is_set
                && !InputMap::singleton().has_action(*action)
        };
        let unknown = actions.iter().filter(is_unknown);
        warnings.extend(unknown.map(|action| format!("The input map has no action \"{action}\".")));
        warnings
    }
}
