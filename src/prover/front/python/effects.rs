//! When Python's code runs at start-up, and what state it can share.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::library::{conduct, method, on_load};
use crate::prover::model::{
    Handling, Item, Kind, MethodNames, Nature, Parts, Reference, Schedule, SharedState, StartUp, Trigger,
};
use crate::prover::words::{fits_any, has_word, is_among};
use crate::text;

pub const START_UP: StartUp = StartUp {
    schedule: Schedule::OnImport,
    tolerates_early_reads: false,
    conduct,
    method,
    on_load,
    trigger,
    nature,
    subclass_list: Some("__subclasses__"),
    is_an_inert_base: |path| fits_any("abc.* builtins.* collections.namedtuple enum.* typing*", path),
    getter_maker: None,
    deep_copiers: "deepcopy",
    needs_an_attribute: |_| false,
    marks_a_test: |_| false,
    shared_state: SHARED_STATE,
};

const SHARED_STATE: &[SharedState] = &[
    SharedState {
        name: "the environment",
        changers: r"\b(putenv|unsetenv)\(",
        users: "environ getenv",
        parts: Parts::Keys,
    },
    SharedState {
        name: "the working folder",
        changers: r"\bchdir\(",
        users: "Path abspath exists getcwd glob listdir open",
        parts: Parts::None,
    },
    SharedState {
        name: "the seed of random numbers",
        changers: r"\b(random\.|manual_)seed\(",
        users: "rand randint randn random",
        parts: Parts::None,
    },
    SharedState {
        name: "the locale",
        changers: r"\bsetlocale\(",
        users: "locale strftime",
        parts: Parts::None,
    },
    SharedState {
        name: "the context of decimals",
        changers: r"\bgetcontext\(\)\.\w+\s*=[^=]|\bsetcontext\(",
        users: "Decimal decimal",
        parts: Parts::None,
    },
    SharedState {
        name: "the level of a logger",
        changers: r"\.setLevel\(|\blogging\.disable\(",
        users: "caplog getEffectiveLevel isEnabledFor level",
        parts: Parts::None,
    },
    SharedState {
        name: "the table of media types",
        changers: r"\badd_type\(",
        users: "mimetypes",
        parts: Parts::None,
    },
    SharedState {
        name: "a file",
        changers: r#"\bopen\(.*["'][wax][bt+]*["']|\b(write_(text|bytes)|touch|unlink|mkdir|makedirs|rmtree|os\.(remove|rename))\("#,
        users: "",
        parts: Parts::Paths,
    },
];

pub const CONSTRUCTORS: &str =
    "__init__ __new__ __post_init__ __attrs_pre_init__ __attrs_post_init__ model_post_init";

fn trigger(member: &Item) -> Option<Trigger> {
    let is_a_descriptor = member.references.iter().any(|used| {
        matches!(used.handling, Handling::Decorates { .. })
            && (used.last().ends_with("property") || is_among("setter deleter", used.last()))
    });
    match member.word() {
        _ if member.parent.is_none() => None,
        "__init_subclass__" | "__attrs_init_subclass__" | "__pydantic_init_subclass__" => {
            Some(Trigger::Extension)
        }
        "_missing_" => Some(Trigger::Construction),
        name if is_among(CONSTRUCTORS, name) => Some(Trigger::Construction),
        name if is_a_descriptor || (name.starts_with("__") && name.ends_with("__")) => Some(Trigger::Use),
        _ => None,
    }
}

fn nature(item: &Item, source: &[u8]) -> Nature {
    static STATE: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(concat!(
            r"=\s*(\[\]|\{\}|(dict|list|set)\(\))\s*[,)]|@(\w+\.)?(lru_)?cache\b",
            r"|\b(cls|mcs|mcls|metacls|__class__|type\(self\))\.\w+\s*(\[|\.\w+\(|[-+|]?=[^=])"
        ))
    });
    static ITERATOR: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(concat!(
            r"\byield\b|(?m:^\w[^=\n(]*=|\breturn)\s*(\([^)]*\bfor\b|\((?s:.)*\bfor\b.*\)\s*$|(itertools\.\w+|iter|map|filter|zip",
            r"|enumerate|reversed|open|count|cycle|chain|islice|(collections\.)?defaultdict)\()"
        ))
    });
    let is_called = |used: &&Reference| used.handling == Handling::Called;
    let mut callees = item.references.iter().filter(is_called).map(|used| used.last());
    let is_shared = item.kind == Kind::Field
        && item.is_variable
        && (source.ends_with(b"]") && source.contains(&b'=')
            || source.ends_with(b"}")
            || callees
                .clone()
                .next()
                .is_some_and(|maker| !is_among("ConfigDict Field PrivateAttr field ib property", maker)));
    let method_names =
        || match says!(source, r#"(?-u)\bgetattr\([^,]+,\s*(f["']|[^"'\s]|["'][^"']*["']\s*[+%.])"#) {
            true => MethodNames::Computed,
            false => MethodNames::Spelled,
        };
    Nature {
        looks_up_methods: has_word(source, "getattr").then(method_names),
        writes_its_module: says!(source, r"(?-u)\bglobals\(\)(\[[^\]]*\]\s*=[^=]|\.update\()"),
        keeps_state: is_shared || (item.kind != Kind::Class && STATE.is_match(source)),
        is_used_up: item.kind != Kind::Class && ITERATOR.is_match(source),
        surveys: callees.any(|callee| is_among("eval exec get_type_hints globals", callee))
            || ["dir()", "locals()", "vars()"].iter().any(|call| {
                item.parent.is_none()
                    && item.is_variable
                    && source.contains_str(call)
                    && call.strip_suffix("()").is_some_and(|name| has_word(source, name))
            }),
        ..Nature::NONE
    }
}
