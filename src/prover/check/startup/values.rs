//! What a definition's value may be made of, as far as names can show without types.

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::results::{Fate, changes, fate};
use crate::prover::check::world::World;
use crate::prover::model::{
    Binding, Conduct, File, Handling, ItemRef, Kind, Meaning, Mention, Name, Namespace, Nature, Profile,
    Reference, Resolution, Schedule, Timing, Unknown,
};
use crate::prover::paths::{self, TreePath};

/// What a binding outside the repository's definitions is called, and what it does.
pub fn outside(profile: &Profile, binding: &Binding) -> Option<(String, Conduct)> {
    let path = |head: &str| {
        let names = head.split('\t').chain(binding.rest.iter().map(String::as_str));
        names.filter(|name| !name.is_empty()).join(".")
    };
    // A call of such a name is made for what it does, even where its result is kept.
    const VERBS: [&str; 22] = [
        "activate",
        "apply",
        "attach",
        "bootstrap",
        "config",
        "connect",
        "disable",
        "enable",
        "hook",
        "init",
        "install",
        "instrument",
        "listen",
        "monkey",
        "mount",
        "patch",
        "register",
        "run",
        "seed",
        "set",
        "start",
        "use",
    ];
    let foreign = |path: String| {
        let last = path.rsplit(['.', '/']).next().unwrap_or_default();
        let is_a_verb = |verb: &&str| match last.strip_prefix(verb) {
            Some(rest) => {
                !rest.starts_with(char::is_lowercase) || ["ialize", "ialise", "up", "ure"].contains(&rest)
            }
            None => false,
        };
        let conduct = if VERBS.iter().any(is_a_verb) { Conduct::Unknown } else { Conduct::Foreign };
        (path, conduct)
    };
    match &binding.target {
        Resolution::Dependency(name)
        | Resolution::Builtin(name)
        | Resolution::Unknown(Unknown::Import { specifier: name, .. }) => {
            Some(match (profile.start_up.conduct)(&path(name)) {
                Conduct::Foreign => foreign(path(name)),
                conduct => (path(name), conduct),
            })
        }
        Resolution::Missing(name) | Resolution::Unknown(Unknown::Glob { name, .. }) => {
            Some(foreign(path(name)))
        }
        Resolution::Unknown(Unknown::Unreadable(file)) => Some((path(file), Conduct::Unknown)),
        Resolution::Definition(_) | Resolution::Module { .. } | Resolution::Need(_) => None,
    }
}

#[derive(Default)]
pub struct Makeup {
    /// Itself, and the definitions that it may hold or be an instance of.
    pub definitions: Vec<ItemRef>,
    /// The least known of the outside things that it may be made from.
    pub source: Option<(Conduct, String)>,
}

pub type Memo<K, V> = RefCell<FxHashMap<K, Rc<V>>>;

pub fn remembered<K: Hash + Eq + Clone, V: ?Sized>(
    memo: &Memo<K, V>,
    key: &K,
    compute: impl FnOnce() -> Rc<V>,
) -> Rc<V> {
    let known = memo.borrow().get(key).cloned();
    known.unwrap_or_else(|| {
        let value = compute();
        memo.borrow_mut().insert(key.clone(), Rc::clone(&value));
        value
    })
}

pub struct Values<'w, 'a> {
    pub world: &'w World<'a>,
    meanings: Memo<ItemRef, [Meaning]>,
    makeups: Memo<ItemRef, Makeup>,
    origins: Memo<ItemRef, [ItemRef]>,
    natures: Memo<ItemRef, Nature>,
    methods: Memo<(ItemRef, String), [ItemRef]>,
    all_methods: Memo<ItemRef, [ItemRef]>,
    member_words: Memo<ItemRef, FxHashSet<String>>,
    classes: Memo<TreePath, [ItemRef]>,
    listers: OnceCell<Vec<TreePath>>,
}

impl<'w, 'a> Values<'w, 'a> {
    pub fn new(world: &'w World<'a>) -> Self {
        let (meanings, makeups, origins, natures, methods, all_methods, member_words, classes, listers) =
            Default::default();
        Self {
            world,
            meanings,
            makeups,
            origins,
            natures,
            methods,
            all_methods,
            member_words,
            classes,
            listers,
        }
    }

    /// One for each of the item's references.
    pub fn meanings(&self, item: &ItemRef) -> Rc<[Meaning]> {
        remembered(&self.meanings, item, || {
            let resolver = self.world.resolver(item.file.profile);
            let resolve = |used: &Reference| match used.timing {
                Timing::Never => Vec::new(),
                _ => resolver.reference(item, used),
            };
            item.references.iter().map(resolve).collect()
        })
    }

    pub fn makeup(&self, value: &ItemRef) -> Rc<Makeup> {
        remembered(&self.makeups, value, || {
            let (mut makeup, mut seen) = (Makeup::default(), FxHashSet::from_iter([value.clone()]));
            let mut pending = vec![value.clone()];
            while let Some(item) = pending.pop() {
                for (used, meaning) in item.references.iter().zip(self.meanings(&item).iter()) {
                    let is_taken = !matches!(used.handling, Handling::Mutated | Handling::Annotates);
                    for binding in meaning.iter().filter(|_| is_taken) {
                        let source =
                            outside(item.file.profile, binding).map(|(name, conduct)| (conduct, name));
                        makeup.source = makeup.source.take().max(source);
                        let Some(part) = binding.item().filter(|part| seen.insert((*part).clone())) else {
                            continue;
                        };
                        pending.push(part.clone());
                    }
                }
                makeup.definitions.push(item);
            }
            Rc::new(makeup)
        })
    }

    /// Itself, and the definitions whose values it may be, contain or inherit from.
    pub fn origins(&self, value: &ItemRef) -> Rc<[ItemRef]> {
        remembered(&self.origins, value, || {
            let (mut origins, mut next) = (vec![value.clone()], 0);
            let mut seen = FxHashSet::from_iter([value.clone()]);
            while let Some(item) = origins.get(next).cloned() {
                let is_a_class = matches!(item.kind, Kind::Class | Kind::Type);
                let flows = |used: &Reference| match used.handling {
                    Handling::Extended => true,
                    Handling::Called if is_a_class => used.depth == 0,
                    _ if is_a_class || (item.is_variable && used.depth > 0) => false,
                    Handling::Kept | Handling::Handed(_) => true,
                    // Its address is taken.
                    Handling::Mutated => item.kind != Kind::Function && item.has_token("&"),
                    Handling::Inspected => item.kind == Kind::Statement && item.has_token("for"),
                    Handling::Called => fate(&item, used) != Fate::Discarded,
                    _ => false,
                };
                for (_, meaning) in
                    item.references.iter().zip(self.meanings(&item).iter()).filter(|(used, _)| flows(used))
                {
                    origins.extend(
                        meaning
                            .iter()
                            .filter_map(Binding::item)
                            .filter(|it| seen.insert((*it).clone()))
                            .cloned(),
                    );
                }
                next += 1;
            }
            origins.into()
        })
    }

    /// What it names, and what those name in turn, without any method of a value.
    pub fn named_by(&self, item: &ItemRef) -> Vec<ItemRef> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![item.clone()]);
        while let Some(item) = pending.pop() {
            let meanings = self.meanings(&item);
            let named =
                item.references.iter().zip(meanings.iter()).filter(|(used, _)| used.mention == Mention::Name);
            let found = named.flat_map(|(_, meaning)| meaning).filter_map(Binding::item);
            let is_followed = |found: &&ItemRef| !matches!(found.kind, Kind::Type | Kind::Method);
            pending.extend(found.filter(is_followed).filter(|found| seen.insert((*found).clone())).cloned());
        }
        seen.into_iter().collect()
    }

    pub fn nature(&self, item: &ItemRef) -> Nature {
        *remembered(&self.natures, item, || {
            let own = (item.file.profile.start_up.nature)(item, item.bytes());
            let keeps_state = own.keeps_state || members(item).any(|member| self.nature(&member).keeps_state);
            Rc::new(Nature { keeps_state, ..own })
        })
    }

    /// Itself, and whatever else a change to it may change.
    pub fn state(&self, value: &ItemRef) -> Vec<ItemRef> {
        let is_named_whole = |class: &ItemRef| {
            let meanings = self.meanings(value);
            let mut named = value.references.iter().zip(meanings.iter());
            named.any(|(used, meaning)| {
                used.handling == Handling::Kept && meaning.iter().any(|binding| binding.item() == Some(class))
            })
        };
        let has_state = |origin: &&ItemRef| {
            *origin == value
                || origin.is_variable
                || self.nature(origin).keeps_state
                || (origin.kind == Kind::Class && is_named_whole(origin))
        };
        self.origins(value).iter().filter(has_state).cloned().collect()
    }

    /// Whether some code may ask this class for its subclasses.
    pub fn is_asked_for_subclasses(&self, class: &ItemRef) -> bool {
        let (side, Some(word)) = (self.world.side, class.file.profile.start_up.subclass_list) else {
            return false;
        };
        let is_own = |path: &str| {
            side.profile(path).is_some_and(|profile| profile.family == class.file.profile.family)
        };
        let listers = self.listers.get_or_init(|| {
            let paths = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            paths.filter(|path| is_own(path) && side.spells(path, word)).cloned().collect()
        });
        let asks = |item: ItemRef| {
            (item.mentions(word) || item.has_token(word))
                && (item.mentions(class.word()) || item.container().as_ref() == Some(class))
        };
        let mut files = listers
            .iter()
            .filter(|path| side.spells(path, class.word()))
            .filter_map(|path| side.file(path).ok());
        files.any(|file| file.all_items().any(asks))
    }

    /// The members of a type that have this name, inside it or defined apart from it.
    pub fn members_named(&self, owner: &ItemRef, word: &str) -> Rc<[ItemRef]> {
        if owner.is_variable && members(owner).next().is_none() {
            return Rc::default();
        }
        remembered(&self.methods, &(owner.clone(), word.to_owned()), || self.find_members(owner, word).into())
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
        let is_named_alike = |path: &&String| {
            paths::stem(path) == paths::stem(&own.path)
                && side.profile(path).is_some_and(|it| it.family == own.profile.family)
        };
        let beside = side.files_in(paths::folder(&own.path), "");
        let files = beside.iter().filter(is_named_alike).filter_map(|path| side.file(path).ok());
        let in_a_file = |file: Rc<File>| {
            let named = file.items_named(declaration.word()).map(|id| file.item(id));
            named
                .filter(|it| {
                    matches!(it.kind, Kind::Function | Kind::Method) && it.binds == declaration.binds
                })
                .collect::<Vec<_>>()
        };
        files.chain([Rc::clone(own), Rc::clone(&user.file)]).flat_map(in_a_file).collect()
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
            let is_a_class = |item: &ItemRef| matches!(item.kind, Kind::Class | Kind::Type);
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

pub fn members(container: &ItemRef) -> impl Iterator<Item = ItemRef> {
    let inside = container.file.inside(container.id).map(|id| container.file.item(id));
    inside.filter(|member| member.parent == Some(container.id))
}
