//! Whether one phrase that was left as it was no longer leads where it led.

use bstr::ByteSlice;

use super::super::checker::Checker;
use super::names::Named;
use super::places::Reading;
use crate::prover::model::{Binding, Naming, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project;
use crate::prover::project::build_lists::is_build_file;
use crate::prover::project::texts::{
    Base, Evidence, Medium, Phrase, endings_added_in, is_a_lock_file, is_a_sample, makes_a_package_of_a_group,
};
use crate::prover::resolve::{Hits, Spellers};
use crate::prover::tree::Snapshot;

#[derive(Clone, Copy)]
pub(super) struct Judge<'s, 'a> {
    pub checker: &'s Checker<'a>,
    /// The files of the tree that spell some suspect word.
    pub hits: &'s [&'s Hits],
}

impl Judge<'_, '_> {
    /// Completes a sentence about a phrase that stood in the file at `from`, if it is stale.
    pub fn staleness(&self, from: &str, phrase: &Phrase) -> Option<String> {
        let checker = self.checker;
        let is_code = phrase.at.medium == Medium::Code;
        // Most of what a first look at a source finds is its own names and arithmetic.
        let is_loose = is_code && !phrase.is_a_whole_string();
        let is_arithmetic = phrase.is_a_pattern()
            && !phrase.word.contains('/')
            && !phrase.word.contains(".*")
            && !phrase.word.contains("*.");
        if is_loose
            && (is_arithmetic
                || phrase.is_bare()
                    && phrase.evidence_of_a_module() == Evidence::None
                    && !phrase.names_a_target())
        {
            return None;
        }
        let is_a_key = phrase.is_a_key()
            && !phrase.is_unloaded()
            && !(is_code && phrase.sources().iter().any(|source| source.word.starts_with('.')));
        if phrase.is_bare() && (phrase.is_prose() || is_a_key) && !phrase.is_built
            || phrase.is_a_media_range()
            || (phrase.is_a_group_id() && !self.may_a_group_be_a_package())
            || (phrase.is_a_pattern() && phrase.is_only_matched())
        {
            return None;
        } else if phrase.is_a_pattern() {
            let as_a_package = || {
                let old = checker.old_module_in(phrase).filter(|_| !phrase.word.contains('/'));
                old.map(|old| format!("may mean {old}, which is no longer there"))
                    .or_else(|| self.stale_package(from, phrase))
            };
            return checker.change_of_members(from, phrase).or_else(as_a_package);
        }
        let names = match phrase.base {
            Base::Unsaid if !phrase.is_bare() || phrase.evidence_of_a_module() >= Evidence::Hint => {
                checker.names_before(from, &phrase.word)
            }
            _ => Vec::new(),
        };
        let as_a_name = || {
            names.iter().find_map(|was| {
                if checker.same_name(was, phrase.at.file, &phrase.word).is_none() {
                    return Some(format!("led into {}, and no longer leads to the same", was.module));
                }
                if let Some(reason) =
                    phrase.is_run_as_a_module().then(|| self.stale_run(phrase, was)).flatten()
                {
                    return Some(reason);
                }
                let mut items = was.meaning.iter().filter_map(Binding::item);
                if phrase.is_an_expected_error() && items.any(|item| checker.map.left_its_file(item)) {
                    return Some(
                        "is the name that an example expects of an exception, which has moved".to_owned(),
                    );
                }
                let is_the_module = was.meaning.iter().all(|binding| binding.item().is_none());
                let lost = || {
                    let lost = checker.lost_company(&was.module, phrase, true)?;
                    Some(format!("may be asked for `{lost}`, which it has lost"))
                };
                let test = || {
                    let heir = checker.unlisted_test(was, phrase)?;
                    Some(format!("is listed, and {heir}, which got its code, is not"))
                };
                let afresh = || {
                    let heir = checker.map.receivers(&was.module).next().filter(|_| phrase.is_unloaded())?;
                    Some(format!("is loaded afresh or replaced, and some of its code is now in {heir}"))
                };
                let of_a_class = || {
                    let lost = was
                        .meaning
                        .iter()
                        .filter_map(Binding::item)
                        .find_map(|it| checker.lost_member(it, phrase))?;
                    Some(format!("may be asked for `{lost}`, which it has lost"))
                };
                if is_the_module { lost().or_else(test).or_else(afresh) } else { of_a_class() }
            })
        };
        let as_an_import = || {
            let text = phrase.imported_name().filter(|_| !is_code)?;
            let mut names = checker.names_before(from, &text).into_iter();
            let was = names.find(|was| checker.same_name(was, phrase.at.file, &text).is_none())?;
            Some(format!("led into {}, and no longer leads to the same", was.module))
        };
        let as_an_end = || {
            let old = checker.leaver_after_a_variable(phrase)?;
            Some(format!("may complete a name of {old}, which has left what the variable holds"))
        };
        let as_a_patch = || {
            let slots = checker.slots((from, phrase), (phrase.at.file, phrase));
            let reader = slots.iter().find_map(|slots| checker.parted_reader(slots, self.hits))?;
            Some(format!("may be patched, which reaches {reader} on one side only"))
        };
        let as_an_unread_name = || {
            let may_be_a_name = !is_code || phrase.is_a_whole_string() || phrase.word.starts_with('.');
            let is_stale = may_be_a_name && !phrase.is_bare() && checker.fits_only_the_past(phrase);
            is_stale.then(|| "names something by where it was".to_owned())
        };
        let as_a_package = || self.stale_package(from, phrase);
        let as_a_start = || {
            let old = checker
                .old_module_in(phrase)
                .filter(|_| !is_code || phrase.evidence() != Evidence::Against)?;
            let is_unread = checker.readings(from, phrase.at.file, phrase).is_empty();
            is_unread.then(|| format!("may mean {old}, which is no longer there"))
        };
        let as_a_stand_in = || {
            let is_it =
                |giver: &str| phrase.word.contains('/') && paths::stem(&phrase.word) == paths::stem(giver);
            let (_, heir) = checker.flows().find(|(giver, _)| is_it(giver)).filter(|_| {
                phrase.is_replaced() && !is_a_lock_file(phrase.at.file) && !self.is_a_package(phrase)
            })?;
            Some(format!("may be replaced by another module, and {heir}, which got its code, is not"))
        };
        let unread = || {
            (names.is_empty() || phrase.is_a_prefix())
                .then(|| as_an_unread_name().or_else(as_a_package).or_else(as_a_start))?
        };
        self.stale_path(from, phrase)
            .or_else(as_a_name)
            .or_else(as_an_import)
            .or_else(as_an_end)
            .or_else(as_a_patch)
            .or_else(as_a_stand_in)
            .or_else(unread)
    }

    /// For a module that is run by its name, as with `python -m`.
    fn stale_run(&self, phrase: &Phrase, was: &Named) -> Option<String> {
        let (module, is_a_package) = (&was.module, |path: &str| was.profile.is_index(path));
        let root = |path: &'_ str| {
            let depth = phrase.word.matches('.').count() + usize::from(is_a_package(path));
            paths::ancestors(path).nth(depth).map(str::to_owned)
        };
        let now = self.checker.map.path(module);
        if !is_a_package(module) && now.as_ref().is_none_or(|now| is_a_package(now)) {
            return Some(format!("ran {module}, and no longer names a file that can be run"));
        }
        let now = now.filter(|now| root(now) != root(module))?;
        Some(format!("is run from the folder that held {module}, which is now {now}"))
    }

    fn may_a_group_be_a_package(&self) -> bool {
        let side = self.checker.after.side;
        let makes_one = |hit: &Hits| {
            !hit.words.is_empty()
                && side.bytes(&hit.path).is_some_and(|text| makes_a_package_of_a_group(&text))
        };
        let search = || {
            Spellers::new(side)
                .survey(["group", "groupId"].map(str::to_owned).into())
                .files
                .iter()
                .any(makes_one)
        };
        *self.checker.spelling.is_a_group_a_package.get_or_init(search)
    }

    /// Whether it is an installed file, or all of a scoped name that a manifest has.
    fn is_a_package(&self, phrase: &Phrase) -> bool {
        let name = format!("\"@{}\"", phrase.word);
        let has_it = |hit: &&Hits| {
            project::governs_its_folder(&hit.path)
                && hit.path.as_ref() != phrase.at.file
                && self
                    .checker
                    .after
                    .side
                    .bytes(&hit.path)
                    .is_some_and(|text| text.contains_str(format!("\"name\": {name}")))
        };
        project::is_vendored(&phrase.word) || self.hits.iter().any(has_it)
    }

    /// A package that declares its own name keeps it under another root.
    fn stale_package(&self, from: &str, phrase: &Phrase) -> Option<String> {
        let (checker, path) = (self.checker, self.checker.as_a_package(phrase)?);
        let keeps_its_name = |reading: &Reading| {
            let now = checker.new_place_of(&reading.target);
            let package = |side: &Snapshot, file: &str| Some(side.summary(file)?.package.clone());
            let renames = checker.map.renames().filter(|(old, _)| paths::is_under(old, &reading.target));
            let packages = renames
                .map(|(old, new)| [package(checker.before.side, old), package(checker.after.side, new)]);
            let declared: Vec<_> =
                packages.filter(|[was, _]| was.as_ref().is_some_and(|it| it.contains('.'))).collect();
            now.is_some_and(|now| now.ends_with(&format!("/{}", path.word)))
                && !declared.is_empty()
                && declared.iter().all(|[was, is]| was == is)
        };
        let mut readings = checker.readings(from, phrase.at.file, &path);
        // In a language without dotted names, it is an object whose members a folder happens to hold.
        let is_no_package = |reading: &Reading| {
            let mut changed = checker.changes.paths().filter(|it| paths::is_under(it, &reading.target));
            checker.after.side.folder(&reading.target).is_some()
                && changed.all(|it| checker.profile(it).is_some_and(|own| !own.has_dotted_names))
        };
        let is_now_a_module = |reading: &Reading| {
            checker.map.renames().any(|(old, new)| {
                paths::folder(old) == reading.target
                    && checker.profile(old).is_some_and(|own| own.has_dotted_names && own.is_index(old))
                    && **new == format!("{}.{}", reading.target, paths::extension(old))
            }) && checker.changes.paths().filter(|it| paths::is_under(it, &reading.target)).count() == 1
        };
        let is_whole = phrase.wildcards().is_empty() && !phrase.is_a_prefix();
        let mut folders = readings.iter().filter(|it| checker.is_a_folder(&it.target));
        if is_whole && folders.all(|it| is_no_package(it) || is_now_a_module(it)) {
            return None;
        }
        match readings.iter().any(keeps_its_name) {
            true => {
                readings.retain(|reading| !keeps_its_name(reading));
                self.stale_place(&path, readings)
            }
            false => self.stale_path(from, &path),
        }
    }

    fn stale_path(&self, from: &str, phrase: &Phrase) -> Option<String> {
        let read = |phrase: &Phrase| self.checker.readings(from, phrase.at.file, phrase);
        let readings = read(phrase);
        // A path that code builds leads to a place whether or not the tree has that.
        let is_a_file = readings.iter().any(|reading| self.checker.before.side.has_file(&reading.target));
        let by_a_source = || {
            let sources = if is_a_file { Vec::new() } else { phrase.sources() };
            sources.iter().find_map(|source| {
                let mut readings = read(source);
                readings.retain(|it| self.checker.before.side.entry(&it.target).is_some());
                self.stale_place(source, readings)
            })
        };
        let own = if readings.is_empty() {
            self.stale_part(from, phrase)
        } else {
            self.stale_place(phrase, readings)
        };
        let as_a_copy = || {
            let old = (!is_a_file).then(|| self.checker.original_of(phrase))??;
            Some(format!("may mean {old} or a copy of it, and that has another name now"))
        };
        own.or_else(by_a_source).or_else(as_a_copy)
    }

    fn stale_place(&self, phrase: &Phrase, mut readings: Vec<Reading>) -> Option<String> {
        let checker = self.checker;
        readings.retain(|reading| self.may_be_a_path(phrase, reading));
        readings.iter().find_map(|reading| {
            let target = &reading.target;
            let shown = if target.is_empty() { "the top of the tree" } else { target };
            match checker.destination(target) {
                None => Some(format!("led to {shown}, which is gone")),
                Some(now) if checker.leads_to(reading, &phrase.word, &now) => None,
                Some(now) if now != *target => Some(format!("led to {shown}, which is now {now}")),
                Some(_) => Some(format!("led to {shown} from this file's place, which is in another folder")),
            }
            .or_else(|| self.stale_contents(phrase, reading))
        })
    }

    /// The place is still there, and does not have what it had.
    fn stale_contents(&self, phrase: &Phrase, reading: &Reading) -> Option<String> {
        let (checker, target) = (self.checker, &*reading.target);
        let lost = || {
            // A source that must be compiled cannot be loaded by its path.
            let is_loadable = checker.profile(target).is_none_or(|own| own.naming == Naming::ByImport)
                || phrase.may_be_opened_as_a_library();
            let name =
                checker.lost_company(target, phrase, phrase.at.medium == Medium::Code && is_loadable)?;
            Some(format!("may be asked for `{name}`, which it has lost"))
        };
        let unclaimed = || {
            let is_for_a_tool = phrase.at.medium != Medium::Code && phrase.taken().is_empty();
            let name = is_for_a_tool.then(|| checker.unclaimed_exports(target).pop_first())??;
            Some(format!(
                "may be loaded by a tool that asks for `{name}`, which nothing imports and it has lost"
            ))
        };
        let is_elsewhere = || reading.is_a_guess && phrase.starts_outside_the_tree();
        let heir = || {
            // A compiled program is called as the folder of its sources is.
            let is_a_program = || {
                let mut files = checker.before.side.files_in(target, "").into_iter();
                files.any(|path| checker.profile(&path).is_some_and(|own| own.unit == Unit::Folder))
            };
            let is_a_product =
                reading.is_a_guess && phrase.is_bare() && phrase.goes_among_programs() && is_a_program();
            let leaver =
                || checker.unlisted_leaver(target, phrase).filter(|_| !is_a_product && !is_elsewhere());
            let heir = checker.unlisted_heir(target, phrase).or_else(leaver)?;
            Some(format!("is listed, and {heir}, which got its code, is not"))
        };
        let program = || {
            let heir = checker.heir_in_a_smaller_program(target, phrase)?;
            Some(format!("gave code to {heir}, which another program links without what that may call"))
        };
        let member = || {
            let heir = checker.heir_among_members(target, phrase)?;
            Some(format!(
                "is in an archive and gave code to {heir}, which is linked as a whole or at another time"
            ))
        };
        let taken = || {
            let (_, heir) = checker
                .flows()
                .find(|(giver, _)| ***giver == *target)
                .filter(|_| phrase.is_taken_by_itself(reading.is_a_guess))?;
            Some(format!("may be read or run by itself, and some of its code is now in {heir}"))
        };

        let is_named = !phrase.is_bare()
            || phrase.evidence() >= Evidence::Hint
            || phrase.is_copied()
            || phrase.is_enumerated();
        let contents = || checker.change_of_contents(target, phrase).filter(|_| is_named && !is_elsewhere());
        if phrase.is_prose() {
            None
        } else {
            lost()
                .or_else(heir)
                .or_else(program)
                .or_else(member)
                .or_else(taken)
                .or_else(contents)
                .or_else(unclaimed)
        }
    }

    /// A path that leads nowhere may still be a part of one, or have a part that leads somewhere.
    fn stale_part(&self, from: &str, phrase: &Phrase) -> Option<String> {
        let (checker, word) = (self.checker, &*phrase.word);
        if phrase.base == Base::OwnFolder {
            let depth = |path: &str| paths::ancestors(path).count();
            let is_as_deep = depth(from) == depth(phrase.at.file);
            return (!is_as_deep).then(|| {
                "leads out of the tree from this file's place, which is in another folder".to_owned()
            });
        } else if phrase.is_prose() || is_a_lock_file(phrase.at.file) {
            return None;
        }
        // A machine or an image has the tree, or a part of it, in some folder.
        let mut tails = word.match_indices('/').filter_map(|(at, _)| word.get(at + 1..));
        let inner = tails.find(|tail| phrase.base != Base::Unsaid && checker.changes.is_deleted(tail));
        let in_a_folder = || {
            let folder = Phrase { word: format!("{}/", word.rsplit_once('/')?.0).into(), ..phrase.clone() };
            let readings = checker.readings(from, phrase.at.file, &folder);
            let mut sure =
                readings.iter().filter(|reading| !reading.is_a_guess && self.may_be_a_path(&folder, reading));
            sure.find_map(|reading| {
                let is_a_start =
                    |old: &str| old.starts_with(&paths::join(&reading.target, paths::name(word)));
                let (old, new) = checker.unimported().iter().find(|(old, _)| is_a_start(old))?;
                Some(format!("may be completed to {old}, which is now {new}"))
            })
        };
        let in_a_lost_folder = || {
            phrase.folders().iter().find_map(|folder| {
                let mut readings = checker.readings(from, phrase.at.file, folder).into_iter();
                let lost = readings.find(|reading| {
                    !reading.is_a_guess
                        && checker.after.side.folder(&reading.target).is_none()
                        && self.may_be_a_path(folder, reading)
                        && checker
                            .new_place_of(&reading.target)
                            .is_some_and(|now| !checker.leads_to(reading, &folder.word, &now))
                })?;
                Some(format!("is in {}, which is no longer there", lost.target))
            })
        };
        inner
            .or_else(|| checker.old_file_meant_by(from, phrase))
            .map(|old| format!("may mean {old}, which is no longer there"))
            .or_else(in_a_folder)
            .or_else(in_a_lost_folder)
    }

    /// Whether a word amid others, in text that runs nothing, can hardly mean a folder that only a compiler reads
    /// and that is imported by a longer name.
    fn is_only_its_packages_name(&self, phrase: &Phrase, folder: &str) -> bool {
        let (checker, file) = (self.checker, phrase.at.file);
        let is_only_compiled = |path: &TreePath| match checker.profile(path) {
            Some(profile) => profile.unit == Unit::Folder,
            None => Medium::of(path, b"") == Medium::Prose || is_a_sample(path),
        };
        let is_a_place = |other: &Phrase| {
            let path = paths::join(paths::folder(folder), other.word.trim_start_matches("./"));
            other.word != phrase.word && checker.before.side.entry(&path).is_some()
        };
        let may_be_meant = || {
            phrase.at.medium != Medium::Config
                || is_build_file(file)
                || paths::has_ending(file, &["yml", "yaml"])
                || phrase.evidence() >= Evidence::Hint
                || phrase.is_a_value_or_an_operand()
                || phrase.company().iter().any(is_a_place)
        };
        phrase.is_bare()
            && checker.is_a_folder(folder)
            && checker.after.side.folder(folder).is_none()
            && checker.changes.deleted_under(folder).all(is_only_compiled)
            && (project::is_vendored(file) || !may_be_meant())
    }

    /// Whether it is the path of a source without its ending, and some code adds such an ending to a variable.
    fn may_get_an_ending(&self, phrase: &Phrase, reading: &Reading) -> bool {
        let (side, ending) = (self.checker.after.side, paths::extension(&reading.target));
        let adds_it = |path: &TreePath| {
            side.bytes(path).is_some_and(|code| endings_added_in(&code).any(|added| added == ending))
        };
        let adders = || {
            let is_code = |path: &str| side.profile(path).is_some() && paths::extension(path) == ending;
            side.files_where(is_code, |code| endings_added_in(code).next().is_some())
        };
        phrase.word.contains('/')
            && self.checker.profile(&reading.target).is_some()
            && adders().into_iter().any(adds_it)
    }

    /// A word can be spelled as a folder is by chance, and so can a route.
    fn may_be_a_path(&self, phrase: &Phrase, reading: &Reading) -> bool {
        let (checker, evidence) = (self.checker, phrase.evidence());
        let has_an_ending = !checker.is_a_folder(&reading.target) && paths::name(&phrase.word).contains('.');
        let held_data = || checker.unimported().iter().any(|(old, _)| paths::is_under(old, &reading.target));
        let is_only_signs = !phrase.word.contains(char::is_alphanumeric);
        match phrase.at.medium {
            _ if has_an_ending || phrase.base == Base::OwnFolder => true,
            Medium::Code if is_only_signs => phrase.is_a_specifier(),
            _ if is_only_signs => !phrase.word.is_empty() && !phrase.is_prose() && phrase.stands_apart(),
            Medium::Code if phrase.is_bare() && !phrase.is_a_whole_string() => false,
            _ if phrase.is_bare() && evidence == Evidence::Against => false,
            // A script may have gone into any folder before it copies something.
            _ if phrase.is_bare() && reading.is_a_guess => evidence == Evidence::Sure || phrase.is_copied(),
            _ if phrase.is_bare() && evidence <= Evidence::Hint && phrase.is_in_a_sentence() => false,
            _ if self.is_only_its_packages_name(phrase, &reading.target) => false,
            Medium::Code => {
                evidence >= Evidence::Hint
                    || (evidence == Evidence::None
                        && (held_data() || self.may_get_an_ending(phrase, reading) || phrase.is_enumerated()))
            }
            _ => evidence != Evidence::Against || held_data(),
        }
    }
}
