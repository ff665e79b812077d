//! Hands the lexer's tokens and comments to the writer, in order.

use std::ops::{Deref, DerefMut};

use bstr::ByteSlice;
use oxc_parser::{Kind as Lexeme, ParserReturn};
use rustc_hash::FxHashSet;

use super::parsing::range;
use super::rough;
use crate::prover::front::writer::Writer;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{Mention, Outline, Reference, Span, Timing, TokenKind};
use crate::prover::project::instructions::is_about_the_next_line;
use crate::prover::words::is_word_byte;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Leaf,
    Text,
    Comment,
}

pub struct Tape {
    writer: Writer,
    /// Tokens and comments.
    pieces: Vec<(Span, Class)>,
    next: usize,
    /// Everything before this is written or skipped.
    done: usize,
    /// Where the tokens start that mean nothing, as a trailing comma does.
    omitted: FxHashSet<usize>,
}

impl Deref for Tape {
    type Target = Writer;

    fn deref(&self) -> &Writer {
        &self.writer
    }
}

impl DerefMut for Tape {
    fn deref_mut(&mut self) -> &mut Writer {
        &mut self.writer
    }
}

/// A qualified name counts once.
fn count_names(line: &[u8]) -> usize {
    let names = line.split(|byte| !is_word_byte(*byte) && *byte != b'.');
    names.filter(|name| name.iter().any(|byte| *byte != b'.')).count()
}

impl Tape {
    pub fn new(writer: Writer, parsed: &ParserReturn) -> Self {
        let mut pieces = Vec::with_capacity(parsed.tokens.len());
        for token in parsed.tokens.iter() {
            let span = range(token.span());
            match token.kind() {
                Lexeme::TemplateHead | Lexeme::TemplateMiddle => {
                    let substitution = span.end.saturating_sub("${".len());
                    pieces.extend([
                        (span.start..substitution, Class::Text),
                        (substitution..span.end, Class::Leaf),
                    ]);
                }
                Lexeme::Str | Lexeme::NoSubstitutionTemplate | Lexeme::TemplateTail => {
                    pieces.push((span, Class::Text))
                }
                _ => pieces.push((span, Class::Leaf)),
            }
        }
        pieces.extend(parsed.program.comments.iter().map(|comment| (range(comment.span), Class::Comment)));
        pieces.retain(|(span, _)| !span.is_empty());
        pieces.sort_by_key(|(span, _)| span.start);
        Self { writer, pieces, next: 0, done: 0, omitted: FxHashSet::default() }
    }

    pub fn finish(self) -> Result<Outline, String> {
        self.writer.finish()
    }

    fn within(&self, span: Span) -> impl DoubleEndedIterator<Item = &(Span, Class)> {
        let position = |offset: usize| self.pieces.partition_point(|(piece, _)| piece.start < offset);
        self.pieces.get(position(span.start)..position(span.end)).unwrap_or_default().iter()
    }

    pub fn tokens_in(&self, span: Span) -> impl DoubleEndedIterator<Item = Span> {
        self.within(span).filter(|(_, class)| *class != Class::Comment).map(|(span, _)| span.clone())
    }

    pub fn comments_in(&self, span: Span) -> impl Iterator<Item = Span> {
        self.within(span).filter(|(_, class)| *class == Class::Comment).map(|(span, _)| span.clone())
    }

    pub fn is_written(&self, offset: usize) -> bool {
        offset < self.done
    }

    pub fn omit_all(&mut self, span: Span) {
        let starts: Vec<usize> = self.tokens_in(span).map(|token| token.start).collect();
        self.omitted.extend(starts);
    }

    /// Leaves the token out if it is one of these.
    pub fn omit(&mut self, token: Option<Span>, texts: &[&str]) {
        let token =
            token.filter(|token| texts.iter().any(|text| self.text(token.clone()) == text.as_bytes()));
        self.omitted.extend(token.map(|token| token.start));
    }

    /// Writes whatever comes before `offset`.
    pub fn pass(&mut self, offset: usize) {
        while let Some((piece, class)) =
            self.pieces.get(self.next).filter(|(piece, _)| piece.start < offset).cloned()
        {
            let span = piece.start.max(self.done)..piece.end.min(offset);
            match class {
                _ if span.is_empty() => {}
                _ if self.omitted.contains(&piece.start) => self.writer.skip(span),
                // The writer makes an item of any text that is in none.
                _ if self.position().is_none() => {}
                Class::Comment => self.write_comment(span),
                Class::Text => self.writer.token(TokenKind::Text, span),
                Class::Leaf => self.writer.leaf(span),
            }
            if piece.end > offset {
                break;
            }
            self.next += 1;
        }
        self.done = self.done.max(offset);
    }

    fn write_comment(&mut self, span: Span) {
        if let Some(path) = rough::referenced_path(self.text(span.clone())) {
            self.writer.mention(Reference {
                mention: Mention::Embedded,
                path: vec![globset::escape(&path)],
                offset: span.start,
                timing: Timing::Never,
                ..Reference::default()
            });
        }
        if is_about_the_next_line(self.text(span.clone())) {
            let later = self.text(span.end..self.writer.source.len()).lines().skip(1).map(<[u8]>::trim_ascii);
            // A formatter adds and drops punctuation, and a move qualifiers. Neither changes the names.
            let count =
                later.filter(|line| !line.starts_with(b"//")).map(count_names).find(|count| *count > 0);
            self.writer.mark(&format!("about a line of {count:?} names"));
        }
        self.writer.comment(span);
    }

    /// Has `write` account for a span in its own way, comments included.
    pub fn replace(&mut self, span: Span, write: impl FnOnce(&mut Writer, Span)) {
        self.pass(span.start);
        write(&mut self.writer, span.clone());
        self.done = self.done.max(span.end);
    }

    pub fn write(&mut self, kind: TokenKind, span: Span) {
        self.replace(span, |writer, span| writer.token(kind, span));
    }

    /// Writes a qualified name as one reference, keeping any comment inside it.
    pub fn write_reference(&mut self, reference: Reference, span: Span) {
        self.replace(span.clone(), |writer, span| writer.reference(reference, span));
        self.comments_in(span)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|comment| self.writer.comment(comment));
    }

    pub fn report(&mut self, offset: usize, message: &str) {
        self.writer
            .fault(offset.min(self.writer.source.len()), JavaScriptFact::SyntaxError(message.to_owned()));
    }
}
