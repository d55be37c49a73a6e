//! Parses the text of an expression into syntax. No name is resolved here.

use std::ops::Range;

use super::{Comparison, MAX_EXPRESSION_DEPTH, Operator};
use crate::text::quoted;
use crate::value::Value;

pub struct Syntax<'t> {
    pub form: Form<'t>,
    pub span: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Identifier<'t> {
    pub text: &'t str,
    pub at: u32,
}

pub enum Form<'t> {
    Constant(Value),
    Text(&'t str),
    /// Names joined by dots.
    Names(Vec<Identifier<'t>>),
    /// Names after a call or parentheses.
    Components(Box<Syntax<'t>>, Vec<Identifier<'t>>),
    Call(Identifier<'t>, Vec<Argument<'t>>),
    Not(Box<Syntax<'t>>),
    Negate(Box<Syntax<'t>>),
    And(Vec<Syntax<'t>>),
    Or(Vec<Syntax<'t>>),
    Compare(Comparison, Box<[Syntax<'t>; 2]>),
    Arithmetic(Box<Syntax<'t>>, Vec<(Operator, Syntax<'t>)>),
}

pub struct Argument<'t> {
    pub name: Option<Identifier<'t>>,
    pub value: Syntax<'t>,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub at: usize,
    pub code: &'static str,
    pub message: String,
}

type Parsed<T> = Result<T, Box<SyntaxError>>;

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::LessOrEqual),
    (">=", Comparison::GreaterOrEqual),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];
const SUMS: &[(&str, Operator)] = &[("+", Operator::Add), ("-", Operator::Subtract)];
const PRODUCTS: &[(&str, Operator)] =
    &[("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)];
/// Operators from other languages, each with the spelling that an error suggests.
const FOREIGN_OPERATORS: [(&str, &str); 4] =
    [("&&", "and"), ("||", "or"), ("!", "not"), ("=", "==")];

pub fn parse(text: &str) -> Parsed<Syntax<'_>> {
    let mut parser = Parser { text, at: 0, end_of_last: 0, depth: 0 };
    parser.advance(0);
    let whole = parser.or()?;
    if parser.rest().is_empty() { Ok(whole) } else { Err(parser.expected("an operator")) }
}

struct Parser<'t> {
    text: &'t str,
    /// The start of the next token.
    at: usize,
    end_of_last: usize,
    depth: usize,
}

fn is_letter(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric() || !(c.is_ascii() || c.is_whitespace())
}

impl<'t> Parser<'t> {
    fn or(&mut self) -> Parsed<Syntax<'t>> {
        self.joined("or", Self::and, Form::Or)
    }

    fn and(&mut self) -> Parsed<Syntax<'t>> {
        self.joined("and", Self::not, Form::And)
    }

    fn joined(
        &mut self,
        word: &str,
        part: fn(&mut Self) -> Parsed<Syntax<'t>>,
        join: fn(Vec<Syntax<'t>>) -> Form<'t>,
    ) -> Parsed<Syntax<'t>> {
        let (start, first) = (self.at, part(self)?);
        if !self.next_word().eq_ignore_ascii_case(word) {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.keyword(word) {
            parts.push(part(self)?);
        }
        Ok(self.since(start, join(parts)))
    }

    fn not(&mut self) -> Parsed<Syntax<'t>> {
        let start = self.at;
        if !self.keyword("not") {
            return self.comparison();
        }
        let inner = self.nested(Self::not)?;
        Ok(self.since(start, Form::Not(Box::new(inner))))
    }

    fn comparison(&mut self) -> Parsed<Syntax<'t>> {
        let (start, left) = (self.at, self.sum()?);
        let Some(comparison) = self.one_of(&COMPARISONS) else { return Ok(left) };
        let right = self.sum()?;
        if COMPARISONS.iter().any(|(sign, _)| self.rest().starts_with(sign)) {
            return Err(self.fault("comparisons do not chain; join them with \"and\"".into()));
        }
        Ok(self.since(start, Form::Compare(comparison, Box::new([left, right]))))
    }

    fn sum(&mut self) -> Parsed<Syntax<'t>> {
        self.chain(SUMS, |parser| parser.chain(PRODUCTS, Self::signed))
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        part: fn(&mut Self) -> Parsed<Syntax<'t>>,
    ) -> Parsed<Syntax<'t>> {
        let (start, first) = (self.at, part(self)?);
        let mut rest = Vec::new();
        while let Some(operator) = self.one_of(operators) {
            rest.push((operator, part(self)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.since(start, Form::Arithmetic(Box::new(first), rest)))
    }

    fn signed(&mut self) -> Parsed<Syntax<'t>> {
        let start = self.at;
        if self.sign("-") {
            let inner = self.nested(Self::signed)?;
            return Ok(self.since(start, Form::Negate(Box::new(inner))));
        }
        let value = self.value()?;
        let parts = self.parts()?;
        Ok(match value.form {
            _ if parts.is_empty() => value,
            Form::Names(first) => self.since(start, Form::Names([first, parts].concat())),
            _ => self.since(start, Form::Components(Box::new(value), parts)),
        })
    }

    fn parts(&mut self) -> Parsed<Vec<Identifier<'t>>> {
        let mut parts = Vec::new();
        while self.sign(".") {
            parts.push(self.word().ok_or_else(|| self.expected("a name"))?);
        }
        Ok(parts)
    }

    fn value(&mut self) -> Parsed<Syntax<'t>> {
        let start = self.at;
        if self.sign("(") {
            let inner = self.nested(Self::or)?;
            return if self.sign(")") { Ok(inner) } else { Err(self.expected("\")\"")) };
        }
        let form = match self.rest().as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number()?,
            [quote @ (b'\'' | b'"'), ..] => self.quoted_text(char::from(*quote))?,
            _ if self.keyword("true") => Form::Constant(Value::Bool(true)),
            _ if self.keyword("false") => Form::Constant(Value::Bool(false)),
            _ if ["and", "or", "not"].contains(&self.next_word()) => {
                return Err(self.expected("a value"));
            }
            _ => match self.word() {
                Some(name) if self.sign("(") => Form::Call(name, self.nested(Self::arguments)?),
                Some(name) => Form::Names(vec![name]),
                None => return Err(self.expected("a value")),
            },
        };
        Ok(self.since(start, form))
    }

    fn arguments(&mut self) -> Parsed<Vec<Argument<'t>>> {
        let mut arguments = Vec::new();
        while !self.sign(")") {
            if !arguments.is_empty() && !self.sign(",") {
                return Err(self.expected("\",\" or \")\""));
            }
            let after = self.rest()[self.next_word().len()..].trim_start();
            let is_named = after.starts_with('=') && !after.starts_with("==");
            let name = is_named.then(|| self.word()).flatten().filter(|_| self.sign("="));
            arguments.push(Argument { name, value: self.or()? });
        }
        Ok(arguments)
    }

    fn number(&mut self) -> Parsed<Form<'t>> {
        let rest = self.rest();
        let mut last = ' ';
        let end = rest.find(|c: char| {
            let is_exponent =
                matches!((std::mem::replace(&mut last, c), c), ('e' | 'E', '+' | '-'));
            !(is_letter(c) || c == '.' || is_exponent)
        });
        let written = &rest[..end.unwrap_or(rest.len())];
        let value = if written.bytes().all(|byte| byte.is_ascii_digit()) {
            written.parse().ok().map(Value::Int)
        } else {
            written.parse().ok().filter(|value: &f64| value.is_finite()).map(Value::Float)
        };
        let complaint = || format!("{} is not a number, or is too large", quoted(written));
        let value = value.ok_or_else(|| self.fault(complaint()))?;
        self.advance(written.len());
        Ok(Form::Constant(value))
    }

    fn quoted_text(&mut self, quote: char) -> Parsed<Form<'t>> {
        let Some((text, _)) = self.rest()[1..].split_once(quote) else {
            return Err(self.fault(format!("this text has no closing {quote}")));
        };
        self.advance(text.len() + 2);
        Ok(Form::Text(text))
    }

    fn nested<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_EXPRESSION_DEPTH {
            let message = format!("an expression may nest {MAX_EXPRESSION_DEPTH} deep");
            return Err(Box::new(SyntaxError { at: self.at, code: "too-deep", message }));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn advance(&mut self, length: usize) {
        self.end_of_last = self.at + length;
        self.at = self.text.len() - self.text[self.end_of_last..].trim_start().len();
    }

    fn next_word(&self) -> &'t str {
        let rest = self.rest();
        &rest[..rest.find(|c| !is_letter(c)).unwrap_or(rest.len())]
    }

    fn word(&mut self) -> Option<Identifier<'t>> {
        let word = Identifier { text: self.next_word(), at: self.at as u32 };
        (!word.text.is_empty()).then(|| self.advance(word.text.len())).map(|()| word)
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.next_word().eq_ignore_ascii_case(word) && self.word().is_some()
    }

    fn sign(&mut self, sign: &str) -> bool {
        self.rest().starts_with(sign).then(|| self.advance(sign.len())).is_some()
    }

    fn one_of<T: Copy>(&mut self, signs: &[(&str, T)]) -> Option<T> {
        signs.iter().find(|(sign, _)| self.sign(sign)).map(|&(_, meaning)| meaning)
    }

    fn since(&self, start: usize, form: Form<'t>) -> Syntax<'t> {
        Syntax { form, span: start as u32..self.end_of_last as u32 }
    }

    fn expected(&self, wanted: &str) -> Box<SyntaxError> {
        let (rest, word) = (self.rest(), self.next_word());
        let foreign = FOREIGN_OPERATORS.iter().find(|(sign, _)| rest.starts_with(sign));
        self.fault(match (foreign, rest.chars().next()) {
            (_, None) => format!("expected {wanted}, but the expression ends"),
            (Some((sign, ours)), _) if !rest.starts_with("==") && !rest.starts_with("!=") => {
                format!("write \"{ours}\" in place of \"{sign}\"")
            }
            (_, Some(first)) => {
                let found = &rest[..word.len().max(first.len_utf8())];
                format!("expected {wanted}, but found {}", quoted(found))
            }
        })
    }

    fn fault(&self, message: String) -> Box<SyntaxError> {
        Box::new(SyntaxError { at: self.at, code: "bad-expression", message })
    }
}
