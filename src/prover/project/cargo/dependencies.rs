//! The dependencies of a package, with what they inherit and what patches make of them.

use toml::{Table, Value};

use super::manifest::{self, Manifests, Workspace, flag, follow, get, package_table, text, texts};
use super::package::{Dependency, Purpose, Source};
use crate::git::Mode;
use crate::prover::paths;
use crate::prover::tree::Snapshot;

const SECTIONS: [(&str, Purpose); 3] = [
    ("dependencies", Purpose::Normal),
    ("dev-dependencies", Purpose::Development),
    ("build-dependencies", Purpose::Build),
];

/// What compatible versions share: `1` of `1.4`, and `0.7` of `0.7.2`. `None` for a range.
fn series(version: &str) -> Option<String> {
    let parts: Vec<&str> =
        version.trim_start_matches(['^', '~', '=', ' ']).split(['.', '-', '+']).take(3).collect();
    let parts = parts.get(..=parts.iter().position(|part| *part != "0")?)?;
    (!version.contains(',') && parts.iter().all(|part| part.parse::<u64>().is_ok())).then(|| parts.join("."))
}

fn entries(value: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    value.and_then(Value::as_table).into_iter().flatten()
}

fn field<'a>(entry: &'a Value, key: &str) -> Option<&'a str> {
    text(entry.as_table()?, &[key])
}

/// The packages that a workspace takes from a folder, wherever they are asked for, with that folder.
pub fn patches(side: &Snapshot, workspace: Workspace) -> Vec<(String, String)> {
    let configs = [".cargo/config.toml", ".cargo/config"].map(|name| paths::join(workspace.folder, name));
    let config = configs.iter().find_map(|path| manifest::read(side, path).ok()).unwrap_or_default();
    let patched = [&config, workspace.manifest].into_iter().flat_map(|table| entries(table.get("patch")));
    let all = patched
        .flat_map(|(_, patches)| entries(Some(patches)))
        .chain(entries(workspace.manifest.get("replace")));
    let patch = |(key, entry): (&String, &Value)| {
        let name = field(entry, "package").or(key.split([':', '@']).next())?;
        Some((name.to_owned(), follow(workspace.folder, field(entry, "path")?)?))
    };
    all.filter_map(patch).collect()
}

pub struct Context<'a> {
    pub side: &'a Snapshot<'a>,
    pub manifests: &'a Manifests,
    pub workspace: Workspace<'a>,
    pub patches: &'a [(String, String)],
}

impl Context<'_> {
    /// The error says which one has nothing to inherit.
    pub fn dependencies(&self, folder: &str, manifest: &Table) -> Result<Vec<Dependency>, String> {
        let by_platform =
            entries(manifest.get("target")).filter_map(|(name, table)| Some((Some(name), table.as_table()?)));
        let mut found = Vec::new();
        for (platform, table) in [(None, manifest)].into_iter().chain(by_platform) {
            for (section, purpose) in SECTIONS {
                for (key, own) in entries(get(table, &[section])) {
                    let says = |key: &str| own.as_table().and_then(|own| flag(own, &[key])) == Some(true);
                    let (base, entry) = if says("workspace") {
                        let inherited = get(self.workspace.manifest, &["workspace", "dependencies", key]);
                        let lack = || format!("its workspace has no dependency `{key}` to inherit");
                        (self.workspace.folder, inherited.ok_or_else(lack)?)
                    } else {
                        (folder, own)
                    };
                    let package = field(entry, "package");
                    let tables = || [entry, own].into_iter().filter_map(Value::as_table);
                    let has_defaults =
                        tables().next().is_none_or(|table| flag(table, &["default-features"]) != Some(false));
                    let features = tables()
                        .flat_map(|table| texts(table, &["features"]))
                        .chain(has_defaults.then_some("default"));
                    found.push(Dependency {
                        features: features.map(str::to_owned).collect(),
                        key: key.clone(),
                        package: package.map(str::to_owned),
                        source: self.source(base, package.unwrap_or(key), entry),
                        purpose,
                        is_optional: says("optional"),
                        platform: platform.cloned(),
                    });
                }
            }
        }
        Ok(found)
    }

    fn source(&self, base: &str, package: &str, entry: &Value) -> Source {
        if let Some(path) = field(entry, "path") {
            let folder = follow(base, path).filter(|folder| !self.is_in_a_submodule(folder));
            return folder.map_or_else(|| Source::Outside(paths::name(path).to_owned()), Source::Folder);
        }
        let version = entry.as_str().or_else(|| field(entry, "version")).unwrap_or("*");
        let wanted = series(version);
        let fits = |folder: &str| {
            wanted.as_ref().zip(self.series_of(folder)).is_none_or(|(wanted, has)| *wanted == has)
        };
        match self.patches.iter().find(|(name, folder)| name == package && fits(folder)) {
            Some((_, folder)) if !self.is_in_a_submodule(folder) => Source::Folder(folder.clone()),
            _ => {
                let place = ["registry", "git", "branch", "tag", "rev"]
                    .into_iter()
                    .filter_map(|key| field(entry, key));
                Source::Outside(
                    place.chain([wanted.as_deref().unwrap_or(version)]).collect::<Vec<_>>().join(" "),
                )
            }
        }
    }

    fn series_of(&self, folder: &str) -> Option<String> {
        let package = package_table(self.manifests.0.get(folder)?.as_ref().ok()?)?;
        series(self.workspace.setting(package, "version").ok()??)
    }

    fn is_in_a_submodule(&self, folder: &str) -> bool {
        let mut places = paths::ancestors(folder).chain([folder]).filter_map(|place| self.side.entry(place));
        places.any(|entry| entry.mode == Mode::Submodule)
    }
}
