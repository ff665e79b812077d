//! What is known of the standard library and of common crates.

use crate::prover::model::{Name, Namespace};
use crate::prover::words::is_among;

/// It has nothing but its traits.
pub const IO_PRELUDE: &str = "std::io::prelude";

const PRIMITIVES: &str = "bool char f16 f32 f64 f128 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize";
const CORE_PRELUDE: &str = "AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Clone Copy Default DoubleEndedIterator Drop Eq Err \
    ExactSizeIterator Extend Fn FnMut FnOnce From Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result \
    Send Sized Some Sync Unpin align_of align_of_val drop size_of size_of_val";
const STD_PRELUDE: &str = "Box String ToOwned ToString Vec";
const CORE_MACROS: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd assert assert_eq assert_ne bench cfg \
    cfg_select column compile_error concat debug_assert debug_assert_eq debug_assert_ne derive env file format_args \
    global_allocator include include_bytes include_str line matches module_path option_env panic stringify test todo try \
    unimplemented unreachable write writeln";
const STD_MACROS: &str = "dbg eprint eprintln format print println thread_local vec";
/// The attributes that no import can change.
const INERT_ATTRIBUTES: &str = "allow automatically_derived cfg cfg_attr cold deny deprecated doc expect export_name forbid \
    ignore inline link link_name link_section macro_export macro_use must_use no_mangle non_exhaustive panic_handler path \
    proc_macro proc_macro_attribute proc_macro_derive repr should_panic target_feature track_caller unsafe used warn";
/// The options of `cfg` that are the same for every crate of a build.
const SHARED_OPTIONS: &str = "cfg clippy debug_assertions doc docsrs false miri panic true unix windows";

/// All the macros that common crates export, in any of their versions.
const MACROS_OF_CRATES: &[(&str, &str)] = &[
    ("anyhow", "anyhow bail ensure format_err"),
    ("bitflags", "bitflags bitflags_match"),
    ("cfg_if", "cfg_if"),
    ("error_chain", "bail ensure error_chain quick_main"),
    ("failure", "Fail bail ensure format_err"),
    ("lazy_static", "lazy_static"),
    ("log", "debug error info log log_enabled trace warn"),
    ("quote", "format_ident quote quote_spanned"),
    ("serde", "Deserialize Serialize forward_to_deserialize forward_to_deserialize_any serde_if_integer128"),
    ("serde_derive", "Deserialize Serialize"),
    ("serde_json", "json json_internal"),
];

pub fn is_standard_crate(word: &str) -> bool {
    matches!(word, "std" | "core" | "alloc")
}

pub fn is_primitive(word: &str) -> bool {
    is_among(PRIMITIVES, word)
}

/// Whether every module has the name, unless its crate does without `std`.
pub fn is_in_the_prelude(name: &Name, edition: u16) -> bool {
    let word = name.word.as_str();
    needs_std(name)
        || match name.namespace {
            Namespace::Macro => is_among(CORE_MACROS, word),
            _ => is_primitive(word) || is_among(CORE_PRELUDE, word) || joined_the_prelude(word, edition),
        }
}

/// Whether a later edition added the name, so that older code imports it.
pub fn joined_the_prelude(word: &str, edition: u16) -> bool {
    (edition >= 2021 && is_among("FromIterator TryFrom TryInto", word))
        || (edition >= 2024 && is_among("Future IntoFuture", word))
}

pub fn needs_std(name: &Name) -> bool {
    is_among(if name.namespace == Namespace::Macro { STD_MACROS } else { STD_PRELUDE }, &name.word)
}

/// Whether any edition defines the word everywhere, in any namespace.
pub fn is_predefined(word: &str) -> bool {
    let is_in = |namespace: Namespace| is_in_the_prelude(&Name::new(word, namespace), u16::MAX);
    is_standard_crate(word)
        || is_primitive(word)
        || is_standard_macro(word)
        || [Namespace::Value, Namespace::Type, Namespace::Macro].into_iter().any(is_in)
}

pub fn is_standard_macro(word: &str) -> bool {
    is_among(CORE_MACROS, word) || is_among(STD_MACROS, word)
}

pub fn is_inert_attribute(word: &str) -> bool {
    is_among(INERT_ATTRIBUTES, word)
}

pub fn is_shared_option(word: &str) -> bool {
    word.starts_with("target_") || is_among(SHARED_OPTIONS, word)
}

/// Whether a macro takes a format string, so that `name = value` names an argument.
pub fn formats(word: &str) -> bool {
    let names = "anyhow assert assert_eq assert_ne bail debug_assert debug_assert_eq debug_assert_ne eprint eprintln format \
        format_args panic print println todo unimplemented unreachable write writeln";
    is_among(names, word)
}

/// Whether a macro's arguments are ordinary expressions and patterns.
pub fn takes_values(word: &str) -> bool {
    formats(word) || matches!(word, "vec" | "matches")
}

/// Whether a macro expands each item that it is given on its own account, wherever it is called.
pub fn only_declares(word: &str) -> bool {
    matches!(word, "thread_local" | "lazy_static")
}

/// Whether a macro from outside defines only what its call spells, and does so wherever it is called.
pub fn defines_what_it_is_given(word: &str) -> bool {
    only_declares(word) || is_among("bitflags cfg_if cfg_select pin_project proptest quick_error", word)
}

/// Whether the crate is known to have no macro of this name.
pub fn lacks_macro(name: &str, word: &str) -> bool {
    MACROS_OF_CRATES.iter().any(|(known, macros)| *known == name && !is_among(macros, word))
}

/// Whether a glob of this module from outside is known to hide nothing of the standard prelude.
pub fn leaves_the_prelude(module: &str) -> bool {
    let crates = "assert_cmd assert_fs chrono futures predicates proptest rand rayon tracing_subscriber";
    module.ends_with("::prelude")
        && module.split([':', ' ']).next().is_some_and(|name| is_among(crates, name))
}

/// Whether a method is among those that the primitive types and the prelude have only with `std`.
pub fn is_added_by_std(method: &str) -> bool {
    let methods = "acos asin atan atan2 cbrt ceil clone_into concat cos cosh exp exp2 floor fract hypot into_boxed_slice into_vec \
        join ln log log10 log2 mul_add powf powi repeat replace replacen round sin sin_cos sinh sort sort_by sort_by_cached_key \
        sort_by_key sqrt tan tanh to_ascii_lowercase to_ascii_uppercase to_lowercase to_owned to_string to_uppercase to_vec trunc";
    is_among(methods, method)
}
