//! Assignments to a module's names from outside it.

use super::checker::Checker;
use crate::prover::model::{ItemRef, Meaning, Reference};

impl Checker<'_> {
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
}
