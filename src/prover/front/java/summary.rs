//! The package, imports and top-level types of a file in Java or one of its kin, from its tokens.

use std::borrow::Cow;

use crate::prover::model::{Load, Summary, Timing};
use crate::prover::project::java::lexer::{Lexeme, code, dotted, unescaped};

const TYPE_KEYWORDS: [&str; 6] = ["class", "interface", "enum", "record", "object", "trait"];

pub fn summarise(source: &[u8]) -> Summary {
    let source = unescaped(source);
    let (mut summary, mut nested) = (Summary::default(), Vec::new());
    let (mut lexemes, mut depth, mut is_after_a_dot) = (code(&source), 0_isize, false);
    while let Some(lexeme) = lexemes.next() {
        match lexeme.text {
            _ if std::mem::replace(&mut is_after_a_dot, lexeme.is(".")) && lexeme.word().is_some() => {}
            b"{" => depth += 1,
            b"}" => depth -= 1,
            b"package" if summary.package.is_empty() => summary.package = dotted(&mut lexemes).join("."),
            b"import" => {
                lexemes.next_if(|next| next.is("static"));
                // A wildcard is no glob to the graph: it passes nothing on, and its users spell what they take.
                let source = dotted(&mut lexemes).join(".");
                summary.loads.push(Load {
                    offset: lexeme.start,
                    source,
                    timing: Timing::Call,
                    ..Load::default()
                });
            }
            _ if TYPE_KEYWORDS.iter().any(|keyword| lexeme.is(keyword)) => {
                let name = lexemes.peek().and_then(Lexeme::word).map(Cow::into_owned);
                (if depth <= 0 { &mut summary.declares } else { &mut nested }).extend(name);
            }
            _ => {}
        }
    }
    if depth != 0 {
        summary.declares.extend(nested);
    }
    summary.declares.sort();
    summary.declares.dedup();
    summary
}
