//! An extraction takes the comments of its block along, and brings none of its own.

use bstr::ByteSlice;
use itertools::Itertools;

use super::helper::Helper;
use super::sites::Sites;
use super::tree::{Node, Tree};
use crate::prover::model::Token;
use crate::prover::project::instructions::is_instruction;

/// Its words. One that a tool reads has those of the code that it is about, too.
fn wording(tree: &Tree, comment: Token) -> Vec<&[u8]> {
    let (file, span) = (&tree.item.file, comment.span());
    let line = file.line_span(file.line_of(span.start));
    let is_alone = file.text(line.clone()).trim() == file.text(span.clone()).trim();
    let about = if is_alone {
        line.start..file.line_span(file.line_of(span.end) + 1).end
    } else {
        line.start..line.end.max(span.end)
    };
    let is_read = is_instruction(&file.text(span.clone()).to_str_lossy());
    file.text(if is_read { about } else { span }).fields().collect()
}

fn of_the_body(helper: Helper<'_>) -> impl Iterator<Item = Token> {
    let (tree, within) = (helper.definition.tree, helper.member.map_or(0..usize::MAX, Node::span));
    let is_of_the_signature = move |comment: &Token| {
        comment.span().start == tree.item.span.start
            && (tree.facts.gives_types)(tree.item.file.text(comment.span()))
    };
    tree.comments()
        .filter(move |comment| within.contains(&comment.span().start) && !is_of_the_signature(comment))
}

pub fn check_comments(sites: &Sites, [folded, flat]: [&Tree; 2]) -> bool {
    let has_its_own = |helper: Helper| {
        let is_an_example =
            helper.docstring().is_some_and(|own| own.text().contains_str(">>>") || !own.text().is_utf8());
        is_an_example
            || of_the_body(helper)
                .any(|comment| helper.literal().is_some() || comment.span().start < helper.end_of_the_head())
    };
    let is_the_callers = |comment: &Token| {
        sites
            .helpers()
            .filter_map(|helper| helper.member)
            .all(|member| !member.span().contains(&comment.span().start))
    };
    let own = folded
        .comments()
        .filter(is_the_callers)
        .map(|comment| (comment.span().start, wording(folded, comment)));
    let brought = sites.calls.iter().flat_map(|call| {
        of_the_body(call.helper)
            .map(|comment| (call.node.span().start, wording(call.helper.definition.tree, comment)))
    });
    let expected = own.chain(brought).sorted_by_key(|(offset, _)| *offset).map(|(_, words)| words);
    !sites.helpers().any(has_its_own) && expected.eq(flat.comments().map(|comment| wording(flat, comment)))
}
