//! What the text around a phrase says that it is.

use std::borrow::Cow;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::media::Medium;
use super::phrases::{Base, Phrase};
use crate::prover::words::{is_word_byte, words};
use crate::text;

/// That a phrase is a path. A stale one is refused on a hint, and an edit is accepted on more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It looks like an address, a route or what something is called.
    Against,
    None,
    Hint,
    Sure,
}

macro_rules! says {
    ($text:expr, $pattern:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern($pattern));
        PATTERN.is_match($text)
    }};
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

impl<'t> Phrase<'t> {
    /// What stands before it on its line, and the line that opens its list if it starts its own.
    fn lead(&self) -> Cow<'t, [u8]> {
        const MOST_BYTES: usize = 8192;
        let own = self.at.before();
        if own.iter().any(|byte| is_word_byte(*byte)) && !says!(own, r#"(?-u)^\s*["'][^:=]*$"#) {
            return own.into();
        }
        let start = self.at.span.start - own.len();
        let earlier = self.at.source.get(start.saturating_sub(MOST_BYTES)..start).unwrap_or_default();
        let opens = |line: &&[u8]| indent(line) < indent(own) && !line.trim_ascii().is_empty();
        [earlier.lines().rev().find(opens).unwrap_or_default(), own].concat().into()
    }

    pub fn evidence(&self) -> Evidence {
        if self.is_built || self.base == Base::OwnFolder {
            return Evidence::Sure;
        }
        let (lead, is_code) = (&*self.lead(), self.at.medium == Medium::Code);
        let is_a_folders = says!(
            lead,
            r#"(?x-u) ( (^|[^A-Za-z]) (?i:(list|read|scan|mk|make|ch|sub|work|src|root)?dirs?(sync)?|director(y|ies)|folders?|cwd)
                | [a-z] (Dirs?|Directory|Folder) | \$[{(]? \w* (?i:root|dir|pwd|workspace) )
                ( \W | ["'][^"']*["'], )* $"#
        );
        let is_an_operand = !is_code
            && says!(
                lead,
                r"(?x-u) (^|[^\w-]) ( cd | pushd | -C | COPY | add_subdirectory | pytest | testpaths | pythonpath
                    | packages | members | workspaces | SUBDIRS ) [^\w-] [^;&|]* $ | <module>$ | ^\s*path\s*=\s*$"
            );
        let is_an_address = says!(
            lead,
            r"(?xi-u) ( (^|[^a-z]) (curl|wget|fetch|proxy_pass|location|axios|requests) [^a-z;&|] [^;&|]*
                | (url|uri|route|endpoint|mapping|host|handle(func)?) s? \W* | ://[^\s]*\W* ) $"
        );
        let is_a_name =
            self.is_bare() && says!(lead, r"(?i-u)(name|id|title|label|submodule|description)\W*$");
        if is_a_folders {
            Evidence::Sure
        } else if is_an_address || is_a_name || (is_code && self.base == Base::Slash) {
            Evidence::Against
        } else if is_an_operand || self.word.starts_with("./") || self.word.starts_with("../") {
            Evidence::Sure
        } else if says!(
            lead,
            r"(?i-u)dir|path|folder|file|root|open|glob|walk|join|exec|command|run|spawn|load"
        ) {
            Evidence::Hint
        } else {
            Evidence::None
        }
    }

    /// That a bare word is a module's name.
    pub fn evidence_of_a_module(&self) -> Evidence {
        let (lead, rest) = (&*self.lead(), self.at.after());
        if says!(lead, r#"(?-u)(^|\W)(-m["',\s]+|import\s+|--cov[= ]|import_module\(["'])$"#)
            || (says!(lead, r"(?-u)\bfrom\s+$") && says!(rest, r"(?-u)^\s+import\b"))
            || says!(rest, r"(?-u)^:[A-Za-z_]")
        {
            Evidence::Sure
        } else if says!(lead, r"(?i-u)module|package|plugin|apps|import|urlconf|corn\b|celery|flask|unittest")
        {
            Evidence::Hint
        } else {
            Evidence::None
        }
    }

    /// Whether it is all that stands between two quotes.
    pub fn is_a_whole_string(&self) -> bool {
        let quote = self.at.before().last().filter(|byte| b"\"'`".contains(byte));
        self.is_built || quote.is_some_and(|quote| self.at.after().first() == Some(quote))
    }

    /// Whether it is what a setting is called, and not its value.
    pub fn is_a_key(&self) -> bool {
        says!(self.at.after(), r#"(?-u)^["']?[ \t]*(:\s|:$|[+:?]?=)"#)
            || says!(self.at.before(), r"(?-u)(^\[|<|\$[({])$")
    }

    pub fn names_a_logger(&self) -> bool {
        says!(self.at.before(), r#"(?i-u)(logger|(^|\W)debug\()\W*(name\W*)?$"#)
    }

    /// Whether code hands it to something that finds a module from the file's own folder.
    pub fn is_a_specifier(&self) -> bool {
        says!(self.at.before(), r#"(?-u)\b(require|import)[\w.]*\(\s*["'`]$"#)
    }

    /// Whether it may be what a test assigns to for a while.
    pub fn may_be_patched(&self) -> bool {
        self.is_a_whole_string() && says!(self.at.source, r"(?-u)patch|setattr|delattr")
    }

    /// Whether it is copied or packed, so that a file which is left out is not there.
    pub fn is_shipped(&self) -> bool {
        says!(
            &self.lead(),
            r#"(?-u)^[\s@-]*(run:\s*|RUN\s+)?(COPY|ADD|cp|scp|rsync|zip|tar|install)\s|"files"\s*:"#
        )
    }

    /// Whether it is an input of a command that makes a whole program.
    pub fn is_linked(&self) -> bool {
        let rest = self.at.after().lines().next().unwrap_or_default();
        says!(&self.lead(), r"(?-u)(^|[\s({@])(g?cc|[cg]\+\+|clang(\+\+)?|CC|CXX)[\s)}]")
            && !says!(&[&self.lead(), rest].concat(), r"(?-u)\s-[cESM]|syntax-only")
    }

    pub(super) fn lists_modules(&self) -> bool {
        says!(&self.lead(), r#"(?-u)\b(py.modules|packages)\s*=[\s\[(]*(["']?[\w.]+["']?,?\s*)*["']?$"#)
    }

    pub fn is_given_to_a_test_runner(&self) -> bool {
        says!(&self.lead(), r"(?-u)(^|\W)(pytest|unittest|jest|vitest|mocha|--test|testpaths|TESTS)\s")
    }

    /// The names that it is asked for, as by `module:name`, `file::name` and `module import name`.
    pub fn taken(&self) -> Vec<String> {
        static TAKEN: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?-u)^(?:::?([A-Za-z_]\w*)|[ \t]+import[ \t]+(?:\(([^)]*)|([\w, \t]*)))")
        });
        let list = TAKEN.captures(self.at.after()).and_then(|found| found.iter().skip(1).flatten().next());
        let entries = list.into_iter().flat_map(|list| list.as_bytes().split_str(","));
        entries.filter_map(|entry| words(entry).next()).map(|name| name.to_str_lossy().into_owned()).collect()
    }

    /// The other phrases of its line, any of which may name something that it is asked for.
    pub fn company(&self) -> Vec<Self> {
        let (span, rest) = (&self.at.span, self.at.after().lines().next().unwrap_or_default());
        let sides = [span.start - self.at.before().len()..span.start, span.end..span.end + rest.len()];
        sides.into_iter().flat_map(|side| self.at.part(side).phrases().collect::<Vec<_>>()).collect()
    }

    /// The paths and patterns that stand next to it in one list, and itself.
    pub fn list(&self) -> Vec<Self> {
        const MOST_BYTES: usize = 2048;
        let Self { at, .. } = self;
        let near = at.span.start.saturating_sub(MOST_BYTES)..at.source.len().min(at.span.end + MOST_BYTES);
        let near: Vec<Self> = at.part(near).phrases().filter(|other| other.word != "-").collect();
        let belongs = |other: &&Self| !other.is_bare() && !other.at.before().ends_with(b"!");
        let (earlier, later) =
            near.split_at(near.partition_point(|other| other.at.span.end <= at.span.start));
        earlier.iter().rev().take_while(belongs).chain(later.iter().take_while(belongs)).cloned().collect()
    }
}
