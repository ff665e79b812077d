//! What code does with a `Class`, or with what holds some. Each use shows the name, but for those that are known not to.

use super::fates::{PRINTERS, is_printed, is_standard};
use super::kinship::holder;
use super::state::JavaRenaming;
use super::types::{Type, names_in};
use super::values::{CLASS, Callee, arguments_of, called_name};
use crate::prover::front::java::complaints::{is_no_data, prepares_an_exception};
use crate::prover::front::java::grammar::{field, kind};
use crate::prover::front::trees::Site;
use crate::prover::model::Namespace;
use crate::prover::words::is_among;

/// The methods of a `Class` or a `Type` that tell its package.
pub const TELLERS: &str = "describeConstable descriptorString getCanonicalName getName getPackage getPackageName \
    getTypeName toGenericString toString";
/// The methods from outside that only compare a class, or find something by it.
const FINDERS: &str = "allOf arraycopy asSubclass contains containsKey equals findVarHandle get getAnnotation \
    getAnnotationsByType getConstructor getDeclaredAnnotation getDeclaredConstructor getDeclaredMethod getLog getLogger \
    getMethod getOrDefault hash hashCode isAnnotationPresent isAssignableFrom isInstanceOf thenThrow load newInstance newProxyInstance newUpdater \
    noneOf remove unwrap";
/// These give back what they get, or a collection of it.
const WRAPPERS: &str = "asList checkNotNull copyOf of ofNullable requireNonNull singleton singletonList unmodifiableCollection \
    unmodifiableList unmodifiableMap unmodifiableSet";
/// These give what a collection had.
const REPLACERS: &str = "put putIfAbsent remove";
/// The methods of a collection that fill it, empty it or count it.
const FILLERS: &str = "add addAll clear contains containsKey isEmpty put putAll putIfAbsent remove size";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Harmless,
    /// By something whose type says that it has a `Class`, so that its uses are judged too.
    Kept,
    Shown,
}

fn shown_if(is_shown: bool) -> Usage {
    if is_shown { Usage::Shown } else { Usage::Harmless }
}

fn is_a_class(own: &Type) -> bool {
    let is_a_type = |name: &str| name.starts_with("java.lang.reflect.") && name.ends_with("Type");
    matches!(own, Type::Outside(name, _) if **name == *CLASS || is_a_type(name))
}

/// The tree's own generic classes may do anything with their values.
pub fn has_a_class(own: &Type) -> bool {
    match own {
        Type::Array(element) => element.as_deref().is_some_and(has_a_class),
        Type::Outside(_, arguments) => is_a_class(own) || arguments.iter().flatten().any(has_a_class),
        Type::Class(..) | Type::Primitive => false,
    }
}

/// Whether it is only logged or thrown.
pub fn is_a_complaint(value: Site) -> bool {
    let is_whole =
        |outer: &Site| outer.kind().ends_with("statement") || outer.kind().ends_with("declaration");
    let (source, start) = (&value.file().source, value.lineage().find(is_whole).map_or(0, |it| it.start()));
    is_no_data(source.get(start..value.start()).unwrap_or_default())
        || prepares_an_exception(value.path(), source, value.start())
}

/// Whether the name that a call asks for only loads its class again, or is compared with one of the JDK's.
fn tells_nothing(request: Site) -> bool {
    let is_of_the_jdk = |text: Site| text.is(kind::string_literal) && text.bytes().starts_with(b"\"java.");
    let call = request.lineage().skip(1).find(|outer| !outer.is(kind::argument_list));
    let Some(call) = call.filter(|it| it.is(kind::method_invocation)) else { return false };
    let mut operands = call.field(field::object).into_iter().chain(arguments_of(call));
    match &*called_name(call) {
        "forName" => call.bytes().starts_with(b"Class.") && called_name(request) == "getName",
        "equals" | "startsWith" => operands.any(is_of_the_jdk),
        _ => false,
    }
}

/// The text of a method or a constructor has the name of its class, as has the name of a constructor.
fn shows_a_member(member: Site) -> bool {
    let whole = member.parent().filter(|it| it.is(kind::array_access)).unwrap_or(member);
    let is_named =
        whole.parent().is_some_and(|call| whole.role() == field::object && called_name(call) == "getName");
    is_printed(whole) || (is_named && called_name(member).contains("Constructor"))
}

/// Whether a lambda can stand for a method.
fn is_functional(method: Site) -> bool {
    let is_abstract = |name: &Site| name.parent().is_some_and(|it| it.field(field::body).is_none());
    let owner = holder(method).filter(|it| it.is(kind::interface_declaration) && is_abstract(&method));
    owner.is_some_and(|it| names_in(it, Namespace::Method).into_iter().filter(is_abstract).count() == 1)
}

impl JavaRenaming<'_> {
    pub fn holds_a_class<'t>(&'t self, value: Site<'t>) -> bool {
        self.type_of(value).is_some_and(|it| has_a_class(&it)) && self.as_a_type(value).is_none()
    }

    pub fn usage_of<'t>(&'t self, value: Site<'t>) -> Usage {
        self.known_usage_of(value).filter(|_| !value.is(kind::method_reference)).unwrap_or(Usage::Shown)
    }

    fn known_usage_of<'t>(&'t self, value: Site<'t>) -> Option<Usage> {
        let outer = value.parent()?;
        let kept_as = |target: Option<Type>| has_a_class(&target?).then_some(Usage::Kept);
        match outer.kind() {
            kind::cast_expression if self.holds_a_class(outer) => Some(Usage::Kept),
            kind::parenthesized_expression
            | kind::ternary_expression
            | kind::cast_expression
            | kind::array_access
            | kind::array_initializer
            | kind::array_creation_expression => self.known_usage_of(outer),
            kind::assignment_expression if value.role() == field::left => Some(Usage::Harmless),
            kind::binary_expression | kind::assignment_expression
                if outer.field(field::operator)?.spells("+") =>
            {
                Some(shown_if(!is_a_complaint(value)))
            }
            kind::assignment_expression => kept_as(self.type_of(outer))
                .filter(|_| outer.is_in(kind::for_statement) || self.usage_of(outer) != Usage::Shown),
            kind::variable_declarator | kind::enhanced_for_statement => {
                kept_as(self.type_of_declared(outer.field(field::name)?, None))
            }
            kind::return_statement => {
                let function = outer.enclosing(&[kind::method_declaration, kind::lambda_expression])?;
                kept_as(self.type_of_declared(function.field(field::name)?, None))
            }
            kind::method_invocation | kind::method_reference => self.usage_as_a_receiver(value, outer),
            kind::argument_list if is_a_complaint(value) => Some(Usage::Harmless),
            kind::argument_list => self.usage_as_an_argument(value, outer.parent()?),
            _ if let Some(annotation) = value.enclosing(&[kind::annotation]) => {
                let own = self.as_a_type(annotation.field(field::name)?);
                Some(shown_if(own.is_some_and(|it| it.site().is_some())))
            }
            "expression_statement" => Some(shown_if(outer.is_in("switch_rule"))),
            kind::binary_expression
            | kind::instanceof_expression
            | kind::field_access
            | kind::synchronized_statement => Some(Usage::Harmless),
            _ => None,
        }
    }

    fn usage_as_a_receiver<'t>(&'t self, value: Site<'t>, call: Site<'t>) -> Option<Usage> {
        let word = call.field(field::name).or(call.parts().last())?.text();
        let is_single = match self.type_of(value).filter(has_a_class) {
            Some(own) => is_a_class(&own),
            None => {
                says!(called_name(value).as_bytes(), "(?-u)([cC]lass|Type|^forName)$")
                    || value.is(kind::array_access)
            }
        };
        let has_a_function =
            arguments_of(call).any(|it| it.is(kind::lambda_expression) || it.is(kind::method_reference));
        let has_other_values = || match self.type_of(value) {
            Some(Type::Outside(_, arguments)) => {
                arguments.last().is_some_and(|it| !it.as_ref().is_some_and(has_a_class))
            }
            _ => false,
        };
        if is_among(TELLERS, &word) {
            Some(shown_if(!tells_nothing(call) && !is_a_complaint(value)))
        } else if is_single
            && word.starts_with("get")
            && (word.contains("Constructor") || word.contains("Method"))
        {
            Some(shown_if(shows_a_member(call) && !is_a_complaint(value)))
        } else if is_single || (is_among(FILLERS, &word) && !is_among(REPLACERS, &word)) {
            Some(Usage::Harmless)
        } else if has_a_function {
            None
        } else if (is_among("get getOrDefault getValue", &word) || is_among(REPLACERS, &word))
            && has_other_values()
        {
            Some(Usage::Harmless)
        } else {
            self.known_usage_of(call)
        }
    }

    fn usage_as_an_argument<'t>(&'t self, value: Site<'t>, call: Site<'t>) -> Option<Usage> {
        let word = called_name(call);
        let callee =
            if call.is(kind::method_invocation) { self.callee(call) } else { self.constructors(call) };
        let by_a_library = || Some(shown_if(is_among(PRINTERS, &word) || is_among(FILLERS, &word)));
        // A record shows its components.
        let keeps_it = |(name, _): &(Site<'t>, Type<'t>)| {
            !name.is_in(kind::record_declaration)
                && !is_functional(*name)
                && self
                    .type_of_parameter(*name, value.position(), &Type::Primitive)
                    .is_some_and(|it| has_a_class(&it))
        };
        match callee {
            Some(Callee::Methods(methods)) => (methods.iter().any(keeps_it)
                || is_among("equals getLog getLogger", &word))
            .then_some(Usage::Kept),
            _ if word == "getOrDefault" && value.position() > 0 => self.known_usage_of(call),
            _ if is_among(FINDERS, &word) || call.bytes().starts_with(b"Enum.valueOf(") => {
                Some(Usage::Harmless)
            }
            _ if call.field(field::object).is_some_and(|it| self.holds_a_class(it)) => Some(Usage::Kept),
            _ if is_among(WRAPPERS, &word) => self.known_usage_of(call),
            Some(Callee::Outside(owner, _)) if &*owner == "java.util.EnumMap" => Some(Usage::Harmless),
            Some(Callee::Outside(owner, _)) if owner.starts_with("java.util.") && word.is_empty() => {
                self.known_usage_of(call)
            }
            Some(Callee::Outside(owner, _)) if !is_standard(&owner) => by_a_library(),
            None if self.world.project.is_among_tests(&value.file().path) => by_a_library(),
            _ => None,
        }
    }
}
