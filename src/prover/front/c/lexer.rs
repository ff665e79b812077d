//! The preprocessor's tokens. A directive is one lexeme, and can be lexed again for its parts.

use crate::prover::model::Span;
use crate::prover::words::is_word_byte;
use bstr::ByteSlice;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Punctuation,
    Comment,
    Directive,
    /// Something that no valid code has, around which white space may matter.
    Stray,
}

#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    pub kind: Kind,
    /// A directive's is its keyword with the `#`. Empty for a comment or a string.
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
    /// How many line ends come between the previous lexeme and this one.
    pub breaks: usize,
}

impl Lexeme<'_> {
    pub fn span(&self) -> Span {
        self.start..self.end
    }

    pub fn is_code(&self) -> bool {
        !matches!(self.kind, Kind::Comment | Kind::Directive)
    }

    /// A word that is no keyword.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && !super::library::is_keyword(self.text)
    }

    /// Whether it is spelled as macros are.
    pub fn is_capitals(&self) -> bool {
        self.is_name() && self.text.len() > 2 && !self.text.contains(char::is_lowercase)
    }

    pub fn opens_a_conditional(&self) -> bool {
        self.text.starts_with("#if")
    }

    pub fn continues_a_conditional(&self) -> bool {
        self.text.starts_with("#el")
    }
}

/// Longest first, since `a+++b` is `a ++ + b`.
const OPERATORS: [&str; 32] = [
    "<<=", ">>=", "...", "->*", "<=>", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",
    "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ".*", "##", "<%", "%>", "%:", ":>", "??",
];
const DIRECTIVES: [&str; 12] = [
    "#if",
    "#ifdef",
    "#ifndef",
    "#elif",
    "#elifdef",
    "#elifndef",
    "#else",
    "#endif",
    "#define",
    "#undef",
    "#include",
    "#pragma",
];

/// The length of the backslash and line end at the start of `text`, which join two lines.
fn splice(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(b"\\")?;
    let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    (rest.get(blanks) == Some(&b'\n')).then_some(blanks + 2)
}

/// The length up to the line's end or past `quote`, and whether that was there.
fn rest_of_line(text: &[u8], quote: Option<u8>) -> (usize, bool) {
    let mut at = 1;
    while let Some(&byte) = text.get(at).filter(|byte| !matches!(byte, b'\n' | b'\r')) {
        if Some(byte) == quote {
            return (at + 1, true);
        }
        at += splice(&text[at..]).unwrap_or(if byte == b'\\' && quote.is_some() { 2 } else { 1 });
    }
    (at.min(text.len()), false)
}

fn number(text: &[u8]) -> usize {
    let continues = |at: &usize| match text[*at] {
        b'+' | b'-' => matches!(text[at - 1], b'e' | b'E' | b'p' | b'P'),
        b'\'' => text.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        byte => is_word_byte(byte) || byte == b'.',
    };
    1 + (1..text.len()).take_while(continues).count()
}

/// A word, or a raw string with the word that starts it.
fn word(text: &[u8]) -> (Kind, usize) {
    let length = text.iter().take_while(|byte| is_word_byte(**byte) || **byte == b'$').count();
    let (prefix, rest) = text.split_at(length);
    if !(matches!(prefix, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") && rest.starts_with(b"\"")) {
        return (Kind::Word, length);
    }
    let closing = rest.find_byte(b'(').map(|open| [b")", &rest[1..open], b"\""].concat());
    match closing.and_then(|closing| Some(rest.find(&closing)? + closing.len())) {
        Some(end) => (Kind::Text, length + end),
        None => (Kind::Stray, text.len()),
    }
}

fn next(text: &[u8]) -> (Kind, usize) {
    match text {
        [b'/', b'/', ..] => (Kind::Comment, rest_of_line(text, None).0),
        [b'/', b'*', rest @ ..] => {
            rest.find("*/").map_or((Kind::Stray, text.len()), |at| (Kind::Comment, at + 4))
        }
        [quote @ (b'"' | b'\''), ..] => match rest_of_line(text, Some(*quote)) {
            (length, true) => (Kind::Text, length),
            (length, false) => (Kind::Stray, length),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(text)),
        [byte, ..] if is_word_byte(*byte) || *byte == b'$' => word(text),
        [b'\\', ..] => (Kind::Stray, splice(text).unwrap_or(1)),
        [b'@' | b'`' | ..=b' ' | 0x7f, ..] => (Kind::Stray, 1),
        _ => match OPERATORS.iter().find(|operator| text.starts_with(operator.as_bytes())) {
            Some(&("<%" | "%>" | "%:" | ":>" | "??")) => (Kind::Stray, 2),
            operator => (Kind::Punctuation, operator.map_or(1, |operator| operator.len())),
        },
    }
}

fn tokens(source: &[u8], span: Span) -> impl Iterator<Item = Lexeme<'_>> {
    let mut at = span.start;
    std::iter::from_fn(move || {
        let start = at + source[at..span.end].iter().position(|byte| !byte.is_ascii_whitespace())?;
        let breaks = source[at..start].iter().filter(|byte| **byte == b'\n').count();
        let (kind, length) = next(&source[start..span.end]);
        at = start + length;
        let is_prose = matches!(kind, Kind::Comment | Kind::Text);
        let text = if is_prose { "" } else { source[start..at].to_str().unwrap_or("\u{fffd}") };
        Some(Lexeme { kind, text, start, end: at, breaks })
    })
}

/// What follows a directive's keyword, comments included.
pub fn arguments<'a>(source: &'a [u8], directive: &Lexeme) -> Vec<Lexeme<'a>> {
    let mut parts: Vec<Lexeme> = tokens(source, directive.start + 1..directive.end).collect();
    parts.iter().position(Lexeme::is_code).map(|keyword| parts.remove(keyword));
    parts
}

pub fn lex(source: &[u8]) -> Vec<Lexeme<'_>> {
    let start = if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let (mut lexemes, mut starts_a_line) = (Vec::new(), true);
    let mut tokens = tokens(source, start..source.len()).peekable();
    while let Some(mut lexeme) = tokens.next() {
        starts_a_line |= lexeme.breaks > 0;
        if starts_a_line && lexeme.text == "#" {
            let mut keyword = None;
            while let Some(part) = tokens.next_if(|part| part.breaks == 0) {
                keyword = keyword.or(part.is_code().then_some(part.text));
                lexeme.end = part.end;
            }
            lexeme.kind = Kind::Directive;
            lexeme.text = DIRECTIVES.into_iter().find(|known| Some(&known[1..]) == keyword).unwrap_or("#");
        }
        starts_a_line &= lexeme.kind == Kind::Comment;
        lexemes.push(lexeme);
    }
    lexemes
}

/// Whether a line is joined to the next in the middle of a comment's first or last two characters,
/// or by a trigraph. Compilers see a comment there that this lexer would not.
pub fn has_hidden_splice(source: &[u8]) -> bool {
    let splits_a_marker = |at: usize| {
        let after = splice(&source[at..]).and_then(|length| source.get(at + length));
        matches!(
            (source[..at].last(), after),
            (Some(b'/' | b'*'), Some(b'/' | b'\\')) | (Some(b'/'), Some(b'*'))
        )
    };
    source.find_iter("\\").any(splits_a_marker) || source.contains_str("??/")
}
