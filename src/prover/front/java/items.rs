//! What kind of item a Java declaration is.

use super::grammar::{TYPES, field, has_modifier, is_in_an_interface, kind, parts, supertypes};
use super::handling::runs_with_its_class;
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{child, fields};
use crate::prover::model::{Access, Activity, Item, Kind, Name, Namespace, Role, Visibility};

pub const ACCESS: [(&str, Access); 3] =
    [("private", Access::Private), ("protected", Access::Protected), ("public", Access::Public)];
/// Calls that only build a value.
const FACTORIES: [&str; 8] = [
    "Pattern.compile(",
    "List.of(",
    "Set.of(",
    "Map.of(",
    "Duration.of",
    "Charset.forName(",
    "TimeUnit.",
    "BigInteger.valueOf(",
];
/// Annotations that mean the same in any class.
const INERT_ANNOTATIONS: [&str; 8] = [
    "Deprecated",
    "SuppressWarnings",
    "SafeVarargs",
    "VisibleForTesting",
    "Nullable",
    "NonNull",
    "NotNull",
    "CanIgnoreReturnValue",
];

fn is_a_factory(call: Node, start: &str) -> bool {
    call.text().trim_start_matches(|c: char| c.is_lowercase() || c == '.').starts_with(start)
}

fn is_found_by_annotation(declaration: Node) -> bool {
    let annotations = child(declaration, kind::modifiers).into_iter().flat_map(Node::children);
    annotations
        .filter_map(|annotation| annotation.field(field::name))
        .any(|name| !INERT_ANNOTATIONS.contains(&&*name.text()))
}

/// The last name of each parameter's type, and a comma after each.
fn signature_of(declaration: Node) -> String {
    let of_type = |parameter: Node| {
        let parts =
            parts(parameter).find(|part| !part.is(kind::modifiers)).into_iter().flat_map(Node::descendants);
        let name = parts.filter(|part| part.is_leaf() && part.text().starts_with(char::is_alphabetic)).last();
        format!("{},", name.map(Node::text).unwrap_or_default())
    };
    declaration.field(field::parameters).into_iter().flat_map(parts).map(of_type).collect()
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
    let offset = declaration.start();
    names
        .into_iter()
        .map(|name| Visibility { name, access, text: text.to_owned(), offset, is_inline: false })
        .collect()
}

pub fn describe(declaration: Node) -> Item {
    let item = classify(declaration);
    let is_hoisted = !item.is_variable && item.kind != Kind::Initialiser;
    Item {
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
            let is_inner = is_a_class
                && !is_static
                && !is_in_an_interface(declaration)
                && declaration.ancestors().nth(1).is_some();
            let has_annotation = child(declaration, kind::modifiers)
                .is_some_and(|modifiers| modifiers.children().any(|part| part.is_named()));
            Item {
                is_plain_container: is_a_class && supertypes(declaration).is_empty() && !has_annotation,
                ..item(!is_inner, Kind::Type, Namespace::Type)
            }
        }
        kind::method_declaration => {
            // It would lock another class, link to another symbol, or no longer be found.
            let is_tied = has_modifier(declaration, "synchronized")
                || has_modifier(declaration, "native")
                || name == "main"
                || is_found_by_annotation(declaration);
            item(is_static && !is_tied, Kind::Method, Namespace::Method)
        }
        kind::constructor_declaration | kind::compact_constructor_declaration => {
            let is_boilerplate =
                declaration.text().split_whitespace().collect::<String>() == format!("private{name}(){{}}");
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
    let calls = declaration.descendants().any(|part| {
        matches!(
            part.kind(),
            kind::method_invocation
                | kind::object_creation_expression
                | kind::update_expression
                | kind::assignment_expression
        ) && !FACTORIES.iter().any(|start| is_a_factory(part, start))
    });
    let values = || declarators().filter_map(|part| part.field(field::value));
    let is_a_variable = |name: Node| {
        name.is(kind::identifier)
            && name.text().starts_with(char::is_lowercase)
            && name.role() != field::name
            && !name.ancestors().any(|outer| outer.role() == field::object)
    };
    let reads = values().flat_map(Node::descendants).any(is_a_variable)
        && !values().any(|value| value.is(kind::lambda_expression));
    let is_built = values().flat_map(Node::descendants).any(|part| {
        matches!(part.kind(), kind::array_initializer | kind::method_invocation | kind::lambda_expression)
    });
    let is_constant = (is_in_an_interface(declaration) && !calls)
        || (has_modifier(declaration, "static")
            && has_modifier(declaration, "final")
            && !calls
            && !reads
            && declarators().all(|part| part.field(field::value).is_some()));
    // Any other field is set when its class is, in order, so it stays there.
    let role = if is_constant && !binds.iter().any(|name| name.word == "serialVersionUID") {
        Role::Standalone
    } else {
        Role::Field
    };
    Item {
        role,
        kind: Kind::Field,
        binds,
        is_variable: !is_inlined(declaration),
        activity: if calls {
            Activity::Computes
        } else if is_built {
            Activity::Reads
        } else {
            Activity::Inert
        },
        ..Item::default()
    }
}
