//! The type of a Java expression, as far as declarations settle it.

use std::rc::Rc;

use super::state::JavaRenaming;
use super::types::{Arguments, Type, classes_around, declaration_of, with_dimensions};
use crate::prover::front::java::grammar::{TYPES, chain, field, kind};
use crate::prover::front::java::lookup::looks_like_a_type;
use crate::prover::front::trees::Site;
use crate::prover::model::{Kind, Namespace, Resolution};
use crate::prover::words::is_among;

pub const CLASS: &str = "java.lang.Class";

/// What a call may run.
pub enum Callee<'t> {
    /// The name of each method that takes as many arguments, with the type that declares it.
    Methods(Vec<(Site<'t>, Type<'t>)>),
    /// A method of this type from outside.
    Outside(Rc<str>, Arguments<'t>),
}

pub fn arguments_of(call: Site<'_>) -> impl Iterator<Item = Site<'_>> {
    call.field(field::arguments).into_iter().flat_map(Site::parts)
}

pub fn called_name(call: Site) -> String {
    call.field(field::name).map(|name| name.text().into_owned()).unwrap_or_default()
}

pub fn parameters_of(method: Site<'_>) -> Vec<Site<'_>> {
    let list = method.parent().and_then(|declaration| declaration.field(field::parameters));
    let all = list.into_iter().flat_map(Site::parts);
    all.filter(|one| one.is(kind::formal_parameter) || one.is(kind::spread_parameter)).collect()
}

/// Whether a method or a constructor can be called with this many arguments.
pub fn takes(method: Site, count: usize) -> bool {
    let parameters = parameters_of(method);
    match parameters.last() {
        Some(last) if last.is(kind::spread_parameter) => count + 1 >= parameters.len(),
        _ => count == parameters.len(),
    }
}

impl JavaRenaming<'_> {
    /// For the name of a type, that type.
    pub fn type_of<'t>(&'t self, value: Site<'t>) -> Option<Type<'t>> {
        let part = |name: &str| self.type_of(value.field(name)?);
        self.trees.step(|| match value.kind() {
            "this" => classes_around(value).next().map(Type::class),
            "super" => self.superclass(classes_around(value).next()?),
            kind::identifier if value.local().is_some() => self.type_of_local(value),
            kind::identifier => self.type_of_name(value),
            kind::field_access => self.type_of_field(value).or_else(|| self.as_a_type(value)),
            kind::method_invocation => self.result(value),
            kind::parenthesized_expression => self.type_of(value.parts().next()?),
            kind::assignment_expression => part(field::left),
            kind::object_creation_expression if value.parts().any(|it| it.is(kind::class_body)) => {
                Some(Type::class(value))
            }
            kind::object_creation_expression if value.children().any(|it| it.is(".")) => None,
            kind::cast_expression if value.fields(field::of_type).count() > 1 => None,
            kind::object_creation_expression | kind::cast_expression => {
                self.written(value.field(field::of_type)?, None)
            }
            kind::array_access => self.element_of(&part(field::array)?),
            kind::class_literal => Some(Type::outside(CLASS, [self.written(value.parts().next()?, None)])),
            kind::ternary_expression => {
                let (one, other) = (part(field::consequence)?, part(field::alternative)?);
                (one.site().is_some() && one.site() == other.site()).then_some(one)
            }
            kind::string_literal
            | kind::binary_expression
            | kind::unary_expression
            | kind::instanceof_expression => Some(Type::Primitive),
            kind::generic_type | kind::type_identifier | kind::scoped_type_identifier => {
                self.written(value, None)
            }
            other => {
                (other.ends_with("_literal") || is_among("true false", other)).then_some(Type::Primitive)
            }
        })
    }

    /// An interface of the class may stand in its place, and has nothing that `super` could be asked for.
    fn superclass<'t>(&'t self, class: Site<'t>) -> Option<Type<'t>> {
        let ancestry = self.ancestry(&Type::class(class));
        ancestry.types.get(1).filter(|_| ancestry.is_complete).cloned()
    }

    /// The type that a name is, if it is no value.
    pub fn as_a_type<'t>(&'t self, name: Site<'t>) -> Option<Type<'t>> {
        let names = chain(name.node)?;
        let is_a_type =
            name.to(*names.first()?).local().is_none() && looks_like_a_type(&names.last()?.text());
        self.type_meant(&self.meaning(&names, name, Namespace::Any).filter(|_| is_a_type)?, Rc::new([]))
    }

    fn type_of_local<'t>(&'t self, name: Site<'t>) -> Option<Type<'t>> {
        // A class within its scope may inherit a field that hides it.
        let origin = name.origin()?;
        let mut between = classes_around(name).take_while(|class| !class.contains(origin.node));
        let hiding = between.find_map(|class| {
            self.members(&self.ancestry(&Type::class(class)), &name.text(), Namespace::Value).pop()
        });
        match hiding {
            Some((field, class)) => self.type_of_declared(field, Some(&class)),
            None => self.type_of_declared(origin, None),
        }
    }

    fn type_of_name<'t>(&'t self, name: Site<'t>) -> Option<Type<'t>> {
        let (word, meaning) = (name.text(), self.meaning(&[name.node], name, Namespace::Any)?);
        let [binding] = meaning.as_slice() else { return self.as_a_type(name) };
        match &binding.target {
            Resolution::Definition(item) if item.kind != Kind::Type || !binding.rest.is_empty() => {
                let inherited = classes_around(name).find_map(|class| {
                    let (field, owner) =
                        self.members(&self.ancestry(&Type::class(class)), &word, Namespace::Value).pop()?;
                    Some((field, (owner.site() != Some(class)).then_some(owner)))
                });
                let (field, owner) = inherited.or_else(|| Some((self.name_in(item, &word)?, None)))?;
                self.type_of_declared(field, owner.as_ref())
            }
            Resolution::Definition(_) => self.type_meant(&meaning, Rc::new([])),
            _ => self.as_a_type(name),
        }
    }

    fn type_of_field<'t>(&'t self, access: Site<'t>) -> Option<Type<'t>> {
        let (name, holder) = (access.field(field::field)?, self.receiver(access)?);
        match &holder {
            _ if name.is("this") => Some(holder),
            Type::Outside(owner, arguments) if arguments.is_empty() && !looks_like_a_type(&name.text()) => {
                Some(Type::outside(&format!("{owner}()"), []))
            }
            Type::Array(_) => Some(Type::Primitive),
            _ => {
                let (field, owner) =
                    self.members(&self.ancestry(&holder), &name.text(), Namespace::Value).pop()?;
                self.type_of_declared(field, Some(&owner))
            }
        }
    }

    /// The type of what a field access, a call or a method reference asks.
    pub fn receiver<'t>(&'t self, access: Site<'t>) -> Option<Type<'t>> {
        let object = access.parts().next()?;
        let named = self.type_of(object)?;
        // In `Name.super.member`, the name is that of a class around it or of an interface.
        match access.parts().skip(1).any(|part| part.is("super"))
            && classes_around(access).any(|it| Some(it) == named.site())
        {
            true => self.superclass(named.site()?),
            false => Some(named),
        }
    }

    /// That of a variable, or the result of a method.
    pub fn type_of_declared<'t>(&'t self, name: Site<'t>, of: Option<&Type<'t>>) -> Option<Type<'t>> {
        let (declarator, declaration) = (name.parent()?, declaration_of(name)?);
        let is_a_type = |part: &Site| part.end() <= name.start() && !part.is(kind::modifiers);
        let of_type = match declaration.kind() {
            kind::enum_constant => return declaration.enclosing(&TYPES).map(Type::class),
            declared if TYPES.contains(&declared) => return Some(Type::class(declaration)),
            kind::instanceof_expression => declaration.field(field::right)?,
            kind::lambda_expression | kind::inferred_parameters => return self.lambda_parameter(name),
            _ => declaration.field(field::of_type).or_else(|| declaration.parts().find(is_a_type))?,
        };
        match (of_type.bytes(), declaration.kind()) {
            (b"var", kind::enhanced_for_statement) => {
                self.element_of(&self.type_of(declaration.field(field::value)?)?)
            }
            (b"var", _) => self.type_of(declarator.field(field::value)?),
            (_, kind::spread_parameter) => Some(Type::Array(self.written(of_type, of).map(Rc::new))),
            _ => with_dimensions(self.written(of_type, of), declarator.field(field::dimensions)),
        }
    }

    fn element_of<'t>(&self, collection: &Type<'t>) -> Option<Type<'t>> {
        match collection {
            Type::Array(element) => element.as_deref().cloned(),
            Type::Outside(name, arguments) if name.starts_with("java.") && arguments.len() == 1 => {
                arguments.first()?.clone()
            }
            _ => None,
        }
    }

    pub fn callee<'t>(&'t self, call: Site<'t>) -> Option<Callee<'t>> {
        let (name, count) = (call.field(field::name)?, arguments_of(call).count());
        let of_one = |receiver: Type<'t>| {
            let ancestry = self.ancestry(&receiver);
            let mut methods = self.members(&ancestry, &name.text(), Namespace::Method);
            methods.retain(|(method, _)| takes(*method, count));
            (ancestry, (!methods.is_empty()).then_some(Callee::Methods(methods)))
        };
        if call.field(field::object).is_some() {
            let (ancestry, own) = of_one(self.receiver(call)?);
            return own.or_else(|| match ancestry.types.into_iter().find(|base| base.site().is_none())? {
                Type::Outside(owner, arguments) if ancestry.is_complete => {
                    Some(Callee::Outside(owner, arguments))
                }
                _ => None,
            });
        }
        classes_around(call).find_map(|class| of_one(Type::class(class)).1).or_else(|| {
            let meaning = self.meaning(&[name.node], call, Namespace::Method)?;
            match &meaning.first()?.target {
                Resolution::Definition(method) => {
                    of_one(Type::class(self.name_in(method, &name.text())?.enclosing(&TYPES)?)).1
                }
                _ => match self.type_meant(&meaning, Rc::new([None]))? {
                    Type::Outside(owner, arguments) => Some(Callee::Outside(owner, arguments)),
                    _ => None,
                },
            }
        })
    }

    fn result<'t>(&'t self, call: Site<'t>) -> Option<Type<'t>> {
        let word = call.field(field::name)?.text();
        let own = || match call.field(field::object) {
            Some(_) => self.receiver(call),
            None => classes_around(call).next().map(Type::class),
        };
        let an_enum = || own().filter(|it| it.site().is_some_and(|class| class.is(kind::enum_declaration)));
        match (&*word, arguments_of(call).count()) {
            ("getClass", 0) => return Some(Type::outside(CLASS, [own()])),
            ("lookupClass", 0) if call.spells("lookup()") => {
                return Some(Type::outside(CLASS, [classes_around(call).next().map(Type::class)]));
            }
            ("toString" | "hashCode", 0) | ("equals", 1) => return Some(Type::Primitive),
            ("valueOf", 1) if an_enum().is_some_and(|own| !own.site().is_some_and(has_another_value_of)) => {
                return an_enum();
            }
            ("values", 0) if an_enum().is_some() => return Some(Type::Array(an_enum().map(Rc::new))),
            _ => {}
        }
        match self.callee(call)? {
            Callee::Methods(methods) => {
                // An override may narrow its result, and the nearest comes first.
                let (first, owner) = methods.first()?;
                let said =
                    |name: Site<'t>| name.parent()?.field(field::of_type).map(|of_type| of_type.bytes());
                let is_alike = |other: Site<'t>| {
                    let types = |method: Site<'t>| {
                        parameters_of(method)
                            .into_iter()
                            .map(|it| it.field(field::of_type).map(|it| it.bytes()))
                    };
                    said(other) == said(*first) || types(other).eq(types(*first))
                };
                methods
                    .iter()
                    .all(|(other, _)| is_alike(*other))
                    .then(|| self.type_of_declared(*first, Some(owner)))?
            }
            Callee::Outside(owner, arguments) => self.outside_result(call, &owner, &arguments),
        }
    }
}

/// Whether an enum overloads its implicit `valueOf` with one that gives something else.
fn has_another_value_of(class: Site) -> bool {
    let overloads = class.spelled("valueOf").into_iter().filter_map(Site::parent);
    let mut results =
        overloads.filter(|it| it.is(kind::method_declaration)).filter_map(|it| it.field(field::of_type));
    results.any(|result| class.field(field::name).is_none_or(|name| name.bytes() != result.bytes()))
}
