//! The items that may give a value or a type to another crate, which can make text of its names.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::context::{Names, Place};
use crate::prover::front::rust::methods;
use crate::prover::front::rust::resolve::type_names::is_generic;
use crate::prover::model::{File, Form, ItemRef, Kind, Namespace, Resolution, Tie, TokenKind, Unknown};
use crate::prover::resolve::{Declaration, Likelihood, Occurrence, Sort};
use crate::prover::words::is_among;

/// Their functions use `Debug` and `type_name` for nothing but a panic, an error or a log.
const INCURIOUS_CRATES: &str = "anyhow assert_cmd base64 bitflags blake2 bstr byteorder bytes chrono clap clap_complete \
    color_eyre config console criterion crossbeam crossterm digest dirs either eyre flate2 futures git2 gix glob hex indexmap indicatif \
    itertools lazy_static libc log memchr nix num_cpus once_cell parking_lot pest pollster prost protobuf rand rand_chacha rayon regex \
    rusqlite rustix semver serde serde_json sha1 sha2 smallvec tempfile textwrap thiserror tokio toml toml_edit tracing \
    unicode_width url uuid walkdir whoami zstd";

fn is_curious(target: &Resolution) -> bool {
    match target {
        Resolution::Dependency(path)
        | Resolution::Unknown(Unknown::Import { specifier: path, .. } | Unknown::Glob { glob: path, .. }) => {
            !methods::is_standard(path) && !is_among(INCURIOUS_CRATES, methods::crate_in(path))
        }
        _ => false,
    }
}

impl Names<'_, '_> {
    fn is_of_a_curious_crate(&self, name: &Place) -> bool {
        let is_code = name.code.reference(name.at).is_some_and(|used| used.namespace != Namespace::Macro)
            && !name.holders().any(|bracket| bracket.opens_an_attribute());
        let homes = self.program.homes(&name.code.item);
        let used = name.code.reference(name.at).filter(|_| is_code);
        let mut found = used.into_iter().flat_map(|used| {
            homes
                .iter()
                .flat_map(|site| self.program.reference_at(&name.code.item, *site, used))
                .collect_vec()
        });
        found.any(|it| is_curious(&it.binding.target))
    }

    /// A trait of such a crate may give any value a method.
    fn imports_from_a_curious_crate(&self, file: &Rc<File>) -> bool {
        let imports = file.all_imports().filter(|import| matches!(import.form, Form::Named | Form::Glob));
        imports.flat_map(|import| self.program.import_meaning(&import)).any(|it| is_curious(&it.target))
    }

    fn functions_in(&self, item: &ItemRef) -> Vec<String> {
        self.tokens(item).filter(|it| it.previous() == "fn").map(|it| it.text().to_owned()).collect()
    }

    /// The names by which other code can get a value whose type the item spells.
    fn outlets_of(&self, item: &ItemRef) -> Vec<String> {
        let fields = self.tokens(item).filter(|it| item.kind == Kind::Type && it.kind() == TokenKind::Member);
        let names = fields.map(|it| it.text().to_owned()).chain([item.word().to_owned()]);
        names.chain(self.functions_in(item)).filter(|word| !word.is_empty()).collect()
    }

    /// The names by which code can get a value of such a crate's own type: by a field, a result or an alias.
    fn givers_of_its_values(&self, items: &[&ItemRef]) -> FxHashSet<String> {
        let declares = |item: &ItemRef, is_its: &dyn Fn(&Place) -> bool| {
            self.tokens(item)
                .any(|it| is_its(&it) && !it.holders().any(|bracket| bracket.is_the_body_of("fn")))
        };
        let mut found =
            items.iter().filter(|item| declares(item, &|it| self.is_of_a_curious_crate(it))).collect_vec();
        let mut done = 0;
        while let Some(item) = found.get(done).copied() {
            done += 1;
            let is_a_tuple = item.kind == Kind::Type && !item.has_token("{");
            if is_a_tuple || item.has_token("type") || item.has_token("trait") {
                let users =
                    items.iter().filter(|other| other.mentions(item.word()) && !found.contains(other));
                found.extend(
                    users.filter(|other| declares(other, &|it| it.word() == item.word())).collect_vec(),
                );
            }
        }
        found.into_iter().flat_map(|item| self.outlets_of(item)).collect()
    }

    /// Each that names such a crate, calls what may be that crate's method on what it gets from one that does, or
    /// calls a generic one of those.
    fn find_handovers(&self) -> Rc<[ItemRef]> {
        let paths = self.program.tree().sites.iter().map(|site| &site.file).unique();
        let files = paths.filter_map(|path| self.program.side.file(path).ok()).collect_vec();
        let all = files.iter().flat_map(|file| file.all_items()).filter(|item| item.role.is_code());
        let (mut found, mut others): (Vec<ItemRef>, Vec<ItemRef>) =
            all.partition(|item| self.tokens(item).any(|it| self.is_of_a_curious_crate(&it)));
        let outlets: FxHashSet<String> = found.iter().flat_map(|item| self.outlets_of(item)).collect();
        let own: FxHashSet<String> =
            found.iter().chain(&others).flat_map(|it| self.functions_in(it)).collect();
        let is_called = |name: &Place| matches!(name.next(), "(" | "::");
        let is_an_unknown_method = |name: Place| {
            name.previous() == "."
                && is_called(&name)
                && !own.contains(name.text())
                && !methods::is_standard_method(name.text())
                && methods::known_traits_with(name.text()).next().is_none()
        };
        let givers = self.givers_of_its_values(&found.iter().chain(&others).collect_vec());
        let importers = files.iter().filter(|file| self.imports_from_a_curious_crate(file));
        let importers: FxHashSet<_> = importers.map(|file| &file.path).collect();
        found.retain(|item| item.kind != Kind::Type);
        found.extend(others.extract_if(.., |item| {
            let spells_one = |words: &FxHashSet<String>| {
                self.tokens(item).any(|it| words.contains(it.word()))
                    || item.references.iter().flat_map(|used| &used.path).any(|word| words.contains(word))
            };
            spells_one(&givers)
                || ((spells_one(&outlets) || importers.contains(&item.file.path))
                    && self.tokens(item).any(is_an_unknown_method))
        }));
        let mut done = 0;
        while let Some(fresh) = found.get(done..).filter(|fresh| !fresh.is_empty()) {
            let generic = fresh.iter().filter(|item| is_generic(&self.program.code(item)));
            let relays: FxHashSet<String> = generic.flat_map(|item| self.functions_in(item)).collect();
            done = found.len();
            found.extend(others.extract_if(.., |item| {
                self.tokens(item)
                    .any(|it| relays.contains(it.word()) && is_called(&it) && it.previous() != "fn")
            }));
        }
        found.into()
    }

    pub fn handovers(&self) -> Rc<[ItemRef]> {
        Rc::clone(self.program.known.handovers.get_or_init(|| self.find_handovers()))
    }

    /// For the name of a type or a function, which `type_name` gives of any value.
    pub fn handover_tie(&self, declaration: &Declaration, is_a_function: bool) -> Option<Tie> {
        let (own, handovers) = (declaration.at.item()?, self.handovers());
        let own_word = declaration.at.word();
        let takes_it = |at: &Occurrence| {
            self.place(at).is_some_and(|it| {
                it.word() == own_word
                    && it.code.reference(it.at).is_some()
                    && !matches!(it.next(), "(" | "::")
            }) && (declaration.sort != Sort::Member
                || self.may_mean_member(at, declaration) != Likelihood::Never)
        };
        let uses =
            if is_a_function && !handovers.is_empty() { self.occurrences(&own_word) } else { Vec::new() };
        let gives_it = |user: &&ItemRef| match is_a_function {
            true => uses.iter().any(|at| at.item() == Some(user) && takes_it(at)),
            false => user.kind != Kind::Macro && self.may_hold(user, own),
        };
        let user = handovers.iter().find(gives_it)?;
        Some(Tie::Registered(format!("another crate by {} in {}", user.describe(), user.file.path)))
    }
}
