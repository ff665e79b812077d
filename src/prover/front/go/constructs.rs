//! What Go's nodes do, for the check of extractions.

use super::{failures, respelling};
use crate::prover::front::lowering::{self, literal};
use crate::prover::front::writer::name_hash;
use crate::prover::model::{
    Construct, Extraction, Hazard, Operator, Slot, Storage, Syntax, TokenKind, Typing, Usage, Written,
};

pub const EXTRACTION: Extraction = Extraction {
    syntax: |code| lowering::lower(code, respelling::pieces(code), describe),
    plain_words: &["func", "(", ")", ",", "=", ":=", "var", "const"],
    awaited: None,
    typing: Some(Typing {
        boolean: "bool",
        storage,
        has_values: true,
        has_destructors: false,
        is_order_loose: true,
        refuses_unused_variables: true,
        refuses_hiding: false,
        has_raw_results: true,
        has_checked_exceptions: false,
        outcomes: failures::outcomes,
        owns_its_value: |_| true,
    }),
    gives_types: |_| false,
    builtin_types: &[],
    finaliser: None,
    makes_a_resource: |_| false,
    is_a_move: false,
};

const KINDS: &str = "assignment_statement binary_expression block break_statement call_expression \
    composite_literal const_declaration const_spec continue_statement dec_statement defer_statement \
    expression_list expression_statement expression_switch_statement for_statement func_literal \
    function_declaration go_statement if_statement inc_statement index_expression keyed_element \
    literal_element literal_value method_declaration parameter_declaration range_clause receive_statement \
    return_statement select_statement selector_expression short_var_declaration slice_expression \
    statement_list type_declaration type_switch_statement unary_expression var_declaration var_spec";
const SCALARS: &str = "bool byte complex64 complex128 float32 float64 int int8 int16 int32 int64 rune string \
    uint uint8 uint16 uint32 uint64 uintptr";

fn storage(of_type: &str) -> Storage {
    if SCALARS.split_whitespace().any(|scalar| scalar == of_type) {
        Storage::Scalar
    } else if matches!(of_type, "any" | "error")
        || ["*", "[]", "map[", "func(", "interface{", "<-", "chan<-"]
            .iter()
            .any(|start| of_type.starts_with(start))
    {
        Storage::Pointer
    } else {
        Storage::Value
    }
}

fn describe_leaf(code: Written, leaf: &mut Syntax) {
    let (text, is_a_name) = (leaf.text(code), leaf.construct == Construct::Reference);
    match leaf.keyword(code).as_bytes() {
        _ if leaf.piece.token.kind == TokenKind::Text => leaf.construct = literal(Some("string"), false),
        _ if is_a_name && matches!(text, "true" | "false") => leaf.construct = literal(Some("bool"), false),
        _ if is_a_name
            && matches!(text, "recover" | "iota" | "log.Output" | "runtime.Caller" | "runtime.Callers") =>
        {
            leaf.hazard = Some(Hazard::Barrier)
        }
        [b'\'', ..] => leaf.construct = literal(Some("rune"), true),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let is_whole = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
            let is_a_fraction = text.contains('.') && !text.ends_with('i');
            leaf.construct = literal(is_whole.then_some("int").or(is_a_fraction.then_some("float64")), true);
        }
        b"goto" => leaf.hazard = Some(Hazard::Taboo),
        b"defer" | b"fallthrough" => leaf.hazard = Some(Hazard::Barrier),
        _ => {}
    }
    // A key that is spelled like a local may be that local.
    if leaf.piece.token.kind == TokenKind::Mark(name_hash("a field or a local")) {
        leaf.hazard = Some(Hazard::Unsure);
    }
}

fn describe(code: Written, node: &mut Syntax) {
    if node.is_leaf() {
        return describe_leaf(code, node);
    }
    // The linker can set a variable of a package.
    if node.is_root() {
        node.parts().filter(|part| part.is("var_spec")).for_each(|part| part.construct = Construct::Other);
    }
    let kind = node.kind_among(KINDS);
    describe_expression(code, node, kind);
    describe_statement(code, node, kind);
    failures::describe(code, node);
}

fn describe_expression(code: Written, node: &mut Syntax, kind: &str) {
    match kind {
        "expression_list" => {
            node.describe_as(Construct::List, &[Slot::Value]);
            node.unwrap(code, &[]);
            node.slot = Slot::None;
        }
        "selector_expression" | "index_expression" | "slice_expression" => node.make_a_part(),
        "call_expression" => {
            node.dissolve(|child| child.is("argument_list"));
            let is_plain =
                !node.parts().any(|part| part.is("variadic_argument") || part.is("type_arguments"));
            node.make_a_call(is_plain);
            // The length of an array is known without the array.
            let measures =
                node.children.first().is_some_and(|callee| matches!(callee.text(code), "cap" | "len"));
            let arrays = node.parts().filter(|part| measures && part.has(code, &["*"]));
            arrays.for_each(|array| array.hazard = Some(Hazard::Quotes));
        }
        "composite_literal" => node.describe_as(Construct::Eager, &[Slot::Type, Slot::None]),
        "literal_value" | "keyed_element" => node.construct = Construct::Eager,
        "literal_element" => node.describe_as(Construct::Eager, &[Slot::Value]),
        "unary_expression" if node.make_a_negative(code) => {}
        "unary_expression" if node.has(code, &["&"]) => {
            node.parts().filter(|part| part.is_leaf()).for_each(|part| part.assign(Usage::Escape))
        }
        "unary_expression" if node.has(code, &["<-"]) => node.construct = Construct::Eager,
        "unary_expression" if node.has(code, &["*"]) => node.construct = Construct::Member,
        "unary_expression" | "binary_expression" => {
            node.construct = Construct::Operator(match () {
                () if node.has(code, &["&&", "||", "!"]) => Operator::Logical,
                () if node.has(code, &["==", "!=", "<", "<=", ">", ">="]) => Operator::Comparison,
                () if node.has(code, &["<<", ">>"]) => Operator::Other,
                () => Operator::Arithmetic,
            })
        }
        "function_declaration" | "method_declaration" | "func_literal" => describe_function(code, node, kind),
        _ => {}
    }
}

fn describe_function(code: Written, function: &mut Syntax, kind: &str) {
    function.construct = Construct::Function;
    let mut lists =
        [Slot::Receiver, Slot::Parameter].into_iter().skip(usize::from(kind != "method_declaration"));
    for part in function.parts().filter(|part| !part.is("type_parameter_list")) {
        if part.is("block") {
            part.slot = Slot::Body;
        } else if let Some(slot) = lists.next() {
            part.fill(&[slot]);
        } else {
            part.slot = Slot::Result;
            describe_results(code, part);
        }
    }
    function.dissolve(|child| child.is("parameter_list") && child.slot == Slot::None);
}

/// A named result is read by each `return`, and after a panic.
fn describe_results(code: Written, results: &mut Syntax) {
    if !results.is("parameter_list") {
        return;
    }
    results.construct = Construct::List;
    for result in results.parts() {
        if result.children.len() > 1 {
            result.redeclare(Usage::Escape);
            result.hazard = Some(Hazard::Barrier);
        }
        result.unwrap(code, &[]);
    }
}

/// Names, perhaps a type, and perhaps `=` and values.
fn describe_spec(code: Written, spec: &mut Syntax) {
    spec.construct = Construct::Binding;
    for part in spec.parts() {
        let is_a_name = matches!(part.construct, Construct::Local(_, usage) if usage.declares());
        part.slot = if is_a_name { Slot::Target } else { Slot::Type };
    }
    spec.fill_after(code, "=", Slot::Value);
}

fn describe_statement(code: Written, node: &mut Syntax, kind: &str) {
    match kind {
        "statement_list" => node.construct = Construct::Block,
        "block" => {
            node.construct = Construct::Block;
            node.dissolve(|child| child.is("statement_list"));
        }
        "expression_statement" => node.make_a_statement(code),
        "short_var_declaration" | "assignment_statement" if node.has(code, &["=", ":="]) => {
            node.construct = Construct::Binding;
            node.fill(&[Slot::Target]);
            node.fill_last(Slot::Value);
            node.parts().filter(|part| part.slot == Slot::Target).for_each(|part| part.assign(Usage::Write));
        }
        "assignment_statement" | "inc_statement" | "dec_statement" => {
            node.describe_as(Construct::Eager, &[Slot::None, Slot::Operand]);
            node.assign_first(Usage::Update);
        }
        "range_clause" | "receive_statement" if node.has(code, &["="]) || node.has(code, &[":="]) => {
            node.assign_first(Usage::Update)
        }
        "parameter_declaration" | "var_spec" => describe_spec(code, node),
        "const_spec" => {
            describe_spec(code, node);
            node.redeclare(Usage::Fix);
        }
        "var_declaration" | "const_declaration"
            if node.children.len() == 2 && node.parts().all(|spec| spec.construct == Construct::Binding) =>
        {
            node.construct = Construct::Binding;
            node.dissolve(|child| !child.is_leaf());
        }
        "type_declaration" => node.hazard = Some(Hazard::Barrier),
        "return_statement" => node.describe_as(Construct::Return, &[Slot::Value]),
        "break_statement" => node.make_a_jump(Construct::Break),
        "continue_statement" => node.make_a_jump(Construct::Continue),
        "if_statement" if !node.has(code, &[";"]) => node.make_an_if(code),
        "for_statement" => {
            node.construct = Construct::Loop;
            // Before Go 1.22, all passes share the variables of the loop.
            node.parts().filter(|part| !part.is("block")).for_each(|head| head.redeclare(Usage::Shared));
            node.fill_last(Slot::Body);
        }
        "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
            node.construct = Construct::Switch
        }
        // Their call is made at another time than its arguments are evaluated.
        "go_statement" | "defer_statement" => node.parts().for_each(|call| call.construct = Construct::Other),
        _ => {}
    }
}
