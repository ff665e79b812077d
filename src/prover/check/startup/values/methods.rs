//! Where the methods of a class are, and what they do to their object.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Values, is_a_class, members, remembered};
use crate::prover::check::startup::results::changes;
use crate::prover::model::{
    Binding, Conduct, File, Handling, ItemRef, Kind, Name, Namespace, Reference, Schedule,
};
use crate::prover::paths::{self, TreePath};

impl Values<'_, '_> {
    /// The members of a type that have this name, inside it or defined apart from it.
    pub fn members_named(&self, owner: &ItemRef, word: &str) -> Rc<[ItemRef]> {
        if owner.is_variable && members(owner).next().is_none() {
            return Rc::default();
        }
        remembered(&self.named_methods, &(owner.clone(), word.to_owned()), || {
            self.find_members(owner, word).into()
        })
    }

    /// Every name that a member of it may have, in a language where all members are written in their owner or its folder.
    pub fn member_words(&self, owner: &ItemRef) -> Rc<FxHashSet<String>> {
        remembered(&self.member_words, owner, || {
            let apart =
                if has_methods_apart(owner) { self.methods_in_its_folder(owner) } else { Rc::default() };
            let named = members(owner)
                .chain(apart.iter().cloned())
                .flat_map(|member| member.binds.clone())
                .map(|name| name.word);
            let tokens =
                owner.tokens.iter().filter(|_| owner.kind == Kind::Class && members(owner).next().is_none());
            let spelled =
                tokens.map(|token| String::from_utf8_lossy(owner.file.text(token.span())).into_owned());
            Rc::new(named.chain(spelled).collect())
        })
    }

    /// The same, or `None` in a language that may define a member anywhere.
    pub fn listed_members(&self, owner: &ItemRef) -> Option<Rc<FxHashSet<String>>> {
        (owner.file.profile.start_up.schedule != Schedule::Unordered).then(|| self.member_words(owner))
    }

    pub fn free_operators(&self, file: &Rc<File>) -> Rc<[ItemRef]> {
        remembered(&self.operators, &file.path, || {
            file.all_items()
                .filter(|it| it.kind == Kind::Function && it.word().starts_with("operator"))
                .collect()
        })
    }

    pub fn methods_in_its_folder(&self, owner: &ItemRef) -> Rc<[ItemRef]> {
        remembered(&self.all_methods, owner, || {
            let (side, path) = (self.world.side, &owner.file.path);
            let beside = side.files_in(paths::folder(path), &format!(".{}", paths::extension(path)));
            let with = |word: &str| -> Vec<ItemRef> {
                let files = beside
                    .iter()
                    .filter(|path| side.spells(path, word))
                    .filter_map(|path| side.file(path).ok());
                files.flat_map(|file| file.all_items().collect::<Vec<_>>()).collect()
            };
            // A receiver may be written as an alias.
            let (mut names, mut methods, mut next) = (vec![owner.word().to_owned()], Vec::new(), 0);
            while let Some(word) = names.get(next).cloned() {
                next += 1;
                for item in with(&word) {
                    if item.binds.iter().any(|name| name.owner.as_ref() == Some(&word)) {
                        methods.push(item);
                    } else if item.kind == Kind::TypeAlias
                        && item.mentions(&word)
                        && !names.iter().any(|it| it == item.word())
                    {
                        names.push(item.word().to_owned());
                    }
                }
            }
            methods.into()
        })
    }

    /// The bodies of a function or a method that C or C++ declares apart from them, as far as they are in its file, in
    /// that of `user`, or in a source that is named as its file is.
    pub fn bodies_of(&self, declaration: &ItemRef, user: &ItemRef) -> Vec<ItemRef> {
        let (side, own) = (self.world.side, &declaration.file);
        let namesakes = remembered(&self.namesakes, &own.path, || {
            let is_named_alike = |path: &&String| {
                paths::stem(path) == paths::stem(&own.path)
                    && side.profile(path).is_some_and(|it| it.family == own.profile.family)
            };
            let beside = side.files_in(paths::folder(&own.path), "");
            beside.iter().filter(is_named_alike).map(|path| TreePath::from(path.as_str())).collect()
        });
        let files = namesakes.iter().filter_map(|path| side.file(path).ok());
        let in_a_file = |file: Rc<File>| {
            let named = file.items_named(declaration.word()).map(|id| file.item(id));
            named
                .filter(|it| {
                    matches!(it.kind, Kind::Function | Kind::Method) && it.binds == declaration.binds
                })
                .collect::<Vec<_>>()
        };
        files.chain([Rc::clone(own), Rc::clone(&user.file)]).flat_map(in_a_file).unique().collect()
    }

    /// Whether a method may change the object that it is called on.
    pub fn changes_its_object(&self, method: &ItemRef) -> bool {
        let mutates = |word: &String| (method.file.profile.start_up.method)(word) == Conduct::Mutates;
        let meanings = self.meanings(method);
        let is_a_field = |binding: &Binding| binding.item().is_some_and(|it| it.parent.is_some());
        let mut named = method.references.iter().zip(meanings.iter());
        method.assigns_through_locals
            || method.blind_calls.iter().filter_map(|call| call.method.as_ref()).any(mutates)
            || named.any(|(used, meaning)| changes(&method.file, used) && meaning.iter().any(is_a_field))
    }

    /// The classes that a file defines or makes objects of.
    pub fn classes_of(&self, file: &Rc<File>) -> Rc<[ItemRef]> {
        remembered(&self.classes, &file.path, || {
            let may_make = |used: &Reference| {
                used.last().trim_start_matches('_').starts_with(char::is_uppercase)
                    && (used.handling == Handling::Called
                        || file.profile.start_up.schedule == Schedule::WhenLinked)
            };
            let made_by = |item: ItemRef| {
                let meanings =
                    if item.references.iter().any(may_make) { self.meanings(&item) } else { Rc::default() };
                let made = item.references.iter().zip(meanings.iter()).filter(|(used, _)| may_make(used));
                made.flat_map(|(_, meaning)| meaning).filter_map(Binding::item).cloned().collect::<Vec<_>>()
            };
            file.all_items().chain(file.all_items().flat_map(made_by)).filter(is_a_class).unique().collect()
        })
    }

    fn find_members(&self, owner: &ItemRef, word: &str) -> Vec<ItemRef> {
        let mut members: Vec<ItemRef> =
            owner.file.members_named(Some(owner.id), word).map(|id| owner.file.item(id)).collect();
        if has_methods_apart(owner) {
            members.extend(self.methods_in_its_folder(owner).iter().filter(|it| it.has_word(word)).cloned());
        } else if owner.binds.first().is_some_and(|name| name.namespace == Namespace::Type)
            || owner.kind == Kind::Type
        {
            let name = Name::any(word).owned_by(owner.word());
            let apart = self.world.resolver(owner.file.profile).binding(&owner.file, None, &name);
            members.extend(apart.iter().filter_map(Binding::item).cloned());
        }
        members
    }
}

fn has_methods_apart(owner: &ItemRef) -> bool {
    owner.file.profile.start_up.schedule == Schedule::WhenLinked && owner.kind == Kind::Type
}
