//! The lists of sources in a script or manifest of any form, with all the text between them.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::conventions::{is_order_free, lists_patterns};
use super::phrases::{Base, Passage, Phrase};
use super::products::{completes_stems, is_build_script};
use crate::prover::model::{Profile, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::build_lists::{Listed, is_build_file, is_compiled};
use crate::prover::project::governs_its_folder;
use crate::prover::tree::Snapshot;
use crate::text;

/// Each list, after the text that leads up to it. The last is empty.
///
/// An entry whose folder is not known is sought among the `changed` files.
pub fn lists_in<'t>(
    side: &Snapshot,
    changed: &[&TreePath],
    passage: &Passage<'t>,
) -> Vec<(Passage<'t>, Vec<Listed>)> {
    let (mut lists, mut end) = (Vec::<(Passage, Vec<Listed>)>::new(), passage.span.start);
    let has_stems = completes_stems(passage.source);
    let may_have_modules = governs_its_folder(passage.file);
    let may_be_listed =
        |phrase: &Phrase| !phrase.is_prose() && (!phrase.is_bare() || has_stems || may_have_modules);
    for phrase in passage.phrases().filter(may_be_listed) {
        let Some((path, base)) = phrase.listed(side, changed, has_stems) else { continue };
        let (span, opening) = (&phrase.at.span, phrase.opening());
        let Some(start) = span.start.checked_sub(opening.len()).filter(|start| *start >= end) else {
            continue;
        };
        let mark = opening.first().filter(|mark| b"\"'".contains(mark));
        let stop = span.end + usize::from(mark.is_some() && passage.source.get(span.end) == mark);
        let has_a_comma = passage.source.get(stop) == Some(&b',');
        let is_a_product = phrase.is_an_object() || phrase.is_bare();
        let ending = if is_a_product { paths::extension(&phrase.word) } else { "a source" };
        let form = format!("{} {} {base} {ending}", stop - span.end, phrase.base == Base::Unsaid);
        let listed = Listed { path: path.into(), quote: [opening, form.as_bytes()].concat(), has_a_comma };
        let gap = passage.part(end..start);
        let is_blank = gap.text().iter().all(|byte| b" \t\r\n\\".contains(byte));
        // In a script, a new line is a new command.
        let goes_on = |last: &Listed| {
            last.has_a_comma
                || phrase.lists_modules()
                || paths::has_ending(passage.file, &["txt", "cmake", "list"])
                || !gap.text().replace("\\\r\n", "").replace("\\\n", "").contains(&b'\n')
        };
        match lists.last_mut().filter(|(_, list)| is_blank && list.last().is_some_and(goes_on)) {
            Some((_, list)) => list.push(listed),
            None => lists.push((gap, vec![listed])),
        }
        end = stop + usize::from(has_a_comma);
    }
    lists.push((passage.part(end.min(passage.span.end)..passage.span.end), Vec::new()));
    lists
}

/// Which run of lines that may stand in any order has `line`, if it is such a line.
pub fn run_of_entries(file: &Passage, line: &[u8]) -> Option<usize> {
    let name = paths::name(file.file);
    let is_an_entry = |line: &&[u8]| {
        if name.ends_with("ignore") && lists_patterns(name) {
            says!(line, r"(?-u)^[^!#\s]")
        } else if matches!(name, "CODEOWNERS" | ".gitattributes") {
            // A later line wins, so it must be about one file, which no other can then be about.
            says!(line, r"(?-u)^[\w./-]*\w/[\w-]+\.\w+\s")
        } else if paths::extension(name) == "toml" {
            says!(line, r#"(?-u)^\s*"[\w./*-]+"\s*=\s*\[[^\[\]]*\]\s*(#.*)?$"#)
        } else {
            paths::extension(name) == "txt"
                && says!(line, r"(?-u)^[\w./-]+$")
                && is_order_free(&line.to_str_lossy())
                // Scripts may be run in this order, and sources of C and C++ start in it.
                && !says!(line, r"(?-u)\.(py|c|cc|cpp|cxx)$")
        }
    };
    let earlier = file.text().lines().take_while(|other| *other != line);
    let is_single = file.text().lines().filter(|other| *other == line).count() == 1;
    (is_single && is_an_entry(&line)).then(|| earlier.filter(|other| !is_an_entry(other)).count())
}

/// Whether the file says what is compiled together.
pub fn is_a_project(path: &str) -> bool {
    is_build_file(path)
        || is_build_script(path)
        || says!(path.as_bytes(), r"(?-u)\.(vcx?proj|pbxproj|pro|pri|gypi?|gni?|bzl|am|ninja)$")
}

/// Whether some lines add a source to a project, and are complete in themselves.
pub fn is_a_whole_entry(lines: &Passage) -> bool {
    says!(
        lines.text(),
        r#"(?x-u) ^\s* ( <\w+ \s [^<>]* ( /> | > \s* ( <\w+> [^<>]* </\w+> \s* )* </\w+> )
            | target_sources \( [^()]* \) ) \s* $"#
    )
}

impl<'t> Phrase<'t> {
    /// The quote and the variable that its entry starts with.
    fn opening(&self) -> &'t [u8] {
        static OPENING: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)["']?(\$\$?(\w+|\(\w+\)|\{\w+\}))?$"#));
        OPENING.find(self.at.before()).map_or(b"", |found| found.as_bytes())
    }

    /// The source that it stands for and the folder that it starts at, if it is where another may join it.
    pub fn listed(
        &self,
        side: &Snapshot,
        changed: &[&TreePath],
        has_stems: bool,
    ) -> Option<(String, String)> {
        let (word, folder) = (&*self.word, paths::folder(self.at.file));
        let is_a_test =
            || says!(&self.lead(), r"(?-u)\b(unittest|--pyargs)\s") && side.profile(word).is_none();
        if self.base == Base::Unsaid
            && (governs_its_folder(self.at.file) && self.lists_modules() || is_a_test())
        {
            let module = word.replace('.', "/");
            let files = ["", "src/", "lib/"].into_iter().cartesian_product(["/__init__.py", ".py"]);
            let mut files =
                files.map(|(root, ending)| (paths::join(folder, &format!("{root}{module}{ending}")), root));
            return files.find(|(path, _)| side.has_file(path)).map(|(path, root)| (path, root.to_owned()));
        }
        let is_needed = |profile: &Profile| {
            is_compiled(word)
                || self.is_shipped()
                || self.is_given_to_a_test_runner()
                || (profile.unit == Unit::Folder && self.is_read_alone())
                || (profile.is_header(word) && is_a_project(self.at.file))
        };
        // What a command writes, and what a rule makes, is no entry.
        let is_made = says!(self.at.before(), r"(?-u)(-o|/Fo|>)\s*\S*$")
            && !self.at.before().ends_with(b"\"")
            || says!(self.at.after(), r"(?-u)^[^\n#=]*:(\s|$)") && !self.is_a_whole_string();
        let is_a_stem = has_stems && self.is_bare() && self.may_be_a_stem();
        let is_a_product = self.is_an_object() || is_a_stem;
        if is_made || self.is_a_pattern() || !(is_a_product || side.profile(word).is_some_and(is_needed)) {
            return None;
        }
        let sources = if is_a_product { self.sources() } else { vec![self.clone()] };
        let from_a_folder = |source: &Self| {
            let mut places = paths::ancestors(self.at.file)
                .filter_map(|base| Some((paths::follow(base, &source.word)?, base.to_owned())));
            places.find(|(path, _)| side.has_file(path))
        };
        let by_its_end = |source: &Self| {
            let tail = format!("/{}", source.word);
            let alike = changed
                .iter()
                .filter_map(|path| Some((path.to_string(), path.strip_suffix(&tail)?.to_owned())));
            alike.exactly_one().ok()
        };
        let found = sources.iter().find_map(from_a_folder).or_else(|| sources.iter().find_map(by_its_end));
        // One that the commit left alone need only stay as it is.
        let is_an_entry = !is_a_stem || self.is_a_whole_string();
        let found =
            found.filter(|_| is_an_entry || self.is_loaded() || says!(&self.lead(), r"(?-u)^\w+\s*[:+]?="));
        found.or_else(|| is_an_entry.then(|| (format!("/{}", self.at.text().as_bstr()), String::new())))
    }
}
