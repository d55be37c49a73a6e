//! Reads the state of a tree. A sleeping tree gives the same answers as it would awake.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use super::{Machine, Tree};
use crate::base::error::Result;
use crate::base::name::{Name, NameId};
use crate::base::time::{Flicks, seconds};
use crate::runtime::{Instance, Kind, Link};
use crate::task::{Invocation, Status};
use crate::tree::asset::{Action, Call, Role, StateId, TreeAsset};
use crate::value::Value;

impl Instance<'_, Tree> {
    /// Returns the asset with the tree's overrides in place.
    pub fn asset(self) -> Arc<TreeAsset> {
        self.memory.borrow().asset().clone()
    }

    pub fn status(self) -> Status {
        self.machine(|it| it.status())
    }

    pub fn is_active(self, path: &str) -> Result<bool> {
        self.machine(|it| Ok(it.is_active(it.asset.state_called(path)?)))
    }

    /// Passes the path of the deepest active state, leaving parallel trees aside. `read` must run
    /// no callback.
    pub fn with_leaf<R>(self, read: impl FnOnce(Option<&Name>) -> R) -> R {
        self.machine(|it| read(it.leaf().map(|leaf| &it.state(leaf).path)))
    }

    /// Returns 0 for a state that is not active.
    pub fn time_in(self, path: &str) -> Result<Flicks> {
        self.machine(|it| Ok(it.time_in(it.asset.state_called(path)?)))
    }

    pub fn variable(self, is_parameter: bool, name: &str) -> Result<Value> {
        self.machine(|it| {
            Ok(it.read_variable(it.asset.variable(it.asset.variable_called(is_parameter, name)?)))
        })
    }

    /// Returns the instance of another part that was attached under this name.
    pub fn attached(self, kind: Kind, name: NameId) -> Option<Link> {
        self.find_attached(|it| (it.0, it.1) == (kind, name))
    }

    /// Returns the attached instances of one kind, each with its name.
    pub fn attachments(self, kind: Kind) -> Vec<(NameId, Link)> {
        let extra = self.cold().extra.get().map(|extra| extra.borrow());
        let all = extra.iter().flat_map(|extra| &extra.attached);
        all.filter(|it| it.0 == kind).map(|it| (it.1, it.2)).collect()
    }

    /// Returns whether one of the tree's tasks has a run with this serial.
    pub fn has_run(self, serial: u64) -> bool {
        self.machine(|it| {
            it.active_tasks().any(|id| it.run_of(it.asset.task(id)).serial() == serial)
        })
    }

    pub fn is_attached_to(self, kind: Kind, link: Link) -> bool {
        self.find_attached(|it| (it.0, it.2) == (kind, link)).is_some()
    }

    fn find_attached(self, is_wanted: impl Fn(&&(Kind, NameId, Link)) -> bool) -> Option<Link> {
        self.cold().extra.get()?.borrow().attached.iter().find(is_wanted).map(|it| it.2)
    }

    /// Returns lines for a debugger: the tree's status, its active states with their nodes, and its
    /// variables.
    pub fn describe(self) -> String {
        self.run(|| {
            let setup = self.cold().setup.get();
            let name =
                setup.as_ref().and_then(|it| it.hooks.describe.as_ref()).map(|hook| hook(self));
            let mut text =
                format!("{}: {}\n", name.unwrap_or(self.title()), self.status().as_str());
            self.machine(|it| {
                let mut calls = BTreeMap::<_, Vec<_>>::new();
                it.asset
                    .calls
                    .iter()
                    .for_each(|call| calls.entry(call.state).or_default().push(call));
                it.running_regions().for_each(|region| region.describe_path(&calls, &mut text));
                if let Some(squad) = it.squad().filter(|squad| !squad.name().is_empty()) {
                    _ = writeln!(text, "squad: {}", squad.name());
                }
                for variable in &it.asset.variables {
                    let value = it.read_variable(variable);
                    _ = writeln!(text, "{} = {}", variable.full_name(), it.show(&value));
                }
            });
            text
        })
    }
}

impl Machine<'_> {
    fn time_in(&self, id: StateId) -> Flicks {
        if self.is_active(id) { self.now - self.time(self.state(id).entered) } else { 0 }
    }

    fn describe_path(&self, calls: &BTreeMap<StateId, Vec<&Call>>, text: &mut String) {
        for &id in self.path() {
            let state = self.state(id);
            if state.role == Role::Written {
                _ = writeln!(text, "{} for {} s", state.path, seconds(self.time_in(id)));
            }
            for id in state.tasks.clone().take_while(|_| !self.tree.is_leaving()) {
                let task = self.asset.task(id);
                let status = self.run_of(task).status();
                let detail = match task.action {
                    _ if status == Status::Unset => continue,
                    Action::Call => self.call_task(id, task, None, |node, invocation| {
                        node.describe(&Invocation { read_only: true, ..*invocation })
                    }),
                    _ if status == Status::Running => self.describe_builtin(task),
                    _ => None,
                };
                let detail = detail.map(|detail| format!(", {detail}")).unwrap_or_default();
                _ = writeln!(text, "  {}: {}{detail}", task.name, status.as_str());
            }
            for call in calls.get(&id).into_iter().flatten().take_while(|_| !self.tree.is_leaving())
            {
                if let Some(detail) = self.inspect_call(call, |node, it| node.describe(it)) {
                    _ = writeln!(text, "  {}: {detail}", call.node.name);
                }
            }
        }
    }
}
