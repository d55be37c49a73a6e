//! Runs the tests of `tests/growth`, which count their own instructions under callgrind.

use crate::native::{Profile, Program};
use crate::shell::{command, files, root};
use anyhow::Result;
use std::process::Command;

/// Builds the tests, and returns the command that runs them.
pub fn tests(filter: &str) -> Result<Command> {
    let mut sources = files("tests/growth", &["c"])?;
    sources.extend(["harness.c", "allocations.c"].map(|file| root().join("tests/c").join(file)));
    // Unoptimised code makes a slow inner loop stand out at small sizes.
    let tests = Program { name: "growth", sources, variant: "plain", flags: &[] };
    let tests = tests.build(Profile::Debug)?;
    let output = tests.with_file_name("instructions");

    let mut callgrind = command("valgrind");
    callgrind.args(["--quiet", "--tool=callgrind", "--instr-atstart=no"]);
    callgrind.arg(format!("--callgrind-out-file={}", output.display()));
    callgrind.arg(tests).arg(filter).env("CALLGRIND_OUTPUT", output);
    Ok(callgrind)
}
