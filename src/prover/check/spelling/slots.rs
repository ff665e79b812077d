//! A patch target is a write to a slot in a module. It must reach the code that it reached, so it follows
//! those who read the name, and not its definition.

use std::rc::Rc;

use super::super::checker::Checker;
use super::super::world::World;
use super::memory::Slot;
use super::names::Named;
use crate::prover::model::{File, ItemRef, Meaning, Reference, Resolution, Timing};
use crate::prover::project::texts::{Medium, Phrase};
use crate::prover::resolve::Hits;

impl World<'_> {
    /// The slot that a phrase assigns to, if it may.
    pub(super) fn slot(&self, named: &Named, context: &str, phrase: &Phrase) -> Option<Slot> {
        let may_assign = named.profile.lets_others_assign && phrase.at.medium == Medium::Code;
        let (outer, name) = phrase.word.rsplit_once('.').filter(|_| may_assign)?;
        let outer = self.named(named.profile, context, outer)?;
        let Resolution::Module { path, .. } = &outer.meaning.last()?.target else { return None };
        phrase.may_be_patched().then(|| (path.clone(), name.to_owned()))
    }

    /// Whether a reference looks in the slot each time that it is evaluated.
    fn reads(&self, user: &ItemRef, reference: &Reference, (module, name): &Slot) -> bool {
        let is_the_module = |meaning: Meaning| {
            meaning.iter().any(|binding| {
                binding.item().is_none() && binding.rest.is_empty() && binding.path() == Some(module)
            })
        };
        let mut local_imports = reference.local_imports.iter().map(|id| user.file.import(*id));
        match reference.path.iter().rposition(|word| word == name) {
            _ if reference.timing != Timing::Call => false,
            Some(0) if reference.local_imports.is_empty() => user.file.path == *module,
            Some(0) | None => {
                local_imports.any(|import| import.member == *name && is_the_module(self.origin(&import)))
            }
            Some(length) => {
                let outer = Reference {
                    path: reference.path.iter().take(length).cloned().collect(),
                    ..reference.clone()
                };
                is_the_module(self.resolver(user.file.profile).reference(user, &outer))
            }
        }
    }
}

impl Checker<'_> {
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
