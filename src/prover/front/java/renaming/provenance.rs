//! Where the `Class` comes from whose name some code asks for.
//!
//! It is followed backwards through variables, fields, parameters and results, each by its name alone. A way that
//! ends in anything but a literal or the class of a typed value may bring any class.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::fates::OF_A_CLASS;
use super::kinship::holder;
use super::state::JavaRenaming;
use super::types::{Type, classes_around, declaration_of, kind_declared_by, names_in};
use super::values::{CLASS, Callee, arguments_of, called_name, parameters_of, takes};
use crate::prover::front::java::grammar::{field, kind};
use crate::prover::front::trees::{Bookmark, Site};
use crate::prover::limits;
use crate::prover::model::{Kind, Namespace};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::java::KIN;
use crate::prover::words::is_among;

/// No framework fills or calls what has only these.
const INERT_ANNOTATIONS: &str =
    "CheckForNull Deprecated NonNull Nonnull NotNull Nullable Override SafeVarargs SuppressWarnings";

/// The expressions that a value may have come from. `None` if they are not all in sight.
type Givers<'t> = Option<Vec<Site<'t>>>;

fn is_for_a_framework(declaration: Site) -> bool {
    let parameters = declaration.field(field::parameters).into_iter().flat_map(Site::parts);
    let modifiers =
        parameters.chain([declaration]).flat_map(Site::parts).filter(|part| part.is(kind::modifiers));
    let mut names = modifiers.flat_map(Site::parts).filter_map(|annotation| annotation.field(field::name));
    names.any(|name| !is_among(INERT_ANNOTATIONS, &name.text()))
}

fn is_a_parameter(name: Site) -> bool {
    declaration_of(name).is_some_and(|it| it.is(kind::formal_parameter) || it.is(kind::spread_parameter))
}

/// What is assigned where a variable is named, if anything is.
fn assigned_at(name: Site<'_>) -> Option<Site<'_>> {
    let is_its_own = |outer: &Site| name.role() == field::field || outer.is(kind::parenthesized_expression);
    let mut target = name.parent().filter(is_its_own).unwrap_or(name);
    while target.is_in(kind::parenthesized_expression) {
        target = target.parent()?;
    }
    match target.role() {
        field::left if target.is_in(kind::assignment_expression) => target.parent()?.field(field::right),
        field::name if target.is_in(kind::variable_declarator) => target.parent()?.field(field::value),
        _ => None,
    }
}

impl JavaRenaming<'_> {
    /// Whether a value may be the class or one inside it, other than from a literal.
    pub fn may_come_to<'t>(&'t self, value: Site<'t>, class: Site<'t>) -> bool {
        let is_within = |it: &Bookmark| {
            self.trees.find(it).is_none_or(|it| it.path() == class.path() && class.contains(it.node))
        };
        let find = || Some(self.classes_in(value)?.into_iter().map(Site::bookmark).collect());
        let known = &self.world.known.named_classes;
        let classes = known.borrow_mut().entry(value.bookmark()).or_insert_with(find).clone();
        classes.is_none_or(|all| all.iter().any(is_within))
    }

    /// The classes that a value may be, other than from literals.
    fn classes_in<'t>(&'t self, value: Site<'t>) -> Option<Vec<Site<'t>>> {
        let heirs = self.sources(value)?.into_iter().flat_map(|source| self.descendants(source));
        Some(
            heirs
                .flat_map(|heir| self.ancestry(&Type::class(heir)).types)
                .filter_map(|it| it.site())
                .collect(),
        )
    }

    /// Whether code hands on a literal of the class, of one inside it or of an heir, or declares a `Class` of one.
    pub fn is_a_literal_anywhere<'t>(&'t self, class: Site<'t>) -> bool {
        let is_handed_on = |literal: Site| {
            let call = literal.lineage().skip(1).find(|outer| !outer.is(kind::argument_list));
            let word = call.filter(|it| it.is(kind::method_invocation)).map(called_name).unwrap_or_default();
            let harmless = if literal.role() == field::object { OF_A_CLASS } else { "getLog getLogger" };
            !is_among(harmless, &word)
        };
        let inner = class.descendants().filter(|it| kind_declared_by(*it) == Some(Kind::Type));
        let heirs = inner.filter_map(Site::parent).flat_map(|own| self.descendants(own));
        heirs.filter_map(|heir| heir.field(field::name)).any(|name| {
            self.uses_of(&name.text()).is_none_or(|uses| {
                let is_declared = |used: &Site| {
                    used.enclosing(&[kind::generic_type]).is_some_and(|it| it.bytes().starts_with(b"Class<"))
                };
                uses.iter().any(|used| {
                    is_declared(used) || used.enclosing(&[kind::class_literal]).is_some_and(is_handed_on)
                })
            })
        })
    }

    /// `None` if code that is not read spells the word too, or if it is too common.
    fn uses_of(&self, word: &str) -> Givers<'_> {
        let side = self.world.side;
        let list =
            || side.files_where(|path| paths::has_ending(path, KIN), |_| true).into_iter().cloned().collect();
        let is_unread = self.world.known.kin.get_or_init(list).iter().any(|path| side.spells(path, word));
        (!is_unread
            && self.trees.files_with(word).len() <= limits::CLASS_USERS
            && self.trees.hiding(word).is_none())
        .then(|| self.trees.spelled(word))
    }

    /// The declared classes of the values whose `getClass()` a value may be.
    fn sources<'t>(&'t self, value: Site<'t>) -> Option<Vec<Site<'t>>> {
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        let (mut sources, mut has_met_a_parameter) = (Vec::new(), false);
        while let Some(value) = pending.pop() {
            (seen.len() < limits::CLASS_VALUES).then_some(())?;
            if !seen.insert((value.bookmark(), value.kind())) {
                continue;
            }
            if value.is(kind::method_invocation) && called_name(value) == "getClass" {
                let own = self.type_of(value).and_then(|it| match it {
                    Type::Outside(_, arguments) => arguments.first()?.as_ref()?.site(),
                    _ => None,
                });
                // A lambda's class is named after the class that has it.
                sources.push(own.filter(|class| !class.is(kind::interface_declaration))?);
            } else {
                let givers = self.givers(value)?;
                if is_a_parameter(value) && !std::mem::replace(&mut has_met_a_parameter, true) {
                    pending.extend(self.passed_by_reflection());
                }
                pending.extend(givers);
            }
        }
        Some(sources)
    }

    /// The name in a declaration stands for all that is stored there, or returned.
    fn givers<'t>(&'t self, value: Site<'t>) -> Givers<'t> {
        let parts = |names: &[&str]| names.iter().map(|name| value.field(name)).collect();
        match value.kind() {
            kind::class_literal | kind::null_literal => Some(Vec::new()),
            kind::parenthesized_expression => Some(value.parts().collect()),
            kind::cast_expression => parts(&[field::value]),
            kind::assignment_expression => parts(&[field::right]),
            kind::ternary_expression => parts(&[field::consequence, field::alternative]),
            kind::method_invocation if is_among("asSubclass getSuperclass", &called_name(value)) => {
                let is_a_class = self.receiver(value).is_some_and(|it| it.is(CLASS));
                parts(&[field::object]).filter(|_| is_a_class)
            }
            kind::method_invocation => self.results_of(value),
            kind::identifier if value.origin() == Some(value) => self.stored_in_a_local(value),
            kind::identifier if value.local().is_some() => {
                let origin = value.origin()?;
                // A class within its scope may inherit a field that hides it.
                let mut between = classes_around(value).take_while(|class| !class.contains(origin.node));
                let hides_it = |class: Site<'t>| {
                    let ancestry = self.ancestry(&Type::class(class));
                    !self.members(&ancestry, &value.text(), Namespace::Value).is_empty()
                };
                (!between.any(hides_it)).then(|| vec![origin])
            }
            kind::identifier | kind::field_access if self.type_of(value)?.is(CLASS) => {
                self.stored_in_fields(&value.field(field::field).unwrap_or(value).text())
            }
            _ => None,
        }
    }

    fn stored_in_a_local<'t>(&'t self, name: Site<'t>) -> Givers<'t> {
        let (declaration, word) = (declaration_of(name)?, name.text());
        let scope =
            name.enclosing(&[kind::class_body, kind::method_declaration, "interface_body", "enum_body"])?;
        let uses: Vec<_> = scope.spelled(&word).into_iter().filter(|it| it.origin() == Some(name)).collect();
        let is_only_looped_over = |used: &Site| {
            *used == name || (used.role() == field::value && used.is_in(kind::enhanced_for_statement))
        };
        let first = match declaration.kind() {
            kind::local_variable_declaration => Vec::new(),
            kind::enhanced_for_statement => vec![declaration.field(field::value)?],
            kind::formal_parameter => self.arguments_for(declaration)?,
            kind::spread_parameter if uses.iter().all(is_only_looped_over) => {
                self.arguments_for(declaration)?
            }
            _ => return None,
        };
        Some(uses.into_iter().filter_map(assigned_at).chain(first).collect())
    }

    fn stored_in_fields(&self, word: &str) -> Givers<'_> {
        let uses = self.uses_of(word).filter(|_| !self.may_be_reflected(word))?;
        let declared = uses.iter().filter(|it| kind_declared_by(**it) == Some(Kind::Field));
        let is_plain = |name: &Site| {
            declaration_of(*name).is_some_and(|it| !it.is(kind::formal_parameter) && !is_for_a_framework(it))
                && holder(*name).is_some_and(|class| !is_for_a_framework(class))
        };
        declared.into_iter().all(is_plain).then_some(())?;
        let is_a_field =
            |used: &Site| used.local().is_none() || used.origin().is_some_and(is_in_a_local_class);
        Some(uses.into_iter().filter(is_a_field).filter_map(assigned_at).collect())
    }

    /// Whether a string has the name of a member.
    fn may_be_reflected(&self, word: &str) -> bool {
        let quoted = format!("\"{word}\"");
        let has_it =
            |path: &TreePath| self.world.side.bytes(path).is_none_or(|text| text.contains_str(&quoted));
        self.trees.files_with(word).iter().any(has_it)
    }

    /// What the methods of the tree may return to a call.
    fn results_of<'t>(&'t self, call: Site<'t>) -> Givers<'t> {
        let Callee::Methods(named) = self.callee(call)? else { return None };
        let is_kin = |other: &Site<'t>| {
            kind_declared_by(*other) == Some(Kind::Method)
                && named.iter().any(|(method, _)| self.go_together(*method, *other))
        };
        let mut results = Vec::new();
        let uses = self.uses_of(&called_name(call))?;
        // A record's component is a method that no text shows.
        let is_a_component =
            |name: &Site| kind_declared_by(*name) == Some(Kind::Field) && is_a_parameter(*name);
        (!uses.iter().any(is_a_component)).then_some(())?;
        for name in uses.into_iter().filter(is_kin) {
            let (method, owner) = (name.parent()?, holder(name)?);
            let is_its_own = |returns: &Site| {
                returns.is(kind::return_statement)
                    && returns.enclosing(&[kind::method_declaration, kind::lambda_expression]) == Some(method)
            };
            match method.field(field::body) {
                Some(body) => results.extend(body.descendants().filter(is_its_own).flat_map(Site::parts)),
                // An annotation can hold only literals.
                None if method.is(kind::annotation_type_element_declaration) => {}
                None => self.has_only_written_heirs(owner).then_some(())?,
            }
        }
        Some(results)
    }

    /// Whether no lambda, proxy or generated class can implement the type.
    fn has_only_written_heirs<'t>(&'t self, class: Site<'t>) -> bool {
        let methods = names_in(class, Namespace::Method).into_iter().filter_map(Site::parent);
        methods.filter(|method| method.field(field::body).is_none()).count() > 1
            && self.descendants(class).len() > 1
            && self.descendants(class).into_iter().all(|heir| !is_for_a_framework(heir))
            && !self.is_a_literal_anywhere(class)
    }

    /// What calls give to a parameter.
    fn arguments_for<'t>(&'t self, parameter: Site<'t>) -> Givers<'t> {
        let method = parameter.parent()?.parent().filter(|it| !is_for_a_framework(*it))?;
        let name = method.field(field::name)?;
        let place = parameters_of(name).iter().position(|it| *it == parameter)?;
        let calls = match method.kind() {
            kind::method_declaration => self.calls_of_a_method(name)?,
            kind::constructor_declaration => self.calls_of_a_constructor(holder(name)?)?,
            _ => return None,
        };
        let count = if parameter.is(kind::spread_parameter) { usize::MAX } else { 1 };
        let fitting = calls.into_iter().filter(|call| takes(name, arguments_of(*call).count()));
        let given = fitting.flat_map(|call| arguments_of(call).skip(place).take(count));
        // The others go to an overload, or are not known to be classes.
        let is_for_a_class =
            self.type_of_parameter(name, place, &Type::Primitive).is_some_and(|it| match it {
                Type::Array(element) => element.is_some_and(|element| element.is(CLASS)),
                own => own.is(CLASS),
            });
        let may_fit = |value: &Site<'t>| match self.type_of(*value) {
            Some(Type::Primitive | Type::Class(..)) => !is_for_a_class,
            Some(Type::Outside(own, _)) => !is_for_a_class || *own == *CLASS || own.contains("()"),
            _ => true,
        };
        Some(given.filter(may_fit).collect())
    }

    /// The classes that reflection passes, to whichever method it has found.
    fn passed_by_reflection<'t>(&'t self) -> Vec<Site<'t>> {
        let names = ["invoke", "invokeExact", "invokeWithArguments", "newInstance"].into_iter();
        let calls = names.flat_map(|word| self.trees.spelled(word)).filter_map(Site::parent);
        let is_a_class = |value: &Site<'t>| {
            ![field::name, field::object].contains(&value.role())
                && self.type_of(*value).is_some_and(|it| it.is(CLASS))
        };
        calls
            .filter(|call| !matches!(self.callee(*call), Some(Callee::Methods(_))))
            .flat_map(|call| call.field(field::arguments).into_iter().flat_map(Site::descendants))
            .filter(is_a_class)
            .collect()
    }

    fn calls_of_a_method<'t>(&'t self, name: Site<'t>) -> Givers<'t> {
        (self.foreign_kin(name, true).is_none() && !self.may_be_reflected(&name.text())).then_some(())?;
        let may_be_its = |call: &Site<'t>| match self.callee(*call) {
            Some(Callee::Methods(methods)) => methods.iter().any(|(other, _)| self.go_together(name, *other)),
            Some(Callee::Outside(owner, _)) => owner.contains("()") || !owner.starts_with("java."),
            None => true,
        };
        let uses: Vec<_> = self
            .uses_of(&name.text())?
            .into_iter()
            .filter(|it| it.position() > 0 || it.role() == field::name)
            .collect();
        (!uses.iter().any(|used| used.is_in(kind::method_reference))).then_some(())?;
        let calls = uses.into_iter().filter(|used| used.role() == field::name).filter_map(Site::parent);
        Some(calls.filter(|call| call.is(kind::method_invocation)).filter(may_be_its).collect())
    }

    /// Reflection needs the class itself, and a library has only those that extend its own or that it is shown.
    fn calls_of_a_constructor<'t>(&'t self, class: Site<'t>) -> Givers<'t> {
        let ancestry = self.ancestry(&Type::class(class));
        let is_a_librarys =
            |base: &Type| matches!(base, Type::Outside(name, _) if !name.starts_with("java."));
        let is_kept = class.is(kind::class_declaration)
            && ancestry.is_complete
            && !ancestry.types.iter().any(is_a_librarys)
            && !is_for_a_framework(class)
            && !self.is_a_literal_anywhere(class);
        let uses = self.uses_of(&class.field(field::name)?.text()).filter(|_| is_kept)?;
        let makers = uses.into_iter().filter_map(|used| {
            let is_the_type = |it: &Site| it.kind().contains("type") || it.is(kind::field_access);
            used.lineage().skip(1).find(|outer| !is_the_type(outer))
        });
        let makers: Vec<_> = makers.collect();
        let is_a_factory = |it: &Site| it.is(kind::method_reference) && it.bytes().ends_with(b"new");
        (!makers.iter().any(is_a_factory)).then_some(())?;
        let chained = self.descendants(class).into_iter().flat_map(Site::descendants);
        let chained = chained.filter(|it| it.is(kind::explicit_constructor_invocation));
        Some(makers.into_iter().filter(|it| it.is(kind::object_creation_expression)).chain(chained).collect())
    }
}

/// The fields of a local or anonymous class are locals of the member that has it.
fn is_in_a_local_class(declared: Site) -> bool {
    declaration_of(declared).is_some_and(|it| it.is(kind::field_declaration))
}
