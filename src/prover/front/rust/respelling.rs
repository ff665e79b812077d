//! What rustfmt respells: doubled brackets, and the semicolon after a jump that ends a block.

use crate::prover::front::format::{self, Part, dissolve};
use crate::prover::model::{Piece, Written};

pub fn pieces(code: Written) -> Vec<Piece> {
    format::pieces(code, rewrite)
}

fn rewrite(code: Written, node: &Part, parts: Vec<Part>) -> Vec<Part> {
    let is_a_jump = |part: &Part| matches!(part.children(), [jump, _] if part.is("EXPR_STMT") && jump.is_any(&["RETURN_EXPR", "BREAK_EXPR", "CONTINUE_EXPR"]));
    match parts.as_slice() {
        [_, inner, _] if node.is("PAREN_EXPR") && inner.is("PAREN_EXPR") => {
            parts.into_iter().nth(1).map(Part::into_children).unwrap_or_default()
        }
        [.., last, _] if node.is("STMT_LIST") && is_a_jump(last) => {
            let mut parts = parts;
            let ending = parts.split_off(parts.len() - 2);
            parts.extend(dissolve(ending, is_a_jump).into_iter().filter(|part| !part.is_leaf(code, &[";"])));
            parts
        }
        _ => parts,
    }
}
