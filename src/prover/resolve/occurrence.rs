//! A place where a file spells a name, and what the outline makes of it.

use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::prover::model::{File, Form, ItemRef, Mention, Reference, Span, SymbolId, Token, TokenKind};
use crate::prover::words::{has_word, names};

/// The kind of text that an occurrence is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Code,
    /// An import or export statement, which has no tokens.
    Import,
    String,
    Comment,
    Unparsed,
}

#[derive(Clone)]
pub struct Occurrence {
    pub file: Rc<File>,
    pub span: Span,
    pub standing: Standing,
    /// The item that has it, and the index of the first token that does.
    pub token: Option<(ItemRef, usize)>,
    pub local: Option<SymbolId>,
    /// It is in a token of this kind. A shorthand is in several.
    pub is_member: bool,
    pub is_argument: bool,
    pub is_leaf: bool,
    pub is_in_a_reference: bool,
    /// Each of its item's references that has it, by index, with its place in the path.
    pub references: Vec<(usize, usize)>,
}

impl Occurrence {
    /// The spans are in order, and none overlaps another.
    pub fn at_each(file: &Rc<File>, spans: impl IntoIterator<Item = Span>) -> Vec<Self> {
        let mut found: Vec<Self> = spans.into_iter().map(|span| Self::in_no_token(file, span)).collect();
        for item in file.all_items() {
            let mut has_some = false;
            for (index, token) in item.tokens.iter().enumerate() {
                for occurrence in overlapping(&mut found, token) {
                    occurrence.enter(&item, index, token.kind);
                    has_some = true;
                }
            }
            if has_some {
                place_references(&item, &mut found);
            }
        }
        for occurrence in found.iter_mut().filter(|occurrence| occurrence.token.is_none()) {
            let line = file.line_text(occurrence.span.start);
            let is_in_a_comment = file.imports.iter().any(|import| {
                let is_spelled = |import| has_word(import, &occurrence.word());
                import.form == Form::Comment
                    && is_spelled(import.source.as_bytes())
                    && line.find(&import.source).is_some_and(|at| at <= occurrence.column())
            });
            if is_in_a_comment {
                occurrence.standing = Standing::Comment;
            }
        }
        found
    }

    /// Those of each name that is `wanted`.
    pub fn of_words(file: &Rc<File>, wanted: impl Fn(&[u8]) -> bool) -> Vec<Self> {
        Self::at_each(file, names(&file.source).filter(|span| wanted(file.text(span.clone()))))
    }

    fn in_no_token(file: &Rc<File>, span: Span) -> Self {
        Self {
            file: Rc::clone(file),
            span,
            standing: Standing::Import,
            token: None,
            local: None,
            is_member: false,
            is_argument: false,
            is_leaf: false,
            is_in_a_reference: false,
            references: Vec::new(),
        }
    }

    fn enter(&mut self, item: &ItemRef, index: usize, kind: TokenKind) {
        let mut standing = Standing::Code;
        match kind {
            TokenKind::Prose(_) => standing = Standing::Comment,
            _ if item.is_unparsed => standing = Standing::Unparsed,
            TokenKind::Text => standing = Standing::String,
            TokenKind::Local(id) => self.local = Some(id),
            TokenKind::Member => self.is_member = true,
            TokenKind::Argument => self.is_argument = true,
            TokenKind::Reference(_) => self.is_in_a_reference = true,
            _ => self.is_leaf = true,
        }
        // A comment can stand inside a qualified name.
        if self.token.is_none() || standing == Standing::Comment {
            (self.token, self.standing) = (Some((item.clone(), index)), standing);
        }
    }

    pub fn word(&self) -> std::borrow::Cow<'_, str> {
        self.file.text(self.span.clone()).to_str_lossy()
    }

    pub fn item(&self) -> Option<&ItemRef> {
        self.token.as_ref().map(|(item, _)| item)
    }

    /// The whole string, comment or qualified name that it is in, or else itself.
    pub fn extent(&self) -> Span {
        let token = self.token.as_ref().and_then(|(item, index)| item.tokens.get(*index));
        token.map_or(self.span.clone(), |token| {
            token.span().start.min(self.span.start)..token.span().end.max(self.span.end)
        })
    }

    pub fn line(&self) -> &[u8] {
        self.file.line_text(self.span.start)
    }

    fn column(&self) -> usize {
        self.span.start - self.file.line_span(self.file.line_of(self.span.start)).start
    }

    /// Each reference that has it, with its place in the path.
    pub fn uses(&self) -> impl Iterator<Item = (&Reference, usize)> {
        self.references
            .iter()
            .filter_map(|(index, place)| Some((self.item()?.references.get(*index)?, *place)))
    }

    /// Whether it is a key and a variable at once.
    pub fn is_a_shorthand(&self) -> bool {
        self.is_member && self.file.shorthands.contains(&self.span.start)
    }

    /// Whether it is part of the name of a file that its item loads.
    pub fn is_in_a_specifier(&self) -> bool {
        self.token.as_ref().is_some_and(|(item, index)| {
            match item.tokens.get(*index).map(|token| token.kind) {
                Some(TokenKind::Reference(used)) => {
                    item.references.get(used as usize).is_some_and(Reference::has_specifier)
                }
                _ => false,
            }
        })
    }

    /// Whether it is code that the outline calls no local, member, argument or reference.
    pub fn is_bare(&self) -> bool {
        self.standing == Standing::Code
            && self.local.is_none()
            && !(self.is_member || self.is_argument || self.is_in_a_reference)
    }
}

/// An empty leaf is what is left of a name whose one letter is its visibility.
fn overlapping<'o>(found: &'o mut [Occurrence], token: &Token) -> impl Iterator<Item = &'o mut Occurrence> {
    let Span { start, end } = match token.kind {
        TokenKind::Open(_) | TokenKind::Close | TokenKind::Mark(_) => 0..0,
        TokenKind::Leaf if token.start == token.end && token.start > 0 => {
            token.span().start - 1..token.span().end
        }
        _ => token.span(),
    };
    let first = found.partition_point(|occurrence| occurrence.span.end <= start);
    let later = found.get_mut(first..).unwrap_or_default().iter_mut();
    later.take_while(move |occurrence| occurrence.span.start < end)
}

fn place_references(item: &ItemRef, found: &mut [Occurrence]) {
    let mut place = |start: usize, index: usize, place: usize| {
        let at = found.binary_search_by_key(&start, |occurrence| occurrence.span.start).ok();
        // Text may be in two items, and the indices are those of the first.
        let occurrence =
            at.and_then(|at| found.get_mut(at)).filter(|it| it.item().is_none_or(|own| own == item));
        occurrence.into_iter().for_each(|occurrence| occurrence.references.push((index, place)));
    };
    let names_in = |span: Span| {
        let start = span.start;
        names(item.file.text(span)).map(move |name| name.start + start..name.end + start)
    };
    let spells = |span: &Span, word: &String| word.as_bytes().ends_with(item.file.text(span.clone()));
    let mut written = FxHashSet::default();
    for token in &item.tokens {
        let TokenKind::Reference(index) = token.kind else { continue };
        let Some(reference) = item.references.get(index as usize) else { continue };
        written.insert(index as usize);
        let spelled: Vec<Span> = names_in(token.span()).filter(|_| !reference.has_specifier()).collect();
        let parts = spelled.iter().rev().zip(reference.path.iter().enumerate().rev());
        for (span, (position, _)) in parts.take_while(|(span, (_, word))| spells(span, word)) {
            place(span.start, index as usize, position);
        }
    }
    let is_spelled = |reference: &Reference| {
        !reference.has_specifier() && !matches!(reference.mention, Mention::Called(_) | Mention::Implicit)
    };
    let mentions = item.references.iter().enumerate();
    for (index, reference) in mentions.filter(|(index, used)| !written.contains(index) && is_spelled(used)) {
        for offset in reference.offsets() {
            let mut spelled = names_in(offset..item.file.source.len()).peekable();
            let starts_whole =
                spelled.peek().zip(reference.path.first()).is_some_and(|(at, it)| spells(at, it));
            let skipped = if starts_whole { 0 } else { reference.path.len() - 1 };
            let parts = spelled.zip(reference.path.iter().enumerate().skip(skipped));
            for (span, (position, _)) in parts.take_while(|(span, (_, word))| spells(span, word)) {
                place(span.start, index, position);
            }
        }
    }
}
