//! The benchmarks. Ours is called from C through the shared library, as a game would call it.

use crate::native::{Profile, Program, c_compiler, library};
use crate::shell::{self, cargo, command, files, root};
use anyhow::Result;
use std::path::PathBuf;

pub fn build() -> Result<PathBuf> {
    let folder = library(Profile::Release)?;
    shell::run(cargo().args(["build", "--release", "--package", "karakuri-peers"]))?;
    let mut bare = c_compiler();
    bare.args(["-O2", "-shared", "-fPIC", "benches/bare/bare.c", "-o"]);
    shell::run(bare.arg(folder.join("libbare.so")))?;

    let mut sources = files("benches/c", &["c"])?;
    sources.push(root().join("tests/c/allocations.c"));
    let program = Program { name: "bench", sources, variant: "bench", flags: &["-O2"] };
    program.build_with(Profile::Release, &["-lbare", "-lkarakuri_peers"])
}

pub fn run(name: &str) -> Result<()> {
    match name {
        "godot" => crate::godot::bench(),
        _ => shell::run(command(build()?).arg(name)),
    }
}
