//! `comments`: prose that only people read may change. It is blanked out of both sides, which keeps every
//! offset, and what is left is judged as code.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::prover::model::{File, Form, Item, ItemRef, Kind, Mention, Outline, Span, Token, TokenKind};
use crate::prover::project::instructions::{
    is_about_what_precedes, is_misplaced_in_an_import, may_instruct, skips_blank_lines,
};
use crate::prover::resolve::Renaming;
use crate::text;

/// A file without its prose.
pub struct Blanked {
    pub source: Vec<u8>,
    /// Where that was, in order.
    pub comments: Vec<Span>,
}

/// A link in a doc comment is a reference between two pieces of prose.
fn is_prose(item: &Item, token: &Token) -> bool {
    match token.kind {
        TokenKind::Reference(index) => {
            item.references.get(index as usize).is_some_and(|used| used.mention == Mention::Linked)
        }
        kind => matches!(kind, TokenKind::Prose(_)),
    }
}

/// The code, as far as comments cannot change it.
fn code_of(outline: &Outline) -> impl PartialEq {
    let token = |token: &Token| match token.kind {
        TokenKind::Open(_) | TokenKind::Close => (Some(token.kind), 0..0),
        _ => (None, token.span()),
    };
    let code = outline.items.iter().filter(|item| item.role.is_code() && item.kind != Kind::Docstring);
    let items = code.map(|item| {
        let is_code = |token: &&Token| !is_prose(item, token) && !matches!(token.kind, TokenKind::Mark(_));
        (
            item.kind,
            item.is_unparsed,
            item.conditions.clone(),
            item.tokens.iter().filter(is_code).map(token).collect_vec(),
        )
    });
    let imports = outline.imports.iter().filter(|import| import.form != Form::Comment);
    let imports = imports
        .map(|import| (import.form, import.name.clone(), import.source.clone(), import.conditions.clone()));
    (items.collect_vec(), imports.collect_vec(), outline.faults.len())
}

/// Each comment and docstring in order, with its item. One in an import has none.
fn comments_of(file: &Rc<File>) -> Vec<(Span, Option<ItemRef>)> {
    let mut found: Vec<(Span, Option<ItemRef>)> = Vec::new();
    for item in file.all_items() {
        let mut written = item.span.start;
        for token in item
            .tokens
            .iter()
            .filter(|token| token.start < token.end || matches!(token.kind, TokenKind::Prose(_)))
        {
            if is_prose(&item, token) {
                // The start of a doc comment may be kept apart, with the name that it spells.
                let line_start = file.line_span(file.line_of(token.span().start)).start;
                let lead = file.text(written.max(line_start).min(token.span().start)..token.span().start);
                let start = token.span().start - lead.find("//").map_or(0, |at| lead.len() - at);
                match found.last_mut().filter(|(last, _)| last.end == start) {
                    Some((last, _)) => last.end = token.span().end,
                    None => found.push((start..token.span().end, Some(item.clone()))),
                }
            }
            written = written.max(token.span().end);
        }
    }
    for comment in file.imports.iter().filter(|import| import.form == Form::Comment) {
        let lines = file.lines_of(&comment.span);
        let near = file.line_span(*lines.start()).start..file.line_span(*lines.end()).end;
        let start = file.text(near.clone()).rfind(&comment.source).map(|at| near.start + at);
        found.extend(start.map(|start| (start..start + comment.source.len(), None)));
    }
    found.into_iter().sorted_by_key(|(span, _)| span.start).dedup_by(|one, other| one.0 == other.0).collect()
}

/// `None` if the file has no prose, or is read differently without it. An item whose text is among `unchanged`
/// keeps its own.
pub fn without_prose(
    file: &Rc<File>,
    language: &dyn Renaming,
    unchanged: &FxHashSet<&[u8]>,
) -> Option<Blanked> {
    let (mut source, mut comments) = (file.source.to_vec(), Vec::new());
    // A directive may be about the next line, so the comments that follow one stay with it.
    let mut kept = None;
    for (span, item) in comments_of(file) {
        let text = file.text(span.clone());
        let follows_one = kept.clone().is_some_and(|last: Span| {
            let gap = file.text(last.end..span.start);
            gap.trim_ascii().is_empty()
                && (skips_blank_lines(file.text(last)) || gap.find_iter("\n").count() < 2)
        });
        let is_unchanged = item.as_ref().is_some_and(|item| unchanged.contains(item.bytes()));
        let has_a_reader =
            |item: &ItemRef| item.is_pinned || language.reader_of(item, span.clone()).is_some();
        let is_read = !text.is_utf8()
            || (item.is_none() && is_misplaced_in_an_import(file.text(0..span.start), text))
            || text.chars().any(|c| c != '\n' && c != '\r' && text::is_hazardous(c))
            || text.lines().any(|line| may_instruct(&line.to_str_lossy()))
            || (!is_unchanged && item.as_ref().is_some_and(has_a_reader));
        if follows_one || is_read {
            let is_a_docstring = is_a_string(text) && matches!(text, [.., b'"' | b'\'']);
            kept = (!is_a_docstring && !is_about_what_precedes(text)).then_some(span);
            continue;
        } else if is_unchanged {
            continue;
        }
        let bytes = source.get_mut(span.clone())?;
        bytes.iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
        if item.is_some_and(|item| is_a_whole_body(&item, &span)) {
            bytes.iter_mut().take(2).for_each(|byte| *byte = b'"');
        }
        comments.push(span);
    }
    let outline = (file.profile.outline)(source.as_slice().into()).ok().filter(|_| !comments.is_empty())?;
    (code_of(&outline) == code_of(file)).then_some(Blanked { source, comments })
}

/// Whether prose is a docstring, and no comment.
fn is_a_string(prose: &[u8]) -> bool {
    !prose.starts_with(b"#") && !prose.starts_with(b"/")
}

/// Whether it is a docstring without which its block would be empty.
fn is_a_whole_body(item: &ItemRef, span: &Span) -> bool {
    let later = item.tokens.iter().skip_while(|token| token.span() != *span);
    let ends_its_block = || {
        later.map(|token| token.kind).find(|kind| !matches!(kind, TokenKind::Prose(_)))
            == Some(TokenKind::Close)
    };
    let is_alone = |class: ItemRef| {
        class.file.inside(class.id).filter(|id| class.file.items[*id].role.is_code()).count() == 1
    };
    is_a_string(item.file.text(span.clone()))
        && if item.kind == Kind::Docstring {
            item.container().is_some_and(is_alone)
        } else {
            ends_its_block()
        }
}
