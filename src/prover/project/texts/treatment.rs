//! What the command or the code around a phrase does with the file or module that it names.

use bstr::ByteSlice;

use super::conventions::{may_list_a_folder, may_patch};
use super::leads::Evidence;
use super::media::Medium;
use super::phrases::Phrase;
use crate::prover::paths;
use crate::prover::project::build_lists::is_build_file;
use crate::prover::project::governs_its_folder;
use crate::prover::words::words;

impl Phrase<'_> {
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
        let element = || {
            words(lead.trim_start().strip_prefix(b"for ")?).find(|word| !matches!(*word, b"const" | b"let"))
        };
        let variable = variable.or_else(element);
        // It holds how the call went, and not what the call was given.
        let variable = variable.filter(|name| *name != b"err");
        let uses_it = |line: &&[u8]| variable.is_some_and(|name| words(line).any(|word| word == name));
        takes(&lead)
            || takes(self.at.line_text())
            || self.at.with_later_lines().lines().filter(uses_it).any(takes)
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

    /// Whether something takes every class of the package that it names.
    pub fn is_scanned(&self) -> bool {
        let has_a_wildcard = self.at.text().contains_str(".*") && !self.at.text().contains(&b'/');
        has_a_wildcard
            || self.is_a_prefix()
            || says!(
                &self.lead(),
                r"(?i-u)scan|base.?package|<package\s+name|ApplicationContext\(|selectpackages|reflections\(|\s-([ed]a|(en|dis)ableassertions):$"
            )
    }

    /// Whether a script goes into it, and then takes the files there that end as `path` does.
    pub fn is_entered_for(&self, path: &str) -> bool {
        says!(self.at.before(), r"(?-u)(^|[\s;(&@])(cd|pushd)\s+$")
            && self.at.with_later_lines().contains_str(format!(" *.{}", paths::extension(path)))
    }

    /// Whether it is a pattern by which a tool picks the sources that it goes through, and follows no import.
    pub fn is_harvested(&self) -> bool {
        self.is_a_pattern()
            && self.at.medium == Medium::Code
            && says!(&self.lead(), r"(?-u)\b(apis|content|entities|migrations|purge|subscribers)\W*:\s*\[")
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

    /// Whether code drops or replaces the module, which does not reach what that imports.
    pub fn is_unloaded(&self) -> bool {
        let is_assigned = says!(self.at.before(), r#"(?-u)sys\.modules\[\s*["']$"#)
            && says!(self.at.after(), r#"(?-u)^["']\s*\]\s*=[^=]"#);
        is_assigned
            || says!(
                &self.lead(),
                r#"(?x-u) modules\.(pop|setdefault|update)\( | \bdel\s+sys\.modules\[ | (item|\.dict)\(\s*["']?sys\.modules"#
            )
    }

    /// Whether an example expects an exception of this name.
    pub fn is_an_expected_error(&self) -> bool {
        self.at.before().trim_ascii().is_empty()
            && says!(self.at.after(), r"(?-u)^(:|\r?\n|$)")
            && self.at.source.contains_str("Traceback (most recent call last)")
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
