//! What kind of item a Java declaration is.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::Regex;

use super::annotations::{annotations, is_inert, makes_a_test};
use super::grammar::{
    COMMENTS, TYPES, field, has_modifier, is_in_an_interface, kind, members, parts, supertypes, type_path,
};
use super::handling::runs_with_its_class;
use super::jdk;
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{child, enclosing, fields};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Access, Activity, Copying, Item, Kind, Name, Namespace, Role, Signature, Visibility,
};
use crate::prover::project::java::lexer::code;
use crate::text;

pub const ACCESS: [(&str, Access); 3] =
    [("private", Access::Private), ("protected", Access::Protected), ("public", Access::Public)];
pub const LOGGER_FACTORIES: [&str; 2] = ["getLogger", "getLog"];

fn is_found_by_annotation(declaration: Node, may_be_a_test: bool) -> bool {
    annotations(declaration.bytes())
        .iter()
        .any(|it| !(is_inert(&it.name) || (may_be_a_test && it.goes_with_a_test())))
}

fn has_tests(class: Node) -> bool {
    let mut all = class.field(field::body).into_iter().flat_map(members);
    all.any(|member| {
        member.is(kind::method_declaration)
            && annotations(member.bytes()).iter().any(|it| makes_a_test(&it.name))
    })
}

/// Its code with one space between tokens.
fn spaced(declaration: Node) -> String {
    code(declaration.bytes()).map(|lexeme| lexeme.text.to_str_lossy()).join(" ")
}

/// Whether a field is a private logger that is named after its own class.
fn is_a_logger(declaration: Node) -> bool {
    static TEXT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"^private (?:static final|final static|static) \w*Log(?:ger)? \w+ = \w+ \. getLog(?:ger)? ",
            r"\( (\w+) \. class (?:\. getName \( \) )?\) ;$"
        ))
    });
    let class = enclosing(declaration, &TYPES).and_then(|class| class.field(field::name));
    declaration.bytes().contains_str("getLog")
        && !declaration.descendants().any(|part| COMMENTS.contains(&part.kind()))
        && TEXT
            .captures(&spaced(declaration))
            .and_then(|found| found.get(1))
            .zip(class)
            .is_some_and(|(named, own)| named.as_str() == own.text())
}

/// Whether an instance method can do without the class that it is in, if its names can.
fn is_self_contained(method: Node, name: &str) -> bool {
    const HOOKS: [&str; 5] = ["readObject", "readObjectNoData", "readResolve", "writeObject", "writeReplace"];
    let is_of_every_object = |word: &str| {
        jdk::members(jdk::OBJECT, word, Namespace::Method).is_some_and(|found| !found.is_empty())
    };
    let is_in_another_class =
        |part: Node| enclosing(part, &[kind::class_body]).is_some_and(|body| method.contains(body));
    let uses_its_object = |part: Node| match part.kind() {
        "this" | "super" if part.role() == field::object => !is_in_another_class(part),
        "this" => part.role() == field::field || !is_in_another_class(part),
        "super" => true,
        kind::method_invocation if part.field(field::object).is_none() => {
            let count = part.field(field::arguments).map_or(0, |list| parts(list).count());
            part.field(field::name).is_some_and(|name| match name.bytes() {
                b"equals" => count == 1,
                b"wait" => true,
                _ => count == 0 && is_of_every_object(&name.text()),
            })
        }
        _ => false,
    };
    method.ancestors().nth(1).is_some_and(|class| class.is(kind::class_declaration))
        && method.field(field::body).is_some_and(|body| !body.descendants().any(uses_its_object))
        && !is_of_every_object(name)
        && !HOOKS.contains(&name)
}

fn is_inner(declaration: Node) -> bool {
    declaration.is(kind::class_declaration)
        && !has_modifier(declaration, "static")
        && !is_in_an_interface(declaration)
        && declaration.ancestors().nth(1).is_some()
}

/// Whether a constructor only keeps a class from having instances.
fn forbids_instances(constructor: Node) -> bool {
    static TEXT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"^private \w+ \( \) \{ (throw new ",
            r"(AssertionError|IllegalAccessError|IllegalStateException|UnsupportedOperationException)",
            r#" \( ("[^"]*" )?\) ; )?\}$"#
        ))
    });
    TEXT.is_match(&spaced(constructor))
}

/// Each parameter's type without its package and arguments, and a comma after each.
fn signature_of(declaration: Node) -> Signature {
    let of_type = |parameter: Node| {
        let whole = parts(parameter).find(|part| !part.is(kind::modifiers));
        let element = whole.map(|whole| whole.field(field::element).unwrap_or(whole));
        let name =
            element.map(|element| type_path(element).last().unwrap_or(&element).text()).unwrap_or_default();
        let dimensions =
            [whole, Some(parameter)].into_iter().flatten().filter_map(|part| part.field(field::dimensions));
        let arrays = "[]".repeat(dimensions.map(|part| part.bytes().find_iter("[").count()).sum());
        format!("{name}{arrays}{}", if parameter.is(kind::spread_parameter) { "..." } else { "" })
    };
    Signature::Parameters(
        declaration.field(field::parameters).into_iter().flat_map(parts).map(of_type).collect(),
    )
}

pub fn has_a_wrong_modifier(declaration: Node) -> bool {
    let forbidden: &[&str] = match declaration.kind() {
        _ if declaration.ancestors().nth(1).is_none() => &["static", "private", "protected"],
        _ if !is_in_an_interface(declaration) => &[],
        kind::method_declaration => &["protected", "final"],
        _ => &["protected", "private"],
    };
    let keywords = child(declaration, kind::modifiers).into_iter().flat_map(Node::children);
    keywords.filter(|part| ACCESS.iter().any(|(keyword, _)| part.is(keyword))).count() > 1
        || forbidden.iter().any(|keyword| has_modifier(declaration, keyword))
}

fn visibilities(declaration: Node, item: &Item) -> Vec<Visibility> {
    let (text, access) = match ACCESS.into_iter().find(|(keyword, _)| has_modifier(declaration, keyword)) {
        Some(written) => written,
        None if is_in_an_interface(declaration) || item.kind == Kind::EnumConstant => {
            ("public without saying so", Access::Public)
        }
        None => ("package-private", Access::Package),
    };
    // A constructor goes by the name of its class.
    let unbound =
        Name::new(declaration.field(field::name).map(Node::text).unwrap_or_default(), Namespace::Type);
    let names = if item.binds.is_empty() { vec![unbound] } else { item.binds.clone() };
    let (offset, text) =
        (declaration.start(), format!("{text}{}", if is_inner(declaration) { " and inner" } else { "" }));
    names
        .into_iter()
        .map(|name| Visibility { name, access, text: text.clone(), offset, is_inline: false })
        .collect()
}

pub fn describe(declaration: Node) -> Item {
    let item = classify(declaration);
    let is_hoisted = !item.is_variable && item.kind != Kind::Initialiser;
    Item {
        needs_an_instance: item.kind == Kind::Method && !has_modifier(declaration, "static"),
        visibilities: visibilities(declaration, &item),
        signature: signature_of(declaration),
        is_hoisted,
        ..item
    }
}

fn classify(declaration: Node) -> Item {
    let is_static = has_modifier(declaration, "static");
    let name = declaration.field(field::name).map(Node::text).unwrap_or_default();
    let item = |stands_alone: bool, kind: Kind, namespace: Namespace| Item {
        role: if stands_alone { Role::Standalone } else { Role::Definition },
        kind,
        binds: vec![Name::new(&*name, namespace)],
        ..Item::default()
    };
    match declaration.kind() {
        declared if TYPES.contains(&declared) => {
            let is_a_class = declared == kind::class_declaration;
            let is_bare = supertypes(declaration).is_empty() && annotations(declaration.bytes()).is_empty();
            let file = declaration.parent().filter(|outer| outer.parent().is_none());
            let first = file.and_then(|file| file.children().find(|it| TYPES.contains(&it.kind())));
            // `java File.java` runs the first.
            let is_launched =
                first == Some(declaration) && says!(declaration.bytes(), r"(?-u)\bvoid\s+main\s*\(");
            Item {
                conditions: Vec::from_iter(is_launched.then(|| JavaFact::FirstInItsFile.into())),
                // Each test needs its class to be declared and set up as it was.
                is_plain_container: is_a_class && (is_bare || has_tests(declaration)),
                ..item(
                    !is_inner(declaration) || !is_found_by_annotation(declaration, false),
                    Kind::Type,
                    Namespace::Type,
                )
            }
        }
        kind::method_declaration => {
            // It would lock another class, link to another symbol, or no longer be found.
            let is_tied = has_modifier(declaration, "synchronized")
                || has_modifier(declaration, "native")
                || name == "main"
                || is_found_by_annotation(declaration, !is_static);
            item(
                !is_tied && (is_static || is_self_contained(declaration, &name)),
                Kind::Method,
                Namespace::Method,
            )
        }
        kind::constructor_declaration | kind::compact_constructor_declaration => {
            let is_boilerplate = forbids_instances(declaration);
            Item { role: Role::Definition, kind: Kind::Constructor, is_boilerplate, ..Item::default() }
        }
        kind::field_declaration | kind::constant_declaration => classify_field(declaration),
        kind::enum_constant => {
            Item { role: Role::Field, is_variable: true, ..item(false, Kind::EnumConstant, Namespace::Value) }
        }
        kind::annotation_type_element_declaration => {
            Item { role: Role::Field, ..item(false, Kind::Method, Namespace::Method) }
        }
        kind::static_initializer | kind::block => Item {
            role: Role::Field,
            kind: Kind::Initialiser,
            activity: Activity::Computes,
            ..Item::default()
        },
        _ => Item {
            role: Role::Field,
            kind: Kind::Declaration,
            is_pinned: declaration.ancestors().nth(1).is_none(),
            ..Item::default()
        },
    }
}

/// Whether a field is a compile-time constant, if the names in its value are.
fn is_inlined(declaration: Node) -> bool {
    let is_simple = |of_type: Node| {
        matches!(of_type.kind(), kind::integral_type | kind::floating_point_type | kind::boolean_type)
            || matches!(of_type.bytes(), b"String" | b"java.lang.String")
    };
    let is_constant = |part: Node| match part.kind() {
        kind::null_literal | kind::class_literal | kind::array_access | kind::array_initializer => false,
        kind::method_invocation | kind::instanceof_expression | kind::switch_expression => false,
        kind::object_creation_expression | kind::array_creation_expression => false,
        kind::assignment_expression | kind::update_expression => false,
        kind::identifier if part.role() == field::field => part.bytes() != b"length",
        _ => true,
    };
    let has_a_constant = |declarator: Node| {
        declarator.field(field::value).is_some_and(|value| value.descendants().all(is_constant))
    };
    runs_with_its_class(declaration)
        && (has_modifier(declaration, "final") || is_in_an_interface(declaration))
        && declaration.field(field::of_type).is_some_and(is_simple)
        && fields(declaration, field::declarator).all(has_a_constant)
}

fn classify_field(declaration: Node) -> Item {
    let declarators = || fields(declaration, field::declarator);
    let names = declarators().filter_map(|part| part.field(field::name));
    let binds: Vec<Name> = names.map(|name| Name::new(name.text(), Namespace::Value)).collect();
    let acts = declaration.descendants().any(|part| {
        matches!(
            part.kind(),
            kind::method_invocation
                | kind::object_creation_expression
                | kind::update_expression
                | kind::assignment_expression
        )
    });
    let is_final = has_modifier(declaration, "final");
    // An interface would make it final, and only its own class can set one that is final and has no value.
    let is_tied = (is_in_an_interface(declaration) && has_modifier(declaration, "static") && !is_final)
        || (is_final && declarators().any(|part| part.field(field::value).is_none()))
        || binds
            .iter()
            .any(|name| matches!(name.word.as_str(), "serialVersionUID" | "serialPersistentFields"))
        || is_found_by_annotation(declaration, false);
    let stands_alone = runs_with_its_class(declaration) && !is_tied;
    let is_a_literal = || {
        let mut values =
            declarators().filter_map(|part| part.field(field::value)).flat_map(Node::descendants);
        has_modifier(declaration, "private")
            && is_inlined(declaration)
            && !values.any(|part| part.is(kind::identifier))
    };
    Item {
        role: if stands_alone { Role::Standalone } else { Role::Field },
        kind: Kind::Field,
        binds,
        is_variable: !is_inlined(declaration),
        activity: if acts { Activity::Computes } else { Activity::Inert },
        copying: match stands_alone {
            true if is_a_logger(declaration) => Copying::PerFile,
            true if is_a_literal() => Copying::IntoNewFiles,
            _ => Copying::Never,
        },
        ..Item::default()
    }
}
