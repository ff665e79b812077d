//! Code runs in the folder of its module or crate, and has only that one's resources. When it goes to another, the
//! data that it spells must go too.

use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::checker::Checker;
use crate::prover::model::{ItemRef, Naming, Token};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::governs_its_folder;
use crate::prover::tree::Snapshot;
use crate::text;

/// The folders that have a manifest.
struct Units<'a>(FxHashSet<&'a str>);

impl<'a> Units<'a> {
    fn of(side: &'a Snapshot) -> Self {
        let files = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        Self(files.filter(|path| governs_its_folder(path)).map(|path| paths::folder(path)).collect())
    }

    fn around<'p>(&self, path: &'p str) -> &'p str {
        paths::ancestors(path).find(|folder| self.0.contains(folder)).unwrap_or_default()
    }
}

/// Each string that is a relative path, or one from the top of the class path, and is more than compared.
fn paths_in(item: &ItemRef) -> impl Iterator<Item = String> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r#"(?-u)"(?:classpath\*?:|\$CARGO_MANIFEST_DIR|\.)?/?([\w-]+[./][\w./-]*)""#)
    });
    let is_compared = |token: &&Token| {
        let lead = item.file.text(item.span.start..token.span().start);
        says!(lead, r"(?-u)([=!]= |\.(contains|equals|(end|start)s(With|_with))\()$")
    };
    let strings = item.tokens.iter().filter(|token| item.file.text(token.span()).ends_with(b"\""));
    let paths = strings
        .filter(move |it| !is_compared(it))
        .flat_map(|it| text::captured(&PATH, item.file.text(it.span())));
    paths.map(|path| path.trim_end_matches('/').to_owned())
}

impl Checker<'_> {
    pub(super) fn check_data_of_units(&self) {
        let (before, [was, is]) =
            (self.before.side, [&self.before, &self.after].map(|it| Units::of(it.side)));
        let is_built_by_units = |path: &str| {
            self.profile(path).is_some_and(|it| it.naming == Naming::Freely && it.headers.is_none())
        };
        let mut data_of = FxHashMap::default();
        for (from, to) in self.map.renames().chain(self.flows()).filter(|(from, _)| is_built_by_units(from)) {
            let (old, new) = (was.around(from), is.around(to));
            if self.destination(old).as_deref() == Some(new) {
                continue;
            }
            let list = |old: &&str| -> Vec<&TreePath> {
                let files = before.listing().unwrap_or_default().iter().map(|(path, _)| path);
                let own = files.filter(|path| was.around(path) == *old);
                own.filter(|path| self.profile(path).is_none() && !governs_its_folder(path)).collect()
            };
            let data = &*data_of.entry(old).or_insert_with_key(list);
            let is_left_behind = |word: &String| {
                let is_it = |path: &&&TreePath| format!("/{path}/").contains(&format!("/{word}/"));
                let mut spelled = data.iter().filter(is_it).peekable();
                spelled.peek().is_some()
                    && spelled.all(|path| self.map.path(path).is_none_or(|now| is.around(&now) != new))
            };
            let Ok(file) = before.file(from) else { continue };
            for item in file.all_items() {
                let Some(now) = self.map.items.after(&item).filter(|now| now.file.path == *to) else {
                    continue;
                };
                if let Some(word) = paths_in(&item).find(is_left_behind) {
                    let reason = format!("`{word}` stays in the module that {} left", now.describe());
                    self.doubt(self.after.at_item(now), reason);
                }
            }
        }
    }
}
