//! Finds the names that a Go file may declare, without parsing it.

use crate::prover::words::{is_word_byte, words};
use bstr::ByteSlice;

/// The length of the comment or literal at the start of `text`, if one is there.
fn comment_or_literal(text: &[u8]) -> Option<usize> {
    let through =
        |start: usize, end: &str| text[start..].find(end).map_or(text.len(), |at| start + at + end.len());
    match text {
        [b'/', b'/', ..] => Some(text.find_byte(b'\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => Some(through(2, "*/")),
        [b'`', ..] => Some(through(1, "`")),
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = 1;
            while text.get(at).is_some_and(|byte| byte != quote && *byte != b'\n') {
                at += if text[at] == b'\\' { 2 } else { 1 };
            }
            Some(text.len().min(at + 1))
        }
        _ => None,
    }
}

/// Words, literals and punctuation. A comment is white space, and a line end counts where it ends a statement.
fn tokens(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut previous: &[u8] = b"";
    std::iter::from_fn(move || {
        loop {
            let word = rest.iter().take_while(|byte| is_word_byte(**byte)).count();
            let token;
            (token, rest) = rest.split_at_checked(comment_or_literal(rest).unwrap_or(word.max(1)))?;
            let is_blank =
                token.trim_ascii().is_empty() || token.starts_with(b"//") || token.starts_with(b"/*");
            let goes_on = is_keyword(previous)
                || matches!(previous, b"." | b"*" | b"struct" | b"interface" | b"package");
            if !is_blank || (token.contains(&b'\n') && !goes_on) {
                previous = if is_blank { b";" } else { token };
                return Some(previous);
            }
        }
    })
}

fn is_keyword(token: &[u8]) -> bool {
    matches!(token, b"import" | b"func" | b"var" | b"const" | b"type")
}

pub fn package_name(source: &[u8]) -> String {
    let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    let name = tokens(source).skip_while(|token| *token != b"package").nth(1);
    name.unwrap_or_default().to_str_lossy().into_owned()
}

/// Every top-level name, member and import name, and some other words.
pub fn declared_words(source: &[u8]) -> Vec<&[u8]> {
    // For each open bracket, whether names are declared directly inside it.
    let (mut declared, mut open) = (Vec::new(), Vec::<bool>::new());
    let (mut previous, mut is_in_an_import) = (&b";"[..], false);
    let mut tokens = tokens(source).peekable();
    while let Some(token) = tokens.next() {
        match token {
            b"(" => open.push(open.is_empty() && is_keyword(previous) && previous != b"func"),
            b"{" => open.push(matches!(previous, b"struct" | b"interface")),
            b"[" => open.push(false),
            b")" | b"}" | b"]" if open.pop().is_none() => return words(source).collect(),
            _ if open.is_empty() && is_keyword(token) => is_in_an_import = token == b"import",
            _ if is_in_an_import => declared.extend(words(token)),
            [first, ..] if is_word_byte(*first) && open.last().is_none_or(|declares| *declares) => {
                let is_a_method = previous == b")" && tokens.peek() == Some(&&b"("[..]);
                let may_be_embedded = !open.is_empty() && matches!(previous, b"*" | b".");
                let starts = is_keyword(previous) || matches!(previous, b";" | b"," | b"(" | b"{");
                declared.extend((starts || is_a_method || may_be_embedded).then_some(token));
            }
            _ => {}
        }
        previous = token;
    }
    if open.is_empty() { declared } else { words(source).collect() }
}
