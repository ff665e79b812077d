//! What pytest and unittest run for a test although no code names it: hooks, marks and fixtures.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lookup::{Lookup, Query};
use super::test_places::place_read_by;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{
    Activity, Binding, Copying, File, Handling, ImportRef, ItemRef, Kind, Meaning, Resolution, Role,
    TokenKind,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::python::{Selection, is_among_tests};
use crate::prover::words::is_among;
use crate::text;

const CONFTEST: &str = "conftest.py";
/// They apply to each test of their module or class.
pub const HOOKS: &str = "pytestmark pytest_generate_tests load_tests __test__ setUpModule tearDownModule setup_module \
    teardown_module setup_function teardown_function setup_class teardown_class setup_method teardown_method setup \
    teardown";

/// What one module or class offers to tests.
#[derive(Default)]
struct Offer {
    fixtures: FxHashMap<String, Meaning>,
    automatic: Meaning,
}

#[derive(Default)]
pub struct Testing {
    offers: RefCell<FxHashMap<TreePath, Rc<Offer>>>,
    class_offers: RefCell<FxHashMap<ItemRef, Rc<Offer>>>,
    conftests: OnceCell<Vec<TreePath>>,
    selections: RefCell<FxHashMap<TreePath, Rc<Selection>>>,
}

/// Whether a runner may look for tests in the file, if it is pointed there.
fn is_collected(lookup: &Lookup, path: &str) -> bool {
    let stem = paths::stem(path);
    stem.starts_with("test")
        || stem.ends_with("_test")
        || stem.ends_with("_tests")
        || lookup.modules.is_found_by_pytest(path)
}

fn is_fixture(item: &ItemRef) -> bool {
    let mut decorators =
        item.references.iter().filter(|used| matches!(used.handling, Handling::Decorates { .. }));
    decorators.any(|used| used.depth == 0 && used.last().ends_with("fixture"))
}

fn is_test(item: &ItemRef) -> bool {
    let members = || item.file.inside(item.id).map(|id| &item.file.items[id]);
    match item.kind {
        Kind::Function | Kind::Method => item.word().starts_with("test") && !is_fixture(item),
        Kind::Variable => item.word().starts_with("test_") && item.activity == Activity::Computes,
        Kind::Class if item.container().is_some_and(|outer| !is_test(&outer)) => false,
        Kind::Class => {
            (item.word().starts_with("Test") && !members().any(|member| member.has_word("__init__")))
                || (!item.is_plain_container && members().any(|member| member.word().starts_with("test")))
        }
        _ => false,
    }
}

/// A test that a runner finds for itself: a class that has only its own is found for its members.
fn is_sought(item: &ItemRef) -> bool {
    is_test(item)
        && !item.is_plain_container
        && item.container().is_none_or(|class| {
            (class.is_plain_container || item.role == Role::Standalone) && is_test(&class)
        })
}

/// The bases of a class that are in the tree, at any depth.
pub fn bases_of(lookup: &Lookup, class: &ItemRef) -> Vec<ItemRef> {
    let (mut lineage, mut next) = (vec![class.clone()], 0);
    while let Some(heir) = lineage.get(next).cloned() {
        for base in heir.references.iter().filter(|used| used.handling == Handling::Extended) {
            let meaning = lookup.global(&base.path, heir.span.start, Query::by(&heir.file));
            let found = meaning.iter().filter_map(Binding::item).filter(|base| !lineage.contains(base));
            lineage.extend(found.cloned().collect_vec());
        }
        next += 1;
    }
    lineage.split_off(1)
}

/// The tests that a class in a file of tests has from its bases.
fn inherited_tests(lookup: &Lookup, item: &ItemRef) -> Vec<ItemRef> {
    let may_have_some =
        item.kind == Kind::Class && !item.is_plain_container && is_collected(lookup, &item.file.path);
    let bases = if may_have_some { bases_of(lookup, item) } else { Vec::new() };
    let members = bases.iter().flat_map(|base| base.file.inside(base.id).map(|id| base.file.item(id)));
    members.filter(|member| member.kind == Kind::Method && is_test(member)).collect()
}

fn is_plugin_hook(name: &str) -> bool {
    name.starts_with("pytest_") || name.starts_with("collect_ignore")
}

/// A function that is a test, or a class that has some.
fn runs_tests(item: &ItemRef) -> bool {
    is_test(item)
        && (item.kind == Kind::Function || item.with_members().skip(1).any(|member| is_test(&member)))
}

/// Whether a runner that finds `item` under `name` in the file at `path` makes use of it for other files, or runs it.
pub fn is_taken_by_a_runner(lookup: &Lookup, path: &str, name: &str, item: &ItemRef) -> bool {
    let is_a_package_of_tests = paths::name(path) == "__init__.py" && is_among_tests(path);
    match paths::name(path) {
        CONFTEST => is_fixture(item) || is_plugin_hook(name),
        _ => (is_a_package_of_tests || is_collected(lookup, path)) && runs_tests(item),
    }
}

/// Pytest explains a failed assertion only in the files that it loads itself.
pub fn rewriting_of(lookup: &Lookup, item: &ItemRef) -> Option<Binding> {
    let path = &item.file.path;
    (item.has_token("assert")
        && (is_collected(lookup, path) || paths::name(path) == CONFTEST)
        && !is_test(item))
    .then(|| Binding::within_reach(PythonFact::ExplainedAssertions, true))
}

fn unquoted(text: &[u8]) -> String {
    text.trim_with(|c| c == '"' || c == '\'').to_str_lossy().into_owned()
}

/// The text that follows `keyword=` in the decorators of a function.
fn setting(function: &ItemRef, keyword: &str) -> Option<String> {
    let texts =
        function.tokens.iter().map(|token| function.file.text(token.span())).filter(|text| !text.is_empty());
    texts
        .take_while(|text| *text != b"def")
        .skip_while(|text| *text != keyword.as_bytes())
        .nth(2)
        .map(unquoted)
}

/// The fixtures that a function or class asks for, as parameters or in strings.
fn requests(item: &ItemRef) -> Vec<String> {
    let has_strings =
        item.has_token("usefixtures") || item.mentions("usefixtures") || item.has_token("getfixturevalue");
    let is_a_request = |kind: TokenKind| match kind {
        TokenKind::Local(id) => item.file.symbols[id].kind == Kind::Parameter,
        kind => kind == TokenKind::Text && has_strings,
    };
    let asked = item.tokens.iter().filter(|token| is_a_request(token.kind));
    let mut names: Vec<String> = asked.map(|token| unquoted(item.file.text(token.span()))).collect();
    names.sort();
    names.dedup();
    names
}

fn asks_by_a_computed_name(item: &ItemRef) -> bool {
    let code = item.bytes();
    let mut arguments = code.split_str("getfixturevalue(").skip(1);
    item.kind != Kind::Class && arguments.any(|rest| !matches!(rest.trim_ascii_start(), [b'"' | b'\'', ..]))
}

/// pytest runs those of outer files first, and those of one file by their names. `offers` start with the nearest.
fn order_of_fixtures(offers: &[Rc<Offer>]) -> Option<PythonFact> {
    let names = offers.iter().rev().flat_map(|offer| {
        offer
            .automatic
            .iter()
            .filter_map(Binding::item)
            .filter(|it| is_fixture(it))
            .map(|it| it.word())
            .sorted()
    });
    let names = names.collect_vec();
    (names.len() > 1).then(|| PythonFact::FixturesInOrder(names.join(", ")))
}

impl Offer {
    fn add(&mut self, name: &str, binding: Binding, is_conftest: bool) {
        let Some(item) = binding.item().cloned() else { return };
        if is_fixture(&item) {
            let is_automatic = setting(&item, "autouse").is_some_and(|value| value != "False");
            self.automatic.extend(is_automatic.then(|| binding.clone()));
            self.fixtures.entry(setting(&item, "name").unwrap_or(name.to_owned())).or_default().push(binding);
        } else if if is_conftest { is_plugin_hook(name) } else { is_among(HOOKS, name) } {
            self.automatic.push(binding);
        }
    }
}

impl Testing {
    fn offer_of(&self, lookup: &Lookup, path: &TreePath) -> Rc<Offer> {
        let find = || {
            let mut offer = Offer::default();
            let Ok(file) = lookup.side.file(path) else {
                offer.automatic = Resolution::unreadable(path.clone()).with(&[]);
                return Rc::new(offer);
            };
            for name in lookup.provided_by(&file) {
                for binding in lookup.global(std::slice::from_ref(&name), usize::MAX, Query::by(&file)) {
                    offer.add(&name, binding, paths::name(path) == CONFTEST);
                }
            }
            Rc::new(offer)
        };
        Rc::clone(self.offers.borrow_mut().entry(path.clone()).or_insert_with(find))
    }

    fn offer_of_class(&self, class: &ItemRef) -> Rc<Offer> {
        let find = || {
            let mut offer = Offer::default();
            for member in class.file.inside(class.id).map(|id| class.file.item(id)) {
                if member.parent == Some(class.id) {
                    offer.add(member.word(), Binding::to(Resolution::Definition(member.clone()), &[]), false);
                }
            }
            Rc::new(offer)
        };
        Rc::clone(self.class_offers.borrow_mut().entry(class.clone()).or_insert_with(find))
    }

    /// That of the file, and those of the conftest files around it from the nearest on.
    fn offers_to(&self, lookup: &Lookup, path: &TreePath) -> Vec<Rc<Offer>> {
        let conftests = paths::ancestors(path).map(|folder| TreePath::from(paths::join(folder, CONFTEST)));
        let files =
            [path.clone()].into_iter().chain(conftests.filter(|it| it != path && lookup.side.has_file(it)));
        files.map(|path| self.offer_of(lookup, &path)).collect()
    }

    /// What runs for a test or a fixture.
    pub fn set_up_of(&self, lookup: &Lookup, item: &ItemRef) -> Meaning {
        let (path, inherited) = (&item.file.path, inherited_tests(lookup, item));
        let may_be_one = || {
            item.kind == Kind::Function && !is_fixture(item) && self.selection(lookup, path).has_other_names
        };
        let is_a_test =
            is_collected(lookup, path) && (is_test(item) || !inherited.is_empty() || may_be_one());
        let is_in_sight_of_tests = is_collected(lookup, path) || paths::name(path) == CONFTEST;
        let is_set_up = is_a_test || (is_fixture(item) && is_in_sight_of_tests);
        if !is_set_up {
            return Vec::new();
        }
        let classes = item.file.lineage(item.id).skip(1).map(|id| self.offer_of_class(&item.file.item(id)));
        let offers: Vec<Rc<Offer>> = classes.chain(self.offers_to(lookup, path)).collect();
        let nearest = |name: &String| {
            let mut offered = offers.iter().filter_map(|offer| offer.fixtures.get(name));
            offered.find(|fixture| fixture.iter().all(|binding| binding.item() != Some(item))).cloned()
        };
        let (mut meaning, selection) = (Meaning::new(), self.selection(lookup, path));
        let mut pending = [item].into_iter().chain(&inherited).flat_map(requests).collect_vec();
        if asks_by_a_computed_name(item) {
            pending.extend(offers.iter().flat_map(|offer| offer.fixtures.keys().cloned()).sorted());
        }
        if is_a_test && !item.is_plain_container {
            meaning.extend(offers.iter().flat_map(|offer| offer.automatic.clone()));
            pending.extend(meaning.iter().filter_map(Binding::item).flat_map(requests));
            pending.extend(selection.fixtures.iter().cloned());
            let own =
                |name: &String| lookup.global(std::slice::from_ref(name), usize::MAX, Query::by(&item.file));
            meaning.extend(
                selection.module_names.iter().flat_map(own).filter(|binding| binding.item().is_some()),
            );
        }
        // What a fixture asks for is sought from the test, too.
        let mut seen = FxHashSet::default();
        while let Some(name) = pending.pop() {
            for binding in seen.insert(name.clone()).then(|| nearest(&name)).into_iter().flatten().flatten() {
                pending.extend(binding.item().filter(|_| is_a_test).into_iter().flat_map(requests));
                // Each file that imports a fixture has a value of its own, however wide its scope.
                let is_shared = binding.item().is_some_and(|fixture| setting(fixture, "scope").is_some());
                let importer = binding
                    .route
                    .first()
                    .filter(|import| is_shared && paths::name(&import.file.path) != CONFTEST);
                meaning.extend(importer.map(|import| {
                    Binding::to(Resolution::place(&import.file.path), std::slice::from_ref(&name))
                }));
                meaning.push(binding);
            }
        }
        if is_a_test && !item.is_plain_container {
            let class = item.container().unwrap_or_else(|| item.clone());
            let bases = if class.kind == Kind::Class { bases_of(lookup, &class) } else { Vec::new() };
            let readers = meaning.iter().filter_map(Binding::item).chain(&bases).chain([item]);
            let facts =
                readers.filter_map(|reader| place_read_by(reader, item)).chain(order_of_fixtures(&offers));
            meaning.extend(facts.map(|fact| Binding::within_reach(fact, true)).collect_vec());
        }
        meaning
    }

    fn selection(&self, lookup: &Lookup, path: &TreePath) -> Rc<Selection> {
        let mut known = self.selections.borrow_mut();
        Rc::clone(known.entry(path.clone()).or_insert_with(|| Rc::new(lookup.modules.selection(path))))
    }

    /// A runner takes each test that a file has, defined or imported.
    pub fn imported_tests(lookup: &Lookup, file: &Rc<File>) -> Vec<(usize, PythonFact)> {
        let imports =
            file.all_imports().filter(|import| !import.is_local && is_collected(lookup, &file.path));
        let is_one = |import: &ImportRef| {
            let meaning = lookup.global(std::slice::from_ref(&import.name), usize::MAX, Query::by(file));
            meaning.iter().filter_map(Binding::item).any(runs_tests)
        };
        let named =
            imports.filter(|import| import.name.starts_with("test") || import.name.starts_with("Test"));
        named
            .filter(is_one)
            .map(|import| (import.span.start, PythonFact::ImportedTest(import.name.clone())))
            .collect()
    }

    /// The runners that find a test when they are given no file. It needs the one that the project uses.
    pub fn finders_of(lookup: &Lookup, item: &ItemRef) -> Meaning {
        let (modules, path) = (&lookup.modules, &item.file.path);
        if !is_sought(item) && (item.parent.is_some() || inherited_tests(lookup, item).is_empty()) {
            return Vec::new();
        }
        let (by_pytest, by_unittest) = (modules.is_found_by_pytest(path), modules.is_found_by_unittest(path));
        let is_a_case =
            item.kind == Kind::Class || item.container().is_some_and(|class| !class.is_plain_container);
        let needs_pytest = !is_a_case || (by_pytest && modules.uses_pytest(path));
        let runners = [("pytest", by_pytest, needs_pytest), ("unittest", by_unittest, !needs_pytest)];
        let finders = runners.into_iter().filter(|(_, finds_it, _)| *finds_it);
        finders
            .map(|(name, _, is_needed)| Binding::within_reach(PythonFact::FoundBy(name), is_needed))
            .collect()
    }

    /// From the outermost in. A file that may also be run without pytest has none.
    pub fn conftests_before(lookup: &Lookup, path: &str) -> Vec<TreePath> {
        static OWN_TEST: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?m-u)^((async )?def test|class Test\w*(\(object\))?:)"));
        static DERIVED: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?m-u)^class \w*Test\w*\([^o]|TestCase|__main__"));
        let is_only_pytests = paths::stem(path).contains("test")
            && lookup.modules.is_found_by_pytest(path)
            && lookup
                .side
                .bytes(path)
                .is_some_and(|code| OWN_TEST.is_match(&code) && !DERIVED.is_match(&code));
        let mut projects = lookup.modules.layout().projects_around(path);
        let top = projects
            .find(|project| project.collection.is_configured)
            .map_or(0, |project| project.folder.len());
        let folders = paths::ancestors(path).take_while(|folder| is_only_pytests && folder.len() >= top);
        let mut found: Vec<TreePath> = folders.map(|folder| paths::join(folder, CONFTEST).into()).collect();
        found.retain(|conftest| lookup.side.has_file(conftest));
        found.reverse();
        found
    }

    /// Whether the file ends by running its own tests.
    pub fn runner_of(item: &ItemRef) -> Option<Binding> {
        let mut last_items = item.file.items.iter().rev().take(8);
        let has_one =
            last_items.any(|last| last.activity == Activity::Starts && last.copying == Copying::PerFile);
        (has_one && is_sought(item)).then(|| Binding::within_reach(PythonFact::OwnRunner, true))
    }

    /// How a runner finds a test, and which untouched tests a fixture or a hook serves.
    pub fn conditions(&self, lookup: &Lookup, item: &ItemRef) -> Vec<PythonFact> {
        let (path, habits) = (&item.file.path, &lookup.modules.habits);
        if is_test(item) || item.parent.is_some() {
            let class = item.container().filter(|_| item.role == Role::Standalone && is_test(item));
            let extended = class.filter(|class| habits.names_a_test_class(class.word()));
            let collected = (is_sought(item) && is_collected(lookup, path)).then_some(PythonFact::Collected);
            let is_picked = is_test(item) && !item.is_plain_container && is_collected(lookup, path);
            let filters = is_picked.then(|| self.selection(lookup, path).filters.clone());
            let filters = filters.into_iter().flatten().map(PythonFact::PickedBy);
            return extended
                .map(|it| PythonFact::InNamedClass(it.word().to_owned()))
                .into_iter()
                .chain(collected)
                .chain(filters)
                .collect();
        }
        if !is_fixture(item) && !is_plugin_hook(item.word()) {
            return Vec::new();
        }
        let listing = || lookup.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        let conftests = self
            .conftests
            .get_or_init(|| listing().filter(|path| paths::name(path) == CONFTEST).cloned().collect());
        let is_it = |binding: &Binding| binding.item() == Some(item);
        let mut facts = Vec::new();
        for conftest in conftests {
            let offer = self.offer_of(lookup, conftest);
            let name =
                offer.fixtures.iter().find(|(_, meaning)| meaning.iter().any(is_it)).map(|(name, _)| name);
            let is_automatic = offer.automatic.iter().any(is_it)
                || name.is_some_and(|name| self.selection(lookup, conftest).fixtures.contains(name));
            let asks = |user: &str| {
                let is_overridden = |name: &str| lookup.side.spells(user, &format!("def {name}"));
                is_automatic
                    || name.is_some_and(|name| lookup.side.spells(user, name) && !is_overridden(name))
            };
            if is_automatic || name.is_some() {
                let is_untouched_code =
                    |user: &&TreePath| user.ends_with(".py") && !lookup.modules.is_changed(user);
                let below = listing().filter(|user| paths::is_under(user, paths::folder(conftest)));
                let users: Vec<&TreePath> =
                    below.filter(is_untouched_code).filter(|user| asks(user)).collect();
                facts.extend(
                    users.iter().min().map(|first| PythonFact::Serves(first.to_string(), users.len())),
                );
                facts.extend(is_plugin_hook(item.word()).then_some(PythonFact::Plugin));
                let inner = conftests
                    .iter()
                    .filter(|it| is_automatic && paths::is_under(it, paths::folder(conftest)));
                facts.extend(inner.filter_map(|it| order_of_fixtures(&self.offers_to(lookup, it))).unique());
            }
        }
        facts.extend(self.is_plugin(lookup, path).then_some(PythonFact::Plugin));
        facts
    }

    fn is_plugin(&self, lookup: &Lookup, path: &str) -> bool {
        let (side, name) = (lookup.side, lookup.modules.layout().name_of(path));
        let lists_it =
            |list: &str, key: &str| side.has_file(list) && side.spells(list, key) && side.spells(list, &name);
        let manifests = ["pyproject.toml", "setup.cfg", "setup.py"];
        self.conftests.get().into_iter().flatten().any(|conftest| lists_it(conftest, "pytest_plugins"))
            || paths::ancestors(path).any(|folder| {
                manifests.iter().any(|manifest| lists_it(&paths::join(folder, manifest), "pytest11"))
            })
    }
}
