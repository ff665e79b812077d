//! The state of one check of renames. Each other file adds the methods for one question.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::prover::check::checker::Checker;
use crate::prover::check::hypothesis::Thoroughness;
use crate::prover::check::world::{Spot, World};
use crate::prover::findings::{Location, Refactoring, Side};
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{Family, File, ItemRef};
use crate::prover::resolve::{Audience, Declaration, Occurrence, Region, Renaming, Sort};

/// Before and after.
pub type Both<T> = [T; 2];
/// The old name and the new.
pub type Change = Both<String>;

pub const SIDES: Both<Side> = [Side::Before, Side::After];

pub fn on<T>(side: Side, [before, after]: &Both<T>) -> &T {
    if side == Side::Before { before } else { after }
}

pub fn change_at(occurrences: &Both<Occurrence>) -> Change {
    occurrences.each_ref().map(|occurrence| occurrence.word().into_owned())
}

/// A declaration whose name changes.
pub struct Renamed {
    pub change: Change,
    pub sides: Both<Declaration>,
    pub audiences: Both<Audience>,
    pub uses: Cell<usize>,
}

impl Renamed {
    pub fn sort(&self) -> Sort {
        self.sides[0].sort
    }

    pub fn family(&self) -> Family {
        self.sides[0].at.file.profile.family
    }

    /// Whether only its own tokens can name it.
    pub fn is_enclosed(&self) -> bool {
        self.audiences.iter().all(|audience| audience.region == Region::Nowhere)
    }

    /// Either name may be missed or captured wherever the other can be seen.
    pub fn reaches(&self, path: &str) -> bool {
        self.audiences.iter().any(|audience| audience.region.contains(path))
    }

    /// "function `total` was renamed to `amount`".
    pub fn fate(&self) -> String {
        match self.change[1].as_str() {
            "" => format!("{} was removed", self.describe(Side::Before)),
            new => format!("{} was renamed to `{new}`", self.describe(Side::Before)),
        }
    }

    /// "function `total`".
    pub fn describe(&self, side: Side) -> String {
        format!("{} `{}`", self.sides[0].kind, on(side, &self.change))
    }
}

pub struct Renamer<'r, 'a> {
    pub checker: &'r Checker<'a>,
    languages: BTreeMap<Family, Both<Box<dyn Renaming + 'r>>>,
    pub thoroughness: Thoroughness,
    pub renamed: Vec<Renamed>,
    /// The items that are renamed to nothing.
    pub removed: Vec<ItemRef>,
    /// Those whose uses of them are accounted for.
    pub excused: Vec<ItemRef>,
    /// Indices into `renamed`: by the change, and, for those that are not enclosed, by the name on each side.
    by_change: FxHashMap<Change, Vec<usize>>,
    by_word: Both<FxHashMap<String, Vec<usize>>>,
    /// Uses that changed, and that only perhaps mean what was renamed, with the index of that.
    pub unsettled: RefCell<Vec<(Both<Occurrence>, usize)>>,
    /// For a change of members, one place that has the old name and one that had the new, which are no part of it.
    pub strays: Both<RefCell<FxHashMap<Change, Location>>>,
    /// Each with the index of its first residue.
    spoiled: RefCell<BTreeMap<Change, usize>>,
}

impl<'r, 'a> Renamer<'r, 'a> {
    pub fn new(
        checker: &'r Checker<'a>,
        languages: BTreeMap<Family, Both<Box<dyn Renaming + 'r>>>,
        thoroughness: Thoroughness,
    ) -> Self {
        let (renamed, removed, by_change, by_word, unsettled, strays, spoiled) = Default::default();
        Self {
            checker,
            languages,
            thoroughness,
            renamed,
            removed,
            excused: Vec::new(),
            by_change,
            by_word,
            unsettled,
            strays,
            spoiled,
        }
    }

    /// `None` for a family in which nothing changed.
    pub fn language(&self, file: &File) -> Option<&Both<Box<dyn Renaming + 'r>>> {
        self.languages.get(&file.profile.family)
    }

    pub fn judges_every_name(&self, file: &File) -> bool {
        self.language(file).is_some_and(|[language, _]| language.judges_every_name())
    }

    pub fn world(&self, side: Side) -> &World<'a> {
        if side == Side::Before { &self.checker.before } else { &self.checker.after }
    }

    pub fn add(&mut self, renamed: Renamed) {
        let index = self.renamed.len();
        self.by_change.entry(renamed.change.clone()).or_default().push(index);
        let is_sought = |word: &String| !renamed.is_enclosed() && !word.is_empty();
        for (by_word, word) in
            self.by_word.iter_mut().zip(&renamed.change).filter(|(_, word)| is_sought(word))
        {
            by_word.entry(word.clone()).or_default().push(index);
        }
        self.renamed.push(renamed);
    }

    fn at_indices<'s>(
        &'s self,
        indices: Option<&'s Vec<usize>>,
    ) -> impl Iterator<Item = (usize, &'s Renamed)> {
        indices.into_iter().flatten().filter_map(|index| Some((*index, self.renamed.get(*index)?)))
    }

    pub fn making<'s>(
        &'s self,
        change: &Change,
    ) -> impl Iterator<Item = (usize, &'s Renamed)> + use<'s, 'r, 'a> {
        self.at_indices(self.by_change.get(change))
    }

    /// Those that have `word` on one side, and can be named from outside their own tokens.
    pub fn named<'s>(
        &'s self,
        side: Side,
        word: &str,
    ) -> impl Iterator<Item = &'s Renamed> + use<'s, 'r, 'a> {
        self.at_indices(on(side, &self.by_word).get(word)).map(|(_, renamed)| renamed)
    }

    /// Whether some such declaration has it on either side.
    pub fn concerns(&self, word: &str) -> bool {
        self.by_word.iter().any(|by_word| by_word.contains_key(word))
    }

    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.by_word.iter().flat_map(FxHashMap::keys)
    }

    pub fn at(&self, side: Side, occurrence: &Occurrence) -> Spot {
        self.world(side).at(&occurrence.file, occurrence.span.start)
    }

    pub fn spoil(&self, change: &Change) {
        self.spoiled
            .borrow_mut()
            .entry(change.clone())
            .or_insert(self.checker.findings.borrow().residue.len());
    }

    /// Whatever has one of these words is not proved.
    pub fn spoil_words<'w>(&self, words: impl IntoIterator<Item = &'w String>) {
        for word in words {
            let renamed = SIDES.into_iter().flat_map(|side| self.named(side, word));
            renamed.for_each(|renamed| self.spoil(&renamed.change));
        }
    }

    pub fn refuse(&self, change: &Change, spot: Spot, reason: impl AsRef<str>) {
        self.spoil(change);
        self.checker.refuse(spot, reason);
    }

    pub fn doubt(&self, change: &Change, spot: Spot, reason: impl AsRef<str>) {
        self.spoil(change);
        self.checker.doubt(spot, reason);
    }

    /// The rest of the rename stands, and a reader is shown this first.
    pub fn as_a_missed_use(&self, change: &Change, report: impl FnOnce()) {
        let earlier = self.checker.findings.borrow().residue.len();
        report();
        let mut findings = self.checker.findings.borrow_mut();
        findings
            .residue
            .iter_mut()
            .skip(earlier)
            .for_each(|residue| residue.missed_by = Some(change.clone()));
    }

    /// The same on both sides for a file that the renames leave alone.
    pub fn both_sides_of(&self, path: &str) -> Result<Both<Rc<File>>, String> {
        Ok([self.checker.before.side.file(path)?, self.checker.after.side.file(path)?])
    }

    /// One entry stands for a file's locals with one change, and for all else with one.
    pub fn finish(self) -> (Vec<Refactoring>, BTreeMap<Change, usize>) {
        let groups = self.renamed.iter().into_group_map_by(|renamed| {
            let Declaration { at, sort, .. } = &renamed.sides[0];
            (&renamed.change, matches!(sort, Sort::Local | Sort::Alias).then_some(&at.file.path))
        });
        let entry = |group: &Vec<&Renamed>| {
            let Renamed { change: [from, to], sides: [was, _], .. } = group.first()?;
            Some(Refactoring {
                kind: RefactoringKind::Rename,
                location: self.at(Side::Before, &was.at).location,
                subject: was.kind.label(),
                from: from.clone(),
                to: to.clone(),
                uses: group.iter().map(|renamed| renamed.uses.get()).sum(),
            })
        };
        (groups.values().filter_map(entry).sorted().collect(), self.spoiled.take())
    }
}
