//! An item's tokens as one row with paired brackets, for the questions that its references do not answer.

use std::rc::Rc;

use crate::prover::model::{ItemRef, Kind, Reference, Span, Token, TokenKind};

/// No signature is longer. The limit keeps the work linear.
pub const MOST_STEPS: usize = 400;

struct Piece {
    token: Token,
    /// In the code's own text.
    text: Span,
    /// Of a bracket, the other one.
    partner: Option<usize>,
    /// The innermost bracket that is open around it.
    holder: Option<usize>,
    ends_a_node: bool,
}

/// A place beyond either end has an empty text, so that callers may step without checking.
pub struct Code {
    pub item: ItemRef,
    pieces: Vec<Piece>,
    text: String,
}

pub fn before(at: usize) -> usize {
    at.wrapping_sub(1)
}

impl Code {
    pub fn of(item: &ItemRef) -> Rc<Self> {
        let (mut pieces, mut open) = (Vec::<Piece>::with_capacity(item.tokens.len()), Vec::new());
        let mut all = String::with_capacity(item.span.len());
        for token in &item.tokens {
            let last = pieces.last_mut();
            if token.kind == TokenKind::Close {
                last.into_iter().for_each(|last| last.ends_a_node = true);
                continue;
            }
            // The short form of a field is both a member and a variable.
            let is_repeat = last.is_some_and(|last| last.token.start == token.start);
            if token.start == token.end || is_repeat || matches!(token.kind, TokenKind::Prose(_)) {
                continue;
            }
            let (at, text) = (pieces.len(), item.file.text(token.span()));
            let partner = if matches!(text, b")" | b"]" | b"}") { open.pop() } else { None };
            partner
                .and_then(|opener| pieces.get_mut(opener))
                .into_iter()
                .for_each(|it: &mut Piece| it.partner = Some(at));
            let start = all.len();
            all += str::from_utf8(text.strip_prefix(b"r#").unwrap_or(text)).unwrap_or_default();
            pieces.push(Piece {
                token: *token,
                text: start..all.len(),
                partner,
                holder: open.last().copied(),
                ends_a_node: false,
            });
            open.extend(matches!(text, b"(" | b"[" | b"{").then_some(at));
        }
        Rc::new(Self { item: item.clone(), pieces, text: all })
    }

    pub fn places(&self) -> std::ops::Range<usize> {
        0..self.pieces.len()
    }

    pub fn text(&self, at: usize) -> &str {
        self.pieces.get(at).and_then(|piece| self.text.get(piece.text.clone())).unwrap_or_default()
    }

    pub fn span(&self, at: usize) -> Span {
        self.pieces.get(at).map_or(0..0, |piece| piece.token.span())
    }

    pub fn kind(&self, at: usize) -> TokenKind {
        self.pieces.get(at).map_or(TokenKind::Leaf, |piece| piece.token.kind)
    }

    pub fn reference(&self, at: usize) -> Option<&Reference> {
        let TokenKind::Reference(index) = self.kind(at) else { return None };
        self.item.references.get(index as usize)
    }

    pub fn partner(&self, at: usize) -> Option<usize> {
        self.pieces.get(at)?.partner
    }

    pub fn holder(&self, at: usize) -> Option<usize> {
        self.pieces.get(at)?.holder
    }

    /// False in the arguments of a macro that are only tokens, where a name may be bound unseen.
    pub fn ends_a_node(&self, at: usize) -> bool {
        self.pieces.get(at).is_some_and(|piece| piece.ends_a_node)
    }

    pub fn place_of(&self, offset: usize) -> usize {
        self.pieces.partition_point(|piece| (piece.token.start as usize) < offset)
    }

    /// The places from `at` on that no further bracket holds.
    pub fn onwards(&self, at: usize) -> impl Iterator<Item = usize> {
        let next = |at: &usize| Some(self.partner(*at).map_or(*at, |other| other.max(*at)) + 1);
        std::iter::successors(Some(at), next).take_while(|at| *at < self.pieces.len()).take(MOST_STEPS)
    }

    /// The places before `at`, back to the start of its statement or declaration.
    pub fn backwards(&self, at: usize) -> impl Iterator<Item = usize> {
        let previous = |at: &usize| self.partner(*at).map_or(*at, |other| other.min(*at)).checked_sub(1);
        let all = std::iter::successors(at.checked_sub(1), previous);
        all.take_while(|at| !matches!(self.text(*at), ";" | "{" | "}")).take(MOST_STEPS)
    }

    /// The place after the type arguments that start at `at`, if any do.
    pub fn after_generics(&self, at: usize) -> usize {
        let mut depth = 0usize;
        let end = self.onwards(at).take_while(|_| self.text(at) == "<").find(|at| {
            depth = (depth + usize::from(self.text(*at) == "<"))
                .saturating_sub(usize::from(self.text(*at) == ">"));
            depth == 0
        });
        end.map_or(at, |end| end + 1)
    }

    /// Whether an `impl` block starts there, and not a type.
    pub fn starts_an_impl(&self, at: usize) -> bool {
        self.text(at) == "impl" && matches!(self.text(before(at)), "" | ";" | "{" | "}" | "]" | "unsafe")
    }

    /// Of the `impl` that the item is, or is a member of.
    pub fn head(&self) -> Option<Head> {
        let has_one = self.item.kind == Kind::Impl || self.item.binds.iter().any(|name| name.owner.is_some());
        let keyword = self.onwards(0).take_while(|_| has_one).find(|at| self.text(*at) == "impl")?;
        let first = self.after_generics(keyword + 1);
        let own = if self.item.kind == Kind::Impl { usize::MAX } else { self.place_of(self.item.span.start) };
        let end = self.onwards(first).find(|at| *at >= own || matches!(self.text(*at), "{" | "where"))?;
        Some(match (first..end).find(|at| self.text(*at) == "for") {
            Some(joint) => Head { of_trait: Some(first), of_type: joint + 1, end },
            None => Head { of_trait: None, of_type: first, end },
        })
    }
}

/// Where the parts of `impl Trait for Type` start.
#[derive(Clone, Copy)]
pub struct Head {
    pub of_trait: Option<usize>,
    pub of_type: usize,
    pub end: usize,
}
