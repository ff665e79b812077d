//! What gofmt respells: brackets and numbers.

use std::iter::successors;

use super::grammar::kind;
use crate::prover::front::format::{self, Part, dissolve, respell_numbers};
use crate::prover::model::{Piece, Written};

const BRACKETS: [&str; 2] = [kind::parenthesized_expression, kind::parenthesized_type];

pub fn pieces(code: Written) -> Vec<Piece> {
    format::pieces(code, rewrite)
}

fn rewrite(code: Written, node: &Part, mut parts: Vec<Part>) -> Vec<Part> {
    // An arrow goes with the leftmost `chan` that it can.
    let is_needed = parts.get(1).is_some_and(|inside| {
        successors(Some(inside), |part| part.children().first()).any(|part| part.is_leaf(code, &["<-"]))
    });
    parts.retain(|part| is_needed || !(node.is_any(&BRACKETS) && part.is_leaf(code, &["(", ")"])));
    respell_numbers(code, &mut parts);
    let (mut written, mut follows_parameters) = (Vec::new(), false);
    let needs_a_bare_call = node.is_any(&["defer_statement", "go_statement"]);
    for part in dissolve(parts, |part| part.is_any(&BRACKETS) && !needs_a_bare_call) {
        let is_a_result = part.is(kind::parameter_list) && follows_parameters;
        follows_parameters = part.is(kind::parameter_list);
        match part.children() {
            [_, _] if is_a_result => {}
            [_, only, _]
                if is_a_result && only.is(kind::parameter_declaration) && only.children().len() == 1 =>
            {
                written.extend(
                    part.into_children().into_iter().nth(1).into_iter().flat_map(Part::into_children),
                );
            }
            _ => written.push(part),
        }
    }
    written
}
