//! What Rust code needs without naming it: traits in scope, and access to private members.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::modules::Module;
use super::resolver::{RustResolver, home_of};
use super::traits;
use crate::prover::model::{
    Access, Binding, File, Form, ItemRef, Kind, Meaning, Resolution, TokenKind, through,
};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Resolver;

/// How many glob imports in a row may pass a trait on.
const MOST_GLOBS: usize = 3;

struct Member {
    owner: String,
    module: Module,
    rank: Access,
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
    tokens.map(|token| item.file.text(token.span()).to_str_lossy().into_owned()).chain(associated).collect()
}

fn is_an_enum(item: &ItemRef) -> bool {
    item.tokens.iter().any(|token| token.kind == TokenKind::Leaf && item.file.text(token.span()) == b"enum")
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
            .flat_map(move |file| file.items_named(name).map(move |id| file.item(id)))
    });
    item.mentions(of_type)
        || named.into_iter().any(|other| other.kind != Kind::Method && other.mentions(of_type))
}

fn members_in(files: impl Iterator<Item = Rc<File>>) -> Members {
    let mut members = Members::default();
    for owner in files.flat_map(|file| file.all_items().collect::<Vec<_>>()) {
        let name = owner.binds.first().map_or("", |name| name.as_str());
        let (of_type, declared) = match name.split_once("::") {
            Some((of_type, _)) => (of_type, owner.visibilities.get(..1)),
            None => (
                name,
                owner.visibilities.get(1..).filter(|_| owner.kind == Kind::Type && !is_an_enum(&owner)),
            ),
        };
        for member in declared.unwrap_or_default() {
            let found = Member {
                owner: of_type.to_owned(),
                module: home_of(&owner),
                rank: member.access,
                is_field: owner.kind == Kind::Type,
            };
            members.entry(member.name.word.clone()).or_default().push(found);
        }
    }
    members
}

fn provides(binding: &Binding, user: &ItemRef, members: &BTreeSet<String>) -> bool {
    match &binding.target {
        Resolution::Definition(item) => item.visibilities.iter().skip(1).any(|method| {
            members.contains(&method.name.word)
                && (!traits::is_everywhere(&method.name) || item.visibilities.len() == 2)
        }),
        Resolution::Dependency(path) => traits::methods_of(path.rsplit("::").next().unwrap_or_default())
            .any(|method| members.contains(method) && (spells(user, method, true) || user.mentions(method))),
        _ => false,
    }
}

impl RustResolver<'_> {
    fn traits_in(&self, module: &Module, globs: usize) -> Meaning {
        let own = module
            .file
            .all_items()
            .filter(|item| item.module == module.module)
            .map(|item| Binding::to(Resolution::Definition(item), &[]));
        let imported = module
            .imports(Form::Named)
            .filter(|import| import.is_ambient)
            .flat_map(|import| self.import(&import));
        let globbed = module.imports(Form::Glob).filter(|_| globs > 0).flat_map(|glob| {
            let known = traits::in_glob(&glob.source)
                .iter()
                .map(|path| Binding::to(Resolution::Dependency((*path).to_owned()), &[]));
            through(
                &glob,
                self.modules_at(&glob)
                    .1
                    .iter()
                    .flat_map(|inner| self.traits_in(inner, globs - 1))
                    .chain(known)
                    .collect(),
            )
        });
        own.chain(imported)
            .filter(|binding| binding.item().is_none_or(|item| item.kind == Kind::Trait))
            .chain(globbed)
            .collect()
    }

    pub fn unnamed_needs(&self, item: &ItemRef) -> Meaning {
        let (home, members) = (home_of(item), members_used_by(item));

        let key = (item.file.path.clone(), item.module.clone());
        let in_scope = Rc::clone(
            self.known
                .traits
                .borrow_mut()
                .entry(key)
                .or_insert_with(|| Rc::new(self.traits_in(&home, MOST_GLOBS))),
        );
        let local = item
            .file
            .all_imports()
            .filter(|import| import.is_ambient && import.owner.is_some_and(|(owner, _)| owner == item.id));
        let local: Vec<Resolution> =
            local.flat_map(|import| self.import(&import)).map(|binding| binding.target).collect();
        let traits = in_scope
            .iter()
            .filter(|binding| provides(binding, item, &members) && !local.contains(&binding.target))
            .cloned();

        let changed = self.known.changed_members.get_or_init(|| {
            members_in(
                self.scope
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
                && item.kind != Kind::Type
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
                item.kind != Kind::Type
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
