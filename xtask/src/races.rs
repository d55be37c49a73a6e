//! The threaded tests and the example of two worlds, under ThreadSanitizer.

use crate::native::Program;
use crate::shell::{self, cargo, command, files, target};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// The second tells the harness that a sanitizer owns `malloc` and the signals.
const FLAGS: [&str; 2] = ["-fsanitize=thread", "-D__SANITIZE_ADDRESS__"];

/// The last share of an `Arc` waits for the others by a fence, which the sanitizer cannot see.
const SUPPRESSIONS: &str = "race:alloc::sync::Arc*::drop_slow\n";

pub fn check() -> Result<()> {
    let folder = target().join("races");
    let [library, runtime] = instrumented_library(&folder)?.map(|it| it.display().to_string());
    let suppressions = folder.join("suppressions.txt");
    std::fs::write(&suppressions, SUPPRESSIONS)?;
    let options = format!("halt_on_error=1 suppressions='{}'", suppressions.display());

    // Rust's runtime takes the place of the C compiler's, which may be too old for Rust's code.
    let whole_runtime = format!("-Wl,--whole-archive,{runtime},--no-whole-archive");
    let libraries = ["-fno-sanitize=thread", &whole_runtime, &library, "-ldl"];
    let example = files("examples/c/two_worlds.c", &["c"])?;
    for (name, sources) in [("tests", threaded_tests()?), ("two_worlds", example)] {
        let program = Program { name, sources, variant: "races", flags: &FLAGS };
        let mut program = command(program.link(&folder, &libraries)?);
        shell::run(program.arg("thread").env("TSAN_OPTIONS", &options))?;
    }
    Ok(())
}

/// The test files that start threads, and those that have a header, which support them.
fn threaded_tests() -> Result<Vec<PathBuf>> {
    let mut sources = files("tests/c", &["c"])?;
    sources.retain(|file| {
        let is_support =
            file.with_extension("h").exists() && file.with_file_name("harness.h").exists();
        is_support || std::fs::read_to_string(file).is_ok_and(|it| it.contains("pthread_create"))
    });
    Ok(sources)
}

/// The sanitizer's runtime, which comes with Rust.
pub fn sanitizer_runtime() -> Result<PathBuf> {
    let libraries = shell::output(command("rustc").args(["--print", "target-libdir"]))?;
    files(libraries.trim(), &["a"])?
        .into_iter()
        .find(|it| it.to_string_lossy().ends_with("rt.tsan.a"))
        .context("this Rust has no ThreadSanitizer")
}

/// The static library with every access watched, and the sanitizer's runtime.
fn instrumented_library(folder: &Path) -> Result<[PathBuf; 2]> {
    let host = shell::output(command("rustc").args(["--print", "host-tuple"]))?;
    let mut build = cargo();
    // Stable Rust ships the runtime, but not yet the flag.
    build.env("RUSTC_BOOTSTRAP", "1");
    build.env("RUSTFLAGS", "-Zsanitizer=thread -Cunsafe-allow-abi-mismatch=sanitizer");
    build.args(["rustc", "--package", "karakuri", "--crate-type", "staticlib"]);
    shell::run(build.args(["--target", host.trim(), "--target-dir"]).arg(folder))?;
    Ok([folder.join(host.trim()).join("debug/libkarakuri.a"), sanitizer_runtime()?])
}
