//! Where a token stands: in which blocks, macro calls and attributes.

use std::rc::Rc;

use ra_ap_parser::{Edition, SyntaxKind as K, T};

use crate::prover::front::rust::attributes::{Attribute, Meta};
use crate::prover::front::rust::lexer::Lexed;
use crate::prover::front::rust::resolve::code::{Code, before};
use crate::prover::front::rust::resolve::program::Program;
use crate::prover::front::rust::resolve::uses::literal_around;
use crate::prover::model::{ItemRef, TokenKind};
use crate::prover::resolve::{Occurrence, Spellers};
use crate::prover::words::is_among;

pub struct Names<'r, 'a> {
    pub program: &'r Program<'a>,
    pub spellers: &'r Spellers<'r>,
}

impl Names<'_, '_> {
    pub fn place(&self, at: &Occurrence) -> Option<Place> {
        let (item, index) = at.token.as_ref()?;
        Some(self.place_in(item, item.tokens.get(*index)?.span().start))
    }

    pub fn place_in(&self, item: &ItemRef, offset: usize) -> Place {
        let code = self.program.code(item);
        Place { at: code.place_of(offset), code }
    }

    pub fn tokens(&self, item: &ItemRef) -> impl Iterator<Item = Place> + use<> {
        let start = self.place_in(item, 0);
        start.code.places().map(move |at| start.to(at))
    }

    /// Each occurrence in the crates of the tree.
    pub fn occurrences(&self, word: &str) -> Vec<Occurrence> {
        self.program.known.occurrences.get(word.to_owned(), || {
            let paths = self.program.files_spelling(word);
            let files = paths.iter().filter_map(|path| self.program.side.file(path).ok());
            files.flat_map(|file| Occurrence::of_words(&file, |own| own == word.as_bytes())).collect()
        })
    }
}

/// One thing that an attribute applies.
pub struct Applied {
    /// Its first name and its last.
    pub root: String,
    pub name: String,
    pub arguments: Vec<String>,
    pub is_conditional: bool,
}

impl Applied {
    pub fn all_in(text: &str) -> Vec<Self> {
        let lexed = Lexed::new(text, Edition::Edition2021);
        let tokens = lexed.glued(&lexed.code);
        let owned = |Meta { name, arguments, is_conditional }| {
            let lead = arguments.first().and_then(|first| text.get(..first.start)).unwrap_or_default();
            let goes_on = lead.trim_end().ends_with("::");
            let path = arguments.iter().take_while(|it| goes_on && matches!(it.kind, K::IDENT | T![::]));
            Self {
                root: name.to_owned(),
                name: path.last().map_or(name, |last| last.text).to_owned(),
                arguments: arguments.iter().map(|token| token.text.to_owned()).collect(),
                is_conditional,
            }
        };
        Attribute(&tokens).metas().into_iter().map(owned).collect()
    }

    pub fn has(&self, word: &str) -> bool {
        self.arguments.iter().any(|own| own == word)
    }

    /// Whether it has `key = value`.
    pub fn sets(&self, key: &str) -> bool {
        self.arguments.windows(2).any(|pair| pair == [key, "="])
    }
}

#[derive(Clone)]
pub struct Place {
    pub code: Rc<Code>,
    pub at: usize,
}

impl Place {
    pub fn to(&self, at: usize) -> Self {
        Self { code: Rc::clone(&self.code), at }
    }

    pub fn step(&self, steps: isize) -> Self {
        self.to(self.at.wrapping_add_signed(steps))
    }

    pub fn text(&self) -> &str {
        self.code.text(self.at)
    }

    pub fn previous(&self) -> &str {
        self.code.text(before(self.at))
    }

    pub fn next(&self) -> &str {
        self.code.text(self.at.wrapping_add(1))
    }

    pub fn kind(&self) -> TokenKind {
        self.code.kind(self.at)
    }

    /// The last name of its path, or its text.
    pub fn word(&self) -> &str {
        self.code.reference(self.at).map_or(self.text(), |used| used.last())
    }

    pub fn holder(&self) -> Option<Self> {
        Some(self.to(self.code.holder(self.at)?))
    }

    /// From the innermost.
    pub fn holders(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.holder(), Self::holder)
    }

    /// The places that this bracket directly holds.
    pub fn inside(&self) -> impl Iterator<Item = Self> {
        let end = self.code.partner(self.at).unwrap_or(self.at);
        let held = (self.at + 1..end).filter(|at| self.code.holder(*at) == Some(self.at));
        held.map(|at| self.to(at))
    }

    /// Back to the start of its declaration. The head of an inherent `impl` is no part of that.
    fn earlier(&self) -> impl Iterator<Item = Self> {
        let start = self.code.place_of(self.code.item.span.start);
        self.code.backwards(self.at).take_while(move |at| *at >= start).map(|at| self.to(at))
    }

    /// The keyword of the declaration that this brace is the body of.
    pub fn keyword(&self) -> Option<Self> {
        let declares = |it: &Self| {
            it.kind() == TokenKind::Leaf && is_among("enum fn impl mod struct trait union", it.text())
        };
        self.earlier().filter(declares).last().filter(|_| self.text() == "{")
    }

    pub fn is_the_body_of(&self, keywords: &str) -> bool {
        self.keyword().is_some_and(|keyword| is_among(keywords, keyword.text()))
    }

    /// The name of the macro that this bracket holds the arguments of.
    pub fn callee(&self) -> Option<Self> {
        let name = self.step(-2);
        let is_a_name =
            matches!(name.kind(), TokenKind::Reference(_) | TokenKind::Local(_) | TokenKind::Member);
        (self.previous() == "!" && (is_a_name || name.previous() == "$") && name.text() != "macro_rules")
            .then_some(name)
    }

    pub fn opens_an_attribute(&self) -> bool {
        self.text() == "["
            && (self.previous() == "#" || (self.previous(), self.step(-2).text()) == ("!", "#"))
    }

    pub fn is_in_a_macro_definition(&self) -> bool {
        self.holders()
            .any(|holder| holder.step(-3).text() == "macro_rules" || holder.step(-2).text() == "macro")
    }

    /// Whether a macro or an attribute decides what it means.
    pub fn is_among_tokens(&self) -> bool {
        self.is_in_a_macro_definition()
            || self.holders().any(|holder| holder.callee().is_some() || holder.opens_an_attribute())
    }

    /// What the attribute that this bracket opens applies.
    pub fn applied(&self) -> Vec<Applied> {
        let end = self.code.partner(self.at).unwrap_or(self.at);
        let text = self.code.item.file.text(self.code.span(self.at).start..self.code.span(end).end);
        Applied::all_in(&format!("#{}", String::from_utf8_lossy(text)))
    }

    /// Those of the declaration that it is in the head of. An entry of a list starts after a comma.
    pub fn attributes(&self, is_an_entry: bool) -> Vec<Applied> {
        let own = self.earlier().take_while(|it| !(is_an_entry && it.text() == ","));
        let opened = own.filter_map(|it| Some(self.to(self.code.partner(it.at)?)));
        opened.filter(Self::opens_an_attribute).flat_map(|bracket| bracket.applied()).collect()
    }

    /// The type before the braces of the literal or pattern that it is directly in. Of `Self::Variant`, the variant.
    pub fn literal(&self) -> Option<Self> {
        let brace = self.holder().filter(|brace| brace.text() == "{")?;
        let name = literal_around(&self.code, self.at).map_or(brace.step(-1), |name| self.to(name));
        name.word().starts_with(char::is_uppercase).then_some(name)
    }

    /// Whether it may be a field's short form that the outline took for a value.
    pub fn may_be_a_short_field(&self) -> bool {
        matches!(self.kind(), TokenKind::Local(_) | TokenKind::Reference(_))
            && matches!(self.previous(), "{" | "," | "ref" | "mut")
            && matches!(self.next(), "," | "}")
            && !self.code.ends_a_node(self.at)
            && self.literal().is_some()
            && self.is_among_tokens()
    }
}
