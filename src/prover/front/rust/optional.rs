//! The tokens that rustfmt adds or drops when it reflows a line.

use ra_ap_parser::{SyntaxKind as K, T};

use super::syntax::Node;

/// Whether a comma at the end of the node's list means nothing.
pub fn ignores_a_last_comma(list: Node) -> bool {
    match list.kind() {
        K::TUPLE_EXPR | K::TUPLE_TYPE | K::TUPLE_PAT => {
            list.parts().filter(|part| !part.is(K::ATTR)).nth(1).is_some()
        }
        kind => matches!(
            kind,
            K::ARG_LIST
                | K::ARRAY_EXPR
                | K::GENERIC_ARG_LIST
                | K::GENERIC_PARAM_LIST
                | K::MATCH_ARM
                | K::PARAM_LIST
                | K::PARENTHESIZED_ARG_LIST
                | K::RECORD_EXPR_FIELD_LIST
                | K::RECORD_FIELD_LIST
                | K::RECORD_PAT_FIELD_LIST
                | K::SLICE_PAT
                | K::TUPLE_FIELD_LIST
                | K::TUPLE_STRUCT_PAT
                | K::VARIANT_LIST
                | K::WHERE_CLAUSE
        ),
    }
}

/// The one thing in the braces that rustfmt puts around an arm or a closure's body that does not fit its line.
pub fn wrapped(block: Node) -> Option<Node> {
    let outer = block.parent()?;
    let is_a_value =
        outer.is(K::MATCH_ARM) || (outer.is(K::CLOSURE_EXPR) && outer.child(K::RET_TYPE).is_none());
    let list = block.children().next().filter(|first| is_a_value && first.is(K::STMT_LIST))?;
    let mut inside = list.children().skip(1);
    let (value, brace) = inside.next().zip(inside.next())?;
    brace.is(T!['}']).then_some(value)
}

/// Whether it is `return`, `break` or `continue` with a semicolon.
pub fn is_a_jump(statement: Node) -> bool {
    let jumps = |first: Node| matches!(first.kind(), K::RETURN_EXPR | K::BREAK_EXPR | K::CONTINUE_EXPR);
    statement.is(K::EXPR_STMT)
        && statement.child(T![;]).is_some()
        && statement.parts().next().is_some_and(jumps)
}
