//! Names: each reference and import that spells an old or a new name leads to the corresponding symbol.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::parallel::Parallel;
use super::state::{Both, Renamed, Renamer, SIDES, on};
use crate::prover::check::hypothesis::Thoroughness;
use crate::prover::check::meanings::Usage;
use crate::prover::check::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{
    Binding, Form, ImportRef, ItemId, ItemRef, Kind, Meaning, Mention, Name, Reference, Resolution, Unknown,
};
use crate::prover::resolve::{Occurrence, Sort};
use crate::prover::words::words;

/// What resolving makes of one word of a path, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resolved {
    /// Nothing binds it, or it is in no path.
    Free,
    /// It is a member of what the words before it lead to.
    Member,
    /// It, or the value that it is asked of, is from outside the repository.
    Outside,
    Bound,
}

/// The meaning of each reference that was compared, on one side.
pub type Meanings = FxHashMap<(ItemId, usize), Meaning>;

/// `following` is how many words come after it in its path.
pub fn resolved(meaning: &Meaning, following: usize) -> Resolved {
    let by_one = |binding: &Binding| match (&binding.target, binding.rest.len().checked_sub(following)) {
        (Resolution::Dependency(_) | Resolution::Builtin(_), Some(1))
            if binding.rest.len() == following + 1 =>
        {
            Resolved::Outside
        }
        (_, Some(1..)) => Resolved::Member,
        (Resolution::Definition(item), _) if !item.binds.is_empty() => Resolved::Bound,
        (Resolution::Module { .. }, _) => Resolved::Bound,
        (Resolution::Dependency(_), _) if !binding.route.is_empty() && following > 0 => Resolved::Bound,
        (Resolution::Dependency(_), _) => Resolved::Outside,
        _ => Resolved::Free,
    };
    let ways = meaning.iter().map(by_one).collect_vec();
    // One way in which it is a member is enough to need the rule for members.
    if ways.contains(&Resolved::Member) {
        Resolved::Member
    } else {
        ways.into_iter().max().unwrap_or(Resolved::Free)
    }
}

/// Whether an import in the file binds the first word of a path.
fn is_imported(meaning: &Meaning, word: &str) -> bool {
    !meaning.is_empty()
        && meaning.iter().all(|binding| binding.route.first().is_some_and(|own| own.name == word))
}

pub fn resolved_at(occurrence: &Occurrence, meanings: &Meanings) -> Resolved {
    let Some(item) = occurrence.item() else { return Resolved::Free };
    let by_one = |(index, place): &(usize, usize)| {
        let (meaning, reference) = (meanings.get(&(item.id, *index))?, item.references.get(*index)?);
        Some(match place {
            0 if is_imported(meaning, reference.first()) => Resolved::Bound,
            _ => resolved(meaning, reference.path.len() - place - 1),
        })
    };
    occurrence.references.iter().filter_map(by_one).max().unwrap_or(Resolved::Free)
}

/// Which of its target's names a binding is of, since one item may bind several.
fn places_named<'w>(binding: &'w Binding, spelled: impl Iterator<Item = &'w String>) -> BTreeSet<usize> {
    let Some(item) = binding.item().filter(|item| item.binds.len() > 1) else { return BTreeSet::new() };
    let on_the_way = binding.route.iter().flat_map(|hop| [&hop.source, &hop.member]);
    let spelled: BTreeSet<&[u8]> =
        spelled.chain(on_the_way).flat_map(|text| words(text.as_bytes())).collect();
    item.binds.iter().positions(|name| spelled.contains(name.word.as_bytes())).collect()
}

impl Renamer<'_, '_> {
    /// Compares what is `spelled` on each side, and reports at `spot`. Members are left to their own rule.
    fn compare(&self, [was, is]: Both<&Meaning>, spelled: Both<&[String]>, spot: impl Fn() -> Spot) {
        let is_free =
            |binding: &Binding| matches!(binding.target, Resolution::Builtin(_) | Resolution::Need(_));
        if spelled[0] != spelled[1] && was.len() == is.len() && was.iter().chain(is).all(is_free) {
            return;
        }
        let mut now = is.clone();
        for (new, old) in now.iter_mut().zip(was).filter(|(new, old)| new.rest.len() == old.rest.len()) {
            new.rest.clone_from(&old.rest);
        }
        // Whether a supertype from outside may have a namesake of a member is asked of its declaration. To take
        // one of its types for the tree's is an error that only types could tell.
        let is_a_type = is.iter().filter_map(Binding::item).any(|item| item.kind == Kind::Type);
        let beyond = now.iter_mut().zip(was).skip_while(|(new, _)| new.item().is_none() && !is_a_type);
        for (new, old) in beyond.filter(|(new, _)| new.route.is_empty()) {
            if let [
                Resolution::Unknown(Unknown::Glob { glob, name }),
                Resolution::Unknown(Unknown::Glob { glob: own, name: word }),
            ] = [&old.target, &new.target]
                && glob == own
                && [spelled[0].last(), spelled[1].last()] == [Some(name), Some(word)]
            {
                new.target = old.target.clone();
            }
        }
        let is_same_name = |(old, new): (&Binding, &Binding)| {
            places_named(old, spelled[0].iter()) == places_named(new, spelled[1].iter())
        };
        let (name, difference) = (spelled[1].join("."), self.checker.difference(was, &now, Usage::default()));
        if difference.is_none() && was.iter().zip(is).all(is_same_name) {
            return;
        }
        let kept = spelled[0].iter().zip(spelled[1]).filter(|(old, new)| old == new).map(|(old, _)| old);
        let is_its_source = |binding: &Binding, at: &Occurrence| {
            binding.item().is_some_and(|item| at.item() == Some(item))
                || binding
                    .route
                    .iter()
                    .any(|hop| hop.file.path == at.file.path && hop.span.contains(&at.span.start))
        };
        let mut lost = kept.flat_map(|word| self.named(Side::Before, word));
        if let Some(lost) =
            lost.find(|own| was.iter().any(|binding| is_its_source(binding, &own.sides[0].at)))
        {
            let reason = format!(
                "{} was renamed to `{}`, and this use was missed",
                lost.describe(Side::Before),
                lost.change[1]
            );
            return self.as_a_missed_use(&lost.change, || self.checker.refuse(spot(), reason));
        }
        self.spoil_words(spelled.into_iter().flatten());
        spelled[0].iter().zip(spelled[1]).for_each(|(old, new)| self.spoil(&[old.clone(), new.clone()]));
        match difference {
            Some(difference) if spelled[0] == spelled[1] => self.checker.report(spot(), &name, &difference),
            _ => self
                .checker
                .refuse(spot(), format!("`{name}` does not mean what `{}` meant", spelled[0].join("."))),
        }
    }

    /// The references of an item by their place among the file's names, as indices.
    fn placed(parallel: &Parallel, side: Side, item: &ItemRef) -> Vec<(usize, usize)> {
        // A call of a member by its name alone repeats a token, which has its own rule.
        let named = item
            .references
            .iter()
            .enumerate()
            .filter(|(_, used)| !matches!(used.mention, Mention::Called(_)));
        let places =
            named.flat_map(|(index, used)| used.offsets().map(move |at| (parallel.ordinal(side, at), index)));
        places.sorted_by_key(|(ordinal, _)| *ordinal).collect()
    }

    pub fn check_references(&self, parallel: &Parallel) -> Both<Meanings> {
        let mut meanings = Both::<Meanings>::default();
        let resolvers = SIDES.map(|side| self.world(side).resolver(parallel.files[0].profile));
        for items in parallel.items() {
            let [was, is] = SIDES.map(|side| Self::placed(parallel, side, on(side, &items)));
            let [before, after] = &items;
            if was.iter().map(|(ordinal, _)| ordinal).ne(is.iter().map(|(ordinal, _)| ordinal)) {
                self.refuse_item(parallel, &items);
                continue;
            }
            for (old, new) in was.into_iter().zip(is).map(|((_, old), (_, new))| (old, new)).unique() {
                let Some(pair) = before.references.get(old).zip(after.references.get(new)) else { continue };
                if !self.is_concerned(&pair.0.path, &pair.1.path) {
                    continue;
                }
                let found = [resolvers[0].reference(before, pair.0), resolvers[1].reference(after, pair.1)];
                self.check_reference(&items, pair.into(), found.each_ref());
                let [was, is] = found;
                meanings[0].insert((before.id, old), was);
                meanings[1].insert((after.id, new), is);
            }
            self.check_own_names(&items);
        }
        meanings
    }

    fn is_concerned(&self, old: &[String], new: &[String]) -> bool {
        let spelled = || old.iter().flat_map(|text| words(text.as_bytes()).map(String::from_utf8_lossy));
        old != new
            || self.thoroughness == Thoroughness::EveryFile
            || old.iter().any(|word| self.concerns(word))
            || spelled().any(|word| self.concerns(&word))
    }

    fn check_reference(
        &self,
        [_, after]: &Both<ItemRef>,
        [old, new]: Both<&Reference>,
        meanings: Both<&Meaning>,
    ) {
        let spot = || self.checker.after.at(&after.file, new.offset);
        let shape = |used: &Reference| (used.mention, used.namespace, used.path.len());
        if shape(old) != shape(new) {
            self.spoil_words(old.path.iter().chain(&new.path));
            old.path.iter().zip(&new.path).for_each(|(old, new)| self.spoil(&[old.clone(), new.clone()]));
            self.checker.refuse(spot(), format!("`{new}` is not the kind of name that `{old}` was"));
        } else if new.mention != Mention::Linked {
            self.compare(meanings, [&old.path, &new.path], spot);
        }
    }

    /// Nothing may come to share, or cease to share, a name. Unused ones count too.
    fn check_own_names(&self, [before, after]: &Both<ItemRef>) {
        let resolvers = SIDES.map(|side| self.world(side).resolver(before.file.profile));
        for (old, new) in before.binds.iter().zip(&after.binds) {
            let spelled =
                [old, new].map(|name: &Name| name.owner.iter().chain([&name.word]).cloned().collect_vec());
            if !self.is_concerned(&spelled[0], &spelled[1]) {
                continue;
            }
            let was = resolvers[0].binding(&before.file, before.parent, old);
            let is = resolvers[1].binding(&after.file, after.parent, new);
            let is_bound = |meaning: &Meaning| meaning.iter().any(|binding| binding.item().is_some());
            if (is_bound(&was) || is_bound(&is))
                && self.checker.difference(&was, &is, Usage::DECLARATION).is_some()
            {
                self.spoil_words(spelled.iter().flatten());
                let reason = format!("{} does not share its name with what it did", after.describe());
                self.checker.refuse(self.checker.after.at_item(after), reason);
            }
        }
    }

    /// Returns the imports that resolve, on the side before.
    pub fn check_imports(&self, parallel: &Parallel) -> Vec<ImportRef> {
        let [old, new] = &parallel.files;
        let spelled = |import: &ImportRef| [&import.source, &import.member, &import.name].map(String::clone);
        let mut settled = Vec::new();
        for (was, is) in old.all_imports().zip(new.all_imports()) {
            let (texts, spot) = ([spelled(&was), spelled(&is)], || self.checker.after.at(new, is.span.start));
            if was.form.is_trimming() || !self.is_concerned(&texts[0], &texts[1]) {
                continue;
            }
            let is_a_guard = |(_, own): (usize, &Renamed)| {
                own.sort() == Sort::Alias && was.span.contains(&own.sides[0].at.span.start)
            };
            if matches!(was.form, Form::Identity | Form::Directive) {
                let changes = words(was.source.as_bytes()).zip(words(is.source.as_bytes()));
                let changes = changes.filter(|(old, new)| old != new);
                for change in changes
                    .map(|(old, new)| [old, new].map(|word| String::from_utf8_lossy(word).into_owned()))
                {
                    if !self.making(&change).any(is_a_guard) {
                        self.refuse(&change, spot(), format!("no rename changes `{}`", was.source));
                    }
                }
                continue;
            }
            let worlds = [&self.checker.before, &self.checker.after];
            let meanings = [worlds[0].meaning(&was), worlds[1].meaning(&is)];
            let taken = |import: &ImportRef| {
                let text = if import.member.is_empty() { &import.source } else { &import.member };
                words(text.as_bytes()).map(|word| String::from_utf8_lossy(word).into_owned()).collect_vec()
            };
            let has_residue = self.checker.leaves_residue(|| {
                self.compare(meanings.each_ref(), [&taken(&was), &taken(&is)], spot);
                self.check_members_taken(&was, meanings.each_ref(), spot);
            });
            if !has_residue && !self.checker.same_targets(&worlds[0].origin(&was), &worlds[1].origin(&is)) {
                self.spoil_words(texts.iter().flatten());
                self.checker
                    .refuse(spot(), format!("`{}` is not the module that `{}` was", is.source, was.source));
            }
            self.check_imported_name([&was, &is]);
            let is_known = |binding: &Binding| !matches!(binding.target, Resolution::Unknown(_));
            if has_residue || meanings.iter().flatten().all(is_known) {
                settled.push(was);
            }
        }
        settled
    }

    /// An import that ends in a member, as of an enum, has no occurrence for the rule for members to judge.
    fn check_members_taken(&self, import: &ImportRef, [was, is]: Both<&Meaning>, spot: impl Fn() -> Spot) {
        for (old, new) in was.iter().zip(is) {
            let is_of_it = |own: &&Renamed| {
                let declarer = own.sides[0].at.item();
                old.item().zip(declarer).is_some_and(|(item, declarer)| {
                    item.file.path == declarer.file.path && item.span.contains(&own.sides[0].at.span.start)
                })
            };
            for (from, to) in old.rest.iter().zip(&new.rest) {
                let renamed = self.named(Side::Before, from).find(is_of_it);
                if renamed.map_or(from, |own| &own.change[1]) != to {
                    self.spoil_words([from, to]);
                    self.checker
                        .refuse(spot(), format!("`{to}` of `{}` is not what `{from}` was", import.source));
                }
            }
        }
    }

    fn check_imported_name(&self, imports: Both<&ImportRef>) {
        if imports[0].is_local || !matches!(imports[0].form, Form::Named | Form::Module) {
            return;
        }
        let [was, is] = SIDES.map(|side| {
            let import = on(side, &imports);
            let rivals = import.file.symbols_named(&import.name);
            rivals.map(|symbol| symbol.origin).collect_vec()
        });
        if was != is {
            self.spoil_words(imports.map(|import| &import.name));
            let reason =
                format!("the import of `{}` does not share its name with what it did", imports[1].name);
            self.checker.refuse(self.checker.after.at(&imports[1].file, imports[1].span.start), reason);
        }
    }
}
