//! Whether two changes are one patch, whatever is around them.
//!
//! git's patch ids either ignore indentation or depend on context, and cannot say whether a commit
//! holds a patch among others.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::error::Result;
use crate::git::{self, Commit, Entry, Mode, ObjectId, Repository};
use crate::prover::Prover;

/// A larger file is compared by its ids, as a binary one is.
const MOST_TEXT_BYTES: usize = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(10);

/// One file's entries before and after.
#[derive(Clone)]
struct Edit {
    entries: [Option<Entry>; 2],
    /// `None` inside unless it is text on both sides.
    text: OnceCell<Option<Text>>,
}

#[derive(Clone)]
struct Text {
    versions: [Vec<u8>; 2],
    /// The lines removed, and those added.
    lines: [Vec<Vec<u8>>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The same lines went and came. For what must not slip through.
    Lines,
    /// And in the same place, as far as a merge can tell. For what must be exact.
    Place,
}

#[derive(Clone, Default)]
pub struct Patch(BTreeMap<String, Edit>);

impl Edit {
    fn text(&self, repository: &Repository) -> Result<Option<&Text>> {
        if self.text.get().is_none() {
            let read = |entry: Option<Entry>| match entry.filter(|entry| entry.is_regular()) {
                Some(entry) => repository
                    .blob(entry.id, MOST_TEXT_BYTES)
                    .map(|blob| blob.filter(|bytes| !bytes.contains(&0))),
                None => Ok(None),
            };
            let text = read(self.entries[0])?.zip(read(self.entries[1])?).map(|(before, after)| {
                let [old, new]: [Vec<&[u8]>; 2] =
                    [&before, &after].map(|text| text.lines_with_terminator().collect());
                let mut changes = capture_diff_slices_deadline(
                    Algorithm::Myers,
                    &old,
                    &new,
                    Some(Instant::now() + PATIENCE),
                );
                changes.retain(|change| change.tag() != DiffTag::Equal);
                let removed = changes
                    .iter()
                    .flat_map(|change| &old[change.old_range()])
                    .map(|line| line.to_vec())
                    .collect();
                let added = changes
                    .iter()
                    .flat_map(|change| &new[change.new_range()])
                    .map(|line| line.to_vec())
                    .collect();
                Text { lines: [removed, added], versions: [before, after] }
            });
            let _ = self.text.set(text);
        }
        Ok(self.text.get().and_then(Option::as_ref))
    }

    fn mode_change(&self) -> Option<[Option<Mode>; 2]> {
        Some(self.entries.map(|entry| entry.map(|entry| entry.mode)))
            .filter(|[before, after]| before != after)
    }

    fn is_like(&self, other: &Self, likeness: Likeness, repository: &Repository) -> Result<bool> {
        let keeps_its_content =
            |edit: &Self| edit.entries[0].map(|entry| entry.id) == edit.entries[1].map(|entry| entry.id);
        if self.mode_change() != other.mode_change() {
            return Ok(false);
        }
        if self.entries == other.entries || (keeps_its_content(self) && keeps_its_content(other)) {
            return Ok(true);
        }
        let Some((ours, theirs)) = self.text(repository)?.zip(other.text(repository)?) else {
            return Ok(false);
        };
        let has_same_lines = ours.lines == theirs.lines;
        if has_same_lines && likeness == Likeness::Lines {
            return Ok(true);
        }
        // A diff may cut one edit in several ways, so applying it is the surer test.
        let growth = |text: &Text| text.versions[1].len().wrapping_sub(text.versions[0].len());
        let applied = || git::merge_text(&ours.versions[0], &theirs.versions[0], &ours.versions[1]);
        Ok(growth(ours) == growth(theirs)
            && applied().map_or(has_same_lines, |merged| merged == theirs.versions[1]))
    }
}

impl Patch {
    pub fn between(prover: &Prover, trees: [ObjectId; 2]) -> Result<Self> {
        let edits = prover.changed_entries(trees)?.into_iter();
        Ok(Self(
            edits
                .map(|(path, entries)| (path.to_string(), Edit { entries, text: OnceCell::new() }))
                .collect(),
        ))
    }

    /// Against its first parent.
    pub fn of(prover: &Prover, commit: &Commit) -> Result<Self> {
        Self::between(prover, prover.trees_of(commit)?)
    }

    pub fn reversed(&self) -> Self {
        let reverse = |(path, edit): (&String, &Edit)| {
            (path.clone(), Edit { entries: [edit.entries[1], edit.entries[0]], text: OnceCell::new() })
        };
        Self(self.0.iter().map(reverse).collect())
    }

    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `other` makes each of this patch's edits, and perhaps edits other files too.
    /// An empty patch is in nothing.
    pub fn is_within(&self, other: &Self, likeness: Likeness, repository: &Repository) -> Result<bool> {
        let Some(pairs) =
            self.0.iter().map(|(path, edit)| Some((edit, other.0.get(path)?))).collect::<Option<Vec<_>>>()
        else {
            return Ok(false);
        };
        for (ours, theirs) in pairs {
            if !ours.is_like(theirs, likeness, repository)? {
                return Ok(false);
            }
        }
        Ok(!self.is_empty())
    }

    pub fn is_exactly(&self, other: &Self, repository: &Repository) -> Result<bool> {
        Ok(self.0.len() == other.0.len() && self.is_within(other, Likeness::Place, repository)?)
    }
}
