//! What C and C++ code does while a program starts, as far as tokens show.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::declaration::closer;
use super::files::is_plain_c;
use super::lexer::{Lexeme, Sort, is_capitals};
use super::library::{self, is_built_in_type};
use crate::prover::model::{
    BlindCall, Conduct, Handling, Item, Kind, Nature, Parts, Schedule, SharedState, StartUp, Timing, Trigger,
};
use crate::prover::words::{has_word, is_among};
use crate::text;

pub const START_UP: StartUp = StartUp {
    schedule: Schedule::Unordered,
    conduct,
    method,
    trigger,
    nature,
    needs_an_attribute: is_plain_c,
    marks_a_test,
    shared_state: SHARED_STATE,
    ..StartUp::NOTHING
};

const SHARED_STATE: &[SharedState] = &[
    SharedState {
        name: "the environment",
        changers: r"\b(put|set|unset)env\(",
        users: "environ getenv",
        parts: Parts::Keys,
    },
    SharedState {
        name: "the working folder",
        changers: r"\bchdir\(",
        users: "fopen getcwd ifstream open stat",
        parts: Parts::None,
    },
    SharedState {
        name: "the seed of random numbers",
        changers: r"\bs?rand(om)?\(",
        users: "rand random",
        parts: Parts::None,
    },
    SharedState {
        name: "the format of a standard stream",
        changers: r"(?s)\bc(out|err)\b.*?(\.(fill|imbue|precision|rdbuf|setf)\([^)]|\b(boolalpha|fixed|hex|setfill|setprecision)\b)",
        users: "cerr cout",
        parts: Parts::None,
    },
    SharedState {
        name: "a file",
        changers: r"\b(fopen|mkdir|remove|rename|unlink)\(|\bofstream\b",
        users: "",
        parts: Parts::Paths,
    },
];

fn marks_a_test(text: &[u8]) -> bool {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?m)^\s*([A-Z_]*TEST(_[FP]|_CASE\w*)?|SCENARIO)\s*\("));
    MARK.is_match(text)
}

/// A smart pointer is not among them, since what it comes to own may have any destructor.
const PURE: &str = "NULL std nullptr true false this new ssize_t static_cast const_cast reinterpret_cast \
    abs labs atof atoi atol calloc malloc memchr memcmp strchr strcmp strdup strlen strncmp strrchr strstr \
    array atomic atomic_bool atomic_flag atomic_int bitset condition_variable deque forward function greater \
    hours initializer_list less list make_pair make_shared make_tuple make_unique map max microseconds \
    milliseconds min minutes move multimap multiset mutex nanoseconds nullopt numeric_limits once_flag \
    optional pair queue recursive_mutex regex seconds set shared_mutex stack string string_view \
    to_string tuple unordered_map unordered_set variant vector weak_ptr wstring";
const MUTATING: &str = "free memcpy memmove memset realloc snprintf sprintf strcat strcpy strncpy swap";
const PURE_METHODS: &str = "at back begin c_str compare contains count data empty end find front length \
    size substr";
const MUTATING_METHODS: &str = "append assign clear emplace emplace_back erase insert pop_back push_back \
    reserve resize";

fn conduct(path: &str) -> Conduct {
    let name = ["std::", "chrono::"].iter().find_map(|outer| path.strip_prefix(outer)).unwrap_or(path);
    // A macro with arguments also counts as a blind call.
    let is_pure = is_among(PURE, name)
        || is_capitals(name)
        || is_built_in_type(name)
        || matches!(library::header_of(name), Some("math" | "ctype" | "stdint"));
    match name {
        _ if is_pure => Conduct::Pure,
        _ if is_among(MUTATING, name) => Conduct::Mutates,
        "getenv" | "getpid" | "time" | "clock" => Conduct::Reads,
        _ => Conduct::Unknown,
    }
}

fn method(name: &str) -> Conduct {
    match name {
        _ if is_among(PURE_METHODS, name) => Conduct::Pure,
        _ if is_among(MUTATING_METHODS, name) => Conduct::Mutates,
        _ => Conduct::Unknown,
    }
}

fn nature(item: &Item, text: &[u8]) -> Nature {
    let body = text.iter().position(|byte| *byte == b'{').and_then(|brace| text.get(brace..));
    Nature {
        keeps_state: !item.is_variable && body.is_some_and(|body| has_word(body, "static")),
        starts_empty: item.is_variable
            && says!(
                text,
                r"(?m-u)^(static )?(std::)?(deque|list|optional|set|shared_ptr|unique_ptr|vector|weak_ptr)<[\w:]+> \w+;"
            ),
        ..Nature::NONE
    }
}

/// A destructor counts with the constructor, since they run in opposite orders.
fn trigger(member: &Item) -> Option<Trigger> {
    let name = member.binds.first()?;
    let is_a_field = member.kind == Kind::Member && member.is_variable;
    if is_a_field || name.owner.as_deref()?.rsplit("::").next() == Some(name.word.trim_start_matches('~')) {
        Some(Trigger::Construction)
    } else {
        (name.word.starts_with("operator") || is_among("begin end", &name.word)).then_some(Trigger::Use)
    }
}

fn text<'a>(code: &[Lexeme<'a>], index: usize) -> &'a str {
    code.get(index).map_or("", |lexeme| lexeme.text)
}

pub fn assigns(operator: &str) -> bool {
    matches!(operator, "++" | "--")
        || (operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">="))
}

/// What is done with the name at `index`.
pub fn handling(code: &[Lexeme], index: usize, is_in_brackets: bool) -> Handling {
    let (previous, next) = (text(code, index.wrapping_sub(1)), text(code, index + 1));
    let mut end = index + 1;
    while let Some(last) = match text(code, end) {
        "." | "->" => Some(end + 1),
        "[" => closer(code, end),
        _ => None,
    } {
        end = last + 1;
    }
    let makes_an_object = previous == "new"
        || code.get(index + 1).is_some_and(Lexeme::is_name)
        || (previous == "::" && next == "<")
        || (matches!(previous, "<" | "," | "::") && matches!(next, ">" | ">>"));
    let word = text(code, index);
    // A macro may stand for a call, and any use of a standard stream is one.
    let may_hide_a_call = is_capitals(word) || matches!(word, "cout" | "cerr" | "clog" | "cin");
    match text(code, end) {
        "::" => Handling::Inspected,
        _ if matches!(next, "(" | "{") || makes_an_object || may_hide_a_call => Handling::Called,
        "(" | "<<" | ">>" => Handling::Mutated,
        after if assigns(after) || matches!(previous, "&" | "++" | "--" | "delete") => Handling::Mutated,
        "," | ")" | "}" if is_in_brackets => Handling::Handed(None),
        "*" | "/" | "%" | "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" | "|" | "&" | "?" | "]" => {
            Handling::Inspected
        }
        _ => Handling::Kept,
    }
}

/// Of two uses of one name that do not call it, the one that can do more.
pub fn stronger(one: Handling, other: Handling) -> Handling {
    let rank = |handling: &Handling| match handling {
        Handling::Inspected => 0,
        Handling::Kept => 1,
        Handling::Handed(_) => 2,
        _ => 3,
    };
    std::cmp::max_by_key(one, other, rank)
}

/// The calls in `code` that no reference stands for.
pub fn blind_calls(code: &[Lexeme], is_local: impl Fn(&Lexeme) -> bool, item: &Item) -> Vec<BlindCall> {
    let mut methods: Vec<Option<&str>> = Vec::new();
    for (index, callee) in code.iter().enumerate() {
        let (previous, next) = (text(code, index.wrapping_sub(1)), text(code, index + 1));
        // The outside names in a macro's body are resolved nowhere.
        let is_hidden = item.kind == Kind::Macro && index > 0 && callee.sort == Sort::Word;
        match (previous, next) {
            ("." | "->", "(" | "<") if !is_hidden => methods.push(Some(callee.text)),
            (_, "(" | "<<") if is_hidden && callee.is_name() => methods.push(None),
            (_, "(") if is_local(callee) || callee.is_capitals() || matches!(callee.text, ")" | "]") => {
                methods.push(None)
            }
            _ => {}
        }
    }
    methods.sort_unstable();
    methods.dedup();
    methods.into_iter().map(|method| BlindCall { method: method.map(str::to_owned), depth: 1 }).collect()
}

/// Makes what the item does happen at start-up, apart from naming itself.
pub fn run_at_start_up(item: &mut Item) {
    for reference in &mut item.references {
        if !item.binds.iter().any(|own| own.word == reference.last()) {
            (reference.timing, reference.depth) = (Timing::Load, 0);
        }
    }
    item.blind_calls.iter_mut().for_each(|call| call.depth = 0);
}

/// For code that is somewhere else, or that tokens do not show.
pub fn call_anything(item: &mut Item, depth: u8) {
    item.blind_calls.push(BlindCall { method: None, depth });
}
