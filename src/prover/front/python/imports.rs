//! Reads import statements, and calls that import.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{AnyNodeRef as Ast, Expr, ExprCall, NodeKind as Is, StmtImportFrom};

use super::shapes::name_of;
use super::syntax::Node;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Form, Import};
use crate::prover::project::python::first_name;

/// The names under which projects keep a flag that only type checkers see as true.
pub const TYPE_CHECKING_FLAGS: [&str; 2] = ["TYPE_CHECKING", "MYPY_CHECK_RUNNING"];
/// Functions that import the module which their first argument names.
pub const IMPORTERS: [&str; 3] = ["import_module", "__import__", "importorskip"];
const FUTURE: &str = "__future__";

pub fn is_future(statement: Node) -> bool {
    matches!(statement.ast(), Some(Ast::StmtImportFrom(from)) if source_of(from) == FUTURE)
}

pub fn defers_annotations(import: &Import) -> bool {
    import.form == Form::Directive && import.member == "annotations"
}

/// With its leading dots.
pub fn source_of(from: &StmtImportFrom) -> String {
    ".".repeat(from.level as usize) + from.module.as_ref().map_or("", |module| module.as_str())
}

/// `import a.b` has no member and binds `a`. `import a.b as c` has `a.b` as its member too.
pub fn read(statement: Node) -> Vec<Import> {
    let (module, is_lazy) = match statement.ast() {
        Some(Ast::StmtImportFrom(from)) => {
            (Some(".".repeat(from.level as usize) + &name_of(statement)), from.is_lazy)
        }
        Some(Ast::StmtImport(import)) => (None, import.is_lazy),
        _ => return Vec::new(),
    };
    let conditions = is_lazy.then(|| PythonFact::Lazy.into()).into_iter().collect();
    let blank = Import { span: statement.span(), is_certain: true, conditions, ..Import::default() };
    let one = |entry: Node| {
        let mut words = entry.children().map(|word| word.word().into_owned());
        let (target, alias) = (words.next().unwrap_or_default(), words.next());
        let name = alias.clone().unwrap_or_else(|| first_name(&target).to_owned());
        match module.clone() {
            Some(source) if target == "*" => Import { form: Form::Glob, source, ..blank.clone() },
            Some(source) if source == FUTURE => Import {
                form: Form::Directive,
                source: format!("from {FUTURE} import {}", String::from_utf8_lossy(entry.bytes())),
                member: target,
                ..blank.clone()
            },
            Some(source) => Import {
                is_scaffolding: alias.is_none()
                    && TYPE_CHECKING_FLAGS.contains(&target.as_str())
                    && source.contains("typing"),
                name,
                source,
                member: target,
                ..blank.clone()
            },
            None => Import {
                form: Form::Module,
                member: if alias.is_some() { target.clone() } else { String::new() },
                name,
                source: target,
                ..blank.clone()
            },
        }
    };
    statement.children().filter(|child| child.is(Is::Alias)).map(one).collect()
}

/// The module that a call such as `import_module("a.b")` spells. If it works that out from its own place, the
/// package that it is in.
pub fn imported_by(call: &ExprCall) -> Option<String> {
    let function = match &*call.func {
        Expr::Name(name) => name.id.as_str(),
        Expr::Attribute(attribute) => attribute.attr.as_str(),
        _ => return None,
    };
    let name = call.arguments.find_argument_value("name", 0).filter(|_| IMPORTERS.contains(&function))?;
    let literal = |value: &Expr| Some(value.as_string_literal_expr()?.value.to_str().to_owned());
    let is_own_place = |part: &Expr| {
        part.as_name_expr().is_some_and(|name| matches!(name.id.as_str(), "__name__" | "__package__"))
    };
    let level = call.arguments.find_argument_value("level", 4);
    let is_relative = level.is_some_and(
        |level| !matches!(level, Expr::NumberLiteral(it) if it.value.as_int().is_some_and(|it| *it == 0)),
    );
    let package = call.arguments.find_argument_value("package", 1);
    match (literal(name), package) {
        (Some(name), _) if is_relative => Some(format!(".{name}")),
        (Some(name), _) if !name.starts_with('.') => Some(name),
        (Some(name), Some(package)) => match literal(package) {
            Some(package) => (!name.starts_with("..")).then(|| package + &name),
            None => any_over_expr(package, &is_own_place).then_some(name),
        },
        _ => [name]
            .into_iter()
            .chain(package)
            .any(|part| any_over_expr(part, &is_own_place))
            .then(|| ".".to_owned()),
    }
}
