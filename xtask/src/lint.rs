//! The formatters' checks and the linters. The C compiler's warnings are errors in every build.

use crate::shell::{self, cargo, command, files};
use anyhow::Result;

pub fn run() -> Result<()> {
    shell::run(cargo().args(["fmt", "--all", "--check"]))?;
    shell::run(cargo().args(["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]))?;
    crate::fuzz::check()?;
    shell::run(
        command("clang-format")
            .args(["--dry-run", "--Werror"])
            .args(files(".", &["c", "h", "cpp", "hpp"])?),
    )?;
    shell::run(command(crate::tools::python_program("gdlint")).args(files(".", &["gd"])?))
}
