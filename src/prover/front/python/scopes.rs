//! Which names a function, class or comprehension binds.

use std::borrow::Cow;

use ruff_python_ast::{AnyNodeRef as Ast, ExprContext, NodeKind as Is};
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports;
use super::shapes::{COMPREHENSIONS, IMPORTS, assignment, parameters};
use super::syntax::Node;
use crate::prover::model::SymbolId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Read,
    Write,
    /// `x += 1` and `del x` need the name and change it.
    Update,
}

/// What a name, or a whole `a.b`, does where it stands. `None` for anything that is no variable.
pub fn usage(node: Node) -> Option<Usage> {
    let context = match node.ast()? {
        Ast::ExprName(name) => name.ctx,
        Ast::ExprAttribute(attribute) => attribute.ctx,
        Ast::Identifier(_) => {
            let is_label = node.parent()?.is_any(&[
                Is::ExprAttribute,
                Is::Keyword,
                Is::PatternKeyword,
                Is::StmtGlobal,
                Is::StmtNonlocal,
                Is::Alias,
                Is::StmtImportFrom,
            ]);
            return (!is_label).then_some(Usage::Write);
        }
        _ => return None,
    };
    Some(match context {
        ExprContext::Store if !node.is_in(Is::StmtAugAssign) => Usage::Write,
        ExprContext::Store | ExprContext::Del => Usage::Update,
        ExprContext::Load | ExprContext::Invalid => Usage::Read,
    })
}

/// Whether it is a name that gets a value, or loses one.
pub fn is_bound_here(node: Node) -> bool {
    !node.is(Is::ExprAttribute) && matches!(usage(node), Some(Usage::Write | Usage::Update))
}

fn is_given_a_literal(name: Node) -> bool {
    const LITERALS: [Is; 10] = [
        Is::ExprList,
        Is::ExprSet,
        Is::ExprDict,
        Is::ExprListComp,
        Is::ExprSetComp,
        Is::ExprDictComp,
        Is::ExprNumberLiteral,
        Is::ExprStringLiteral,
        Is::ExprBytesLiteral,
        Is::ExprFString,
    ];
    let Some((targets, Some(value))) = name.parent().and_then(assignment) else { return false };
    targets.len() == 1 && value.is_any(&LITERALS)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Function,
    /// It does not hide the class around it, as a function does.
    TypeParameters,
    /// A class whose members are items of the outline.
    Container,
    Class,
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub level: Level,
    /// Where each name that anything but an import binds is first bound, in order.
    pub assigned: Vec<Node<'a>>,
    /// The same names, with their symbols once they are declared.
    pub symbols: FxHashMap<Cow<'a, str>, Option<SymbolId>>,
    /// The statements that import each name.
    pub imported: FxHashMap<String, Vec<Node<'a>>>,
    /// The names that something other than a literal is assigned to.
    shared: FxHashSet<Cow<'a, str>>,
    pub globals: FxHashSet<Cow<'a, str>>,
    pub nonlocals: FxHashSet<Cow<'a, str>>,
}

impl<'a> Scope<'a> {
    /// The scope in which `nodes` run.
    pub fn of(level: Level, nodes: impl IntoIterator<Item = Node<'a>>) -> Self {
        let (assigned, symbols, imported, shared, globals, nonlocals) = Default::default();
        let mut scope = Self { level, assigned, symbols, imported, shared, globals, nonlocals };
        nodes.into_iter().for_each(|node| scope.collect(node));
        scope
    }

    pub fn of_function(function: Node<'a>) -> Self {
        Self::of(
            Level::Function,
            parameters(function).filter_map(Node::first).chain(function.children().last()),
        )
    }

    pub fn of_comprehension(comprehension: Node<'a>) -> Self {
        let clauses = comprehension.children().filter(|child| child.is(Is::Comprehension));
        Self::of(Level::Function, clauses.filter_map(Node::first))
    }

    pub fn of_type_parameters(list: Node<'a>) -> Self {
        Self::of(Level::TypeParameters, list.children().filter_map(Node::first))
    }

    pub fn assigns(&self, name: &str) -> bool {
        self.symbols.contains_key(name)
    }

    pub fn holds_only_literals(&self, name: &str) -> bool {
        self.level == Level::Function
            && self.symbols.get(name).is_some_and(Option::is_some)
            && !self.shared.contains(name)
            && !self.imported.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.assigned.iter().map(|name| name.word().into_owned())
    }

    fn collect(&mut self, node: Node<'a>) {
        match node.kind() {
            Some(Is::ExprName | Is::Identifier) => {
                if usage(node) == Some(Usage::Write) && !is_given_a_literal(node) {
                    self.shared.insert(node.word());
                }
                if is_bound_here(node) && self.symbols.insert(node.word(), None).is_none() {
                    self.assigned.push(node);
                }
            }
            // Of a definition, the name, decorators, defaults and bases are evaluated here.
            Some(Is::StmtFunctionDef | Is::StmtClassDef) => {
                node.children().filter(|child| !child.is_block()).for_each(|child| self.collect(child));
            }
            Some(Is::ExprLambda) => {
                node.child(Is::Parameters).into_iter().for_each(|list| self.collect(list))
            }
            Some(Is::Parameter | Is::TypeParams) => {}
            Some(Is::StmtGlobal) => self.globals.extend(node.children().map(Node::word)),
            Some(Is::StmtNonlocal) => self.nonlocals.extend(node.children().map(Node::word)),
            _ if node.is_any(&IMPORTS) => {
                for import in imports::read(node) {
                    self.imported.entry(import.name).or_default().push(node);
                }
            }
            // Only `:=` binds outside a comprehension.
            _ if node.is_any(&COMPREHENSIONS) => {
                for part in node.children() {
                    match part.is(Is::Comprehension) {
                        true => part.children().skip(1).for_each(|child| self.collect(child)),
                        false => self.collect(part),
                    }
                }
            }
            _ => node.children().for_each(|child| self.collect(child)),
        }
    }
}
