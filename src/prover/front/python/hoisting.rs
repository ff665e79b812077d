//! Finds nested functions that became top-level ones. Each is outlined as if it had been one already, but with
//! the scopes that were around it, so that any use of their variables is a difference.

use itertools::Itertools;
use ruff_python_ast::NodeKind as Is;

use super::classify;
use super::layout;
use super::outliner::{Hoisted, Outliner};
use super::scopes::is_bound_here;
use super::shapes::{callee, decorators, last_name, name_of};
use super::syntax::{Node, with_tree};
use crate::prover::model::{File, Item, Kind, Name, Role, Span, Timing};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Changed;
use crate::prover::words::is_among;

pub struct Hoisting {
    pub name: String,
    pub path: TreePath,
    /// With the comments above it.
    pub span: Span,
}

pub fn find(before: &Changed, after: &Changed) -> Vec<Hoisting> {
    let is_new = |name: &String| !before.files.iter().any(|file| file.binds(name));
    let functions = after.files.iter().flat_map(File::all_items).filter(|item| item.kind == Kind::Function);
    let names: Vec<String> = functions.map(|item| item.word().to_owned()).filter(is_new).collect();
    let mut found = Vec::new();
    for file in before.files {
        let nested = file.symbols.iter().filter(|symbol| symbol.kind == Kind::Function);
        let is_free = |name: &&String| {
            !file.items.iter().flat_map(|item| &item.references).any(|used| used.first() == name.as_str())
        };
        let candidates: Vec<&String> = nested
            .map(|symbol| &symbol.name.word)
            .filter(|word| names.contains(word))
            .filter(is_free)
            .collect();
        if !candidates.is_empty() {
            let spans = with_tree(&file.source, |module| {
                candidates
                    .iter()
                    .filter_map(|name| Some((*name, span_of_the_only(module, name)?)))
                    .collect_vec()
            });
            let each = spans.into_iter().flatten();
            found.extend(each.map(|(name, span)| Hoisting {
                name: name.clone(),
                path: file.path.clone(),
                span,
            }));
        }
    }
    found
}

/// Code that keeps a function could tell its copies apart.
fn is_only_called(name: Node) -> bool {
    let call = name.ancestors().find(|outer| !outer.is_any(&[Is::Arguments, Is::Keyword]));
    call.and_then(callee).is_some_and(|function| {
        function == name
            || is_among(
                "filter groupby map max min reduce sort sorted starmap sub subn",
                &last_name(function),
            )
    })
}

/// Of the one nested function of this name, if making it once is as good as making it at each call.
fn span_of_the_only(module: Node, name: &str) -> Option<Span> {
    let binders = module.descendants().filter(|node| node.word() == name && is_bound_here(*node));
    let function = binders.exactly_one().ok()?.parent().filter(|it| it.is(Is::StmtFunctionDef))?;
    let block = function.parent().filter(|block| block.is_in(Is::StmtFunctionDef))?;
    let entries = function.child(Is::Parameters).into_iter().flat_map(Node::children);
    let mut defaults =
        entries.filter(|entry| entry.is(Is::ParameterWithDefault)).filter_map(|it| it.children().nth(1));
    let is_special = |node: Node| {
        node.is(Is::StmtNonlocal) || (node.is(Is::ExprName) && node.word() == name && !is_only_called(node))
    };
    let is_plain = decorators(function).next().is_none()
        && defaults.all(classify::is_immutable_literal)
        && classify::ignores_its_class(function)
        && !block.descendants().any(is_special);
    let entries = layout::entries(block);
    let place = entries.iter().position(|entry| entry.statement == Some(function)).filter(|_| is_plain)?;
    let column = |offset: usize| function.syntax.column(offset);
    let above = entries.get(..place)?.iter().rev();
    let comments =
        above.take_while(|it| it.statement.is_none() && column(it.span.start) == column(function.start()));
    Some(comments.last().map_or(function.start(), |first| first.span.start)..entries.get(place)?.span.end)
}

impl<'a> Outliner<'a> {
    /// Passes over `statement` if it is a function that is to be an item of its own.
    pub fn leave_out_if_hoisted(&mut self, statement: Node<'a>) -> bool {
        let is_it =
            |(name, span): &&(String, Span)| span.contains(&statement.start()) && *name == name_of(statement);
        let Some((_, span)) = self.plan.hoisted.iter().find(is_it) else { return false };
        self.write_up_to(span.start);
        self.pass_over(span.clone());
        self.hoisted.push(Hoisted { function: statement, span: span.clone(), scopes: self.scopes.clone() });
        true
    }

    pub fn write_hoisted_functions(&mut self) {
        while let Some(Hoisted { function, span, scopes }) = self.hoisted.pop() {
            let resume_at = self.writer.seek(span.start);
            self.next_token = self.syntax.token_index(span.start);
            let binds = vec![Name::any(name_of(function))];
            let item = classify::describe(function, false);
            self.writer.begin(Item {
                role: Role::Standalone,
                binds,
                span: span.clone(),
                is_hoisted: true,
                ..item
            });
            (self.scopes, self.timing) = (scopes, Timing::Load);
            self.write_up_to(function.start());
            self.function_item(function, &span, false);
            self.write_up_to(span.end);
            self.scopes.clear();
            self.writer.end();
            self.writer.seek(resume_at);
        }
    }
}
