//! The classes and functions that get their module from one item, and whether code can hold them.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::keepers::Keepers;
use super::readers::Subject;
use super::runners;
use super::takers::{Takers, is_a_function};
use super::travels::Cargo;
use crate::prover::front::objects::{ClassRef, Memo, Objects};
use crate::prover::front::python::lookup::Lookup;
use crate::prover::model::{Handling, ItemRef, Kind, Reference, Role};
use crate::prover::paths::TreePath;
use crate::prover::project::python::is_test;
use crate::prover::resolve::ChangedPaths;
use crate::prover::words::{fits_any, has_word, is_among};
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
    /// It is a test, and only its runner holds any of them.
    pub is_only_run: bool,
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

pub fn may_have_classes(item: &ItemRef) -> bool {
    has_word(item.bytes(), "class") || calls_a_maker(item)
}

/// Whether the item is or makes something that has a `__module__`, and can change its module.
pub fn has_an_origin(item: &ItemRef) -> bool {
    let is_one = match item.kind {
        Kind::Class => {
            let has_its_own = item.file.members_named(Some(item.id), "__module__").next().is_some();
            !has_its_own
                || item.file.inside(item.id).any(|id| {
                    item.file.items[id].kind == Kind::Class || is_a_function(item.file.items[id].kind)
                })
        }
        _ => {
            is_a_function(item.kind)
                || ["lambda", "def", "class"].iter().any(|it| item.has_token(it))
                || calls_a_maker(item)
        }
    };
    is_one && (item.parent.is_none() || item.role == Role::Standalone)
}

/// Whether code does nothing with the lambdas and the nested functions of an item but call them.
fn keeps_its_functions(objects: &Objects, keepers: &Keepers, item: &ItemRef) -> bool {
    let inner = item.file.inside(item.id).map(|id| item.file.item(id));
    let declared = [item.clone()].into_iter().chain(inner).filter(|it| is_a_function(it.kind)).count();
    let made = item.bytes().lines().filter(|line| says!(line, r"(?-u)\bdef\b")).count();
    let is_a_method =
        |start: &usize| objects.sketch(&item.file).functions.get(start).is_some_and(|it| it.owner.is_some());
    (made <= declared && !has_word(item.bytes(), "lambda"))
        || keepers.traffic(&item.file).as_ref().as_ref().is_some_and(|traffic| {
            let all = traffic.functions.range(item.span.clone());
            let mut inner =
                all.skip(usize::from(is_a_function(item.kind))).filter(|(start, _)| !is_a_method(start));
            inner.all(|(_, ways)| keepers.confine(objects, &item.file, ways, Cargo::Function))
        })
}

/// Whether a class of tests hands neither its objects, itself nor its methods to anything.
fn keeps_to_itself(objects: &Objects, class: &ClassRef) -> bool {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?-u)\bdef \w+\(\s*(?:self|cls)\b|super\(\w+, \w+\)|\b(?<own>self|cls)\b(?:\.(?<member>\w+)(?<call>\()?)?",
        )
    });
    let lineage = objects.lineage(class);
    let is_a_method = |word: &[u8]| {
        let mut members = lineage.classes.iter().flat_map(|it| &it.members);
        word.starts_with(b"__") || members.any(|it| it.kind == Kind::Method && it.word.as_bytes() == word)
    };
    let hands_one_on = |own: &ClassRef| {
        OWN.captures_iter(own.file.text(own.span.clone())).any(|found| match found.name("member") {
            Some(member) => found.name("call").is_none() && is_a_method(member.as_bytes()),
            None => found.name("own").is_some(),
        })
    };
    !lineage.is_open
        && lineage.outside.iter().all(|base| base == "object" || base.ends_with("TestCase"))
        && !lineage.classes.iter().any(hands_one_on)
}

/// What is known of how code holds the functions and the tests of one side.
pub struct Holding {
    pub keepers: Keepers,
    takers: Takers,
    is_in_hand: Memo<bool>,
}

impl Holding {
    pub fn new(changed: ChangedPaths) -> Self {
        Self { keepers: Keepers::default(), takers: Takers::new(changed), is_in_hand: Memo::default() }
    }

    /// Whether code does nothing with a function, and with those that it makes, but call them.
    fn is_only_called(&self, objects: &Objects, lookup: &Lookup, function: &ItemRef) -> bool {
        let decorates = |used: &Reference| {
            matches!(used.handling, Handling::Decorates { .. }) && used.last() != "staticmethod"
        };
        // A runner takes a test as a value.
        !function.references.iter().any(decorates)
            && !function.word().starts_with("test")
            && keeps_its_functions(objects, &self.keepers, function)
            && !self.takers.take(objects, &self.keepers, lookup, function.word())
    }

    fn is_only_run(&self, objects: &Objects, lookup: &Lookup, offspring: &Offspring) -> bool {
        let (item, file) = (offspring.item, &offspring.item.file);
        let is_a_lone_test = || match offspring.classes.as_slice() {
            [] => {
                is_a_function(item.kind)
                    && item.word().starts_with("test")
                    && !self.takers.take(objects, &self.keepers, lookup, item.word())
            }
            [class] => {
                item.kind == Kind::Class
                    && keeps_to_itself(objects, class)
                    && objects.holders(file, item.span.start).items.is_empty()
            }
            _ => false,
        };
        let is_decorated_by_a_library = || {
            let sketch = objects.sketch(file);
            let own = sketch.functions.range(item.span.clone()).flat_map(|(_, it)| &it.decorators);
            let all = own.chain(offspring.classes.iter().flat_map(|it| &it.decorators));
            all.flat_map(|it| objects.types(file, it)).all(|it| it.is_outside())
        };
        is_test(&file.path)
            && !offspring.makes_classes
            && is_a_lone_test()
            && is_decorated_by_a_library()
            && keeps_its_functions(objects, &self.keepers, item)
            && !*self.is_in_hand.get(file, 0, || runners::is_in_hand(objects, lookup, file))
    }
}

impl<'i> Offspring<'i> {
    pub fn of(objects: &Objects, holding: &Holding, lookup: &Lookup, item: &'i ItemRef) -> Self {
        let sketch = has_word(item.bytes(), "class").then(|| objects.sketch(&item.file));
        let starts = sketch.iter().flat_map(|it| it.classes.range(item.span.clone()));
        let classes = starts.filter_map(|(start, _)| objects.class(&item.file, *start)).collect();
        let has_functions = !is_a_function(item.kind) || !holding.is_only_called(objects, lookup, item);
        let own =
            Self { item, classes, makes_classes: calls_a_maker(item), has_functions, is_only_run: false };
        Self { is_only_run: holding.is_only_run(objects, lookup, &own), ..own }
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
            Subject::NamedIn(class) => {
                let (holders, lineage) =
                    (objects.holders(&self.item.file, self.item.span.start), objects.lineage(class));
                let is_inside = |user: &ItemRef| {
                    lineage.classes.iter().any(|it| {
                        it.file.path == user.file.path
                            && it.span.start < user.span.end
                            && user.span.start < it.span.end
                    })
                };
                // A variable may be an alias of a type.
                let may_pass_it_on = |user: &ItemRef| {
                    user.parent.is_none() && user.kind != Kind::Class && !is_a_function(user.kind)
                };
                self.has_classes()
                    && (lineage.is_open || holders.items.iter().any(|it| is_inside(it) || may_pass_it_on(it)))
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
                    && (!it.declares_one_of("__repr__ __str__")
                        || says!(self.item.bytes(), r"(?-u)(super\(\)|object)\.__(repr|str)__"))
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
