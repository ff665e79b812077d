//! What the name of a file says about how it is read.

use crate::prover::paths;

pub const ENDINGS: [&str; 11] = ["h", "hh", "hpp", "hxx", "h++", "ipp", "c", "cc", "cpp", "cxx", "c++"];
/// Fragments that are pasted into other files, and dialects that include C's headers.
pub const KIN: [&str; 9] = ["inc", "inl", "tcc", "tpp", "cu", "cuh", "m", "mm", "ino"];

pub fn is_header(path: &str) -> bool {
    let ending = paths::extension(path);
    ENDINGS.contains(&ending) && !ending.starts_with('c')
}

pub fn is_plain_c(path: &str) -> bool {
    paths::extension(path) == "c"
}
