//! An archive's files, and writing them. The same files always give the same bytes.

use crate::shell::{root, target};
use anyhow::{Context, Result};
use flate2::{Compression, write::GzEncoder};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;
use zip::{ZipWriter, write::SimpleFileOptions};

/// What an editor or a build leaves at the top of a project. Deeper down, these may be source.
const LEFTOVERS: [&str; 4] = [".git", "target", "Binaries", "Intermediate"];
/// 1 January 1980, the earliest date that a zip can hold.
const DATE: u64 = 315_532_800;

/// The files at or below `folder`, by their paths from there, with `/` between the parts.
pub fn source_files(folder: &Path) -> Result<Vec<String>> {
    let is_ours = |entry: &walkdir::DirEntry| {
        let name = entry.file_name();
        let is_leftover = entry.depth() == 1 && LEFTOVERS.iter().any(|it| name == *it);
        !is_leftover && name != ".godot" && entry.path() != target()
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_ours) {
        let entry = entry?;
        if entry.file_type().is_file() {
            found.push(entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(found)
}

pub struct Archive {
    /// The folder that holds all of it.
    top: String,
    /// By path: the bytes and the permissions.
    files: BTreeMap<String, (Vec<u8>, u32)>,
}

impl Archive {
    pub fn new(top: &str) -> Self {
        Self { top: top.into(), files: BTreeMap::new() }
    }

    pub fn add(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.files.insert(format!("{}/{path}", self.top), (bytes.into(), 0o644));
    }

    pub fn add_executable(&mut self, path: &str, bytes: Vec<u8>) {
        self.files.insert(format!("{}/{path}", self.top), (bytes, 0o755));
    }

    /// Adds a file or a folder of the checkout. An empty `path` is the top.
    pub fn copy(&mut self, path: &str, source: impl AsRef<Path>) -> Result<()> {
        let source = root().join(source);
        let read = |file: &Path| fs::read(file).with_context(|| format!("reading {file:?}"));
        if !source.is_dir() {
            self.add(path, read(&source)?);
            return Ok(());
        }
        for file in source_files(&source)? {
            self.add(format!("{path}/{file}").trim_start_matches('/'), read(&source.join(&file))?);
        }
        Ok(())
    }

    /// As a zip or a `tar.gz`, by the file's ending. Returns its path.
    pub fn write(&self, file: PathBuf) -> Result<PathBuf> {
        fs::create_dir_all(file.with_file_name(""))?;
        // A run that is cut short leaves nothing that looks like a package.
        let draft = file.with_extension("part");
        let out = File::create(&draft).with_context(|| format!("creating {draft:?}"))?;
        if file.extension().is_some_and(|it| it == "zip") { self.zip(out) } else { self.tar(out) }?;
        fs::rename(draft, &file)?;
        println!("wrote {} ({:.1} MB)", file.display(), file.metadata()?.len() as f64 / 1e6);
        Ok(file)
    }

    fn zip(&self, out: File) -> Result<()> {
        let mut zip = ZipWriter::new(out);
        for (path, (bytes, mode)) in &self.files {
            zip.start_file(path, SimpleFileOptions::default().unix_permissions(*mode))?;
            zip.write_all(bytes)?;
        }
        zip.finish()?;
        Ok(())
    }

    fn tar(&self, out: File) -> Result<()> {
        let mut tar = tar::Builder::new(GzEncoder::new(out, Compression::default()));
        for (path, (bytes, mode)) in &self.files {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            header.set_mode(*mode);
            header.set_mtime(DATE);
            header.set_uid(0);
            header.set_gid(0);
            tar.append_data(&mut header, path, &bytes[..])?;
        }
        tar.into_inner()?.finish()?;
        Ok(())
    }
}
