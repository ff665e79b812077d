//! Context, where headers are pasted in: code is compiled in the same surroundings, by each source file.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::checker::Checker;
use super::emigrants::Emigrants;
use super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{File, Form, Import, ImportRef, ItemRef, Kind, Role};
use crate::prover::resolve::{Loan, Pasting, Shortage};
use crate::text;

/// Before and after.
type Both<T> = [T; 2];

/// A name that a header takes from its surroundings, and that means something else in other ones.
struct Shift {
    /// As it was before.
    loan: Loan,
    is_checked_by_a_build: bool,
}

fn is_header(file: &File) -> bool {
    file.profile.is_header(&file.path)
}

impl Checker<'_> {
    pub(super) fn check_changed_sources(&self) {
        for new in self.after.files {
            let old = self.map.earlier_path(&new.path).and_then(|path| self.before.side.file(&path).ok());
            self.check_source(old.as_ref(), new);
        }
    }

    /// Checks the headers of one file, and the moved code that it holds or uses.
    pub(super) fn check_source(&self, old: Option<&Rc<File>>, new: &Rc<File>) {
        let resolvers = [&self.before, &self.after].map(|world| world.resolver(new.profile));
        let [Some(was), Some(is)] = resolvers.each_ref().map(|resolver| resolver.pasting()) else { return };
        for shift in old.iter().flat_map(|old| self.shifts([was, is], [old, new])) {
            self.report_shift(Spot::file(Side::After, &new.path), &shift);
        }
        if is.is_root(new) {
            self.check_suppliers([was, is], old, new);
        }
        if is_header(new) {
            return;
        }
        let words: FxHashSet<&str> =
            new.items.iter().flat_map(|item| &item.references).map(|used| used.last()).collect();
        let mut moves: Vec<(Both<Rc<File>>, Both<ItemRef>)> = Vec::new();
        let emigrants = self.emigrants.get_or_init(|| {
            let code = self.before.items().filter(|item| item.parent.is_none() && item.role.is_code());
            Emigrants::of(
                code.filter_map(|before| Some([before.clone(), self.map.items.after(&before)?.clone()])),
            )
        });
        let files = [old.map(|old| was.files(old)).unwrap_or_default(), is.files(new)];
        let near = emigrants.near(files.map(|files| files.iter().map(|file| file.path.clone()).collect()));
        for [before, after] in near.filter(|[_, after]| after.file.profile.family == new.profile.family) {
            let is_code = !matches!(after.kind, Kind::Macro) && after.role != Role::Prototype;
            if is_code && !(new.profile.reads_alike)(&before.file.path, &new.path) && is.compiles(new, after)
            {
                let reason = format!("it now includes {}, which was in another language", after.describe());
                self.doubt_until_built(Spot::file(Side::After, &new.path), reason);
            }
            if is_header(&after.file)
                && old.is_some_and(|old| was.compiles(old, before))
                && !is.compiles(new, after)
                && is.may_need(new, after)
            {
                let reason =
                    format!("it may need {}, and does not include {}", after.describe(), after.file.path);
                self.doubt_until_built(Spot::file(Side::After, &new.path), reason);
            }
            let was_linked = || {
                let home = self
                    .map
                    .earlier_path(&after.file.path)
                    .and_then(|path| self.before.side.file(&path).ok());
                old.zip(home).is_some_and(|(old, home)| was.links(old, &home))
            };
            let left_a_header = is_code && is_header(&before.file) && !is_header(&after.file);
            if left_a_header && is.may_be_linked_without(new, after) && !was_linked() {
                let reason =
                    format!("it uses {}, and may be linked without {}", after.describe(), after.file.path);
                self.doubt_until_built(Spot::file(Side::After, &new.path), reason);
            }
            // What is in a header is compiled with each source that uses it.
            let homes = [
                if is_header(&before.file) { old } else { Some(&before.file) },
                Some(if is_header(&after.file) { new } else { &after.file }),
            ];
            let is_concerned = after.file.path == new.path
                || ((is_header(&before.file) || is_header(&after.file)) && words.contains(after.word()));
            if let [Some(from), Some(to)] = homes
                && is_code
                && is_concerned
                && was.compiles(from, before)
            {
                moves.push(([Rc::clone(from), Rc::clone(to)], [before.clone(), after.clone()]));
            }
        }
        let by_homes = moves.iter().into_group_map_by(|([from, to], _)| (&from.path, &to.path));
        for group in by_homes.values() {
            let Some(([from, to], _)) = group.first() else { continue };
            self.check_transfer([was, is], [from, to], group.iter().map(|(_, items)| items));
        }
    }

    /// Any header may set the macro that an include is conditional on, so the two keep their order.
    pub(super) fn check_conditional_include(&self, old: &ImportRef, new: &ImportRef) {
        if old.form != Form::Include || old.conditions.is_empty() {
            return;
        }
        let has_crossed = |other: &&Import| {
            let now =
                new.file.imports.iter().find(|now| now.form == other.form && now.source == other.source);
            now.is_some_and(|now| (other.span.start < old.span.start) != (now.span.start < new.span.start))
        };
        let includes = old.file.imports.iter().filter(|other| other.form == Form::Include);
        let others = includes.unique_by(|other| &other.source);
        let mut others =
            others.filter(|other| other.conditions != old.conditions && other.source != old.source);
        if let Some(other) = others.find(has_crossed) {
            let reason = format!(
                "the include of {} changed places with {}, which may set the macro that it depends on",
                new.source, other.source
            );
            self.doubt(self.after.at(&new.file, new.span.start), reason);
        }
    }

    fn earlier_item(&self, after: &ItemRef) -> Option<ItemRef> {
        if self.changes.contains(&after.file.path) {
            self.map.items.before(after).cloned()
        } else {
            Some(self.before.side.file(&after.file.path).ok()?.item(after.id))
        }
    }

    /// All that is compiled with `new` must keep the headers from outside that it may need.
    fn check_suppliers(&self, [was, is]: Both<&dyn Pasting>, old: Option<&Rc<File>>, new: &Rc<File>) {
        let givers = self.map.givers(&new.path).filter_map(|path| self.before.side.file(path).ok());
        let sources = old.cloned().into_iter().chain(givers).collect_vec();
        let views = |after: &ItemRef| {
            let before = self.earlier_item(after).or_else(|| self.model_of(after))?;
            let includer = sources.iter().find(|source| was.compiles(source, &before));
            let home = includer.filter(|_| is_header(&before.file)).unwrap_or(&before.file);
            // What a source file newly includes, it may not use.
            let is_used = after.file.path == new.path || old.is_some_and(|old| old.path == home.path);
            let (had, has) = (was.suppliers(home, &before)?, is.suppliers(new, after)?);
            (had != has).then_some((before, [had, has], is_used))
        };
        let mut left_behind = BTreeSet::new();
        for file in is.files(new) {
            let code = || file.all_items().filter(|item| item.role.is_code());
            let mut ends = code().next().into_iter().chain(code().last());
            if !self.changes.contains(&file.path) && ends.all(|item| views(&item).is_none()) {
                continue;
            }
            let mut reported = FxHashSet::default();
            for after in code() {
                let Some((before, [had, has], is_used)) = views(&after) else { continue };
                if let Some([header, other]) = is_used.then(|| is.crossing(&after, [&had, &has])).flatten()
                    && reported.insert(header.clone())
                {
                    let reason = format!("<{header}> changed places with <{other}>, whose macros it may use");
                    self.doubt(self.after.at_item(&after), reason);
                }
                let flipped = is_used.then(|| is.flipped_test(&after, [&had, &has])).flatten();
                let found = flipped.or_else(|| {
                    let mut had = Cow::from(&*had);
                    loop {
                        let shortage = is.shortage(new, &after, [&had, &has])?;
                        if !was.does_without(&before, &shortage.header) {
                            return Some(shortage);
                        }
                        had.to_mut().retain(|supplier| supplier.header != shortage.header);
                    }
                });
                if found.is_none() && self.map.arrived(&after) && after.role != Role::Prototype {
                    let lost = had.iter().filter(|old| has.iter().all(|own| own.header != old.header));
                    left_behind.extend(lost.map(|old| format!("<{}>", old.header)));
                }
                if let Some(shortage) = found.filter(|shortage| reported.insert(shortage.name.clone())) {
                    self.report_shortage(&after, new, shortage);
                }
            }
        }
        if !left_behind.is_empty() {
            let headers = text::some_of(left_behind);
            self.note(format!("code in {} is taken to compile without {headers}", new.path));
        }
    }

    fn report_shortage(&self, item: &ItemRef, source: &File, shortage: Shortage) {
        let Shortage { name, header, is_checked_by_a_build } = shortage;
        let place =
            if item.file.path == source.path { String::new() } else { format!(" in {}", source.path) };
        let reason = format!(
            "{} may take `{name}` from <{header}>, which comes before it on only one side{place}",
            item.describe()
        );
        if is_checked_by_a_build {
            self.doubt_until_built(self.after.at_item(item), reason);
        } else {
            self.doubt(self.after.at_item(item), reason);
        }
    }

    /// For items that were compiled with one source file, and are now compiled with another.
    fn check_transfer<'i>(
        &self,
        [was, is]: Both<&dyn Pasting>,
        [from, to]: Both<&Rc<File>>,
        items: impl Iterator<Item = &'i Both<ItemRef>>,
    ) {
        let is_one_source = self.map.path(&from.path).as_ref() == Some(&to.path);
        if is_one_source && from.path == to.path {
            return;
        }
        let shifts = if is_one_source { Vec::new() } else { self.shifts([was, is], [from, to]) };
        for shift in shifts.iter().filter(|shift| shift.is_checked_by_a_build) {
            self.report_shift(Spot::file(Side::After, &to.path), shift);
        }
        let giver = self.map.path(&from.path).and_then(|path| self.after.side.file(&path).ok());
        for [before, after] in items {
            let (spot, reach) = (|| self.after.at_item(after), was.reach(from, before));
            let is_felt =
                |shift: &&Shift| !shift.is_checked_by_a_build && reach.contains(&shift.loan.borrower);
            shifts.iter().filter(is_felt).take(1).for_each(|shift| self.report_shift(spot(), shift));
            // It may be only now that each source has its own, and it may be the code that stays which can tell.
            let differs = |used: &&ItemRef| {
                let differs_now =
                    |now: ItemRef| giver.iter().chain([to]).any(|source| is.differs_by_source(source, &now));
                was.differs_by_source(from, used) || self.map.item(used).is_some_and(differs_now)
            };
            if let Some(used) = reach.iter().filter(|_| !is_one_source).find(differs) {
                let what = after.describe();
                let reason = match used == before {
                    true => format!("each source file that uses {what} has its own"),
                    false => format!(
                        "{what} depends on {}, of which each source file has its own",
                        used.describe()
                    ),
                };
                self.refuse(spot(), reason);
            }
            let flipped = reach.iter().filter(|used| is_header(&used.file)).find_map(|used| {
                let now = self.map.item(used)?;
                let shortage =
                    is.flipped_test(&now, [&was.suppliers(from, used)?, &is.suppliers(to, &now)?])?;
                Some((now, shortage))
            });
            flipped.into_iter().for_each(|(used, shortage)| self.report_shortage(&used, to, shortage));
            let flags = [was.flags(from, &reach), is.flags(to, &reach)];
            if let Some(flag) =
                flags.iter().flatten().find(|flag| !flags.iter().all(|own| own.contains(flag)))
            {
                let (from, to) = (&from.path, &to.path);
                self.doubt(spot(), format!("only one of {from} and {to} may be compiled with `{flag}`"));
            }
        }
    }

    fn shifts(&self, [was, is]: Both<&dyn Pasting>, [old, new]: Both<&Rc<File>>) -> Vec<Shift> {
        let earlier = |loan: Loan| Some(Loan { borrower: self.earlier_item(&loan.borrower)?, ..loan });
        let loans = was.loans(old).into_iter().chain(is.loans(new).into_iter().filter_map(earlier));
        let shift = |loan: Loan| {
            let before = was.lenders(old, &loan.borrower, &loan.name)?;
            let after = is.lenders(new, &self.map.item(&loan.borrower)?, &loan.name)?;
            let is_same = |(old, new): (&ItemRef, &ItemRef)| {
                self.map.item(old).as_ref() == Some(new)
                    || (old.conditions == new.conditions && self.first_difference(old, new, true).is_none())
            };
            let agree = before.len() == after.len() && before.iter().zip(&after).all(is_same);
            let is_checked_by_a_build = loan.is_checked_by_a_build && after.is_empty();
            let only_compiles_now = loan.is_checked_by_a_build && before.is_empty();
            (!agree && !only_compiles_now).then_some(Shift { loan, is_checked_by_a_build })
        };
        loans.unique_by(|loan| (loan.borrower.clone(), loan.name.clone())).filter_map(shift).collect()
    }

    fn report_shift(&self, spot: Spot, Shift { loan, is_checked_by_a_build }: &Shift) {
        let (borrower, header, word) = (loan.borrower.describe(), &loan.borrower.file.path, &loan.name.word);
        let reason = format!("{borrower} of {header} takes `{word}` from what is read before it");
        if *is_checked_by_a_build {
            self.doubt_until_built(spot, format!("{reason}, and that no longer has it"));
        } else {
            self.refuse(spot, format!("{reason}, and that is different here"));
        }
    }
}
