//! What takes names from a module that it loads by itself: pytest, a framework's settings, a tool, a loader.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::lookup::{Lookup, Query};
use super::testing::is_taken_by_a_runner;
use crate::prover::model::{Binding, File, Kind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::commands::may_have_commands;
use crate::prover::project::is_vendored;
use crate::prover::project::texts::is_read_for_its_names;
use crate::prover::resolve::Reach;
use crate::prover::words::{is_among, word_spans};
use crate::text;

/// The name of a file or of its folder, and what Django or a server asks such a module for.
const CONVENTIONS: [(&str, &str); 4] = [
    ("commands", "Command"),
    ("urls", "app_name handler400 handler403 handler404 handler500 urlpatterns"),
    ("asgi", "app application"),
    ("wsgi", "app application"),
];

/// A module that some text gives to a framework.
#[derive(Clone)]
struct Settings {
    module: String,
    /// Celery's are in lower case, and the others' in capitals.
    may_be_lower_case: bool,
}

#[derive(Default)]
pub struct Askers {
    settings: OnceCell<Vec<(Settings, TreePath)>>,
    loaders: OnceCell<Vec<TreePath>>,
}

fn settings_named_in(text: &[u8]) -> Vec<Settings> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?-u)(SETTINGS_MODULE|CONFIG_MODULE|--settings|config_source|(?:config_)?from_object\(|from_pyfile\()[ "',:=\]]{1,8}([\w./]+)"#,
        )
    });
    let settings = |[sign, name]: [&[u8]; 2]| Settings {
        module: name.to_str_lossy().trim_end_matches(".py").replace('/', "."),
        may_be_lower_case: sign.to_ascii_lowercase().starts_with(b"config_"),
    };
    NAMED.captures_iter(text).map(|found| settings(found.extract().1)).collect()
}

/// Whether a dotted name can be that of the module at `path`, from some folder around it.
fn may_name(dotted: &str, path: &str) -> bool {
    let whole = path.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
    format!(".{whole}").ends_with(&format!(".{dotted}"))
}

impl Askers {
    pub fn of(&self, lookup: &Lookup, file: &Rc<File>, word: &str, reach: Reach) -> Option<String> {
        let (path, meaning) = (&file.path, lookup.global(&[word.to_owned()], usize::MAX, Query::by(file)));
        let items = || meaning.iter().filter_map(Binding::item);
        let is_imported = meaning.iter().any(|it| !it.route.is_empty());
        let is_in_capitals = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
        let is_a_value =
            is_in_capitals || items().any(|it| matches!(it.kind, Kind::Constant | Kind::Variable));
        let as_a_setting = || {
            if is_read_for_its_names(path) && (is_a_value || items().next().is_some()) {
                return Some("the tool that loads it".to_owned());
            }
            let namer = is_a_value.then(|| self.namer_of_settings(lookup, file, is_in_capitals))??;
            Some(format!("the framework that {namer} sets up"))
        };
        // What a file defines itself is judged where it moves.
        let as_an_import = || {
            is_imported.then_some(())?;
            let places = [file.profile.short_name(path), paths::name(paths::folder(path))];
            // The annotations of a model are read with the names of the file that rebuilds it.
            let is_a_model = || {
                items().any(|it| it.kind == Kind::Class)
                    && says!(&file.source, r"(?-u)\.(model_rebuild|update_forward_refs)\(")
            };
            let asker = if items().any(|it| is_taken_by_a_runner(lookup, path, word, it)) {
                "the test runner"
            } else if CONVENTIONS.iter().any(|(place, words)| places.contains(place) && is_among(words, word))
            {
                "a framework"
            } else {
                is_a_model().then_some("pydantic")?
            };
            Some(asker.to_owned())
        };
        let as_a_loss = || as_an_import().or_else(|| self.loader_of(lookup, file, word));
        (!word.starts_with('_'))
            .then(as_a_setting)
            .flatten()
            .or_else(|| (reach == Reach::Lost).then(as_a_loss)?)
    }

    /// A deployment may pick another module of a `settings` package than the tree names.
    fn namer_of_settings(&self, lookup: &Lookup, file: &File, is_in_capitals: bool) -> Option<TreePath> {
        let find = || {
            let found =
                lookup.side.scan(|path| may_have_commands(path) && !is_vendored(path), settings_named_in);
            found.iter().flat_map(|(path, all)| all.iter().map(|it| (it.clone(), (*path).clone()))).collect()
        };
        let is_its_neighbour = |dotted: &str| {
            let (package, _) = dotted.rsplit_once('.').unwrap_or_default();
            package.ends_with("settings") && may_name(package, paths::folder(&file.path))
        };
        let is_it = |(own, _): &&(Settings, TreePath)| {
            (is_in_capitals || own.may_be_lower_case)
                && (may_name(&own.module, &file.path) || is_its_neighbour(&own.module))
        };
        self.settings.get_or_init(find).iter().find(is_it).map(|(_, namer)| namer.clone())
    }

    /// Code that imports by a computed name, has the module's name in a string, and asks something for `word`.
    fn loader_of(&self, lookup: &Lookup, file: &File, word: &str) -> Option<String> {
        static STRING: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r#"(?-u)["']([\w.]+)["']"#));
        let find = || {
            let computes_one =
                |code: &[u8]| says!(code, r#"(?-u)\b(import_module|__import__)\(\s*([^"'\s]|"[^"]*" *[+%])"#);
            let is_own = |path: &str| path.ends_with(".py") && !is_vendored(path);
            lookup.side.files_where(is_own, computes_one).into_iter().cloned().collect()
        };
        let asks = |path: &&TreePath| {
            let code = lookup.side.bytes(path).unwrap_or_default();
            **path != file.path
                && word_spans(&code, word)
                    .any(|at| code.get(..at.start).is_some_and(|it| it.ends_with_str(".")))
                && text::captured(&STRING, &code).any(|string| may_name(&string, &file.path))
        };
        Some(format!("the loader in {}", self.loaders.get_or_init(find).iter().find(asks)?))
    }
}
