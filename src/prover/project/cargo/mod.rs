//! Cargo's packages and workspaces.

mod dependencies;
mod lints;
mod manifest;
mod package;
mod targets;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;
use toml::Table;

use crate::prover::model::facts::RustFact;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;
pub use lints::denied_by_flags;
use manifest::{Manifests, Workspace, package_table, text};
use package::MANIFEST;
pub use package::{Dependency, Package, Purpose, Source, Target, TargetKind, crate_name};

#[derive(Default)]
pub struct Project {
    /// By folder. One whose manifest cannot be read has the targets that Cargo would discover.
    pub packages: BTreeMap<String, Rc<Package>>,
    /// What Cargo would refuse, each with its manifest.
    pub faults: Vec<(TreePath, RustFact)>,
}

/// What a package may take from its workspace.
struct Settings {
    edition: u16,
    dependencies: Vec<Dependency>,
    is_default_member: bool,
    denied_lints: Vec<String>,
    checks: Vec<String>,
}

/// The checks at run time that the profiles of a workspace turn on or off for one package.
fn checks_of(package: &str, root: &Table) -> Vec<String> {
    let profiles = root.get("profile").and_then(toml::Value::as_table).into_iter().flatten();
    let settings = profiles.cartesian_product(["debug-assertions", "overflow-checks"]).filter_map(
        |((name, profile), key)| {
            let is_on = profile.get("package")?.get(package)?.get(key)?.as_bool()?;
            Some(format!("profile.{name}.{key} = {is_on}"))
        },
    );
    settings.collect()
}

fn manifest_in(folder: &str) -> TreePath {
    paths::join(folder, MANIFEST).into()
}

impl Project {
    pub fn read(side: &Snapshot) -> Self {
        let (manifests, mut project) = (Manifests::of(side), Self::default());
        let (mut patches, mut unlisted) = (BTreeMap::new(), Vec::new());
        for (folder, manifest) in &manifests.0 {
            let manifest = match manifest {
                Ok(manifest) => manifest,
                Err(why) => {
                    project.add(side, folder, &Table::new(), Err((manifest_in(folder), why.clone())));
                    continue;
                }
            };
            let own = Workspace { folder, manifest };
            for member in own.named_members().filter(|member| !manifests.0.contains_key(member)) {
                project.faults.push((manifest_in(folder), RustFact::NoPackageAt(member)));
            }
            let Some(package) = package_table(manifest) else { continue };
            let workspace =
                manifests.workspace_of(own).map_err(|(at, why)| (manifest_in(at), why.to_owned()));
            let settings = workspace.and_then(|workspace| {
                unlisted.extend((!workspace.lists(folder)).then_some(folder));
                let patches =
                    patches.entry(workspace.folder).or_insert_with(|| dependencies::patches(side, workspace));
                let context = dependencies::Context { side, manifests: &manifests, workspace, patches };
                let read = || {
                    let year = workspace.setting(package, "edition")?.unwrap_or("2015");
                    let edition = year.parse().map_err(|_| format!("`{year}` is no edition"))?;
                    Ok(Settings {
                        edition,
                        dependencies: context.dependencies(folder, manifest)?,
                        is_default_member: workspace.has_by_default(folder),
                        denied_lints: lints::denied_by(manifest, workspace),
                        checks: checks_of(text(package, &["name"]).unwrap_or_default(), workspace.manifest),
                    })
                };
                read().map_err(|why: String| (manifest_in(folder), why))
            });
            project.add(side, folder, manifest, settings);
        }
        project.check_links(&unlisted);
        project
    }

    fn add(
        &mut self,
        side: &Snapshot,
        folder: &str,
        manifest: &Table,
        settings: Result<Settings, (TreePath, String)>,
    ) {
        let unreadable = settings.as_ref().err().cloned();
        let assumed = Settings {
            edition: 2021,
            dependencies: Vec::new(),
            is_default_member: true,
            denied_lints: Vec::new(),
            checks: Vec::new(),
        };
        let Settings { edition, dependencies, is_default_member, denied_lints, checks } =
            settings.unwrap_or(assumed);
        let name = package_table(manifest)
            .and_then(|package| text(package, &["name"]))
            .unwrap_or(paths::name(folder));
        let (targets, faults) = targets::Layout { side, folder, manifest, name, edition }.targets();
        self.faults.extend(faults.into_iter().map(|fault| (manifest_in(folder), fault)));
        let package = Package {
            folder: folder.to_owned(),
            name: name.to_owned(),
            edition,
            is_default_member,
            targets,
            dependencies,
            denied_lints,
            checks,
            unreadable,
        };
        self.packages.insert(folder.to_owned(), Rc::new(package));
    }

    /// A path must lead to a library of that name, and a package under a workspace must be listed or used.
    fn check_links(&mut self, unlisted: &[&String]) {
        let mut used = BTreeSet::new();
        for package in self.packages.values() {
            for dependency in &package.dependencies {
                let Source::Folder(folder) = &dependency.source else { continue };
                used.insert(folder);
                let fits = |found: &Rc<Package>| {
                    found.unreadable.is_some() || found.name == dependency.package_name()
                };
                if !self.packages.get(folder).is_some_and(fits) {
                    self.faults.push((package.manifest(), RustFact::NoPackageAt(folder.clone())));
                }
            }
        }
        for package in
            unlisted.iter().filter(|folder| !used.contains(**folder)).filter_map(|at| self.packages.get(*at))
        {
            self.faults.push((package.manifest(), RustFact::NotAMember(package.name.clone())));
        }
    }

    /// The nearest one around the file at `path`.
    pub fn package_of(&self, path: &str) -> Option<&Rc<Package>> {
        paths::ancestors(path).find_map(|folder| self.packages.get(folder))
    }
}
