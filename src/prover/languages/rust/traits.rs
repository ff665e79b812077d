//! The methods of well-known traits, whose imports matter although code never names them.

/// A trait's name, and the methods and macros that need it in scope.
const KNOWN: [(&str, &str); 14] = [
    ("Write", "write write_all write_fmt write_str write_char flush write! writeln!"),
    ("Read", "read read_exact read_to_end read_to_string"),
    ("BufRead", "read_line read_until fill_buf consume"),
    ("Seek", "seek rewind stream_position"),
    ("FromStr", "from_str"),
    ("Borrow", "borrow"),
    ("BorrowMut", "borrow_mut"),
    ("Deref", "deref"),
    ("DerefMut", "deref_mut"),
    ("Hasher", "write_u8 write_u32 write_u64 write_usize"),
    ("IsTerminal", "is_terminal"),
    ("Itertools", "collect_vec sorted sorted_by sorted_by_key unique exactly_one tuple_windows try_collect"),
    ("Context", "with_context"),
    ("WrapErr", "wrap_err wrap_err_with"),
];

pub fn methods_of(name: &str) -> impl Iterator<Item = &'static str> {
    KNOWN.iter().filter(move |(known, _)| *known == name).flat_map(|(_, methods)| methods.split(' '))
}

/// Method names that so many types have that a use says nothing about a trait.
pub fn is_everywhere(method: &str) -> bool {
    matches!(
        method,
        "new" | "default" | "from" | "len" | "is_empty" | "get" | "iter" | "as_bytes" | "as_str" | "clone"
    )
}

pub fn is_in_the_prelude(name: &str) -> bool {
    "Box Clone Copy Debug Default Eq Err From Hash Into Iterator None Ok Option Ord PartialEq PartialOrd Result Send Some \
     String Sync TryFrom TryInto Vec"
        .split(' ')
        .any(|known| known == name)
}
