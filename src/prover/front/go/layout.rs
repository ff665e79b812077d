//! Where the line breaks of Go code mean something that its syntax tree does not show.

use bstr::ByteSlice;
use itertools::Itertools;

use super::grammar::kind;
use crate::prover::front::syntax::Node;
use crate::prover::words::is_among;

/// The nodes whose parts end with their lines.
const SEQUENCES: &str = "block communication_case const_declaration default_case expression_case \
    expression_switch_statement field_declaration_list interface_type select_statement statement_list type_case \
    type_declaration type_switch_statement var_declaration var_spec_list";

/// Whether Go puts a semicolon after the node if a line ends there.
fn ends_a_statement(node: Node) -> bool {
    match node.bytes() {
        [.., b')' | b']' | b'}' | b'"' | b'\'' | b'`'] | [.., b'+', b'+'] | [.., b'-', b'-'] => true,
        [.., last] if last.is_ascii_whitespace() => false,
        _ if !node.is_named() => is_among("break continue fallthrough return", node.kind()),
        text => !text.ends_with(b":") && !text.ends_with(b";") && !text.ends_with(b"..."),
    }
}

/// The text between two parts of a node.
fn between<'a>(outer: Node<'a>, one: Node, other: Node) -> &'a [u8] {
    outer.bytes().get(one.end() - outer.start()..other.start() - outer.start()).unwrap_or_default()
}

/// The kind of each node that Go cuts with a semicolon, which the parser lets pass.
pub fn cut_nodes(declaration: Node<'_>) -> impl Iterator<Item = &str> {
    let is_cut = |outer: &Node| {
        let parts =
            outer.children().filter(|part| !part.is(kind::comment) && !part.bytes().trim_ascii().is_empty());
        parts.tuple_windows().any(|(one, other)| {
            between(*outer, one, other).contains(&b'\n')
                && ends_a_statement(one)
                && (is_among("{ : ,", other.kind()) || !is_among(SEQUENCES, outer.kind()))
        })
    };
    declaration.descendants().filter(is_cut).map(Node::kind)
}

/// For each comment of an example with an output, whether it starts a group. Only the last group is that output.
pub fn comment_groups(declaration: Node) -> Option<Vec<bool>> {
    let text = declaration.bytes();
    (text.starts_with(b"func Example") && text.contains_str("utput:")).then(|| {
        let comments = declaration.descendants().filter(|part| part.is(kind::comment));
        let is_apart = |(one, other)| between(declaration, one, other).find_iter("\n").nth(1).is_some();
        comments.tuple_windows().map(is_apart).collect()
    })
}
