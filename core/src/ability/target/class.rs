//! Targeter classes, and the settings that each targeter starts from.

use super::Targeter;
use super::vector::{MAX_COORDINATE, check_point};
use crate::ability::registry::Definition;
use crate::base::error::{Error, Result};
use crate::base::name::{Name, NameId};
use crate::runtime::{State, StateHasher};
use crate::serialize::Saved;
use crate::value::Vec3;

/// The aiming that the core does for a class.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    /// The core does not aim, and the class's own code sets the data.
    #[default]
    Custom,
    Line,
    Ground,
    Radius,
    Placement,
    Object,
}

impl Shape {
    pub fn name(self) -> &'static str {
        ["custom", "line", "ground", "radius", "placement", "object"][self as usize]
    }
}

/// What becomes of an aim beyond the range.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, State, Saved)]
#[saved(variants(Clamp, Refuse, Report))]
pub enum Beyond {
    #[default]
    Clamp,
    Refuse,
    /// The data can be confirmed and is marked as beyond the range, so the ability may walk closer.
    Report,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, State, Saved)]
#[saved(variants(Allow, Exclude, Demand))]
pub enum SelfRule {
    #[default]
    Allow,
    Exclude,
    Demand,
}

/// An object passes if it meets every condition. An inverted filter passes all other objects.
#[derive(Debug, Clone, Copy, Default, PartialEq, State)]
pub struct Filter {
    pub caster: SelfRule,
    /// The class that an object must have, interned in the catalog, or no name.
    pub class: NameId,
    /// The tags that an object must have: see
    /// [`Catalog::intern_tags`](crate::ability::Catalog::intern_tags).
    pub tags: NameId,
    pub asks_host: bool,
    pub is_inverted: bool,
}

/// A targeter's properties. Lengths are in the game's own unit.
#[derive(Debug, Clone, Copy, Default, PartialEq, State)]
pub struct Settings {
    /// The greatest distance from the caster. Ground and placement measure it at right angles to
    /// `up`. 0 means no limit for a custom class, and the caster's own position for the others.
    pub range: f64,
    pub beyond: Beyond,
    /// The radius of a line's sweep, of an area, or of a placement's footprint.
    pub radius: f64,
    /// How far above or below the caster the floor may be.
    pub height: f64,
    /// The up axis. It is zero in a flat game, where the aim is on the floor already.
    pub up: Vec3,
    /// The most objects that a radius gives, or 0 for no limit.
    pub count: u32,
    /// A number that is passed on to the host's queries.
    pub channel: u32,
    /// How far a client's data may be off before the authority rejects it. 0 stands for a tenth of
    /// the range.
    pub tolerance: f64,
    /// The authority accepts a hit although scenery is in the way.
    pub ignores_scenery: bool,
    pub filter: Filter,
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        let Self { range, radius, height, tolerance, .. } = *self;
        for (name, length) in
            [("range", range), ("radius", radius), ("height", height), ("tolerance", tolerance)]
        {
            if !(0.0..=MAX_COORDINATE).contains(&length) {
                return Err(Error::argument(format!("{name} is {length}; it must be 0 to 1e100")));
            }
        }
        check_point(self.up, "up")
    }
}

/// The steps of a targeter's life, in order. The steps from `Initialise` to `Stop` come for each
/// task that uses the targeter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Create,
    /// The targeter has a task and a controller.
    Initialise,
    Start,
    /// Comes at the start, in each update and before a confirm, after the shape's own aiming.
    Aim,
    /// Comes once for each `Initialise`.
    Stop,
    /// Comes once for each `Create`.
    Destroy,
    /// Comes after a load, in place of the steps that the targeter had before the save.
    Restore,
}

/// A host's code for a targeter class. Each method may call any function of the library.
pub trait Targeting: std::any::Any {
    fn step(&self, targeter: Targeter<'_>, step: Step);

    /// May refuse to confirm valid data. The targeter then goes on aiming.
    fn can_confirm(&self, _targeter: Targeter<'_>) -> bool {
        true
    }
}

/// Only two values of one fieldless type are known to behave alike.
impl PartialEq for dyn Targeting {
    fn eq(&self, other: &Self) -> bool {
        size_of_val(self) == 0 && self.type_id() == other.type_id()
    }
}

#[derive(PartialEq)]
pub struct TargeterClass {
    pub name: Name,
    /// The names by which older saves know the class.
    pub formerly: Vec<NameId>,
    pub shape: Shape,
    pub settings: Settings,
    /// Whether every side has a targeter, so that every side can show the reticle.
    pub is_replicated: bool,
    /// Whether the authority produces the data, so that a client sends only its confirm.
    pub produces_on_authority: bool,
    /// The size of each targeter's own data in bytes. The data starts zeroed.
    pub data_size: usize,
    pub code: Option<Box<dyn Targeting>>,
}

impl TargeterClass {
    pub fn new(name: &str, shape: Shape) -> Self {
        let (settings, is_replicated, produces_on_authority, data_size, code) = Default::default();
        let (name, formerly) = (Name::new(name), Vec::new());
        Self {
            name,
            formerly,
            shape,
            settings,
            is_replicated,
            produces_on_authority,
            data_size,
            code,
        }
    }
}

impl Definition for TargeterClass {
    fn name(&self) -> NameId {
        self.name.id()
    }

    fn former_names(&self) -> &[NameId] {
        &self.formerly
    }

    fn fingerprint(&self) -> u64 {
        let mut out = StateHasher::default();
        out.field("", (&self.name, self.shape as u8));
        out.field("", (self.is_replicated, self.produces_on_authority));
        out.field("", self.settings);
        out.hash()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ClassId(pub(in crate::ability) u32);
