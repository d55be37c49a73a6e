//! One load: a first file, the files that it names, and the faults of them all.

use super::decode::{MAX_FILE_BYTES, decode};
use super::document::{Document, ROOT};
use super::fault::{Fault, Faults, quoted};
use super::place::{Lines, Place};
use super::reader::{Item, Table};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

/// How long a chain of files that each name the next may be.
const MAX_CHAIN: usize = 64;
/// How much text one load may read. A file counts each time it is named.
const MAX_LOAD_BYTES: usize = 4 * MAX_FILE_BYTES;
/// Each file counts for at least this many bytes, which bounds the number of files.
const MIN_FILE_COST: usize = 1024;

/// Gives the bytes of the file at a path, or says why it cannot. Asked once per path and load.
///
/// The path is already joined to the folder of the file that names it, and has forward slashes.
pub type Resolver<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

#[derive(Clone, Copy, Default)]
pub struct LoadOptions<'a> {
    /// The name that faults show, and that other files' names are relative to. May be empty.
    pub file_name: &'a str,
    pub resolver: Option<Resolver<'a>>,
}

/// `Ok(None)` is a file whose faults are reported, and `Err` says why a file cannot be read.
type Fetched = Result<Option<Rc<Document>>, String>;

pub struct Loader<'a> {
    options: LoadOptions<'a>,
    faults: Faults,
    /// The files fetched so far, by path.
    files: RefCell<HashMap<String, Fetched>>,
    /// The paths being read, the outermost first.
    chain: RefCell<Vec<String>>,
    expansion: Cell<usize>,
}

impl<'a> Loader<'a> {
    pub fn new(options: LoadOptions<'a>) -> Self {
        Self {
            options,
            faults: Faults::default(),
            files: RefCell::default(),
            chain: RefCell::default(),
            expansion: Cell::new(0),
        }
    }

    pub fn faults(&self) -> &Faults {
        &self.faults
    }

    /// Parses the first file, and hands its top table to `read` unless the syntax is broken.
    pub fn read<T>(&self, bytes: &[u8], read: impl FnOnce(Table) -> Option<T>) -> Option<T> {
        let document = self.parse(self.first_name(), bytes)?;
        self.enter(join("", self.options.file_name), &document, read)
    }

    /// The path of the file that is called `name` at `from`. Every spelling gives the same path.
    pub fn path_of(&self, from: &Place, name: &str) -> String {
        join(&from.file, name)
    }

    /// As [`Self::read`], for the file that is called `name` at `from`.
    ///
    /// A cycle is found only among calls that nest, so follow a file's own names inside `read`.
    pub fn follow<T>(
        &self,
        from: &Place,
        name: &str,
        read: impl FnOnce(Table) -> Option<T>,
    ) -> Option<T> {
        let path = self.path_of(from, name);
        match self.fetch(&path) {
            Ok(document) => self.enter(path, &*document?, read),
            Err((code, message)) => {
                self.faults.error(from, code, message);
                None
            }
        }
    }

    /// Ends the load, and returns its faults. The result is dropped if there was an error.
    pub fn finish<T>(self, result: Option<T>) -> (Option<T>, Vec<Fault>) {
        debug_assert!(result.is_some() || self.faults.has_errors(), "a load failed in silence");
        (result.filter(|_| !self.faults.has_errors()), self.faults.into_sorted())
    }

    fn first_name(&self) -> &str {
        if self.options.file_name.is_empty() { "<text>" } else { self.options.file_name }
    }

    fn fetch(&self, path: &str) -> Result<Option<Rc<Document>>, (&'static str, String)> {
        self.check_chain(path)?;
        self.charge(MIN_FILE_COST)?;
        let known = self.files.borrow().get(path).cloned();
        let file = match known {
            Some(file) => {
                let document = file.as_ref().ok().and_then(Option::as_ref);
                self.charge(document.map_or(0, |document| document.lines.text.len()))?;
                file
            }
            None => {
                let bytes = match self.options.resolver {
                    Some(resolver) => resolver(path),
                    None => Err("this load was given no resolver".into()),
                };
                self.charge(bytes.as_ref().map_or(0, |bytes| bytes.len().min(MAX_FILE_BYTES)))?;
                let file = bytes.map(|bytes| self.parse(path, &bytes).map(Rc::new));
                self.files.borrow_mut().insert(path.into(), file.clone());
                file
            }
        };
        file.map_err(|why| ("missing-file", format!("cannot read {}: {why}", quoted(path))))
    }

    fn check_chain(&self, path: &str) -> Result<(), (&'static str, String)> {
        let chain = self.chain.borrow();
        if let Some(at) = chain.iter().position(|open| open == path) {
            let circle = chain[at..].join(" -> ");
            Err(("file-cycle", format!("files name each other in a circle: {circle} -> {path}")))
        } else if chain.len() > MAX_CHAIN {
            Err(("too-deep", format!("more than {MAX_CHAIN} files each name the next")))
        } else {
            Ok(())
        }
    }

    fn charge(&self, size: usize) -> Result<(), (&'static str, String)> {
        self.expansion.update(|total| total.saturating_add(size));
        if self.expansion.get() <= MAX_LOAD_BYTES {
            return Ok(());
        }
        let most = MAX_LOAD_BYTES >> 20;
        Err(("too-large", format!("the files that this load names add up to over {most} MiB")))
    }

    fn parse(&self, name: &str, bytes: &[u8]) -> Option<Document> {
        if bytes.len() > MAX_FILE_BYTES {
            let place = Place { file: name.into(), line: 1, column: 1 };
            let message = format!("a file may have at most {} MiB", MAX_FILE_BYTES >> 20);
            self.faults.error(&place, "too-large", message);
            return None;
        }
        let name = Arc::from(name);
        match decode(bytes) {
            Ok(text) => Document::parse(Lines::new(name, text), &self.faults),
            Err(error) => {
                let place = Place { file: name, line: error.line, column: error.column };
                self.faults.error(&place, "encoding", error.to_string());
                None
            }
        }
    }

    fn enter<T>(
        &self,
        path: String,
        document: &Document,
        read: impl FnOnce(Table) -> Option<T>,
    ) -> Option<T> {
        let root = Item { document, faults: &self.faults, node: ROOT, key: "" }.table()?;
        self.chain.borrow_mut().push(path);
        let result = read(root);
        self.chain.borrow_mut().pop();
        result
    }
}

/// The path of `name` as seen from the file `from`, without `.` and inner `..`.
fn join(from: &str, name: &str) -> String {
    let (from, name) = (from.replace('\\', "/"), name.replace('\\', "/"));
    let folder = from.rfind('/').filter(|_| root_length(&name) == 0).map_or("", |at| &from[..=at]);
    let whole = format!("{folder}{name}");
    let (root, rest) = whole.split_at(root_length(&whole));
    let mut parts = Vec::new();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            part => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

/// The length of what makes a path absolute, such as `/`, `C:/` or `res://`.
fn root_length(path: &str) -> usize {
    match path.find('/') {
        Some(at) if at == 0 || path[..at].ends_with(':') => {
            path.len() - path[at..].trim_start_matches('/').len()
        }
        _ => 0,
    }
}
