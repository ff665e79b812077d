//! Takes the prose out of a commit: it drafts both trees with their comments blanked.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::check::{self, Blanked, Judgement};
use super::findings::{Location, Refactoring};
use super::kinds::{Kinds, RefactoringKind};
use super::model::Span;
use super::paths::TreePath;
use super::resolve::{Changed, ChangedPaths, Resolvers, Spellers};
use super::steps::Steps;
use super::words::words;
use crate::error::Result;
use crate::git::{Content, Entry, ObjectId};

pub struct WithoutProse {
    pub trees: [ObjectId; 2],
    /// On each side: the comments that the other side lacks, by file.
    pub changed: [BTreeMap<TreePath, Vec<Span>>; 2],
    /// A formatter leaves the words of comments as they are.
    pub kind: RefactoringKind,
}

/// One side's files that have prose, each with its text.
type Prose = Vec<(TreePath, Arc<[u8]>, Blanked)>;

fn texts(prose: &Prose) -> impl Iterator<Item = (&TreePath, &Span, &[u8])> {
    prose.iter().flat_map(|(path, source, blanked)| {
        blanked.comments.iter().map(move |span| (path, span, source.get(span.clone()).unwrap_or_default()))
    })
}

/// Those of one side that the other has no twin for. A file that comes or goes may repeat a header.
fn unmatched(own: &Prose, other: &Prose) -> BTreeMap<TreePath, Vec<Span>> {
    let unspaced = |text: &[u8]| bstr::join(" ", text.fields());
    let mut left = texts(other).map(|(.., text)| unspaced(text)).counts();
    let kept: BTreeSet<&TreePath> = other.iter().map(|(path, ..)| path).collect();
    let mut found: BTreeMap<TreePath, Vec<Span>> = BTreeMap::new();
    for (path, span, text) in texts(own).sorted_by_key(|(path, ..)| !kept.contains(path)) {
        match left.get_mut(&unspaced(text)).filter(|count| **count > 0 || !kept.contains(path)) {
            Some(count) => *count = count.saturating_sub(1),
            None => found.entry(path.clone()).or_default().push(span.clone()),
        }
    }
    found
}

impl Steps<'_> {
    fn prose_of(&self, changed: &Changed, other: &Changed, paths: &ChangedPaths) -> Prose {
        // An item with more copies on one side is blanked on both, since one of the copies may have changed.
        let [own, others] = [changed, other].map(|side| {
            side.files
                .iter()
                .flat_map(|file| file.items.iter().map(|item| file.text(item.span.clone())))
                .counts()
        });
        let unchanged = own
            .iter()
            .filter(|(text, count)| others.get(*text) == Some(count))
            .map(|(text, _)| *text)
            .collect();
        let (resolvers, spellers) =
            (Resolvers::new(changed.side, paths, super::front::language), Spellers::new(changed.side));
        let profiles = changed.files.iter().map(|file| file.profile).unique_by(|profile| profile.family);
        let mut prose = Prose::new();
        for profile in profiles {
            let resolver = resolvers.of(profile);
            let language = resolver.renaming(&spellers);
            for file in changed.files.iter().filter(|file| file.profile.family == profile.family) {
                prose.extend(
                    check::without_prose(file, &*language, &unchanged)
                        .map(|it| (file.path.clone(), file.source.clone(), it)),
                );
            }
        }
        prose
    }

    /// `None` if there is no prose, or `kinds` do not let it change as it does.
    pub fn without_prose(&self, trees: [ObjectId; 2], kinds: Kinds) -> Result<Option<WithoutProse>> {
        if !kinds.has(RefactoringKind::Comments) && !kinds.has(RefactoringKind::Format) {
            return Ok(None);
        }
        let found = self.with_outlines(trees, |changes, [old, new]| {
            let paths = Rc::new(changes.paths().cloned().collect());
            let modes = [&changes.before, &changes.after].map(Clone::clone);
            ([self.prose_of(&old, &new, &paths), self.prose_of(&new, &old, &paths)], modes)
        })?;
        let Some(([old, new], [was, is])) = found else { return Ok(None) };
        // A formatter of Javadoc also adds the tag for a paragraph.
        let wording = |prose| {
            texts(prose).flat_map(|(.., text)| words(text)).filter(|word| *word != b"p").collect_vec()
        };
        let is_respelled = texts(&old).map(|(.., text)| text).ne(texts(&new).map(|(.., text)| text));
        let is_reflowed = wording(&old) == wording(&new) && has_same_marks(&old, &new) && is_respelled;
        let kind = match is_reflowed && kinds.has(RefactoringKind::Format) {
            true => RefactoringKind::Format,
            false => RefactoringKind::Comments,
        };
        if (old.is_empty() && new.is_empty()) || !kinds.has(kind) {
            return Ok(None);
        }
        let changed = [unmatched(&old, &new), unmatched(&new, &old)];
        let draft = |tree, prose: Prose, entries: &BTreeMap<TreePath, Entry>| {
            let blanked = prose.into_iter().map(|(path, _, blanked)| {
                let content = entries.get(&path).map(|entry| (entry.mode, Content::Bytes(blanked.source)));
                (path, content)
            });
            self.store.repository.draft_tree(tree, blanked.collect::<BTreeMap<_, _>>())
        };
        Ok(Some(WithoutProse {
            trees: [draft(trees[0], old, &was)?, draft(trees[1], new, &is)?],
            changed,
            kind,
        }))
    }
}

/// Whether the punctuation is the same too, apart from what starts and ends comments.
fn has_same_marks(old: &Prose, new: &Prose) -> bool {
    let marks = |prose| {
        let bytes = texts(prose).flat_map(|(.., text)| text.replace("<p>", ""));
        bytes.filter(|byte| byte.is_ascii_punctuation() && !b"/*#\"'".contains(byte)).collect_vec()
    };
    marks(old) == marks(new)
}

impl WithoutProse {
    /// One for each file whose prose changed. If it only changed places, `with_prose` says where.
    pub fn refactorings(&self, with_prose: &Judgement, without: &Judgement) -> Vec<Refactoring> {
        let is_needed = without.is_settled();
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for (path, spans) in self.changed.iter().flatten() {
            let count = counts.entry(path).or_default();
            *count = spans.len().max(*count);
        }
        let first = with_prose.findings().residue.first().filter(|_| counts.is_empty() && is_needed);
        counts.extend(first.map(|residue| (&*residue.location.path, 1)));
        let entry = |(path, uses): (&str, usize)| {
            Refactoring::in_file(self.kind, Location { path: path.to_owned(), line: None }, uses)
        };
        counts.into_iter().map(entry).collect()
    }
}
