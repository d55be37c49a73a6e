//! The arena under the sync test of a real rollback library.

use crate::native::{Profile, library};
use crate::shell::{self, cargo, command, target};
use anyhow::{Result, ensure};

pub fn check() -> Result<()> {
    let mut build = cargo();
    build.args(["build", "--package", "karakuri-rollback"]);
    shell::run(build.env("KARAKURI_LIB_DIR", library(Profile::Release)?))?;
    let driver = target().join("debug/karakuri-rollback");

    let printed = shell::output(&mut command(&driver))?;
    print!("{printed}");
    ensure!(printed.starts_with("10000 frames") && printed.ends_with("no mismatch\n"));

    let planted = command(&driver).arg("--plant").output()?;
    let printed = String::from_utf8_lossy(&planted.stdout);
    print!("with a planted bug:\n{printed}");
    let is_named = printed.contains("karakuri: frame 294: puppet 2: speed: 1 vs 1.5");
    ensure!(
        !planted.status.success() && printed.contains("ggrs: ") && is_named,
        "it was not found"
    );
    Ok(())
}
