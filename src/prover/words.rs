//! Words in text of any language.

use std::ops::Range;

use bstr::ByteSlice;

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_word_byte(*byte)).filter(|word| !word.is_empty())
}

/// Whether `word` is in `text`, and not as part of a longer one. Beside other than ASCII, it errs toward yes.
pub fn has_word(text: &[u8], word: &str) -> bool {
    let is_edge = |at: Option<usize>| {
        !at.and_then(|at| text.get(at)).is_some_and(|byte| is_word_byte(*byte) && byte.is_ascii())
    };
    text.find_iter(word).any(|at| is_edge(at.checked_sub(1)) && is_edge(Some(at + word.len())))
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
