//! What a file can see of the tree, and what it is built under.
//!
//! A type that no manifest puts in a file's sight is still found, under an assumption. Builds have more ways to
//! join code than are read here, and a use that was overlooked could break unseen.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::hash::Hash;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::descriptor::{self, Descriptor};
use super::gradle;
use super::maven::{self, Pom, Reactor};
use super::packages::{Packages, summary};
use super::scanning::{Scan, scans};
use super::units::{ClassPath, Layout, SourceSet, Unit};
use crate::prover::model::facts::JavaFact;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// A file that declares a type, and what must hold for the one who asked to see it.
#[derive(Clone)]
pub struct Sighting {
    pub path: TreePath,
    pub assumption: Option<JavaFact>,
}

/// In the order in which a compiler searches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    SameUnit,
    SameModule,
    ClassPath,
    Unknown,
}

/// What the files that the commit leaves alone import, which their unit must therefore have.
#[derive(Default)]
struct Evidence {
    units: FxHashSet<Rc<Unit>>,
    /// The packages outside the tree.
    outside: FxHashSet<String>,
}

/// A module descriptor, and the unit that it describes.
struct Named {
    path: TreePath,
    unit: Unit,
    descriptor: Option<Descriptor>,
}

type Cache<K, V> = RefCell<FxHashMap<K, Rc<V>>>;

fn cached<K: Hash + Eq + Clone, V>(cache: &Cache<K, V>, key: &K, make: impl FnOnce() -> V) -> Rc<V> {
    let known = cache.borrow().get(key).cloned();
    known.unwrap_or_else(|| {
        let value = Rc::new(make());
        cache.borrow_mut().insert(key.clone(), Rc::clone(&value));
        value
    })
}

pub struct Project<'a> {
    side: &'a Snapshot<'a>,
    changed: Rc<BTreeSet<TreePath>>,
    pub has_changed_manifest: bool,
    reactor: Reactor<'a>,
    packages: OnceCell<Packages>,
    named: OnceCell<Vec<Named>>,
    scans: OnceCell<Vec<Scan>>,
    untouched: OnceCell<FxHashMap<Rc<Unit>, Vec<TreePath>>>,
    layouts: Cache<String, Layout>,
    units: Cache<TreePath, Unit>,
    class_paths: Cache<Unit, ClassPath>,
    evidence: Cache<Unit, Evidence>,
    libraries: Cache<(Rc<Unit>, String), Option<JavaFact>>,
}

impl<'a> Project<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: Rc<BTreeSet<TreePath>>) -> Self {
        let (packages, named, untouched, layouts, units, class_paths, evidence, libraries) =
            Default::default();
        let is_a_manifest =
            |name: &str| name == maven::FILE_NAME || name == descriptor::FILE_NAME || gradle::is_script(name);
        let has_changed_manifest = changed.iter().any(|path| is_a_manifest(paths::name(path)));
        Self {
            side,
            changed,
            has_changed_manifest,
            reactor: Reactor::new(side),
            packages,
            named,
            scans: OnceCell::new(),
            untouched,
            layouts,
            units,
            class_paths,
            evidence,
            libraries,
        }
    }

    pub fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| Packages::of(self.side))
    }

    fn unit(&self, path: &TreePath) -> Rc<Unit> {
        cached(&self.units, path, || {
            let root = self.packages().root(path, &summary(self.side, path).package);
            Unit::of(path, root, &self.layout(path))
        })
    }

    fn layout(&self, path: &str) -> Rc<Layout> {
        let module = Layout::module_around(self.side, path).to_owned();
        cached(&self.layouts, &module, || Layout::of(self.side, &self.reactor, &module))
    }

    /// The patterns of its build that pick the file, or the tests in it.
    pub fn filters(&self, path: &str, is_a_test: bool) -> Vec<JavaFact> {
        let layout = self.layout(path);
        let fitting = layout
            .filters
            .iter()
            .filter(|(filter, glob)| (is_a_test || !filter.is_for_running) && glob.is_match(path));
        fitting.map(|(filter, _)| JavaFact::Filtered(filter.pattern.clone())).collect()
    }

    pub fn processors(&self, path: &str) -> Vec<JavaFact> {
        let layout = self.layout(path);
        let names = layout.compiler.iter().filter_map(|setting| setting.strip_prefix("processor="));
        names.map(|name| JavaFact::BuiltWith(name.to_owned())).collect()
    }

    pub fn fails_on_warnings(&self, path: &str) -> bool {
        self.layout(path)
            .compiler
            .iter()
            .any(|setting| setting.contains("-Werror") || setting == "failOnWarning=true")
    }

    /// The files that have a framework look for a class, each with whether it is known to have the class.
    pub fn scanners(&self, path: &TreePath, class: &str, is_annotated: bool) -> Vec<JavaFact> {
        let all = self.scans.get_or_init(|| scans(self.side, self.packages())).iter();
        let facts = |scan: &Scan| {
            let name = paths::stem(&scan.asker).to_owned();
            let is_in_sight = scan.asker.ends_with(".java")
                && self.distance(&self.unit(&scan.asker), &self.unit(path)) != Distance::Unknown;
            let in_sight = is_in_sight.then(|| JavaFact::OnTheClassPathOf(name.clone()));
            in_sight.into_iter().chain([JavaFact::ScannedBy(name, scan.selector.clone())])
        };
        let fits = |scan: &&Scan| {
            (is_annotated || scan.takes_unannotated) && scan.classes.is_match(class.as_bytes())
        };
        all.filter(fits).flat_map(facts).collect()
    }

    /// What its module tells the runner of its tests.
    pub fn runner_settings(&self, path: &TreePath) -> Vec<JavaFact> {
        let module = self.module_folder(path);
        let file = self.side.bytes(&paths::join(&module, "src/test/resources/junit-platform.properties"));
        let text = String::from_utf8_lossy(file.as_deref().unwrap_or_default()).into_owned();
        let lines = text.lines().map(str::trim).filter(|line| line.starts_with("junit")).map(str::to_owned);
        let own = [self.pom(path).runner.clone(), gradle::runner(self.side, &module)].concat();
        let is_tagged = ["Category", "Tag", "groups"].iter().any(|word| self.side.spells(path, word));
        let matters = |setting: &String| is_tagged || !setting.starts_with("excludedGroups=");
        own.into_iter().filter(matters).chain(lines).map(JavaFact::RunWith).collect()
    }

    /// The settings of Lombok that hold for a file.
    pub fn lombok_settings(&self, path: &str) -> Vec<JavaFact> {
        let files = paths::ancestors(path)
            .filter_map(|folder| self.side.bytes(&paths::join(folder, "lombok.config")));
        let settings = |text: &[u8]| {
            let text = String::from_utf8_lossy(text);
            text.lines()
                .filter(|line| line.starts_with("lombok"))
                .map(|line| JavaFact::BuiltWith(line.to_owned()))
                .collect_vec()
        };
        files.flat_map(|text| settings(&text)).collect()
    }

    /// Whether its module may load the services of a type, by the last name of that.
    pub fn may_load(&self, path: &TreePath, service: &str) -> bool {
        self.descriptor(&self.unit(path))
            .is_none_or(|own| own.uses.iter().any(|it| it.rsplit('.').next() == Some(service)))
    }

    pub fn module_folder(&self, path: &TreePath) -> String {
        self.unit(path).module.clone()
    }

    pub fn is_same_unit(&self, one: &TreePath, other: &TreePath) -> bool {
        self.unit(one) == self.unit(other)
    }

    pub fn is_among_tests(&self, path: &TreePath) -> bool {
        self.unit(path).set == SourceSet::Test
    }

    fn class_path(&self, unit: &Unit) -> Rc<ClassPath> {
        cached(&self.class_paths, unit, || ClassPath::of(self.side, &self.reactor, unit))
    }

    fn untouched(&self) -> &FxHashMap<Rc<Unit>, Vec<TreePath>> {
        self.untouched.get_or_init(|| {
            let mut files: FxHashMap<Rc<Unit>, Vec<TreePath>> = FxHashMap::default();
            for path in self.packages().all_files().filter(|path| !self.changed.contains(*path)) {
                files.entry(self.unit(path)).or_default().push(path.clone());
            }
            files
        })
    }

    fn evidence(&self, unit: &Unit) -> Rc<Evidence> {
        cached(&self.evidence, unit, || {
            let summaries = self
                .untouched()
                .get(unit)
                .into_iter()
                .flatten()
                .map(|path| summary(self.side, path))
                .collect_vec();
            let mut evidence = Evidence::default();
            for source in
                summaries.iter().flat_map(|summary| &summary.loads).map(|load| &load.source).unique()
            {
                let words = source.split('.').map(str::to_owned).collect_vec();
                let split = self.packages().splits(&words).next();
                match split.map(|(_, package, name)| self.packages().declaring(&package, name)).as_deref() {
                    Some([only]) if !self.changed.contains(*only) => {
                        _ = evidence.units.insert(self.unit(only))
                    }
                    Some(_) => {}
                    None => _ = evidence.outside.insert(likely_package(source)),
                }
            }
            evidence
        })
    }

    fn distance(&self, from: &Unit, to: &Rc<Unit>) -> Distance {
        if *from == **to {
            Distance::SameUnit
        } else if from.module == to.module && to.set == SourceSet::Main && self.is_a_set_of_its_module(from) {
            Distance::SameModule
        } else if self.class_path(from).units.contains(to) || self.evidence(from).units.contains(to) {
            Distance::ClassPath
        } else {
            Distance::Unknown
        }
    }

    /// As `src/integrationTest/java` is, and a folder of examples is not.
    fn is_a_set_of_its_module(&self, unit: &Unit) -> bool {
        !matches!(&unit.set, SourceSet::Other(root) if !paths::is_under(root, &paths::join(&unit.module, "src")))
    }

    /// The nearest of the files that declare a top-level type.
    pub fn find(&self, package: &str, name: &str, viewer: &TreePath) -> Vec<Sighting> {
        let candidates = self.packages().declaring(package, name);
        if candidates.is_empty() {
            return Vec::new();
        }
        let from = self.unit(viewer);
        let own = candidates.iter().filter(|path| self.unit(path) == from).copied().collect_vec();
        let measured = (if own.is_empty() { candidates } else { own })
            .into_iter()
            .map(|path| (self.distance(&from, &self.unit(path)), path));
        let sighting = |(distance, path): (Distance, &TreePath)| {
            let to = self.unit(path);
            let assumption = match distance {
                Distance::SameUnit | Distance::SameModule => None,
                _ if self.is_read_by_name(&from, &to) || distance == Distance::ClassPath => {
                    self.barrier(&from, &to, package)
                }
                _ => Some(JavaFact::Sees { user: from.describe(), used: to.describe() }),
            };
            Sighting { path: path.clone(), assumption }
        };
        measured.min_set_by_key(|(distance, _)| *distance).into_iter().map(sighting).collect()
    }

    fn all_named(&self) -> &[Named] {
        let read = |path: &TreePath| {
            let mut unit = Unit::clone(&self.unit(path));
            // It is often compiled apart, so that the rest runs on Java 8.
            if matches!(unit.set, SourceSet::Release(_)) {
                unit.set = SourceSet::Main;
            }
            let descriptor = self.side.bytes(path).and_then(|source| Descriptor::parse(&source));
            Named { path: path.clone(), unit, descriptor }
        };
        self.named.get_or_init(|| self.packages().descriptors.iter().map(read).collect())
    }

    fn named(&self, unit: &Unit) -> Option<&Named> {
        self.all_named().iter().find(|named| named.unit == *unit)
    }

    fn descriptor(&self, unit: &Unit) -> Option<&Descriptor> {
        self.named(unit)?.descriptor.as_ref()
    }

    /// The modules that one requires, with those that they require for it.
    fn reads<'s>(&'s self, user: &'s Descriptor) -> BTreeSet<&'s str> {
        let mut pending = user.requires.iter().map(|(module, _)| module.as_str()).collect_vec();
        let mut read = BTreeSet::new();
        while let Some(module) = pending.pop() {
            if read.insert(module) {
                let all = self.all_named().iter().filter_map(|named| named.descriptor.as_ref());
                let required = all.filter(|other| other.name == module).flat_map(|other| &other.requires);
                pending.extend(
                    required.filter(|(_, is_transitive)| *is_transitive).map(|(next, _)| next.as_str()),
                );
            }
        }
        read
    }

    fn is_read_by_name(&self, from: &Unit, to: &Unit) -> bool {
        let descriptors = self.descriptor(from).zip(self.descriptor(to));
        descriptors.is_some_and(|(user, used)| self.reads(user).contains(used.name.as_str()))
    }

    /// Whether the module system lets a file use the classes of another's package.
    pub fn is_exported(&self, path: &TreePath, package: &str, viewer: &TreePath) -> bool {
        let (from, to) = (self.unit(viewer), self.unit(path));
        from == to || self.barrier(&from, &to, package).is_none()
    }

    /// The modules of the tree that can use the classes of a file's package.
    pub fn modules_served(&self, path: &TreePath, package: &str) -> impl Iterator<Item = &str> {
        let to = self.unit(path);
        let is_served = move |user: &&Named| {
            user.unit == *to
                || (self.is_read_by_name(&user.unit, &to) && self.barrier(&user.unit, &to, package).is_none())
        };
        self.all_named()
            .iter()
            .filter(is_served)
            .filter_map(|user| Some(user.descriptor.as_ref()?.name.as_str()))
    }

    /// What the module system lacks for one unit to use a package of another.
    fn barrier(&self, from: &Unit, to: &Unit, package: &str) -> Option<JavaFact> {
        let (user, used) = self.descriptor(from).zip(self.descriptor(to))?;
        let (user_name, module) = (user.name.clone(), used.name.clone());
        if !self.is_read_by_name(from, to) {
            return Some(JavaFact::Requires { user: user_name, module });
        }
        let is_exported = used.exports_to(package, &user.name);
        (!is_exported).then(|| JavaFact::Exports { module, package: package.to_owned(), user: user_name })
    }

    /// What must hold for a file to have the outside name `dotted`. Nothing says which library has which package,
    /// so two units are alike in this only if they have the same libraries that could.
    pub fn library_assumption(&self, viewer: &TreePath, dotted: &str) -> Option<JavaFact> {
        let key = (self.unit(viewer), likely_package(dotted));
        let (unit, package) = &key;
        let is_standard = package.starts_with("java.");
        let sources = |unit: &Unit| {
            let class_path = self.class_path(unit);
            let libraries = class_path.libraries.iter().map(String::as_str).filter(|_| !is_standard);
            let modules = self.descriptor(unit).into_iter().flat_map(|own| self.reads(own));
            let modules = modules.filter(|module| module.starts_with("java.") == is_standard);
            [likeliest(libraries.collect(), package), likeliest(modules.collect(), package)].concat()
        };
        let assume = || {
            let is_used_in = |unit: &Unit| self.evidence(unit).outside.contains(package);
            if (is_standard && self.descriptor(unit).is_none())
                || is_used_in(unit)
                || (unit.set == SourceSet::Test && is_used_in(&Unit::main(&unit.module)))
            {
                return None;
            }
            let (among, is_named) = (sources(unit), self.descriptor(unit).is_some());
            let is_alike =
                |other: &Unit| self.descriptor(other).is_some() == is_named && sources(other) == among;
            let is_known = self.untouched().keys().any(|other| is_used_in(other) && is_alike(other));
            (!is_known).then(|| JavaFact::Library { package: package.clone(), among })
        };
        Option::clone(&cached(&self.libraries, &key, assume))
    }

    /// The other files of its module that stand in for a type, or that it stands in for, as in a multi-release jar.
    pub fn versions(&self, package: &str, name: &str, path: &TreePath) -> Vec<TreePath> {
        let own = self.unit(path);
        let is_a_version = |other: &&TreePath| {
            let other = self.unit(other);
            other.module == own.module
                && other.set != own.set
                && [&own.set, &other.set].contains(&&SourceSet::Main)
        };
        self.packages().declaring(package, name).into_iter().filter(is_a_version).cloned().collect()
    }

    fn pom(&self, path: &TreePath) -> Rc<Pom> {
        self.reactor.pom(&self.unit(path).module).and_then(Result::ok).unwrap_or_default()
    }

    /// The settings that bear on all the code of a file.
    pub fn settings(&self, path: &TreePath, package: &str) -> Vec<JavaFact> {
        let unit = self.unit(path);
        let level = match unit.set {
            SourceSet::Release(version) => Some(JavaFact::Release(version)),
            _ => self.layout(path).level.clone().map(JavaFact::Level),
        };
        let opens = |own: &&Descriptor| own.is_open || own.opens.iter().any(|opened| opened == package);
        let has_a_build =
            self.reactor.pom(&unit.module).is_some() || gradle::script(self.side, &unit.module).is_some();
        let root = match &unit.set {
            SourceSet::Other(root) if has_a_build => root.strip_prefix(&unit.module),
            _ => None,
        };
        let root = root.map(|root| JavaFact::UnknownRoot(root.trim_start_matches('/').to_owned()));
        level
            .into_iter()
            .chain(self.layout(path).options().map(|option| JavaFact::BuiltWith(option.to_owned())))
            .chain(root)
            .chain(self.descriptor(&unit).filter(opens).map(|_| JavaFact::Opened))
            .collect()
    }

    pub fn encoding(&self, path: &TreePath) -> Option<JavaFact> {
        self.pom(path).encoding().map(JavaFact::Encoding)
    }

    pub fn unreadable_manifest(&self, path: &TreePath) -> Option<(TreePath, String)> {
        let unit = self.unit(path);
        let named = self.named(&unit).filter(|named| named.descriptor.is_none());
        (self.reactor.pom(&unit.module).and_then(Result::err))
            .or_else(|| Some((named?.path.clone(), "it is no module declaration".to_owned())))
    }

    /// The folders of a package in the unit that the file at `path` is in, or describes.
    pub fn own_folders(&self, package: &str, path: &TreePath) -> BTreeSet<&str> {
        let named = self.all_named().iter().find(|named| named.path == *path);
        let own = named.map_or_else(|| self.unit(path), |named| Rc::new(named.unit.clone()));
        let is_own = |file: &&TreePath| {
            let unit = self.unit(file);
            unit == own || (unit.module == own.module && matches!(unit.set, SourceSet::Release(_)))
        };
        let has_types = |file: &&TreePath| paths::name(file) != "package-info.java";
        self.packages()
            .files(package)
            .iter()
            .filter(is_own)
            .filter(has_types)
            .map(|file| paths::folder(file))
            .collect()
    }

    /// What the build tool or the module system would refuse.
    pub fn faults(&self) -> Vec<(TreePath, JavaFact)> {
        let mut faults = Vec::new();
        for (path, _) in self.side.listing().filter(|_| self.has_changed_manifest).unwrap_or_default() {
            let missing = [self.reactor.missing_modules(path), gradle::missing_projects(self.side, path)];
            faults.extend(
                missing.concat().into_iter().map(|module| (path.clone(), JavaFact::MissingModule(module))),
            );
        }
        for (named, descriptor) in
            self.all_named().iter().filter_map(|it| Some((it, it.descriptor.as_ref()?)))
        {
            for (package, _) in &descriptor.exports {
                if self.own_folders(package, &named.path).is_empty() {
                    faults.push((named.path.clone(), JavaFact::EmptyExport(package.clone())));
                }
                let units = self.packages().files(package).iter().map(|file| self.unit(file)).unique();
                let users = units
                    .filter(|unit| *unit.as_ref() != named.unit && self.is_read_by_name(unit, &named.unit));
                faults.extend(users.map(|_| (named.path.clone(), JavaFact::SplitPackage(package.clone()))));
            }
        }
        faults
    }
}

/// Outside the tree, only the convention on capitals says where a package's name ends.
fn likely_package(dotted: &str) -> String {
    dotted.split('.').take_while(|word| word.starts_with(char::is_lowercase)).join(".")
}

/// The libraries that are named after a package, or all if none is.
fn likeliest(libraries: Vec<&str>, package: &str) -> Vec<String> {
    let is_shared = |word: &str| word.len() > 2 && package.split('.').skip(1).any(|own| own == word);
    let is_named = |library: &&str| library.split(|c: char| !c.is_alphanumeric()).any(is_shared);
    libraries.into_iter().max_set_by_key(is_named).into_iter().map(str::to_owned).collect()
}
