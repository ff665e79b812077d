//! Whether anything can reach definitions that are removed. Each is treated as renamed to nothing, in a tree
//! that is otherwise left as it was.

use std::cell::Cell;

use super::parallel::Parallel;
use super::references::Meanings;
use super::state::{Renamed, Renamer};
use crate::prover::findings::Side;
use crate::prover::model::{Binding, ItemRef, Mention, Span};
use crate::prover::resolve::{Audience, Declaration, Occurrence, Region, Standing};

/// Definitions that only one side of a commit has.
pub struct Removals {
    pub side: Side,
    pub items: Vec<ItemRef>,
    /// Those that are only part of an item, each by where its name is.
    pub members: Vec<(ItemRef, Span)>,
    /// The items whose uses of them are accounted for.
    pub users: Vec<ItemRef>,
}

impl Renamer<'_, '_> {
    pub fn declare_removals(&mut self, removals: &Removals) {
        (self.removed, self.excused) = (removals.items.clone(), removals.users.clone());
        for item in &removals.items {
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
            declarations.into_iter().for_each(|declaration| self.declare_removal(declaration));
        }
        for (item, name) in &removals.members {
            let at = Occurrence::of_words(&item.file, |word| item.file.text(name.clone()).ends_with(word));
            let own = at.iter().find(|at| at.span.end == name.end);
            match own.and_then(|at| self.declared_at(Side::Before, at)) {
                Some(declaration) => self.declare_removal(declaration),
                None => self.checker.doubt(
                    self.checker.before.at(&item.file, name.start),
                    "this member was removed, and it is not known what can name it",
                ),
            }
        }
    }

    fn declare_removal(&mut self, declaration: Declaration) {
        let Some([language, _]) = self.language(&declaration.at.file) else { return };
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

    /// What goes with a definition may use it.
    pub fn is_removed(&self, item: &ItemRef) -> bool {
        self.excused.contains(item)
            || item.file.lineage(item.id).any(|id| self.removed.contains(&item.file.item(id)))
    }

    /// Whether a name is in code that goes, or that is accounted for. A string in a helper or its caller stays.
    pub fn is_passed_over(&self, at: &Occurrence) -> bool {
        at.item().is_some_and(|item| self.is_removed(item))
            && (self.excused.is_empty() || at.standing != Standing::String)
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
