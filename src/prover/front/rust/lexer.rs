//! Rust's tokens, and what can be read from a row of them without a parser.

use std::borrow::Cow;

use ra_ap_parser::{Edition, LexedStr, SyntaxKind, SyntaxKind as K, T};

use crate::prover::model::Span;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: SyntaxKind,
    pub start: usize,
    pub text: &'a str,
}

impl<'a> Token<'a> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(self) -> Span {
        self.start..self.end()
    }

    /// The name that it spells.
    pub fn word(self) -> &'a str {
        self.text.trim_start_matches("r#")
    }

    pub fn opens(self) -> bool {
        matches!(self.kind, K::L_PAREN | K::L_BRACK | K::L_CURLY)
    }

    pub fn closes(self) -> bool {
        matches!(self.kind, K::R_PAREN | K::R_BRACK | K::R_CURLY)
    }

    /// Whether a path can have it.
    pub fn is_segment(self) -> bool {
        matches!(self.kind, K::IDENT | K::CRATE_KW | K::SELF_KW | K::SUPER_KW)
    }

    /// What a string says, if it is a path: no escape but `\\` is undone.
    pub fn unquoted(self) -> Option<String> {
        let (prefix, rest) = self.text.split_once('"').filter(|_| self.kind == K::STRING)?;
        let (content, _) = rest.rsplit_once('"')?;
        Some(if prefix.is_empty() { content.replace("\\\\", "\\") } else { content.to_owned() })
    }
}

/// The same bytes with a letter for each invalid one, and spaces for a byte order mark.
/// Text is always compared in the original.
pub fn readable(source: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(source).map_or_else(
        |_| {
            let chunks = source.utf8_chunks();
            chunks
                .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| 'x')))
                .collect()
        },
        Cow::Borrowed,
    );
    text.strip_prefix('\u{feff}').map(|rest| format!("   {rest}").into()).unwrap_or(text)
}

pub struct Lexed<'a> {
    pub text: &'a str,
    /// Each operator is split into its characters, as the parser wants it.
    pub code: Vec<Token<'a>>,
    pub comments: Vec<Span>,
    pub edition: Edition,
}

impl<'a> Lexed<'a> {
    pub fn new(text: &'a str, edition: Edition) -> Self {
        let lexed = LexedStr::new(edition, text);
        let (mut code, mut comments) = (Vec::<Token>::with_capacity(lexed.len() * 2 / 3), Vec::new());
        for index in 0..lexed.len() {
            let (kind, span) = (lexed.kind(index), lexed.text_range(index));
            let token = Token { kind, start: span.start, text: text.get(span.clone()).unwrap_or_default() };
            let is_a_field =
                || matches!(code.as_slice(), [.., value, dot] if dot.kind == T![.] && value.kind != T![.]);
            match kind {
                K::WHITESPACE => {}
                // One that never ends is no comment to the compiler.
                K::COMMENT if lexed.error(index).is_some() => code.push(Token { kind: K::ERROR, ..token }),
                K::COMMENT => comments.push(span.start..span.start + token.text.trim_end_matches('\r').len()),
                // In `pair.0.1` the lexer sees a number with a fraction.
                K::FLOAT_NUMBER if is_a_field() && token.text.contains('.') => {
                    let (left, right) = token.text.split_once('.').unwrap_or_default();
                    let mut start = span.start;
                    for (kind, text) in [(K::INT_NUMBER, left), (T![.], "."), (K::INT_NUMBER, right)] {
                        code.extend((!text.is_empty()).then_some(Token { kind, start, text }));
                        start += text.len();
                    }
                }
                _ => code.push(token),
            }
        }
        Self { text, code, comments, edition }
    }

    /// Some of its tokens with each operator as one, which is how a macro gets them.
    pub fn glued(&self, tokens: &[Token<'a>]) -> Vec<Token<'a>> {
        let mut glued: Vec<Token> = Vec::with_capacity(tokens.len());
        for token in tokens {
            let last = glued.last_mut().filter(|last| last.end() == token.start && token.kind.is_punct());
            match last.and_then(|last| Some((operator(last.kind, token.kind)?, last))) {
                Some((kind, last)) => {
                    *last = Token {
                        kind,
                        text: self.text.get(last.start..token.end()).unwrap_or_default(),
                        ..*last
                    };
                }
                None => glued.push(*token),
            }
        }
        glued
    }
}

fn operator(first: SyntaxKind, second: SyntaxKind) -> Option<SyntaxKind> {
    Some(match (first, second) {
        (T![:], T![:]) => T![::],
        (T![.], T![.]) => T![..],
        (T![..], T![.]) => T![...],
        (T![..], T![=]) => T![..=],
        (T![=], T![=]) => T![==],
        (T![=], T![>]) => T![=>],
        (T![-], T![>]) => T![->],
        (T![!], T![=]) => T![!=],
        (T![&], T![&]) => T![&&],
        (T![|], T![|]) => T![||],
        (T![<], T![<]) => T![<<],
        (T![>], T![>]) => T![>>],
        (T![<], T![=]) => T![<=],
        (T![>], T![=]) => T![>=],
        (T![<<], T![=]) => T![<<=],
        (T![>>], T![=]) => T![>>=],
        (T![+], T![=]) => T![+=],
        (T![-], T![=]) => T![-=],
        (T![*], T![=]) => T![*=],
        (T![/], T![=]) => T![/=],
        (T![%], T![=]) => T![%=],
        (T![^], T![=]) => T![^=],
        (T![&], T![=]) => T![&=],
        (T![|], T![=]) => T![|=],
        _ => return None,
    })
}

/// What is inside the brackets that `tokens` start with, and what follows them.
pub fn group<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    let (_, rest) = tokens.split_first().filter(|(first, _)| first.opens())?;
    let mut depth = 1usize;
    let end = rest.iter().position(|token| {
        depth = depth + usize::from(token.opens()) - usize::from(token.closes());
        depth == 0
    })?;
    Some((rest.get(..end)?, rest.get(end + 1..)?))
}

/// The parts between the commas that no bracket holds.
pub fn parts<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0usize;
    let split = tokens.split(move |token| {
        depth = (depth + usize::from(token.opens())).saturating_sub(usize::from(token.closes()));
        depth == 0 && token.kind == T![,]
    });
    split.filter(|part| !part.is_empty())
}

/// Glued tokens as rustfmt would put an attribute on one line.
pub fn spelled(tokens: &[Token]) -> String {
    let (mut text, mut previous) = (String::new(), None::<Token>);
    let is_word = |token: Token| !token.kind.is_punct() || token.kind == T![_];
    for (index, token) in tokens.iter().enumerate() {
        if token.kind == T![,] && tokens.get(index + 1).is_some_and(|next| next.closes()) {
            continue;
        }
        let is_apart = |previous: Token| {
            let is_inside = previous.opens() || token.closes() || token.opens() || token.kind == T![,];
            let is_tight =
                [previous.kind, token.kind].iter().any(|kind| matches!(kind, T![::] | T![!] | T![$]));
            (is_word(previous) && is_word(*token)) || previous.kind == T![,] || !(is_inside || is_tight)
        };
        text.extend(previous.filter(|previous| is_apart(*previous)).map(|_| ' '));
        text.push_str(token.text);
        previous = Some(*token);
    }
    text
}
