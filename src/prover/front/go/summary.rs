//! What a Go file imports, embeds and declares, from its tokens alone.

use bstr::ByteSlice;
use itertools::Itertools;

use super::lexer::{Lexeme, embed_patterns, lex, unquoted};
use crate::prover::model::{Load, Summary};
use crate::prover::words::words;

/// What a word is declared as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declared {
    TopLevel,
    /// A field or a method.
    Member,
    /// The name of an import, or a word of its path.
    Import,
}

/// Every top-level name, member and import name, and some other words. `None` if the brackets do not balance.
pub fn declared<'a>(code: impl Iterator<Item = Lexeme<'a>>) -> Option<Vec<(&'a [u8], Declared)>> {
    // For each open bracket, what is declared directly inside it.
    let (mut found, mut open) = (Vec::new(), Vec::<Option<Declared>>::new());
    let (mut previous, mut keyword, mut is_in_a_value) = (&b";"[..], &b""[..], false);
    let mut code = code.peekable();
    while let Some(lexeme) = code.next() {
        let place = open.last().copied().unwrap_or(Some(Declared::TopLevel));
        match lexeme.text {
            b"(" => open.push(
                (open.is_empty() && previous == keyword && keyword != b"func").then_some(Declared::TopLevel),
            ),
            b"{" => open.push(matches!(previous, b"struct" | b"interface").then_some(Declared::Member)),
            b"[" => open.push(None),
            b")" | b"}" | b"]" => drop(open.pop()?),
            b"import" | b"func" | b"var" | b"const" | b"type" if open.is_empty() && previous == b";" => {
                keyword = lexeme.text
            }
            b"=" | b";" if place == Some(Declared::TopLevel) => is_in_a_value = lexeme.text == b"=",
            text if keyword == b"import" => found.extend(words(text).map(|word| (word, Declared::Import))),
            text if lexeme.is_name() => {
                let starts = matches!(previous, b";" | b"," | b"(" | b"{") || previous == keyword;
                let is_a_method =
                    previous == b")" && code.peek().is_some_and(|next| matches!(next.text, b"(" | b"["));
                let may_be_embedded = matches!(previous, b"*" | b".");
                found.extend(match place {
                    Some(Declared::TopLevel) if is_a_method => Some((text, Declared::Member)),
                    Some(Declared::TopLevel) if starts && !is_in_a_value => Some((text, Declared::TopLevel)),
                    Some(Declared::Member) if starts || may_be_embedded => Some((text, Declared::Member)),
                    _ => None,
                });
            }
            _ => {}
        }
        previous = lexeme.text;
    }
    open.is_empty().then_some(found)
}

fn loads(lexemes: &[Lexeme]) -> Vec<Load> {
    // Where the open import statement starts, and whether it has brackets.
    let (mut loads, mut previous, mut import) = (Vec::new(), &b""[..], None::<(usize, bool)>);
    for lexeme in lexemes {
        match (lexeme.text, import) {
            (text, _) if lexeme.is_comment() => {
                let embed =
                    |source| Load { offset: lexeme.start, source, is_embedded: true, ..Load::default() };
                loads.extend(embed_patterns(text).into_iter().map(embed));
                continue;
            }
            (b"import", _) => import = Some((lexeme.start, false)),
            (b"(", Some((offset, _))) => import = Some((offset, true)),
            (b")", _) | (b";", Some((_, false))) => import = None,
            (text, Some((offset, _))) if lexeme.is_string() => {
                loads.push(Load {
                    offset,
                    source: unquoted(text),
                    is_glob: previous == b".",
                    is_for_effect: previous == b"_" && !matches!(text, b"\"embed\"" | b"\"unsafe\""),
                    ..Load::default()
                });
            }
            _ => {}
        }
        previous = lexeme.text;
    }
    loads
}

pub fn summarise(source: &[u8]) -> Summary {
    let lexemes: Vec<Lexeme> = lex(source).collect();
    let code = || lexemes.iter().copied().filter(|lexeme| !lexeme.is_comment());
    let text = |word: &[u8]| word.to_str_lossy().into_owned();
    let declares = match declared(code()) {
        Some(found) => found.into_iter().map(|(word, _)| word).unique().map(text).collect(),
        None => words(source).unique().map(text).collect(),
    };
    let package = code().skip_while(|lexeme| lexeme.text != b"package").nth(1);
    Summary {
        loads: loads(&lexemes),
        package: package.map(|name| text(name.text)).unwrap_or_default(),
        declares,
    }
}
