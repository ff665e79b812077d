//! Builds an outline, and makes sure that no byte is left out of it.
//!
//! Grammars hide tokens. Whatever a language neither writes nor skips on purpose becomes a leaf
//! here, unless it is white space.

use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::prover::model::{
    Body, Fact, Form, ImportId, Item, ItemId, Kind, Name, Namespace, Outline, Reference, Span, SymbolId,
    Timing, Token, TokenKind, Visibility,
};
use crate::prover::resolve::Locals;
use crate::prover::words::qualified_words;

pub struct Writer {
    body: Body,
    locals: Locals,
    /// The item being written, after the containers around it.
    open: Vec<ItemId>,
    /// Everything before this is accounted for.
    cursor: usize,
    /// Grammars hang a comment on whichever node is near, so it waits for the next leaf.
    comments: Vec<Token>,
}

pub fn name_hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

impl Deref for Writer {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl DerefMut for Writer {
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}

impl Writer {
    pub fn new(source: Arc<[u8]>) -> Self {
        let (locals, open, comments) = Default::default();
        Self { body: Body { source, ..Body::default() }, locals, open, cursor: 0, comments }
    }

    /// The error says why the file cannot be decided.
    pub fn finish(mut self) -> Result<Outline, String> {
        self.advance(self.source.len());
        self.link_local_imports();
        Outline::new(self.body)
    }

    pub fn text(&self, span: Span) -> &[u8] {
        self.source.get(span).unwrap_or_default()
    }

    /// Records something that does not compile, which a commit may keep but not bring in.
    pub fn fault(&mut self, offset: usize, what: impl Into<Fact>) {
        self.faults.push((offset, what.into()));
    }

    /// Declares a local whose name stands at `offset`, and that the text in `scope` can name.
    pub fn declare(&mut self, name: Name, kind: Kind, offset: usize, scope: Span) -> SymbolId {
        self.locals.declare(&mut self.body, name, kind, offset, scope)
    }

    /// The local that `word` means at `offset`. Locals whose scopes end before the open item are forgotten.
    pub fn local(&self, word: &str, namespace: Namespace, offset: usize) -> Option<SymbolId> {
        self.locals.lookup(&self.body, word, namespace, offset)
    }

    /// Starts an item at its span's start, inside the item that is open, if one is.
    pub fn begin(&mut self, item: Item) -> ItemId {
        self.advance(item.span.start);
        self.locals.advance(item.span.start);
        let id = self.body.items.push(Item { parent: self.open.last().copied(), ..item });
        self.open.push(id);
        id
    }

    /// Takes back the item that was written last, so that its tokens can start others.
    pub fn take_last(&mut self) -> Item {
        self.items.pop().unwrap_or_default()
    }

    pub fn visibility(&mut self, visibility: Visibility) {
        if let Some(item) = self.current() {
            item.visibilities.push(visibility);
        }
    }

    pub fn end(&mut self) {
        let end = self.current().map_or(0, |item| item.span.end);
        self.advance(end);
        self.flush_comments();
        self.current().into_iter().for_each(Item::shrink_to_fit);
        self.open.pop();
    }

    pub fn current(&mut self) -> Option<&mut Item> {
        Some(&mut self.body.items[*self.open.last()?])
    }

    /// The open item, and how many tokens it has so far.
    pub fn position(&self) -> Option<(ItemId, usize)> {
        self.open.last().map(|id| (*id, self.items[*id].tokens.len()))
    }

    pub fn open(&mut self, kind: &str) {
        self.push(TokenKind::Open(name_hash(kind)), self.cursor..self.cursor);
    }

    pub fn close(&mut self) {
        self.push(TokenKind::Close, self.cursor..self.cursor);
    }

    pub fn mark(&mut self, fact: &str) {
        self.push(TokenKind::Mark(name_hash(fact)), self.cursor..self.cursor);
    }

    pub fn token(&mut self, kind: TokenKind, span: Span) {
        self.skip(span.clone());
        self.flush_comments();
        self.push(kind, span);
    }

    pub fn leaf(&mut self, span: Span) {
        self.token(TokenKind::Leaf, span);
    }

    /// Text that may shift with its first line.
    pub fn prose(&mut self, span: Span) {
        self.token(TokenKind::Prose(self.column(span.start) as u16), span);
    }

    pub fn comment(&mut self, span: Span) {
        // Some grammars count the line's end as part of the comment.
        let end = span.start + self.text(span.clone()).trim_end_with(|c| c == '\r' || c == '\n').len();
        self.skip(span.start..end);
        let kind = TokenKind::Prose(self.column(span.start) as u16);
        self.comments.push(Token { kind, start: span.start as u32, end: end as u32 });
    }

    pub fn reference(&mut self, reference: Reference, span: Span) {
        let index = self.current().map_or(0, |item| item.references.len());
        self.token(TokenKind::Reference(index as u32), span);
        self.mention(reference);
    }

    /// A reference that must keep its meaning, but whose text is in some other token.
    pub fn mention(&mut self, reference: Reference) {
        if let Some(item) = self.current() {
            item.references.push(reference);
        }
    }

    /// Writes the open item as bytes that must not change. Any word in them may be a name.
    pub fn unparsed(&mut self, span: Span, separator: &str) {
        let source = Arc::clone(&self.source);
        self.leaf(span.clone());
        for (word, path) in qualified_words(&source, span, separator) {
            self.mention(Reference {
                path,
                offset: word.start,
                timing: Timing::Call,
                ..Reference::default()
            });
        }
        if let Some(item) = self.current() {
            item.is_unparsed = true;
        }
    }

    fn link_local_imports(&mut self) {
        let Body { items, imports, .. } = &mut self.body;
        let local = imports.ids().into_group_map_by(|id| imports[*id].span.start);
        let references = items.iter_mut().flat_map(|item| &mut item.references);
        for reference in references.filter(|reference| !reference.import_statements.is_empty()) {
            let statements = std::mem::take(&mut reference.import_statements);
            let candidates = statements.iter().unique().filter_map(|start| local.get(start)).flatten();
            let binds_it =
                |id: &ImportId| imports[*id].form == Form::Glob || imports[*id].name == reference.first();
            reference.local_imports = candidates.copied().filter(binds_it).collect();
        }
    }

    /// Passes over text that the caller accounts for in another way.
    pub fn skip(&mut self, span: Span) {
        self.advance(span.start);
        self.cursor = self.cursor.max(span.end);
    }

    /// Goes back to write text that was skipped. Returns the offset to come back to.
    pub fn seek(&mut self, offset: usize) -> usize {
        std::mem::replace(&mut self.cursor, offset)
    }

    /// What stands between the last thing written and `offset`.
    pub fn gap_before(&self, offset: usize) -> &[u8] {
        self.source.get(self.cursor..offset).unwrap_or_default()
    }

    /// The bytes of the line before `offset`.
    pub fn line_before(&self, offset: usize) -> &[u8] {
        self.text(self.text(0..offset).rfind_byte(b'\n').map_or(0, |at| at + 1)..offset)
    }

    fn column(&self, offset: usize) -> usize {
        self.line_before(offset).iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    fn advance(&mut self, offset: usize) {
        let is_text = |byte: &u8| !matches!(byte, b' ' | b'\t' | b'\n' | b'\r');
        let gap = self.gap_before(offset);
        if let Some((first, last)) = gap.iter().position(is_text).zip(gap.iter().rposition(is_text)) {
            let hidden = self.cursor + first..self.cursor + last + 1;
            if self.open.is_empty() {
                let id = self.items.push(Item { kind: Kind::Text, span: hidden.clone(), ..Item::default() });
                self.open.push(id);
                self.push(TokenKind::Leaf, hidden);
                self.open.pop();
            } else {
                self.push(TokenKind::Leaf, hidden);
            }
        }
        self.cursor = self.cursor.max(offset);
    }

    pub fn flush_comments(&mut self) {
        for comment in std::mem::take(&mut self.comments) {
            self.push(comment.kind, comment.span());
        }
    }

    fn push(&mut self, kind: TokenKind, span: Span) {
        if let Some(item) = self.current() {
            item.tokens.push(Token { kind, start: span.start as u32, end: span.end as u32 });
        }
    }
}
