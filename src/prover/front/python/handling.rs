//! What code does with the value of a name, and the calls whose callee has none.

use ruff_python_ast::{AnyNodeRef as Ast, ExprContext, NodeKind as Is};

use super::effects::CONSTRUCTORS;
use super::lookup::MEMBERS;
use super::outliner::Outliner;
use super::shapes::{arguments, callee, name_of, parameters};
use super::syntax::Node;
use crate::prover::model::{BlindCall, Handling, Reference};
use crate::prover::words::is_among;

fn is_assigned(node: Node) -> bool {
    let context = match node.ast() {
        Some(Ast::ExprName(name)) => name.ctx,
        Some(Ast::ExprAttribute(attribute)) => attribute.ctx,
        Some(Ast::ExprSubscript(subscript)) => subscript.ctx,
        _ => return false,
    };
    matches!(context, ExprContext::Store | ExprContext::Del)
}

/// The bases and the metaclass of a class, without their type arguments.
fn extended(class: Node) -> impl Iterator<Item = Node> {
    arguments(class).filter_map(|argument| match argument.kind()? {
        Is::Keyword => argument.children().last().filter(|_| name_of(argument) == "metaclass"),
        Is::ExprSubscript => argument.first(),
        _ => Some(argument),
    })
}

/// Whether it is the `self` of a constructor.
fn is_under_construction(name: Node) -> bool {
    let function = name.ancestors().find(|outer| outer.is(Is::StmtFunctionDef));
    function.is_some_and(|function| {
        name.word() == "self"
            && is_among(CONSTRUCTORS, &name_of(function))
            && parameters(function).next().is_some_and(|first| name_of(first) == "self")
    })
}

impl<'a> Outliner<'a> {
    pub fn handling(&self, node: Node<'a>) -> Handling {
        let Some(outer) = node.parent() else { return Handling::Kept };
        match outer.kind() {
            _ if is_assigned(node) => Handling::Mutated,
            // Python 2's statements parse as a tuple, or with `>>` as a shift.
            Some(Is::ExprTuple | Is::ExprBinOp)
                if node.is_first()
                    && matches!(node.bytes(), b"print" | b"exec")
                    && !outer.bytes().starts_with(b"(") =>
            {
                Handling::Called
            }
            _ if node.is(Is::ExprAttribute) && name_of(node) == MEMBERS && !is_assigned(outer) => {
                Handling::Handed(None)
            }
            Some(Is::ExprCall) if outer.is_in(Is::Decorator) => Handling::Decorates { has_arguments: true },
            Some(Is::ExprCall) => Handling::Called,
            Some(Is::Decorator) => Handling::Decorates { has_arguments: false },
            Some(Is::Arguments) => match outer.parent().and_then(callee) {
                Some(function) => Handling::Handed(self.acted_on.get(&function.span()).copied()),
                None if name_of(node) == "metaclass" => Handling::Called,
                None if node.is(Is::Keyword) => Handling::Handed(None),
                None => Handling::Extended,
            },
            Some(Is::Keyword) => self.handling(outer),
            _ if self.in_annotation => Handling::Annotates,
            // What is done to a part is done to the whole, except that it is the part that gets called.
            Some(Is::ExprSubscript | Is::ExprAttribute) if node.is_first() => match self.handling(outer) {
                Handling::Called | Handling::Decorates { .. } => Handling::Kept,
                same => same,
            },
            Some(Is::ExprSubscript) if is_assigned(outer) => Handling::Kept,
            Some(Is::ExprIf) if outer.children().nth(1) == Some(node) => Handling::Inspected,
            Some(
                Is::ExprTuple
                | Is::ExprList
                | Is::ExprSet
                | Is::ExprDict
                | Is::ExprStarred
                | Is::ExprBoolOp
                | Is::ExprIf,
            ) => match self.handling(outer) {
                // A loop or a sum passes the elements on.
                _ if [Is::Comprehension, Is::StmtFor, Is::ExprBinOp]
                    .into_iter()
                    .any(|it| outer.is_in(it)) =>
                {
                    Handling::Kept
                }
                same @ (Handling::Inspected | Handling::Handed(_) | Handling::Extended) => same,
                _ => Handling::Kept,
            },
            Some(
                Is::ExprSubscript
                | Is::ExprSlice
                | Is::ExprCompare
                | Is::ExprBinOp
                | Is::ExprUnaryOp
                | Is::InterpolatedElement
                | Is::Comprehension
                | Is::StmtFor
                | Is::StmtIf
                | Is::ElifElseClause
                | Is::StmtWhile
                | Is::StmtAssert
                | Is::StmtExpr
                | Is::ExceptHandlerExceptHandler
                | Is::PatternMatchValue
                | Is::PatternMatchClass,
            ) => Handling::Inspected,
            // `raise Error` constructs one.
            Some(Is::StmtRaise) => Handling::Called,
            _ => Handling::Kept,
        }
    }

    /// To be called just before `reference` is written for `node`.
    pub fn remember(&mut self, node: Node, reference: &Reference) {
        if !matches!(
            reference.handling,
            Handling::Annotates | Handling::Inspected | Handling::Handed(_) | Handling::Kept
        ) {
            let index = self.writer.current().map_or(0, |item| item.references.len());
            self.acted_on.insert(node.span(), index as u32);
        }
    }

    /// To be called once the callee, the decorator or the bases of `node` are written.
    pub fn record_blind_calls(&mut self, node: Node<'a>) {
        let called: Vec<Node> = match node.kind() {
            Some(Is::ExprCall) => node.first().into_iter().collect(),
            Some(Is::Decorator) => node.first().map(|it| callee(it).unwrap_or(it)).into_iter().collect(),
            Some(Is::Arguments) if node.is_in(Is::StmtClassDef) => {
                node.parent().into_iter().flat_map(extended).collect()
            }
            _ => return,
        };
        for function in called {
            // A sort calls its key.
            let is_harmless = function.is(Is::ExprAttribute)
                && function.first().is_some_and(|receiver| self.is_fresh(receiver))
                && name_of(function) != "sort";
            if !is_harmless && !self.acted_on.contains_key(&function.span()) {
                self.blind_call(function.is(Is::ExprAttribute).then(|| name_of(function).into_owned()));
            }
        }
    }

    /// Whether it is a variable of this very function that only ever holds literals.
    fn is_fresh(&self, node: Node) -> bool {
        self.scopes.last().is_some_and(|scope| scope.holds_only_literals(&node.word()))
    }

    /// For any node that is no reference, once its parts are written.
    pub fn record_assignment_through(&mut self, target: Node<'a>) {
        if !is_assigned(target) {
            return;
        }
        let is_shared = match target.first() {
            // The reference says so itself.
            Some(whole) if self.acted_on.contains_key(&whole.span()) => false,
            Some(whole) => !self.is_fresh(whole) && !is_under_construction(whole),
            // `items += more` changes a list in place.
            None => {
                let is_outer =
                    self.scopes.last().is_some_and(|scope| scope.nonlocals.contains(&target.word()));
                is_outer || (self.depth > 0 && target.is_in(Is::StmtAugAssign) && !self.is_fresh(target))
            }
        };
        if let Some(item) = self.writer.current() {
            item.assigns_through_locals |= is_shared;
        }
    }

    pub fn blind_call(&mut self, method: Option<String>) {
        let depth = self.depth;
        if let Some(item) = self.writer.current() {
            item.blind_calls.push(BlindCall { method, depth });
        }
    }
}
