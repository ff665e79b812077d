//! The lists of sources in Make, CMake, Meson and Bazel files.

use bstr::ByteSlice;

use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

const OWN_FOLDER: [&str; 2] = ["${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"];

pub fn is_build_file(path: &str) -> bool {
    let name = paths::name(path);
    matches!(paths::stem(path), "Makefile" | "makefile" | "GNUmakefile" | "BUILD" | "Kbuild")
        || matches!(name, "CMakeLists.txt" | "meson.build")
        || matches!(paths::extension(path), "mk" | "cmake")
}

/// Whether its patterns start at its own folder, wherever the build is started.
pub fn globs_from_its_folder(path: &str) -> bool {
    matches!(paths::name(path), "CMakeLists.txt" | "BUILD" | "BUILD.bazel")
}

/// A build file as its other words, and the run of listed files before each of them.
#[derive(Default)]
pub struct Lists {
    pub words: Vec<Vec<u8>>,
    pub runs: Vec<Vec<Listed>>,
    /// The comments inside brackets, which do not end a run.
    pub headings: Vec<Vec<u8>>,
}

pub struct Listed {
    pub path: TreePath,
    /// What is around the name, and whether that is an object file's.
    pub quote: Vec<u8>,
    pub has_a_comma: bool,
}

/// C and C++ sources are one kind, since any of them is compiled.
pub fn kind_of(path: &str) -> &str {
    match paths::extension(path) {
        "cc" | "cpp" | "cxx" => "c",
        other => other,
    }
}

pub fn is_compiled(path: &str) -> bool {
    kind_of(path) == "c"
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
    for line in
        text.replace("\\\r\n", " ").replace("\\\n", " ").lines().filter(|line| !line.trim().is_empty())
    {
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
    pub fn read(side: &Snapshot, (path, text): (&str, &[u8])) -> Self {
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
                .split_once_str(": ")
                .is_some_and(|(files, rest)| rest.contains(&b'=') && !files.contains(&b'='));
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
                // A source that is generated, or long gone, is an entry like any other.
                let absent = file
                    .clone()
                    .filter(|file| is_compiled(file) && !file.contains(['$', '*', '%', '=', '@']));
                match (file.and_then(|file| source_of(side, file)).or(absent), lists.runs.last_mut()) {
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
            if depth == 0 {
                lists.push_word(&[comment, b"\n"].concat());
            } else if !comment.is_empty() {
                lists.headings.push(comment.to_vec());
            }
        }
        lists
    }

    fn push_word(&mut self, word: &[u8]) {
        self.words.push(word.to_vec());
        self.runs.push(Vec::new());
    }
}
