//! What a Rust item needs of its module and its crate.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::doctests::has_a_doctest;
use super::found::{Found, has_fact, rust_facts};
use super::modules::{Link, SiteId};
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Fact, Form, ItemRef, Kind, Mention, Name, Namespace, Reference, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::project::cargo::TargetKind;
use crate::prover::words::is_among;

/// Attributes whose effect depends on the crate: it must be linked, or it is the one that may match in full.
const TIED_TO_A_CRATE: &str = "alloc_error_handler export_name global_allocator link no_mangle non_exhaustive panic_handler used wasm_bindgen";
/// Attributes and crates that have the linker collect items, in an order that follows from where they stand.
const REGISTERS: &str = "ctor distributed_slice dtor inventory link_section linkme submit typetag";
/// Attributes that leave an item to its callers.
const ONLY_WRAPS: &str = "async_recursion instrument";
/// Macros that read Cargo's variables, or what a build script made.
const TIED_TO_A_PACKAGE: &str = "cargo_bin clap command crate_authors crate_description crate_name crate_version embed_migrations env \
    include_dir include_proto migrate option_env structopt";
/// The variables that differ between the crates of a package.
const CRATE_VARIABLES: [&str; 4] =
    ["CARGO_BIN_", "CARGO_CRATE_NAME", "CARGO_PRIMARY_PACKAGE", "CARGO_TARGET_TMPDIR"];

fn registers(item: &ItemRef) -> bool {
    let mut macros = item.references.iter().filter(|used| used.namespace == Namespace::Macro);
    macros.any(|used| is_among(REGISTERS, used.first()) || is_among(REGISTERS, used.last()))
}

impl Program<'_> {
    /// What the modules around a site say about the code in it.
    pub fn inherited(&self, id: SiteId) -> Rc<Vec<Fact>> {
        self.known.conditions.get(id, || {
            let site = self.site(id);
            let mut facts = site.parent.map(|parent| self.inherited(parent).to_vec()).unwrap_or_default();
            facts.extend(self.contents(id).directives.iter().cloned());
            let call = || {
                self.items_in(site.parent?)
                    .into_iter()
                    .find(|item| item.kind == Kind::MacroCall && item.span.contains(&site.offset))
            };
            match (site.link, self.declaration(id)) {
                (Link::Root, _) => {
                    facts.extend(site.of_crate.is_stray.then_some(RustFact::Unreached(None).into()))
                }
                (Link::Assumed, _) => facts.push(RustFact::Unreached(Some(site.name.clone())).into()),
                (Link::Included, _) if let Some(call) = call() => {
                    facts.extend(
                        rust_facts(&call.conditions)
                            .filter(|it| !matches!(it, RustFact::Module(_)))
                            .cloned()
                            .map(Fact::from),
                    );
                }
                (Link::Declared, Some(declaration)) => facts.extend(declaration.conditions.iter().cloned()),
                // Whatever hides its `mod` may also hide a condition.
                _ => facts.push(RustFact::Module(site.name.clone()).into()),
            }
            facts
                .extend((site.alternative > 0).then_some(RustFact::Alternative(site.alternative + 1).into()));
            facts.retain(|fact| {
                !matches!(fact, Fact::Rust(RustFact::MacroUse | RustFact::NoStd | RustFact::NoMain))
            });
            Rc::new(facts)
        })
    }

    pub fn conditions_of(&self, item: &ItemRef) -> Vec<Fact> {
        let (homes, mut conditions) = (self.homes(item), Vec::new());
        for site in homes.iter().filter(|_| item.role.is_code()) {
            conditions.extend(self.inherited(*site).iter().cloned());
            let own = [
                self.place_in_crate(item, *site),
                self.ties(item, *site),
                self.rivals(item, *site),
                self.lints_of(item, *site)
                    .into_iter()
                    .filter_map(|(lint, is_strict)| is_strict.then_some(lint))
                    .collect(),
                self.foreign_types(item, *site),
                self.overlaps(item, *site),
            ];
            conditions.extend(own.into_iter().flatten().map(Fact::from));
            conditions.extend(self.coherence(item, *site, homes.len()).map(Fact::from));
        }
        let copies = self.copies(item, &homes);
        conditions.extend((copies > 1).then_some(RustFact::Copies(copies).into()));
        conditions.into_iter().sorted().dedup().collect()
    }

    /// How often one program can have the item. Any library may be linked, and every copy of a test runs.
    fn copies(&self, item: &ItemRef, homes: &[SiteId]) -> usize {
        let is_linked = |site: &&SiteId| {
            Self::is_a_test(item)
                || matches!(self.site(**site).of_crate.kind(), None | Some(TargetKind::Library))
        };
        let (linked, alone): (Vec<&SiteId>, Vec<&SiteId>) =
            homes.iter().unique_by(|site| self.site(**site).identity()).partition(is_linked);
        linked.len()
            + alone.into_iter().counts_by(|site| self.site(*site).root).into_values().max().unwrap_or(0)
    }

    fn place_in_crate(&self, item: &ItemRef, id: SiteId) -> Vec<RustFact> {
        let site = self.site(id);
        let (of_crate, is_at_root) = (&site.of_crate, site.module == site.root);
        let is_main = is_at_root && item.binds == [Name::new("main", Namespace::Value)];
        let is_a_proc_macro = item.kind == Kind::Function && item.binds.len() > 1;
        let mut facts = vec![RustFact::Edition(of_crate.edition)];
        let checks = of_crate.package.iter().flat_map(|package| &package.checks);
        facts.extend(checks.cloned().map(RustFact::Check));
        facts.extend((is_main || (is_at_root && is_a_proc_macro)).then_some(RustFact::AtRoot));
        // A script is run by its path.
        facts.extend((is_main && of_crate.is_stray).then(|| RustFact::Program(site.file.to_string())));
        // A test, and all of a crate of tests, is built only for tests.
        if Self::is_a_test(item) || of_crate.kind() == Some(TargetKind::Test) {
            facts.push(RustFact::Cfg {
                text: "#[cfg(test)]".to_owned(),
                options: vec!["test".to_owned()],
                needs_test: true,
            });
        }
        if let Some(target) = &of_crate.target {
            let is_run = of_crate.package.as_ref().is_none_or(|package| package.is_default_member);
            facts.extend(
                (has_a_doctest(item) && !(is_run && target.runs_doctests)).then_some(RustFact::Untested),
            );
            let makes_tests = item.kind == Kind::MacroCall
                && self.with_its_macros(item, id).iter().any(|it| it.mentions("test"));
            facts.extend((target.kind == TargetKind::BuildScript).then_some(RustFact::BuildScript));
            facts.extend(
                (is_main && target.kind == TargetKind::Binary)
                    .then(|| RustFact::Program(target.name.clone())),
            );
            if is_main || makes_tests || Self::is_a_test(item) {
                facts.extend((!(is_main || is_run && target.runs_tests)).then_some(RustFact::Untested));
                facts.extend(target.required_features.iter().cloned().map(RustFact::RequiredFeature));
            }
        }
        facts
    }

    /// What the item, or a macro that it expands, asks about its crate.
    fn ties(&self, item: &ItemRef, id: SiteId) -> Vec<RustFact> {
        let (site, inherited, sources) = (self.site(id), self.inherited(id), self.with_its_macros(item, id));
        let root = || self.site(site.root).file.to_string();
        let package = || site.of_crate.package.as_ref().map_or_else(root, |package| package.name.clone());
        let of_crate = || RustFact::Crate {
            name: site.of_crate.target.as_ref().map_or_else(root, |target| target.name.clone()),
            is_library: site.of_crate.kind() == Some(TargetKind::Library),
        };
        let references = || sources.iter().flat_map(|source| &source.references);
        let asked = references().filter(|used| used.mention == Mention::Tested).map(Reference::first);
        let around = rust_facts(&inherited).chain(rust_facts(&item.conditions)).flat_map(|fact| match fact {
            RustFact::Cfg { options, .. } => options.as_slice(),
            _ => &[],
        });
        let mut facts = Vec::new();
        for option in
            asked.chain(around.map(String::as_str)).filter(|option| !library::is_shared_option(option))
        {
            facts.extend(match option {
                "feature" => Some(RustFact::Features(package())),
                // Test code has `test` wherever it is.
                "test" | "doctest" => (!self.is_test_code(item, id)).then(of_crate),
                _ => Some(RustFact::Package(package())),
            });
        }
        let is_in_a_macro = rust_facts(&inherited)
            .chain(rust_facts(&item.conditions))
            .any(|it| matches!(it, RustFact::InMacro(_)));
        let macros = || references().filter(|used| used.namespace == Namespace::Macro).map(Reference::last);
        let reads_variables = macros().any(|word| is_among(TIED_TO_A_PACKAGE, word));
        facts.extend((is_in_a_macro || reads_variables).then(|| RustFact::Package(package())));
        let mut strings =
            sources.iter().filter(|_| reads_variables).flat_map(|source| source.texts(TokenKind::Text));
        let names_its_crate = strings.any(|text| CRATE_VARIABLES.iter().any(|name| text.contains_str(name)));
        let is_tied =
            macros().any(|word| is_among(TIED_TO_A_CRATE, word)) || item.has_token("non_exhaustive");
        facts.extend((names_its_crate || is_tied).then(of_crate));
        // What links a library brings in all that it has the linker collect.
        let others = || self.other_crates_named_by(item, id);
        let collecting = self.collecting_libraries();
        let links_one = !collecting.is_empty()
            && others().iter().chain([&site.root]).any(|root| collecting.contains(root));
        facts.extend(links_one.then(of_crate));
        // A library is built without its tests for every other crate.
        let files = ["not(test)", "cfg!(test)"].map(|sign| self.files_spelling(sign));
        if files.iter().any(|files| !files.is_empty()) && self.is_test_code(item, id) {
            let sites = files
                .iter()
                .flat_map(|files| files.iter())
                .flat_map(|path| self.tree().sites_at(path, "", 0));
            let differing = sites.map(|site| self.site(site).root).collect_vec();
            let named = others().into_iter().filter(|root| differing.contains(root));
            facts.extend(named.map(|root| RustFact::WithoutTests(self.site(root).file.to_string())));
        }
        // A snapshot that is not inline is in a file that is named after the module.
        let snapshots =
            macros().filter(|word| word.starts_with("assert_") && word.ends_with("_snapshot")).count();
        let inline =
            sources.iter().flat_map(|source| source.texts(TokenKind::Leaf)).filter(|text| *text == b"@");
        let is_registered =
            item.kind != Kind::Macro && (sources.iter().any(registers) || self.is_only_for_a_macro(item, id));
        if is_registered || (item.kind != Kind::Macro && snapshots > 0 && snapshots > inline.count()) {
            facts.extend([of_crate(), RustFact::Module(site.full_name.clone())]);
        }
        if is_registered {
            let all = self.known.registered.get(id, || {
                Rc::new(
                    self.items_in(id)
                        .iter()
                        .filter(|it| registers(it) || self.is_only_for_a_macro(it, id))
                        .map(|it| it.id)
                        .collect(),
                )
            });
            facts.push(RustFact::Registration(all.partition_point(|other| *other < item.id) + 1));
        }
        facts
    }

    /// Whether it has an attribute from outside and nothing names it, so that it is there to be registered.
    fn is_only_for_a_macro(&self, item: &ItemRef, site: SiteId) -> bool {
        let start = item.visibilities.first().map_or(0, |own| own.offset);
        let is_from_outside = |used: &Reference| {
            used.namespace == Namespace::Macro
                && !library::is_inert_attribute(used.last())
                && !is_among(TIED_TO_A_CRATE, used.last())
                && !is_among(ONLY_WRAPS, used.last())
                && self.reference_at(item, site, used).iter().any(Found::is_outside)
        };
        let is_named = || {
            let is_in_one = |path: &TreePath| {
                self.side.file(path).map_or(true, |file| {
                    file.all_items().any(|other| other != *item && other.mentions(item.word()))
                })
            };
            self.files_spelling(item.word()).iter().any(is_in_one)
        };
        matches!(item.kind, Kind::Function | Kind::Constant)
            && item.word() != "main"
            && !self.is_test_code(item, site)
            && item.references.iter().take_while(|used| used.offset < start).any(is_from_outside)
            && !is_named()
    }

    fn other_crates_named_by(&self, item: &ItemRef, site: SiteId) -> Vec<SiteId> {
        let found = item.references.iter().flat_map(|used| self.reference_at(item, site, used));
        let roots = found.filter_map(|it| Some(self.site(it.site?).root));
        roots.filter(|root| *root != self.site(site).root).unique().collect()
    }

    /// The libraries with something that takes effect merely by being linked.
    fn collecting_libraries(&self) -> &[SiteId] {
        self.known.collecting_libraries.get_or_init(|| {
            let takes_effect = |item: &ItemRef| {
                item.kind != Kind::Macro && (registers(item) || item.mentions("global_allocator"))
            };
            let signs = [
                "ctor",
                "dtor",
                "distributed_slice",
                "global_allocator",
                "inventory",
                "link_section",
                "typetag",
            ];
            let paths = signs.into_iter().flat_map(|sign| self.files_spelling(sign).to_vec()).unique();
            let items = paths
                .filter_map(|path| self.side.file(&path).ok())
                .flat_map(|file| file.all_items().filter(takes_effect).collect_vec());
            let homes = items.flat_map(|item| self.homes(&item)).filter(|home| !self.is_test_site(*home));
            let roots = homes.map(|home| self.site(home).root).unique();
            roots.filter(|root| self.site(*root).of_crate.kind() == Some(TargetKind::Library)).collect()
        })
    }

    fn rivals(&self, item: &ItemRef, site: SiteId) -> Vec<RustFact> {
        let has_a_rival = |name: &&Name| {
            self.site(self.site(site).module).parts.iter().any(|part| {
                let (Some(file), holder) = (self.file(*part), self.site(*part)) else { return false };
                let mut items = file.lookup(None, name).map(|id| file.item(id));
                let mut imports = file.imports_named(&name.word).map(|id| file.import(id)).filter(|it| {
                    let imported = self.imported(it, *part);
                    name.namespace == Namespace::Any
                        || !imported.of(name.namespace).is_empty()
                        || imported.types.is_empty()
                });
                let is_a_type = name.namespace.overlaps(Namespace::Type);
                items.any(|other| other != *item && holder.holds(&other.module, other.span.start))
                    || (name.namespace != Namespace::Macro
                        && imports
                            .any(|it| it.form == Form::Named && holder.holds(&it.module, it.span.start)))
                    || (is_a_type && self.contents(*part).declarations_by_name.contains_key(&name.word))
            })
        };
        let contested = item.binds.iter().filter(|name| name.owner.is_none()).filter(has_a_rival);
        contested.map(|name| RustFact::Namesake(name.to_string())).collect()
    }

    pub fn has_no_main(&self, root: SiteId) -> bool {
        has_fact(&self.contents(root).directives, &RustFact::NoMain)
    }
}
