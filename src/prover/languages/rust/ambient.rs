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

/// Each field and inherent method by name, with its module and its rank of visibility.
type Members = FxHashMap<String, Vec<(Module, u8)>>;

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
        [.., owner, name] if owner.starts_with(char::is_uppercase) => Some(name.clone()),
        [name] if name.ends_with('!') => Some(name.clone()),
        _ => None,
    });
    tokens.map(|token| item.file.source[token.span()].to_str_lossy().into_owned()).chain(associated).collect()
}

fn members_in(files: impl Iterator<Item = Rc<File>>) -> Members {
    let mut members = Members::default();
    for owner in files.flat_map(|file| file.all_items().collect::<Vec<_>>()) {
        let declared = match owner.label {
            "method" => owner.visibilities.get(..1),
            "type" if !owner.bytes().contains_str("enum ") => owner.visibilities.get(1..),
            _ => None,
        };
        for member in declared.unwrap_or_default() {
            members.entry(member.name.clone()).or_default().push((home_of(&owner), member.rank));
        }
    }
    members
}

fn provides(binding: &Binding, members: &BTreeSet<String>) -> bool {
    match &binding.target {
        Target::Item(item) => item
            .visibilities
            .iter()
            .skip(1)
            .any(|method| members.contains(&method.name) && !traits::is_everywhere(&method.name)),
        Target::External(path) => traits::methods_of(path.rsplit("::").next().unwrap_or_default())
            .any(|method| members.contains(method)),
        _ => false,
    }
}

impl RustResolver<'_> {
    fn traits_in(&self, module: &Module, globs: usize) -> Meaning {
        let own = module
            .file
            .all_items()
            .filter(|item| item.namespace == module.namespace)
            .map(|item| Binding::to(Target::Item(item), &[]));
        let may_be_a_trait = |path: &str, names: &[String]| {
            let declares_it =
                |bytes: &[u8]| names.last().is_some_and(|name| bytes.contains_str(format!("trait {name}")));
            names.len() > 1 || self.side.bytes(path).is_none_or(|bytes| declares_it(&bytes))
        };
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
            through(
                &glob,
                self.modules_at(&glob).1.iter().flat_map(|inner| self.traits_in(inner, globs - 1)).collect(),
            )
        });
        own.chain(opened)
            .filter(|binding| binding.item().is_none_or(|item| item.label == "trait"))
            .chain(globbed)
            .collect()
    }

    pub fn unnamed_needs(&self, item: &ItemRef) -> Meaning {
        let (home, members) = (home_of(item), members_used_by(item));
        if members.is_empty() {
            return Vec::new();
        }
        let key = (item.file.path.clone(), item.namespace.clone());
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
            .filter(|import| import.is_ambient && import.owner.is_some_and(|(owner, _)| owner == item.index));
        let local: Vec<Target> = local
            .flat_map(|import| self.import(&import, Depth::Full))
            .map(|binding| binding.target)
            .collect();
        let traits = in_scope
            .iter()
            .filter(|binding| provides(binding, &members) && !local.contains(&binding.target))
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
        let is_in_reach = |name: &&String| {
            let mut declared =
                [&*own, changed].into_iter().filter_map(|members| members.get(*name)).flatten();
            declared.any(|(module, rank)| self.modules.can_see(&home, module, *rank))
        };
        traits
            .chain(
                members.iter().filter(is_in_reach).map(|name| Binding::to(Target::Free(name.clone()), &[])),
            )
            .collect()
    }
}
