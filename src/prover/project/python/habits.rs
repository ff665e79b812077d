//! What some code anywhere in the tree does that reaches beyond its own file. Each answer comes from a search
//! of the text, is made only if it is asked for, and errs toward yes.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;
use crate::prover::words::{has_word, is_word_byte, words};
use crate::text;

/// These put a folder ahead of the others.
const PATH_EDITS: [&str; 5] = ["sys.path.insert", "sys.path[", "sys.path =", "syspath_prepend", "addsitedir"];
const ANNOTATION_READERS: [&str; 4] = ["get_type_hints", "__annotations__", "get_annotations", ".annotation"];
/// How far a line may reach to either side of a match, in bytes.
const REACH: usize = 400;

type Words = FxHashSet<Vec<u8>>;

pub struct Habits<'a> {
    side: &'a Snapshot<'a>,
    path_editors: OnceCell<Vec<TreePath>>,
    /// By member, the last names of the values whose member is assigned to or patched.
    assigned: OnceCell<FxHashMap<Vec<u8>, Words>>,
    introspected: OnceCell<Words>,
    test_classes: OnceCell<Words>,
    modules_run: OnceCell<Words>,
}

fn reads_annotations(code: &[u8]) -> bool {
    let starts_a_word = |at: usize| !code.get(at.wrapping_sub(1)).is_some_and(|byte| is_word_byte(*byte));
    let lists_fields = || code.find_iter("fields(").any(starts_a_word);
    ANNOTATION_READERS
        .iter()
        .any(|reader| code.contains_str(reader) && has_word(code, reader.trim_matches('.')))
        || (code.contains_str(".type") && (lists_fields() || code.contains_str("_fields__")))
}

fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let start = text.iter().rposition(|byte| !is_word_byte(*byte)).map_or(0, |at| at + 1);
    text.split_at_checked(start).unwrap_or_default()
}

fn line_around(text: &[u8], at: usize) -> [&[u8]; 2] {
    let before = text.get(at.saturating_sub(REACH)..at).unwrap_or_default();
    let after = text.get(at..text.len().min(at + REACH)).unwrap_or_default();
    [before.rsplit_str("\n").next(), after.split_str("\n").next()].map(Option::unwrap_or_default)
}

/// Each `owner.member = …`, `setattr(owner, "member", …)` and `patch("owner.member")`.
fn assignments(code: &[u8]) -> Vec<(&[u8], &[u8])> {
    let mut found = Vec::new();
    for at in code.find_iter("=").filter(|at| code.get(at + 1) != Some(&b'=')) {
        let target = code.get(..at).unwrap_or_default().trim_end_with(|c| " +-*/|&".contains(c));
        let (rest, member) = last_word(target);
        found.extend(rest.strip_suffix(b".").map(|rest| (last_word(rest).1, member)));
    }
    for call in ["setattr(", "patch.object(", "patch("] {
        for at in code.find_iter(call).map(|at| at + call.len()) {
            let ahead = code.get(at..code.len().min(at + REACH)).unwrap_or_default();
            let through_the_string = ahead.splitn(3, |byte| b"\"'".contains(byte)).take(2);
            let spelled: Vec<&[u8]> = through_the_string.flat_map(words).collect();
            found.extend(spelled.last_chunk().map(|[owner, member]| (*owner, *member)));
        }
    }
    found.retain(|(owner, _)| !matches!(*owner, b"self" | b"cls"));
    found
}

impl<'a> Habits<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let (path_editors, assigned, introspected, test_classes, modules_run) = Default::default();
        Self { side, path_editors, assigned, introspected, test_classes, modules_run }
    }

    fn sources(&self) -> impl Iterator<Item = (&'a TreePath, Arc<[u8]>)> {
        let side = self.side;
        let listed = side.listing().unwrap_or_default().iter().filter(|(path, _)| path.ends_with(".py"));
        listed.filter_map(move |(path, entry)| Some((path, side.store.blob(entry.id)?)))
    }

    /// Whether code that may run before `importer` puts `root` at the front of the search path.
    pub fn may_prefer(&self, root: &str, importer: &str) -> bool {
        let editors = self.path_editors.get_or_init(|| {
            let editing =
                self.sources().filter(|(_, code)| PATH_EDITS.iter().any(|edit| code.contains_str(edit)));
            editing.map(|(path, _)| path.clone()).collect()
        });
        let spells = |path: &str, word: &str| self.side.spells(path, word);
        let may_run_first = |editor: &str| match paths::stem(editor) {
            "conftest" | "__init__" | "sitecustomize" => paths::is_under(importer, paths::folder(editor)),
            stem => editor == importer || spells(importer, stem) || spells(editor, paths::stem(importer)),
        };
        let may_name_it = |editor: &str| {
            let code = self.side.bytes(editor).unwrap_or_default();
            let mut quoted = ["\"", "'", "/"].iter().cartesian_product(["\"", "'", "/"]);
            (editor == importer && paths::is_under(editor, root))
                || (paths::is_under(editor, root) && code.contains_str("__file__"))
                || quoted
                    .any(|(open, close)| code.contains_str(format!("{open}{}{close}", paths::name(root))))
        };
        editors.iter().any(|editor| may_run_first(editor) && may_name_it(editor))
    }

    /// Whether code assigns to this member of a module whose last name is `module`.
    pub fn assigns(&self, module: &str, member: &str) -> bool {
        let assigned = self.assigned.get_or_init(|| {
            let mut assigned: FxHashMap<Vec<u8>, Words> = FxHashMap::default();
            for (_, code) in self.sources() {
                let renamings = code.find_iter(" as ").filter_map(|at| {
                    let [before, after] = line_around(&code, at);
                    Some((words(after).nth(1)?, last_word(before).1))
                });
                let originals: FxHashMap<&[u8], &[u8]> = renamings.collect();
                for (owner, member) in assignments(&code) {
                    let names = [owner].into_iter().chain(originals.get(owner).copied());
                    assigned.entry(member.to_vec()).or_default().extend(names.map(<[u8]>::to_vec));
                }
            }
            assigned
        });
        assigned.get(member.as_bytes()).is_some_and(|owners| owners.contains(module.as_bytes()))
    }

    /// Whether the definition of this name may be given to code that reads annotations, or is such code.
    pub fn introspects(&self, name: &str) -> bool {
        static DEFINITION: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"(?m-u)^(?:async def|def|class) \w+").ok());
        static HANDED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?-u)\b\w+[,)\]}]").ok());
        let find = || {
            let (mut found, mut readers) = (Words::default(), Vec::new());
            let is_vendored = |path: &str| path.split('/').any(|part| part.ends_with("vendor"));
            for (_, code) in
                self.sources().filter(|(path, code)| !is_vendored(path) && reads_annotations(code))
            {
                let heads: Vec<_> = DEFINITION.iter().flat_map(|pattern| pattern.find_iter(&code)).collect();
                let ends = heads.iter().skip(1).map(|next| next.start()).chain([code.len()]);
                for (head, end) in heads.iter().zip(ends) {
                    let body = code.get(head.end()..end).unwrap_or_default();
                    readers.extend(reads_annotations(body).then(|| last_word(head.as_bytes()).1.to_vec()));
                }
                let handed = HANDED.iter().flat_map(|pattern| pattern.find_iter(&code));
                found.extend(handed.flat_map(|it| words(it.as_bytes())).map(<[u8]>::to_vec));
                readers.push(b"__annotations__".to_vec());
            }
            if let Some(searcher) = AhoCorasick::new(&readers).ok().filter(|_| !readers.is_empty()) {
                for (_, code) in self.sources() {
                    let is_whole = |hit: &aho_corasick::Match| {
                        let mut edges = [hit.start().wrapping_sub(1), hit.end()].into_iter();
                        !edges.any(|at| code.get(at).is_some_and(|byte| is_word_byte(*byte)))
                    };
                    let hits = searcher.find_overlapping_iter(&*code).filter(is_whole);
                    let lines = hits.map(|hit| line_around(&code, hit.start()));
                    let uses = lines.filter(|[before, _]| !before.contains_str("import "));
                    found.extend(uses.flatten().flat_map(words).map(<[u8]>::to_vec));
                }
            }
            found
        };
        self.introspected.get_or_init(find).contains(name.as_bytes())
    }

    /// Whether anything but its own head spells the name of a class of tests: a subclass, a suite or a command.
    pub fn names_a_test_class(&self, name: &str) -> bool {
        static NAME: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\b(class )?(\w*Test\w*)"));
        let find = || {
            let mut found = Words::default();
            for code in self.code_and_scripts() {
                let lines = code.lines().filter(|line| line.contains_str("Test"));
                let uses =
                    lines.flat_map(|line| NAME.captures_iter(line)).filter(|name| name.get(1).is_none());
                found.extend(uses.filter_map(|name| Some(name.get(2)?.as_bytes().to_vec())));
            }
            found
        };
        self.test_classes.get_or_init(find).contains(name.as_bytes())
    }

    /// Whether a command runs the module of this name with `-m`, so that its own folder is not searched.
    pub fn runs_as_a_module(&self, name: &str) -> bool {
        static OPTION: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)-m["', ]+(\w+\.[\w.]+)"#));
        let find = || {
            let mut found = Words::default();
            for code in self.code_and_scripts() {
                found.extend(text::captured(&OPTION, &code).map(String::into_bytes));
            }
            found
        };
        self.modules_run.get_or_init(find).contains(name.as_bytes())
    }

    fn code_and_scripts(&self) -> impl Iterator<Item = Arc<[u8]>> {
        const ENDINGS: [&str; 11] =
            ["py", "", "sh", "bash", "bat", "cfg", "ini", "mk", "toml", "yaml", "yml"];
        let side = self.side;
        let listed = side.listing().unwrap_or_default().iter().filter(move |(path, entry)| {
            entry.is_regular()
                && ENDINGS.contains(&paths::extension(path))
                && side.store.repository.has_locally(entry.id)
        });
        listed.filter_map(move |(_, entry)| side.store.blob(entry.id))
    }
}
