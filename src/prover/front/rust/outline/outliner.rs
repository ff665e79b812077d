//! The state of one file's outlining, and the writing of tokens with the comments between them.

use std::sync::Arc;

use ra_ap_parser::TopEntryPoint;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::front::rust::lexer::{Lexed, Token};
use crate::prover::front::rust::syntax::Syntax;
use crate::prover::front::writer::Writer;
use crate::prover::model::{Fact, Item, Reference, Span, SymbolId, TokenKind};

/// Of macro calls inside each other whose arguments are parsed. Each level parses what it holds again.
const MOST_PARSED_MACROS: usize = 8;

/// A `use` inside an item.
pub struct LocalImport {
    pub scope: Span,
    pub start: usize,
}

pub struct Outliner<'a> {
    pub writer: Writer,
    pub lexed: &'a Lexed<'a>,
    /// Those that are not written yet.
    pub comments: &'a [Span],
    /// The inline module that is open.
    pub module: String,
    /// What the macro calls around the next item say about it.
    pub wrappers: Vec<Fact>,
    /// The head of the `impl` whose members are being written, and its type's name.
    pub impl_head: Option<(Item, String)>,
    /// The start of the item whose `cfg` attributes are only conditions, so that they may pass to its module.
    pub conditioned: Option<usize>,
    /// By the name that they bind. Globs have the empty one.
    pub local_imports: FxHashMap<String, Vec<LocalImport>>,
    /// The names of the constants and types inside the item, which a pattern may match.
    pub inner_constants: FxHashSet<String>,
    /// Those that are declared under a `cfg`.
    pub conditional_locals: FxHashSet<SymbolId>,
    /// The references of the item that are names in patterns which can fail, by index, and what each would bind.
    pub refutable: Vec<(usize, SymbolId)>,
    /// How many modules are open inside the item.
    pub inner_modules: usize,
    pub parsed_macros: usize,
}

impl<'a> Outliner<'a> {
    pub fn new(source: Arc<[u8]>, lexed: &'a Lexed<'a>) -> Self {
        Self {
            writer: Writer::new(source),
            lexed,
            comments: &lexed.comments,
            module: String::new(),
            wrappers: Vec::new(),
            impl_head: None,
            conditioned: None,
            local_imports: FxHashMap::default(),
            inner_constants: FxHashSet::default(),
            conditional_locals: FxHashSet::default(),
            refutable: Vec::new(),
            inner_modules: 0,
            parsed_macros: 0,
        }
    }

    /// The caller accounts for them.
    pub fn take_comments(&mut self, before: usize) -> &'a [Span] {
        let count = self.comments.iter().take_while(|comment| comment.start < before).count();
        self.comments.split_off(..count).unwrap_or_default()
    }

    pub fn write_comments(&mut self, before: usize) {
        self.take_comments(before).iter().for_each(|comment| self.writer.comment(comment.clone()));
    }

    pub fn token(&mut self, kind: TokenKind, span: Span) {
        self.write_comments(span.start);
        self.writer.token(kind, span);
    }

    pub fn leaves(&mut self, tokens: &[Token]) {
        tokens.iter().for_each(|token| self.token(TokenKind::Leaf, token.span()));
    }

    pub fn reference(&mut self, reference: Reference, span: Span) {
        self.write_comments(span.start);
        self.writer.reference(reference, span);
    }

    /// Leaves tokens out. A comment among them is still written.
    pub fn skip(&mut self, span: Span) {
        self.write_comments(span.start);
        self.writer.skip(span);
    }

    pub fn end(&mut self) {
        let end = self.writer.current().map_or(0, |item| item.span.end);
        self.write_comments(end);
        self.writer.end();
    }

    /// A macro's arguments, if they are valid as this kind of syntax.
    pub fn parse<'t>(&self, tokens: &'t [Token<'t>], entry: TopEntryPoint) -> Option<Syntax<'t>> {
        let parse = || Syntax::parse(tokens, entry, self.lexed.edition).ok();
        (self.parsed_macros < MOST_PARSED_MACROS).then(parse)?.filter(|syntax| !syntax.root().has_error())
    }
}
