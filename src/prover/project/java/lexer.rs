//! Java's tokens. Module descriptors are written in them, and Gradle's scripts come close enough.

use std::borrow::Cow;
use std::iter::Peekable;

use bstr::ByteSlice;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Word,
    Literal,
    Comment,
    /// One byte of punctuation.
    Sign,
}

#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    pub sort: Sort,
    pub start: usize,
    pub text: &'a [u8],
}

impl<'a> Lexeme<'a> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub fn word(&self) -> Option<Cow<'a, str>> {
        (self.sort == Sort::Word).then(|| self.text.to_str_lossy())
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// One that is not closed ends with its line, or for a text block with the file.
fn literal_length(text: &[u8], quote: &[u8]) -> usize {
    let mut length = quote.len();
    while let Some(rest @ [first, ..]) = text.get(length..) {
        match first {
            b'\\' => length += 2,
            b'\n' | b'\r' if quote.len() == 1 => return length,
            _ if rest.starts_with(quote) => return length + quote.len(),
            _ => length += 1,
        }
    }
    text.len()
}

/// It takes any bytes at all.
pub fn lex(source: &[u8]) -> impl Iterator<Item = Lexeme<'_>> {
    let mut rest = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let word_length = || rest.iter().take_while(|byte| is_word_byte(**byte)).count();
        let (sort, length) = match rest {
            [] => return None,
            [b'/', b'/', ..] => (Sort::Comment, rest.find_byteset("\r\n").unwrap_or(rest.len())),
            [b'/', b'*', body @ ..] => (Sort::Comment, body.find("*/").map_or(rest.len(), |at| at + 4)),
            [b'"', b'"', b'"', ..] => (Sort::Literal, literal_length(rest, b"\"\"\"")),
            [quote @ (b'"' | b'\''), ..] => (Sort::Literal, literal_length(rest, &[*quote])),
            [b'0'..=b'9', ..] => (Sort::Literal, word_length()),
            [first, ..] if is_word_byte(*first) => (Sort::Word, word_length()),
            _ => (Sort::Sign, 1),
        };
        let (start, (text, after)) = (source.len() - rest.len(), rest.split_at_checked(length)?);
        rest = after;
        Some(Lexeme { sort, start, text })
    })
}

/// Everything but the comments.
pub fn code(source: &[u8]) -> Peekable<impl Iterator<Item = Lexeme<'_>>> {
    lex(source).filter(|lexeme| lexeme.sort != Sort::Comment).peekable()
}

/// Takes the words of `a.b.c` or `a.b.*`.
pub fn dotted<'a>(lexemes: &mut Peekable<impl Iterator<Item = Lexeme<'a>>>) -> Vec<String> {
    let mut words = Vec::new();
    while let Some(word) =
        lexemes.next_if(|next| next.sort == Sort::Word || (next.is("*") && !words.is_empty()))
    {
        words.push(word.text.to_str_lossy().into_owned());
        if lexemes.next_if(|next| next.is(".")).is_none() {
            break;
        }
    }
    words
}

/// The text as the compiler reads it, which translates each `\uXXXX` before anything else.
pub fn unescaped(source: &[u8]) -> Cow<'_, [u8]> {
    if !source.contains_str("\\u") {
        return source.into();
    }
    let escape = |text: &'_ [u8]| {
        let letters = text.strip_prefix(b"\\u")?.iter().take_while(|byte| **byte == b'u').count();
        let digits = text.get(letters + 2..letters + 6)?.to_str().ok()?;
        let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?);
        Some((character.unwrap_or(char::REPLACEMENT_CHARACTER), letters + 6))
    };
    let (mut plain, mut at) = (Vec::with_capacity(source.len()), 0);
    while let Some(rest @ [first, ..]) = source.get(at..) {
        at += if let Some((character, length)) = escape(rest) {
            plain.extend(character.encode_utf8(&mut [0; 4]).bytes());
            length
        } else {
            let length = if rest.starts_with(b"\\\\") { 2 } else { 1 };
            plain.extend(std::iter::repeat_n(first, length));
            length
        };
    }
    plain.into()
}
