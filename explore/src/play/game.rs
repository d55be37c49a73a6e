//! A game's schema with stand-ins for its code, and the assets of one character.

use super::Script;
use karakuri_core::host::animset::Animset;
use karakuri_core::host::task::NodeType;
use karakuri_core::host::text::{Fault, LoadOptions};
use karakuri_core::host::tree::{Schema, TreeAsset};
use std::sync::Arc;

#[derive(Clone)]
pub struct Game {
    pub schema: Arc<Schema>,
    pub script: Arc<Script>,
}

/// What a run is made of.
#[derive(Clone)]
pub struct Assets {
    pub game: Game,
    pub tree: Arc<TreeAsset>,
    /// The animset of a puppet that the tree drives.
    pub animset: Option<Arc<Animset>>,
}

impl Game {
    /// Loads a schema file. An empty file gives a game that has only the built-in nodes. With
    /// `mocks_puppet`, the puppet's nodes are stand-ins too.
    pub fn load(
        bytes: &[u8],
        options: LoadOptions,
        mocks_puppet: bool,
    ) -> (Option<Self>, Vec<Fault>) {
        let script = Arc::new(Script::default());
        let (schema, faults) =
            script.built_in_schema(mocks_puppet).load(bytes, options, &|_| script.clone());
        let game = schema.map(|mut schema| {
            schema.host = Some(script.clone());
            Self { schema: Arc::new(schema), script }
        });
        (game, faults)
    }
}

pub fn is_stand_in(node: &NodeType) -> bool {
    (&*node.code as &dyn std::any::Any).is::<Script>()
}
