//! Build files whose lists of sources follow a move.

use bstr::ByteSlice;

use super::repath::Quoted;
use super::{Checker, Spot};
use crate::prover::findings::Side;
use crate::prover::languages;
use crate::prover::paths::{self, TreePath};
use crate::prover::snapshot::Snapshot;

const OWN_FOLDER: [&str; 2] = ["${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"];

pub(super) fn is_build_file(path: &str) -> bool {
    let name = paths::name(path);
    matches!(paths::stem(path), "Makefile" | "makefile" | "GNUmakefile" | "BUILD" | "Kbuild")
        || matches!(name, "CMakeLists.txt" | "meson.build")
        || matches!(paths::extension(path), "mk" | "cmake")
}

/// A build file as its other words, and the run of listed files before each of them.
#[derive(Default)]
struct Lists {
    words: Vec<Vec<u8>>,
    runs: Vec<Vec<Listed>>,
}

struct Listed {
    path: TreePath,
    /// What is around the name, and whether that is an object file's.
    quote: Vec<u8>,
    has_a_comma: bool,
}

/// C and C++ sources are one kind, since any of them is compiled.
fn kind_of(path: &str) -> &str {
    match paths::extension(path) {
        "cc" | "cpp" | "cxx" => "c",
        other => other,
    }
}

/// The file that a list means: itself, or the source of an object file.
fn source_of(side: &Snapshot, listed: String) -> Option<String> {
    let sources =
        listed.strip_suffix(".o").map(|stem| ["c", "cc", "cpp"].map(|ending| format!("{stem}.{ending}")));
    [listed].into_iter().chain(sources.into_iter().flatten()).find(|file| side.has_file(file))
}

/// Joins continued lines, and each run of `NAME += value` for one name.
fn logical_lines(text: &[u8]) -> Vec<Vec<u8>> {
    let mut lines: Vec<Vec<u8>> = Vec::new();
    for line in text.replace("\\\r\n", " ").replace("\\\n", " ").lines() {
        let continues = |last: &[u8], name: &[u8]| {
            !last.contains(&b'#')
                && !name.starts_with(b"\t")
                && last.split_once_str("+=").is_some_and(|(earlier, _)| earlier == name)
        };
        match (lines.last_mut(), line.split_once_str("+=")) {
            (Some(last), Some((name, value))) if continues(last, name) => last.extend([b" ", value].concat()),
            _ => lines.push(line.to_vec()),
        }
    }
    lines
}

impl Lists {
    fn read(side: &Snapshot, (path, text): Quoted) -> Self {
        let mut lists = Self { runs: vec![Vec::new()], ..Self::default() };
        let mut depth = 0_isize;
        for line in &logical_lines(text) {
            let (code, comment) = line.split_at(line.find_byte(b'#').unwrap_or(line.len()));
            // A recipe is a command, where a file's place among the arguments matters.
            if line.starts_with(b"\t") && depth == 0 {
                lists.push_word(line);
                continue;
            }
            // `a.o: FLAGS = …` gives flags to the files before the colon.
            let gives_flags = code
                .find(": ")
                .is_some_and(|colon| code[colon..].contains(&b'=') && !code[..colon].contains(&b'='));
            let code = if gives_flags { code.replacen(": ", " : ", 1) } else { code.to_vec() };
            for piece in code.split_inclusive(|byte| b" \t,()[]".contains(byte)) {
                let (word, end) = piece.split_at(
                    piece.len() - usize::from(piece.last().is_some_and(|byte| b" \t,()[]".contains(byte))),
                );
                let bare = word.trim_with(|c| c == '"' || c == '\'');
                let bare =
                    OWN_FOLDER.iter().find_map(|prefix| bare.strip_prefix(prefix.as_bytes())).unwrap_or(bare);
                let file = bare
                    .to_str()
                    .ok()
                    .filter(|bare| bare.contains('.'))
                    .and_then(|bare| paths::follow(paths::folder(path), bare));
                match (file.and_then(|file| source_of(side, file)), lists.runs.last_mut()) {
                    (Some(file), Some(run)) => {
                        let object = if bare.ends_with(b".o") { "an object" } else { "" };
                        run.push(Listed {
                            path: file.into(),
                            quote: word.replace(bare, object),
                            has_a_comma: end == b",",
                        })
                    }
                    _ if word.is_empty() => {}
                    _ => lists.push_word(word),
                }
                depth += isize::from(matches!(end, b"(" | b"[")) - isize::from(matches!(end, b")" | b"]"));
                let is_between_files = lists.runs.last().is_some_and(|run| !run.is_empty());
                if !(end.trim().is_empty() || (end == b"," && is_between_files)) {
                    lists.push_word(end);
                }
            }
            if depth == 0 || !comment.is_empty() {
                lists.push_word(&[comment, b"\n"].concat());
            }
        }
        lists
    }

    fn push_word(&mut self, word: &[u8]) {
        self.words.push(word.to_vec());
        self.runs.push(Vec::new());
    }
}

impl Checker<'_> {
    /// Whether the only edits are entries for files that the move created, renamed or emptied.
    pub(super) fn is_relisted(&self, before: Quoted, after: Quoted) -> bool {
        if !is_build_file(before.0) || !is_build_file(after.0) {
            return false;
        }
        let (old, new) = (Lists::read(self.before.side, before), Lists::read(self.after.side, after));
        let holds = old.words == new.words
            && old.runs.iter().zip(&new.runs).all(|(old, new)| self.is_same_list(old, new))
            && old.runs.iter().flatten().map(|listed| &listed.path).ne(new
                .runs
                .iter()
                .flatten()
                .map(|listed| &listed.path));
        if holds {
            self.count_forced_edit();
            self.note(format!("the file lists in {} follow the move", after.0));
        }
        holds
    }

    /// A build file that lists a source must also list whatever its code became.
    pub(super) fn check_build_list(&self, path: &TreePath) {
        let earlier = self.map.earlier_path(path).filter(|_| is_build_file(path));
        let Some(((earlier, before), after)) = earlier
            .and_then(|earlier| Some((earlier.clone(), self.before.side.bytes(&earlier)?)))
            .zip(self.after.side.bytes(path))
        else {
            return;
        };
        let (old, new) = (
            Lists::read(self.before.side, (&earlier, &before)),
            Lists::read(self.after.side, (path, &after)),
        );
        let lists = |run: &[Listed], path: &TreePath| run.iter().any(|listed| listed.path == *path);
        let ends_up =
            |place: usize, heir: &TreePath| match new.runs.get(place).filter(|_| old.words == new.words) {
                Some(run) => lists(run, heir),
                None => new.runs.iter().any(|run| lists(run, heir)),
            };
        let has_anywhere =
            |lists_of: &Lists, path: &TreePath| lists_of.runs.iter().any(|run| lists(run, path));
        for (place, listed) in old
            .runs
            .iter()
            .enumerate()
            .flat_map(|(place, run)| run.iter().map(move |listed| (place, &listed.path)))
        {
            let is_compiled = |other: &&TreePath| {
                kind_of(other) == kind_of(listed)
                    && (self.changes.is_created(other)
                        || (kind_of(other) == "c" && has_anywhere(&old, other)))
            };
            let heirs = self
                .map
                .receivers(listed)
                .filter(is_compiled)
                .chain(self.map.files.after(listed).filter(|to| *to != listed));
            // A rule of one file is about that file alone, unless it gives the file flags.
            let is_a_rule = old.runs[place].len() == 1
                && old.words.get(place).is_some_and(|next| next.starts_with(b":") || next == b"\n")
                && old.words.get(place.wrapping_sub(1)).is_some_and(|last| last.ends_with(b":"));
            for heir in heirs.filter(|heir| {
                !is_a_rule && !ends_up(place, heir) && (kind_of(heir) == "c" || !has_anywhere(&new, heir))
            }) {
                self.refuse(
                    Spot::file(Side::After, path),
                    format!("it listed {listed}, and does not list {heir} there"),
                );
            }
            if self.changes.is_deleted(listed) && !self.changes.contains(path) {
                self.refuse(Spot::file(Side::After, path), format!("it still lists {listed}"));
            }
        }
    }

    fn is_same_list(&self, old: &[Listed], new: &[Listed]) -> bool {
        let kept = |list: &[Listed]| -> Vec<(TreePath, Vec<u8>)> {
            let stayed = list.iter().filter(|listed| {
                !self.changes.is_created(&listed.path) && !self.changes.is_deleted(&listed.path)
            });
            stayed.map(|listed| (listed.path.clone(), listed.quote.clone())).collect()
        };
        let lists = |list: &[Listed], path: &TreePath| list.iter().any(|listed| listed.path == *path);
        // A header's list need not have the source file that gave it declarations.
        let belongs = |path: &TreePath| match self.map.files.before(path) {
            Some(earlier) => lists(old, earlier),
            None => {
                let is_a_header = languages::of(path).is_some_and(|language| language.is_pasted_in(path));
                let is_alike = |other: &str| kind_of(other) == kind_of(path);
                self.map.givers(path).any(|giver| lists(old, giver))
                    || ((is_a_header || !self.map.givers(path).any(|giver| is_alike(giver)))
                        && old.iter().any(|listed| is_alike(&listed.path)))
            }
        };
        let mut created = new.iter().map(|listed| &listed.path).filter(|path| self.changes.is_created(path));
        let mut renamed = old.iter().filter_map(|listed| self.map.files.after(&listed.path));
        let uses_commas = old.iter().chain(new).any(|listed| listed.has_a_comma)
            || old.iter().any(|listed| listed.quote == b"''");
        let is_well_formed = |(index, listed): (usize, &Listed)| {
            let is_repeated = self.changes.is_created(&listed.path) && lists(&new[..index], &listed.path);
            old.iter().any(|other| other.quote == listed.quote)
                && !is_repeated
                && (listed.has_a_comma == uses_commas || index + 1 == new.len())
        };
        new.iter().enumerate().all(is_well_formed)
            && kept(old) == kept(new)
            && created.all(belongs)
            && renamed.all(|path| lists(new, path))
    }
}
