//! Reads import statements and `__all__`.

use super::grammar::{dotted_text, field, kind, parts, sole_expression};
use crate::prover::front::syntax::Node;
use crate::prover::model::{Form, Import};

/// The names under which projects keep a flag that only type checkers see as true.
pub const TYPE_CHECKING_FLAGS: [&str; 2] = ["TYPE_CHECKING", "MYPY_CHECK_RUNNING"];

/// `import a.b` has no member and binds `a`. `import a.b as c` has `a.b` as its member too.
pub fn read(statement: Node) -> Vec<Import> {
    let module = statement.field(field::module_name).map(|module| module.text().replace([' ', '\t'], ""));
    let blank = Import { span: statement.span(), is_certain: true, ..Import::default() };
    let one = |part: Node| {
        if part.is(kind::wildcard_import) {
            return Some(Import { form: Form::Glob, source: module.clone()?, ..blank.clone() });
        }
        let target =
            dotted_text(if part.is(kind::aliased_import) { part.field(field::name)? } else { part })?;
        let alias = part.field(field::alias).map(|alias| alias.text().into_owned());
        let first = target.split('.').next().unwrap_or_default().to_owned();
        Some(match (statement.kind(), &module) {
            (kind::future_import_statement, _) => Import {
                form: Form::Directive,
                source: format!("from __future__ import {}", part.text()),
                ..blank.clone()
            },
            (_, Some(module)) => Import {
                is_scaffolding: alias.is_none()
                    && TYPE_CHECKING_FLAGS.contains(&target.as_str())
                    && module.contains("typing"),
                name: alias.unwrap_or(first),
                source: module.clone(),
                member: target,
                ..blank.clone()
            },
            (_, None) => Import {
                form: Form::Module,
                member: if alias.is_some() { target.clone() } else { String::new() },
                name: alias.unwrap_or(first),
                source: target,
                ..blank.clone()
            },
        })
    };
    parts(statement).filter(|part| part.role() != field::module_name).filter_map(one).collect()
}

/// The entries of a plain `__all__ = [...]`.
pub fn read_exports(statement: Node) -> Option<Vec<Import>> {
    let assignment = sole_expression(statement).filter(|node| {
        node.is(kind::assignment)
            && node
                .field(field::annotation)
                .is_none_or(|hint| matches!(hint.bytes(), b"list[str]" | b"tuple[str, ...]"))
    })?;
    assignment.field(field::left).filter(|name| name.bytes() == b"__all__")?;
    let list = assignment
        .field(field::right)
        .filter(|list| matches!(list.kind(), kind::list | kind::tuple | kind::expression_list))?;
    let blank = Import { form: Form::Export, span: statement.span(), is_certain: true, ..Import::default() };
    let entry = |entry: Node| {
        let text = entry.text();
        let name = text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
        let is_name = entry.is(kind::string)
            && !name.is_empty()
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_name.then(|| Import { name: name.to_owned(), ..blank.clone() })
    };
    let list_itself = Import { form: Form::ExportList, source: EXPORT_LIST.to_owned(), ..blank.clone() };
    parts(list).map(entry).chain([Some(list_itself)]).collect()
}

/// The source of the trimming that says a file has an export list, even an empty one.
const EXPORT_LIST: &str = "__all__";
