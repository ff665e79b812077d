//! What an item relies on without naming it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::linkage::{DEFAULT, EVERYTHING, WHOLE};
use super::lookup::{Lookup, is_a_type};
use super::mentions;
use super::runners::test_mark;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{
    Binding, File, Form, ImportRef, ItemRef, Meaning, Mention, Namespace, Reference, Resolution, Timing,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::node::{AutoImports, is_declaration_file, is_route_export};
use crate::prover::resolve::ChangedPaths;
use crate::prover::words::has_word;

pub struct Ambient {
    changed: ChangedPaths,
    shared_scripts: OnceCell<BTreeSet<TreePath>>,
    assigned_exports: OnceCell<FxHashSet<String>>,
    values: RefCell<FxHashMap<TreePath, Vec<String>>>,
}

fn need(fact: JavaScriptFact) -> Binding {
    Binding::within_reach(fact, true)
}

fn place(path: &str) -> Binding {
    Binding::to(Resolution::place(path), &[])
}

fn definition(item: ItemRef) -> Binding {
    Binding::to(Resolution::Definition(item), &[])
}

impl Ambient {
    pub fn new(changed: ChangedPaths) -> Self {
        let (shared_scripts, assigned_exports, values) = Default::default();
        Self { changed, shared_scripts, assigned_exports, values }
    }

    pub fn of(&self, lookup: &Lookup, item: &ItemRef, resolve: impl Fn(&Reference) -> Meaning) -> Meaning {
        let mut needs = [by_its_place(lookup, item), of_a_test(lookup, item)].concat();
        // A page that loads one script does not load another.
        needs.extend(self.is_global(lookup, item).then(|| place(&item.file.path)));
        let is_changed = self.changed.contains(&item.file.path);
        let evaluated = item.references.iter().filter(|used| used.timing != Timing::Never);
        for used in
            evaluated.filter(|used| is_changed || used.may_be_listed || used.mention == Mention::Mocked)
        {
            for binding in resolve(used) {
                match (&binding.target, used.mention) {
                    (Resolution::Module { path, .. }, Mention::Mocked) => {
                        needs.extend(mocked(lookup, item, path))
                    }
                    (Resolution::Module { path, .. }, _) if used.may_be_listed && binding.rest.is_empty() => {
                        needs.extend(self.listed(lookup, item, used, path));
                    }
                    _ if is_changed => needs.extend(self.through_imports(lookup, used, &binding)),
                    _ => {}
                }
            }
        }
        if item.references.iter().any(|used| used.mention == Mention::Name && used.path == ["eval"]) {
            needs.extend(all_in_scope(lookup, &item.file));
        }
        needs
    }

    /// Whether it is a name of a script that other code may share its scope with.
    pub fn is_global(&self, lookup: &Lookup, item: &ItemRef) -> bool {
        let is_a_script = |file: &File| {
            lookup.module(file).is_isolated && !paths::has_ending(&file.path, &["mjs", "cjs", "mts", "cts"])
        };
        let find = || {
            let files = self.changed.iter().filter_map(|path| lookup.side.file(path).ok());
            let own =
                files.filter(|file| file.profile.family == item.file.profile.family && is_a_script(file));
            let declared = |file: Rc<File>| {
                (file.path.clone(), file.top_level_names().map(|name| name.word.clone()).collect())
            };
            mentions::shared_scripts(lookup.side, &own.map(declared).collect_vec())
        };
        let file = &item.file;
        !item.binds.is_empty()
            && is_a_script(file)
            && (!self.changed.contains(&file.path)
                || is_declaration_file(&file.path)
                || !lookup.module(file).may_be_a_program
                || self.shared_scripts.get_or_init(find).contains(&file.path))
    }

    /// Code that has a whole module may go through all of its values.
    fn listed(&self, lookup: &Lookup, item: &ItemRef, used: &Reference, path: &TreePath) -> Option<Binding> {
        let passes_through =
            |mock: &Reference| mock.mention == Mention::Mocked && mock.first() == used.first();
        let file = lookup.side.file(path).ok().filter(|_| !item.references.iter().any(passes_through))?;
        let list = || {
            let is_a_value = |name: &String| {
                let meaning = lookup.query(Namespace::Any).exported(&file, std::slice::from_ref(name), true);
                name != EVERYTHING && name != WHOLE && !meaning.iter().all(is_a_type)
            };
            // An ES module's names are sorted, and an object's are in the order in which it got them.
            let own = file.imports.iter().filter(|import| import.form == Form::Export && import.is_legacy);
            let names = own.map(|export| export.name.clone()).chain(lookup.exported_names(&file));
            names.unique().filter(is_a_value).collect()
        };
        let names = self.values.borrow_mut().entry(path.clone()).or_insert_with(list).clone();
        Some(need(JavaScriptFact::ListedExports(names)))
    }

    fn through_imports(&self, lookup: &Lookup, used: &Reference, binding: &Binding) -> Meaning {
        let mut needs = Meaning::new();
        let Some(export) = binding.route.iter().find(|hop| hop.form == Form::Export) else { return needs };
        // To import a file of tests declares them again.
        if !lookup.module(&export.file).tests.is_empty() {
            needs.push(Binding { is_optional: true, ..place(&export.file.path) });
        }
        // An assignment reaches one module's member, and only those who have not yet copied it.
        let name = binding.route.iter().find(|hop| hop.form == Form::Export && hop.name != EVERYTHING);
        let name = name.map_or(used.last(), |hop| &hop.name);
        let may_be_assigned = binding.route.iter().any(|hop| hop.is_legacy) || used.is_write;
        if may_be_assigned
            && self.assigned_exports.get_or_init(|| mentions::assigned_exports(lookup.side)).contains(name)
        {
            let takes_a_copy = |hop: &ImportRef| hop.is_legacy && hop.form == Form::Named;
            let name = name.to_owned();
            needs.push(need(match binding.route.first().is_some_and(takes_a_copy) {
                true => JavaScriptFact::CopiedExport(name),
                false => JavaScriptFact::LiveExport(name),
            }));
            needs.push(place(&export.file.path));
        }
        needs
    }
}

/// What frameworks and the compiler make of where it is.
fn by_its_place(lookup: &Lookup, item: &ItemRef) -> Meaning {
    let (path, project, mut needs) = (&item.file.path, lookup.project(), Meaning::new());
    if item.parent.is_some() || !item.role.is_code() {
        return needs;
    }
    if item.binds.iter().any(|name| is_route_export(path, &name.word)) {
        needs.push(place(path));
    }
    needs.extend(project.is_included(path).then(|| need(JavaScriptFact::Included)));
    if let Some((reach, within)) = project.auto_imports(path) {
        let exports = item.file.imports.iter().filter(|import| import.form == Form::Export);
        for export in exports.filter(|export| export.source.is_empty() && item.has_word(&export.member)) {
            // A default is named after its file.
            let is_by_file = reach == AutoImports::Configured || export.name == DEFAULT;
            let from = if is_by_file { within.clone() } else { paths::join(paths::folder(&within), "*") };
            needs.push(need(JavaScriptFact::AutoImported(export.name.clone(), from)));
        }
    }
    needs
}

/// A test needs to be found, to have the same set-up, and to follow the tests that change what it uses.
fn of_a_test(lookup: &Lookup, item: &ItemRef) -> Meaning {
    let (file, module) = (&item.file, lookup.module(&item.file));
    let earlier = module.tests.get(&item.id);
    if earlier.is_none() && !module.hooks.contains(&item.id) {
        return Vec::new();
    }
    let mark = test_mark(&file.path).filter(|_| !module.tests.is_empty());
    let mut needs = vec![mark.map_or_else(|| place(&file.path), |mark| need(JavaScriptFact::FoundAs(mark)))];
    let Some(earlier) = earlier else { return needs };
    needs.extend(module.set_up.iter().chain(earlier).map(|id| definition(file.item(*id))));
    let snapshots =
        paths::join(paths::folder(&file.path), &format!("__snapshots__/{}.snap", paths::name(&file.path)));
    if ["toMatchSnapshot", "toThrowErrorMatchingSnapshot"].iter().any(|word| has_word(item.bytes(), word)) {
        needs.push(place(if lookup.side.has_file(&snapshots) { &snapshots } else { &file.path }));
    }
    needs
}

/// A mock replaces names for the module's importers, and not for its own code.
fn mocked(lookup: &Lookup, mock: &ItemRef, path: &TreePath) -> Meaning {
    let Ok(file) = lookup.side.file(path) else { return Vec::new() };
    let keeps_the_rest = mock.has_token("...")
        && ["importOriginal", "importActual", "requireActual"]
            .iter()
            .any(|word| has_word(mock.bytes(), word));
    let mut names = lookup.exported_names(&file);
    names.retain(|name| name != EVERYTHING && (!keeps_the_rest || has_word(mock.bytes(), name)));
    let is_own = |name: &String| file.members_named(None, name).next().is_some();
    let (own, relayed): (Vec<String>, Vec<String>) = names.iter().cloned().partition(is_own);
    let is_unaffected = |item: &ItemRef| item.references.iter().any(|used| names.contains(used.first()));
    let unaffected = file.all_items().filter(|item| keeps_the_rest && is_unaffected(item)).map(definition);
    let by_hand = paths::join(paths::folder(path), &format!("__mocks__/{}", paths::name(path)));
    let by_hand = lookup.side.has_file(&by_hand).then(|| place(&by_hand));
    [need(JavaScriptFact::MockedExports(own, relayed))].into_iter().chain(unaffected).chain(by_hand).collect()
}

/// What the text that `eval` is given can name.
fn all_in_scope(lookup: &Lookup, file: &Rc<File>) -> Meaning {
    let words = file.top_level_names().map(|name| name.word.clone()).sorted().dedup();
    words.flat_map(|word| lookup.query(Namespace::Value).in_file(file, &[word], usize::MAX)).collect()
}
