//! Finds where the text around a change has gone, when no rename in the window says so.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::hunk::Effect;
use super::lines::{Digest, Texts};
use super::part::Part;
use super::window::Window;
use crate::error::Result;
use crate::git::ObjectId;

/// Fewer lines than this are often the same in two new files.
const FEWEST_LINES_OF_A_NEW_FILE: usize = 3;
const FEWEST_LINES_OF_A_PLACE: usize = 2;

pub struct Whereabouts<'a> {
    window: &'a Window,
    texts: &'a Texts<'a>,
    /// For each line, the files that have it in the target, of those that the window changed.
    holders: OnceCell<FxHashMap<Digest, Vec<&'a String>>>,
}

impl<'a> Whereabouts<'a> {
    pub fn new(window: &'a Window, texts: &'a Texts<'a>) -> Self {
        Self { window, texts, holders: OnceCell::new() }
    }

    /// Adds the other files where `part` may be. It is of a commit that changes `own_paths` of the tree `parent`.
    pub fn extend(&self, part: &mut Part, parent: ObjectId, own_paths: &[&String]) -> Result<()> {
        let files = self.texts.files(self.window.target.tree, &part.places)?;
        let mut found = Vec::new();
        if let Some(before) = part.before.as_ref().filter(|_| files.is_empty()) {
            let lines = before.worded_lines().map(|(_, line)| line).collect_vec();
            found.extend(self.that_gained(
                &lines,
                lines.len().div_ceil(2).max(FEWEST_LINES_OF_A_PLACE),
                parent,
            )?);
        }
        if let Some(hunk) = part.hunk() {
            let lacks = |lines: &[Digest]| {
                !files.iter().flat_map(|file| &file.text).any(|text| lines.iter().all(|line| text.has(*line)))
            };
            if hunk.anchors.len() >= FEWEST_LINES_OF_A_PLACE && lacks(&hunk.anchors) {
                found.extend(self.that_gained(&hunk.anchors, hunk.anchors.len(), parent)?);
            }
            let own = hunk.own_lines();
            if hunk.effect == Effect::Adds && lacks(&own) {
                let is_likely = |path: &&String| {
                    part.before.is_none()
                        && (own.len() >= FEWEST_LINES_OF_A_NEW_FILE || own_paths.contains(path))
                };
                found.extend(self.that_gained(&own, own.len(), parent)?.into_iter().filter(is_likely));
            }
        }
        let names = part.places.iter().chain(found).flat_map(|path| self.window.renames.earlier_names(path));
        part.places = names.unique().map(str::to_owned).collect();
        Ok(())
    }

    /// Whether the lines that `part` removes are gone only because they are in another file now.
    pub fn has_only_moved(&self, part: &Part, parent: ObjectId) -> Result<bool> {
        let removal = part.hunk().filter(|hunk| hunk.effect == Effect::Removes);
        let lines = removal.map(|hunk| hunk.own_lines()).unwrap_or_default();
        Ok(lines.len() >= FEWEST_LINES_OF_A_PLACE
            && !self.that_gained(&lines, lines.len(), parent)?.is_empty())
    }

    /// The files that have at least `enough` of `lines` in the target, and had fewer in the tree `earlier`.
    fn that_gained(&self, lines: &[Digest], enough: usize, earlier: ObjectId) -> Result<Vec<&'a String>> {
        let holders = self.holders()?;
        let votes = lines.iter().filter_map(|line| holders.get(line)).flatten().copied().counts();
        let mut found = Vec::new();
        for path in votes.into_iter().filter(|(_, count)| *count >= enough).map(|(path, _)| path).sorted() {
            let text = self.texts.of(self.texts.repository.file_at(earlier, path)?)?.unwrap_or_default();
            found.extend((lines.iter().filter(|line| text.has(**line)).count() < enough).then_some(path));
        }
        Ok(found)
    }

    fn holders(&self) -> Result<&FxHashMap<Digest, Vec<&'a String>>> {
        let mut holders = FxHashMap::<Digest, Vec<&String>>::default();
        for path in self.window.changed_paths().take_while(|_| self.holders.get().is_none()) {
            let text = self.texts.of(self.texts.repository.file_at(self.window.target.tree, path)?)?;
            for line in text.unwrap_or_default().worded_lines().map(|(_, line)| line).unique() {
                holders.entry(line).or_default().push(path);
            }
        }
        Ok(self.holders.get_or_init(|| holders))
    }
}
