//! Accounts for each changed path: its mode, and its content where there is no outline.

use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::checker::Checker;
use super::world::{Spot, World};
use crate::git::{Entry, Mode};
use crate::prover::findings::Side;
use crate::prover::model::{File, Profile, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project;
use crate::prover::project::texts::{Medium, Passage};
use crate::prover::tree::too_large;
use crate::text;

/// Which of CRLF and a bare LF occur.
pub(super) fn line_ends(text: &[u8]) -> (bool, bool) {
    let crlf = text.find_iter("\r\n").count();
    (crlf > 0, text.find_iter("\n").count() > crlf)
}

pub(super) fn line_ends_differ(before: &[u8], after: &[u8]) -> bool {
    let (before, after) = (line_ends(before), line_ends(after));
    before != after && before != (false, false) && after != (false, false)
}

fn describe(mode: Mode) -> &'static str {
    match mode {
        Mode::File => "a plain file (100644)",
        Mode::Executable => "an executable (100755)",
        Mode::Symlink => "a symbolic link",
        Mode::Submodule => "a submodule",
        Mode::Folder => "a folder",
    }
}

impl Checker<'_> {
    pub(super) fn check_files(&self) {
        for (from, old) in &self.changes.before {
            let successor = self.map.files.after(from).and_then(|to| self.changes.after.get_key_value(to));
            let check = || match successor {
                Some((to, new)) => self.check_file_pair((from, *old), (to, *new)),
                None => self.check_deleted(from, *old),
            };
            if self.leaves_residue(check) {
                self.leftovers
                    .borrow_mut()
                    .files
                    .push([Some(from.clone()), successor.map(|(to, _)| to.clone())]);
            }
        }
        let landed = self.changes.created().filter(|(path, _)| {
            self.map.files.before(path).is_some() || self.map.givers(path).next().is_some()
        });
        let landing_folders: BTreeSet<&str> = landed.flat_map(|(path, _)| paths::ancestors(path)).collect();
        for (path, entry) in
            self.changes.after.iter().filter(|(path, _)| self.map.files.before(path).is_none())
        {
            if self.leaves_residue(|| self.check_created(path, *entry, &landing_folders)) {
                self.leftovers.borrow_mut().files.push([None, Some(path.clone())]);
            }
        }
    }

    /// A changed file may have only the faults that changed files had.
    pub(super) fn check_faults(&self) {
        self.compare_faults(self.before.files, self.after.files);
    }

    pub(super) fn compare_faults(&self, before: &[Rc<File>], after: &[Rc<File>]) {
        let faults = |world: &World, file: &Rc<File>| {
            [file.faults.clone(), world.resolver(file.profile).faults(file)].concat()
        };
        let found: Vec<_> = after
            .iter()
            .flat_map(|file| faults(&self.after, file).into_iter().map(move |fault| (file, fault)))
            .collect();
        let earlier = before.iter().filter(|_| !found.is_empty()).flat_map(|file| faults(&self.before, file));
        let mut known = earlier.map(|(_, what)| what).counts();
        for (file, (offset, what)) in found {
            match known.get_mut(&what).filter(|count| **count > 0) {
                Some(count) => *count -= 1,
                None if what.is_checked_by_a_build() => {
                    self.doubt_until_built(self.after.at(file, offset), format!("the file now has {what}"))
                }
                None => self.refuse(self.after.at(file, offset), format!("the file now has {what}")),
            }
        }
    }

    /// The manifests of the changed files must be readable, and no worse than they were.
    pub(super) fn check_manifests(&self) {
        for world in [&self.before, &self.after] {
            world.files.iter().for_each(|file| self.check_manifest_of(world, &file.path, file.profile));
        }
        let files = self.before.files.iter().chain(self.after.files);
        // A manifest can move with no source file, and so change how untouched ones are built. So can any
        // file, where a folder is built as a whole.
        let has_a_manifest = self.changes.paths().any(|path| project::is_manifest(path));
        let others = self.after.side.store.profiles.iter().copied();
        let others = others.filter(|profile| has_a_manifest || profile.unit == Unit::Folder);
        for profile in files.map(|file| file.profile).chain(others).unique_by(|profile| profile.family) {
            let found = self.after.resolver(profile).project_faults();
            let known =
                if found.is_empty() { Vec::new() } else { self.before.resolver(profile).project_faults() };
            let known = known
                .into_iter()
                .map(|(path, what)| (self.map.path(&path).unwrap_or(path), what))
                .collect_vec();
            for (manifest, what) in found.iter().filter(|fault| !known.contains(fault)) {
                self.refuse(Spot::file(Side::After, manifest), format!("the project now has {what}"));
            }
        }
    }

    pub(super) fn check_manifest_of(&self, world: &World, path: &str, profile: &Profile) {
        if let Some((manifest, why)) = world.resolver(profile).module(path).unreadable_manifest {
            let side = if self.after.side.has_file(&manifest) { Side::After } else { Side::Before };
            self.doubt(Spot::file(side, &manifest), format!("this manifest cannot be read: {why}"));
        }
    }

    fn check_file_pair(&self, (from, old): (&TreePath, Entry), (to, new): (&TreePath, Entry)) {
        let spot = || Spot::file(Side::After, to);
        if old.mode != new.mode {
            return self.refuse(
                spot(),
                format!("its mode changed from {} to {}", describe(old.mode), describe(new.mode)),
            );
        }
        let family = |path: &str| self.profile(path).map(|profile| profile.family);
        match new.mode {
            Mode::Submodule if old.id != new.id => {
                self.refuse(spot(), "the submodule points at another commit")
            }
            Mode::Submodule => self.check_submodule_is_declared(to),
            Mode::Symlink => self.check_link(from, to),
            _ if family(from) != family(to) => {
                self.refuse(
                    spot(),
                    format!("it was {from}, and under this name it is read as another language"),
                );
            }
            _ if family(to).is_some() => self.check_line_ends(from, to),
            _ if old.id != new.id => self.check_text(from, to),
            _ => {}
        }
        if from != to
            && (paths::extension(from) != paths::extension(to) || paths::name(from).starts_with('.'))
        {
            self.note(format!("{from} is now {to}; tools that go by name or place may treat it differently"));
        }
    }

    fn has_outline(&self, world: &World, path: &str) -> bool {
        world.side.file(path).inspect_err(|why| self.doubt(Spot::file(world.which, path), why)).is_ok()
    }

    fn check_line_ends(&self, from: &str, to: &str) {
        if self.has_outline(&self.before, from)
            && self.has_outline(&self.after, to)
            && let (Ok(before), Ok(after)) = (self.before.side.file(from), self.after.side.file(to))
            && line_ends_differ(&before.source, &after.source)
        {
            self.refuse(Spot::file(Side::After, to), "its line ends changed");
        }
    }

    fn check_submodule_is_declared(&self, path: &str) {
        let declarations = self.after.side.bytes(".gitmodules").unwrap_or_default();
        let mut settings = declarations.lines().filter_map(|line| line.split_once_str("="));
        if !settings.any(|(key, value)| key.trim() == b"path" && value.trim() == path.as_bytes()) {
            self.refuse(
                Spot::file(Side::After, path),
                "the submodule moved, and .gitmodules does not name its new path",
            );
        }
    }

    /// A link must lead to what it led to, wherever either has moved.
    pub(super) fn check_link(&self, from: &str, to: &str) {
        let target = |world: &World, path: &str| world.side.bytes(path).unwrap_or_default();
        let (old, new) = (target(&self.before, from), target(&self.after, to));
        let follow = |path: &str, target: &[u8]| {
            paths::follow(
                paths::folder(path),
                target.to_str().ok().filter(|target| !target.starts_with('/'))?,
            )
        };
        let holds = match (follow(from, &old), follow(to, &new)) {
            (Some(before), Some(after)) => {
                let expected = self.destination(&before).filter(|now| *now != before);
                let is_forced = old == new || from != to || expected.is_some();
                let is_lost = expected.is_none() && self.changes.is_deleted(&before);
                is_forced && !is_lost && after == expected.unwrap_or(before)
            }
            _ => old == new && (old.starts_with(b"/") || paths::folder(from) == paths::folder(to)),
        };
        if !holds {
            self.refuse(Spot::line(Side::After, to, 1, &new), "the link no longer leads to what it led to");
        } else if old != new {
            self.record_forced_edit(Spot::line(Side::After, to, 1, &new));
        }
    }

    /// A file in no known language may only be repathed.
    fn check_text(&self, from: &str, to: &str) {
        let (Some(before), Some(after)) = (self.before.side.bytes(from), self.after.side.bytes(to)) else {
            return self.doubt(Spot::file(Side::After, to), too_large());
        };
        if text::is_binary(&before) || text::is_binary(&after) {
            return self.refuse(Spot::file(Side::After, to), "a binary file changed");
        }
        if before.contains(&0) || after.contains(&0) {
            return self.refuse_edit(Spot::file(Side::After, to), "the text changed, and it has a NUL byte");
        }
        if line_ends_differ(&before, &after) {
            return self.refuse(Spot::file(Side::After, to), "its line ends changed");
        }
        let medium = Medium::of(from, &before);
        let (was, is) = (Passage::whole(from, &before, medium), Passage::whole(to, &after, medium));
        let (old, new): (Vec<Passage>, Vec<Passage>) = (was.lines().collect(), is.lines().collect());
        let unexplained =
            (0..old.len().max(new.len())).find(|index| match (old.get(*index), new.get(*index)) {
                (Some(old), Some(new)) => !self.is_respelled(old, new),
                _ => true,
            });
        if let Some(index) =
            unexplained.filter(|_| !self.is_relisted(&was, &is) && !self.is_reregistered(&was, &is))
        {
            let spot = match new.get(index) {
                Some(line) => Spot::line(Side::After, to, index + 1, line.text()),
                None => Spot::line(Side::Before, from, index + 1, old.get(index).map_or(&[], Passage::text)),
            };
            self.refuse_edit(
                spot,
                "the text changed, and in this kind of file only the paths of what moved may",
            );
        }
    }

    fn is_source(&self, world: &World, path: &str, entry: Entry) -> bool {
        let is_source = entry.is_regular() && self.profile(path).is_some();
        if !is_source {
            let what = if world.which == Side::Before {
                "it was deleted, and no file has"
            } else {
                "it is new, and no deleted file had"
            };
            self.refuse_edit(Spot::file(world.which, path), format!("{what} its content"));
        }
        is_source && self.has_outline(world, path)
    }

    fn is_blank_index(&self, world: &World, path: &str) -> bool {
        let file = world.side.file(path);
        file.is_ok_and(|file| {
            file.profile.is_index(path)
                && file.imports.is_empty()
                && !file.items.iter().any(|item| item.role.is_code())
        })
    }

    fn check_deleted(&self, path: &str, entry: Entry) {
        if !self.is_source(&self.before, path, entry) {
            return;
        }
        let folder_has_code = self.after.side.folder(paths::folder(path)).is_some_and(|tree| {
            tree.entries().any(|(name, entry)| entry.mode == Mode::Folder || self.profile(name).is_some())
        });
        let folder_gave_code =
            || self.changes.deleted_under(paths::folder(path)).any(|other| **other != *path);
        if self.map.receivers(path).next().is_some()
            || self.extractions.is_home(Side::Before, path)
            || (self.profile(path).is_some_and(|profile| profile.is_index(path))
                && !folder_has_code
                && folder_gave_code())
        {
            self.record_forced_edit(Spot::file(Side::Before, path).saying("the file is deleted"));
        } else {
            self.refuse_edit(Spot::file(Side::Before, path), "it was deleted, but no move emptied it");
        }
    }

    fn check_created(&self, path: &str, entry: Entry, landing_folders: &BTreeSet<&str>) {
        if !self.is_source(&self.after, path, entry) {
            return;
        }
        let spot = || Spot::file(Side::After, path);
        let mut giver_modes =
            self.map.givers(path).filter_map(|giver| self.changes.before.get(giver)).map(|giver| giver.mode);
        if entry.mode != Mode::File && !giver_modes.any(|mode| mode == entry.mode) {
            self.refuse(spot(), "it is executable, and no file that gave it code was");
        }
        // An index needs no code of its own, and its imports are checked one by one.
        let parent = paths::folder(paths::folder(path));
        let is_empty_package = !parent.is_empty()
            && landing_folders.contains(parent)
            && self.is_blank_index(&self.after, path)
            && self.before.side.folder(paths::folder(path)).is_none();
        let is_explained = is_empty_package
            || self.holds_only_prototypes(path)
            || self.extractions.is_home(Side::After, path)
            || self.map.givers(path).next().is_some()
            || self.after.side.file(path).is_ok_and(|file| {
                file.profile.is_index(path) && landing_folders.contains(paths::folder(path))
            });
        if is_explained {
            self.record_forced_edit(spot().saying("the file is new"))
        } else {
            self.refuse_edit(spot(), "it is new, and no code moved into it")
        }
    }
}
