//! The crates of a package: those that its manifest declares, and those that Cargo discovers.

use toml::{Table, Value};

use super::manifest::{flag, follow, get, package_table, text, texts};
use super::package::{Target, TargetKind, crate_name};
use crate::prover::model::facts::RustFact;
use crate::prover::paths;
use crate::prover::tree::Snapshot;

/// Each kind's section, the key that turns its discovery off, and the folder where that looks.
const PROGRAMS: [(TargetKind, &str, &str, &str); 4] = [
    (TargetKind::Binary, "bin", "autobins", "src/bin"),
    (TargetKind::Example, "example", "autoexamples", "examples"),
    (TargetKind::Test, "test", "autotests", "tests"),
    (TargetKind::Bench, "bench", "autobenches", "benches"),
];

pub struct Layout<'a> {
    pub side: &'a Snapshot<'a>,
    pub folder: &'a str,
    pub manifest: &'a Table,
    pub name: &'a str,
    pub edition: u16,
}

impl Layout<'_> {
    pub fn targets(&self) -> (Vec<Target>, Vec<RustFact>) {
        let (mut targets, mut faults) = (Vec::new(), Vec::new());
        let mut add = |kind, name: &str, root: Option<String>, settings: &Table| match root {
            Some(root) => {
                if targets.iter().any(|other: &Target| other.kind == kind && other.name == name) {
                    faults.push(RustFact::RepeatedTarget(name.to_owned()));
                }
                targets.push(self.target(kind, name, root, settings));
            }
            None => faults.push(RustFact::TargetWithoutFile(name.to_owned())),
        };
        let none = Table::new();
        let package = package_table(self.manifest).unwrap_or(&none);

        let library = self.manifest.get("lib").and_then(Value::as_table);
        let settings = library.unwrap_or(&none);
        let name = crate_name(text(settings, &["name"]).unwrap_or(self.name));
        let root = match text(settings, &["path"]) {
            Some(path) => self.file(path),
            None => self
                .file("src/lib.rs")
                .or_else(|| self.legacy(&format!("src/{name}.rs")).filter(|_| library.is_some())),
        };
        if library.is_some() || (root.is_some() && flag(package, &["autolib"]) != Some(false)) {
            add(TargetKind::Library, &name, root, settings);
        }

        for (kind, section, switch, folder) in PROGRAMS {
            let discovered = self.discover(kind, folder);
            let declared = get(self.manifest, &[section]).and_then(Value::as_array).into_iter().flatten();
            let mut taken = Vec::new();
            for settings in declared.filter_map(Value::as_table) {
                let name = text(settings, &["name"]).unwrap_or_default();
                let usual = discovered.iter().find(|(known, _)| known == name).map(|(_, root)| root.clone());
                let legacy = || self.legacy(&format!("src/{name}.rs")).or_else(|| self.legacy("src/main.rs"));
                let root = match text(settings, &["path"]) {
                    Some(path) => self.file(path),
                    None => usual.or_else(|| legacy().filter(|_| kind == TargetKind::Binary)),
                };
                taken.push((name, root.clone()));
                add(kind, name, root, settings);
            }
            if flag(package, &[switch]).unwrap_or(self.edition > 2015 || taken.is_empty()) {
                for (name, root) in discovered {
                    if !taken.iter().any(|(known, file)| *known == name || file.as_ref() == Some(&root)) {
                        add(kind, &name, Some(root), &none);
                    }
                }
            }
        }

        let script = text(package, &["build"]).unwrap_or("build.rs");
        if flag(package, &["build"]).unwrap_or(package.contains_key("build") || self.file(script).is_some()) {
            add(TargetKind::BuildScript, "build-script-build", self.file(script), &none);
        }
        let is_built = |name: &&str| {
            targets.iter().any(|target| target.kind == TargetKind::Binary && target.name == *name)
        };
        let default = text(package, &["default-run"]).filter(|name| !is_built(name));
        faults.extend(default.map(|name| RustFact::TargetWithoutFile(name.to_owned())));
        if targets.iter().all(|target| target.kind == TargetKind::BuildScript) {
            faults.push(RustFact::TargetWithoutFile(self.name.to_owned()));
        }
        (targets, faults)
    }

    fn target(&self, kind: TargetKind, name: &str, root: String, settings: &Table) -> Target {
        let has_harness = flag(settings, &["harness"]).unwrap_or(true);
        let is_tested = !matches!(kind, TargetKind::Example | TargetKind::Bench | TargetKind::BuildScript);
        let crate_types = texts(settings, &["crate-type"]);
        Target {
            kind,
            name: name.to_owned(),
            root: root.into(),
            edition: text(settings, &["edition"]).and_then(|year| year.parse().ok()).unwrap_or(self.edition),
            is_proc_macro: flag(settings, &["proc-macro"]).unwrap_or(crate_types.contains(&"proc-macro")),
            runs_tests: has_harness && flag(settings, &["test"]).unwrap_or(is_tested),
            runs_doctests: kind == TargetKind::Library && flag(settings, &["doctest"]) != Some(false),
            needs_main: match kind {
                TargetKind::Library => false,
                TargetKind::Test | TargetKind::Bench => !has_harness,
                _ => crate_types.is_empty() || crate_types.contains(&"bin"),
            },
            required_features: texts(settings, &["required-features"])
                .into_iter()
                .map(str::to_owned)
                .collect(),
        }
    }

    fn file(&self, path: &str) -> Option<String> {
        follow(self.folder, path).filter(|path| self.side.has_file(path))
    }

    /// A place where only the first edition looks.
    fn legacy(&self, path: &str) -> Option<String> {
        self.file(path).filter(|_| self.edition == 2015)
    }

    /// Each name with its root.
    fn discover(&self, kind: TargetKind, folder: &str) -> Vec<(String, String)> {
        let listing = self.side.folder(&paths::join(self.folder, folder)).unwrap_or_default();
        let names = listing.entries().map(|(name, _)| name).filter(|name| !name.starts_with('.'));
        let found = names.filter_map(|name| match name.strip_suffix(".rs") {
            Some(stem) => Some((stem.to_owned(), self.file(&paths::join(folder, name))?)),
            None => Some((name.to_owned(), self.file(&format!("{folder}/{name}/main.rs"))?)),
        });
        let main = self.file("src/main.rs").filter(|_| kind == TargetKind::Binary);
        main.map(|root| (self.name.to_owned(), root)).into_iter().chain(found).collect()
    }
}
