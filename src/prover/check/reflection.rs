//! Uses of a module's names that happen at run time: by a string, or by assignment from outside.

use std::rc::Rc;

use itertools::Itertools;

use super::checker::Checker;
use crate::prover::model::{
    Binding, File, ItemRef, Meaning, Reference, Resolution, Token, TokenKind, Unknown,
};

fn word(item: &ItemRef, token: &Token) -> String {
    String::from_utf8_lossy(item.file.text(token.span())).trim_matches(['"', '\'']).to_owned()
}

fn words(item: &ItemRef, kind: TokenKind) -> impl Iterator<Item = String> {
    item.tokens.iter().filter(move |token| token.kind == kind).map(|token| word(item, token))
}

/// In a file that has no outline, the first name is the value's own.
fn members_of_a_value(binding: Binding) -> Vec<String> {
    match binding.target {
        Resolution::Definition(_) => binding.rest,
        Resolution::Unknown(Unknown::Unreadable(_)) => binding.rest.into_iter().skip(1).collect(),
        _ => Vec::new(),
    }
}

impl Checker<'_> {
    /// A module that is passed around, as to `getattr`, may be asked for something that it no
    /// longer has: by a string beside it, or as a member anywhere in the file.
    pub(super) fn check_reflection(
        &self,
        before: &ItemRef,
        module: &str,
        after: &ItemRef,
        reference: &Reference,
    ) {
        let Some(module) = self.map.receivers(module).next().and_then(|_| self.before.side.file(module).ok())
        else {
            return;
        };
        let has_left = |name: &String| {
            module.members_named(None, name).any(|id| self.map.left_its_file(&module.item(id)))
        };
        let as_a_member = || {
            let members = self.members_asked_in(&after.file);
            words(after, TokenKind::Leaf)
                .find(has_left)
                .or_else(|| members.iter().find(|name| has_left(name)).cloned())
        };
        let suspect = words(before, TokenKind::Text)
            .find(|name| self.is_taken_from(&module.path, name))
            .or_else(|| (module.path != before.file.path).then(as_a_member)?);
        if let Some(name) = suspect {
            let reason = format!(
                "`{}` is used as a value and may be asked for `{name}`, which moved code is or uses",
                reference.path.join(".")
            );
            self.doubt(self.after.at(&after.file, reference.offset), reason);
        }
    }

    /// The names that a file looks up on values whose types are unknown.
    fn members_asked_in(&self, file: &Rc<File>) -> Rc<[String]> {
        let find = || {
            let resolver = self.after.resolver(file.profile);
            let mut members = Vec::new();
            for item in file.all_items() {
                members.extend(words(&item, TokenKind::Member));
                let meanings = item.references.iter().flat_map(|used| resolver.reference(&item, used));
                members.extend(meanings.flat_map(members_of_a_value));
            }
            members.into_iter().unique().collect()
        };
        Rc::clone(self.asked_members.borrow_mut().entry(file.path.clone()).or_insert_with(find))
    }

    /// An assignment to another module's name reaches only the code that is still in that module.
    pub(super) fn check_outside_write(&self, user: &ItemRef, reference: &Reference, meaning: &Meaning) {
        let [_, .., name] = reference.path.as_slice() else { return };
        let assigned =
            meaning.iter().filter(|binding| binding.rest.len() == usize::from(binding.item().is_none()));
        let homes = assigned.filter_map(|binding| match binding.item() {
            Some(item) => self
                .map
                .items
                .before(item)
                .filter(|_| item.parent.is_none())
                .map(|old| (old.file.path.clone(), item.file.path.clone())),
            None => Some((self.map.earlier_path(binding.path()?)?, binding.path()?.clone())),
        });
        for (old_home, new_home) in homes {
            let Ok(file) = self.before.side.file(&old_home) else { continue };
            let is_parted = |reader: &ItemRef| {
                let Some(now) = self.map.items.after(reader).filter(|now| now.file.path != new_home) else {
                    return false;
                };
                reader
                    .references
                    .iter()
                    .zip(&now.references)
                    .any(|(old, new)| old.path.first() == Some(name) && new.path.first() == Some(name))
            };
            if let Some(reader) = file.all_items().find(is_parted) {
                let reason = format!(
                    "this assignment to `{name}` no longer reaches {}, which is now in another file",
                    reader.describe()
                );
                self.refuse(self.after.at(&user.file, reference.offset), reason);
            }
        }
    }

    /// Whether code that left the file at `path` defines or uses `name` of that file.
    fn is_taken_from(&self, path: &str, name: &str) -> bool {
        let Ok(file) = self.before.side.file(path) else { return false };
        let is_bound =
            file.members_named(None, name).next().is_some() || file.imports_named(name).next().is_some();
        let involves = |item: &ItemRef| {
            item.binds
                .iter()
                .map(|name| &name.word)
                .chain(item.references.iter().filter_map(|reference| reference.path.first()))
                .any(|word| word == name)
        };
        is_bound && file.all_items().any(|item| self.map.left_its_file(&item) && involves(&item))
    }
}
