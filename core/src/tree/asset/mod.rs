//! The flat, immutable tree that instances share. Links are expanded, every name is resolved,
//! and each thing that changes has its place in an instance's words.

mod paths;
mod summary;

pub use paths::TARGET_WORDS;
pub(super) use paths::{Mount, Paths, destination};
pub(super) use summary::{Along, FastPath, Question, Turn};

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::file::{Select, Source, StateType};
use super::overrides::Derivation;
use super::schema::Schema;
use crate::base::name::{Name, NameId};
use crate::base::time::Flicks;
use crate::expression::{Expr, Expression, Op};
use crate::task::{NodeKind, NodeType, Port, Priority, Status, TaskFlags};
use crate::text::Place;
use crate::value::{Tag, Type, Value};

/// States are numbered depth first, region by region, so a state's descendants follow it.
pub use crate::expression::StateId;
pub use crate::expression::{CallId, TaskId, VariableId};
pub type TransitionId = u32;
/// 0 is the tree itself, and each other is a parallel tree.
pub type RegionId = u32;
/// An index into an instance's words.
pub type Word = u32;

/// The words with which every instance begins. `run` gives them their meaning.
pub(super) const HEADER_WORDS: Word = 4;

pub struct TreeAsset {
    pub schema: Arc<Schema>,
    pub states: Vec<State>,
    pub tasks: Vec<Task>,
    pub transitions: Vec<Transition>,
    pub calls: Vec<Call>,
    /// The file's parameters, and the variables of every file.
    pub variables: Vec<Variable>,
    pub regions: Vec<Region>,
    /// The host's data that the nodes use: the schema's contexts, then external data.
    pub supplies: Vec<Supply>,
    pub delegates: Vec<Name>,
    /// Every name and tag that the files spell.
    pub texts: BTreeMap<NameId, Name>,
    /// What an instance's memory holds when it is created.
    pub(super) words: Vec<u64>,
    pub(super) boxed: Vec<Value>,
    /// The words that each start clears: cooldowns, history and the data of conditions.
    pub(super) memories: Range<Word>,
    /// By kind (true for a parameter) and name.
    pub(super) variables_by_name: BTreeMap<(bool, NameId), VariableId>,
    pub(super) paths: Paths,
    /// The schema forbids scheduled ticks.
    pub(super) never_sleeps: bool,
    pub(super) source: Arc<Source>,
    pub(super) derivation: Derivation,
    /// Threads race to fill it, since none may park.
    pub(super) index: once_cell::race::OnceBox<super::matching::Index>,
}

/// A tree that has an active path of its own.
#[derive(Debug)]
pub struct Region {
    /// The state of the global nodes if there are any, else the root.
    pub top: StateId,
    pub root: StateId,
    /// The task that runs it.
    pub task: Option<TaskId>,
    /// Its flags, and its active leaf plus one. The next word is the time of its last tick.
    pub(super) word: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Written in a file, and reported by traces.
    Written,
    /// The root of a tree or of a link's contents.
    Root,
    /// Holds a file's evaluators and global tasks, above its root.
    Globals,
}

#[derive(Debug)]
pub struct State {
    pub path: Name,
    pub place: Place,
    /// Its former paths, as its file writes them.
    pub(super) formerly: Vec<Box<str>>,
    pub role: Role,
    pub ty: StateType,
    pub select: Select,
    pub region: RegionId,
    pub parent: Option<StateId>,
    /// The state that its path names: itself, or for the top of a link the linking state.
    pub face: StateId,
    /// The nearest linking state above it.
    pub link: Option<StateId>,
    pub children: Vec<StateId>,
    pub next: Option<StateId>,
    /// One past its last descendant.
    pub end: StateId,
    /// From the top of its region down to itself.
    pub lineage: Box<[StateId]>,
    pub enter_if: Option<Box<Expression>>,
    pub required_event: Option<NameId>,
    pub cooldown: Option<Cooldown>,
    pub score: Option<Box<Expression>>,
    pub weight: f64,
    pub completes_on_all: bool,
    pub is_final: bool,
    /// 0 if it has no tick rate of its own.
    pub tick_every: Flicks,
    pub tasks: Range<TaskId>,
    /// By rank.
    pub transitions: Range<TransitionId>,
    /// Its conditions that are told of its enter and exit.
    pub caching: Vec<CallId>,
    /// How many of those it has entered.
    pub(super) cached: Word,
    /// The same in two assets that are linked from one source, unless an override lies between.
    pub(super) origin: u64,
    /// When it was entered.
    pub(super) entered: Word,
    /// Its `Completion`, if it can complete.
    pub(super) completion: Option<Word>,
    /// The child that history remembers plus one, or 0.
    pub(super) history: Option<Word>,
    pub(super) mount: u32,
    /// The leaf that selecting it gives whatever happens, if there is one.
    pub(super) sure_leaf: Option<StateId>,
    pub(super) along: Along,
    pub(super) fast_path: Option<FastPath>,
    /// While it is the leaf: the `tick` transitions by rank, if testing their conditions is all that
    /// a quiet tick does after its tasks.
    pub(super) watches: Option<Box<[TransitionId]>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Cooldown {
    pub length: Flicks,
    /// When it is over.
    pub(super) word: Word,
}

/// Where a value lives: in an instance's words if its type fits them, else in its boxed values.
#[derive(Debug, Clone)]
pub struct Slot {
    pub ty: Type,
    pub(super) at: u32,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    pub place: Place,
    pub is_parameter: bool,
    pub(super) formerly: Vec<Box<str>>,
    pub slot: Slot,
    pub initial: Value,
}

#[derive(Debug)]
pub struct Supply {
    pub name: Name,
    pub is_context: bool,
    /// A start is refused without it.
    pub required: bool,
    pub(super) word: Word,
}

/// One use of a task or an evaluator.
#[derive(Debug)]
pub struct Task {
    pub name: Name,
    pub place: Place,
    pub state: StateId,
    pub node: Arc<NodeType>,
    pub action: Action,
    pub enabled: bool,
    /// The node's, with what the file overrides.
    pub flags: TaskFlags,
    pub inputs: Box<[Input]>,
    pub outputs: Box<[Slot]>,
    /// Outputs that go to variables when it finishes.
    pub copies: Box<[(usize, VariableId)]>,
    /// Its node's delegates, as `name.delegate`.
    pub delegates: Box<[NameId]>,
    pub(super) has_bindings: bool,
    /// Its `Run`. The next word is when it asked to be ticked, and the one after that its last
    /// tick, which only a task that does not tick every time has.
    pub(super) word: Word,
    pub(super) data: Range<Word>,
}

#[derive(Debug)]
pub enum Input {
    Literal(Value),
    /// A host's node reads the value kept in the slot; a built-in task evaluates when it acts.
    Bound(Box<Expression>, Option<Slot>),
    Reference(VariableId),
}

/// What a task does. See `builtin` for the inputs of each.
#[derive(Debug)]
pub enum Action {
    /// Calls the node's code.
    Call,
    Wait,
    Finish(Status),
    Log(Moment),
    Set(Moment),
    /// The payload's fields follow the declared inputs.
    Send {
        moment: Moment,
        tag: Tag,
        fields: Box<[NameId]>,
    },
    WaitEvent(NameId),
    Parallel(RegionId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Enter,
    Exit,
}

/// One place where an expression calls a condition, consideration or function.
#[derive(Debug)]
pub struct Call {
    pub node: Arc<NodeType>,
    pub state: StateId,
    pub arguments: Box<[Expr]>,
    pub place: Place,
    pub(super) data: Range<Word>,
}

#[derive(Debug)]
pub struct Transition {
    pub place: Place,
    pub owner: StateId,
    /// Where it stands in its state's list in the file.
    pub position: u32,
    pub trigger: Trigger,
    pub condition: Option<Box<Expression>>,
    /// The target as it is written.
    pub to: Name,
    pub destination: Destination,
    pub priority: Priority,
    pub consumes: bool,
    pub reenters: bool,
    pub delay: Option<Delay>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Succeeded,
    Failed,
    Completed,
    Tick,
    Event(NameId),
    Delegate(NameId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    State(StateId),
    /// `@root` or `@parent`.
    Again(StateId),
    /// The first of this state and its later siblings that can be selected.
    FirstFrom(StateId),
    /// Ends the region.
    End(Status),
    CompleteLink(StateId, Status),
    /// `@none`.
    Stay,
    /// A sibling or parent that does not exist. It can never be selected.
    Missing,
}

#[derive(Debug, Clone, Copy)]
pub struct Delay {
    pub length: Flicks,
    pub variance: Flicks,
    pub holds: bool,
    /// When it expires, or 0. For a completion, the next word is the status.
    pub(super) word: Word,
}

impl TreeAsset {
    #[inline]
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id as usize]
    }

    #[inline]
    pub fn task(&self, id: TaskId) -> &Task {
        &self.tasks[id as usize]
    }

    #[inline]
    pub fn transition(&self, id: TransitionId) -> &Transition {
        &self.transitions[id as usize]
    }

    #[inline]
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id as usize]
    }

    /// The state at a whole path. The empty path is the root.
    pub fn find_state(&self, path: &str) -> Option<StateId> {
        self.paths.find(0, path)
    }

    pub fn find_variable(&self, is_parameter: bool, name: NameId) -> Option<VariableId> {
        self.variables_by_name.get(&(is_parameter, name)).copied()
    }

    pub fn text(&self, name: NameId) -> Option<&Name> {
        self.texts.get(&name)
    }

    pub(super) fn destination(&self, from: StateId, target: &str) -> Option<Destination> {
        destination(&self.states, &self.regions, &self.paths, from, target)
    }
}

impl State {
    /// How many states stand above it in its region.
    #[inline]
    pub fn depth(&self) -> usize {
        self.lineage.len() - 1
    }

    /// Its path for a message.
    pub fn label(&self) -> &str {
        if self.path.as_str().is_empty() { "@root" } else { self.path.as_str() }
    }

    /// Whether selecting it tests anything before its selection applies.
    pub(super) fn has_tests(&self) -> bool {
        self.enter_if.is_some() || self.required_event.is_some() || self.cooldown.is_some()
    }
}

impl Task {
    pub(super) fn keeps_last_tick(&self) -> bool {
        matches!(self.action, Action::Call) && !self.ticks_every_time()
    }

    pub(super) fn bound_inputs(&self) -> impl Iterator<Item = (&Port, &Slot)> {
        self.node.inputs.iter().zip(&self.inputs).filter_map(|(port, input)| match input {
            Input::Bound(_, slot) => Some((port, slot.as_ref()?)),
            _ => None,
        })
    }

    #[inline]
    pub(super) fn ticks_every_time(&self) -> bool {
        self.flags.ticks && !self.flags.ticks_only_on_events
    }
}

impl Expression {
    /// The commonest condition of all is one question to the host, with no arguments.
    #[inline]
    pub(super) fn as_question<'a>(&self, calls: &'a [Call]) -> Option<(CallId, &'a Call)> {
        let Op::Call(id) = self.root.op else { return None };
        let call = calls.get(id as usize)?;
        (call.arguments.is_empty() && call.node.kind == NodeKind::Condition).then_some((id, call))
    }
}

impl Trigger {
    pub fn is_completion(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Completed)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Completed => "completed",
            Self::Tick => "tick",
            Self::Event(_) => "event",
            Self::Delegate(_) => "delegate",
        }
    }
}
