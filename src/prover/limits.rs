//! Past a limit, a commit cannot be decided.

use std::time::Duration;

/// Of a file that must be read. Generated sources reach a megabyte or two; parsing takes about
/// fifty times a file's size in memory.
pub const FILE_BYTES: usize = 4 << 20;
/// Files past this size are parsed one at a time.
pub const LARGE_FILE_BYTES: usize = 512 << 10;
/// Of a source file that is only searched, to rule out that it uses what moved.
pub const SEARCHED_FILE_BYTES: usize = 128 << 20;
/// Of a syntax tree. Real code stays under 200, and a chain of a thousand operators still fits.
pub const NESTING: usize = 2000;
/// For one file. The largest file that is allowed takes two or three seconds.
pub const PARSE_TIME: Duration = Duration::from_secs(20);
/// Of a tree. Six times the largest public monorepos; it stops a tree that repeats itself.
pub const TREE_ENTRIES: usize = 3_000_000;
/// Of a chain of re-exports. Real ones are two or three long.
pub const IMPORT_HOPS: usize = 200;
/// Of a test, or of one step of a program that is not loaded file by file. Past this it is taken to use and change everything.
pub const CALLED_DEFINITIONS: usize = 1000;
/// Of the untouched tests that a moved one passes, and may share state with. Each is followed on its own.
pub const PASSED_TESTS: usize = 500;
/// Of the expressions through which a Java `Class` is followed back. Past this it may be any class.
pub const CLASS_VALUES: usize = 500;
/// Of the files that spell one name on the way of a `Class`. Past this their uses are not read, and may do anything.
pub const CLASS_USERS: usize = 100;
/// Of the classes whose declarations lead to one. Past this, reflection is taken to have one of them.
pub const DECLARERS: usize = 16;
/// What commits share: contents and outlines get this much each, and trees and loads a quarter of it.
pub const CACHE_BYTES: usize = 48 << 20;
/// Outlines get up to about this much, where one commit needs them all at once.
pub const GROWN_CACHE_BYTES: usize = 512 << 20;
