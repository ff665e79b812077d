//! The names that are local to a Go declaration, and the scope of each.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{child, enclosing, fields};
use crate::prover::front::writer::Writer;
use crate::prover::model::{Kind, Name, Namespace, Span, SymbolId};

pub const BLOCKS: [&str; 9] = [
    kind::block,
    kind::if_statement,
    kind::for_statement,
    kind::expression_switch_statement,
    kind::type_switch_statement,
    kind::expression_case,
    kind::type_case,
    kind::default_case,
    kind::communication_case,
];
pub const FUNCTIONS: [&str; 3] = [kind::function_declaration, kind::method_declaration, kind::func_literal];

/// What a scope, being one stretch of text, cannot say.
#[derive(Default)]
pub struct Locals<'a> {
    /// The variable of each type switch, which the types of its cases do not see.
    switches: FxHashMap<SymbolId, Node<'a>>,
}

/// The names that `node` declares, what they are, and their scope.
fn declared_by<'a>(node: Node<'a>, declaration: Node<'a>) -> Option<(Vec<Node<'a>>, Kind, Span)> {
    let from = |start: usize| enclosing(node, &BLOCKS).map(|block| start..block.end());
    let listed = |field: &str| {
        node.field(field)
            .into_iter()
            .flat_map(Node::children)
            .filter(|name| name.is_named() && name.is_leaf() && !name.is(kind::comment))
            .collect()
    };
    let named = || fields(node, field::name).collect();
    Some(match node.kind() {
        kind::parameter_declaration | kind::variadic_parameter_declaration => {
            let owner = node.ancestors().nth(1).filter(|owner| FUNCTIONS.contains(&owner.kind()));
            let body = owner.and_then(|owner| owner.field(field::body));
            (named(), Kind::Parameter, body.map_or(node.end()..node.end(), Node::span))
        }
        kind::type_parameter_declaration => {
            (named(), Kind::TypeParameter, node.parent()?.start()..node.ancestors().nth(1)?.end())
        }
        kind::type_arguments
            if declaration.field(field::receiver).is_some_and(|receiver| receiver.contains(node)) =>
        {
            let names = node.descendants().filter(|name| name.is(kind::type_identifier));
            (names.collect(), Kind::TypeParameter, node.end()..declaration.end())
        }
        kind::short_var_declaration => (listed(field::left), Kind::Variable, from(node.end())?),
        kind::range_clause | kind::receive_statement if child(node, ":=").is_some() => {
            (listed(field::left), Kind::Variable, from(node.end())?)
        }
        kind::type_switch_statement => {
            (listed(field::alias), Kind::Variable, node.field(field::value)?.end()..node.end())
        }
        kind::var_spec => (named(), Kind::Variable, from(node.end())?),
        kind::const_spec => (named(), Kind::Constant, from(node.end())?),
        kind::type_spec | kind::type_alias => (named(), Kind::Type, from(node.start())?),
        kind::labeled_statement => (
            fields(node, field::label).collect(),
            Kind::Label,
            enclosing(node, &FUNCTIONS)?.field(field::body)?.span(),
        ),
        _ => return None,
    })
}

impl<'a> Locals<'a> {
    pub fn declare(declaration: Node<'a>, writer: &mut Writer) -> Self {
        let (mut locals, mut taken) = (Self::default(), FxHashSet::default());
        for node in declaration.descendants() {
            let Some((names, what, scope)) = declared_by(node, declaration) else { continue };
            let is_a_switch = node.is(kind::type_switch_statement);
            // A function's parameters are in the block of its body.
            let block = if what == Kind::Parameter {
                Some(scope.clone())
            } else {
                enclosing(node, &BLOCKS).map(Node::span)
            };
            for name in names.into_iter().filter(|name| name.bytes() != b"_") {
                let is_new =
                    what == Kind::Label || is_a_switch || taken.insert((block.clone(), name.bytes()));
                // `:=` assigns to a variable that its block already has.
                if is_new || !node.is(kind::short_var_declaration) {
                    let namespace = if what == Kind::Label { Namespace::Label } else { Namespace::Any };
                    let id =
                        writer.declare(Name::new(name.text(), namespace), what, name.start(), scope.clone());
                    locals.switches.extend(is_a_switch.then_some((id, node)));
                }
            }
        }
        locals
    }

    pub fn lookup(&self, name: Node, writer: &Writer) -> Option<SymbolId> {
        let (word, mut offset) = (name.text(), name.start());
        let namespace = if name.is(kind::label_name) { Namespace::Label } else { Namespace::Any };
        loop {
            let id = writer.local(&word, namespace, offset)?;
            let Some(switch) = self.switches.get(&id) else { return Some(id) };
            let is_a_case_type = |part: Node| {
                part.role() == field::of_type
                    && part
                        .parent()
                        .is_some_and(|case| case.is(kind::type_case) && case.parent() == Some(*switch))
            };
            if !is_a_case_type(name) && !name.ancestors().any(is_a_case_type) {
                return Some(id);
            }
            offset = switch.field(field::value)?.start();
        }
    }
}
