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

use std::rc::Rc;
use std::sync::Arc;

use crate::prover::language::{Language, Reach, Resolver, Scope};
use crate::prover::outline::Outline;
use crate::prover::paths;
use crate::prover::snapshot::Snapshot;

const HEADERS: [&str; 6] = ["h", "hh", "hpp", "hxx", "h++", "ipp"];
const SOURCES: [&str; 5] = ["c", "cc", "cpp", "cxx", "c++"];

fn is_header(path: &str) -> bool {
    HEADERS.contains(&paths::extension(path))
}

fn is_plain_c(path: &str) -> bool {
    paths::extension(path) == "c"
}

pub struct C;

impl Language for C {
    fn name(&self) -> &'static str {
        "C and C++"
    }

    fn claims(&self, path: &str) -> bool {
        is_header(path) || SOURCES.contains(&paths::extension(path))
    }

    fn outline(&self, source: Arc<[u8]>) -> Result<Outline, String> {
        outliner::outline(&source)
    }

    fn resolver<'a>(&self, side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Box<dyn Resolver + 'a> {
        Box::new(resolver::CResolver::new(side, scope))
    }

    /// A header may be read as either language, and a source file as only one.
    fn reads_alike(&self, from: &str, to: &str) -> bool {
        self.claims(from) && (is_header(from) || is_header(to) || is_plain_c(from) == is_plain_c(to))
    }

    fn is_pasted_in(&self, path: &str) -> bool {
        is_header(path)
    }

    fn embeds_files(&self) -> bool {
        true
    }

    /// The linker takes each source file, whatever includes it.
    fn is_entry_point(&self, _path: &str) -> bool {
        true
    }

    fn reveals_place(&self, name: &str) -> bool {
        matches!(name, "__FILE__" | "__LINE__" | "__COUNTER__")
    }

    /// One header may include another, and any file may declare a function for itself.
    fn unnamed_users<'a>(&self, _path: &'a str) -> Reach<'a> {
        Reach::EVERYWHERE
    }
}
