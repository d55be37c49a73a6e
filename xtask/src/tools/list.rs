//! The one list of the tools that the commands run, beyond Rust and a C compiler.

use super::probe::{self, has_program, links_with, succeeds};
use super::{Source, Tool};
use crate::shell::{cargo, command};

const fn debian(name: &'static str, packages: &'static str, is_present: fn() -> bool) -> Tool {
    Tool { name, source: Source::Debian(packages), is_present }
}

// Compilers, and their libraries.
pub const CXX: Tool = debian("c++", "g++", || has_program("c++"));
pub const GXX: Tool = debian("g++", "g++", || has_program("g++"));
pub const CLANG: Tool = debian("clang++", "clang", || has_program("clang++"));
pub const SANITIZERS: Tool =
    debian("the C compiler's ASan and UBSan", "gcc", || links_with("-fsanitize=address,undefined"));
pub const STATIC_LIBC: Tool = debian("a static C library", "libc6-dev", || links_with("-static"));
pub const LIBFUZZER: Tool =
    debian("clang's libFuzzer", "clang libclang-rt-dev", || crate::fuzz::libfuzzer().is_ok());

// Build systems, and the tools that inspect binaries.
pub const ABIDIFF: Tool = debian("abidiff", "abigail-tools", || has_program("abidiff"));
pub const BINUTILS: Tool = debian("ar, nm, objdump and strip", "binutils", || {
    ["ar", "nm", "objdump", "strip"].into_iter().all(has_program)
});
pub const CMAKE: Tool = debian("cmake", "cmake", || has_program("cmake"));
pub const GIT: Tool = debian("git", "git", || has_program("git"));
pub const MAKE: Tool = debian("make", "make", || has_program("make"));
pub const PKG_CONFIG: Tool = debian("pkg-config", "pkg-config", || has_program("pkg-config"));
pub const VALGRIND: Tool = debian("valgrind, with its headers", "valgrind", || {
    has_program("valgrind") && links_with("-includevalgrind/callgrind.h")
});

// The tests of the `karakuri` command run these programs.
pub const BASH: Tool = debian("bash", "bash", || has_program("bash"));
pub const CHROMIUM: Tool = debian("chromium", "chromium", || has_program("chromium"));
pub const DOT: Tool = debian("dot", "graphviz", || has_program("dot"));
pub const JSONSCHEMA: Tool =
    debian("jsonschema", "python3-jsonschema", || has_program("jsonschema"));
pub const SCRIPT: Tool = debian("script", "bsdutils", || has_program("script"));
pub const TIMEOUT: Tool = debian("timeout", "coreutils", || has_program("timeout"));

// Godot.
pub const GODOT: Tool = Tool {
    name: "Godot 4.3 or later",
    source: Source::GodotScript,
    is_present: || probe::godot().is_some(),
};
pub const GODOT_TEMPLATE: Tool = Tool {
    name: "Godot's export templates",
    source: Source::Manual("install them from the Editor menu of your Godot"),
    // A Godot that is still to be fetched comes with its template.
    is_present: || probe::godot().is_none_or(|godot| probe::has_export_template(&godot)),
};
pub const DISPLAY: Tool = debian("a display, or xvfb-run", "xvfb xauth libgl1-mesa-dri", || {
    probe::has_display() || has_program("xvfb-run") && has_program("xauth")
});

// Formatters and linters.
pub const CLANG_FORMAT: Tool =
    debian("clang-format", "clang-format", || has_program("clang-format"));
pub const CLIPPY: Tool = Tool {
    name: "clippy",
    source: Source::Rustup("clippy"),
    is_present: || succeeds(cargo().args(["clippy", "--version"])),
};
pub const RUSTFMT: Tool = Tool {
    name: "rustfmt",
    source: Source::Rustup("rustfmt"),
    is_present: || succeeds(cargo().args(["fmt", "--version"])),
};
pub const GDLINT: Tool = Tool {
    name: "gdlint",
    source: Source::PyPi("gdtoolkit==4.5.*"),
    is_present: || succeeds(command(probe::python_program("gdlint")).arg("--version")),
};
/// Installs the tools that come from PyPI.
pub const PYTHON_VENV: Tool = debian("Python's venv", "python3-venv", || {
    succeeds(command("python3").args(["-c", "import ensurepip, venv"]))
});

// Additions to Rust.
pub const THREAD_SANITIZER: Tool = Tool {
    name: "Rust's ThreadSanitizer",
    source: Source::Manual("use a Rust from rustup"),
    is_present: || crate::races::sanitizer_runtime().is_ok(),
};
pub const CARGO_MUTANTS: Tool = Tool {
    name: "cargo-mutants",
    source: Source::Manual("cargo install cargo-mutants"),
    is_present: || succeeds(cargo().args(["mutants", "--version"])),
};

// Building for other platforms, and running the result.
pub const MINGW: Tool =
    debian("MinGW-w64", "gcc-mingw-w64-x86-64-win32", || has_program("x86_64-w64-mingw32-gcc"));
pub const WINE: Tool = debian("wine", "wine wine64", || has_program("wine"));
pub const ARM64_GCC: Tool =
    debian("gcc for arm64", "gcc-aarch64-linux-gnu libc6-dev-arm64-cross", || {
        has_program("aarch64-linux-gnu-gcc")
    });
pub const QEMU: Tool = debian("qemu-aarch64", "qemu-user", || has_program("qemu-aarch64"));
