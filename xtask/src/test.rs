//! The test suites.

use crate::native::{Profile, Program};
use crate::shell::{cargo, command, files, run};
use crate::tools::{self, *};
use crate::{abi, costs, cpp, demo, docs, godot, header, layers, package, races, rollback, unreal};
use anyhow::{Context, Result};

struct Suite {
    name: &'static str,
    tools: &'static [Tool],
    /// Takes the filter.
    run: fn(&str) -> Result<()>,
}

const SUITES: [Suite; 14] = [
    Suite { name: "docs", tools: &[CXX], run: |_| check_docs() },
    Suite {
        name: "rust",
        tools: &[ABIDIFF, BASH, BINUTILS, CHROMIUM, DOT, JSONSCHEMA, SCRIPT, TIMEOUT],
        run: check_rust,
    },
    Suite { name: "c", tools: &[], run: check_c },
    Suite { name: "cpp", tools: &[GXX, CLANG, SANITIZERS], run: cpp::check },
    Suite { name: "unreal", tools: &[CXX], run: unreal::check },
    Suite { name: "examples", tools: &[], run: demo::check },
    Suite { name: "abi", tools: &[ABIDIFF, CXX], run: |_| abi::check() },
    Suite { name: "rollback", tools: &[BINUTILS], run: |_| rollback::check() },
    Suite { name: "memory", tools: &[SANITIZERS, VALGRIND], run: check_memory },
    Suite { name: "races", tools: &[THREAD_SANITIZER], run: |_| races::check() },
    Suite { name: "costs", tools: &[VALGRIND], run: |_| costs::check() },
    Suite { name: "growth", tools: &[VALGRIND], run: crate::growth::check },
    Suite { name: "godot", tools: &[DISPLAY, GODOT, GODOT_TEMPLATE], run: godot::test_matching },
    Suite {
        name: "package",
        tools: &[BINUTILS, CMAKE, CXX, GIT, GODOT, GODOT_TEMPLATE, MAKE, PKG_CONFIG, STATIC_LIBC],
        run: package::check::run,
    },
];

pub fn all() -> Result<()> {
    tools::require(SUITES.iter().flat_map(|suite| suite.tools))?;
    for suite in SUITES {
        println!("\n== {}", suite.name);
        (suite.run)("")?;
    }
    Ok(())
}

pub fn suite(name: &str, filter: &str) -> Result<()> {
    let suite = SUITES.iter().find(|suite| suite.name == name);
    let suite =
        suite.with_context(|| format!("there is no suite \"{name}\"; see `cargo xtask help`"))?;
    tools::require(suite.tools)?;
    (suite.run)(filter)
}

fn check_docs() -> Result<()> {
    header::check()?;
    docs::check()?;
    layers::check()
}

fn check_rust(filter: &str) -> Result<()> {
    run(cargo().args(["test", "--quiet", "--workspace", "--exclude", "karakuri-godot", filter]))
}

fn check_c(filter: &str) -> Result<()> {
    run(command(harness("plain", &[])?.build(Profile::Debug)?).arg(filter))
}

/// The soak tests at their full length.
pub fn soak() -> Result<()> {
    run(command(harness("plain", &[])?.build(Profile::Release)?).args(["soak", "--soak"]))
}

pub fn harness<'a>(variant: &'a str, flags: &'a [&'a str]) -> Result<Program<'a>> {
    Ok(Program { name: "tests", sources: files("tests/c", &["c"])?, variant, flags })
}

/// The C tests again, against the release build. Only valgrind sees the library's own reads and
/// writes; it is slow, so there the property tests try fewer seeds.
fn check_memory(filter: &str) -> Result<()> {
    let sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];
    run(command(harness("sanitized", &sanitizers)?.build(Profile::Release)?).arg(filter))?;

    let mut valgrind = command("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=1", "--fair-sched=yes", "--leak-check=full"]);
    valgrind.args(["--show-leak-kinds=all", "--errors-for-leak-kinds=all"]);
    valgrind.arg("--suppressions=tests/c/valgrind.supp");
    run(valgrind.arg(harness("plain", &[])?.build(Profile::Release)?).args([filter, "--few-seeds"]))
}
