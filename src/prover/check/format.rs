//! `format`: an item that a formatter respelled has the same tree and the same values.

use regex::bytes::Regex;

use super::checker::Checker;
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{ItemRef, Kind, Piece, Token};
use crate::prover::resolve::Spellers;

impl Checker<'_> {
    pub(super) fn is_reformatted(&self, before: &ItemRef, after: &ItemRef) -> bool {
        if !self.kinds.has(RefactoringKind::Format) || before.is_unparsed || after.is_unparsed {
            return false;
        }
        let [was, is] = [before, after].map(ItemRef::formatted);
        let plain = |pieces: &[Piece]| -> Vec<Token> {
            pieces.iter().filter(|piece| piece.value.is_none()).map(|piece| piece.token).collect()
        };
        let holds = was.iter().map(|piece| &piece.value).eq(is.iter().map(|piece| &piece.value))
            && before.references.len() == after.references.len()
            && self.difference_among((before, &plain(&was)), (after, &plain(&is)), false).is_none()
            && !self.may_be_quoted(after);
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

    /// A macro that is an argument of another may be expanded and then made a string, spaces and all.
    fn may_be_quoted(&self, item: &ItemRef) -> bool {
        if item.kind != Kind::Macro || item.file.profile.headers.is_none() {
            return false;
        }
        let name = regex::escape(item.word());
        let Ok(nested) = Regex::new(&format!(
            r"(?-u)\b([A-Z_][A-Z\d_]+|\w*(?i:str|quote|text)\w*)\s*\(([^;()]|\()*\b{name}\b"
        )) else {
            return true;
        };
        let users = Spellers::new(self.after.side, 1).code_with(item.file.profile.family, &[item.word()]);
        users.iter().any(|path| self.after.side.bytes(path).is_none_or(|text| nested.is_match(&text)))
    }
}
