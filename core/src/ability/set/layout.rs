//! The attributes of a list of sets, numbered. All casters with the same sets share one layout.

use super::{AbilitySet, Attribute, Bound};
use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::text::quoted;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Layout {
    pub sets: Vec<Arc<AbilitySet>>,
    /// The attributes, in the order of the sets and their files.
    pub slots: Vec<Slot>,
    /// The indices of the slots, with each attribute after those that bound it.
    pub order: Vec<u32>,
    by_name: BTreeMap<NameId, u32>,
    by_former_name: BTreeMap<NameId, u32>,
}

pub struct Slot {
    pub attribute: Arc<Attribute>,
    pub min: Limit,
    pub max: Limit,
    /// Whether the attribute is a bound of another attribute.
    pub is_bound: bool,
}

/// A bound whose attribute is resolved to its slot. A missing bound is an infinite number.
#[derive(Clone, Copy)]
pub enum Limit {
    Number(f64),
    Slot(u32),
}

impl Layout {
    /// Of two different attributes with one name, the first wins.
    pub fn new(sets: Vec<Arc<AbilitySet>>) -> Self {
        let (mut attributes, mut by_name) = (Vec::new(), BTreeMap::new());
        for attribute in sets.iter().flat_map(|set| &set.attributes) {
            by_name.entry(attribute.name.id()).or_insert_with(|| {
                attributes.push(attribute.clone());
                attributes.len() as u32 - 1
            });
        }
        let limit = |bound: &Option<Bound>, open: f64| match bound {
            None => Limit::Number(open),
            Some(Bound::Number(number)) => Limit::Number(*number),
            Some(Bound::Attribute(name)) => Limit::Slot(by_name[name]),
        };
        let slot = |attribute: &Arc<Attribute>| Slot {
            attribute: attribute.clone(),
            min: limit(&attribute.min, f64::NEG_INFINITY),
            max: limit(&attribute.max, f64::INFINITY),
            is_bound: false,
        };
        let mut slots: Vec<_> = attributes.iter().map(slot).collect();
        for limit in slots.iter().flat_map(|it| [it.min, it.max]).collect::<Vec<_>>() {
            if let Limit::Slot(at) = limit {
                slots[at as usize].is_bound = true;
            }
        }
        let former = (0..)
            .zip(&attributes)
            .flat_map(|(at, it)| it.formerly.iter().map(move |&name| (name, at)));
        // A set has no cycle, and an attribute's bounds belong to the same set or to an earlier set.
        let order = dependency_order(&attributes);
        Self { by_former_name: former.collect(), sets, slots, order, by_name }
    }

    pub fn find(&self, name: NameId) -> Option<u32> {
        self.by_name.get(&name).copied()
    }

    /// Finds an attribute by its name in a save.
    pub fn find_saved(&self, name: NameId) -> Option<u32> {
        self.find(name).or_else(|| self.by_former_name.get(&name).copied())
    }

    /// Refuses a set that defines an attribute or an ability of these sets differently.
    pub fn check_addition(&self, set: &AbilitySet) -> Result<()> {
        let differs = |new: &&Arc<Attribute>| {
            self.find(new.name.id()).is_some_and(|at| self.slots[at as usize].attribute != **new)
        };
        let abilities: BTreeMap<_, _> =
            self.sets.iter().flat_map(|it| &it.abilities).map(|it| (it.name.id(), it)).collect();
        let attribute = set.attributes.iter().find(differs).map(|it| ("attribute", &it.name));
        let ability = set
            .abilities
            .iter()
            .find(|new| abilities.get(&new.name.id()).is_some_and(|old| old != new));
        match attribute.or(ability.map(|it| ("ability", &it.name))) {
            Some((kind, name)) => Err(Error::argument(format!(
                "another of its sets defines the {kind} {} differently",
                quoted(name.as_str())
            ))),
            None => Ok(()),
        }
    }
}

/// Returns the indices of the attributes, with each attribute after those that bound it. Leaves out
/// the attributes that are on a cycle of bounds, or that depend on a cycle.
pub fn dependency_order(attributes: &[Arc<Attribute>]) -> Vec<u32> {
    let indices: BTreeMap<_, _> = attributes.iter().map(|it| it.name.id()).zip(0u32..).collect();
    let mut dependents = vec![Vec::new(); attributes.len()];
    let mut unordered_bounds = vec![0; attributes.len()];
    for (at, attribute) in (0..).zip(attributes) {
        for bound in [&attribute.min, &attribute.max] {
            if let Some(Bound::Attribute(name)) = bound
                && let Some(&bound) = indices.get::<NameId>(name)
            {
                dependents[bound as usize].push(at);
                unordered_bounds[at as usize] += 1;
            }
        }
    }
    let mut order: Vec<u32> =
        (0..attributes.len() as u32).filter(|&at| unordered_bounds[at as usize] == 0).collect();
    let mut done = 0;
    while let Some(&at) = order.get(done) {
        for &dependent in &dependents[at as usize] {
            unordered_bounds[dependent as usize] -= 1;
            order.extend((unordered_bounds[dependent as usize] == 0).then_some(dependent));
        }
        done += 1;
    }
    order
}
