//! The classes and functions that get their module from one item, and whether code can hold them.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::keepers::Keepers;
use super::readers::Subject;
use super::travels::{Cargo, Ways};
use crate::prover::front::objects::{ClassRef, Objects};
use crate::prover::front::python::lookup::Lookup;
use crate::prover::model::{Handling, ItemRef, Kind, Reference, Role, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::words::{fits_any, is_among, is_word_byte};
use crate::text;

/// What these make has the module of their caller.
const MAKERS: &str = "Enum Flag IntEnum NamedTuple NewType StrEnum TypedDict make_dataclass namedtuple type";
const NO_EXCEPTIONS: &str = "abc.ABC dict enum.* int list object set str tuple typing.* unittest.TestCase";

/// The values that have the module of one item.
pub struct Offspring<'i> {
    pub item: &'i ItemRef,
    pub classes: Vec<ClassRef>,
    /// It makes a class by a call.
    pub makes_classes: bool,
    /// Code can hold a function that it is or defines.
    pub has_functions: bool,
}

fn calls_a_maker(item: &ItemRef) -> bool {
    // With one argument, `type` only asks for a class.
    static ASKING: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)^type\(\s*\w[^,()]*\)"));
    let makes_one = |used: &Reference| {
        used.handling == Handling::Called
            && is_among(MAKERS, used.last())
            && !ASKING.is_match(item.file.text_from(used.offset))
    };
    let inner = item.file.inside(item.id).map(|id| item.file.item(id));
    [item.clone()].into_iter().chain(inner).any(|own| own.references.iter().any(makes_one))
}

fn is_a_function(item: &ItemRef) -> bool {
    matches!(item.kind, Kind::Function | Kind::Method | Kind::StaticMethod)
}

/// Whether the item is or makes something that has a `__module__`, and can change its module.
pub fn has_an_origin(item: &ItemRef) -> bool {
    let is_one = match item.kind {
        Kind::Class => {
            let has_its_own = item.file.members_named(Some(item.id), "__module__").next().is_some();
            !has_its_own
                || item
                    .file
                    .inside(item.id)
                    .any(|id| item.file.items[id].kind == Kind::Class || is_a_function(&item.file.item(id)))
        }
        _ => {
            is_a_function(item)
                || ["lambda", "def", "class"].iter().any(|it| item.has_token(it))
                || calls_a_maker(item)
        }
    };
    is_one && (item.parent.is_none() || item.role == Role::Standalone)
}

/// Whether the name before `rest` is whole, and is not called.
fn ends_a_value(rest: &[u8]) -> bool {
    rest.first().is_none_or(|next| *next != b'(' && !is_word_byte(*next))
}

/// Whether code does nothing with a function, and with those that it makes, but call them.
fn is_only_called(objects: &Objects, keepers: &Keepers, lookup: &Lookup, function: &ItemRef) -> bool {
    let is_confined = |file, ways: &Ways| keepers.confine(objects, file, ways, Cargo::Function);
    let keeps_its_own = || {
        let makes_none =
            function.texts(TokenKind::Leaf).filter(|it| matches!(*it, b"def" | b"lambda")).count() == 1;
        makes_none
            || keepers.traffic(&function.file).as_ref().as_ref().is_some_and(|traffic| {
                let mut inner = traffic.functions.range(function.span.clone()).skip(1);
                inner.all(|(_, ways)| is_confined(&function.file, ways))
            })
    };
    let word = function.word();
    let is_decorated = function
        .references
        .iter()
        .any(|used| matches!(used.handling, Handling::Decorates { .. }) && used.last() != "staticmethod");
    let side = objects.spellers.side;
    let only_calls = |path: &TreePath| {
        let Ok(file) = side.file(path) else { return false };
        let is_lent = |end: usize| {
            let traffic = keepers.traffic(&file);
            let ways = traffic.as_ref().as_ref().and_then(|it| it.arguments.get(&end));
            ways.is_some_and(|ways| keepers.confine(objects, &file, ways, Cargo::Function))
        };
        let takes_it = |item: &ItemRef| {
            let is_taken = |used: &Reference| {
                let mut later = used.path.iter().skip_while(|part| *part != word);
                let is_kept =
                    || used.handling != Handling::Called && !is_lent(used.offset + used.to_string().len());
                later.next().is_some() && (later.next().is_some() || is_kept())
            };
            let is_a_value = |at: usize| {
                let end = item.span.start + at + 1 + word.len();
                ends_a_value(file.text_from(end)) && !is_lent(end)
            };
            let is_its_name = |text: &[u8]| text.trim_with(|c| c == '"' || c == '\'') == word.as_bytes();
            item.references.iter().any(is_taken)
                || item.texts(TokenKind::Text).any(is_its_name)
                || item.bytes().find_iter(&format!(".{word}")).any(is_a_value)
        };
        !file.imports.iter().any(|import| import.member == word && import.name != word)
            && !file.all_items().any(|item| takes_it(&item))
            && !(file.binds(word)
                && (file.source.contains_str("globals()") || lookup.is_stored(file.profile.short_name(path))))
    };
    // A runner takes a test as a value.
    !is_decorated
        && keeps_its_own()
        && !word.starts_with("test")
        && objects.containing(word).iter().filter(|path| side.spells(path, word)).all(only_calls)
}

impl<'i> Offspring<'i> {
    pub fn of(objects: &Objects, keepers: &Keepers, lookup: &Lookup, item: &'i ItemRef) -> Self {
        let mut classes = objects.classes_in(&item.file);
        classes.retain(|class| item.span.contains(&class.span.start));
        let has_functions = !is_a_function(item) || !is_only_called(objects, keepers, lookup, item);
        Self { item, classes, makes_classes: calls_a_maker(item), has_functions }
    }

    pub fn has_classes(&self) -> bool {
        self.makes_classes || !self.classes.is_empty()
    }

    pub fn may_be(&self, objects: &Objects, subject: &Subject) -> bool {
        let mut lineages = self.classes.iter().map(|class| objects.lineage(class));
        match subject {
            Subject::Anything => self.has_functions || self.has_classes(),
            Subject::AnyClass => self.has_classes(),
            Subject::AnyException => {
                self.makes_classes
                    || lineages
                        .any(|it| it.is_open || it.outside.iter().any(|base| !fits_any(NO_EXCEPTIONS, base)))
            }
            Subject::MadeClass => self.makes_classes,
            Subject::UnknownText => false,
            Subject::Heirs(base) => {
                self.makes_classes || lineages.any(|it| it.is_open || it.classes.contains(base))
            }
            Subject::TextOf(base) => lineages.any(|it| {
                it.classes.contains(base)
                    && it.outside.iter().all(|base| is_among("object abc.ABC typing.Generic", base))
                    && it.classes.iter().all(|class| class.decorators.is_empty())
                    && !it.declares_one_of("__repr__ __str__")
            }),
            Subject::Function(path, start) => *path == self.item.file.path && self.item.span.contains(start),
        }
    }

    /// Where code can print one of its classes without asking a value for it.
    pub fn files_that_name_a_class(&self, objects: &Objects) -> Vec<TreePath> {
        let bases = self.classes.iter().flat_map(|class| objects.lineage(class).classes.clone());
        let namers = self
            .classes
            .iter()
            .flat_map(|class| objects.holders(&class.file, class.span.start).files.clone());
        bases.map(|class| class.file).chain(namers).map(|file| file.path.clone()).unique().collect()
    }
}
