//! Whether two changes are one patch, whatever is around them and whatever their files are now called.
//!
//! git's patch ids either ignore indentation or depend on context, and cannot say whether a commit
//! holds a patch among others.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use itertools::Itertools;

use super::lines::{self, Digest, digest};
use super::renames::Renames;
use crate::error::Result;
use crate::git::{self, Commit, Entry, Mode, ObjectId, Repository};
use crate::prover::Prover;

/// One file before and after.
#[derive(Clone)]
pub struct Edit {
    pub paths: [String; 2],
    pub entries: [Option<Entry>; 2],
    fingerprint: OnceCell<Fingerprint>,
}

/// Edits that are alike have the same one, so only those are ever compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fingerprint {
    /// The digests of the lines that came, less those of the lines that went. No diff is needed to find it.
    Lines(Digest),
    Objects([Option<ObjectId>; 2]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The same lines went and came. For what must not slip through.
    Lines,
    /// And in the same place, as far as a merge can tell. For what must be exact.
    Place,
}

/// Each edit by the path that it starts from.
#[derive(Clone, Default)]
pub struct Patch(BTreeMap<String, Edit>);

impl Edit {
    pub fn is_a_rename(&self) -> bool {
        self.paths[0] != self.paths[1]
    }

    pub fn ids(&self) -> [Option<ObjectId>; 2] {
        self.entries.map(|entry| entry.map(|entry| entry.id))
    }

    pub fn mode_change(&self) -> Option<[Option<Mode>; 2]> {
        Some(self.entries.map(|entry| entry.map(|entry| entry.mode)))
            .filter(|[before, after]| before != after)
    }

    /// `None` unless it is text on both sides.
    fn versions(&self, repository: &Repository) -> Result<Option<[Vec<u8>; 2]>> {
        let [Some(before), Some(after)] = self.entries else { return Ok(None) };
        Ok(lines::read(repository, Some(before))?.zip(lines::read(repository, Some(after))?).map(Into::into))
    }

    pub fn fingerprint(&self, repository: &Repository) -> Result<Fingerprint> {
        let sum = |text: &[u8]| text.lines_with_terminator().map(digest).fold(0, Digest::wrapping_add);
        let found = match (self.fingerprint.get(), self.ids()) {
            (Some(known), _) => *known,
            (_, [before, after]) if before == after => Fingerprint::Lines(0),
            (_, ids) => self.versions(repository)?.map_or(Fingerprint::Objects(ids), |[before, after]| {
                Fingerprint::Lines(sum(&after).wrapping_sub(sum(&before)))
            }),
        };
        Ok(*self.fingerprint.get_or_init(|| found))
    }

    fn reversed(&self) -> Self {
        let ([from, to], [before, after]) = (self.paths.clone(), self.entries);
        Self { paths: [to, from], entries: [after, before], fingerprint: OnceCell::new() }
    }

    fn is_like(&self, other: &Self, likeness: Likeness, matcher: Matcher) -> Result<bool> {
        let Matcher { repository, renames } = matcher;
        let [ours, theirs] = [self, other].map(|edit| edit.is_a_rename().then_some(&edit.paths[1]));
        let goes_alike = match (ours, theirs) {
            (Some(ours), Some(theirs)) => renames.later_names(ours).contains(theirs),
            (None, Some(_)) => likeness == Likeness::Lines,
            _ => ours == theirs,
        };
        if !goes_alike || self.mode_change() != other.mode_change() {
            return Ok(false);
        }
        if self.ids() == other.ids() || [self, other].iter().all(|edit| edit.ids().iter().all_equal()) {
            return Ok(true);
        }
        let fingerprint = self.fingerprint(repository)?;
        if fingerprint != other.fingerprint(repository)? {
            return Ok(false);
        }
        // Lines that only change places all have one fingerprint.
        if likeness == Likeness::Lines && fingerprint != Fingerprint::Lines(0) {
            return Ok(true);
        }
        let Some((ours, theirs)) = self.versions(repository)?.zip(other.versions(repository)?) else {
            return Ok(false);
        };
        // A diff may cut one edit in several ways, so applying it is the surer test.
        Ok(match git::merge_text(&ours[0], &theirs[0], &ours[1]) {
            Some(merged) => merged == theirs[1] && theirs[0] != theirs[1],
            None => changed_lines(&ours) == changed_lines(&theirs),
        })
    }
}

/// Those removed, and those added.
fn changed_lines(versions: &[Vec<u8>; 2]) -> [Vec<&[u8]>; 2] {
    let sides = versions.each_ref().map(|text| text.lines_with_terminator().collect_vec());
    let hunks = lines::hunks(&sides[0], &sides[1]);
    [0, 1].map(|side| hunks.iter().flat_map(|hunk| &sides[side][hunk[side].clone()]).copied().collect())
}

impl Patch {
    /// One for each pair of trees. git is started at most once.
    pub fn between(repository: &Repository, prover: &Prover, pairs: &[[ObjectId; 2]]) -> Result<Vec<Self>> {
        let edit = |(path, entries): (_, _)| {
            let path: String = format!("{path}");
            (path.clone(), Edit { paths: [path.clone(), path], entries, fingerprint: OnceCell::new() })
        };
        let plain =
            |trees: &[ObjectId; 2]| Ok(Self(prover.changed_entries(*trees)?.into_iter().map(edit).collect()));
        let mut patches: Vec<Self> = pairs.iter().map(plain).collect::<Result<_>>()?;
        let (doubtful, trees): (Vec<&mut Self>, Vec<[ObjectId; 2]>) =
            patches.iter_mut().zip(pairs.iter().copied()).filter(|(patch, _)| patch.may_rename()).unzip();
        if !trees.is_empty() {
            for (patch, found) in doubtful.into_iter().zip(repository.statistics(&trees)?) {
                found.into_iter().flat_map(|own| own.renames).for_each(|paths| patch.join(paths));
            }
        }
        Ok(patches)
    }

    /// Each against its first parent.
    pub fn of<'c>(
        repository: &Repository,
        prover: &Prover,
        commits: impl IntoIterator<Item = &'c Commit>,
    ) -> Result<Vec<Self>> {
        let pairs: Vec<_> = commits.into_iter().map(|commit| prover.trees_of(commit)).try_collect()?;
        Self::between(repository, prover, &pairs)
    }

    fn may_rename(&self) -> bool {
        [0, 1].iter().all(|side| self.edits().any(|edit| edit.entries[*side].is_none()))
    }

    /// Makes one edit of a deletion and an addition.
    fn join(&mut self, [from, to]: [String; 2]) {
        let added = self.0.contains_key(&from).then(|| self.0.remove(&to)).flatten();
        if let Some((edit, added)) = self.0.get_mut(&from).zip(added) {
            (edit.paths[1], edit.entries[1]) = (to, added.entries[1]);
        }
    }

    pub fn reversed(&self) -> Self {
        Self(self.edits().map(|edit| (edit.paths[1].clone(), edit.reversed())).collect())
    }

    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.0.values()
    }

    pub fn renames(&self) -> impl Iterator<Item = &[String; 2]> {
        self.edits().filter(|edit| edit.is_a_rename()).map(|edit| &edit.paths)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Compares patches across the renames of a window.
#[derive(Clone, Copy)]
pub struct Matcher<'a> {
    pub repository: &'a Repository,
    pub renames: &'a Renames,
}

impl Matcher<'_> {
    /// Whether `whole` makes each of the edits of `part`, and perhaps edits other files too.
    /// An empty patch is in nothing.
    pub fn is_within(self, part: &Patch, whole: &Patch, likeness: Likeness) -> Result<bool> {
        let counterpart =
            |path: &str| self.renames.later_names(path).into_iter().find_map(|name| whole.0.get(&name));
        let pairs = part.edits().map(|edit| Some((edit, counterpart(&edit.paths[0])?)));
        let Some(pairs) = pairs.collect::<Option<Vec<_>>>() else { return Ok(false) };
        for (ours, theirs) in &pairs {
            if !ours.is_like(theirs, likeness, self)? {
                return Ok(false);
            }
        }
        Ok(!part.is_empty() && pairs.iter().map(|(_, theirs)| &theirs.paths[0]).all_unique())
    }

    pub fn is_exactly(self, original: &Patch, copy: &Patch) -> Result<bool> {
        Ok(original.0.len() == copy.0.len() && self.is_within(original, copy, Likeness::Place)?)
    }
}
