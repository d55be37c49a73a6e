//! The inputs with which a node names a cue, and the event as which a cue reaches a tree.

use smallvec::SmallVec;

use crate::animset::Animset;
use crate::base::name::NameId;
use crate::puppet;
use crate::task::{Event, Invocation, Port};
use crate::value::{Field, Object, Tag, Type, Value};
use crate::world::World;

/// The event of a cue has this tag. The cue's name, if there is one, follows as a second part.
pub const CUE_TAG: &str = "cue";

const CUE: usize = 0;
const FLAG: usize = 1;

pub fn inputs() -> Vec<Port> {
    vec![Port::new("cue", Type::Name).optional(), Port::new("flag", Type::Int).optional()]
}

pub fn wanted_cue(invocation: &Invocation) -> (NameId, i64) {
    let owner = invocation.owner;
    (owner.input(CUE).as_name().unwrap_or_default(), owner.input(FLAG).as_int().unwrap_or(0))
}

/// Matches a cue by its name if a name is wanted, and otherwise by its flag.
pub fn is_wanted(wanted: (NameId, i64), name: NameId, flag: i32) -> bool {
    if wanted.0 == NameId::NONE { wanted.1 == i64::from(flag) } else { wanted.0 == name }
}

pub fn cue_event(world: &World, animset: &Animset, event: &puppet::Event) -> Event {
    let name = event.cue_name(animset);
    let dot = if name.is_empty() { "" } else { "." };
    let bytes: SmallVec<[u8; 128]> =
        [CUE_TAG, dot, name].into_iter().flat_map(str::bytes).collect();
    let text = str::from_utf8(&bytes).unwrap_or(CUE_TAG);
    let fields = [("flag", i64::from(event.flag)), ("count", i64::from(event.count))];
    [text, "flag", "count"].into_iter().for_each(|text| world.trees.learn_text(text));
    let fields =
        fields.map(|(name, value)| Field { name: NameId::of(name), value: Value::Int(value) });
    let overlay = (!animset.overlays.is_empty()).then(|| {
        let overlay = event.overlay_name(animset);
        ["overlay", overlay].into_iter().for_each(|text| world.trees.learn_text(text));
        Field { name: NameId::of("overlay"), value: Value::Name(NameId::of(overlay)) }
    });
    Event {
        // A cue whose name is no valid tag arrives with the plain tag `cue`.
        tag: Tag::parse(text).or_else(|_| Tag::parse(CUE_TAG)).unwrap_or_default(),
        payload: world.runtime.lists.fields.collect(fields.into_iter().chain(overlay)),
        origin: Object::NONE,
    }
}
