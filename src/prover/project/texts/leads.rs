//! What the text around a phrase says that it is.

use std::borrow::Cow;

use bstr::ByteSlice;
use itertools::Itertools;

use super::conventions::{lists_patterns, may_list_a_folder, may_patch};
use super::media::Medium;
use super::phrases::{Base, Phrase};
use crate::prover::paths;
use crate::prover::project::build_lists::is_build_file;
use crate::prover::project::governs_its_folder;
use crate::prover::words::{is_among, is_word_byte, words};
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
    /// The file that it names is read as text, or copied or run without the files beside it. Code may do
    /// so much later, which counts unless the file is only guessed from how its path ends.
    pub fn is_taken_by_itself(&self, is_a_guess: bool) -> bool {
        if self.at.medium == Medium::Code {
            let reads = |text: &[u8]| {
                says!(
                    text,
                    r"(?x-u) \b (open|read(_text|_bytes|_file|_to_string|File(Sync)?|String)?|ReadFile|run_path
                        |spec_from_file_location|copy2?|copyfile|copyFile(Sync)?|cpSync) \("
                )
            };
            // A query has it loaded afresh, and not what it imports.
            let is_reloaded = self.is_a_specifier() && self.at.after().starts_with(b"?");
            is_reloaded
                || self.is_handed_to(reads)
                || (!is_a_guess && self.at.text().contains(&b'.') && reads(self.at.with_later_lines()))
        } else {
            says!(
                self.at.before(),
                r"(?x-u) (^|[\s(;|`@]) (e?grep|sed|awk|cat|cut|head|tail|perl|doctest|java) \s [^;|]* $ | [^<$] < \s+ $"
            )
        }
    }

    /// Whether its statement has what `takes` looks for, or a line that uses the variable which it goes into.
    fn is_handed_to(&self, takes: impl Fn(&[u8]) -> bool) -> bool {
        let lead = self.lead();
        let target = lead.split_once_str("=").filter(|(target, _)| !target.contains(&b'('));
        let variable = target.and_then(|(target, _)| words(target.split_str(":").next()?).last());
        // It holds how the call went, and not what the call was given.
        let variable = variable.filter(|name| *name != b"err");
        let uses_it = |line: &&[u8]| variable.is_some_and(|name| words(line).any(|word| word == name));
        takes(&lead)
            || takes(self.at.line_text())
            || self.at.with_later_lines().lines().filter(uses_it).any(takes)
    }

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

    pub fn names_a_logger(&self) -> bool {
        says!(self.at.before(), r#"(?i-u)(logger|(^|\W)debug\()\W*(name\W*)?$"#)
    }

    /// Whether code hands it to something that finds a module from the file's own folder.
    pub fn is_a_specifier(&self) -> bool {
        // Code inside a script has no file of its own.
        self.at.medium != Medium::Script
            && says!(self.at.before(), r#"(?-u)\b(require|import)[\w.]*\(\s*["'`]$"#)
    }

    /// Whether it may be what a test assigns to for a while.
    pub fn may_be_patched(&self) -> bool {
        let is_a_constant = says!(self.at.before(), r#"(?-u)^\w+ = ["']$"#);
        self.is_a_whole_string() && (is_a_constant || may_patch(self.at.source))
    }

    /// Whether a command runs it as a module, which must then be found from the working folder.
    pub fn is_run_as_a_module(&self) -> bool {
        self.at.medium == Medium::Script && says!(self.at.before(), r"(?-u)\s-m\s+$")
    }

    /// Whether it is put where programs are kept.
    pub fn goes_among_programs(&self) -> bool {
        says!(self.at.after(), r"(?-u)^[ \t]+\S*/s?bin/")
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

    /// Whether it is a pattern of no folder that a script only compares with, as a branch of `case` or as a key.
    pub fn is_only_matched(&self) -> bool {
        let earlier = self.at.source.get(..self.at.span.start - self.at.before().len()).unwrap_or_default();
        let starts_a_branch = [&b" in"[..], b";;"].iter().any(|end| earlier.trim_ascii_end().ends_with(end));
        self.at.medium == Medium::Script
            && self.word.starts_with('*')
            && !says!(self.word.as_bytes(), r"(?-u)\w/")
            && says!(self.at.before(), r#"(?-u)^\s*[^\s(=$]*$"#)
            && (says!(self.at.after(), r#"(?-u)^["']\s*:\s"#)
                || (starts_a_branch && says!(self.at.after(), r"(?-u)^[^\s(]*\)(\s|$)")))
    }

    /// Whether its file may build a library and ask that for a symbol.
    pub fn may_be_opened_as_a_library(&self) -> bool {
        says!(self.at.source, r"(?-u)CDLL|LoadLibrary|cffi|dlopen|-shared")
    }

    /// Whether its own statement patches it.
    pub fn is_patched_in_place(&self) -> bool {
        may_patch(&self.lead()) || says!(self.at.before(), r#"(?-u)^\s*\w+ = ["']$"#)
    }

    /// Whether it is copied or packed, so that a file which is left out is not there.
    pub fn is_shipped(&self) -> bool {
        self.is_copied()
            || (says!(&self.lead(), r#"(?-u)"files"\s*:"#) && self.evidence() != Evidence::Against)
    }

    /// Whether a command, a function or a volume puts it in another place. That place is not copied.
    pub fn is_copied(&self) -> bool {
        let (lead, rest) = (&*self.lead(), self.at.after());
        let is_an_operand = says!(
            lead,
            r#"(?x-u) (^ | [;&|(] | \b(sudo|then|do|docker|RUN) \s | run: | ":) [\s@"-]*
                (COPY|ADD|cp|scp|rsync|zip|tar|install|xcopy|robocopy|\$[({](CP|INSTALL\w*)[)}]) \s [^;&|]* $"#
        );
        let is_the_target = says!(rest, r#"(?-u)^["'\]]*[ \t]*($|[\r\n;&|])"#)
            && says!(lead, r"(?-u)\b(COPY|ADD|cp|scp|rsync)\s+(-\S+\s+)*[^\s-]\S*\s")
            && !says!(lead, r"(?-u)\s(-\w*t\s|--target)");
        let is_an_argument = says!(lead, r#"(?-u)\b(copytree|cpSync|copySync)\(\s*["']?$"#);
        let is_a_volume = self.word.starts_with("./") && rest.starts_with(b":/");
        ((is_an_operand && !is_the_target) || is_an_argument || is_a_volume)
            && self.evidence() != Evidence::Against
    }

    /// Whether it is an input of a command that makes a whole program.
    pub fn is_linked(&self) -> bool {
        let rest = self.at.after().lines().next().unwrap_or_default();
        says!(&self.lead(), r"(?-u)(^|[\s({@])(g?cc|[cg]\+\+|clang(\+\+)?|CC|CXX)[\s)}]")
            && !says!(&[&self.lead(), rest].concat(), r"(?-u)\s-[cESM]|syntax-only")
    }

    /// Whether it is one of the modules that are installed with no package around them.
    pub fn is_a_lone_module(&self) -> bool {
        governs_its_folder(self.at.file)
            && self.lists_modules()
            && says!(&self.lead(), r"(?-u)py.modules[^\])]*$")
    }

    pub(super) fn lists_modules(&self) -> bool {
        says!(&self.lead(), r#"(?-u)\b(py.modules|packages)\s*=[\s\[(]*(["']?[\w.]+["']?,?\s*)*["']?$"#)
    }

    pub fn is_given_to_a_test_runner(&self) -> bool {
        says!(
            &self.lead(),
            r"(?-u)(^|\W)(pytest|unittest|nose(2|tests)|jest|vitest|mocha|--test|testpaths|TESTS|(go|manage\.py)\s+test)\s"
        )
    }

    /// Whether a test or a bundler puts another module in the place of the one that it names.
    pub fn is_replaced(&self) -> bool {
        says!(self.at.after(), r#"(?-u)^\$?["']\s*:"#)
            && !says!(self.at.line_text(), r#"(?-u)node_modules/.*["']\s*:|:\s*["'][\^~]?\d+\.\d"#)
            && says!(self.at.source, r#"(?-u)proxyquire|esmock|rewiremock|NameMapper|alias"#)
    }

    /// Whether code goes through what is in the folder.
    pub fn is_enumerated(&self) -> bool {
        self.at.medium == Medium::Code && self.is_handed_to(may_list_a_folder)
    }

    /// Whether something reads all the names of the module that it stands for, as settings or as hooks.
    pub fn is_read_whole(&self) -> bool {
        let lead = self.lead();
        self.taken().is_empty()
            && !says!(&lead, r"(?-u)(import|from|-m)\W+$|patch|setattr|[lL]ogger")
            && says!(
                &lead,
                r"(?xi-u) ( settings | urlconf | config_from_object | from_object | from_pyfile | _conf(ig)? ) \w* [^\n]{0,24} $
                    | plugins\W [^\n]* $ | (include\( | --config | --rcfile | corn\s+-c | celery\s+-A | FLASK_APP) \W* $"
            )
    }

    /// Whether it says what to clean up or to lint, which no program depends on.
    pub fn is_only_tidied(&self) -> bool {
        says!(
            self.at.before(),
            r"(?-u)\b([et]slint|prettier|stylelint|typedoc|flake8|isort|gofmt|clang-format)(-[\w.]+\W*)?\s[^;&|]*$"
        ) || says!(self.at.before(), r"(?-u)^[\s@-]*(rm|del|\$[({]RM[)}])\s[^;&|]*$")
    }

    /// Whether a tool reads this file, and not the others of its package.
    pub fn is_read_alone(&self) -> bool {
        says!(&self.lead(), r"(?-u)(\bgo|GO[)}])\s+(run|build|install|test)\s[^;&|]*$|-source[= ]$")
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

    /// Whether its line loads a member of a package by a name that is put together.
    pub fn loads_a_member(&self) -> bool {
        let line = self.at.line_text();
        says!(line, r#"(?-u)(import_module|__import__)\(.*\.(["']\s*\+|\{|%s)"#)
    }

    /// Whether a setting that leaves files out has it.
    pub fn is_given_to_a_filter(&self) -> bool {
        self.at.medium == Medium::Config
            && says!(&self.lead(), r"(?i-u)(exclude|omit|norecursedirs|ignore.(paths|patterns|dirs))s?\b")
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

    /// Whether something takes every class of the package that it names.
    pub fn is_scanned(&self) -> bool {
        let has_a_wildcard = self.at.text().contains_str(".*") && !self.at.text().contains(&b'/');
        has_a_wildcard
            || self.is_a_prefix()
            || says!(
                &self.lead(),
                r"(?i-u)scan|base.?package|selectpackages|reflections\(|\s-([ed]a|(en|dis)ableassertions):$"
            )
    }

    /// Whether a script goes into it, and then takes the files there that end as `path` does.
    pub fn is_entered_for(&self, path: &str) -> bool {
        says!(self.at.before(), r"(?-u)(^|[\s;(&@])(cd|pushd)\s+$")
            && self.at.with_later_lines().contains_str(format!(" *.{}", paths::extension(path)))
    }

    pub fn is_given_to_an_archiver(&self) -> bool {
        says!(self.at.before(), r"(?-u)^\S+\.a\s*:|(^|[\s({@])(ar|AR)[)}]?\s")
    }

    /// Whether it is in a list of a build file that becomes a static library.
    pub fn is_listed_for_an_archive(&self) -> bool {
        let (source, earlier) =
            (self.at.source, self.at.source.get(..self.at.span.start).unwrap_or_default());
        let head = earlier
            .lines()
            .rev()
            .find(|line| says!(line, r"(?-u)^\s*\w+\s*([:+?]?=|\()"))
            .unwrap_or_default();
        let variable = words(head)
            .find(|word| !matches!(*word, b"set" | b"SET" | b"list" | b"APPEND"))
            .unwrap_or_default();
        let makes_one =
            |line: &[u8]| says!(line, r"(?i-u)_a_SOURCES|static_library|add_library\s*\(\s*\S+\s+STATIC");
        let joined = source.replace("\\\n", " ");
        let is_taken = |(line, later): (&[u8], &[u8])| {
            let archives = |line: &[u8]| says!(line, r"(?-u)^\S+\.a\s*:|^\t(.*[\s({@)])?(ar|AR)[)}]?\s");
            let mut recipe = later.lines().take_while(|line| line.starts_with(b"\t"));
            words(line).skip(1).any(|word| word == variable)
                && (makes_one(line) || archives(line) || recipe.any(archives))
        };
        let rests =
            std::iter::successors(joined.split_once_str("\n"), |(_, later)| later.split_once_str("\n"));
        is_build_file(self.at.file) && (makes_one(head) || rests.into_iter().any(is_taken))
    }

    /// Whether code drops the module, so that it is loaded afresh and what it imports is not.
    pub fn is_unloaded(&self) -> bool {
        says!(
            self.at.before(),
            r#"(?-u)(modules\.pop\(|\bdel\s+sys\.modules\[|delitem\(sys\.modules,)\s*["']$"#
        )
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

    /// Whether something loads what it names, and may supply the folder and the ending.
    pub fn is_loaded(&self) -> bool {
        let by_a_word = says!(
            &self.lead(),
            r#"(?xi-u) (^|[^a-z]) ( use | forward | import | include | require(_relative|_once)? | extends
                | source | load | layout | template | node | python3? ) [\s"'(:=]+ $ | \bfor \s+ \w+ \s+ in \s [\w\s-]* $"#
        );
        match self.at.medium {
            Medium::Code => {
                self.is_a_whole_string()
                    && (by_a_word
                        || says!(
                            self.at.source,
                            r#"(?-u)import_module|__import__|(require|import)\((\w|[^)]*(\+|\$\{))"#
                        ))
            }
            _ => by_a_word,
        }
    }
}
