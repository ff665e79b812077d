//! What a definition's value may be made of, as far as names can show without types.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::check::world::World;
use crate::prover::model::{
    Binding, Conduct, Handling, ItemRef, Kind, Meaning, Name, Namespace, Profile, Reference, Resolution,
    Timing, Unknown,
};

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
                Conduct::Foreign if matches!(binding.target, Resolution::Builtin(_)) => {
                    (path(name), Conduct::Unknown)
                }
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
    /// The variables that it may be another name for, in whole or in part.
    pub aliases: Vec<ItemRef>,
    /// The least known of the outside things that it may be made from.
    pub source: Option<(Conduct, String)>,
}

pub fn remembered<K: Hash + Eq + Clone, V: ?Sized>(
    memo: &RefCell<FxHashMap<K, Rc<V>>>,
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
    meanings: RefCell<FxHashMap<ItemRef, Rc<[Meaning]>>>,
    makeups: RefCell<FxHashMap<ItemRef, Rc<Makeup>>>,
}

impl<'w, 'a> Values<'w, 'a> {
    pub fn new(world: &'w World<'a>) -> Self {
        Self { world, meanings: RefCell::default(), makeups: RefCell::default() }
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
                        if part.is_variable && item.is_variable && used.handling == Handling::Kept {
                            makeup.aliases.push(part.clone());
                        }
                        pending.push(part.clone());
                    }
                }
                makeup.definitions.push(item);
            }
            Rc::new(makeup)
        })
    }

    /// The members of a type that have this name, inside it or defined apart from it.
    pub fn members_named(&self, owner: &ItemRef, word: &str) -> Vec<ItemRef> {
        let mut members: Vec<ItemRef> =
            owner.file.members_named(Some(owner.id), word).map(|id| owner.file.item(id)).collect();
        if owner.binds.first().is_some_and(|name| name.namespace == Namespace::Type)
            || owner.kind == Kind::Type
        {
            let name = Name::any(word).owned_by(owner.word());
            let apart = self.world.resolver(owner.file.profile).binding(&owner.file, None, &name);
            members.extend(apart.iter().filter_map(Binding::item).cloned());
        }
        members
    }
}

pub fn members(container: &ItemRef) -> impl Iterator<Item = ItemRef> {
    let inside = container.file.inside(container.id).map(|id| container.file.item(id));
    inside.filter(|member| member.parent == Some(container.id))
}
