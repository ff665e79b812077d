//! Whether anything can reach definitions that are removed. Each is treated as renamed to nothing, in a tree
//! that is otherwise left as it was.

use std::cell::Cell;

use super::parallel::Parallel;
use super::references::Meanings;
use super::state::{Renamed, Renamer};
use crate::prover::findings::Side;
use crate::prover::model::{Binding, ItemRef, Mention};
use crate::prover::resolve::{Audience, Occurrence, Region};

impl Renamer<'_, '_> {
    pub fn declare_removals(&mut self, items: &[ItemRef]) {
        self.removed = items.to_vec();
        for item in items {
            let found = Occurrence::of_words(&item.file, |word| {
                item.binds.iter().any(|name| name.word.as_bytes() == word)
            });
            let own = found.iter().filter(|at| at.item() == Some(item));
            let declarations: Vec<_> = own.filter_map(|at| self.declared_at(Side::Before, at)).collect();
            for name in
                item.binds.iter().filter(|name| declarations.iter().all(|own| own.at.word() != name.word))
            {
                let reason = format!("{} was removed, and it is not known what can name it", item.describe());
                self.doubt(&[name.word.clone(), String::new()], self.checker.before.at_item(item), reason);
            }
            for declaration in declarations {
                let Some([language, _]) = self.language(&item.file) else { continue };
                let audiences =
                    [language.audience(&declaration), Audience { region: Region::Nowhere, is_public: false }];
                let change = [declaration.at.word().into_owned(), String::new()];
                self.add(Renamed {
                    change,
                    sides: [declaration.clone(), declaration],
                    audiences,
                    uses: Cell::new(0),
                });
            }
        }
    }

    /// What goes with a definition may use it.
    pub fn is_removed(&self, item: &ItemRef) -> bool {
        item.file.lineage(item.id).any(|id| self.removed.contains(&item.file.item(id)))
    }

    /// A member that something discovers is reason enough to keep its container.
    pub fn check_removed_members(&self) {
        for container in &self.removed {
            let Some([language, _]) = self.language(&container.file) else { continue };
            for member in container.file.inside(container.id).map(|id| container.file.item(id)) {
                let found = Occurrence::of_words(&member.file, |word| word == member.word().as_bytes());
                let mut own = found.iter().filter(|at| at.item() == Some(&member));
                if let Some(role) = own.find_map(|at| language.role(&self.declared_at(Side::Before, at)?)) {
                    let reason =
                        format!("{} was removed, but {} {role}", container.describe(), member.describe());
                    self.refuse(
                        &[container.word().to_owned(), String::new()],
                        self.checker.before.at_item(&member),
                        reason,
                    );
                }
            }
        }
    }

    /// An import of a removed definition is left to the check of the commit's imports.
    pub fn check_uses_of_removals(&self, parallel: &Parallel, meanings: &Meanings) {
        let file = &parallel.files[0];
        for ((user, index), meaning) in meanings.iter().filter(|_| !self.removed.is_empty()) {
            let user = file.item(*user);
            let target =
                meaning.iter().filter_map(Binding::item).find(|target| self.removed.contains(target));
            let Some((target, used)) =
                target.zip(user.references.get(*index)).filter(|_| !self.is_removed(&user))
            else {
                continue;
            };
            if used.mention != Mention::Linked {
                let reason = format!("{} was removed, and this may use it", target.describe());
                self.refuse(
                    &[target.word().to_owned(), String::new()],
                    self.checker.before.at(file, used.offset),
                    reason,
                );
            }
        }
    }
}
