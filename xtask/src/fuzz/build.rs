//! The targets' programs, on a build that reports its coverage and aborts at any panic.

use super::Target;
use crate::native::{Program, c_compiler};
use crate::shell::{cargo, command, files, output, run, target};
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::Command;

/// For the dev profile, which has debug assertions and overflow checks.
const RUSTFLAGS: &str = "-Copt-level=2 -Ccodegen-units=16 -Clto=off -Cpanic=abort \
    -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// Only that the targets still compile.
pub fn check() -> Result<()> {
    run(c_compiler().arg("-fsyntax-only").args(files("fuzz", &["c"])?))?;
    // As the workspace, so that only the command is checked again.
    let clippy =
        ["clippy", "--workspace", "--features", "karakuri-cli/fuzz", "--", "-D", "warnings"];
    run(cargo().args(clippy))
}

/// `cargo rustc`, and the folder that it builds in.
fn instrumented(package: &str) -> Result<(Command, PathBuf)> {
    let host = output(command("rustc").args(["--print", "host-tuple"]))?;
    let (mut build, folder) = (cargo(), target().join("fuzz"));
    build.env("RUSTFLAGS", RUSTFLAGS).args(["rustc", "--quiet", "--package", package]);
    build.args(["--target", host.trim(), "--target-dir"]).arg(&folder);
    Ok((build, folder.join(host.trim()).join("debug")))
}

pub fn libfuzzer() -> Result<String> {
    let folder = output(command("clang").arg("--print-runtime-dir"))?;
    let names =
        [&format!("libclang_rt.fuzzer-{}.a", std::env::consts::ARCH), "libclang_rt.fuzzer.a"];
    let paths = names.map(|name| format!("{}/{name}", folder.trim()));
    let found = paths.into_iter().find(|path| PathBuf::from(path).exists());
    found.context("clang has no libFuzzer")
}

pub fn program(target: &Target) -> Result<PathBuf> {
    std::fs::create_dir_all(target.folder())?;
    if target.name == "traces" { the_command(target) } else { on_the_library(target) }
}

fn on_the_library(target: &Target) -> Result<PathBuf> {
    let (mut build, folder) = instrumented("karakuri")?;
    run(build.args(["--crate-type", "staticlib"]))?;
    let own = format!("fuzz/{}", target.name);
    let common = [&own, "fuzz/driver", "tests/c/harness", "tests/c/allocations"];
    let sources = common.iter().chain(target.support).map(|it| format!("{it}.c").into()).collect();
    // libFuzzer has the `main`.
    let flags = &["-O1", "-Dmain=run_tests"];
    let library = folder.join("libkarakuri.a");
    Program { name: target.name, sources, variant: "fuzz", flags }
        .link(&target.folder(), &[&library.to_string_lossy(), &libfuzzer()?, "-lstdc++", "-ldl"])
}

fn the_command(target: &Target) -> Result<PathBuf> {
    let mutator = target.folder().join("mutate_text.o");
    run(c_compiler().args(["-O1", "-c", "fuzz/mutate_text.c", "-o"]).arg(&mutator))?;
    let (mut build, folder) = instrumented("karakuri-cli")?;
    let libraries = [&mutator.to_string_lossy(), &*libfuzzer()?, "-lstdc++", "-lm", "-lc"]
        .map(|it| format!("-Clink-arg={it}"));
    run(build.args(["--features", "fuzz", "--"]).args(libraries))?;
    Ok(folder.join("karakuri"))
}
