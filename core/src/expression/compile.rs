//! A second form of an expression, whose operations know their types and so need no [`Value`].
//!
//! Conditions and bound numbers run in every frame, and most of them compare or add floats. Any
//! other subexpression is kept as it is, and is evaluated in the general way.

use std::ops::Range;

use super::{Comparison, Expr, Function, Op, Operator, PropertyRead, VariableId};
use crate::value::{Type, Value};

/// A float holds every whole number below this exactly.
const MAX_EXACT_INT: u64 = 1 << f64::MANTISSA_DIGITS;

#[derive(Debug)]
pub enum Compiled {
    Test(Test),
    Float(Number),
    /// The expression has no faster form.
    None,
}

/// A variable is named by the word of the instance that holds its value.
#[derive(Debug)]
pub enum Test {
    Variable(u32),
    Compare(Comparison, [Number; 2]),
    Not(Box<Test>),
    And(Box<[Test]>),
    Or(Box<[Test]>),
    General(Expr),
}

#[derive(Debug)]
pub enum Number {
    Constant(f64),
    FloatVariable(u32),
    IntVariable(u32),
    FloatProperty(Box<PropertyRead>, Range<u32>),
    Arithmetic(Box<Number>, Box<[(Operator, Number)]>),
    General(Box<Expr>),
}

/// Gives the type of a variable, and the word that holds its value.
pub struct Compiler<'a>(pub &'a dyn Fn(VariableId) -> (Type, u32));

impl Compiler<'_> {
    pub fn compile(&self, root: &Expr) -> Compiled {
        match (self.test(root), self.number(root)) {
            (Some(test), _) => Compiled::Test(test),
            (_, Some((number, Type::Float))) => Compiled::Float(number),
            _ => Compiled::None,
        }
    }

    fn test(&self, expr: &Expr) -> Option<Test> {
        let part = |part: &Expr| self.test(part).unwrap_or_else(|| Test::General(part.clone()));
        Some(match &expr.op {
            Op::Variable(id) => match self.0(*id) {
                (Type::Bool, word) => Test::Variable(word),
                _ => return None,
            },
            Op::Not(inner) => Test::Not(Box::new(part(inner))),
            Op::And(parts) => Test::And(parts.iter().map(part).collect()),
            Op::Or(parts) => Test::Or(parts.iter().map(part).collect()),
            Op::Compare(comparison, sides) => {
                // Two ints are compared exactly, which floats can do if one side is a small constant.
                let is_small = |side: &Expr| match side.op {
                    Op::Constant(Value::Int(int)) => int.unsigned_abs() < MAX_EXACT_INT,
                    _ => false,
                };
                let numbers = sides.each_ref().map(|side| self.number(side));
                let has_float = numbers.iter().flatten().any(|(_, ty)| *ty == Type::Float);
                let is_numeric = numbers.iter().all(Option::is_some);
                if !(has_float || is_numeric && sides.iter().any(is_small)) {
                    return None;
                }
                let [left, right] = numbers;
                let or_general = |number: Option<(Number, Type)>, side: &Expr| {
                    number.map_or_else(|| Number::General(Box::new(side.clone())), |it| it.0)
                };
                let numbers = [or_general(left, &sides[0]), or_general(right, &sides[1])];
                Test::Compare(*comparison, numbers)
            }
            _ => return None,
        })
    }

    /// Also returns whether the expression is a float or an int.
    fn number(&self, expr: &Expr) -> Option<(Number, Type)> {
        let number = match &expr.op {
            Op::Constant(Value::Int(int)) => {
                return Some((Number::Constant(*int as f64), Type::Int));
            }
            Op::Constant(Value::Float(float)) => Number::Constant(*float),
            Op::Variable(id) => match self.0(*id) {
                (Type::Int, word) => return Some((Number::IntVariable(word), Type::Int)),
                (Type::Float, word) => Number::FloatVariable(word),
                _ => return None,
            },
            Op::Property(read) if read.ty == Type::Float => {
                Number::FloatProperty(read.clone(), expr.span.clone())
            }
            Op::Admit(inner, Type::Float) => self.number(inner)?.0,
            Op::Arithmetic(first, rest) => {
                let (first, mut ty) = self.number(first)?;
                let rest = rest.iter().map(|(operator, next)| {
                    let (next, next_ty) = self.number(next)?;
                    let is_float = [&ty, &next_ty].contains(&&Type::Float);
                    ty = Type::Float;
                    (is_float || *operator == Operator::Divide).then_some((*operator, next))
                });
                Number::Arithmetic(Box::new(first), rest.collect::<Option<_>>()?)
            }
            Op::TimeInState(_)
            | Op::Function(Function::Distance | Function::Length | Function::Curve, _) => {
                Number::General(Box::new(expr.clone()))
            }
            _ => return None,
        };
        Some((number, Type::Float))
    }
}

impl Expr {
    /// Returns whether the value stays the same until one of the tree's own variables is written.
    pub fn reads_only_variables(&self) -> bool {
        let all = |parts: &[Expr]| parts.iter().all(Self::reads_only_variables);
        match &self.op {
            Op::Constant(_) | Op::Variable(_) => true,
            Op::Component(inner, _) | Op::Admit(inner, _) | Op::Not(inner) | Op::Negate(inner) => {
                inner.reads_only_variables()
            }
            Op::Function(Function::Distance | Function::Chance | Function::Valid, _) => false,
            Op::And(parts) | Op::Or(parts) | Op::Function(_, parts) => all(parts),
            Op::Compare(_, sides) => all(&**sides),
            Op::Arithmetic(first, rest) => {
                first.reads_only_variables() && rest.iter().all(|it| it.1.reads_only_variables())
            }
            _ => false,
        }
    }
}
