//! Mutation testing: cargo-mutants on a seeded sample of each part, judged by the C tests.

use crate::shell::{self, cargo, command, output, root, target};
use crate::test::harness;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

const PARTS: [&str; 4] = ["binder", "puppet", "tree", "ability"];
const VIABLE_PER_PART: usize = 20;
const MIN_PERCENT_CAUGHT: usize = 90;

pub fn run(words: &[&str]) -> Result<()> {
    let (parts, seed) = match *words {
        ["--judge", part] => return judge(part),
        [] => (&PARTS[..], "1"),
        [_] => (words, "1"),
        [_, seed, ..] => (&words[..1], seed),
    };
    let copy = copy_of_the_checkout()?;
    let mut weak = Vec::new();
    for part in parts {
        ensure!(
            PARTS.contains(part),
            "there is no part \"{part}\"; there are {}",
            PARTS.join(", ")
        );
        let mut baseline = within(&copy, command(std::env::current_exe()?));
        shell::run(baseline.args(["mutants", "--judge", part]))
            .context("the tests fail with no mutant")?;
        if try_sample(&copy, part, seed)? < MIN_PERCENT_CAUGHT {
            weak.push(*part);
        }
    }
    ensure!(weak.is_empty(), "under {MIN_PERCENT_CAUGHT}% were caught in: {}", weak.join(", "));
    Ok(())
}

/// Mutants are made in place, so that builds are incremental; and in a copy, so that an interrupted
/// run leaves none in the checkout.
fn copy_of_the_checkout() -> Result<PathBuf> {
    let copy = target().join("mutants/checkout");
    let list = output(command("git").args([
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ]))?;
    let names: Vec<_> = list.split_terminator('\0').filter(|it| root().join(it).exists()).collect();
    for name in &names {
        let (bytes, to) = (std::fs::read(root().join(name))?, copy.join(name));
        if std::fs::read(&to).ok().as_ref() != Some(&bytes) {
            std::fs::create_dir_all(to.with_file_name(""))?;
            std::fs::write(to, bytes)?;
        }
    }
    for path in shell::files(&copy.to_string_lossy(), &["c", "h", "rs"])? {
        if !names.iter().any(|name| path == copy.join(name)) {
            std::fs::remove_file(path)?;
        }
    }
    Ok(copy)
}

fn within(copy: &Path, mut command: Command) -> Command {
    command.current_dir(copy).env("CARGO_TARGET_DIR", copy.join("target"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    command
}

/// Returns the percentage that was caught.
fn try_sample(copy: &Path, part: &str, seed: &str) -> Result<usize> {
    let mutants = || {
        let mut mutants = within(copy, cargo());
        mutants.args(["mutants", "--package", "karakuri-core", "--colors", "never", "--file"]);
        mutants.arg(format!("core/src/{part}/**/*.rs"));
        mutants
    };
    let list = output(mutants().arg("--list")).context("`cargo install cargo-mutants` gets it")?;
    let mut order: Vec<_> = list.lines().collect();
    order.sort_by_cached_key(|name| lot(seed, name));

    let results = target().join("mutants").join(format!("{part}-{seed}"));
    std::fs::create_dir_all(&results)?;
    let (mut caught, mut missed, mut rest) = (0, Vec::new(), &order[..]);
    // One that does not compile gives its place to the next.
    while caught + missed.len() < VIABLE_PER_PART && !rest.is_empty() {
        let batch;
        (batch, rest) = rest.split_at((VIABLE_PER_PART - caught - missed.len()).min(rest.len()));
        let folder = results.join((order.len() - rest.len()).to_string());
        let mut run = mutants();
        run.env("KKR_XTASK", std::env::current_exe()?).env("KKR_PART", part);
        run.args(["--in-place", "--baseline=skip", "--timeout=3600", "--cargo-arg=--test=mutant"]);
        run.args(["--caught", "--unviable", "--output"]).arg(&folder);
        // `--re` lets all deletions of fields through, so the others are listed as done instead.
        let others: Vec<_> = order.iter().copied().filter(|it| !batch.contains(it)).collect();
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(folder.join("mutants.out"))?;
        std::fs::write(folder.join("mutants.out/previously_caught.txt"), others.join("\n"))?;
        let status = run.arg("--iterate").status()?;
        // 2 says that some were missed.
        ensure!(matches!(status.code(), Some(0 | 2)), "cargo-mutants failed: {status}");
        let listed = |file: &str| -> Result<Vec<String>> {
            let names = std::fs::read_to_string(folder.join("mutants.out").join(file))?;
            Ok(names.lines().map(String::from).collect())
        };
        caught += listed("caught.txt")?.len();
        missed.extend(listed("missed.txt")?);
    }
    let viable = caught + missed.len();
    println!("{part}, seed {seed}: {caught} of {viable} caught, from {} mutants", order.len());
    missed.iter().for_each(|name| println!("  missed: {name}"));
    Ok(100 * caught / viable.max(1))
}

/// A place in the order that is the same on every machine.
fn lot(seed: &str, name: &str) -> u64 {
    seed.bytes().chain(name.bytes()).fold(0, |hash: u64, byte| {
        let mixed = (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ mixed >> 29
    })
}

/// Runs the C tests, those that are likely to fail first.
fn judge(part: &str) -> Result<()> {
    shell::run(cargo().args([
        "rustc",
        "--quiet",
        "--package",
        "karakuri",
        "--crate-type",
        "cdylib",
    ]))?;
    let folder = target().join("debug");
    let [search, rpath] = ["-L", "-Wl,-rpath,"].map(|flag| format!("{flag}{}", folder.display()));
    let tests = harness("plain", &[])?.link(&folder, &[&search, &rpath, "-lkarakuri"])?;
    let rounds = [(part, "--few-seeds", 20), ("", "--few-seeds", 40), (part, "", 200)];
    for (filter, seeds, seconds) in rounds {
        // A mutant that hangs or hoards is caught. CPU time says so on a busy machine too.
        let limited = format!("ulimit -t {seconds} && ulimit -v 4000000 && exec \"$@\"");
        let mut shell = command("sh");
        shell::run(shell.args(["-c", &limited, "sh"]).arg(&tests).args([
            filter,
            seeds,
            "--until-failure",
        ]))?;
    }
    Ok(())
}
