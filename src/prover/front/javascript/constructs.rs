//! What the nodes of JavaScript and TypeScript do, for the check of extractions. Types are erased, so they
//! change nothing.

use super::function_text::is_made_text;
use super::linkage::STRICT;
use super::respelling;
use crate::prover::front::lowering::{self, literal};
use crate::prover::model::{
    Construct, Extraction, Form, Hazard, Operator, Slot, Syntax, TokenKind, Usage, Written,
};

pub const EXTRACTION: Extraction = Extraction {
    syntax: |code| lowering::lower(code, respelling::pieces(code), describe),
    plain_words: &["function", "=>", ",", "=", "const", "let", "var", "private", "protected", "public"],
    awaited: None,
    typing: None,
    gives_types,
    builtin_types: &[],
    finaliser: None,
    makes_a_resource: |_| false,
    is_a_move: false,
};

const KINDS: &str = "ArrayExpression ArrowFunctionExpression AssignmentExpression AwaitExpression BigIntLiteral \
    BinaryExpression BlockStatement BooleanLiteral BreakStatement CallExpression CatchClause Class \
    ComputedMemberExpression ConditionalExpression ContinueStatement Directive DoWhileStatement \
    ExpressionStatement ForInStatement ForOfStatement ForStatement FormalParameter FormalParameters Function \
    FunctionBody IfStatement LogicalExpression MethodDefinition NewExpression NewTarget NullLiteral NumericLiteral \
    ObjectExpression ObjectProperty PrivateFieldExpression ReturnStatement StaticMemberExpression SwitchCase \
    SwitchStatement TSEnumDeclaration TaggedTemplateExpression TemplateLiteral ThisExpression ThrowStatement \
    TryStatement UnaryExpression UpdateExpression VariableDeclaration WhileStatement WithStatement";
/// They send the text of a function elsewhere, or are moved to the top of their file.
const QUOTING: &str = "$eval $$eval addInitScript evaluate evaluateHandle evaluateOnNewDocument execute \
    executeAsync executeScript hoisted mock waitForFunction";

fn gives_types(comment: &[u8]) -> bool {
    let mut tags = comment.split(|byte| *byte == b'@').skip(1).peekable();
    comment.starts_with(b"/**")
        && tags.peek().is_some()
        && tags.all(|tag| {
            ["param {", "returns {", "return {"].iter().any(|known| tag.starts_with(known.as_bytes()))
        })
}

fn describe_leaf(code: Written, leaf: &mut Syntax) {
    if leaf.piece.token.kind == TokenKind::Text && leaf.piece.value.is_some() {
        leaf.construct = literal(None, false);
    }
    let first = leaf.text(code).split('.').next().filter(|_| leaf.construct == Construct::Reference);
    leaf.hazard = match (leaf.keyword(code), first) {
        (_, Some("eval" | "arguments")) => Some(Hazard::Taboo),
        ("function" | "=>", _) if is_made_text(code.file, code.item.word()) => Some(Hazard::Taboo),
        _ if matches!(leaf.last_name(code), "stack" | "captureStackTrace") => Some(Hazard::Barrier),
        ("yield" | "using" | "super" | "debugger", _) => Some(Hazard::Barrier),
        ("await", _) => Some(Hazard::Suspends),
        ("this", _) => Some(Hazard::Receiver),
        _ => leaf.text(code).starts_with('#').then_some(Hazard::OfItsClass),
    };
}

fn describe(code: Written, node: &mut Syntax) {
    if node.is_leaf() {
        return describe_leaf(code, node);
    }
    let kind = node.kind_among(KINDS);
    describe_expression(code, node, kind);
    describe_statement(code, node, kind);
}

fn describe_expression(code: Written, node: &mut Syntax, kind: &str) {
    match kind {
        "NumericLiteral" | "BigIntLiteral" => node.construct = literal(None, true),
        "BooleanLiteral" | "NullLiteral" => node.construct = literal(None, false),
        "TemplateLiteral" => describe_template(code, node),
        "ThisExpression" => node.unwrap(code, &[]),
        "StaticMemberExpression" | "PrivateFieldExpression" | "ComputedMemberExpression" => {
            node.construct = Construct::Member
        }
        "CallExpression" | "NewExpression" => {
            let is_plain = !node.has(code, &["?."]) && !node.parts().any(|part| part.is("SpreadElement"));
            node.make_a_call(is_plain && kind == "CallExpression");
            if is_plain && kind == "NewExpression" {
                node.construct = Construct::Eager;
            }
            let name = node.children.first().map_or("", |callee| callee.last_name(code));
            node.hazard = QUOTING.split_whitespace().any(|known| known == name).then_some(Hazard::Quotes);
        }
        "TaggedTemplateExpression" => {
            node.fill(&[Slot::Callee, Slot::None]);
            node.parts().skip(1).for_each(|template| template.construct = Construct::Other);
        }
        "ArrayExpression" | "ObjectExpression" => node.construct = Construct::Eager,
        "ObjectProperty" if node.has(code, &[":"]) && !node.has(code, &["["]) => {
            node.construct = Construct::Eager;
            node.fill_after(code, ":", Slot::Value);
        }
        "UnaryExpression" if node.make_a_negative(code) => {}
        "UnaryExpression" if node.has(code, &["delete", "typeof"]) => node.hazard = Some(Hazard::Quotes),
        "UnaryExpression" | "BinaryExpression" => node.construct = Construct::Operator(Operator::Other),
        "LogicalExpression" => node.construct = Construct::Operator(Operator::Logical),
        "ConditionalExpression" => node.describe_as(Construct::Choice, &[Slot::Condition, Slot::Branch]),
        "AwaitExpression" => node.describe_as(Construct::Await, &[Slot::Value]),
        "AssignmentExpression" if node.has(code, &["="]) => node.make_an_assignment(),
        "AssignmentExpression" | "UpdateExpression" => {
            node.assign_first(Usage::Update);
            if !node.has(code, &["&&=", "||=", "??="]) {
                node.construct = Construct::Eager;
            }
        }
        "FormalParameter" => {
            node.describe_as(Construct::Binding, &[Slot::Target, Slot::Type]);
            node.fill_after(code, "=", Slot::Default);
            // Only the type checker reads the mark of an optional parameter.
            let marks = node.children.iter_mut().filter(|child| child.keyword(code) == "?");
            marks.for_each(|mark| mark.slot = Slot::Remark);
        }
        "FormalParameters" => node.fill(&[Slot::Parameter]),
        "Function" | "ArrowFunctionExpression" => describe_function(node, kind),
        "MethodDefinition" if !node.has(code, &["static", "["]) => node.construct = Construct::Method,
        "Class" => {
            node.construct = Construct::Function;
            node.hazard = Some(if is_strict(code) { Hazard::Barrier } else { Hazard::Apart });
        }
        _ => {}
    }
}

fn describe_template(code: Written, template: &mut Syntax) {
    template.construct =
        if template.children.len() == 1 { literal(None, false) } else { Construct::Template };
    template.children.retain(|child| child.keyword(code) != "${");
    // Each text starts with a backtick or a brace, and the last ends in a backtick.
    let last = template.children.len().saturating_sub(1);
    for (place, text) in template.children.iter_mut().enumerate().step_by(2) {
        let written = code.file.text(text.piece.token.span());
        let inside = written.get(1..written.len().saturating_sub(usize::from(place == last)));
        text.piece.value = inside.filter(|_| text.piece.token.kind == TokenKind::Text).map(<[u8]>::to_vec);
        text.slot = Slot::Text;
    }
}

/// A class is strict whether or not its file is.
fn is_strict(code: Written) -> bool {
    let source = &code.file.source;
    code.file.imports.iter().any(|import| {
        let statement = source.get(import.span.clone()).unwrap_or_default();
        (import.form == Form::Directive && import.source == STRICT)
            || statement.starts_with(b"import ")
            || statement.starts_with(b"export ")
    })
}

fn describe_function(function: &mut Syntax, kind: &str) {
    function.construct = Construct::Function;
    function.parts().filter(|part| part.is("TSTypeAnnotation")).for_each(|part| part.slot = Slot::Result);
    function.dissolve(|child| child.is("FormalParameters"));
    let Some(body) = function.parts().next_back() else { return };
    if kind == "ArrowFunctionExpression" && body.construct != Construct::Block {
        body.make_it_returned();
        let statement = std::mem::replace(body, Syntax::group("body", Construct::Block, Vec::new()));
        body.children.push(statement);
    }
    if body.construct == Construct::Block {
        body.slot = Slot::Body;
    }
    // Only an arrow function has the `this` of the code around it.
    if kind == "Function" {
        function.hazard = Some(Hazard::Rebinds);
    }
}

fn describe_statement(code: Written, node: &mut Syntax, kind: &str) {
    match kind {
        "BlockStatement" | "FunctionBody" | "SwitchCase" => {
            node.construct = Construct::Block;
            node.parts()
                .filter(|part| part.is("Function"))
                .for_each(|part| part.hazard = Some(Hazard::Hoisted));
        }
        "ExpressionStatement" => node.make_a_statement(code),
        "VariableDeclaration" => describe_declaration(code, node),
        "ReturnStatement" => node.describe_as(Construct::Return, &[Slot::Value]),
        "ThrowStatement" => node.describe_as(Construct::Throw, &[Slot::Value]),
        "BreakStatement" => node.make_a_jump(Construct::Break),
        "ContinueStatement" => node.make_a_jump(Construct::Continue),
        "IfStatement" => node.make_an_if(code),
        "SwitchStatement" => node.describe_as(Construct::Switch, &[Slot::Value, Slot::None]),
        "ForInStatement" | "ForOfStatement" => {
            node.describe_as(Construct::Loop, &[Slot::Target, Slot::Value, Slot::Body]);
            node.assign_first(Usage::Update);
        }
        "ForStatement" => {
            node.construct = Construct::Loop;
            node.after(code, "(")
                .filter(|start| !start.is_leaf())
                .into_iter()
                .for_each(|start| start.slot = Slot::Start);
            node.fill_last(Slot::Body);
        }
        "WhileStatement" => node.describe_as(Construct::Loop, &[Slot::Condition, Slot::Body]),
        "DoWhileStatement" => node.describe_as(Construct::Loop, &[Slot::Body, Slot::Condition]),
        "TryStatement" => node.construct = Construct::Guard { is_transparent: false },
        "CatchClause" => {
            node.fill(&[Slot::Target]);
            node.fill_last(Slot::Body);
        }
        "TSEnumDeclaration" | "NewTarget" => node.hazard = Some(Hazard::Barrier),
        "Directive" | "WithStatement" => node.hazard = Some(Hazard::Taboo),
        _ => {}
    }
}

fn describe_declaration(code: Written, declaration: &mut Syntax) {
    let (is_constant, is_hoisted) = (declaration.has(code, &["const"]), declaration.has(code, &["var"]));
    for declarator in declaration.parts() {
        let has_a_value = declarator.has(code, &["="]);
        declarator.construct = Construct::Binding;
        declarator.parts().filter(|part| part.is("TSTypeAnnotation")).for_each(|part| part.slot = Slot::Type);
        declarator.fill_after(code, "=", Slot::Value);
        let Some(target) = declarator.children.first_mut() else { continue };
        target.slot = Slot::Target;
        if is_hoisted {
            // A `var` belongs to its function, and keeps its value from one pass to the next.
            target.redeclare(Usage::Read);
            target.assign(if has_a_value { Usage::Write } else { Usage::Update });
        } else if is_constant {
            target.redeclare(Usage::Fix);
        }
    }
    if declaration.parts().count() == 1 {
        declaration.dissolve(|child| !child.is_leaf());
        declaration.construct = Construct::Binding;
    } else {
        declaration.construct = Construct::Eager;
    }
}
