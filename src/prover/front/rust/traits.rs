//! The methods of well-known traits, whose imports matter although code never names them.

/// A trait's name, and the methods and macros that need it in scope.
const KNOWN: &[(&str, &str)] = &[
    ("Write", "write write_all write_fmt write_str write_char flush write! writeln!"),
    ("Read", "read read_exact read_to_end read_to_string"),
    ("BufRead", "read_line read_until fill_buf consume lines"),
    ("Seek", "seek rewind stream_position"),
    ("FromStr", "from_str"),
    ("Borrow", "borrow"),
    ("BorrowMut", "borrow_mut"),
    ("Deref", "deref"),
    ("DerefMut", "deref_mut"),
    ("Hash", "hash"),
    ("Hasher", "write_u8 write_u32 write_u64 write_usize"),
    ("Error", "source"),
    ("IsTerminal", "is_terminal"),
    ("OsStrExt", "from_bytes as_bytes"),
    ("OsStringExt", "from_vec into_vec"),
    ("PermissionsExt", "mode set_mode from_mode"),
    ("MetadataExt", "dev ino mode nlink uid gid mtime ctime"),
    ("CommandExt", "exec pre_exec process_group arg0"),
    ("ExitStatusExt", "signal from_raw"),
    ("AsRawFd", "as_raw_fd"),
    ("Itertools", "collect_vec sorted sorted_by sorted_by_key unique exactly_one tuple_windows try_collect"),
    ("Context", "context with_context"),
    ("WrapErr", "wrap_err wrap_err_with"),
    ("Rng", "gen gen_range gen_bool random random_range"),
    ("Digest", "digest finalize"),
    ("Parser", "parse_from try_parse try_parse_from"),
    ("FutureExt", "block_on boxed now_or_never fuse"),
    ("StreamExt", "for_each_concurrent buffered buffer_unordered boxed"),
    ("TryStreamExt", "try_next try_collect"),
    ("AsyncReadExt", "read read_exact read_to_end read_to_string"),
    ("AsyncWriteExt", "write write_all flush shutdown"),
];

/// The traits that a glob import from another crate brings.
pub fn in_glob(source: &str) -> &'static [&'static str] {
    match source {
        "std::io::prelude" => &["std::io::Read", "std::io::Write", "std::io::BufRead", "std::io::Seek"],
        "rand::prelude" => &["rand::Rng"],
        _ => &[],
    }
}

pub fn methods_of(name: &str) -> impl Iterator<Item = &'static str> {
    KNOWN.iter().filter(move |(known, _)| *known == name).flat_map(|(_, methods)| methods.split(' '))
}

/// Method names that so many types have that a use says little about a trait.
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
