//! Finds the names in an expression. The expression may be unfinished, as while a user types it.

use crate::document::Span;

pub enum Mention<'t> {
    /// `owner.name`, where `owner` begins a chain of names.
    Member { owner: &'t str, name: Span },
    /// The quoted text with which the arguments of a call begin.
    Argument { function: &'t str, text: Span },
}

pub fn is_letter(letter: char) -> bool {
    letter == '_'
        || letter.is_ascii_alphanumeric()
        || !(letter.is_ascii() || letter.is_whitespace())
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_letter)
}

/// Splits the text into words, quoted texts and single signs.
fn tokens(text: &str) -> Vec<Span> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = match first {
            '\'' | '"' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ if is_letter(first) => rest.find(|it| !is_letter(it)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        tokens.extend((!first.is_whitespace()).then_some(at..at + length));
        at += length;
    }
    tokens
}

pub fn mentions(text: &str) -> Vec<Mention<'_>> {
    let tokens = tokens(text);
    let token = |at: usize| tokens.get(at).map_or("", |span| &text[span.clone()]);
    let mention = |at: usize| {
        let (first, third) = (token(at), token(at + 2));
        if !is_identifier(first) || (at > 0 && token(at - 1) == ".") {
            return None;
        }
        let span = tokens.get(at + 2).cloned().unwrap_or(text.len()..text.len());
        match token(at + 1) {
            "." if third.chars().all(is_letter) => {
                Some(Mention::Member { owner: first, name: span })
            }
            "(" if third.starts_with(['\'', '"']) => {
                let is_closed = third.len() > 1 && third.ends_with(&third[..1]);
                let text = span.start + 1..span.end - usize::from(is_closed);
                Some(Mention::Argument { function: first, text })
            }
            _ => None,
        }
    };
    (0..tokens.len()).filter_map(mention).collect()
}

/// Replaces each mentioned name or text for which `new` gives a replacement.
pub fn replace(text: &str, new: impl Fn(&Mention, &str) -> Option<String>) -> String {
    let mut changed = text.to_owned();
    for mention in mentions(text).iter().rev() {
        let (Mention::Member { name: span, .. } | Mention::Argument { text: span, .. }) = mention;
        match new(mention, &text[span.clone()]) {
            // Expressions have no escapes, so a text with one kind of quote stands in the other.
            Some(new) if new.contains(['\'', '"']) && span.end < text.len() => {
                let quote = if new.contains('\'') { '"' } else { '\'' };
                changed
                    .replace_range(span.start - 1..span.end + 1, &format!("{quote}{new}{quote}"));
            }
            Some(new) => changed.replace_range(span.clone(), &new),
            None => {}
        }
    }
    changed
}

/// Whether the function's argument is the path of a state.
pub fn takes_path(function: &str) -> bool {
    ["is_active", "time_in_state"].iter().any(|it| it.eq_ignore_ascii_case(function))
}
