//! Tests an asset's probes on a tree between its ticks.

use super::Tree;
use super::evaluate::EventScope;
use crate::runtime::Instance;
use crate::value::Value;

impl Instance<'_, Tree> {
    /// Returns whether the probe with this index is true now.
    pub fn probe(self, index: usize) -> bool {
        self.machine(|it| {
            let scope = EventScope::of(it.asset.regions[0].root);
            it.value_of(&it.asset.probes[index], scope) == Some(Value::Bool(true))
        })
    }
}
