//! Gives an expression its types, and resolves its names.

use std::ops::Range;

use super::Linker;
use crate::base::name::{Name, NameId};
use crate::text::{Place, Text, quoted};
use crate::tree::asset::StateId;
use crate::tree::expression::parse::{Form, Syntax, Word, parse};
use crate::tree::expression::{
    Comparison, Expr, Expression, Op, Operator, Part, PropertyRead, arithmetic,
};
use crate::tree::file::{Data, Literal};
use crate::value::{Type, Value};

/// Of an expression with its parameters written in place, which is how deep evaluation recurses.
const TALLEST: usize = 640;

pub struct Typed {
    pub expr: Expr,
    pub ty: Type,
    pub height: usize,
}

impl Typed {
    pub fn constant(value: Value, ty: Type, span: Range<u32>) -> Self {
        Self { expr: Expr { op: Op::Constant(value), span }, ty, height: 0 }
    }
}

impl Linker<'_> {
    /// An expression under a key that takes one: text, or a plain value.
    pub fn formula(
        &mut self,
        state: StateId,
        written: &Literal,
        ty: &Type,
        what: &str,
    ) -> Option<Box<Expression>> {
        Some(whole(self.typed_formula(state, written, ty, what)?, written))
    }

    pub fn typed_formula(
        &mut self,
        state: StateId,
        written: &Literal,
        ty: &Type,
        what: &str,
    ) -> Option<Typed> {
        let Some(text) = written.text() else { return self.typed_literal(written, ty, what) };
        self.spend(text.as_str().len(), text.place())?;
        let syntax = match parse(text.as_str()) {
            Ok(syntax) => syntax,
            Err(fault) => return self.error(&text.place_at(fault.at), fault.code, fault.message),
        };
        let mut checker = Checker { linker: self, state, text, depth: 0, height: 0 };
        let typed = checker.expect(&syntax, ty, &quoted(what))?;
        let height = checker.height;
        if height > TALLEST {
            let message = "with its parameters in place, this expression nests too deep".into();
            return self.error(text.place(), "too-deep", message);
        }
        Some(Typed { height, ..typed })
    }

    /// A literal, or `{ bind = "..." }`.
    pub fn typed_input(
        &mut self,
        state: StateId,
        written: &Literal,
        ty: &Type,
        what: &str,
    ) -> Option<Typed> {
        match written.data {
            Data::Table(_) => self.typed_formula(state, self.only_key(written, "bind")?, ty, what),
            _ => self.typed_literal(written, ty, what),
        }
    }

    /// The value in a table that should have this one key.
    pub fn only_key<'l>(&self, table: &'l Literal, key: &str) -> Option<&'l Literal> {
        let Data::Table(entries) = &table.data else { return Some(table) };
        for (other, place, _) in entries.iter().filter(|it| !it.0.eq_ignore_ascii_case(key)) {
            let message = format!("unknown key {}; write {{ {key} = \"...\" }}", quoted(other));
            self.faults.error(place, "unknown-key", message);
        }
        if entries.is_empty() {
            return self.error(&table.place, "missing-key", format!("\"{key}\" is missing"));
        }
        entries.iter().find(|it| it.0.eq_ignore_ascii_case(key)).map(|entry| &entry.2)
    }

    fn typed_literal(&mut self, written: &Literal, ty: &Type, what: &str) -> Option<Typed> {
        self.spend(written.size(), &written.place)?;
        let ty = if *ty == Type::Any { written.own_type(self.faults)? } else { ty.clone() };
        let value = written.value(&ty, what, &mut self.made.texts, self.faults)?;
        Some(Typed::constant(value, ty, 0..0))
    }
}

/// The expression with the text that it was written as.
pub fn whole(typed: Typed, written: &Literal) -> Box<Expression> {
    let written = match &written.data {
        Data::Table(entries) => entries.first().map_or(written, |entry| &entry.2),
        _ => written,
    };
    let text = written.text().map_or_else(|| written.describe(), |text| text.as_str().into());
    Box::new(Expression { text: text.into(), place: written.place.clone(), root: typed.expr })
}

pub struct Checker<'l, 's> {
    pub linker: &'l mut Linker<'s>,
    /// The state whose names the expression sees.
    pub state: StateId,
    text: &'l Text,
    depth: usize,
    height: usize,
}

pub fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Float | Type::Any)
}

impl Checker<'_, '_> {
    pub fn check(&mut self, syntax: &Syntax) -> Option<Typed> {
        self.depth += 1;
        self.height = self.height.max(self.depth);
        let checked = self.check_form(syntax);
        self.depth -= 1;
        checked.map(|(op, ty)| Typed {
            expr: Expr { op, span: syntax.span.clone() },
            ty,
            height: 0,
        })
    }

    fn check_form(&mut self, syntax: &Syntax) -> Option<(Op, Type)> {
        match &syntax.form {
            Form::Constant(value) => {
                Some((Op::Constant(value.clone()), Type::parse(value.type_name(), &[])?))
            }
            Form::Text(text) => {
                Some((Op::Constant(Value::Name(self.linker.made.texts.add(text))), Type::Name))
            }
            Form::Names(words) => {
                let (op, ty, used) = self.name(words)?;
                self.parts((op, ty), &words[used..], &syntax.span)
            }
            Form::Parts(inner, words) => {
                let Typed { expr, ty, .. } = self.check(inner)?;
                self.parts((expr.op, ty), words, &syntax.span)
            }
            Form::Call(name, arguments) => self.call(*name, arguments),
            Form::Not(inner) => Some((
                Op::Not(Box::new(self.expect(inner, &Type::Bool, "\"not\"")?.expr)),
                Type::Bool,
            )),
            Form::Negate(inner) => self.negate(inner),
            Form::And(parts) => Some((Op::And(self.conditions(parts, "\"and\"")?), Type::Bool)),
            Form::Or(parts) => Some((Op::Or(self.conditions(parts, "\"or\"")?), Type::Bool)),
            Form::Compare(comparison, sides) => self.compare(*comparison, sides),
            Form::Arithmetic(first, rest) => self.arithmetic(first, rest),
        }
    }

    /// The expression as a value of the type `wanted`. `what` names its place in a fault.
    pub fn expect(&mut self, syntax: &Syntax, wanted: &Type, what: &str) -> Option<Typed> {
        if let (Form::Text(text), Type::Enum(_) | Type::Tags) = (&syntax.form, wanted) {
            let value = self.text_as(text, wanted, syntax.span.start)?;
            return Some(Typed::constant(value, wanted.clone(), syntax.span.clone()));
        }
        let typed = self.check(syntax)?;
        if !wanted.accepts(&typed.ty) {
            let message = format!("{what} takes {wanted}, not {}", typed.ty);
            return self.mistyped(syntax.span.start, message);
        }
        // Whoever tests a bool checks it, so a condition keeps its shape for the trace to explain.
        if typed.ty == *wanted || matches!(wanted, Type::Any | Type::Bool if self.depth > 0) {
            return Some(typed);
        }
        let span = typed.expr.span.clone();
        let op = match typed.expr.op {
            _ if *wanted == Type::Any => return Some(typed),
            Op::Constant(value) if typed.ty != Type::Any => Op::Constant(wanted.admit(value)?),
            _ => Op::Admit(Box::new(typed.expr), wanted.clone()),
        };
        Some(Typed { expr: Expr { op, span }, ty: wanted.clone(), height: 0 })
    }

    /// Quoted text, where a choice of an enum or a set of tags is wanted.
    fn text_as(&mut self, text: &str, wanted: &Type, at: u32) -> Option<Value> {
        let Type::Enum(of) = wanted else {
            return Some(Value::Tags([self.tag(text, at)?].into_iter().collect()));
        };
        if !of.has(NameId::of(text)) {
            let choices = of.choices.iter().map(Name::as_str);
            let (faults, place) = (self.linker.faults, self.place(at));
            faults.unknown(&place, "unknown-choice", of.name.as_str(), text, choices);
            return None;
        }
        Some(Value::Enum(NameId::of(text)))
    }

    pub fn tag(&mut self, text: &str, at: u32) -> Option<crate::value::Tag> {
        let place = self.place(at);
        self.linker.made.texts.tag(text, &place, self.linker.faults)
    }

    fn conditions(&mut self, parts: &[Syntax], what: &str) -> Option<Box<[Expr]>> {
        let all: Vec<_> = parts.iter().map(|part| self.expect(part, &Type::Bool, what)).collect();
        all.into_iter().map(|typed| Some(typed?.expr)).collect()
    }

    fn negate(&mut self, inner: &Syntax) -> Option<(Op, Type)> {
        let Typed { expr, ty, .. } = self.check(inner)?;
        if !is_number(&ty) && !matches!(ty, Type::Vec2 | Type::Vec3) {
            return self.mistyped(inner.span.start, format!("\"-\" takes a number, not {ty}"));
        }
        let folded = match &expr.op {
            Op::Constant(value) => arithmetic::negate(value, &Default::default()),
            _ => None,
        };
        Some((folded.map_or_else(|| Op::Negate(Box::new(expr)), Op::Constant), ty))
    }

    fn compare(&mut self, comparison: Comparison, sides: &[Syntax; 2]) -> Option<(Op, Type)> {
        let [left, right] = [self.check(&sides[0]), self.check(&sides[1])];
        let (left, right) = (left?, right?);
        for (side, other) in [(&sides[0], &right.ty), (&sides[1], &left.ty)] {
            if let (Form::Text(text), Type::Enum(_)) = (&side.form, other) {
                self.text_as(text, other, side.span.start)?;
            }
        }
        let is_name = |ty: &Type| matches!(ty, Type::Name | Type::Enum(_));
        let can_compare = match comparison {
            Comparison::Equal | Comparison::NotEqual => {
                left.ty.accepts(&right.ty)
                    || right.ty.accepts(&left.ty)
                    || (is_name(&left.ty) && is_name(&right.ty))
            }
            _ => is_number(&left.ty) && is_number(&right.ty),
        };
        if !can_compare {
            let message = format!("{} cannot be compared with {} in this way", left.ty, right.ty);
            return self.mistyped(sides[0].span.start, message);
        }
        Some((Op::Compare(comparison, Box::new([left.expr, right.expr])), Type::Bool))
    }

    fn arithmetic(&mut self, first: &Syntax, rest: &[(Operator, Syntax)]) -> Option<(Op, Type)> {
        let first = self.check(first);
        let rest: Vec<_> =
            rest.iter().map(|(sign, part)| Some((*sign, self.check(part)?))).collect();
        let (first, rest) = (first?, rest.into_iter().collect::<Option<Vec<_>>>()?);
        let mut ty = first.ty;
        for (operator, part) in &rest {
            let Some(result) = result_type(*operator, &ty, &part.ty) else {
                let sign = ["+", "-", "*", "/", "%"][*operator as usize];
                let message = format!("{ty} {sign} {} has no meaning", part.ty);
                return self.mistyped(part.expr.span.start, message);
            };
            ty = result;
        }
        let rest = rest.into_iter().map(|(operator, part)| (operator, part.expr)).collect();
        Some((Op::Arithmetic(Box::new(first.expr), rest), ty))
    }

    /// What the first words name, and how many they are.
    fn name(&mut self, words: &[Word]) -> Option<(Op, Type, usize)> {
        let (first, schema) = (words[0], self.linker.schema);
        let task = self
            .linker
            .outwards(self.state)
            .find_map(|state| self.linker.tasks_by_name.get(&(state, first.text)).copied());
        let context = schema.contexts().iter().position(|it| it.name.as_str() == first.text);
        let of = self.linker.enums.iter().find(|it| it.name.as_str() == first.text).cloned();
        let is = |word: &str| first.text.eq_ignore_ascii_case(word);
        if let Some(context) = context {
            return self.context(context, words.get(1));
        }
        if !(is("vars") || is("params") || is("event") || task.is_some() || of.is_some()) {
            return self.unknown_start(first);
        }
        let Some(&second) = words.get(1) else {
            let message = format!("\"{0}\" is no value; write {0}.NAME", first.text);
            return self.linker.error(&self.place(first.at), "bad-expression", message);
        };
        let (op, ty) = match (task, of) {
            _ if is("vars") => self.variable(false, second)?,
            _ if is("params") => self.parameter(second)?,
            _ if is("event") => {
                (Op::EventField(self.linker.made.texts.add(second.text)), Type::Any)
            }
            (Some(task), _) => {
                let node = &self.linker.made.tasks[task as usize].node;
                let Some(output) = node.output_named(second.text) else {
                    let known = node.outputs.iter().map(|port| port.name.as_str());
                    return self.unknown("output", second, known);
                };
                (Op::Output(task, output), node.outputs[output].ty.clone())
            }
            (None, of) => {
                let ty = Type::Enum(of?);
                (Op::Constant(self.text_as(second.text, &ty, second.at)?), ty)
            }
        };
        Some((op, ty, 2))
    }

    fn unknown_start<T>(&self, word: Word) -> Option<T> {
        let linker = &*self.linker;
        for (is_parameter, prefix) in [(false, "vars"), (true, "params")] {
            if linker.made.variables_by_name.contains_key(&(is_parameter, NameId::of(word.text))) {
                let meant = format!("{prefix}.{}", word.text);
                let message = format!("unknown name {}", quoted(word.text));
                let (severity, place) = (crate::text::Severity::Error, self.place(word.at));
                linker.faults.add(severity, &place, "unknown-name", message, Some(&meant));
                return None;
            }
        }
        let visible = linker.outwards(self.state).flat_map(|id| linker.sites[id as usize].nodes());
        let known = ["vars", "params", "event", "true", "false"].into_iter();
        let known = known.chain(linker.schema.contexts().iter().map(|it| it.name.as_str()));
        let known = known.chain(linker.enums.iter().map(|of| of.name.as_str()));
        let known = known.chain(visible.map(super::expand::node_name));
        self.unknown("name", word, known.filter(|name| *name != word.text))
    }

    fn context(&mut self, context: usize, property: Option<&Word>) -> Option<(Op, Type, usize)> {
        self.linker.made.supplies[context].required = true;
        let Some(&word) = property else { return Some((Op::Context(context), Type::Object, 1)) };
        let of = &self.linker.schema.contexts()[context];
        let known = || of.properties.iter().map(|port| port.name.as_str());
        let index = known().position(|name| name == word.text);
        if index.is_none() && !of.is_open {
            return self.unknown("property", word, known());
        }
        let ty = index.map_or(Type::Any, |index| of.properties[index].ty.clone());
        let read = PropertyRead { context, index, name: Name::new(word.text), ty: ty.clone() };
        Some((Op::Property(Box::new(read)), ty, 2))
    }

    fn variable(&self, is_parameter: bool, word: Word) -> Option<(Op, Type)> {
        let made = &self.linker.made;
        if let Some(&id) = made.variables_by_name.get(&(is_parameter, NameId::of(word.text))) {
            return Some((Op::Variable(id), made.variables[id as usize].slot.ty.clone()));
        }
        if !is_parameter {
            let known = self.linker.files.iter().flat_map(|file| &file.vars);
            return self.unknown("variable", word, known.map(|it| &*it.name));
        }
        let sites = self.linker.outwards(self.state).map(|id| &self.linker.sites[id as usize]);
        let known = sites.flat_map(|site| {
            let of_file =
                if site.heads_file || site.outer.is_none() { &site.file.params[..] } else { &[] };
            site.source.into_iter().flat_map(|it| &it.params).chain(of_file)
        });
        self.unknown("parameter", word, known.map(|it| &*it.name).filter(|it| *it != word.text))
    }

    fn parameter(&mut self, word: Word) -> Option<(Op, Type)> {
        let linker = &*self.linker;
        let found =
            linker.outwards(self.state).find_map(|id| linker.parameters.get(&(id, word.text)));
        let Some(parameter) = found.cloned() else { return self.variable(true, word) };
        self.height = self.height.max(self.depth + parameter.height + 1);
        self.linker.spend(parameter.cost, &self.place(word.at))?;
        Some((parameter.expr.op.clone(), parameter.ty))
    }

    fn parts(&self, whole: (Op, Type), words: &[Word], span: &Range<u32>) -> Option<(Op, Type)> {
        const PARTS: [(&str, Part); 5] = [
            ("x", Part::Axis(0)),
            ("y", Part::Axis(1)),
            ("z", Part::Axis(2)),
            ("point", Part::Point),
            ("object", Part::Object),
        ];
        words.iter().try_fold(whole, |(op, ty), &word| {
            let parts = match ty {
                Type::Vec2 => &PARTS[..2],
                Type::Vec3 => &PARTS[..3],
                Type::Targets => &PARTS[3..],
                Type::Any => &PARTS,
                _ => &[],
            };
            let Some(&(_, part)) = parts.iter().find(|part| part.0 == word.text) else {
                return self.unknown(&format!("{ty} field"), word, parts.iter().map(|part| part.0));
            };
            let ty = match part {
                Part::Axis(_) => Type::Float,
                Part::Point => Type::Vec3,
                Part::Object => Type::Object,
            };
            Some((Op::Part(Box::new(Expr { op, span: span.clone() }), part), ty))
        })
    }

    pub fn place(&self, at: u32) -> Place {
        self.text.place_at(at as usize)
    }

    pub fn mistyped<T>(&self, at: u32, message: String) -> Option<T> {
        self.linker.error(&self.place(at), "wrong-type", message)
    }

    pub fn unknown<'k, T>(
        &self,
        what: &str,
        word: Word,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<T> {
        self.linker.faults.unknown(&self.place(word.at), "unknown-name", what, word.text, known);
        None
    }
}

/// Found by trying the operator, so that types and values follow one rule.
fn result_type(operator: Operator, left: &Type, right: &Type) -> Option<Type> {
    let try_with = |left: &Type, right: &Type| {
        let result = arithmetic::apply(operator, &left.zero(), &right.zero(), &Default::default())?;
        Type::parse(result.type_name(), &[])
    };
    match (left, right) {
        (Type::Any, Type::Any) => Some(Type::Any),
        (Type::Any, known) | (known, Type::Any) => {
            matches!(known, Type::Int | Type::Float | Type::Vec2 | Type::Vec3).then_some(Type::Any)
        }
        _ => try_with(left, right),
    }
}
