//! What is true of a file as a module, worked out once.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::linkage::{EVERYTHING, WHOLE};
use crate::prover::model::{File, Form, Import, ImportId, Item, ItemId, Kind, Mention, Role};
use crate::prover::words::has_word;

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
    pub directives: Vec<String>,
    /// `jsx` and its value for `@jsx h`, and so on.
    pub pragmas: BTreeMap<String, String>,
    pub is_unchecked: bool,
    pub has_es_syntax: bool,
    pub has_legacy_exports: bool,
    /// It neither imports nor exports.
    pub is_isolated: bool,
}

pub fn is_linking(import: &Import) -> bool {
    matches!(import.form, Form::Named | Form::Module | Form::Export)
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
            missed.extend((has_stopped || is_no_name || is_one_value).then_some(id));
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
        Self {
            unparsed: words.unique().into_group_map().into_iter().collect(),
            exports: exports()
                .map(|(id, export)| (export.name.clone(), id))
                .into_group_map()
                .into_iter()
                .collect(),
            undetected: undetected(file, &values),
            values,
            opaque: file.items.entries().filter(|(_, item)| is_opaque(item)).map(|(id, _)| id).collect(),
            directives: directives.map(|directive| directive.source.clone()).collect(),
            pragmas: pragmas(file),
            is_unchecked: file.source.contains_str("// @ts-nocheck"),
            has_es_syntax: file.imports.iter().any(|import| is_linking(import) && !import.is_legacy)
                || file.items.iter().any(|item| matches!(item.kind, Kind::Import | Kind::Directive)),
            has_legacy_exports: exports().any(|(_, export)| export.is_legacy),
            is_isolated: !file.imports.iter().any(is_linking) && !has_word(&file.source, "exports"),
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
