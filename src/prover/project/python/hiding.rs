//! Modules that stand in the way of others of their name.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::layout::{Module, first_name};
use super::modules::{Found, Modules, is_standard};
use super::settings::normalised;
use crate::prover::model::facts::PythonFact;
use crate::prover::paths;
use crate::prover::words::is_among;
use crate::text;

/// Modules that come with other packages, or under another name, so that no manifest need spell them.
const WIDESPREAD: &str = "OpenSSL PIL _pytest aiohttp annotated_types anyio asgiref attr attrs babel bcrypt blinker \
    boto3 botocore bs4 cachetools certifi cffi chardet charset_normalizer click cloudpickle colorama coverage \
    cryptography cv2 cycler dateutil decorator dill distro django dns docutils dotenv exceptiongroup fastapi \
    filelock flask fsspec git google greenlet grpc h11 h2 httpcore httpx huggingface_hub idna importlib_metadata \
    iniconfig itsdangerous jinja2 jmespath joblib jsonschema jwt lxml markdown markupsafe matplotlib mock mpmath \
    msgpack multidict networkx numpy packaging pandas pip pkg_resources platformdirs pluggy psutil py pyarrow \
    pyasn1 pycparser pydantic pygments pyparsing pytest pytz redis referencing regex requests rich rsa \
    safetensors scipy serial setuptools simplejson six sklearn sniffio socks sqlalchemy sqlparse starlette sympy \
    tabulate tenacity tokenizers toml tomli torch tornado tqdm transformers typing_extensions tzdata urllib3 \
    uvicorn wcwidth websocket websockets werkzeug wheel wrapt yaml yarl zipp zmq";

/// They also list what the dependencies depend on.
const LOCKS: [&str; 5] = ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock"];

fn lists_a_package(lock: &[u8], module: &str) -> bool {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?m-u)^name = "([\w.-]+)"|^ {8}"([\w.-]+)": \{"#));
    text::captured(&PACKAGE, lock).any(|package| normalised(&package) == normalised(module))
}

impl Modules<'_> {
    /// Widens what a search found, if another folder may come first on the search path and has the name too.
    pub(super) fn among_rivals(&self, importer: &str, dotted: &str, found: Found) -> Found {
        let (layout, first) = (self.layout(), first_name(dotted));
        let (Found::Module(module, assumption), roots @ [_, _, ..]) = (&found, self.holders(first)) else {
            return found;
        };
        let is_open = |root: &str| layout.package_root(&paths::join(root, first)).is_none();
        let is_a_guess = matches!(assumption, Some(PythonFact::OnSearchPath(_)));
        let (mut candidates, mut context, mut own_root) = (vec![module.clone()], Vec::new(), None);
        for root in roots {
            match layout.descend(root, dotted) {
                Some(same) if same.path() == module.path() => own_root = Some(root),
                Some(rival)
                    if rival.file.as_deref().is_some_and(|file| file != importer)
                        && ((is_a_guess && is_open(root)) || self.habits.may_prefer(root, importer)) =>
                {
                    candidates.push(rival);
                    context.push(root.as_str());
                }
                _ => {}
            }
        }
        if !context.is_empty() {
            context.extend(own_root.map(String::as_str));
            context.sort_unstable();
            return Found::Unknown { candidates, context: context.join("\n") };
        }
        // A namespace package loses to a module of its name, wherever on the path that is.
        let is_namespace = |name: &&str| {
            own_root.and_then(|root| layout.descend(root, name)).is_some_and(|own| own.file.is_none())
        };
        let outer = dotted.match_indices('.').filter_map(|(dot, _)| dotted.get(..dot));
        let hider = outer.chain([dotted]).filter(is_namespace).find_map(|name| {
            let rivals =
                roots.iter().filter(|root| is_open(root)).filter_map(|root| layout.descend(root, name));
            rivals.filter_map(|rival: Module| rival.file).find(|file| self.trust.changed.contains(file))
        });
        match hider {
            Some(hider) => Found::Module(module.clone(), Some(PythonFact::OffSearchPath(hider.to_string()))),
            None => found,
        }
    }

    /// The standard or installed module that the file at `path` stands in the way of.
    pub fn hidden_by(&self, path: &str) -> Option<PythonFact> {
        let layout = self.layout();
        let module = path.strip_suffix("/__init__.py").or(path.strip_suffix(".py"))?;
        let (root, name) = (paths::folder(module), paths::name(module));
        let is_installed = || {
            let is_widespread = is_among(WIDESPREAD, name);
            let is_locked = |folder: &str| {
                let mut locks = LOCKS.iter().filter_map(|lock| layout.side.bytes(&paths::join(folder, lock)));
                locks.any(|lock| lists_a_package(&lock, name))
            };
            (layout.projects_around(path))
                .any(|project| is_widespread || project.depends_on(name) || is_locked(&project.folder))
                && layout.projects_around(path).all(|project| project.name != name)
        };
        let fact = match is_standard(name) {
            true => PythonFact::HidesStandardModule(name.to_owned()),
            false => is_installed().then(|| PythonFact::HidesDependency(name.to_owned()))?,
        };
        let has_a_main_guard = |path: &str| {
            let code = layout.side.bytes(path).unwrap_or_default();
            let is_one = |line: &[u8]| line.starts_with(b"if") && line.contains_str("__main__");
            code.starts_with(b"#!") || code.lines().any(is_one)
        };
        // A script has its own folder on the path, even inside a package.
        let is_a_script_that_imports_it = |sibling: &String| {
            let summary =
                layout.side.summary(sibling).filter(|_| sibling != path && has_a_main_guard(sibling));
            summary.is_some_and(|summary| summary.loads.iter().any(|load| first_name(&load.source) == name))
        };
        let is_on_the_path = root.is_empty() || !(layout.is_package(root) || self.trust.is_namespace(root));
        (is_on_the_path || layout.side.files_in(root, ".py").iter().any(is_a_script_that_imports_it))
            .then_some(fact)
    }
}
