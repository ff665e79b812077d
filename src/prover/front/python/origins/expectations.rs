//! Whether a test can tell the name of a module from another. All that comes of a test is that it passes or
//! fails, so it must have the name from somewhere else too.

use std::rc::Rc;

use bstr::ByteSlice;

use crate::prover::front::objects::{Objects, module_word};
use crate::prover::front::python::lookup::Lookup;
use crate::prover::model::{File, Import, ItemRef, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::python::{first_name, is_among_tests, is_test};
use crate::prover::words::{has_word, is_among};

fn has_a_string_with(file: &Rc<File>, word: &str) -> bool {
    has_word(&file.source, word)
        && file.all_items().any(|item| item.texts(TokenKind::Text).any(|text| has_word(text, word)))
}

fn reads_its_own_name(file: &File) -> bool {
    let is_read = |line: &[u8]| {
        says!(line, r"(?-u)(^|[^.\w])__name__\b") && !says!(line, r#"(?-u)["']__main__|getLogger\(__name__"#)
    };
    file.source.contains_str("__name__") && file.source.lines().any(is_read)
}

/// A runner hands tests, and their classes, to its hooks, to fixtures and to their helpers.
fn may_get_tests(objects: &Objects, file: &File) -> bool {
    let (path, word) = (&file.path, module_word(file));
    let names_it = |import: &Import| import.member == word || has_word(import.source.as_bytes(), word);
    let is_a_helper = || objects.spelling(word).iter().any(|other| other.imports.iter().any(names_it));
    let is_a_plugin = || {
        file.imports.iter().any(|it| is_among("_pytest nose pytest unittest", first_name(&it.source)))
            || file.source.contains_str("def pytest_")
    };
    paths::stem(path) == "conftest"
        || is_a_plugin() && !is_test(path)
        || (is_among_tests(path) && is_a_helper())
}

/// What the tests know of the module of one item.
pub struct Expectations<'e> {
    objects: &'e Objects<'e>,
    item: &'e ItemRef,
    /// The files that have the item or name it.
    holders: Vec<Rc<File>>,
    /// Any reader may tell them what they compare with that knowledge.
    know_the_name: bool,
}

impl<'e> Expectations<'e> {
    pub fn of(objects: &'e Objects<'e>, lookup: &Lookup, item: &'e ItemRef) -> Self {
        let (side, file) = (objects.spellers.side, &item.file);
        let (word, holders) = (module_word(file), objects.holders(file, item.span.start).files.clone());
        let dotted = lookup.modules.layout().name_of(&file.path);
        let is_in_data = || {
            let mut paths = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            paths.any(|path| {
                is_among_tests(path)
                    && !path.ends_with(".py")
                    && side.spells(path, word)
                    && side.bytes(path).is_some_and(|text| text.contains_str(&dotted))
            })
        };
        // Whoever has a module of tests in hand may sort its members by where they come from.
        let is_in_hand = |holder: &Rc<File>| {
            let word = module_word(holder);
            reads_its_own_name(holder)
                || lookup.is_stored(word)
                || objects.spelling(word).iter().any(|other| has_a_string_with(other, word))
        };
        let know_the_name = is_in_data() || (is_among_tests(&file.path) && holders.iter().any(is_in_hand));
        Self { objects, item, holders, know_the_name }
    }

    pub fn may_depend_on(&self, reader: &TreePath, offset: usize) -> bool {
        let Ok(file) = self.objects.spellers.side.file(reader) else { return true };
        let spells_it = |file: &Rc<File>| {
            is_among_tests(&file.path) && has_a_string_with(file, module_word(&self.item.file))
        };
        let compares_names = || {
            let line = file.source.lines().nth(file.line_of(offset).saturating_sub(1)).unwrap_or_default();
            says!(
                line,
                r"(?-u)__module__.*([=!]=|,| in |startswith).*__(module|name)__|__name__.*[=!]=.*__module__"
            )
        };
        self.know_the_name
            || self.holders.iter().any(|holder| holder.path == *reader)
            || match is_among_tests(&self.item.file.path) {
                true => may_get_tests(self.objects, &file),
                false => {
                    spells_it(&file)
                        || compares_names()
                        || (!is_test(reader) && self.holders.iter().any(spells_it))
                }
            }
    }
}
