//! The derives with which each part of `karakuri-core` describes its state once.
//!
//! The generated code names that crate's own modules, so the derives work only there.

mod saved;
mod state;

use proc_macro::TokenStream;
use quote::format_ident;
use syn::{DeriveInput, Fields, Ident, Member, parse_macro_input};

/// Derives the copy into and out of a snapshot, and the state hash, from the fields of a type.
///
/// Every field is copied and hashed unless an attribute names the exception, so a field whose type
/// supports neither does not compile.
///
/// | On the type | Meaning |
/// |---|---|
/// | nothing | The type is `Clone`, and is copied as a whole. |
/// | `#[state(in_place)]` | The fields are copied one by one, into the memory that they already own. |
/// | `#[state(cells)]` | The same, through a shared reference: each field is a cell of some kind. |
/// | `#[state(context = Type)]` | Hashing needs this context, such as the asset that ids refer to. |
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[state(skip)]` | Neither copied nor hashed, like a scratch buffer. |
/// | `#[state(no_hash)]` | Copied but not hashed, like a cache, a handle or a callback. |
/// | `#[state(hash = expression)]` | The value to hash in place of the field. The expression can use `self` and `context`, and in an enum the fields of the variant. |
/// | `#[state(time)]` | A diff shows the value in seconds. |
/// | `#[state(name = "...")]` | The name in a diff, if not the field's own with spaces. |
/// | `#[state(flatten)]` | A diff shows the inner fields without this field's name. |
///
/// A field that is skipped by name may have any type:
///
/// ```
/// # use karakuri_derive::State;
/// # mod runtime {
/// #     pub trait Assign { fn assign(&mut self, source: &Self); }
/// #     pub trait HashState<C: ?Sized> { fn hash_state(&self, _: &C, _: &mut StateHasher) {} }
/// #     pub struct StateHasher;
/// #     impl StateHasher { pub fn nested<C: ?Sized>(&mut self, _: &str, _: &impl HashState<C>, _: &C) {} }
/// #     impl Assign for u32 { fn assign(&mut self, source: &Self) { *self = *source } }
/// #     impl<C: ?Sized> HashState<C> for u32 {}
/// # }
/// # fn main() {}
/// #[derive(State)]
/// #[state(in_place)]
/// struct Door { knocks: u32, #[state(skip)] scratch: String }
/// ```
///
/// Without the attribute, the same struct does not compile:
///
/// ```compile_fail,E0277
/// # use karakuri_derive::State;
/// # mod runtime {
/// #     pub trait Assign { fn assign(&mut self, source: &Self); }
/// #     pub trait HashState<C: ?Sized> { fn hash_state(&self, _: &C, _: &mut StateHasher) {} }
/// #     pub struct StateHasher;
/// #     impl StateHasher { pub fn nested<C: ?Sized>(&mut self, _: &str, _: &impl HashState<C>, _: &C) {} }
/// #     impl Assign for u32 { fn assign(&mut self, source: &Self) { *self = *source } }
/// #     impl<C: ?Sized> HashState<C> for u32 {}
/// # }
/// # fn main() {}
/// #[derive(State)]
/// #[state(in_place)]
/// struct Door { knocks: u32, scratch: String }
/// ```
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    state::derive(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Derives the bytes of a type in a save. The fields are written in the order of their declaration.
///
/// | On the type | Meaning |
/// |---|---|
/// | `#[saved(variants(A, B))]` | Numbers the variants of an enum from 0. New variants go at the end. |
/// | `#[saved(capture(live: &Live, ...))]` | Also derives `fn capture` with these parameters, which builds the struct from live state. |
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[saved(since = 2)]` | Older saves lack the field, and get its `Default`. |
/// | `#[saved(since = 2, default = expression)]` | Older saves get this value, which can use the fields above. |
/// | `#[saved(skip)]` | A hot reload carries the field over, and a save leaves it out. |
/// | `#[saved(from = expression)]` | What `capture` puts in the field. Without this, `capture` clones the field of the same name from its first parameter. |
#[proc_macro_derive(Saved, attributes(saved))]
pub fn derive_saved(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    saved::derive(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Returns each field's name or position, and a variable to bind the field to.
fn members(fields: &Fields) -> (Vec<Member>, Vec<Ident>) {
    let variable = |member: &Member| match member {
        Member::Named(name) => name.clone(),
        Member::Unnamed(position) => format_ident!("field_{}", position.index),
    };
    fields.members().map(|member| (member.clone(), variable(&member))).unzip()
}
