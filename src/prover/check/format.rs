//! `format`: an item that a formatter respelled has the same tree and the same values.

use super::checker::Checker;
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{ItemRef, Piece, Token};

impl Checker<'_> {
    /// What is left of both items as any formatter would spell them, from their first difference on.
    /// `None` if formatting may not change.
    pub(super) fn beyond_formatting(&self, before: &ItemRef, after: &ItemRef) -> Option<[Vec<Piece>; 2]> {
        if !self.kinds.has(RefactoringKind::Format) || before.is_unparsed || after.is_unparsed {
            return None;
        }
        let [mut was, mut is] = [(&self.before, before), (&self.after, after)]
            .map(|(world, item)| world.resolver(item.file.profile).formatted(item));
        let alike = was.iter().zip(&is).take_while(|(old, new)| old.value == new.value).count();
        let plain = |pieces: &[Piece]| -> (Vec<usize>, Vec<Token>) {
            let plain = pieces.iter().take(alike).enumerate().filter(|(_, piece)| piece.value.is_none());
            plain.map(|(place, piece)| (place, piece.token)).unzip()
        };
        let ((places, old), (_, new)) = (plain(&was), plain(&is));
        let difference = self.difference_among((before, &old), (after, &new), false);
        let first = difference.map_or(alike, |index| places.get(index).copied().unwrap_or(0));
        Some([was.split_off(first), is.split_off(first)])
    }

    pub(super) fn is_reformatted(&self, before: &ItemRef, after: &ItemRef) -> bool {
        let holds = before.references.len() == after.references.len()
            && self.beyond_formatting(before, after).is_some_and(|rests| rests.iter().all(Vec::is_empty));
        if holds {
            self.record_in_file(RefactoringKind::Format, &after.file.path);
        }
        holds
    }

    /// Whether the item is only something that a formatter adds or drops, as a lone semicolon is.
    pub(super) fn is_only_formatting(&self, item: &ItemRef) -> bool {
        let holds = self.kinds.has(RefactoringKind::Format)
            && item.role.is_code()
            && !item.tokens.is_empty()
            && item.formatted().is_empty();
        if holds {
            self.record_in_file(RefactoringKind::Format, &item.file.path);
        }
        holds
    }
}
