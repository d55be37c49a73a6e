//! What the linker offers to a built-in task.

use super::{ENTRY_COST, Linker};
use crate::base::name::NameId;
use crate::tree::asset::{Input, RegionId, StateId, TaskId};
use crate::tree::file::{Literal, LiteralData, SourceNode};
use crate::value::{Tag, Type};

/// The linker, at one use of a built-in task.
pub struct TaskLinker<'l, 's> {
    pub(super) linker: &'l mut Linker<'s>,
    pub(super) state: StateId,
    /// The task's index among the tasks of its state, or `None` for an action.
    pub(super) position: Option<usize>,
    pub(super) source: &'s SourceNode,
    pub(super) inputs: &'l mut Vec<Input>,
}

impl<'s> TaskLinker<'_, 's> {
    fn written(&self, key: &str) -> Option<&'s Literal> {
        self.source.inputs.iter().find(|it| it.0.eq_ignore_ascii_case(key)).map(|it| &it.2)
    }

    /// Returns whether the file gives this word for the key. A binding there is a fault.
    pub fn is_word(&self, key: &str, word: &str) -> Option<bool> {
        let Some(given) = self.written(key) else { return Some(false) };
        Some(self.linker.plain_text(given, key)?.as_str().eq_ignore_ascii_case(word))
    }

    /// Returns the tag that the file gives for the key. A binding there is a fault.
    pub fn tag(&mut self, key: &str) -> Option<Tag> {
        self.linker.tag(self.linker.plain_text(self.written(key)?, key)?)
    }

    pub fn refuse_negative(&self, key: &str) {
        if let Some(Literal { place, data }) = self.written(key)
            && matches!(*data, LiteralData::Int(..0) | LiteralData::Float(..0.0))
        {
            self.linker.faults.error(place, "out-of-range", format!("\"{key}\" must be 0 or more"));
        }
    }

    /// Appends the values of the table under `key` to the task's inputs, and returns their names.
    pub fn add_table_as_inputs(&mut self, key: &str) -> Option<Box<[NameId]>> {
        let Some(written) = self.written(key) else { return Some([].into()) };
        let LiteralData::Table(entries) = &written.data else {
            (!written.is_invalid()).then_some(())?;
            let message = format!("\"{key}\" takes a table, not {}", written.describe());
            return self.linker.error(&written.place, "wrong-type", message);
        };
        let names = entries.iter().filter_map(|(name, place, value)| {
            self.linker.spend(ENTRY_COST, place)?;
            self.inputs.push(self.linker.value_input(self.state, value, &Type::Any, name)?);
            Some(self.linker.tables.texts.add(name))
        });
        Some(names.collect())
    }

    /// Returns the region that was laid out for the task's link, and makes the task its owner.
    pub fn claim_region(&mut self) -> Option<RegionId> {
        let region = *self.linker.regions_by_task.get(&(self.state, self.position?))?;
        let tables = &mut self.linker.tables;
        tables.regions[region as usize].task = Some(tables.tasks.len() as TaskId);
        Some(region)
    }
}
