//! One tree in a world of its own, frame by frame, with a script in place of the game.

mod game;
mod input;
mod script;
pub mod values;

pub use game::{Assets, Game, is_stand_in};
pub use input::{Input, variable, with_hint};
pub use script::Script;

use anyhow::{Result, ensure};
use input::{Action, context_object};
use karakuri_core::host::nodes;
use karakuri_core::host::task::Request;
use karakuri_core::host::tree::{Reference, Tree};
use karakuri_core::host::{Instance, Key, LogLevel, TraceScope, TraceSink, User};
use karakuri_core::host::{World, WorldOptions};
use script::{Answers, Instruction};
use std::cell::RefCell;
use std::ffi::CStr;
use std::rc::Rc;
use std::sync::Arc;

/// What one frame has brought.
#[derive(Default)]
pub struct Frame {
    /// The lines of the trace.
    pub lines: Vec<String>,
    /// Which of the lines the inputs have written.
    pub echoes: Vec<usize>,
    pub warnings: Vec<String>,
}

pub struct Play {
    world: Rc<World>,
    tree: Key,
    script: Arc<Script>,
    heard: Rc<RefCell<Frame>>,
    dt: f64,
    seed: u64,
    /// The frame that the next step plays.
    frame: u64,
}

/// A moment of a run, to which the run can go back.
pub(crate) struct Checkpoint {
    snapshot: Key,
    answers: Answers,
    frame: u64,
}

pub fn check_rate(hz: f64) -> Result<f64> {
    ensure!((0.001..=1e6).contains(&hz), "a frame rate must be from 0.001 to 1000000");
    Ok(hz)
}

impl Play {
    pub fn new(assets: &Assets, hz: f64, seed: u64) -> Result<Self> {
        let heard = Rc::new(RefCell::new(Frame::default()));
        let (for_log, for_trace) = (heard.clone(), heard.clone());
        let log = move |level, text: &CStr| {
            if level == LogLevel::Warning {
                for_log.borrow_mut().warnings.push(text.to_string_lossy().into());
            }
        };
        let trace =
            move |line: &CStr| for_trace.borrow_mut().lines.push(line.to_string_lossy().into());
        let world = World::new(WorldOptions { seed, log: Some(Box::new(log)), ..<_>::default() })?;
        let tree = world.guard(|| {
            world.start_trace(TraceScope::All, TraceSink::Callback(Rc::new(trace)))?;
            create_character(&world, assets)
        })?;
        let script = assets.game.script.clone();
        Ok(Self { world, tree, script, heard, dt: 1.0 / hz, seed, frame: 0 })
    }

    pub fn tree(&self) -> Instance<'_, Tree> {
        self.world.trees.get(self.tree).expect("nothing destroys the tree of a run")
    }

    pub(crate) fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    pub(crate) fn checkpoint(&self) -> Result<Checkpoint> {
        let snapshot = self.world.guard(|| self.world.create_snapshot())?;
        Ok(Checkpoint { snapshot, answers: self.script.answers().clone(), frame: self.frame })
    }

    pub(crate) fn retake(&self, checkpoint: &mut Checkpoint) -> Result<()> {
        self.world.guard(|| self.world.retake_snapshot(checkpoint.snapshot))?;
        (checkpoint.answers, checkpoint.frame) = (self.script.answers().clone(), self.frame);
        Ok(())
    }

    pub(crate) fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.world.guard(|| self.world.restore_snapshot(checkpoint.snapshot))?;
        self.script.answers().clone_from(&checkpoint.answers);
        self.frame = checkpoint.frame;
        self.heard.take();
        Ok(())
    }

    pub fn next_frame(&self) -> u64 {
        self.frame
    }

    /// Makes the inputs, and then the start or the next tick.
    pub fn step<'i>(&mut self, inputs: impl Iterator<Item = &'i Input> + Clone) -> Result<Frame> {
        self.world.guard(|| {
            if self.frame > 0 {
                inputs.for_each(|input| self.make(input));
                return self.world.update(self.dt);
            }
            // A tree that has not started would ignore all but writes.
            let is_write =
                |it: &&Input| matches!(it.action, Action::Write { .. } | Action::Script(_));
            inputs.clone().filter(is_write).for_each(|input| self.make(input));
            let started = self.tree().start(self.seed)?;
            inputs.filter(|it| !is_write(it)).for_each(|input| self.make(input));
            Ok(started)
        })?;
        self.script.end_frame();
        let mut frame = self.heard.take();
        frame.lines.iter_mut().for_each(|line| stamp(line, self.frame));
        self.frame += 1;
        Ok(frame)
    }

    /// Stops the trace, and returns the lines that say where the run has ended.
    pub fn end_trace(&self) -> Vec<String> {
        self.world.runtime.call(|| self.world.stop_trace());
        self.heard.take().lines
    }

    fn make(&self, input: &Input) {
        input.texts.iter().for_each(|text| self.world.trees.learn_text(text));
        let (tree, before) = (self.tree(), self.heard.borrow().lines.len());
        let made = match &input.action {
            Action::Send(event, keep) => tree.send(event.clone(), *keep),
            Action::Write { is_parameter, name, value } => {
                tree.set_variable(*is_parameter, name, value.clone())
            }
            Action::Request(target) => {
                tree.request(Request { target, priority: <_>::default(), fallback: <_>::default() })
            }
            Action::Broadcast(delegate) => tree.broadcast(delegate),
            Action::Script(instructions) => {
                return instructions.iter().for_each(|it| self.script.follow(it.clone()));
            }
        };
        let mut heard = self.heard.borrow_mut();
        let after = heard.lines.len();
        heard.echoes.extend(before..after);
        heard.warnings.extend(made.err().map(|why| format!("an input was refused: {why}")));
    }
}

/// Creates the tree, and gives it stand-ins for everything that its schema promises.
fn create_character(world: &World, assets: &Assets) -> karakuri_core::host::Result<Key> {
    let tree = world.trees.create_tree(Reference::to(assets.tree.clone()), None, User::NULL)?;
    let tree = tree.expect("a new world is not closing");
    assets.game.script.clear();
    for (at, context) in assets.game.schema.contexts().iter().enumerate() {
        tree.set_context(context.name.as_str(), context_object(at))?;
        for port in &context.properties {
            assets.game.script.follow(Instruction::Property(at, port.name.id(), port.initial()));
        }
    }
    // No stand-in looks at its external data, but a start needs the data to be there.
    for name in assets.tree.external_names() {
        tree.set_external(name.as_str(), 1)?;
    }
    if let Some(animset) = &assets.animset {
        nodes::set_puppet(tree, "", world.puppets.create_puppet(animset, User::NULL)?);
    }
    Ok(tree.key())
}

/// A world counts what is done between two updates to the first. A run counts it to the frame that
/// it is meant for, and gives the trace's first line a frame too.
fn stamp(line: &mut String, frame: u64) {
    let old = line.strip_prefix(r#"{"frame":"#).and(line.find(',')).unwrap_or(0);
    line.replace_range(..=old, &format!(r#"{{"frame":{frame},"#));
}
