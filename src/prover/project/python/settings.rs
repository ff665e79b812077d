//! What the manifests of one folder say, whichever tool they are for.

use rustc_hash::FxHashSet;

use crate::prover::paths::{self, TreePath};

/// A folder whose modules are installed.
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    pub folder: String,
    /// The package that the folder is. Empty if its modules are top-level ones.
    pub package: String,
}

impl Source {
    /// What the module `dotted` is called inside the folder, if it would be there.
    pub fn inner_name<'n>(&self, dotted: &'n str) -> Option<&'n str> {
        let rest = dotted.strip_prefix(&self.package)?;
        if rest.is_empty() || self.package.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
    }
}

/// Which packages under the sources are installed.
#[derive(Default)]
pub enum Packages {
    /// Builders then go by the project's name.
    #[default]
    Unstated,
    All,
    /// Those with an `__init__.py` in every folder on the way.
    Regular,
    Listed(Vec<String>),
}

/// Where pytest looks for tests. An empty list stands for its default.
#[derive(Default)]
pub struct Collection {
    pub is_configured: bool,
    pub files: Vec<String>,
    pub folders: Vec<String>,
    pub skipped_folders: Vec<String>,
    /// It imports each file by its path, so two may share a name.
    pub imports_by_path: bool,
}

#[derive(Default)]
pub struct Project {
    pub folder: String,
    /// A manifest says how to install it, and does not merely configure a tool.
    pub is_installed: bool,
    /// Normalised, as the dependencies are.
    pub name: String,
    pub dependencies: FxHashSet<String>,
    /// Those that are installed with it whatever is asked for, and those that an extra asks for.
    pub required: FxHashSet<String>,
    pub extras: FxHashSet<String>,
    /// Empty if its modules are directly in its folder.
    pub sources: Vec<Source>,
    /// The folders that pytest adds to the search path.
    pub test_roots: Vec<String>,
    pub packages: Packages,
    /// Patterns of the packages that are installed, if there are any, and of those that are not.
    pub included: Vec<String>,
    pub excluded: Vec<String>,
    /// The top-level modules that are installed, if they are listed.
    pub modules: Option<Vec<String>>,
    /// Each package, which is empty or `*` for any, with a pattern of the data files that are installed with it.
    pub data: Vec<(String, String)>,
    pub collection: Collection,
    /// The oldest minor version of Python 3 that it allows.
    pub oldest_python: Option<u8>,
    /// Patterns of the modules whose errors mypy ignores.
    pub unchecked: Vec<String>,
    pub unreadable: Option<(TreePath, String)>,
}

/// The name at the start of a requirement, spelled as a module of that name would be.
pub fn normalised(requirement: &str) -> String {
    let name = requirement.trim_start().chars().take_while(|c| c.is_alphanumeric() || "-_.".contains(*c));
    name.map(|c| if c.is_alphanumeric() { c.to_ascii_lowercase() } else { '_' }).collect()
}

/// A `*` stands for any text, dots included.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(last));
    inner.is_some_and(|inner| {
        middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    })
}

impl Project {
    /// With all that is inside it.
    pub fn include(&mut self, package: &str) {
        let package = package.trim_end_matches(['*', '/']).trim_end_matches("/**/*.py").replace('/', ".");
        self.included.extend([format!("{package}.*"), package]);
        self.packages = Packages::All;
    }

    pub fn selects(&self, package: &str) -> bool {
        let is_in = |patterns: &[String]| patterns.iter().any(|pattern| matches(pattern, package));
        (self.included.is_empty() || is_in(&self.included)) && !is_in(&self.excluded)
    }

    /// `folder` is as a manifest spells it.
    pub fn add_source(&mut self, package: &str, folder: &str) {
        let source =
            paths::follow(&self.folder, folder).map(|folder| Source { folder, package: package.to_owned() });
        if let Some(source) = source.filter(|source| !self.sources.contains(source)) {
            self.sources.push(source);
        }
    }

    /// `setting` gives the words of one of pytest's settings.
    pub fn configure_pytest(&mut self, setting: impl Fn(&str) -> Vec<String>) {
        let folders = |key: &str| -> Vec<String> {
            setting(key).iter().filter_map(|folder| paths::follow(&self.folder, folder)).collect()
        };
        self.test_roots.extend(folders("pythonpath"));
        // The first file that configures it is the only one.
        if !self.collection.is_configured {
            self.collection = Collection {
                is_configured: true,
                files: setting("python_files"),
                folders: folders("testpaths"),
                skipped_folders: setting("norecursedirs"),
                imports_by_path: setting("addopts").iter().any(|word| word.ends_with("importlib")),
            };
        }
    }

    /// `range` is as in `>=3.9, <4` or `^3.9`.
    pub fn require_python(&mut self, range: &str) {
        let bounds = range.split([',', '|']).map(str::trim).filter(|bound| !bound.starts_with(['<', '!']));
        let minor =
            |bound: &str| match bound.trim_start_matches(|c: char| !c.is_ascii_digit()).split_once('.') {
                Some(("3", rest)) => rest.split('.').next()?.parse().ok(),
                _ => Some(0),
            };
        self.oldest_python = bounds.filter_map(minor).min();
    }

    pub fn add_dependency(&mut self, requirement: &str) {
        self.dependencies.insert(normalised(requirement));
    }

    pub fn require(&mut self, requirement: &str) {
        self.add_dependency(requirement);
        self.required.insert(normalised(requirement));
    }

    pub fn add_extra(&mut self, requirement: &str) {
        self.extras.insert(normalised(requirement));
    }

    pub fn is_optional(&self, name: &str) -> bool {
        self.extras.contains(&normalised(name)) && !self.required.contains(&normalised(name))
    }

    pub fn depends_on(&self, name: &str) -> bool {
        !name.is_empty() && self.dependencies.contains(&normalised(name))
    }
}
