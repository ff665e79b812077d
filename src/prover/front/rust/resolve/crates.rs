//! The other crates that a crate can name.

use std::rc::Rc;

use itertools::Itertools;

use super::found::{Certainty, Found, has_fact, is_conditional};
use super::modules::SiteId;
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{ItemRef, Kind, Mention, Name, Namespace, Resolution, Unknown};
use crate::prover::project::cargo::{Dependency, Package, Purpose, Source, TargetKind, crate_name};

impl Program<'_> {
    pub fn is_without_std(&self, site: SiteId) -> bool {
        has_fact(&self.contents(self.site(site).root).directives, &RustFact::NoStd)
    }

    /// Whether a manifest lists every crate that code there can name.
    pub fn has_known_dependencies(&self, site: SiteId) -> bool {
        let of_crate = &self.site(site).of_crate;
        !of_crate.is_stray && of_crate.package.as_ref().is_some_and(|package| package.unreadable.is_none())
    }

    /// A crate that no manifest lists by this name. A library from outside need not be named after its package,
    /// so it may be one of those, unless the tree has a library of that name or one that cannot be seen.
    pub fn unlisted_crate(&self, site: SiteId, word: &str) -> Found {
        let package = self.site(site).of_crate.package.as_ref().filter(|package| {
            let is_outside = |dependency: &Dependency| matches!(dependency.source, Source::Outside(_));
            let is_seen = |it: &Dependency| {
                is_outside(it) || self.package_of(it).is_some_and(|its| its.unreadable.is_none())
            };
            self.has_known_dependencies(site)
                && package.dependencies.iter().any(is_outside)
                && package.dependencies.iter().all(is_seen)
                && !self.tree().library_names.contains(word)
        });
        let Some(package) = package else { return self.unknown_crate(site, word) };
        let assumption = RustFact::LibraryName { name: word.to_owned(), package: package.name.clone() };
        Found::new(Resolution::Dependency(word.to_owned())).assuming(Some(assumption))
    }

    pub fn unknown_crate(&self, site: SiteId, word: &str) -> Found {
        let site = self.site(site);
        let package = site.of_crate.package.as_ref().map(|package| package.folder.clone());
        let context = package.unwrap_or_else(|| self.site(site.root).file.to_string());
        Found::new(Resolution::Unknown(Unknown::Import { specifier: word.to_owned(), context }))
    }

    /// The `extern crate` items at the root.
    pub fn extern_crates(&self, site: SiteId) -> Rc<Vec<ItemRef>> {
        let root = self.site(site).root;
        let items = || self.site(root).parts.iter().flat_map(|part| self.items_in(*part));
        self.known
            .extern_crates
            .get(root, || Rc::new(items().filter(|item| item.kind == Kind::Alias).collect()))
    }

    /// What an `extern crate` item in `site` binds.
    pub fn linked_by(&self, item: &ItemRef, site: SiteId) -> Vec<Found> {
        let named = item.references.iter().find(|used| used.mention == Mention::Required);
        match named.map_or("", |used| used.first()) {
            "self" => vec![self.as_module(self.site(site).root)],
            word if library::is_standard_crate(word) || matches!(word, "proc_macro" | "test") => {
                let assumption =
                    is_conditional(&item.conditions).then(|| RustFact::ExternCrate(word.to_owned()));
                vec![Found::new(Resolution::Dependency(word.to_owned())).assuming(assumption)]
            }
            word => Some(self.dependency(site, word))
                .filter(|found| !found.is_empty())
                .unwrap_or(vec![self.unlisted_crate(site, word)]),
        }
    }

    /// What `word` means in any module of the crate that does not bind it. Empty if it is no crate.
    pub fn extern_prelude(&self, site: SiteId, word: &str) -> Vec<Found> {
        let outside = || Found::new(Resolution::Dependency(word.to_owned()));
        let is_proc_macro =
            self.site(site).of_crate.target.as_ref().is_none_or(|target| target.is_proc_macro);
        if word == "core"
            || (word == "std" && !self.is_without_std(site))
            || (word == "proc_macro" && is_proc_macro)
        {
            return vec![outside()];
        }
        let declared = self.extern_crates(site);
        let found = declared
            .iter()
            .filter(|item| item.has_word(word))
            .flat_map(|item| self.linked_by(item, site))
            .collect_vec();
        match found.is_empty() {
            false => found,
            true if library::is_standard_crate(word) => {
                vec![outside().assuming(Some(RustFact::ExternCrate(word.to_owned())))]
            }
            true => self.dependency(site, word),
        }
    }

    /// The crate that Cargo passes under this name, from the manifest alone.
    pub fn dependency(&self, site: SiteId, word: &str) -> Vec<Found> {
        let root = self.site(site).root;
        let of_crate = &self.site(root).of_crate;
        let Some(package) = &of_crate.package else { return Vec::new() };
        let kind = of_crate.kind();
        self.known.dependencies.get((root, word.to_owned()), || {
            let has_its_library = !matches!(kind, Some(TargetKind::Library | TargetKind::BuildScript));
            if has_its_library && package.library().is_some_and(|library| library.name == word) {
                return self
                    .tree()
                    .library_of(&package.folder)
                    .map(|library| self.as_module(library))
                    .into_iter()
                    .collect();
            }
            let is_passed = |dependency: &&Dependency| {
                kind.is_none_or(|kind| {
                    (kind == TargetKind::BuildScript) == (dependency.purpose == Purpose::Build)
                }) && self.name_of(dependency) == word
            };
            let named =
                package.dependencies.iter().filter(is_passed).sorted_by_key(|it| it.purpose).collect_vec();
            let is_only_for_tests = |dependency: &Dependency| {
                dependency.purpose == Purpose::Development
                    && matches!(kind, Some(TargetKind::Library | TargetKind::Binary))
            };
            let assumption = if named.iter().all(|it| is_only_for_tests(it)) {
                Some(RustFact::DevDependency(word.to_owned()))
            } else {
                let is_sure =
                    named.iter().any(|it| !is_only_for_tests(it) && !it.is_optional && it.platform.is_none());
                (!is_sure).then(|| RustFact::ConditionalDependency(word.to_owned()))
            };
            named
                .into_iter()
                .map(|dependency| self.crate_of(root, dependency).assuming(assumption.clone()))
                .collect()
        })
    }

    /// What another crate gets by these names from a module. Empty if nothing is there.
    pub fn seen_from_outside(&self, module: SiteId, names: &[String]) -> Vec<Found> {
        let mut open = vec![self.as_module(module)];
        for word in names {
            let step = |outer: Found| match outer.module() {
                Some(module) => [Namespace::Type, Namespace::Value, Namespace::Macro]
                    .map(|namespace| self.lookup(module, &Name::new(word, namespace), None))
                    .concat(),
                None => vec![outer],
            };
            open = open
                .into_iter()
                .flat_map(step)
                .filter(|it| it.certainty < Certainty::AnyCall)
                .take(16)
                .collect();
        }
        open
    }

    pub fn library_called(&self, word: &str) -> Option<SiteId> {
        let mut packages =
            self.tree().project.packages.values().filter(|_| self.tree().library_names.contains(word));
        self.tree().library_of(&packages.find(|it| it.library().is_some_and(|own| own.name == word))?.folder)
    }

    fn package_of(&self, dependency: &Dependency) -> Option<&Rc<Package>> {
        let Source::Folder(folder) = &dependency.source else { return None };
        self.tree().project.packages.get(folder)
    }

    /// A library goes by its own name, unless the manifest renames it.
    fn name_of(&self, dependency: &Dependency) -> String {
        let own = self
            .package_of(dependency)
            .filter(|package| package.unreadable.is_none() && dependency.package.is_none());
        own.and_then(|package| package.library())
            .map_or_else(|| crate_name(&dependency.key), |library| library.name.clone())
    }

    fn crate_of(&self, user: SiteId, dependency: &Dependency) -> Found {
        let name = dependency.package_name();
        let Source::Outside(version) = &dependency.source else {
            let package = self.package_of(dependency).filter(|package| package.unreadable.is_none());
            let library = package.and_then(|package| self.tree().library_of(&package.folder));
            return library
                .map_or_else(|| self.unknown_crate(user, &crate_name(name)), |root| self.as_module(root));
        };
        // Two versions of a package are two crates, and so are two choices of its features.
        let mut all = self.tree().project.packages.values().flat_map(|package| &package.dependencies);
        let has_a_rival = all.any(|other| {
            other.package_name() == name
                && (&other.source, &other.features) != (&dependency.source, &dependency.features)
        });
        let name = crate_name(name);
        Found::new(Resolution::Dependency(if has_a_rival {
            format!("{name} ({version} with {})", dependency.features.iter().join(", "))
        } else {
            name
        }))
    }
}
