//! The names that test runners, frameworks and the language look for.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::bases::{Base, Descent};
use crate::prover::front::objects::{ClassRef, Loose, Objects};
use crate::prover::front::python::testing::HOOKS;
use crate::prover::model::{File, ItemRef, Kind, Tie, TokenKind};
use crate::prover::paths;
use crate::prover::project::python::is_among_tests;
use crate::prover::project::texts::Medium;
use crate::prover::tree::Snapshot;
use crate::prover::words::{has_word, is_among, words};
use crate::text;

/// A tool reads these from whichever module it is pointed at.
const MODULE_NAMES: &str = "Command Migration app app_name application branch_labels celery collect_ignore \
    collect_ignore_glob create_app default_app_config depends_on down_revision downgrade handler handler400 handler403 \
    handler404 handler500 lambda_handler load_ipython_extension make_app register revision unregister upgrade urlpatterns";
/// A tool reads all the names of these.
const MODULES: &str = "asgi conanfile conf dodo fabfile gunicorn locustfile noxfile pavement settings sitecustomize \
    tasks wsgi";
const FOLDERS: &str = "migrations settings";
/// The library asks any object for these, and frameworks any class.
const MEMBER_NAMES: &str = "Config Media Meta _asdict _fields _fields_ create_module exec_module fileno find_spec \
    invalidate_caches keys runTest setUp setUpClass tearDown tearDownClass";
const PREFIXES: [&str; 4] = ["pytest_", "_repr_", "_ipython_", "_pytest"];

pub fn is_special(word: &str) -> bool {
    word.starts_with("__") && word.ends_with("__")
}

pub fn is_mangled(word: &str) -> bool {
    word.starts_with("__") && !is_special(word)
}

fn by_runners(word: &str) -> Option<Tie> {
    (is_among(HOOKS, word) || PREFIXES.iter().any(|start| word.starts_with(start)))
        .then(|| Tie::Protocol("a test runner or a shell".to_owned()))
}

pub fn tie_of_member(word: &str) -> Option<Tie> {
    by_runners(word).or_else(|| is_among(MEMBER_NAMES, word).then(|| Tie::Protocol("the library".to_owned())))
}

pub fn tie_of_definition(file: &File, word: &str) -> Option<Tie> {
    let (stem, folder) = (paths::stem(&file.path), paths::name(paths::folder(&file.path)));
    let is_read_whole = is_among(MODULES, stem)
        || is_among(FOLDERS, folder)
        || stem.ends_with("_settings")
        || (["t_", "p_"].iter().any(|start| word.starts_with(start)) && has_word(&file.source, "ply"));
    let is_read = is_among(MODULE_NAMES, word) || (is_read_whole && !word.starts_with('_'));
    by_runners(word).or_else(|| is_read.then(|| Tie::Discovered("a tool that reads this module".to_owned())))
}

/// Whether pytest calls it with the fixtures and values that its parameters name.
pub fn is_called_by_name(file: &File, function: &str) -> bool {
    function.starts_with("pytest_") || (function.starts_with("test") && is_among_tests(&file.path))
}

/// Where a test's own name may be read, to find a snapshot or a file.
pub fn tie_of_test(side: &Snapshot, file: &File) -> Option<Tie> {
    const SIGNS: [&str; 9] = [
        "_testMethodName",
        ".id()",
        "node.name",
        "nodeid",
        "snapshot",
        "_regression",
        "vcr",
        "PYTEST_CURRENT_TEST",
        "image_compare",
    ];
    let own = SIGNS
        .iter()
        .find(|sign| file.source.contains_str(sign))
        .map(|sign| format!("`{sign}` of {}", file.path));
    let opens_by_name = |conftest: &String| {
        side.has_file(conftest)
            && side.bytes(conftest).is_some_and(|code| {
                says!(&code, r"(?-u)node\.(original)?name\b|PYTEST_CURRENT_TEST")
                    && says!(&code, r"(?-u)open\(|read_|load|exists\(")
            })
    };
    let mut conftests = paths::ancestors(&file.path).map(|folder| paths::join(folder, "conftest.py"));
    own.or_else(|| conftests.find(opens_by_name)).map(Tie::Reflected)
}

/// pytest calls the cases of a test after the functions and classes that they are given.
pub fn may_be_in_the_id_of_a_test(objects: &Objects, word: &str) -> bool {
    let is_a_case = |it: &Loose| it.value.word() == word && is_among("fixture param parametrize", &it.taker);
    let files = objects.spelling(word);
    files
        .iter()
        .filter(|file| is_among_tests(&file.path))
        .any(|file| objects.sketch(file).loose.iter().any(is_a_case))
}

/// The strings that a `conftest.py` may look for in the name of a test, and that this one has.
fn hooks_that_pick(objects: &Objects, name: &str) -> Vec<String> {
    let side = objects.spellers.side;
    let listed =
        side.listing().unwrap_or_default().iter().filter(|(path, _)| paths::name(path) == "conftest.py");
    let conftests = listed.filter_map(|(path, _)| side.file(path).ok());
    let reads_names = |item: &ItemRef| says!(item.bytes(), r"(?-u)\.(nodeid|originalname|name|keywords)\b");
    let mut found = Vec::new();
    for item in conftests.flat_map(|file| file.all_items().filter(reads_names).collect_vec()) {
        let strings =
            item.texts(TokenKind::Text).flat_map(words).map(|part| part.to_str_lossy().to_lowercase());
        let picking = strings.filter(|part| part.len() > 2 && name.contains(part));
        found.extend(picking.map(|part| format!("`{part}` in {}", item.file.path)));
    }
    found
}

/// The words of each `pytest -k` and of each hook that are part of a test's name.
pub fn filters_that_pick(objects: &Objects, name: &str) -> Vec<String> {
    static FILTER: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?-u)[\s"']-k(?:["'],)?[\s=]*(?:\\?["']([^"'\n]+)|(\w+))"#));
    let name = name.to_lowercase();
    let mut found = hooks_that_pick(objects, &name);
    let survey = objects.spellers.survey(["pytest", "PYTEST_ADDOPTS"].map(str::to_owned).into());
    for hits in survey.files.iter().filter(|hits| !hits.words.is_empty()) {
        let source = objects.spellers.side.bytes(&hits.path).unwrap_or_default();
        // A test of pytest itself runs tests of its own making.
        if Medium::of(&hits.path, &source) == Medium::Prose
            || hits.profile.is_some() && is_among_tests(&hits.path)
        {
            continue;
        }
        let filters = text::captured(&FILTER, &source).join(" ").to_lowercase();
        let parts = words(filters.as_bytes()).map(|part| part.to_str_lossy());
        let picking = parts.filter(|part| !is_among("and not or", part) && name.contains(&**part));
        found.extend(picking.map(|part| format!("`-k {part}` in {}", hits.path)));
    }
    found
}

/// unittest runs tests in the order of their names, which matters if they have something to share.
pub fn role(objects: &Objects, file: &File, word: &str, kind: Kind, class: Option<&ClassRef>) -> Option<Tie> {
    let is_a_case = |class: &ClassRef| {
        let descent = Descent::of_members(objects, class);
        descent.base(Base::TestCase).or_else(|| descent.base(Base::OtherTestCase)).is_some()
    };
    let has_state = || {
        ["setUpClass", "setUpModule", "global "].iter().any(|sign| file.source.contains_str(sign))
            || file
                .items
                .iter()
                .any(|item| item.is_variable && matches!(item.kind, Kind::Variable | Kind::Field))
    };
    let in_order = |siblings: Vec<&String>| {
        let earlier = siblings.into_iter().filter(|other| other.as_str() < word).count();
        Some(Tie::Discovered(if has_state() {
            format!("unittest as test {}", earlier + 1)
        } else {
            "unittest".to_owned()
        }))
    };
    match class {
        Some(class) if kind == Kind::Class && class.word == word && is_a_case(class) => {
            let sketch = objects.sketch(file);
            in_order(sketch.classes.values().map(|class| &class.word).collect())
        }
        _ if kind == Kind::Class => (word.starts_with("Test") && is_among_tests(&file.path))
            .then(|| Tie::Discovered("pytest".to_owned())),
        _ if !word.starts_with("test") => None,
        Some(class) if is_a_case(class) => {
            in_order(class.members.iter().map(|it| &it.word).filter(|it| it.starts_with("test")).collect())
        }
        // Some settings ask for the underscore.
        _ => {
            (is_among_tests(&file.path) || class.is_some_and(|it| !objects.heirs(it).is_empty())).then(|| {
                Tie::Discovered(format!(
                    "pytest as `{}`",
                    if word.starts_with("test_") { "test_*" } else { "test*" }
                ))
            })
        }
    }
}
