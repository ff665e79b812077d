//! Code that asks a value which module defined it, where that value may be any definition.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::lookup::{Lookup, Query};
use super::renaming::output::may_catch_output;
use super::testing::bases_of;
use crate::prover::front::objects::place;
use crate::prover::model::facts::{NameTest, PythonFact};
use crate::prover::model::{
    Binding, Fact, Handling, ItemRef, Kind, Meaning, Reference, Resolution, Role, Timing, TokenKind,
};
use crate::prover::project::python::{OriginRequest, is_test};
use crate::prover::words::{has_word, is_among, is_word_byte, word_spans};
use crate::text;

/// What these make has the module of their caller.
const MAKERS: &str = "Enum Flag IntEnum NamedTuple NewType StrEnum TypedDict make_dataclass namedtuple type";

/// Whether the item is or makes something that has a `__module__`, and can change its module.
fn has_an_origin(item: &ItemRef) -> bool {
    let is_made = |used: &Reference| used.handling == Handling::Called && is_among(MAKERS, used.last());
    let is_one = match item.kind {
        Kind::Class => item.file.members_named(Some(item.id), "__module__").next().is_none(),
        Kind::Function | Kind::Method | Kind::StaticMethod => true,
        _ => item.has_token("lambda") || item.references.iter().any(is_made),
    };
    is_one && (item.parent.is_none() || item.role == Role::Standalone)
}

/// The class of a method that shows the class of its own object, in text that ends at `offset`.
fn class_shown_by(method: &ItemRef, offset: usize) -> Option<ItemRef> {
    let before = method.file.text(method.span.start..offset);
    let is_its_own = ["(self.__class__", "(type(self)"].iter().any(|it| before.ends_with_str(it));
    let has_one_self = word_spans(method.bytes(), "def").count() == 1 && !method.has_token("lambda");
    method.container().filter(|own| is_its_own && has_one_self && own.parent.is_none())
}

impl Lookup<'_> {
    /// Whether the text at `offset` asks something other than a definition that it names, or its own class.
    fn asks_an_unknown_value(&self, item: &ItemRef, offset: usize) -> bool {
        let before = item.file.text(item.span.start..offset);
        let is_its_own =
            ["self.", "cls.", "type(self).", "self.__class__."].iter().any(|it| before.ends_with_str(it));
        let names_it = |used: &Reference| {
            (used.offset..used.offset + used.to_string().len()).contains(&offset)
                && !self.global(&used.path, usize::MAX, Query::by(&item.file)).iter().any(is_a_value)
        };
        !(is_its_own && item.parent.is_some() || item.references.iter().any(names_it))
    }

    /// Whether the item may be, or may make, the class or an heir of it.
    fn may_inherit_from(&self, item: &ItemRef, class: &ItemRef) -> bool {
        let may_make_one = |own: &ItemRef| {
            let is_a_maker = |used: &Reference| {
                used.handling == Handling::Called
                    && (own.kind == Kind::Class || is_among(MAKERS, used.last()))
            };
            let is_unknown = |used: &Reference| {
                used.handling == Handling::Extended
                    && self
                        .global(&used.path, own.span.start, Query::by(&own.file))
                        .iter()
                        .any(|base| is_a_value(base) || matches!(base.target, Resolution::Unknown(_)))
            };
            word_spans(own.bytes(), "class").count() > usize::from(own.kind == Kind::Class)
                || own.references.iter().any(|used| is_a_maker(used) || is_unknown(used))
        };
        let mut lineage = bases_of(self, item).into_iter().chain([item.clone()]);
        lineage.any(|own| has_word(own.bytes(), class.word()) || may_make_one(&own))
    }

    /// Whether code may take a method as a value, or call it with an object of its own choice.
    fn may_be_borrowed(&self, method: &ItemRef) -> bool {
        let spelling = format!(".{}", method.word());
        let borrows = |text: &[u8]| text.split_str(&spelling).skip(1).any(|rest| !rest.starts_with(b"()"));
        let paths = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        paths
            .filter(|path| path.ends_with(".py"))
            .any(|path| self.side.bytes(path).is_none_or(|it| borrows(&it)))
    }

    fn is_a_test_that_nothing_hears(&self, item: &ItemRef) -> bool {
        let paths = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        let hears =
            |path: &str| self.side.bytes(path).is_none_or(|text| may_catch_output(path, &text, &item.file));
        is_test(&item.file.path)
            && item.word().starts_with("test")
            && !paths.filter(|path| path.ends_with(".py")).any(|path| hears(path))
    }

    /// Where code asks any value for its module, and does only `test` with that, or else keeps it.
    fn reader_of_any_origin(&self, item: &ItemRef, test: Option<&NameTest>) -> Option<String> {
        let mut requests = self.modules.habits.origin_requests().iter().filter(|it| it.test.as_ref() == test);
        requests.find_map(|OriginRequest { path, offset, is_only_printed, .. }| {
            let Ok(file) = self.side.file(path) else { return Some(path.to_string()) };
            let asker = file.all_items().filter(|item| item.span.contains(offset)).last()?;
            let is_a_report = || *is_only_printed && self.is_a_test_that_nothing_hears(&asker);
            let is_about_others = || {
                class_shown_by(&asker, *offset).is_some_and(|own| !self.may_inherit_from(item, &own))
                    && !self.may_be_borrowed(&asker)
            };
            (asker.role.is_code()
                && self.asks_an_unknown_value(&asker, *offset)
                && !is_a_report()
                && !is_about_others())
            .then(|| place(&file, *offset))
        })
    }

    /// Whether code does nothing with a function but call it by its name, and it defines nothing itself.
    fn is_only_called(&self, function: &ItemRef) -> bool {
        let word = function.word();
        let is_decorated = function
            .references
            .iter()
            .any(|used| matches!(used.handling, Handling::Decorates { .. }) && used.last() != "staticmethod");
        let only_calls = |path: &str| {
            let Ok(file) = self.side.file(path) else { return false };
            let takes_it = |item: &ItemRef| {
                let is_taken = |used: &Reference| used.last() == word && used.handling != Handling::Called;
                item.references.iter().any(is_taken)
                    || item.bytes().split_str(&format!(".{word}")).skip(1).any(ends_a_value)
            };
            !file.imports.iter().any(|import| import.member == word && import.name != word)
                && !file.all_items().any(|item| takes_it(&item))
        };
        let paths = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        let mut spellers = paths.filter(|path| path.ends_with(".py") && self.side.spells(path, word));
        // A runner takes a test as a value.
        !is_decorated
            && !defines_more(function)
            && !word.starts_with("test")
            && spellers.all(|path| only_calls(path))
    }

    /// Where a class is printed by its name, or an object of it that has no text of its own. Either shows the module.
    fn printer_of(&self, class: &ItemRef) -> Option<String> {
        static PRINTED: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?-u)\b(?:print\((?:[^()\n]*(?:,\s*|\{|% )|str\(|repr\()?|str\(|repr\()(?:\w+\.)*(\w+)((?:\([^()]*\))?)[,)}]",
            )
        });
        let word = Some(class.word()).filter(|_| class.kind == Kind::Class)?;
        let has_no_text = class.references.iter().all(|used| used.timing != Timing::Load)
            && ["__repr__", "__str__"]
                .iter()
                .all(|it| class.file.members_named(Some(class.id), it).next().is_none());
        let paths = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        paths.filter(|path| path.ends_with(".py") && self.side.spells(path, word)).find_map(|path| {
            let file = self.side.file(path).ok()?;
            let is_it = |found: &regex::bytes::Captures| {
                let (_, [name, arguments]) = found.extract();
                name == word.as_bytes() && (arguments.is_empty() || has_no_text)
            };
            let offset = PRINTED.captures_iter(&file.source).find(is_it)?.get_match().start();
            Some(place(&file, offset))
        })
    }

    /// The name of the item's module, and what each test of such a name makes of it.
    pub fn origin_needs(&self, item: &ItemRef) -> Meaning {
        if !has_an_origin(item) {
            return Meaning::new();
        }
        let module = self.modules.layout().name_of(&item.file.path);
        let tests = self.modules.habits.origin_requests().iter().filter_map(|it| it.test.as_ref()).unique();
        let dotted = item.file.path.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
        let names = || std::iter::successors(Some(&*dotted), |name| Some(name.split_once('.')?.1));
        let outcomes = tests.map(|test| {
            PythonFact::OriginTest(
                test.clone(),
                [test.holds_for(&module), names().any(|it| test.holds_for(it))],
            )
        });
        outcomes
            .chain([PythonFact::Origin(module.clone())])
            .map(|fact| Binding::within_reach(fact, true))
            .collect()
    }

    /// Values are not followed: one that code can hold may get to any such reader. An object has its class's module.
    pub fn weigh_need(&self, item: &ItemRef, need: &Binding) -> Option<Binding> {
        let fact = match &need.target {
            Resolution::Need(Fact::Python(PythonFact::Origin(name))) => {
                let reader = self.reader_of_any_origin(item, None).or_else(|| self.printer_of(item))?;
                PythonFact::OriginReadAt(name.clone(), reader)
            }
            Resolution::Need(Fact::Python(fact @ PythonFact::OriginTest(test, _))) => {
                self.reader_of_any_origin(item, Some(test)).map(|_| fact.clone())?
            }
            _ => return Some(need.clone()),
        };
        let is_a_function = matches!(item.kind, Kind::Function | Kind::Method | Kind::StaticMethod);
        (!(is_a_function && self.is_only_called(item))).then(|| Binding::within_reach(fact, true))
    }
}

/// As opposed to a class, a function, a module or something from outside.
fn is_a_value(binding: &Binding) -> bool {
    binding.item().is_some_and(|item| item.is_variable || binding.rest.len() > 1)
}

/// Whether the name before `rest` is whole, and is not called.
fn ends_a_value(rest: &[u8]) -> bool {
    rest.first().is_none_or(|next| *next != b'(' && !is_word_byte(*next))
}

/// Whether a function defines another, or a class. The key of a sort gets nowhere.
fn defines_more(function: &ItemRef) -> bool {
    static SORT_KEY: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\b(max|min|sort|sorted)\([^()]*\bkey=lambda\b"));
    let count = |keyword: &[u8]| function.texts(TokenKind::Leaf).filter(|text| *text == keyword).count();
    count(b"def") > 1
        || count(b"class") > 0
        || count(b"lambda") > SORT_KEY.find_iter(function.bytes()).count()
}
