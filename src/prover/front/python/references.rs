//! Tells locals, which are symbols, from names that must be resolved.

use ruff_python_ast::NodeKind as Is;

use super::lookup::MEMBERS;
use super::outliner::Outliner;
use super::scopes::{Level, Scope, Usage, usage};
use super::shapes::name_of;
use super::syntax::Node;
use crate::prover::model::{Handling, Kind, Name, Reference, Span, SymbolId, Timing, TokenKind};
use crate::prover::words::is_among;

/// Types that take parameters at run time, in every Python that has them.
const SUBSCRIPTABLE: &str = "list dict set frozenset tuple type List Dict Set FrozenSet Tuple Type Optional Union \
    Callable Iterable Iterator Sequence Mapping MutableMapping Generator AsyncIterator Awaitable Collection \
    Literal Annotated ClassVar Final";

pub fn is_subscriptable(name: &str) -> bool {
    is_among(SUBSCRIPTABLE, name)
}

enum Home<'s, 'a> {
    Module,
    /// The module, because a `global` statement says so.
    Global,
    Local(SymbolId),
    /// Imported by these statements inside the item.
    Imported(&'s [Node<'a>]),
}

impl<'a> Outliner<'a> {
    /// Gives a symbol to each name that is the scope's own and is not imported.
    pub fn declare(&mut self, mut scope: Scope<'a>, extent: Span) -> Scope<'a> {
        for name in &scope.assigned {
            let word = name.word();
            if self.plan.hoisted.iter().any(|(hoisted, _)| *hoisted == word) {
                scope.symbols.remove(&word);
                continue;
            }
            if scope.globals.contains(&word) || scope.nonlocals.contains(&word) {
                continue;
            }
            let kind = match name.parent().and_then(Node::kind) {
                _ if scope.level == Level::TypeParameters => Kind::TypeParameter,
                Some(Is::Parameter) => Kind::Parameter,
                Some(Is::StmtFunctionDef) => Kind::Function,
                Some(Is::StmtClassDef) => Kind::Class,
                _ => Kind::Variable,
            };
            let id = self.writer.declare(Name::any(&*word), kind, name.start(), extent.clone());
            self.parameters.extend((kind == Kind::Parameter).then_some((name.start(), id)));
            scope.symbols.insert(word, Some(id));
        }
        scope
    }

    /// Also says whether something else may bind the name first.
    fn home_of(&self, name: &str) -> (Home<'_, 'a>, bool) {
        let mut sees_a_class = true;
        for scope in self.scopes.iter().rev() {
            let is_visible = sees_a_class || !matches!(scope.level, Level::Class | Level::Container);
            sees_a_class &= scope.level == Level::TypeParameters;
            match (scope.imported.get(name), scope.symbols.get(name)) {
                _ if !is_visible || scope.nonlocals.contains(name) => {}
                _ if scope.globals.contains(name) => return (Home::Global, false),
                (Some(statements), assigned) => return (Home::Imported(statements), assigned.is_some()),
                (None, Some(Some(id))) => return (Home::Local(*id), false),
                // Until a class binds a name of its own, it is the module's, whatever functions lie between.
                (None, Some(None)) => return (Home::Module, scope.level == Level::Class),
                (None, None) => {}
            }
        }
        (Home::Module, false)
    }

    fn is_directly_in_a_container(&self) -> bool {
        let frame = self.scopes.iter().rfind(|scope| scope.level != Level::TypeParameters);
        frame.is_some_and(|scope| scope.level == Level::Container)
    }

    /// The reference that `a.b.c` is, unless it starts with a local or only binds a name.
    pub fn reference_for(&mut self, node: Node<'a>, names: &[Node<'a>]) -> Option<Reference> {
        let (root, usage) = (names.first()?.word(), usage(node)?);
        let (home, is_contested) = self.home_of(&root);
        let is_receiver = match home {
            Home::Local(id) => {
                names.get(1).filter(|member| {
                    self.receiver == Some(id) && self.static_methods.contains(&*member.word())
                })?;
                true
            }
            _ => false,
        };
        let is_global = matches!(home, Home::Global) && !is_a_parameter(node);
        if names.len() == 1 && usage == Usage::Write && !is_global {
            return None;
        }
        let statements = if let Home::Imported(statements) = home { statements } else { &[] };
        let mut path: Vec<String> = names.iter().map(|name| name.word().into_owned()).collect();
        let is_of_the_class =
            self.scopes.last().is_some_and(|scope| scope.assigns(&root)) || !statements.is_empty();
        if !is_receiver {
            path.iter_mut().skip(usize::from(is_of_the_class)).for_each(|word| mangle(word, node));
        }
        let reference = Reference {
            path,
            offset: node.start(),
            timing: if is_receiver { Timing::Call } else { self.timing },
            is_write: usage != Usage::Read,
            handling: match names.iter().rev().skip(1).any(|name| name.word() == MEMBERS) {
                true => Handling::Handed(None),
                false => self.handling(node),
            },
            depth: self.depth,
            may_raise: self.in_annotation
                && node.is_first()
                && node.is_in(Is::ExprSubscript)
                && !is_subscriptable(&names.last()?.word()),
            sees_members: is_receiver || self.is_directly_in_a_container(),
            import_statements: statements.iter().map(|statement| statement.start()).collect(),
            ..Reference::default()
        };
        if !statements.iter().any(|statement| always_precedes(*statement, node)) {
            let uncertain = reference.import_statements.iter().map(|start| (*start, root.to_string()));
            self.uncertain_imports.extend(uncertain);
        }
        if is_global && reference.is_write && names.len() == 1 {
            self.writer.rebound.push(reference.first().to_owned());
        }
        if is_contested {
            self.writer.mark(&reference.path.join("."));
        }
        Some(reference)
    }

    /// What the first name of something that is no reference is written as.
    pub fn kind_of(&self, name: Node) -> TokenKind {
        let is_variable = usage(name).is_some() || name.is_in(Is::StmtNonlocal);
        match self.home_of(&name.word()).0 {
            _ if is_a_parameter(name) => {
                self.parameters.get(&name.start()).map_or(TokenKind::Leaf, |id| TokenKind::Local(*id))
            }
            Home::Local(id) if is_variable => TokenKind::Local(id),
            _ if !is_variable
                && name.parent().is_some_and(|of| of.is_any(&[Is::ExprAttribute, Is::PatternKeyword])) =>
            {
                TokenKind::Member
            }
            _ if !is_variable && name.is_in(Is::Keyword) => TokenKind::Argument,
            _ => TokenKind::Leaf,
        }
    }

    pub fn name(&mut self, node: Node<'a>, names: &[Node<'a>]) {
        let reference = self.reference_for(node, names);
        self.pass_over(node.span());
        match reference {
            Some(reference) => {
                self.remember(node, &reference);
                self.writer.reference(reference, node.span());
            }
            None => {
                self.record_assignment_through(node);
                names.iter().for_each(|name| self.writer.token(self.kind_of(*name), name.span()));
            }
        }
        if names.len() > 1 {
            self.syntax.comments(node.span()).for_each(|comment| self.comment(comment));
        }
    }

    /// A name in a string or comment, which only a type checker resolves.
    pub fn quoted_reference(&self, offset: usize, path: Vec<String>) -> Option<Reference> {
        let import_statements = match self.home_of(path.first()?).0 {
            Home::Module | Home::Global => Vec::new(),
            Home::Imported(statements) => statements.iter().map(|statement| statement.start()).collect(),
            Home::Local(_) => return None,
        };
        let (timing, handling, depth) = (Timing::Never, Handling::Annotates, self.depth);
        Some(Reference {
            path,
            offset,
            timing,
            handling,
            depth,
            import_statements: import_statements.into(),
            ..Reference::default()
        })
    }
}

/// In the body of a class `C`, `__x` means `_C__x`.
fn mangle(word: &mut String, user: Node) {
    if word.starts_with("__") && !word.ends_with("__") {
        let body = user.ancestors().find(|outer| outer.is_block() && outer.is_in(Is::StmtClassDef));
        let class = body.and_then(Node::parent).map(name_of).unwrap_or_default();
        let class = class.trim_start_matches('_');
        if !class.is_empty() {
            *word = format!("_{class}{word}");
        }
    }
}

fn is_a_parameter(name: Node) -> bool {
    name.is(Is::Identifier) && name.is_in(Is::Parameter)
}

/// Whether `statement` has run whenever `user` is reached.
fn always_precedes(statement: Node, user: Node) -> bool {
    statement.end() <= user.start() && statement.parent().is_some_and(|block| block.contains(user))
}
