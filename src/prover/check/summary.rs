//! Lists the moves for the report. Nothing here affects the verdict.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::checker::Checker;
use crate::prover::findings::{Location, Move};
use crate::prover::model::{Copying, ItemId, ItemRef, Kind};

impl Checker<'_> {
    pub(super) fn list_moves(&self) {
        let leftovers = self.leftovers.borrow();
        let spoiled = [0, 1].map(|side| {
            let items = leftovers.items.iter().filter_map(|pair| pair.get(side)?.as_ref());
            items
                .flat_map(|item| item.file.lineage(item.id).map(|id| item.file.item(id)))
                .collect::<FxHashSet<_>>()
        });
        let findings = self.findings.borrow();
        let with_residue: FxHashSet<&str> =
            findings.residue.iter().map(|residue| residue.location.path.as_str()).collect();
        let whole = |path: &str| Location { path: path.to_owned(), line: None };
        let mut moves: Vec<Move> = (self.map.renames())
            .map(|(from, to)| Move {
                kind: Kind::File.label(),
                name: from.to_string(),
                from: whole(from),
                to: whole(to),
                verbatim: self.changes.before.get(from) == self.changes.after.get(to),
                edited: with_residue.contains(&**from) || with_residue.contains(&**to),
                lines: self.after.side.bytes(to).map_or(1, |bytes| bytes.lines().count()),
            })
            .collect();

        let mut stayed: BTreeMap<_, Vec<(ItemRef, &ItemRef)>> = BTreeMap::new();
        let mut moved = Vec::new();
        for before in
            self.before.items().filter(|item| item.role.is_code() && item.copying != Copying::PerFile)
        {
            match self.map.items.after(&before) {
                Some(after)
                    if self.map.changed_container(&before)
                        || (before.parent.is_none()
                            && (self.map.left_its_file(&before) || before.module != after.module)) =>
                {
                    moved.push((before, after));
                }
                Some(after) => {
                    stayed.entry((before.file.path.clone(), before.parent)).or_default().push((before, after))
                }
                None => {}
            }
        }
        for siblings in stayed.into_values() {
            let kept = longest_ascending(&siblings.iter().map(|(_, after)| after.id).collect::<Vec<_>>());
            moved.extend(siblings.into_iter().zip(kept).filter(|(_, kept)| !kept).map(|(pair, _)| pair));
        }
        moves.extend(moved.into_iter().map(|(before, after)| Move {
            kind: before.kind.label(),
            name: before.full_name(),
            from: self.before.at_item(&before).location,
            to: self.after.at_item(after).location,
            verbatim: before.bytes() == after.bytes(),
            edited: spoiled[0].contains(&before) || spoiled[1].contains(after),
            lines: after.bytes().lines().count(),
        }));
        moves.sort_by(|one, other| one.from.cmp(&other.from));
        drop(findings);
        self.findings.borrow_mut().moves = moves;
    }
}

/// Marks the longest ascending subsequence: the most items that can be said not to have moved.
fn longest_ascending(values: &[ItemId]) -> Vec<bool> {
    let (mut tails, mut previous) = (Vec::<(ItemId, usize)>::new(), Vec::new());
    for (index, value) in values.iter().enumerate() {
        let length = tails.partition_point(|(tail, _)| tail < value);
        previous.push(tails.get(length.wrapping_sub(1)).map(|(_, index)| *index));
        match tails.get_mut(length) {
            Some(tail) => *tail = (*value, index),
            None => tails.push((*value, index)),
        }
    }
    let kept: FxHashSet<usize> =
        std::iter::successors(tails.last().map(|(_, index)| *index), |index| *previous.get(*index)?)
            .collect();
    (0..values.len()).map(|index| kept.contains(&index)).collect()
}
