//! The build unit of a file, and what its manifest puts on the unit's class path.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobMatcher};

use super::gradle;
use super::maven::{self, Filter, Reactor};
use crate::prover::paths;
use crate::prover::tree::Snapshot;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SourceSet {
    Main,
    Test,
    /// Classes that replace the main ones from this version of Java on.
    Release(u32),
    /// A root of which neither a manifest nor a convention says more.
    Other(String),
}

/// The files that are compiled together.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit {
    /// The folder of the Maven module or Gradle project.
    pub module: String,
    pub set: SourceSet,
}

/// The unit whose root is `folder`, if that is `<module>/src/<set>/<language>`.
fn conventional(folder: &str) -> Option<Unit> {
    let (language, set_folder) = (paths::name(folder), paths::folder(folder));
    let release =
        language.strip_prefix("java").and_then(|version| version.trim_start_matches('-').parse().ok());
    let sources = Some(paths::folder(set_folder)).filter(|sources| paths::name(sources) == "src")?;
    let set = match (paths::name(set_folder), release) {
        (_, None) if !matches!(language, "java" | "kotlin" | "groovy" | "scala") => return None,
        ("main", None) => SourceSet::Main,
        ("main", Some(version)) => SourceSet::Release(version),
        ("test", None) => SourceSet::Test,
        _ => SourceSet::Other(folder.to_owned()),
    };
    Some(Unit { module: paths::folder(sources).to_owned(), set })
}

/// What a manifest says about the source folders of its module.
pub struct Layout {
    module: String,
    folders: Vec<(String, SourceSet)>,
    /// The sets that no longer have their conventional folder.
    replaced: Vec<SourceSet>,
    pub level: Option<String>,
    pub filters: Vec<(Filter, GlobMatcher)>,
    /// As `name=value`.
    pub compiler: Vec<String>,
}

impl Layout {
    pub fn module_around<'p>(side: &Snapshot, path: &'p str) -> &'p str {
        let is_a_module = |folder: &&str| {
            side.has_file(&paths::join(folder, maven::FILE_NAME)) || gradle::script(side, folder).is_some()
        };
        paths::ancestors(path).find(is_a_module).unwrap_or_default()
    }

    pub fn of(side: &Snapshot, reactor: &Reactor, module: &str) -> Self {
        let pom = reactor.pom(module).and_then(Result::ok).unwrap_or_default();
        let level = pom.level().or_else(|| gradle::level(side, module));
        // A pattern may name a class or its source, with or without the ending.
        let compile = |filter: Filter| {
            let stem =
                filter.pattern.trim_end_matches(".java").trim_end_matches(".class").trim_start_matches("**/");
            let glob = GlobBuilder::new(&format!("**/{stem}{{,.java}}"))
                .literal_separator(true)
                .empty_alternates(true)
                .build();
            Some((filter, glob.ok()?.compile_matcher()))
        };
        let filters =
            pom.filters.iter().cloned().chain(gradle::filters(side, module)).filter_map(compile).collect();
        let compiler = [pom.compiler.clone(), gradle::compiler(side, module)].concat();
        let mut layout = Self {
            module: module.to_owned(),
            folders: Vec::new(),
            replaced: Vec::new(),
            level,
            filters,
            compiler,
        };
        for (set, name, own) in
            [(SourceSet::Test, "test", pom.test_folder()), (SourceSet::Main, "main", pom.source_folder())]
        {
            layout.replaced.extend(own.is_some().then(|| set.clone()));
            let folders = own.into_iter().chain(gradle::source_folders(side, module, name));
            layout
                .folders
                .extend(folders.filter_map(|folder| Some((paths::follow(module, &folder)?, set.clone()))));
        }
        layout
    }

    /// The settings that can change what any code does, or whether it compiles.
    pub fn options(&self) -> impl Iterator<Item = &str> {
        let has = |flag: &&str| {
            let switch = format!("{}=true", flag.replace('-', ""));
            self.compiler
                .iter()
                .any(|setting| setting.contains(flag) || setting.eq_ignore_ascii_case(&switch))
        };
        let logic = self.compiler.iter().filter_map(|setting| setting.strip_prefix("logic="));
        ["-parameters", "--enable-preview"].into_iter().filter(has).chain(logic)
    }
}

impl Unit {
    /// `root` is the file's folder without its package.
    pub fn of(path: &str, root: &str, layout: &Layout) -> Self {
        let module = &layout.module;
        let around = layout.folders.iter().filter(|(folder, _)| paths::is_under(path, folder));
        if let Some((_, set)) = around.max_by_key(|(folder, _)| folder.len()) {
            return Self { module: module.clone(), set: set.clone() };
        }
        let is_replaced = |unit: &Self| unit.module == *module && layout.replaced.contains(&unit.set);
        (paths::ancestors(path).find_map(conventional))
            .filter(|unit| unit.module.len() >= module.len() && !is_replaced(unit))
            .unwrap_or_else(|| Self { module: module.clone(), set: SourceSet::Other(root.to_owned()) })
    }

    pub fn main(module: &str) -> Self {
        Self { module: module.to_owned(), set: SourceSet::Main }
    }

    /// For a sentence.
    pub fn describe(&self) -> String {
        let of_module = if self.module.is_empty() { String::new() } else { format!(" of {}", self.module) };
        match &self.set {
            SourceSet::Main => format!("the main code{of_module}"),
            SourceSet::Test => format!("the tests{of_module}"),
            SourceSet::Release(version) => format!("the Java {version} code{of_module}"),
            SourceSet::Other(root) => {
                format!("the code in {}", if root.is_empty() { "the top folder" } else { root })
            }
        }
    }
}

/// What a unit is compiled against. It errs toward too little.
#[derive(Default)]
pub struct ClassPath {
    pub units: BTreeSet<Unit>,
    /// The dependencies from outside the tree, as the manifests spell them.
    pub libraries: BTreeSet<String>,
}

impl ClassPath {
    pub fn of(side: &Snapshot, reactor: &Reactor, unit: &Unit) -> Self {
        let (mut path, is_test) = (Self::default(), unit.set == SourceSet::Test);
        let mut pending = vec![(unit.module.clone(), Vec::<String>::new(), true)];
        while let Some((module, excluded, is_own)) = pending.pop() {
            let mut add = |target: Option<Unit>, library: String, excluded: Vec<String>| match target {
                Some(target) if path.units.insert(target.clone()) => {
                    pending.push((target.module, excluded, false))
                }
                Some(_) => {}
                None => drop(path.libraries.insert(library)),
            };
            let pom = reactor.pom(&module).and_then(Result::ok).unwrap_or_default();
            for used in pom.dependencies() {
                let is_excluded = excluded.iter().any(|name| name == "*" || *name == used.artifact);
                if if is_own { used.is_for(is_test) } else { used.is_passed_on() && !is_excluded } {
                    let set = if used.is_on_tests { SourceSet::Test } else { SourceSet::Main };
                    let target = reactor
                        .module(&used.group, &used.artifact, &module)
                        .map(|module| Unit { module, set });
                    add(
                        target,
                        format!("{}:{}", used.group, used.artifact),
                        [&*excluded, &used.exclusions].concat(),
                    );
                }
            }
            for used in gradle::dependencies(side, &module) {
                if if is_own { used.is_for(is_test) } else { used.is_passed_on() } {
                    add(used.module.as_deref().map(Unit::main), used.notation, Vec::new());
                }
            }
        }
        path
    }
}
