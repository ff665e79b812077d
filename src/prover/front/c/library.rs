//! Words that the languages and their standard libraries define.

use super::system;
use crate::prover::paths;
use crate::prover::words::is_among;

const BUILT_IN_TYPES: [&str; 14] = [
    "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "bool", "_Bool", "auto",
    "wchar_t", "size_t",
];

/// Each C header, and the names in it that code uses most.
const C_HEADERS: [(&str, &str); 13] = [
    ("stdint", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t"),
    ("assert", "assert"),
    ("ctype", "isalnum isalpha isdigit islower isprint isspace isupper isxdigit tolower toupper"),
    ("errno", "errno"),
    (
        "limits",
        "CHAR_BIT INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN UINT_MAX ULLONG_MAX ULONG_MAX",
    ),
    (
        "math",
        "acos asin atan atan2 ceil cos exp fabs floor fmod hypot isnan log log10 log2 pow round sin sqrt tan",
    ),
    ("signal", "raise signal"),
    ("stdarg", "va_arg va_end va_list va_start"),
    (
        "stdio",
        "FILE fclose fflush fgets fopen fprintf fputc fputs fread fscanf fseek fwrite getchar perror printf \
         putchar puts rename snprintf sprintf sscanf stderr stdin stdout vfprintf vsnprintf",
    ),
    (
        "stdlib",
        "abort abs atof atoi atol bsearch calloc exit free getenv labs malloc qsort rand random realloc srand strtod \
         strtol strtoul system",
    ),
    (
        "string",
        "memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strdup strerror strlen strncmp \
         strncpy strrchr strstr strtok",
    ),
    ("time", "clock gmtime localtime mktime strftime time"),
    ("unistd", "close fork getpid read sleep unlink usleep write"),
];

/// Headers of C++, any of which has these names in `std`.
const CPP_HEADERS: &[(&str, &str)] = &[
    (
        "algorithm",
        "all_of any_of binary_search copy copy_if count_if find find_if for_each lower_bound max_element \
      min_element none_of remove_if reverse sort stable_sort transform unique upper_bound",
    ),
    ("algorithm string vector map iostream", "copy_n equal fill max min"),
    (
        "algorithm",
        "adjacent_find clamp count equal_range fill_n find_first_of find_if_not generate is_sorted \
      lexicographical_compare make_heap merge mismatch nth_element partial_sort partition pop_heap push_heap remove \
      replace rotate search set_difference set_intersection set_union shuffle",
    ),
    ("iterator algorithm string vector map", "advance back_inserter begin distance end inserter next prev"),
    ("typeinfo memory functional iostream", "type_info"),
    ("new memory string vector map iostream", "nothrow"),
    ("initializer_list algorithm array map memory set string utility vector iostream", "initializer_list"),
    ("string iostream sstream fstream stdexcept", "string"),
    ("exception stdexcept string iostream memory", "exception"),
    ("ostream iostream sstream fstream", "ostream"),
    ("istream iostream sstream fstream", "istream"),
    ("ios iostream ostream sstream fstream", "boolalpha dec fixed hex ios ios_base streamsize"),
    ("map", "multimap"),
    ("set", "multiset"),
    ("queue", "priority_queue"),
    ("thread", "this_thread"),
    (
        "type_traits memory utility",
        "conditional conditional_t decay decay_t enable_if enable_if_t false_type integral_constant is_arithmetic \
      is_base_of is_const is_convertible is_enum is_integral is_pointer is_same is_same_v is_signed is_unsigned \
      remove_const remove_cv remove_pointer remove_reference remove_reference_t true_type underlying_type",
    ),
    ("functional map set string", "equal_to greater hash less"),
    ("functional", "cref mem_fn placeholders ref reference_wrapper"),
    ("memory", "addressof allocator dynamic_pointer_cast enable_shared_from_this static_pointer_cast"),
    ("utility", "declval exchange index_sequence"),
    ("atomic", "memory_order_acq_rel memory_order_acquire memory_order_relaxed memory_order_release"),
    ("atomic", "atomic_bool atomic_flag atomic_int"),
    ("cstddef cstdio cstdlib cstring string vector map iostream memory", "size_t ptrdiff_t nullptr_t"),
    ("compare array map memory optional set string string_view tuple utility vector", "strong_ordering"),
    ("coroutine", "coroutine_traits"),
    ("fstream", "ifstream ofstream"),
    ("functional", "bind function"),
    ("iomanip", "setfill setprecision setw"),
    ("iostream", "cerr cin clog cout"),
    ("ostream iostream sstream fstream", "endl flush"),
    ("limits", "numeric_limits"),
    ("memory", "make_shared make_unique shared_ptr unique_ptr weak_ptr"),
    ("mutex", "call_once lock_guard once_flag recursive_mutex unique_lock"),
    ("numeric", "accumulate iota"),
    ("optional", "nullopt"),
    ("sstream", "istringstream ostringstream stringstream"),
    ("stdexcept", "invalid_argument logic_error out_of_range runtime_error"),
    ("string iostream sstream", "getline stod stoi stol to_string wstring"),
    ("tuple", "make_tuple tie"),
    (
        "utility algorithm map memory set string unordered_map vector iostream",
        "forward make_pair move pair swap",
    ),
];

/// The headers that declare `std::name`, apart from one of that name.
pub fn cpp_headers_of(name: &str) -> impl Iterator<Item = &'static str> {
    let rows = CPP_HEADERS.iter().filter(move |(_, names)| is_among(names, name));
    rows.flat_map(|(headers, _)| headers.split(' '))
}

/// Whether `std` has a function of this name that a call could pick in place of another.
pub fn is_a_standard_function(name: &str) -> bool {
    cpp_headers_of(name).next().is_some()
        || system::declares("math.h", name)
        || matches!(name, "abs" | "div" | "get" | "isspace" | "size" | "tolower" | "toupper")
}

/// The standard library's names are in lower case, and those that it has from C are global too.
pub fn may_be_in_std(word: &str) -> bool {
    !word.contains(char::is_uppercase)
        && !word.starts_with('_')
        && !word.ends_with("_t")
        && !is_the_languages(word, false)
        && !system::has_name(word)
}

/// Whether no header is needed for a word that is no keyword to the outliner.
pub fn is_the_languages(word: &str, is_c: bool) -> bool {
    const IN_CPP: &str = "alignof and char8_t char16_t char32_t co_await co_return co_yield concept consteval constinit \
        delete false new not nullptr or static_assert this true typeid xor";
    let is_reserved = word.starts_with("__")
        || matches!(
            word,
            "_Alignof" | "_Generic" | "_Noreturn" | "_Pragma" | "_Static_assert" | "_Thread_local"
        );
    is_reserved || (!is_c && (word.ends_with("_cast") || is_among(IN_CPP, word)))
}

/// Whether a macro of this name makes a library's header define what a program may have only once.
pub fn asks_for_definitions(name: &str) -> bool {
    ["_MAIN", "_IMPLEMENT", "_IMPLEMENTATION", "_IMPL", "_TEST_MODULE"].iter().any(|end| name.ends_with(end))
}

/// Whether a header is the language's or the operating system's, so that only reserved names configure it.
pub fn is_the_systems(header: &str) -> bool {
    is_standard_header(header)
        || system::has_header(header)
        || ["sys/", "arpa/", "linux/", "mach/", "mach-o/", "net/", "netinet/"]
            .iter()
            .any(|start| header.starts_with(start))
}

/// The C header that declares `name`, without its `.h`.
pub fn header_of(name: &str) -> Option<&'static str> {
    static HEADERS: std::sync::LazyLock<rustc_hash::FxHashMap<&str, &str>> = std::sync::LazyLock::new(|| {
        C_HEADERS.iter().flat_map(|(header, names)| names.split(' ').map(|name| (name, *header))).collect()
    });
    HEADERS.get(name).copied()
}

/// Whether `<source>` means the system's header, even beside a file of that name.
pub fn is_standard_header(source: &str) -> bool {
    !source.contains('.') || C_HEADERS.iter().any(|(header, _)| source.strip_suffix(".h") == Some(header))
}

/// The start of the names of some libraries, and a part of the name of the header that has them.
const LIBRARIES: [(&str, &str); 9] = [
    ("ASSERT_", "gtest"),
    ("BOOST_AUTO_TEST", "unit_test"),
    ("BOOST_CHECK", "unit_test"),
    ("BOOST_FIXTURE", "unit_test"),
    ("BOOST_FOREACH", "foreach"),
    ("BOOST_REQUIRE", "unit_test"),
    ("EXPECT_", "gtest"),
    ("TEST", "gtest"),
    ("testing", "gtest"),
];

/// Whether a header from outside is known to declare what `path` names, or is named after it as
/// `<boost/thread.hpp>` is.
pub fn declares(header: &str, path: &[String]) -> bool {
    let (Some(first), Some(word)) = (path.first(), path.last()) else { return false };
    let stem = paths::stem(header);
    if path.len() == 1 || matches!(first.as_str(), "" | "std") {
        let is_in_std = !header.contains('.') && (first == "std" || is_a_standard_type(word));
        if system::declares(header, word)
            || (is_in_std && (word == header || cpp_headers_of(word).any(|own| own == header)))
        {
            return true;
        }
    }
    LIBRARIES.iter().any(|(start, own)| first.starts_with(start) && stem == *own)
        || match (path, header.split_once('/')) {
            ([qualifier, name], Some((library, below))) if qualifier == library => {
                name.split('_').any(|part| part == stem) || below.split('/').any(|folder| folder == name)
            }
            ([qualifier, _], _) => qualifier.trim_start_matches("this_") == stem,
            (_, _) => word == header && word.starts_with(char::is_uppercase),
        }
}

pub fn is_built_in_type(word: &str) -> bool {
    let is_sized = word.ends_with("_t") && word.trim_start_matches('u').starts_with("int");
    BUILT_IN_TYPES.contains(&word) || is_sized
}

/// Whether the language or its library has it, although a header for an old compiler may declare it too.
pub fn is_standard_name(word: &str) -> bool {
    header_of(word).is_some()
        || is_built_in_type(word)
        || matches!(word, "true" | "false" | "nullptr" | "ssize_t" | "std")
}

pub fn is_tag(word: &str) -> bool {
    matches!(word, "class" | "struct" | "union" | "enum")
}

/// A word whose brackets are no parameter list.
pub fn takes_an_operand(word: &str) -> bool {
    matches!(
        word,
        "__attribute__"
            | "__declspec"
            | "alignas"
            | "_Alignas"
            | "_Atomic"
            | "asm"
            | "__asm__"
            | "decltype"
            | "typeof"
            | "__typeof__"
            | "noexcept"
            | "throw"
            | "requires"
            | "sizeof"
    )
}

/// A keyword that an expression can follow.
pub fn starts_a_statement(word: &str) -> bool {
    matches!(
        word,
        "return"
            | "else"
            | "do"
            | "case"
            | "goto"
            | "new"
            | "delete"
            | "throw"
            | "sizeof"
            | "co_return"
            | "co_await"
            | "co_yield"
            | "using"
            | "namespace"
            | "not"
            | "and"
            | "or"
            | "xor"
            | "emit"
    )
}

pub fn is_keyword(word: &str) -> bool {
    (word != "size_t" && BUILT_IN_TYPES.contains(&word))
        || is_tag(word)
        || takes_an_operand(word)
        || matches!(
            word,
            "const"
                | "constexpr"
                | "volatile"
                | "static"
                | "extern"
                | "inline"
                | "__inline"
                | "__inline__"
                | "virtual"
                | "explicit"
                | "friend"
                | "mutable"
                | "register"
                | "restrict"
                | "typedef"
                | "typename"
                | "template"
                | "operator"
                | "using"
                | "namespace"
                | "public"
                | "private"
                | "protected"
                | "override"
                | "final"
                | "if"
                | "else"
                | "for"
                | "while"
                | "do"
                | "switch"
                | "case"
                | "default"
                | "break"
                | "continue"
                | "return"
                | "goto"
                | "try"
                | "catch"
                | "thread_local"
                | "defined"
        )
}

/// Whether a macro of this name configures the system's headers.
pub fn is_a_switch(name: &str) -> bool {
    let is_reserved = name.starts_with('_')
        && ["_SOURCE", "_BITS", "_WINNT", "_REENTRANT"].iter().any(|end| name.ends_with(end));
    is_reserved
        || name.starts_with("_GLIBCXX_")
        || matches!(name, "NDEBUG" | "NOMINMAX" | "WIN32_LEAN_AND_MEAN" | "FD_SETSIZE" | "UNICODE" | "WINVER")
}

/// Whether a macro of this name is one that a system header may define.
pub fn may_be_the_systems(name: &str) -> bool {
    let starts = [
        "O_",
        "F_",
        "SO_",
        "S_I",
        "SIG",
        "MAP_",
        "MSG_",
        "AF_",
        "IP",
        "TCP_",
        "CLOCK_",
        "RLIMIT_",
        "_POSIX_",
        "_SC_",
        "__GLIBC",
        "_GLIBCXX",
        "_LIBCPP",
        "__cpp_lib",
        "__BYTE_ORDER",
        "TARGET_OS_",
    ];
    starts.iter().any(|start| name.starts_with(start))
        || name.ends_with("_MAX")
        // What the compiler itself defines has underscores at both ends, or is in lower case.
        || (name.starts_with("__") && !name.ends_with("__") && !name.contains(char::is_lowercase))
        || (name.starts_with('E') && !name.contains('_'))
}

/// Whether a header from outside is likely to declare a name, by its own name or its folder's.
pub fn may_declare(header: &str, name: &str) -> bool {
    let start = name.split('_').next().unwrap_or(name).as_bytes();
    let mut parts = header.as_bytes().split(|byte| matches!(byte, b'/' | b'.'));
    start.len() > 2 && parts.any(|part| part.eq_ignore_ascii_case(start))
}

pub fn is_a_standard_type(name: &str) -> bool {
    matches!(
        name,
        "deque"
            | "exception"
            | "ifstream"
            | "istream"
            | "istringstream"
            | "list"
            | "map"
            | "multimap"
            | "multiset"
            | "ofstream"
            | "ostream"
            | "ostringstream"
            | "pair"
            | "queue"
            | "runtime_error"
            | "set"
            | "shared_ptr"
            | "string"
            | "stringstream"
            | "unique_ptr"
            | "unordered_map"
            | "unordered_set"
            | "vector"
            | "wstring"
    )
}

/// Whether a tested macro is one that the compiler or the build sets, and no library.
pub fn is_a_build_option(name: &str) -> bool {
    name.starts_with('_')
        || name.starts_with("HAVE_")
        || name.split('_').any(|part| matches!(part, "DEBUG" | "NDEBUG" | "TEST" | "WIN32"))
}

/// Libraries whose headers include what they need, and whose macros spell only their own names. Each is the
/// start of a header's name.
const SELF_CONTAINED: &str = "absl/ benchmark/ boost/ brotli/ bzlib.h catch2/ crc32c/ curl/ db_cxx.h event.h event2/ expat.h fmt/ \
    gmock/ google/protobuf/ gtest/ leveldb/ lz4.h lzma.h memenv.h miniupnpc/ openssl/ qrencode.h snappy.h sqlite3.h \
    zlib.h zmq.h zstd.h";

/// Whether nothing is known of what a header from outside takes from the code around it.
pub fn is_an_unknown_library(header: &str) -> bool {
    !is_the_systems(header) && !SELF_CONTAINED.split(' ').any(|start| header.starts_with(start))
}
