//! Reads imports and exports, in both the ES and the CommonJS forms.
//!
//! An import's member is a dotted path into the module, and is empty for the module itself. An
//! export's member is the local name, or the path into its source.

use super::outliner::Outliner;
use super::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Walker, child, squeezed, unquoted};
use crate::prover::model::{Fact, Form, Import};

/// The name under which `module.exports = value` is listed.
pub const WHOLE: &str = "module.exports";
/// The name under which `export * from` is listed.
pub const EVERYTHING: &str = "*";

pub fn export(name: &str, local: &str, is_hoisted: bool) -> Import {
    Import {
        form: Form::Export,
        name: name.to_owned(),
        member: local.to_owned(),
        is_anonymous: name == "default" || name == WHOLE,
        is_hoisted,
        ..Import::default()
    }
}

fn has_type_keyword(node: Node) -> bool {
    child(node, "type").is_some_and(|keyword| !keyword.is_named())
}

/// `None` for an import that is there only for its effects.
pub fn read_import(statement: Node) -> Option<Vec<Import>> {
    let required = child(statement, kind::import_require_clause);
    let source = unquoted(required.unwrap_or(statement).field(field::source)?).into_owned();
    let conditions = Vec::from_iter(child(statement, kind::import_attribute).map(squeezed).map(Fact::from));
    let one = |node: Node| {
        let (name, member) = match (node.kind(), node.parent()?.kind()) {
            (kind::import_specifier, _) => (
                node.field(field::alias).or(node.field(field::name))?,
                unquoted(node.field(field::name)?).into_owned(),
            ),
            (kind::identifier, kind::namespace_import | kind::import_require_clause) => (node, String::new()),
            (kind::identifier, "import_clause") => (node, "default".to_owned()),
            _ => return None,
        };
        let is_type_only = has_type_keyword(statement) || has_type_keyword(node);
        let form = if member.is_empty() { Form::Module } else { Form::Named };
        Some(Import {
            form,
            name: name.text().into_owned(),
            member,
            source: source.clone(),
            conditions: conditions.clone(),
            is_type_only,
            is_hoisted: required.is_none(),
            ..Import::default()
        })
    };
    Some(statement.descendants().filter_map(one).collect::<Vec<_>>()).filter(|imports| !imports.is_empty())
}

/// An `export` that declares nothing itself.
pub fn read_export(statement: Node) -> Option<Vec<Import>> {
    let source = statement.field(field::source).map(unquoted).unwrap_or_default().into_owned();
    let listed = |name: &str, member: &str, is_type_only: bool| Import {
        source: source.clone(),
        is_type_only,
        ..export(name, member, true)
    };
    if let Some(clause) = child(statement, kind::export_clause) {
        let one = |specifier: Node| {
            let local = unquoted(specifier.field(field::name)?);
            Some(listed(
                &specifier.field(field::alias).map_or(local.clone(), unquoted),
                &local,
                has_type_keyword(statement) || has_type_keyword(specifier),
            ))
        };
        return clause
            .children()
            .filter(|part| part.is(kind::export_specifier))
            .map(one)
            .collect::<Option<Vec<_>>>()
            .filter(|exports| !exports.is_empty());
    }
    match (child(statement, kind::namespace_export), statement.field(field::value)) {
        (Some(namespace), _) => {
            Some(vec![listed(&unquoted(Outliner::parts(namespace).next()?), "", has_type_keyword(statement))])
        }
        (_, Some(value)) => value.is(kind::identifier).then(|| vec![export("default", &value.text(), false)]),
        _ => (!source.is_empty()).then(|| vec![listed(EVERYTHING, "", has_type_keyword(statement))]),
    }
}

/// The specifier of `require("x")` or `import("x")`.
pub fn specifier_of<'a>(call: Node<'a>, callees: &[&str]) -> Option<Node<'a>> {
    call.field(field::function)
        .filter(|callee| call.is(kind::call_expression) && callees.contains(&&*callee.text()))?;
    Outliner::parts(call.field(field::arguments)?).next().filter(|first| {
        first.is(kind::string)
            || (first.is(kind::template_string) && child(*first, kind::template_substitution).is_none())
    })
}

/// The module and member that an expression takes: `require("x").a`, or `known.a`.
fn required(value: Node, known: &[Import]) -> Option<(String, String)> {
    match value.kind() {
        kind::member_expression if child(value, ".").is_some() => {
            let (source, member) = required(value.field(field::object)?, known)?;
            Some((
                source,
                format!("{member}.{}", value.field(field::property)?.text())
                    .trim_start_matches('.')
                    .to_owned(),
            ))
        }
        kind::identifier => {
            let import = known.iter().find(|import| {
                matches!(import.form, Form::Module | Form::Named)
                    && !import.is_hoisted
                    && import.name == value.text()
            })?;
            Some((import.source.clone(), import.member.clone()))
        }
        _ if Outliner::parts(value.field(field::arguments)?).count() != 1 => None,
        _ => Some((unquoted(specifier_of(value, &["require"])?).into_owned(), String::new())),
    }
}

fn destructured(pattern: Node, source: &str, member: &str) -> Option<Vec<Import>> {
    let within = |key: Node| format!("{member}.{}", key.text()).trim_start_matches('.').to_owned();
    let binding = |name: Node, member: String| {
        let form = if member.is_empty() { Form::Module } else { Form::Named };
        Some(vec![Import {
            form,
            name: name.text().into_owned(),
            source: source.to_owned(),
            member,
            ..Import::default()
        }])
    };
    match pattern.kind() {
        kind::identifier => binding(pattern, member.to_owned()),
        kind::shorthand_property_identifier_pattern => binding(pattern, within(pattern)),
        kind::pair_pattern => destructured(
            pattern.field(field::value)?,
            source,
            &within(pattern.field(field::key).filter(|key| key.is(kind::property_identifier))?),
        ),
        kind::object_pattern => Some(
            Outliner::parts(pattern)
                .map(|part| destructured(part, source, member))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        ),
        _ => None,
    }
}

/// `const … = require(…)`, and plain aliases of what that gave.
pub fn read_require(statement: Node, known: &[Import]) -> Option<Vec<Import>> {
    let one = |declarator: Node| {
        let (source, member) = required(declarator.field(field::value)?, known)?;
        destructured(
            declarator.field(field::name).filter(|_| child(declarator, kind::type_annotation).is_none())?,
            &source,
            &member,
        )
    };
    matches!(statement.kind(), kind::lexical_declaration | kind::variable_declaration).then_some(())?;
    Some(Outliner::parts(statement).map(one).collect::<Option<Vec<_>>>()?.concat())
        .filter(|imports| !imports.is_empty())
}

/// For `module.exports = value` and `exports.name = value`: the name, and the value.
pub fn assigned_export(statement: Node) -> Option<(String, Node)> {
    let assignment = Outliner::parts(statement)
        .next()
        .filter(|node| statement.is(kind::expression_statement) && node.is(kind::assignment_expression))?;
    let target = squeezed(assignment.field(field::left)?);
    let name = target
        .strip_prefix("module.exports.")
        .or(target.strip_prefix("exports."))
        .filter(|name| !name.contains(['.', '[']))
        .or((target == WHOLE).then_some(WHOLE))?;
    Some((name.to_owned(), assignment.field(field::right)?))
}

/// An entry of `module.exports = { … }` that only lists a name, or passes on what it requires.
pub fn listed_export(entry: Node, known: &[Import]) -> Option<Import> {
    if entry.is(kind::spread_element) {
        let (source, _) =
            required(Outliner::parts(entry).next()?, known).filter(|(_, member)| member.is_empty())?;
        return Some(Import { source, ..export(EVERYTHING, "", false) });
    }
    let (key, value) = if entry.is(kind::pair) {
        (entry.field(field::key)?, entry.field(field::value)?)
    } else {
        (entry, entry)
    };
    let is_plain = entry.is(kind::shorthand_property_identifier)
        || (key.is(kind::property_identifier) && value.is(kind::identifier));
    let relayed = required(value, known).filter(|_| key.is(kind::property_identifier));
    let relay = |(source, member): (String, String)| Import { source, ..export(&key.text(), &member, false) };
    is_plain.then(|| export(&key.text(), &value.text(), false)).or(relayed.map(relay))
}
