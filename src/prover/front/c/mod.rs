//! C and C++.
//!
//! Macros make ordinary files unparsable for a grammar, while the compiler sees only tokens and
//! directives. So this language has a lexer in place of one, and finds declarations by brackets.

mod declaration;
mod definitions;
mod directives;
mod extent;
mod includes;
mod lexer;
mod library;
mod macros;
mod outliner;
mod placement;
mod resolver;
mod tokens;

use bstr::ByteSlice;

use crate::prover::model::{
    Family, Headers, Load, Naming, Overrides, PassingOn, Privacy, Profile, Reference, Rehoming, Summary, Unit,
};
use crate::prover::paths;
use crate::prover::resolve::Language;

const HEADERS: [&str; 6] = ["h", "hh", "hpp", "hxx", "h++", "ipp"];

fn is_header(path: &str) -> bool {
    HEADERS.contains(&paths::extension(path))
}

fn is_plain_c(path: &str) -> bool {
    paths::extension(path) == "c"
}

pub static LANGUAGE: Language = Language {
    profiles: &[&C],
    resolver: |side, changed| Box::new(resolver::CResolver::new(side, changed)),
    forms: None,
    import_line: None,
};

const C: Profile = Profile {
    name: "C and C++",
    family: Family::C,
    endings: &["h", "hh", "hpp", "hxx", "h++", "ipp", "c", "cc", "cpp", "cxx", "c++"],
    kin: &[],
    interpreter: None,
    outline: |source| outliner::outline(&source),
    summarise,
    reads_alike: |from, to| is_header(from) || is_header(to) || is_plain_c(from) == is_plain_c(to),
    is_index: |_| false,
    is_entry_point: |_| true,
    reveals_place: |used| matches!(used.first(), "__FILE__" | "__LINE__" | "__COUNTER__"),
    separator: "::",
    unit: Unit::File,
    naming: Naming::Freely,
    privacy: Privacy::Declared,
    rehoming: Rehoming::Nowhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::All,
    headers: Some(Headers { is_header, is_named_after }),
    embeds_files: true,
    lets_others_assign: false,
};

fn summarise(source: &[u8]) -> Summary {
    let includes = lexer::lex(source).into_iter().filter(|lexeme| lexeme.text == "#include");
    let load = |include: lexer::Lexeme| {
        let parts = lexer::arguments(source, &include);
        let mut code = parts.iter().filter(|part| part.is_code());
        let first = code.next()?;
        let spelling = source.get(first.start..code.next_back().unwrap_or(first).end)?;
        Some(Load {
            offset: include.start,
            source: spelling.to_str_lossy().into_owned(),
            is_glob: true,
            ..Load::default()
        })
    };
    Summary { loads: includes.filter_map(load).collect(), ..Summary::default() }
}

/// As `<vector>` and `<boost/thread.hpp>` are.
fn is_named_after(header: &str, reference: &Reference) -> bool {
    match (reference.path.as_slice(), header.split_once('/')) {
        ([qualifier, name], Some((library, _))) => {
            qualifier == library && name.split('_').any(|part| part == paths::stem(header))
        }
        ([qualifier, name], None) => qualifier == "std" && name == header,
        ([name], _) => name == header && name.starts_with(char::is_uppercase),
        _ => false,
    }
}
