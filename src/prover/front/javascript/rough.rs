//! What can be told of text without parsing it: how deep it nests, where its statements start, what it loads.

use bstr::ByteSlice;

use crate::prover::limits;
use crate::prover::model::Span;
use crate::prover::words::{has_word, is_word_byte};

/// Of tokens that may each make the parser recurse.
const LONGEST_CHAIN: usize = 15 * limits::NESTING;
const DECLARING: [&str; 11] =
    ["import", "export", "const", "let", "var", "function", "class", "type", "interface", "enum", "declare"];
/// A slash after one of these starts a regular expression.
const BEFORE_A_VALUE: [&str; 12] =
    ["return", "typeof", "case", "in", "of", "void", "delete", "throw", "new", "else", "yield", "await"];

fn is_one_of(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| word.as_bytes() == text)
}

fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'$'
}

struct Token<'a> {
    text: &'a [u8],
    start: usize,
    /// The brackets that are open after it.
    depth: usize,
}

/// Splits text into tokens. It guesses at regular expressions and knows nothing of JSX.
struct Lexer<'a> {
    source: &'a [u8],
    at: usize,
    /// For each open bracket, whether it is a template's substitution.
    open: Vec<bool>,
    previous: &'a [u8],
}

impl<'a> Lexer<'a> {
    fn new(source: &'a [u8]) -> Self {
        Self { source, at: 0, open: Vec::new(), previous: b";" }
    }

    /// Where the literal ends whose content starts at `self.at`. Only a template spans lines.
    fn literal_end(&mut self, quote: u8) -> usize {
        let (mut at, mut is_in_a_class) = (self.at + 1, false);
        while let Some(&byte) = self.source.get(at) {
            at += 1;
            match (quote, byte) {
                (_, b'\\') => at += 1,
                (b'`', b'$') if self.source.get(at) == Some(&b'{') => {
                    self.open.push(true);
                    return at + 1;
                }
                (b'/', b'[' | b']') => is_in_a_class = byte == b'[',
                _ if byte == quote && !is_in_a_class => return at,
                (b'/', b'\n') => return at - 1,
                // An apostrophe in JSX opens nothing.
                (b'"' | b'\'', b'\n') => return self.at + 1,
                _ => {}
            }
        }
        self.source.len()
    }

    fn expects_a_value(&self) -> bool {
        let ends_a_value = |byte: &u8| is_name_byte(*byte) || b")]}\"'`<>".contains(byte);
        !self.previous.last().is_some_and(ends_a_value) || is_one_of(self.previous, &BEFORE_A_VALUE)
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let (start, rest) = (self.at, self.source.get(self.at..)?);
            let skipped = match rest {
                [] => return None,
                [first, ..] if first.is_ascii_whitespace() => 1,
                [b'/', b'/', ..] => rest.find_byte(b'\n').unwrap_or(rest.len()),
                [b'/', b'*', inner @ ..] => inner.find("*/").map_or(rest.len(), |at| at + 4),
                _ => 0,
            };
            self.at += skipped;
            if skipped > 0 {
                continue;
            }
            self.at = match *rest.first()? {
                quote @ (b'"' | b'\'' | b'`') => self.literal_end(quote),
                b'/' if self.expects_a_value() => self.literal_end(b'/'),
                b'(' | b'[' | b'{' => {
                    self.open.push(false);
                    start + 1
                }
                b')' | b']' | b'}' if self.open.pop() == Some(true) => self.literal_end(b'`'),
                _ => start + rest.iter().take_while(|byte| is_name_byte(**byte)).count().max(1),
            };
            self.previous = self.source.get(start..self.at)?;
            return Some(Token { text: self.previous, start, depth: self.open.len() });
        }
    }
}

/// What may be pending within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Chain {
    around: usize,
    tokens: usize,
    /// An `else` takes up the chain that a semicolon seemed to end.
    ended: usize,
    /// Commas and semicolons end neither type arguments nor JSX.
    angles: usize,
}

/// Whether the text seems to nest so deep that parsing it would only waste memory.
pub fn may_nest_too_deep(source: &[u8]) -> bool {
    let (mut outer, mut chain, mut previous) = (Vec::new(), Chain::default(), &b""[..]);
    for token in Lexer::new(source) {
        match token.text {
            b"else" => chain.tokens = chain.tokens.max(chain.ended) + 1,
            b"<" => chain.angles += 1,
            b"/" if previous == b"<" => chain.angles = chain.angles.saturating_sub(2),
            text if matches!(text, b";" | b",")
                || (is_one_of(text, &DECLARING) && starts_a_line(source, token.start)) =>
            {
                chain.ended = std::mem::take(&mut chain.tokens);
            }
            _ => chain.tokens += 1,
        }
        let pending = chain.around + chain.tokens + chain.angles;
        if pending > LONGEST_CHAIN || token.depth > limits::NESTING {
            return true;
        }
        if token.depth > outer.len() {
            outer.push(std::mem::replace(&mut chain, Chain { around: pending, ..Chain::default() }));
        } else if token.depth < outer.len() {
            chain = outer.pop().unwrap_or_default();
        }
        previous = token.text;
    }
    // What the lexer took for a string may be code between two apostrophes in JSX.
    let mut depths = source.iter().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(matches!(byte, b'(' | b'[' | b'{')))
            .saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
        Some(*depth)
    });
    depths.any(|depth| depth > 5 * limits::NESTING)
}

fn starts_a_line(source: &[u8], offset: usize) -> bool {
    source.get(..offset).is_some_and(|before| matches!(before.last(), None | Some(b'\n')))
}

/// The top-level statements around `offset`, as far as brackets and the left margin show them.
pub fn statement_around(source: &[u8], offset: usize) -> Option<Span> {
    let (mut statement, mut previous): (Option<Span>, &[u8]) = (None, b";");
    for token in Lexer::new(source) {
        let continues = is_one_of(token.text, &["else", "catch", "finally", "while", "from"]);
        let is_a_start = token.depth == 0
            && starts_a_line(source, token.start)
            && token.text.first().is_some_and(|first| is_name_byte(*first) || *first == b'@')
            && ((matches!(previous, b";" | b"}") && !continues) || is_one_of(token.text, &DECLARING));
        if is_a_start && token.start > offset {
            break;
        }
        let start = statement.filter(|_| !is_a_start).map_or(token.start, |known| known.start);
        (statement, previous) = (Some(start..token.start + token.text.len()), token.text);
    }
    statement
}

/// A string that may be a specifier.
pub struct Quoted {
    pub offset: usize,
    pub text: String,
    /// It follows `import`, `from` or the like, and does not merely look like a path.
    pub is_loaded: bool,
}

/// Whether a text ends in a line that is too long for an import, and has none of the signs of one.
fn is_a_sentence(text: &[u8]) -> bool {
    const LINE_BYTES: usize = 1000;
    let end = text.get(text.len().saturating_sub(LINE_BYTES)..).unwrap_or_default();
    let line = end.rsplit_str("\n").next().unwrap_or_default();
    line.fields().count() > 6
        && !line.contains(&b'}')
        && !has_word(line, "import")
        && !has_word(line, "export")
}

/// Every quote is tried as an opening one, so that no apostrophe in prose can hide a specifier.
pub fn specifiers(source: &[u8]) -> Vec<Quoted> {
    const QUOTES: &[u8] = b"\"'`";
    let one = |(offset, quote): (usize, &u8)| {
        let (before, after) = (source.get(..offset)?, source.get(offset + 1..)?);
        let length = after.iter().position(|byte| QUOTES.contains(byte) || *byte == b'\n')?;
        let text = after.get(..length).filter(|text| !text.is_empty() && after.get(length) == Some(quote))?;
        let before = before.trim_ascii_end();
        // Only a call takes a template, and Markdown puts names in backticks.
        if *quote == b'`' && !before.ends_with(b"(") {
            return None;
        }
        let before =
            before.strip_suffix(b"(").or(before.strip_suffix(b"=")).unwrap_or(before).trim_ascii_end();
        let is_loaded = ["import", "from", "require", "src", "*/", "mock", "Actual"]
            .iter()
            .any(|word| before.ends_with_str(word));
        let is_loaded = is_loaded && !(before.ends_with(b"from") && is_a_sentence(before));
        let is_a_path = ["./", "../", "@/", "~/", "$lib/"].iter().any(|start| text.starts_with_str(start));
        // Between two strings, as in `'import' | 'export'`, there is code.
        let is_loaded =
            is_loaded && text.first().is_some_and(|first| is_name_byte(*first) || b"./@#~!-".contains(first));
        (is_loaded || is_a_path).then(|| Quoted { offset, text: text.to_str_lossy().into_owned(), is_loaded })
    };
    source.iter().enumerate().filter(|(_, byte)| QUOTES.contains(byte)).filter_map(one).collect()
}

/// The text without Markdown's fenced examples, which load nothing.
pub fn without_examples(source: &[u8]) -> Vec<u8> {
    let (mut kept, mut fence) = (Vec::new(), None);
    for line in source.lines_with_terminator() {
        let backticks = line.trim_ascii_start().iter().take_while(|byte| **byte == b'`').count();
        match fence {
            Some((length, start)) if backticks >= length && backticks == line.trim_ascii().len() => {
                kept.truncate(start);
                fence = None;
                continue;
            }
            None if backticks >= 3 && line.find_iter("`").count() == backticks => {
                fence = Some((backticks, kept.len()))
            }
            _ => {}
        }
        kept.extend(line);
    }
    kept
}

/// The file that a `/// <reference path="…" />` comment names.
pub fn referenced_path(comment: &[u8]) -> Option<String> {
    let attributes = comment.strip_prefix(b"///")?.trim_ascii_start().strip_prefix(b"<reference")?;
    let value =
        attributes.trim_ascii_start().strip_prefix(b"path")?.split(|byte| b"\"'".contains(byte)).nth(1)?;
    Some(value.to_str_lossy().into_owned())
}
