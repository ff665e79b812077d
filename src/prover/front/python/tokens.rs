//! Writes code as tokens. The tree says all that round brackets and trailing commas do, so they are left out.

use ruff_python_ast::token::TokenKind as Lexeme;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::outliner::Outliner;
use super::plan::Lowering;
use super::recovery::{is_code, is_layout};
use super::scopes::{Level, Scope};
use super::shapes::{self, COMPREHENSIONS, IMPORTS, dotted, is_annotation, name_of};
use super::syntax::Node;
use super::{classify, layout};
use crate::prover::model::{Span, Timing};
use crate::prover::project::python::span_of;

/// What is special about a `def` that is an item.
#[derive(Clone, Copy, Default)]
struct Heading<'a> {
    is_method: bool,
    omitted_decorator: Option<Node<'a>>,
    lowering: Option<&'a Lowering>,
}

/// What the writer calls a node of this kind.
pub fn node_name(kind: Option<Is>, buffer: &mut [u8; 4]) -> &str {
    char::from(kind.map_or(u8::MAX, |kind| kind as u8)).encode_utf8(buffer)
}

impl<'a> Outliner<'a> {
    /// Writes the lexer's tokens that come before `offset`.
    pub fn write_up_to(&mut self, offset: usize) {
        while let Some(token) =
            self.syntax.tokens.get(self.next_token).filter(|next| span_of(*next).start < offset)
        {
            self.next_token += 1;
            let span = span_of(token);
            match token.kind() {
                kind if is_layout(kind) => {}
                Lexeme::Comment if self.take_as_trimming(&span) => {}
                Lexeme::Comment => self.comment(span),
                Lexeme::Lpar | Lexeme::Rpar => self.omit(span),
                Lexeme::Comma if self.is_at_the_end_of_a_list() => self.omit(span),
                _ => {
                    self.omit(span.start..span.start);
                    self.writer.leaf(span);
                }
            }
        }
    }

    fn is_at_the_end_of_a_list(&self) -> bool {
        let mut ahead =
            self.syntax.tokens.get(self.next_token..).unwrap_or_default().iter().map(|token| token.kind());
        let next = ahead.find(|kind| is_code(*kind) || *kind == Lexeme::Newline);
        next.is_none_or(|kind| matches!(kind, Lexeme::Rpar | Lexeme::Rsqb | Lexeme::Rbrace | Lexeme::Newline))
    }

    /// Leaves out `span`, and any backslash that continues a line before it.
    fn omit(&mut self, span: Span) {
        let gap = self.writer.gap_before(span.start);
        let is_blank = gap.iter().all(|byte| b" \t\r\n\\".contains(byte));
        let start = if is_blank { span.start - gap.len() } else { span.start };
        self.writer.skip(start..span.end);
    }

    /// Goes on after text that the caller accounts for.
    pub fn pass_over(&mut self, span: Span) {
        self.next_token = self.syntax.token_index(span.end);
        self.omit(span);
    }

    /// Writes what comes before a node.
    pub fn reach(&mut self, node: Node) {
        let start = if node.is_block() { layout::extent(node).start } else { node.start() };
        self.write_up_to(start);
        self.omit(start..start);
    }

    pub fn node(&mut self, node: Node<'a>) {
        self.reach(node);
        if !self.in_annotation && is_annotation(node) {
            return self.annotation(node);
        }
        let Some(ast) = node.ast() else {
            self.writer.open("block");
            self.statements(node);
            return self.writer.close();
        };
        self.mention_own_value(node);
        match ast {
            Ast::ExprName(_) | Ast::Identifier(_) => self.name(node, &[node]),
            Ast::ExprAttribute(_) if let Some(names) = dotted(node) => self.name(node, &names),
            Ast::StringLiteral(_) | Ast::BytesLiteral(_) | Ast::FString(_) | Ast::TString(_) => {
                self.string(node)
            }
            Ast::StmtFunctionDef(_) | Ast::ExprLambda(_) => self.function(node, Heading::default()),
            Ast::StmtClassDef(_) | Ast::StmtTypeAlias(_) => self.inner_definition(node),
            Ast::ExprCall(_) if self.lowered_call(node) => {}
            _ if node.is_any(&IMPORTS) => self.import(node),
            _ if node.is_any(&COMPREHENSIONS) => self.comprehension(node),
            _ => self.wrapped(node, |this| {
                this.mark_what_brackets_mean(node);
                this.mention_imported_module(node);
                this.mention_own_members(node);
                node.children().for_each(|child| this.node(child));
                this.record_blind_calls(node);
                this.record_assignment_through(node);
            }),
        }
    }

    /// `(x): int` does not declare x, and older Pythons need brackets in `except (A, B)` and the like.
    fn mark_what_brackets_mean(&mut self, node: Node) {
        let matters = match node.ast() {
            Some(Ast::StmtAnnAssign(assignment)) => assignment.simple,
            Some(Ast::ExprTuple(_) | Ast::ExprStarred(_) | Ast::ExprNamed(_)) => node.is_recent_syntax(),
            _ => false,
        };
        if matters {
            self.writer.mark("no brackets");
        }
    }

    pub fn wrapped(&mut self, node: Node, write_children: impl FnOnce(&mut Self)) {
        self.writer.open(node_name(node.kind(), &mut [0; 4]));
        write_children(self);
        self.write_up_to(node.end());
        self.writer.close();
    }

    fn statements(&mut self, block: Node<'a>) {
        for statement in block.children() {
            if self.leave_out_if_hoisted(statement) {
            } else if shapes::is_docstring_of_a_definition(statement) {
                self.docstring(statement);
            } else {
                self.node(statement);
            }
        }
    }

    pub fn docstring(&mut self, statement: Node) {
        self.reach(statement);
        self.writer.prose(statement.span());
        self.mention_examples(statement);
        self.pass_over(statement.span());
    }

    pub fn function_item(&mut self, function: Node<'a>, item: &Span, in_class: bool) {
        let decorator = classify::static_decorator(function).filter(|_| in_class);
        if in_class && classify::is_detached_test(function) {
            self.writer.mark("test method");
        }
        let heading = Heading {
            is_method: in_class && decorator.is_none(),
            omitted_decorator: decorator.filter(|decorator| !decorator.has_comment()),
            lowering: self.plan.lowering_of(item, &name_of(function)),
        };
        self.function(function, heading);
    }

    /// Defaults and annotations belong to the scope around a function; only its body is inside.
    fn function(&mut self, function: Node<'a>, heading: Heading<'a>) {
        let Some(body) = function.children().last() else { return };
        let (depth, scope) = (self.scopes.len(), self.declare(Scope::of_function(function), body.span()));
        let first = shapes::parameters(function).next().filter(|_| heading.is_method);
        let receiver = first.and_then(|first| *scope.symbols.get(&name_of(first))?).or(self.receiver);
        self.wrapped(function, |this| {
            for child in function.children().filter(|child| *child != body) {
                if Some(child) == heading.omitted_decorator {
                    this.pass_over(child.span());
                } else if !child.is(Is::Parameters) {
                    this.part_of_a_definition(child);
                } else if !heading.lowering.is_some_and(|lowering| this.lowered_parameters(child, lowering)) {
                    this.reach(child);
                    this.wrapped(child, |this| child.children().for_each(|entry| this.parameter(entry)));
                }
            }
            let timing = if this.timing == Timing::Never { Timing::Never } else { Timing::Call };
            let outer = (this.timing, this.receiver, this.depth);
            (this.timing, this.receiver, this.depth) = (timing, receiver, this.depth.saturating_add(1));
            this.scopes.push(scope);
            this.node(body);
            (this.timing, this.receiver, this.depth) = outer;
        });
        self.scopes.truncate(depth);
    }

    /// A default does not see the function's type parameters.
    pub fn parameter(&mut self, entry: Node<'a>) {
        self.reach(entry);
        let is_generic =
            entry.ancestors().nth(1).is_some_and(|function| function.child(Is::TypeParams).is_some());
        self.wrapped(entry, |this| {
            for child in entry.children() {
                let is_default = entry.is(Is::ParameterWithDefault) && !child.is_first();
                this.outside_if(is_generic && is_default, child);
            }
        });
    }

    /// Type parameters are in scope from here on, until the caller leaves the definition.
    pub fn part_of_a_definition(&mut self, part: Node<'a>) {
        if let Some(definition) = part.parent().filter(|_| part.is(Is::TypeParams)) {
            let scope = self.declare(Scope::of_type_parameters(part), part.start()..definition.end());
            self.scopes.push(scope);
        }
        self.node(part);
    }

    /// A type alias, or a class whose members are not items.
    fn inner_definition(&mut self, definition: Node<'a>) {
        let depth = self.scopes.len();
        self.wrapped(definition, |this| {
            for child in definition.children() {
                this.scopes.extend(child.is_block().then(|| Scope::of(Level::Class, [child])));
                this.part_of_a_definition(child);
            }
        });
        self.scopes.truncate(depth);
    }

    /// Only the first iterable is evaluated outside the comprehension's scope.
    fn comprehension(&mut self, node: Node<'a>) {
        let (first_clause, scope) = (node.child(Is::Comprehension), Scope::of_comprehension(node));
        let scope = self.declare(scope, node.span());
        self.scopes.push(scope);
        self.wrapped(node, |this| {
            for child in node.children() {
                if Some(child) != first_clause {
                    this.node(child);
                    continue;
                }
                this.reach(child);
                this.wrapped(child, |this| {
                    child.children().enumerate().for_each(|(index, part)| this.outside_if(index == 1, part));
                });
            }
        });
        self.scopes.pop();
    }

    /// Writes a node, which may belong to the scope around the innermost.
    fn outside_if(&mut self, is_outside: bool, node: Node<'a>) {
        let innermost = self.scopes.pop_if(|_| is_outside);
        self.node(node);
        self.scopes.extend(innermost);
    }
}
