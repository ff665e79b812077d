//! Module declarations that become more visible, because a move puts them on the way to something.

use rustc_hash::FxHashSet;

use super::checker::Checker;
use super::names::Use;
use crate::prover::model::{Form, ImportRef, ItemRef};
use crate::prover::words::has_word;

impl Checker<'_> {
    /// Each pair differs in nothing else, and a path that the move brought or changed spells its name.
    pub(super) fn widened_modules(
        &self,
        removed: &[ImportRef],
        added: &[ImportRef],
        kept: &[(ImportRef, ImportRef)],
        uses: &[Use],
    ) -> Vec<(ImportRef, ImportRef)> {
        let is_spelled = |word: &String| {
            let respelled = kept.iter().filter(|(old, new)| old.source != new.source);
            let mut imports = added.iter().chain(respelled.map(|(_, new)| new));
            let users: FxHashSet<&ItemRef> =
                uses.iter().filter_map(|used| self.map.items.after(&used.user)).collect();
            imports.any(|new| new.form != Form::Declaration && has_word(new.source.as_bytes(), word))
                || users.iter().flat_map(|user| &user.references).any(|used| used.path.contains(word))
        };
        let widening = |old: &ImportRef| {
            let path = self.map.path(&old.file.path)?;
            let new = added.iter().find(|new| {
                (new.form, &new.file.path, &new.module, &new.name, &new.conditions)
                    == (old.form, &path, &old.module, &old.name, &old.conditions)
            })?;
            (new.access() > old.access() && self.is_same_import(old, new) && is_spelled(&new.name))
                .then_some(())?;
            self.record_forced_edit(self.after.at(&new.file, new.span.start));
            self.note(format!("in {path}, module `{}` is now {}", new.name, new.exposure.as_ref()?.text));
            Some((old.clone(), new.clone()))
        };
        removed.iter().filter(|old| old.form == Form::Declaration).filter_map(widening).collect()
    }
}
