//! What Rust code needs without naming it: traits in scope, and access to members that are not public.
//!
//! All that it could need by name is listed. Only what a commit takes away or adds is weighed, by what
//! declarations say of types.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::code::Code;
use super::macros::is_opaque;
use super::modules::SiteId;
use super::program::Program;
use super::traits::MADE_HERE;
use super::type_names::has_a_path;
use crate::prover::front::rust::library;
use crate::prover::model::facts::{LintLevel, RustFact};
use crate::prover::model::{Binding, Fact, ItemRef, Kind, Meaning, Namespace, Resolution};
use crate::prover::resolve::Reach;
use crate::prover::words::{is_among, words};
use crate::text;

/// The words that the item hands to any macro.
fn arguments_of_macros(item: &ItemRef) -> Vec<&[u8]> {
    let code = Code::of(item);
    let arguments = |at: usize| {
        let end = code.partner(at + 1).filter(|_| code.text(at) == "!")?;
        Some(item.file.text(code.span(at).end..code.span(end).start))
    };
    code.places().filter_map(arguments).flat_map(words).collect()
}

impl Program<'_> {
    /// Being inside a module, which is known by its file and its name there so that it can be renamed.
    fn inside(&self, module: SiteId) -> Binding {
        let site = self.site(module);
        Binding::to(Resolution::place(&site.file), std::slice::from_ref(&site.inline))
    }

    /// Standing directly in a file or an inline module.
    fn directly_in(&self, site: SiteId) -> Binding {
        let mut need = self.inside(site);
        need.rest.push("self".to_owned());
        need
    }

    fn modules_around(&self, homes: &[SiteId]) -> Vec<SiteId> {
        homes
            .iter()
            .flat_map(|home| self.tree().lineage(*home))
            .map(|site| self.site(site).module)
            .unique()
            .collect()
    }

    /// The modules of what a macro may join to a path that it is handed.
    fn places_that_show(&self, item: &ItemRef, home: SiteId) -> Meaning {
        static JOINED: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\$(\w+)\s*::\s*(\w+)"));
        static IN_A_MODULE: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)(\$)?\b[a-z_]\w*::\$"));
        let mut sought: Vec<&[u8]> = Vec::new();
        let calls_a_macro = item.references.iter().any(|used| used.namespace == Namespace::Macro);
        let sources = if calls_a_macro && item.kind != Kind::Macro {
            self.with_its_macros(item, home)
        } else {
            Vec::new()
        };
        for source in sources.iter().skip(1) {
            let after_an_argument =
                JOINED.captures_iter(source.bytes()).filter_map(|found| found.get(1).zip(found.get(2)));
            sought.extend(
                after_an_argument
                    .filter(|(start, _)| start.as_bytes() != b"crate")
                    .map(|(_, name)| name.as_bytes()),
            );
            // In `$a::$b`, the call must give a module.
            let gives_a_module = || {
                item.references.iter().any(|used| {
                    let is_declared = |word: &str| !self.files_spelling(&format!("mod {word}")).is_empty();
                    used.path.iter().any(|word| {
                        is_among("crate self super", word)
                            || word.starts_with(char::is_lowercase)
                                && (is_declared(word) || item.file.imports_named(word).next().is_some())
                    })
                })
            };
            let is_in_a_module = IN_A_MODULE.captures_iter(source.bytes()).any(|found| {
                found.get(1).is_none() || found.get_match().as_bytes() == b"$crate::$" || gives_a_module()
            });
            sought.extend(is_in_a_module.then(|| arguments_of_macros(item)).into_iter().flatten());
        }
        let mut needs = Meaning::new();
        if sought.is_empty() {
            return needs;
        }
        let files = self.changed.iter().filter(|path| path.ends_with(".rs"));
        for file in files.filter_map(|path| self.side.file(path).ok()) {
            let named = sought
                .iter()
                .unique()
                .flat_map(|word| file.members_named(None, &word.to_str_lossy()).collect_vec());
            for other in
                named.map(|id| file.item(id)).filter(|other| other != item && other.kind != Kind::Macro)
            {
                let place = |site: &SiteId| {
                    RustFact::PathOf(other.word().to_owned(), self.site(*site).full_name.clone())
                };
                needs.extend(self.homes(&other).iter().map(|site| Binding::within_reach(place(site), true)));
            }
        }
        needs
    }

    pub fn unnamed_needs(&self, item: &ItemRef) -> Meaning {
        let (homes, uses) = (self.homes(item), self.uses_of(item));
        let is_a_call = item.kind == Kind::MacroCall && is_opaque(item);
        let mut needs = homes.iter().filter(|_| is_a_call).map(|home| self.directly_in(*home)).collect_vec();
        let lints = homes.iter().filter(|_| item.role.is_code()).flat_map(|home| self.lints_of(item, *home));
        let quieted = lints.filter(|(lint, is_strict)| {
            !is_strict && matches!(lint, RustFact::Lint { level: LintLevel::Allowed, .. })
        });
        needs.extend(quieted.map(|(lint, _)| Binding::within_reach(lint, true)));
        needs.extend(homes.first().into_iter().flat_map(|home| self.places_that_show(item, *home)));
        needs.extend(self.own_paths(item, &homes));
        needs.extend(self.quoted_by(item));
        needs.extend(self.asserted_by(item));
        needs.extend(self.modules_around(&homes).into_iter().map(|module| self.inside(module)));
        if uses.is_empty() {
            return needs;
        }
        needs.extend(self.traits_within_reach(item, &homes, &uses));
        needs.extend(self.members_within_reach(&homes, &uses));
        // Without `std`, the primitive types have fewer methods and the prelude fewer traits.
        let has_them = uses.iter().any(|used| !used.is_of_a_field() && library::is_added_by_std(&used.word))
            && !homes.iter().any(|site| self.is_without_std(*site));
        needs.extend(has_them.then(|| Binding::within_reach(RustFact::StandardMethods, true)));
        needs
    }

    pub fn weigh_need(&self, item: &ItemRef, need: &Binding, reach: Reach) -> Option<Binding> {
        let homes = self.homes(item);
        let is_it = |other: Binding| other.target == need.target && other.rest == need.rest;
        let member = match &need.target {
            // Only a build that denies warnings needs it.
            Resolution::Need(Fact::Rust(RustFact::Lint { name, .. })) => {
                let is_optional = !homes.iter().any(|home| self.is_denied_by_the_build(*home, name));
                return Some(Binding { is_optional, is_checked_by_a_build: true, ..need.clone() });
            }
            Resolution::Need(Fact::Rust(RustFact::PathOf(word, _)))
                if has_a_path(item) && item.has_word(word) =>
            {
                return self.is_named_at_run_time(item).then(|| need.clone());
            }
            Resolution::Need(Fact::Rust(RustFact::Asserted(text))) => {
                return self.known.assertions.may_be_read(self.side, text).then(|| need.clone());
            }
            Resolution::Need(_) => return Some(need.clone()),
            Resolution::Definition(_) if need.rest == [MADE_HERE] => return Some(need.clone()),
            Resolution::Module { .. }
                if let Some(home) = homes.iter().find(|home| is_it(self.directly_in(**home))) =>
            {
                let stays = reach == Reach::Lost && !self.shows_what_it_makes(item, *home);
                return stays.then(|| Binding::within_reach(RustFact::HomeOfACall, true));
            }
            Resolution::Module { .. } => {
                let modules =
                    self.modules_around(&homes).into_iter().filter(|module| is_it(self.inside(*module)));
                let hidden =
                    |module| (reach == Reach::Lost).then(|| self.weigh_hidden_types(item, module))?;
                modules
                    .filter_map(|module| self.weigh_module(item, module).or_else(|| hidden(module)))
                    .min_by_key(|it| it.is_checked_by_a_build)
            }
            Resolution::Definition(owner) if need.route.is_empty() && owner.kind != Kind::Trait => {
                self.weigh_member(item, owner, need)
            }
            _ => return self.weigh_trait(item, need, reach),
        };
        // A member that comes within reach can only take the place of a stand-in.
        member.filter(|it| reach == Reach::Lost || !it.is_checked_by_a_build)
    }
}
