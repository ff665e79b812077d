//! Tells local variables, which are plain tokens, from names that must be resolved.

use std::sync::Arc;

use super::grammar::kind;
use super::outliner::Outliner;
use super::scopes::{Access, Level, access};
use super::tokens::SUBSCRIPTABLE;
use crate::prover::front::syntax::Node;
use crate::prover::model::{Reference, Span, Timing, TokenKind};
use crate::prover::words::qualified_words;

enum Home<'a> {
    Module,
    /// A variable of the scope at this depth.
    Local(usize),
    /// Imported by these statements inside the item.
    Imported(Vec<Node<'a>>),
}

impl<'a> Outliner<'a> {
    /// Also says whether something else may bind the name first.
    fn home_of(&self, name: &str) -> (Home<'a>, bool) {
        let mut is_contested = false;
        for (depth, scope) in self.scopes.iter().enumerate().rev() {
            let is_innermost = depth + 1 == self.scopes.len();
            match (scope.level, scope.imported.get(name)) {
                (Level::Class | Level::Container, _) if !is_innermost => {}
                _ if scope.globals.contains(name) => break,
                (_, Some(statements)) => return (Home::Imported(statements.clone()), scope.assigns(name)),
                (Level::Function, None) if scope.assigns(name) => return (Home::Local(depth), false),
                (Level::Class, None) => is_contested = scope.assigns(name),
                _ => {}
            }
        }
        (Home::Module, is_contested)
    }

    /// The reference that `a.b.c` is, unless it starts with a local variable.
    pub fn reference_for(&mut self, node: Node<'a>, names: &[Node<'a>]) -> Option<Reference> {
        let first = names.first()?;
        let (root, usage) = (first.text(), access(if names.len() == 1 { *first } else { node }));
        let is_global = self.scopes.last().is_some_and(|scope| scope.globals.contains(&*root));
        let is_parameter = first.parent().is_some_and(|parent| {
            parent.kind().contains("parameter")
                || parent.ancestors().take(2).any(|outer| outer.kind().ends_with("parameters"))
        });
        if names.len() == 1
            && (usage == Access::Label || (usage == Access::Write && (!is_global || is_parameter)))
        {
            return None;
        }
        let mut reference = Reference {
            path: names.iter().map(|name| name.text().into_owned()).collect(),
            offset: node.start(),
            timing: self.timing,
            is_write: matches!(usage, Access::Write | Access::Update),
            may_raise: self.in_annotation
                && self.writer.source.get(node.end()) == Some(&b'[')
                && !names.last().is_some_and(|name| SUBSCRIPTABLE.contains(&name.bytes())),
            sees_members: self.scopes.last().is_some_and(|scope| scope.level == Level::Container),
            ..Reference::default()
        };
        let (home, is_contested) = self.home_of(&root);
        match home {
            Home::Module if is_global && reference.is_write && names.len() == 1 => {
                self.writer.rebound.push(root.into_owned())
            }
            Home::Module => {}
            Home::Local(depth) => {
                let is_receiver =
                    self.receiver.as_ref().is_some_and(|(name, at)| *name == root && *at == depth);
                reference.path.get(1).filter(|member| is_receiver && self.static_methods.contains(member))?;
                (reference.sees_members, reference.timing) = (true, Timing::Call);
            }
            Home::Imported(statements) => {
                if !statements.iter().any(|statement| always_precedes(*statement, node)) {
                    self.uncertain_imports
                        .extend(statements.iter().map(|statement| (statement.start(), root.to_string())));
                }
                reference.import_statements = statements.iter().map(|statement| statement.start()).collect();
            }
        }
        if is_contested {
            self.writer.mark(&reference.path.join("."));
        }
        Some(reference)
    }

    pub fn name(&mut self, node: Node<'a>, names: &[Node<'a>]) {
        self.before_token(node);
        let comments = || node.descendants().filter(|inner| inner.is(kind::comment));
        match self.reference_for(node, names) {
            Some(reference) => self.writer.reference(reference, node.span()),
            None => {
                self.writer.skip(node.span());
                for (index, name) in names.iter().enumerate() {
                    self.writer
                        .token(if index == 0 { TokenKind::Leaf } else { TokenKind::Member }, name.span());
                }
            }
        }
        comments().for_each(|comment| self.comment(comment));
        if self.open_brackets == 0 && node.bytes().contains(&b'\n') && !node.bytes().contains(&b'\\') {
            self.writer.mark("line break");
        }
    }

    /// A name in a string or comment, which only a type checker resolves.
    fn quoted_reference(&self, span: &Span, path: Vec<String>) -> Option<Reference> {
        let import_statements = match self.home_of(path.first()?).0 {
            Home::Module => Vec::new(),
            Home::Imported(statements) => statements.iter().map(|statement| statement.start()).collect(),
            Home::Local(_) => return None,
        };
        Some(Reference {
            path,
            offset: span.start,
            timing: Timing::Never,
            import_statements,
            ..Reference::default()
        })
    }

    pub fn mention_words(&mut self, span: Span) {
        for (word, path) in qualified_words(&Arc::clone(&self.writer.source), span, ".") {
            self.quoted_reference(&word, path)
                .into_iter()
                .for_each(|reference| self.writer.mention(reference));
        }
    }

    pub fn quoted_annotation(&mut self, span: Span) {
        let mut written = span.start;
        let is_literal = self.writer.source[span.clone()].windows(7).any(|window| window == b"Literal");
        for (word, path) in qualified_words(&Arc::clone(&self.writer.source), span.clone(), ".") {
            match self.quoted_reference(&word, path) {
                Some(reference) if is_literal => self.writer.mention(reference),
                Some(reference) => {
                    self.writer.leaf(written..word.start);
                    written = word.end;
                    self.writer.reference(reference, word);
                }
                None => {}
            }
        }
        self.writer.leaf(written..span.end);
    }
}

/// Whether `statement` has run whenever `user` is reached.
fn always_precedes(statement: Node, user: Node) -> bool {
    statement.end() <= user.start() && statement.parent().is_some_and(|block| block.contains(user))
}
