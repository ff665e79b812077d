//! What a test puts in the place of a module or a function. Its names follow those of the original by hand.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use crate::prover::front::objects::{Access, Objects, Type, module_word, place};
use crate::prover::model::{File, Import, TokenKind};
use crate::prover::project::python::is_among_tests;
use crate::prover::project::texts::may_patch;
use crate::prover::resolve::Occurrence;

/// Whether a string of the file ends in `word`, and may be the target of a patch.
fn patches(file: &Rc<File>, word: &str) -> bool {
    let is_a_target = |text: &[u8]| {
        text.trim_with(|c| c == '"' || c == '\'').rsplit_str(".").next() == Some(word.as_bytes())
    };
    (may_patch(&file.source) || file.source.contains_str("sys.modules"))
        && file.all_items().any(|item| item.texts(TokenKind::Text).any(is_a_target))
}

/// The files that may put something else in the place of a function or a class that is called `word`.
pub fn replacers(objects: &Objects, word: &str) -> Vec<Rc<File>> {
    let replaces = |file: &Rc<File>| {
        let is_assigned =
            || objects.sketch(file).accesses.values().any(|it| it.word == word && it.is_written);
        let has_mocks = says!(&file.source, r"(?-u)[Mm]ock|patch|Namespace|\.assert_|\.call_args");
        patches(file, word) || (is_among_tests(&file.path) && (has_mocks || is_assigned()))
    };
    objects.spelling(word).into_iter().filter(replaces).collect()
}

/// Whether the file at `path` may have what stands in for the module `home`, under any name that an import gives it.
pub fn may_have_a_stand_in(objects: &Objects, path: &str, home: &File) -> bool {
    let word = module_word(home);
    let is_of_it = |import: &&Import| {
        import.member == word || import.source.rsplit('.').next() == Some(word) && import.member.is_empty()
    };
    let importers = objects.spelling(word);
    let aliases =
        importers.iter().flat_map(|file| file.imports.iter().filter(is_of_it).map(|import| &*import.name));
    aliases.chain([word]).unique().any(|name| {
        let files = objects.spelling(name);
        files.iter().any(|file| (is_among_tests(path) || *file.path == *path) && patches(file, name))
    })
}

pub fn may_be_of_a_stand_in(objects: &Objects, usage: &Occurrence, home: &File) -> bool {
    let is_of_an_object = |access: &Access| {
        let is_named =
            |it: &Type| matches!(it, Type::Module(_) | Type::Outside(_) | Type::Scalar | Type::Collection(_));
        !objects.types(&usage.file, &access.receiver).iter().all(is_named)
    };
    (usage.is_argument || objects.with_access(usage, is_of_an_object) == Some(true))
        && may_have_a_stand_in(objects, &usage.file.path, home)
}

/// Where a test writes out the call of a method that it expects of a mock.
pub fn expected_call(objects: &Objects, method: &str) -> Option<String> {
    objects.spelling(method).iter().find_map(|file| {
        let sketch = objects.sketch(file);
        let (at, _) =
            sketch.accesses.iter().find(|(_, it)| it.word == method && it.receiver.word() == "call")?;
        Some(place(file, *at))
    })
}
