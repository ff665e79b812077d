//! What Rust code needs without naming it: traits in scope, and access to members that are not public.
//!
//! All that it could need by name is listed. Only what a commit takes away or adds is weighed, by what
//! declarations say of types.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::code::{Code, before};
use super::macros::is_opaque;
use super::modules::SiteId;
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::model::facts::{LintLevel, RustFact};
use crate::prover::model::{Binding, Fact, ItemRef, Kind, Meaning, Namespace, Resolution, TokenKind};
use crate::prover::resolve::Reach;
use crate::prover::words::words;
use crate::text;

/// Macros whose text only goes into a panic or a log.
const COMPLAINTS: &str = "debug error info panic todo trace unimplemented unreachable warn";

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

    /// The modules of what a macro may join to a path that it is handed, and of types whose names become data.
    fn places_that_show(&self, item: &ItemRef, home: SiteId) -> Meaning {
        static JOINED: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\$(\w+)\s*::\s*(\w+)"));
        static IN_A_MODULE: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\b[a-z_]\w*::\$"));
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
            sought.extend(words(item.bytes()).filter(|_| IN_A_MODULE.is_match(source.bytes())));
        }
        if item.mentions("type_name") && item.bytes().contains_str("type_name::<")
            || item.mentions("type_name_of_val")
        {
            sought
                .extend(words(item.bytes()).filter(|word| word.first().is_some_and(u8::is_ascii_uppercase)));
        }
        let files = self.changed.iter().filter(|path| !sought.is_empty() && path.ends_with(".rs"));
        let mut needs = Meaning::new();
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

    /// Code that asks for the name of a type parameter, or of a value's type, can be handed any type.
    fn name_as_data(&self, item: &ItemRef, homes: &[SiteId]) -> Meaning {
        let asks = |item: ItemRef| {
            let code = Code::of(&item);
            let is_open = |at: &usize| match code.reference(*at).map(|used| used.last()) {
                Some("type_name") if code.text(at + 1) == "::" => {
                    let mut arguments = code.onwards(at + 3).take_while(|at| code.text(*at) != "(");
                    arguments.any(|at| {
                        matches!(code.kind(at), TokenKind::Local(_)) || matches!(code.text(at), "Self" | "$")
                    })
                }
                word => word == Some("type_name_of_val"),
            };
            let is_a_complaint = |at: usize| {
                let mut calls = std::iter::successors(code.holder(at), |inner| code.holder(*inner));
                calls.any(|open| {
                    code.text(before(open)) == "!"
                        && code
                            .reference(before(before(open)))
                            .is_some_and(|used| library::lists(COMPLAINTS, used.last()))
                })
            };
            item.is_unparsed && item.mentions("type_name")
                || code.places().filter(is_open).any(|at| !is_a_complaint(at))
        };
        let is_asked = || {
            let paths = ["type_name", "type_name_of_val"].map(|word| self.files_spelling(word));
            let mut files =
                paths.iter().flat_map(|paths| paths.iter()).filter_map(|path| self.side.file(path).ok());
            files.any(|file| file.all_items().any(asks))
        };
        let is_data = (item.kind == Kind::Trait || (item.kind == Kind::Type && !item.has_token("type")))
            && *self.known.names_types.get_or_init(is_asked);
        let place =
            |site: &SiteId| RustFact::PathOf(item.word().to_owned(), self.site(*site).full_name.clone());
        homes.iter().filter(|_| is_data).map(|site| Binding::within_reach(place(site), true)).collect()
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
        needs.extend(self.name_as_data(item, &homes));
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
            Resolution::Need(_) => return Some(need.clone()),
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
