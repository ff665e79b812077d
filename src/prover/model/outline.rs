//! A source file as the checker sees it, in any language.
//!
//! An outline depends on a file's bytes and never on its path, so each blob is parsed once.
//! Every byte that is not white space is in an item's tokens or in an import.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHasher};

use super::facts::Fact;
use super::id::{ImportId, ItemId, ScopeId, Span, SymbolId, Table};
use super::import::{Form, Import};
use super::item::{Item, Token, TokenKind};
use super::symbol::{Kind, Name, Origin, Symbol};

/// What a front end finds in a file.
#[derive(Default)]
pub struct Body {
    pub source: Arc<[u8]>,
    /// In source order.
    pub items: Table<ItemId, Item>,
    pub imports: Table<ImportId, Import>,
    /// The locals, and in an outline also each name that an item or an import binds.
    pub symbols: Table<SymbolId, Symbol>,
    /// Each is the text in which its symbols can be named.
    pub scopes: Table<ScopeId, Span>,
    /// Top-level names that code assigns to after the file has loaded.
    pub rebound: Vec<String>,
    /// Where each word starts that is short for `word: word`.
    pub shorthands: Vec<usize>,
    /// What the parser accepts and the language does not, and where.
    pub faults: Vec<(usize, Fact)>,
}

/// A body whose spans are all within its source, with indices.
pub struct Outline {
    body: Body,
    /// The symbols that are not local. Globs have the empty word.
    by_word: FxHashMap<String, Vec<SymbolId>>,
    line_starts: Vec<u32>,
}

impl Deref for Outline {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Body {
    fn is_well_formed(&self) -> bool {
        let fits = |span: &Span| self.source.get(span.clone()).is_some();
        let is_whole = |item: &Item| {
            let is_valid = |token: &Token| match token.kind {
                TokenKind::Reference(index) => (index as usize) < item.references.len(),
                _ => true,
            };
            fits(&item.span)
                && item.tokens.iter().all(|token| fits(&token.span()) && is_valid(token))
                && item
                    .references
                    .iter()
                    .all(|used| used.offset <= self.source.len() && !used.path.is_empty())
        };
        self.items.iter().all(is_whole) && self.imports.iter().all(|import| fits(&import.span))
    }

    /// Adds a symbol for each name that an item or an import binds.
    fn declare_bindings(&mut self) -> FxHashMap<String, Vec<SymbolId>> {
        let mut by_word: FxHashMap<String, Vec<SymbolId>> = FxHashMap::default();
        let mut scopes: FxHashMap<Option<ItemId>, ScopeId> = FxHashMap::default();
        let count = self.items.iter().map(|item| item.binds.len()).sum::<usize>() + self.imports.len();
        self.symbols.reserve_exact(count);
        by_word.reserve(count);
        let defined = self.items.entries().flat_map(|(id, item)| {
            item.binds.iter().map(move |name| (name.clone(), item.kind, item.parent, Origin::Item(id)))
        });
        let imported = (self.imports.entries())
            .filter(|(_, import)| {
                !import.is_local && matches!(import.form, Form::Named | Form::Module | Form::Glob)
            })
            .map(|(id, import)| (Name::any(&import.name), Kind::Import, None, Origin::Import(id)));
        for (name, kind, container, origin) in defined.chain(imported) {
            let span = container.map_or(0..self.source.len(), |id| self.items[id].span.clone());
            let scope = *scopes.entry(container).or_insert_with(|| self.scopes.push(span));
            let same_word = by_word.entry(name.word.clone()).or_default();
            same_word.push(self.symbols.push(Symbol { name, kind, scope, origin }));
        }
        by_word
    }
}

impl Outline {
    /// The error says why the file cannot be decided.
    pub fn new(mut body: Body) -> Result<Self, String> {
        if !body.is_well_formed() {
            return Err("the prover lost its place in it; please report this".to_owned());
        }
        body.items.shrink_to_fit();
        let by_word = body.declare_bindings();
        body.symbols.shrink_to_fit();
        let line_starts =
            [0].into_iter().chain(body.source.find_iter("\n").map(|at| at as u32 + 1)).collect();
        Ok(Self { body, by_word, line_starts })
    }

    /// Empty for a span that is not the outline's own and is out of bounds.
    pub fn text(&self, span: Span) -> &[u8] {
        self.source.get(span).unwrap_or_default()
    }

    pub fn text_from(&self, offset: usize) -> &[u8] {
        self.text(offset..self.source.len())
    }

    /// What items and file-level imports bind under this spelling, in any namespace and container.
    pub fn symbols_named<'a>(&'a self, word: &str) -> impl Iterator<Item = &'a Symbol> + use<'a> {
        self.by_word.get(word).into_iter().flatten().map(|id| &self.symbols[*id])
    }

    /// The items that bind `word`, in any namespace and container, and for any owner.
    pub fn items_named<'a>(&'a self, word: &str) -> impl Iterator<Item = ItemId> + use<'a> {
        self.symbols_named(word).filter_map(|symbol| match symbol.origin {
            Origin::Item(id) => Some(id),
            _ => None,
        })
    }

    /// Those of them that are directly in `container`, or at the top of the file.
    pub fn members_named<'a>(
        &'a self,
        container: Option<ItemId>,
        word: &str,
    ) -> impl Iterator<Item = ItemId> + use<'a> {
        self.items_named(word).filter(move |id| self.items[*id].parent == container)
    }

    /// The items directly in `container`, or at the top of the file, that a use of `name` could mean.
    pub fn lookup(&self, container: Option<ItemId>, name: &Name) -> impl Iterator<Item = ItemId> {
        self.symbols_named(&name.word).filter_map(move |symbol| match symbol.origin {
            Origin::Item(id) if self.items[id].parent == container && symbol.name.overlaps(name) => Some(id),
            _ => None,
        })
    }

    /// The file-level imports that bind `word`. Globs have the empty word.
    pub fn imports_named<'a>(&'a self, word: &str) -> impl Iterator<Item = ImportId> + use<'a> {
        self.symbols_named(word).filter_map(|symbol| match symbol.origin {
            Origin::Import(id) => Some(id),
            _ => None,
        })
    }

    /// Whether an item in any container, or a file-level import, binds `word`.
    pub fn binds(&self, word: &str) -> bool {
        self.by_word.contains_key(word)
    }

    /// Whether it declares a module that is in another file, and that sees its private names.
    pub fn has_child_files(&self) -> bool {
        self.imports.iter().any(|import| import.form == Form::Declaration && !import.is_inline)
    }

    fn is_top_level(&self, symbol: &Symbol) -> bool {
        match symbol.origin {
            Origin::Item(id) => self.items[id].parent.is_none(),
            Origin::Import(_) => !symbol.name.word.is_empty(),
            Origin::Local(_) => false,
        }
    }

    pub fn top_level_names(&self) -> impl Iterator<Item = &Name> {
        self.symbols.iter().filter(|symbol| self.is_top_level(symbol)).map(|symbol| &symbol.name)
    }

    pub fn has_top_level_name(&self, word: &str) -> bool {
        self.symbols_named(word).any(|symbol| self.is_top_level(symbol))
    }

    /// The item, then each container around it.
    pub fn lineage(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(id), |id| self.items[*id].parent)
    }

    pub fn outermost(&self, id: ItemId) -> ItemId {
        self.lineage(id).last().unwrap_or(id)
    }

    /// Everything inside a container, at any depth.
    pub fn inside(&self, container: ItemId) -> impl Iterator<Item = ItemId> {
        self.items.ids_after(container).take_while(move |inner| self.items[*inner].parent >= Some(container))
    }

    /// From 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start as usize <= offset)
    }

    pub fn lines_of(&self, span: &Span) -> std::ops::RangeInclusive<usize> {
        self.line_of(span.start)..=self.line_of(span.end.saturating_sub(1).max(span.start))
    }

    /// With its line end.
    pub fn line_span(&self, number: usize) -> Span {
        let start =
            |index: usize| self.line_starts.get(index).map_or(self.source.len(), |start| *start as usize);
        start(number.saturating_sub(1))..start(number)
    }

    /// With its line end.
    pub fn line(&self, number: usize) -> &[u8] {
        self.text(self.line_span(number))
    }

    pub fn line_text(&self, offset: usize) -> &[u8] {
        self.line(self.line_of(offset)).lines().next().unwrap_or_default()
    }

    /// A hash that a move leaves as it is. It only guides pairing.
    pub fn shape(&self, item: &Item, with_text: bool) -> u64 {
        let mut hasher = FxHasher::default();
        item.signature.hash(&mut hasher);
        for token in &item.tokens {
            let bytes = self.text(token.span());
            match token.kind {
                TokenKind::Reference(index) => {
                    let used = item.references.get(index as usize).filter(|used| !used.has_specifier());
                    used.map(|used| used.last().to_lowercase()).hash(&mut hasher);
                }
                TokenKind::Local(_) => bytes.hash(&mut hasher),
                TokenKind::Text | TokenKind::Prose(_) if !with_text => {}
                TokenKind::Prose(_) => {
                    bytes.fields_with(char::is_whitespace).for_each(|word| word.hash(&mut hasher))
                }
                kind => (kind, bytes).hash(&mut hasher),
            }
        }
        hasher.finish()
    }

    /// Roughly the memory that it takes.
    pub fn weight(&self) -> usize {
        let item = |item: &Item| 500 + item.tokens.len() * size_of::<Token>() + item.references.len() * 150;
        self.source.len()
            + self.imports.len() * 400
            + self.symbols.len() * 120
            + self.items.iter().map(item).sum::<usize>()
    }
}
