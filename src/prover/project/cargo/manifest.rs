//! Reads manifests, and finds the workspace that each belongs to.

use std::collections::BTreeMap;

use globset::GlobBuilder;
use toml::{Table, Value};

use super::package::MANIFEST;
use crate::prover::paths;
use crate::prover::tree::Snapshot;

/// The value under a chain of keys. Cargo also takes most keys with `_` for `-`.
pub fn get<'a>(table: &'a Table, keys: &[&str]) -> Option<&'a Value> {
    let (first, rest) = keys.split_first()?;
    let value = table.get(*first).or_else(|| table.get(&first.replace('-', "_")))?;
    if rest.is_empty() { Some(value) } else { get(value.as_table()?, rest) }
}

pub fn text<'a>(table: &'a Table, keys: &[&str]) -> Option<&'a str> {
    get(table, keys)?.as_str()
}

pub fn flag(table: &Table, keys: &[&str]) -> Option<bool> {
    get(table, keys)?.as_bool()
}

pub fn texts<'a>(table: &'a Table, keys: &[&str]) -> Vec<&'a str> {
    get(table, keys).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
}

/// `None` if the path leaves the tree.
pub fn follow(folder: &str, path: &str) -> Option<String> {
    paths::follow(folder, &path.replace('\\', "/")).filter(|_| !path.starts_with('/'))
}

/// The error says why the file cannot be read.
pub fn read(side: &Snapshot, path: &str) -> Result<Table, String> {
    let bytes = side.bytes(path).ok_or("it is too large")?;
    let text = str::from_utf8(&bytes).map_err(|_| "it is not UTF-8")?;
    text.trim_start_matches('\u{feff}').parse().map_err(|error: toml::de::Error| error.message().to_owned())
}

/// The `[package]` table, which was once called `[project]`.
pub fn package_table(manifest: &Table) -> Option<&Table> {
    manifest.get("package").or_else(|| manifest.get("project"))?.as_table()
}

/// A manifest that has a `[workspace]`, or a package that is in none.
#[derive(Clone, Copy)]
pub struct Workspace<'a> {
    pub folder: &'a str,
    pub manifest: &'a Table,
}

impl<'a> Workspace<'a> {
    /// A setting of `[package]`, which may be inherited. The error says that there is nothing to inherit.
    pub fn setting(self, package: &'a Table, key: &str) -> Result<Option<&'a str>, String> {
        if flag(package, &[key, "workspace"]) != Some(true) {
            return Ok(text(package, &[key]));
        }
        let inherited = text(self.manifest, &["workspace", "package", key]);
        inherited.map(Some).ok_or_else(|| format!("its workspace has no `{key}` to inherit"))
    }

    fn folders(self, key: &str) -> impl Iterator<Item = String> {
        texts(self.manifest, &["workspace", key])
            .into_iter()
            .filter_map(move |path| follow(self.folder, path))
    }

    /// The members that are named one by one.
    pub fn named_members(self) -> impl Iterator<Item = String> {
        self.folders("members").chain(self.folders("default-members")).filter(|member| !is_pattern(member))
    }

    pub fn lists(self, folder: &str) -> bool {
        folder == self.folder || self.has_in("members", folder)
    }

    /// Whether a command at the root, with no option, includes the package in `folder`.
    pub fn has_by_default(self, folder: &str) -> bool {
        if get(self.manifest, &["workspace", "default-members"]).is_some() {
            return self.has_in("default-members", folder);
        }
        folder == self.folder || package_table(self.manifest).is_none()
    }

    fn has_in(self, key: &str, folder: &str) -> bool {
        let matches = |pattern: &str| {
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(folder))
        };
        self.folders(key).any(|member| member == folder || is_pattern(&member) && matches(&member))
    }

    fn excludes(self, folder: &str) -> bool {
        let holds = |outer: String| outer == folder || paths::is_under(folder, &outer);
        self.folders("exclude").any(holds) && !self.folders("members").any(holds)
    }
}

fn is_pattern(member: &str) -> bool {
    member.contains(['*', '?', '['])
}

/// Every manifest of the tree, by its folder.
pub struct Manifests(pub BTreeMap<String, Result<Table, String>>);

impl Manifests {
    pub fn of(side: &Snapshot) -> Self {
        let all = side.listing().unwrap_or_default().iter().filter(|(path, _)| paths::name(path) == MANIFEST);
        Self(all.map(|(path, _)| (paths::folder(path).to_owned(), read(side, path))).collect())
    }

    /// The error is the folder of a manifest on the way that cannot be read, and why not.
    pub fn workspace_of<'a>(&'a self, own: Workspace<'a>) -> Result<Workspace<'a>, (&'a str, &'a str)> {
        let named = package_table(own.manifest).and_then(|package| text(package, &["workspace"]));
        let path = paths::join(
            &named.and_then(|to| follow(own.folder, to)).unwrap_or(own.folder.to_owned()),
            MANIFEST,
        );
        for (folder, manifest) in paths::ancestors(&path).filter_map(|folder| self.0.get_key_value(folder)) {
            let manifest = manifest.as_ref().map_err(|why| (folder.as_str(), why.as_str()))?;
            let candidate = Workspace { folder, manifest };
            if manifest.contains_key("workspace") && (folder == own.folder || !candidate.excludes(own.folder))
            {
                return Ok(candidate);
            }
        }
        Ok(own)
    }
}
