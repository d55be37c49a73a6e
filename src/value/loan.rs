//! Values that the host is given, and the memory in which their lists are lent to it.

use super::*;
use crate::node::kkr_transition;
use karakuri_core::host::Name;
use karakuri_core::host::Runtime;
use karakuri_core::host::entry;
use karakuri_core::host::task::{Event, Transition};
use karakuri_core::host::value::{Object, Target, TargetKind, Value};
use std::cell::RefCell;

/// Arrays that do not move until they are cleared, and whose memory is then used again.
struct Shelf<T> {
    arrays: Vec<Vec<T>>,
    used: usize,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { arrays: Vec::new(), used: 0 }
    }
}

/// Everything that one callback, or one read, has been lent.
#[derive(Default)]
pub(crate) struct Loan {
    values: Shelf<kkr_value>,
    targets: Shelf<kkr_target>,
    tags: Shelf<kkr_tag>,
    ids: Shelf<u64>,
    events: Shelf<kkr_event>,
    transitions: Shelf<kkr_transition>,
}

/// A world's loans.
#[derive(Default)]
pub(crate) struct Loans {
    /// For callbacks, which may nest.
    #[allow(clippy::vec_box)] // A callback that borrows nothing then sets up one word.
    spare: RefCell<Vec<Box<Loan>>>,
    latest_read: RefCell<Loan>,
}

impl Loans {
    pub fn of(runtime: &Runtime) -> &Self {
        let kept = runtime.binding.get_or_init(|| Box::new(Self::default()));
        kept.downcast_ref().expect("the C ABI keeps nothing else in a world")
    }

    /// The value, good until the next one that is read in this way.
    pub fn read(&self, value: &Value) -> kkr_value {
        let mut loan = self.latest_read.borrow_mut();
        loan.clear();
        loan.value(value)
    }

    pub fn open(&self) -> Box<Loan> {
        self.spare.borrow_mut().pop().unwrap_or_default()
    }

    pub fn close(&self, mut loan: Box<Loan>) {
        loan.clear();
        self.spare.borrow_mut().push(loan);
    }
}

impl kkr_value {
    /// The value, if it has no list to lend.
    #[inline]
    pub(crate) fn plain(value: &Value) -> Option<Self> {
        Some(match *value {
            Value::Bool(value) => kkr_value_bool(value),
            Value::Int(value) => kkr_value_int(value),
            Value::Float(value) => kkr_value_float(value),
            Value::Vec2([x, y]) => kkr_value_vec2(x, y),
            Value::Vec3([x, y, z]) => kkr_value_vec3(x, y, z),
            Value::Name(id) => Self::of(KKR_TYPE_NAME, 0, |it| it.name = id.0),
            Value::Enum(id) => Self::of(KKR_TYPE_ENUM, 0, |it| it.name = id.0),
            Value::Object(object) => kkr_value_object(object.0),
            Value::Tags(_) | Value::Targets(_) | Value::List(_) => return None,
        })
    }
}

fn set_of(target: &Target) -> &[Object] {
    if let TargetKind::Objects(set) = &target.kind { set } else { &[] }
}

/// Its `objects` point into the target.
impl From<&Target> for kkr_target {
    fn from(target: &Target) -> Self {
        let (kind, object, direction) = match target.kind {
            TargetKind::Hit { object, normal, .. } => (KKR_TARGET_HIT, object, normal),
            TargetKind::Location { direction, .. } => {
                (KKR_TARGET_LOCATION, Object::NONE, direction)
            }
            TargetKind::Objects(_) => (KKR_TARGET_OBJECTS, Object::NONE, [0.0; 3]),
        };
        let set = set_of(target);
        Self {
            kind,
            count: set.len() as u32,
            origin: target.origin.into(),
            point: target.point().into(),
            direction: direction.into(),
            object: object.0,
            objects: if set.is_empty() { null() } else { set.as_ptr().cast() },
        }
    }
}

impl Loan {
    fn clear(&mut self) {
        let Self { values, targets, tags, ids, events, transitions } = self;
        [values.used, targets.used, tags.used, ids.used, events.used, transitions.used] = [0; 6];
    }

    /// Converts `given` into an array of one shelf. Converting an entry may use any shelf.
    fn lend<G, T>(
        &mut self,
        shelf: fn(&mut Self) -> &mut Shelf<T>,
        given: &[G],
        convert: impl Fn(&mut Self, &G) -> T,
    ) -> *const T {
        let Shelf { arrays, used } = shelf(self);
        let at = std::mem::replace(used, *used + 1);
        let mut array = std::mem::take(entry(arrays, at));
        array.clear();
        array.extend(given.iter().map(|one| convert(self, one)));
        let place = &mut shelf(self).arrays[at];
        *place = array;
        if given.is_empty() { null() } else { place.as_ptr() }
    }

    pub fn value(&mut self, value: &Value) -> kkr_value {
        match value {
            Value::Tags(all) => {
                kkr_value_tags(self.lend(|it| &mut it.tags, all, |_, tag| (*tag).into()), all.len())
            }
            Value::Targets(all) => kkr_value_targets(self.targets(all), all.len()),
            Value::List(all) => {
                kkr_value_list(self.lend(|it| &mut it.values, all, Self::value), all.len())
            }
            _ => kkr_value::plain(value).unwrap_or_default(),
        }
    }

    pub fn targets(&mut self, targets: &[Target]) -> *const kkr_target {
        self.lend(
            |it| &mut it.targets,
            targets,
            |loan, target| {
                let objects = loan.lend(|it| &mut it.ids, set_of(target), |_, object| object.0);
                kkr_target { objects, ..target.into() }
            },
        )
    }

    /// Null for none.
    pub fn event(&mut self, event: Option<&Event>) -> *const kkr_event {
        self.lend(
            |it| &mut it.events,
            event.as_slice(),
            |loan, event| kkr_event {
                tag: event.tag.into(),
                origin: event.origin.0,
                count: event.payload.len(),
                names: loan.lend(|it| &mut it.ids, &event.payload, |_, field| field.name.0),
                values: loan.lend(
                    |it| &mut it.values,
                    &event.payload,
                    |loan, field| loan.value(&field.value),
                ),
            },
        )
    }

    /// Null for none.
    pub fn transition(&mut self, transition: Option<&Transition>) -> *const kkr_transition {
        self.lend(
            |it| &mut it.transitions,
            transition.as_slice(),
            |loan, it| kkr_transition {
                from: it.source.map_or(null(), Name::as_ptr),
                to: it.target.map_or(null(), Name::as_ptr),
                event: loan.event(it.event),
                priority: it.priority as i32,
                reselected: it.reselected,
            },
        )
    }
}
