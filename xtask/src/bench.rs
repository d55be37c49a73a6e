//! The benchmarks.

use anyhow::Result;

pub fn run(_name: &str) -> Result<()> {
    anyhow::bail!("no benchmark yet")
}
