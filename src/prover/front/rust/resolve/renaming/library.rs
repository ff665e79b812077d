//! What well-known macros, traits and types do with names.

use crate::prover::front::rust::library::{self};
use crate::prover::words::is_among;

pub const LOGGERS: &str = "debug error info trace warn";
pub const QUOTERS: &str = "parse_quote parse_quote_spanned quote quote_spanned";

/// They evaluate what they are given, and keep none of its text.
const EVALUATING: &str = "addr_of addr_of_mut allow_duplicates btreemap btreeset cfg_if cfg_select chain eprintdoc eyre format_err formatdoc \
    hashmap hashset indexmap indexset indoc iproduct izip join json lazy_static matches parse_macro_input pin pin_mut \
    printdoc ready select smallvec thread_local try try_join vec writedoc";

/// The traits that every type has, or that a reference or a pointer to it may have of its own.
pub const AMBIENT_TRAITS: &str = "Any AsMut AsRef Borrow BorrowMut Clone Debug Deref DerefMut Drop Hash Into IntoIterator \
    Ord PartialEq PartialOrd ToOwned ToString TryInto";

/// What a pointer or a guard has before what it points to.
pub const POINTER_METHODS: &str = "as_deref_mut get_mut get_ref into_owned into_ref map_unchecked set to_mut";

pub const STANDARD_FIELDS: &str = "end error start status stderr stdin stdout";

/// Only some editions reserve them.
pub const LATER_KEYWORDS: &str = "async await dyn gen try";

/// Whether any text that it makes is the message of a failure.
pub fn is_an_assertion(name: &str) -> bool {
    ["assert", "debug_assert", "prop_assert"].iter().any(|start| name.starts_with(start))
        || is_among("panic todo unimplemented unreachable", name)
}

pub fn only_evaluates(name: &str) -> bool {
    is_an_assertion(name) || library::formats(name) || is_among(EVALUATING, name)
}

/// Whether a macro from outside is known not to look for the name of the function that calls it.
pub fn ignores_its_caller(name: &str) -> bool {
    only_evaluates(name)
        || library::is_standard_macro(name)
        || [LOGGERS, QUOTERS, "Token arg ensure event format_ident log log_enabled span value_parser"]
            .iter()
            .any(|list| is_among(list, name))
        || name.ends_with("_span")
}

/// Which argument of the macro is its format string.
pub fn format_position(name: &str) -> Option<usize> {
    match name.trim_start_matches("debug_") {
        "assert_eq" | "assert_ne" => Some(2),
        "assert" | "ensure" | "write" | "writedoc" | "writeln" => Some(1),
        "eprintdoc" | "eyre" | "format_err" | "formatdoc" | "printdoc" => Some(0),
        _ => (library::formats(name) || is_among(LOGGERS, name)).then_some(0),
    }
}
