//! Assignments to a module's names from outside it.

use bstr::ByteSlice;

use super::checker::Checker;
use crate::prover::model::{File, ItemRef, Meaning, Reference};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Spellers;
use crate::prover::words::{has_word, word_spans};

impl Checker<'_> {
    /// Whether some file assigns to the name in the module, or has it in a string as a patch does.
    pub(super) fn may_be_replaced(&self, file: &File, word: &str) -> bool {
        let (module, side) = (file.profile.short_name(&file.path), self.after.side);
        let is_beside_the_module = |text: &[u8]| {
            word_spans(text, module).filter_map(|span| text.get(span.end..)).any(|rest| {
                let line = rest.lines().next().unwrap_or_default();
                let member = line.strip_prefix(b".").and_then(|rest| rest.strip_prefix(word.as_bytes()));
                member.is_some_and(|rest| matches!(rest.trim_ascii_start(), [b'=' | b'"' | b'\'', ..]))
                    || (line.starts_with(b",") && has_word(line, word))
            })
        };
        let is_an_argument = |text: &[u8]| {
            ['"', '\''].iter().any(|quote| text.contains_str(format!(", {quote}{word}{quote}")))
                && (text.contains_str("patch") || text.contains_str("attr("))
        };
        let replaces = |path: &TreePath| {
            side.bytes(path).is_none_or(|it| is_beside_the_module(&it) || is_an_argument(&it))
        };
        file.profile.lets_others_assign
            && Spellers::new(side).code_with(file.profile.family, &[module]).iter().any(replaces)
    }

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
