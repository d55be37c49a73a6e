//! Selection: a depth-first search with backtracking, which enters and exits nothing.
//!
//! The search keeps its own stack, since `transitions` states can chain without limit. A rejected
//! state is not tried again, so the search never takes exponential time.

use super::actions::{Actions, Followed};
use super::evaluate::EventScope;
use super::state::ConditionId;
use super::{Machine, region_flag, weighted};
use crate::task::{Event, Status};
use crate::tree::asset::{Destination, Role, State, StateId, TransitionId, Trigger};
use crate::tree::file::Select;

/// A search gives up after this many steps. Only jumps back into states that are being searched get
/// here.
const MAX_STEPS: usize = 1 << 22;

/// A `weighted` state with more children than this draws the order of all the others at once, when
/// its first choice is rejected. Each single draw goes over every child that is left.
const MAX_DRAWN_SINGLY: usize = 32;

/// Where a selection leads.
#[derive(Debug, Clone, Copy)]
pub enum Move {
    Enter(Route),
    End(Status, Followed),
    CompleteLink(StateId, Status, Followed),
}

impl Move {
    pub fn end(status: Status) -> Self {
        Self::End(status, Followed::default())
    }

    #[inline]
    fn followed_mut(&mut self) -> &mut Followed {
        let (Self::Enter(Route { followed, .. })
        | Self::End(_, followed)
        | Self::CompleteLink(.., followed)) = self;
        followed
    }

    /// Returns the actions of this move, if the transition `by` makes it.
    #[inline]
    pub fn actions(mut self, by: Option<TransitionId>) -> Actions {
        Actions { transition: by, followed: *self.followed_mut() }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Route {
    pub leaf: StateId,
    /// The state that was asked for, or where a `transitions` state led.
    pub target: StateId,
    /// The target was asked for by `@root` or `@parent`.
    pub is_again: bool,
    /// The depth from which states are entered anew even if they are active.
    pub restart: usize,
    /// The original target, if a `transitions` state below that target has led to another state
    /// below it.
    pub aim: Option<StateId>,
    /// The index of the queued event that was required on the way to a `transitions` state.
    pub required: Option<u32>,
    pub followed: Followed,
}

/// Whether a selection may enter again an active state that has a cooldown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ActiveCooldowns {
    /// The selection would exit the state, and so start its cooldown.
    Hold,
    /// The caller may leave the state active.
    Ignored,
}

/// Memory that the selections of a world reuse.
#[derive(Default)]
pub struct Scratch {
    stack: Vec<Frame>,
    /// The children of each frame with their scores, in the order in which the children are tried.
    order: Vec<(StateId, f64)>,
    /// For each state, the number of the last selection that rejected the state.
    rejected: Vec<u64>,
    number: u64,
    weights: weighted::SumTree,
}

#[derive(Clone, Copy)]
struct Frame {
    choices: Choices,
    path: SearchPath,
}

#[derive(Clone, Copy)]
enum Choices {
    /// A target, and with `onwards` its later siblings.
    Targets {
        next: Option<StateId>,
        onwards: bool,
        is_again: bool,
    },
    /// The entries of `Scratch::order` from `next` on. The frame's own entries begin at `first`.
    Children {
        of: StateId,
        first: usize,
        next: usize,
    },
    Transitions {
        of: StateId,
        next: TransitionId,
    },
}

/// What the search has settled on the way to a frame.
#[derive(Clone, Copy)]
struct SearchPath {
    /// The route so far. Its leaf is not known yet.
    route: Route,
    /// The queued event that a state above has required.
    required: Option<usize>,
}

struct Search<'s> {
    machine: &'s Machine<'s>,
    event: Option<&'s Event>,
    cooldowns: ActiveCooldowns,
    scratch: &'s mut Scratch,
    steps: usize,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn select(&self, to: Destination, event: Option<&Event>) -> Option<Move> {
        if let Destination::State(target)
        | Destination::Again(target)
        | Destination::FirstFrom(target) = to
            && let state = self.state(target)
            && let Some(leaf) = state.static_leaf
            && (!state.summary.is_guarded
                || state.parent.is_none_or(|parent| self.is_active(parent)))
        {
            let (is_again, restart) =
                (matches!(to, Destination::Again(_)), self.restart_at(target));
            return Some(Move::Enter(Route {
                leaf,
                target,
                is_again,
                restart,
                ..Route::default()
            }));
        }
        self.search(to, event, ActiveCooldowns::Hold)
    }

    /// Returns the depth from which states are entered anew, since an active target is exited and
    /// entered.
    fn restart_at(&self, target: StateId) -> usize {
        if self.is_active(target) { self.state(target).depth() } else { usize::MAX }
    }

    #[inline(never)]
    pub(super) fn search(
        &self,
        to: Destination,
        event: Option<&Event>,
        cooldowns: ActiveCooldowns,
    ) -> Option<Move> {
        // A condition may update another tree, whose search then needs its own scratch memory.
        let spares = &self.tree.pool().common.scratches;
        let mut scratch = spares.borrow_mut().pop().unwrap_or_default();
        scratch.number += 1;
        if scratch.rejected.len() < self.asset.states.len() {
            scratch.rejected.resize(self.asset.states.len(), 0);
        }
        let found =
            Search { machine: self, event, cooldowns, scratch: &mut scratch, steps: 0 }.run(to);
        scratch.stack.clear();
        scratch.order.clear();
        spares.borrow_mut().push(scratch);
        found
    }

    /// Returns the state that a `tick` transition must not restart while that state is active.
    pub(super) fn aim_of(&self, route: &Route) -> StateId {
        let below = &self.state(route.leaf).lineage[self.state(route.target).depth() + 1..];
        let child = below.iter().find(|&&id| self.state(id).role == Role::Written);
        child.copied().filter(|_| route.is_again).unwrap_or(route.target)
    }
}

impl Search<'_> {
    fn run(&mut self, to: Destination) -> Option<Move> {
        let route = Route { restart: usize::MAX, ..Route::default() };
        let mut found = self.jump(to, None, SearchPath { route, required: None });
        while found.is_none() && !self.machine.tree.is_leaving() {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                self.machine.warn_of_endless_selection();
                return None;
            }
            let frame = self.scratch.stack.pop()?;
            found = self.try_next(frame);
        }
        if let Some(found) = found.as_mut().filter(|_| self.machine.asset.has_actions) {
            // The frames that are left are the way to the result.
            let followed = self.scratch.stack.iter().filter_map(|frame| {
                let Choices::Transitions { next, .. } = frame.choices else { return None };
                let required = frame.path.required.map(|at| self.machine.queued_event(at));
                Some((next - 1, required.or_else(|| self.event.cloned())))
            });
            *found.followed_mut() = self.machine.note_followed(followed);
        }
        found
    }

    /// Tries a frame's next choice, and leaves the frame on the stack if the frame may have more
    /// choices.
    fn try_next(&mut self, Frame { choices, mut path }: Frame) -> Option<Move> {
        let machine = self.machine;
        match choices {
            Choices::Targets { next, onwards, is_again } => {
                let target = next?;
                let next = machine.state(target).next.filter(|_| onwards);
                self.push(Choices::Targets { next, onwards, is_again }, path);
                let restart = path.route.restart.min(machine.restart_at(target));
                path.route = Route { leaf: target, target, is_again, restart, ..path.route };
                self.try_state(target, path)
            }
            Choices::Children { of, first, next } => {
                self.draw_next(machine.state(of).select, first, next);
                let Some(&(child, _)) = self.scratch.order.get(next) else {
                    self.scratch.order.truncate(first);
                    machine.explain_rejection(of, "no child can be selected");
                    self.scratch.rejected[of as usize] = self.scratch.number;
                    return None;
                };
                self.push(Choices::Children { of, first, next: next + 1 }, path);
                self.try_state(child, path)
            }
            Choices::Transitions { of, next } => {
                let ids = next..machine.state(of).transitions.end;
                let found = ids.clone().find(|&id| self.is_triggered(id, path));
                let to = found.map(|id| (id, machine.asset.transition(id).destination));
                let Some((id, to)) = to.filter(|(_, to)| *to != Destination::Stay) else {
                    machine.explain_rejection(of, "none of its transitions leads anywhere");
                    return None;
                };
                machine.trace_transition("followed", id);
                self.push(Choices::Transitions { of, next: id + 1 }, path);
                path.route.required = path.required.map(|at| at as u32);
                self.jump(to, Some(of), path)
            }
        }
    }

    fn push(&mut self, choices: Choices, path: SearchPath) {
        self.scratch.stack.push(Frame { choices, path });
    }

    /// `from` is the `transitions` state that jumps, whose own ancestors have passed their tests.
    fn jump(
        &mut self,
        to: Destination,
        from: Option<StateId>,
        mut path: SearchPath,
    ) -> Option<Move> {
        let machine = self.machine;
        let (target, onwards, is_again) = match to {
            Destination::State(target) => (target, false, false),
            Destination::Again(target) => (target, false, true),
            Destination::FirstFrom(target) => (target, true, false),
            Destination::End(status) => return Some(Move::end(status)),
            Destination::CompleteLink(link, status) => {
                return machine.can_complete(link).then_some(Move::CompleteLink(
                    link,
                    status,
                    Followed::default(),
                ));
            }
            Destination::Stay | Destination::Missing => return None,
        };
        let state = machine.state(target);
        self.steps += state.depth();
        for &id in &state.lineage[..state.depth()] {
            let ancestor = machine.state(id);
            self.test_active_cooldown(id, path)?;
            if machine.is_active(id)
                || from.is_some_and(|from| (id + 1..ancestor.end).contains(&from))
            {
                continue;
            }
            if ancestor.select == Select::Transitions {
                machine.explain_rejection(id, "it is never entered, so nothing below it is");
                return None;
            }
            self.test(id, &mut path)?;
        }
        self.push(Choices::Targets { next: Some(target), onwards, is_again }, path);
        None
    }

    fn try_state(&mut self, id: StateId, mut path: SearchPath) -> Option<Move> {
        let (state, number) = (self.machine.state(id), self.scratch.number);
        if self.scratch.rejected[id as usize] == number {
            self.machine.explain_rejection(id, "this selection has tried it already");
            return None;
        }
        let passed = self.test(id, &mut path);
        if passed.is_none() || state.select == Select::Transitions {
            self.scratch.rejected[id as usize] = number;
        }
        passed?;
        if state.select == Select::Transitions {
            self.push(Choices::Transitions { of: id, next: state.transitions.start }, path);
        } else if state.select == Select::Enter || state.children.is_empty() {
            return Some(Move::Enter(Route { leaf: id, aim: self.outer_aim(id), ..path.route }));
        } else {
            let first = self.scratch.order.len();
            self.order_children(state, path);
            self.push(Choices::Children { of: id, first, next: first }, path);
        }
        None
    }

    /// Among the jumps that came to a `transitions` state, returns the first target that contains
    /// `leaf`.
    fn outer_aim(&self, leaf: StateId) -> Option<StateId> {
        self.scratch.stack.iter().find_map(|frame| {
            let Choices::Transitions { of, .. } = frame.choices else { return None };
            let aim = self.machine.aim_of(&Route { leaf: of, ..frame.path.route });
            (aim != of && (aim..self.machine.state(aim).end).contains(&leaf)).then_some(aim)
        })
    }

    /// Tests a state's required event, its cooldown, its enter condition and its limit on members.
    fn test(&self, id: StateId, path: &mut SearchPath) -> Option<()> {
        let (machine, state) = (self.machine, self.machine.state(id));
        let reject = |reason| {
            machine.explain_rejection(id, reason);
            None
        };
        if state.select == Select::None {
            return reject("it is disabled, or has select = \"none\"");
        }
        if let Some(tag) = state.required_event
            && !self.with_scope(*path, |scope| scope.hears(tag))
        {
            let is_selecting = self.event.is_some_and(|event| event.tag.matches(tag));
            path.required = machine.find_event(tag).filter(|_| !is_selecting);
            if path.required.is_none() && !is_selecting {
                return reject("its required event has not come");
            }
            // Once the event has gone, this selection may turn out otherwise.
            machine.mark_region(region_flag::POLLING, true);
        }
        if state.cooldown.is_some_and(|cooldown| machine.now < machine.time(cooldown.word)) {
            machine.mark_region(region_flag::POLLING, true);
            return reject("its cooldown is not over");
        }
        self.test_active_cooldown(id, *path)?;
        let holds = state.enter_if.as_ref().is_none_or(|condition| {
            self.with_scope(*path, |scope| machine.holds(condition, scope, ConditionId::Enter(id)))
        });
        (holds && state.limit.as_ref().is_none_or(|limit| machine.has_place(id, limit)))
            .then_some(())
    }

    /// Rejects a state with a cooldown that the selection would exit and enter again.
    fn test_active_cooldown(&self, id: StateId, path: SearchPath) -> Option<()> {
        let (machine, state) = (self.machine, self.machine.state(id));
        let is_rejected = state.cooldown.is_some()
            && self.cooldowns == ActiveCooldowns::Hold
            && state.depth() >= path.route.restart
            && machine.is_active(id);
        if is_rejected {
            machine.explain_rejection(id, "leaving it would start its cooldown");
        }
        (!is_rejected).then_some(())
    }

    fn is_triggered(&self, id: TransitionId, path: SearchPath) -> bool {
        self.with_scope(path, |scope| {
            let is_triggered = match self.machine.asset.transition(id).trigger {
                Trigger::Event(tag) => scope.hears(tag),
                trigger => trigger == Trigger::Tick,
            };
            is_triggered && self.machine.condition_holds(id, scope)
        })
    }

    fn with_scope<R>(&self, path: SearchPath, work: impl FnOnce(EventScope<'_>) -> R) -> R {
        let required = path.required.map(|at| self.machine.queued_event(at));
        work(EventScope::selecting(required.as_ref().or(self.event), path.route.restart))
    }

    /// Appends the children to `order`, in the order in which they are tried.
    fn order_children(&mut self, state: &State, path: SearchPath) {
        let (machine, first) = (self.machine, self.scratch.order.len());
        let is_scored = matches!(state.select, Select::Utility | Select::Weighted);
        let count = if state.select == Select::Sequence { 1 } else { state.children.len() };
        self.steps += count;
        for &child in &state.children[..count] {
            let score = if is_scored { self.score(child, path) } else { 0.0 };
            if state.select != Select::Weighted || score > 0.0 {
                self.scratch.order.push((child, score));
            }
        }
        let order = &mut self.scratch.order[first..];
        match state.select {
            Select::Utility => {
                order.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)))
            }
            Select::History => {
                let last = state.history.map_or(0, |at| machine.word(at).get());
                if let Some(at) = order.iter().position(|child| u64::from(child.0) + 1 == last) {
                    order[..=at].rotate_right(1);
                }
            }
            _ => {}
        }
    }

    /// Draws one of the remaining children, and moves that child to the index `next`.
    fn draw_next(&mut self, select: Select, first: usize, next: usize) {
        let Scratch { order, weights, .. } = &mut *self.scratch;
        let (machine, is_long) = (self.machine, order.len() - first > MAX_DRAWN_SINGLY);
        let rest = &mut order[next..];
        let drawn = match select {
            _ if rest.len() < 2 => return,
            Select::Random => machine.draw(|random| random.below(rest.len() as u64)) as usize,
            Select::Weighted if is_long && next > first => {
                if next == first + 1 {
                    self.steps += rest.len();
                    machine.draw(|random| weights.shuffle(rest, random));
                }
                return;
            }
            Select::Weighted => machine.draw(|random| weighted::draw(rest, random)),
            _ => return,
        };
        machine.mark_region(region_flag::POLLING, true);
        rest.swap(0, drawn);
    }

    /// A link with no score of its own has the score of its contents.
    fn score(&self, id: StateId, path: SearchPath) -> f64 {
        let (machine, mut weight) = (self.machine, 1.0);
        let contents = (id..machine.state(id).end).map(|id| machine.state(id));
        let scored = contents.take_while(|state| state.canonical == id).find_map(|state| {
            weight *= state.weight;
            state.score.as_ref()
        });
        let value =
            scored.and_then(|score| self.with_scope(path, |it| machine.value_of(score, it)));
        let score = value.and_then(|value| value.as_float()).unwrap_or(0.0) * weight;
        // Adding 0 turns -0 into 0, so that the two zeros tie.
        let score = if score.is_nan() { 0.0 } else { score.clamp(f64::MIN, f64::MAX) + 0.0 };
        if let Some(mut record) = machine.tree.trace("score") {
            record.text("state", machine.state(id).label()).number("score", score);
        }
        score
    }
}
