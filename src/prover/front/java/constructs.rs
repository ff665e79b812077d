//! What Java's nodes do, for the check of extractions.

use super::grammar::kind;
use super::{jdk, respelling};
use crate::prover::front::lowering::{self, literal};
use crate::prover::front::writer::name_hash;
use crate::prover::model::{
    Construct, Extraction, Hazard, Operator, Slot, Storage, Syntax, TokenKind, Typing, Usage, Written,
};
use crate::prover::words::fits_any;

pub const EXTRACTION: Extraction = Extraction {
    syntax: |code| lowering::lower(code, respelling::pieces(code), describe),
    plain_words: &["static", "final", "var", "(", ")", ",", "=", ";"],
    awaited: None,
    typing: Some(Typing {
        boolean: "boolean",
        storage: |of_type| match of_type {
            // Arithmetic makes an `int` of anything narrower.
            "int" | "long" | "float" | "double" | "boolean" | "String" => Storage::Scalar,
            _ => Storage::Pointer,
        },
        has_values: false,
        has_destructors: false,
        is_order_loose: false,
        refuses_unused_variables: false,
        refuses_hiding: true,
        has_raw_results: false,
        has_checked_exceptions: true,
        outcomes: |_| None,
        owns_its_value: |_| true,
    }),
    gives_types: |_| false,
    builtin_types: &[],
    finaliser: None,
    makes_a_resource: |_| false,
    is_a_move: false,
};

const KINDS: &str = "array_access assignment_expression binary_expression block break_statement cast_expression \
    catch_type class_body constructor_body continue_statement do_statement enhanced_for_statement enum_body \
    explicit_constructor_invocation expression_statement field_access for_statement formal_parameter \
    formal_parameters if_statement instanceof_expression interface_body lambda_expression \
    local_variable_declaration method_invocation object_creation_expression parenthesized_expression \
    return_statement switch_block_statement_group switch_expression ternary_expression throw_statement \
    try_statement try_with_resources_statement unary_expression update_expression while_statement \
    yield_statement";

fn number_type(text: &str) -> Option<&'static str> {
    let text = text.to_ascii_lowercase();
    let is_hexadecimal = text.starts_with("0x");
    match text.chars().last()? {
        'l' => Some("long"),
        _ if is_hexadecimal => (!text.contains('p')).then_some("int"),
        'f' => Some("float"),
        _ if text.contains(['.', 'e', 'd']) => Some("double"),
        _ => Some("int"),
    }
}

fn describe_leaf(code: Written, leaf: &mut Syntax) {
    match leaf.keyword(code).as_bytes() {
        _ if leaf.piece.token.kind == TokenKind::Text => leaf.construct = literal(Some("String"), false),
        b"true" | b"false" => leaf.construct = literal(Some("boolean"), false),
        b"null" | b"void" | b"boolean" => leaf.construct = Construct::Other,
        [b'\'', ..] => leaf.construct = literal(Some("char"), true),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            leaf.construct = literal(number_type(leaf.text(code)), true)
        }
        b"this" | b"super" => leaf.hazard = Some(Hazard::Receiver),
        _ => {}
    }
}

fn describe(code: Written, node: &mut Syntax) {
    if node.is_leaf() {
        return describe_leaf(code, node);
    }
    if node.is_root() {
        return describe_member(code, node);
    }
    let kind = node.kind_among(KINDS);
    describe_expression(code, node, kind);
    describe_statement(code, node, kind);
}

fn describe_member(code: Written, member: &mut Syntax) {
    let is = |kind: &str| {
        member.children.iter().any(|child| child.piece.token.kind == TokenKind::Mark(name_hash(kind)))
    };
    let is_a_constant = is(kind::constant_declaration)
        || (is(kind::field_declaration) && member.has(code, &["static"]) && member.has(code, &["final"]));
    let is_a_method = is(kind::method_declaration);
    if is_a_constant {
        describe_declaration(code, member);
    } else if is_a_method || is(kind::constructor_declaration) {
        member.construct = Construct::Function;
        let head = member.parts().take_while(|part| !part.is("formal_parameters"));
        head.last().filter(|_| is_a_method).into_iter().for_each(|result| result.slot = Slot::Result);
        for part in member.parts() {
            match part.construct {
                Construct::Block => part.slot = Slot::Body,
                _ if part.is("throws") => {
                    part.slot = Slot::Remark;
                    part.fill(&[Slot::Exception]);
                }
                _ => {}
            }
        }
        member.dissolve(|child| child.is("formal_parameters"));
    }
}

fn describe_expression(code: Written, node: &mut Syntax, kind: &str) {
    match kind {
        "parenthesized_expression" => node.unwrap(code, &["(", ")"]),
        "field_access" | "array_access" => node.construct = Construct::Member,
        "method_invocation" => {
            node.group_the_method();
            node.dissolve(|child| child.is(kind::argument_list));
            node.make_a_call(true);
        }
        "object_creation_expression" if !node.has(code, &["."]) && node.parts().count() == 2 => {
            node.dissolve(|child| child.is(kind::argument_list));
            node.describe_as(Construct::Eager, &[Slot::Type, Slot::Argument]);
        }
        "cast_expression" if node.parts().count() == 2 => {
            node.describe_as(Construct::Eager, &[Slot::Type, Slot::None])
        }
        "unary_expression" if node.make_a_negative(code) => {}
        "instanceof_expression" if node.parts().count() == 2 => {
            node.construct = Construct::Operator(Operator::Comparison)
        }
        "unary_expression" | "binary_expression" => {
            node.construct = Construct::Operator(match () {
                () if node.has(code, &["&&", "||", "!"]) => Operator::Logical,
                () if node.has(code, &["==", "!=", "<", "<=", ">", ">="]) => Operator::Comparison,
                () if node.has(code, &["<<", ">>", ">>>"]) => Operator::Other,
                () => Operator::Arithmetic,
            })
        }
        "ternary_expression" => node.describe_as(Construct::Choice, &[Slot::Condition, Slot::Branch]),
        "assignment_expression" if node.has(code, &["="]) => node.make_an_assignment(),
        "assignment_expression" | "update_expression" => {
            node.construct = Construct::Eager;
            node.assign_first(Usage::Update);
        }
        "lambda_expression" => node.construct = Construct::Function,
        "class_body" | "enum_body" | "interface_body" => {
            (node.construct, node.hazard) = (Construct::Function, Some(Hazard::Apart))
        }
        "formal_parameter" => {
            node.dissolve(|child| child.is(kind::modifiers));
            if node.parts().count() == 2 {
                node.describe_as(Construct::Binding, &[Slot::Type, Slot::Target]);
            }
        }
        "formal_parameters" => node.fill(&[Slot::Parameter]),
        _ => {}
    }
}

/// Whether it has a diamond, or makes an empty collection. With `var`, those are of `Object`.
fn takes_its_type_from_its_place(code: Written, node: &Syntax) -> bool {
    let is_empty = |list: &Syntax| list.children.len() == 2;
    let makes_an_empty_one = node.is(kind::method_invocation)
        && node.children.last().is_some_and(is_empty)
        && node.children.iter().any(|name| fits_any("empty* of", name.last_name(code)));
    (node.is(kind::type_arguments) && is_empty(node))
        || makes_an_empty_one
        || node.children.iter().any(|child| takes_its_type_from_its_place(code, child))
}

/// A binding, if it declares one name, with no annotation and no brackets after the name.
fn describe_declaration(code: Written, node: &mut Syntax) {
    node.dissolve(|child| child.is(kind::modifiers));
    let is_inferred = node.has(code, &["var"]);
    let is_plain = |declarator: &Syntax| {
        declarator.is(kind::variable_declarator)
            && !declarator.children.iter().any(|part| part.is("dimensions"))
    };
    let parts: Vec<bool> = node.parts().map(|part| is_plain(part)).collect();
    if parts != [false, true].get(usize::from(is_inferred)..).unwrap_or_default()
        || (is_inferred && takes_its_type_from_its_place(code, node))
    {
        return;
    }
    node.describe_as(Construct::Binding, &[Slot::Type]);
    let is_final = node.has(code, &["final"]);
    if let Some(declarator) = node.parts().next_back() {
        declarator.children.iter_mut().take(1).for_each(|name| {
            name.slot = Slot::Target;
            name.redeclare(if is_final { Usage::Fix } else { Usage::Declare });
        });
        declarator.fill_after(code, "=", Slot::Value);
    }
    node.dissolve(|child| child.is(kind::variable_declarator));
}

fn describe_statement(code: Written, node: &mut Syntax, kind: &str) {
    match kind {
        "block" | "constructor_body" | "switch_block_statement_group" => node.construct = Construct::Block,
        "expression_statement" => node.make_a_statement(code),
        "local_variable_declaration" => describe_declaration(code, node),
        "return_statement" => node.describe_as(Construct::Return, &[Slot::Value]),
        "throw_statement" => node.describe_as(Construct::Throw, &[Slot::Value]),
        "break_statement" => node.make_a_jump(Construct::Break),
        "continue_statement" => node.make_a_jump(Construct::Continue),
        "if_statement" => node.make_an_if(code),
        "switch_expression" => node.describe_as(Construct::Switch, &[Slot::Value, Slot::None]),
        "enhanced_for_statement" => {
            node.dissolve(|child| child.is(kind::modifiers));
            node.construct = Construct::Loop;
            if node.parts().count() == 4 && !node.has(code, &["var"]) {
                node.fill(&[Slot::Type, Slot::Target, Slot::Value]);
            }
            node.fill_last(Slot::Body);
        }
        "for_statement" => {
            node.construct = Construct::Loop;
            node.fill_last(Slot::Body);
        }
        "while_statement" => node.describe_as(Construct::Loop, &[Slot::Condition, Slot::Body]),
        "do_statement" => node.describe_as(Construct::Loop, &[Slot::Body, Slot::Condition]),
        "try_statement" | "try_with_resources_statement" => {
            node.construct = Construct::Guard { is_transparent: false }
        }
        "catch_type" => {
            let is_unchecked =
                |name: &str| jdk::extends(&format!("{}.{name}", jdk::LANG), "java.lang.RuntimeException");
            node.parts()
                .filter(|name| !is_unchecked(name.text(code)))
                .for_each(|name| name.slot = Slot::Exception)
        }
        "explicit_constructor_invocation" => node.hazard = Some(Hazard::Apart),
        "yield_statement" => node.hazard = Some(Hazard::Barrier),
        _ => {}
    }
}
