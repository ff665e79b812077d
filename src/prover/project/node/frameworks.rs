//! What frameworks and bundlers take from a package's files, with no import that says so.

use bstr::ByteSlice;

use super::packages::Package;
use crate::prover::paths;
use crate::prover::project::aliases::may_set_alias;
use crate::prover::tree::Snapshot;

/// They make a route of each file in some folders.
#[rustfmt::skip]
const ROUTERS: [&str; 12] = [
    "next", "nuxt", "astro", "gatsby", "expo-router", "nitropack", "@remix-run/dev", "@remix-run/react",
    "@react-router/dev", "@sveltejs/kit", "@solidjs/start", "@builder.io/qwik-city",
];
/// Routers take these from a route's own file.
#[rustfmt::skip]
const ROUTE_EXPORTS: [&str; 19] = [
    "getServerSideProps", "getStaticProps", "getStaticPaths", "generateMetadata", "generateStaticParams",
    "metadata", "config", "revalidate", "dynamic", "loader", "action", "load", "GET", "HEAD", "POST", "PUT",
    "PATCH", "DELETE", "OPTIONS",
];
/// The only files of an `app` folder that are routes.
const APP_ROUTES: [&str; 8] =
    ["page", "layout", "route", "template", "loading", "error", "not-found", "root"];
/// What the names of the files start with in which aliases are set.
#[rustfmt::skip]
const CONFIGURED_TOOLS: [&str; 14] = [
    "vite", "webpack", "rollup", "rspack", "esbuild", "jest", "babel", ".babelrc", "next.", "nuxt.", "svelte.", "metro",
    "craco", "vue.",
];

/// Which exports a build makes visible everywhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AutoImports {
    /// Those in folders of some names.
    Conventional,
    /// Those that code in a configuration picks.
    Configured,
}

fn is_a_route(path: &str) -> bool {
    let is_in = |name: &str| paths::folder(path).split('/').any(|part| part == name);
    is_in("pages") || is_in("routes") || (is_in("app") && APP_ROUTES.contains(&paths::stem(path)))
}

/// Whether a router may take the name from this file, even if no manifest shows one.
pub fn is_route_export(path: &str, name: &str) -> bool {
    ROUTE_EXPORTS.contains(&name) && is_a_route(path)
}

/// `path` is within the package.
pub fn is_routed(package: &Package, path: &str) -> bool {
    let is_special =
        matches!(path.trim_start_matches("src/").split('.').next(), Some("middleware" | "hooks"));
    let is_a_helper = package.depends_on("@sveltejs/kit") && !paths::name(path).starts_with('+');
    (is_special || (is_a_route(path) && !is_a_helper)) && ROUTERS.iter().any(|name| package.depends_on(name))
}

/// `path` is within the package.
pub fn auto_imports(package: &Package, path: &str) -> Option<AutoImports> {
    let has_any = |names: &[&str]| names.iter().any(|name| package.depends_on(name));
    let is_scanned = |part: &str| matches!(part, "composables" | "utils" | "stores" | "components" | "types");
    if has_any(&["unplugin-auto-import", "unplugin-vue-components", "unimport"]) {
        Some(AutoImports::Configured)
    } else {
        (has_any(&["nuxt", "nuxt3", "nitropack", "wxt"]) && paths::folder(path).split('/').any(is_scanned))
            .then_some(AutoImports::Conventional)
    }
}

/// Whether a tool's configuration beside the package may put a file in the place of the dependency `name`.
pub fn may_replace(side: &Snapshot, package: &Package, name: &str) -> bool {
    const ENTRY_BYTES: usize = 120;
    let gives_a_path = |text: &[u8], at: usize| {
        let entry = text.get(at + name.len()..).unwrap_or_default();
        let entry = entry.get(..ENTRY_BYTES).unwrap_or(entry);
        ["./", "<rootDir>", "__dirname", "resolve(", "src/"].iter().any(|sign| entry.contains_str(sign))
    };
    let sets_it = |path: &String| {
        let is_a_configuration = CONFIGURED_TOOLS.iter().any(|tool| paths::name(path).starts_with(tool));
        is_a_configuration.then(|| side.bytes(path)).flatten().is_some_and(|text| {
            may_set_alias(&text, name, name) && text.find_iter(name).any(|at| gives_a_path(&text, at))
        })
    };
    package.replaces(name) || side.files_in(package.folder(), "").iter().any(sets_it)
}
