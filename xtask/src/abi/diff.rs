//! Compares two headers with `abidiff`.
//!
//! The library's own debug information has Rust's types, and no constants. So each header is made
//! into a C library that defines all that it declares, and those are compared.

use super::declarations::{Header, pattern};
use crate::shell::{command, could_not_start};
use anyhow::{Context, Result, ensure};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// An error if `current` breaks anything in `released`. Else, whether it adds anything.
pub fn has_grown(released: &Header, current: &Header, folder: &Path) -> Result<bool> {
    let (trimmed, has_new_fields) = without_new_fields(released, current)?;
    let libraries =
        [shim(released, &folder.join("released"))?, shim(&trimmed, &folder.join("current"))?];
    let mut abidiff = command("abidiff");
    // What it calls harmless, such as a renamed field, breaks the source of a game.
    abidiff.args(["--harmless", "--no-added-syms", "--no-default-suppression", "--no-show-locs"]);
    expect_no_complaint(abidiff.args(libraries))?;

    let count = |it: &Header| it.functions().len() + it.constants().len() + it.types().len();
    Ok(has_new_fields || count(current) > count(released))
}

/// Cuts each struct that may grow back to its released number of fields. `abidiff` can be told to
/// overlook such growth, but then overlooks other changes to the struct too.
fn without_new_fields(released: &Header, current: &Header) -> Result<(Header, bool)> {
    let (mut code, mut proofs, grown) = (current.code.clone(), String::new(), current.structs());
    for old in released.structs() {
        let (name, count) = (old.name, old.fields.len());
        let new = grown.iter().find(|it| it.name == name && it.fields.len() > count);
        let Some(new) = new.filter(|_| released.may_grow(&old)) else { continue };
        let opening = format!("typedef struct {name} {{");
        let kept = new.fields[..count].concat();
        code = code.replace(&format!("{opening}{}", new.body), &format!("{opening}{kept}\n"));

        // An old program's size covers its padding, where a new field would read rubbish.
        // A field called `reserved` fills that padding, and is never read.
        let first_new = new.fields[count..].iter().find(|it| !it.contains(" reserved["));
        let field =
            first_new.and_then(|it| pattern(r"\(\*(\w+)\)|(\w+)(?:\[\d+\])?;").captures(it));
        let field = field.and_then(|it| it.get(1).or(it.get(2))).context("a field has no name")?;
        writeln!(
            proofs,
            "struct grown_{name} {{ {} }};\n\
             _Static_assert(offsetof(struct grown_{name}, {}) >= sizeof({name}),\n\
             \"a new field of {name} lies in its old padding\");",
            new.body,
            field.as_str()
        )?;
    }
    Ok((Header { code: code + &proofs }, !proofs.is_empty()))
}

fn shim(header: &Header, name: &Path) -> Result<PathBuf> {
    let mut code = header.code.clone();
    for prototype in header.functions() {
        writeln!(code, "{prototype} {{ __builtin_trap(); }}")?;
    }
    for name in header.constants() {
        writeln!(code, "enum values_of_{name} {{ value_of_{name} = {name} }} constant_{name};")?;
    }
    for name in header.types() {
        writeln!(code, "{name} type_{name};")?;
    }
    let (source, library) = (name.with_extension("c"), name.with_extension("so"));
    std::fs::write(&source, code)?;
    expect_no_complaint(
        command("cc").args(["-g", "-shared", "-fPIC", "-o"]).args([&library, &source]),
    )?;
    Ok(library)
}

fn expect_no_complaint(tool: &mut Command) -> Result<()> {
    let ended = tool.output().with_context(|| could_not_start(tool))?;
    let report = String::from_utf8([ended.stdout, ended.stderr].concat())?;
    ensure!(ended.status.success(), "the header breaks it:\n{report}");
    Ok(())
}
