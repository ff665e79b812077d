//! The expressions that load a module or a set of files.

use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, ArrayExpressionElement, CallExpression, Expression, StringLiteral};
use oxc_span::GetSpan;

use super::parsing::range;
use crate::prover::model::{Mention, Span};

/// A specifier that is written out.
pub struct Loading<'a> {
    pub mention: Mention,
    pub specifier: &'a str,
    /// Of the string.
    pub span: Span,
    /// The expression runs the module, and its value is the module or a promise of it.
    pub gives_the_module: bool,
}

/// The names of `a.b.c`.
pub fn dotted<'a>(expression: &'a Expression<'a>) -> Option<Vec<&'a str>> {
    match expression {
        Expression::Identifier(name) => Some(vec![name.name.as_str()]),
        Expression::ImportMeta(_) => Some(vec!["import", "meta"]),
        Expression::StaticMemberExpression(member) => {
            let mut names = dotted(&member.object)?;
            names.push(member.property.name.as_str());
            Some(names)
        }
        _ => None,
    }
}

fn constant<'a>(expression: &'a Expression<'a>) -> Option<&'a str> {
    match expression.without_parentheses() {
        Expression::StringLiteral(string) => Some(string.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
        _ => None,
    }
}

fn is_relative(specifier: &str) -> bool {
    specifier.starts_with("./") || specifier.starts_with("../")
}

/// Whether the call may be a loader of another name, such as one that `createRequire` made.
pub fn takes_a_relative_path<'a>(call: &'a CallExpression<'a>) -> bool {
    first_argument(call).and_then(constant).is_some_and(is_relative)
}

fn first_argument<'a>(call: &'a CallExpression<'a>) -> Option<&'a Expression<'a>> {
    call.arguments.first().and_then(Argument::as_expression)
}

pub fn loading<'a>(kind: AstKind<'a>) -> Option<Loading<'a>> {
    let given = |argument: &'a Expression<'a>, mention, gives_the_module| {
        let span = range(argument.without_parentheses().span());
        Some(Loading { mention, specifier: constant(argument)?, span, gives_the_module })
    };
    let written = |string: &'a StringLiteral<'a>, mention| {
        Some(Loading {
            mention,
            specifier: string.value.as_str(),
            span: range(string.span),
            gives_the_module: false,
        })
    };
    match kind {
        AstKind::CallExpression(call) => {
            let argument = first_argument(call).filter(|argument| constant(argument).is_some())?;
            match dotted(&call.callee)?.as_slice() {
                ["require" | "proxyquire" | "rewire"] | ["module", "require"] | ["jest", "requireActual"] => {
                    given(argument, Mention::Required, true)
                }
                ["t" | "tap", "mock" | "mockRequire"] => given(argument, Mention::Required, true),
                ["vi", "importActual"] | ["esmock"] | ["t" | "tap", "mockImport"] => {
                    given(argument, Mention::Imported, true)
                }
                ["require", "resolve"] => given(argument, Mention::Required, false),
                ["import", "meta", "resolve"] => given(argument, Mention::Imported, false),
                [
                    "jest" | "vi",
                    "mock"
                    | "doMock"
                    | "unmock"
                    | "doUnmock"
                    | "requireMock"
                    | "importMock"
                    | "unstable_mockModule",
                ]
                | ["mock", "module"] => given(argument, Mention::Mocked, false),
                _ => None,
            }
        }
        AstKind::ImportExpression(import) => given(&import.source, Mention::Imported, true),
        AstKind::ImportDeclaration(import) => written(&import.source, Mention::Imported),
        AstKind::ExportFromDeclaration(export) => written(&export.source, Mention::Imported),
        AstKind::ExportAllDeclaration(export) => written(&export.source, Mention::Imported),
        AstKind::TSImportType(import) => written(&import.source, Mention::Imported),
        AstKind::TSExternalModuleDeclaration(module) if !module.id.value.contains('*') => {
            written(&module.id, Mention::Imported)
        }
        AstKind::TSExternalModuleReference(module) => written(&module.expression, Mention::Required),
        _ => None,
    }
}

/// For a call that loads a module in order to reach inside it: its specifier, then the relative ones that it stubs.
pub fn rewiring<'a>(kind: AstKind<'a>) -> Option<Vec<String>> {
    let AstKind::CallExpression(call) = kind else { return None };
    let module = constant(first_argument(call)?)?;
    let reloads = |name: &&str| {
        says!(name.as_bytes(), r"(?i-u)fresh|cache|reload|reimport|rerequire|clear(module|require)")
    };
    if is_relative(module) && dotted(&call.callee).is_some_and(|names| names.iter().any(reloads)) {
        return Some(vec![module.to_owned()]);
    }
    let is_rewiring = matches!(
        dotted(&call.callee)?.as_slice(),
        ["proxyquire" | "rewire" | "esmock", ..] | ["t" | "tap", "mock" | "mockRequire" | "mockImport"]
    );
    let entries = match call.arguments.get(1) {
        Some(Argument::ObjectExpression(stubs)) => stubs.properties.as_slice(),
        _ => &[],
    };
    let keys = entries.iter().filter_map(|entry| entry.as_property()?.key.static_name());
    let stubbed = keys.filter(|key| key.starts_with('.')).map(String::from);
    is_rewiring.then(|| [module.to_owned()].into_iter().chain(stubbed).collect())
}

/// A specifier that is partly computed, with a star for each such part.
fn starred(expression: &Expression) -> String {
    match expression.without_parentheses() {
        Expression::StringLiteral(string) => globset::escape(string.value.as_str()),
        Expression::TemplateLiteral(template) => template
            .quasis
            .iter()
            .map(|text| globset::escape(text.value.raw.as_str()))
            .collect::<Vec<_>>()
            .join("*"),
        Expression::BinaryExpression(sum) => starred(&sum.left) + &starred(&sum.right),
        _ => "*".to_owned(),
    }
}

/// The relative patterns of the files that an expression may load.
pub fn patterns<'a>(kind: AstKind<'a>) -> Vec<String> {
    let computed = |argument: &'a Expression<'a>| {
        Vec::from_iter(constant(argument).is_none().then(|| starred(argument)))
    };
    let mut patterns = match kind {
        AstKind::ImportExpression(import) => computed(&import.source),
        AstKind::CallExpression(call) => match (dotted(&call.callee).as_deref(), first_argument(call)) {
            (Some(["require"]), Some(argument)) => computed(argument),
            (Some(["require", "context"]), Some(folder)) => {
                Vec::from_iter(constant(folder).map(|path| format!("{path}/**")))
            }
            (Some(["import", "meta", "glob"]), Some(Expression::ArrayExpression(list))) => {
                let globs = list.elements.iter().filter_map(ArrayExpressionElement::as_expression);
                globs.filter_map(constant).map(str::to_owned).collect()
            }
            (Some(["import", "meta", "glob"]), Some(glob)) => {
                Vec::from_iter(constant(glob).map(str::to_owned))
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    patterns.retain(|pattern| is_relative(pattern));
    patterns
}
