//! The Godot addon: building it, its demo and its tests.

use anyhow::{Result, bail};

pub fn demo(_arguments: &[String]) -> Result<()> {
    bail!("the Godot addon is not built yet")
}

pub fn test() -> Result<()> {
    bail!("the Godot addon is not built yet")
}
