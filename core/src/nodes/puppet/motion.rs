//! The inputs with which `loop` and `play` name a motion.

use crate::animset::OverlayId;
use crate::base::error::{Error, Result};
use crate::base::name::{Name, NameId};
use crate::base::random::scramble;
use crate::base::time::{Flicks, flicks};
use crate::nodes::common::{name, text};
use crate::puppet::{Play, Puppet, Rate};
use crate::runtime::{Instance, digest};
use crate::task::{Invocation, Port};
use crate::text::quoted;
use crate::value::{Type, Value};

const CLIP: usize = 0;
const INTENT: usize = 1;
pub const RATE: usize = 2;
pub const FADE: usize = 3;
pub const OVERLAY: usize = 4;

pub fn inputs() -> Vec<Port> {
    vec![
        Port::new("clip", Type::Name).optional(),
        Port::new("intent", Type::Name).optional(),
        Port::new("rate", Type::Float).or(Value::Float(1.0)),
        Port::new("fade", Type::Float).optional(),
        Port::new("overlay", Type::Name).optional(),
    ]
}

/// Calls `play` with the motion and the name of the overlay that the inputs give.
pub fn with_motion<R>(
    invocation: &Invocation,
    puppet: Instance<'_, Puppet>,
    play: impl FnOnce(Play<'_>, &str) -> Result<R>,
) -> Result<R> {
    let overlay = overlay(invocation, puppet, OVERLAY)?;
    // A name may come from the host, and then only the animset spells it.
    let animset = puppet.animset().clone();
    let overlay = overlay.map_or("", |id| animset.overlay(id).name.as_str());
    match [CLIP, INTENT].map(|input| name(invocation, input)) {
        [NameId::NONE, _] => play(Play::Intent(text(invocation, INTENT)), overlay),
        [clip, NameId::NONE] => {
            let known = animset.find(clip).map(|motion| animset.name_of(motion)).map(Name::as_str);
            play(Play::Clip(known.unwrap_or(text(invocation, CLIP))), overlay)
        }
        _ => Err(Error::argument("it has both a clip and an intent; keep one of them")),
    }
}

/// Returns the overlay that an input names, or `None` for the body.
pub fn overlay(
    invocation: &Invocation,
    puppet: Instance<'_, Puppet>,
    input: usize,
) -> Result<Option<OverlayId>> {
    let missing = || {
        Error::argument(format!("its puppet has no overlay {}", quoted(text(invocation, input))))
    };
    match name(invocation, input) {
        NameId::NONE => Ok(None),
        name => puppet.animset().find_overlay(name).map(Some).ok_or_else(missing),
    }
}

/// Folds some inputs into a word that is never 0, by which a task tells that they have changed.
pub fn digest_of(invocation: &Invocation, inputs: &[usize]) -> u64 {
    let values = inputs.iter().map(|&input| digest(&invocation.owner.input(input)));
    values.fold(0, |bits, value| scramble(bits ^ value)) | 1
}

/// Returns the digest of the inputs that say what plays, and where.
pub fn motion_digest(invocation: &Invocation) -> u64 {
    digest_of(invocation, &[CLIP, INTENT, OVERLAY, invocation.node.inputs.len() - 1])
}

pub fn number(invocation: &Invocation, index: usize) -> f64 {
    invocation.owner.input(index).as_float().unwrap_or(0.0)
}

pub fn rate(invocation: &Invocation) -> Result<Rate> {
    Rate::new(number(invocation, RATE))
}

pub fn seconds(invocation: &Invocation, index: usize) -> Result<Flicks> {
    flicks(number(invocation, index), invocation.node.inputs[index].name.as_str())
}
