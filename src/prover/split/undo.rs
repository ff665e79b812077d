//! One round of undoing a commit's residue in the files after it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::draft::Draft;
use crate::git::{Content, Mode};
use crate::prover::model::{File, Form, ImportRef, ItemId, ItemRef};
use crate::prover::resolve::Resolvers;
use crate::prover::words::is_word_byte;

use crate::prover::check::{Case, Correspondence};
use crate::prover::paths::TreePath;
use crate::prover::reading::{Excerpt, lines_of_import};

/// What to do with a definition that both moved and changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edited {
    /// Move it, with those of its new lines that differ only in qualifiers and visibility.
    KeepForcedLines,
    /// Move it as it was.
    Restore,
    LeaveBehind,
}

struct Undoing<'a> {
    case: &'a Case<'a>,
    map: Correspondence<'a>,
    drafts: BTreeMap<TreePath, Draft>,
    /// These beat the drafts.
    whole: BTreeMap<TreePath, Option<(Mode, Content)>>,
}

/// The paths to change, each with its new mode and content, or with nothing to delete it.
pub fn residue(case: &Case, edited: Edited, round: usize) -> BTreeMap<TreePath, Option<(Mode, Content)>> {
    let mut undoing = Undoing {
        case,
        map: Correspondence::new(case.hypothesis),
        drafts: BTreeMap::new(),
        whole: BTreeMap::new(),
    };
    if edited != Edited::LeaveBehind && round == 0 && undoing.renames() {
        return undoing.whole;
    }
    undoing.files();
    undoing.items(edited, round);
    // The old text may account for imports that the new did not.
    if round > 1 || undoing.drafts.is_empty() {
        undoing.imports();
    }
    let changes = case.hypothesis.changes;
    let mode = |path: &TreePath| {
        changes
            .before
            .get(&undoing.map.earlier_path(path).unwrap_or(path.clone()))
            .map_or(Mode::File, |entry| entry.mode)
    };
    let drafts = std::mem::take(&mut undoing.drafts).into_iter();
    drafts
        .map(|(path, draft)| (path.clone(), Some((mode(&path), Content::Bytes(draft.finish())))))
        .chain(undoing.whole.clone())
        .collect()
}

fn without_forced_edits(line: &[u8]) -> Vec<u8> {
    #[expect(clippy::expect_used, reason = "the pattern is a constant")]
    static FORCED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\b\w+(\.|::)|\b(pub(\([\w :]+\))?|export|static|public|protected|private)\s|\s")
            .expect("the pattern is valid")
    });
    FORCED.replace_all(line, b"").to_ascii_lowercase()
}

/// A statement's text without some of the names that it lists.
fn statement_without(statement: &ImportRef, unwanted: &[ImportRef]) -> Vec<u8> {
    let file = &statement.file;
    let mut lines: BTreeMap<usize, Vec<u8>> =
        file.lines_of(&statement.span).map(|number| (number, file.line(number).to_vec())).collect();
    for comment in unwanted.iter().filter(|import| import.form.is_trimming()) {
        for line in lines.values_mut() {
            let parts =
                line.split_once_str(&comment.source).map(|(code, end)| [code.trim_end(), end].concat());
            *line = parts.unwrap_or_else(|| std::mem::take(line));
        }
    }
    for import in unwanted.iter().filter(|import| !import.name.is_empty()) {
        let entry = format!(
            r#"(?-u)([\w.:]+\s+as\s+|type\s+|\w+:\s+)?["']?\b{}\b["']?[ \t]*(,[ \t]*|([\]}})]|\r?$))"#,
            regex::escape(&import.name)
        );
        let Ok(entry) = Regex::new(&entry.replace("$))", "(?m:$)))")) else { continue };
        for number in lines_of_import(import) {
            let Some(line) = lines.get_mut(&number) else { continue };
            *line = entry.replacen(line, 1, b"$3").replace(", \n", "\n").replace(", \r\n", "\r\n");
            if line.trim().is_empty()
                || (import.form == Form::Module && line.contains_str(format!("\"{}\"", import.source)))
            {
                line.clear();
            }
        }
    }
    lines.into_values().flatten().collect()
}

/// The line after the imports at the top of a file.
fn end_of_imports(file: &File) -> usize {
    let top_level = file
        .imports
        .iter()
        .filter(|import| import.owner.is_none() && import.form != Form::Export && import.module.is_empty());
    let first_item =
        file.items.iter().find(|item| item.role.is_code()).map_or(file.source.len(), |item| item.span.start);
    let last = top_level.map(|import| import.span.end).filter(|end| *end <= first_item).max();
    last.map_or(file.line_of(first_item), |end| file.line_of(end - 1) + 1)
}

impl Undoing<'_> {
    fn draft(&mut self, file: &Rc<File>) -> &mut Draft {
        self.drafts.entry(file.path.clone()).or_insert_with(|| Draft::new(Rc::clone(file)))
    }

    fn successor(&self, before: &File) -> Option<Rc<File>> {
        self.case.hypothesis.after.side.file(&self.map.path(&before.path)?).ok()
    }

    /// Gives renamed definitions their old names in each changed file. Returns whether there were any.
    fn renames(&mut self) -> bool {
        let word = |item: &ItemRef| item.binds.first().map(|name| name.word.clone());
        let pairs = self
            .case
            .leftovers
            .items
            .iter()
            .filter_map(|[before, after]| Some((before.as_ref()?, after.as_ref()?)));
        let moved = pairs.filter(|(before, _)| self.map.moved(before));
        let renames: BTreeMap<String, String> = moved
            .filter_map(|(before, after)| word(after).zip(word(before)))
            .filter(|(new, old)| !new.eq_ignore_ascii_case(old))
            .collect();
        for file in self.case.hypothesis.after.files.iter().filter(|_| !renames.is_empty()) {
            let words = file.source.chunk_by(|one, other| is_word_byte(*one) && is_word_byte(*other));
            let restored = words.flat_map(|word| {
                word.to_str().ok().and_then(|word| renames.get(word)).map_or(word, String::as_bytes)
            });
            let mode =
                self.case.hypothesis.changes.after.get(&file.path).map_or(Mode::File, |entry| entry.mode);
            self.whole.insert(file.path.clone(), Some((mode, Content::Bytes(restored.copied().collect()))));
        }
        !renames.is_empty()
    }

    /// A file whose own residue is not in its items goes back to what it was, under its new name.
    fn files(&mut self) {
        let hypothesis = self.case.hypothesis;
        for [before, after] in &self.case.leftovers.files {
            let old = before.as_ref().and_then(|path| hypothesis.changes.before.get(path));
            let has_an_outline = after.as_ref().is_some_and(|path| hypothesis.after.side.file(path).is_ok());
            match (old, after.as_ref().or(before.as_ref())) {
                (Some(_), Some(_)) if has_an_outline => {
                    after.iter().filter_map(|path| hypothesis.after.side.file(path).ok()).for_each(|file| {
                        self.draft(&file);
                    })
                }
                (old, Some(path)) => {
                    self.whole.insert(path.clone(), old.map(|entry| (entry.mode, Content::Object(entry.id))));
                }
                _ => {}
            }
        }
    }

    fn imports(&mut self) {
        let leftovers = &self.case.leftovers;
        let statements = |imports: Vec<ImportRef>| {
            let mut grouped: BTreeMap<(TreePath, usize), Vec<ImportRef>> = BTreeMap::new();
            imports.into_iter().for_each(|import| {
                grouped.entry((import.file.path.clone(), import.span.start)).or_default().push(import)
            });
            grouped.into_values().filter_map(|listed| Some((listed.first()?.clone(), listed)))
        };
        let others = |statement: &ImportRef, listed: &[ImportRef]| -> Vec<ImportRef> {
            let siblings = statement
                .file
                .all_imports()
                .filter(|other| other.span == statement.span && !other.form.is_trimming());
            siblings.filter(|other| !listed.contains(other)).collect()
        };
        // The `export` of a declaration is not a statement of its own.
        let stands_alone = |import: &&ImportRef| {
            import.owner.is_some_and(|_| !import.is_local)
                || !import
                    .file
                    .items
                    .iter()
                    .any(|item| item.span.start <= import.span.start && import.span.end <= item.span.end)
        };
        for (statement, added) in
            statements(leftovers.imports[1].iter().filter(stands_alone).cloned().collect())
        {
            let (file, lines) = (&statement.file, statement.file.lines_of(&statement.span));
            let rest =
                (!others(&statement, &added).is_empty()).then(|| statement_without(&statement, &added));
            let draft = self.draft(file);
            rest.into_iter().for_each(|rest| draft.insert(*lines.start(), rest));
            lines.for_each(|number| draft.remove(number));
        }
        let mut wanted: BTreeMap<TreePath, (Rc<File>, Vec<ImportRef>)> = BTreeMap::new();
        let is_needed_elsewhere =
            |import: &&ImportRef| leftovers.stranded.iter().any(|(stranded, _)| stranded == *import);
        let removed = leftovers.imports[0]
            .iter()
            .filter(|import| !is_needed_elsewhere(import))
            .filter_map(|import| Some((import.clone(), self.successor(&import.file)?)));
        for (import, file) in removed
            .chain(leftovers.stranded.iter().cloned())
            .filter(|(import, _)| stands_alone(&import) && import.owner.is_none())
        {
            wanted.entry(file.path.clone()).or_insert((file, Vec::new())).1.push(import);
        }
        for (file, imports) in wanted.into_values() {
            let place = end_of_imports(&file);
            for (statement, listed) in statements(imports) {
                self.draft(&file).insert(place, statement_without(&statement, &others(&statement, &listed)));
            }
        }
    }

    fn items(&mut self, edited: Edited, round: usize) {
        let mut left_behind = BTreeSet::new();
        let mut orphans = Vec::new();
        for (before, user) in &self.case.leftovers.parted {
            let Some(after) =
                self.map.items.after(before).filter(|after| after.file.path != user.path).cloned()
            else {
                continue;
            };
            let (hypothesis, profile) = (self.case.hypothesis, after.file.profile);
            let module = || {
                Resolvers::new(hypothesis.after.side, &Rc::default(), hypothesis.languages)
                    .of(profile)
                    .module(&after.file.path)
            };
            let line = (hypothesis.languages)(profile.family)
                .import_line
                .map(|line| line(&module().name, after.word()));
            match line.filter(|_| round < 3 && edited != Edited::LeaveBehind) {
                Some(line) => self.draft(user).insert(end_of_imports(user), line.into_bytes()),
                // What stays needs it, so it stays too.
                None if round > 0
                    && self.map.path(&before.file.path).as_ref() == Some(&user.path)
                    && left_behind.insert((before.file.path.clone(), before.id)) =>
                {
                    self.draft(&after.file).remove_block(after.file.lines_of(&after.span));
                    orphans.push(before.clone());
                }
                None => {}
            }
        }
        for [before, after] in &self.case.leftovers.items {
            if let (Some(before), Some(after)) = (before, after) {
                let (has_left, is_rehomed) =
                    (self.map.left_its_file(before), self.map.changed_container(before));
                let is_unmovable = has_left
                    && (edited == Edited::LeaveBehind
                        || before.binds != after.binds
                            && before.full_name().to_lowercase() != after.full_name().to_lowercase());
                // Residue that outlasts its text and its imports comes from the new place.
                if !is_unmovable
                    && (self.restore(before, after, edited) || round < 2 || !(has_left || is_rehomed))
                {
                    continue;
                }
            }
            after
                .iter()
                .for_each(|after| self.draft(&after.file).remove_block(after.file.lines_of(&after.span)));
            left_behind.extend(before.iter().map(|before| (before.file.path.clone(), before.id)));
            orphans.extend(before.clone());
        }
        for before in &orphans {
            let is_in_another = before
                .file
                .lineage(before.id)
                .skip(1)
                .any(|index| left_behind.contains(&(before.file.path.clone(), index)));
            if !is_in_another {
                self.put_back(before, &left_behind);
            }
        }
    }

    /// Gives an item its old lines again. Returns whether any changed.
    fn restore(&mut self, before: &ItemRef, after: &ItemRef, edited: Edited) -> bool {
        let [old, new] = [before, after].map(|item| Excerpt::of_item(item, |_| true));
        let Some(first) = new.lines.first() else { return false };
        let (indentation, keys) =
            (new.text(first).get(..first.margin).unwrap_or_default(), [old.keys(), new.keys()]);
        let is_forced_possible = edited == Edited::KeepForcedLines;
        let comparable = keys.each_ref().map(|keys| {
            keys.iter()
                .map(|key| if is_forced_possible { without_forced_edits(key) } else { key.to_vec() })
                .collect::<Vec<_>>()
        });
        let mut changes = capture_diff_slices(Algorithm::Myers, &comparable[0], &comparable[1]);
        if changes.iter().all(|change| change.tag() == DiffTag::Equal) {
            changes = capture_diff_slices(Algorithm::Myers, &keys[0], &keys[1]);
        }
        changes.retain(|change| change.tag() != DiffTag::Equal);
        let shifts = old.lines.first().is_some_and(|line| line.margin != first.margin);
        for change in &changes {
            let was =
                old.lines.iter().zip(&keys[0]).skip(change.old_range().start).take(change.old_range().len());
            let restored = was.map(|(line, key)| {
                if shifts && !key.trim().is_empty() {
                    [indentation, key].concat()
                } else {
                    old.text(line).to_vec()
                }
            });
            let start = change.new_range().start;
            let place = match new.lines.get(start.wrapping_sub(1)).filter(|_| change.new_range().is_empty()) {
                Some(previous) => previous.number + 1,
                None => new.lines.get(start).unwrap_or(first).number,
            };
            let draft = self.draft(&after.file);
            draft.insert(place, restored.flatten().collect());
            new.lines
                .get(change.new_range())
                .into_iter()
                .flatten()
                .for_each(|line| draft.remove(line.number));
        }
        !changes.is_empty()
    }

    /// Puts an item where it was, beside the nearest neighbour that is still there.
    fn put_back(&mut self, before: &ItemRef, left_behind: &BTreeSet<(TreePath, ItemId)>) {
        let old = &before.file;
        let stays = |item: &ItemRef| {
            old.lineage(item.id).any(|index| left_behind.contains(&(old.path.clone(), index)))
        };
        let Some(file) = self.successor(old) else {
            // The file is not emptied after all.
            let gone: Vec<ItemRef> = old
                .all_items()
                .filter(|item| item.role.is_code() && !stays(item) && self.map.items.after(item).is_some())
                .collect();
            return gone.iter().for_each(|item| self.draft(old).remove_block(old.lines_of(&item.span)));
        };
        let anchor = |index: ItemId| {
            let neighbour = Some(old.item(index)).filter(|item| {
                item.parent == before.parent && item.module == before.module && !stays(item)
            })?;
            self.map
                .items
                .after(&neighbour)
                .filter(|now| now.file.path == file.path && !self.map.changed_container(&neighbour))
                .cloned()
        };
        let lines = old.lines_of(&before.span);
        let is_blank = |number: &usize| {
            Some(old.line_span(*number))
                .is_some_and(|span| !span.is_empty() && old.text(span).trim().is_empty())
        };
        let blanks_above = (1..*lines.start()).rev().take_while(is_blank).count();
        let blanks_below = (lines.end() + 1..).take_while(is_blank).count();
        let container = before.container().and_then(|container| self.map.items.after(&container).cloned());
        let (file, place, lines) = match (
            old.items
                .ids()
                .filter(|id| *id < before.id)
                .rev()
                .find_map(anchor)
                .filter(|item| item.role.is_code()),
            old.items.ids_after(before.id).find_map(anchor),
            container,
        ) {
            (Some(previous), ..) => (
                file.clone(),
                file.lines_of(&previous.span).end() + 1,
                lines.start() - blanks_above..=*lines.end(),
            ),
            (_, Some(next), _) => {
                (file.clone(), file.line_of(next.span.start), *lines.start()..=lines.end() + blanks_below)
            }
            (.., Some(class)) => (class.file.clone(), class.file.line_of(class.span.start) + 1, lines),
            _ => (
                file.clone(),
                file.line_of(file.source.len()) + 1,
                lines.start() - blanks_above..=*lines.end(),
            ),
        };
        let text = old.text(old.line_span(*lines.start()).start..old.line_span(*lines.end()).end).to_vec();
        self.draft(&file).insert(place, text);
    }
}
