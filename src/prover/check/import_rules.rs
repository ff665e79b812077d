//! When a move forces an import to come or to go.

use std::rc::Rc;

use super::checker::Checker;
use super::names::Use;
use super::world::World;
use crate::prover::model::{
    Binding, File, Form, ImportRef, ItemRef, Kind, Meaning, Name, Reference, Resolution,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::words::words;

fn is_glob(import: &ImportRef) -> bool {
    import.form == Form::Glob || import.relays_everything()
}

/// The items of its file that have its name anywhere.
fn spellers_of(import: &ImportRef) -> impl Iterator<Item = ItemRef> {
    import.file.all_items().filter(|item| {
        let texts = item.tokens.iter().map(|token| item.file.text(token.span()));
        texts.flat_map(words).any(|word| word == import.name.as_bytes())
    })
}

/// Whether an import passes on all that a module provides, which is some names, and `holds` for the definition of each.
fn relays_only(world: &World, import: &ImportRef, holds: impl Fn(&ItemRef, &str) -> bool) -> bool {
    let provides_only = |module: &Binding| {
        let Some(file) = module.path().and_then(|path| world.side.file(path).ok()) else { return false };
        let resolver = world.resolver(file.profile);
        let holds_for = |name: &Name| {
            let meaning = resolver.binding(&file, None, name);
            !meaning.is_empty()
                && meaning.iter().all(|it| it.item().is_some_and(|item| holds(item, &name.word)))
        };
        let exports = resolver.exports(&file);
        !exports.is_empty() && exports.iter().all(|export| holds_for(&export.name))
    };
    import.relays_everything()
        && matches!(world.meaning(import).as_slice(), [module] if provides_only(module))
}

impl Checker<'_> {
    /// `added` are the new imports of the same file.
    pub(super) fn may_go(&self, old: &ImportRef, uses: &[&Use], added: &[ImportRef]) -> bool {
        let path = &old.file.path;
        let meaning = self.before.meaning(old);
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
            added.iter().any(|new| self.after.meaning(new).iter().any(leads_there))
        };
        match old.form {
            Form::Directive if old.is_ambient && !self.changes.is_deleted(path) => false,
            Form::Directive => self.map.receivers(path).next().is_some(),
            Form::Identity => self.changes.is_deleted(path),
            Form::Declaration | Form::Include => self.may_lose_file(old, &meaning),
            _ if relays_only(&self.before, old, |item, _| self.map.moved(item)) => true,
            _ if old.exposure.is_some() => {
                meaning.iter().any(|binding| self.map.pointed_at_a_move(binding))
                    || (self.changes.is_deleted(path) && went_along())
            }
            _ if old.is_ambient && went_along() => true,
            _ if uses.is_empty() && self.serves_a_relayed_export(old) && went_along() => true,
            Form::Export if self.exports_dead_code(old, &meaning) => true,
            Form::Export if uses.is_empty() && self.is_still_bound(old) => {
                (old.is_hoisted || !old.member.is_empty())
                    && meaning.iter().filter_map(Binding::item).any(|item| self.map.left_its_file(item))
            }
            Form::Named if self.became_needless(old, added) => true,
            _ if !uses.is_empty() => true,
            Form::Named if self.before.origin(old).is_empty() && self.only_moved_code_spells(old) => true,
            _ if old.owner.is_some_and(|(owner, _)| self.map.item(&old.file.item(owner)).is_none()) => {
                went_along()
            }
            _ => {
                meaning.iter().any(|binding| match &binding.target {
                    Resolution::Module { path: module, .. } => {
                        self.changes.is_deleted(module) && is_redirected(module)
                    }
                    _ => self.map.pointed_at_a_move(binding),
                }) || (self.changes.is_deleted(path) && went_along())
            }
        }
    }

    /// Whether an import whose statement a move breaks up now skips a module that only passed its name on.
    pub(super) fn bypasses_a_relay(&self, old: &ImportRef, new: &ImportRef) -> bool {
        let binds = |import: &ImportRef| matches!(import.form, Form::Named | Form::Module);
        if !(binds(old) && binds(new))
            || (&old.name, old.is_type_only, &old.conditions)
                != (&new.name, new.is_type_only, &new.conditions)
            || self.map.path(&old.file.path).as_ref() != Some(&new.file.path)
        {
            return false;
        }
        let (meaning, origin) = (self.before.meaning(old), self.after.origin(new));
        let mut exports =
            meaning.iter().flat_map(|binding| &binding.route).filter(|hop| hop.form == Form::Export);
        let is_the_origin = |hop: &ImportRef| {
            origin.iter().any(|module| module.path() == self.map.path(&hop.file.path).as_ref())
        };
        let is_displaced = |other: ImportRef| {
            other.span == old.span
                && self.before.meaning(&other).iter().any(|binding| self.map.pointed_at_a_move(binding))
        };
        exports.any(is_the_origin)
            && old.file.all_imports().any(is_displaced)
            && self.import_difference(old, new).is_none()
    }

    /// Whether it is, or is there for, an export that its file now passes on from one that took its code.
    fn serves_a_relayed_export(&self, old: &ImportRef) -> bool {
        let Ok(now) = self.after.side.file(&old.file.path) else { return false };
        let is_served = |export: &ImportRef| match export.source.is_empty() {
            true => export.member == old.name,
            false => export.source == old.source,
        };
        let is_relayed = |export: ImportRef| {
            let meaning = self.after.resolver(now.profile).binding(&now, None, &Name::any(&export.name));
            let mut hops = meaning.iter().flat_map(|binding| &binding.route);
            hops.any(|hop| self.map.gave_code(&now.path, &hop.file.path))
                && self.same_targets(&self.before.meaning(&export), &meaning)
        };
        if old.form == Form::Export {
            return is_relayed(old.clone());
        }
        old.file
            .all_imports()
            .filter(|export| export.form == Form::Export && is_served(export))
            .any(is_relayed)
    }

    /// As in a doc comment or a derive. Whatever stays is resolved without the import, like any code.
    fn only_moved_code_spells(&self, old: &ImportRef) -> bool {
        let mut users = spellers_of(old).peekable();
        old.name != "_" && users.peek().is_some() && users.all(|item| self.map.left_its_file(&item))
    }

    /// Whether the name now means the same without the import, since its file moved or a new glob
    /// import covers it. The glob is checked on its own.
    fn became_needless(&self, old: &ImportRef, added: &[ImportRef]) -> bool {
        let Some(file) = self.map.path(&old.file.path).and_then(|path| self.after.side.file(&path).ok())
        else {
            return false;
        };
        let now = self.after.resolver(file.profile).without_import(&file, &old.name);
        let is_by_a_new_glob =
            now.iter().flat_map(|binding| binding.route.first()).any(|glob| added.contains(glob));
        (file.path != old.file.path || is_by_a_new_glob)
            && !now.is_empty()
            && self.same_targets(&self.before.meaning(old), &now)
    }

    /// Whether the name meant the same without the import before its file moved.
    fn became_needed(&self, new: &ImportRef) -> bool {
        let earlier = self.map.earlier_path(&new.file.path).filter(|path| *path != new.file.path);
        let Some(file) = earlier.and_then(|path| self.before.side.file(&path).ok()) else { return false };
        let was = self.before.resolver(file.profile).without_import(&file, &new.name);
        !was.is_empty() && self.same_targets(&was, &self.after.meaning(new))
    }

    fn is_still_bound(&self, export: &ImportRef) -> bool {
        let file = self.map.path(&export.file.path).and_then(|path| self.after.side.file(&path).ok());
        file.is_some_and(|file| export.source.is_empty() && file.has_top_level_name(&export.name))
    }

    pub(super) fn may_come(&self, new: &ImportRef, uses: &[&Use]) -> bool {
        let path = &new.file.path;
        let (meaning, origin) = (self.after.meaning(new), self.after.origin(new));
        let givers = || self.map.givers(path).filter_map(|giver| self.before.side.file(giver).ok());
        let came_along =
            || givers().any(|file| file.all_imports().any(|old| self.is_equal_elsewhere(&old, new)));
        if meaning.iter().chain(&origin).any(|binding| matches!(binding.target, Resolution::Missing(_)))
            && uses.is_empty()
        {
            // It is missing only from the builds that leave it out, or the giver did not compile.
            return !new.conditions.is_empty() && self.changes.is_created(path) && came_along();
        }
        let earlier = self.map.earlier_path(path).or_else(|| self.file_that_became_the_folder_of(path));
        let points_at_a_move = |binding: &Binding| match &binding.target {
            Resolution::Definition(item) => {
                self.map.arrived(item)
                    && self.keeps_its_name(new, item)
                    && if new.form == Form::Export {
                        self.may_be_exported(item, &new.name)
                    } else {
                        origin.is_empty() || self.is_direct(&origin, binding) || self.is_changed(&origin)
                    }
            }
            Resolution::Module { path: module, .. } => earlier.as_ref().is_some_and(|earlier| {
                self.map.gave_code(earlier, module)
                    || (uses.is_empty() && !is_glob(new) && self.took_moved_code_from(earlier, module, new))
                    || (is_glob(new) && self.had_a_glob_of_its_giver(earlier, module))
                    || self.changes.is_created(module) && self.imported_the_source_of(earlier, module)
            }),
            _ => false,
        };
        match new.form {
            Form::Directive => came_along(),
            Form::Identity => self.changes.is_created(path),
            Form::Declaration | Form::Include => self.may_gain_file(new, &meaning),
            _ if relays_only(&self.after, new, |item, name| {
                self.map.arrived(item) && self.may_be_exported(item, name)
            }) =>
            {
                true
            }
            _ if new.exposure.is_some() => {
                meaning.iter().any(points_at_a_move) || (self.changes.is_created(path) && came_along())
            }
            _ if new.is_ambient && came_along() => true,
            Form::Named if self.became_needed(new) => true,
            Form::Named if uses.is_empty() && origin.is_empty() && self.only_arrived_code_spells(new) => true,
            _ if uses.iter().any(|used| self.needs(used, new, &origin)) => true,
            _ => {
                meaning.iter().any(points_at_a_move)
                    || ((self.changes.is_created(path) || new.owner.is_some() && !new.is_local)
                        && came_along())
            }
        }
    }

    /// A new index file has the module name of the file that its folder replaces, if all code counts as leaving that.
    pub(super) fn file_that_became_the_folder_of(&self, index: &str) -> Option<TreePath> {
        let former = format!("{}.{}", paths::folder(index), paths::extension(index));
        let is_new =
            self.changes.is_created(index) && self.profile(index).is_some_and(|it| it.is_index(index));
        let former = TreePath::from(former);
        (is_new && self.changes.is_deleted(&former) && self.map.files.after(&former).is_none())
            .then_some(former)
    }

    /// As in a doc comment, whose link leads where it led only with the import.
    fn only_arrived_code_spells(&self, new: &ImportRef) -> bool {
        let meant_the_same = |item: ItemRef| {
            let Some(old) = self.map.items.before(&item).filter(|_| self.map.arrived(&item)) else {
                return false;
            };
            let name =
                Reference { path: vec![new.name.clone()], offset: old.span.start, ..Reference::default() };
            let was = self.before.resolver(old.file.profile).reference(old, &name);
            !was.is_empty() && self.same_targets(&was, &self.after.meaning(new))
        };
        let mut users = spellers_of(new).peekable();
        users.peek().is_some() && users.all(meant_the_same)
    }

    /// Whether a use calls for this very import: no sooner than before, and through no new module.
    pub(super) fn needs(&self, used: &Use, new: &ImportRef, origin: &Meaning) -> bool {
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
            .map(|user| self.after.resolver(user.file.profile).conditions(user))
            .unwrap_or_default();
        let keeps_its_condition = old_imports().all(|old| {
            old.conditions == new.conditions
                || old.conditions.iter().all(|condition| inherited.contains(condition))
        });
        keeps_its_condition
            && (origin.is_empty() || ((follows_its_target || is_no_sooner) && is_known_origin))
    }

    /// Whether `origin` holds the target itself, or is a package around it, which loads anyway.
    fn is_direct(&self, origin: &Meaning, binding: &Binding) -> bool {
        let Some(home) = binding.path() else { return false };
        origin.iter().filter_map(Binding::path).any(|module| {
            let is_index = self.profile(module).is_some_and(|profile| profile.is_index(module));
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
            && item.kind != Kind::Type
            && self.before.files.iter().any(was_a_value)
        {
            return false;
        }
        let had_it = |file: &Rc<File>| {
            file.imports.iter().any(|old| old.name == new.name && (old.form == new.form || !new.is_anonymous))
        };
        let is_all_of_a_new_file =
            new.is_anonymous && new.form == Form::Export && self.changes.is_created(&new.file.path);
        is_all_of_a_new_file
            || item.binds.iter().any(|name| name.word == new.name)
            || self.before.files.iter().any(had_it)
    }

    /// An export list may follow a move, but no move forces it to publish a private name.
    fn may_be_exported(&self, after: &ItemRef, name: &str) -> bool {
        !after.file.profile.is_private(name)
            || self.map.items.before(after).is_some_and(|before| {
                self.before
                    .resolver(before.file.profile)
                    .exports(&before.file)
                    .iter()
                    .any(|export| export.name.word == name && export.is_taken_by_globs)
            })
    }

    fn is_changed(&self, origin: &Meaning) -> bool {
        origin.iter().filter_map(Binding::path).any(|module| self.changes.contains(module))
    }

    /// Whether the file at `importer` imported a module that has become `module`, in whole or part.
    fn imported_the_source_of(&self, importer: &str, module: &TreePath) -> bool {
        let Ok(file) = self.before.side.file(importer) else { return false };
        file.all_imports().flat_map(|old| self.before.meaning(&old)).any(|binding| match &binding.target {
            Resolution::Module { path, .. } => {
                self.changes.is_deleted(path)
                    && (self.map.path(path).as_ref() == Some(module) || self.map.gave_code(path, module))
            }
            _ => false,
        })
    }

    /// Such a file may go on loading the module, for what that does at start-up, if it did so as it loaded.
    fn took_moved_code_from(&self, importer: &str, module: &TreePath, new: &ImportRef) -> bool {
        let took_some = |old: ImportRef| {
            [&old, new].iter().all(|import| import.owner.is_none() && !import.is_type_only)
                && old.conditions == new.conditions
                && self.before.origin(&old).iter().any(|origin| origin.path() == Some(module))
                && self.before.meaning(&old).iter().any(|binding| self.map.pointed_at_a_move(binding))
        };
        self.before.side.file(importer).is_ok_and(|file| file.all_imports().any(took_some))
    }

    fn had_a_glob_of_its_giver(&self, importer: &str, module: &str) -> bool {
        let globs = self
            .before
            .side
            .file(importer)
            .into_iter()
            .flat_map(|file| file.all_imports().filter(is_glob).collect::<Vec<_>>());
        globs
            .flat_map(|old| self.before.meaning(&old))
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
        (old.form, &old.name, old.is_type_only, &old.conditions)
            == (new.form, &new.name, new.is_type_only, &new.conditions)
            && same_place
            && (old.form != Form::Directive || old.source == new.source)
            && self.is_same_import(old, new)
    }
}
