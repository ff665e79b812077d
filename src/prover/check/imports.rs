//! Accounts for each import: it is unchanged in effect, or a move forces it to come or go.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Difference, Usage, Use};
use super::{Checker, World, excerpt};
use crate::prover::findings::Side;
use crate::prover::language::Depth;
use crate::prover::languages;
use crate::prover::meaning::{Binding, Meaning, Target};
use crate::prover::outline::{Activity, Form};
use crate::prover::paths::{self, TreePath};
use crate::prover::snapshot::{File, ImportRef, ItemRef};

/// An import that moved code had, and the one that it has now.
pub(super) type Carried = (ImportRef, ImportRef);

/// The uses that each import serves.
type Served<'a> = FxHashMap<&'a ImportRef, Vec<&'a Use>>;

fn served<'a>(uses: &'a [Use], side: impl Fn(&'a Use) -> &'a Meaning) -> Served<'a> {
    let mut served = Served::default();
    for used in uses {
        let hops = side(used).iter().flat_map(|binding| binding.route.iter().enumerate());
        for (_, import) in hops.filter(|(hop, import)| *hop == 0 || import.form == Form::Export) {
            served.entry(import).or_default().push(used);
        }
    }
    served
}

pub(super) fn describe(import: &ImportRef) -> String {
    match import.form {
        Form::Named => format!("the import of `{}`", import.name),
        Form::Module => format!("the import of `{}`", import.source),
        Form::Glob => format!("the glob import of `{}`", import.source),
        Form::Export => format!("the export of `{}`", import.name),
        Form::Include => format!("the include of `{}`", import.source),
        Form::Declaration => format!("the declaration of module `{}`", import.name),
        Form::Directive | Form::Trimming | Form::Identity => {
            format!("`{}`", excerpt(import.source.as_bytes()))
        }
    }
}

fn is_glob(import: &ImportRef) -> bool {
    import.form == Form::Glob || (import.form == Form::Export && import.name == "*")
}

impl World<'_> {
    pub(super) fn meaning(&self, import: &ImportRef, depth: Depth) -> Meaning {
        self.resolver(import.file.language).import(import, depth)
    }

    fn origin(&self, import: &ImportRef) -> Meaning {
        self.resolver(import.file.language).origin(import)
    }
}

impl Checker<'_> {
    pub(super) fn check_imports(&self, uses: &[Use]) -> Vec<Carried> {
        let (removed, added) = self.unmatched_imports();
        let (served_before, served_after) =
            (served(uses, |used| &used.before), served(uses, |used| &used.after));
        let is_trimming = |import: &&ImportRef| import.form == Form::Trimming || import.is_scaffolding;
        let mut carried = Vec::new();
        let mut edited: [FxHashSet<(TreePath, Option<usize>)>; 2] = Default::default();
        let mut accept = |side: usize, import: &ImportRef| {
            self.count_forced_edit();
            edited[side].extend(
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
        let mut explained: FxHashSet<&ImportRef> = FxHashSet::default();
        for old in removed.iter().filter(|import| !is_trimming(import)) {
            let replacement = self
                .map
                .files
                .after(&old.file.path)
                .and_then(|path| replacements.get(&(path, old.name.as_str())));
            let replacement = replacement.copied().filter(|new| {
                old.form == Form::Named
                    && old.namespace == new.namespace
                    && old.is_local == new.is_local
                    && !(old.is_ambient && old.name == "_")
            });
            if let Some(new) = replacement {
                self.check_import_position(old, new);
                if let Some(difference) =
                    self.import_difference(old, new).filter(|_| !self.names_a_module(old))
                {
                    self.report(self.after.at(&new.file, new.span.start), &new.name, &difference);
                    explained.insert(new);
                    continue;
                }
            }
            if self.may_go(old, served_before.get(old).map_or(&[], Vec::as_slice), &added) {
                accept(0, old);
            } else {
                let reason = format!(
                    "{} was removed, but no moved code took it along and it did not point at moved code",
                    describe(old)
                );
                self.refuse(self.before.at(&old.file, old.span.start), reason);
            }
        }
        for new in added.iter().filter(|import| !is_trimming(import) && !explained.contains(import)) {
            let uses = served_after.get(new).map_or(&[][..], Vec::as_slice);
            if self.may_come(new, uses) {
                accept(1, new);
                let earlier =
                    uses.iter().flat_map(|used| &used.before).filter_map(|binding| binding.route.first());
                carried.extend(earlier.take(1).map(|old| (old.clone(), new.clone())));
            } else {
                let why = if new.form == Form::Export {
                    "that name is private, or did not move"
                } else {
                    "it did not come with moved code and does not point at moved code"
                };
                let reason = format!("{} is new, but {why}", describe(new));
                self.refuse(self.after.at(&new.file, new.span.start), reason);
            }
        }

        let sides = [
            (&self.before, &removed, &served_before, "removed"),
            (&self.after, &added, &served_after, "added"),
        ];
        for ((world, imports, served, what), edited) in sides.into_iter().zip(&edited) {
            for import in imports.iter().filter(is_trimming) {
                let statement = (import.form == Form::Trimming).then_some(import.span.start);
                if !edited.contains(&(import.file.path.clone(), statement))
                    && !served.contains_key(import)
                    && !self.explains_a_kept_include(world, import)
                {
                    let reason = format!("{} was {what}, and no forced edit goes with it", describe(import));
                    self.refuse(world.at(&import.file, import.span.start), reason);
                }
            }
        }
        self.check_import_comments(&removed, &added);
        carried
    }

    /// A new comment may say why a header that gave code away is still included.
    fn explains_a_kept_include(&self, world: &World, comment: &ImportRef) -> bool {
        let mut includes = comment
            .file
            .all_imports()
            .filter(|import| import.form == Form::Include && import.span == comment.span);
        let gave_code =
            |binding: &Binding| binding.path().is_some_and(|path| self.map.receivers(path).next().is_some());
        world.which == Side::After
            && includes.any(|include| world.meaning(&include, Depth::Shallow).iter().any(gave_code))
    }

    /// A comment may come or go with its import, but not be reworded.
    fn check_import_comments(&self, removed: &[ImportRef], added: &[ImportRef]) {
        let is_prose =
            |import: &&ImportRef| import.form == Form::Trimming && import.source.starts_with(['#', '/']);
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
            self.refuse(
                self.before.at(&old.file, old.span.start),
                format!("{} was removed, and its module was not", describe(old)),
            );
        }
        for new in added.iter().filter(is_prose).filter(|new| !is_in(new, removed)) {
            if new.source.starts_with("#[")
                && !self
                    .before
                    .files
                    .iter()
                    .flat_map(|file| &file.imports)
                    .any(|old| old.source == new.source)
            {
                self.refuse(self.after.at(&new.file, new.span.start), format!("{} is new", describe(new)));
                continue;
            }
            let mut lost = removed.iter().filter(is_prose).filter(|old| !is_in(old, added));
            match lost.find(|old| self.map.path(&old.file.path).as_ref() == Some(&new.file.path)) {
                Some(old) => self.refuse(
                    self.after.at(&new.file, new.span.start),
                    format!("{} became {}", describe(old), describe(new)),
                ),
                None => self.note(format!("in {}, {} came with a new import", new.file.path, describe(new))),
            }
        }
    }

    /// The imports of each side that have no equal in the same place on the other.
    fn unmatched_imports(&self) -> (Vec<ImportRef>, Vec<ImportRef>) {
        let key = |import: &ImportRef, path: TreePath, owner: Option<(usize, usize)>| {
            let text = if matches!(import.form, Form::Directive | Form::Trimming | Form::Identity) {
                import.source.clone()
            } else {
                String::new()
            };
            let namespace = if owner.is_some() { String::new() } else { import.namespace.clone() };
            let texts =
                [import.name.clone(), text, namespace, import.condition.clone(), import.exposure.clone()];
            (path, owner, import.form, texts, import.is_type_only)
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
                    .map(|owner| (owner.file.path.clone(), Some((owner.index, position)))),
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
            if new.source != old.source {
                self.count_forced_edit();
            }
            matched.extend(equals.into_iter().filter(|equal| equal.form == Form::Trimming).cloned());
        }
        let added = self.after.files.iter().flat_map(File::all_imports).filter(|new| !matched.contains(new));
        (removed, added.collect())
    }

    pub(super) fn import_difference(&self, old: &ImportRef, new: &ImportRef) -> Option<Difference> {
        self.compare(Usage::DECLARATION, |depth| {
            (self.before.meaning(old, depth), self.after.meaning(new, depth))
        })
        .2
    }

    fn is_same_import(&self, old: &ImportRef, new: &ImportRef) -> bool {
        self.same_targets(&self.before.origin(old), &self.after.origin(new))
            && self.import_difference(old, new).is_none()
    }

    fn names_a_module(&self, old: &ImportRef) -> bool {
        self.before
            .meaning(old, Depth::Shallow)
            .iter()
            .any(|binding| matches!(binding.target, Target::Module { .. }))
    }

    /// Sorting imports is free, but not across a statement that runs, such as one that sets a
    /// search path.
    fn check_import_position(&self, old: &ImportRef, new: &ImportRef) {
        if old.owner.is_some()
            || new.owner.is_some()
            || old.is_type_only
            || !matches!(old.form, Form::Named | Form::Module | Form::Glob)
        {
            return;
        }
        let rebinds = |item: &ItemRef| {
            let rivals = old.file.imports_named(&old.name).iter().map(|index| &old.file.imports[*index]);
            item.binds.contains(&old.name)
                || rivals.filter_map(|rival| rival.owner).any(|(owner, _)| owner == item.index)
        };
        let runs = old
            .file
            .all_items()
            .filter(|item| item.parent.is_none())
            // What is hoisted runs before all but the other imports.
            .filter(|item| {
                if old.is_hoisted {
                    item.label == "import"
                } else {
                    item.activity >= Activity::Computes || rebinds(item)
                }
            });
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

    fn may_go(&self, old: &ImportRef, uses: &[&Use], added: &[ImportRef]) -> bool {
        let path = &old.file.path;
        let meaning = self.before.meaning(old, Depth::Shallow);
        let receivers =
            || self.map.receivers(path).filter_map(|receiver| self.after.side.file(receiver).ok());
        let went_along =
            || receivers().any(|file| file.all_imports().any(|new| self.is_equal_elsewhere(old, &new)));
        // A module may be imported for its effects, so its import may change but not vanish.
        let is_redirected = |module: &TreePath| {
            let leads_there = |binding: &Binding| {
                binding.path().is_some_and(|now| {
                    self.map.path(module).as_ref() == Some(now) || self.map.gave_code(module, now)
                })
            };
            let mut here = added.iter().filter(|new| self.map.path(path).as_ref() == Some(&new.file.path));
            here.any(|new| self.after.meaning(new, Depth::Shallow).iter().any(leads_there))
        };
        match old.form {
            Form::Directive if old.is_ambient && !self.changes.is_deleted(path) => false,
            Form::Directive => self.map.receivers(path).next().is_some(),
            Form::Identity => self.changes.is_deleted(path),
            Form::Declaration | Form::Include => self.may_lose_file(old, &meaning),
            _ if !old.exposure.is_empty() => {
                meaning.iter().any(|binding| self.map.pointed_at_a_move(binding))
                    || (self.changes.is_deleted(path) && went_along())
            }
            _ if old.is_ambient && went_along() => true,
            Form::Export if uses.is_empty() && self.is_still_bound(old) => {
                (old.is_hoisted || !old.member.is_empty())
                    && meaning.iter().filter_map(Binding::item).any(|item| self.map.left_its_file(item))
            }
            Form::Named if self.became_needless(old, added) => true,
            _ if !uses.is_empty() => true,
            _ if old.owner.is_some_and(|(owner, _)| self.map.item(&old.file.item(owner)).is_none()) => {
                went_along()
            }
            _ => {
                meaning.iter().any(|binding| match &binding.target {
                    Target::Module { path: module, .. } => {
                        self.changes.is_deleted(module) && is_redirected(module)
                    }
                    _ => self.map.pointed_at_a_move(binding),
                }) || (self.changes.is_deleted(path) && went_along())
            }
        }
    }

    /// Whether the name now means the same without the import, since its file moved or a new glob
    /// import covers it. The glob is checked on its own.
    fn became_needless(&self, old: &ImportRef, added: &[ImportRef]) -> bool {
        let Some(file) = self.map.path(&old.file.path).and_then(|path| self.after.side.file(&path).ok())
        else {
            return false;
        };
        let now = self.after.resolver(file.language).without_import(&file, &old.name);
        let is_by_a_new_glob =
            now.iter().flat_map(|binding| binding.route.first()).any(|glob| added.contains(glob));
        (file.path != old.file.path || is_by_a_new_glob)
            && !now.is_empty()
            && self.same_targets(&self.before.meaning(old, Depth::Full), &now)
    }

    /// Whether the name meant the same without the import before its file moved.
    fn became_needed(&self, new: &ImportRef) -> bool {
        let earlier = self.map.earlier_path(&new.file.path).filter(|path| *path != new.file.path);
        let Some(file) = earlier.and_then(|path| self.before.side.file(&path).ok()) else { return false };
        let was = self.before.resolver(file.language).without_import(&file, &new.name);
        !was.is_empty() && self.same_targets(&was, &self.after.meaning(new, Depth::Full))
    }

    fn is_still_bound(&self, export: &ImportRef) -> bool {
        let file = self.map.path(&export.file.path).and_then(|path| self.after.side.file(&path).ok());
        file.is_some_and(|file| {
            export.source.is_empty() && file.top_level_names().any(|name| name == export.name)
        })
    }

    fn may_come(&self, new: &ImportRef, uses: &[&Use]) -> bool {
        let path = &new.file.path;
        let (meaning, origin) = (self.after.meaning(new, Depth::Shallow), self.after.origin(new));
        if meaning.iter().chain(&origin).any(|binding| matches!(binding.target, Target::Missing(_)))
            && uses.is_empty()
        {
            return false;
        }
        let givers = || self.map.givers(path).filter_map(|giver| self.before.side.file(giver).ok());
        let came_along =
            || givers().any(|file| file.all_imports().any(|old| self.is_equal_elsewhere(&old, new)));
        let earlier = self.map.earlier_path(path);
        let points_at_a_move = |binding: &Binding| match &binding.target {
            Target::Item(item) => {
                self.map.arrived(item)
                    && self.keeps_its_name(new, item)
                    && if new.form == Form::Export {
                        self.may_be_exported(item, &new.name)
                    } else {
                        origin.is_empty() || self.is_direct(&origin, binding) || self.is_changed(&origin)
                    }
            }
            Target::Module { path: module, .. } => earlier.as_ref().is_some_and(|earlier| {
                self.map.gave_code(earlier, module)
                    || (is_glob(new) && self.had_a_glob_of_its_giver(earlier, module))
                    || self.changes.is_created(module) && self.imported_the_source_of(earlier, module)
            }),
            _ => false,
        };
        match new.form {
            Form::Directive => came_along(),
            Form::Identity => self.changes.is_created(path),
            Form::Declaration | Form::Include => self.may_gain_file(new, &meaning),
            _ if !new.exposure.is_empty() => {
                meaning.iter().any(points_at_a_move) || (self.changes.is_created(path) && came_along())
            }
            _ if new.is_ambient && came_along() => true,
            Form::Named if self.became_needed(new) => true,
            _ if uses.iter().any(|used| self.needs(used, new, &origin)) => true,
            _ => {
                meaning.iter().any(points_at_a_move)
                    || ((self.changes.is_created(path) || new.owner.is_some() && !new.is_local)
                        && came_along())
            }
        }
    }

    /// Whether a use calls for this very import: no sooner than before, and through no new module.
    fn needs(&self, used: &Use, new: &ImportRef, origin: &Meaning) -> bool {
        let old_imports = || used.before.iter().filter_map(|binding| binding.route.first());
        let follows_its_target = used.before.iter().any(|binding| self.map.pointed_at_a_move(binding));
        let is_no_sooner = old_imports().all(|old| {
            new.is_type_only || !(old.is_local || old.is_type_only || (!old.is_certain && new.is_certain))
        });
        let home = self.map.path(&used.user.file.path);
        let is_known_origin = used
            .before
            .iter()
            .flat_map(|binding| &binding.route)
            .any(|old| self.same_targets(&self.before.origin(old), origin))
            || origin.iter().all(|module| module.path().is_none() || module.path() == home.as_ref())
            || used.after.iter().any(|binding| self.is_direct(origin, binding))
            || (follows_its_target && self.is_changed(origin));
        let inherited = self
            .map
            .items
            .after(&used.user)
            .map(|user| self.after.resolver(user.file.language).conditions(user))
            .unwrap_or_default();
        let keeps_its_condition = old_imports().all(|old| {
            old.condition.is_empty() || old.condition == new.condition || inherited.contains(&old.condition)
        });
        keeps_its_condition
            && (origin.is_empty() || ((follows_its_target || is_no_sooner) && is_known_origin))
    }

    /// Whether `origin` holds the target itself, or is a package around it, which loads anyway.
    fn is_direct(&self, origin: &Meaning, binding: &Binding) -> bool {
        let Some(home) = binding.path() else { return false };
        origin.iter().filter_map(Binding::path).any(|module| {
            let is_index = languages::of(module).is_some_and(|language| language.is_index(module));
            module == home || paths::is_under(home, if is_index { paths::folder(module) } else { module })
        })
    }

    /// No move forces a new alias that nothing uses, or a value to be exported as a type.
    fn keeps_its_name(&self, new: &ImportRef, item: &ItemRef) -> bool {
        let was_a_value = |file: &Rc<File>| {
            file.imports
                .iter()
                .any(|old| old.form == Form::Export && old.name == new.name && !old.is_type_only)
        };
        if new.form == Form::Export
            && new.is_type_only
            && item.label != "type"
            && self.before.files.iter().any(was_a_value)
        {
            return false;
        }
        let had_it = |file: &Rc<File>| {
            file.imports
                .iter()
                .any(|old| old.name == new.name && (old.form == new.form || new.name != "default"))
        };
        item.binds
            .iter()
            .any(|name| name.trim_end_matches(['(', ')', '!']).rsplit('.').next() == Some(&new.name))
            || self.before.files.iter().any(had_it)
    }

    /// An export list may follow a move, but no move forces it to publish a private name.
    fn may_be_exported(&self, after: &ItemRef, name: &str) -> bool {
        !after.file.language.is_private(name)
            || self.map.items.before(after).is_some_and(|before| {
                self.before
                    .resolver(before.file.language)
                    .exports(&before.file)
                    .contains(&(name.to_owned(), true))
            })
    }

    fn is_changed(&self, origin: &Meaning) -> bool {
        origin.iter().filter_map(Binding::path).any(|module| self.changes.contains(module))
    }

    /// Whether the file at `importer` imported a module that has become `module`, in whole or part.
    fn imported_the_source_of(&self, importer: &str, module: &TreePath) -> bool {
        let Ok(file) = self.before.side.file(importer) else { return false };
        file.all_imports().flat_map(|old| self.before.meaning(&old, Depth::Shallow)).any(|binding| {
            match &binding.target {
                Target::Module { path, .. } => {
                    self.changes.is_deleted(path)
                        && (self.map.path(path).as_ref() == Some(module) || self.map.gave_code(path, module))
                }
                _ => false,
            }
        })
    }

    fn had_a_glob_of_its_giver(&self, importer: &str, module: &str) -> bool {
        let globs = self
            .before
            .side
            .file(importer)
            .into_iter()
            .flat_map(|file| file.all_imports().filter(is_glob).collect::<Vec<_>>());
        globs
            .flat_map(|old| self.before.meaning(&old, Depth::Shallow))
            .any(|source| source.path().is_some_and(|path| self.map.gave_code(path, module)))
    }

    /// The same import, under the same conditions, in another file.
    fn is_equal_elsewhere(&self, old: &ImportRef, new: &ImportRef) -> bool {
        let same_place = match (old.owner, new.owner) {
            (Some((old_owner, old_position)), Some((new_owner, new_position))) => {
                old_position == new_position
                    && self.same_item(&old.file.item(old_owner), &new.file.item(new_owner))
            }
            (old, new) => old == new,
        };
        (old.form, &old.name, old.is_type_only, &old.condition)
            == (new.form, &new.name, new.is_type_only, &new.condition)
            && same_place
            && (old.form != Form::Directive || old.source == new.source)
            && self.is_same_import(old, new)
    }
}
