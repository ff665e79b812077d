//! Files that are found by their name or place, although nothing spells it.

use super::super::checker::Checker;
use super::super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::paths;
use crate::prover::project::texts::{Medium, is_found_by_name, is_numbered};

impl Checker<'_> {
    pub(super) fn check_unspelled_places(&self) {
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
