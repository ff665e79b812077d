//! The names that the examples in a docstring take from their module, or import.

use bstr::ByteSlice;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::imports;
use super::outliner::Outliner;
use super::scopes::{Usage, is_bound_here, usage};
use super::shapes::{IMPORTS, dotted};
use super::syntax::{Node, with_tree};
use crate::prover::model::{Form, Handling, Mention, Reference, Timing};

/// The code of all the examples, which share their variables.
fn examples(docstring: &[u8]) -> Vec<u8> {
    let (mut code, mut is_open) = (Vec::new(), false);
    for line in docstring.trim_with(|c| c == '"' || c == '\'').lines().map(<[u8]>::trim_ascii_start) {
        let text = line.strip_prefix(b">>> ").or(line.strip_prefix(b"... ").filter(|_| is_open));
        is_open = text.is_some();
        code.extend(text.into_iter().flat_map(|text| text.iter().chain(b"\n")));
    }
    code
}

fn names_used_by(code: Node) -> Vec<(Mention, Vec<String>)> {
    let imported: Vec<_> =
        code.descendants().filter(|node| node.is_any(&IMPORTS)).flat_map(imports::read).collect();
    let assigned =
        code.descendants().filter(|node| is_bound_here(*node)).map(|name| name.word().into_owned());
    let own: rustc_hash::FxHashSet<String> =
        assigned.chain(imported.iter().map(|import| import.name.clone())).collect();
    let is_whole_name = |node: &Node| {
        matches!(node.ast(), Some(Ast::ExprName(_) | Ast::ExprAttribute(_)))
            && !node.is_in(Is::ExprAttribute)
            && usage(*node) == Some(Usage::Read)
    };
    let paths = code.descendants().filter(is_whole_name).filter_map(dotted);
    let paths = paths.map(|names| names.iter().map(|name| name.word().into_owned()).collect::<Vec<_>>());
    let free = paths.filter(|path| path.first().is_some_and(|first| !own.contains(first)));
    let taken = imported.iter().filter(|import| import.form == Form::Named);
    free.map(|path| (Mention::Name, path))
        .chain(taken.map(|import| (Mention::Imported, vec![import.source.clone(), import.member.clone()])))
        .collect()
}

impl Outliner<'_> {
    pub fn mention_examples(&mut self, docstring: Node) {
        if !docstring.bytes().contains_str(">>> ") {
            return;
        }
        for (mention, path) in with_tree(&examples(docstring.bytes()), names_used_by).unwrap_or_default() {
            let (offset, timing, handling) = (docstring.start(), Timing::Never, Handling::Inspected);
            self.writer.mention(Reference {
                mention,
                path,
                offset,
                timing,
                handling,
                ..Reference::default()
            });
        }
    }
}
