//! What a C or C++ file includes, and the types and constants that it may declare.

use itertools::Itertools;

use super::lexer::{self, Lexeme, Sort, part};
use super::library::{is_tag, starts_a_statement};
use crate::prover::model::{Load, Summary};

/// It leaves out most uses, so that a search for a declaration outlines few headers.
fn declared_words<'a>(code: &[Lexeme<'a>]) -> Vec<&'a str> {
    let (mut found, mut brackets) = (Vec::new(), 0_usize);
    for (index, (previous, word, next)) in code.iter().tuple_windows().enumerate() {
        match word.text {
            "(" => brackets += 1,
            ")" => brackets = brackets.saturating_sub(1),
            ";" | "{" => brackets = 0,
            _ if word.is_name() => {
                let follows_a_tag =
                    part(code, ..=index).iter().rev().take(6).any(|earlier| is_tag(earlier.text));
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
    let mut lexemes = lexer::lex(source);
    let directives =
        lexemes.iter().filter(|lexeme| lexeme.sort == Sort::Directive && lexeme.text != "#define");
    let loads = directives.flat_map(|directive| {
        lexer::requests(source, directive).into_iter().map(|request| Load {
            offset: directive.start,
            source: request.spelling,
            is_glob: request.is_pasted,
            is_embedded: !request.is_pasted,
            ..Load::default()
        })
    });
    let loads = loads.collect();
    lexemes.retain(Lexeme::is_code);
    let declares = declared_words(&lexemes).into_iter().unique().map(str::to_owned).collect();
    Summary { loads, declares, ..Summary::default() }
}
