//! Each `package.json` of a tree: what it depends on, and which of those an install links to the tree.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobSet};
use itertools::Itertools;
use serde_json::Value;
use yaml_rust2::parser::{Event, Parser};

use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// Those that say which version is installed come first.
const TABLES: [&str; 4] = ["dependencies", "optionalDependencies", "devDependencies", "peerDependencies"];
/// The fields beside `main` in which some tool looks for a package's entry.
const ENTRY_FIELDS: [&str; 6] = ["types", "typings", "module", "browser", "source", "react-native"];

pub struct Package {
    pub path: TreePath,
    /// An empty object where the manifest cannot be read.
    pub text: Arc<[u8]>,
    pub unreadable: Option<String>,
    json: Value,
    files: OnceCell<Patterns>,
    /// The lines of its `.npmignore`, as patterns for `files`.
    ignored: Option<Vec<String>>,
}

/// A package of the tree that stands in some `node_modules`.
#[derive(Clone)]
pub struct Link {
    pub folder: String,
    /// A manifest says so. Otherwise the package only has the name.
    is_declared: bool,
}

pub struct Packages {
    by_folder: BTreeMap<String, Package>,
    /// By the folder that holds the `node_modules`, and by name.
    links: BTreeMap<String, BTreeMap<String, Link>>,
    /// The dependencies that some packages want in one major version, and some in another.
    contested: BTreeSet<String>,
}

/// `@scope/name` or `name`, and the rest without its slash.
pub fn split_specifier(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    let parts = slash.and_then(|(at, _)| specifier.get(..at).zip(specifier.get(at + 1..)));
    parts.unwrap_or((specifier, ""))
}

/// What two ranges share if one install can serve both. `None` if any version will do.
fn major(range: &str) -> Option<&str> {
    let version = range.trim_start_matches(['^', '~', '=', 'v', ' ']);
    match version.split('.').next() {
        Some(number) if number.parse::<u64>().is_ok() => Some(number),
        _ => {
            (range.contains(['/', ':']) && !matches!(range, "catalog:" | "catalog:default")).then_some(range)
        }
    }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        Value::Object(table) => table.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn keys(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(values) => values.iter().flat_map(keys).collect(),
        Value::Object(table) => {
            table.keys().map(String::as_str).chain(table.values().flat_map(keys)).collect()
        }
        _ => Vec::new(),
    }
}

fn glob_set<'a>(patterns: impl Iterator<Item = &'a str>) -> GlobSet {
    let globs = patterns.filter_map(|pattern| {
        GlobBuilder::new(pattern.trim_start_matches("./").trim_matches('/'))
            .literal_separator(true)
            .build()
            .ok()
    });
    GlobSet::new(globs).unwrap_or_default()
}

fn parse(text: &[u8]) -> Result<Value, String> {
    let json: Value = serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))
        .map_err(|error| error.to_string())?;
    if json.is_object() { Ok(json) } else { Err("it is no JSON object".to_owned()) }
}

/// The list under `packages`. Reading events, and no document, leaves aliases unexpanded and needs no stack.
fn pnpm_patterns(text: &str) -> Option<Vec<String>> {
    let (mut parser, mut depth, mut is_in_the_list, mut patterns) =
        (Parser::new_from_str(text), 0, false, Vec::new());
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(patterns).filter(|patterns| !patterns.is_empty()),
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Scalar(key, ..) if depth == 1 => is_in_the_list = key == "packages",
            Event::Scalar(pattern, ..) if is_in_the_list => patterns.push(pattern),
            Event::Alias(_) if is_in_the_list => return None,
            _ => {}
        }
    }
}

/// Those of a list that take paths in, and those with a `!`, which leave them out.
struct Patterns {
    included: GlobSet,
    excluded: GlobSet,
}

impl Patterns {
    fn new(patterns: &[impl AsRef<str>]) -> Self {
        let all = || patterns.iter().map(AsRef::as_ref);
        Self {
            included: glob_set(all().filter(|glob| !glob.starts_with('!'))),
            excluded: glob_set(all().filter_map(|glob| glob.strip_prefix('!'))),
        }
    }
}

/// Everything, less what an ignore file may leave out. Its exceptions are not followed.
fn as_file_patterns(ignored: &str) -> Vec<String> {
    let lines =
        ignored.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
    let excluded = lines.map(|line| match line.trim_end_matches('/').contains('/') {
        true => format!("!{line}"),
        false => format!("!**/{line}"),
    });
    excluded.chain(["**".to_owned()]).collect()
}

/// Says whether a package is one that the patterns of the workspace in `root` take in.
fn membership(root: &str, patterns: &[String]) -> impl Fn(&Package) -> bool + use<> {
    let Patterns { included, excluded } = Patterns::new(patterns);
    let root = root.to_owned();
    move |member| {
        let place = member.folder().strip_prefix(&root).unwrap_or_default().trim_start_matches('/');
        paths::is_under(member.folder(), &root) && included.is_match(place) && !excluded.is_match(place)
    }
}

impl Package {
    fn read(side: &Snapshot, path: &TreePath) -> Self {
        let (text, files) = (side.bytes(path).unwrap_or_default(), OnceCell::new());
        let list = Some(paths::join(paths::folder(path), ".npmignore")).filter(|list| side.has_file(list));
        let ignored =
            list.and_then(|list| side.bytes(&list)).map(|list| as_file_patterns(&list.to_str_lossy()));
        match parse(&text) {
            Ok(json) => Self { path: path.clone(), text, unreadable: None, json, files, ignored },
            Err(why) => Self {
                path: path.clone(),
                text: Arc::new(*b"{}"),
                unreadable: Some(why),
                json: Value::Null,
                files,
                ignored,
            },
        }
    }

    pub fn folder(&self) -> &str {
        paths::folder(&self.path)
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.json.get(name)?.as_str()
    }

    pub fn has_exports(&self) -> bool {
        self.json.get("exports").is_some_and(|exports| !exports.is_null())
    }

    /// The conditions and fields by which its entries may differ from one tool to another.
    pub fn conditions(&self) -> BTreeSet<&str> {
        let maps = ["exports", "imports"].into_iter().filter_map(|name| self.json.get(name));
        let conditions = maps.flat_map(keys).filter(|key| !key.starts_with(['.', '#']));
        conditions.chain(ENTRY_FIELDS.into_iter().filter(|name| self.field(name).is_some())).collect()
    }

    /// The paths that it offers to users, without patterns.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        let fields = ["main", "bin", "exports"].into_iter().chain(ENTRY_FIELDS);
        fields.filter_map(|name| self.json.get(name)).flat_map(strings).filter(|entry| !entry.contains('*'))
    }

    /// What Node is given by its scripts.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        let scripts = self.json.get("scripts").into_iter().flat_map(strings);
        scripts.flat_map(|script| script.split(['&', ';', '|'])).filter_map(|command| {
            let mut words =
                command.split_whitespace().skip_while(|word| !matches!(*word, "node" | "nodemon")).skip(1);
            words.next().filter(|word| !word.starts_with('-') && !word.contains(['$', '*', '"', '\'']))
        })
    }

    /// What npm, Node and the package's tools take when nothing else is said.
    pub fn defaults(&self) -> impl Iterator<Item = &str> {
        let server = self.json.pointer("/scripts/start").is_none().then_some("server.js");
        let index =
            (self.field("main").is_none() && !self.has_exports() && !self.is_private()).then_some("index");
        const OF_TOOLS: [(&str, &str); 5] = [
            ("@nestjs/cli", "src/main"),
            ("react-scripts", "src/index"),
            ("react-scripts", "src/setupProxy"),
            ("react-scripts", "src/setupTests"),
            ("webpack", "src/index"),
        ];
        let of_tools = OF_TOOLS.into_iter().filter(|(tool, _)| self.depends_on(tool)).map(|(_, entry)| entry);
        server.into_iter().chain(index).chain(of_tools)
    }

    /// Whether nothing that it depends on is known to rewrite or to follow an alias.
    pub fn runs_as_compiled(&self) -> bool {
        const TOOLS: &str = "alias babel bun esbuild expo nest next nuxt nx parcel paths react rollup rspack swc ts-node tsup tsx vite webpack angular";
        !self.dependencies(&TABLES).any(|(name, _)| TOOLS.split(' ').any(|tool| name.contains(tool)))
    }

    /// Whether users get at an entry only by a path after the package's name.
    pub fn is_a_subpath(&self, entry: &str) -> bool {
        let is_a_map = |exports: &&Value| keys(exports).iter().any(|key| key.starts_with('.'));
        let exports = self.json.get("exports");
        let root = exports.filter(is_a_map).map_or(exports, |map| map.get("."));
        let fields = ["main"].into_iter().chain(ENTRY_FIELDS).filter_map(|name| self.json.get(name));
        !fields.chain(root).flat_map(strings).any(|own| own == entry)
    }

    fn dependencies(&self, tables: &[&str]) -> impl Iterator<Item = (&str, &str)> {
        let tables = tables.iter().filter_map(|table| self.json.get(table)?.as_object());
        tables.flatten().filter_map(|(name, range)| Some((name.as_str(), range.as_str()?)))
    }

    fn range(&self, tables: &[&str], name: &str) -> Option<&str> {
        tables.iter().find_map(|table| self.json.get(table)?.get(name)?.as_str())
    }

    pub fn depends_on(&self, name: &str) -> bool {
        self.range(&TABLES, name).is_some()
    }

    pub fn does_without(&self, name: &str) -> bool {
        let as_a_peer = || self.json.get("peerDependenciesMeta")?.get(name)?.get("optional")?.as_bool();
        self.range(&["optionalDependencies"], name).is_some() || as_a_peer() == Some(true)
    }

    /// Whether it has a bundler or Jest put something else in the place of a dependency.
    pub fn replaces(&self, name: &str) -> bool {
        let tables = ["/browser", "/alias", "/_moduleAliases", "/jest/moduleNameMapper"].into_iter();
        let mut entries = tables.filter_map(|table| self.json.pointer(table)?.as_object()).flatten();
        entries.any(|(key, value)| key.trim_matches(['^', '$']) == name && value.is_string())
    }

    /// Whether what is published has the file at this path within it. `None` if no list says.
    pub fn packs(&self, path: &str) -> Option<bool> {
        let ignored = || Some(self.ignored.as_ref()?.iter().map(String::as_str).collect());
        let listed = self.json.get("files").map(strings).or_else(ignored).filter(|_| !self.is_private())?;
        let Patterns { included, excluded } = self.files.get_or_init(|| Patterns::new(&listed));
        let covers =
            |globs: &GlobSet| globs.is_match(path) || paths::ancestors(path).any(|own| globs.is_match(own));
        let main = self.field("main").unwrap_or("index.js");
        let mut always = self.json.get("bin").into_iter().flat_map(strings).chain([main, "package.json"]);
        Some(
            (covers(included) && !covers(excluded)) || always.any(|own| own.trim_start_matches("./") == path),
        )
    }

    pub fn only_develops_with(&self, name: &str) -> bool {
        TABLES.iter().filter(|table| self.range(&[table], name).is_some()).eq(&["devDependencies"])
    }

    /// Whether it tells bundlers that some of its files, or all, do nothing but export names.
    pub fn disclaims_effects(&self) -> bool {
        self.json.get("sideEffects").is_some_and(|claim| claim.as_bool() != Some(true))
    }

    /// The files on either side of its `browser` table.
    pub fn swapped_for_browsers(&self) -> impl Iterator<Item = &str> {
        let table = self.json.get("browser").filter(|table| table.is_object()).into_iter();
        table
            .flat_map(|table| [keys(table), strings(table)])
            .flatten()
            .filter(|entry| entry.starts_with("./"))
    }

    /// The text of the scripts that run tests, and of the tables for runners.
    pub fn test_settings(&self) -> String {
        let scripts = self.json.get("scripts").and_then(Value::as_object).into_iter().flatten();
        let runs_tests = |name: &str| ["test", "unit", "spec", "e2e"].iter().any(|word| name.contains(word));
        let runners =
            ["jest", "mocha", "ava", "tap"].into_iter().filter(|name| self.json.get(name).is_some());
        let tables = runners.clone().filter_map(|name| self.json.get(name));
        scripts
            .filter(|(name, script)| {
                runs_tests(name) || script.as_str().is_some_and(|it| it.contains("jest"))
            })
            .map(|(_, script)| script)
            .chain(tables)
            .flat_map(strings)
            .chain(runners)
            .join(" ")
    }

    pub fn is_private(&self) -> bool {
        self.json.get("private").and_then(Value::as_bool) == Some(true)
    }

    /// The patterns of its npm, Yarn or Lerna workspace. pnpm links only what says `workspace:`.
    fn member_patterns(&self, side: &Snapshot) -> Vec<String> {
        let lerna = side.bytes(&paths::join(self.folder(), "lerna.json")).and_then(|text| parse(&text).ok());
        let own = self.json.get("workspaces").map(|listed| listed.get("packages").unwrap_or(listed));
        let lists = own.into_iter().chain(lerna.as_ref().and_then(|lerna| lerna.get("packages")));
        lists.flat_map(strings).map(str::to_owned).collect()
    }
}

const INSTALLED: &[&str] = TABLES.split_at(3).0;

impl Packages {
    pub fn read(side: &Snapshot) -> Self {
        let listing = side.listing().unwrap_or_default().iter();
        let manifests =
            listing.filter(|(path, entry)| entry.is_regular() && paths::name(path) == "package.json");
        let by_folder: BTreeMap<_, _> =
            manifests.map(|(path, _)| (paths::folder(path).to_owned(), Package::read(side, path))).collect();
        let ranges = by_folder.values().flat_map(|package| package.dependencies(INSTALLED));
        let majors = ranges.filter_map(|(name, range)| Some((name, major(range)?))).unique();
        let contested = majors.map(|(name, _)| name).duplicates().map(str::to_owned).collect();
        let mut packages = Self { by_folder, links: BTreeMap::new(), contested };
        packages.links = packages.find_links(side);
        packages
    }

    fn find_links(&self, side: &Snapshot) -> BTreeMap<String, BTreeMap<String, Link>> {
        let is_ours = |package: &&Package| !package.path.split('/').any(|part| part == "node_modules");
        let ours = || self.by_folder.values().filter(is_ours);
        let by_name = ours().filter_map(|package| Some((package.field("name")?, package))).into_group_map();
        let mut links: BTreeMap<String, BTreeMap<String, Link>> = BTreeMap::new();
        let mut link = |host: &str, name: &str, folder: &str, is_declared: bool| {
            if !matches!(name, "" | "." | "..") && split_specifier(name).1.is_empty() {
                let link = Link { folder: folder.to_owned(), is_declared };
                links.entry(host.to_owned()).or_default().entry(name.to_owned()).or_insert(link);
            }
        };
        let is_a_fixture = |package: &Package| package.path.as_bytes().contains_str("fixture");
        let likeliest = |name: &str| {
            let rank = |package: &&&Package| (is_a_fixture(package), package.path.matches('/').count());
            by_name.get(name)?.iter().min_by_key(rank).copied()
        };
        let files = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        let workspace = |path: &'_ TreePath| {
            let (root, text) = (paths::folder(path), side.bytes(path)?);
            Some((root.to_owned(), pnpm_patterns(&text.to_str_lossy()).map(|globs| membership(root, &globs))))
        };
        let workspaces: BTreeMap<_, _> =
            files.filter(|path| paths::name(path) == "pnpm-workspace.yaml").filter_map(workspace).collect();
        for package in ours() {
            let pnpm = paths::ancestors(&package.path).find_map(|root| Some((root, workspaces.get(root)?)));
            for (name, range) in package.dependencies(&TABLES) {
                let folder = match range.split_once(':') {
                    Some(("file" | "link" | "portal", path)) => paths::follow(package.folder(), path),
                    Some(("workspace", path)) if path.starts_with('.') => {
                        paths::follow(package.folder(), path)
                    }
                    Some(("workspace", range)) => {
                        let real_name = range.rsplit_once('@').map_or(name, |(real_name, _)| real_name);
                        let mut namesakes = by_name.get(real_name).into_iter().flatten().copied();
                        let member = match pnpm {
                            Some((root, Some(is_member))) => {
                                namesakes.find(|member| member.folder() == root || is_member(member))
                            }
                            Some((_, None)) => namesakes.exactly_one().ok(),
                            None => likeliest(real_name),
                        };
                        member.map(|member| member.folder().to_owned())
                    }
                    _ if range.starts_with('.') => paths::follow(package.folder(), range),
                    _ => None,
                };
                if let Some(folder) = folder.filter(|folder| side.folder(folder).is_some()) {
                    link(package.folder(), name, &folder, true);
                }
            }
            let patterns = package.member_patterns(side);
            if patterns.is_empty() {
                continue;
            }
            let is_member = membership(package.folder(), &patterns);
            for member in ours().filter(|member| is_member(member)) {
                link(package.folder(), member.field("name").unwrap_or_default(), member.folder(), true);
            }
        }
        // Other tools link by name alone, and a user that is missed is worse than one too many.
        for (name, package) in by_name.keys().filter_map(|name| Some((name, likeliest(name)?))) {
            if !is_a_fixture(package) {
                link("", name, package.folder(), false);
            }
        }
        links
    }

    pub fn all(&self) -> impl Iterator<Item = &Package> {
        self.by_folder.values()
    }

    pub fn at(&self, folder: &str) -> Option<&Package> {
        self.by_folder.get(folder)
    }

    /// The packages around a file, from its own outwards.
    pub fn around<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a Package> {
        paths::ancestors(path).filter_map(|folder| self.at(folder))
    }

    /// Each link's own path, and the folder that it leads to.
    pub fn link_paths(&self) -> impl Iterator<Item = (String, String)> {
        self.links.iter().flat_map(|(host, links)| {
            let modules = paths::join(host, "node_modules");
            links.iter().map(move |(name, link)| (paths::join(&modules, name), link.folder.clone()))
        })
    }

    pub fn link(&self, importer: &str, name: &str) -> Option<&Link> {
        paths::ancestors(importer).find_map(|host| self.links.get(host)?.get(name))
    }

    /// Whether an install surely gives the importer that folder, and not a release from a registry.
    pub fn is_certain(&self, importer: &str, name: &str, link: &Link) -> bool {
        let wanted = self.around(importer).find_map(|package| package.range(INSTALLED, name));
        let offered = self.at(&link.folder).and_then(|package| package.field("version"));
        let fits = |wanted: &str| match major(wanted) {
            Some(number) if number.parse::<u64>().is_ok() => {
                offered.and_then(major).is_none_or(|own| own == number)
            }
            _ => !wanted.starts_with("npm:"),
        };
        link.is_declared && wanted.is_none_or(fits)
    }

    /// What a declared dependency is called, with its version where the tree has several.
    pub fn dependency(&self, importer: &str, specifier: &str) -> Option<String> {
        let (name, rest) = split_specifier(specifier);
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        self.around(importer)
            .find_map(|package| package.range(&TABLES, name).or(package.range(&TABLES, &types)))?;
        let range = self.around(importer).find_map(|package| package.range(INSTALLED, name));
        Some(match range.and_then(major).filter(|_| self.contested.contains(name)) {
            Some(version) => format!("{name}@{version}/{rest}").trim_end_matches('/').to_owned(),
            None => specifier.to_owned(),
        })
    }
}
