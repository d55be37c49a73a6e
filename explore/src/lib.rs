//! Runs a tree with stand-ins for its game, and searches for the inputs that break the tree.
//!
//! `play` runs one tree frame by frame. `model` reads from the asset which inputs the tree has, and
//! which values are worth trying. `search` tries them on the real runtime, and `report` says what
//! was found.
#![forbid(unsafe_code)]

mod model;
pub mod play;
mod report;
mod search;

pub use report::{Bound, Finding, FindingKind, Report, ScenarioStep};

use anyhow::{Result, bail};
use karakuri_core::host::animset::Animset;
use karakuri_core::host::text::{LoadOptions, Text, refusal};
use karakuri_core::host::tree::{Schema, TreeAsset};
use play::{Assets, Game};
use std::sync::Arc;

/// The frame rate of a search, which is also that of a scenario by default.
pub const HZ: f64 = 60.0;

pub struct Options {
    /// Expressions that must be false at the end of every frame.
    pub never: Vec<String>,
    /// How much the search may do. Each frame that it runs and each record of those frames is a step.
    pub max_steps: u64,
}

impl Options {
    pub const DEFAULT_STEPS: u64 = 1_500_000;

    /// A search of about a second, for an editor.
    pub fn quick() -> Self {
        Self { max_steps: Self::DEFAULT_STEPS / 4, ..Self::default() }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { never: Vec::new(), max_steps: Self::DEFAULT_STEPS }
    }
}

/// Searches a tree that was loaded against stand-ins. Now and then, `progress` gets the number of
/// steps made and the number of situations found. The same arguments always give the same report.
pub fn explore(
    assets: &Assets,
    options: &Options,
    progress: &mut dyn FnMut(u64, usize),
) -> Result<Report> {
    let never: Vec<_> = options.never.iter().map(|it| Text::outside_text("--never", it)).collect();
    let (tree, faults) = assets.tree.with_probes(&never);
    let Some(tree) = tree else { bail!(refusal(&faults)) };
    search::run(&Assets { tree, ..assets.clone() }, options.max_steps, progress)
}

/// Loads a tree against stand-ins for the nodes of `schema`, and searches the tree. None of the
/// game's own code runs.
pub fn explore_text(
    bytes: &[u8],
    load: LoadOptions,
    schema: &Schema,
    animset: Option<Arc<Animset>>,
    options: &Options,
) -> Result<Report> {
    let (declared, no_files) = (schema.to_toml(), LoadOptions::default());
    let (game, faults) = Game::load(declared.as_bytes(), no_files, animset.is_none());
    let Some(game) = game else { bail!(refusal(&faults)) };
    let (tree, faults) = TreeAsset::load(bytes, load, &game.schema);
    let Some(tree) = tree else { bail!(refusal(&faults)) };
    explore(&Assets { game, tree, animset }, options, &mut |_, _| {})
}
