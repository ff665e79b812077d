//! Turns the bytes of a Rust file into an outline.

mod code;
mod imports;
mod item_macros;
mod items;
mod locals;
mod outliner;
mod paths;
mod token_trees;
mod units;
mod visibility;

use std::sync::Arc;

use ra_ap_parser::{Edition, TopEntryPoint};

use super::lexer::{Lexed, readable};
use super::parameters;
use super::syntax::{Syntax, check_nesting};
use crate::prover::front::syntax::check_line_structure;
use crate::prover::model::Outline;
use outliner::Outliner;

fn parse<'a>(lexed: &'a Lexed<'a>) -> Result<Syntax<'a>, String> {
    check_nesting(&lexed.code)?;
    Syntax::parse(&lexed.code, TopEntryPoint::SourceFile, lexed.edition)
}

/// An outline cannot depend on a manifest. The editions since 2018 parse stable code alike, and the first is
/// tried where they fail, since it has `try!` and `async` as names, and unnamed parameters.
pub fn outline(source: Arc<[u8]>) -> Result<Outline, String> {
    check_line_structure(&source)?;
    let text = readable(&source);
    let write = |lexed: &Lexed, syntax: &Syntax| {
        let mut outliner = Outliner::new(Arc::clone(&source), lexed);
        outliner.body(syntax.root().children(), 0..source.len());
        outliner.writer.finish()
    };
    let lexed = Lexed::new(&text, Edition::Edition2021);
    let syntax = parse(&lexed)?;
    if syntax.errors > 0 {
        let mut lexed = Lexed::new(&text, Edition::Edition2015);
        lexed.code = parameters::named(&lexed.code);
        if let Some(older) = parse(&lexed).ok().filter(|older| older.errors < syntax.errors) {
            return write(&lexed, &older);
        }
    }
    write(&lexed, &syntax)
}
