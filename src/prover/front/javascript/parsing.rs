//! Runs the parser within the limits, and around the statements that it cannot read.

use std::borrow::Cow;

use bstr::ByteSlice;
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast_visit::Visit;
use oxc_parser::config::RuntimeParserConfig;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::{GetSpan, SourceType};

use super::rough;
use crate::prover::limits;
use crate::prover::model::Span;

/// Each costs another parse. A file with more is in some other language, as Flow is.
const MOST_UNPARSED: usize = 8;

pub fn range(span: oxc_span::Span) -> Span {
    span.start as usize..span.end as usize
}

fn too_deep() -> String {
    format!("it nests more than {} deep", limits::NESTING)
}

/// Runs `work` on a stack that parsing `source` cannot overflow.
///
/// The parser recurses without a limit, and only it can tell code from strings. So each byte or word that could
/// open a construct counts, wherever it stands. The stack's pages are not touched unless they are needed.
pub fn with_room_for<T>(source: &[u8], work: impl FnOnce() -> T) -> Result<T, String> {
    const BYTES_PER_OPENING: usize = 4 << 10;
    const MOST_OPENINGS: usize = 1 << 19;
    const SPARE_OPENINGS: usize = 2 * limits::NESTING;
    #[rustfmt::skip]
    let is_a_keyword = |word: &&[u8]| matches!(*word,
        b"new" | b"typeof" | b"void" | b"delete" | b"await" | b"yield" | b"do" | b"else" | b"in" | b"instanceof" | b"as"
        | b"satisfies" | b"extends" | b"keyof" | b"readonly" | b"unique" | b"infer" | b"is" | b"asserts" | b"export"
        | b"declare" | b"abstract"
    );
    #[rustfmt::skip]
    let is_a_sign = |byte: &&u8| matches!(byte,
        b'(' | b'[' | b'{' | b'<' | b'=' | b'?' | b':' | b'!' | b'~' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^'
        | b'@' | b'.' | b'`'
    );
    let keywords = source.split(|byte| !byte.is_ascii_alphabetic()).filter(is_a_keyword);
    let openings = source.iter().filter(is_a_sign).count() + keywords.count();
    if openings > MOST_OPENINGS {
        return Err("it is too large to be parsed safely".to_owned());
    }
    let bytes = (openings + SPARE_OPENINGS) * BYTES_PER_OPENING;
    Ok(stacker::maybe_grow(bytes, bytes, work))
}

/// A copy of the same length that is valid UTF-8, so that Latin-1 parses in strings and comments.
/// Text is always compared in the original.
pub fn readable(source: &[u8]) -> Result<Cow<'_, str>, String> {
    if rough::may_nest_too_deep(source) {
        return Err(too_deep());
    }
    let patched =
        |chunk: std::str::Utf8Chunk| chunk.valid().to_owned() + &"\x7f".repeat(chunk.invalid().len());
    Ok(source.to_str().map_or_else(|_| <[u8]>::utf8_chunks(source).map(patched).collect(), Cow::from))
}

/// Nothing in the bytes need say that a file is a module, so that is tried too.
pub fn parse<'a>(
    arena: &'a Allocator,
    text: &'a str,
    dialect: SourceType,
    with_tokens: bool,
) -> ParserReturn<'a> {
    let run = |dialect: SourceType| {
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        Parser::new(arena, text, dialect)
            .with_options(options)
            .with_config(RuntimeParserConfig::new(with_tokens))
            .parse()
    };
    let first = run(dialect.with_unambiguous(true));
    let second = (!first.diagnostics.is_empty()).then(|| run(dialect.with_module(true)));
    second.filter(|second| second.diagnostics.is_empty()).unwrap_or(first)
}

#[derive(Default)]
struct Depth {
    current: usize,
    greatest: usize,
}

impl<'a> Visit<'a> for Depth {
    fn enter_node(&mut self, _: AstKind<'a>) {
        self.current += 1;
        self.greatest = self.greatest.max(self.current);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.current -= 1;
    }
}

/// Also returns the top-level statements that had to be blanked out. The error says why there is no tree.
pub fn parse_around_errors<'a>(
    arena: &'a Allocator,
    source: &[u8],
    dialect: SourceType,
) -> Result<(ParserReturn<'a>, Vec<Span>), String> {
    let (mut text, mut unparsed) = (readable(source)?.into_owned(), Vec::<Span>::new());
    let mut refusal = None;
    loop {
        let parsed = parse(arena, arena.alloc_str(&text), dialect, true);
        if !parsed.panicked {
            let mut depth = Depth::default();
            depth.visit_program(&parsed.program);
            let overlap = |one: &Span, other: Span| one.start < other.end && other.start < one.end;
            let is_inside_code = |blank: &Span| {
                parsed.program.body.iter().any(|statement| overlap(blank, range(statement.span())))
            };
            return match refusal {
                _ if depth.greatest > limits::NESTING => Err(too_deep()),
                Some(why) if unparsed.iter().any(is_inside_code) => Err(why),
                _ => Ok((parsed, unparsed)),
            };
        }
        let offset = parsed
            .diagnostics
            .last()
            .and_then(|error| error.labels.first())
            .map_or(0, |label| label.offset());
        let line = source.iter().take(offset as usize).filter(|byte| **byte == b'\n').count() + 1;
        let why = refusal.get_or_insert_with(|| match parsed.is_flow_language {
            true => "it is written in Flow".to_owned(),
            false => format!("it has a parse error at line {line}"),
        });
        let is_new =
            |blank: &Span| unparsed.iter().all(|known| known.end <= blank.start || blank.end <= known.start);
        let blank = rough::statement_around(text.as_bytes(), offset as usize)
            .filter(|blank| text.get(blank.clone()).is_some() && is_new(blank))
            .filter(|_| unparsed.len() < MOST_UNPARSED && !parsed.is_flow_language)
            .ok_or_else(|| why.clone())?;
        text.replace_range(blank.clone(), &" ".repeat(blank.len()));
        unparsed.push(blank);
    }
}
