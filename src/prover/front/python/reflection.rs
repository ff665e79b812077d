//! Code that takes a module, or what a module says of itself, as a value.

use bstr::ByteSlice;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::imports;
use super::lookup::MEMBERS;
use super::outliner::Outliner;
use super::scopes::{Usage, usage};
use super::shapes::{arguments, callee, last_name, name_of};
use super::summary::is_true_only_in_a_script;
use super::syntax::Node;
use crate::prover::model::{Handling, Mention, Reference, Timing};
use crate::prover::words::is_among;

/// Each module has its own.
pub const OWN_VALUES: [&str; 3] = ["__name__", "__doc__", "__spec__"];
/// They take a module's name to find its folder or package, which is compared as a path.
const LOCATORS: &str = "Blueprint Flask PackageLoader Quart files get_data import_module resource_filename \
    resource_stream resource_string";

fn is_in_an_import(argument: Node) -> bool {
    argument.ancestors().nth(1).and_then(Node::first).is_some_and(|function| function.word() == "__import__")
}

/// Whether a module's name is only there to name a logger, to find a folder, or to start a program.
fn is_excused(name: Node) -> bool {
    let excuses = |outer: Node| match outer.ast() {
        Some(Ast::StmtIf(guard)) => {
            outer.ancestors().count() == 1
                && is_true_only_in_a_script(&guard.test)
                && outer.first().is_some_and(|test| test.contains(name))
        }
        _ => callee(outer).is_some_and(|function| {
            let (last, text) = (last_name(function), function.bytes().to_ascii_lowercase());
            let is_for_a_log = ["logg", "getlog", "get_log", "structlog", "get_tracer", "get_meter"];
            is_among(LOCATORS, &last) || is_for_a_log.iter().any(|part| text.contains_str(part))
        }),
    };
    name.ancestors().take_while(|outer| !outer.is_block()).any(excuses)
}

impl<'a> Outliner<'a> {
    /// Code that reads the name or the docstring of its module gets another in another file.
    pub fn mention_own_value(&mut self, node: Node) {
        let value = match node.kind() {
            Some(Is::ExprAttribute) if name_of(node) == "__module__" => {
                let owners: [&[u8]; 3] = [b"self.", b"cls.", b"type(self)."];
                owners.iter().any(|owner| node.bytes().starts_with(owner)).then_some("__name__")
            }
            Some(Is::ExprName | Is::ExprAttribute) if usage(node) == Some(Usage::Read) => {
                let first = node.bytes().split_str(".").next().unwrap_or_default();
                OWN_VALUES.into_iter().find(|value| value.as_bytes() == first)
            }
            _ => None,
        };
        if let Some(value) = value.filter(|_| !is_excused(node)) {
            self.writer.mention(Reference {
                mention: Mention::Implicit,
                path: vec![value.to_owned()],
                offset: node.start(),
                timing: Timing::Never,
                handling: Handling::Inspected,
                depth: self.depth,
                ..Reference::default()
            });
        }
    }

    /// A module that a call imports by name is a value, which may be asked for anything that it has.
    pub fn mention_imported_module(&mut self, node: Node<'a>) {
        if let Some(Ast::ExprCall(call)) = node.ast()
            && let Some(module) = imports::imported_by(call)
        {
            let (mention, path, timing) = (Mention::Imported, vec![module], self.timing);
            self.writer.mention(Reference {
                mention,
                path,
                offset: node.start(),
                timing,
                handling: self.handling(node),
                depth: self.depth,
                ..Reference::default()
            });
        }
    }

    /// Code that has all the names of its own module at once, as `globals()` does.
    pub fn mention_own_members(&mut self, node: Node) {
        let (head, count) = (node.first().map(Node::bytes).unwrap_or_default(), arguments(node).count());
        let has_them = match (node.kind(), head) {
            (Some(Is::ExprCall), b"globals") => !is_in_an_import(node),
            (Some(Is::ExprCall), b"locals" | b"vars" | b"dir") => count == 0 && self.scopes.is_empty(),
            (Some(Is::ExprCall), b"eval" | b"exec") => count == 1,
            (Some(Is::ExprCall), b"cProfile.run" | b"profile.run" | b"pdb.run") => true,
            (Some(Is::ExprStringLiteral), _) => node.bytes().contains_str("from __main__ import"),
            (Some(Is::ExprSubscript), b"sys.modules") => node.bytes().ends_with(b"[__name__]"),
            (Some(Is::ExprAttribute), _) if name_of(node) == "f_globals" => {
                head.ends_with(b"()") || head.ends_with(b"(0)")
            }
            (Some(Is::ExprCall), b"sys.modules.get") => node.bytes().ends_with(b"(__name__)"),
            _ => false,
        };
        if has_them {
            self.writer.mention(Reference {
                mention: Mention::Implicit,
                path: vec![MEMBERS.to_owned()],
                offset: node.start(),
                timing: self.timing,
                handling: Handling::Handed(None),
                depth: self.depth,
                ..Reference::default()
            });
        }
    }
}
