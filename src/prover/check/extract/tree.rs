//! An item's syntax in a form that can be walked in any direction.

use crate::prover::check::world;
use crate::prover::model::{
    Construct, Extraction, Hazard, ItemRef, Meaning, Piece, Reference, Slot, Span, SymbolId, Syntax, Token,
    TokenKind, Usage, Written,
};

/// Resolves a reference on the side that has the helpers.
pub type Lookup<'l> = &'l dyn Fn(&ItemRef, &Reference) -> Meaning;

struct Stored {
    piece: Piece,
    construct: Construct,
    slot: Slot,
    hazard: Option<Hazard>,
    parent: usize,
    /// The first node that is not below this one.
    next: usize,
}

pub struct Tree {
    pub item: ItemRef,
    pub facts: &'static Extraction,
    /// In preorder.
    nodes: Vec<Stored>,
}

impl Tree {
    pub fn of(item: &ItemRef) -> Option<Self> {
        let facts = item.file.profile.extraction.filter(|_| item.role.is_code() && !item.is_unparsed)?;
        let mut tree = Self { item: item.clone(), facts, nodes: Vec::new() };
        tree.add((facts.syntax)(Written { item, file: &item.file }), 0);
        Some(tree)
    }

    fn add(&mut self, Syntax { piece, construct, slot, hazard, children }: Syntax, parent: usize) {
        let index = self.nodes.len();
        self.nodes.push(Stored { piece, construct, slot, hazard, parent, next: 0 });
        children.into_iter().for_each(|child| self.add(child, index));
        let next = self.nodes.len();
        self.nodes.get_mut(index).into_iter().for_each(|own| own.next = next);
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// The function or the binding that the item is, if it is one.
    pub fn definition(&self) -> Option<Node<'_>> {
        let root = self.root();
        let own = if root.construct() == Construct::Other { root.children().last()? } else { root };
        own.is_any(&[Construct::Function, Construct::Binding]).then_some(own)
    }

    pub fn occurrences(&self, variable: SymbolId) -> impl Iterator<Item = Node<'_>> {
        self.root().descendants().filter(move |node| node.variable() == Some(variable))
    }

    /// The prose that the tree leaves out.
    pub fn comments(&self) -> impl Iterator<Item = Token> {
        let kept: Vec<u32> =
            self.root().descendants().filter(|node| node.is_prose()).map(|node| node.token().start).collect();
        let prose = self.item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_)));
        prose.copied().filter(move |token| !kept.contains(&token.start))
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub tree: &'t Tree,
    index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.tree, other.tree)
    }
}

impl<'t> Node<'t> {
    #[expect(clippy::indexing_slicing, reason = "a node is only made from an index into its tree")]
    fn stored(self) -> &'t Stored {
        &self.tree.nodes[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn construct(self) -> Construct {
        self.stored().construct
    }

    pub fn is(self, construct: Construct) -> bool {
        self.construct() == construct
    }

    pub fn is_any(self, constructs: &[Construct]) -> bool {
        constructs.contains(&self.construct())
    }

    pub fn slot(self) -> Slot {
        self.stored().slot
    }

    pub fn hazard(self) -> Option<Hazard> {
        self.stored().hazard
    }

    pub fn has(self, hazard: Hazard) -> bool {
        self.hazard() == Some(hazard)
    }

    pub fn token(self) -> Token {
        self.stored().piece.token
    }

    /// What a leaf stands for, however it is spelled.
    pub fn value(self) -> &'t [u8] {
        self.stored().piece.value.as_deref().unwrap_or(self.text())
    }

    /// Empty for a node.
    pub fn text(self) -> &'t [u8] {
        self.tree.item.file.text(self.token().span())
    }

    pub fn is_prose(self) -> bool {
        matches!(self.token().kind, TokenKind::Prose(_))
    }

    /// Whether it is only a word, or some of the text of a string.
    pub fn is_text(self) -> bool {
        self.token().kind == TokenKind::Text || (self.is(Construct::Word) && self.hazard().is_none())
    }

    pub fn is_literal(self) -> bool {
        matches!(self.construct(), Construct::Literal(_))
    }

    pub fn variable(self) -> Option<SymbolId> {
        if let Construct::Local(id, _) = self.construct() { Some(id) } else { None }
    }

    /// Each name of its variable, itself included. None if it is no variable.
    pub fn occurrences(self) -> impl Iterator<Item = Self> {
        self.variable().into_iter().flat_map(move |id| self.tree.occurrences(id))
    }

    /// [`Usage::Read`] for what is no variable.
    pub fn usage(self) -> Usage {
        if let Construct::Local(_, usage) = self.construct() { usage } else { Usage::Read }
    }

    pub fn reference_index(self) -> Option<usize> {
        if let TokenKind::Reference(index) = self.token().kind { Some(index as usize) } else { None }
    }

    pub fn reference(self) -> Option<&'t Reference> {
        self.tree.item.references.get(self.reference_index()?)
    }

    pub fn meaning(self, lookup: Lookup) -> Option<Meaning> {
        Some(lookup(&self.tree.item, self.reference()?))
    }

    /// From its first leaf to its last.
    pub fn span(self) -> Span {
        let spans = || self.descendants().map(|node| node.token().span()).filter(|span| !span.is_empty());
        spans().next().map_or(0, |first| first.start)..spans().next_back().map_or(0, |last| last.end)
    }

    /// Its text on one line, for a message.
    pub fn source(self) -> String {
        squeezed(self.tree.item.file.text(self.span()))
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.stored().parent))
    }

    pub fn is_in(self, construct: Construct) -> bool {
        self.parent().is_some_and(|parent| parent.is(construct))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// This node, and those around it below its function.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        [self].into_iter().chain(self.ancestors().take_while(|outer| !outer.is(Construct::Function)))
    }

    /// The function that evaluates it.
    pub fn frame(self) -> Option<Self> {
        self.ancestors().find(|outer| outer.is(Construct::Function))
    }

    /// The child of a block that it is in, within its function.
    pub fn statement(self) -> Option<Self> {
        self.lineage().find(|node| node.is_in(Construct::Block))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index: usize| (index < self.stored().next).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.stored().next))
    }

    /// The children that are more than words.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| !child.is(Construct::Word) || child.has(Hazard::Receiver))
    }

    /// Those of a block.
    pub fn statements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| !matches!(child.text(), b"{" | b"}"))
    }

    pub fn earlier_siblings(self) -> impl Iterator<Item = Self> {
        self.parent().into_iter().flat_map(Self::children).take_while(move |sibling| *sibling != self)
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Self> {
        self.parent().into_iter().flat_map(Self::children).filter(move |sibling| sibling.index > self.index)
    }

    pub fn in_slot(self, slot: Slot) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.slot() == slot)
    }

    pub fn child(self, slot: Slot) -> Option<Self> {
        self.in_slot(slot).next()
    }

    /// The members of a list, or else itself.
    pub fn listed(self) -> Vec<Self> {
        let members = self.children().filter(|child| !matches!(child.text(), b"," | b"(" | b")"));
        if self.is(Construct::List) { members.collect() } else { vec![self] }
    }

    /// This node and everything below it, in source order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.stored().next).map(move |index| self.at(index))
    }

    pub fn contains(self, other: Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && (self.index..self.stored().next).contains(&other.index)
    }

    /// Whether it ends before `other` starts.
    pub fn precedes(self, other: Self) -> bool {
        self.stored().next <= other.index
    }

    /// The first child that has no slot, and is no part of `name` and no word that changes nothing.
    pub fn oddity(self, name: &[u8]) -> Option<Self> {
        let facts = self.tree.facts;
        let is_plain = |word: Self| {
            let mut known = facts.plain_words.iter().chain(&facts.awaited);
            word.is(Construct::Word)
                && (name.ends_with(word.text()) || known.any(|known| known.as_bytes() == word.text()))
        };
        self.children().find(|child| child.slot() == Slot::None && !is_plain(*child))
    }
}

pub fn squeezed(text: &[u8]) -> String {
    String::from_utf8_lossy(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of a node, which names it well enough.
pub fn excerpt(node: Node) -> String {
    world::excerpt(node.tree.item.file.text(node.span()))
}
