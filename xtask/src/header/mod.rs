//! `include/karakuri.h`: generating it, and checking the committed one.

mod sections;
mod topics;

use crate::native::{WARNINGS, c_compiler};
use crate::shell::{command, root, run};
use anyhow::{Result, anyhow, ensure};
use std::fmt::Write;

const PATH: &str = "include/karakuri.h";

const OPENING: &str = r#"
// clang-format off

#ifndef KARAKURI_H
#define KARAKURI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
"#;

const CLOSING: &str = r#"
#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* KARAKURI_H */
"#;

/// Follows the type `kkr_instance`. cbindgen cannot write a macro.
const INSTANCE_MACRO: &str = "
/** Any binder, tree, caster or puppet as a `kkr_instance`. */
#ifdef __cplusplus
#define KKR_INSTANCE(handle) (kkr_instance{(handle).id})
#else
#define KKR_INSTANCE(handle) ((kkr_instance){(handle).id})
#endif
";

fn generate() -> Result<String> {
    let mut config =
        cbindgen::Config::from_file(root().join("cbindgen.toml")).map_err(|it| anyhow!(it))?;
    let mut header = config.header.take().unwrap_or_default();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root().join("src/lib.rs"));
    let mut text = Vec::new();
    builder.generate()?.write(&mut text);
    let text = fold_short_comments(&drop_needless_keywords(&String::from_utf8(text)?));
    let sections = sections::sort(&text, &topics::read()?)?;

    header += "\n/* CONTENTS\n";
    for (number, section) in (1..).zip(&sections) {
        writeln!(header, " *  {number:2}. {}", section.title)?;
    }
    header += " */\n";
    header += OPENING;
    let rule = "=".repeat(94);
    for (number, section) in (1..).zip(&sections) {
        writeln!(header, "\n/* {rule}\n * {number}. {}\n * {rule} */", section.title)?;
        for declaration in &section.declarations {
            writeln!(header, "\n{declaration}")?;
            if declaration.ends_with("} kkr_instance;") {
                header += INSTANCE_MACRO;
            }
        }
    }
    Ok(header + CLOSING)
}

/// Once a struct has its typedef, the keyword only makes signatures longer.
fn drop_needless_keywords(text: &str) -> String {
    let (mut defined, mut shorter) = (Vec::new(), String::new());
    for line in text.lines() {
        let mut parts = line.split("struct ");
        shorter += parts.next().unwrap_or_default();
        for part in parts {
            let name = part
                .split(|character: char| character != '_' && !character.is_alphanumeric())
                .next();
            shorter += if defined.contains(&name) { "" } else { "struct " };
            shorter += part;
        }
        shorter += "\n";
        defined.extend(
            line.strip_prefix("} ").map(|name| name.strip_suffix(';')).filter(Option::is_some),
        );
    }
    shorter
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

/// Checks that the committed header is what the source gives, and that it compiles cleanly as C99 and as C++.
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
