//! What a world's casters can use: abilities, targeter classes, the host's hooks, and names.
//!
//! Entries are never removed and do not roll back, so state can refer to them by number.

use super::host::{CasterHost, NoHost};
use super::{Activation, Caster, ClassId, Ending, Shape, TargeterClass, TaskEvent};
use crate::base::error::{Error, Result};
use crate::base::name::{Name, NameId};
use crate::base::time::Flicks;
use crate::runtime::{Pool, StateHasher};
use crate::task::{Event, MAX_DATA_BYTES, NodeType};
use crate::value::Tag;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// The code of an ability. Each method may call any function of the library.
#[allow(unused_variables)]
pub trait Body: std::any::Any {
    fn activate(&self, activation: Activation<'_>);

    /// Receives the reports of each task that has no listener of its own.
    fn hear(&self, event: &TaskEvent<'_>) {}

    /// Receives each event that is sent to the caster.
    fn event(&self, activation: Activation<'_>, event: &Event) {}

    /// The caster's time scale, pause, update rate or manual mode has changed. This method must not
    /// run a callback.
    fn follow_time_scale(&self, activation: Activation<'_>) {}

    /// A manual update is about to advance the caster by `dt`, which is not yet scaled.
    fn own_update(&self, activation: Activation<'_>, dt: Flicks) {}

    /// Runs in place of `activate` after a load. The tasks exist, but have no listeners.
    fn restored(&self, activation: Activation<'_>) {}

    /// Returns lines for a debugger, to show in place of the names of the activation's tasks.
    fn describe(&self, activation: Activation<'_>) -> Option<String> {
        None
    }

    /// After a hot reload, a body that runs the asset `before` runs `after` in later activations.
    fn replace_asset(&self, before: &dyn std::any::Any, after: &dyn std::any::Any) {}

    /// Runs once for each `activate` or `restored`, after the activation's tasks have ended.
    fn end(&self, activation: Activation<'_>, ending: Ending) {}

    /// Whether two bodies behave alike. By default only two values of one fieldless type do.
    fn equals(&self, other: &dyn Body) -> bool {
        size_of_val(self) == 0 && self.type_id() == other.type_id()
    }

    /// A hash that equal bodies share.
    fn fingerprint(&self) -> u64 {
        0
    }
}

impl PartialEq for dyn Body {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

/// Without this, the comparison that is derived for [`Ability`] tries to move the box.
impl PartialEq<&Self> for Box<dyn Body> {
    fn eq(&self, other: &&Self) -> bool {
        self.equals(other.as_ref())
    }
}

/// When an activation commits, unless a call has committed it earlier.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Commit {
    /// Like `OnTarget` if [`Body::activate`] creates a wait for a target. Otherwise the activation
    /// commits when that method returns.
    #[default]
    Auto,
    /// Before the body starts.
    OnActivation,
    /// With the first valid target data.
    OnTarget,
    Manual,
}

#[derive(PartialEq)]
pub struct Ability {
    pub name: Name,
    /// The tags by which the ability can be cancelled. Its name counts as such a tag.
    pub tags: Vec<Tag>,
    /// The caster must have all of these tags.
    pub needs: Vec<NameId>,
    /// The caster must have none of these tags.
    pub blocked_by: Vec<NameId>,
    /// The caster has these tags while the ability is active.
    pub adds: Vec<Tag>,
    /// An activation cancels the active abilities that have one of these tags.
    pub cancels: Vec<NameId>,
    pub cooldown: Flicks,
    pub commit: Commit,
    /// The ability's own targeter classes, which hide the world's classes of the same names.
    pub targeters: Vec<ClassId>,
    pub body: Box<dyn Body>,
}

impl Ability {
    pub fn new(name: &str, body: Box<dyn Body>) -> Self {
        let (tags, needs, blocked_by, adds, cancels, cooldown, commit) = Default::default();
        Self {
            name: Name::new(name),
            tags,
            needs,
            blocked_by,
            adds,
            cancels,
            cooldown,
            commit,
            targeters: Vec::new(),
            body,
        }
    }

    /// A hash that equal definitions share.
    fn fingerprint(&self) -> u64 {
        let mut out = StateHasher::default();
        out.field("", (&self.name, self.cooldown, self.commit as u8));
        out.field("", (&self.needs, &self.blocked_by, &self.cancels));
        self.tags.iter().chain(&self.adds).for_each(|tag| out.field("", tag.id()));
        self.targeters.iter().for_each(|class| out.field("", class.0));
        out.field("", self.body.fingerprint());
        out.hash()
    }

    pub(super) fn is(&self, tag: NameId) -> bool {
        self.name.id() == tag || self.tags.iter().any(|own| own.matches(tag))
    }
}

/// Splits a text into tags, at spaces and commas.
pub fn tag_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c.is_whitespace()).filter(|tag| !tag.is_empty())
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct AbilityId(u32);

/// The definitions of one kind, numbered in order. Equal definitions share a number.
struct Definitions<T> {
    all: Vec<Rc<T>>,
    /// The latest definition of each name.
    by_name: BTreeMap<NameId, u32>,
    by_fingerprint: BTreeMap<u64, u32>,
}

impl<T> Default for Definitions<T> {
    fn default() -> Self {
        Self { all: Vec::new(), by_name: BTreeMap::new(), by_fingerprint: BTreeMap::new() }
    }
}

impl<T: PartialEq> Definitions<T> {
    fn add(&mut self, name: NameId, fingerprint: u64, definition: &Rc<T>) -> u32 {
        let known = self.by_fingerprint.get(&fingerprint).copied();
        let id = known.filter(|&id| self.all[id as usize] == *definition).unwrap_or_else(|| {
            self.all.push(definition.clone());
            self.all.len() as u32 - 1
        });
        self.by_fingerprint.insert(fingerprint, id);
        self.by_name.insert(name, id);
        id
    }
}

pub struct Catalog {
    host: RefCell<Rc<dyn CasterHost>>,
    abilities: RefCell<Definitions<Ability>>,
    classes: RefCell<Definitions<TargeterClass>>,
    nodes: RefCell<Vec<Arc<NodeType>>>,
    names: RefCell<BTreeMap<NameId, Rc<Name>>>,
    tags: RefCell<BTreeMap<NameId, Tag>>,
}

impl Default for Catalog {
    fn default() -> Self {
        let (abilities, classes, nodes, names, tags) = Default::default();
        let host = RefCell::new(Rc::new(NoHost) as Rc<dyn CasterHost>);
        let catalog = Self { host, abilities, classes, nodes, names, tags };
        catalog.intern("");
        for shape in [Shape::Line, Shape::Ground, Shape::Radius, Shape::Placement, Shape::Object] {
            catalog.add_class(TargeterClass::new(shape.name(), shape));
        }
        catalog
    }
}

impl Pool<Caster> {
    pub fn catalog(&self) -> Rc<Catalog> {
        self.common.catalog.borrow().clone()
    }
}

fn expect_name(name: &Name, what: &str) -> Result<()> {
    match name.id() {
        NameId::NONE => Err(Error::argument(format!("{what} needs a name"))),
        _ => Ok(()),
    }
}

impl Catalog {
    pub fn set_host(&self, host: Rc<dyn CasterHost>) {
        drop(self.host.replace(host));
    }

    pub(super) fn host(&self) -> Rc<dyn CasterHost> {
        self.host.borrow().clone()
    }

    /// A name may be defined again, and casters then keep the definition that they were granted. A
    /// definition that equals an earlier definition gets the same id.
    pub fn define_ability(&self, ability: Ability) -> Result<AbilityId> {
        expect_name(&ability.name, "an ability")?;
        let (name, ability) = (self.intern(ability.name.as_str()), Rc::new(ability));
        Ok(AbilityId(self.abilities.borrow_mut().add(name, ability.fingerprint(), &ability)))
    }

    /// A name may be defined again, and existing targeters then keep their class. A class that
    /// equals an earlier class gets the same id.
    pub fn define_class(&self, class: TargeterClass) -> Result<ClassId> {
        expect_name(&class.name, "a targeter class")?;
        class.settings.check()?;
        if class.data_size > MAX_DATA_BYTES {
            return Err(Error::argument(format!("data_size may be at most {MAX_DATA_BYTES}")));
        }
        Ok(self.add_class(class))
    }

    fn add_class(&self, class: TargeterClass) -> ClassId {
        let class = Rc::new(class);
        ClassId(self.classes.borrow_mut().add(class.name.id(), class.fingerprint(), &class))
    }

    pub fn find_ability(&self, name: NameId) -> Option<AbilityId> {
        self.abilities.borrow().by_name.get(&name).copied().map(AbilityId)
    }

    pub fn ability_named(&self, name: &str) -> Result<AbilityId> {
        self.find_ability(NameId::of(name))
            .ok_or_else(|| Error::argument(format!("its world defines no ability \"{name}\"")))
    }

    pub fn find_class(&self, name: NameId) -> Option<ClassId> {
        self.classes.borrow().by_name.get(&name).copied().map(ClassId)
    }

    pub fn class_named(&self, name: &str) -> Result<ClassId> {
        self.find_class(NameId::of(name)).ok_or_else(|| {
            Error::argument(format!("its world defines no targeter class \"{name}\""))
        })
    }

    pub fn ability(&self, id: AbilityId) -> Rc<Ability> {
        self.abilities.borrow().all[id.0 as usize].clone()
    }

    /// Returns every definition, oldest first.
    pub fn abilities(&self) -> Vec<Rc<Ability>> {
        self.abilities.borrow().all.clone()
    }

    pub fn class(&self, id: ClassId) -> Rc<TargeterClass> {
        self.classes.borrow().all[id.0 as usize].clone()
    }

    pub(super) fn find_task_type(&self, name: NameId) -> Option<u32> {
        self.nodes.borrow().iter().rposition(|node| node.name.id() == name).map(|at| at as u32)
    }

    /// Registers a task type, which running a host task also does. A load finds only registered
    /// types.
    pub fn add_task_type(&self, node: &Arc<NodeType>) -> u32 {
        let mut nodes = self.nodes.borrow_mut();
        nodes.iter().position(|known| Arc::ptr_eq(known, node)).unwrap_or_else(|| {
            nodes.push(node.clone());
            nodes.len() - 1
        }) as u32
    }

    pub(super) fn node(&self, id: u32) -> Arc<NodeType> {
        self.nodes.borrow()[id as usize].clone()
    }

    /// Remembers a text, so that state can hold its id alone.
    pub fn intern(&self, text: &str) -> NameId {
        let id = NameId::of(text);
        self.names.borrow_mut().entry(id).or_insert_with(|| Rc::new(Name::new(text)));
        id
    }

    /// Returns an interned text, which lives as long as the catalog, or else the empty text.
    pub fn text(&self, id: NameId) -> Rc<Name> {
        let names = self.names.borrow();
        names.get(&id).unwrap_or_else(|| &names[&NameId::NONE]).clone()
    }

    pub fn intern_tag(&self, text: &str) -> Result<NameId> {
        let tag = Tag::parse(text)?;
        self.tags.borrow_mut().insert(tag.id(), tag);
        Ok(self.intern(text))
    }

    /// Interns a [`tag_list`] as a whole, and also each of its tags.
    pub fn intern_tags(&self, list: &str) -> Result<NameId> {
        tag_list(list).try_for_each(|tag| self.intern_tag(tag).map(drop))?;
        Ok(self.intern(list))
    }

    /// Whether the interned tag `tag` is `wanted`, or lies below `wanted`.
    pub(super) fn tag_matches(&self, tag: NameId, wanted: NameId) -> bool {
        self.tags.borrow().get(&tag).is_some_and(|tag| tag.matches(wanted))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Idle;

    impl Body for Idle {
        fn activate(&self, _: Activation<'_>) {}
    }

    #[test]
    fn equal_definitions_share_an_id() {
        let catalog = Catalog::default();
        let define = |cooldown| {
            let ability = Ability { cooldown, ..Ability::new("dash", Box::new(Idle)) };
            catalog.define_ability(ability).unwrap()
        };
        let [first, other, again] = [1, 2, 1].map(define);
        assert!(first == again && first != other);
        assert_eq!(catalog.find_ability(NameId::of("dash")), Some(first));

        let define = |shape| catalog.define_class(TargeterClass::new("spot", shape)).unwrap();
        let [first, other, again] = [Shape::Line, Shape::Ground, Shape::Line].map(define);
        assert!(first == again && first != other);
    }
}
