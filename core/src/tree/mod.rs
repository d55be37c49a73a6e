//! State trees: schemas, files, the shared asset, and the instances that run it.
//! Uses `task`, `runtime`, `text`, `value` and `base`.
//!
//! `file` reads a source, `link` checks it against a [`Schema`] into an [`asset`], and `run`
//! ticks it.

pub mod asset;
mod builtin;
mod digest;
pub mod file;
mod link;
mod matching;
mod overrides;
mod run;
pub mod schema;

use std::sync::Arc;

pub use asset::TreeAsset;
pub use overrides::Reference;
pub use run::{AfterLoad, Hooks, NextTick, SavedState, Setup, Tree};
pub use schema::Schema;

use crate::text::{Fault, LoadOptions, Loader};

impl TreeAsset {
    /// The asset unless the file has errors, and all its errors and warnings.
    pub fn load(
        bytes: &[u8],
        options: LoadOptions,
        schema: &Arc<Schema>,
    ) -> (Option<Arc<Self>>, Vec<Fault>) {
        let loader = Loader::new(options);
        let source = file::read_tree(&loader, schema, bytes);
        let asset =
            source.and_then(|it| link::link(&it, schema, Default::default(), loader.faults()));
        loader.finish(asset.map(Arc::new))
    }
}
