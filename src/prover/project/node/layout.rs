//! The packages of a tree and the settings of each file, with the resolvers that are asked about them.

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use oxc_resolver::{ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use rustc_hash::FxHashMap;

use super::disk::{Disk, mounted};
use super::packages::Packages;
use super::rules::Rules;
use super::settings::{Format, Settings};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

#[derive(Clone)]
pub enum Found {
    /// There are several where tools differ, as the compiler reads a `.d.ts` and Node the `.js` beside it.
    Files {
        paths: Vec<TreePath>,
        assumption: Option<JavaScriptFact>,
    },
    Dependency(String),
    Missing(String),
    Unknown {
        specifier: String,
        context: String,
    },
}

type Resolver = ResolverGeneric<Disk>;
/// With the conditions that hold.
pub(super) type Options = (Rules, Vec<String>);
/// The importer's folder and configuration, the rules, and the specifier.
type Question = (String, Option<String>, Rules, String);

pub struct Project<'a> {
    pub(super) side: &'a Snapshot<'a>,
    pub(super) disk: Disk,
    pub(super) packages: Packages,
    /// It holds the cache that the others share.
    pub(super) base: Resolver,
    /// It finds only a configuration that includes the file.
    pub(super) owners: Resolver,
    /// By a package's folder and a dependency's name: whether an alias may stand for that.
    pub(super) replaced: RefCell<FxHashMap<(String, String), bool>>,
    /// The configurations that set aliases, by the folder of their package.
    pub(super) alias_tables: OnceCell<FxHashMap<String, Vec<Arc<[u8]>>>>,
    pub(super) resolvers: RefCell<FxHashMap<Options, Rc<Resolver>>>,
    /// By the folder of the files that they hold for.
    pub(super) jsx_pragmas: RefCell<FxHashMap<String, Rc<[String]>>>,
    settings_by_file: RefCell<FxHashMap<String, Rc<Settings>>>,
    settings_by_config: RefCell<FxHashMap<PathBuf, Rc<Settings>>>,
    pub(super) found: RefCell<FxHashMap<Question, Found>>,
}

impl<'a> Project<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let packages = Packages::read(side);
        let disk = Disk::new(side, packages.link_paths());
        packages.all().for_each(|package| disk.supply(&package.path, package.text.clone()));
        for (path, _) in side.listing().unwrap_or_default() {
            if matches!(paths::stem(path), "tsconfig" | "jsconfig") && path.ends_with(".json") {
                disk.supply(path, side.bytes(path).unwrap_or_default());
            }
        }
        let base = Resolver::new_with_file_system(disk.clone(), Rules::ANY.options(&[]));
        let strict =
            ResolveOptions { tsconfig: Some(TsconfigDiscovery::AutoStrict), ..Rules::ANY.options(&[]) };
        let owners = Resolver::new_with_file_system(disk.clone(), strict);
        let (replaced, resolvers, settings_by_file, settings_by_config, found) = Default::default();
        Self {
            side,
            disk,
            jsx_pragmas: RefCell::default(),
            packages,
            base,
            owners,
            replaced,
            alias_tables: OnceCell::new(),
            resolvers,
            settings_by_file,
            settings_by_config,
            found,
        }
    }

    /// Asks until the resolver has had every file that it wants.
    pub(super) fn settled<T>(&self, mut ask: impl FnMut() -> T) -> T {
        loop {
            let answer = ask();
            if !self.disk.supply_wanted(self.side) {
                return answer;
            }
            self.base.clear_cache();
            self.owners.clear_cache();
        }
    }

    pub fn settings(&self, path: &str) -> Rc<Settings> {
        if let Some(known) = self.settings_by_file.borrow().get(path) {
            return Rc::clone(known);
        }
        let settings = match self.settled(|| self.base.find_tsconfig(mounted(path))) {
            Ok(None) => Rc::default(),
            Ok(Some(config)) => {
                let mut known = self.settings_by_config.borrow_mut();
                let entry = known.entry(config.path().to_owned());
                Rc::clone(entry.or_insert_with(|| Rc::new(Settings::new(self.side, &self.base, config))))
            }
            Err(error) => Rc::new(Settings::failed(path, &error)),
        };
        self.settings_by_file.borrow_mut().insert(path.to_owned(), Rc::clone(&settings));
        settings
    }

    pub fn unreadable_manifest(&self, path: &str) -> Option<(TreePath, String)> {
        let own = self.packages.around(path).next();
        let broken = own.and_then(|package| Some((package.path.clone(), package.unreadable.clone()?)));
        broken.or_else(|| self.settings(path).unreadable.clone())
    }

    pub fn is_optional(&self, path: &str, name: &str) -> bool {
        self.packages.around(path).any(|package| package.does_without(name))
    }

    pub fn format(&self, path: &str) -> Format {
        let by_package = || match self.packages.around(path).next().and_then(|package| package.field("type"))
        {
            Some("module") => Format::Module,
            Some("commonjs") => Format::CommonJs,
            _ => Format::Unstated,
        };
        match paths::extension(path) {
            "mjs" => Format::Module,
            "mts" if self.settings(path).keyword("moduleResolution") != "bundler" => Format::Module,
            "cjs" | "cts" => Format::CommonJs,
            "js" => by_package(),
            "ts" | "tsx" if self.settings(path).follows_node() => by_package(),
            _ => Format::Unstated,
        }
    }
}
