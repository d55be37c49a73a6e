//! Makes a search's moves on the real runtime, and reports what the tree did and read.

use super::situation::{Record, Situation, hash_of};
use crate::model::{Model, Reads, Stimulus};
use crate::play::{Assets, Checkpoint, Input, Play};
use crate::{HZ, ScenarioStep};
use anyhow::Result;
use karakuri_core::host::value::Value;
use serde_json::Value as Json;
use std::collections::BTreeSet;

/// The index of each choice's value.
pub type Values = Vec<u8>;

/// Sets some choices, gives one stimulus, and runs some frames.
#[derive(Clone)]
pub struct Move {
    pub values: Values,
    pub stimulus: Stimulus,
    pub frames: u64,
}

/// What happened in one frame.
#[derive(Default)]
pub struct Effect {
    pub entered: Vec<usize>,
    pub left: Vec<usize>,
    /// Whether the situation may have changed.
    pub has_changed: bool,
    /// Whether the tree looked at any transition.
    pub has_ticked: bool,
    /// A hash of which transitions were refused.
    pub refusals: u64,
    /// The choices that the frame has read, in order.
    pub reads: Vec<usize>,
    /// The probes that are true at the end of the frame.
    pub true_probes: Vec<usize>,
}

pub struct Runner<'a> {
    model: &'a Model<'a>,
    play: Play,
    unstarted: Checkpoint,
    saved: (Checkpoint, Situation, Option<Values>),
    pub situation: Situation,
    /// The values that the game has set, or `None` before the start.
    values: Option<Values>,
    pub steps: u64,
    pub reached_groups: BTreeSet<usize>,
    pub taken_transitions: BTreeSet<u32>,
}

/// What a scenario writes for a move that follows the values `before`.
pub fn to_step(model: &Model, before: Option<&Values>, next: &Move, frame: u64) -> ScenarioStep {
    let mut step = ScenarioStep { frame, ..ScenarioStep::default() };
    let chosen = |at: usize| {
        let choice = model.choices[at].as_ref()?;
        Some((choice, (choice.name.clone(), choice.values[usize::from(next.values[at])].clone())))
    };
    for (at, &value) in next.values.iter().enumerate() {
        let is_unset = || model.choices[at].as_ref().is_some_and(|it| it.needs_setting);
        if before.map_or_else(|| value != 0 || is_unset(), |before| before[at] != value) {
            step.set.extend(chosen(at).filter(|it| !it.0.is_field).map(|it| it.1));
        }
    }
    match &next.stimulus {
        Stimulus::Nothing => {}
        Stimulus::Send(tag) => {
            let fields = model.fields[tag].iter().filter_map(|&at| Some(chosen(at)?.1));
            step.send = Some((tag.clone(), fields.collect()));
        }
        Stimulus::Broadcast(delegate) => step.broadcast = Some(delegate.clone()),
        Stimulus::Finish(task, is_success) => {
            let status = if *is_success { "succeeded" } else { "failed" };
            step.finish = Some((task.clone(), status));
        }
    }
    step
}

impl<'a> Runner<'a> {
    pub fn new(assets: &Assets, model: &'a Model<'a>) -> Result<Self> {
        let play = Play::new(assets, HZ, 0)?;
        let (unstarted, saved) = (play.checkpoint()?, (play.checkpoint()?, <_>::default(), None));
        let (situation, values, steps, reached_groups, taken_transitions) = Default::default();
        Ok(Self {
            model,
            play,
            unstarted,
            saved,
            situation,
            values,
            steps,
            reached_groups,
            taken_transitions,
        })
    }

    /// Goes back to before the start, and makes these moves. Returns the last frame's effect.
    pub fn replay(&mut self, seed: u64, moves: &[Move]) -> Result<Effect> {
        self.play.restore(&self.unstarted)?;
        self.play.set_seed(seed);
        (self.situation, self.values) = Default::default();
        let mut effect = Effect::default();
        for next in moves {
            effect = self.begin(next)?;
            for _ in 1..next.frames {
                effect = self.idle()?;
            }
        }
        Ok(effect)
    }

    pub fn save(&mut self) -> Result<()> {
        self.play.retake(&mut self.saved.0)?;
        (self.saved.1, self.saved.2) = (self.situation.clone(), self.values.clone());
        Ok(())
    }

    pub fn restore(&mut self) -> Result<()> {
        (self.situation, self.values) = (self.saved.1.clone(), self.saved.2.clone());
        // A restore costs about as much as this many records.
        self.steps += 4;
        self.play.restore(&self.saved.0)
    }

    /// The frame that was played last.
    pub fn frame(&self) -> u64 {
        self.play.next_frame().saturating_sub(1)
    }

    /// Plays the first frame of a move.
    pub fn begin(&mut self, next: &Move) -> Result<Effect> {
        let (tree, step) = (self.model.tree, to_step(self.model, self.values.as_ref(), next, 0));
        self.values = Some(next.values.clone());
        let sets = step.sets().map(|(name, value)| Input::set(tree, name, &value));
        let send = step
            .send
            .iter()
            .map(|(tag, fields)| Input::send(tag, &Json::Object(fields.clone()), 0));
        let broadcast = step.broadcast.iter().map(|delegate| Input::broadcast(tree, delegate));
        self.play(&sets.chain(send).chain(broadcast).collect::<Result<Vec<_>>>()?)
    }

    pub fn idle(&mut self) -> Result<Effect> {
        self.play(&[])
    }

    fn play(&mut self, inputs: &[Input]) -> Result<Effect> {
        let (model, frame) = (self.model, self.play.next_frame());
        let lines = self.play.step(inputs.iter())?.lines;
        self.steps += 1 + lines.len() as u64;
        let mut effect = Effect::default();
        for line in &lines {
            // Only records that say nothing of the situation have fields of other types.
            let Ok(record) = serde_json::from_str::<Record>(line) else { continue };
            let group = model.group_by_label.get(&*record.state).copied();
            let transition = group.and_then(|it| model.transition_by_place[it].get(&*record.place));
            self.situation.note(model, frame, &record, (group, transition.copied()));
            self.note(&record, group, transition.copied(), &mut effect);
        }
        effect.has_changed |= self.situation.end_frame(frame);
        effect.read(model, &model.probe_reads);
        if !self.situation.has_ended {
            let is_true = |probe: &usize| self.play.tree().probe(*probe);
            effect.true_probes.extend((0..model.tree.probes.len()).filter(is_true));
        }
        Ok(effect)
    }

    fn note(
        &mut self,
        record: &Record,
        group: Option<usize>,
        transition: Option<u32>,
        effect: &mut Effect,
    ) {
        let (model, kind) = (self.model, &*record.kind);
        effect.has_changed |=
            !matches!(kind, "passed" | "rejected" | "score" | "blocking" | "looped");
        if let Some(id) = transition {
            effect.has_ticked = true;
            effect.read(model, &model.transition_reads[id as usize]);
            // Taking an event is all that a transition to `@none` does.
            let stays = kind == "taken" && record.to.eq_ignore_ascii_case("@none");
            if stays || matches!(kind, "transition" | "handled" | "blocking" | "followed") {
                self.taken_transitions.insert(id);
            }
            if kind == "passed" {
                effect.refusals = hash_of((effect.refusals, id));
            }
        }
        let Some(group) = group.or((kind == "status").then_some(0)) else { return };
        if matches!(kind, "status" | "enter" | "followed" | "rejected" | "score") {
            effect.read(model, &model.groups[group].selection);
        }
        if matches!(kind, "status" | "enter" | "exit" | "task" | "transition" | "taken" | "handled")
        {
            effect.read(model, &model.groups[group].tasks);
        }
        // A junction is passed through, and never entered.
        if matches!(kind, "status" | "enter" | "followed") {
            self.reached_groups.insert(group);
        }
        effect.entered.extend((kind == "enter").then_some(group));
        effect.left.extend((kind == "exit").then_some(group));
    }

    /// A number that is the same whenever the tree is in the same situation.
    pub fn key(&self) -> u64 {
        let (tree, mut words) = (self.play.tree(), Vec::new());
        for tracked in self.model.tracked.iter().filter(|_| !self.situation.has_ended) {
            let variable = self.model.tree.variable(tracked.id);
            let Ok(value) = tree.variable(variable.is_parameter, variable.name.as_str()) else {
                continue;
            };
            let (low, high) = tracked.range.clone().into_inner();
            let value =
                value.as_float().map_or(value, |number| Value::Float(number.clamp(low, high)));
            value.to_words(&mut |word| words.push(word));
        }
        hash_of((self.situation.key(), words))
    }
}

impl Effect {
    pub fn read(&mut self, model: &Model, reads: &Reads) {
        for &source in &reads.sources {
            if model.choices[source].is_some() && !self.reads.contains(&source) {
                self.reads.push(source);
            }
        }
    }
}
