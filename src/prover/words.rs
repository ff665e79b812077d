//! Words in text of any language.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;

pub fn is_word_byte(byte: u8) -> bool {
    is_plain_word_byte(byte) || !byte.is_ascii()
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_word_byte(*byte)).filter(|word| !word.is_empty())
}

pub fn is_plain_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_plain_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(is_plain_word_byte)
}

/// Each word of ASCII that [`has_word`] would find, with its start.
pub fn plain_words(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text.get(end..)?.iter().position(|byte| is_plain_word_byte(*byte))?;
        end = start + text.get(start..)?.iter().take_while(|byte| is_plain_word_byte(**byte)).count();
        Some((start, text.get(start..end)?))
    })
}

/// Where `word` is in `text`, and not as part of a longer one. Beside other than ASCII, it errs toward yes.
pub fn word_spans(text: &[u8], word: &str) -> impl Iterator<Item = Range<usize>> {
    let is_edge =
        |at: Option<usize>| !at.and_then(|at| text.get(at)).is_some_and(|byte| is_plain_word_byte(*byte));
    spans_of(text, word).filter(move |span| is_edge(span.start.checked_sub(1)) && is_edge(Some(span.end)))
}

/// Where `part` is in `text`. In a short text, a searcher takes longer to build than a plain scan takes to end.
fn spans_of(text: &[u8], part: &str) -> impl Iterator<Item = Range<usize>> {
    const SHORT: usize = 1024;
    let (mut searcher, mut from) = ((text.len() > SHORT || part.is_empty()).then(|| text.find_iter(part)), 0);
    let mut scan = move || loop {
        let at = from + text.get(from..)?.find_byte(*part.as_bytes().first()?)?;
        let is_there = text.get(at..)?.starts_with(part.as_bytes());
        from = at + if is_there { part.len() } else { 1 };
        if is_there {
            return Some(at);
        }
    };
    let starts = std::iter::from_fn(move || searcher.as_mut().map_or_else(&mut scan, Iterator::next));
    starts.map(|at| at..at + part.len())
}

pub fn has_word(text: &[u8], word: &str) -> bool {
    word_spans(text, word).next().is_some()
}

/// White space parts the words of `list`.
pub fn is_among(list: &str, word: &str) -> bool {
    let is_edge =
        |at: Option<usize>| at.and_then(|at| list.as_bytes().get(at)).is_none_or(u8::is_ascii_whitespace);
    let mut spans = spans_of(list.as_bytes(), word).take_while(|span| !span.is_empty());
    spans.any(|span| is_edge(span.start.checked_sub(1)) && is_edge(Some(span.end)))
        && !word.contains(|letter: char| letter.is_ascii_whitespace())
}

/// Spaces part the patterns, and one that ends in `*` stands for every word that starts so.
pub fn fits_any(patterns: &str, word: &str) -> bool {
    let (mut all, word) = (patterns.as_bytes().split(|byte| *byte == b' '), word.as_bytes());
    all.any(|known| known.strip_suffix(b"*").map_or(known == word, |start| word.starts_with(start)))
}

/// The first part of the path by which a dependency is resolved.
pub fn top_package(dependency: &str) -> &str {
    dependency.split(['.', '\t']).next().unwrap_or(dependency)
}

/// For a file of words whose first line says what they are.
pub fn is_listed(table: &str, word: &str) -> bool {
    table.split_once('\n').is_some_and(|(_, rows)| is_among(rows, word))
}

/// Each run of words joined by `separator` within `span`, and its words.
pub fn qualified_words(
    source: &[u8],
    span: Range<usize>,
    separator: &str,
) -> Vec<(Range<usize>, Vec<String>)> {
    let mut found: Vec<(Range<usize>, Vec<String>)> = Vec::new();
    let mut at = span.start;
    for word in source.get(span).unwrap_or_default().split(|byte| !is_word_byte(*byte)) {
        let end = at + word.len();
        if word.first().is_some_and(|first| !first.is_ascii_digit()) {
            let word = word.to_str_lossy().into_owned();
            match found.last_mut().filter(|(last, _)| source.get(last.end..at) == Some(separator.as_bytes()))
            {
                Some((last, words)) => {
                    last.end = end;
                    words.push(word);
                }
                None => found.push((at..end, vec![word])),
            }
        }
        at = end + 1;
    }
    found
}

/// Where each name is. Some languages let one have a `$`.
pub fn names(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_name_byte = |byte: &u8| is_word_byte(*byte) || *byte == b'$';
    let mut end = 0;
    text.chunk_by(move |one, next| is_name_byte(one) == is_name_byte(next)).filter_map(move |run| {
        end += run.len();
        run.first().is_some_and(is_name_byte).then_some(end - run.len()..end)
    })
}

/// The offsets at which the words that a name is made of meet, as in `on_click` and `onClick`.
pub fn joints(name: &str) -> impl Iterator<Item = usize> {
    let letters = name.trim_end_matches('_').char_indices().skip_while(|(_, letter)| *letter == '_');
    letters.tuple_windows().filter_map(|((_, last), (at, next))| {
        ((last == '_') != (next == '_') || (!last.is_uppercase() && next.is_uppercase())).then_some(at)
    })
}

/// Those words, in lower case.
pub fn parts_of(name: &str) -> impl Iterator<Item = String> {
    let bounds = [0].into_iter().chain(joints(name)).chain([name.len()]).tuple_windows();
    let parts = bounds.filter_map(|(start, end)| name.get(start..end)).map(|part| part.trim_matches('_'));
    parts.filter(|part| !part.is_empty()).map(str::to_lowercase)
}
