//! What a tree asks of its puppet, against what one creature's animset has.

use karakuri_core::host::NameId;
use karakuri_core::host::animset::{Animset, Cue, Motion};
use karakuri_core::host::expression::Op;
use karakuri_core::host::nodes::CUE_TAG;
use karakuri_core::host::task::NodeType;
use karakuri_core::host::text::{Faults, Place, Severity, quoted};
use karakuri_core::host::tree::TreeAsset;
use karakuri_core::host::tree::asset::{Action, Input, StateId, Task, Trigger};
use karakuri_core::host::value::Value;
use std::path::Path;

const OUTSIDE_TEMPLATE: &str = "intent-outside-template";

/// A cue, as a tree names it.
#[derive(Clone, Copy)]
enum Awaited<'a> {
    Named(&'a str),
    Flagged(i64),
    /// The end of the tag of its event, which longer names below it also have.
    Heard(&'a str),
}

impl Awaited<'_> {
    fn is(self, cue: &Cue) -> bool {
        match self {
            Self::Named(name) => cue.name.as_str() == name,
            Self::Flagged(flag) => i64::from(cue.flag) == flag,
            Self::Heard(name) => crate::trace::hears(name, cue.name.as_str()),
        }
    }
}

struct Comparison<'a> {
    tree: &'a TreeAsset,
    animset: &'a Animset,
    creature: String,
    faults: Faults,
}

/// Only warns, and only of what is written as a literal for the tree's usual puppet.
pub fn compare(tree: &TreeAsset, animset: &Animset, file: &Path) -> Faults {
    let it = Comparison {
        tree,
        animset,
        creature: file.display().to_string(),
        faults: Faults::default(),
    };
    for task in tree.enabled_tasks() {
        let input = |name: &str| constant(task, name);
        match task.action {
            Action::WaitEvent(tag) => it.check_event(tag, &task.place),
            _ if it.is_call_of(&task.node, &["loop", "play"], input) => it.check_motion(task),
            _ if it.is_call_of(&task.node, &["wait_cue"], input) => {
                it.awaited(input).inspect(|&cue| it.check_wait(cue, task));
            }
            _ => {}
        }
    }
    for call in &tree.calls {
        let input = |name: &str| match &call.arguments.get(call.node.input_named(name)?)?.op {
            Op::Constant(value) => Some(value),
            _ => None,
        };
        if it.is_call_of(&call.node, &["window_open"], input) {
            it.awaited(input).inspect(|&cue| it.check_cue(cue, true, None, &call.place));
        }
    }
    for transition in &tree.transitions {
        if let Trigger::Event(tag) = transition.trigger {
            it.check_event(tag, &transition.place);
        }
    }
    for state in &tree.states {
        state.required_event.inspect(|&tag| it.check_event(tag, &state.place));
    }
    it.faults
}

fn constant<'a>(task: &'a Task, input: &str) -> Option<&'a Value> {
    match task.inputs.get(task.node.input_named(input)?)? {
        Input::Literal(value) => Some(value),
        _ => None,
    }
}

/// The name that a file gives for an input, unless it is bound or left out.
pub fn literal<'a>(tree: &'a TreeAsset, task: &Task, input: &str) -> Option<&'a str> {
    Some(tree.text(constant(task, input)?.as_name()?)?.as_str()).filter(|text| !text.is_empty())
}

impl<'a> Comparison<'a> {
    fn warn(&self, place: &Place, code: &'static str, message: String, nearest: Option<&str>) {
        // A file with no clips is a template, and no creature.
        if code == OUTSIDE_TEMPLATE || !self.animset.clips.is_empty() {
            self.faults.add(Severity::Warning, place, code, message, nearest);
        }
    }

    /// Whether it is one of these built-in nodes, used on the usual puppet.
    fn is_call_of(
        &self,
        node: &NodeType,
        names: &[&str],
        input: impl Fn(&str) -> Option<&'a Value>,
    ) -> bool {
        self.tree.schema.builtin_task(node.name.as_str()).is_some_and(|name| names.contains(&name))
            && input("puppet").and_then(Value::as_name) == Some(NameId::NONE)
    }

    fn awaited(&self, input: impl Fn(&str) -> Option<&'a Value>) -> Option<Awaited<'a>> {
        match input("cue")?.as_name()? {
            NameId::NONE => Some(Awaited::Flagged(input("flag")?.as_int()?)),
            name => Some(Awaited::Named(self.tree.text(name)?.as_str())),
        }
    }

    fn check_motion(&self, task: &Task) {
        let (animset, creature) = (self.animset, &self.creature);
        if let Some(clip) = literal(self.tree, task, "clip")
            && animset.find(NameId::of(clip)).is_none()
        {
            let clips = animset.clips.iter().map(|it| it.name.as_str());
            let known = clips.chain(animset.blends.iter().map(|it| it.name.as_str()));
            let message = format!("{creature} has no clip {}", quoted(clip));
            self.warn(&task.place, "missing-clip", message, self.faults.nearest(clip, known));
        }
        let Some(intent) = literal(self.tree, task, "intent") else { return };
        if let Some(template) = animset.template().filter(|it| !it.contains(intent)) {
            let message =
                format!("the intent {} is not in the template of {creature}", quoted(intent));
            let nearest = self.faults.nearest(intent, template.intents());
            self.warn(&task.place, OUTSIDE_TEMPLATE, message, nearest);
        } else if animset.resolve(intent).motion.is_none() {
            let message =
                format!("the intent {} resolves to no clip in {creature}", quoted(intent));
            self.warn(&task.place, "missing-clip", message, None);
        }
    }

    fn check_event(&self, tag: NameId, place: &Place) {
        let name =
            self.tree.text(tag).and_then(|it| it.as_str().strip_prefix(CUE_TAG)?.strip_prefix('.'));
        name.inspect(|name| self.check_cue(Awaited::Heard(name), false, None, place));
    }

    fn check_wait(&self, cue: Awaited, task: &Task) {
        self.check_cue(cue, false, self.played_in(task.state), &task.place);
    }

    /// The motion that must raise a cue which this state awaits: the state's one-shot, or else its
    /// loop, unless a state above or below it plays a one-shot.
    fn played_in(&self, id: StateId) -> Option<Motion> {
        let last = |state: StateId, node: &str| {
            let mut tasks = self.tree.state(state).tasks.clone().map(|id| self.tree.task(id));
            tasks.rfind(|it| {
                it.enabled && self.is_call_of(&it.node, &[node], |name| constant(it, name))
            })
        };
        let state = self.tree.state(id);
        let mut relatives = state.lineage.iter().copied().chain(id..state.end);
        let has_shot = relatives.any(|it| last(it, "play").is_some());
        let play = last(id, if has_shot { "play" } else { "loop" })?;
        match literal(self.tree, play, "clip") {
            Some(clip) => self.animset.find(NameId::of(clip)),
            None => self.animset.resolve(literal(self.tree, play, "intent")?).motion,
        }
    }

    fn check_cue(&self, awaited: Awaited, is_window: bool, within: Option<Motion>, place: &Place) {
        let is_played = |cue: &Cue| match within {
            Some(Motion::Clip(clip)) => cue.clip == clip,
            Some(Motion::Blend(id)) => {
                self.animset.blend(id).points.iter().any(|it| it.1 == cue.clip)
            }
            None => true,
        };
        let cues = self
            .animset
            .cues
            .iter()
            .filter(|cue| is_played(cue) && (cue.end.is_some() || !is_window));
        if cues.clone().any(|cue| awaited.is(cue)) {
            return;
        }
        let (which, nearest) = match awaited {
            Awaited::Named(name) | Awaited::Heard(name) => {
                let names = cues.map(|cue| cue.name.as_str()).filter(|name| !name.is_empty());
                (quoted(name), self.faults.nearest(name, names))
            }
            Awaited::Flagged(flag) => (format!("with the flag {flag}"), None),
        };
        let clip = within.map(|it| {
            format!(" in {}, which this state plays", quoted(self.animset.name_of(it).as_str()))
        });
        let what = if is_window { "window" } else { "cue" };
        let message =
            format!("{} has no {what} {which}{}", self.creature, clip.unwrap_or_default());
        self.warn(place, "missing-cue", message, nearest);
    }
}
