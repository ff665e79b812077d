//! What some code anywhere in the tree does that reaches beyond its own file. Each answer comes from a search
//! of the text, is made only if it is asked for, and errs toward yes.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::statements::{REACH, line_around, statement_around};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::commands::may_have_commands;
use crate::prover::tree::Snapshot;
use crate::prover::words::{has_word, is_word_byte, words};
use crate::text;

/// These put a folder ahead of the others.
const PATH_EDITS: [&str; 5] = ["sys.path.insert", "sys.path[", "sys.path =", "syspath_prepend", "addsitedir"];
const ANNOTATION_READERS: [&str; 4] = ["get_type_hints", "__annotations__", "get_annotations", ".annotation"];

type Words = FxHashSet<Vec<u8>>;

pub struct Habits<'a> {
    side: &'a Snapshot<'a>,
    known: Known,
}

#[derive(Default)]
struct Known {
    path_editors: OnceCell<Vec<TreePath>>,
    /// By member, the last names of the values whose member is assigned to or patched.
    assigned: OnceCell<FxHashMap<Vec<u8>, Words>>,
    introspected: OnceCell<Words>,
    documented: OnceCell<Words>,
    test_classes: OnceCell<Words>,
    modules_run: OnceCell<Words>,
    files_run: OnceCell<Vec<String>>,
    framework_users: OnceCell<Vec<TreePath>>,
}

fn is_vendored(path: &str) -> bool {
    path.split('/').any(|part| part.ends_with("vendor"))
}

fn reads_annotations(code: &[u8]) -> bool {
    let starts_a_word = |at: usize| !code.get(at.wrapping_sub(1)).is_some_and(|byte| is_word_byte(*byte));
    let lists_fields = || code.find_iter("fields(").any(starts_a_word);
    ANNOTATION_READERS
        .iter()
        .any(|reader| code.contains_str(reader) && has_word(code, reader.trim_matches('.')))
        || (code.contains_str(".type") && (lists_fields() || code.contains_str("_fields__")))
}

/// The names of the top-level definitions in whose text something `holds`.
fn definitions_that(code: &[u8], holds: fn(&[u8]) -> bool) -> Vec<Vec<u8>> {
    static DEFINITION: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?m-u)^(?:async def|def|class) \w+"));
    let heads = DEFINITION.find_iter(code).collect_vec();
    let ends = heads.iter().skip(1).map(|next| next.start()).chain([code.len()]);
    let found =
        heads.iter().zip(ends).filter(|(head, end)| holds(code.get(head.end()..*end).unwrap_or_default()));
    found.map(|(head, _)| last_word(head.as_bytes()).1.to_vec()).collect()
}

fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let start = text.iter().rposition(|byte| !is_word_byte(*byte)).map_or(0, |at| at + 1);
    text.split_at_checked(start).unwrap_or_default()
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
    for rest in code.split_str("patch.multiple(").skip(1) {
        let mut spelled = words(rest.split_str(")").next().unwrap_or_default());
        found.extend(spelled.next().into_iter().cartesian_product(spelled.collect_vec()));
    }
    found.retain(|(owner, _)| !matches!(*owner, b"self" | b"cls"));
    found
}

/// Each owner and member. An owner that was imported under another name counts under both.
fn assignments_by_any_name(code: &[u8]) -> Vec<[Vec<u8>; 2]> {
    let renamings = code.find_iter(" as ").filter_map(|at| {
        let [before, after] = line_around(code, at);
        Some((words(after).nth(1)?, last_word(before).1))
    });
    let originals: FxHashMap<&[u8], &[u8]> = renamings.collect();
    let by_any_name = |(owner, member)| {
        [owner].into_iter().chain(originals.get(owner).copied()).map(move |it| [it, member])
    };
    assignments(code)
        .into_iter()
        .flat_map(by_any_name)
        .unique()
        .map(|pair| pair.map(<[u8]>::to_vec))
        .collect()
}

fn is_a_source(path: &str) -> bool {
    path.ends_with(".py")
}

impl<'a> Habits<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        Self { side, known: Known::default() }
    }

    fn sources(&self) -> impl Iterator<Item = (&'a TreePath, Arc<[u8]>)> {
        let side = self.side;
        let listed = side.listing().unwrap_or_default().iter().filter(|(path, _)| is_a_source(path));
        listed.filter_map(move |(path, entry)| Some((path, side.store.blob(entry.id)?)))
    }

    /// Whether code that may run before `importer` puts `root` at the front of the search path.
    pub fn may_prefer(&self, root: &str, importer: &str) -> bool {
        let editors = self.known.path_editors.get_or_init(|| {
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
        self.assigned().get(member.as_bytes()).is_some_and(|owners| owners.contains(module.as_bytes()))
    }

    /// Whether code assigns to a member of this name on anything but its own object.
    pub fn assigns_on_any(&self, member: &str) -> bool {
        self.assigned().contains_key(member.as_bytes())
    }

    fn assigned(&self) -> &FxHashMap<Vec<u8>, Words> {
        self.known.assigned.get_or_init(|| {
            let mut assigned: FxHashMap<Vec<u8>, Words> = FxHashMap::default();
            for (_, found) in self.side.scan(is_a_source, assignments_by_any_name) {
                for [owner, member] in found.iter().cloned() {
                    assigned.entry(member).or_default().insert(owner);
                }
            }
            assigned
        })
    }

    /// Whether the definition of this name may be given to code that reads annotations, or is such code.
    pub fn introspects(&self, name: &str) -> bool {
        static HANDED: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\b\w+[,)\]}]"));
        let find = || {
            let (mut found, mut readers) = (Words::default(), Vec::new());
            let is_own = |path: &str| is_a_source(path) && !is_vendored(path);
            let reading =
                self.side.scan(is_own, |code| Vec::from_iter(reads_annotations(code).then_some(())));
            for code in reading.iter().filter_map(|(path, _)| self.side.bytes(path)) {
                readers.extend(definitions_that(&code, reads_annotations));
                found.extend(HANDED.find_iter(&code).flat_map(|it| words(it.as_bytes())).map(<[u8]>::to_vec));
                readers.push(b"__annotations__".to_vec());
            }
            found.extend(self.words_beside(&readers));
            found.extend(readers);
            found
        };
        self.known.introspected.get_or_init(find).contains(name.as_bytes())
    }

    /// Whether code may read the docstring of a module whose last name is `module`.
    pub fn reads_the_docstring_of(&self, module: &str) -> bool {
        let find = || self.words_beside(&[b"__doc__".to_vec(), b"getdoc".to_vec()]);
        self.known.documented.get_or_init(find).contains(module.as_bytes())
    }

    /// The other words of each statement that has one of `names`, and is no import.
    fn words_beside(&self, names: &[Vec<u8>]) -> Words {
        let mut found = Words::default();
        let Some(searcher) = AhoCorasick::new(names).ok().filter(|_| !names.is_empty()) else { return found };
        for (_, code) in self.sources() {
            let is_whole = |hit: &aho_corasick::Match| {
                let mut edges = [hit.start().wrapping_sub(1), hit.end()].into_iter();
                !edges.any(|at| code.get(at).is_some_and(|byte| is_word_byte(*byte)))
            };
            let hits = searcher.find_overlapping_iter(&*code).filter(is_whole);
            for hit in hits {
                let [before, after] = statement_around(&code, hit.start());
                // The first word after the start is the name itself.
                let others = words(before).chain(words(after).skip(1));
                found.extend(others.filter(|_| !before.contains_str("import ")).map(<[u8]>::to_vec));
            }
        }
        found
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
        self.known.test_classes.get_or_init(find).contains(name.as_bytes())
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
        self.known.modules_run.get_or_init(find).contains(name.as_bytes())
    }

    /// Whether a command gives the interpreter a path that may be this one.
    pub fn runs_as_a_script(&self, path: &str) -> bool {
        static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r#"(?-u)python[\d.]*["', ]+(?:-[uBOE]["', ]+)*(?:\./)?([\w/-]+\.py)\b"#)
        });
        let find = || {
            let found = self.side.scan(may_have_commands, |text| text::captured(&COMMAND, text).collect());
            found.iter().flat_map(|(_, paths)| paths.iter().map(|it: &String| format!("/{it}"))).collect()
        };
        self.known.files_run.get_or_init(find).iter().any(|run| format!("/{path}").ends_with(run))
    }

    /// Whether a file spells the name and imports a framework that reads the annotations of what it is given.
    pub fn is_near_a_framework(&self, name: &str) -> bool {
        let imports_one = |code: &[u8]| {
            says!(
                code,
                r"(?mx-u) ^\s* (from|import) \s+ ( beartype | cattrs? | cyclopts | dacite | dependency_injector | fastapi
                    | fire | injector | litestar | marshmallow_dataclass | mcp | msgspec | ninja | omegaconf
                    | pydantic\w* | sqlalchemy | sqlmodel | strawberry | typeguard | typer | tyro ) \b"
            )
        };
        let find = || self.side.files_where(is_a_source, imports_one).into_iter().cloned().collect();
        self.known.framework_users.get_or_init(find).iter().any(|path| self.side.spells(path, name))
    }

    fn code_and_scripts(&self) -> impl Iterator<Item = Arc<[u8]>> {
        let side = self.side;
        let listed = side.listing().unwrap_or_default().iter().filter(move |(path, entry)| {
            entry.is_regular() && may_have_commands(path) && side.store.repository.has_locally(entry.id)
        });
        listed.filter_map(move |(_, entry)| side.store.blob(entry.id))
    }
}
