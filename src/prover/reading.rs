//! The text that holds a commit's residue: what a person must still read.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::check::{Case, Correspondence, Judgement};
use super::findings::{Location, Residue};
use super::paths::TreePath;
use crate::git::{Entry, ObjectId};
use crate::prover::model::{File, Form, ImportRef, ItemRef, Span, Token, TokenKind};
use crate::prover::tree::{Changes, Snapshot};
use crate::text;

/// The title of a passage of import statements.
pub const IMPORTS: &str = "imports";
/// The title of a passage of prose, around code that is proved.
pub const COMMENTS: &str = "comments";

/// Each is the whole commit.
pub struct Readings {
    /// With nothing taken for a rename.
    pub plain: Reading,
    /// From the tree that its renames make, if it seems to have some.
    pub renamed: Option<Reading>,
}

#[derive(Clone)]
pub struct Reading {
    pub judgement: Judgement,
    /// Every changed file, whole.
    pub files: Vec<Passage>,
    pub passages: Vec<Passage>,
    /// Why what looks like a rename is shown in full.
    pub refusals: Vec<Residue>,
    /// The tree that its renames make, with the judgement of those.
    pub(super) renames: Option<(ObjectId, Judgement)>,
    /// The first reading, if this one was made without the prose.
    pub(super) with_prose: Option<Box<Reading>>,
}

impl Reading {
    /// For a step that changes nothing.
    pub(super) fn of_nothing() -> Self {
        Self {
            judgement: Judgement::of_nothing(),
            files: Vec::new(),
            passages: Vec::new(),
            refusals: Vec::new(),
            renames: None,
            with_prose: None,
        }
    }

    /// With nothing left to read.
    pub fn into_proved(self) -> Self {
        Self { files: self.files, ..Self::of_nothing() }
    }
}

/// Some lines before the commit, and what they became. Either may be absent.
#[derive(Clone)]
pub struct Passage {
    pub title: String,
    pub sides: [Option<Excerpt>; 2],
}

#[derive(Clone)]
pub struct Excerpt {
    pub path: TreePath,
    /// Empty if it is binary or too large, which the residue then says.
    pub source: Arc<[u8]>,
    pub lines: Vec<Line>,
}

#[derive(Clone)]
pub struct Line {
    /// From 1.
    pub number: usize,
    /// With its line end.
    pub span: std::ops::Range<usize>,
    /// How much of its start is the indentation of the whole excerpt.
    pub margin: usize,
}

impl Passage {
    /// As in git, no lines are shown if either side is binary.
    fn of_files(sides: [&Snapshot; 2], [before, after]: [Option<&TreePath>; 2]) -> Self {
        let [old, new] = sides;
        let files =
            [(old, before), (new, after)].map(|(side, path)| path.map(|path| (path, side.bytes(path))));
        let is_text = files.iter().flatten().all(|(_, bytes)| !bytes.as_deref().is_some_and(text::is_binary));
        let excerpt = |(path, bytes): (_, Option<_>)| {
            Excerpt::of_file(path, bytes.filter(|_| is_text).unwrap_or_default())
        };
        Self { title: String::new(), sides: files.map(|file| file.map(excerpt)) }
    }
}

impl Excerpt {
    pub fn text(&self, line: &Line) -> &[u8] {
        self.source.get(line.span.clone()).unwrap_or_default()
    }

    /// Each line as it counts in a comparison.
    pub fn keys(&self) -> Vec<&[u8]> {
        self.lines.iter().map(|line| self.text(line).get(line.margin..).unwrap_or_default()).collect()
    }

    fn of_file(path: &TreePath, source: Arc<[u8]>) -> Self {
        let mut end = 0;
        let line = |(text, number): (&[u8], usize)| {
            end += text.len();
            Line { number, span: end - text.len()..end, margin: 0 }
        };
        Self {
            path: path.clone(),
            lines: source.lines_with_terminator().zip(1..).map(line).collect(),
            source,
        }
    }

    fn of_lines(file: &File, numbers: impl IntoIterator<Item = usize>) -> Self {
        let lines =
            numbers.into_iter().map(|number| Line { number, span: file.line_span(number), margin: 0 });
        Self { path: file.path.clone(), source: Arc::clone(&file.source), lines: lines.collect() }
    }

    /// An item's lines, without those that only its members have if `is_apart` says so of them.
    pub(super) fn of_item(item: &ItemRef, is_apart: impl Fn(&ItemRef) -> bool) -> Self {
        let file = &item.file;
        let mut numbers: BTreeSet<usize> = file.lines_of(&item.span).collect();
        let members: Vec<ItemRef> =
            file.inside(item.id).map(|index| file.item(index)).filter(is_apart).collect();
        for member in &members {
            file.lines_of(&member.span).for_each(|number| {
                numbers.remove(&number);
            });
        }
        numbers.retain(|number| members.is_empty() || !file.line(*number).trim().is_empty());
        let written = || item.tokens.iter().filter(|token| token.start < token.end);
        numbers.extend(written().flat_map(|token| file.lines_of(&token.span())));
        let strings = written().filter(|token| matches!(token.kind, TokenKind::Text | TokenKind::Leaf));
        let fixed: BTreeSet<usize> = strings.flat_map(|token| file.lines_of(&token.span()).skip(1)).collect();

        let indentation = |text: &[u8]| text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let margin = indentation(file.line_text(item.span.start));
        let mut excerpt = Self::of_lines(file, numbers);
        for line in excerpt.lines.iter_mut().filter(|line| !fixed.contains(&line.number)) {
            line.margin = margin.min(indentation(file.text(line.span.clone())));
        }
        excerpt
    }
}

/// The lines of its statement that concern an import.
pub(super) fn lines_of_import(import: &ImportRef) -> Vec<usize> {
    let file = &import.file;
    let is_a_declaration = import.form == Form::Export
        && file
            .items
            .iter()
            .any(|item| item.span.start <= import.span.start && import.span.end <= item.span.end);
    let word = if import.name.is_empty() { &import.source } else { &import.name };
    let spells_it = |number: &usize| file.line(*number).contains_str(word);
    let own: Vec<usize> = file
        .lines_of(&import.span)
        .filter(spells_it)
        .take(if is_a_declaration { 1 } else { usize::MAX })
        .collect();
    // A comment or an attribute may stand just outside its statement.
    let near = file
        .lines_of(&import.span)
        .next()
        .into_iter()
        .flat_map(|first| first.saturating_sub(3).max(1)..first);
    let own = if own.is_empty() { near.filter(spells_it).collect() } else { own };
    if own.is_empty() { file.lines_of(&import.span).collect() } else { own }
}

/// For each pair of files, the statements with residue and those that took their place.
fn import_passages(case: &Case, map: &Correspondence) -> Vec<Passage> {
    let mut by_file: BTreeMap<[Option<TreePath>; 2], [Vec<&ImportRef>; 2]> = BTreeMap::new();
    let [removed, added] = &case.leftovers.imports;
    for (import, path) in removed.iter().map(|import| (import, &import.file.path)) {
        by_file.entry([Some(path.clone()), map.path(path)]).or_default()[0].push(import);
    }
    for (import, path) in added.iter().map(|import| (import, &import.file.path)) {
        by_file.entry([map.earlier_path(path), Some(path.clone())]).or_default()[1].push(import);
    }
    let passage = |([from, to], [removed, added]): ([Option<TreePath>; 2], [Vec<&ImportRef>; 2])| {
        let excerpt =
            |snapshot: &Snapshot, path: Option<TreePath>, own: &[&ImportRef], others: &[&ImportRef]| {
                let file = snapshot.file(&path?).ok()?;
                let is_one_line = |import: &ImportRef| import.file.lines_of(&import.span).count() == 1;
                let replaces = |import: &ImportRef| {
                    is_one_line(import)
                        && others.iter().any(|other| {
                            is_one_line(other) && !other.source.is_empty() && other.source == import.source
                        })
                };
                let lines = |import: ImportRef| {
                    let first = import.file.line_of(import.span.start);
                    let is_a_condition = |number: &usize| {
                        file.line(*number).trim_start().starts_with(b"#") && !import.conditions.is_empty()
                    };
                    let conditions = (1..first).rev().take_while(is_a_condition).take(2);
                    match others.iter().any(|other| other.resembles(&import)) {
                        true => conditions.chain(file.lines_of(&import.span)).collect(),
                        false => lines_of_import(&import),
                    }
                };
                let shown = own.iter().copied().cloned().chain(file.all_imports().filter(replaces));
                Some(Excerpt::of_lines(&file, shown.flat_map(lines).collect::<BTreeSet<_>>()))
            };
        Passage {
            title: IMPORTS.to_owned(),
            sides: [
                excerpt(case.hypothesis.before.side, from, &removed, &added),
                excerpt(case.hypothesis.after.side, to, &added, &removed),
            ],
        }
    };
    by_file.into_iter().map(passage).collect()
}

/// What someone wrote in the items that a move may bring: a header, a container's head, a helper's docstring.
fn written_passages(case: &Case, map: &Correspondence) -> Vec<Passage> {
    let left: FxHashSet<&ItemRef> =
        case.leftovers.items.iter().filter_map(|[_, after]| after.as_ref()).collect();
    let is_brought = |item: &ItemRef| {
        map.items.before(item).is_none()
            && !item.file.lineage(item.id).any(|id| left.contains(&item.file.item(id)))
    };
    let known = LazyCell::new(|| {
        let lines = case.hypothesis.before.files.iter().flat_map(|file| file.source.lines());
        lines.map(|line| line.trim()).collect::<FxHashSet<_>>()
    });
    let passage = |item: ItemRef| {
        let file = &item.file;
        let is_written = |token: &&Token| {
            token.start < token.end
                && (item.is_plain_container
                    || !item.role.is_code()
                    || matches!(token.kind, TokenKind::Prose(_)))
        };
        let lines = item.tokens.iter().filter(is_written).flat_map(|token| file.lines_of(&token.span()));
        let new: BTreeSet<usize> =
            lines.filter(|number| !known.contains(file.line(*number).trim())).collect();
        let title = if item.is_plain_container { item.describe() } else { COMMENTS.to_owned() };
        (!new.is_empty()).then(|| Passage { title, sides: [None, Some(Excerpt::of_lines(file, new))] })
    };
    case.hypothesis
        .after
        .files
        .iter()
        .flat_map(File::all_items)
        .filter(is_brought)
        .filter_map(passage)
        .collect()
}

/// Every changed file, all of which must be read.
pub(super) fn whole_files(changes: &Changes, sides: &[Snapshot; 2]) -> (Vec<Passage>, Vec<Passage>) {
    let whole = |path: &TreePath| {
        Passage::of_files(sides.each_ref(), sides.each_ref().map(|side| side.has_file(path).then_some(path)))
    };
    let files: Vec<Passage> = changes.paths().collect::<BTreeSet<_>>().into_iter().map(whole).collect();
    (files.clone(), files)
}

/// The changes of whole files that their lines do not show.
pub(super) fn beyond_lines(
    files: &[Passage],
    entries: &BTreeMap<TreePath, [Option<Entry>; 2]>,
) -> Vec<Residue> {
    let residue = |file: &Passage| {
        let path = &file.sides.iter().flatten().next()?.path;
        let lacks_lines = |side: &Option<Excerpt>| side.as_ref().is_none_or(|own| own.lines.is_empty());
        let reason = match entries.get(path)? {
            [Some(old), Some(new)] if old.mode != new.mode => "its mode changed",
            [Some(_), Some(_)] if file.sides.iter().any(lacks_lines) => {
                "it changed, and has no lines to show on a side"
            }
            [None, _] if file.sides.iter().all(lacks_lines) => "it is new, and has no lines to show",
            [_, None] if file.sides.iter().all(lacks_lines) => "it was deleted, and had no lines to show",
            _ => return None,
        };
        Some(Residue {
            location: Location { path: path.to_string(), line: None },
            ..Residue::of_the_commit(reason)
        })
    };
    files.iter().filter_map(residue).collect()
}

/// Every changed file, and the passages with residue.
pub(super) fn passages(case: &Case) -> (Vec<Passage>, Vec<Passage>) {
    let (hypothesis, map) = (case.hypothesis, Correspondence::new(case.hypothesis));
    let whole = |paths: &[Option<TreePath>; 2]| {
        Passage::of_files(
            [hypothesis.before.side, hypothesis.after.side],
            paths.each_ref().map(Option::as_ref),
        )
    };
    let kept = hypothesis.changes.before.keys().map(|path| [Some(path.clone()), map.path(path)]);
    let created = hypothesis.changes.after.keys().filter(|path| map.earlier_path(path).is_none());
    let files =
        kept.chain(created.map(|path| [None, Some(path.clone())])).map(|paths| whole(&paths)).collect();

    // The items of a file that has an outline on both sides speak for it.
    let has_outlines = |[before, after]: &[Option<TreePath>; 2]| {
        before.as_ref().zip(after.as_ref()).is_some_and(|(before, after)| {
            hypothesis.before.side.file(before).is_ok() && hypothesis.after.side.file(after).is_ok()
        })
    };
    let opaque: Vec<_> = case.leftovers.files.iter().filter(|paths| !has_outlines(paths)).collect();
    let shown = [0, 1]
        .map(|side| opaque.iter().filter_map(|paths| paths.get(side)?.as_ref()).collect::<BTreeSet<_>>());
    let is_unseen = |passage: &Passage| {
        passage.sides.iter().zip(&shown).any(|(excerpt, shown)| {
            excerpt
                .as_ref()
                .is_some_and(|excerpt| !excerpt.lines.is_empty() && !shown.contains(&excerpt.path))
        })
    };
    let mut seen = FxHashSet::default();
    let items = case.leftovers.items.iter().filter(|pair| seen.insert(*pair)).map(|[before, after]| {
        // The members of a container that stands alone are part of it, unless they moved.
        let speaks_for_itself =
            |item: &ItemRef| before.is_some() && after.is_some() || item.is_plain_container;
        let old = before.as_ref().map(|item| {
            Excerpt::of_item(item, |member| speaks_for_itself(item) || map.items.after(member).is_some())
        });
        let new = after.as_ref().map(|item| {
            Excerpt::of_item(item, |member| speaks_for_itself(item) || map.items.before(member).is_some())
        });
        let title = after.as_ref().or(before.as_ref()).map(ItemRef::describe).unwrap_or_default();
        Passage { title: title.trim_start_matches("this ").to_owned(), sides: [old, new] }
    });
    let parts = import_passages(case, &map)
        .into_iter()
        .chain(items)
        .chain(written_passages(case, &map))
        .filter(is_unseen);
    (files, opaque.iter().copied().map(whole).chain(parts).collect())
}

/// Gives back their comments to passages of trees that had them blanked, and adds the `changed` comments that
/// those do not show.
pub(super) fn with_prose(
    mut passages: Vec<Passage>,
    files: &[Passage],
    sides: &[Snapshot; 2],
    changed: Option<&[BTreeMap<TreePath, Vec<Span>>; 2]>,
) -> Vec<Passage> {
    let mut shown = BTreeSet::new();
    for passage in &mut passages {
        for ((excerpt, side), index) in passage.sides.iter_mut().zip(sides).zip(0..) {
            let Some(excerpt) = excerpt.as_mut().filter(|excerpt| !excerpt.source.is_empty()) else {
                continue;
            };
            excerpt.source = side.bytes(&excerpt.path).unwrap_or_default();
            shown.extend(excerpt.lines.iter().map(|line| (index, excerpt.path.clone(), line.number)));
        }
    }
    let prose = |index: usize, file: &Passage| {
        let path = &file.sides.get(index)?.as_ref()?.path;
        let outline = sides.get(index)?.file(path).ok()?;
        let lines =
            changed?.get(index)?.get(path).into_iter().flatten().flat_map(|span| outline.lines_of(span));
        let unseen: BTreeSet<usize> =
            lines.filter(|number| !shown.contains(&(index, path.clone(), *number))).collect();
        Some(Excerpt::of_lines(&outline, unseen))
    };
    let written = files
        .iter()
        .map(|file| Passage { title: COMMENTS.to_owned(), sides: [0, 1].map(|index| prose(index, file)) });
    let has_lines =
        |passage: &Passage| passage.sides.iter().flatten().any(|excerpt| !excerpt.lines.is_empty());
    passages.extend(written.filter(has_lines).collect::<Vec<_>>());
    passages
}
