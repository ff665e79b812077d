//! Takes the renames out of a commit: it drafts the tree that they alone make of the parent, and checks that.
//! What is left of the commit is then judged from that tree.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bstr::ByteSlice;

use super::check::{self, Change, Judgement};
use super::findings::{Location, Residue, Side};
use super::kinds::Kinds;
use super::paths::TreePath;
use super::propose::{self, Pairing, Pairs, Rewrite, Texts};
use super::steps::{Steps, too_many_paths};
use crate::error::Result;
use crate::git::{Content, ObjectId};
use crate::prover::resolve::{Resolvers, Spellers};
use crate::prover::tree::Snapshot;

/// Taking one rename back can leave another with residue.
const MOST_ROUNDS: usize = 4;

/// Which renames the draft keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    All,
    /// Those whose only residue is a use that was missed.
    Nearly,
    Proved,
}

pub struct Renames {
    pub tree: ObjectId,
    pub judgement: Judgement,
    /// Why each of those that were taken back is not proved.
    pub withdrawn: Vec<Residue>,
}

impl Steps<'_> {
    /// The edits that seem to be renames. Nothing is known of them yet.
    pub fn guess_renames(&self, trees: [ObjectId; 2]) -> Result<Vec<Rewrite>> {
        let guessed = self.with_outlines(trees, |changes, [before, after]| {
            let changed = Rc::new(changes.paths().cloned().collect());
            let resolvers = Resolvers::new(before.side, &changed, super::front::language);
            propose::propose_renames(changes, [&before, &after], &resolvers, &Spellers::new(before.side))
        })?;
        Ok(guessed.unwrap_or_default())
    }

    /// `before` with one text of each rewrite. `stage` is 0 for its old path, and 1 for its new.
    fn draft(
        &self,
        before: ObjectId,
        files: &[(&Rewrite, Texts)],
        stage: usize,
        text: fn(&Texts) -> &Vec<u8>,
    ) -> Result<ObjectId> {
        let (side, mut entries) = (Snapshot::new(&self.store, before), BTreeMap::new());
        entries.extend(files.iter().map(|(rewrite, _)| (rewrite.paths[0].clone(), None)));
        for (rewrite, texts) in files {
            let content =
                side.entry(&rewrite.paths[0]).map(|entry| (entry.mode, Content::Bytes(text(texts).clone())));
            entries.extend(rewrite.paths.get(stage).map(|path| (path.clone(), content)));
        }
        self.store.repository.draft_tree(before, entries)
    }

    /// The tree that the rewrites make, unchecked.
    pub fn rewritten(&self, before: ObjectId, rewrites: &[Rewrite]) -> Result<ObjectId> {
        let files: Vec<_> = rewrites.iter().map(|rewrite| (rewrite, rewrite.texts())).collect();
        self.draft(before, &files, 1, |texts| &texts.contracted)
    }

    /// `None` if no rewrite is left, and nothing is to be said of those that went.
    pub fn check_renames(
        &self,
        before: ObjectId,
        mut rewrites: Vec<Rewrite>,
        keep: Keep,
    ) -> Result<Option<Renames>> {
        let mut withdrawn = Vec::new();
        for _ in 0..MOST_ROUNDS {
            if rewrites.is_empty() {
                break;
            }
            let (tree, judgement, mut spoiled) = self.check_rewrites(before, &rewrites)?;
            let judgement = judgement.with_residue(rewrites.iter().flat_map(missed_uses));
            let residue = &judgement.findings().residue;
            let is_kept = |residue: &Residue| keep == Keep::Nearly && residue.missed_by.is_some();
            if keep == Keep::All || (spoiled.is_empty() && residue.iter().all(is_kept)) {
                return Ok(Some(Renames { tree, judgement, withdrawn }));
            }
            let missed = residue.iter().filter(|residue| !is_kept(residue));
            spoiled.extend(missed.filter_map(|residue| residue.missed_by.clone()));
            withdrawn.extend(residue.iter().filter(|residue| !is_kept(residue)).cloned());
            if spoiled.is_empty() {
                break;
            }
            rewrites.iter_mut().for_each(|rewrite| rewrite.withdraw(&spoiled));
            rewrites.retain(|rewrite| !rewrite.edits.is_empty());
        }
        Ok((!withdrawn.is_empty()).then(|| Renames {
            tree: before,
            judgement: Judgement::of_nothing(),
            withdrawn,
        }))
    }

    fn check_rewrites(
        &self,
        before: ObjectId,
        rewrites: &[Rewrite],
    ) -> Result<(ObjectId, Judgement, BTreeSet<Change>)> {
        let files: Vec<_> = rewrites.iter().map(|rewrite| (rewrite, rewrite.texts())).collect();
        let expanded = self.draft(before, &files, 0, |texts| &texts.expanded)?;
        let renamed = self.draft(before, &files, 1, |texts| &texts.renamed)?;
        let contracted = self.draft(before, &files, 1, |texts| &texts.contracted)?;
        if !(self.only_expands([before, expanded])? && self.only_expands([contracted, renamed])?) {
            let reason = "a rename joins or parts two names that are not known to be a shorthand";
            return Ok((contracted, Judgement::refused(reason, true), BTreeSet::new()));
        }
        let checked = self.with_outlines([expanded, renamed], |changes, [before, after]| {
            let (mut files, mut items) = (Pairs::<TreePath>::default(), Pairs::default());
            for [from, to] in rewrites.iter().map(|rewrite| &rewrite.paths) {
                files.add(from, to);
                let Some((old, new)) = before.side.file(from).ok().zip(after.side.file(to).ok()) else {
                    continue;
                };
                for (old, new) in old.all_items().zip(new.all_items()) {
                    items.add(&old, &new);
                }
            }
            let (pairing, languages) = (&Pairing { files, items }, super::front::language);
            let hypothesis = check::Hypothesis {
                changes,
                pairing,
                before,
                after,
                languages,
                notes: Vec::new(),
                kinds: Kinds::MOVES,
            };
            check::run_renames(&hypothesis, self.thoroughness)
        })?;
        let (judgement, spoiled) = checked.unwrap_or_else(|| (too_many_paths(), BTreeSet::new()));
        Ok((contracted, judgement, spoiled))
    }

    fn only_expands(&self, trees: [ObjectId; 2]) -> Result<bool> {
        let checked = self.with_outlines(trees, |changes, [short, long]| {
            changes.paths().all(|path| {
                let files = short.side.file(path).ok().zip(long.side.file(path).ok());
                files.is_some_and(|(short, long)| check::only_expands(&short, &long))
            })
        })?;
        Ok(checked.unwrap_or(false))
    }
}

fn missed_uses(rewrite: &Rewrite) -> impl Iterator<Item = Residue> {
    rewrite.missed().map(|(offset, change)| {
        let (source, [from, to]) = (&rewrite.sources[0], &change);
        let earlier = source.get(..offset).unwrap_or_default().find_iter("\n").count();
        Residue {
            location: Location { path: rewrite.paths[0].to_string(), line: Some(earlier + 1) },
            side: Side::Before,
            text: check::excerpt(source.lines().nth(earlier).unwrap_or_default()),
            missed_by: Some(change.clone()),
            ..Residue::of_the_commit(&format!("`{from}` was renamed to `{to}`, and this use was missed"))
        }
    })
}
