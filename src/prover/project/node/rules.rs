//! How each kind of loader completes a specifier.

use oxc_resolver::{ResolveOptions, TsconfigDiscovery};

use crate::prover::paths;

/// How a module is asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Request {
    Import,
    /// An `import()` in a file without ES syntax, which nothing is likely to bundle.
    ImportFromScript,
    Require,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Loader {
    Node,
    Bundler,
    TypeScript,
    /// Finds whatever some configuration of some tool might.
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rules {
    pub loader: Loader,
    /// Neither an ending nor `index` is added.
    pub is_exact: bool,
    pub is_require: bool,
}

/// What the compiler writes, and the sources and declarations that can stand for it.
const COMPILED: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx", ".d.ts"]),
    (".jsx", &[".tsx", ".d.ts"]),
    (".mjs", &[".mts", ".d.mts"]),
    (".cjs", &[".cts", ".d.cts"]),
];
/// React Native takes `a.ios.js` for `./a`.
pub const PLATFORMS: [&str; 4] = ["ios", "android", "native", "web"];

pub fn is_typescript(path: &str) -> bool {
    matches!(paths::extension(path), "ts" | "tsx" | "mts" | "cts")
}

pub fn is_declaration_file(path: &str) -> bool {
    described_by(path).is_some()
}

/// The JavaScript file that a declaration file is about.
pub fn described_by(declarations: &str) -> Option<String> {
    COMPILED.iter().find_map(|(output, sources)| {
        Some(format!("{}{output}", declarations.strip_suffix(sources.last()?)?))
    })
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

impl Rules {
    pub const ANY: Self = Self { loader: Loader::Any, is_exact: false, is_require: false };

    fn endings(self) -> Vec<String> {
        match self.loader {
            Loader::Node => owned(&[".js", ".json", ".node"]),
            Loader::Bundler => owned(&[".js", ".ts", ".jsx", ".tsx", ".json"]),
            Loader::TypeScript => owned(&[".ts", ".tsx", ".d.ts", ".js", ".jsx"]),
            Loader::Any => {
                let code = [".ts", ".tsx", ".js", ".jsx"];
                let others = [".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue", ".svelte"];
                let by_platform =
                    PLATFORMS.iter().flat_map(|name| code.map(|ending| format!(".{name}{ending}")));
                [owned(&code), owned(&others), by_platform.collect()].concat()
            }
        }
    }

    /// `conditions` are those of an `exports` map, and also fields that come before `main`.
    pub fn options(self, conditions: &[String]) -> ResolveOptions {
        let alias = |(output, sources): &(&str, &[&str])| {
            let (own, sources) = (owned(&[output]), owned(sources));
            let in_order = if self.loader == Loader::TypeScript { [sources, own] } else { [own, sources] };
            ((*output).to_owned(), in_order.concat())
        };
        let kind = if self.is_require { "require" } else { "import" };
        ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            condition_names: [conditions, &owned(&[kind])].concat(),
            main_fields: [conditions, &owned(&["main"])].concat(),
            extensions: self.endings(),
            extension_alias: COMPILED.iter().filter(|_| self.loader != Loader::Node).map(alias).collect(),
            fully_specified: self.is_exact,
            builtin_modules: true,
            node_path: false,
            ..ResolveOptions::default()
        }
    }
}
