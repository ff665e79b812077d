//! Whether two items are the same, apart from what their names mean.

use bstr::ByteSlice;
use itertools::Itertools;

use super::checker::Checker;
use super::files::{line_ends, line_ends_differ};
use super::world::{Spot, excerpt};
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{Fact, ItemRef, Piece, Token, TokenKind};
use crate::prover::project;
use crate::prover::project::instructions::may_instruct;
use crate::prover::project::texts::{Medium, Passage, is_a_project};
use crate::prover::propose::Pairs;

/// The item's bytes and the end of its last line.
fn with_line_end(item: &ItemRef) -> &[u8] {
    let rest = item.file.text_from(item.span.end).find_byte(b'\n').map_or(0, |at| at + 1);
    item.file.text(item.span.start..item.span.end + rest)
}

/// The lines of prose that starts at `column`, without that much indentation.
fn unshifted(text: &[u8], column: u16) -> Option<Vec<u8>> {
    let mut lines = text.lines_with_terminator();
    let mut result = lines.next().unwrap_or_default().to_vec();
    for line in lines {
        let indent = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if indent < usize::from(column) && !line.trim_ascii().is_empty() {
            return None;
        }
        result.extend(line.iter().skip(indent.min(column.into())));
    }
    Some(result)
}

/// Editors trim the lines of a comment. That matters only after a backslash, which would then join two lines.
fn is_same_prose(old: &[u8], new: &[u8]) -> bool {
    fn trimmed(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split_str("\n").map(|line| line.trim_end_with(|c| c == ' ' || c == '\t'))
    }
    let is_a_comment = [b"/*", b"//"].iter().any(|start| old.starts_with(*start))
        && !old.contains_str("```")
        && !old.starts_with(b"///");
    old == new
        || (is_a_comment
            && trimmed(old).eq(trimmed(new))
            && !trimmed(old).any(|line| line.ends_with(b"\\"))
            && !old.contains_str("Output:"))
}

fn is_respaced(old: &[u8], new: &[u8]) -> bool {
    old.fields().flatten().eq(new.fields().flatten())
}

impl Checker<'_> {
    /// The index of the first token that differs. With `strictly`, no string may be repathed.
    pub(super) fn first_difference(
        &self,
        before: &ItemRef,
        after: &ItemRef,
        strictly: bool,
    ) -> Option<usize> {
        let is_longer = before.references.len() != after.references.len();
        self.difference_among((before, &before.tokens), (after, &after.tokens), strictly)
            .or(is_longer.then_some(before.tokens.len()))
    }

    pub(super) fn difference_among(
        &self,
        (before, was): (&ItemRef, &[Token]),
        (after, is): (&ItemRef, &[Token]),
        strictly: bool,
    ) -> Option<usize> {
        let mut locals = Pairs::default();
        let mut is_same = |old: Token, new: Token| {
            let (old_text, new_text) = (before.file.text(old.span()), after.file.text(new.span()));
            let is_repathed = |old: &[u8], new: &[u8]| {
                let old = Passage::whole(&before.file.path, old, Medium::Comment);
                !strictly && self.is_respelled(&old, &Passage::whole(&after.file.path, new, Medium::Comment))
            };
            match (old.kind, new.kind) {
                (TokenKind::Prose(_), TokenKind::Prose(_)) if is_same_prose(old_text, new_text) => true,
                (TokenKind::Prose(old_column), TokenKind::Prose(new_column)) => {
                    match (unshifted(old_text, old_column), unshifted(new_text, new_column)) {
                        (Some(old), Some(new)) => old == new || is_repathed(&old, &new),
                        _ => is_repathed(old_text, new_text),
                    }
                }
                (TokenKind::Local(old), TokenKind::Local(new)) => {
                    old_text == new_text && (locals.after(&old) == Some(&new) || locals.add(&old, &new))
                }
                (old, new) if old != new => false,
                (TokenKind::Reference(_), _) => true,
                (TokenKind::Text, _) if !strictly => self.is_respelled(
                    &Passage::of_token(&before.file, old),
                    &Passage::of_token(&after.file, new),
                ),
                _ => old_text == new_text,
            }
        };
        let is_longer = was.len() != is.len();
        was.iter()
            .zip(is)
            .position(|(old, new)| !is_same(*old, *new))
            .or(is_longer.then_some(was.len().min(is.len())))
    }

    /// Whether they differ only in paths that lead where they led, or in a manifest's lists that follow a move.
    fn is_corrected(&self, before: &ItemRef, after: &ItemRef) -> bool {
        fn passage(item: &ItemRef) -> Passage<'_> {
            Passage::whole(&item.file.path, &item.file.source, Medium::Config).part(item.span.clone())
        }
        let in_its_paths = self.without_corrections(before, after).is_some_and(|[old, new]| {
            old.references.len() == new.references.len()
                && self.difference_among((before, &old.tokens), (after, &new.tokens), false).is_none()
        });
        in_its_paths
            || ((project::governs_its_folder(&after.file.path) || is_a_project(&after.file.path))
                && before.references.len() == after.references.len()
                && self.is_relisted(&passage(before), &passage(after)))
    }

    /// Returns whether the tokens match, so that the references can be compared in order.
    pub(super) fn check_tokens(&self, before: &ItemRef, after: &ItemRef) -> bool {
        let spot = || self.after.at_item(after);
        if let Some(index) = self
            .first_difference(before, after, false)
            .filter(|_| !self.is_corrected(before, after) && !self.passed_its_comment_on(before, after))
            .filter(|_| !self.is_reformatted(before, after))
        {
            self.explain_difference(before, after, index);
            return false;
        }
        let is_mixed =
            line_ends(before.bytes()) == (true, true) && before.file.inside(before.id).next().is_none();
        if line_ends_differ(with_line_end(before), with_line_end(after))
            || (is_mixed && before.bytes() != after.bytes())
        {
            self.refuse(spot(), format!("the line ends of {} changed", after.describe()));
        }
        true
    }

    pub(super) fn check_conditions(&self, before: &ItemRef, after: &ItemRef) {
        let spot = || self.after.at_item(after);
        let (was, mut is) = (self.before.conditions(before), self.after.conditions(after));
        // Only a source's own code saw it, and a change of linkage shows in the names of that.
        if !before.file.profile.is_header(&before.file.path) && after.file.profile.is_header(&after.file.path)
        {
            is.retain(|fact| was.contains(fact) || !matches!(fact, Fact::OptionalLinkage(_)));
        }
        if was != is && before.role.is_code() {
            let list = |of: &[Fact], other: &[Fact]| of.iter().filter(|it| !other.contains(it)).join(", ");
            let change = match (&*list(&was, &is), &*list(&is, &was)) {
                ("", "") => "has its conditions in another order".to_owned(),
                ("", gained) => format!("now has {gained}"),
                (lost, "") => format!("no longer has {lost}"),
                (lost, gained) => format!("had {lost} and now has {gained}"),
            };
            self.refuse(spot(), format!("{} {change}", after.describe()));
        }
    }

    fn explain_difference(&self, before: &ItemRef, after: &ItemRef, index: usize) {
        let unparsed = |item: &ItemRef| item.is_unparsed.then(|| item.clone());
        if let Some((world, item)) = unparsed(after)
            .map(|item| (&self.after, item))
            .or_else(|| Some((&self.before, unparsed(before)?)))
        {
            return self.doubt(world.at_item(&item), "this text changed, and it has a parse error");
        }
        let as_written = [before, after].map(|item| {
            item.tokens.iter().skip(index).map(|token| Piece { token: *token, value: None }).collect()
        });
        let respelled =
            self.beyond_formatting(before, after).filter(|rests| !rests.iter().all(Vec::is_empty));
        let [mut old, mut new]: [Vec<Piece>; 2] = respelled.unwrap_or(as_written);
        let starts_with_a_mark = [&old, &new]
            .iter()
            .any(|rest| rest.first().is_some_and(|first| matches!(first.token.kind, TokenKind::Mark(_))));
        // The first text that differs says more than the first node that does.
        [&mut old, &mut new].into_iter().for_each(|rest| rest.retain(|it| !it.token.span().is_empty()));
        let text = |item: &ItemRef, piece: &Piece| item.file.text(piece.token.span()).to_vec();
        let is_alike = |old: &Piece, new: &Piece| match (old.token.kind, new.token.kind) {
            (TokenKind::Reference(_), TokenKind::Reference(_)) => true,
            _ if old.value.is_some() && new.value.is_some() => old.value == new.value,
            _ => text(before, old) == text(after, new),
        };
        let directive = |item: &ItemRef, rest: &[Piece]| {
            let comment = rest.first().filter(|first| matches!(first.token.kind, TokenKind::Prose(_)));
            comment
                .map(|it| text(item, it))
                .filter(|it| starts_with_a_mark && may_instruct(&it.to_str_lossy()))
        };
        let displaced = directive(before, &old)
            .filter(|comment| after.bytes().contains_str(comment))
            .or_else(|| directive(after, &new).filter(|comment| before.bytes().contains_str(comment)));
        let skipped = old.iter().zip(&new).take(8).take_while(|(old, new)| is_alike(old, new)).count();
        let is_structural = skipped == 8 || (skipped == old.len() && skipped == new.len());
        let shown = if is_structural || displaced.is_some() { 0 } else { skipped };
        let offset = |item: &ItemRef, rest: &[Piece]| {
            rest.get(shown).map_or(item.span.end.saturating_sub(1), |piece| piece.token.span().start)
        };
        let (mut old_offset, mut new_offset) = (offset(before, &old), offset(after, &new));
        let is_prose =
            |rest: &[Piece]| rest.get(shown).is_some_and(|it| matches!(it.token.kind, TokenKind::Prose(_)));
        let (was_prose, is_prose) = (is_prose(&old), is_prose(&new));
        let why = if self.kinds.has(RefactoringKind::Comments) { ", which a tool may read" } else { "" };
        let change = match (
            old.get(shown).map(|piece| text(before, piece)),
            new.get(shown).map(|piece| text(after, piece)),
        ) {
            _ if let Some(comment) = displaced => {
                format!("`{}` is about the code on its line, which is now other code", excerpt(&comment))
            }
            _ if is_structural => "its structure or indentation differs".to_owned(),
            (Some(old), _) if was_prose && !is_prose => format!("it lost `{}`{why}", excerpt(&old)),
            (_, Some(new)) if is_prose && !was_prose => format!("it gained `{}`{why}", excerpt(&new)),
            (Some(old), Some(new)) if old == new => format!("what follows `{}` differs", excerpt(&old)),
            (Some(old), Some(new))
                if old.contains(&b'\n') != new.contains(&b'\n') && is_respaced(&old, &new) =>
            {
                format!("the white space in `{}` differs", excerpt(&new))
            }
            (Some(old), Some(new)) if old.contains(&b'\n') && new.contains(&b'\n') => {
                let shared = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
                (old_offset, new_offset) = (old_offset + shared, new_offset + shared);
                "its text differs".to_owned()
            }
            (Some(old), Some(new)) => format!("`{}` became `{}`", excerpt(&old), excerpt(&new)),
            (Some(old), None) => format!("it lost `{}` and what followed", excerpt(&old)),
            (None, _) => "it gained code at its end".to_owned(),
        };
        let Spot { location, .. } = self.before.at(&before.file, old_offset);
        self.refuse_edit(
            self.after.at(&after.file, new_offset),
            format!("{} changed: {change} (it was at {location})", after.describe()),
        );
    }
}
