//! What prettier and its like respell: quotes, semicolons, brackets and numbers.

use crate::prover::front::format::{self, Part, content, dissolve, respell_numbers};
use crate::prover::model::{Piece, TokenKind, Written};

const BRACKETS: [&str; 2] = ["ParenthesizedExpression", "TSParenthesizedType"];
/// The tree says all that the round brackets of these do.
const WITH_OPTIONAL_BRACKETS: [&str; 4] =
    ["ParenthesizedExpression", "TSParenthesizedType", "FormalParameters", "NewExpression"];
const BLOCKS: [&str; 5] = ["BlockStatement", "FunctionBody", "SwitchCase", "StaticBlock", "TSModuleBlock"];
/// A field is not among these, since TypeScript asks for an initialiser only where it has no quotes.
const KEYED: [&str; 5] =
    ["ObjectProperty", "BindingProperty", "MethodDefinition", "TSPropertySignature", "TSEnumMember"];

pub fn pieces(code: Written) -> Vec<Piece> {
    format::pieces(code, rewrite)
}

/// A comment is written with the leaf after it, which is deeper in the tree if there are no brackets before that.
fn with_comments_first(mut part: Part) -> Vec<Part> {
    let Part::Node(_, children) = &mut part else { return vec![part] };
    let count = children.iter().take_while(|it| matches!(it.kind(), Some(TokenKind::Prose(_)))).count();
    let comments: Vec<Part> = children.drain(..count).collect();
    comments.into_iter().chain([part]).collect()
}

fn rewrite(code: Written, node: &Part, parts: Vec<Part>) -> Vec<Part> {
    let mut parts: Vec<Part> = parts.into_iter().flat_map(with_comments_first).collect();
    // After a comment, brackets may be a cast.
    let is_a_cast =
        node.is_any(&BRACKETS) && parts.iter().any(|part| matches!(part.kind(), Some(TokenKind::Prose(_))));
    let (is_a_block, has_semicolons) =
        (node.is_any(&BLOCKS) || node.piece().is_some(), node.is("ForStatement"));
    let has_optional_brackets = node.is_any(&WITH_OPTIONAL_BRACKETS) && !is_a_cast;
    parts.retain(|part| {
        !((part.is_leaf(code, &[";"]) && !has_semicolons)
            || (part.is_leaf(code, &["(", ")"]) && has_optional_brackets)
            || (part.is("EmptyStatement") && is_a_block))
    });
    // In these two, brackets decide what `this` is, and what a function is called.
    let is_assigned = node.is("AssignmentExpression") && parts.first().is_some_and(|it| it.is_any(&BRACKETS));
    if !(node.is("Decorator") || is_assigned) {
        parts = dissolve(parts, |part| part.is_any(&BRACKETS) && part.children().len() == 1);
    }
    if node.is("NumericLiteral") || node.is("BigIntLiteral") {
        respell_numbers(code, &mut parts);
        // All numbers are of one type.
        let values = parts.iter_mut().filter_map(Part::piece_mut).filter_map(|piece| piece.value.as_mut());
        values.for_each(|value| value.truncate(value.strip_suffix(b".").unwrap_or(value).len()));
    }
    let has_escapes = !node.is_any(&["JSXAttribute", "Directive"]);
    let key =
        parts.iter().position(|part| part.is_leaf(code, &["[", ":", "="]) || matches!(part, Part::Node(..)));
    let key = key.filter(|_| node.is_any(&KEYED));
    parts
        .into_iter()
        .enumerate()
        .map(|(place, part)| respelled(code, part, has_escapes, key == Some(place)))
        .collect()
}

/// A string by its content, and a key the same with or without quotes.
fn respelled(code: Written, part: Part, has_escapes: bool, is_a_key: bool) -> Part {
    let (token, text) = match (&part, part.children()) {
        (Part::Piece(piece), _) if piece.token.kind == TokenKind::Member => (piece.token, part.text(code)),
        (_, [only @ Part::Piece(piece)]) if part.is("StringLiteral") => (piece.token, only.text(code)),
        _ => return part,
    };
    let is_a_name = |text: &[u8]| {
        text.first().is_some_and(|first| !first.is_ascii_digit())
            && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_$".contains(byte))
    };
    let value = match text {
        _ if token.kind == TokenKind::Member => [b".", text].concat(),
        [_, inside @ .., _] if is_a_key && is_a_name(inside) => [b".", inside].concat(),
        [_, inside @ .., _] if has_escapes => [&b"'"[..], &content(inside)].concat(),
        [_, inside @ .., _] => [b"\"", inside].concat(),
        _ => return part,
    };
    Part::Piece(Piece { token, value: Some(value) })
}
