//! The test suites.

use crate::native::{Profile, Program};
use crate::shell::{cargo, command, files, run};
use crate::tools::{self, *};
use crate::{
    abi, costs, cpp, demo, docs, godot, growth, header, layers, package, races, rollback, unreal,
};
use anyhow::{Context, Result, ensure};
use std::process::Command;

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
    Suite { name: "c", tools: &[], run: |filter| run(&mut c_tests(filter)?) },
    Suite { name: "cpp", tools: &[GXX, CLANG, SANITIZERS], run: cpp::check },
    Suite { name: "unreal", tools: &[CXX], run: unreal::check },
    Suite { name: "examples", tools: &[], run: demo::check },
    Suite { name: "abi", tools: &[ABIDIFF, CXX], run: |_| abi::check() },
    Suite { name: "rollback", tools: &[BINUTILS], run: |_| rollback::check() },
    Suite { name: "memory", tools: &[SANITIZERS, VALGRIND], run: check_memory },
    Suite { name: "races", tools: &[THREAD_SANITIZER], run: |_| races::check() },
    Suite { name: "costs", tools: &[VALGRIND], run: |_| costs::check() },
    Suite { name: "growth", tools: &[VALGRIND], run: |filter| run(&mut growth::tests(filter)?) },
    Suite { name: "godot", tools: &[DISPLAY, GODOT, GODOT_TEMPLATE], run: godot::test_matching },
    Suite {
        name: "package",
        tools: &[BINUTILS, CMAKE, CXX, GIT, GODOT, GODOT_TEMPLATE, MAKE, PKG_CONFIG, STATIC_LIBC],
        run: package::check::run,
    },
];

pub fn all() -> Result<()> {
    tools::require(SUITES.iter().flat_map(|suite| suite.tools))?;
    // These two suites keep one core busy for minutes, so they run beside the others.
    let (names, commands) = (["c", "growth"], [c_tests("")?, growth::tests("")?]);
    std::thread::scope(|scope| {
        let beside = scope.spawn(|| commands.map(|mut it| it.output()));
        for suite in SUITES.iter().filter(|suite| !names.contains(&suite.name)) {
            println!("\n== {}", suite.name);
            (suite.run)("")?;
        }
        for (name, ended) in names.iter().zip(beside.join().expect("the thread only waits")) {
            let ended = ended?;
            let printed = [ended.stdout, ended.stderr].concat();
            print!("\n== {name}\n{}", String::from_utf8_lossy(&printed));
            ensure!(ended.status.success(), "the suite \"{name}\" failed: {}", ended.status);
        }
        Ok(())
    })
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

/// Builds the C tests, and returns the command that runs them.
fn c_tests(filter: &str) -> Result<Command> {
    let mut tests = command(harness("plain", &[])?.build(Profile::Debug)?);
    tests.arg(filter);
    Ok(tests)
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
