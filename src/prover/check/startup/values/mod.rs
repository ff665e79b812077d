//! What a definition's value may be made of, as far as names can show without types.

mod copies;
mod methods;

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::results::{Fate, fate};
use crate::prover::check::world::World;
use crate::prover::model::{
    Binding, Conduct, File, Handling, ItemRef, Kind, Meaning, Mention, Nature, Profile, Reference,
    Resolution, Timing, Unknown,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::is_vendored;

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
    named_methods: Memo<(ItemRef, String), [ItemRef]>,
    all_methods: Memo<ItemRef, [ItemRef]>,
    member_words: Memo<ItemRef, FxHashSet<String>>,
    classes: Memo<TreePath, [ItemRef]>,
    operators: Memo<TreePath, [ItemRef]>,
    namesakes: Memo<TreePath, [TreePath]>,
    left_as_written: Memo<ItemRef, bool>,
    listers: OnceCell<Vec<TreePath>>,
}

impl<'w, 'a> Values<'w, 'a> {
    pub fn new(world: &'w World<'a>) -> Self {
        let (meanings, makeups, origins, natures, named_methods, all_methods, member_words, classes, listers) =
            Default::default();
        let (operators, namesakes, left_as_written) = Default::default();
        Self {
            world,
            meanings,
            makeups,
            origins,
            natures,
            named_methods,
            all_methods,
            member_words,
            classes,
            operators,
            namesakes,
            left_as_written,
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
                let is_a_class = is_a_class(&item);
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

    /// The repository's own files that may name a definition: they spell it, and are beside it or spell its module.
    pub fn files_that_may_name(&self, item: &ItemRef) -> Vec<Rc<File>> {
        let (side, path) = (self.world.side, &item.file.path);
        let (folder, module) = (paths::folder(path), item.file.profile.short_name(path));
        let may_name_it = |other: &&TreePath| {
            side.profile(other).is_some_and(|it| it.family == item.file.profile.family)
                && !is_vendored(other)
                && side.spells(other, item.word())
                && (paths::folder(other) == folder || side.spells(other, module))
        };
        let listed = side.listing().unwrap_or_default().iter().map(|(other, _)| other);
        let spellers = listed.filter(may_name_it).collect_vec();
        let _kept = side.outline_all(&spellers);
        spellers.iter().filter_map(|path| side.file(path).ok()).collect()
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
}

pub fn is_a_class(item: &ItemRef) -> bool {
    matches!(item.kind, Kind::Class | Kind::Type)
}

pub fn is_data(item: &ItemRef) -> bool {
    item.is_variable || item.kind == Kind::Constant
}

pub fn members(container: &ItemRef) -> impl Iterator<Item = ItemRef> {
    let inside = container.file.inside(container.id).map(|id| container.file.item(id));
    inside.filter(|member| member.parent == Some(container.id))
}
