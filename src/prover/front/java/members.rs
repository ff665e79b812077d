//! What kind of item a Java declaration is, and which names are local to it.

use super::outliner::{Outliner, TYPES};
use super::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Locals, Walker, child, enclosing, fields, texts};
use crate::prover::model::{Activity, Item, Kind, Name, Role};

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
const BLOCKS: [&str; 5] = [
    kind::block,
    kind::constructor_body,
    kind::for_statement,
    kind::switch_block,
    kind::try_with_resources_statement,
];

fn is_a_factory(call: Node, start: &str) -> bool {
    call.text().trim_start_matches(|c: char| c.is_lowercase() || c == '.').starts_with(start)
}

pub fn has_modifier(declaration: Node, keyword: &str) -> bool {
    child(declaration, kind::modifiers).is_some_and(|modifiers| child(modifiers, keyword).is_some())
}

fn is_found_by_annotation(declaration: Node) -> bool {
    let annotations = child(declaration, kind::modifiers).into_iter().flat_map(Node::children);
    annotations
        .filter_map(|annotation| annotation.field(field::name))
        .any(|name| !INERT_ANNOTATIONS.contains(&&*name.text()))
}

/// What a member declares inside itself, and the type parameters around it.
pub fn locals_of(member: Node) -> Locals {
    let mut locals = Locals::default();
    let outer = member
        .ancestors()
        .flat_map(Node::children)
        .filter(|part| part.role() == "type_parameters")
        .flat_map(Node::children);
    let is_type = TYPES.contains(&member.kind());
    let own =
        member.children().filter(|part| !is_type || part.role() != field::body).flat_map(Node::descendants);
    for node in own.chain(outer) {
        let named = || node.field(field::name).into_iter().collect();
        let rest_of_block = || enclosing(node, &BLOCKS).map(|block| node.start()..block.end());
        let (names, scope): (Vec<Node>, _) = match node.kind() {
            kind::type_parameter => (
                child(node, kind::type_identifier).into_iter().collect(),
                node.ancestors().nth(1).map(Node::span),
            ),
            kind::formal_parameter => (named(), node.ancestors().nth(1).map(Node::span)),
            kind::spread_parameter => (
                child(node, kind::variable_declarator)
                    .and_then(|part| part.field(field::name))
                    .into_iter()
                    .collect(),
                node.ancestors().nth(1).map(Node::span),
            ),
            kind::catch_formal_parameter => (named(), enclosing(node, &[kind::catch_clause]).map(Node::span)),
            kind::enhanced_for_statement => (named(), node.field(field::body).map(Node::span)),
            kind::resource | kind::instanceof_expression | kind::class_declaration => {
                (named(), rest_of_block())
            }
            kind::local_variable_declaration => (
                fields(node, field::declarator).filter_map(|part| part.field(field::name)).collect(),
                rest_of_block(),
            ),
            kind::lambda_expression => {
                let parameters = node
                    .field(field::parameters)
                    .filter(|list| list.is(kind::identifier) || list.is(kind::inferred_parameters));
                (
                    parameters
                        .into_iter()
                        .flat_map(Node::descendants)
                        .filter(|name| name.is(kind::identifier))
                        .collect(),
                    Some(node.span()),
                )
            }
            _ => continue,
        };
        scope.inspect(|scope| names.iter().for_each(|name| locals.declare(*name, scope.clone())));
    }
    locals
}

/// The last name of each parameter's type, and a comma after each.
pub fn signature_of(declaration: Node) -> String {
    let of_type = |parameter: Node| {
        let parts = Outliner::parts(parameter)
            .find(|part| !part.is(kind::modifiers))
            .into_iter()
            .flat_map(Node::descendants);
        let name = parts.filter(|part| part.is_leaf() && part.text().starts_with(char::is_alphabetic)).last();
        format!("{},", name.map(Node::text).unwrap_or_default())
    };
    declaration.field(field::parameters).into_iter().flat_map(Outliner::parts).map(of_type).collect()
}

pub fn describe(declaration: Node) -> Item {
    let in_interface =
        declaration.ancestors().nth(1).is_some_and(|outer| outer.is(kind::interface_declaration));
    let is_static = has_modifier(declaration, "static");
    let name = declaration.field(field::name).map(Node::text).unwrap_or_default();
    let item = |stands_alone: bool, kind: Kind, name: String| Item {
        role: if stands_alone { Role::Standalone } else { Role::Definition },
        kind,
        binds: vec![name.into()],
        ..Item::default()
    };
    match declaration.kind() {
        kind if TYPES.contains(&kind) => {
            let is_inner = kind == kind::class_declaration
                && !is_static
                && !in_interface
                && declaration.ancestors().nth(1).is_some();
            let has_supertypes = declaration.children().any(|part| {
                matches!(part.kind(), kind::superclass | kind::super_interfaces | kind::extends_interfaces)
            });
            let has_annotation = child(declaration, kind::modifiers)
                .is_some_and(|modifiers| modifiers.children().any(|part| part.is_named()));
            Item {
                is_plain_container: kind == kind::class_declaration && !has_supertypes && !has_annotation,
                ..item(!is_inner, Kind::Type, name.into_owned())
            }
        }
        // It would lock another class.
        kind::method_declaration => item(
            is_static
                && !has_modifier(declaration, "synchronized")
                && !has_modifier(declaration, "native")
                && name != "main"
                && !is_found_by_annotation(declaration),
            Kind::Method,
            format!("{name}()"),
        ),
        kind::constructor_declaration | kind::compact_constructor_declaration => {
            let is_boilerplate =
                declaration.text().split_whitespace().collect::<String>() == format!("private{name}(){{}}");
            Item { role: Role::Definition, kind: Kind::Constructor, is_boilerplate, ..Item::default() }
        }
        kind::field_declaration | kind::constant_declaration => {
            let binds = texts(
                &fields(declaration, field::declarator)
                    .filter_map(|part| part.field(field::name))
                    .collect::<Vec<_>>(),
            );
            let calls = declaration.descendants().any(|part| {
                matches!(
                    part.kind(),
                    kind::method_invocation
                        | kind::object_creation_expression
                        | kind::update_expression
                        | kind::assignment_expression
                ) && !FACTORIES.iter().any(|start| is_a_factory(part, start))
            });
            let values =
                || fields(declaration, field::declarator).filter_map(|part| part.field(field::value));
            let is_a_variable = |name: Node| {
                name.is(kind::identifier)
                    && name.text().starts_with(char::is_lowercase)
                    && name.role() != field::name
                    && !name.ancestors().any(|outer| outer.role() == field::object)
            };
            let reads = values().flat_map(Node::descendants).any(is_a_variable)
                && !values().any(|value| value.is(kind::lambda_expression));
            let is_built = values().flat_map(Node::descendants).any(|part| {
                matches!(
                    part.kind(),
                    kind::array_initializer | kind::method_invocation | kind::lambda_expression
                )
            });
            let is_constant = (in_interface && !calls)
                || (is_static
                    && has_modifier(declaration, "final")
                    && !calls
                    && !reads
                    && fields(declaration, field::declarator).all(|part| part.field(field::value).is_some()));
            // Any other field is set when its class is, in order, so it stays there.
            let role = if is_constant && !binds.iter().any(|name| name == "serialVersionUID") {
                Role::Standalone
            } else {
                Role::Field
            };
            Item {
                role,
                kind: Kind::Field,
                binds: binds.into_iter().map(Name::from).collect(),
                is_variable: !is_constant,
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
        kind::enum_constant => Item {
            role: Role::Field,
            kind: Kind::EnumConstant,
            binds: vec![name.into_owned().into()],
            ..Item::default()
        },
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
