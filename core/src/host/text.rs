//! Reading files, and their faults.

pub use crate::text::{
    DecodeError, Fault, Faults, Item, LoadOptions, Loader, MAX_FILE_BYTES, Place, Resolver,
    Severity, Shape, Table, Text, check_name, decode, quoted, refusal,
};
