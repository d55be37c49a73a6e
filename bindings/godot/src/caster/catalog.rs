//! From resources to the core's definitions. Those are never forgotten, so equal ones are shared.

use super::ability::KarakuriAbility;
use super::aim::Aimer;
use super::copy::Variables;
use super::run::Scripted;
use super::targeter::KarakuriTargeter;
use crate::world::Host;
use godot::prelude::*;
use karakuri_core::host::ability::{Ability, AbilityId, ClassId, Settings, TargeterClass};
use karakuri_core::host::nodes::TreeBody;
use karakuri_core::host::{Error, Result};
use karakuri_core::host::{Name, NameId};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// An ability that one caster has.
pub struct Grant {
    pub name: Name,
    pub ability: Gd<KarakuriAbility>,
    pub variables: Variables,
    /// Each with its name, which is the ability's if it has none.
    pub targeters: Vec<(Name, Gd<KarakuriTargeter>)>,
    /// The copy on which its script runs next.
    pub spare: RefCell<Option<Gd<KarakuriAbility>>>,
}

impl Grant {
    pub fn new(ability: &Gd<KarakuriAbility>) -> Result<Self> {
        let name = KarakuriAbility::title(ability)?;
        let mut targeters: Vec<(Name, _)> = Vec::new();
        for targeter in ability.bind().targeters.iter_shared().flatten() {
            let own = targeter.bind().name.to_string();
            let own = Name::new(if own.is_empty() { &name } else { &own });
            if targeters.iter().any(|it| it.0.id() == own.id()) {
                return Err(Error::argument(format!("{name} has two targeters called {own}")));
            }
            targeters.push((own, targeter));
        }
        let variables = Variables::of(&ability.clone().upcast());
        let (name, ability) = (Name::new(&name), ability.clone());
        Ok(Self { name, ability, variables, targeters, spare: RefCell::default() })
    }

    pub fn targeter(&self, name: NameId) -> Option<Gd<KarakuriTargeter>> {
        self.targeters.iter().find(|it| it.0.id() == name).map(|it| it.1.clone())
    }
}

/// Each by a text of all that it says.
#[derive(Default)]
pub struct Definitions {
    abilities: RefCell<BTreeMap<String, AbilityId>>,
    classes: RefCell<BTreeMap<String, ClassId>>,
}

impl Definitions {
    /// The paths of its tree's parameters start at `node`.
    pub fn ability(
        &self,
        host: &Host,
        grant: &Grant,
        node: &Gd<Node>,
        is_flat: bool,
    ) -> Result<AbilityId> {
        let class = |(name, it): &(Name, _)| self.class(host, name, it, is_flat);
        let targeters = grant.targeters.iter().map(class).collect::<Result<_>>()?;
        let plain = Ability { targeters, ..Ability::new(grant.name.as_str(), Box::new(Scripted)) };
        let mut ability = grant.ability.bind().with_rules(plain)?;
        let (file, params) = grant.ability.bind().body();
        let Ability { name, tags, needs, blocked_by, adds, cancels, targeters, .. } = &ability;
        let rules = (tags, needs, blocked_by, adds, cancels, ability.cooldown, ability.commit);
        let tree = file.as_ref().map(|file| (file.instance_id(), params.given()));
        let text = format!("{name} {rules:?} {targeters:?} {tree:?}");
        if let Some(&known) = self.abilities.borrow().get(&text) {
            return Ok(known);
        }
        if let Some(file) = &file {
            let asset = host.trees.library.asset(host, file);
            let asset = asset.ok_or_else(|| Error::argument("its tree has errors"))?;
            ability = TreeBody::wrap(ability, params.reference(host, asset, node)?);
        }
        let id = host.world.casters.catalog().define_ability(ability)?;
        self.abilities.borrow_mut().insert(text, id);
        Ok(id)
    }

    fn class(
        &self,
        host: &Host,
        name: &Name,
        resource: &Gd<KarakuriTargeter>,
        is_flat: bool,
    ) -> Result<ClassId> {
        let settings = settings_of(host, resource, is_flat)
            .map_err(|why| why.about(format_args!("targeter {name}")))?;
        let (shape, is_replicated, produces_on_authority) = resource.bind().nature()?;
        let text = format!("{name} {shape:?} {is_replicated} {produces_on_authority} {settings:?}");
        if let Some(&known) = self.classes.borrow().get(&text) {
            return Ok(known);
        }
        let id = host.world.casters.catalog().define_class(TargeterClass {
            settings,
            is_replicated,
            produces_on_authority,
            code: Some(Box::new(Aimer)),
            ..TargeterClass::new(name.as_str(), shape)
        })?;
        self.classes.borrow_mut().insert(text, id);
        Ok(id)
    }
}

pub fn settings_of(host: &Host, of: &Gd<KarakuriTargeter>, is_flat: bool) -> Result<Settings> {
    let asks_host = of.has_method("_accepts");
    let mut settings = of.bind().settings(&host.world.casters.catalog(), is_flat)?;
    settings.filter.asks_host = asks_host;
    Ok(settings)
}
