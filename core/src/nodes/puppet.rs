//! The nodes with which a tree drives its puppets, and the way their cues reach it.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::common::{link_in, word_of};
use crate::base::error::{Error, Outcome, Result};
use crate::base::name::{Name, NameId};
use crate::base::time::{Flicks, Speed, flicks};
use crate::puppet::{self, EventKind, LoopOptions, OnceOptions, Play, Puppet, ShotId};
use crate::runtime::{Instance, Kind, Link};
use crate::task::{
    Event, Invocation, Node, NodeKind, NodeType, Port, Status, TaskFlags, read_words, write_words,
};
use crate::tree::Tree;
use crate::value::{Field, Object, Tag, Type, Value};
use crate::world::World;

/// A cue arrives as an event with this tag, and its name below that if it has one.
pub const CUE_TAG: &str = "cue";

/// The inputs of `loop` and `play`.
const CLIP: usize = 0;
const INTENT: usize = 1;
const RATE: usize = 2;
const FADE: usize = 3;
const FADE_BACK: usize = 4;
const HOLD: usize = 5;
/// The inputs of `wait_cue` and `window_open`. Every node's last input names its puppet.
const CUE: usize = 0;
const FLAG: usize = 1;

/// The words of the data of `play` and `wait_cue`.
const PUPPET_WORD: usize = 0;
const SHOT_WORD: usize = 1;
const CUE_WORD: usize = 2;
const FLAG_WORD: usize = 3;

struct Loop;
struct PlayOnce;
struct WaitCue;
struct WindowOpen;

pub(super) fn nodes() -> [NodeType; 4] {
    let optional = |name, ty| Port::new(name, ty).optional();
    let motion = || {
        let rate = Port::new("rate", Type::Float).or(Value::Float(1.0));
        vec![
            optional("clip", Type::Name),
            optional("intent", Type::Name),
            rate,
            optional("fade", Type::Float),
        ]
    };
    let cue = || vec![optional("cue", Type::Name), optional("flag", Type::Int)];
    let node =
        |name, kind, code: Arc<dyn Node>, words: usize, about: &str, mut inputs: Vec<Port>| {
            inputs.push(optional("puppet", Type::Name));
            let flags =
                TaskFlags { ticks: false, refreshes_on_exit: false, ..TaskFlags::default() };
            let (about, data_size) = (about.into(), 8 * words);
            NodeType { about, inputs, data_size, flags, ..NodeType::new(name, kind, code) }
        };
    let mut looping =
        node("loop", NodeKind::Task, Arc::new(Loop), 0, "Sets the puppet's loop.", motion());
    looping.flags.counts_for_completion = false;
    let once =
        [motion(), vec![optional("fade_back", Type::Float), optional("hold_pose", Type::Bool)]];
    let about_play = "Plays a one-shot. Succeeds when it finishes, and fails if it is interrupted.";
    let about_wait = "Succeeds when the puppet raises a cue, named or by its flag.";
    let about_window = "Whether a cue window is open, named or by its flag.";
    [
        looping,
        node("play", NodeKind::Task, Arc::new(PlayOnce), 2, about_play, once.concat()),
        node("wait_cue", NodeKind::Task, Arc::new(WaitCue), 4, about_wait, cue()),
        node("window_open", NodeKind::Condition, Arc::new(WindowOpen), 0, about_window, cue()),
    ]
}

/// Gives a tree the puppet that its nodes call `name`, or takes it away. The usual name is empty.
pub fn set_puppet(
    tree: Instance<'_, Tree>,
    name: &str,
    puppet: Option<Instance<'_, Puppet>>,
) -> Outcome {
    attach_puppet(tree, NameId::of(name), puppet)
}

pub(crate) fn attach_puppet(
    tree: Instance<'_, Tree>,
    name: NameId,
    puppet: Option<Instance<'_, Puppet>>,
) -> Outcome {
    let outcome = tree.attach(Kind::PUPPET, name, puppet.map(Instance::link));
    if let Some(puppet) = puppet.filter(|_| outcome == Outcome::Done) {
        puppet.watch(Kind::TREE, tree.link(), relay);
    }
    outcome
}

impl Node for Loop {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        start(invocation, |puppet| {
            let options = LoopOptions {
                rate: rate(invocation)?,
                fade: seconds(invocation, FADE)?,
                ..Default::default()
            };
            with_motion(invocation, puppet, |play| puppet.play_loop(play, options)).map(drop)
        })
    }
}

impl Node for PlayOnce {
    fn restored(&self, invocation: &Invocation<'_>, status: Status) {
        watch_again(self, invocation, status);
    }

    fn write_data(&self, invocation: &Invocation<'_>) -> Option<Vec<u8>> {
        Some(write_words(&invocation.data[SHOT_WORD..]))
    }

    fn migrate_data(&self, invocation: &Invocation<'_>, _: u32, bytes: &[u8]) -> bool {
        read_words(&invocation.data[SHOT_WORD..], bytes)
    }

    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        start(invocation, |puppet| {
            let options = OnceOptions {
                rate: rate(invocation)?,
                fade: seconds(invocation, FADE)?,
                fade_back: seconds(invocation, FADE_BACK)?,
                start: 0,
                holds: invocation.owner.input(HOLD) == Value::Bool(true),
            };
            let shot = with_motion(invocation, puppet, |play| puppet.play_once(play, options))?;
            let shot = shot.ok_or_else(|| Error::argument("its puppet is being destroyed"))?;
            watch(invocation.data, puppet, shot);
            Ok(())
        })
    }

    /// Stops its own one-shot and no other. A finished one's last pose may stay.
    fn exit(&self, invocation: &Invocation<'_>) {
        let link = link_in(invocation.data[PUPPET_WORD].get());
        let shot = invocation.data[SHOT_WORD].get() as ShotId;
        if let Some(world) = World::of(invocation.owner.runtime())
            && let Some(puppet) = world.puppets.follow(link)
            && shot != 0
            && running_shot(puppet) == shot
        {
            puppet.stop_once(shot);
        }
    }
}

impl Node for WaitCue {
    fn restored(&self, invocation: &Invocation<'_>, status: Status) {
        watch_again(self, invocation, status);
    }

    fn write_data(&self, invocation: &Invocation<'_>) -> Option<Vec<u8>> {
        Some(write_words(&invocation.data[SHOT_WORD..]))
    }

    fn migrate_data(&self, invocation: &Invocation<'_>, _: u32, bytes: &[u8]) -> bool {
        read_words(&invocation.data[SHOT_WORD..], bytes)
    }

    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        start(invocation, |puppet| {
            let (name, flag) = wanted_cue(invocation);
            if name != NameId::NONE && !puppet.animset().has_cue(name) {
                let cue = invocation.owner.text(name).map_or("", Name::as_str);
                invocation.owner.warn(&format!("wait_cue: its puppet has no cue \"{cue}\""));
            }
            watch(invocation.data, puppet, running_shot(puppet));
            invocation.data[CUE_WORD].set(name.0);
            invocation.data[FLAG_WORD].set(flag as u64);
            Ok(())
        })
    }
}

impl Node for WindowOpen {
    fn evaluate(&self, invocation: &Invocation<'_>) -> Option<Value> {
        let wanted = wanted_cue(invocation);
        let is_open = |puppet: Instance<'_, Puppet>| {
            Ok(puppet.has_open_window(|cue| is_wanted(wanted, cue.name.id(), cue.flag)))
        };
        with_puppet(invocation, is_open).map(Value::Bool)
    }
}

/// A task that cannot start says why, and fails.
fn start(invocation: &Invocation, work: impl FnOnce(Instance<'_, Puppet>) -> Result<()>) -> Status {
    with_puppet(invocation, work).map_or(Status::Failed, |()| Status::Running)
}

fn with_puppet<R>(
    invocation: &Invocation,
    work: impl FnOnce(Instance<'_, Puppet>) -> Result<R>,
) -> Option<R> {
    let (owner, world) = (invocation.owner, World::of(invocation.owner.runtime())?);
    let name = owner.input(invocation.node.inputs.len() - 1).as_name()?;
    let link = world.trees.at(owner.tree()?)?.attached(Kind::PUPPET, name);
    let puppet = link.and_then(|link| world.puppets.follow(link)).ok_or_else(|| {
        Error::argument(match owner.text(name).filter(|_| name != NameId::NONE) {
            Some(name) => format!("the tree has no puppet called \"{name}\""),
            None => "the tree has no puppet".into(),
        })
    });
    puppet
        .and_then(work)
        .map_err(|why| owner.warn(&format!("{}: {why}", invocation.node.name)))
        .ok()
}

fn with_motion<R>(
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

fn rate(invocation: &Invocation) -> Result<Speed> {
    Speed::new(number(invocation, RATE), "rate")
}

fn seconds(invocation: &Invocation, index: usize) -> Result<Flicks> {
    flicks(number(invocation, index), invocation.node.inputs[index].name.as_str())
}

fn wanted_cue(invocation: &Invocation) -> (NameId, i64) {
    let owner = invocation.owner;
    (owner.input(CUE).as_name().unwrap_or_default(), owner.input(FLAG).as_int().unwrap_or(0))
}

/// By name if one is given, and otherwise by flag.
fn is_wanted(wanted: (NameId, i64), name: NameId, flag: i32) -> bool {
    if wanted.0 == NameId::NONE { wanted.1 == i64::from(flag) } else { wanted.0 == name }
}

fn running_shot(puppet: Instance<'_, Puppet>) -> ShotId {
    let status = puppet.status();
    if status.is_shot_running { status.shot } else { 0 }
}

fn watch(data: &[Cell<u64>], puppet: Instance<'_, Puppet>, shot: ShotId) {
    data[PUPPET_WORD].set(word_of(puppet.link()));
    data[SHOT_WORD].set(shot.into());
}

/// A save holds no link, so the task finds its puppet by name. It starts anew if that has not been
/// loaded with it, as it would wait for ever.
fn watch_again(node: &dyn Node, invocation: &Invocation, status: Status) {
    let shot = invocation.data[SHOT_WORD].get() as ShotId;
    let goes_on = |puppet: Instance<'_, Puppet>| {
        watch(invocation.data, puppet, shot);
        Ok(shot == 0 || puppet.owes_end_of(shot))
    };
    if status == Status::Running
        && with_puppet(invocation, goes_on) != Some(true)
        && node.enter(invocation) == Status::Failed
    {
        invocation.owner.finish(Status::Failed);
    }
}

/// Finishes the tasks that wait for this, and passes a cue on as an event.
fn relay(puppet: Instance<'_, Puppet>, tree: Link, event: &puppet::Event) -> bool {
    if !matches!(event.kind, EventKind::Cue | EventKind::Finished | EventKind::Interrupted) {
        return true;
    }
    let Some(world) = World::of(puppet.runtime()) else { return false };
    let Some(tree) = world.trees.follow(tree) else { return false };
    let animset = puppet.animset();
    let cue = (event.kind == EventKind::Cue).then(|| event.cue_name(&animset));
    tree.deliver_results(|node, data| {
        let code: &dyn Any = &*node.code;
        let is_waiting = code.is::<PlayOnce>() || code.is::<WaitCue>();
        (is_waiting && data[PUPPET_WORD].get() == word_of(puppet.link())).then_some(())?;
        if let Some(name) = cue {
            let wanted = code
                .is::<WaitCue>()
                .then(|| (NameId(data[CUE_WORD].get()), data[FLAG_WORD].get() as i64))?;
            return is_wanted(wanted, NameId::of(name), event.flag).then_some(Status::Succeeded);
        }
        if event.shot == 0 {
            // The puppet is being destroyed.
            return Some(Status::Failed);
        }
        let shot = data[SHOT_WORD].get() as ShotId;
        (shot.wrapping_sub(event.shot) < event.count).then_some(())?;
        if code.is::<WaitCue>() && puppet.status().shot != shot {
            // The one-shot that has taken its place may raise the cue.
            data[SHOT_WORD].set(puppet.status().shot.into());
            return None;
        }
        Some(Status::of(code.is::<PlayOnce>() && event.kind == EventKind::Finished))
    });
    if let Some(name) = cue.filter(|_| tree.is_attached_to(Kind::PUPPET, puppet.link())) {
        tree.deliver(cue_event(&world, name, event), 0);
    }
    true
}

fn cue_event(world: &World, name: &str, event: &puppet::Event) -> Event {
    let dot = if name.is_empty() { "" } else { "." };
    let bytes: SmallVec<[u8; 128]> =
        [CUE_TAG, dot, name].into_iter().flat_map(str::bytes).collect();
    let text = str::from_utf8(&bytes).unwrap_or(CUE_TAG);
    let fields = [("flag", i64::from(event.flag)), ("count", i64::from(event.count))];
    [text, "flag", "count"].into_iter().for_each(|text| world.trees.learn_text(text));
    let fields =
        fields.map(|(name, value)| Field { name: NameId::of(name), value: Value::Int(value) });
    Event {
        // A name that no tag can spell is still a cue.
        tag: Tag::parse(text).or_else(|_| Tag::parse(CUE_TAG)).unwrap_or_default(),
        payload: world.runtime.lists.fields.collect(fields),
        origin: Object::NONE,
    }
}
