//! What all parts need to be saved: bytes, their envelope, and the report of a load. Uses `base`,
//! `text` and `value`.
//!
//! A part describes an instance as a *portrait*: plain data that names things and does not number
//! them. Adopting a portrait never fails, whatever it holds; reading one is where bytes are refused.
//! A hot reload is a portrait that is adopted at once.

mod bytes;
mod envelope;
mod report;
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
