//! The bytes of a save, their envelope, and the report of a load.
//!
//! Each part describes an instance as a `SavedState`: plain data that refers to things by name and
//! not by number. Bad bytes are refused while they are read, and restoring from a `SavedState`
//! never fails. A hot reload takes a `SavedState` and restores from it at once.

mod bytes;
mod envelope;
mod report;
#[cfg(test)]
mod tests;
mod values;

pub use bytes::{Blob, Due, Reader, Saved, SavedText, Unsaved, Writer, text};
pub use envelope::{SAVE_VERSION, open, seal};
pub use karakuri_derive::Saved;
pub use report::{Change, ChangeKind, Report};

/// Implements [`Saved`] as these fields, in this order. Leaving one out does not compile.
#[macro_export]
macro_rules! saved_fields {
    ($type:ty { $($field:ident),* $(,)? }) => {
        impl $crate::serialize::Saved for $type {
            fn write(&self, out: &mut $crate::serialize::Writer) {
                $(out.put(&self.$field);)*
            }

            fn read(from: &mut $crate::serialize::Reader) -> $crate::base::error::Result<Self> {
                Ok(Self { $($field: from.get()?),* })
            }
        }
    };
}

/// Implements [`Saved`] for an enum, as the number of the variant and then its fields.
#[macro_export]
macro_rules! saved_variants {
    ($type:ty {
        $($number:literal => $variant:ident $(($($item:ident),*))? $({$($field:ident),*})?),* $(,)?
    }) => {
        impl $crate::serialize::Saved for $type {
            fn write(&self, out: &mut $crate::serialize::Writer) {
                match self {
                    $(Self::$variant $(($($item),*))? $({$($field),*})? => {
                        out.number($number);
                        $($(out.put($item);)*)?
                        $($(out.put($field);)*)?
                    })*
                }
            }

            fn read(from: &mut $crate::serialize::Reader) -> $crate::base::error::Result<Self> {
                Ok(match from.number()? {
                    $($number => {
                        $($(let $item = from.get()?;)*)?
                        $($(let $field = from.get()?;)*)?
                        Self::$variant $(($($item),*))? $({$($field),*})?
                    })*
                    _ => return Err(from.fault("an unknown choice")),
                })
            }
        }
    };
}

/// Declares structs whose fields, in order, are their format.
#[macro_export]
macro_rules! saved_structs {
    ($($(#[$about:meta])* $scope:vis struct $name:ident {
        $($(#[$field_about:meta])* $field_scope:vis $field:ident: $type:ty),* $(,)?
    })*) => {$(
        $(#[$about])*
        $scope struct $name {
            $($(#[$field_about])* $field_scope $field: $type),*
        }

        $crate::saved_fields!($name { $($field),* });
    )*};
}
