//! Ruff's tree as a flat table, in which a node knows its parent and each block is a node.

use std::borrow::Cow;

use bstr::ByteSlice;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal, walk_body};
use ruff_python_ast::{AnyNodeRef, NodeKind, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};

use super::recovery::{self, Broken, Recovered};
use crate::prover::limits;
use crate::prover::model::Span;
use crate::prover::project::python::{span_of, too_deep};

pub struct Syntax<'a> {
    pub source: &'a [u8],
    pub tokens: &'a [Token],
    /// In preorder. The first is the module's block.
    nodes: Vec<Stored<'a>>,
    /// By where each starts. In the tree it is a statement that is one long name.
    broken: FxHashMap<usize, Broken>,
    /// Where syntax starts that the oldest Python in use refuses.
    recent: FxHashSet<usize>,
    /// The statements that only Python 2 has, in order.
    pub legacy: Vec<Span>,
}

struct Stored<'a> {
    /// `None` for a block.
    ast: Option<AnyNodeRef<'a>>,
    start: u32,
    end: u32,
    parent: u32,
    /// The first node that is not below this one.
    next: u32,
}

/// Runs `work` on the module's block. The error says why the file cannot be decided.
pub fn with_tree<T>(source: &[u8], work: impl FnOnce(Node) -> T) -> Result<T, String> {
    let Recovered { parsed, broken, legacy } = recovery::parse(source)?;
    let mut flattener = Flattener::default();
    flattener.enter(None, 0..source.len());
    walk_body(&mut flattener, parsed.suite());
    flattener.leave();
    if flattener.is_too_deep {
        return Err(too_deep());
    }
    let recent = parsed.unsupported_syntax_errors().iter().map(|error| error.range.start().into()).collect();
    let syntax = Syntax { source, tokens: parsed.tokens(), nodes: flattener.nodes, broken, recent, legacy };
    syntax.node(0).map(work).ok_or_else(too_deep)
}

#[derive(Default)]
struct Flattener<'a> {
    nodes: Vec<Stored<'a>>,
    open: Vec<u32>,
    is_too_deep: bool,
}

impl<'a> Flattener<'a> {
    fn enter(&mut self, ast: Option<AnyNodeRef<'a>>, span: Span) {
        let parent = self.open.last().copied().unwrap_or_default();
        self.open.push(self.nodes.len() as u32);
        self.nodes.push(Stored { ast, start: span.start as u32, end: span.end as u32, parent, next: 0 });
        self.is_too_deep |= self.open.len() > limits::NESTING;
    }

    fn leave(&mut self) {
        let next = self.nodes.len() as u32;
        if let Some(finished) = self.open.pop().and_then(|index| self.nodes.get_mut(index as usize)) {
            finished.next = next;
        }
    }
}

impl<'a> SourceOrderVisitor<'a> for Flattener<'a> {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        self.enter(Some(node), span_of(&node));
        if self.is_too_deep { TraversalSignal::Skip } else { TraversalSignal::Traverse }
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        self.leave();
    }

    fn visit_body(&mut self, body: &'a [Stmt]) {
        if let Some((first, last)) = body.first().zip(body.last()) {
            self.enter(None, first.start().into()..last.end().into());
            walk_body(self, body);
            self.leave();
        }
    }
}

impl<'a> Syntax<'a> {
    fn node(&'a self, index: u32) -> Option<Node<'a>> {
        Some(Node { syntax: self, stored: self.nodes.get(index as usize)?, index })
    }

    pub fn text(&self, span: Span) -> &'a [u8] {
        self.source.get(span).unwrap_or_default()
    }

    /// The index of the first token that starts at `offset` or later.
    pub fn token_index(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| usize::from(token.start()) < offset)
    }

    pub fn tokens_from(&self, offset: usize) -> &'a [Token] {
        self.tokens.get(self.token_index(offset)..).unwrap_or_default()
    }

    pub fn comments(&self, within: Span) -> impl Iterator<Item = Span> + use<'a> {
        let tokens = self.tokens_from(within.start).iter();
        let inside = tokens.take_while(move |token| usize::from(token.start()) < within.end);
        inside.filter(|token| token.kind() == TokenKind::Comment).map(span_of)
    }

    pub fn has_comment(&self, within: Span) -> bool {
        self.comments(within).next().is_some()
    }

    pub fn column(&self, offset: usize) -> usize {
        self.text(0..offset).rfind_byte(b'\n').map_or(offset, |at| offset - at - 1)
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub syntax: &'a Syntax<'a>,
    stored: &'a Stored<'a>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    /// `None` for a block.
    pub fn ast(self) -> Option<AnyNodeRef<'a>> {
        self.stored.ast
    }

    pub fn kind(self) -> Option<NodeKind> {
        self.ast().map(AnyNodeRef::kind)
    }

    pub fn is(self, kind: NodeKind) -> bool {
        self.kind() == Some(kind)
    }

    pub fn is_any(self, kinds: &[NodeKind]) -> bool {
        self.kind().is_some_and(|kind| kinds.contains(&kind))
    }

    pub fn is_block(self) -> bool {
        self.ast().is_none()
    }

    pub fn broken(self) -> Option<&'a Broken> {
        self.syntax.broken.get(&self.start())
    }

    pub fn is_recent_syntax(self) -> bool {
        self.syntax.recent.contains(&self.start())
    }

    pub fn start(self) -> usize {
        self.stored.start as usize
    }

    pub fn end(self) -> usize {
        self.stored.end as usize
    }

    pub fn span(self) -> Span {
        self.start()..self.end()
    }

    pub fn bytes(self) -> &'a [u8] {
        self.syntax.text(self.span())
    }

    /// The name that it is, as Python normalises it. Empty for any other node.
    pub fn word(self) -> Cow<'a, str> {
        let word = match self.ast() {
            Some(AnyNodeRef::ExprName(name)) => name.id.as_str(),
            Some(AnyNodeRef::Identifier(name)) => name.id.as_str(),
            _ => return "".into(),
        };
        // The parser saw one stand-in for all the bytes that are not UTF-8.
        if self.bytes().is_utf8() {
            word.into()
        } else {
            self.bytes().iter().copied().map(char::from).collect()
        }
    }

    pub fn has_comment(self) -> bool {
        self.syntax.has_comment(self.span())
    }

    pub fn parent(self) -> Option<Self> {
        self.syntax.node(self.stored.parent).filter(|_| self.index > 0)
    }

    pub fn is_in(self, kind: NodeKind) -> bool {
        self.parent().is_some_and(|parent| parent.is(kind))
    }

    pub fn is_first(self) -> bool {
        self.index == self.stored.parent + 1
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index: u32| self.syntax.node(index).filter(|_| index < self.stored.next);
        std::iter::successors(within(self.index + 1), move |child| within(child.stored.next))
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn child(self, kind: NodeKind) -> Option<Self> {
        self.children().find(|child| child.is(kind))
    }

    /// Its first block, which for a loop is not the `else`.
    pub fn body(self) -> Option<Self> {
        self.children().find(|child| child.is_block())
    }

    /// This node and everything below it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.stored.next).filter_map(move |index| self.syntax.node(index))
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.stored.next).contains(&other.index)
    }
}
