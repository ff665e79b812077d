//! What tests, and the mocks in them, rely on without naming it.

use std::cell::{OnceCell, RefCell};

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::linkage::EVERYTHING;
use super::lookup::{Lookup, request};
use super::module::is_linking;
use super::needs::{definition, need, place_as};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{
    Activity, Binding, Family, File, ItemId, ItemRef, Meaning, Mention, Namespace, Reference, TokenKind,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::is_vendored;
use crate::prover::project::node::{Request, test_mark};
use crate::prover::resolve::ChangedPaths;
use crate::prover::words::has_word;

/// What is the same for each test of a file, by its path.
#[derive(Default)]
pub struct Testing {
    runners: RefCell<FxHashMap<TreePath, Meaning>>,
    snapshots: RefCell<FxHashMap<TreePath, Meaning>>,
    imported: RefCell<FxHashMap<TreePath, Meaning>>,
    reads_test_paths: OnceCell<bool>,
}

impl Testing {
    /// To import a file of tests declares them again, so a file may lose such an import but not gain one.
    pub fn imported_tests(&self, lookup: &Lookup, file: &File) -> Meaning {
        let find = || {
            let imports = file.imports.iter().filter(|import| is_linking(import) && !import.is_type_only);
            let sources = imports.map(|import| (&import.source, request(import))).unique();
            let loaded: Meaning =
                sources.flat_map(|(source, how)| lookup.places(&file.path, source, how)).collect();
            let has_tests = |path: &&TreePath| {
                test_mark(path).is_some()
                    && lookup.side.file(path).is_ok_and(|file| !lookup.module(&file).tests.is_empty())
            };
            let tests = loaded.iter().filter_map(Binding::path).filter(has_tests);
            tests.map(|path| Binding { is_optional: true, ..place_as(path, "a file of tests") }).collect()
        };
        self.imported.borrow_mut().entry(file.path.clone()).or_insert_with(find).clone()
    }

    /// A test needs to be found, to have the same set-up, and to follow the tests that change what it uses.
    pub fn needs_of(&self, lookup: &Lookup, changed: &ChangedPaths, item: &ItemRef) -> Meaning {
        let (file, module) = (&item.file, lookup.module(&item.file));
        let earlier = module.tests.get(&item.id);
        if earlier.is_none() && !module.hooks.contains(&item.id) {
            // In a file that a runner picks, any statement may be a test, however it is written.
            let is_picked = |mark: &String| mark.starts_with("*.") || mark == "test/*";
            let is_a_script = module.tests.is_empty() && item.activity == Activity::Runs;
            let mark = test_mark(&file.path).filter(|mark| is_a_script && is_picked(mark));
            return mark.map(|mark| need(JavaScriptFact::FoundAs(mark))).into_iter().collect();
        }
        let mut needs = self
            .runners
            .borrow_mut()
            .entry(file.path.clone())
            .or_insert_with(|| runners(lookup, changed, file))
            .clone();
        let Some(earlier) = earlier else { return needs };
        let is_read = *self.reads_test_paths.get_or_init(|| reads_test_paths(lookup));
        needs.extend(is_read.then(|| need(JavaScriptFact::TestPath(file.path.to_string()))));
        needs.extend(module.set_up.iter().chain(earlier).map(|id| definition(file.item(*id))));
        let suites = file.lineage(item.id).skip(1).map(|id| file.item(id)).collect_vec();
        needs.extend(of_its_suites(lookup, item, &suites));
        let set_up = || suites.iter().filter_map(|suite| module.set_up_of.get(&suite.id)).flatten();
        let goes_by_titles = needs.iter().any(|own| own.target == need(JavaScriptFact::PickedByTitle).target);
        if goes_by_titles
            || compares_with_a_file(item)
            || set_up().any(|id| compares_with_a_file(&file.item(*id)))
        {
            // Their titles are part of its own, and of its snapshots' keys.
            let title =
                |suite: &ItemRef| suite.texts(TokenKind::Text).map(|text| text.to_str_lossy()).join("");
            needs.push(need(JavaScriptFact::Titles(suites.iter().rev().map(title).join(" "))));
            let mut known = self.snapshots.borrow_mut();
            needs.extend(
                known.entry(file.path.clone()).or_insert_with(|| snapshots(lookup, &file.path)).clone(),
            );
        }
        needs
    }
}

/// A test's variables are those that the suites around it declare, so it must keep all that those hold but tests.
fn of_its_suites(lookup: &Lookup, test: &ItemRef, suites: &[ItemRef]) -> Meaning {
    let (file, module) = (&test.file, lookup.module(&test.file));
    let levels = suites.iter().filter_map(|suite| module.set_up_of.get(&suite.id));
    // Only a plain test evaluates nothing where it stands.
    let shape = |id: &ItemId| (file.shape(&file.items[*id], false), !test.is_hoisted && *id > test.id);
    let order = levels.clone().map(|level| level.iter().map(shape).collect()).collect();
    let callees = suites.iter().filter_map(|suite| suite.references.first());
    let declarers =
        callees.flat_map(|callee| lookup.query(Namespace::Value).in_file(file, &callee.path, usize::MAX));
    let placed = |(place, id): (usize, &ItemId)| Binding {
        rest: vec![place.to_string()],
        ..definition(file.item(*id))
    };
    let set_up = levels.flatten().enumerate().map(placed);
    set_up.chain(declarers).chain([need(JavaScriptFact::SetUpOrder(order))]).collect()
}

fn reads_test_paths(lookup: &Lookup) -> bool {
    let reads_one = |text: &[u8]| text.contains_str("testPath") && text.contains_str("getState()");
    let is_own = |path: &str| {
        !is_vendored(path) && lookup.side.profile(path).is_some_and(|it| it.family == Family::JavaScript)
    };
    !lookup.side.files_where(is_own, reads_one).is_empty()
}

fn runners(lookup: &Lookup, changed: &ChangedPaths, file: &File) -> Meaning {
    let selection = lookup.project().selection(&file.path);
    let mut needs: Meaning =
        selection.configurations.iter().map(|path| place_as(path, "a runner's settings")).collect();
    needs.extend(selection.goes_by_titles.then(|| need(JavaScriptFact::PickedByTitle)));
    let mark = test_mark(&file.path).filter(|_| !lookup.module(file).tests.is_empty());
    needs.extend(mark.is_none().then(|| place_as(&file.path, "a file that a runner is told of")));
    let (by_its_folder, mark): (Vec<String>, Vec<String>) =
        mark.into_iter().partition(|it| it.ends_with("/*"));
    // A pattern that goes through folders says better than its own folder why it is found.
    if !by_its_folder.is_empty() && !selection.marks.iter().any(|own| own.contains("**")) {
        needs.extend(by_its_neighbours(lookup, changed, &file.path));
    }
    needs.push(need(JavaScriptFact::FoundAs(mark.into_iter().chain(selection.marks).join(" and "))));
    needs
}

/// A test that only its folder marks may go to another folder of the same tests, if that has some already.
fn by_its_neighbours(lookup: &Lookup, changed: &ChangedPaths, test: &str) -> [Binding; 2] {
    let folder = paths::folder(test);
    let is_a_settled_test = |path: &String| {
        !changed.contains(path.as_str())
            && lookup.side.file(path).is_ok_and(|file| !lookup.module(&file).tests.is_empty())
    };
    let top = paths::ancestors(test).filter(|outer| test_mark(&paths::join(outer, "")).is_some()).last();
    let is_set_aside = folder.split('/').any(|name| {
        name.starts_with('_') || ["fixture", "helper", "support"].iter().any(|word| name.contains(word))
    });
    // Several runners read the top folder alone unless they are told otherwise.
    let pattern =
        top.filter(|top| *top != folder).map_or(paths::join(folder, "*"), |top| paths::join(top, "**"));
    let own = Binding {
        rest: vec![folder.to_owned()],
        is_optional: true,
        may_be_gained: !is_set_aside
            && lookup.side.files_in(folder, paths::extension(test)).iter().any(is_a_settled_test),
        ..place_as(folder, "a folder with no tests yet, which a runner may pass over")
    };
    [need(JavaScriptFact::FoundAs(pattern)), own]
}

fn compares_with_a_file(test: &ItemRef) -> bool {
    let paths = test.references.iter().map(|used| used.last().as_bytes());
    test.texts(TokenKind::Member).chain(paths).any(|word| {
        let is_a_matcher = ["to", "match", "snapshot"].iter().any(|start| word.starts_with_str(start));
        is_a_matcher
            && !word.contains_str("Inline")
            && (word.ends_with(b"napshot") || word.ends_with(b"Screenshot"))
    })
}

/// Runners name these after the test's file, and keep them near it.
fn snapshots(lookup: &Lookup, test: &str) -> Meaning {
    let is_its_own = |path: &&TreePath| {
        let below = match path.strip_prefix(paths::folder(test)) {
            Some(below) if below.matches('/').count() <= 2 => below,
            _ => path.split_once("tap-snapshots").map_or("", |(_, below)| below),
        };
        below.contains("snap") && below.split('/').any(|part| part.starts_with(paths::name(test)))
    };
    let files = lookup.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
    let found: Meaning = files
        .filter(is_its_own)
        .filter(|path| ***path != *test)
        .map(|path| place_as(path, "its snapshots"))
        .collect();
    if found.is_empty() { vec![place_as(test, "the name of its snapshots")] } else { found }
}

/// Whether a reference names the module that a mock replaces, by a string or as `vi.mock(import(…))`.
pub fn is_mocked(item: &ItemRef, used: &Reference) -> bool {
    let is_given = |(callee, given): (&Reference, &Reference)| {
        callee.first() == "vi" && matches!(callee.last(), "mock" | "doMock") && given.offset == used.offset
    };
    used.mention == Mention::Mocked
        || (used.mention == Mention::Imported && item.references.iter().tuple_windows().any(is_given))
}

/// A mock replaces names for the module's importers, and not for its own code.
pub fn mocked(lookup: &Lookup, mock: &ItemRef, path: &TreePath) -> Meaning {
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
    let by_hand = lookup.side.has_file(&by_hand).then(|| place_as(&by_hand, "a mock"));
    [need(JavaScriptFact::MockedExports(own, relayed))].into_iter().chain(unaffected).chain(by_hand).collect()
}

/// Stubs, and a look at private names, reach the code in that one file and no other.
pub fn rewired(lookup: &Lookup, test: &ItemRef, used: &Reference, path: &TreePath) -> Meaning {
    let Ok(file) = lookup.side.file(path) else { return Vec::new() };
    let keys = used.rest().iter().cartesian_product([path, &test.file.path]);
    let stubbed: Meaning = keys.flat_map(|(key, from)| lookup.places(from, key, Request::Require)).collect();
    let stubs = stubbed.iter().filter_map(Binding::path).flat_map(|stubbed| mocked(lookup, test, stubbed));
    file.all_items().filter(|item| item.role.is_code()).map(definition).chain(stubs).collect()
}
