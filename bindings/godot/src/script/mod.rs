//! Tasks, conditions, considerations and evaluators in GDScript: finding them, and running them.

mod base;
mod class;
mod code;
mod coroutine;
mod kept;
mod member;
mod run;

pub use class::ScriptClass;
pub use coroutine::{awaited_by, is_coroutine, on_completion};
pub use kept::KeptRuns;
pub use run::Runs;

use crate::lookahead::Lookahead;
use crate::world::Host;
use crate::{files, report};
use godot::classes::{Engine, ProjectSettings, Script};
use godot::prelude::*;
use karakuri_core::host::task::NodeType;
use karakuri_core::host::tree::Schema;
use karakuri_core::host::{Error, Result};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Default)]
pub struct Scripts {
    /// A node type's code is a place in here, because that must be `Send`.
    classes: RefCell<Vec<Rc<ScriptClass>>>,
    registered: RefCell<BTreeMap<String, NodeType>>,
    /// Those with a `class_name`, once they have been looked for.
    found: RefCell<Option<Vec<NodeType>>>,
    lookahead: Lookahead<3>,
}

impl Scripts {
    #[inline]
    fn class(&self, index: usize) -> Option<Rc<ScriptClass>> {
        self.classes.borrow().get(index).cloned()
    }

    pub fn register(&self, host: &Host, name: &str, script: Option<Gd<Script>>) -> Result<()> {
        let script = script.ok_or_else(|| Error::argument("the script is null"))?;
        let node = self.node_type(host, name, script)?;
        self.registered.borrow_mut().insert(name.into(), node);
        host.trees.library.forget_schema();
        Ok(())
    }

    fn node_type(&self, host: &Host, name: &str, script: Gd<Script>) -> Result<NodeType> {
        let class = Rc::new(ScriptClass::read(host, name, &script)?);
        let code = Arc::new(code::Scripted { class: self.classes.borrow().len() });
        let node = class.node_type(code);
        karakuri_core::host::nodes::schema().add_node(node.clone())?;
        if !Engine::singleton().is_editor_hint() {
            keep(&script);
            self.classes.borrow_mut().push(class);
        }
        Ok(node)
    }

    /// One that is registered hides a class of the same name.
    pub fn declare(&self, host: &Host, schema: &mut Schema) {
        let known = self.found.borrow().clone().filter(|_| !Engine::singleton().is_editor_hint());
        let found = known.unwrap_or_else(|| self.find(host));
        self.found.replace(Some(found.clone()));
        for node in self.registered.borrow().values().cloned().chain(found) {
            _ = schema.add_node(node);
        }
    }

    fn find(&self, host: &Host) -> Vec<NodeType> {
        let list = ProjectSettings::singleton().get_global_class_list();
        let text = |class: &VarDictionary, key: &str| class.get_or_nil(key).to_string();
        let classes = list.iter_shared().map(|it| (text(&it, "class"), it));
        let classes: BTreeMap<_, _> = classes.collect();
        let is_ours = |class: &VarDictionary| {
            let bases = std::iter::successors(Some(text(class, "base")), |base| {
                classes.get(base).map(|it| text(it, "base"))
            });
            bases.take(classes.len()).any(|base| class::kind_named(&base).is_some())
        };
        let ours = classes.iter().filter(|(_, class)| is_ours(class));
        let read = ours.filter_map(|(name, class)| {
            let (path, name) = (text(class, "path"), GString::from(name).to_snake_case());
            // The engine has said what is wrong with one that does not load.
            let script =
                files::load::<Script>(&path).filter(|it| it.get_base_script().is_some())?;
            let is_abstract = script.has_method("is_abstract")
                && script.clone().call("is_abstract", &[]).booleanize();
            let node = (!is_abstract).then(|| self.node_type(host, &name.to_string(), script))?;
            node.map_err(|why| report::error(why.about(path))).ok()
        });
        read.collect()
    }
}

/// The main loop ends before GDScript does, and the library only after it.
fn keep(script: &Gd<Script>) {
    const KEPT: &str = "_karakuri_scripts";
    if let Some(mut main_loop) = Engine::singleton().get_main_loop() {
        if !main_loop.has_meta(KEPT) {
            main_loop.set_meta(KEPT, &VarArray::new().to_variant());
        }
        main_loop.get_meta(KEPT).to::<VarArray>().push(&script.to_variant());
    }
}
