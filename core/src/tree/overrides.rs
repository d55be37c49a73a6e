//! References, and the assets that overrides derive from a loaded asset.
//!
//! An override links the source again with another tree in place, so an override costs nothing in a
//! tick. Instances with the same overrides share the derived asset.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::asset::TreeAsset;
use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::text::{Faults, refusal};
use crate::value::{Field, Payload, Tag, Value};

/// An asset, with values for some of its parameters.
#[derive(Clone)]
pub struct Reference {
    pub asset: Arc<TreeAsset>,
    params: Payload,
}

impl Reference {
    pub fn to(asset: Arc<TreeAsset>) -> Self {
        Self { asset, params: Payload::EMPTY }
    }

    pub fn with<'a>(
        asset: Arc<TreeAsset>,
        params: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<Self> {
        let admit = |(name, value): (&str, Value)| {
            let variable = asset.variable(asset.variable_called(true, name)?);
            Ok(Field { name: variable.name.id(), value: variable.admit(value)? })
        };
        let params = params.into_iter().map(admit).collect::<Result<_>>()?;
        Ok(Self { asset, params })
    }

    /// Returns this reference with `after` in place of `before`, and with the parameters that
    /// `after` can take.
    pub fn replacing(&self, before: &Arc<TreeAsset>, after: &Arc<TreeAsset>) -> Self {
        if !Arc::ptr_eq(&self.asset, before) {
            return self.clone();
        }
        let params = self.params.iter().filter_map(|field| {
            let parameter = after.variable(after.match_variable(true, field.name)?);
            let value = parameter.slot.ty.admit(field.value.clone())?;
            Some(Field { name: parameter.name.id(), value })
        });
        Self { asset: after.clone(), params: params.collect() }
    }

    pub fn params(&self) -> &Payload {
        &self.params
    }

    pub(super) fn into_parts(self) -> (Arc<TreeAsset>, Payload) {
        (self.asset, self.params)
    }

    pub(super) fn parameter(&self, name: NameId) -> Option<&Value> {
        self.params.field(name)
    }
}

/// The overrides that an asset has in place of what its files say.
#[derive(Default)]
pub(super) struct Derivation {
    /// The asset as it was loaded, if this asset is derived.
    pub base: Option<Arc<TreeAsset>>,
    /// The overrides are sorted by the id of the tag.
    pub overrides: Vec<(NameId, Reference)>,
    /// The assets that are derived from this asset, and are still in use.
    derived: Mutex<Vec<Weak<TreeAsset>>>,
}

impl Derivation {
    /// An override for `combat` also serves `combat.melee`, unless that tag has its own override.
    pub fn override_for(&self, tag: &Tag) -> Option<&Reference> {
        let find = |id: &NameId| self.overrides.iter().find(|(tag, _)| tag == id);
        tag.0.iter().rev().find_map(find).map(|(_, reference)| reference)
    }

    fn is_for(&self, overrides: &[(NameId, Reference)]) -> bool {
        self.overrides.len() == overrides.len()
            && self.overrides.iter().zip(overrides).all(|((a, ours), (b, theirs))| {
                a == b && Arc::ptr_eq(&ours.asset, &theirs.asset) && ours.params == theirs.params
            })
    }
}

impl TreeAsset {
    /// Returns the asset as it was loaded, with no overrides.
    pub fn base(self: &Arc<Self>) -> &Arc<Self> {
        self.derivation.base.as_ref().unwrap_or(self)
    }

    /// Returns this asset with the links of a tag leading to `reference`. `None` removes the
    /// override.
    pub fn overridden(
        self: &Arc<Self>,
        tag: Tag,
        reference: Option<Reference>,
    ) -> Result<Arc<Self>> {
        let mut overrides = self.derivation.overrides.clone();
        overrides.retain(|(other, _)| *other != tag.id());
        overrides.extend(reference.map(|reference| (tag.id(), reference)));
        overrides.sort_by_key(|(tag, _)| *tag);
        self.derive(overrides)
    }

    pub(super) fn with_overrides_of(self: &Arc<Self>, other: &Self) -> Result<Arc<Self>> {
        self.derive(other.derivation.overrides.clone())
    }

    /// Returns this asset with `after` wherever it uses `before`, or `None` if it does not use
    /// `before`.
    pub fn replacing(
        self: &Arc<Self>,
        before: &Arc<Self>,
        after: &Arc<Self>,
    ) -> Result<Option<Arc<Self>>> {
        let (is_own, overrides) = (Arc::ptr_eq(self.base(), before), &self.derivation.overrides);
        if !is_own && !overrides.iter().any(|(_, it)| Arc::ptr_eq(&it.asset, before)) {
            return Ok(None);
        }
        let overrides = overrides.iter().map(|(tag, it)| (*tag, it.replacing(before, after)));
        if is_own { after } else { self }.derive(overrides.collect()).map(Some)
    }

    fn derive(self: &Arc<Self>, overrides: Vec<(NameId, Reference)>) -> Result<Arc<Self>> {
        let base = self.base();
        if overrides.is_empty() {
            return Ok(base.clone());
        }
        // The lock is not held while linking. Other worlds share the lock, and must outlast a panic
        // in this world.
        let lock = || base.derivation.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |derived: &[Weak<Self>], overrides: &[_]| {
            derived.iter().filter_map(Weak::upgrade).find(|it| it.derivation.is_for(overrides))
        };
        if let Some(known) = find(&lock(), &overrides) {
            return Ok(known);
        }
        let derivation = Derivation { base: Some(base.clone()), overrides, ..Default::default() };
        let faults = Faults::default();
        let linked = super::link::link(&base.source, &base.schema, derivation, &faults);
        let mut asset = linked.ok_or_else(|| refusal(&faults.into_sorted()))?;
        // The values of a reference's parameters may be names that only the referenced asset
        // spells.
        for (_, reference) in &asset.derivation.overrides {
            asset.texts.extend(reference.asset.texts.clone());
        }
        let mut derived = lock();
        if let Some(known) = find(&derived, &asset.derivation.overrides) {
            return Ok(known);
        }
        let asset = Arc::new(asset);
        derived.retain(|asset| asset.strong_count() > 0);
        derived.push(Arc::downgrade(&asset));
        Ok(asset)
    }

    /// Works like [`Self::find_variable`], but gives an error that suggests a name.
    pub fn variable_called(&self, is_parameter: bool, name: &str) -> Result<u32> {
        self.find_variable(is_parameter, NameId::of(name)).ok_or_else(|| {
            let known = self.variables.iter().filter(|it| it.is_parameter == is_parameter);
            let what = if is_parameter { "parameter" } else { "variable" };
            unknown(what, name, known.map(|it| it.name.as_str()))
        })
    }

    /// Works like [`Self::find_state`], but gives an error that suggests a path.
    pub fn state_called(&self, path: &str) -> Result<u32> {
        let known = || self.states.iter().map(|state| state.path.as_str());
        self.find_state(path).ok_or_else(|| unknown("state", path, known()))
    }
}

impl super::asset::Variable {
    pub(super) fn admit(&self, value: Value) -> Result<Value> {
        let (name, ty, found) = (&self.name, &self.slot.ty, value.type_name());
        let refusal = || format!("\"{name}\" takes {ty}, and this {found} is not one");
        ty.admit(value).ok_or_else(|| Error::argument(refusal()))
    }
}

/// Returns the error for an unknown name that a host has given.
#[cold]
pub(super) fn unknown<'k>(what: &str, name: &str, known: impl Iterator<Item = &'k str>) -> Error {
    let nearest = Faults::default().nearest(name, known).filter(|name| !name.is_empty());
    let advice = nearest.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default();
    Error::argument(format!("the tree has no {what} {}{advice}", crate::text::quoted(name)))
}
