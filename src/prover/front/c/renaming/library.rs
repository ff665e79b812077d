//! The names that the compiler, the standard library and well-known libraries go by.

use crate::prover::front::c::library::{is_a_standard_function, is_keyword, is_the_languages};
use crate::prover::front::c::system;
use crate::prover::words::{is_among, is_listed, joints};

pub const OUTSIDE_NAMESPACES: &str = "std boost absl fmt";

/// Keywords that the outliner takes for names, and macros that a compiler or a common header defines.
const RESERVED: &str = "AVR I WIN32 WIN64 WINNT and_eq bitand bitor compl complex emit errno export far foreach i386 \
    imaginary import interface linux mc68000 mips module near noreturn not_eq or_eq pixel signals slots small sparc \
    st_atime st_ctime st_mtime stderr stdin stdout sun typeof_unqual unix xor_eq";

/// The members that the language and the standard templates ask a class for.
const PROTOCOL: &str = "allocate allocator_type at await_ready await_resume await_suspend await_transform back begin c_str \
    cbegin cend char_type clear const_iterator const_pointer const_reference construct data deallocate destroy \
    difference_type duration element_type emplace emplace_back empty end erase final_suspend front get get_return_object \
    initial_suspend insert is_always_equal is_steady is_transparent iterator iterator_category iterator_concept key_type \
    lock lock_shared mapped_type max max_size min now other period pointer pop_back pop_front promise_type push_back \
    push_front rbegin rebind reference rend rep reserve resize result_type return_value return_void serialize size \
    size_type swap time_point try_lock try_lock_for try_lock_shared try_lock_until type unhandled_exception unlock \
    unlock_shared value value_type what yield_value";

/// Those of them that may be data.
const PROTOCOL_DATA: &str = "is_steady value";

/// The functions that something outside calls, or finds by their arguments.
const CALLED_FROM_OUTSIDE: &str = "AbslHashValue AbslStringify DllMain PrintTo WinMain format_as from_json hash_value \
    intrusive_ptr_add_ref intrusive_ptr_release iter_swap load main make_error_code make_error_condition qHash rbegin save \
    serialize tag_invoke to_json wWinMain wmain yyerror yylex yywrap";

/// How the system's structures start the fields that are macros, or differ from one system to another.
const SYSTEM_FIELDS: &str = "ai d f gr h ifa ifr iov it l msg pw rlim ru s sa si sin sin6 ss st sun tm tv";

/// They have no members that a class could override or hide by chance.
const PLAIN_BASES: &str = "binary_function enable_shared_from_this exception false_type invalid_argument logic_error \
    noncopyable out_of_range runtime_error true_type unary_function";

/// No table has the names of other libraries. Those are taken to have any name of one word, and no other.
pub fn is_one_word(word: &str) -> bool {
    joints(word).next().is_none()
}

/// Whether even a local may not have the name.
pub fn is_reserved(word: &str) -> bool {
    is_keyword(word)
        || is_the_languages(word, false)
        || is_among(RESERVED, word)
        || !word.is_ascii()
        || word.contains('$')
        || (system::has_name(word) && (word.contains(char::is_uppercase) || word.ends_with("_t")))
}

pub fn is_a_protocol(word: &str, is_data: bool) -> bool {
    is_among(if is_data { PROTOCOL_DATA } else { PROTOCOL }, word)
}

pub fn is_called_from_outside(word: &str) -> bool {
    is_among(CALLED_FROM_OUTSIDE, word) || is_a_standard_function(word)
}

pub fn is_in_the_standard_namespace(word: &str) -> bool {
    is_listed(include_str!("standard.txt"), word)
}

pub fn may_be_an_outside_member(word: &str) -> bool {
    is_among(PROTOCOL, word)
        || (!is_one_word(word) && is_in_the_standard_namespace(word))
        || is_listed(include_str!("fields.txt"), word)
        || word.split_once('_').is_some_and(|(start, _)| is_among(SYSTEM_FIELDS, start))
}

pub fn is_a_plain_base(word: &str) -> bool {
    is_among(PLAIN_BASES, word)
}

/// Whether a macro from outside evaluates its arguments, and keeps their text at most for a failure's message.
pub fn only_evaluates(word: &str) -> bool {
    let starts = [
        "ASSERT",
        "BOOST_ASSERT",
        "BOOST_CHECK",
        "BOOST_REQUIRE",
        "BOOST_STATIC_ASSERT",
        "BOOST_TEST",
        "CHECK",
        "EXPECT_",
        "REQUIRE",
        "TEST_ASSERT",
    ];
    (starts.iter().any(|start| word.starts_with(start)) && !word.contains("DEATH"))
        || is_among(
            "BOOST_ERROR BOOST_FOREACH BOOST_REVERSE_FOREACH MAX MIN Q_ASSERT Q_FOREACH Q_UNUSED",
            word,
        )
        || system::has_name(word)
}
