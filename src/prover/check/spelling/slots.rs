//! A patch target is a write to a slot in a module. It must reach the code that it reached, so it follows
//! those who read the name, and not its definition.

use std::rc::Rc;

use itertools::Itertools;

use super::super::checker::Checker;
use super::super::world::World;
use super::memory::Slot;
use crate::prover::model::{File, ItemRef, Meaning, Profile, Reference, Resolution, Timing};
use crate::prover::paths::TreePath;
use crate::prover::project::texts::{Medium, Passage, Phrase};
use crate::prover::resolve::Hits;

impl World<'_> {
    fn module_named(&self, profile: &'static Profile, context: &str, text: &str) -> Option<TreePath> {
        match self.named(profile, context, text)?.meaning.pop()?.target {
            Resolution::Module { path, .. } => Some(path),
            _ => None,
        }
    }

    /// The slots that a phrase may assign to. The module need not have the name: a built-in one can be hidden.
    fn slots(&self, profile: &'static Profile, context: &str, phrase: &Phrase) -> Vec<Slot> {
        let is_bound = || {
            let (outer, name) = phrase.word.rsplit_once('.').unwrap_or_default();
            let file = self.module_named(profile, context, outer).and_then(|path| self.side.file(&path).ok());
            file.is_some_and(|file| file.binds(name))
        };
        let own = phrase
            .word
            .rsplit_once('.')
            .filter(|_| {
                phrase.is_patched_in_place()
                    || is_bound()
                    || self.module_named(profile, context, &phrase.word).is_none()
            })
            .and_then(|(outer, name)| Some((self.module_named(profile, context, outer)?, name.to_owned())));
        let members = self
            .module_named(profile, context, &phrase.word)
            .into_iter()
            .flat_map(|module| phrase.patched_members().into_iter().map(move |name| (module.clone(), name)));
        own.into_iter().chain(members).collect()
    }

    /// Whether a reference looks in the slot each time that it is evaluated.
    fn reads(&self, user: &ItemRef, reference: &Reference, (module, name): &Slot) -> bool {
        let is_the_module = |meaning: Meaning| {
            meaning.iter().any(|binding| {
                binding.item().is_none() && binding.rest.is_empty() && binding.path() == Some(module)
            })
        };
        let local_imports = reference.local_imports.iter().map(|id| user.file.import(*id));
        let is_read_at = |at: Option<usize>| match at {
            Some(0) if reference.local_imports.is_empty() => user.file.path == *module,
            Some(0) | None => local_imports
                .clone()
                .any(|import| import.member == *name && is_the_module(self.origin(&import))),
            Some(length) => {
                let outer = Reference {
                    path: reference.path.iter().take(length).cloned().collect(),
                    ..reference.clone()
                };
                is_the_module(self.resolver(user.file.profile).reference(user, &outer))
            }
        };
        let places = reference.path.iter().positions(|word| word == name);
        reference.timing == Timing::Call && places.map(Some).chain([None]).any(is_read_at)
    }
}

impl Checker<'_> {
    /// Each slot that a phrase may assign to, before and after, with the file that each side is in.
    pub(super) fn slots(&self, (from, old): (&str, &Phrase), (to, new): (&str, &Phrase)) -> Vec<[Slot; 2]> {
        let may_assign = |profile: &&Profile| {
            profile.lets_others_assign && new.at.medium == Medium::Code && new.is_a_whole_string()
        };
        let pairs = self.changed_profiles().filter(may_assign).flat_map(|profile| {
            self.before.slots(profile, from, old).into_iter().zip(self.after.slots(profile, to, new))
        });
        pairs.filter(|_| new.may_be_patched()).map(<[Slot; 2]>::from).collect()
    }

    /// The slots that an item may assign to in the modules that it holds as values, each with an offset.
    pub(super) fn slots_of_values(&self, before: &ItemRef, after: &ItemRef) -> Vec<(usize, [Slot; 2])> {
        let module = |world: &World, item: &ItemRef, used: &Reference| {
            let path = used.path.iter().take_while(|word| !word.starts_with("__")).cloned().collect();
            let binding = world
                .resolver(item.file.profile)
                .reference(item, &Reference { path, ..used.clone() })
                .pop()?;
            match binding.target {
                Resolution::Module { path, .. } if binding.rest.is_empty() => Some(path),
                _ => None,
            }
        };
        let slots = |(old, new): (&Reference, &Reference)| {
            let text = Passage::whole(&after.file.path, &after.file.source, Medium::Code);
            let names = text.part(new.offset..after.span.end).phrases().next()?.patched_members();
            names.first()?;
            let modules = [module(&self.before, before, old)?, module(&self.after, after, new)?];
            let offset = new.offset;
            Some(
                names
                    .into_iter()
                    .map(move |name| (offset, modules.clone().map(|module| (module, name.clone())))),
            )
        };
        self.reference_pairs(before, after).into_iter().filter_map(slots).flatten().collect()
    }

    /// Code that reads only one of the two slots, which are before and after.
    pub(super) fn parted_reader(&self, slots: &[Slot; 2], hits: &[&Hits]) -> Option<String> {
        let [old_slot, new_slot] = slots;
        let differs = |before: &ItemRef, after: &ItemRef| {
            let reads = |world: &World, item: &ItemRef, slot: &Slot| {
                item.references.iter().filter(|used| world.reads(item, used, slot)).count()
            };
            reads(&self.before, before, old_slot) != reads(&self.after, after, new_slot)
        };
        let find = || {
            let may_read = |hit: &&&Hits| {
                old_slot.0 != new_slot.0
                    && hit.words.contains_key(&old_slot.1)
                    && !self.changes.contains(&hit.path)
            };
            let untouched =
                hits.iter().filter(may_read).filter_map(|hit| self.before.side.file(&hit.path).ok());
            let files: Vec<Rc<File>> = self.before.files.iter().cloned().chain(untouched).collect();
            let mut pairs =
                files.iter().flat_map(File::all_items).filter_map(|old| Some((self.map.item(&old)?, old)));
            let (reader, _) = pairs.find(|(new, old)| differs(old, new))?;
            Some(format!("{} in {}", reader.describe(), reader.file.path))
        };
        self.spelling.parted_readers.borrow_mut().entry(slots.clone()).or_insert_with(find).clone()
    }
}
