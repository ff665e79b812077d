//! What rustfmt respells: doubled brackets, the semicolon after a jump that ends a block, and the braces around one.

use crate::prover::front::format::{self, Part, dissolve};
use crate::prover::model::{Piece, Written};

pub fn pieces(code: Written) -> Vec<Piece> {
    format::pieces(code, rewrite)
}

const JUMPS: [&str; 3] = ["RETURN_EXPR", "BREAK_EXPR", "CONTINUE_EXPR"];

/// Whether it may borrow from a temporary. At the end of a block, that outlives the block's locals.
fn may_borrow(part: &Part) -> bool {
    let borrowers = [
        "BIN_EXPR",
        "FIELD_EXPR",
        "INDEX_EXPR",
        "MACRO_EXPR",
        "MATCH_EXPR",
        "METHOD_CALL_EXPR",
        "PREFIX_EXPR",
        "REF_EXPR",
    ];
    part.is_any(&borrowers) || part.children().iter().any(may_borrow)
}

/// Whether it is a block with nothing but a jump, whose semicolon has gone.
fn is_a_wrapped_jump(block: &Part) -> bool {
    let has_a_jump = |list: &Part| matches!(list.children(), [_, jump, _] if jump.is_any(&JUMPS));
    block.is("BLOCK_EXPR") && matches!(block.children(), [list] if has_a_jump(list))
}

fn rewrite(code: Written, node: &Part, parts: Vec<Part>) -> Vec<Part> {
    let is_a_jump =
        |part: &Part| matches!(part.children(), [jump, _] if part.is("EXPR_STMT") && jump.is_any(&JUMPS));
    match parts.as_slice() {
        [_, inner, _] if node.is("PAREN_EXPR") && inner.is("PAREN_EXPR") => {
            parts.into_iter().nth(1).map(Part::into_children).unwrap_or_default()
        }
        [.., last, _]
            if node.is("STMT_LIST")
                && is_a_jump(last)
                && !(may_borrow(last) && parts.iter().any(|part| part.is("LET_STMT"))) =>
        {
            let mut parts = parts;
            let ending = parts.split_off(parts.len() - 2);
            parts.extend(dissolve(ending, is_a_jump).into_iter().filter(|part| !part.is_leaf(code, &[";"])));
            parts
        }
        [.., body]
            if node.is_any(&["MATCH_ARM", "CLOSURE_EXPR"])
                && is_a_wrapped_jump(body)
                && !parts.iter().any(|part| part.is("RET_TYPE")) =>
        {
            let mut parts = parts;
            let inside = parts.pop().into_iter().flat_map(Part::into_children).flat_map(Part::into_children);
            parts.extend(inside.filter(|part| part.is_any(&JUMPS)));
            parts
        }
        _ => parts,
    }
}
