//! What the text of a Make or CMake file does to its sources, beyond listing them.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::paths;
use crate::prover::words::has_word;
use crate::text;

pub struct Rules<'t> {
    pub path: &'t str,
    pub text: &'t [u8],
}

impl Rules<'_> {
    /// Whether it takes the source out of some list.
    pub fn subtracts(&self, source: &str) -> bool {
        static TAKEN: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?-u)filter-out\s([^,]*),|(?:REMOVE_ITEM|\bEXCLUDE\s+REGEX)\s([^)]*)")
        });
        let is_its_own = |list: &String| {
            let mut names = list.split_whitespace().map(|entry| paths::stem(entry.trim_matches(['"', '%'])));
            names.any(|name| name == paths::stem(source))
        };
        text::captured(&TAKEN, self.text).any(|list| is_its_own(&list))
    }

    /// Whether it may make a program of each source in a folder.
    pub fn links_each_in(&self, folder: &str) -> bool {
        let makes_programs =
            says!(self.text, r"(?-u)patsubst\s+\S*%\.c\w*,\s*[^\s,.]*%,|:%?\.c\w*=%?\)|\bNAME_WL?E\b");
        let own = folder.strip_prefix(paths::folder(self.path)).unwrap_or(folder).trim_start_matches('/');
        let pattern = paths::join(own, "*.c");
        makes_programs
            && [" ", "\"", "}/"].iter().any(|lead| self.text.contains_str(format!("{lead}{pattern}")))
    }

    /// The folders whose headers only one target can include.
    pub fn private_folders(&self) -> impl Iterator<Item = String> {
        static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?-u)target_include_directories\s*\([^)]*\bPRIVATE\s([^)]*)")
        });
        let folders = |list: String| {
            let entries =
                list.split_whitespace().take_while(|entry| !matches!(*entry, "INTERFACE" | "PUBLIC"));
            let within = entries.map(|entry| entry.trim_matches('"').rsplit('}').next().unwrap_or_default());
            within
                .filter_map(|it| paths::follow(paths::folder(self.path), it.trim_start_matches('/')))
                .collect::<Vec<_>>()
        };
        text::captured(&PRIVATE, self.text).flat_map(folders)
    }

    /// Whether it keeps objects apart from their sources, and makes no folder for each.
    pub fn has_fixed_object_folders(&self) -> bool {
        says!(self.text, r"(?m-u)^\S+/%\.o\s*:")
            && !says!(self.text, r"(?-u)\$[({](@D|dir |shell dirname)|dirname ")
    }

    /// Whether it names each object after its source alone.
    pub fn flattens_objects(&self) -> bool {
        has_word(self.text, "notdir")
    }

    /// Whether it compiles several sources as one.
    pub fn joins_sources(&self) -> bool {
        says!(self.text, r"(?-u)UNITY_BUILD\s+(ON|TRUE|1)|unity\s*=\s*on")
    }

    pub fn fails_on_unused_functions(&self) -> bool {
        says!(self.text, r"(?-u)-Werror([^=-]|=unused)|werror=true")
            && !self.text.contains_str("-Wno-unused-function")
    }

    /// Whether it picks the sources of a folder by no pattern that names that, and none of those below.
    pub fn picks_by_folder(&self) -> bool {
        let is_flat = |line: &[u8]| {
            says!(line, r"(?-u)[)}]/\*\.c|(?i:aux_source_directory)")
                && !says!(line, r"(?-u)RECURSE|rwildcard|\*/\*")
        };
        self.text.lines().any(is_flat) && !says!(self.text, r"(?-u)\bfind\s")
    }

    /// Whether it makes the name of the source by putting an ending after a variable.
    pub fn completes(&self, source: &str) -> bool {
        static ENDING: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)\$[({]\w+[)}]([_-]\w+\.c\w*)"));
        text::captured(&ENDING, self.text).any(|ending| source.ends_with(&ending))
    }
}
