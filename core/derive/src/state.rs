//! `#[derive(State)]`.

use crate::members;
use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, LitStr, Result, Type};

#[derive(Default)]
struct Options {
    in_place: bool,
    cells: bool,
    context: Option<Type>,
    skip: bool,
    no_hash: bool,
    hash: Option<Expr>,
    time: bool,
    name: Option<LitStr>,
    flatten: bool,
}

impl Options {
    fn read(attributes: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|it| it.path().is_ident("state")) {
            attribute.parse_nested_meta(|meta| {
                match meta.path.require_ident()?.to_string().as_str() {
                    "in_place" => options.in_place = true,
                    "cells" => options.cells = true,
                    "context" => options.context = Some(meta.value()?.parse()?),
                    "skip" => options.skip = true,
                    "no_hash" => options.no_hash = true,
                    "hash" => options.hash = Some(meta.value()?.parse()?),
                    "time" => options.time = true,
                    "name" => options.name = Some(meta.value()?.parse()?),
                    "flatten" => options.flatten = true,
                    _ => return Err(meta.error("unknown option; see the documentation of State")),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let (name, options) = (&input.ident, Options::read(&input.attrs)?);
    let (copy, hash) = (copy(input, &options)?, hash(input)?);
    let header = match &options.context {
        Some(context) => quote!(impl crate::runtime::HashState<#context> for #name),
        None => quote!(impl<C: ?Sized> crate::runtime::HashState<C> for #name),
    };
    let context = options.context.map_or(quote!(C), |context| quote!(#context));
    Ok(quote! {
        #copy

        #header {
            #[allow(unused_variables, non_shorthand_field_patterns)]
            fn hash_state(&self, context: &#context, out: &mut crate::runtime::StateHasher) {
                #hash
            }
        }
    })
}

fn copy(input: &DeriveInput, options: &Options) -> Result<TokenStream> {
    let name = &input.ident;
    let mut steps = Vec::new();
    match &input.data {
        Data::Struct(data) if options.cells || options.in_place => {
            for (field, member) in data.fields.iter().zip(data.fields.members()) {
                if Options::read(&field.attrs)?.skip {
                    continue;
                }
                steps.push(if options.cells {
                    quote!(crate::runtime::CopyFrom::copy_from(&self.#member, &source.#member);)
                } else {
                    quote!(crate::runtime::Assign::assign(&mut self.#member, &source.#member);)
                });
            }
        }
        _ => steps.push(quote!(self.clone_from(source);)),
    }
    let (copy_trait, signature) = if options.cells {
        (quote!(CopyFrom), quote!(copy_from(&self, source: &Self)))
    } else {
        (quote!(Assign), quote!(assign(&mut self, source: &Self)))
    };
    Ok(quote! {
        impl crate::runtime::#copy_trait for #name {
            #[inline]
            #[allow(unused_variables, non_shorthand_field_patterns)]
            fn #signature {
                #(#steps)*
            }
        }
    })
}

fn hash(input: &DeriveInput) -> Result<TokenStream> {
    match &input.data {
        Data::Struct(data) => {
            let values = data.fields.members().map(|member| quote!(self.#member));
            hash_fields(&data.fields, values)
        }
        Data::Enum(data) => {
            let mut arms = Vec::new();
            for (number, variant) in (0u64..).zip(&data.variants) {
                let (name, (members, variables)) = (&variant.ident, members(&variant.fields));
                let fields = hash_fields(&variant.fields, variables.iter().map(|it| quote!(*#it)))?;
                arms.push(quote! {
                    Self::#name { #(#members: #variables),* } => {
                        out.word(#number, || stringify!(#name).into());
                        #fields
                    }
                });
            }
            Ok(quote!(match self { #(#arms)* }))
        }
        Data::Union(_) => Err(Error::new(input.span(), "a union cannot be state")),
    }
}

fn hash_fields(fields: &Fields, values: impl Iterator<Item = TokenStream>) -> Result<TokenStream> {
    let mut steps = TokenStream::new();
    for (field, value) in fields.iter().zip(values) {
        let options = Options::read(&field.attrs)?;
        if options.skip || options.no_hash {
            continue;
        }
        let mut value = options.hash.map_or(value, |hash| quote!(#hash));
        if options.time {
            value = quote!(crate::runtime::Time::of(&(#value)));
        }
        let own_name = field.ident.as_ref().map(|name| name.to_string().replace('_', " "));
        steps.extend(match options.name.map(|name| name.value()).or(own_name) {
            Some(name) if !options.flatten => {
                quote!(out.nested(#name, &(#value), context);)
            }
            _ => quote!(crate::runtime::HashState::hash_state(&(#value), context, out);),
        });
    }
    Ok(steps)
}
