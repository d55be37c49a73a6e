//! Checks the Unreal plugin without Unreal: lints it, and runs its specs against the stand-in for
//! the engine in tests/unreal.

mod generate;
mod lint;
mod source;

use crate::native::{Profile, WARNINGS, library};
use crate::shell::{command, files, root, run};
use anyhow::{Result, ensure};
use source::Source;
use std::path::Path;

/// The plugin, and the second plugin that holds its sample and its specs.
const PLUGINS: [&str; 2] = ["unreal", "unreal-samples"];
const BINDINGS: &str = "bindings";

/// Lines of `MODULE HEADER`: the engine's headers that the stand-in answers for.
const ENGINE_HEADERS: &str = include_str!("../../../tests/unreal/engine/headers.txt");

fn engine_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    ENGINE_HEADERS.lines().filter_map(|line| line.split_once(' '))
}

fn plugin_sources() -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for plugin in PLUGINS {
        for path in files(&format!("{BINDINGS}/{plugin}"), &["h", "cpp", "cs", "uplugin"])? {
            let name = path.strip_prefix(root().join(BINDINGS))?.to_string_lossy();
            sources.push(Source::new(&name, &std::fs::read_to_string(&path)?));
        }
    }
    Ok(sources)
}

pub fn check(filter: &str) -> Result<()> {
    let sources = plugin_sources()?;
    let faults = lint::faults(&sources);
    ensure!(faults.is_empty(), "the plugin breaks Unreal's rules:\n{}", faults.join("\n"));
    println!("the rules of the header tool and the build tool ... ok");

    let libraries = library(Profile::Debug)?;
    let folder = libraries.join("unreal");
    generate::write(&folder, &sources, &files("tests/unreal", &["cpp"])?)?;

    let mut compiler = command(std::env::var_os("CXX").unwrap_or("c++".into()));
    compiler.args(WARNINGS).args(["-std=c++20", "-fno-exceptions", "-fno-rtti"]);
    // The engine allows these, and its overrides are full of them.
    compiler.args(["-Wno-unused-parameter", "-Iinclude", "-Itests/unreal/engine"]);
    compiler.args(std::env::var("CXXFLAGS").unwrap_or_default().split_whitespace());
    compiler.arg("-DKARAKURI_LIBRARY_PATH=\"libkarakuri.so\"").arg("-I").arg(&folder);
    for source in &sources {
        let Some((module, _)) = source.build_rules() else { continue };
        let folder = Path::new(BINDINGS).join(&source.path).with_file_name("");
        compiler.arg(format!("-D{}_API=", module.to_uppercase()));
        compiler.args(["Public", "Private"].map(|it| format!("-I{}", folder.join(it).display())));
    }
    compiler.arg(folder.join("Unity.cpp")).arg("-o").arg(folder.join("specs"));
    compiler.args(["-L", "-Wl,-rpath,"].map(|flag| format!("{flag}{}", libraries.display())));
    run(compiler.arg("-lkarakuri"))?;
    run(command(folder.join("specs")).arg(filter))
}
