//! Nothing runs before `main`, but tests share a process.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::prover::model::{Item, Nature, Parts, SharedState, StartUp};
use crate::text;

pub const START_UP: StartUp =
    StartUp { nature, marks_a_test, shared_state: SHARED_STATE, ..StartUp::NOTHING };

const SHARED_STATE: &[SharedState] = &[
    SharedState {
        name: "the environment",
        changers: r"\b(remove|set)_var\(",
        users: "var var_os vars",
        parts: Parts::Keys,
    },
    SharedState {
        name: "the working folder",
        changers: r"\bset_current_dir\(",
        users: "File current_dir fs",
        parts: Parts::None,
    },
    SharedState {
        name: "a file",
        changers: r"\b(File::create|fs::(create_dir|remove_|rename|write)\w*)\(",
        users: "",
        parts: Parts::Paths,
    },
];

fn marks_a_test(text: &[u8]) -> bool {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"#\[(\w+::)*(test|rstest|test_case)\b"));
    MARK.is_match(text)
}

/// A static can change only if it is `mut` or has one of these types.
fn nature(_: &Item, text: &[u8]) -> Nature {
    static CHANGEABLE: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"\bstatic\s+(mut\b|(ref\s+)?\w+\s*:[^=]*(Atomic|Cell|Mutex|Once|RwLock))")
    });
    Nature { keeps_state: CHANGEABLE.is_match(text), ..Nature::NONE }
}
