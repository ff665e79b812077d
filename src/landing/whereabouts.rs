//! Finds where the text around a change has gone, when no rename in the window says so.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::hunk::Effect;
use super::lines::{Digest, Text, Texts};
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
            let is_missing =
                |line: &Digest| !files.iter().flat_map(|file| &file.text).any(|text| text.has(*line));
            for path in
                self.that_gained(&hunk.anchors.iter().copied().filter(is_missing).collect_vec(), 1, parent)?
            {
                let text = self.text_in(self.window.target.tree, path)?;
                found.extend((hunk.effect == Effect::Removes || hunk.has_an_edge_in(&text)).then_some(path));
            }
            let own = hunk.own_lines();
            if hunk.effect == Effect::Adds && own.iter().any(is_missing) {
                let is_likely = |path: &&String| match part.before {
                    Some(_) => files.is_empty(),
                    None => own.len() >= FEWEST_LINES_OF_A_NEW_FILE || own_paths.contains(path),
                };
                found.extend(self.that_gained(&own, own.len(), parent)?.into_iter().filter(is_likely));
            }
        }
        let names = part.places.iter().chain(found).flat_map(|path| self.window.renames.earlier_names(path));
        part.places = names.unique().collect();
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
        let holders = if lines.is_empty() { return Ok(Vec::new()) } else { self.holders()? };
        let votes = lines.iter().filter_map(|line| holders.get(line)).flatten().copied().counts();
        let mut found = Vec::new();
        for path in votes.into_iter().filter(|(_, count)| *count >= enough).map(|(path, _)| path).sorted() {
            let text = self.text_in(earlier, path)?;
            found.extend((lines.iter().filter(|line| text.has(**line)).count() < enough).then_some(path));
        }
        Ok(found)
    }

    fn text_in(&self, tree: ObjectId, path: &str) -> Result<Rc<Text>> {
        Ok(self.texts.of(self.texts.repository.file_at(tree, path)?)?.unwrap_or_default())
    }

    fn holders(&self) -> Result<&FxHashMap<Digest, Vec<&'a String>>> {
        let mut holders = FxHashMap::<Digest, Vec<&String>>::default();
        for path in self.window.changed_paths().take_while(|_| self.holders.get().is_none()) {
            let text = self.text_in(self.window.target.tree, path)?;
            for line in text.worded_lines().map(|(_, line)| line).unique() {
                holders.entry(line).or_default().push(path);
            }
        }
        Ok(self.holders.get_or_init(|| holders))
    }
}
