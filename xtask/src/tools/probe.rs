//! Finds out what this machine has. Nothing here installs a tool or uses the network.

use crate::native::c_compiler;
use crate::shell::{command, output, target};
use std::env::{consts::ARCH, home_dir, var_os};
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn has_program(name: &str) -> bool {
    which::which(name).is_ok()
}

pub fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|ended| ended.status.success())
}

/// Whether the C compiler builds an empty program with this flag.
pub fn links_with(flag: &str) -> bool {
    let Ok(folder) = tempfile::tempdir() else { return false };
    let (source, program) = (folder.path().join("empty.c"), folder.path().join("empty"));
    std::fs::write(&source, "int main(void) { return 0; }\n").is_ok()
        && succeeds(c_compiler().arg(flag).arg(source).arg("-o").arg(program))
}

pub fn is_debian() -> bool {
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    release.lines().any(|line| line == "ID=debian")
}

pub fn has_display() -> bool {
    !cfg!(target_os = "linux") || ["DISPLAY", "WAYLAND_DISPLAY"].map(setting) != [None, None]
}

/// The private Python environment that holds the tools from PyPI.
pub fn venv() -> PathBuf {
    target().join("tools")
}

/// A program from PyPI: the user's own if the path has it, or else that of the private environment.
pub fn python_program(name: &str) -> PathBuf {
    which::which(name).unwrap_or_else(|_| venv().join("bin").join(name))
}

/// The editor: `$GODOT`, or a Godot 4 on the path, or the one that `tools/get-godot.sh` fetched.
pub fn godot() -> Option<PathBuf> {
    let is_godot_4 = |name: &&str| {
        command(name).arg("--version").output().is_ok_and(|it| it.stdout.starts_with(b"4."))
    };
    let on_path = || ["godot4", "godot"].into_iter().find(is_godot_4).map(PathBuf::from);
    let fetched = || {
        let folder = user_folder("XDG_CACHE_HOME", ".cache").join("godot4");
        folder.join("ready").exists().then(|| folder.join("root/usr/bin/godot"))
    };
    setting("GODOT").or_else(on_path).or_else(fetched)
}

/// Whether the release template for Linux is beside the editor, or where the editor installs it.
pub fn has_export_template(godot: &Path) -> bool {
    let is_installed = || {
        // The editor prints `4.3.stable.official.HASH`, and its templates are in `4.3.stable`.
        let version = output(command(godot).arg("--version")).unwrap_or_default();
        let Some(folder) = version.rsplitn(3, '.').nth(2) else { return false };
        let templates = user_folder("XDG_DATA_HOME", ".local/share").join("godot/export_templates");
        let file = format!("linux_release.{}", ARCH.replace("aarch64", "arm64"));
        templates.join(folder).join(file).exists()
    };
    Path::new(&format!("{}-template-release", godot.display())).exists() || is_installed()
}

/// An environment variable that is set and not empty.
fn setting(name: &str) -> Option<PathBuf> {
    var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn user_folder(variable: &str, in_home: &str) -> PathBuf {
    setting(variable).unwrap_or_else(|| home_dir().unwrap_or_default().join(in_home))
}
