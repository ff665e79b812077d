//! Names that are spelled in part: the start that picks modules, or the end that follows a variable.

use bstr::ByteSlice;
use itertools::Itertools;
use regex::Regex;

use super::super::checker::Checker;
use super::super::world::{Spot, excerpt};
use super::names::likeness;
use crate::prover::findings::Side;
use crate::prover::model::{ItemRef, Kind, Profile, TokenKind, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::{
    Base, Medium, Passage, Phrase, Purpose, Selector, loads_by_name, selectors_in, test_filters_in,
};
use crate::prover::words::has_word;

/// The path of a module, without what its name leaves out.
fn module_path<'p>(profile: &Profile, path: &'p str) -> &'p str {
    match profile.is_index(path) {
        true => paths::folder(path),
        false => path.rsplit_once('.').map_or(path, |(bare, _)| bare),
    }
}

/// What the module at `path` is called from each folder around it, as any of them may be a root.
fn dotted_names(profile: &Profile, path: &str) -> Vec<String> {
    let path = module_path(profile, path);
    let tails = path.match_indices('/').filter_map(|(at, _)| path.get(at + 1..));
    [path].into_iter().chain(tails).map(|tail| tail.replace('/', ".")).collect()
}

/// Whether a filter or a logger has a module among those below it, and whether as the very one.
fn coverage(selector: &Selector, names: &[String]) -> [bool; 2] {
    let pattern = Regex::new(&format!("^(?:{})", selector.text)).ok();
    let covers = |name: &String| pattern.as_ref().is_some_and(|pattern| pattern.is_match(name));
    [names.iter().any(covers), names.contains(&selector.text)]
}

/// What must be put after a start to name a module.
fn completion(start: &Selector, names: &[String]) -> Option<String> {
    let rest = names.iter().find_map(|name| name.strip_prefix(&start.text))?;
    (start.purpose == Purpose::Start || !rest.contains('.')).then(|| rest.to_owned())
}

impl Checker<'_> {
    /// Those of `pairs` that are modules with dotted names, each with its names on both sides.
    fn with_names<'p>(
        &self,
        pairs: impl Iterator<Item = (&'p TreePath, &'p TreePath)>,
    ) -> Vec<([&'p TreePath; 2], [Vec<String>; 2])> {
        let named = |(old, new): (&'p TreePath, &'p TreePath)| {
            let profile = self.profile(old).filter(|own| own.has_dotted_names && own.unit == Unit::File)?;
            Some(([old, new], [old, new].map(|path| dotted_names(profile, path))))
        };
        pairs.filter_map(named).collect()
    }

    /// A selector must pick the code that it picked.
    pub(super) fn check_selectors(&self, path: &TreePath, source: &[u8]) {
        let has_modules = self.changed_profiles().any(|own| own.has_dotted_names && own.unit == Unit::File);
        if !has_modules || self.profile(path).is_none() && Medium::of(path, source) == Medium::Prose {
            return;
        }
        let now = selectors_in(&Passage::whole(path, source, Medium::Config));
        let from = self.map.earlier_path(path).filter(|from| !now.is_empty() && self.changes.contains(from));
        let earlier = from.and_then(|from| self.before.side.bytes(&from)).unwrap_or_default();
        let was = selectors_in(&Passage::whole(path, &earlier, Medium::Config));
        for (old, new) in if was.len() == now.len() { &was } else { &now }.iter().zip(&now) {
            let (line, text) = (new.at.line(), &new.text);
            let spot = || Spot::line(Side::After, path, line, new.at.line_text());
            match (new.purpose, self.change_of_selection(old, new)) {
                (_, None) => {}
                (Purpose::Logger, Some(what)) => {
                    self.note(format!("{path}:{line}: the logger `{text}` covers {what} on one side only"))
                }
                (Purpose::WarningFilter, Some(what)) => self
                    .doubt(spot(), format!("the warning filter for `{text}` covers {what} on one side only")),
                (_, Some(what)) => {
                    self.doubt(spot(), format!("`{text}` may start a name of {what}, which moved"))
                }
            }
        }
    }

    /// A runner that is given a part of a test's path must run the tests that it ran.
    pub(super) fn check_test_filters(&self, path: &TreePath, source: &[u8]) {
        let full_name = |item: &ItemRef| {
            let (file, separator) = (&item.file, item.file.profile.separator);
            let module = module_path(file.profile, &file.path).replace('/', separator);
            [&module, &item.module, item.word()].into_iter().filter(|part| !part.is_empty()).join(separator)
        };
        let file = Passage::whole(path, source, Medium::of(path, source));
        for filter in test_filters_in(&file) {
            let is_picked = |item: &ItemRef| full_name(item).as_bytes().contains_str(filter.text());
            let mut tests = self
                .before
                .items()
                .filter(|item| item.kind == Kind::Function && item.bytes().contains_str("test]"));
            let has_crossed =
                |old: &ItemRef| self.map.items.after(old).is_some_and(|new| is_picked(old) != is_picked(new));
            if let Some(test) = tests.find(has_crossed) {
                let reason =
                    format!("`{}` picks {} on one side only", excerpt(filter.text()), test.describe());
                self.doubt(Spot::line(Side::After, path, filter.line(), filter.line_text()), reason);
            }
        }
    }

    /// One word can come from anywhere. So can more, where code loads by name. Else the last is in some text.
    fn may_be_computed(&self, start: &Selector, rest: &str) -> bool {
        let Some((_, last)) = rest.rsplit_once('.').filter(|_| !loads_by_name(start.at.source)) else {
            return true;
        };
        let side = self.before.side;
        let has_it = |path: &TreePath| match side.file(path) {
            Ok(file) => {
                file.all_items().any(|item| item.texts(TokenKind::Text).any(|text| has_word(text, last)))
            }
            Err(_) => Medium::of(path, b"") != Medium::Prose,
        };
        side.listing().unwrap_or_default().iter().any(|(path, _)| side.spells(path, last) && has_it(path))
    }

    fn change_of_selection(&self, old: &Selector, new: &Selector) -> Option<String> {
        if matches!(new.purpose, Purpose::WarningFilter | Purpose::Logger) {
            let moves = self.with_names(self.map.renames().chain(self.flows()));
            let ([_, to], _) = moves.iter().find(|(_, [was, is])| coverage(old, was) != coverage(new, is))?;
            return Some(format!("code in {to}"));
        }
        let renames = self.with_names(self.map.renames());
        let is_renamed = |[was, is]: &[Vec<String>; 2]| {
            completion(old, was)
                .is_some_and(|rest| self.may_be_computed(old, &rest) && completion(new, is) != Some(rest))
        };
        let module =
            renames.iter().find(|(_, names)| is_renamed(names)).map(|([from, _], _)| from.to_string());
        let member = || {
            let (outer, start) = old.text.rsplit_once('.')?;
            let is_lost = |item: &&ItemRef| {
                let (path, profile) = (&item.file.path, item.file.profile);
                profile.has_dotted_names
                    && item.word().starts_with(start)
                    && dotted_names(profile, path).iter().any(|name| name == outer)
                    && (item.parent.is_none() || self.map.changed_container(item))
                    && self.map.items.after(item).is_some_and(|new| self.is_lost_to(path, item, new))
            };
            self.moved_items().values().flatten().filter(is_lost).map(|item| item.describe()).min()
        };
        module.or_else(member)
    }

    /// What left a module or a package that a variable before the phrase may hold.
    pub(super) fn leaver_after_a_variable(&self, phrase: &Phrase) -> Option<String> {
        let names = phrase.names_after_a_variable()?;
        let (first, (last, outer)) = (*names.first()?, names.split_last()?);
        let has_left = |home: &str, tail: &[&str], place: &str| {
            self.destination(home).and_then(|home| paths::follow(&home, &tail.join("/"))).as_deref()
                != Some(place)
        };
        if phrase.base == Base::Variable {
            let is_meant = |(old, new): &(&ItemRef, &ItemRef)| {
                let home = paths::ancestors(&old.file.path).nth(outer.len());
                old.file.profile.unit == Unit::Folder
                    && likeness(&names, old) == names.len()
                    && home.is_some_and(|home| has_left(home, outer, paths::folder(&new.file.path)))
            };
            return self.moved_as(last).find(is_meant).map(|(old, _)| old.describe());
        }
        let is_lost = |(old, new): &(&ItemRef, &ItemRef)| {
            let (path, profile) = (&old.file.path, old.file.profile);
            let home = if profile.unit == Unit::Folder { paths::folder(path) } else { path };
            profile.has_dotted_names && old.parent.is_none() && self.is_lost_to(home, old, new)
        };
        let is_renamed = |(from, to): &(&TreePath, &TreePath)| {
            self.profile(from).is_some_and(|profile| {
                let [was, is] = [from, to].map(|path| module_path(profile, path));
                profile.has_dotted_names
                    && profile.unit == Unit::File
                    && paths::name(was) == first
                    && has_left(paths::folder(was), &[first], is)
            })
        };
        let module = || self.map.renames().find(is_renamed).map(|(from, _)| from.to_string());
        self.moved_as(first).find(is_lost).map(|(old, _)| old.describe()).or_else(module)
    }
}
