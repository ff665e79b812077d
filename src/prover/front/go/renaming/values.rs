//! The type of a Go expression, as far as declarations settle it.

use std::rc::Rc;

use itertools::Itertools;

use super::selection::{Selected, fields_of};
use super::standard::is_standard;
use super::state::GoRenaming;
use super::types::{Named, Type, is_a_type_declaration, parameters};
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::trees::Site;
use crate::prover::words::is_among;

/// The standard packages with generic functions, whose results may be of the caller's types.
const GENERIC: &str = "cmp iter maps slices unique unsafe weak";
const GENERIC_FUNCTIONS: &str = "AsType OnceValue OnceValues TypeAssert";

pub fn arguments_of(call: Site<'_>) -> impl Iterator<Item = Site<'_>> {
    call.field(field::arguments).into_iter().flat_map(Site::parts)
}

impl GoRenaming<'_> {
    pub fn type_of<'t>(&'t self, value: Site<'t>) -> Option<Type<'t>> {
        let operand = || self.type_of(value.field(field::operand)?);
        self.trees.step(|| match value.kind() {
            kind::identifier | kind::type_identifier | kind::selector_expression | kind::qualified_type => {
                match self.named(value) {
                    Some(Named::Declared(names)) => self.type_of_each(&names, value),
                    Some(Named::Outside(package)) => Some(Type::Outside { package, is_generic: false }),
                    Some(Named::Predeclared | Named::Unknown) => None,
                    None => self.type_of_member(&operand()?, value.field(field::field)?),
                }
            }
            kind::parenthesized_expression | kind::literal_element | kind::variadic_argument => {
                self.type_of(value.parts().next()?)
            }
            kind::unary_expression if value.bytes().starts_with(b"<-") => self.part_of(&operand()?, false),
            kind::unary_expression | kind::slice_expression => operand(),
            kind::index_expression | kind::generic_type | kind::type_instantiation_expression => {
                let indexed = self.type_of(value.parts().next()?)?;
                let is_a_function = indexed.site().is_some_and(|it| it.is(kind::function_declaration));
                if is_a_function { Some(indexed) } else { self.part_of(&indexed, false) }
            }
            kind::binary_expression
                if is_among("== != < <= > >= && ||", &value.field(field::operator)?.text()) =>
            {
                Some(Type::Basic)
            }
            // A constant takes the type of the other side.
            kind::binary_expression => match self.type_of(value.field(field::left)?)? {
                Type::Basic | Type::Outside { .. } => self.type_of(value.field(field::right)?),
                left => Some(left),
            },
            // The grammar takes a call of a generic function for a conversion.
            kind::type_conversion_expression => {
                let named = value.field(field::of_type)?;
                self.written_plainly(named)
                    .or_else(|| self.written_plainly(self.type_of(named)?.site()?.field(field::result)?))
            }
            kind::composite_literal | kind::type_assertion_expression => {
                self.written_plainly(value.field(field::of_type)?)
            }
            kind::literal_value if value.is_in(kind::composite_literal) => self.type_of(value.parent()?),
            kind::literal_value => self.type_of_element(value.parent()?),
            kind::call_expression => self.result(value, 0),
            kind::func_literal => Some(Type::plain(value)),
            kind::nil | kind::true_value | kind::false_value | kind::iota => Some(Type::Basic),
            other => other.ends_with("_literal").then_some(Type::Basic),
        })
    }

    /// The type that a literal wants of one of its elements or keys.
    pub fn type_of_element<'t>(&'t self, element: Site<'t>) -> Option<Type<'t>> {
        let literal = self.type_of(element.enclosing(&[kind::literal_value])?)?;
        let key = element
            .parent()
            .filter(|pair| pair.is(kind::keyed_element))
            .and_then(|pair| pair.parts().next()?.parts().next());
        match (self.underlying(&literal)?, key) {
            (Type::Written(site, _), Some(key)) if site.is(kind::struct_type) => {
                self.type_of_member(&literal, key)
            }
            (Type::Written(site, arguments), None) if site.is(kind::struct_type) => {
                let declaration = fields_of(site).nth(element.position())?.declaration;
                self.written(declaration.field(field::of_type)?, &arguments)
            }
            _ => self.part_of(&literal, element.role() == field::key),
        }
    }

    fn type_of_member<'t>(&'t self, of: &Type<'t>, name: Site<'t>) -> Option<Type<'t>> {
        match self.select(of, &name.text(), name.path())? {
            Selected::Outside { package, is_generic } => {
                (!is_generic).then_some(Type::Outside { package, is_generic })
            }
            Selected::Members(members) => {
                let (member, arguments) = members.into_iter().next()?;
                let declaration = member.enclosing(&[
                    kind::field_declaration,
                    kind::method_elem,
                    kind::method_declaration,
                ])?;
                match declaration.kind() {
                    kind::field_declaration => self.written(declaration.field(field::of_type)?, &arguments),
                    _ => Some(Type::Written(declaration, arguments)),
                }
            }
            Selected::Nothing => None,
        }
    }

    /// The declarations for several platforms must say the same.
    fn type_of_each<'t>(&'t self, names: &[Site<'t>], usage: Site<'t>) -> Option<Type<'t>> {
        let said = |name: &Site<'t>| {
            let declaration = name.parent()?;
            Some(declaration.field(field::result).or(declaration.field(field::of_type))?.bytes())
        };
        let (first, others) = names.split_first()?;
        let is_a_function = first.is_in(kind::function_declaration);
        let agrees =
            |other: &Site<'t>| said(other) == said(first) && (is_a_function || said(first).is_some());
        others.iter().all(agrees).then(|| self.type_of_declared(*first, usage))?
    }

    fn type_of_declared<'t>(&'t self, name: Site<'t>, usage: Site<'t>) -> Option<Type<'t>> {
        let declaration = name.parent()?;
        match declaration.kind() {
            kind::function_declaration => Some(Type::plain(declaration)),
            kind::type_spec | kind::type_alias => self.written_plainly(usage),
            kind::parameter_declaration | kind::variadic_parameter_declaration => {
                // A value of a type parameter has the methods of its constraint.
                let constraint =
                    || declaration.field(field::of_type)?.origin()?.parent()?.field(field::of_type);
                let is_one = declaration.is(kind::parameter_declaration);
                self.written_plainly(declaration)
                    .or_else(|| self.written_plainly(constraint().filter(|_| is_one)?))
            }
            kind::var_spec | kind::const_spec => {
                // A constant with no value repeats the last that has one.
                let specs =
                    declaration.parent()?.parts().take_while(|spec| spec.start() <= declaration.start());
                let spec = match declaration.kind() {
                    kind::const_spec => specs.filter(|spec| spec.field(field::value).is_some()).last()?,
                    _ => declaration,
                };
                match spec.field(field::of_type) {
                    Some(of_type) => self.written_plainly(of_type),
                    None => self.nth_value(spec.field(field::value)?, name.position()),
                }
            }
            kind::expression_list => self.type_of_listed(name, declaration.parent()?, usage),
            _ => None,
        }
    }

    fn type_of_listed<'t>(
        &'t self,
        name: Site<'t>,
        statement: Site<'t>,
        usage: Site<'t>,
    ) -> Option<Type<'t>> {
        match statement.kind() {
            kind::range_clause => {
                let collection = self.type_of(statement.field(field::right)?)?;
                self.part_of(&collection, name.position() == 0)
            }
            kind::type_switch_statement => {
                let case = usage.lineage().find(|case| case.parent() == Some(statement))?;
                match case.fields(field::of_type).exactly_one() {
                    Ok(only) if only.bytes() != b"nil" => self.written_plainly(only),
                    _ => self.type_of(statement.field(field::value)?),
                }
            }
            _ => self.nth_value(statement.field(field::right)?, name.position()),
        }
    }

    fn nth_value<'t>(&'t self, values: Site<'t>, place: usize) -> Option<Type<'t>> {
        let values = if values.is(kind::expression_list) { values.parts().collect() } else { vec![values] };
        match values.as_slice() {
            [call] if call.is(kind::call_expression) => self.result(*call, place),
            [_] if place > 0 => Some(Type::Basic),
            _ => self.type_of(*values.get(place)?),
        }
    }

    /// The type that a call converts to, if it is no call.
    pub fn conversion<'t>(&'t self, callee: Site<'t>) -> Option<Type<'t>> {
        match self.named(callee) {
            Some(Named::Declared(names)) if names.first()?.parent().is_some_and(is_a_type_declaration) => {}
            Some(Named::Predeclared) => {}
            None if callee.is(kind::parenthesized_expression) || callee.is(kind::unary_expression) => {
                return self.conversion(callee.parts().next()?);
            }
            _ => return None,
        }
        self.written_plainly(callee)
    }

    /// Those that the function which a call runs declares, if it is the tree's.
    pub fn results_of<'t>(&'t self, call: Site<'t>) -> Vec<Site<'t>> {
        let function =
            call.field(field::function).and_then(|callee| self.underlying(&self.type_of(callee)?)?.site());
        parameters(function.and_then(|function| function.field(field::result)))
    }

    /// Whether a function or a method of this name is ever more than called.
    pub fn is_a_value(&self, name: Site<'_>) -> bool {
        let is_called = |used: &Site| used.lineage().take(2).any(|it| it.role() == field::function);
        self.trees.spelled(&name.text()).iter().any(|used| used.role() != field::name && !is_called(used))
    }

    fn result<'t>(&'t self, call: Site<'t>, place: usize) -> Option<Type<'t>> {
        let (callee, first) = (call.field(field::function)?, arguments_of(call).next());
        match (self.named(callee), callee.bytes()) {
            (Some(Named::Predeclared), b"new" | b"make") => return self.written_plainly(first?),
            (Some(Named::Predeclared), b"append") => return self.type_of(first?),
            (Some(Named::Predeclared), b"min" | b"max") => return None,
            (Some(Named::Predeclared), b"recover") => return Some(Type::Any),
            (Some(Named::Outside(package)), _) => return self.outside_result(call, package),
            _ => {}
        }
        self.conversion(callee).or_else(|| match self.underlying(&self.type_of(callee)?)? {
            Type::Written(function, arguments) => {
                self.written(*parameters(function.field(field::result)).get(place)?, &arguments)
            }
            outside @ Type::Outside { is_generic: false, .. } => Some(outside),
            _ => None,
        })
    }

    /// A function from outside can give a value of the tree's types only if it is generic.
    fn outside_result<'t>(&'t self, call: Site<'t>, package: Rc<str>) -> Option<Type<'t>> {
        let name = call.field(field::function)?.parts().last()?.text();
        let is_plain =
            is_standard(&package) && !is_among(GENERIC, &package) && !is_among(GENERIC_FUNCTIONS, &name);
        let is_foreign = |argument: Site<'t>| {
            matches!(self.type_of(argument), Some(Type::Basic | Type::Outside { is_generic: false, .. }))
        };
        let has_type_arguments = call.parts().any(|part| part.is(kind::type_arguments));
        (!has_type_arguments && (is_plain || arguments_of(call).all(is_foreign)))
            .then_some(Type::Outside { package, is_generic: false })
    }
}
