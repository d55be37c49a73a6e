//! The platforms that there are packages for, and what each tool calls them.

use anyhow::{Context, Result};
use std::env::consts::{ARCH, OS};
use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub struct Platform {
    /// As Rust spells them.
    pub os: &'static str,
    pub arch: &'static str,
    pub triple: &'static str,
    pub unreal: &'static str,
}

pub const LINUX: Platform =
    Platform { os: "linux", arch: "x86_64", triple: "x86_64-unknown-linux-gnu", unreal: "Linux" };
pub const LINUX_ARM64: Platform = Platform {
    arch: "aarch64",
    triple: "aarch64-unknown-linux-gnu",
    unreal: "LinuxArm64",
    ..LINUX
};
pub const WINDOWS: Platform =
    Platform { os: "windows", arch: "x86_64", triple: "x86_64-pc-windows-gnu", unreal: "Win64" };
const WINDOWS_MSVC: Platform = Platform { triple: "x86_64-pc-windows-msvc", ..WINDOWS };
const MACOS: Platform =
    Platform { os: "macos", arch: "aarch64", triple: "aarch64-apple-darwin", unreal: "Mac" };
const MACOS_INTEL: Platform = Platform { arch: "x86_64", triple: "x86_64-apple-darwin", ..MACOS };

pub const ALL: [Platform; 6] = [LINUX, LINUX_ARM64, WINDOWS, WINDOWS_MSVC, MACOS, MACOS_INTEL];
/// What Linux on x86-64 can build for.
pub const CROSS: [Platform; 3] = [LINUX, WINDOWS, LINUX_ARM64];

impl Platform {
    pub fn here() -> Result<Self> {
        let is_here =
            |it: &Self| (it.os, it.arch, it.is_msvc()) == (OS, ARCH, cfg!(target_env = "msvc"));
        ALL.into_iter().find(is_here).with_context(|| format!("{OS} on {ARCH} has no package"))
    }

    /// One that this machine can build for.
    pub fn named(name: &str) -> Result<Self> {
        let here = Self::here()?;
        let choices = if here == LINUX { &CROSS[..] } else { &[here] };
        choices.iter().copied().find(|it| it.to_string() == name).with_context(|| {
            let names: Vec<String> = choices.iter().map(Self::to_string).collect();
            format!("this machine cannot build for \"{name}\", only for {}", names.join(", "))
        })
    }

    pub fn is_msvc(self) -> bool {
        self == WINDOWS_MSVC
    }

    pub fn shared_library(self, name: &str) -> String {
        match self.os {
            "windows" => format!("{name}.dll"),
            "macos" => format!("lib{name}.dylib"),
            _ => format!("lib{name}.so"),
        }
    }

    pub fn static_library(self) -> &'static str {
        if self.is_msvc() { "karakuri.lib" } else { "libkarakuri.a" }
    }

    pub fn program(self, name: &str) -> String {
        if self.os == "windows" { format!("{name}.exe") } else { name.into() }
    }

    /// The name of `gcc`, `strip` or the like for this platform.
    pub fn tool(self, name: &str) -> String {
        match self {
            _ if Self::here().is_ok_and(|here| here == self) => name.into(),
            WINDOWS => format!("x86_64-w64-mingw32-{name}"),
            _ => format!("{}-linux-gnu-{name}", self.arch),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let compiler = if self.is_msvc() { "-msvc" } else { "" };
        write!(out, "{}-{}{compiler}", self.os, self.arch.replace("aarch64", "arm64"))
    }
}
