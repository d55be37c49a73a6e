//! Reading files, and their faults.

pub use crate::text::{
    Fault, Faults, Item, LARGEST_FILE, LoadOptions, Loader, Place, Resolver, Severity, Shape,
    Table, check_name, decode, quoted, refusal,
};
