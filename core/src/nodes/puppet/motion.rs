//! The inputs with which `loop` and `play` name a motion.

use crate::base::error::{Error, Result};
use crate::base::name::{Name, NameId};
use crate::base::time::{Flicks, Speed, flicks};
use crate::puppet::{Play, Puppet};
use crate::runtime::Instance;
use crate::task::{Invocation, Port};
use crate::value::{Type, Value};

const CLIP: usize = 0;
const INTENT: usize = 1;
const RATE: usize = 2;
pub const FADE: usize = 3;

pub fn inputs() -> Vec<Port> {
    vec![
        Port::new("clip", Type::Name).optional(),
        Port::new("intent", Type::Name).optional(),
        Port::new("rate", Type::Float).or(Value::Float(1.0)),
        Port::new("fade", Type::Float).optional(),
    ]
}

pub fn with_motion<R>(
    invocation: &Invocation,
    puppet: Instance<'_, Puppet>,
    play: impl FnOnce(Play<'_>) -> Result<R>,
) -> Result<R> {
    let [clip, intent] =
        [CLIP, INTENT].map(|at| invocation.owner.input(at).as_name().unwrap_or_default());
    let text = |name| invocation.owner.text(name).map_or("", Name::as_str);
    match (clip, intent) {
        (NameId::NONE, _) => play(Play::Intent(text(intent))),
        (_, NameId::NONE) => {
            // A clip's name may come from the host, and then no tree file spells it.
            let animset = puppet.animset().clone();
            let known = animset.find(clip).map(|motion| animset.name_of(motion).as_str());
            play(Play::Clip(known.unwrap_or(text(clip))))
        }
        _ => Err(Error::argument("it has both a clip and an intent; keep one of them")),
    }
}

fn number(invocation: &Invocation, index: usize) -> f64 {
    invocation.owner.input(index).as_float().unwrap_or(0.0)
}

pub fn rate(invocation: &Invocation) -> Result<Speed> {
    Speed::new(number(invocation, RATE), "rate")
}

pub fn seconds(invocation: &Invocation, index: usize) -> Result<Flicks> {
    flicks(number(invocation, index), invocation.node.inputs[index].name.as_str())
}
