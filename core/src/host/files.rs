//! Finds the files that a file names, so that an engine can import, export or watch them.

use crate::animset::AnimsetSource;
use crate::text::{LoadOptions, Loader};
use std::cell::RefCell;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileFormat {
    Animset,
    Tree,
    AbilitySet,
}

/// Returns the paths of the files that a file names, directly or through other files.
///
/// The paths are those that a load gives to its resolver. A file that the resolver cannot read is
/// still listed. The game's schema is not needed, and faults in the files are not reported.
pub fn named_files(format: FileFormat, bytes: &[u8], options: LoadOptions) -> BTreeSet<String> {
    let paths = RefCell::new(BTreeSet::new());
    let resolver = |path: &str| {
        paths.borrow_mut().insert(path.to_owned());
        options.resolver.map_or_else(|| Err(String::new()), |resolver| resolver(path))
    };
    let options = LoadOptions { resolver: Some(&resolver), ..options };
    match format {
        FileFormat::Animset => _ = AnimsetSource::default().load(bytes, options),
        FileFormat::AbilitySet => {
            _ = crate::nodes::load_set(
                bytes,
                options,
                &std::sync::Arc::new(crate::nodes::schema()),
            );
        }
        FileFormat::Tree => {
            let schema = crate::nodes::schema();
            _ = crate::tree::file::read_tree(&Loader::new(options), &schema, bytes);
        }
    }
    paths.take()
}
