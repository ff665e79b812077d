//! Strings and documents in which the whole old path of what moved became the new one.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;

use super::checker::Checker;
use crate::git::Mode;
use crate::prover::model::Resolution;
use crate::prover::paths;

/// A path, and some text from that file.
pub(super) type Quoted<'a> = (&'a str, &'a [u8]);

/// What a path or a qualified name can be. It does not end in a full stop.
#[expect(clippy::expect_used, reason = "the pattern is a constant")]
static RUN: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r"[\w./-]*[\w/](::?[A-Za-z_]\w*(\.\w+)*)*").expect("the pattern is valid")
});

impl Checker<'_> {
    pub(super) fn is_repathed(&self, (from, before): Quoted, (to, after): Quoted) -> bool {
        if !RUN.split(before).eq(RUN.split(after)) {
            return false;
        }
        let runs = RUN.find_iter(before).zip(RUN.find_iter(after));
        let edits: Vec<_> = runs
            .map(|(old, new)| (old.as_bytes().to_str_lossy(), new.as_bytes().to_str_lossy()))
            .filter(|(old, new)| old != new)
            .collect();
        let holds = edits.iter().all(|(old, new)| {
            self.is_new_path((from, old), (to, new)) || self.is_new_name((from, old), (to, new))
        });
        for (old, new) in edits.iter().filter(|_| holds) {
            self.count_forced_edit();
            self.note(format!("in {to}, the text `{old}` became `{new}`"));
        }
        holds
    }

    /// Where the file or the whole folder at `path` went, if it moved.
    pub(super) fn new_place_of(&self, path: &str) -> Option<String> {
        if let Some((path, _)) = self.changes.before.get_key_value(path) {
            return self.map.files.after(path).filter(|to| *to != path).map(|to| to.to_string());
        }
        if self.after.side.folder(path).is_some() || self.before.side.entry(path)?.mode != Mode::Folder {
            return None;
        }
        let contents = self.changes.deleted_under(path);
        let mut places =
            contents.map(|from| self.map.files.after(from)?.strip_suffix(from.strip_prefix(path)?));
        let first = places.next()??;
        places.all(|place| place == Some(first)).then(|| first.to_owned())
    }

    /// A path may be written from the root or from the file's own folder. A bare word is no path.
    pub(super) fn is_new_path(&self, (from, old): (&str, &str), (to, new): (&str, &str)) -> bool {
        // What follows `::` names something inside the file.
        let ((old, old_inner), (new, new_inner)) =
            (old.split_once(':').unwrap_or((old, "")), new.split_once(':').unwrap_or((new, "")));
        let frame = |path: &str| (path.starts_with('/'), path.ends_with('/'));
        let is_bare = !old.contains(['/', '.']) && paths::name(from) != ".gitmodules";
        if is_bare || old_inner != new_inner || frame(old) != frame(new) {
            return false;
        }
        let is_there = |path: &String| self.before.side.entry(path).is_some();
        let beside =
            paths::follow(paths::folder(from), old).filter(is_there).map(|path| (path, paths::folder(to)));
        let Some((before, base)) =
            beside.or_else(|| paths::follow("", old).filter(is_there).map(|path| (path, "")))
        else {
            return false;
        };
        let is_rebased = old.starts_with('.') && base == paths::folder(to) && base != paths::folder(from);
        let expected = self
            .new_place_of(&before)
            .or_else(|| (is_rebased && !self.changes.is_deleted(&before)).then_some(before));
        expected.is_some() && paths::follow(base, new) == expected
    }

    fn is_new_name(&self, (from, old): (&str, &str), (to, new): (&str, &str)) -> bool {
        self.after.side.store.profiles.iter().unique_by(|profile| profile.family).any(|profile| {
            let (before, after) = (self.before.resolver(profile), self.after.resolver(profile));
            let (Some((old_module, old_meaning)), Some((new_module, new_meaning))) =
                (before.spelling(from, old), after.spelling(to, new))
            else {
                return false;
            };
            // A name that moved code took along, as in a patch of one of its imports.
            let went_along = || {
                let is_gone = after.spelling(to, old).is_none_or(|(_, now)| {
                    now.iter().all(|binding| matches!(binding.target, Resolution::Missing(_)))
                });
                is_gone && self.map.gave_code(&old_module, &new_module)
            };
            let follows_the_module = self.map.path(&old_module).is_some_and(|path| path == new_module);
            let is_forced = old_meaning.iter().any(|binding| self.map.pointed_at_a_move(binding))
                || (follows_the_module && old_module != new_module)
                || went_along();
            let exists = !old_meaning.iter().any(|binding| matches!(binding.target, Resolution::Missing(_)));
            exists && is_forced && self.same_targets(&old_meaning, &new_meaning)
        })
    }
}
