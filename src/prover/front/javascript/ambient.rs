//! What an item relies on without naming it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::function_text::{is_made_text, makes_text_of_a_literal, own_text};
use super::linkage::{DEFAULT, EVERYTHING, WHOLE};
use super::lookup::{Lookup, is_a_type};
use super::needs::{need, place_as};
use super::testing::{self, Testing};
use super::{checking, mentions, reloading};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{
    Activity, Binding, Fact, File, Form, ImportRef, ItemRef, Kind, Meaning, Mention, Namespace, Reference,
    Resolution, Timing,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::node::{AutoImports, is_declaration_file, is_route_export, is_typescript};
use crate::prover::resolve::ChangedPaths;

pub struct Ambient {
    changed: ChangedPaths,
    shared_scripts: OnceCell<BTreeSet<TreePath>>,
    assigned_exports: OnceCell<FxHashSet<String>>,
    spied_exports: OnceCell<FxHashSet<String>>,
    stringified: OnceCell<FxHashSet<String>>,
    dropped: OnceCell<FxHashSet<TreePath>>,
    testing: Testing,
    values: RefCell<FxHashMap<TreePath, Vec<String>>>,
}

impl Ambient {
    pub fn new(changed: ChangedPaths) -> Self {
        let (shared_scripts, assigned_exports, spied_exports, stringified, dropped, testing, values) =
            Default::default();
        Self {
            changed,
            shared_scripts,
            assigned_exports,
            spied_exports,
            stringified,
            dropped,
            testing,
            values,
        }
    }

    pub fn of(&self, lookup: &Lookup, item: &ItemRef, resolve: impl Fn(&Reference) -> Meaning) -> Meaning {
        let mut needs =
            [by_its_place(lookup, item), self.testing.needs_of(lookup, &self.changed, item)].concat();
        // A page that loads one script does not load another.
        needs.extend(
            self.is_global(lookup, item).then(|| place_as(&item.file.path, "a script with global names")),
        );
        let is_changed = self.changed.contains(&item.file.path);
        needs.extend(checking::augmented(lookup, item));
        if is_changed {
            needs.extend(checking::documented_types(lookup, item));
            needs.extend(own_text(item));
            let is_dropped = item.role.is_code()
                && self.dropped.get_or_init(|| reloading::dropped_modules(lookup)).contains(&item.file.path);
            needs.extend(
                is_dropped.then(|| place_as(&item.file.path, "which code may drop from `require.cache`")),
            );
        }
        if is_changed
            && item.role.is_code()
            && !item.is_plain_container
            && item.kind != Kind::Type
            && item.kind != Kind::Member
        {
            needs.extend(self.testing.imported_tests(lookup, &item.file));
        }
        let evaluated = item.references.iter().filter(|used| used.timing != Timing::Never);
        for used in evaluated.filter(|used| is_changed || used.may_be_listed || used.has_specifier()) {
            for binding in resolve(used) {
                match (&binding.target, used.mention) {
                    (Resolution::Module { path, .. }, Mention::Rewired) => {
                        needs.extend(testing::rewired(lookup, item, used, path))
                    }
                    (Resolution::Module { path, .. }, _) if testing::is_mocked(item, used) => {
                        needs.extend(testing::mocked(lookup, item, path))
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

    /// Whether the program may make a string of the item, or of a function in it.
    fn is_text(&self, lookup: &Lookup, item: &ItemRef) -> bool {
        let is_a_function = matches!(item.kind, Kind::Function | Kind::Class)
            || ["=>", "function"].iter().any(|sign| item.has_token(sign));
        self.changed.contains(&item.file.path)
            && is_a_function
            && (is_made_text(&item.file, item.word())
                || makes_text_of_a_literal(item)
                || self.stringified.get_or_init(|| mentions::stringified(lookup.side)).contains(item.word()))
    }

    /// The text of a function shows its spelling, and a compiler respells the names that are imported.
    pub fn as_text(&self, lookup: &Lookup, item: &ItemRef) -> Option<JavaScriptFact> {
        let is_imported = |used: &&Reference| {
            used.timing != Timing::Never
                && item.file.members_named(None, used.first()).next().is_none()
                && item.file.imports_named(used.first()).next().is_some()
        };
        let imported =
            item.references.iter().filter(is_imported).map(Reference::to_string).unique().join(", ");
        (!imported.is_empty() && self.is_text(lookup, item))
            .then_some(JavaScriptFact::ImportsInItsText(imported))
    }

    /// Whether a need is one that nothing can tell the loss of.
    pub fn is_spared(&self, lookup: &Lookup, item: &ItemRef, need: &Binding) -> bool {
        matches!(need.target, Resolution::Need(Fact::JavaScript(JavaScriptFact::OwnText(_))))
            && !self.is_text(lookup, item)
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
            |mock: &Reference| testing::is_mocked(item, mock) && mock.first() == used.first();
        let file = lookup.side.file(path).ok().filter(|_| !item.references.iter().any(passes_through))?;
        let list = || {
            let is_a_value = |name: &String| {
                let meaning = lookup.query(Namespace::Any).exported(&file, std::slice::from_ref(name), true);
                name != EVERYTHING && name != WHOLE && !meaning.iter().all(is_a_type)
            };
            let project = lookup.project();
            let is_compiled =
                is_typescript(path) && project.settings(path).emits_commonjs(project.format(path));
            // An ES module's names are sorted, and an object's are in the order in which it got them.
            if !is_compiled && !lookup.module(&file).has_legacy_exports {
                return lookup.exported_names(&file).into_iter().filter(is_a_value).collect();
            }
            // The compiler gives it a name that is passed on at another time than one that is defined.
            let describe = |export: ImportRef| match is_compiled
                && export.file.members_named(None, &export.member).next().is_none()
            {
                true => format!("{} (passed on)", export.name),
                false => export.name.clone(),
            };
            let exports = lookup.exports_in_order(&file).into_iter();
            exports.filter(|export| is_a_value(&export.name)).map(describe).unique().collect()
        };
        let names = self.values.borrow_mut().entry(path.clone()).or_insert_with(list).clone();
        Some(need(JavaScriptFact::ListedExports(names)))
    }

    fn through_imports(&self, lookup: &Lookup, used: &Reference, binding: &Binding) -> Meaning {
        let mut needs = Meaning::new();
        let Some(export) = binding.route.iter().find(|hop| hop.form == Form::Export) else { return needs };
        // An assignment reaches one module's member, and only those who have not yet copied it.
        let name = binding.route.iter().find(|hop| hop.form == Form::Export && hop.name != EVERYTHING);
        let name = name.map_or(used.last(), |hop| &hop.name);
        let may_be_assigned = binding.route.iter().any(|hop| hop.is_legacy) || used.is_write;
        if self.spied_exports.get_or_init(|| mentions::spied_exports(lookup.side)).contains(name)
            || (may_be_assigned
                && self
                    .assigned_exports
                    .get_or_init(|| mentions::assigned_exports(lookup.side))
                    .contains(name))
        {
            let takes_a_copy = |hop: &ImportRef| hop.is_legacy && hop.form == Form::Named;
            let (role, name) = (format!("a module whose `{name}` is replaced"), name.to_owned());
            needs.push(need(match binding.route.first().is_some_and(takes_a_copy) {
                true => JavaScriptFact::CopiedExport(name),
                false => JavaScriptFact::LiveExport(name),
            }));
            needs.push(place_as(&export.file.path, &role));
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
        needs.push(place_as(path, "a route"));
    }
    if ["then", "mochaHooks", "mochaGlobalSetup", "mochaGlobalTeardown"]
        .iter()
        .any(|name| item.has_word(name))
    {
        needs.push(place_as(path, "a module whose loader asks for this name"));
    }
    if project.is_swapped_for_browsers(path) {
        needs.push(place_as(path, "a file that package.json replaces for browsers"));
    }
    // A statement about a definition beside it is kept wherever that is.
    let is_about_a_neighbour =
        || item.references.iter().any(|used| item.file.members_named(None, used.first()).next().is_some());
    if item.activity == Activity::Runs
        && item.kind != Kind::Import
        && project.may_be_dropped(path)
        && !is_about_a_neighbour()
    {
        needs.push(place_as(path, "a file that a bundler may drop"));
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

/// What the text that `eval` is given can name.
fn all_in_scope(lookup: &Lookup, file: &Rc<File>) -> Meaning {
    let words = file.top_level_names().map(|name| name.word.clone()).sorted().dedup();
    words.flat_map(|word| lookup.query(Namespace::Value).in_file(file, &[word], usize::MAX)).collect()
}
