//! Amounts in an ability set: a number, or an expression over `source.X`, `target.X` and `args.X`.

use crate::base::name::Name;
use crate::expression::arithmetic::{self, ArithmeticFaults};
use crate::expression::parse::{Argument, Form, Identifier, Syntax, parse};
use crate::expression::{FUNCTIONS, Function, Operator};
use crate::text::{Faults, Place, Text, quoted};
use crate::value::Value;

/// Whose value a name in a formula stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Source,
    Target,
    Args,
}

const SCOPES: [(&str, Scope); 3] =
    [("source", Scope::Source), ("target", Scope::Target), ("args", Scope::Args)];

#[derive(Debug, Clone, PartialEq)]
pub enum Formula {
    Constant(f64),
    Read(Scope, Name),
    Negate(Box<Formula>),
    Arithmetic(Box<Formula>, Vec<(Operator, Formula)>),
    Function(Function, Vec<Formula>),
}

impl Formula {
    /// Reports each fault at its place in the text. Adds each attribute that the formula reads to
    /// `attributes`.
    pub fn parse(
        text: &Text,
        faults: &Faults,
        attributes: &mut Vec<(Name, Place)>,
    ) -> Option<Self> {
        match parse(text.as_str()) {
            Ok(syntax) => Compiler { text, faults, attributes }.compile(&syntax),
            Err(error) => {
                faults.error(&text.place_at(error.at), error.code, error.message);
                None
            }
        }
    }

    pub fn as_constant(&self) -> Option<f64> {
        if let Self::Constant(value) = *self { Some(value) } else { None }
    }

    /// The result is finite if all that `read` gives is finite.
    pub fn evaluate(&self, read: &dyn Fn(Scope, &Name) -> f64, faults: &ArithmeticFaults) -> f64 {
        let value = |formula: &Self| Value::Float(formula.evaluate(read, faults));
        let result = match self {
            Self::Constant(constant) => return *constant,
            Self::Read(scope, name) => return read(*scope, name),
            Self::Negate(inner) => arithmetic::negate(&value(inner), faults),
            Self::Arithmetic(first, rest) => {
                rest.iter().try_fold(value(first), |left, (operator, right)| {
                    arithmetic::apply(*operator, &left, &value(right), faults)
                })
            }
            Self::Function(function, arguments) => {
                let mut values = arguments.iter().map(value);
                arithmetic::pure(*function, arguments.len(), &mut || values.next(), faults)
            }
        };
        result.and_then(|it| it.as_float()).filter(|it| it.is_finite()).unwrap_or(0.0)
    }
}

struct Compiler<'a> {
    text: &'a Text,
    faults: &'a Faults,
    attributes: &'a mut Vec<(Name, Place)>,
}

impl Compiler<'_> {
    fn place(&self, at: u32) -> Place {
        self.text.place_at(at as usize)
    }

    fn error(&self, at: u32, code: &'static str, message: impl Into<String>) -> Option<Formula> {
        self.faults.error(&self.place(at), code, message);
        None
    }

    fn compile(&mut self, syntax: &Syntax<'_>) -> Option<Formula> {
        match &syntax.form {
            Form::Constant(value) if value.as_float().is_some() => {
                value.as_float().map(Formula::Constant)
            }
            Form::Names(names) => self.read(names),
            Form::Call(name, arguments) => self.call(*name, arguments),
            Form::Negate(inner) => Some(match self.compile(inner)? {
                Formula::Constant(value) => Formula::Constant(-value),
                other => Formula::Negate(Box::new(other)),
            }),
            Form::Arithmetic(first, rest) => {
                let first = self.compile(first);
                let rest: Vec<_> =
                    rest.iter().map(|it| Some((it.0, self.compile(&it.1)?))).collect();
                Some(Formula::Arithmetic(
                    Box::new(first?),
                    rest.into_iter().collect::<Option<_>>()?,
                ))
            }
            _ => self.error(syntax.span.start, "wrong-type", "an amount must be a number"),
        }
    }

    fn read(&mut self, names: &[Identifier<'_>]) -> Option<Formula> {
        let first = names[0];
        let scope = SCOPES.iter().find(|it| it.0.eq_ignore_ascii_case(first.text));
        let (Some(&(_, scope)), [_, name]) = (scope, names) else {
            let message = format!(
                "{} cannot be read here; write source.NAME, target.NAME or args.NAME",
                quoted(&names.iter().map(|it| it.text).collect::<Vec<_>>().join("."))
            );
            return self.error(first.at, "unknown-name", message);
        };
        if scope != Scope::Args {
            self.attributes.push((Name::new(name.text), self.place(name.at)));
        }
        Some(Formula::Read(scope, Name::new(name.text)))
    }

    fn call(&mut self, name: Identifier<'_>, arguments: &[Argument<'_>]) -> Option<Formula> {
        let count = arguments.len();
        let fits = |function: Function| match function {
            Function::Min | Function::Max => Some(count >= 2),
            Function::Clamp => Some(count == 3),
            Function::Abs => Some(count == 1),
            Function::Curve => Some(count >= 5 && count % 2 == 1),
            _ => None,
        };
        let numeric = FUNCTIONS.iter().filter_map(|it| Some((it.0, it.1, it.2?, fits(it.2?)?)));
        let compiled: Vec<_> = arguments.iter().map(|it| self.compile(&it.value)).collect();
        let Some((_, usage, function, fits)) =
            numeric.clone().find(|it| it.0.eq_ignore_ascii_case(name.text))
        else {
            let known = numeric.map(|it| it.0);
            self.faults.unknown(&self.place(name.at), "unknown-name", "function", name.text, known);
            return None;
        };
        if !fits || arguments.iter().any(|it| it.name.is_some()) {
            return self.error(
                name.at,
                "wrong-arguments",
                format!("wrong arguments; write {usage}"),
            );
        }
        Some(Formula::Function(function, compiled.into_iter().collect::<Option<_>>()?))
    }
}
