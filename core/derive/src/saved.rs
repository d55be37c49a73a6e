//! `#[derive(Saved)]`.

use crate::members;
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parse;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, PatType, Result, Token};

#[derive(Default)]
struct Options {
    variants: Vec<Ident>,
    capture: Vec<PatType>,
    since: Option<syn::LitInt>,
    default: Option<Expr>,
    skip: bool,
    from: Option<Expr>,
}

impl Options {
    fn read(attributes: &[Attribute]) -> Result<Self> {
        fn list<T: Parse>(input: syn::parse::ParseStream) -> Result<Vec<T>> {
            let items;
            syn::parenthesized!(items in input);
            Ok(items.parse_terminated(T::parse, Token![,])?.into_iter().collect())
        }
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|it| it.path().is_ident("saved")) {
            attribute.parse_nested_meta(|meta| {
                match meta.path.require_ident()?.to_string().as_str() {
                    "variants" => options.variants = list(meta.input)?,
                    "capture" => options.capture = list(meta.input)?,
                    "since" => options.since = Some(meta.value()?.parse()?),
                    "default" => options.default = Some(meta.value()?.parse()?),
                    "skip" => options.skip = true,
                    "from" => options.from = Some(meta.value()?.parse()?),
                    _ => return Err(meta.error("unknown option; see the documentation of Saved")),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let (name, options) = (&input.ident, Options::read(&input.attrs)?);
    let (mut write_arms, mut capture) = (Vec::new(), TokenStream::new());
    let read = match &input.data {
        Data::Struct(data) => {
            let (pattern, write, read) = write_and_read(quote!(Self), &data.fields)?;
            write_arms.push(quote!(#pattern => { #write }));
            if !options.capture.is_empty() {
                capture = derive_capture(input, &data.fields, &options.capture)?;
            }
            read
        }
        Data::Enum(data) => {
            let mut read_arms = Vec::new();
            for variant in &data.variants {
                let name = &variant.ident;
                let Some(number) = options.variants.iter().position(|it| it == name) else {
                    let message = "add this variant at the end of #[saved(variants(...))]";
                    return Err(Error::new(name.span(), message));
                };
                let (pattern, write, read) = write_and_read(quote!(Self::#name), &variant.fields)?;
                let number = number as u64;
                write_arms.push(quote!(#pattern => { writer.number(#number); #write }));
                read_arms.push(quote!(#number => { #read }));
            }
            quote!(match reader.number()? {
                #(#read_arms)*
                _ => Err(reader.fault("an unknown choice")),
            })
        }
        Data::Union(_) => return Err(Error::new(input.span(), "a union cannot be saved")),
    };
    Ok(quote! {
        impl crate::serialize::Saved for #name {
            #[allow(unused_variables, non_shorthand_field_patterns)]
            fn write(&self, writer: &mut crate::serialize::Writer) {
                match self { #(#write_arms)* }
            }

            fn read(reader: &mut crate::serialize::Reader) -> crate::base::error::Result<Self> {
                #read
            }
        }

        #capture
    })
}

/// Returns a pattern that binds the fields, the code that writes them, and the code that reads them.
fn write_and_read(
    constructor: TokenStream,
    fields: &Fields,
) -> Result<(TokenStream, TokenStream, TokenStream)> {
    let (members, variables) = members(fields);
    let (mut write, mut read) = (TokenStream::new(), TokenStream::new());
    for (field, variable) in fields.iter().zip(&variables) {
        let (options, ty) = (Options::read(&field.attrs)?, &field.ty);
        let default = options.default.map_or(quote!(Default::default()), |it| quote!(#it));
        let value = match options.since {
            _ if options.skip => default,
            Some(since) => quote! {{
                const _: () = assert!(#since <= crate::serialize::SAVE_VERSION, "raise SAVE_VERSION");
                if reader.version() >= #since { reader.get()? } else { #default }
            }},
            None => quote!(reader.get()?),
        };
        read.extend(quote!(let #variable: #ty = #value;));
        if !options.skip {
            write.extend(quote!(writer.put(#variable);));
        }
    }
    let pattern = quote!(#constructor { #(#members: #variables),* });
    Ok((pattern.clone(), write, quote!(#read Ok(#pattern))))
}

fn derive_capture(
    input: &DeriveInput,
    fields: &Fields,
    parameters: &[PatType],
) -> Result<TokenStream> {
    let (name, visibility, live) = (&input.ident, &input.vis, &parameters[0].pat);
    let mut values = Vec::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        values.push(match Options::read(&field.attrs)?.from {
            Some(from) => quote!(#member: #from),
            None => quote!(#member: Clone::clone(&#live.#member)),
        });
    }
    Ok(quote! {
        impl #name {
            #[allow(private_interfaces)]
            #visibility fn capture(#(#parameters),*) -> Self {
                Self { #(#values),* }
            }
        }
    })
}
