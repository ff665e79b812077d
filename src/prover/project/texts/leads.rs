//! What the text around a phrase says that it is.

use std::borrow::Cow;

use bstr::ByteSlice;
use itertools::Itertools;

use super::conventions::lists_patterns;
use super::media::Medium;
use super::phrases::{Base, Phrase};
use crate::prover::paths;
use crate::prover::words::{is_among, is_word_byte};
use crate::text::indent;

/// That a phrase is a path. A stale one is refused on a hint, and an edit is accepted on more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It looks like an address, a route or what something is called.
    Against,
    None,
    Hint,
    Sure,
}

impl<'t> Phrase<'t> {
    /// What stands before it on its line, and the line that opens its list if it starts its own.
    pub(super) fn lead(&self) -> Cow<'t, [u8]> {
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
                r#"(?x-u) (^|[^\w-]) ( cd | pushd | COPY | add_subdirectory | pytest | testpaths | pythonpath
                    | packages | members | workspaces | SUBDIRS ) [^\w-] [^;&|]* $ | \s-C\s*["']?$ | <module>$ | (^|[{,])\s*path\s*=\s*["']?$"#
            );
        let is_an_address = says!(
            lead,
            r"(?xi-u) ( (^|[^a-z]) (curl|wget|fetch|proxy_pass|location|axios|requests) [^a-z;&|] [^;&|]*
                | (url|uri|route|endpoint|mapping|host|handle(func)?) s? \W* | ://[^\s]*\W*
                | \b(show|scp|rsync|ssh)\s.*\w: ) $"
        ) || (is_code && says!(self.at.after(), r"(?-u)^\?\w+="));
        let is_a_subcommand = || {
            !is_code
                && says!(
                    lead,
                    r"(?-u)(^|[\s@(])(go|cargo|git|docker|pip3?|apt(-get)?|(p?npm|yarn)(\s+run)?)[ \t]+$"
                )
        };
        let is_a_name = self.is_bare()
            && (says!(lead, r"(?i-u)(name|id|title|label|submodule|description)\W*$") || is_a_subcommand());
        let is_opened = is_code
            && says!(
                lead,
                r#"(?x-u) ( (^|[^\w.]) open | os\.Open | File::open | ReadFile | readFile(Sync)? | read_to_string
                    | getResource(AsStream)? ) \( \s* f? ["'`] $"#
            );
        if is_a_folders || is_opened {
            Evidence::Sure
        } else if is_an_address || is_a_name || (is_code && self.base == Base::Slash) {
            Evidence::Against
        } else if is_an_operand || self.word.starts_with("./") || self.word.starts_with("../") {
            Evidence::Sure
        } else if self.is_bare() && says!(lead, r#"(?-u)([=!]=|\||\bcase|\bin)\s*["']$"#) {
            // A word that is only compared opens nothing.
            Evidence::None
        } else if says!(
            lead,
            r"(?i-u)dir([^et]|e[^c]|ector|t[^y]|$)|path|folder|file|root|open|glob([^a]|$)|walk|join|load|copytree|(cp|copy)sync"
        ) || (!self.is_bare() && says!(lead, r"(?i-u)exec|command|run|spawn"))
        {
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
        } else if says!(
            lead,
            r"(?i-u)module|package|plugin|apps|import|urlconf|settings|corn\b|celery|flask|unittest|patch|setattr|mypy|logger"
        ) {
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

    /// Whether it has a space or a sign of its own before it, as the dot that ends a sentence does not.
    pub fn stands_apart(&self) -> bool {
        self.base != Base::Unsaid
            || self.word != "."
            || !says!(self.at.before(), r#"(?-u)([})\]>]|\S["'])$"#)
            || self.is_a_whole_string()
    }

    /// Whether it is what a setting is called, and not its value.
    pub fn is_a_key(&self) -> bool {
        says!(self.at.after(), r#"(?-u)^["']?[ \t]*(:\s|:$|[+:?]?=)"#)
            || says!(self.at.before(), r"(?-u)(^\[|<|\$[({])$")
    }

    /// Whether it is the group of a published artifact.
    pub fn is_a_group_id(&self) -> bool {
        says!(self.at.before(), r#"(?-u)(<groupId>|^\s*group\s*=?\s*["'])$"#)
            && paths::has_ending(self.at.file, &["gradle", "kts", "xml"])
    }

    pub fn names_a_logger(&self) -> bool {
        says!(self.at.before(), r#"(?i-u)(logger|(^|\W)debug\()\W*(name\W*)?$"#)
    }

    /// Whether code hands it to something that finds a module from the file's own folder.
    pub fn is_a_specifier(&self) -> bool {
        // Code inside a script has no file of its own.
        self.at.medium != Medium::Script
            && says!(self.at.before(), r#"(?-u)\b(require|import)[\w.]*\(\s*["'`]$"#)
    }

    /// Whether its script changes the working folder before it.
    pub fn may_start_elsewhere(&self) -> bool {
        let earlier = self.at.source.get(..self.at.span.start).unwrap_or_default();
        says!(earlier, r#"(?-u)(^|[\s;(&])(cd|pushd)\s+["']?\w|chdir\("#)
    }

    /// Whether it follows a variable that the system sets.
    pub fn starts_outside_the_tree(&self) -> bool {
        let through_it = self.at.source.get(self.at.span.start - self.at.before().len()..self.at.span.end);
        says!(through_it.unwrap_or_default(), r"(?-u)\$[{(]?(HOME|TMPDIR|GOPATH)[})]?/[^\s/]*$")
    }

    /// Whether the words around it make a sentence, and so no list of places.
    pub fn is_in_a_sentence(&self) -> bool {
        const JOINERS: &str =
            "a an and are as be does from has have is it not of that the this to was will with";
        let is_a_sign = |byte: &u8| b";|&=$`<>#/\"'".contains(byte);
        let (before, after) = (self.at.before(), self.at.after().lines().next().unwrap_or_default());
        let near = [before.rsplit(is_a_sign).next(), after.split(is_a_sign).next()].into_iter().flatten();
        let joiners = near.flat_map(ByteSlice::fields).filter(|word| is_among(JOINERS, &word.to_str_lossy()));
        joiners.unique().count() > 1 || says!(before, r"(?-u)[a-z]'$") && says!(after, r"(?-u)^ [a-z]")
    }

    /// Whether it is all of a line, an entry or a value, or is given to a command that takes folders.
    pub fn is_a_value_or_an_operand(&self) -> bool {
        let is_alone = says!(self.at.before(), r#"(?-u)(^|[=:,\[(>-])\s*["']?$"#)
            && says!(self.at.after(), r#"(?-u)^["']?[ \t]*($|[\r\n,\])<\\#])"#);
        is_alone
            || self.is_copied()
            || says!(
                &self.lead(),
                r"(?-u)(^|\W)(find|ls|du|e?grep|rg|mv|ln|go[a-z]+|protoc|for\s+\w+\s+in)\s[^;&|]*$"
            )
    }

    /// Whether it is how a dotted name starts, whose rest is put in at run time.
    pub fn is_a_prefix(&self) -> bool {
        !self.at.text().contains(&b'/')
            && says!(self.at.after(), r#"(?-u)^\.(["']\s*\+|\{\w*\}|%s|\$\{?\w)"#)
            && (self.at.text().contains(&b'.') || self.evidence_of_a_module() >= Evidence::Hint)
    }

    /// Its names, if it ends a qualified name that a variable or a placeholder starts.
    pub fn names_after_a_variable(&self) -> Option<Vec<&str>> {
        let (lead, is_dotted) = (self.at.before(), !self.word.contains('/'));
        let follows_one = |lead: &[u8]| {
            says!(lead, r#"(?x-u) ( \$\w+ | \$\([^()]*\) | \{[^{}]*\}\}? | %\w+% | \+\s*["'] ) "? $"#)
        };
        let skipped = match self.at.text() {
            _ if self.is_built => return None,
            _ if self.base == Base::Variable => self.word.contains('.').then_some(0)?,
            [b'.', ..] if is_dotted && follows_one(lead) => 0,
            [b's', b'.', ..] if is_dotted && lead.ends_with(b"%") => 1,
            _ if lead.strip_suffix(b":").is_some_and(follows_one) => {
                (is_dotted && self.evidence_of_a_module() >= Evidence::Hint).then_some(0)?
            }
            _ => return None,
        };
        Some(self.names().into_iter().skip(skipped).collect())
    }

    /// Whether prose marks it as a name or a path, and so not as a word of its language.
    pub fn is_set_as_code(&self) -> bool {
        lists_patterns(self.at.file)
            || self.imported_name().is_some()
            || (says!(self.at.before(), r"(?-u)(`|\]\()$") && says!(self.at.after(), r"(?-u)^[`)]"))
    }

    /// Whether it stands for any type of content, and not for any file.
    pub fn is_a_media_range(&self) -> bool {
        let line = self.at.line_text();
        self.word == "*/*"
            && (says!(line, r"(?i-u)accept|content.?type|mime|media|;\s*q=")
                || (self.at.medium == Medium::Code
                    && !says!(self.at.source, r"(?i-u)glob|match|exec|system|spawn|process")))
    }

    /// The folders that it goes through, if it is more like a path than like a route or a key.
    pub fn folders(&self) -> Vec<Self> {
        let is_a_path = paths::name(&self.word).contains('.') || self.evidence() >= Evidence::Hint;
        let ends = self.word.trim_end_matches('/').match_indices('/').skip(usize::from(!is_a_path));
        let folders = ends.filter_map(|(at, _)| self.word.get(..=at));
        folders.map(|folder| Self { word: folder.to_owned().into(), ..self.clone() }).collect()
    }

    /// Whether it follows the prompt of an example.
    pub fn is_in_an_example(&self) -> bool {
        says!(self.at.before(), r"(?-u)^\s*(>>>|\.\.\.)\s")
    }

    /// A dotted name as the path of a folder.
    pub fn with_slashes(&self) -> Option<Self> {
        let is_dotted = self.base == Base::Unsaid && !self.word.contains('/') && !self.word.starts_with('.');
        let package =
            self.word.strip_suffix(self.wildcards()).filter(|name| is_dotted && !name.starts_with('*'))?;
        Some(Self { word: package.replace('.', "/").into(), is_built: true, ..self.clone() })
            .filter(|path| path.word.contains('/') || self.is_a_prefix())
    }

    /// Whether it is what a build calls a program or a test, which it takes from the name of a file.
    pub fn names_a_target(&self) -> bool {
        says!(
            &self.lead(),
            r"(?x-u) ( --(bin|example|bench|tests?) [=\s]+ | -Dtest=[\w,]* | cargo \s+ (test|nextest\s+run) \s+
                | _PROGRAMS \s* \+?= [\w\s\\]* ) $"
        )
    }

    /// Whether it is one of several ways for a path to go on, as in `a/{b,c}` and `a/(b|c)`.
    pub fn is_a_choice(&self) -> bool {
        says!(self.at.before(), r"(?-u)\w/[({][\w.,|?:\\-]*$")
            && says!(self.at.after(), r"(?-u)^[,|})]")
            && (says!(self.at.before(), r"(?-u)[,|]$") || says!(self.at.after(), r"(?-u)^[,|]"))
    }
}
