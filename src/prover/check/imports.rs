//! Accounts for each import: it is unchanged in effect, or a move forces it to come or go.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::Checker;
use super::deferral::is_hurried;
use super::import_edits::{Carried, describe};
use super::meanings::{Difference, Usage};
use super::names::Use;
use super::unused_imports::NOT_FORCED;
use super::world::World;
use crate::prover::findings::Side;
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{
    Binding, File, Form, ImportRef, ItemId, ItemRef, Kind, Meaning, PassingOn, Resolution,
};
use crate::prover::paths::TreePath;
use crate::prover::project::texts::{Medium, Passage};
use crate::prover::resolve::DroppedImport;

/// The uses that each import serves.
type Served<'a> = FxHashMap<&'a ImportRef, Vec<&'a Use>>;

fn served<'a>(uses: impl IntoIterator<Item = &'a Use>, side: impl Fn(&'a Use) -> &'a Meaning) -> Served<'a> {
    let mut served = Served::default();
    for used in uses {
        let hops = side(used).iter().flat_map(|binding| binding.route.iter().enumerate());
        // An import that is not passed on is there only for its own file and the modules below that.
        let is_private = |import: &ImportRef| {
            import.file.profile.passing_on == PassingOn::Exposed && import.exposure.is_none()
        };
        for (_, import) in
            hops.filter(|(hop, import)| *hop == 0 || import.form == Form::Export || is_private(import))
        {
            served.entry(import).or_default().push(used);
        }
    }
    served
}

/// An unused import that comes back in another form was edited, and did not go.
fn is_edited_into(old: &ImportRef, new: &ImportRef) -> bool {
    let is_the_same = if old.form == Form::Include { new.source == old.source } else { new.name == old.name };
    new.file.path == old.file.path && new.form == old.form && is_the_same
}

impl Checker<'_> {
    pub(super) fn check_imports(&self, uses: Vec<Use>) -> Vec<Carried> {
        let (uses, idle): (Vec<Use>, Vec<Use>) = uses.into_iter().partition(|used| used.is_forced);
        let (uses, idle_before, idle_after) =
            (&uses, served(&idle, |used| &used.before), served(&idle, |used| &used.after));
        let mut carried = Vec::new();
        let (mut removed, mut added) = self.unmatched_imports(&mut carried);
        for (old, new) in self.widened_modules(&removed, &added, &carried, uses) {
            removed.retain(|other| *other != old);
            added.retain(|other| *other != new);
        }
        self.drop_repathed_comments(&mut removed, &mut added);
        self.check_respellings(&carried);
        let (served_before, served_after) =
            (served(uses, |used| &used.before), served(uses, |used| &used.after));
        let is_trimming = |import: &&ImportRef| import.form.is_trimming() || import.is_scaffolding;
        let mut edited: [FxHashSet<(TreePath, Option<usize>)>; 2] = Default::default();
        let accept =
            |edited: &mut FxHashSet<(TreePath, Option<usize>)>, world: &World, import: &ImportRef| {
                self.record_forced_edit(world.at(&import.file, import.span.start));
                edited.extend(
                    [None, Some(import.span.start)].map(|statement| (import.file.path.clone(), statement)),
                );
            };

        let mut replacements: FxHashMap<(&TreePath, &str), &ImportRef> = FxHashMap::default();
        replacements.extend(
            added
                .iter()
                .filter(|new| new.form == Form::Named)
                .map(|new| ((&new.file.path, new.name.as_str()), new)),
        );
        let by_file = added.iter().cloned().into_group_map_by(|new| new.file.path.clone());
        let added_in =
            |path: Option<&TreePath>| path.and_then(|path| by_file.get(path)).map_or(&[][..], Vec::as_slice);
        let mut explained: FxHashSet<&ImportRef> = FxHashSet::default();
        for old in removed.iter().filter(|import| !is_trimming(import)) {
            let replacement = self
                .map
                .files
                .after(&old.file.path)
                .and_then(|path| replacements.get(&(path, old.name.as_str())));
            let replacement = replacement.copied().filter(|new| {
                old.form == Form::Named
                    && old.module == new.module
                    && old.is_local == new.is_local
                    && !(old.is_ambient && old.name == "_")
            });
            if let Some(new) = replacement {
                self.check_import_position(old, new);
                carried.push((old.clone(), new.clone()));
                if let Some(difference) =
                    self.import_difference(old, new).filter(|_| !self.names_a_module(old))
                {
                    self.report(self.after.at(&new.file, new.span.start), &new.name, &difference);
                    explained.insert(new);
                    self.leave(&self.before, old);
                    self.leave(&self.after, new);
                    continue;
                }
            }
            let uses = served_before.get(old).map_or(&[][..], Vec::as_slice);
            let beside = added_in(self.map.path(&old.file.path).as_ref());
            if let Some(path) = self.borrower_of(old) {
                let reason = format!("{} was removed, and {path} may rely on it", describe(old));
                self.refuse_import(&self.before, old, reason);
            } else if self.may_go(old, uses, beside) || self.exports_a_helper(Side::Before, old) {
                accept(&mut edited[0], &self.before, old);
            } else if let Some(new) = beside.iter().find(|new| self.bypasses_a_relay(old, new)) {
                self.check_import_position(old, new);
                explained.insert(new);
                accept(&mut edited[0], &self.before, old);
                accept(&mut edited[1], &self.after, new);
            } else {
                let idle = idle_before.get(old).map_or(&[][..], Vec::as_slice);
                let is_edited = idle.is_empty()
                    && added_in(Some(&old.file.path)).iter().any(|new| is_edited_into(old, new));
                match if is_edited { Err(NOT_FORCED) } else { self.may_drop(old, idle) } {
                    Ok(()) => accept(&mut edited[0], &self.before, old),
                    Err(why) => self.refuse_import(
                        &self.before,
                        old,
                        format!("{} was removed, but {why}", describe(old)),
                    ),
                }
            }
        }
        let uses_of = |new: &ImportRef| served_after.get(new).map_or(&[][..], Vec::as_slice);
        let hurried: Vec<&ImportRef> = added.iter().filter(|new| is_hurried(new, uses_of(new))).collect();
        for new in added.iter().filter(|import| !is_trimming(import) && !explained.contains(import)) {
            let (uses, idle) = (uses_of(new), idle_after.get(new).map_or(&[][..], Vec::as_slice));
            if let Some(package) =
                hurried.contains(&new).then(|| self.package_hurried_by(new, &hurried)).flatten()
            {
                let reason = format!(
                    "{} was inside a function, and now loads `{package}` with its file",
                    describe(new)
                );
                self.refuse_import(&self.after, new, reason);
            } else if self.may_come(new, uses)
                || self.may_add(new, idle)
                || self.exports_a_helper(Side::After, new)
            {
                accept(&mut edited[1], &self.after, new);
                let earlier = uses
                    .iter()
                    .chain(idle)
                    .flat_map(|used| &used.before)
                    .filter_map(|binding| binding.route.first());
                carried.extend(earlier.take(1).map(|old| (old.clone(), new.clone())));
            } else {
                let why = if new.form == Form::Export {
                    "that name is private, or did not move"
                } else if self.kinds.has(RefactoringKind::Imports) {
                    "it neither follows moved code nor safely takes the place of another"
                } else {
                    "it did not come with moved code and does not point at moved code"
                };
                let reason = format!("{} is new, but {why}", describe(new));
                self.refuse_import(&self.after, new, reason);
            }
        }

        let sides = [
            (&self.before, &removed, &served_before, "removed"),
            (&self.after, &added, &served_after, "added"),
        ];
        for ((world, imports, served, what), edited) in sides.into_iter().zip(&edited) {
            for import in imports.iter().filter(is_trimming) {
                let statement = (import.form.is_trimming()).then_some(import.span.start);
                if !edited.contains(&(import.file.path.clone(), statement))
                    && !served.contains_key(import)
                    && !self.explains_a_kept_include(world, import)
                {
                    let reason = format!("{} was {what}, and no forced edit goes with it", describe(import));
                    self.refuse_import(world, import, reason);
                }
            }
        }
        self.check_import_comments(&removed, &added);

        carried
    }

    /// Whether the file that had the import still has it, or imports one that got its code and has it. If the file
    /// is gone, its users may have gone to any that got code.
    fn is_still_loaded(&self, old: &ImportRef) -> bool {
        let has_it = |file: &File| file.imports.iter().any(|own| own.source == old.source);
        let heirs = self.map.receivers(&old.file.path).filter_map(|path| self.after.side.file(path).ok());
        let heirs: Vec<_> = heirs.filter(|heir| has_it(heir)).collect();
        let loads_one = |import: ImportRef| {
            let loaded = [self.after.origin(&import), self.after.meaning(&import)].concat();
            heirs.iter().any(|heir| loaded.iter().any(|it| it.path() == Some(&heir.path)))
        };
        match self.later_file(&old.file) {
            Some(now) => {
                // A runner loads all files of tests before it runs any.
                let is_a_test = |file: &File| (file.profile.is_entry_point)(&file.path);
                has_it(&now)
                    || (is_a_test(&now) && heirs.iter().any(|heir| is_a_test(heir)))
                    || (!heirs.is_empty()
                        && now.all_imports().filter(|import| !import.is_local).any(loads_one))
            }
            None => heirs.len() == self.map.receivers(&old.file.path).count(),
        }
    }

    /// A file that may count on what a removed import of an outside package loaded.
    fn borrower_of(&self, old: &ImportRef) -> Option<TreePath> {
        let meanings = [self.before.origin(old), self.before.meaning(old)];
        let module = meanings.iter().find(|meaning| !meaning.is_empty())?;
        module.iter().any(|it| matches!(it.target, Resolution::Dependency(_))).then_some(())?;
        let (path, is_still_loaded) = (self.map.path(&old.file.path), self.is_still_loaded(old));
        self.after.resolver(old.file.profile).borrower_of(&DroppedImport {
            import: old,
            path,
            is_still_loaded,
        })
    }

    /// A comment among the imports may follow a move, as any other may.
    fn drop_repathed_comments(&self, removed: &mut Vec<ImportRef>, added: &mut Vec<ImportRef>) {
        fn passage(comment: &ImportRef) -> Passage<'_> {
            Passage::whole(&comment.file.path, comment.source.as_bytes(), Medium::Comment)
        }
        removed.retain(|old| {
            let Some(path) = self.map.path(&old.file.path).filter(|_| old.form == Form::Comment) else {
                return true;
            };
            let is_it = |new: &ImportRef| {
                new.form == Form::Comment
                    && new.file.path == path
                    && new.source != old.source
                    && self.is_respelled(&passage(old), &passage(new))
            };
            added.iter().position(is_it).map(|place| added.remove(place)).is_none()
        });
    }

    /// An import that leads where it led may be spelled anew, but only beside a move.
    fn check_respellings(&self, kept: &[Carried]) {
        let has_moves =
            self.map.renames().next().is_some() || self.before.items().any(|item| self.map.moved(&item));
        let respelled = kept.iter().filter(|(old, new)| new.source != old.source || new.member != old.member);
        for (old, new) in respelled {
            if has_moves {
                self.record_forced_edit(self.after.at(&new.file, new.span.start));
                continue;
            } else if self.may_respell(new) {
                continue;
            }
            self.leave(&self.before, old);
            self.refuse_import(
                &self.after,
                new,
                format!("{} is spelled anew, and nothing moved", describe(new)),
            );
        }
    }

    fn leave(&self, world: &World, import: &ImportRef) {
        let [before, after] = &mut self.leftovers.borrow_mut().imports;
        if world.which == Side::After { after } else { before }.push(import.clone());
    }

    fn refuse_import(&self, world: &World, import: &ImportRef, reason: String) {
        let spot = world.at(&import.file, import.span.start);
        // What changed about an import that stayed may be on any line, or in a condition around it.
        let counterpart = match world.which {
            Side::Before => {
                self.map.path(&import.file.path).and_then(|path| self.after.side.file(&path).ok())
            }
            Side::After => {
                self.map.earlier_path(&import.file.path).and_then(|path| self.before.side.file(&path).ok())
            }
        };
        if counterpart.is_some_and(|file| file.imports.iter().any(|other| other.resembles(import))) {
            self.refuse(spot, reason);
        } else {
            self.refuse_edit(spot, reason);
        }
        self.leave(world, import);
    }

    /// A new comment may say why a header that gave code away is still included.
    fn explains_a_kept_include(&self, world: &World, comment: &ImportRef) -> bool {
        let mut includes = comment
            .file
            .all_imports()
            .filter(|import| import.form == Form::Include && import.span == comment.span);
        let gave_code =
            |binding: &Binding| binding.path().is_some_and(|path| self.map.receivers(path).next().is_some());
        world.which == Side::After && includes.any(|include| world.meaning(&include).iter().any(gave_code))
    }

    /// A comment may come or go with its import, but not be reworded.
    fn check_import_comments(&self, removed: &[ImportRef], added: &[ImportRef]) {
        let is_prose = |import: &&ImportRef| matches!(import.form, Form::Comment | Form::Attribute);
        let is_in = |import: &ImportRef, others: &[ImportRef]| {
            others.iter().any(|other| other.source == import.source)
        };
        let documents_a_module = |old: &&ImportRef| {
            let mut declared = old
                .file
                .imports
                .iter()
                .filter(|other| other.form == Form::Declaration && other.span == old.span);
            declared.any(|module| {
                added.iter().any(|new| new.form == Form::Declaration && new.name == module.name)
            })
        };
        for old in removed.iter().filter(is_prose).filter(|old| !is_in(old, added)).filter(documents_a_module)
        {
            self.refuse_import(
                &self.before,
                old,
                format!("{} was removed, and its module was not", describe(old)),
            );
        }
        for new in added.iter().filter(is_prose).filter(|new| !is_in(new, removed)) {
            if new.form == Form::Attribute
                && !self
                    .before
                    .files
                    .iter()
                    .flat_map(|file| &file.imports)
                    .any(|old| old.source == new.source)
            {
                self.refuse_import(&self.after, new, format!("{} is new", describe(new)));
                continue;
            }
            let mut lost = removed.iter().filter(is_prose).filter(|old| !is_in(old, added));
            match lost.find(|old| self.map.path(&old.file.path).as_ref() == Some(&new.file.path)) {
                Some(old) => {
                    self.leave(&self.before, old);
                    self.refuse_import(
                        &self.after,
                        new,
                        format!("{} became {}", describe(old), describe(new)),
                    );
                }
                None => self.note(format!("in {}, {} came with a new import", new.file.path, describe(new))),
            }
        }
    }

    /// The imports of each side that have no equal in the same place on the other.
    fn unmatched_imports(&self, kept: &mut Vec<Carried>) -> (Vec<ImportRef>, Vec<ImportRef>) {
        let key = |import: &ImportRef, path: TreePath, owner: Option<(ItemId, usize)>| {
            let text = if matches!(
                import.form,
                Form::Directive | Form::Comment | Form::Attribute | Form::ExportList | Form::Identity
            ) {
                import.source.clone()
            } else {
                String::new()
            };
            let module = if owner.is_some() { String::new() } else { import.module.clone() };
            let qualities = (import.conditions.clone(), import.exposure.clone(), import.is_type_only);
            (path, owner, import.form, [import.name.clone(), text, module], qualities)
        };
        let mut candidates: FxHashMap<_, Vec<ImportRef>> = FxHashMap::default();
        for new in self.after.files.iter().flat_map(File::all_imports) {
            candidates.entry(key(&new, new.file.path.clone(), new.owner)).or_default().push(new);
        }
        let (mut removed, mut matched) = (Vec::new(), FxHashSet::default());
        for old in self.before.files.iter().flat_map(File::all_imports) {
            let place = match old.owner {
                None => self.map.path(&old.file.path).map(|path| (path, None)),
                Some((owner, position)) => self
                    .map
                    .item(&old.file.item(owner))
                    .map(|owner| (owner.file.path.clone(), Some((owner.id, position)))),
            };
            let alike =
                place.and_then(|(path, owner)| candidates.get(&key(&old, path, owner))).into_iter().flatten();
            let equals: Vec<&ImportRef> = alike.filter(|new| self.is_same_import(&old, new)).collect();
            // Importing one thing twice is importing it once, so a repeat may go.
            let Some(new) =
                equals.iter().find(|new| !matched.contains(**new)).copied().or(equals.first().copied())
            else {
                removed.push(old);
                continue;
            };
            if matched.insert(new.clone()) {
                self.check_import_position(&old, new);
            }
            kept.push((old.clone(), new.clone()));
            matched.extend(equals.into_iter().filter(|equal| equal.form.is_trimming()).cloned());
        }
        let added = self.after.files.iter().flat_map(File::all_imports).filter(|new| !matched.contains(new));
        (removed, added.collect())
    }

    pub(super) fn import_difference(&self, old: &ImportRef, new: &ImportRef) -> Option<Difference> {
        self.difference(&self.before.meaning(old), &self.after.meaning(new), Usage::DECLARATION)
    }

    pub(super) fn is_same_import(&self, old: &ImportRef, new: &ImportRef) -> bool {
        self.same_targets(&self.before.origin(old), &self.after.origin(new))
            && self.import_difference(old, new).is_none()
    }

    fn names_a_module(&self, old: &ImportRef) -> bool {
        self.before.meaning(old).iter().any(|binding| matches!(binding.target, Resolution::Module { .. }))
    }

    /// Sorting imports is free, but not across what binds the same name, or an import for effects.
    fn check_import_position(&self, old: &ImportRef, new: &ImportRef) {
        self.check_conditional_include(old, new);
        if old.owner.is_some()
            || new.owner.is_some()
            || old.is_type_only
            || !matches!(old.form, Form::Named | Form::Module | Form::Glob)
        {
            return;
        }
        let rebinds = |item: &ItemRef| {
            let rivals = old.file.imports_named(&old.name).map(|id| &old.file.imports[id]);
            item.has_word(&old.name)
                || rivals.filter_map(|rival| rival.owner).any(|(owner, _)| owner == item.id)
        };
        let runs = old
            .file
            .all_items()
            .filter(|item| item.parent.is_none())
            // What is hoisted runs before all but the other imports.
            .filter(|item| if old.is_hoisted { item.kind == Kind::Import } else { rebinds(item) });
        let mut stayed = runs.filter_map(|item| {
            Some((item.span.start, self.map.items.after(&item).filter(|now| now.file.path == new.file.path)?))
        });
        if let Some((_, crossed)) =
            stayed.find(|(start, now)| (*start < old.span.start) != (now.span.start < new.span.start))
        {
            let line = crossed.file.line_of(crossed.span.start);
            self.refuse(
                self.after.at(&new.file, new.span.start),
                format!("{} crossed the statement at line {line}, which runs", describe(new)),
            );
        }
    }
}
