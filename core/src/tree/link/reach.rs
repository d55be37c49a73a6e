//! Warns of the states that no selection and no transition can lead to.

use super::Linker;
use crate::text::quoted;
use crate::tree::asset::{Action, Destination, Role, StateId};
use crate::tree::file::Select;

#[derive(Clone, Copy)]
enum Step {
    /// The state may be the target of a selection.
    Select,
    /// The state may be active, or may be a `transitions` state that is tried.
    Reach,
    /// The state and each of its later siblings may be a target.
    SelectOnwards,
}

impl Linker<'_> {
    pub fn warn_of_unreachable_states(&self) {
        let seen = self.walk();
        for (id, state) in self.tables.states.iter().enumerate() {
            let is_reached = |id: usize| seen[id][Step::Reach as usize];
            let is_first_lost = state.parent.is_some_and(|parent| is_reached(parent as usize));
            // A state with `select = "none"` is unreachable on purpose.
            if state.role == Role::Written
                && is_first_lost
                && !is_reached(id)
                && state.select != Select::None
            {
                let path = quoted(self.origins[id].source.map_or("", |source| &source.path));
                let message = format!("no selection and no transition leads to {path}");
                self.faults.warning(&state.place, "unreachable-state", message);
            }
        }
    }

    fn walk(&self) -> Vec<[bool; 3]> {
        let mut seen = vec![[false; 3]; self.tables.states.len()];
        let mut to_do = vec![(0, Step::Select)];
        while let Some((id, step)) = to_do.pop() {
            let state = self.state(id);
            if std::mem::replace(&mut seen[id as usize][step as usize], true) {
                continue;
            }
            match step {
                Step::SelectOnwards => {
                    to_do.push((id, Step::Select));
                    let later = state.next.filter(|_| state.static_leaf.is_none());
                    to_do.extend(later.map(|next| (next, Step::SelectOnwards)));
                }
                _ if state.select == Select::None => {}
                Step::Select => {
                    to_do.push((id, Step::Reach));
                    let children = state.children.iter().copied();
                    match state.select {
                        Select::Enter | Select::Transitions => {}
                        Select::InOrder | Select::History => {
                            to_do.extend(children.take(1).map(|id| (id, Step::SelectOnwards)));
                        }
                        _ => to_do.extend(children.map(|child| (child, Step::Select))),
                    }
                }
                Step::Reach => self.follow_from(id, &mut to_do),
            }
        }
        seen
    }

    fn follow_from(&self, id: StateId, to_do: &mut Vec<(StateId, Step)>) {
        let state = self.state(id);
        to_do.extend(state.parent.map(|parent| (parent, Step::Reach)));
        if state.parent.is_some_and(|parent| self.state(parent).select == Select::Sequence) {
            to_do.extend(state.next.map(|next| (next, Step::Select)));
        }
        for task in state.tasks.clone() {
            if let Action::Parallel(region) = self.tables.tasks[task as usize].action {
                to_do.push((self.tables.regions[region as usize].top, Step::Select));
            }
        }
        for transition in state.transitions.clone() {
            match self.tables.transitions[transition as usize].destination {
                Destination::State(to) | Destination::Again(to) => to_do.push((to, Step::Select)),
                Destination::FirstFrom(to) => to_do.push((to, Step::SelectOnwards)),
                _ => {}
            }
        }
    }
}
