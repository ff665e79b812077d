//! What is renamed, and whether each of those names is free to change.

use std::cell::Cell;
use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::parallel::Parallel;
use super::state::{Both, Change, Renamed, Renamer, SIDES, change_at, on};
use crate::prover::check::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{Binding, Form, ImportRef, Kind, Name, SymbolId, Taker};
use crate::prover::paths;
use crate::prover::resolve::{Declaration, Export, Occurrence, Sort, Standing};
use crate::prover::words::names;
use crate::text;

impl Renamer<'_, '_> {
    /// What an occurrence declares on one side, unless it is a local or in an import.
    pub fn declared_at(&self, side: Side, at: &Occurrence) -> Option<Declaration> {
        let may_declare = at.standing == Standing::Code && (at.local.is_none() || at.is_member);
        let (sort, kind) = on(side, self.language(&at.file).filter(|_| may_declare)?).declares(at)?;
        Some(Declaration { at: at.clone(), sort, kind })
    }

    pub fn declare(&mut self, changed: &[Parallel]) {
        for parallel in changed {
            let occurrences = parallel.occurrences(|_| false);
            let mut found = self.locals_among(&occurrences);
            found.extend(self.aliases_among(parallel, &occurrences).into_iter().map(|sides| (sides, 0)));
            for [old, new] in &occurrences {
                let sides = self.declared_at(Side::Before, old).zip(self.declared_at(Side::After, new));
                found.extend(sides.filter(|(was, is)| was.sort == is.sort).map(|sides| (sides.into(), 0)));
            }
            for (sides, uses) in found {
                let Some([was, is]) = self.language(&sides[0].at.file) else { continue };
                let audiences = [was.audience(&sides[0]), is.audience(&sides[1])];
                let change = sides.each_ref().map(|own| own.at.word().into_owned());
                self.add(Renamed { change, sides, audiences, uses: Cell::new(uses) });
            }
        }
        changed.iter().for_each(|parallel| self.check_bound_names(parallel));
    }

    /// Each with its number of uses. The tokens are parallel, so a symbol has one name on each side.
    fn locals_among(&self, occurrences: &[Both<Occurrence>]) -> Vec<(Both<Declaration>, usize)> {
        let mut found = Vec::new();
        let mut places: FxHashMap<SymbolId, usize> = FxHashMap::default();
        for (sides, id) in occurrences.iter().filter_map(|sides| Some((sides, sides[0].local?))) {
            let place = *places.entry(id).or_insert(found.len());
            match found.get_mut(place) {
                Some((_, uses)) => *uses += 1,
                None => {
                    let kind = sides[0].file.symbols[id].kind;
                    found.push((sides.clone().map(|at| Declaration { at, sort: Sort::Local, kind }), 0));
                }
            }
        }
        found
    }

    /// The names of imports and exports that change, and do not merely follow what they lead to.
    fn aliases_among(&self, parallel: &Parallel, occurrences: &[Both<Occurrence>]) -> Vec<Both<Declaration>> {
        let [old, new] = &parallel.files;
        let mut found = Vec::new();
        for (was, is) in old.all_imports().zip(new.all_imports()) {
            let is_a_guard = was.form == Form::Identity && old.profile.headers.is_some();
            let is_an_alias = matches!(was.form, Form::Named | Form::Module | Form::Export)
                && was.name != is.name
                && !self.follows_its_target(&was, &is);
            let spells_it = |sides: &&Both<Occurrence>| {
                let is_its_own =
                    sides[0].standing == Standing::Import && was.span.contains(&sides[0].span.start);
                is_its_own && (is_a_guard || change_at(sides) == [&*was.name, &*is.name])
            };
            let own = occurrences.iter().filter(|_| is_a_guard || is_an_alias).rfind(spells_it);
            let kind = if is_a_guard { Kind::Macro } else { Kind::Alias };
            found
                .extend(own.map(|sides| sides.clone().map(|at| Declaration { at, sort: Sort::Alias, kind })));
        }
        found
    }

    fn follows_its_target(&self, was: &ImportRef, is: &ImportRef) -> bool {
        let has = |binding: &Binding, own: &ImportRef| {
            binding.item().is_some_and(|item| item.has_word(&own.name))
                || binding.rest.contains(&own.name)
                || binding.route.iter().any(|hop| hop != own && hop.name == own.name)
        };
        let leads_to_a_namesake = |side: Side, own: &ImportRef| {
            self.world(side).meaning(own).iter().any(|binding| has(binding, own))
        };
        !was.is_anonymous && leads_to_a_namesake(Side::Before, was) && leads_to_a_namesake(Side::After, is)
    }

    /// Whatever an item binds under another name must be among the renames, as must the name of its file.
    fn check_bound_names(&self, parallel: &Parallel) {
        let [old, new] = &parallel.files;
        let is_declared = |change: &Change| self.making(change).any(|(_, own)| own.sort() != Sort::Local);
        for [was, is] in parallel.items() {
            // A destructor's name, or an owner's with its qualifiers, has other names in it.
            let words = |name: &Name| {
                let texts = [&name.word].into_iter().chain(&name.owner);
                let parts = texts.flat_map(|text| names(text.as_bytes()).filter_map(|span| text.get(span)));
                parts.map(str::to_owned).collect_vec()
            };
            let changes =
                was.binds.iter().zip(&is.binds).flat_map(|(old, new)| words(old).into_iter().zip(words(new)));
            for change in
                changes.map(Change::from).filter(|change| change[0] != change[1] && !is_declared(change))
            {
                let reason = format!("{} cannot be renamed to `{}`", was.describe(), change[1]);
                self.refuse(&change, self.checker.after.at_item(&is), reason);
            }
        }
        let stems = [old, new].map(|file| paths::stem(&file.path).to_owned());
        let is_named_after = |(_, own): (usize, &Renamed)| {
            own.sides[0].at.file.path == old.path
                && own.sides[0].at.item().is_some_and(|item| item.parent.is_none())
        };
        if old.path != new.path
            && !(old.profile.names_files_after_types && self.making(&stems).any(is_named_after))
        {
            self.refuse(&stems, Spot::file(Side::After, &new.path), "no rename forces this name on the file");
        }
        self.check_promises(parallel);
    }

    /// An entry of a package, or a route, has users that no search finds.
    fn check_promises(&self, Parallel { files, .. }: &Parallel) {
        let promised = |side: Side| -> BTreeSet<_> {
            let file = on(side, files);
            let exports = self.world(side).resolver(file.profile).exports(file).into_iter();
            let binding = |export: Export| {
                Some((export.name.word, export.promise.filter(|it| it.taker > Taker::Anyone)?.role))
            };
            exports.filter_map(binding).collect()
        };
        for (word, role) in promised(Side::Before).difference(&promised(Side::After)) {
            self.spoil_words([word]);
            self.checker.refuse(
                Spot::file(Side::Before, &files[0].path),
                format!("{role} no longer provides `{word}`"),
            );
        }
    }

    pub fn check_declarations(&self) {
        for renamed in &self.renamed {
            let Some(language) = self.language(&renamed.sides[0].at.file) else { continue };
            let ([old, new], spot) = (&renamed.change, || self.at(Side::After, &renamed.sides[1].at));
            let tie = |side: Side| Some((side, on(side, language).tie(on(side, &renamed.sides))?));
            let roles = SIDES.map(|side| on(side, language).role(on(side, &renamed.sides)));
            if new.is_empty() {
                let [role, _] = roles;
                if let Some(why) = tie(Side::Before).map(|(_, tie)| tie).or(role) {
                    self.refuse(&renamed.change, spot(), format!("{}, but it {why}", renamed.fate()));
                }
                continue;
            }
            let why = match (SIDES.into_iter().find_map(tie), roles) {
                (Some((side, tie)), _) => format!("`{}` {tie}", on(side, &renamed.change)),
                (_, [was, is]) if was == is => continue,
                (_, [Some(role), _]) => format!("only `{old}` {role}"),
                (_, [_, role]) => format!("only `{new}` {}", role.iter().join("")),
            };
            let reason = format!("{} is not free to become `{new}`: {why}", renamed.describe(Side::Before));
            self.refuse(&renamed.change, spot(), reason);
        }
        let public = self.renamed.iter().filter(|renamed| renamed.audiences[0].is_public);
        let names = text::some_of(public.map(|renamed| format!("`{}`", renamed.change[0])).unique());
        if !names.is_empty() {
            self.checker
                .note(format!("users outside the repository, if it has any, can no longer name {names}"));
        }
    }
}
