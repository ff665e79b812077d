//! What a specifier means in a file.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::rc::Rc;

use itertools::Itertools;
use oxc_resolver::{ResolveContext, ResolveError, TsConfig};
use rustc_hash::FxHashSet;

use super::conventions::{USUAL_ALIASES, is_named_like_output, usual_sources, without_ending};
use super::disk::{mounted, unmounted};
use super::layout::{Found, Options, Project};
use super::packages::{Package, split_specifier};
use super::rules::{Loader, PLATFORMS, Request, Rules, described_by, is_declaration_file, is_typescript};
use super::settings::{Format, Settings};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::paths::{self, TreePath};

/// One specifier in one file.
#[derive(Clone, Copy)]
struct Search<'s> {
    importer: &'s str,
    specifier: &'s str,
    settings: &'s Settings,
    rules: Rules,
}

/// Why a specifier led to no file.
struct Failure {
    is_builtin: bool,
    is_unexported: bool,
    tried: FxHashSet<PathBuf>,
}

fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

fn files(paths: Vec<TreePath>, assumption: Option<JavaScriptFact>) -> Option<Found> {
    (!paths.is_empty()).then_some(Found::Files { paths, assumption })
}

impl Project<'_> {
    pub fn find(&self, importer: &str, specifier: &str, request: Request) -> Found {
        let mut found = self.find_from_folder(importer, specifier, request);
        if let Found::Files { paths, assumption: assumption @ None } = &mut found
            && is_relative(specifier)
            && self.is_published(importer)
            && !paths.iter().all(|path| self.is_packed(path))
        {
            *assumption = Some(JavaScriptFact::Unpublished);
        }
        found
    }

    /// The answer is the same for the importer's neighbours of the same kind.
    fn find_from_folder(&self, importer: &str, specifier: &str, request: Request) -> Found {
        let (settings, format) = (self.settings(importer), self.format(importer));
        let is_typed = is_typescript(importer);
        let is_exact = match request {
            Request::Require => false,
            Request::Import => format == Format::Module,
            Request::ImportFromScript => !is_typed || settings.follows_node(),
        };
        let loader = match request {
            _ if is_typed => Loader::TypeScript,
            Request::Import if !is_exact => Loader::Bundler,
            _ => Loader::Node,
        };
        let rules = Rules { loader, is_exact, is_require: request == Request::Require };
        let key = (
            paths::folder(importer).to_owned(),
            settings.path().map(str::to_owned),
            rules,
            specifier.to_owned(),
        );
        if let Some(known) = self.found.borrow().get(&key) {
            return known.clone();
        }
        let search = Search { importer, specifier, settings: &settings, rules };
        let found = if specifier.is_empty() {
            Found::Missing(String::new())
        } else if is_relative(specifier) {
            self.find_relative(search)
        } else {
            self.find_bare(search)
        };
        let found = self.with_companions(search, found);
        self.found.borrow_mut().insert(key, found.clone());
        found
    }

    fn resolve(
        &self,
        (folder, specifier): (&str, &str),
        config: Option<&TsConfig>,
        rules: Rules,
        conditions: &[&str],
    ) -> Result<TreePath, Failure> {
        let key = (rules, conditions.iter().map(|name| (*name).to_owned()).collect());
        let create = |(rules, names): &Options| Rc::new(self.base.clone_with_options(rules.options(names)));
        let resolver = Rc::clone(self.resolvers.borrow_mut().entry(key).or_insert_with_key(create));
        let mut tried = ResolveContext::default();
        let found =
            self.settled(|| resolver.resolve_with_context(mounted(folder), specifier, config, &mut tried));
        let path = found.and_then(|found| {
            unmounted(found.path()).map(TreePath::from).ok_or(ResolveError::NotFound(specifier.to_owned()))
        });
        path.map_err(|error| Failure {
            is_builtin: matches!(error, ResolveError::Builtin { .. }),
            is_unexported: matches!(error, ResolveError::PackagePathNotExported { .. }),
            tried: tried.missing_dependencies,
        })
    }

    pub(super) fn file_at(&self, path: &str, rules: Rules) -> Option<TreePath> {
        self.resolve(("", &format!("./{path}")), None, rules, &[]).ok()
    }

    /// By the importer's own rules if they find it, and otherwise by any.
    fn strictly_or_not(&self, rules: Rules, find: impl Fn(Rules) -> Vec<TreePath>) -> Option<Found> {
        let lenient = Rules { is_require: rules.is_require, ..Rules::ANY };
        files(find(rules), None).or_else(|| files(find(lenient), Some(JavaScriptFact::CompletedSpecifier)))
    }

    fn find_relative(&self, search: Search) -> Found {
        let Search { importer, specifier, settings, rules } = search;
        let request = (paths::folder(importer), specifier);
        let Some(place) = paths::follow(request.0, specifier) else {
            return Found::Missing(paths::join(request.0, specifier));
        };
        // The compiler takes a folder's index, and Node then takes the JSON file of its name.
        let has = |ending: &str| self.side.has_file(&format!("{place}.{ending}"));
        if has("json")
            && self.side.has_file(&paths::join(&place, "index.ts"))
            && !has("ts")
            && !specifier.ends_with('/')
        {
            return Found::Unknown { specifier: place, context: String::new() };
        }
        // The entry of a folder that is a package depends on the tool.
        let package = self.packages.at(&place);
        let conditions =
            || [None].into_iter().chain(package.into_iter().flat_map(Package::conditions).map(Some));
        let find = |rules| {
            let under = |name: Option<&str>| {
                self.resolve(request, settings.config.as_deref(), rules, name.as_slice()).ok()
            };
            conditions().filter_map(under).unique().collect()
        };
        if let Some(found) = self.strictly_or_not(rules, find) {
            return found;
        }
        let home = package.or_else(|| self.packages.around(&place).next()).map_or("", Package::folder);
        let top = place.strip_prefix(home).unwrap_or_default().trim_start_matches('/').split('/').next();
        let top = top.filter(|top| self.side.entry(&paths::join(home, top)).is_none());
        let is_output = package.is_some() || top.is_some_and(is_named_like_output);
        match self.resolve(request, None, Rules::ANY, &[]) {
            Err(Failure { tried, .. }) if is_output || top.is_some() => {
                self.source_of(home, &tried, is_output)
            }
            _ => None,
        }
        .unwrap_or(match is_output {
            true => Found::Unknown { specifier: place, context: String::new() },
            false => Found::Missing(place),
        })
    }

    /// Whether it names a part of one of the tree's packages that the `exports` of that package leave out.
    fn is_kept_from_importers(&self, specifier: &str, rules: Rules) -> bool {
        let (name, _) = split_specifier(specifier);
        self.packages.all().filter(|it| it.has_exports() && it.field("name") == Some(name)).any(|package| {
            let conditions = package.conditions().into_iter().collect_vec();
            self.resolve((package.folder(), specifier), None, rules, &conditions)
                .is_err_and(|it| it.is_unexported)
        })
    }

    fn find_bare(&self, search: Search) -> Found {
        let Search { importer, specifier, settings, rules } = search;
        let aliased =
            settings.config.iter().flat_map(|config| config.resolve_path_alias_or_base_url(specifier));
        let aliased: Vec<PathBuf> = aliased.collect();
        let by_alias =
            |rules| Vec::from_iter(aliased.iter().find_map(|path| self.file_at(unmounted(path)?, rules)));
        if let Some(mut found) = self.strictly_or_not(rules, by_alias) {
            // The compiler leaves a specifier as it is written.
            let is_run_by_node = settings.text("outDir").is_some()
                && !settings.is_on("noEmit")
                && (settings.keyword("module") == "commonjs" || settings.follows_node())
                && self.packages.around(importer).all(Package::runs_as_compiled)
                && self.packages.around(importer).next().is_some()
                && self.packages.dependency(importer, specifier).is_none();
            if let Found::Files { assumption: assumption @ None, .. } = &mut found
                && (is_run_by_node || self.is_kept_from_importers(specifier, rules))
            {
                *assumption = Some(JavaScriptFact::AliasAtRunTime);
            }
            return found;
        }
        let home = self.packages.around(importer).next().map_or("", Package::folder);
        let scheme = specifier.split_once(':').map(|(scheme, _)| scheme);
        let failure = self.resolve((paths::folder(importer), specifier), None, rules, &["node"]).err();
        if failure.is_some_and(|failure| failure.is_builtin) {
            // `node:test` has no bare name: `test` is a package.
            let bare = specifier.trim_start_matches("node:");
            let has_bare_name =
                self.resolve(("", bare), None, rules, &[]).is_err_and(|failure| failure.is_builtin);
            return Found::Dependency(if has_bare_name { bare } else { specifier }.to_owned());
        }
        if matches!(scheme, Some("http" | "https" | "data" | "npm" | "jsr" | "bun")) {
            return Found::Dependency(specifier.to_owned());
        }
        let by_usual_alias = || {
            USUAL_ALIASES.iter().find_map(|(alias, folders)| {
                let rest = specifier.strip_prefix(alias)?;
                let mut places =
                    folders.iter().filter_map(|folder| paths::follow(&paths::join(home, folder), rest));
                files(
                    vec![places.find_map(|place| self.file_at(&place, Rules::ANY))?],
                    Some(JavaScriptFact::UsualAlias(alias)),
                )
            })
        };
        let is_hoisted = || {
            let (name, _) = split_specifier(specifier);
            self.packages.all().any(|package| package.depends_on(name))
                && !self.may_be_replaced(importer, specifier)
        };
        let context = || match specifier.contains('!') {
            // A loader's prefix may come before a relative path.
            true => paths::folder(importer),
            // An install may put what one package declares where all can see it.
            false if is_hoisted() => "",
            false => home,
        };
        self.in_a_package(search)
            .or_else(|| {
                let declared = self.packages.dependency(importer, specifier);
                declared.filter(|_| !self.may_be_replaced(importer, specifier)).map(Found::Dependency)
            })
            .or_else(|| settings.has_alias_for(specifier).then(|| Found::Missing(specifier.to_owned())))
            .or_else(by_usual_alias)
            .unwrap_or_else(|| Found::Unknown {
                specifier: specifier.to_owned(),
                context: context().to_owned(),
            })
    }

    /// In the importer's own package, in one that is linked, or in a `node_modules` that is checked in.
    fn in_a_package(&self, search: Search) -> Option<Found> {
        let Search { importer, specifier, rules, .. } = search;
        let (name, rest) = split_specifier(specifier);
        let own = self.packages.around(importer).next().filter(|own| {
            specifier.starts_with('#') || (own.has_exports() && own.field("name") == Some(name))
        });
        let link = self.packages.link(importer, name).filter(|_| own.is_none());
        let package = own.or_else(|| self.packages.at(&link?.folder));
        let is_mapped = own.is_some() || package.is_some_and(Package::has_exports);
        let others = package.map(Package::conditions).unwrap_or_default();
        // TypeScript may compile an import to either.
        let is_open =
            |name: &&str| rules.loader == Loader::TypeScript || !matches!(*name, "import" | "require");
        let others: Vec<&str> = others.into_iter().filter(is_open).collect();
        let alone = others.iter().map(|name| vec![*name]);
        let condition_sets: Vec<Vec<&str>> =
            [vec!["node"], Vec::new()].into_iter().chain(alone).chain([others.clone()]).unique().collect();
        let request = (paths::folder(importer), specifier);
        let find = |rules| {
            condition_sets
                .iter()
                .filter_map(|set| self.resolve(request, None, rules, set).ok())
                .unique()
                .collect()
        };
        let found = self.strictly_or_not(Rules { is_exact: rules.is_exact || is_mapped, ..rules }, find);
        let Some(folder) = own.map(Package::folder).or(link.map(|link| link.folder.as_str())) else {
            return found;
        };

        let failures =
            || condition_sets.iter().filter_map(|set| self.resolve(request, None, Rules::ANY, set).err());
        let built = || failures().find_map(|failure| self.source_of(folder, &failure.tried, true));
        let beside_the_manifest = || {
            let places = [format!("src/{rest}"), rest.to_owned()];
            let source =
                places.iter().find_map(|place| self.file_at(&paths::follow(folder, place)?, Rules::ANY));
            files(vec![source?], Some(JavaScriptFact::BuiltFromSource))
        };
        let mut found = match found {
            Some(found) => found,
            None if specifier.starts_with('#') => built()?,
            None => built().or_else(beside_the_manifest).or_else(|| {
                let unknown = Found::Unknown { specifier: specifier.to_owned(), context: folder.to_owned() };
                link.is_none_or(|link| self.packages.is_certain(importer, name, link)).then_some(unknown)
            })?,
        };
        if let (Found::Files { assumption, paths }, Some(link)) = (&mut found, link)
            && paths.iter().all(|path| paths::is_under(path, folder))
            && !self.packages.is_certain(importer, name, link)
        {
            assumption.get_or_insert(JavaScriptFact::LinkedPackage(name.to_owned()));
        }
        Some(found)
    }

    /// The source of the build output that a search of the package in `folder` did not find.
    fn source_of(&self, folder: &str, tried: &FxHashSet<PathBuf>, may_guess: bool) -> Option<Found> {
        let real = tried.iter().filter_map(|path| self.disk.real(unmounted(path)?));
        let outputs: Vec<String> = real
            .filter(|path| paths::is_under(path, folder))
            .filter_map(|path| without_ending(&path).map(str::to_owned))
            .sorted_by_key(|path| (Reverse(path.matches('/').count()), path.clone()))
            .dedup()
            .collect();
        let within = |path: &'_ str, outer: &str| {
            Some(
                path.strip_prefix(outer)
                    .filter(|_| paths::is_under(path, outer))?
                    .trim_start_matches('/')
                    .to_owned(),
            )
        };
        let settings = self.settings(&paths::join(folder, "src/index.ts"));
        let by_settings = |output: &String| {
            let rest = within(output, &settings.folder("outDir")?)?;
            let roots = settings
                .folder("rootDir")
                .map_or(vec![paths::join(folder, "src"), folder.to_owned()], |root| vec![root]);
            roots.iter().find_map(|root| self.file_at(&paths::join(root, &rest), Rules::ANY))
        };
        let by_custom = |output: &String| {
            usual_sources(&within(output, folder)?)
                .find_map(|source| self.file_at(&paths::join(folder, &source), Rules::ANY))
        };
        files(Vec::from_iter(outputs.iter().find_map(by_settings)), None).or_else(|| {
            let source = outputs.iter().filter(|_| may_guess).find_map(by_custom)?;
            files(vec![source], Some(JavaScriptFact::BuiltFromSource))
        })
    }

    /// Adds the code that a declaration file describes, and the files of the same name for other platforms.
    fn with_companions(&self, search: Search, found: Found) -> Found {
        let Found::Files { paths: found, assumption } = found else { return found };
        let is_spelled = |path: &str| paths::name(path) == paths::name(search.specifier);
        let companions = |path: &TreePath| {
            let parts = path.rsplit_once('.').filter(|_| !is_spelled(path));
            let variants = parts
                .into_iter()
                .flat_map(|(bare, ending)| PLATFORMS.map(|name| format!("{bare}.{name}.{ending}")));
            let present =
                described_by(path).into_iter().chain(variants).filter(|path| self.side.has_file(path));
            [path.clone()].into_iter().chain(present.map(TreePath::from)).collect_vec()
        };
        let allows_sources = ["allowImportingTsExtensions", "rewriteRelativeImportExtensions"]
            .iter()
            .any(|option| search.settings.is_on(option));
        let is_for_deno = || {
            paths::ancestors(search.importer).any(|folder| {
                paths::name(folder).starts_with("deno")
                    || ["deno.json", "deno.jsonc"]
                        .iter()
                        .any(|name| self.side.has_file(&paths::join(folder, name)))
            })
        };
        let names_a_source = is_typescript(search.specifier)
            && is_relative(search.specifier)
            && !allows_sources
            && !is_for_deno();
        let leaves = |root: String| {
            let is_outside = |path: &TreePath| {
                is_typescript(path) && !is_declaration_file(path) && !paths::is_under(path, &root)
            };
            let has_references =
                search.settings.config.as_ref().is_some_and(|config| !config.references.is_empty());
            paths::is_under(search.importer, &root) && !has_references && found.iter().any(is_outside)
        };
        let leaves_its_root =
            is_relative(search.specifier) && search.settings.folder("rootDir").is_some_and(leaves);
        Found::Files {
            paths: found.iter().flat_map(companions).unique().collect(),
            assumption: assumption
                .or(names_a_source.then_some(JavaScriptFact::TypeScriptSpecifier))
                .or(leaves_its_root.then_some(JavaScriptFact::OutsideRoot)),
        }
    }
}
