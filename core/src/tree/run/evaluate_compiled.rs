//! Evaluates the compiled form of an expression, with the results and warnings of the general form.

use std::ops::Range;

use super::evaluate::Evaluation;
use crate::expression::compile::{Number, Test};
use crate::expression::{Operator, PropertyRead, arithmetic};

impl Evaluation<'_> {
    #[inline(always)]
    pub(super) fn compiled_test(&self, test: &Test) -> Option<bool> {
        match test {
            Test::Compare(comparison, [left, right]) => {
                Some(comparison.holds(self.number(left)?, self.number(right)?))
            }
            Test::Variable(word) => Some(self.machine.word(*word).get() != 0),
            _ => self.compound_test(test),
        }
    }

    #[inline(never)]
    fn compound_test(&self, test: &Test) -> Option<bool> {
        match test {
            Test::Not(inner) => Some(!self.compiled_test(inner)?),
            Test::And(parts) | Test::Or(parts) => {
                let deciding = matches!(test, Test::Or(_));
                for part in parts {
                    if self.compiled_test(part)? == deciding {
                        return Some(deciding);
                    }
                }
                Some(!deciding)
            }
            Test::General(expr) => self.test(expr),
            Test::Compare(..) | Test::Variable(_) => self.compiled_test(test),
        }
    }

    #[inline(always)]
    pub(super) fn number(&self, number: &Number) -> Option<f64> {
        match number {
            Number::Constant(constant) => Some(*constant),
            Number::FloatVariable(word) => Some(f64::from_bits(self.machine.word(*word).get())),
            Number::IntVariable(word) => Some(self.machine.word(*word).get() as i64 as f64),
            Number::FloatProperty(read, span) => self.float_property(read, span),
            Number::Arithmetic(first, rest) => self.arithmetic(first, rest),
            Number::General(expr) => self.value(expr)?.as_float(),
        }
    }

    #[inline(never)]
    fn arithmetic(&self, first: &Number, rest: &[(Operator, Number)]) -> Option<f64> {
        let mut result = self.number(first)?;
        for (operator, next) in rest {
            result =
                arithmetic::apply_to_floats(*operator, result, self.number(next)?, self.faults)?;
        }
        Some(result)
    }

    #[inline(always)]
    fn float_property(&self, read: &PropertyRead, span: &Range<u32>) -> Option<f64> {
        let Some(host) = &self.machine.asset.schema.host else { return Some(0.0) };
        let number = self.user_for_host_call().and_then(|user| {
            host.float_property(user, self.context(read.context), self.describe_property(read))
        });
        self.read(span, number.filter(|number| !number.is_nan()))
    }
}
