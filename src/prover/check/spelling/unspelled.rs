//! Files that are found by their name or place, although nothing spells it.

use bstr::ByteSlice;

use super::super::checker::Checker;
use super::super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::Activity;
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::{
    Medium, asks_for_the_scripts_folder, bundle_of, is_a_default_of_its_folder, is_found_by_name,
    is_numbered, mocks_a_package, mocks_of, published_name, snapshots_of,
};
use crate::text;

impl Checker<'_> {
    pub(super) fn check_unspelled_places(&self) {
        let mut unspelled = Vec::new();
        for (from, to) in self.map.renames().filter(|(from, _)| Medium::of(from, b"") != Medium::Prose) {
            let spot = || Spot::file(Side::After, to);
            let is_renamed = paths::name(from) != paths::name(to);
            let is_spelled = self.spelling.followed.borrow().contains(&**from);
            if is_found_by_name(from) || is_found_by_name(to) {
                if is_renamed {
                    self.doubt(
                        spot(),
                        format!("it was {from}, and a tool may look for one of the two names"),
                    );
                } else if let Some(other) = self.parted_from(from, to) {
                    self.doubt(
                        spot(),
                        format!("it applies to its folder, and does so to {other} on one side only"),
                    );
                }
            } else if is_numbered(from) && !is_spelled && (is_renamed || self.leaves_its_series(from)) {
                self.doubt(
                    spot(),
                    format!("it was {from}, and a file with a number is run and recorded by its name"),
                );
            } else if self.becomes_a_package(from, to) {
                self.doubt(spot(), format!("it was {from}, which could be run, as a package's index cannot"));
            } else if is_spelled {
            } else if self.leaves_its_convention(from, to) {
                self.doubt(
                    spot(),
                    format!("it was {from}, and a tool or framework looks for one of the two places"),
                );
            } else if self.unimported().iter().any(|(other, _)| other == from) {
                unspelled.push(from.to_string());
            }
        }
        if !unspelled.is_empty() {
            let files = text::some_of(unspelled);
            self.note(format!(
                "nothing imports or spells {files}; it is assumed that no path to that is computed"
            ));
        }
        self.check_readers_of_sources();
        self.check_versions();
    }

    fn becomes_a_package(&self, from: &str, to: &str) -> bool {
        self.after.side.file(to).is_ok_and(|file| {
            file.profile.has_dotted_names
                && file.profile.is_index(to)
                && !file.profile.is_index(from)
                && file.items.iter().any(|item| item.activity == Activity::Starts)
        })
    }

    /// A build tool may read a package's version from the text of its index.
    fn check_versions(&self) {
        const VERSION: &str = "__version__";
        for old in
            self.before.files.iter().filter(|old| old.profile.is_index(&old.path) && old.binds(VERSION))
        {
            let has_left = old.items_named(VERSION).any(|id| self.map.left_its_file(&old.item(id)));
            if let Some(new) = self.later_file(old).filter(|new| has_left && !new.binds(VERSION)) {
                self.doubt(
                    Spot::file(Side::After, &new.path),
                    format!("a tool may ask it for `{VERSION}`, which it has lost"),
                );
            }
        }
    }

    /// Any code may ask for the folder of the script that was started, so no script may then change folder.
    pub(super) fn check_folders_of_scripts(&self, path: &TreePath, source: &[u8]) {
        let Some(profile) = self.profile(path).filter(|_| asks_for_the_scripts_folder(source)) else {
            return;
        };
        let may_be_started = |from: &TreePath| {
            self.unimported().iter().any(|(other, _)| other == from)
                || self
                    .before
                    .side
                    .bytes(from)
                    .is_some_and(|text| text.starts_with(b"#!") || text.contains_str("__main__"))
        };
        let has_moved = |(from, to): &(&TreePath, &TreePath)| {
            paths::folder(from) != paths::folder(to)
                && self.profile(from).is_some_and(|own| own.family == profile.family)
                && (*to == path || may_be_started(from))
        };
        if let Some((from, to)) =
            self.map.renames().chain(self.flows().filter(|(_, to)| *to == path)).find(has_moved)
        {
            let reason =
                format!("it takes the folder of the running script, and code of {from} is now in {to}");
            self.doubt(Spot::file(Side::After, path), reason);
        }
    }

    fn leaves_its_convention(&self, from: &str, to: &str) -> bool {
        let is_source = self.profile(from).is_some();
        let source = self.before.side.bytes(from).unwrap_or_default();
        let is_with_its_folder = self.destination(paths::folder(from)).is_some_and(|folder| {
            let is_an_index = self.profile(to).is_some_and(|profile| profile.is_index(to));
            paths::join(&folder, paths::name(from)) == to
                || (is_an_index && paths::join(&folder, paths::stem(from)) == paths::folder(to))
        });
        // A folder that is split has no one place afterwards.
        let is_with_its_neighbours = paths::name(from) == paths::name(to)
            && self.parted_from(from, to).is_none()
            && self.after.side.folder(paths::folder(from)).is_none();
        let leaves_its_bundle = || {
            let Some((bundle, language)) = bundle_of(from).filter(|(it, _)| self.before.side.has_file(it))
            else {
                return false;
            };
            bundle_of(to) != self.destination(&bundle).map(|now| (now, language))
        };
        let is_the_same_mock =
            || mocks_a_package(self.after.side, to) && paths::stem(from) == paths::stem(to);
        published_name(from, is_source) != published_name(to, is_source)
            || leaves_its_bundle()
            || (mocks_a_package(self.before.side, from) && !is_the_same_mock())
            || (is_a_default_of_its_folder(from, &source) && !is_with_its_folder && !is_with_its_neighbours)
    }

    /// What goes by the name of a source does not follow the code that leaves it.
    fn check_readers_of_sources(&self) {
        for old in self.before.files {
            let spot = || Spot::file(Side::Before, &old.path);
            let left = old.all_items().filter(|item| item.role.is_code() && self.map.left_its_file(item));
            let left: Vec<_> = left.collect();
            let mocks = mocks_of(self.before.side, &old.path);
            let own =
                self.map.path(&old.path).map(|path| mocks_of(self.after.side, &path)).unwrap_or_default();
            let is_parted = |path: &&String| {
                !left.is_empty() || !self.destination(path).is_some_and(|now| own.contains(&now))
            };
            if let Some(mock) = mocks.iter().find(is_parted) {
                self.doubt(
                    spot(),
                    format!("tests put {mock} in its place, and that no longer replaces the same code"),
                );
            }
            let snapshots = snapshots_of(self.before.side, &old.path);
            let own =
                self.map.path(&old.path).map(|path| snapshots_of(self.after.side, &path)).unwrap_or_default();
            let takes_one =
                left.iter().any(|item| item.bytes().to_ascii_lowercase().contains_str("snapshot"));
            let is_parted =
                |path: &&String| takes_one || !self.destination(path).is_some_and(|now| own.contains(&now));
            if let Some(snapshot) = snapshots.iter().find(is_parted) {
                self.doubt(spot(), format!("its tests found {snapshot} by its name, and no longer do"));
            }
        }
    }

    /// A source file that is under the folder of `from`, or under that of `to`, and not the other.
    fn parted_from(&self, from: &str, to: &str) -> Option<&str> {
        let (old, new) = (paths::folder(from), paths::folder(to));
        if self.destination(old).as_deref() == Some(new) && !self.is_a_folder(new) {
            return None;
        }
        let sources = self
            .before
            .side
            .listing()?
            .iter()
            .map(|(path, _)| path)
            .filter(|path| self.profile(path).is_some());
        let mut pairs = sources.filter_map(|path| Some((path, self.map.path(path)?)));
        pairs.find(|(was, is)| paths::is_under(was, old) != paths::is_under(is, new)).map(|(was, _)| &**was)
    }

    fn leaves_its_series(&self, from: &str) -> bool {
        let folder = paths::folder(from);
        self.destination(folder).as_deref() == Some(folder)
            && self.after.side.files_in(folder, paths::extension(from)).iter().any(|other| is_numbered(other))
    }
}
