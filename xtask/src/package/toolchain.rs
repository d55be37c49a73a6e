//! Building the stripped binaries of one platform, and getting the tools for that.

use super::platform::{LINUX, Platform, WINDOWS};
use super::symbols::Symbols;
use crate::shell::{cargo, command, output, run, target};
use crate::tools::{self, ARM64_GCC, MINGW};
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The folder of a tool in `tools/get-cross-tools.sh`.
fn get_tool(arguments: &[&str]) -> Result<PathBuf> {
    Ok(output(command("bash").arg("tools/get-cross-tools.sh").args(arguments))?.trim().into())
}

pub struct Toolchain {
    pub platform: Platform,
    is_cross: bool,
    /// The Cargo profile of the `karakuri` command.
    command_profile: &'static str,
    /// A second Rust, which builds the platform's standard library from source.
    std_builder: Option<PathBuf>,
    /// The folder of glibc 2.17. A binary needs the glibc that it was linked against.
    pub old_glibc: Option<PathBuf>,
}

pub struct Libraries {
    pub shared: Vec<u8>,
    pub archive: Vec<u8>,
    /// On Windows, what a program links to reach the DLL: in Microsoft's format, and in MinGW's.
    pub msvc_import: Option<Vec<u8>>,
    pub mingw_import: Option<Vec<u8>>,
}

impl Toolchain {
    /// Packages the binaries that the other test suites run, and fetches nothing.
    pub fn for_tests() -> Result<Self> {
        Ok(Self {
            platform: Platform::here()?,
            is_cross: false,
            command_profile: "dev",
            std_builder: None,
            old_glibc: None,
        })
    }

    pub fn get(platform: Platform) -> Result<Self> {
        let is_cross = platform != Platform::here()?;
        if is_cross {
            tools::require([if platform == WINDOWS { &MINGW } else { &ARM64_GCC }])?;
        }
        let has_std = library_folder(platform)?.exists();
        let mut std_builder = None;
        if is_cross && (platform == WINDOWS || !has_std) {
            std_builder = get_tool(&["rust", concat!(env!("CARGO_PKG_RUST_VERSION"), ".0")]).ok();
            if std_builder.is_none() {
                ensure!(has_std, "run `rustup target add {}`", platform.triple);
                eprintln!("warning: the library for {platform} will leak when it is unloaded");
            }
        }
        let mut old_glibc = None;
        if platform.os == "linux" {
            old_glibc = get_tool(&["glibc"]).ok();
            if old_glibc.is_none() {
                eprintln!("warning: the binaries for {platform} will need a recent glibc");
            }
        }
        Ok(Self { platform, is_cross, command_profile: "command", std_builder, old_glibc })
    }

    pub fn sysroot(&self) -> Option<PathBuf> {
        let name = format!("{}-conda-linux-gnu/sysroot", self.platform.arch);
        Some(self.old_glibc.as_ref()?.join(name))
    }

    /// What makes `gcc` link against the old glibc.
    pub fn link_flags(&self) -> Vec<String> {
        let Some(sysroot) = self.sysroot() else { return Vec::new() };
        let sysroot = sysroot.display();
        vec![
            format!("--sysroot={sysroot}"),
            format!("-B{sysroot}/usr/lib64"),
            format!("-L{sysroot}/usr/lib64"),
            // This machine's libgcc_s wants a newer glibc, but each machine has its own.
            "-Wl,--allow-shlib-undefined".into(),
        ]
    }

    pub fn libraries(&self) -> Result<Libraries> {
        let mut cargo = self.cargo();
        if self.platform == WINDOWS && self.std_builder.is_some() {
            // Without this flag, MinGW's thread-locals are on the heap, and each unload leaks them.
            cargo.env("RUSTFLAGS", "-Zhas-thread-local=yes").env_remove("CARGO_ENCODED_RUSTFLAGS");
        }
        let folder = self.build(cargo, "release", &["--package", "karakuri"])?;
        let shared = folder.join(self.platform.shared_library("karakuri"));
        let (mut msvc_import, mut mingw_import) = (None, None);
        if self.platform == WINDOWS {
            msvc_import = Some(self.import_library(&shared)?);
            mingw_import = Some(fs::read(folder.join("libkarakuri.dll.a"))?);
        } else if self.platform.is_msvc() {
            msvc_import = Some(fs::read(folder.join("karakuri.dll.lib"))?);
        }
        let archive = self.strip(&folder.join(self.platform.static_library()))?;
        let shared = self.strip(&shared)?;
        Ok(Libraries { shared, archive, msvc_import, mingw_import })
    }

    pub fn command_line(&self) -> Result<Vec<u8>> {
        let selection = ["--package", "karakuri-cli", "--bin", "karakuri"];
        let folder = self.build(self.cargo(), self.command_profile, &selection)?;
        self.strip(&folder.join(self.platform.program("karakuri")))
    }

    /// Only the editor's library has the class reference, which makes a game warn at every start.
    pub fn godot_library(&self, is_for_editor: bool) -> Result<Vec<u8>> {
        let mut selection = vec!["--package", "karakuri-godot"];
        selection.extend((!is_for_editor).then_some("--no-default-features"));
        let folder = self.build(self.cargo(), "addon", &selection)?;
        self.strip(&folder.join(self.platform.shared_library("karakuri_godot")))
    }

    fn cargo(&self) -> Command {
        let rust = self.std_builder.as_ref();
        let mut cargo = rust.map_or_else(cargo, |rust| command(rust.join("bin/cargo")));
        // The subcommand comes first, because a `-Z` before it can be overridden.
        cargo.arg("rustc");
        if let Some(rust) = rust {
            cargo.env("RUSTC", rust.join("bin/rustc")).env("RUSTC_BOOTSTRAP", "1");
            cargo.arg("-Zbuild-std");
        }
        cargo
    }

    /// Returns the folder that holds the built files.
    fn build(&self, mut cargo: Command, profile: &str, selection: &[&str]) -> Result<PathBuf> {
        let mut folder = if self.is_cross { target().join("cross") } else { target() };
        let triple = self.platform.triple;
        cargo.args(["--profile", profile]).args(selection).arg("--target-dir").arg(&folder);
        if self.is_cross {
            cargo.args(["--target", triple]);
            folder.push(triple);
        }
        if self.is_cross && self.platform.os == LINUX.os {
            cargo.arg(format!("--config=target.{triple}.linker='{}'", self.platform.tool("gcc")));
        }
        // These reach only the last crate, so the others are shared with ordinary builds.
        cargo.arg("--").args(self.link_flags().iter().map(|flag| format!("-Clink-arg={flag}")));
        run(&mut cargo)?;
        Ok(folder.join(if profile == "dev" { "debug" } else { profile }))
    }

    fn strip(&self, binary: &Path) -> Result<Vec<u8>> {
        let is_static = binary.ends_with(self.platform.static_library());
        let flags: &[&str] = match (self.platform.os, is_static) {
            // Its symbols are in a file of their own.
            _ if self.platform.is_msvc() => return Ok(fs::read(binary)?),
            ("macos", true) => &["-S"],
            ("macos", false) => &["-S", "-x"],
            // Rust's bitcode is of no use to a C linker, and an older LLVM chokes on it.
            (_, true) => &["--strip-debug", "-R", ".llvmbc", "-R", ".llvmcmd"],
            (_, false) => &["--strip-all"],
        };
        let stripped = binary.with_extension("stripped");
        run(command(self.platform.tool("strip")).args(flags).arg("-o").arg(&stripped).arg(binary))?;
        Ok(fs::read(stripped)?)
    }

    /// Microsoft's linker cannot delay-load through MinGW's kind, and Unreal needs it to.
    fn import_library(&self, dll: &Path) -> Result<Vec<u8>> {
        let (list, library) = (dll.with_extension("def"), dll.with_extension("dll.lib"));
        let exports = Vec::from_iter(Symbols::of(dll, self.platform)?.exports).join("\n");
        fs::write(&list, format!("LIBRARY karakuri.dll\nEXPORTS\n{exports}\n"))?;
        let tools = library_folder(Platform::here()?)?;
        let mut linker = command(tools.with_file_name("bin").join("rust-lld"));
        linker.args(["-flavor", "link", "/lib", "/machine:x64"]);
        run(linker
            .args([format!("/def:{}", list.display()), format!("/out:{}", library.display())]))?;
        Ok(fs::read(library)?)
    }
}

/// Where the installed Rust would keep a platform's standard library.
fn library_folder(platform: Platform) -> Result<PathBuf> {
    let mut rustc = command("rustc");
    Ok(output(rustc.args(["--print", "target-libdir", "--target", platform.triple]))?.trim().into())
}
