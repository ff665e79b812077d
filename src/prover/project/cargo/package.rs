//! What Cargo builds, as plain data.

use std::collections::BTreeSet;

use crate::prover::paths::{self, TreePath};

pub const MANIFEST: &str = "Cargo.toml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TargetKind {
    Library,
    Binary,
    Example,
    Test,
    Bench,
    BuildScript,
}

/// One crate of a package.
#[derive(Clone)]
pub struct Target {
    pub kind: TargetKind,
    pub name: String,
    pub root: TreePath,
    pub edition: u16,
    pub is_proc_macro: bool,
    /// Whether `cargo test` or `cargo bench` runs the `#[test]` functions in it.
    pub runs_tests: bool,
    pub runs_doctests: bool,
    pub needs_main: bool,
    pub required_features: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Normal,
    Development,
    Build,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Source {
    /// The package in this folder of the tree, if there is one.
    Folder(String),
    /// Where it is from: a registry, a repository or a path that leaves the tree, with the versions that fit.
    Outside(String),
}

#[derive(Clone)]
pub struct Dependency {
    /// As the manifest lists it.
    pub key: String,
    /// The package's own name, if the key is another.
    pub package: Option<String>,
    pub source: Source,
    pub features: BTreeSet<String>,
    pub purpose: Purpose,
    pub is_optional: bool,
    /// The only platforms that have it.
    pub platform: Option<String>,
}

impl Dependency {
    pub fn package_name(&self) -> &str {
        self.package.as_deref().unwrap_or(&self.key)
    }
}

pub struct Package {
    pub folder: String,
    pub name: String,
    pub edition: u16,
    /// Whether `cargo test` at the root of its workspace includes it.
    pub is_default_member: bool,
    pub targets: Vec<Target>,
    pub dependencies: Vec<Dependency>,
    pub denied_lints: Vec<String>,
    /// What profiles set for it alone that changes what its code does.
    pub checks: Vec<String>,
    /// The manifest, its own or its workspace's, that cannot be read, and why not.
    pub unreadable: Option<(TreePath, String)>,
}

impl Package {
    pub fn manifest(&self) -> TreePath {
        paths::join(&self.folder, MANIFEST).into()
    }

    pub fn library(&self) -> Option<&Target> {
        self.targets.iter().find(|target| target.kind == TargetKind::Library)
    }
}

/// What code calls a package or a target.
pub fn crate_name(name: &str) -> String {
    name.replace('-', "_")
}
