//! Declares what expressions can name: enums, variables, parameters and the host's data.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::check::Typed;
use super::expand::Arguments;
use super::{ENTRY_COST, Linker, Parameter};
use crate::base::name::{Name, NameId};
use crate::expression::{Expr, Op};
use crate::task::NodeType;
use crate::text::{Place, Text, quoted};
use crate::tree::asset::{HostData, StateId, Variable, VariableId};
use crate::tree::file::{Declaration, Literal};
use crate::tree::schema::is_reserved;
use crate::value::{Type, Value};

/// The name of a variable of the squad begins with this, also for the host.
pub const SHARED_PREFIX: &str = "shared.";

impl<'s> Linker<'s> {
    /// Declares the enums, variables and host data that all the linked files share.
    pub fn declare_globals(&mut self) {
        let files = self.files.clone();
        for (place, of) in files.iter().flat_map(|file| &file.enums) {
            if is_reserved(of.name.as_str()) {
                self.refuse_name(of.name.as_str(), place);
            }
            match self.enums.iter().find(|known| known.name == of.name) {
                Some(known) if known == of => {}
                Some(_) => {
                    let message = format!("the enum \"{}\" has other choices elsewhere", of.name);
                    self.faults.error(place, "duplicate-name", message);
                }
                None => self.enums.push(of.clone()),
            }
            if self.spend(self.enums.len(), place).is_none() {
                return;
            }
        }
        for choice in self.enums.iter().flat_map(|of| &of.choices) {
            self.tables.texts.add(choice.as_str());
        }
        files[0].params.iter().for_each(|declaration| self.declare_variable(declaration, true, ""));
        for declaration in files.iter().flat_map(|file| &file.vars) {
            self.declare_variable(declaration, false, "");
        }
        for declaration in files.iter().flat_map(|file| &file.shared) {
            self.declare_variable(declaration, false, SHARED_PREFIX);
        }
        let data = |name: &Name| HostData {
            name: name.clone(),
            is_context: true,
            required: false,
            word: 0,
        };
        self.tables.supplies.extend(self.schema.contexts().iter().map(|it| data(&it.name)));
        // The external data of every node type gets a word, so that a host can give all its trees
        // the same data.
        let needs = self.schema.nodes().flat_map(|node| &node.externals);
        let names: BTreeMap<_, _> = needs.map(|it| (it.name.as_str(), &it.name)).collect();
        self.tables
            .supplies
            .extend(names.values().map(|name| HostData { is_context: false, ..data(name) }));
    }

    /// Reports a name that already means something else in an expression.
    pub fn refuse_name(&self, name: &str, place: &Place) {
        self.faults.error(place, "duplicate-name", format!("the name {} is taken", quoted(name)));
    }

    fn declare_variable(&mut self, declaration: &Declaration, is_parameter: bool, prefix: &str) {
        let (name, place) = (&format!("{prefix}{}", declaration.name), &declaration.place);
        let (ty, initial) = self.declared_value(declaration);
        let key = (is_parameter, self.tables.texts.add(name));
        let formerly =
            declaration.formerly.iter().map(|name| format!("{prefix}{}", name.as_str()).into());
        if let Some(&known) = self.tables.variables_by_name.get(&key) {
            self.tables.variables[known as usize].formerly.extend(formerly);
            let Variable { slot, place: first, .. } = &self.tables.variables[known as usize];
            if slot.ty != ty {
                let message = format!(
                    "files share their variables, and {} is declared as {} at {first}",
                    quoted(name),
                    slot.ty
                );
                self.faults.error(place, "wrong-type", message);
            }
            return;
        }
        self.tables.variables_by_name.insert(key, self.tables.variables.len() as VariableId);
        let (name, place, slot) = (Name::new(name), place.clone(), self.take_slot(&ty));
        let formerly = formerly.collect();
        self.tables.variables.push(Variable {
            name,
            place,
            is_parameter,
            is_shared: prefix == SHARED_PREFIX,
            formerly,
            slot,
            initial,
        });
    }

    /// Returns the type and the first value. After a fault the type is `any`, so that uses of the
    /// name add no more faults.
    fn declared_value(&mut self, declaration: &Declaration) -> (Type, Value) {
        let Declaration { name, ty, value, .. } = declaration;
        let ty = match (ty, value) {
            (Some(written), _) => self.written_type(written),
            (None, Some(value)) => value.own_type(self.faults),
            (None, None) => None,
        };
        let written = ty.as_ref().zip(value.as_ref());
        let value = written.and_then(|(ty, value)| self.literal_value(value, ty, name));
        let ty = ty.unwrap_or(Type::Any);
        let value = value.unwrap_or_else(|| ty.zero());
        (ty, value)
    }

    fn written_type(&mut self, text: &Text) -> Option<Type> {
        self.spend(self.enums.len(), text.place())?;
        let ty = Type::parse(text.as_str(), &self.enums);
        if ty.is_none() {
            let plain = Type::PLAIN.map(|ty| ty.to_string());
            let enums = self.enums.iter().map(|of| of.name.as_str());
            let known = plain.iter().map(String::as_str).chain(enums);
            self.faults.unknown(text.place(), "unknown-type", "type", text.as_str(), known);
        }
        ty
    }

    pub fn declare_parameters(&mut self, id: StateId) {
        let origin = &self.origins[id as usize];
        let (own, arguments) = (origin.source.map_or(&[][..], |it| &it.params), origin.arguments);
        let (linked, rest) =
            if origin.heads_file { (&origin.file.params[..], own) } else { (own, &[][..]) };
        let mut given = BTreeMap::new();
        for (name, place, value) in arguments.iter().flat_map(|it| &it.link.args) {
            given.insert(&**name, (place, value));
        }
        for declaration in linked {
            let argument = given.remove(&*declaration.name).map(|(_, value)| value);
            self.declare_parameter(id, declaration, argument, arguments);
        }
        rest.iter().for_each(|declaration| _ = self.declare_parameter(id, declaration, None, None));
        // An override need not take every argument that was meant for the usual tree.
        if arguments.is_some_and(|it| it.overriding.is_none()) {
            for (name, (place, _)) in given {
                let known = linked.iter().map(|it| &*it.name);
                self.faults.unknown(place, "unknown-name", "parameter", name, known);
            }
        }
    }

    fn declare_parameter(
        &mut self,
        id: StateId,
        declaration: &'s Declaration,
        argument: Option<&Literal>,
        arguments: Option<Arguments<'s>>,
    ) -> Option<()> {
        let name = &*declaration.name;
        self.spend(ENTRY_COST, &declaration.place)?;
        let (mut ty, value) = self.declared_value(declaration);
        let before = self.spent;
        let mut reader = id;
        let mut typed =
            declaration.bind.as_ref().and_then(|it| self.typed_expression(id, it, &ty, name));
        if let (Some(typed), None) = (&typed, &declaration.ty) {
            ty = typed.ty.clone();
        }
        let overriding = arguments.and_then(|it| it.overriding);
        if let Some(overriding) = overriding.filter(|it| it.sets(NameId::of(name))) {
            let expr = Expr { op: Op::OverrideValue(overriding.tag, NameId::of(name)), span: 0..0 };
            typed = Some(Typed { expr, ty: ty.clone(), height: 0 });
        } else if let (Some(argument), Some(outer)) = (argument, self.origins[id as usize].outer) {
            (typed, reader) = (self.typed_input(outer, argument, &ty, name), outer);
        }
        let Typed { expr, height, .. } = typed.unwrap_or(Typed::constant(value, ty.clone(), 0..0));
        let expr = match expr.op {
            Op::Constant(_) => expr,
            _ => Expr { span: 0..0, op: Op::Parameter(reader, Arc::new(expr)) },
        };
        let parameter = Parameter { expr: Arc::new(expr), ty, cost: self.spent - before, height };
        self.parameters.insert((id, name), parameter);
        Some(())
    }

    /// Notes the external data that a node needs, and refuses a node that the schema forbids.
    pub fn use_node(&mut self, node: &NodeType, place: &Place) {
        self.schema.check_allowed(&format!("node:{}", node.name), place, self.faults);
        for text in &node.texts {
            self.tables.texts.add(text.as_str());
        }
        for need in &node.externals {
            self.schema.check_allowed(&format!("external:{}", need.name), place, self.faults);
            let supplies = self.tables.supplies.iter_mut().filter(|it| !it.is_context);
            supplies.filter(|it| it.name == need.name).for_each(|it| it.required |= need.required);
        }
    }

    /// Notes a delegate to check once all tasks are linked, since a parent often waits for a
    /// child's delegate.
    pub fn await_delegate(&mut self, name: &'s Text) -> NameId {
        self.awaited_delegates.push(name);
        self.tables.texts.add(name.as_str())
    }

    pub fn check_delegates(&self) {
        for name in &self.awaited_delegates {
            if !self.delegates.contains(name.as_str()) {
                let known = self.delegates.iter().map(String::as_str);
                self.faults.unknown(name.place(), "unknown-name", "delegate", name.as_str(), known);
            }
        }
    }
}
