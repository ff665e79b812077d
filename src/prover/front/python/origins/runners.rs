//! The code that can get a test as a value, other than from the test itself.

use std::rc::Rc;

use bstr::ByteSlice;

use crate::prover::front::objects::{Objects, module_word};
use crate::prover::front::python::lookup::Lookup;
use crate::prover::model::{File, Import, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::python::{first_name, is_among_tests, is_test};
use crate::prover::words::{has_word, is_among};

fn has_a_string_with(file: &Rc<File>, word: &str) -> bool {
    has_word(&file.source, word)
        && file.all_items().any(|item| item.texts(TokenKind::Text).any(|text| has_word(text, word)))
}

/// Whether code other than a runner may go through the members of a file of tests.
pub fn is_in_hand(objects: &Objects, lookup: &Lookup, file: &File) -> bool {
    let is_its_name = |line: &[u8]| {
        says!(line, r"(?-u)(^|[^.\w])__name__\b|\bglobals\(\)")
            && !says!(line, r#"(?-u)["']__main__|getLogger\(__name__"#)
    };
    let word = module_word(file);
    file.source.lines().any(is_its_name)
        || lookup.is_stored(word)
        || objects.spelling(word).iter().any(|other| has_a_string_with(other, word))
}

/// A runner hands tests, and their classes, to its hooks, to fixtures and to their helpers.
pub fn may_get_tests(objects: &Objects, path: &TreePath) -> bool {
    let Ok(file) = objects.spellers.side.file(path) else { return true };
    let word = module_word(&file);
    let names_it = |import: &Import| import.member == word || has_word(import.source.as_bytes(), word);
    let is_a_helper = || objects.spelling(word).iter().any(|other| other.imports.iter().any(names_it));
    let is_a_plugin = || {
        file.imports.iter().any(|it| is_among("_pytest nose pytest unittest", first_name(&it.source)))
            || file.source.contains_str("def pytest_")
    };
    paths::stem(path) == "conftest"
        || (is_a_plugin() && !is_test(path))
        || (is_among_tests(path) && is_a_helper())
}
