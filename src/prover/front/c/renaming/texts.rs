//! The strings, comments and other files that can find a declaration by its name.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use itertools::Itertools;

use super::index::Names;
use super::meaning::{is_a_plain_symbol, is_external, kind_of};
use super::source::Place;
use crate::prover::model::{Kind, Tie};
use crate::prover::paths;
use crate::prover::project::build_lists::is_build_file;
use crate::prover::project::texts::Medium;
use crate::prover::resolve::Spelling;
use crate::prover::words::is_among;

/// The endings of files that are never compiled, and name no symbol.
const DATA: &str = "conf csv desktop hex html json lock plist png qrc raw svg ts xlf";
/// Those of the files that list symbols for the linker.
const LINKER_SCRIPTS: &str = "def exp exports ld lds map sym symbols syms ver vers version";
/// Those of the files that a build may turn into C, or paste into it.
const FRAGMENTS: &str = "def gperf i l list pxd pyx sip tbl x xs y";
const LOADERS: [&str; 5] = ["dlsym", "dlvsym", "GetProcAddress", "ctypes", "LoadFunction"];

/// What a comment starts with or has, if a compiler or a checker reads it.
const DIRECTIVES: [&str; 16] = [
    "argsused",
    "check:",
    "check-next:",
    "clang-format",
    "coverity[",
    "dg-",
    "expected-error",
    "expected-warning",
    "gcov",
    "iwyu",
    "lcov",
    "lint ",
    "notreached",
    "run:",
    "translators:",
    "[clinic",
];

pub fn reader_of(comment: &[u8]) -> Option<&'static str> {
    let lower = comment.to_ascii_lowercase();
    let letters: Vec<u8> = lower.iter().copied().filter(u8::is_ascii_alphabetic).collect();
    let start = lower.trim_start_with(|it| "/*!{ \t".contains(it));
    if comment.lines().any(|line| line.trim_end().ends_with(b"\\")) && comment.starts_with(b"//") {
        Some("the preprocessor")
    } else if letters.contains_str("fallthr")
        || letters.contains_str("fallsthr")
        // It warns of a comment that starts inside another.
        || comment.strip_prefix(b"/*").is_some_and(|rest| rest.contains_str("/*"))
    {
        Some("the compiler")
    } else {
        let is_marked =
            ["/*@", "//:", "//=", "//~", "/*!re2c"].iter().any(|mark| comment.starts_with_str(mark));
        (is_marked || DIRECTIVES.iter().any(|word| start.starts_with_str(word))).then_some("a tool")
    }
}

impl Names<'_, '_> {
    /// Whether a build may ask for a C that has no line comments.
    pub fn may_be_c89(&self) -> bool {
        let asks = |text: &[u8]| says!(text, r"(?-u)-std=c(89|90)\b|\s-ansi\b");
        *self.may_be_c89.get_or_init(|| !self.lookup.side.files_where(is_build_file, asks).is_empty())
    }

    /// For a string of the code, which is at `string`.
    pub fn is_named_in(&self, string: &Place, name: &Place) -> bool {
        let is_for_the_compiler = |open: Place| {
            [open.previous(), open.step(-2).text()]
                .iter()
                .any(|word| word.contains("asm") || is_among("__attribute__ _Pragma __pragma", word))
        };
        let is_all_of_it =
            string.text().trim_start_matches(['L', 'u', 'U', '8']).trim_matches('"').trim_start_matches('_')
                == name.text().trim_start_matches('_');
        string.holders().any(is_for_the_compiler)
            || string.source.directive.as_deref() == Some("#pragma")
            || (is_all_of_it && is_external(name) && kind_of(name) != Kind::Type)
    }

    pub fn may_find(&self, spelling: &Spelling, name: &Place) -> bool {
        let Spelling { path, source, span, medium, occurrence, is_partial } = spelling;
        let (lead, extension) = (source.get(..span.start).unwrap_or_default(), paths::extension(path));
        match occurrence {
            _ if *is_partial => {
                is_a_plain_symbol(name) && LOADERS.iter().any(|loader| source.contains_str(loader))
            }
            Some(_) if *medium == Medium::Comment => false,
            Some(at) => self.place(at).is_none_or(|string| self.is_named_in(&string, name)),
            None if *source == paths::name(path).as_bytes() || is_among(DATA, extension) => false,
            None if !is_among(FRAGMENTS, extension) && self.is_hidden_from(name, path, source) => false,
            // Another language sees plain symbols, unless it includes the header.
            None if *medium == Medium::Code => {
                is_a_plain_symbol(name)
                    || lead.ends_with(b"C.")
                    || source.contains_str("#include")
                    || kind_of(name) == Kind::Macro && source.contains_str("#define")
            }
            None if *medium == Medium::Script || is_build_file(path) || is_among("ac m4", extension) => {
                name.owner().is_none()
            }
            // Only code names a member: a fragment, a grammar, a template or a binding.
            None if name.owner().is_some() => {
                is_among(FRAGMENTS, extension)
                    || source.contains_str("#include")
                    || [".", "->", "::"].iter().any(|sign| lead.ends_with_str(sign))
                    || [".h.", ".c.", ".cpp.", ".hpp."].iter().any(|ending| path.contains(ending))
            }
            None => true,
        }
    }

    /// The patterns and mangled names in the linker's scripts that a symbol of this name may match.
    pub fn exports_of(&self, word: &str) -> Option<Tie> {
        let (side, mangled, mut found) = (self.lookup.side, format!("{}{word}", word.len()), BTreeSet::new());
        let is_a_script = |path: &str| path.split('.').skip(1).any(|ending| is_among(LINKER_SCRIPTS, ending));
        for (path, _) in side
            .listing()
            .unwrap_or_default()
            .iter()
            .filter(|(path, _)| is_a_script(path) || is_build_file(path))
        {
            let bytes = side.bytes(path).unwrap_or_default();
            let lines = bytes.lines().filter(|line| is_a_script(path) || line.contains_str("export"));
            let entries = lines
                .flat_map(|line| line.split(|byte| b" \t;:{}\"'^()|".contains(byte)))
                .filter_map(|it| it.to_str().ok());
            let matches = |entry: &&str| {
                let parts = || entry.split(['*', '.']).filter(|part| !part.is_empty());
                let is_a_pattern = entry.contains('*') || (!is_a_script(path) && entry.ends_with('_'));
                let is_anchored =
                    parts().next().is_some_and(|first| word.starts_with(first) || !entry.starts_with(first));
                (entry.starts_with("_Z") && entry.contains(&mangled))
                    || (is_a_pattern && is_anchored && parts().all(|part| word.contains(part)))
            };
            found.extend(entries.filter(matches).map(|entry| format!("`{entry}` in {path}")));
        }
        (!found.is_empty()).then(|| Tie::Discovered(found.iter().join(" and ")))
    }
}
