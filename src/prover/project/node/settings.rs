//! The compiler options of a `tsconfig.json` or `jsconfig.json`, with those that it extends.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use oxc_resolver::{ResolveError, ResolverImpl, TsConfig};
use serde_json::Value;

use super::disk::unmounted;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// Which system of modules Node takes a file to be in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Module,
    CommonJs,
    /// Its syntax decides, or a compiler or bundler does.
    Unstated,
}

#[derive(Default)]
pub struct Settings {
    pub config: Option<Arc<TsConfig>>,
    pub unreadable: Option<(TreePath, String)>,
    /// Each file with its folder. The first that has an option decides.
    layers: Vec<(String, Value)>,
}

fn failure(error: &ResolveError) -> Option<(TreePath, String)> {
    match error {
        ResolveError::TsconfigLoadFailed { source, .. } => failure(source),
        ResolveError::Json(error) => Some((unmounted(&error.path)?.into(), error.message.clone())),
        _ => None,
    }
}

/// The configuration, then those that it extends, from the strongest to the weakest.
fn lineage<'a>(resolver: &ResolverImpl, path: &'a Path, all: &'a TsConfig, found: &mut Vec<&'a Path>) {
    if found.contains(&path) {
        return;
    }
    found.push(path);
    let bases = |path: &Path| {
        resolver.resolve_tsconfig(path).map(|own| own.extended_paths().to_vec()).unwrap_or_default()
    };
    let (mut direct, mut inherited) = (Vec::new(), Vec::new());
    for base in bases(path) {
        if !inherited.contains(&base) {
            inherited.extend(bases(&base));
            direct.extend(all.extended_paths().iter().find(|known| **known == base));
        }
    }
    direct.into_iter().rev().for_each(|base| lineage(resolver, base, all, found));
}

impl Settings {
    pub fn new(side: &Snapshot, resolver: &ResolverImpl, config: Arc<TsConfig>) -> Self {
        let mut files = Vec::new();
        lineage(resolver, config.path(), &config, &mut files);
        let layer = |path: &str| {
            let text = side.bytes(path)?;
            let text = text.to_str_lossy();
            let json =
                jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default());
            Some((paths::folder(path).to_owned(), json.ok()?))
        };
        let layers = files.into_iter().filter_map(unmounted).filter_map(layer).collect();
        // A base that is not in the tree is installed or generated, and any alias of its own is unknown.
        let unreadable = config.diagnostics().iter().find_map(|diagnostic| failure(&diagnostic.error));
        Self { config: Some(config), unreadable, layers }
    }

    pub fn failed(near: &str, error: &ResolveError) -> Self {
        let unreadable =
            failure(error).unwrap_or_else(|| (near.into(), "its tsconfig.json is not valid".to_owned()));
        Self { unreadable: Some(unreadable), ..Self::default() }
    }

    pub fn path(&self) -> Option<&str> {
        unmounted(self.config.as_ref()?.path())
    }

    fn value(&self, name: &str) -> Option<(&str, &Value)> {
        let mut layers = self.layers.iter();
        let found = layers
            .find_map(|(folder, json)| Some((folder.as_str(), json.get("compilerOptions")?.get(name)?)));
        found.filter(|(_, value)| !value.is_null())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.value(name)?.1.as_str()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.value(name)?.1.as_bool()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    /// In lower case, as the compiler reads it.
    pub fn keyword(&self, name: &str) -> String {
        self.text(name).unwrap_or_default().to_lowercase()
    }

    pub fn folder(&self, name: &str) -> Option<String> {
        let (folder, value) = self.value(name)?;
        match value.as_str()?.strip_prefix("${configDir}") {
            Some(rest) => paths::follow(paths::folder(self.path()?), rest),
            None => paths::follow(folder, value.as_str()?),
        }
    }

    /// Whether the compiler takes a file's format, and the rules for its specifiers, from Node.
    pub fn follows_node(&self) -> bool {
        let is_node =
            |name: &str| matches!(&*self.keyword(name), "node16" | "node18" | "node20" | "nodenext");
        let extends_a_preset = |(_, json): &(String, Value)| {
            json.get("extends").is_some_and(|bases| bases.to_string().contains("@tsconfig/node"))
        };
        is_node("module")
            || is_node("moduleResolution")
            || (self.value("module").is_none() && self.layers.iter().any(extends_a_preset))
    }

    /// Whether the compiler makes a file's exports the members of an object.
    pub fn emits_commonjs(&self, format: Format) -> bool {
        self.keyword("module") == "commonjs" || (self.follows_node() && format != Format::Module)
    }

    /// Whether a class's field is defined, and so hides an inherited setter, or is only assigned.
    pub fn defines_fields(&self) -> bool {
        let target = self.keyword("target");
        let year = target.trim_start_matches("es").parse::<u32>();
        self.flag("useDefineForClassFields")
            .unwrap_or(target == "esnext" || year.is_ok_and(|year| year >= 2022))
    }

    /// Whether it names only the files to start from, and leaves the rest to be found by imports.
    pub fn lists_only_roots(&self) -> bool {
        let list = |name: &str| self.layers.iter().find_map(|(_, json)| json.get(name)?.as_array());
        let is_a_file = |entry: &Value| {
            entry.as_str().is_some_and(|path| !path.contains('*') && paths::has_ending(path, &["ts", "tsx"]))
        };
        list("include").map_or(list("files").is_some(), |entries| entries.iter().all(is_a_file))
    }

    /// Whether an import that takes only types still loads its module.
    pub fn keeps_imports(&self) -> bool {
        self.is_on("verbatimModuleSyntax")
            || self.is_on("preserveValueImports")
            || matches!(&*self.keyword("importsNotUsedAsValues"), "preserve" | "error")
    }

    /// Whether a pattern of `paths` claims the specifier. A lone `*` claims nothing.
    pub fn has_alias_for(&self, specifier: &str) -> bool {
        let mut patterns =
            self.config.iter().flat_map(|config| &config.compiler_options.paths).flat_map(|map| map.keys());
        patterns.any(|pattern| match pattern.split_once('*') {
            Some((start, end)) => {
                !start.is_empty() && specifier.starts_with(start) && specifier.ends_with(end)
            }
            None => pattern == specifier,
        })
    }
}
