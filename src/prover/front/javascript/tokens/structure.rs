//! Writes the structure of a node, without what a formatter may change.

use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;
use oxc_ast::AstKind;

use super::state::Tokens;
use crate::prover::front::javascript::effects;
use crate::prover::front::javascript::formatting::{are_brackets_free, is_a_comma_list};
use crate::prover::front::javascript::handling::{self, callee_of, method_of};
use crate::prover::front::javascript::syntax::Node;
use crate::prover::model::{BlindCall, Conduct, Span, Timing};

impl Tokens {
    /// `outer` says when the node around it is evaluated.
    pub fn node(&mut self, node: Node, outer: Timing) {
        let timing = match node.kind() {
            // The lexer's token for a template's text has the backticks and braces around it.
            AstKind::TemplateElement(_) => return,
            _ if outer == Timing::Never || node.is_erased() => Timing::Never,
            _ if node.is_function() || node.is_instance_value() => Timing::Call,
            AstKind::Decorator(_) => self.class_timing,
            _ => outer,
        };
        let around = (self.depth, self.class_depth, self.class_timing);
        match node.kind() {
            AstKind::Decorator(_) => self.depth = self.class_depth,
            // To construct an object runs what is one level down, and none of its methods.
            AstKind::Function(_) if handling::is_called_only_by_name(node) => {
                self.depth = self.depth.saturating_add(2)
            }
            _ if node.is_function() || node.is_instance_value() => self.depth = self.depth.saturating_add(1),
            _ => {}
        }
        if matches!(node.kind(), AstKind::Class(_)) {
            (self.class_depth, self.class_timing) = (self.depth, timing);
        }
        self.write(node, timing);
        (self.depth, self.class_depth, self.class_timing) = around;
    }

    fn write(&mut self, node: Node, timing: Timing) {
        self.tape.pass(node.start());
        if let Some(item) = self.tape.current().filter(|_| handling::is_its_module(node)) {
            item.is_pinned = true;
        }
        if self.name(node, timing) || self.jsx_text(node) {
            return;
        }
        self.mention_the_unnamed(node, timing);
        let is_structure = self.omit_formatting(node);
        if is_structure {
            self.tape
                .open(self.kind_names.entry(node.kind().ty()).or_insert_with_key(|kind| format!("{kind:?}")));
        }
        node.children().for_each(|child| self.node(child, timing));
        self.tape.pass(node.end());
        if is_structure {
            self.tape.close();
        }
        self.record_blind_call(node, timing);
        if let Some(item) = self.tape.current() {
            item.assigns_through_locals |= handling::is_blind_assignment(node);
        }
    }

    fn record_blind_call(&mut self, node: Node, timing: Timing) {
        let method = match (node.kind(), callee_of(node)) {
            (AstKind::Decorator(_), Some(factory)) if callee_of(factory).is_some() => return,
            (_, Some(callee)) if handling::is_a_named_base(callee) => return,
            (AstKind::CallExpression(call), _) if call.callee.get_inner_expression().is_function() => {
                let depth = self.depth;
                return self.tape.current().into_iter().for_each(|item| item.immediate_calls.push(depth));
            }
            (_, Some(callee)) if !self.callees.contains_key(&callee.id()) => {
                let method = method_of(callee);
                let is_harmless =
                    |name: &str| matches!(effects::method(name), Conduct::Pure | Conduct::Mutates);
                if method.as_deref().is_some_and(is_harmless)
                    && callee.children().next().is_some_and(handling::is_fresh)
                {
                    return;
                }
                method
            }
            // These run another module, or let any that is waiting run.
            (AstKind::ImportExpression(_) | AstKind::AwaitExpression(_), _) => None,
            (AstKind::VariableDeclaration(declaration), _) if declaration.kind.is_using() => None,
            _ => return,
        };
        let call = BlindCall { method, depth: self.depth };
        if let Some(item) = self.tape.current().filter(|_| timing != Timing::Never) {
            item.blind_calls.push(call);
        }
    }

    /// Leaves out the tokens that a formatter adds to what spans lines. Returns whether the node is more.
    fn omit_formatting(&mut self, node: Node) -> bool {
        let tape = &mut self.tape;
        match node.kind() {
            AstKind::ParenthesizedExpression(_) if are_brackets_free(node) => {
                tape.omit(Some(node.start()..node.start() + 1), &["("]);
                tape.omit(Some(node.end().saturating_sub(1)..node.end()), &[")"]);
                return false;
            }
            AstKind::TSUnionType(union) => {
                let first = tape.tokens_in(node.span()).next();
                tape.omit(first, &["|"]);
                return union.types.len() > 1;
            }
            AstKind::TSTypeLiteral(_) => node.children().for_each(|member| self.omit_separator(member)),
            // After a hole, the comma is what makes it one.
            _ if is_a_comma_list(node) => {
                let ending = tape.tokens_in(node.span()).rev().skip(1).next_tuple();
                let comma = ending
                    .filter(|(_, before): &(Span, Span)| !matches!(tape.text(before.clone()), b"," | b"["));
                tape.omit(comma.map(|(comma, _)| comma), &[","]);
            }
            _ => {}
        }
        true
    }

    /// Leaves out the comma or semicolon that ends a member.
    pub fn omit_separator(&mut self, member: Node) {
        let last = self.tape.tokens_in(member.span()).next_back();
        let next = self.tape.tokens_in(member.end()..member.parent().end()).next();
        [last, next].into_iter().for_each(|token| self.tape.omit(token, &[";", ","]));
    }

    /// JSX drops white space that has a line break in it at either end of a text, reads it as one
    /// space between words, and keeps any other.
    fn jsx_text(&mut self, node: Node) -> bool {
        let source = Arc::clone(&self.tape.source);
        let text = source.get(node.span()).unwrap_or_default();
        match (node.kind(), node.parent().kind()) {
            // Prettier writes a space at a line's end in this way.
            (AstKind::JSXExpressionContainer(_), AstKind::JSXElement(_) | AstKind::JSXFragment(_))
                if matches!(text, b"{\" \"}" | b"{' '}") =>
            {
                self.tape.replace(node.span(), |writer, span| writer.skip(span));
                self.tape.mark(" ");
            }
            (AstKind::JSXText(_), _) => self.tape.replace(node.span(), |writer, span| {
                let mut start = span.start;
                for run in
                    text.chunk_by(|one, other| one.is_ascii_whitespace() == other.is_ascii_whitespace())
                {
                    let piece = start..start + run.len();
                    start = piece.end;
                    match (run.trim_ascii().is_empty(), run.contains(&b'\n')) {
                        (false, _) => writer.leaf(piece),
                        (true, true) if piece.start == span.start || piece.end == span.end => {}
                        (true, true) => writer.mark(" "),
                        (true, false) => writer.mark(&run.to_str_lossy()),
                    }
                }
            }),
            _ => return false,
        }
        true
    }
}
