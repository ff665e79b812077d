//! Reads imports and exports, in both the ES and the CommonJS forms.
//!
//! An import's member is empty for the module itself, and in CommonJS may be a dotted path into it. An
//! export's member is the local name, or the same as an import's if it has a source.

use itertools::Itertools;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    AssignmentOperator, AssignmentTarget, BindingPattern, Expression, ImportDeclaration,
    ImportDeclarationSpecifier, ImportPhase, ObjectPropertyKind, PropertyKey, TSModuleReference,
    VariableDeclaration, WithClause,
};
use rustc_hash::FxHashMap;

use super::loaders::{dotted, loading};
use super::syntax::Node;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{Fact, Form, Import};

/// The name under which Node lists `module.exports = value`.
pub const WHOLE: &str = "module.exports";
pub const STRICT: &str = "use strict";
pub const DEFAULT: &str = "default";
/// The name under which `export * from` is listed.
pub const EVERYTHING: &str = "*";

/// The source and member of each name that a `require` has bound so far.
pub type Required = FxHashMap<String, (String, String)>;

pub fn es_export(name: &str, local: &str) -> Import {
    Import {
        form: Form::Export,
        name: name.to_owned(),
        member: local.to_owned(),
        is_hoisted: true,
        is_anonymous: name == DEFAULT || name == WHOLE,
        ..Import::default()
    }
}

pub fn legacy_export(name: &str, local: &str) -> Import {
    Import { is_hoisted: false, is_legacy: true, ..es_export(name, local) }
}

fn binding(name: &str, source: &str, member: &str) -> Import {
    let form = if member.is_empty() { Form::Module } else { Form::Named };
    Import {
        form,
        name: name.to_owned(),
        source: source.to_owned(),
        member: member.to_owned(),
        ..Import::default()
    }
}

fn attributes(clause: Option<&WithClause>) -> Vec<Fact> {
    let describe = |clause: &WithClause| {
        let mut entries = clause
            .with_entries
            .iter()
            .map(|entry| format!("{}: {:?}", entry.key.as_arena_str(), entry.value.value.as_str()));
        JavaScriptFact::Attributes(format!("{} {{ {} }}", clause.keyword.as_str(), entries.join(", "))).into()
    };
    clause.into_iter().map(describe).collect()
}

fn imported(statement: &ImportDeclaration) -> Vec<Import> {
    let mut conditions = attributes(statement.with_clause.as_deref());
    conditions.extend(statement.phase.map(|phase| match phase {
        ImportPhase::Defer => Fact::from(JavaScriptFact::DeferPhase),
        ImportPhase::Source => JavaScriptFact::SourcePhase.into(),
    }));
    let one = |specifier: &ImportDeclarationSpecifier| {
        let (member, is_type) = match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(named) => {
                (named.imported.name().as_str(), named.import_kind.is_type())
            }
            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => (DEFAULT, false),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => ("", false),
        };
        Import {
            conditions: conditions.clone(),
            is_type_only: is_type || statement.import_kind.is_type(),
            is_hoisted: true,
            ..binding(specifier.local().name.as_str(), statement.source.value.as_str(), member)
        }
    };
    statement.specifiers.iter().flatten().map(one).collect()
}

/// What a statement imports or exports, if that is all that it does.
pub fn read(statement: Node, known: &Required) -> Option<Vec<Import>> {
    let imports = match statement.kind() {
        AstKind::ImportDeclaration(import) => imported(import),
        AstKind::TSImportEqualsDeclaration(import) => {
            let TSModuleReference::ExternalModuleReference(module) = &import.module_reference else {
                return None;
            };
            let binding = binding(import.id.name.as_str(), module.expression.value.as_str(), "");
            vec![Import { is_type_only: import.import_kind.is_type(), is_legacy: true, ..binding }]
        }
        AstKind::ExportNamedDeclaration(list) => (list.specifiers.iter())
            .map(|named| Import {
                is_type_only: list.export_kind.is_type() || named.export_kind.is_type(),
                ..es_export(named.exported.name().as_str(), named.local.name().as_str())
            })
            .collect(),
        AstKind::ExportFromDeclaration(list) => (list.specifiers.iter())
            .map(|named| Import {
                source: list.source.value.to_string(),
                conditions: attributes(list.with_clause.as_deref()),
                is_type_only: list.export_kind.is_type() || named.export_kind.is_type(),
                ..es_export(named.exported.name().as_str(), named.local.name().as_str())
            })
            .collect(),
        AstKind::ExportAllDeclaration(all) => vec![Import {
            source: all.source.value.to_string(),
            conditions: attributes(all.with_clause.as_deref()),
            is_type_only: all.export_kind.is_type(),
            ..es_export(all.exported.as_ref().map_or(EVERYTHING, |name| name.name().as_str()), "")
        }],
        // It takes the value when it is reached.
        AstKind::ExportDefaultDeclaration(export) => {
            let Expression::Identifier(local) = export.declaration.as_expression()? else { return None };
            vec![Import { is_hoisted: false, ..es_export(DEFAULT, local.name.as_str()) }]
        }
        AstKind::VariableDeclaration(declaration) => required_by(statement, declaration, known)?,
        _ => {
            let (name, value) = assigned_export(statement)?;
            vec![listed_export(name, value, known)?]
        }
    };
    // An empty source would read as none.
    let has_no_source = loading(statement.kind()).is_some_and(|loading| loading.specifier.is_empty());
    (!imports.is_empty() && !has_no_source).then_some(imports)
}

fn within(member: &str, name: &str) -> String {
    if member.is_empty() { name.to_owned() } else { format!("{member}.{name}") }
}

/// The module and member that an expression takes: `require("x").a`, or `known.a`.
fn required<'a>(value: &'a Expression<'a>, known: &Required) -> Option<(String, String)> {
    match value {
        Expression::StaticMemberExpression(access) if !access.optional => {
            let (source, member) = required(&access.object, known)?;
            Some((source, within(&member, access.property.name.as_str())))
        }
        Expression::Identifier(name) => known.get(name.name.as_str()).cloned(),
        Expression::CallExpression(call)
            if call.arguments.len() == 1 && call.callee.is_specific_id("require") =>
        {
            let source = loading(AstKind::CallExpression(call))?.specifier;
            (!source.is_empty()).then(|| (source.to_owned(), String::new()))
        }
        _ => None,
    }
}

fn destructured(pattern: &BindingPattern, source: &str, member: &str) -> Option<Vec<Import>> {
    match pattern {
        BindingPattern::BindingIdentifier(name) => {
            Some(vec![Import { is_legacy: true, ..binding(name.name.as_str(), source, member) }])
        }
        BindingPattern::ObjectPattern(object) if object.rest.is_none() && !object.properties.is_empty() => {
            let parts = object
                .properties
                .iter()
                .map(|entry| destructured(&entry.value, source, &within(member, plain_key(&entry.key)?)));
            Some(parts.collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// `const … = require(…)`, and plain aliases of what that gave.
fn required_by<'a>(
    statement: Node,
    declaration: &'a VariableDeclaration<'a>,
    known: &Required,
) -> Option<Vec<Import>> {
    let parts = declaration.declarations.iter().map(|declarator| {
        let (source, member) =
            required(declarator.init.as_ref().filter(|_| declarator.type_annotation.is_none())?, known)?;
        destructured(&declarator.id, &source, &member)
    });
    let imports = parts.collect::<Option<Vec<_>>>()?.concat();
    // A variable that changes is state of its file, which a second `require` would not share.
    let changes = |name: Node| {
        matches!(name.kind(), AstKind::BindingIdentifier(_))
            && name.symbol().is_some_and(|symbol| name.scoping().symbol_is_mutated(symbol))
    };
    (declaration.kind.is_const() || !(declaration.kind.is_using() || statement.descendants().any(changes)))
        .then_some(imports)
}

pub fn plain_key<'a>(key: &'a PropertyKey) -> Option<&'a str> {
    match key {
        PropertyKey::StaticIdentifier(name) => Some(name.name.as_str()),
        _ => None,
    }
}

/// For `module.exports = value`, `export = value` and `exports.name = value`: the name, and the value.
pub fn assigned_export<'a>(statement: Node<'a>) -> Option<(&'a str, &'a Expression<'a>)> {
    let assignment = match statement.kind() {
        AstKind::TSExportAssignment(export) => return Some((WHOLE, &export.expression)),
        AstKind::ExpressionStatement(statement) => &statement.expression,
        _ => return None,
    };
    let Expression::AssignmentExpression(assignment) = assignment else { return None };
    let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return None };
    let name = match (dotted(&target.object)?.as_slice(), target.property.name.as_str()) {
        (["module"], "exports") => WHOLE,
        (["exports"] | ["module", "exports"], name) => name,
        _ => return None,
    };
    (assignment.operator == AssignmentOperator::Assign).then_some((name, &assignment.right))
}

/// A CommonJS export that only lists a name, or passes on what it requires.
fn listed_export<'a>(name: &str, value: &'a Expression<'a>, known: &Required) -> Option<Import> {
    match value {
        Expression::Identifier(local) => Some(legacy_export(name, local.name.as_str())),
        _ => required(value, known).map(|(source, member)| Import { source, ..legacy_export(name, &member) }),
    }
}

/// The same for an entry of `module.exports = { … }`.
pub fn listed_entry<'a>(entry: &'a ObjectPropertyKind<'a>, known: &Required) -> Option<Import> {
    match entry {
        ObjectPropertyKind::ObjectProperty(entry) => {
            listed_export(plain_key(&entry.key)?, &entry.value, known)
        }
        ObjectPropertyKind::SpreadProperty(spread) => {
            let (source, _) = required(&spread.argument, known).filter(|(_, member)| member.is_empty())?;
            Some(Import { source, ..legacy_export(EVERYTHING, "") })
        }
    }
}
