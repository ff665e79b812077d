//! The locals that more than their own scope can see.

use oxc_ast::AstKind;

use super::sketcher::with_tree;
use super::values::around;
use crate::prover::front::javascript::syntax::Node;
use crate::prover::model::{File, Tie};

fn tie_of(name: Node, is_injected: bool) -> Option<Tie> {
    let outer = name.parent();
    let statement = around(name).find(|it| {
        it.is_function() && *it != outer
            || matches!(it.kind(), AstKind::ExportDeclaration(_) | AstKind::TSTypeParameterDeclaration(_))
    });
    let is_in_a_signature = around(name)
        .any(|it| matches!(it.kind(), AstKind::FormalParameters(_) | AstKind::TSTypeParameter(_)));
    let is_ambient = |it: Node| match it.kind() {
        AstKind::TSNamespaceDeclaration(own) => own.declare,
        kind => matches!(kind, AstKind::TSGlobalDeclaration(_) | AstKind::TSExternalModuleDeclaration(_)),
    };
    let is_exported = name.local().is_some()
        && statement.is_some_and(|it| matches!(it.kind(), AstKind::ExportDeclaration(_)));
    let is_in_a_namespace = around(name).any(|it| matches!(it.kind(), AstKind::TSModuleBlock(_)));
    let is_strict = || {
        name.symbol()
            .is_some_and(|it| name.scoping().scope_flags(name.scoping().symbol_scope_id(it)).is_strict_mode())
    };
    match outer.kind() {
        _ if !is_in_a_signature && (around(name).any(is_ambient) || (is_exported && is_in_a_namespace)) => {
            Some(Tie::Linked("the users of its namespace".to_owned()))
        }
        AstKind::FormalParameter(_) if is_injected => {
            Some(Tie::Discovered("an injector as a service".to_owned()))
        }
        // Outside strict mode, it is also a variable of the function around its block.
        AstKind::Function(own) if own.is_declaration() && !is_strict() => {
            let is_in_a_block = !matches!(
                outer.parent().kind(),
                AstKind::Program(_)
                    | AstKind::FunctionBody(_)
                    | AstKind::ExportDeclaration(_)
                    | AstKind::ExportDefaultDeclaration(_)
                    | AstKind::TSModuleBlock(_)
            );
            is_in_a_block.then(|| Tie::Captured("code outside its block".to_owned()))
        }
        _ => None,
    }
}

/// By where each is declared. AngularJS and Awilix give a function the services that its parameters name.
pub fn ties(file: &File, is_injected: bool) -> Vec<(usize, Tie)> {
    let find = |root: Node| {
        let names = root.descendants().filter(|it| matches!(it.kind(), AstKind::BindingIdentifier(_)));
        names.filter_map(|name| Some((name.start(), tie_of(name, is_injected)?))).collect()
    };
    with_tree(file, find).unwrap_or_default()
}
