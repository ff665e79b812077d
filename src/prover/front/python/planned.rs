//! Writes each special form so that both sides have equal tokens exactly when it was done right.

use ruff_python_ast::NodeKind as Is;
use ruff_python_ast::token::TokenKind as Lexeme;

use super::classify;
use super::outliner::Outliner;
use super::plan::Lowering;
use super::shapes::{annotation_of, arguments, assignment, callee, decorators, dotted, last_name};
use super::syntax::Node;
use crate::prover::model::{Handling, Item, Reference, Role, Timing};
use crate::prover::project::python::span_of;
use crate::prover::words::qualified_words;

/// Whether the text shows that a receiver may be no instance of `class`, whatever its annotation says.
fn may_be_no(class: &str, receiver: Node) -> bool {
    let is_another = |value: Node| match callee(value).map(last_name) {
        Some(maker) => maker != class && maker.trim_start_matches('_').starts_with(char::is_uppercase),
        None => value.is_any(&[Is::ExprDict, Is::ExprList]) || classify::is_immutable_literal(value),
    };
    let around =
        receiver.ancestors().find(|outer| outer.is(Is::StmtFunctionDef)).or(receiver.ancestors().last());
    let assignments = around.filter(|_| receiver.is(Is::ExprName)).into_iter().flat_map(Node::descendants);
    let mut values = assignments.filter_map(assignment).filter_map(|(targets, value)| {
        value.filter(|value| {
            !value.is(Is::ExprNoneLiteral) && targets.iter().any(|it| it.word() == receiver.word())
        })
    });
    is_another(receiver) || values.any(is_another)
}

impl<'a> Outliner<'a> {
    pub fn as_planned(&self, item: Item, statement: Node) -> Item {
        // Any decorator could tell a method from a function.
        let is_plain = || decorators(statement).next().is_none() && classify::ignores_its_class(statement);
        match self.plan.lowering_of(&item.span, item.word()) {
            Some(Lowering { method: Some(_), .. }) if is_plain() => Item { role: Role::Standalone, ..item },
            _ => item,
        }
    }

    /// Writes `self` bare, and its type as a reference: the annotation before, the class after.
    pub fn lowered_parameters(&mut self, list: Node<'a>, lowering: &Lowering) -> bool {
        let is_plain = |entry: &Node| entry.is(Is::ParameterWithDefault) && entry.children().count() == 1;
        let first = list.first().filter(is_plain).and_then(Node::first).filter(|first| !first.has_comment());
        let Some((first, receiver)) = first.and_then(|first| Some((first, first.first()?))) else {
            return false;
        };
        let annotation = annotation_of(first);
        let written =
            annotation.map(|hint| String::from_utf8_lossy(hint.bytes()).trim_matches(['"', '\'']).to_owned());
        let is_lazy =
            self.has_lazy_annotations || annotation.is_some_and(|hint| hint.is(Is::ExprStringLiteral));
        let (path, fixed) = match (&lowering.method, written) {
            (None, Some(written)) => match qualified_words(written.as_bytes(), 0..written.len(), ".").pop() {
                Some((span, path)) if span.len() == written.len() => (path, None),
                _ => return false,
            },
            (Some(method), written)
                if written.as_ref().is_none_or(|name| *name == method.class_name && is_lazy) =>
            {
                (vec![method.class_name.clone()], Some(method.class.clone()))
            }
            _ => return false,
        };
        let (offset, timing) = (first.start(), Timing::Never);
        self.writer.mention(Reference {
            path,
            offset,
            timing,
            fixed: fixed.map(Box::new),
            ..Reference::default()
        });
        self.writer.mark("receiver");
        self.node(receiver);
        self.pass_over(receiver.end()..first.end());
        list.children().skip(1).for_each(|entry| self.parameter(entry));
        self.write_up_to(list.end());
        true
    }

    /// Writes `T.f(receiver, rest)` and `receiver.f(rest)` alike.
    pub fn lowered_call(&mut self, call: Node<'a>) -> bool {
        let Some(function) = callee(call) else { return false };
        let name = last_name(function);
        let Some(lowering) = self.plan.lowered.get(&*name) else { return false };
        let receiver = match lowering.method {
            Some(_) => function.first().filter(|_| function.is(Is::ExprAttribute)),
            None => arguments(call).next().filter(|first| !first.is_any(&[Is::Keyword, Is::ExprStarred])),
        };
        let Some(receiver) = receiver else { return false };
        if lowering.method.as_ref().is_some_and(|method| may_be_no(&method.class_name, receiver)) {
            return false;
        }
        let head_end = receiver.end().max(function.end());
        if self.syntax.has_comment(call.start()..head_end) {
            return false;
        }
        let target = match &lowering.method {
            Some(method) => Some(Reference {
                path: vec![name.into_owned()],
                offset: function.start(),
                timing: self.timing,
                fixed: Some(method.place.clone().into()),
                ..Reference::default()
            }),
            None => dotted(function).and_then(|names| self.reference_for(function, &names)),
        };
        let Some(target) = target else { return false };
        self.writer.open("lowered call");
        self.pass_over(call.start()..receiver.start());
        self.node(receiver);
        self.pass_over(receiver.end()..head_end);
        self.remember(function, &target);
        self.writer.mention(Reference { handling: Handling::Called, depth: self.depth, ..target });
        // Only one side has a comma after the receiver.
        let rest: Vec<Node> = arguments(call).filter(|argument| *argument != receiver).collect();
        let next = rest.first().map_or(head_end, |next| next.start());
        let mut between =
            self.syntax.tokens_from(head_end).iter().take_while(|token| span_of(*token).start < next);
        if let Some(comma) = between.find(|token| token.kind() == Lexeme::Comma).map(span_of) {
            self.write_up_to(comma.start);
            self.pass_over(comma);
        }
        rest.into_iter().for_each(|argument| self.node(argument));
        self.write_up_to(call.end());
        self.writer.close();
        true
    }
}
