//! What Rust code needs without naming it: traits in scope, and access to private members.

use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::found::{Found, distinct};
use super::lookup::Reached;
use super::modules::SiteId;
use super::paths::imports_of_item;
use super::program::{Member, Members, Program};
use crate::prover::front::rust::library;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{
    Access, Binding, File, Form, ImportRef, ItemRef, Kind, Meaning, Name, Namespace, Resolution, TokenKind,
    Unknown,
};

/// The names that code uses on values and types, which only type checking could resolve.
#[derive(Default)]
struct Uses {
    /// Methods and associated items as [`Namespace::Method`], fields as [`Namespace::Member`], and macros.
    names: BTreeSet<Name>,
    /// The words that it uses on anything but `self`.
    not_on_self: BTreeSet<String>,
    /// The types whose unnamed fields it may use.
    tuples: BTreeSet<String>,
}

impl Uses {
    fn add(&mut self, item: &ItemRef) {
        let mut has_an_index = false;
        let code = item
            .tokens
            .iter()
            .filter(|token| token.start < token.end && !matches!(token.kind, TokenKind::Prose(_)));
        let padded = [None, None].into_iter().chain(code.map(Some)).chain([None]);
        let texts = padded.map(|token| {
            token.map_or((TokenKind::Leaf, &b""[..]), |it| (it.kind, item.file.text(it.span())))
        });
        for ((_, receiver), (_, before), (kind, text), (_, after)) in texts.tuple_windows() {
            has_an_index |= (text == b"Self" && after == b"(")
                || (kind == TokenKind::Member && text.first().is_some_and(u8::is_ascii_digit));
            if kind == TokenKind::Member && item.kind != Kind::Type {
                let is_method = before == b"::" || (before == b"." && matches!(after, b"(" | b"::"));
                let word = text.to_str_lossy().trim_start_matches("r#").to_owned();
                self.not_on_self.extend((before == b"." && receiver != b"self").then(|| word.clone()));
                self.names
                    .insert(Name::new(word, if is_method { Namespace::Method } else { Namespace::Member }));
            }
        }
        for used in &item.references {
            let is_built = used.namespace.overlaps(Namespace::Value) && used.namespace != Namespace::Type;
            let is_called = || {
                item.file
                    .text_from(used.offset)
                    .iter()
                    .find(|byte| !(byte.is_ascii_alphanumeric() || b"_:".contains(byte)))
                    == Some(&b'(')
            };
            if item.kind != Kind::Type
                && (has_an_index || (is_built && (used.namespace == Namespace::Value || is_called())))
            {
                self.tuples.insert(used.last().to_owned());
            }
            match used.path.as_slice() {
                [.., word] if used.namespace == Namespace::Macro => {
                    self.names.insert(Name::new(word, Namespace::Macro))
                }
                // What a path from another crate goes through can only be told by its spelling.
                [.., owner, word]
                    if owner.starts_with(char::is_uppercase) || library::is_primitive(owner) =>
                {
                    self.names.insert(Name::new(word, Namespace::Method))
                }
                _ => false,
            };
        }
    }

    fn has_method(&self, word: &str) -> bool {
        self.names.contains(&Name::new(word, Namespace::Method))
    }

    fn need(&self, in_scope: &Binding) -> bool {
        let last = match &in_scope.target {
            Resolution::Definition(item) => {
                let mut methods = item.visibilities.iter().skip(1).map(|method| &method.name.word);
                return methods.any(|word| {
                    self.has_method(word) && (!library::is_everywhere(word) || item.visibilities.len() == 2)
                });
            }
            Resolution::Dependency(path) => path.rsplit("::").next(),
            _ => in_scope.rest.last().map(String::as_str),
        };
        library::methods_of(last.unwrap_or_default()).any(|method| self.names.contains(&method))
    }
}

/// Whether the item names the type, or something beside the type that does.
fn may_have_one(item: &ItemRef, member: &Member) -> bool {
    let words = item.references.iter().map(|used| used.last()).unique();
    let mut named = words.flat_map(|word| {
        [&member.item.file, &item.file]
            .into_iter()
            .flat_map(move |file| file.members_named(None, word).map(|id| file.item(id)))
    });
    item.mentions(&member.owner)
        || named
            .any(|other| other.binds.iter().all(|name| name.owner.is_none()) && other.mentions(&member.owner))
}

fn members_in(files: impl Iterator<Item = Rc<File>>) -> Members {
    let mut members = Members::default();
    for item in files.flat_map(|file| file.all_items().collect_vec()) {
        let owner = item.binds.first().and_then(|name| name.owner.as_deref());
        for (index, own) in item.visibilities.iter().enumerate() {
            let is_field =
                owner.is_none() && item.kind == Kind::Type && own.name.namespace == Namespace::Member;
            if is_field || (owner.is_some() && index == 0) {
                let member = Member {
                    owner: owner.unwrap_or(item.word()).to_owned(),
                    item: item.clone(),
                    index,
                    is_field,
                };
                members.entry(own.name.word.clone()).or_default().push(member);
            }
        }
    }
    members
}

fn may_be_a_trait(found: &Found) -> bool {
    found.is_outside()
        || found.binding.item().is_some_and(|item| item.kind == Kind::Trait && found.binding.rest.is_empty())
}

impl Program<'_> {
    /// A name that no summary declares is no trait of the tree, so its file need not be outlined.
    fn imported_traits(&self, import: &ImportRef, home: SiteId) -> Vec<Found> {
        let declared = self.known.declared_words.get_or_init(|| {
            let summaries = self
                .tree()
                .sites
                .iter()
                .map(|site| &site.file)
                .unique()
                .filter_map(|path| self.side.summary(path));
            summaries.flat_map(|summary| summary.declares.clone()).collect()
        });
        let word = import.source.rsplit("::").next().unwrap_or_default();
        if !declared.contains(word) && library::methods_of(word).next().is_none() {
            return Vec::new();
        }
        self.imported(import, home).types.iter().filter(|it| may_be_a_trait(it)).cloned().collect()
    }

    fn traits_from(&self, start: Vec<Reached>) -> Vec<Found> {
        let mut found = Vec::new();
        self.walk_globs(start, |Reached { source, viewer }| {
            let glob = match &source.binding.target {
                Resolution::Dependency(path) => path.clone(),
                Resolution::Unknown(Unknown::Import { specifier, .. }) => {
                    [specifier].into_iter().chain(&source.binding.rest).join("::")
                }
                _ => String::new(),
            };
            let known = library::traits_in_glob(&glob)
                .iter()
                .map(|path| Found::new(Resolution::Dependency((*path).to_owned())));
            let mut own = known.collect_vec();
            for part in source.module().iter().flat_map(|module| &self.site(*module).parts) {
                let is_visible = |item: &ItemRef| {
                    item.visibilities
                        .first()
                        .is_none_or(|own| self.can_see(*viewer, self.limit(*part, own.access, &own.text)))
                };
                let defined = self
                    .items_in(*part)
                    .into_iter()
                    .filter(|item| item.kind == Kind::Trait && is_visible(item));
                own.extend(defined.map(|item| Found::definition(item, *part)));
                for import in self
                    .imports_in(*part)
                    .iter()
                    .filter(|it| it.form == Form::Named && self.offers(it, *part, *viewer))
                {
                    own.extend(self.imported_traits(import, *part));
                }
            }
            found.extend(own.into_iter().map(|it| it.inside(&source.binding)));
            true
        });
        found
    }

    fn traits_for(&self, item: &ItemRef, site: SiteId, uses: &Uses) -> Vec<Found> {
        let mut local = Vec::new();
        for import in imports_of_item(&item.file, &item.span) {
            local.extend(match import.form {
                Form::Glob => self.traits_from(self.reached_by(&import, site, Some(site))),
                _ => self.imported_traits(&import, site),
            });
        }
        let start = || vec![Reached { source: self.as_module(site), viewer: Some(self.site(site).module) }];
        let shared = self.known.traits.get(site, || Rc::new(self.traits_from(start())));
        local.iter().chain(shared.iter()).filter(|it| uses.need(&it.binding)).cloned().collect()
    }

    pub fn unnamed_needs(&self, item: &ItemRef) -> Meaning {
        let (homes, mut uses) = (self.homes(item), Uses::default());
        homes
            .iter()
            .take(1)
            .flat_map(|site| self.with_its_macros(item, *site))
            .for_each(|source| uses.add(&source));
        if uses.names.is_empty() && uses.tuples.is_empty() {
            return Vec::new();
        }
        let mut needs = distinct(homes.iter().flat_map(|site| self.traits_for(item, *site, &uses)));
        needs.extend(self.members_within_reach(item, &homes, &uses));
        // Without `std`, the primitive types have fewer methods and the prelude fewer traits.
        let calls_a_method = uses
            .names
            .iter()
            .any(|name| name.namespace == Namespace::Method && library::is_added_by_std(&name.word));
        let has_them = calls_a_method && !homes.iter().any(|site| self.is_without_std(*site));
        needs.extend(has_them.then(|| Binding::within_reach(RustFact::StandardMethods, true)));
        needs
    }

    /// The members that could be lost: those of the changed files and of the item's own, and the private ones of
    /// the modules around it. One is needed if the code may have a value of its type, and a method also by its name.
    fn members_within_reach(&self, item: &ItemRef, homes: &[SiteId], uses: &Uses) -> Meaning {
        let sources = || {
            self.changed
                .iter()
                .filter(|path| path.ends_with(".rs"))
                .filter_map(|path| self.side.file(path).ok())
        };
        let changed = self.known.changed_members.get_or_init(|| members_in(sources()));
        let around = homes
            .iter()
            .flat_map(|home| self.tree().lineage(*home))
            .map(|site| &self.site(site).file)
            .unique();
        let around = (around.filter(|path| !self.changed.contains(*path)))
            .map(|path| {
                self.known.members.get(path.clone(), || Rc::new(members_in(self.side.file(path).into_iter())))
            })
            .collect_vec();
        let own_type = item.binds.first().and_then(|name| name.owner.as_ref());
        let named = uses.names.iter().filter(|name| name.namespace != Namespace::Macro);
        let named = named.map(|name| (&name.word, name.namespace == Namespace::Member, false));
        let mut needs = Vec::new();
        for (word, is_field, is_tuple) in named.chain(uses.tuples.iter().map(|word| (word, true, true))) {
            let is_private = |member: &&Member| {
                member.item.visibilities.get(member.index).is_some_and(|it| it.access == Access::Private)
            };
            let untouched =
                around.iter().filter_map(|members| members.get(word)).flatten().filter(is_private);
            let is_reachable = |member: &&Member| {
                let Some(own) = member.item.visibilities.get(member.index) else { return false };
                let limits = self
                    .homes(&member.item)
                    .into_iter()
                    .map(|site| self.limit(site, own.access, &own.text))
                    .collect_vec();
                limits.iter().any(|limit| homes.iter().any(|home| self.can_see(Some(*home), *limit)))
            };
            let declared = changed.get(word).into_iter().flatten().chain(untouched);
            let fitting =
                declared.filter(|member| member.is_field == is_field && (member.owner == *word) == is_tuple);
            let reachable = fitting.filter(is_reachable).collect_vec();
            needs.extend(
                (!is_field && !reachable.is_empty())
                    .then(|| Binding::within_reach(RustFact::Method(word.clone()), true)),
            );
            for (owner, members) in &reachable.into_iter().chunk_by(|member| &member.owner) {
                let is_anothers =
                    !is_tuple && !uses.not_on_self.contains(word) && own_type.is_some_and(|own| own != owner);
                let members = members.collect_vec();
                let is_needed = !is_anothers && members.iter().any(|member| may_have_one(item, member));
                // Each field of a tuple counts.
                let name = |member: &Member| {
                    if is_tuple { (member.index.saturating_sub(1)).to_string() } else { word.clone() }
                };
                let facts = members.iter().map(|member| RustFact::Member {
                    owner: owner.clone(),
                    name: name(member),
                    is_field,
                });
                needs.extend(facts.map(|fact| Binding::within_reach(fact, is_needed)));
            }
        }
        needs
    }
}
