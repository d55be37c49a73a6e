//! The release archives: building them, and testing them as their users would.

mod archive;
pub mod check;
mod contents;
mod notices;
mod platform;
mod symbols;
mod toolchain;

use crate::shell::target;
use anyhow::Result;
use platform::{LINUX, Platform, WINDOWS};
use std::path::PathBuf;
use toolchain::Toolchain;

fn dist() -> PathBuf {
    target().join("dist")
}

/// Writes an SDK for each platform, and one Godot addon and one Unreal plugin for all of them.
pub fn run(names: &[&str], should_check: bool) -> Result<()> {
    let toolchains = if names.is_empty() { usual_toolchains() } else { toolchains(names) }?;
    for toolchain in &toolchains {
        if toolchain.platform == Platform::here()? && toolchain.platform.os == LINUX.os {
            // This library is linked against an older glibc than the library of `cargo xtask test`.
            check::c_tests(&toolchain.libraries()?.shared)?;
        }
        contents::sdk(toolchain, &dist())?;
    }
    let plugin = contents::unreal(&toolchains, &dist())?;
    contents::unreal_samples(&dist())?;
    let addon = contents::godot(&toolchains, &dist())?;
    if should_check {
        check::engine_packages(&plugin, &addon, &toolchains)?;
    }
    let platforms: Vec<String> = toolchains.iter().map(|it| it.platform.to_string()).collect();
    println!("the packages hold binaries for: {}", platforms.join(", "));
    Ok(())
}

fn toolchains(names: &[&str]) -> Result<Vec<Toolchain>> {
    let platforms = names.iter().map(|name| Platform::named(name)).collect::<Result<Vec<_>>>()?;
    platforms.into_iter().map(Toolchain::get).collect()
}

/// This machine's, and on Linux that for Windows too, if it can be had.
fn usual_toolchains() -> Result<Vec<Toolchain>> {
    let here = Platform::here()?;
    let mut toolchains = vec![Toolchain::get(here)?];
    if here == LINUX {
        match Toolchain::get(WINDOWS) {
            Ok(windows) => toolchains.push(windows),
            Err(error) => eprintln!("warning: leaving out {WINDOWS}: {error:#}"),
        }
    }
    Ok(toolchains)
}
