//! The C examples: running them, and checking what they print.

use crate::native::{Profile, Program};
use crate::shell::{self, command, files, root};
use anyhow::{Result, ensure};
use std::path::Path;

/// What `cargo xtask demo` shows, in order.
const SHOWN: [&str; 2] = ["robot", "arena"];

/// An example is `examples/c/NAME.c`, or all the C files in `examples/c/NAME/`.
fn example(name: &str) -> Result<Program<'_>> {
    let path = format!("examples/c/{name}");
    let path = if root().join(&path).is_dir() { path } else { path + ".c" };
    Ok(Program { name, sources: files(&path, &["c"])?, variant: "examples", flags: &["-O1"] })
}

/// Builds and runs an example, and returns what it prints.
pub fn output(name: &str, profile: Profile) -> Result<String> {
    shell::output(&mut command(example(name)?.build(profile)?))
}

pub fn run() -> Result<()> {
    SHOWN
        .iter()
        .try_for_each(|name| shell::run(&mut command(example(name)?.build(Profile::Release)?)))
}

/// Each example prints `tests/examples/NAME.txt`, with the shared library and with the static one.
/// `NAME-as-OTHER` is another way to write `NAME`, and prints the same.
pub fn check(filter: &str) -> Result<()> {
    for entry in std::fs::read_dir(root().join("examples/c"))? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if !name.contains(filter) || path.extension().is_some_and(|ending| ending != "c") {
            continue;
        }
        let original = name.split("-as-").next().unwrap_or_default();
        let expected = Path::new("tests/examples").join(original).with_extension("txt");
        let linked_statically =
            shell::output(&mut command(example(&name)?.build_static(Profile::Debug)?))?;
        for printed in [output(&name, Profile::Debug)?, linked_statically] {
            let is_expected =
                std::fs::read_to_string(root().join(&expected)).is_ok_and(|it| it == printed);
            ensure!(
                is_expected,
                "{printed}\nthe example {name} printed the above, not {}",
                expected.display()
            );
        }
        println!("example {name} ... ok");
    }
    Ok(())
}
