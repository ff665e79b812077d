//! What Rust's nodes do, for the check of extractions.

use super::respelling;
use crate::prover::front::lowering::{self, literal};
use crate::prover::model::{
    Construct, Extraction, Hazard, Operator, Slot, Storage, Syntax, TokenKind, Typing, Usage, Written,
};
use crate::prover::words::is_among;

pub const EXTRACTION: Extraction = Extraction {
    syntax: |code| lowering::lower(code, respelling::pieces(code), describe),
    plain_words: &["fn", "const", "let", "mut", "(", ")", ",", ":", "->", "=", ";"],
    awaited: None,
    typing: Some(Typing {
        boolean: "bool",
        storage,
        has_values: true,
        has_destructors: true,
        is_order_loose: false,
        refuses_unused_variables: false,
        refuses_hiding: false,
        has_raw_results: false,
        has_checked_exceptions: false,
        outcomes,
        owns_its_value: |path| path.rsplit([':', '.']).next().is_some_and(|name| is_among(OWNERS, name)),
    }),
    gives_types: |_| false,
    builtin_types: &[],
    finaliser: None,
    makes_a_resource: |_| false,
    is_a_move: false,
};

const KINDS: &str = "ARRAY_EXPR BIN_EXPR BLOCK_EXPR BREAK_EXPR CALL_EXPR CAST_EXPR CLOSURE_EXPR CONST \
    CONTINUE_EXPR EXPR_STMT FIELD_EXPR FN FOR_EXPR IF_EXPR INDEX_EXPR LET_STMT LITERAL LOOP_EXPR MACRO_CALL \
    MACRO_EXPR METHOD_CALL_EXPR PARAM PARAM_LIST PAREN_EXPR PATH_EXPR PREFIX_EXPR RECORD_EXPR RECORD_EXPR_FIELD \
    RECORD_EXPR_FIELD_LIST REF_EXPR RETURN_EXPR STMT_LIST TRY_EXPR TUPLE_EXPR WHILE_EXPR";
const ITEMS: &str = "CONST ENUM EXTERN_BLOCK FN IMPL MACRO_RULES MODULE STATIC STRUCT TRAIT TYPE_ALIAS UNION";
const NUMBERS: &str = "f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
/// Each evaluates its arguments once, in order, and keeps none of their text.
const PRINTING: &[&str] = &["eprint", "eprintln", "format", "print", "println"];
/// None of these can return or jump unless its arguments do.
const HARMLESS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne panic todo \
    unimplemented unreachable vec write writeln";

const OWNERS: &str = "Arc BTreeMap BTreeSet Box Duration Error HashMap HashSet Instant Option OsString \
    ParseBoolError ParseFloatError ParseIntError Path PathBuf Rc Result String \
    TryFromIntError Utf8Error Vec VecDeque";

/// `Result<T, E>` has `T` on success. So has an alias that is called `Result` too.
fn outcomes(result: &str) -> Option<(&str, String)> {
    let (name, arguments) = result.split_once('<').filter(|(name, _)| name.ends_with("Result"))?;
    let mut depth = 0;
    let ends_the_first = |(_, sign): &(usize, char)| {
        depth += i32::from("<([".contains(*sign)) - i32::from(">)]".contains(*sign));
        depth < 0 || (depth == 0 && *sign == ',')
    };
    let (end, _) = arguments.char_indices().find(ends_the_first).filter(|_| !result.contains("->"))?;
    let (success, rest) = arguments.split_at(end);
    Some((success, format!("{name}<{rest}")))
}

fn describe_outcome(code: Written, exit: &mut Syntax) {
    let call = exit.children.last().filter(|value| value.construct == Construct::Call);
    let callee =
        call.and_then(|call| call.children.first()).filter(|it| it.construct == Construct::Reference);
    exit.hazard = match callee.map(|callee| callee.text(code)) {
        Some("Ok") => Some(Hazard::Succeeds),
        Some("Err") => Some(Hazard::Fails),
        _ => None,
    };
}

fn storage(of_type: &str) -> Storage {
    if matches!(of_type, "bool" | "char") || is_among(NUMBERS, of_type) {
        Storage::Scalar
    } else if of_type.starts_with('&') {
        Storage::Pointer
    } else {
        Storage::Value
    }
}

fn describe(code: Written, node: &mut Syntax) {
    node.hazard = match node.keyword(code) {
        "self" => Some(Hazard::Receiver),
        "Self" => Some(Hazard::OfItsClass),
        "await" | "async" | "yield" | "become" | "try" | "gen" => Some(Hazard::Barrier),
        // A raw pointer lets a variable change unseen, and outlive its frame.
        "unsafe" => Some(Hazard::Taboo),
        _ if node.text(code).ends_with("Location::caller") => Some(Hazard::Barrier),
        _ => None,
    };
    let kind = node.kind_among(KINDS);
    // An attribute may leave it out of the build.
    let may_be_absent = !matches!(kind, "" | "CONST" | "FN")
        && node.children.iter().any(|child| child.text(code).starts_with('#'));
    describe_expression(code, node, kind);
    describe_statement(code, node, kind);
    node.hazard = may_be_absent.then_some(Hazard::Apart).or(node.hazard);
}

fn describe_literal(code: Written, node: &mut Syntax) {
    let text = node.children.first().map_or("", |token| token.text(code));
    node.construct = match text.as_bytes() {
        b"true" | b"false" => literal(Some("bool"), false),
        [b'\'', ..] => literal(Some("char"), false),
        [b'"' | b'r', ..] => literal(Some("&str"), false),
        [b'0'..=b'9', ..] => {
            match NUMBERS.split(' ').find(|suffix| text.ends_with(suffix) && !text.starts_with("0x")) {
                Some(suffix) => literal(Some(suffix), false),
                None => literal(None, true),
            }
        }
        _ => Construct::Other,
    };
}

fn describe_expression(code: Written, node: &mut Syntax, kind: &str) {
    match kind {
        "LITERAL" => describe_literal(code, node),
        "PATH_EXPR" | "MACRO_EXPR" | "BLOCK_EXPR" if node.children.len() == 1 => node.unwrap(code, &[]),
        "BLOCK_EXPR" if node.has(code, &["async", "const", "try", "gen"]) => {
            (node.construct, node.hazard) = (Construct::Function, Some(Hazard::Apart))
        }
        "PAREN_EXPR" => node.unwrap(code, &["(", ")"]),
        "FIELD_EXPR" | "INDEX_EXPR" => node.make_a_part(),
        "CALL_EXPR" | "METHOD_CALL_EXPR" => {
            node.group_the_method();
            node.children.iter_mut().filter(|callee| callee.is("method")).for_each(Syntax::make_a_part);
            node.dissolve(|child| child.is("ARG_LIST"));
            node.make_a_call(true);
        }
        "MACRO_CALL" => describe_macro(code, node),
        "TUPLE_EXPR" => node.describe_as(Construct::List, &[Slot::Value]),
        "ARRAY_EXPR" if !node.has(code, &[";"]) => node.describe_as(Construct::Eager, &[Slot::Value]),
        "RECORD_EXPR" => {
            node.construct = Construct::Eager;
            // The name of its type is not evaluated.
            node.children.iter_mut().take(1).for_each(|name| name.slot = Slot::Remark);
        }
        "RECORD_EXPR_FIELD" => {
            node.children.retain(|child| child.keyword(code) != ":");
            node.describe_as(Construct::Eager, &[Slot::Value]);
        }
        "RECORD_EXPR_FIELD_LIST" => describe_fields(code, node),
        "CAST_EXPR" => node.describe_as(Construct::Operator(Operator::Other), &[Slot::None, Slot::Type]),
        "REF_EXPR" if node.has(code, &["mut", "raw"]) => node.assign_first(Usage::Escape),
        "REF_EXPR" => node.construct = Construct::Operator(Operator::Borrow),
        "PREFIX_EXPR" if node.make_a_negative(code) => {}
        "PREFIX_EXPR" if node.has(code, &["*"]) => node.make_a_part(),
        "BIN_EXPR" if node.has(code, &["="]) => node.make_an_assignment(),
        "BIN_EXPR" if node.has(code, &["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="]) => {
            node.describe_as(Construct::Eager, &[Slot::None, Slot::Operand]);
            node.assign_first(Usage::Update);
        }
        "PREFIX_EXPR" | "BIN_EXPR" => {
            node.construct = Construct::Operator(match () {
                () if node.has(code, &["&&", "||"]) => Operator::Logical,
                () if node.has(code, &["==", "!=", "<", "<=", ">", ">="]) => Operator::Comparison,
                () if node.has(code, &["<<", ">>"]) => Operator::Other,
                () => Operator::Arithmetic,
            })
        }
        "TRY_EXPR" => {
            node.describe_as(Construct::Eager, &[Slot::Value]);
            node.hazard = Some(Hazard::Exit);
        }
        "CLOSURE_EXPR" => node.construct = Construct::Function,
        "PARAM" if node.has(code, &[":"]) => {
            // To call a method may then change it.
            node.hazard = node.has(code, &["mut"]).then_some(Hazard::Barrier);
            node.describe_as(Construct::Binding, &[Slot::Target, Slot::None]);
            node.fill_after(code, ":", Slot::Type);
        }
        "PARAM_LIST" => {
            for part in node.parts() {
                part.slot = if part.is("SELF_PARAM") { Slot::Receiver } else { Slot::Parameter };
            }
        }
        _ => {}
    }
}

/// `Type { name }` is `Type { name: name }`.
fn describe_fields(code: Written, list: &mut Syntax) {
    list.construct = if list.has(code, &[".."]) { Construct::Other } else { Construct::Eager };
    for mut child in std::mem::take(&mut list.children) {
        let is_a_local = matches!(child.construct, Construct::Local(..));
        if let Some(name) =
            list.children.pop_if(|last| is_a_local && last.piece.token.kind == TokenKind::Member)
        {
            child.slot = Slot::Value;
            child = Syntax::group("RECORD_EXPR_FIELD", Construct::Eager, vec![name, child]);
        }
        list.children.push(child);
    }
}

fn describe_macro(code: Written, call: &mut Syntax) {
    let name = call.children.first().map_or("", |name| name.text(code));
    let is_parsed = !call.has(code, &["return", "break", "continue", "?", "=", "{"]);
    if PRINTING.contains(&name) && is_parsed {
        return call.describe_as(Construct::Eager, &[Slot::Remark, Slot::Operand]);
    }
    // Its arguments may be no more than words, and it may do anything to the variables among them.
    let is_harmless = is_parsed && HARMLESS.split_whitespace().any(|known| known == name);
    call.hazard = Some(if is_harmless { Hazard::Quotes } else { Hazard::Apart });
    if !is_harmless {
        call.children.iter_mut().for_each(|argument| argument.assign(Usage::Update));
    }
}

fn describe_function(code: Written, function: &mut Syntax) {
    function.construct = Construct::Function;
    function.dissolve(|child| child.is("PARAM_LIST") || child.is("RET_TYPE"));
    function.fill_after(code, "->", Slot::Result);
    let has_a_result = function.has(code, &["->"]);
    let Some(body) = function.parts().next_back().filter(|body| body.construct == Construct::Block) else {
        return;
    };
    body.slot = Slot::Body;
    if let Some(last) = body.parts().next_back().filter(|last| has_a_result && last.slot == Slot::Value) {
        last.make_it_returned();
        describe_outcome(code, last);
    }
}

fn describe_block(block: &mut Syntax) {
    block.construct = Construct::Block;
    block
        .parts()
        .filter(|part| !part.kind_among(ITEMS).is_empty())
        .for_each(|item| item.hazard = Some(Hazard::Apart));
    let is_a_value = |last: &&mut Syntax| {
        !matches!(last.construct, Construct::Statement | Construct::Binding | Construct::Return)
    };
    block.parts().next_back().filter(is_a_value).into_iter().for_each(|last| last.slot = Slot::Value);
}

fn describe_statement(code: Written, node: &mut Syntax, kind: &str) {
    match kind {
        "FN" => describe_function(code, node),
        "STMT_LIST" => describe_block(node),
        // A loop or an `if` is a statement only if something follows it.
        "EXPR_STMT" if !node.has(code, &[";"]) => node.unwrap(code, &[]),
        "EXPR_STMT" => node.make_a_statement(code),
        "LET_STMT" | "CONST" => {
            node.construct = Construct::Binding;
            node.parts().take(1).for_each(|first| first.slot = Slot::Target);
            node.fill_after(code, ":", Slot::Type);
            node.fill_after(code, "=", Slot::Value);
        }
        "RETURN_EXPR" => {
            node.describe_as(Construct::Return, &[Slot::Value]);
            describe_outcome(code, node);
        }
        "BREAK_EXPR" => node.make_a_jump(Construct::Break),
        "CONTINUE_EXPR" => node.make_a_jump(Construct::Continue),
        "IF_EXPR" => node.make_an_if(code),
        "WHILE_EXPR" if node.parts().count() == 2 => {
            node.describe_as(Construct::Loop, &[Slot::Condition, Slot::Body])
        }
        "FOR_EXPR" | "WHILE_EXPR" | "LOOP_EXPR" => {
            node.construct = Construct::Loop;
            node.fill_last(Slot::Body);
        }
        _ => {}
    }
}
