//! What a file is to its project, apart from being a module that others import.

use std::rc::Rc;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::disk::mounted;
use super::frameworks::{self, AutoImports};
use super::layout::{Found, Project};
use super::packages::{Package, split_specifier};
use super::rules::{Request, is_declaration_file, is_typescript};
use super::runners::test_mark;
use crate::prover::model::Taker;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::paths;
use crate::prover::project::aliases::{has_aliases, may_give_a_path, sets_up_a_tool};
use crate::text;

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

    /// Whether a tool's configuration may put a file in the place of a dependency.
    pub(super) fn may_be_replaced(&self, importer: &str, specifier: &str) -> bool {
        let read = || {
            let files =
                self.side.listing().unwrap_or_default().iter().filter(|(path, _)| sets_up_a_tool(path));
            let tables = files.filter_map(|(path, _)| {
                let text = self.side.bytes(path).filter(|text| has_aliases(text))?;
                Some((self.home(path)?.0.folder().to_owned(), text))
            });
            FxHashMap::from_iter(tables.into_group_map())
        };
        let names = [specifier, split_specifier(specifier).0];
        let mut questions =
            self.packages.around(importer).flat_map(|package| names.map(|name| (package, name)));
        questions.any(|(package, name)| {
            let ask = || {
                let mut tables =
                    self.alias_tables.get_or_init(read).get(package.folder()).into_iter().flatten();
                package.replaces(name) || tables.any(|text| may_give_a_path(text, name))
            };
            *self
                .replaced
                .borrow_mut()
                .entry((package.folder().to_owned(), name.to_owned()))
                .or_insert_with(ask)
        })
    }

    /// Whether its package's `files` takes it in, or there is no such list.
    pub(super) fn is_packed(&self, path: &str) -> bool {
        self.home(path).is_none_or(|(package, within)| package.packs(within) != Some(false))
    }

    /// Whether it is known to run, as it stands, where its package is installed.
    pub(super) fn is_published(&self, path: &str) -> bool {
        self.home(path).is_some_and(|(package, within)| {
            package.packs(within) == Some(true) && test_mark(within).is_none()
        })
    }

    /// The package that a published file asks for, if those who install that file do not get it.
    pub fn left_uninstalled<'s>(&self, importer: &str, specifier: &'s str) -> Option<&'s str> {
        let (name, _) = split_specifier(specifier);
        (self.is_published(importer) && self.home(importer)?.0.only_develops_with(name)).then_some(name)
    }

    /// Whether a bundler may leave the file out when no name is taken from it.
    pub fn may_be_dropped(&self, path: &str) -> bool {
        self.home(path).is_some_and(|(package, _)| package.disclaims_effects())
    }

    /// Whether browsers get another file in its place, or get it in another's.
    pub fn is_swapped_for_browsers(&self, path: &str) -> bool {
        let Some((package, _)) = self.home(path) else { return false };
        package.swapped_for_browsers().any(|entry| self.leads_to(package, entry, path))
    }

    /// Whether some text of a file may be there for Tailwind to find its classes.
    pub fn may_list_styles(&self, path: &str, text: &[u8]) -> bool {
        says!(
            text,
            r"(?x-u) \b [a-z]+ (-[a-z]+)* - (\d+\b|\[)
                | \b (bg|border|col|cursor|fill|flex|font|grid|items|justify|object|rounded|shadow|text|[hmpw][blrtxy]?) - [a-z]"
        ) && self.packages.around(path).any(|package| package.depends_on("tailwindcss"))
    }

    /// What Babel or a bundler is told to call for JSX.
    pub fn jsx_pragmas(&self, path: &str) -> Rc<[String]> {
        let mut known = self.jsx_pragmas.borrow_mut();
        known.entry(paths::folder(path).to_owned()).or_insert_with(|| self.read_jsx_pragmas(path)).clone()
    }

    fn read_jsx_pragmas(&self, path: &str) -> Rc<[String]> {
        static PRAGMA: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r#"(?-u)\b(?:jsxFactory|jsxFragment|pragma|pragmaFrag)["']?\s*:\s*["']([\w.]+)"#,
            )
        });
        let may_have_one = |path: &String| {
            says!(paths::name(path).as_bytes(), r"(?-u)^(\.(babel|swc)rc|package\.json$)|\.config\.")
        };
        let files = self.packages.around(path).flat_map(|package| self.side.files_in(package.folder(), ""));
        let texts = files.filter(may_have_one).filter_map(|place| self.side.bytes(&place));
        texts.flat_map(|text| text::captured(&PRAGMA, &text).collect_vec()).collect()
    }

    /// What a router or another tool takes the file for, by its path alone.
    pub fn role(&self, path: &str) -> Option<JavaScriptFact> {
        match self.home(path) {
            Some((package, within)) if frameworks::is_routed(package, within) => {
                let route = within.rsplit_once('.').map_or(within, |(route, _)| route);
                Some(JavaScriptFact::Route(
                    route.trim_start_matches("src/").trim_end_matches("/index").to_owned(),
                ))
            }
            home => frameworks::found_by_a_tool(home.map_or(path, |(_, within)| within)),
        }
    }

    /// Why something that is no code of the tree may take the file's exports, and what that is.
    pub fn promise(&self, path: &str) -> Option<(JavaScriptFact, Taker)> {
        let is_default = |within: &str| matches!(within, "index.js" | "index.cjs" | "index.mjs" | "index.ts");
        if let Some(role) = self.role(path) {
            return Some((role, Taker::Tool));
        }
        let Some((package, within)) = self.home(path) else {
            return is_default(path).then_some((JavaScriptFact::PackageEntry, Taker::Installers));
        };
        let leads_here = |entry: &&str| self.leads_to(package, entry, path);
        let entries = package.entries().unique().filter(leads_here).collect_vec();
        let is_implied = package.entries().next().is_none() && is_default(within);
        let is_main = is_implied || entries.iter().any(|entry| !package.is_a_subpath(entry));
        let taker = match is_main {
            true if frameworks::is_hosted(package) => Taker::Tool,
            true if !package.is_private() => Taker::Installers,
            _ => Taker::Anyone,
        };
        (is_main || !entries.is_empty()).then_some((JavaScriptFact::PackageEntry, taker))
    }

    fn leads_to(&self, package: &Package, entry: &str, path: &str) -> bool {
        let specifier = format!("./{}", entry.trim_start_matches("./"));
        matches!(self.find(&package.path, &specifier, Request::Require), Found::Files { paths, .. } if paths.iter().any(|found| **found == *path))
    }
}
