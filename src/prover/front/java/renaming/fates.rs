//! Where the objects of some Java classes go, once no type says what they are.

use std::collections::BTreeSet;

use super::carriers::{Carriers, Holders};
use super::kinship::holder;
use super::state::JavaRenaming;
use super::types::{Type, body_of, declaration_of, with_its_unnamed_classes};
use super::values::{CLASS, Callee, arguments_of, takes};
use crate::prover::front::java::grammar::{declared_name, field, has_modifier, kind, members};
use crate::prover::front::trees::Site;
use crate::prover::model::ItemRef;
use crate::prover::paths::TreePath;
use crate::prover::words::is_among;

/// Libraries that compare, hold or stand in for what they are given, and show it only when a test fails.
const INCURIOUS: [&str; 8] = [
    "com.google.common.",
    "junit.",
    "org.assertj.",
    "org.easymock.",
    "org.hamcrest.",
    "org.junit.",
    "org.mockito.",
    "org.testng.",
];
pub const PRINTERS: &str = "append debug deepToString error format formatted info join log print printf println toString \
    trace valueOf warn warning";
/// What may be asked of a `Class` without its getting anywhere. Its names and members are asked for in sight.
pub const OF_A_CLASS: &str = "cast desiredAssertionStatus equals getCanonicalName getClassLoader getDeclaredField \
    getDeclaredFields getField getFields getModule getName \
    getPackage getPackageName getResource getResourceAsStream getSimpleName getTypeName hashCode isAssignableFrom \
    isInstance";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It is turned into text.
    Printed,
    /// The same, for its `Class`.
    Named,
    /// Its `Class` is asked for methods.
    Opened,
    /// It is kept as an `Object`, a `Class` or the like, and may get to any code that takes one.
    Loose,
    /// A library gets it.
    Lent,
    /// Nothing says what gets it.
    Lost,
}

pub fn is_standard(name: &str) -> bool {
    name.starts_with("java.") && !name.starts_with("java.beans.")
}

fn is_incurious(name: &str) -> bool {
    INCURIOUS.iter().any(|start| name.starts_with(start))
}

pub fn is_a_value(site: Site) -> bool {
    let is_an_expression = is_among(
        "this identifier field_access method_invocation object_creation_expression class_literal array_access cast_expression",
        site.kind(),
    );
    is_an_expression && !matches!(site.role(), field::name | field::field | field::key)
}

pub fn is_printed(value: Site) -> bool {
    let word = value.lineage().nth(2).and_then(|call| call.field(field::name)).map(|name| name.text());
    match value.parent() {
        Some(outer) if outer.is(kind::argument_list) => word.is_some_and(|word| is_among(PRINTERS, &word)),
        Some(outer) => outer
            .field(field::operator)
            .or(outer.field(field::name))
            .is_some_and(|it| is_among("+ += toString", &it.text())),
        None => false,
    }
}

impl JavaRenaming<'_> {
    /// `None` if the class, or a file that spells it, does not parse.
    pub fn declaration_of_class(&self, class: &ItemRef) -> Option<Site<'_>> {
        let mut names =
            self.trees.spelled_in(class, class.word()).filter(|_| self.trees.hiding(class.word()).is_none());
        names.find_map(|name| name.parent().filter(|it| name.role() == field::name && body_of(*it).is_some()))
    }

    /// Whether an object of the class, or its `Class`, is kept or passed on as something of any type.
    pub fn is_at_large(&self, class: &ItemRef, holders: Holders) -> bool {
        self.declaration_of_class(class).is_none_or(|site| self.site_is_at_large(site, holders))
    }

    pub fn site_is_at_large<'t>(&'t self, class: Site<'t>, holders: Holders) -> bool {
        let carriers = self.carriers_of(class, holders);
        (holders == Holders::Included && self.may_be_captured(&carriers))
            || self.goes_out_of_sight(&carriers)
            || self.is_found_in_a_declaration(class)
    }

    pub fn goes_out_of_sight<'t>(&'t self, carriers: &Carriers<'t>) -> bool {
        self.first_fate(carriers, |_| true, |fate, _| matches!(fate, Fate::Loose | Fate::Lent | Fate::Lost))
            .is_some()
    }

    pub fn carriers_of<'t>(&'t self, class: Site<'t>, holders: Holders) -> Carriers<'t> {
        let classes = with_its_unnamed_classes(class).into_iter().flat_map(|own| self.descendants(own));
        self.carriers(classes.collect(), holders)
    }

    /// Whether another object may keep one of the class, or code may cast a value to it.
    pub fn is_held(&self, class: &ItemRef) -> bool {
        let Some(site) = self.declaration_of_class(class) else { return true };
        let [alone, all] =
            [Holders::Excluded, Holders::Included].map(|it| self.carriers(self.descendants(site), it));
        let is_a_cast = |name: Site| {
            name.lineage().any(|it| it.role() == field::of_type && it.is_in(kind::cast_expression))
        };
        let mut names = alone.0.iter().filter_map(|own| own.field(field::name));
        all.0.len() > alone.0.len()
            || names.any(|name| self.trees.spelled(&name.text()).into_iter().any(is_a_cast))
    }

    /// Whether a library may get an object of the class, by itself or inside another.
    pub fn is_lent(&self, class: &ItemRef) -> bool {
        let Some(site) = self.declaration_of_class(class) else { return true };
        let is_searched = |path: &str| self.imports_a_curious_library(path);
        self.first_fate(&self.carriers(vec![site], Holders::Included), is_searched, |fate, _| {
            fate == Fate::Lent
        })
        .is_some()
    }

    pub fn imports_a_curious_library(&self, path: &str) -> bool {
        let is_curious = |source: &str| {
            let mut packages = source.match_indices('.').filter_map(|(end, _)| source.get(..end));
            !is_standard(source)
                && !is_incurious(source)
                && !packages.any(|package| self.world.has_package(package))
        };
        self.world
            .side
            .summary(path)
            .is_none_or(|file| file.loads.iter().any(|load| !load.is_embedded && is_curious(&load.source)))
    }

    /// Those of the classes, and of the members that give one to other files.
    fn names_of<'t>(&'t self, carriers: &Carriers<'t>) -> BTreeSet<String> {
        let givers = carriers.0.iter().flat_map(|class| self.typed_by(*class));
        let givers = givers.filter(|it| !has_modifier(it.node, "private"));
        let names = givers.chain(carriers.0.iter().copied()).filter_map(|it| declared_name(it.node));
        names.map(|name| name.text().to_string()).collect()
    }

    /// The files that can have a value of one of the types.
    pub fn files_near<'t>(&'t self, carriers: &Carriers<'t>) -> BTreeSet<TreePath> {
        // A namesake that is known to be something else gives none.
        let may_give_one = |name: Site<'t>| {
            let is_its = |outer: &Site| {
                matches!(name.role(), field::name | field::field)
                    || outer.is(kind::scoped_type_identifier) && name.position() > 0
            };
            let whole = name.parent().filter(is_its).unwrap_or(name);
            name.enclosing(&[kind::import_declaration]).is_none()
                && self.type_of(whole).is_none_or(|own| carriers.include(&own))
        };
        let spellers = self.names_of(carriers).into_iter().flat_map(|word| {
            let has_one = |path: &&TreePath| {
                self.trees.root(path).is_some_and(|root| root.spelled(&word).into_iter().any(may_give_one))
            };
            self.trees.files_with(&word).iter().filter(has_one).cloned().collect::<Vec<_>>()
        });
        carriers.0.iter().map(|class| class.file().path.clone()).chain(spellers).collect()
    }

    /// The first place where one of them meets a fate that is `wanted`, in the files that `is_searched` picks.
    pub fn first_fate<'t>(
        &'t self,
        carriers: &Carriers<'t>,
        is_searched: impl Fn(&str) -> bool,
        wanted: impl Fn(Fate, Site<'t>) -> bool,
    ) -> Option<Site<'t>> {
        let names = self.names_of(carriers);
        // No type is known for what a method reference gives, or for a member of a lambda's parameter.
        let is_lost = |value: Site<'t>| {
            let name = match value.kind() {
                kind::method_reference if value.bytes().ends_with(b"::new") => value.parts().next(),
                kind::method_reference => value.parts().last(),
                kind::method_invocation | "field_access" => {
                    value.field(field::name).or(value.field(field::field))
                }
                _ => None,
            };
            name.is_some_and(|name| names.contains(&*name.text()))
                && (value.is(kind::method_reference)
                    || (value.enclosing(&[kind::lambda_expression]).is_some()
                        && self.type_of(value).is_none()))
        };
        let files = self.files_near(carriers);
        let values = files
            .iter()
            .filter(|path| is_searched(path))
            .filter_map(|path| self.trees.root(path))
            .flat_map(Site::descendants);
        values
            .filter(|value| is_a_value(*value) || value.is(kind::method_reference))
            .filter(|value| value.enclosing(&[kind::import_declaration]).is_none())
            .find(|value| {
                if is_lost(*value) {
                    return wanted(Fate::Lost, *value) || wanted(Fate::Printed, *value);
                }
                let own = self
                    .type_of(*value)
                    .filter(|own| carriers.include(own) && self.as_a_type(*value).is_none());
                own.and_then(|own| self.fate(*value, &own, carriers)).is_some_and(|fate| wanted(fate, *value))
            })
    }

    fn fate<'t>(&'t self, value: Site<'t>, own: &Type<'t>, carriers: &Carriers<'t>) -> Option<Fate> {
        let outer = value.parent()?;
        let kept_as = |target: Option<Type<'t>>| {
            (!target.is_some_and(|it| carriers.include(&it))).then_some(Fate::Loose)
        };
        let printed = Some(if own.is(CLASS) { Fate::Named } else { Fate::Printed });
        match outer.kind() {
            kind::parenthesized_expression | kind::array_initializer | kind::array_creation_expression => {
                self.fate(outer, own, carriers)
            }
            kind::ternary_expression | kind::cast_expression => self.fate(outer, own, carriers),
            kind::binary_expression | kind::assignment_expression
                if outer.field(field::operator)?.spells("+") =>
            {
                printed
            }
            kind::assignment_expression if value.role() == field::right => kept_as(self.type_of(outer)),
            kind::variable_declarator | kind::enhanced_for_statement | kind::resource => {
                kept_as(self.type_of_declared(outer.field(field::name)?, None))
            }
            kind::return_statement => {
                let function = outer.enclosing(&[kind::method_declaration, kind::lambda_expression])?;
                kept_as(function.field(field::name).and_then(|name| self.type_of_declared(name, None)))
            }
            kind::lambda_expression
            | kind::yield_statement
            | kind::throw_statement
            | kind::element_value_pair
            | "annotation_argument_list" => Some(Fate::Loose),
            "expression_statement" if outer.is_in("switch_rule") => Some(Fate::Loose),
            kind::argument_list => self.passed(value, own, carriers),
            kind::method_invocation | kind::method_reference => {
                let word = outer.field(field::name).or_else(|| outer.parts().last())?.text();
                let has_a_function = arguments_of(outer)
                    .any(|it| it.is(kind::lambda_expression) || it.is(kind::method_reference));
                let is_a_printer = |it: Site| {
                    it.is(kind::method_reference)
                        && it
                            .parts()
                            .last()
                            .is_some_and(|name| is_among("print println toString valueOf", &name.text()))
                };
                match own {
                    _ if is_among("name toString", &word) => printed,
                    _ if own.is(CLASS) && word.contains("Method") => Some(Fate::Opened),
                    _ if own.is(CLASS) => (!is_among(OF_A_CLASS, &word)).then_some(Fate::Loose),
                    Type::Outside(..)
                        if is_among("forEach ifPresent map", &word)
                            && arguments_of(outer).all(is_a_printer) =>
                    {
                        printed
                    }
                    Type::Outside(..) if has_a_function => Some(Fate::Loose),
                    Type::Outside(..) if self.type_of(outer).is_none() => self.fate(outer, own, carriers),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn passed<'t>(&'t self, value: Site<'t>, own: &Type<'t>, carriers: &Carriers<'t>) -> Option<Fate> {
        let call = value.parent()?.parent()?;
        let word = call.field(field::name).map(|name| name.text()).unwrap_or_default();
        let callee = match call.kind() {
            kind::method_invocation if is_among("equals getLog getLogger", &word) => return None,
            kind::method_invocation => self.callee(call),
            _ => self.constructors(call),
        };
        match callee {
            None if is_among(PRINTERS, &word) && !own.is(CLASS) => Some(Fate::Printed),
            None => Some(Fate::Lost),
            Some(Callee::Methods(methods)) => {
                // No type argument is given, since generic code may do anything with its values. Of several
                // overloads, one that names the type is chosen over one that takes anything.
                let keeps_its_type = |(method, _): &(Site<'t>, Type<'t>)| {
                    self.type_of_parameter(*method, value.position(), &Type::Primitive)
                        .is_some_and(|it| carriers.include(&it))
                };
                (!methods.iter().any(keeps_its_type)).then_some(Fate::Loose)
            }
            Some(Callee::Outside(..)) if is_among(PRINTERS, &word) => {
                Some(if own.is(CLASS) { Fate::Named } else { Fate::Printed })
            }
            Some(Callee::Outside(..)) if word == "toStringHelper" => Some(Fate::Named),
            Some(Callee::Outside(owner, _)) if owner.starts_with("java.lang.reflect.") => Some(Fate::Loose),
            Some(Callee::Outside(owner, arguments)) => {
                if !is_standard(&owner) && !is_incurious(&owner) {
                    return Some(Fate::Lent);
                }
                let is_static =
                    call.field(field::object).is_none_or(|object| self.as_a_type(object).is_some());
                match is_standard(&owner) && !is_static {
                    true => (!carriers.include(&Type::Outside(owner, arguments))).then_some(Fate::Loose),
                    // What it makes may hold the value.
                    false if self.type_of(call).is_some_and(|made| carriers.include(&made)) => None,
                    false => self.fate(call, &Type::outside("", []), carriers),
                }
            }
        }
    }

    pub fn constructors<'t>(&'t self, call: Site<'t>) -> Option<Callee<'t>> {
        let made = match call.kind() {
            kind::object_creation_expression => self.written(call.field(field::of_type)?, None)?,
            kind::enum_constant => Type::class(holder(call)?),
            _ => self.type_of(call.field("constructor")?)?,
        };
        let class = match &made {
            Type::Outside(owner, arguments) => {
                return Some(Callee::Outside(owner.clone(), arguments.clone()));
            }
            own => own.site()?,
        };
        let declared =
            members(body_of(class)?.node).filter(|member| member.is(kind::constructor_declaration));
        let names =
            declared.chain([class.node]).filter_map(|it| it.field(field::name)).map(|name| class.to(name));
        let fitting =
            names.filter(|name| declaration_of(*name).is_some() && takes(*name, arguments_of(call).count()));
        Some(Callee::Methods(fitting.map(|name| (name, made.clone())).collect()))
    }
}
