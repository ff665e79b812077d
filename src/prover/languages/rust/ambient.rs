//! What Rust code needs without naming it: traits in scope, and access to private members.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::modules::Module;
use super::resolver::{RustResolver, home_of};
use super::traits;
use crate::prover::language::{Depth, Resolver};
use crate::prover::meaning::{Binding, Meaning, Target, through};
use crate::prover::outline::{Form, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::snapshot::{File, ItemRef};

/// How many glob imports in a row may pass a trait on.
const MOST_GLOBS: usize = 3;

struct Member {
    owner: String,
    module: Module,
    rank: u8,
    is_field: bool,
}

/// Each field and inherent member, by name. The fields of a tuple struct have the struct's.
type Members = FxHashMap<String, Vec<Member>>;

#[derive(Default)]
pub struct Known {
    traits: RefCell<FxHashMap<(TreePath, String), Rc<Meaning>>>,
    changed_members: OnceCell<Members>,
    own_members: RefCell<FxHashMap<TreePath, Rc<Members>>>,
}

/// The names that an item uses on values of unknown type.
fn members_used_by(item: &ItemRef) -> BTreeSet<String> {
    let tokens = item.tokens.iter().filter(|token| token.kind == TokenKind::Member);
    let associated = item.references.iter().filter_map(|reference| match reference.path.as_slice() {
        [.., owner, name]
            if owner.starts_with(char::is_uppercase)
                || owner.contains(char::is_numeric)
                || owner == "str" =>
        {
            Some(name.clone())
        }
        [name] if name.ends_with('!') => Some(name.clone()),
        _ => None,
    });
    tokens.map(|token| item.file.source[token.span()].to_str_lossy().into_owned()).chain(associated).collect()
}

fn is_an_enum(item: &ItemRef) -> bool {
    item.tokens
        .iter()
        .any(|token| token.kind == TokenKind::Leaf && &item.file.source[token.span()] == b"enum")
}

/// Whether the item has `name` followed by a bracket, or else by something else.
fn spells(item: &ItemRef, name: &str, as_a_call: bool) -> bool {
    let text = item.bytes();
    text.find_iter(name).any(|at| text[at + name.len()..].starts_with(b"(") == as_a_call)
}

/// Whether the item names the type, or something beside the type that does.
fn may_have_one(item: &ItemRef, home: &Module, of_type: &str) -> bool {
    let names = item.references.iter().filter_map(|reference| reference.path.last());
    let named = names.flat_map(|name| {
        [&home.file, &item.file]
            .into_iter()
            .flat_map(move |file| file.items_named(name).iter().map(move |index| file.item(*index)))
    });
    item.mentions(of_type)
        || named.into_iter().any(|other| other.label != "method" && other.mentions(of_type))
}

fn members_in(files: impl Iterator<Item = Rc<File>>) -> Members {
    let mut members = Members::default();
    for owner in files.flat_map(|file| file.all_items().collect::<Vec<_>>()) {
        let name = owner.binds.first().map_or("", String::as_str);
        let (of_type, declared) = match name.split_once("::") {
            Some((of_type, _)) => (of_type, owner.visibilities.get(..1)),
            None => {
                (name, owner.visibilities.get(1..).filter(|_| owner.label == "type" && !is_an_enum(&owner)))
            }
        };
        for member in declared.unwrap_or_default() {
            let found = Member {
                owner: of_type.to_owned(),
                module: home_of(&owner),
                rank: member.rank,
                is_field: owner.label == "type",
            };
            members.entry(member.name.clone()).or_default().push(found);
        }
    }
    members
}

fn provides(binding: &Binding, user: &ItemRef, members: &BTreeSet<String>) -> bool {
    match &binding.target {
        Target::Item(item) => item.visibilities.iter().skip(1).any(|method| {
            members.contains(&method.name)
                && (!traits::is_everywhere(&method.name) || item.visibilities.len() == 2)
        }),
        Target::External(path) => traits::methods_of(path.rsplit("::").next().unwrap_or_default())
            .any(|method| members.contains(method) && (spells(user, method, true) || user.mentions(method))),
        _ => false,
    }
}

impl RustResolver<'_> {
    /// For a user that stays where it is, an untouched file provides the same traits on both sides.
    fn traits_in(&self, module: &Module, globs: usize, may_have_moved: bool) -> Meaning {
        let own = module
            .file
            .all_items()
            .filter(|item| item.namespace == module.namespace)
            .map(|item| Binding::to(Target::Item(item), &[]));
        let may_be_a_trait =
            |path: &str, names: &[String]| may_have_moved && !self.is_plainly_public(path, names);
        let imported = module
            .imports(Form::Named)
            .filter(|import| import.is_ambient)
            .flat_map(|import| self.import(&import, Depth::Shallow));
        let opened = imported.flat_map(|binding| match (&binding.target, binding.route.first()) {
            (Target::Unopened(path), Some(import)) if may_be_a_trait(path, &binding.rest) => {
                self.import(import, Depth::Full)
            }
            _ => vec![binding],
        });
        let globbed = module.imports(Form::Glob).filter(|_| globs > 0).flat_map(|glob| {
            let known = traits::in_glob(&glob.source)
                .iter()
                .map(|path| Binding::to(Target::External((*path).to_owned()), &[]));
            through(
                &glob,
                self.modules_at(&glob)
                    .1
                    .iter()
                    .flat_map(|inner| self.traits_in(inner, globs - 1, may_have_moved))
                    .chain(known)
                    .collect(),
            )
        });
        own.chain(opened)
            .filter(|binding| binding.item().is_none_or(|item| item.label == "trait"))
            .chain(globbed)
            .collect()
    }

    pub fn unnamed_needs(&self, item: &ItemRef) -> Meaning {
        let (home, members) = (home_of(item), members_used_by(item));

        let key = (item.file.path.clone(), item.namespace.clone());
        let in_scope = Rc::clone(self.known.traits.borrow_mut().entry(key).or_insert_with(|| {
            Rc::new(self.traits_in(&home, MOST_GLOBS, self.scope.paths.contains(&item.file.path)))
        }));
        let local = item
            .file
            .all_imports()
            .filter(|import| import.is_ambient && import.owner.is_some_and(|(owner, _)| owner == item.index));
        let local: Vec<Target> = local
            .flat_map(|import| self.import(&import, Depth::Full))
            .map(|binding| binding.target)
            .collect();
        let traits = in_scope
            .iter()
            .filter(|binding| provides(binding, item, &members) && !local.contains(&binding.target))
            .cloned();

        let changed = self.known.changed_members.get_or_init(|| {
            members_in(
                self.scope
                    .paths
                    .iter()
                    .filter(|path| path.ends_with(".rs"))
                    .filter_map(|path| self.side.file(path).ok()),
            )
        });
        let own = Rc::clone(
            self.known
                .own_members
                .borrow_mut()
                .entry(item.file.path.clone())
                .or_insert_with(|| Rc::new(members_in([Rc::clone(&item.file)].into_iter()))),
        );
        // A member counts if the code may have a value of its type. A method also counts by its name.
        let mut needs = Vec::new();
        let has_an_index = members.iter().any(|name| name.starts_with(char::is_numeric));
        let types = item.references.iter().filter_map(|reference| reference.path.last());
        let tuples = types.filter(|name| {
            name.starts_with(char::is_uppercase)
                && (has_an_index || spells(item, name, true))
                && item.label != "type"
        });
        for name in members.iter().chain(tuples) {
            let declared = [&*own, changed].into_iter().filter_map(|members| members.get(name)).flatten();
            let fitting = declared
                .filter(|member| !member.is_field || member.owner == *name || spells(item, name, false));
            let is_used =
                |member: &&Member| member.is_field || spells(item, name, true) || item.mentions(name);
            let reachable: Vec<&Member> = fitting
                .filter(is_used)
                .filter(|member| self.modules.can_see(&home, &member.module, member.rank))
                .collect();
            needs.extend(
                reachable
                    .iter()
                    .find(|member| !member.is_field)
                    .map(|_| Binding::within_reach(name.clone(), true)),
            );
            let own_type = item.binds.first().and_then(|name| Some(name.split_once("::")?.0));
            let is_only_on_self = item
                .bytes()
                .find_iter(&format!(".{name}"))
                .all(|at| item.bytes()[..at].trim_end().ends_with(b"self"));
            let is_named = |member: &&Member| {
                item.label != "type"
                    && may_have_one(item, &member.module, &member.owner)
                    && !(is_only_on_self && own_type.is_some_and(|own| own != member.owner))
            };
            for member in reachable {
                let path = format!("{}{}{name}", member.owner, if member.is_field { "." } else { "::" });
                needs.push(Binding::within_reach(path, is_named(&member)));
            }
        }
        traits.chain(needs).collect()
    }
}
