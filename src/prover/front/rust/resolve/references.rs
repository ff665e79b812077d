//! What the references of an item mean, with the bodies of the macros that it calls.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::found::{Certainty, Found, distinct, needs_test, surest};
use super::modules::SiteId;
use super::paths::Origin;
use super::program::Program;
use crate::prover::front::rust::methods;
use crate::prover::front::rust::use_trees::{GLOBAL, MACRO_CRATE};
use crate::prover::model::facts::RustFact;
use crate::prover::model::{
    Fact, ImportRef, ItemRef, Kind, Meaning, Mention, Name, Namespace, Reference, Resolution, Unknown,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::cargo::TargetKind;

/// Whether a pattern of its name matches it, or is refused, where it would otherwise bind a variable.
fn is_matched(found: &Found, pattern: &Reference) -> bool {
    match found.binding.item().filter(|_| found.certainty == Certainty::Declared) {
        Some(item) if found.binding.rest.is_empty() || item.kind == Kind::Type => item.kind != Kind::Function,
        _ if pattern.first().starts_with(char::is_uppercase) => true,
        // A constant from outside or from a macro may be in lower case, though none of the standard library is.
        _ => match &found.binding.target {
            Resolution::Dependency(path) | Resolution::Unknown(Unknown::Glob { glob: path, .. })
                if methods::is_standard(path) =>
            {
                false
            }
            _ if found.is_outside() && found.certainty == Certainty::Declared => {
                !pattern.may_be_local
                    || found.binding.route.last().is_some_and(|import| !shows_its_kind(import))
            }
            _ => !pattern.may_be_local && found.certainty <= Certainty::InMacro,
        },
    }
}

/// Whether the file of an import calls its name, or goes through it to another.
fn shows_its_kind(import: &ImportRef) -> bool {
    let mut references = import.file.items.iter().flat_map(|item| &item.references);
    references.any(|used| {
        let next = import.file.text_from(used.offset + import.name.len()).first();
        used.mention == Mention::Name
            && used.first() == import.name
            && (used.namespace == Namespace::Macro || matches!(next, Some(b'(' | b':')))
    })
}

impl Program<'_> {
    pub fn meaning(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let mut found = Vec::new();
        for site in self.homes(user) {
            let mut own = self.reference_at(user, site, reference);
            own.extend(self.handed_macros(user, site, reference));
            let expansion = self.expansion(user, site, &own);
            let unbound = own.is_empty().then(|| {
                let namespace =
                    if reference.rest().is_empty() { reference.namespace } else { Namespace::Type };
                let name = Name::new(reference.first(), namespace).to_string();
                let target = if self.is_aloof(user, site) {
                    Resolution::Need(RustFact::Unbound(name).into())
                } else {
                    Resolution::Builtin(name)
                };
                Found::new(target).with(reference.rest())
            });
            let own = own.into_iter().map(|it| self.with_conditions_on_the_way(it, user, site));
            let all = own.chain(unbound).chain(expansion).map(|it| self.with_conditions_met(it, user, site));
            found.extend(all.map(|it| Self::in_tests(it, || self.is_test_code(user, site))));
        }
        distinct(found)
    }

    /// What a word among a macro's arguments means if that macro calls it as another.
    fn handed_macros(&self, user: &ItemRef, site: SiteId, used: &Reference) -> Vec<Found> {
        if !used.may_be_local || used.namespace != Namespace::Any || !used.rest().is_empty() {
            return Vec::new();
        }
        let mut found = self.textual_macro(site, used.first(), user.span.start);
        found.retain(|_| {
            self.with_its_macros(user, site).iter().any(|it| says!(it.bytes(), r"(?-u)\$\w+\s*!\s*[(\[{]"))
        });
        found
    }

    /// Whether nothing that moves can come to bind the item's unbound names, or cease to. Across crates, that
    /// takes a macro: one of a changed crate, one that imports, or one that a changed crate calls.
    fn is_aloof(&self, user: &ItemRef, site: SiteId) -> bool {
        let is_in_one = |path: &TreePath| {
            self.tree().sites_at(path, "", 0).into_iter().any(|site| self.is_in_a_changed_crate(site))
        };
        let is_a_bridge = |called: &ItemRef| is_in_one(&called.file.path) || called.has_token("use");
        !self.is_in_a_changed_crate(site)
            && !self.with_its_macros(user, site).iter().skip(1).any(is_a_bridge)
            && (user.kind != Kind::Macro || !self.files_spelling(user.word()).iter().any(is_in_one))
    }

    fn is_in_a_changed_crate(&self, site: SiteId) -> bool {
        let roots = self.known.changed_crates.get_or_init(|| {
            let sites = self.changed.iter().flat_map(|path| self.tree().sites_at(path, "", 0));
            sites.map(|site| self.site(site).root).collect()
        });
        let site = self.site(site);
        site.of_crate.is_stray || roots.is_empty() || roots.contains(&site.root)
    }

    pub fn import_meaning(&self, import: &ImportRef) -> Meaning {
        let mut found = Vec::new();
        for site in self.import_homes(import) {
            let imported = self.imported(import, site);
            let is_test = || {
                needs_test(&import.conditions)
                    || import.owner.map_or_else(
                        || self.is_test_site(site),
                        |(owner, _)| self.is_test_code(&import.file.item(owner), site),
                    )
            };
            // What is only a guess at a macro repeats what the other namespaces say.
            let is_alone = imported.types.is_empty() && imported.values.is_empty();
            let macros = imported.macros.iter().filter(|it| is_alone || it.binding.item().is_some());
            found.extend(
                imported
                    .types
                    .iter()
                    .chain(&imported.values)
                    .chain(macros)
                    .map(|it| Self::in_tests(it.clone(), is_test)),
            );
        }
        distinct(found)
    }

    /// A re-export may stand in a module that some builds lack although they have the user and the definition.
    fn with_conditions_on_the_way(&self, found: Found, user: &ItemRef, site: SiteId) -> Found {
        let is_elsewhere = |hop: &&ImportRef| hop.file.path != user.file.path || hop.module != user.module;
        let mut homes = found
            .binding
            .route
            .iter()
            .filter(is_elsewhere)
            .filter_map(|hop| self.import_homes(hop).first().copied());
        let is_given = |fact: &Fact| {
            [Some(site), found.site].into_iter().flatten().any(|end| self.inherited(end).contains(fact))
                || [Some(user), found.binding.item()]
                    .into_iter()
                    .flatten()
                    .any(|end| end.conditions.contains(fact))
        };
        let unmet = |home| {
            self.inherited(home).iter().find_map(|fact| match fact {
                Fact::Rust(cfg @ RustFact::Cfg { .. }) if !is_given(fact) => {
                    Some(RustFact::Holds(Box::new(cfg.clone())))
                }
                _ => None,
            })
        };
        let assumption = homes.find_map(unmet);
        found.assuming(assumption)
    }

    /// An option such as a feature means the same only within one crate.
    fn with_conditions_met(&self, mut found: Found, user: &ItemRef, site: SiteId) -> Found {
        let is_here = |other: &SiteId| self.site(*other).root == self.site(site).root;
        let is_given = |fact: &Fact| {
            let target = found.site.filter(is_here).map(|home| (home, found.binding.item()));
            let mut ends = [(site, Some(user))].into_iter().chain(target);
            matches!(fact, Fact::Rust(RustFact::Cfg { .. }))
                && ends.any(|(home, item)| {
                    self.inherited(home).contains(fact)
                        || item.is_some_and(|item| item.conditions.contains(fact))
                })
        };
        let is_met = |hop: &ImportRef| {
            hop.conditions.is_empty()
                || (hop.conditions.iter().all(is_given) && self.import_homes(hop).iter().any(is_here))
        };
        found.binding.are_conditions_met = found.binding.route.iter().all(is_met);
        found
    }

    /// Tests have the dev-dependencies.
    fn in_tests(mut found: Found, is_test: impl FnOnce() -> bool) -> Found {
        found
            .binding
            .assumption
            .take_if(|fact| matches!(fact, Fact::Rust(RustFact::DevDependency(_))) && is_test());
        found
    }

    pub fn is_test_site(&self, site: SiteId) -> bool {
        matches!(self.site(site).of_crate.kind(), Some(TargetKind::Test | TargetKind::Bench))
            || needs_test(&self.inherited(site))
    }

    /// Whether only a build of tests has it.
    pub fn is_test_code(&self, item: &ItemRef, site: SiteId) -> bool {
        needs_test(&item.conditions) || Self::is_a_test(item) || self.is_test_site(site)
    }

    pub fn is_a_test(item: &ItemRef) -> bool {
        let start = item.visibilities.first().map_or(0, |own| own.offset);
        let mut attributes = item.references.iter().take_while(|used| used.offset < start);
        attributes.any(|used| {
            used.namespace == Namespace::Macro
                && matches!(
                    used.last(),
                    "test" | "bench" | "rstest" | "test_case" | "quickcheck" | "wasm_bindgen_test"
                )
        })
    }

    /// Empty if nothing binds it.
    pub fn reference_at(&self, user: &ItemRef, site: SiteId, reference: &Reference) -> Vec<Found> {
        let locals = reference.local_imports.iter().map(|id| user.file.import(*id)).collect_vec();
        // A macro can call itself, and those that follow it.
        let offset = if user.kind == Kind::Macro { usize::MAX } else { user.span.start };
        let origin = Origin { locals: &locals, ..Origin::code(site, offset) };
        match reference.mention {
            Mention::Required => self.linked_by(user, site),
            _ => {
                let found = self.written_at(origin, reference);
                self.quoted(user, reference, &found).unwrap_or(found)
            }
        }
    }

    /// The code in `quote!` is built in other crates, which may name a library that this one cannot.
    fn quoted(&self, user: &ItemRef, reference: &Reference, found: &[Found]) -> Option<Vec<Found>> {
        let is_unknown = |it: &Found| matches!(it.binding.target, Resolution::Unknown(_));
        (reference.may_be_local && !found.is_empty() && found.iter().all(is_unknown)).then_some(())?;
        let start = usize::from(reference.first() == GLOBAL);
        let (first, rest) = reference.path.get(start..)?.split_first()?;
        let library = self.library_called(first)?;
        let quotes = |used: &Reference| used.namespace == Namespace::Macro && used.last().contains("quote");
        user.references
            .iter()
            .any(quotes)
            .then(|| self.seen_from_outside(library, rest))
            .filter(|it| !it.is_empty())
    }

    fn written_at(&self, origin: Origin, reference: &Reference) -> Vec<Found> {
        let (names, word) = (&reference.path, reference.first());
        let mut found = match (reference.mention, reference.namespace) {
            (Mention::Embedded, _) => return vec![Found::new(self.embedded(origin.site, word))],
            (Mention::Name | Mention::Pattern, Namespace::Any) => {
                let mut both = [Namespace::Type, Namespace::Value]
                    .map(|namespace| self.path(origin, names, namespace))
                    .concat();
                surest(&mut both);
                // The prelude is not told apart by namespace.
                let is_built_in = |it: &Found| {
                    it.binding.route.is_empty() && matches!(it.binding.target, Resolution::Builtin(_))
                };
                if !both.iter().all(is_built_in) {
                    both.retain(|it| !is_built_in(it));
                }
                both
            }
            (Mention::Name | Mention::Pattern, namespace) => self.path(origin, names, namespace),
            _ => return Vec::new(),
        };
        if reference.mention == Mention::Pattern {
            found.retain(|it| is_matched(it, reference));
        } else if reference.may_be_local && names.len() == 1 && !word.starts_with(char::is_uppercase) {
            found.retain(|it| it.certainty <= Certainty::InCall);
        }
        found
    }

    /// A path that starts with `/` is from the package's folder.
    pub fn embedded(&self, site: SiteId, relative: &str) -> Resolution {
        let site = self.site(site);
        let package = site.of_crate.package.as_ref().filter(|_| relative.starts_with('/'));
        let place =
            paths::follow(package.map_or(paths::folder(&site.file), |package| &package.folder), relative);
        match place {
            Some(place) if place.is_empty() || self.side.entry(&place).is_some() => Resolution::place(&place),
            // Beyond the tree, the same text means the same only from the same folder.
            _ => {
                Resolution::Missing(place.unwrap_or_else(|| paths::join(paths::folder(&site.file), relative)))
            }
        }
    }

    /// What the names in the bodies of the macros among `called` mean where `user` calls them.
    pub fn expansion(&self, user: &ItemRef, site: SiteId, called: &[Found]) -> Vec<Found> {
        let as_macro =
            |it: &Found| Some((it.binding.item().filter(|item| item.kind == Kind::Macro)?.clone(), it.site?));
        let mut pending = called.iter().filter_map(as_macro).collect_vec();
        if pending.is_empty() {
            return Vec::new();
        }
        let key =
            (site, self.macro_horizon(site, user), pending.iter().map(|(item, _)| item.clone()).collect());
        self.known.expansions.get(key, || {
            let (mut found, mut seen) =
                (Vec::new(), pending.iter().map(|(item, _)| item.clone()).collect::<FxHashSet<_>>());
            while let Some((definition, home)) = pending.pop() {
                for inner in
                    definition.references.iter().unique_by(|used| (&used.path, used.namespace, used.mention))
                {
                    // What starts with `$crate` means the same everywhere, but a macro among it is expanded here.
                    let is_fixed = inner.first() == MACRO_CRATE;
                    let origin = if is_fixed {
                        Origin::code(home, definition.span.start)
                    } else {
                        Origin::code(site, user.span.start + 1)
                    };
                    let mut own = self.written_at(origin, inner);
                    own.retain(|it| match as_macro(it) {
                        Some(nested) if seen.insert(nested.0.clone()) => {
                            pending.push(nested);
                            true
                        }
                        Some(_) => false,
                        None => {
                            !is_fixed
                                && (it.binding.assumption.is_some()
                                    || !matches!(it.binding.target, Resolution::Builtin(_)))
                        }
                    });
                    found.extend(own);
                }
            }
            found
        })
    }

    /// How many of the site's macros and modules come before an item, which decides the macros that it sees.
    fn macro_horizon(&self, site: SiteId, user: &ItemRef) -> usize {
        self.contents(site).macro_offsets.partition_point(|offset| *offset <= user.span.start)
    }

    /// The item, and each macro of the repository that it expands.
    pub fn with_its_macros(&self, item: &ItemRef, site: SiteId) -> Vec<ItemRef> {
        let calls = item
            .references
            .iter()
            .filter(|used| used.namespace == Namespace::Macro)
            .unique_by(|used| &used.path);
        let called = calls.flat_map(|used| self.reference_at(item, site, used)).collect_vec();
        let expansion = self.expansion(item, site, &called);
        let macros = called
            .iter()
            .chain(&expansion)
            .filter_map(|it| it.binding.item())
            .filter(|it| it.kind == Kind::Macro);
        [item].into_iter().chain(macros).cloned().unique().collect()
    }
}
