//! What frameworks and bundlers take from a package's files, with no import that says so.

use super::packages::Package;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::paths;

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
/// Tools take what these export, by their names alone.
#[rustfmt::skip]
const TASK_FILES: [&str; 8] =
    ["gulpfile", "gruntfile", "knexfile", "gatsby-node", "gatsby-config", "gatsby-browser", "gatsby-ssr", "plopfile"];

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
    let is_a_function =
        path.starts_with("api/") && !path.contains("/_") && package.depends_on("@vercel/node");
    is_a_function
        || ((is_special || (is_a_route(path) && !is_a_helper))
            && ROUTERS.iter().any(|name| package.depends_on(name)))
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

/// Whether a host calls what the package's entry exports.
pub fn is_hosted(package: &Package) -> bool {
    const HOSTS: [&str; 7] = [
        "firebase-functions",
        "@google-cloud/functions-framework",
        "@azure/functions",
        "@types/aws-lambda",
        "wrangler",
        "vscode",
        "@types/vscode",
    ];
    HOSTS.iter().any(|name| package.depends_on(name))
}

/// What a tool that finds the file by its name or folder takes it for. `path` is within its package.
pub fn found_by_a_tool(path: &str) -> Option<JavaScriptFact> {
    let (name, stem) = (paths::name(path), paths::stem(path));
    let bare = name.rsplit_once('.').map_or(name, |(bare, _)| bare);
    let is_a_configuration = bare.ends_with(".config")
        || (bare.starts_with('.') && bare.ends_with("rc"))
        || TASK_FILES.contains(&&*stem.to_lowercase());
    let kind = match paths::name(paths::folder(path)) {
        "" if is_a_configuration => "configuration",
        "migrations" | "seeds" | "seeders" if stem != "index" => "migration",
        ".storybook" => "configuration",
        _ if bare.ends_with(".stories") => "story file",
        _ => return None,
    };
    Some(JavaScriptFact::FoundByATool(kind, bare.to_owned()))
}
