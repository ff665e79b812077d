//! Finds the names that a Go file may declare, without parsing it.

use bstr::ByteSlice;

use crate::prover::writer::is_word_byte;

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

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_word_byte(*byte)).filter(|word| !word.is_empty())
}

/// Every top-level name, member and import name, and some other words.
pub fn declared_words(source: &[u8]) -> Vec<&[u8]> {
    // For each open bracket, whether names are declared directly inside it.
    let (mut declared, mut open) = (Vec::new(), Vec::<bool>::new());
    let (mut rest, mut previous, mut is_in_an_import) = (source, &b"\n"[..], false);
    while let Some(&first) = rest.first() {
        let word = rest.iter().take_while(|byte| is_word_byte(**byte)).count();
        let token;
        (token, rest) = rest.split_at(comment_or_literal(rest).unwrap_or(word.max(1)));
        let is_a_comment = first == b'/' && token.len() > 1;
        match first {
            b' ' | b'\t' | b'\r' => continue,
            _ if is_a_comment && !token.contains(&b'\n') => continue,
            b'(' => open.push(open.is_empty() && matches!(previous, b"var" | b"const" | b"type" | b"import")),
            b'{' => open.push(matches!(previous, b"struct" | b"interface")),
            b'[' => open.push(false),
            b')' | b'}' | b']' if open.pop().is_none() => return words(source).collect(),
            _ if word > 0
                && open.is_empty()
                && matches!(token, b"import" | b"func" | b"var" | b"const" | b"type") =>
            {
                is_in_an_import = token == b"import"
            }
            _ if is_in_an_import => declared.extend(words(token)),
            _ if word > 0 && open.last().is_none_or(|declares| *declares) => {
                let is_a_method = previous == b")" && rest.trim_ascii_start().starts_with(b"(");
                let starts = matches!(
                    previous,
                    b"\n" | b";" | b"," | b"(" | b"{" | b"func" | b"var" | b"const" | b"type"
                );
                declared.extend((starts || is_a_method).then_some(token));
            }
            _ => {}
        }
        // A line may end after a keyword, and then nothing starts.
        if !(first == b'\n'
            && matches!(previous, b"var" | b"const" | b"type" | b"import" | b"struct" | b"interface"))
        {
            previous = if is_a_comment { b"\n" } else { token };
        }
    }
    if open.is_empty() { declared } else { words(source).collect() }
}
