//! The module of a definition, which it must keep if code that asks for a module may get it.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::lookup::Lookup;
use super::origin_readers::{
    Reader, Readers, Subject, files_that_ask, files_that_may_print_a_class, tests_of_origins,
};
use super::renaming::dialect::DIALECT;
use crate::prover::front::objects::{ClassRef, Known, Objects, Target};
use crate::prover::model::facts::{NameTest, PythonFact};
use crate::prover::model::{
    Binding, Fact, Handling, ItemRef, Kind, Meaning, Reference, Resolution, Role, TokenKind,
};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{Resolver, Spellers};
use crate::prover::tree::Snapshot;
use crate::prover::words::{is_among, is_word_byte};
use crate::text;

/// What these make has the module of their caller.
const MAKERS: &str = "Enum Flag IntEnum NamedTuple NewType StrEnum TypedDict make_dataclass namedtuple type";

#[derive(Default)]
pub struct Origins {
    known: Rc<Known>,
    readers: Readers,
    askers: OnceCell<Vec<TreePath>>,
    printers: OnceCell<Vec<TreePath>>,
    tests: OnceCell<Vec<NameTest>>,
}

/// The values that have the module of one item.
struct Offspring<'i> {
    item: &'i ItemRef,
    classes: Vec<ClassRef>,
    /// It makes a class by a call.
    makes_classes: bool,
    /// Code can hold a function that it is or defines.
    has_functions: bool,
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
fn has_an_origin(item: &ItemRef) -> bool {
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

/// Whether a function defines another. The key of a sort gets nowhere.
fn defines_more(function: &ItemRef) -> bool {
    static SORT_KEY: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\b(max|min|sort|sorted)\([^()]*\bkey=lambda\b"));
    let count = |keyword: &[u8]| function.texts(TokenKind::Leaf).filter(|text| *text == keyword).count();
    count(b"def") > 1 || count(b"lambda") > SORT_KEY.find_iter(function.bytes()).count()
}

/// Whether code does nothing with a function but call it by its name, and it defines no other.
fn is_only_called(objects: &Objects, lookup: &Lookup, function: &ItemRef) -> bool {
    let word = function.word();
    let is_decorated = function
        .references
        .iter()
        .any(|used| matches!(used.handling, Handling::Decorates { .. }) && used.last() != "staticmethod");
    let side = objects.spellers.side;
    let only_calls = |path: &TreePath| {
        let Ok(file) = side.file(path) else { return false };
        let takes_it = |item: &ItemRef| {
            let is_taken = |used: &Reference| {
                let mut later = used.path.iter().skip_while(|part| *part != word);
                later.next().is_some() && (later.next().is_some() || used.handling != Handling::Called)
            };
            let is_its_name = |text: &[u8]| text.trim_with(|c| c == '"' || c == '\'') == word.as_bytes();
            item.references.iter().any(is_taken)
                || item.texts(TokenKind::Text).any(is_its_name)
                || item.bytes().split_str(&format!(".{word}")).skip(1).any(ends_a_value)
        };
        !file.imports.iter().any(|import| import.member == word && import.name != word)
            && !file.all_items().any(|item| takes_it(&item))
            && !(file.binds(word)
                && (file.source.contains_str("globals()") || lookup.is_stored(file.profile.short_name(path))))
    };
    // A runner takes a test as a value.
    !is_decorated
        && !defines_more(function)
        && !word.starts_with("test")
        && objects.containing(word).iter().filter(|path| side.spells(path, word)).all(only_calls)
}

impl<'i> Offspring<'i> {
    fn of(objects: &Objects, lookup: &Lookup, item: &'i ItemRef) -> Self {
        let mut classes = objects.classes_in(&item.file);
        classes.retain(|class| item.span.contains(&class.span.start));
        let has_functions = !is_a_function(item) || !is_only_called(objects, lookup, item);
        Self { item, classes, makes_classes: calls_a_maker(item), has_functions }
    }

    fn has_classes(&self) -> bool {
        self.makes_classes || !self.classes.is_empty()
    }

    fn may_be(&self, objects: &Objects, subject: &Subject) -> bool {
        let mut lineages = self.classes.iter().map(|class| objects.lineage(class));
        match subject {
            Subject::Anything => self.has_functions || self.has_classes(),
            Subject::AnyClass => self.has_classes(),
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
    fn files_that_name_a_class(&self, objects: &Objects) -> Vec<TreePath> {
        let bases = self.classes.iter().flat_map(|class| objects.lineage(class).classes.clone());
        let namers = self
            .classes
            .iter()
            .flat_map(|class| objects.holders(&class.file, class.span.start).files.clone());
        bases.map(|class| class.file).chain(namers).map(|file| file.path.clone()).unique().collect()
    }
}

impl Origins {
    fn with_objects<T>(
        &self,
        resolver: &dyn Resolver,
        side: &Snapshot,
        ask: impl FnOnce(&Objects) -> T,
    ) -> T {
        ask(&Objects::with(&DIALECT, resolver, &Spellers::new(side), Rc::clone(&self.known)))
    }

    /// The name of the item's module, and what each test of such a name makes of it.
    pub fn needs(&self, resolver: &dyn Resolver, lookup: &Lookup, item: &ItemRef) -> Meaning {
        if !has_an_origin(item) {
            return Meaning::new();
        }
        let module = lookup.modules.layout().name_of(&item.file.path);
        let tests = self.tests.get_or_init(|| self.with_objects(resolver, lookup.side, tests_of_origins));
        let dotted = item.file.path.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
        let names = || std::iter::successors(Some(&*dotted), |name| Some(name.split_once('.')?.1));
        let outcome = |test: &NameTest| {
            PythonFact::OriginTest(
                test.clone(),
                [test.holds_for(&module), names().any(|it| test.holds_for(it))],
            )
        };
        let facts = tests.iter().map(outcome).chain([PythonFact::Origin(module.clone())]);
        facts.map(|fact| Binding::within_reach(fact, true)).collect()
    }

    /// Where code that may have been handed one of its classes makes text of a value that it does not show.
    fn printer_near(&self, objects: &Objects, offspring: &Offspring) -> Option<String> {
        let item = offspring.item;
        let is_a_value = |class: &ClassRef| objects.loose(&Target::Classes(vec![class.clone()])).is_some();
        (offspring.makes_classes || offspring.classes.iter().any(is_a_value)).then_some(())?;
        objects.reach(&item.file, item.span.start).iter().find_map(|(file, span)| {
            let is_there =
                |it: &&Reader| span.contains(&it.offset) && it.subjects.contains(&Subject::UnknownText);
            Some(self.readers.of(objects, &file.path).iter().find(is_there)?.place.clone())
        })
    }

    /// Where code may ask something of the item for its module, and does only `test` with that, or else keeps it.
    fn reader_of(
        &self,
        objects: &Objects,
        lookup: &Lookup,
        item: &ItemRef,
        test: Option<&NameTest>,
    ) -> Option<String> {
        let offspring = Offspring::of(objects, lookup, item);
        if !offspring.has_functions && !offspring.has_classes() {
            return None;
        }
        let is_listed = |test: &&NameTest| self.tests.get().is_some_and(|all| all.contains(test));
        let may_get_it = |reader: &&Reader| {
            reader.test.as_ref().filter(is_listed) == test
                && reader.subjects.iter().any(|it| offspring.may_be(objects, it))
        };
        let among = |paths: &[TreePath]| {
            paths
                .iter()
                .find_map(|path| Some(self.readers.of(objects, path).iter().find(may_get_it)?.place.clone()))
        };
        let may_be_printed = || test.is_none() && offspring.has_classes();
        let printers = || among(self.printers.get_or_init(|| files_that_may_print_a_class(objects)));
        among(self.askers.get_or_init(|| files_that_ask(objects))).or_else(|| {
            may_be_printed().then(|| {
                printers()
                    .or_else(|| among(&offspring.files_that_name_a_class(objects)))
                    .or_else(|| self.printer_near(objects, &offspring))
            })?
        })
    }

    /// Values are not followed: one that code can hold may get to any reader that does not show what it takes.
    pub fn weigh(
        &self,
        resolver: &dyn Resolver,
        lookup: &Lookup,
        item: &ItemRef,
        need: &Binding,
    ) -> Option<Binding> {
        let reader = |test| {
            self.with_objects(resolver, lookup.side, |objects| self.reader_of(objects, lookup, item, test))
        };
        let fact = match &need.target {
            Resolution::Need(Fact::Python(PythonFact::Origin(name))) => {
                PythonFact::OriginReadAt(name.clone(), reader(None)?)
            }
            Resolution::Need(Fact::Python(fact @ PythonFact::OriginTest(test, _))) => {
                reader(Some(test)).map(|_| fact.clone())?
            }
            _ => return Some(need.clone()),
        };
        Some(Binding::within_reach(fact, true))
    }
}
