//! What is true of a file as a module, worked out once.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::linkage::{EVERYTHING, WHOLE};
use super::runners::{self, Told};
use super::{effects, jsdoc};
use crate::prover::model::{
    Activity, Conduct, File, Form, Handling, Import, ImportId, Item, ItemId, Kind, Mention, Reference, Role,
    SymbolId, TokenKind,
};
use crate::prover::words::has_word;
use crate::text;

pub struct Module {
    exports: FxHashMap<String, Vec<ImportId>>,
    /// The items that are the value of an `exports.name = …`, by their exports.
    values: FxHashMap<ImportId, ItemId>,
    /// The CommonJS exports that Node's scan of the text misses, and so an ES module cannot name.
    undetected: FxHashSet<ImportId>,
    /// The items that may export any name: they compute exports, or do not parse.
    pub opaque: Vec<ItemId>,
    /// The items that do not parse, by each word in them, since they may declare it.
    pub unparsed: FxHashMap<String, Vec<ItemId>>,
    /// The items whose JSDoc comments declare types, by the name of each.
    pub typedefs: FxHashMap<String, Vec<ItemId>>,
    pub directives: Vec<String>,
    /// `jsx` and its value for `@jsx h`, and so on.
    pub pragmas: BTreeMap<String, String>,
    /// The comments that tell a checker how to treat the whole file.
    pub file_pragmas: Vec<String>,
    /// The same for a test runner.
    pub test_pragmas: Vec<String>,
    /// Each with the earlier tests that last changed what it uses.
    pub tests: FxHashMap<ItemId, Vec<ItemId>>,
    pub hooks: FxHashSet<ItemId>,
    /// The other statements that run, where there are tests.
    pub set_up: Vec<ItemId>,
    /// What is no test in each suite.
    pub set_up_of: FxHashMap<ItemId, Vec<ItemId>>,
    /// Where the statement ends that gives `module.exports` another value.
    pub replaced_at: Option<usize>,
    /// It runs something, and nothing in it needs a page.
    pub may_be_a_program: bool,
    pub has_es_syntax: bool,
    pub has_legacy_exports: bool,
    /// It neither imports nor exports, or exports only where it can.
    pub is_isolated: bool,
}

pub fn is_linking(import: &Import) -> bool {
    matches!(import.form, Form::Named | Form::Module | Form::Export)
}

fn is_es_syntax(item: &Item) -> bool {
    matches!(item.kind, Kind::Import | Kind::Directive)
        && !item.references.iter().any(|used| used.mention == Mention::Required)
}

fn is_opaque(item: &Item) -> bool {
    let touches_exports = || {
        let mut names = item.references.iter().filter(|used| used.mention == Mention::Name);
        names.any(|used| matches!(used.first(), "module" | "exports"))
    };
    item.is_unparsed || (item.role == Role::Statement && touches_exports())
}

fn pragmas(file: &File) -> BTreeMap<String, String> {
    let found = file.source.find_iter("@jsx").filter_map(|at| {
        let mut words =
            file.text_from(at + 1).fields().map(|word| word.to_str_lossy().trim_end_matches("*/").to_owned());
        Some((words.next()?, words.next().unwrap_or_default()))
    });
    found.collect()
}

static FILE_PRAGMA: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?m-u)@ts-(no)?check\b|@(no)?flow\b( strict)?|eslint-disable[ \t]*\*/|istanbul ignore file",
    )
});
static TEST_PRAGMA: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(?-u)@(jest|vitest)-environment[ -)+-~]*"));

fn found_in(pattern: &Regex, header: &[u8]) -> Vec<String> {
    let tidy = |found: regex::Match| found.as_str().trim_end_matches("*/").trim_end().to_owned();
    pattern.find_iter(&header.to_str_lossy()).map(tidy).collect()
}

/// The comments before any code, where alone tools look for what holds for the file.
fn header(source: &[u8]) -> &[u8] {
    let mut rest = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    loop {
        let after = match rest.trim_ascii_start() {
            [b'/', b'/', comment @ ..] | [b'#', b'!', comment @ ..] => comment.split_once_str("\n"),
            [b'/', b'*', comment @ ..] => comment.split_once_str("*/"),
            _ => None,
        };
        match after {
            Some((_, after)) => rest = after,
            None => return source.get(..source.len() - rest.len()).unwrap_or_default(),
        }
    }
}

fn told_by(item: &Item) -> Option<Told> {
    let is_told = item.kind == Kind::Statement && item.activity == Activity::Reads && item.binds.is_empty();
    runners::told(&item.references.first().filter(|_| is_told)?.path)
}

fn locals_of(item: &Item) -> impl Iterator<Item = SymbolId> {
    item.tokens
        .iter()
        .filter_map(|token| if let TokenKind::Local(symbol) = token.kind { Some(symbol) } else { None })
        .unique()
}

/// The variables of suites in which one test may leave something for the next, since no hook sees to them each time.
fn shared_locals(file: &File) -> FxHashSet<SymbolId> {
    let is_for_each = |item: &&Item| {
        item.references.first().is_some_and(|used| matches!(used.first(), "beforeEach" | "afterEach"))
    };
    let (hooks, others): (Vec<&Item>, Vec<&Item>) =
        file.items.iter().filter(|item| item.role == Role::Field).partition(is_for_each);
    let renewed: FxHashSet<SymbolId> = hooks.into_iter().flat_map(locals_of).collect();
    let variables =
        others.into_iter().flat_map(locals_of).filter(|local| file.symbols[*local].kind == Kind::Variable);
    variables.filter(|local| !renewed.contains(local)).collect()
}

fn tests(file: &File) -> FxHashMap<ItemId, Vec<ItemId>> {
    let changes = |used: &&Reference| match used.handling {
        Handling::Called => !used.rest().is_empty() && effects::method(used.last()) == Conduct::Mutates,
        handling => handling == Handling::Mutated,
    };
    let (mut tests, mut last_changed) = (FxHashMap::default(), FxHashMap::<&str, ItemId>::default());
    let mut last_used = FxHashMap::default();
    let shared = LazyCell::new(|| shared_locals(file));
    for (id, item) in
        file.items.entries().filter(|(_, item)| matches!(item.role, Role::Standalone | Role::Field))
    {
        if item.role == Role::Standalone {
            let earlier = item.references.iter().filter_map(|used| last_changed.get(used.first())).copied();
            let sharers = locals_of(item)
                .filter(|local| shared.contains(local))
                .filter_map(|local| last_used.insert(local, id));
            tests.insert(id, earlier.chain(sharers).unique().collect());
        }
        last_changed.extend(item.references.iter().filter(changes).map(|used| (used.first(), id)));
    }
    tests
}

/// Where `module.exports` is given another value.
pub fn replacements(file: &File) -> impl Iterator<Item = usize> {
    file.source.find_iter(WHOLE).filter(|at| {
        let rest = file.text_from(at + WHOLE.len()).trim_ascii_start();
        rest.starts_with(b"=") && !rest.starts_with(b"==")
    })
}

fn replaced_at(file: &File) -> Option<usize> {
    let at = replacements(file).last()?;
    let exports =
        file.imports.iter().filter(|import| import.form == Form::Export).map(|export| export.span.end);
    let statement = file.items.iter().find(|item| item.role.is_code() && item.span.contains(&at));
    statement.map(|item| item.span.end).or_else(|| exports.filter(|end| *end > at).min())
}

/// Node reads `module.exports = { … }` up to the first entry that is more than names.
fn undetected(file: &File, values: &FxHashMap<ImportId, ItemId>) -> FxHashSet<ImportId> {
    let legacy = file.imports.entries().filter(|(_, export)| export.form == Form::Export && export.is_legacy);
    let mut missed = FxHashSet::default();
    for (_, statement) in &legacy.chunk_by(|(_, export)| export.span.end) {
        let mut has_stopped = false;
        for (id, export) in statement {
            let text = file.text(export.span.clone());
            let value = text
                .strip_prefix(export.name.as_bytes())
                .and_then(|rest| rest.trim_ascii_start().strip_prefix(b":"));
            let first = value.and_then(|value| value.trim_ascii_start().first());
            let is_no_name =
                first.is_some_and(|first| !first.is_ascii_alphabetic() && !b"_$".contains(first));
            let is_one_value = export.name == WHOLE && export.source.is_empty();
            let spreads_a_variable =
                text.strip_prefix(b"...").is_some_and(|value| !value.starts_with(b"require("));
            missed.extend((has_stopped || is_no_name || is_one_value || spreads_a_variable).then_some(id));
            has_stopped |=
                values.contains_key(&id) || (!export.source.is_empty() && export.name != EVERYTHING);
        }
    }
    missed
}

impl Module {
    pub fn new(file: &File) -> Self {
        let exports = || file.imports.entries().filter(|(_, import)| import.form == Form::Export);
        let value = |(id, export): (ImportId, &Import)| {
            let mut named = file.members_named(None, &export.member).filter(|_| export.is_legacy);
            Some((id, named.find(|item| file.items[*item].span.contains(&export.span.start))?))
        };
        let values = exports().filter_map(value).collect();
        let directives = file.imports.iter().filter(|import| import.form == Form::Directive);
        let unparsed = file.items.entries().filter(|(_, item)| item.is_unparsed);
        let words = unparsed
            .flat_map(|(id, item)| item.references.iter().map(move |used| (used.first().to_owned(), id)));
        let typedefs = (file.items.entries())
            .flat_map(|(id, item)| jsdoc::declared_by(file, item).into_iter().map(move |name| (name, id)));
        let tests = tests(file);
        let is_set_up = |(id, item): &(ItemId, &Item)| {
            let runs = item.activity >= Activity::Reads && item.binds.is_empty();
            item.role == Role::Statement && runs && !tests.is_empty() && !tests.contains_key(id)
        };
        Self {
            unparsed: words.unique().into_group_map().into_iter().collect(),
            exports: exports()
                .map(|(id, export)| (export.name.clone(), id))
                .into_group_map()
                .into_iter()
                .collect(),
            typedefs: typedefs.into_group_map().into_iter().collect(),
            undetected: undetected(file, &values),
            values,
            opaque: file.items.entries().filter(|(_, item)| is_opaque(item)).map(|(id, _)| id).collect(),
            directives: directives.map(|directive| directive.source.clone()).collect(),
            pragmas: pragmas(file),
            file_pragmas: found_in(&FILE_PRAGMA, header(&file.source)),
            test_pragmas: found_in(&TEST_PRAGMA, header(&file.source)),
            set_up: file.items.entries().filter(is_set_up).map(|(id, _)| id).collect(),
            set_up_of: (file.items.entries().filter(|(_, item)| item.role == Role::Field))
                .filter_map(|(id, item)| Some((item.parent?, id)))
                .into_group_map()
                .into_iter()
                .collect(),
            tests,
            hooks: file
                .items
                .entries()
                .filter(|(_, item)| item.parent.is_none() && told_by(item) == Some(Told::SetUp))
                .map(|(id, _)| id)
                .collect(),
            replaced_at: replaced_at(file),
            may_be_a_program: file
                .items
                .iter()
                .any(|item| item.activity >= Activity::Starts || told_by(item).is_some())
                && !["window", "document"].iter().any(|word| has_word(&file.source, word)),
            has_es_syntax: file.imports.iter().any(|import| is_linking(import) && !import.is_legacy)
                || file.items.iter().any(is_es_syntax),
            has_legacy_exports: exports().any(|(_, export)| export.is_legacy),
            is_isolated: !file.imports.iter().any(is_linking)
                && !file.items.iter().any(|item| matches!(item.kind, Kind::Import | Kind::Directive))
                && (!has_word(&file.source, "exports")
                    || ["typeof exports", "typeof module"].iter().any(|test| file.source.contains_str(test))),
        }
    }

    pub fn exports_named(&self, name: &str) -> impl Iterator<Item = ImportId> {
        self.exports.get(name).into_iter().flatten().copied()
    }

    pub fn exported_names(&self) -> impl Iterator<Item = &String> {
        self.exports.keys()
    }

    pub fn value_of(&self, export: ImportId) -> Option<ItemId> {
        self.values.get(&export).copied()
    }

    pub fn is_undetected(&self, export: ImportId) -> bool {
        self.undetected.contains(&export)
    }
}
