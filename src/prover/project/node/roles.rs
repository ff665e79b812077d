//! What a file is to its project, apart from being a module that others import.

use itertools::Itertools;

use super::disk::mounted;
use super::frameworks::{self, AutoImports};
use super::packages::Package;
use super::rules::{Request, is_declaration_file, is_typescript};
use super::specifiers::{Found, Project};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::paths;

impl Project<'_> {
    /// Its nearest package, and its path within that.
    fn home<'p>(&self, path: &'p str) -> Option<(&Package, &'p str)> {
        let package = self.packages.around(path).next()?;
        Some((package, path.strip_prefix(package.folder())?.trim_start_matches('/')))
    }

    /// Whether the compiler reads the file, even if nothing imports it or the configuration expects something to.
    pub fn is_included(&self, path: &str) -> bool {
        let is_reached = || !is_declaration_file(path) && self.settings(path).lists_only_roots();
        is_typescript(path)
            && (is_reached()
                || self.settled(|| self.owners.find_tsconfig(mounted(path))).is_ok_and(|own| own.is_some()))
    }

    /// With the file's path within its package.
    pub fn auto_imports(&self, path: &str) -> Option<(AutoImports, String)> {
        let (package, within) = self.home(path)?;
        Some((frameworks::auto_imports(package, within)?, within.to_owned()))
    }

    /// Why something that is no code of the tree takes the file's exports, if anything does.
    pub fn promise(&self, path: &str) -> Option<JavaScriptFact> {
        let is_default = |within: &str| matches!(within, "index.js" | "index.cjs" | "index.mjs" | "index.ts");
        let Some((package, within)) = self.home(path) else {
            return is_default(path).then_some(JavaScriptFact::PackageEntry);
        };
        if frameworks::is_routed(package, within) {
            let route = within.rsplit_once('.').map_or(within, |(route, _)| route);
            return Some(JavaScriptFact::Route(
                route.trim_start_matches("src/").trim_end_matches("/index").to_owned(),
            ));
        }
        let entries = package.entries().filter_map(|entry| paths::follow("", entry)).unique().collect_vec();
        let leads_here =
            |entry: &String| match self.find(&package.path, &format!("./{entry}"), Request::Require) {
                Found::Files { paths, .. } => paths.iter().any(|found| **found == *path),
                _ => false,
            };
        let is_entry = entries.iter().any(leads_here) || (entries.is_empty() && is_default(within));
        (is_entry && !package.is_private()).then_some(JavaScriptFact::PackageEntry)
    }
}
