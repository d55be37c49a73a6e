//! Tests of the editor's library, through the calls that an engine's editor makes.

mod assistance;
mod edits;
mod random;

use karakuri_core::host::nodes;
use karakuri_core::host::tree::Schema;
use karakuri_editor::{Address, Context, Edit, Edited, File, Format, Scene};
use serde_json::Value as Json;
use std::sync::{Arc, LazyLock};

static SCHEMA: LazyLock<Arc<Schema>> = LazyLock::new(|| Arc::new(nodes::schema()));
static NO_SCENE: LazyLock<Scene> = LazyLock::new(Scene::default);

fn context() -> Context<'static> {
    let (format, file_name) = (Format::Tree, "a.tree.toml");
    Context { format, file_name, resolver: None, schema: &SCHEMA, scene: &NO_SCENE }
}

fn file(text: &str) -> File<'static> {
    File::new(text, context())
}

/// Reads an address such as `state/0/tasks`.
fn at(path: &str) -> Address {
    let step =
        |at: Address, step: &str| step.parse().map_or_else(|_| at.key(step), |it| at.index(it));
    path.split('/').fold(Address::default(), step)
}

fn try_edit(text: &str, edit: &Json) -> karakuri_editor::Result<Edited> {
    file(text).edit(&serde_json::from_value::<Edit>(edit.clone()).unwrap())
}

#[track_caller]
fn edit(text: &str, edit: Json) -> String {
    try_edit(text, &edit).unwrap_or_else(|why| panic!("{edit}: {why}\n{text}")).text
}
