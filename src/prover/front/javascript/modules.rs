//! Which file a specifier means: relative paths, `tsconfig.json` paths, and workspace packages.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

const ENDINGS: [&str; 9] = [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".json"];
/// Real chains of `extends` are one or two long.
const MOST_EXTENDS: usize = 8;

#[derive(Clone)]
pub enum Found {
    File(TreePath),
    Missing(String),
    External,
}

pub struct Modules<'a> {
    side: &'a Snapshot<'a>,
    settings: RefCell<FxHashMap<String, Value>>,
    found: RefCell<FxHashMap<(String, bool, String), Found>>,
    /// By folder and name.
    options: RefCell<FxHashMap<(String, &'static str), String>>,
    native: RefCell<FxHashMap<String, bool>>,
    /// Each workspace package's name and folder.
    packages: OnceCell<Vec<(String, String)>>,
}

impl<'a> Modules<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let (settings, found, options, native, packages) = Default::default();
        Self { side, settings, found, options, native, packages }
    }

    /// One value from a JSON file, which may have comments.
    fn setting(&self, path: &str, pointer: &str) -> Option<Value> {
        let parse = || {
            let text = String::from_utf8_lossy(&self.side.bytes(path)?).into_owned();
            jsonc_parser::parse_to_serde_value(&text, &jsonc_parser::ParseOptions::default()).ok()
        };
        self.settings
            .borrow_mut()
            .entry(path.to_owned())
            .or_insert_with(|| parse().unwrap_or_default())
            .pointer(pointer)
            .cloned()
    }

    fn text_setting(&self, path: &str, pointer: &str) -> Option<String> {
        Some(self.setting(path, pointer)?.as_str()?.to_owned())
    }

    fn nearest(&self, from: &str, names: &[&str]) -> Option<String> {
        paths::ancestors(from)
            .flat_map(|folder| names.iter().map(move |name| paths::join(folder, name)))
            .find(|path| self.side.has_file(path))
    }

    /// Whether Node loads the file as an ES module, where a specifier must be spelled in full.
    pub fn is_native_module(&self, path: &str) -> bool {
        let says_module = || {
            self.nearest(path, &["package.json"])
                .and_then(|manifest| self.text_setting(&manifest, "/type"))
                .is_some_and(|kind| kind == "module")
        };
        let follows_node = || {
            path.ends_with(".js")
                || ["module", "moduleResolution"]
                    .iter()
                    .any(|name| matches!(&*self.option(path, name), "nodenext" | "node16"))
        };
        let find = || {
            path.ends_with(".mjs")
                || (!path.ends_with(".cjs") && !path.ends_with(".cts") && says_module() && follows_node())
        };
        *self.native.borrow_mut().entry(path.to_owned()).or_insert_with(find)
    }

    fn file_at(&self, path: &str) -> Option<TreePath> {
        let compiled =
            [(".js", ".ts"), (".js", ".tsx"), (".jsx", ".tsx"), (".mjs", ".mts"), (".cjs", ".cts")];
        let sources = compiled
            .into_iter()
            .filter_map(|(output, source)| Some(format!("{}{source}", path.strip_suffix(output)?)));
        let completed = ENDINGS
            .iter()
            .map(|ending| format!("{path}{ending}"))
            .chain(ENDINGS.iter().map(|ending| paths::join(path, &format!("index{ending}"))));
        [path.to_owned()]
            .into_iter()
            .chain(sources)
            .chain(completed)
            .find(|file| self.side.has_file(file))
            .map(TreePath::from)
    }

    pub fn find(&self, importer: &str, specifier: &str) -> Found {
        let key = (paths::folder(importer).to_owned(), importer.ends_with(".mjs"), specifier.to_owned());
        if let Some(known) = self.found.borrow().get(&key) {
            return known.clone();
        }
        let found = if specifier.starts_with('.') {
            let path =
                paths::follow(paths::folder(importer), specifier.split('?').next().unwrap_or_default())
                    .unwrap_or_else(|| format!("{importer}/{specifier}"));
            self.file_at(&path).map_or(Found::Missing(path), Found::File)
        } else {
            self.by_tsconfig(importer, specifier)
                .or_else(|| self.by_alias(importer, specifier))
                .or_else(|| self.in_workspace(specifier))
                .unwrap_or(Found::External)
        };
        self.found.borrow_mut().insert(key, found.clone());
        found
    }

    /// The nearest configuration, those that it extends, and those that it refers to.
    fn configs(&self, importer: &str) -> Vec<String> {
        let named = |config: &str, pointer: &str| {
            let path = paths::follow(paths::folder(config), &self.text_setting(config, pointer)?)?;
            [format!("{path}.json"), path].into_iter().find(|path| self.side.has_file(path))
        };
        let nearest = self.nearest(importer, &["tsconfig.json", "jsconfig.json"]);
        let referred: Vec<String> = (0..MOST_EXTENDS)
            .filter_map(|index| named(nearest.as_ref()?, &format!("/references/{index}/path")))
            .collect();
        std::iter::successors(nearest, |config| named(config, "/extends"))
            .take(MOST_EXTENDS)
            .chain(referred)
            .collect()
    }

    fn by_tsconfig(&self, importer: &str, specifier: &str) -> Option<Found> {
        let configs = self.configs(importer);
        let base = configs.iter().find_map(|config| {
            paths::follow(paths::folder(config), &self.text_setting(config, "/compilerOptions/baseUrl")?)
        });
        let mapped = configs
            .iter()
            .find_map(|config| Some((config, self.setting(config, "/compilerOptions/paths")?)))
            .and_then(|(config, table)| {
                let matches = table.as_object()?.iter().filter_map(|(pattern, targets)| {
                    match pattern.split_once('*') {
                        Some((start, end)) => {
                            Some((start.len(), specifier.strip_prefix(start)?.strip_suffix(end)?, targets))
                        }
                        None => (pattern == specifier).then_some((usize::MAX, "", targets)),
                    }
                });
                let (prefix, rest, targets) = matches.max_by_key(|(length, ..)| *length)?;
                let base = base.as_deref().unwrap_or(paths::folder(config));
                let mut files = targets.as_array()?.iter().filter_map(|target| {
                    self.file_at(&paths::follow(base, &target.as_str()?.replace('*', rest))?)
                });
                files
                    .next()
                    .map(Found::File)
                    .or_else(|| (prefix > 0).then(|| Found::Missing(specifier.to_owned())))
            });
        mapped.or_else(|| self.file_at(&paths::follow(&base?, specifier)?).map(Found::File))
    }

    /// A package's own `imports`, and the aliases for its sources that bundlers are usually given.
    fn by_alias(&self, importer: &str, specifier: &str) -> Option<Found> {
        let manifest = self.nearest(importer, &["package.json"]).unwrap_or_default();
        let at = |relative: &str| self.file_at(&paths::follow(paths::folder(&manifest), relative)?);
        let found = if let Some(rest) = specifier.strip_prefix("@/").or(specifier.strip_prefix("~/")) {
            at(&format!("src/{rest}")).or_else(|| at(rest)).or_else(|| at(&format!("app/{rest}")))
        } else {
            let table = self.setting(&manifest, "/imports").filter(|_| specifier.starts_with('#'))?;
            let target = |(pattern, target): (&String, &Value)| {
                let (start, end) = pattern.split_once('*').unwrap_or((pattern, ""));
                let rest = specifier
                    .strip_prefix(start)?
                    .strip_suffix(end)
                    .filter(|rest| rest.is_empty() || pattern.contains('*'))?;
                Some(target.as_str().or(target["default"].as_str())?.replace('*', rest))
            };
            at(&table.as_object()?.iter().find_map(target)?)
        };
        Some(found.map_or_else(|| Found::Missing(specifier.to_owned()), Found::File))
    }

    /// A compiler option for the file at `path`, in lower case.
    pub fn option(&self, path: &str, name: &'static str) -> String {
        let find = || {
            let pointer = format!("/compilerOptions/{name}");
            let value = self.configs(path).iter().find_map(|config| self.setting(config, &pointer));
            value.map(|value| value.to_string().trim_matches('"').to_lowercase()).unwrap_or_default()
        };
        self.options.borrow_mut().entry((paths::folder(path).to_owned(), name)).or_insert_with(find).clone()
    }

    fn in_workspace(&self, specifier: &str) -> Option<Found> {
        let packages = self.packages.get_or_init(|| {
            let is_ours = |path: &str| {
                paths::name(path) == "package.json"
                    && !path.split('/').any(|part| part == "node_modules" || part.contains("fixture"))
            };
            let manifests = self.side.listing().unwrap_or_default().iter().filter(|(path, _)| is_ours(path));
            manifests
                .filter_map(|(path, _)| {
                    Some((self.text_setting(path, "/name")?, paths::folder(path).to_owned()))
                })
                .collect()
        });
        let within =
            |name: &str| specifier.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let (rest, folder) = packages
            .iter()
            .find_map(|(name, folder)| Some((within(name)?.trim_start_matches('/'), folder)))?;
        let manifest = paths::join(folder, "package.json");
        let entries = ["/exports/.", "/exports", "/module", "/main"]
            .into_iter()
            .filter(|_| rest.is_empty())
            .filter_map(|key| self.text_setting(&manifest, key));
        // An entry that is built from the sources is not in the tree.
        let mut candidates = entries
            .chain([format!("src/{rest}"), rest.to_owned()])
            .filter_map(|relative| self.file_at(&paths::follow(folder, &relative)?));
        candidates.next().map(Found::File)
    }
}
