//! Links probes: conditions that are no part of a tree's file, and that a tool tests between ticks.

use std::sync::Arc;

use super::{Linker, link};
use crate::expression::Expression;
use crate::text::{Fault, Faults, Text};
use crate::tree::TreeAsset;
use crate::tree::file::{Literal, LiteralData};
use crate::tree::overrides::Derivation;
use crate::value::Type;

impl TreeAsset {
    /// Links the asset again, with these conditions as its `probes`. Each condition can read what a
    /// transition of the root can read.
    pub fn with_probes(&self, conditions: &[Text]) -> (Option<Arc<Self>>, Vec<Fault>) {
        let (faults, mut derivation) = (Faults::default(), Derivation::default());
        derivation.probes = conditions.to_vec();
        let asset = link(&self.source, &self.schema, derivation, &faults);
        (asset.map(Arc::new), faults.into_sorted())
    }
}

impl Linker<'_> {
    pub(super) fn link_probes(&mut self) -> Vec<Expression> {
        let (root, derivation) = (self.tables.regions[0].root, self.derivation);
        let linked = derivation.probes.iter().filter_map(|text| {
            let (place, data) = (text.place().clone(), LiteralData::Text(text.clone()));
            self.expression(root, &Literal { place, data }, &Type::Bool, "the expression")
        });
        linked.map(|expression| *expression).collect()
    }
}
