//! Runs the tests of `tests/growth`, which count their own instructions under callgrind.

use crate::native::{Profile, Program};
use crate::shell::{command, files, root, run};
use anyhow::Result;

pub fn check(filter: &str) -> Result<()> {
    let mut sources = files("tests/growth", &["c"])?;
    sources.extend(["harness.c", "allocations.c"].map(|file| root().join("tests/c").join(file)));
    // Unoptimised code makes a slow inner loop stand out at small sizes.
    let tests = Program { name: "growth", sources, variant: "plain", flags: &[] };
    let (tests, folder) = (tests.build(Profile::Debug)?, tempfile::tempdir()?);
    let output = folder.path().join("instructions");

    let mut callgrind = command("valgrind");
    callgrind.args(["--quiet", "--tool=callgrind", "--instr-atstart=no"]);
    callgrind.arg(format!("--callgrind-out-file={}", output.display()));
    run(callgrind.arg(tests).arg(filter).env("CALLGRIND_OUTPUT", output))
}
