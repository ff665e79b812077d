//! Where a module becomes an attribute of its package, code can use one that only something else imports.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::graph::{Graph, Module, Ordering, Trace};
use crate::prover::check::checker::Checker;
use crate::prover::model::{ItemRef, Reference, Timing};
use crate::prover::paths::{self, TreePath};

/// The modules of packages that some entries no longer load, each with those entries.
#[derive(Default)]
pub struct Dropped(RefCell<BTreeMap<TreePath, Vec<Module>>>);

impl Dropped {
    pub fn record(&self, after: &Graph, entry: &Module, [was, is]: [&Trace; 2]) {
        let gone = was.stretches.iter().map(|(module, _)| module).filter(|module| !is.has(module)).unique();
        for module in gone.filter(|module| after.world.side.has_file(module.path())) {
            if after.edges(module).iter().any(|edge| edge.is_enclosing) {
                self.0.borrow_mut().entry(module.path().clone()).or_default().push(entry.clone());
            }
        }
    }

    pub fn check(&self, checker: &Checker, after: &Graph) {
        let (dropped, world) = (self.0.borrow(), after.world);
        if dropped.is_empty() {
            return;
        }
        let words =
            dropped.keys().filter_map(|path| Some(world.module_name(path).rsplit('.').next()?.to_owned()));
        let words: Vec<String> = words.unique().collect();
        let attributes = words.iter().map(|word| regex::escape(word)).join("|");
        let search = regex::bytes::Regex::new(&format!(r"(?-u)\.\s*({attributes})\b")).ok();
        let paths = world.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        for path in paths.filter(|path| after.is_own(path)) {
            let is_a_candidate =
                |bytes: Arc<[u8]>| search.as_ref().is_none_or(|search| search.is_match(&bytes));
            if !world.side.bytes(path).is_some_and(is_a_candidate) {
                continue;
            }
            let Ok(file) = world.side.file(path) else { continue };
            for item in file.all_items() {
                let is_a_suspect = |used: &&Reference| {
                    used.timing != Timing::Never && used.rest().iter().any(|name| words.contains(name))
                };
                for used in item.references.iter().filter(is_a_suspect) {
                    check_use(checker, after, &dropped, &item, used);
                }
            }
        }
    }
}

fn check_use(
    checker: &Checker,
    after: &Graph,
    dropped: &BTreeMap<TreePath, Vec<Module>>,
    user: &ItemRef,
    used: &Reference,
) {
    let meaning = after.world.resolver(after.profile).reference(user, used);
    let assumed = meaning.iter().filter(|binding| binding.assumption.is_some());
    let passed =
        assumed.flat_map(|binding| binding.route.iter().map(|hop| &hop.file.path).chain(binding.path()));
    for (module, entries) in passed.filter_map(|path| dropped.get_key_value(path)) {
        let own = Module::File(user.file.path.clone());
        if let Some(entry) =
            entries.iter().find(|entry| after.trace(&[], entry, Ordering::AsImported).has(&own))
        {
            let reason = format!(
                "`{used}` needs {module}, which this file does not import, and which {} no longer loads",
                entry.path()
            );
            return checker.refuse(checker.after.at(&user.file, used.offset), reason);
        }
    }
}

/// To load a submodule binds its name in its package, over any definition of that name.
pub fn check_shadowing(checker: &Checker, after: &Graph, [was, is]: [&Trace; 2]) {
    let differing = [(was, is), (is, was)].into_iter().flat_map(|(one, other)| {
        one.stretches.iter().filter(|(module, start)| *start == 0 && !other.has(module))
    });
    for (module, _) in differing.filter(|(module, _)| matches!(module, Module::File(_))) {
        let (edges, name) = (after.edges(module), paths::stem(module.path()));
        let package = edges.iter().rfind(|edge| edge.is_enclosing).map(|edge| edge.target.path());
        let package = package
            .filter(|path| after.world.side.spells(path, name))
            .and_then(|path| after.world.side.file(path).ok());
        if let Some(hidden) = package
            .and_then(|file| file.all_items().find(|item| item.parent.is_none() && item.has_word(name)))
        {
            let reason = format!(
                "to import {} replaces {}, and some programs now do so or no longer do",
                module.path(),
                hidden.describe()
            );
            checker.refuse(checker.after.at_item(&hidden), reason);
        }
    }
}
