//! `include/karakuri.h`: generating it, and checking the committed one.

use crate::native::{WARNINGS, c_compiler};
use crate::shell::{command, root, run};
use anyhow::{Result, anyhow, ensure};

const PATH: &str = "include/karakuri.h";

fn generate() -> Result<String> {
    let config =
        cbindgen::Config::from_file(root().join("cbindgen.toml")).map_err(|it| anyhow!(it))?;
    let builder = cbindgen::Builder::new().with_config(config).with_src(root().join("src/lib.rs"));
    let mut text = Vec::new();
    builder.generate()?.write(&mut text);
    // The typedefs make the keyword needless, and it makes every signature longer.
    let text = String::from_utf8(text)?.replace("struct kkr_", "kkr_");
    Ok(fold_short_comments(&text.replace("typedef kkr_", "typedef struct kkr_")))
}

/// cbindgen spends three lines on a comment of one.
fn fold_short_comments(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let (mut rest, mut folded) = (&lines[..], String::new());
    while let [first, others @ ..] = rest {
        rest = match others {
            [only, last, others @ ..] if first.trim() == "/**" && last.trim() == "*/" => {
                folded += &format!("{first}{} */\n", &only.trim()[1..]);
                others
            }
            _ => {
                folded += &format!("{first}\n");
                others
            }
        };
    }
    folded
}

pub fn write() -> Result<()> {
    Ok(std::fs::write(root().join(PATH), generate()?)?)
}

/// It is what the source gives, and compiles cleanly as C99 and as C++.
pub fn check() -> Result<()> {
    let committed = std::fs::read_to_string(root().join(PATH))?;
    ensure!(
        committed == generate()?,
        "{PATH} has drifted from the source: run `cargo xtask header`"
    );
    run(c_compiler().args(["-fsyntax-only", "-xc", PATH]))?;
    let cxx = std::env::var_os("CXX").unwrap_or("c++".into());
    run(command(cxx).args(WARNINGS).args(["-std=c++11", "-fsyntax-only", "-xc++", PATH]))
}
