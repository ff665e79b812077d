//! The preprocessor's tokens. A directive is one lexeme, and can be lexed again for its parts.

use bstr::ByteSlice;
use itertools::Itertools;

use crate::prover::model::Span;
use crate::prover::words::is_word_byte;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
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
    pub sort: Sort,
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
        !matches!(self.sort, Sort::Comment | Sort::Directive)
    }

    /// A word that is no keyword.
    pub fn is_name(&self) -> bool {
        self.sort == Sort::Word && !super::library::is_keyword(self.text)
    }

    /// Whether it is spelled as macros are.
    pub fn is_capitals(&self) -> bool {
        self.is_name() && is_capitals(self.text)
    }

    pub fn opens_a_conditional(&self) -> bool {
        self.text.starts_with("#if")
    }

    pub fn continues_a_conditional(&self) -> bool {
        self.text.starts_with("#el")
    }
}

/// The text that stands for the `->` before a trailing return type, which selects no member.
pub const RESULT_ARROW: &str = "→";

pub fn is_capitals(word: &str) -> bool {
    word.len() > 2 && !word.contains(char::is_lowercase)
}

/// Empty where the range is out of bounds.
pub fn part<T>(all: &[T], range: impl std::slice::SliceIndex<[T], Output = [T]>) -> &[T] {
    all.get(range).unwrap_or_default()
}

pub fn span_of(lexemes: &[Lexeme]) -> Span {
    lexemes.first().zip(lexemes.last()).map_or(0..0, |(first, last)| first.start..last.end)
}

pub fn code_of<'a>(lexemes: &[Lexeme<'a>]) -> Vec<Lexeme<'a>> {
    lexemes.iter().copied().filter(Lexeme::is_code).collect()
}

/// The lexemes that start in `offsets`.
pub fn within<'l, 'a>(lexemes: &'l [Lexeme<'a>], offsets: Span) -> &'l [Lexeme<'a>] {
    let index = |offset: usize| lexemes.partition_point(|lexeme| lexeme.start < offset);
    part(lexemes, index(offsets.start)..index(offsets.end))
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

pub fn is_a_splice(lexeme: &Lexeme) -> bool {
    lexeme.sort == Sort::Stray && lexeme.text.ends_with('\n') && splice(lexeme.text.as_bytes()).is_some()
}

/// The length up to the line's end or past `quote`, and whether that was there.
fn rest_of_line(text: &[u8], quote: Option<u8>) -> (usize, bool) {
    let mut at = 1;
    while let Some(&byte) = text.get(at).filter(|byte| !matches!(byte, b'\n' | b'\r')) {
        if Some(byte) == quote {
            return (at + 1, true);
        }
        at += splice(part(text, at..)).unwrap_or(if byte == b'\\' && quote.is_some() { 2 } else { 1 });
    }
    (at.min(text.len()), false)
}

fn number(text: &[u8]) -> usize {
    let continues = |at: &usize| match part(text, at - 1..) {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => true,
        [_, b'\'', next, ..] => next.is_ascii_alphanumeric(),
        [_, byte, ..] => is_word_byte(*byte) || *byte == b'.',
        _ => false,
    };
    1 + (1..text.len()).take_while(continues).count()
}

/// A word, or a raw string with the word that starts it.
fn word(text: &[u8]) -> (Sort, usize) {
    let length = text.iter().take_while(|byte| is_word_byte(**byte) || **byte == b'$').count();
    let (prefix, rest) = text.split_at(length);
    if !(matches!(prefix, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") && rest.starts_with(b"\"")) {
        return (Sort::Word, length);
    }
    let closing = rest.find_byte(b'(').map(|open| [b")", part(rest, 1..open), b"\""].concat());
    match closing.and_then(|closing| Some(rest.find(&closing)? + closing.len())) {
        Some(end) => (Sort::Text, length + end),
        None => (Sort::Stray, text.len()),
    }
}

fn next(text: &[u8]) -> (Sort, usize) {
    match text {
        [b'/', b'/', ..] => (Sort::Comment, rest_of_line(text, None).0),
        [b'/', b'*', rest @ ..] => {
            rest.find("*/").map_or((Sort::Stray, text.len()), |at| (Sort::Comment, at + 4))
        }
        [quote @ (b'"' | b'\''), ..] => match rest_of_line(text, Some(*quote)) {
            (length, true) => (Sort::Text, length),
            (length, false) => (Sort::Stray, length),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Sort::Number, number(text)),
        [byte, ..] if is_word_byte(*byte) || *byte == b'$' => word(text),
        [b'\\', ..] => (Sort::Stray, splice(text).unwrap_or(1)),
        [b'@' | b'`' | ..=b' ' | 0x7f, ..] => (Sort::Stray, 1),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b';' | b',', ..] => (Sort::Punctuation, 1),
        _ => match OPERATORS.iter().find(|operator| text.starts_with(operator.as_bytes())) {
            Some(&("<%" | "%>" | "%:" | ":>" | "??")) => (Sort::Stray, 2),
            operator => (Sort::Punctuation, operator.map_or(1, |operator| operator.len())),
        },
    }
}

fn tokens(source: &[u8], span: Span) -> impl Iterator<Item = Lexeme<'_>> {
    let mut at = span.start;
    std::iter::from_fn(move || {
        let start = at + part(source, at..span.end).iter().position(|byte| !byte.is_ascii_whitespace())?;
        let breaks = part(source, at..start).iter().filter(|byte| **byte == b'\n').count();
        let (sort, length) = next(part(source, start..span.end));
        at = start + length;
        let is_prose = matches!(sort, Sort::Comment | Sort::Text);
        let text = if is_prose { "" } else { part(source, start..at).to_str().unwrap_or("\u{fffd}") };
        Some(Lexeme { sort, text, start, end: at, breaks })
    })
}

/// What follows a directive's keyword, comments included.
pub fn arguments<'a>(source: &'a [u8], directive: &Lexeme) -> Vec<Lexeme<'a>> {
    let mut parts: Vec<Lexeme> = tokens(source, directive.start + 1..directive.end).collect();
    parts.iter().position(Lexeme::is_code).map(|keyword| parts.remove(keyword));
    parts
}

/// A file that a directive asks for.
pub struct Request {
    /// With its quotes or brackets, unless a macro gives it.
    pub spelling: String,
    /// Its text is read as code.
    pub is_pasted: bool,
}

/// What a directive includes, embeds or tests the presence of.
pub fn requests(source: &[u8], directive: &Lexeme) -> Vec<Request> {
    let code: Vec<Lexeme> =
        tokens(source, directive.start + 1..directive.end).filter(Lexeme::is_code).collect();
    let request = |(index, word): (usize, &Lexeme)| {
        let (operand, is_pasted) = match (index, word.text) {
            (0, "include" | "include_next" | "import") => (part(&code, 1..), true),
            (0, "embed") => (part(&code, 1..), false),
            (_, "__has_include" | "__has_include_next" | "__has_embed") => (part(&code, index + 2..), false),
            _ => return None,
        };
        let first =
            operand.first().filter(|first| is_pasted || first.sort == Sort::Text || first.text == "<")?;
        let last = operand.iter().find(|last| first.text != "<" || last.text == ">")?;
        Some(Request { spelling: part(source, first.start..last.end).to_str_lossy().into_owned(), is_pasted })
    };
    code.iter().enumerate().filter_map(request).collect()
}

pub fn lexemes(source: &[u8]) -> impl Iterator<Item = Lexeme<'_>> {
    let start = if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let (mut tokens, mut starts_a_line) = (tokens(source, start..source.len()).peekable(), true);
    std::iter::from_fn(move || {
        // Joined lines with a space between them are as any others. The writer keeps the backslash.
        let mut lexeme = tokens.find(|lexeme| {
            starts_a_line |= lexeme.breaks > 0;
            starts_a_line
                || !is_a_splice(lexeme)
                || !matches!(part(source, ..lexeme.start), [.., b' ' | b'\t'])
        })?;
        if starts_a_line && lexeme.text == "#" {
            let mut keyword = None;
            while let Some(part) = tokens.next_if(|part| part.breaks == 0) {
                keyword = keyword.or(part.is_code().then_some(part.text));
                lexeme.end = part.end;
            }
            lexeme.sort = Sort::Directive;
            lexeme.text =
                DIRECTIVES.into_iter().find(|known| known.strip_prefix('#') == keyword).unwrap_or("#");
        }
        starts_a_line &= lexeme.sort == Sort::Comment;
        Some(lexeme)
    })
}

pub fn lex(source: &[u8]) -> Vec<Lexeme<'_>> {
    let mut all = Vec::with_capacity(source.len() / 3);
    all.extend(lexemes(source));
    let arrows = (0..all.len()).filter(|at| starts_a_result(&all, *at)).collect::<Vec<_>>();
    for at in arrows {
        all.get_mut(at).into_iter().for_each(|arrow| arrow.text = RESULT_ARROW);
    }
    all
}

/// Whether the lexeme is the `->` after the parameters of a lambda, or of a function whose type is `auto`.
fn starts_a_result(all: &[Lexeme], at: usize) -> bool {
    const LONGEST_HEAD: usize = 400;
    if all.get(at).is_none_or(|arrow| arrow.text != "->") {
        return false;
    }
    let mut earlier = part(all, ..at).iter().rev().filter(|it| it.is_code()).take(LONGEST_HEAD).peekable();
    match earlier.peek().map(|it| it.text) {
        Some("const" | "constexpr" | "mutable" | "noexcept" | "volatile" | "&" | "&&") => return true,
        Some(")") => {}
        _ => return false,
    }
    let mut depth = 0_usize;
    let mut outside = earlier.filter(|it| {
        depth += usize::from(it.text == ")");
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(it.text == "("));
        is_outside
    });
    match outside.next().map(|it| it.text) {
        Some("auto" | "noexcept") => true,
        // What follows a value is an index, and no list of captures.
        Some("]") => {
            let before = outside.skip_while(|it| it.text != "[").nth(1);
            before.is_none_or(|it| !(it.is_name() || it.text == "]"))
        }
        _ => {
            let head = outside.take_while(|it| !matches!(it.text, ";" | "{" | "}" | "(" | ":" | "." | "->"));
            let head = head.map(|it| it.text).take_while_inclusive(|text| *text != "auto").collect_vec();
            head.last() == Some(&"auto") && (head.contains(&"operator") || !head.contains(&"="))
        }
    }
}

/// Whether a line is joined to the next in the middle of a comment's first or last two characters,
/// or a trigraph escapes a line end or a quote. Compilers see a comment there that this lexer would not.
pub fn has_hidden_splice(source: &[u8]) -> bool {
    let splits_a_marker = |at: usize| {
        let after = splice(part(source, at..)).and_then(|length| source.get(at + length));
        matches!(
            (part(source, ..at).last(), after),
            (Some(b'/' | b'*'), Some(b'/' | b'\\')) | (Some(b'/'), Some(b'*'))
        )
    };
    let escapes = |at: usize| {
        let next = part(source, at + 3..).iter().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
        matches!(next, Some(b'\n' | b'"' | b'\'' | b'\\'))
    };
    source.find_iter("\\").any(splits_a_marker) || source.find_iter("??/").any(escapes)
}
