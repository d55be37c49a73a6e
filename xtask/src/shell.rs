//! The checkout's folders, and running other programs in it.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The checkout that the current folder is in.
pub fn root() -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let found = here.ancestors().find(|folder| folder.join("cbindgen.toml").exists());
    found.map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), Path::to_path_buf)
}

pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A command that runs in the checkout's root.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    // Cargo points this at its debug build, which would hide the library that a program asks for.
    command.env_remove("LD_LIBRARY_PATH");
    command
}

pub fn cargo() -> Command {
    command(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

pub fn could_not_start(command: &Command) -> String {
    format!("could not start {:?}; is it installed?", command.get_program())
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| could_not_start(command))?;
    ensure!(status.success(), "{:?} failed: {status}", command.get_program());
    Ok(())
}

/// Runs it, and returns its standard output.
pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| could_not_start(command))?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(output.status.success(), "{text}{:?} failed: {}", command.get_program(), output.status);
    Ok(text)
}

/// The files at or below a path of the checkout that have one of these endings, in order.
pub fn files(path: &str, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    // A source folder may be called `target` too, so the build folders are known by their paths.
    let build_folders = [target(), root().join("target")];
    let is_ours = |entry: &walkdir::DirEntry| {
        let is_generated = build_folders.iter().any(|folder| folder == entry.path())
            || matches!(entry.file_name().to_str(), Some(".git" | ".godot"));
        entry.depth() == 0 || !is_generated
    };
    for entry in walkdir::WalkDir::new(root().join(path))
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_ours)
    {
        let path = entry?.into_path();
        if path.extension().is_some_and(|ending| endings.iter().any(|it| ending == *it)) {
            found.push(path);
        }
    }
    Ok(found)
}

#[test]
fn a_source_folder_called_target_is_listed_and_the_build_folder_is_not() {
    let found = files(".", &["rs"]).unwrap();
    assert!(found.contains(&root().join("src/target/mod.rs")));
    assert!(!found.iter().any(|file| file.starts_with(target())));
}
