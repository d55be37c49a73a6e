//! Targeter classes, and the settings that each targeter starts from.

use super::Targeter;
use super::vector::{FARTHEST, check_point};
use crate::ability::inspect::hash_point;
use crate::base::error::{Error, Result};
use crate::base::name::{Name, NameId};
use crate::runtime::StateHasher;
use crate::value::Vec3;

/// The aiming that the core does for a class.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    /// None: the class's own code sets the data.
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Beyond {
    #[default]
    Clamp,
    Refuse,
    /// It can be confirmed, and says that it is beyond: the ability may walk closer.
    Report,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SelfRule {
    #[default]
    Allow,
    Exclude,
    Demand,
}

/// An object passes if it meets every demand; inverted, if it does not.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Filter {
    pub caster: SelfRule,
    /// Interned in the catalog, or none.
    pub class: NameId,
    /// A list: see [`Catalog::intern_tags`](crate::ability::Catalog::intern_tags).
    pub tags: NameId,
    pub asks_host: bool,
    pub is_inverted: bool,
}

/// A targeter's properties. Lengths are in the game's own unit.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Settings {
    /// From the caster. Ground and placement measure it across `up`. 0 is no limit for a custom
    /// class, and the caster's own place for the others.
    pub range: f64,
    pub beyond: Beyond,
    /// Of a line's sweep, of the area, or of the footprint.
    pub radius: f64,
    /// How far above or below the caster the floor may be.
    pub height: f64,
    /// Zero in a flat game: the aim is then on the floor already.
    pub up: Vec3,
    /// The most objects that a radius gives. 0 is all.
    pub count: u32,
    /// Handed to the host's queries.
    pub channel: u32,
    /// How far off the authority lets a client be.
    pub tolerance: f64,
    pub filter: Filter,
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        let Self { range, radius, height, tolerance, .. } = *self;
        for (name, length) in
            [("range", range), ("radius", radius), ("height", height), ("tolerance", tolerance)]
        {
            if !(0.0..=FARTHEST).contains(&length) {
                return Err(Error::argument(format!("{name} is {length}; it must be 0 to 1e100")));
            }
        }
        check_point(self.up, "up")
    }

    pub(super) fn hash_state(&self, out: &mut StateHasher) {
        let Self { range, beyond, radius, height, up, count, channel, tolerance, filter } = *self;
        out.field("its range", range);
        out.field("its rule beyond that", beyond as u8);
        out.field("its radius", radius);
        out.field("its height", height);
        hash_point("its up", up, out);
        out.field("its count", count);
        out.field("its channel", channel);
        out.field("its tolerance", tolerance);
        let Filter { caster, class, tags, asks_host, is_inverted } = filter;
        out.field("its filter's rule for the caster", caster as u8);
        out.field("its filter's class", class);
        out.field("its filter's tags", tags);
        out.field("its filter asks the host", asks_host);
        out.field("its filter is inverted", is_inverted);
    }
}

/// The moments of a targeter's life, in order. Those from `Initialise` to `Stop` come once for
/// each task that uses it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Create,
    /// It is wired to a task, and has a controller.
    Initialise,
    Start,
    /// At the start, in each update and before a confirm; after the aiming of its shape.
    Aim,
    /// Once for each `Initialise`.
    Stop,
    /// Once for each `Create`.
    Destroy,
    /// A save has been loaded into it, in place of the steps that it had had.
    Restore,
}

/// A host's code for a class. Each method may call anything.
pub trait Targeting: std::any::Any {
    fn step(&self, targeter: Targeter<'_>, step: Step);

    /// Asked of data that is valid. With `false` it goes on aiming.
    fn can_confirm(&self, _targeter: Targeter<'_>) -> bool {
        true
    }
}

/// Only two values of one type without fields are known to do the same.
impl PartialEq for dyn Targeting {
    fn eq(&self, other: &Self) -> bool {
        size_of_val(self) == 0 && self.type_id() == other.type_id()
    }
}

#[derive(PartialEq)]
pub struct TargeterClass {
    pub name: Name,
    pub shape: Shape,
    pub settings: Settings,
    /// Every side has a targeter, so that every side can show it.
    pub is_replicated: bool,
    /// The client sends only "confirmed".
    pub produces_on_authority: bool,
    /// Plain bytes for each targeter, zeroed when it is made.
    pub data_size: usize,
    pub code: Option<Box<dyn Targeting>>,
}

impl TargeterClass {
    pub fn new(name: &str, shape: Shape) -> Self {
        let (settings, is_replicated, produces_on_authority, data_size, code) = Default::default();
        let name = Name::new(name);
        Self { name, shape, settings, is_replicated, produces_on_authority, data_size, code }
    }

    /// A hash that equal classes share.
    pub(in crate::ability) fn fingerprint(&self) -> u64 {
        let mut out = StateHasher::default();
        out.field("", (&self.name, self.shape as u8));
        out.field("", (self.is_replicated, self.produces_on_authority));
        self.settings.hash_state(&mut out);
        out.hash()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ClassId(pub(in crate::ability) u32);
