//! What a C or C++ file includes, and the types and constants that it may declare.

use itertools::Itertools;

use super::lexer::{self, Lexeme, Sort};
use super::library::{is_tag, starts_a_statement};
use crate::prover::model::{Load, Summary};

/// It leaves out most uses, so that a search for a declaration outlines few headers.
fn declared_words<'a>(code: impl Iterator<Item = Lexeme<'a>>) -> Vec<&'a str> {
    /// How many lexemes may part a name from its `struct` or the like, as macros and attributes do.
    const MOST_BETWEEN: usize = 5;
    let (mut found, mut brackets, mut last_tag) = (Vec::new(), 0_usize, None);
    for (index, (previous, word, next)) in code.tuple_windows().enumerate() {
        last_tag = is_tag(previous.text).then_some(index).or(last_tag);
        match word.text {
            "(" => brackets += 1,
            ")" => brackets = brackets.saturating_sub(1),
            ";" | "{" => brackets = 0,
            _ if word.is_name() => {
                let follows_a_tag = last_tag.is_some_and(|tag| index - tag <= MOST_BETWEEN);
                let follows_a_type = (previous.sort == Sort::Word
                    && (previous.text == "using" || !starts_a_statement(previous.text)))
                    || matches!(previous.text, "*" | "&" | ">" | ">>" | "}" | "{" | "," | ")" | "namespace");
                let ends = matches!(next.text, ";" | "," | "=" | "[" | "{" | "}" | "(")
                    || next.text.starts_with("__")
                    || next.is_capitals();
                let is_declared = match brackets {
                    0 => follows_a_tag || (follows_a_type && ends),
                    _ => matches!(previous.text, "*" | "&") && next.text == ")",
                };
                found.extend(is_declared.then_some(word.text));
            }
            _ => {}
        }
    }
    found
}

pub fn summarise(source: &[u8]) -> Summary {
    let mut directives = Vec::new();
    let lexemes = lexer::lexemes(source)
        .inspect(|it| directives.extend((it.sort == Sort::Directive && it.text != "#define").then_some(*it)));
    let declares =
        declared_words(lexemes.filter(Lexeme::is_code)).into_iter().unique().map(str::to_owned).collect();
    let loads = directives.iter().flat_map(|directive| {
        lexer::requests(source, directive).into_iter().map(|request| Load {
            offset: directive.start,
            source: request.spelling,
            is_glob: request.is_pasted,
            is_embedded: !request.is_pasted,
            ..Load::default()
        })
    });
    Summary { loads: loads.collect(), declares, ..Summary::default() }
}
