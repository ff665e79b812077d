//! Which functions of the changed files any code takes as a value, and not only calls.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::keepers::Keepers;
use super::travels::Cargo;
use crate::prover::front::objects::{Memo, Objects};
use crate::prover::front::python::lookup::Lookup;
use crate::prover::model::{Family, File, Handling, Kind, Token, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::resolve::ChangedPaths;
use crate::prover::words::is_word_byte;

pub struct Takers {
    changed: ChangedPaths,
    /// The files that spell the name of each function.
    spellers: OnceCell<FxHashMap<String, Vec<TreePath>>>,
    taken: Memo<FxHashSet<String>>,
}

pub fn is_a_function(kind: Kind) -> bool {
    matches!(kind, Kind::Function | Kind::Method | Kind::StaticMethod)
}

impl Takers {
    pub fn new(changed: ChangedPaths) -> Self {
        Self { changed, spellers: OnceCell::new(), taken: Memo::default() }
    }

    fn spellers(&self, objects: &Objects) -> &FxHashMap<String, Vec<TreePath>> {
        self.spellers.get_or_init(|| {
            let files = self.changed.iter().filter_map(|path| objects.spellers.side.file(path).ok());
            let mut words = BTreeSet::new();
            for file in files.filter(|file| file.profile.family == Family::Python) {
                words.extend(
                    file.items.iter().filter(|it| is_a_function(it.kind)).map(|it| it.word().to_owned()),
                );
            }
            objects.spellers.by_word(Family::Python, words)
        })
    }

    fn taken_in(
        &self,
        objects: &Objects,
        keepers: &Keepers,
        lookup: &Lookup,
        file: &Rc<File>,
    ) -> FxHashSet<String> {
        let is_sought = |word: &str| self.spellers(objects).contains_key(word);
        let is_lent = |end: usize| {
            let traffic = keepers.traffic(file);
            let ways = traffic.as_ref().as_ref().and_then(|it| it.arguments.get(&end));
            ways.is_some_and(|ways| keepers.confine(objects, file, ways, Cargo::Function))
        };
        let aliased = file.imports.iter().filter(|import| import.name != import.member);
        let mut taken: FxHashSet<String> = aliased.map(|import| import.member.clone()).collect();
        for item in file.all_items() {
            for used in &item.references {
                let is_kept =
                    || used.handling != Handling::Called && !is_lent(used.offset + used.to_string().len());
                let whole = usize::from(!is_sought(used.last()) || !is_kept());
                taken.extend(used.path.iter().rev().skip(whole).filter(|word| is_sought(word)).cloned());
            }
            // What is put in the place of a function does not get that function.
            let is_replaced = |text: &Token| {
                let earlier = file.text(item.span.start..text.span().start);
                says!(
                    earlier.lines().next_back().unwrap_or_default(),
                    r"(?-u)(^|[^.\w]|\b(monkeypatch|mp|m)\.)setattr\([\w.]+, $"
                ) && !file.source.contains_str("def setattr(")
            };
            let texts = item.tokens.iter().filter(|it| it.kind == TokenKind::Text);
            let spelled = texts.map(|it| (it, file.text(it.span()).trim_with(|c| c == '"' || c == '\'')));
            let strings = spelled.filter(|(it, text)| text.to_str().is_ok_and(is_sought) && !is_replaced(it));
            taken.extend(strings.map(|(_, text)| text.to_str_lossy().into_owned()));
        }
        for start in file.source.find_iter(".").map(|dot| dot + 1) {
            let end = start + file.text_from(start).iter().take_while(|byte| is_word_byte(**byte)).count();
            let word = file.text(start..end).to_str_lossy();
            if is_sought(&word) && !file.text_from(end).starts_with(b"(") && !is_lent(end) {
                taken.insert(word.into_owned());
            }
        }
        let mut bound = file
            .symbols
            .iter()
            .map(|it| &it.name.word)
            .filter(|it| is_sought(it) && file.binds(it))
            .peekable();
        let is_listed =
            || file.source.contains_str("globals()") || lookup.is_stored(file.profile.short_name(&file.path));
        if bound.peek().is_some() && is_listed() {
            taken.extend(bound.cloned());
        }
        taken
    }

    pub fn take(&self, objects: &Objects, keepers: &Keepers, lookup: &Lookup, word: &str) -> bool {
        let takes_it = |path: &TreePath| {
            let Ok(file) = objects.spellers.side.file(path) else { return true };
            self.taken.get(&file, 0, || self.taken_in(objects, keepers, lookup, &file)).contains(word)
        };
        self.spellers(objects).get(word).is_none_or(|paths| paths.iter().any(takes_it))
    }
}
