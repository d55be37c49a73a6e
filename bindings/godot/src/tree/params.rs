//! A tree's parameters as the properties `params/NAME` of a node.

use super::resource::KarakuriTreeAsset;
use crate::paths::node_at;
use crate::value::id_of;
use crate::world::Host;
use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use karakuri_core::host::Result;
use karakuri_core::host::tree::asset::Variable;
use karakuri_core::host::tree::{Reference, TreeAsset};
use karakuri_core::host::value::{self as core, Type, Value};
use std::collections::BTreeMap;
use std::sync::Arc;

const PREFIX: &str = "params/";

#[derive(Clone, Default)]
pub struct Params {
    given: BTreeMap<String, Variant>,
    /// What the file says, as of the latest list of properties.
    defaults: BTreeMap<String, Variant>,
}

impl Params {
    pub fn name_in(property: &StringName) -> Option<String> {
        property.to_string().strip_prefix(PREFIX).map(Into::into)
    }

    pub fn get(&self, name: &str) -> Option<Variant> {
        self.given.get(name).cloned().or_else(|| self.default_of(name))
    }

    /// Those that differ from the file's.
    pub fn given(&self) -> &BTreeMap<String, Variant> {
        &self.given
    }

    pub fn default_of(&self, name: &str) -> Option<Variant> {
        self.defaults.get(name).cloned()
    }

    /// One that is set to its default follows the file again.
    pub fn set(&mut self, name: String, value: Variant) {
        match self.defaults.get(&name) == Some(&value) {
            true => self.given.remove(&name),
            false => self.given.insert(name, value),
        };
    }

    pub fn list(&mut self, file: Option<&Gd<KarakuriTreeAsset>>) -> Vec<PropertyInfo> {
        let declared = Host::get().zip(file).and_then(|(host, file)| {
            let asset = match Engine::singleton().is_editor_hint() {
                true => host.trees.library.read_quietly(&host, file).0,
                false => host.trees.library.asset(&host, file),
            };
            Some((asset?, host))
        });
        let Some((asset, host)) = declared else {
            // A typo in the file must not cost the scene its values.
            let kept = |(name, value)| property(name, value, PropertyUsageFlags::STORAGE);
            return self.given.iter().map(|(name, value)| kept((name.as_str(), value))).collect();
        };
        self.defaults.clear();
        let shown = asset.variables.iter().filter(|it| it.is_parameter).map(|parameter| {
            let (name, default) = (parameter.name.as_str(), shown_default(&host, parameter));
            // Only what was given is stored, so that an edit of the file reaches every scene.
            let usage = match self.given.contains_key(name) {
                true => PropertyUsageFlags::DEFAULT,
                false => PropertyUsageFlags::EDITOR,
            };
            let mut info = property(name, &default, usage);
            if let Type::Enum(of) = &parameter.slot.ty {
                let choices: Vec<_> = of.choices.iter().map(|it| it.as_str()).collect();
                let hint_string = choices.join(",").as_str().into();
                info.hint_info = PropertyHintInfo { hint: PropertyHint::ENUM, hint_string };
            }
            self.defaults.insert(name.into(), default);
            info
        });
        shown.collect()
    }

    /// The asset with those that it declares. Paths start at `node`.
    pub fn reference(
        &self,
        host: &Host,
        asset: Arc<TreeAsset>,
        node: &Gd<Node>,
    ) -> Result<Reference> {
        let declared = self.given.iter().filter_map(|(name, given)| {
            let ty = &asset.variable(asset.variable_called(true, name).ok()?).slot.ty;
            let value = match follow(ty, given, node) {
                Some(found) => Ok(Value::Object(found.unwrap_or_default())),
                None => host.values.value_for(ty, given),
            };
            Some(value.map(|value| (name.as_str(), value)))
        });
        let declared = declared.collect::<Result<Vec<_>>>()?;
        Reference::with(asset, declared)
    }

    /// The parameters that are given as paths, and the objects to which those lead now.
    pub fn objects(&self, asset: &TreeAsset, node: &Gd<Node>) -> Vec<(&str, Result<core::Object>)> {
        let found = self.given.iter().filter_map(|(name, given)| {
            let ty = &asset.variable(asset.variable_called(true, name).ok()?).slot.ty;
            Some((name.as_str(), follow(ty, given, node)?.map_err(|why| why.about(name))))
        });
        found.collect()
    }

    /// What would be logged when the game runs.
    pub fn problems(&self, file: Option<&Gd<KarakuriTreeAsset>>, node: &Gd<Node>) -> Vec<String> {
        let Some((host, file)) = Host::get().zip(file) else {
            return vec!["It has nothing to run: set its asset to a tree file.".into()];
        };
        let (asset, mut problems) = host.trees.library.read_quietly(&host, file);
        if let Some(asset) = asset {
            let lost = self.objects(&asset, node).into_iter().filter_map(|(_, it)| it.err());
            let refused = self.reference(&host, asset.clone(), node).err();
            problems.extend(lost.chain(refused).map(|why| why.to_string()));
        }
        problems
    }
}

/// In the editor, keeps a node's properties and warnings in step with its file.
pub fn follow_edits(
    node: &mut Gd<Node>,
    before: Option<Gd<KarakuriTreeAsset>>,
    after: Option<Gd<KarakuriTreeAsset>>,
) {
    for method in ["notify_property_list_changed", "update_configuration_warnings"] {
        let update = node.callable(method);
        if let Some(mut file) = before.clone().filter(|it| it.is_connected("changed", &update)) {
            file.disconnect("changed", &update);
        }
        if let Some(mut file) = after.clone() {
            file.connect_flags("changed", &update, ConnectFlags::DEFERRED);
        }
        node.call(method, &[]);
    }
}

/// `None` unless it is a path that stands for an object.
pub fn follow(ty: &Type, given: &Variant, from: &Gd<Node>) -> Option<Result<core::Object>> {
    let path = given.try_to::<NodePath>().ok().filter(|_| *ty == Type::Object)?;
    Some(node_at(from, &path).map(|it| it.map_or(core::Object::NONE, |it| id_of(it.instance_id()))))
}

fn shown_default(host: &Host, parameter: &Variable) -> Variant {
    match &parameter.initial {
        Value::Object(_) => NodePath::default().to_variant(),
        Value::Name(id) | Value::Enum(id) => GString::from(&host.values.name(*id)).to_variant(),
        other => host.values.variant(other),
    }
}

fn property(name: &str, sample: &Variant, usage: PropertyUsageFlags) -> PropertyInfo {
    let plain = PropertyInfo::new_var::<i64>(&format!("{PREFIX}{name}"));
    PropertyInfo { variant_type: sample.get_type(), usage, ..plain }
}
