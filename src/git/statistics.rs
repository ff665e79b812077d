//! The size of git's own diff of two trees, and the renames that it finds.

use bstr::ByteSlice;

use super::tree::decode_name;
use super::{ObjectId, Repository};
use crate::error::Result;

#[derive(Default)]
pub struct Statistics {
    /// Added and removed.
    pub lines: usize,
    pub renames: Vec<[String; 2]>,
}

impl Repository {
    /// For each pair of trees, unless one is a draft.
    pub fn statistics(&self, pairs: &[[ObjectId; 2]]) -> Result<Vec<Option<Statistics>>> {
        let heading = |[before, after]: &[ObjectId; 2]| format!("{before} {after}\n");
        let is_stored = |pair: &[ObjectId; 2]| pair.iter().all(|tree| self.has_locally(*tree));
        let input: String = pairs.iter().filter(|pair| is_stored(pair)).map(heading).collect();
        let query = ["diff-tree", "--stdin", "-r", "-M", "-z", "--numstat"];
        let listing = self.git.read_with_input(&query, input.as_bytes())?;
        let mut rest = listing.as_slice();
        let read = |pair: &[ObjectId; 2]| {
            rest = rest.strip_prefix(heading(pair).as_bytes()).filter(|_| is_stored(pair))?;
            let mut found = Statistics::default();
            while let Some(after) = read_record(rest, &mut found) {
                rest = after;
            }
            Some(found)
        };
        Ok(pairs.iter().map(read).collect())
    }
}

/// Returns what follows, if `listing` starts with a file's record. A binary file has dashes for counts.
fn read_record<'l>(listing: &'l [u8], found: &mut Statistics) -> Option<&'l [u8]> {
    let (added, rest) = listing.split_once_str("\t").filter(|(added, _)| !added.contains(&b' '))?;
    let (removed, rest) = rest.split_once_str("\t")?;
    let (path, rest) = rest.split_once_str("\0")?;
    found.lines +=
        [added, removed].iter().filter_map(|count| count.to_str().ok()?.parse::<usize>().ok()).sum::<usize>();
    if !path.is_empty() {
        return Some(rest);
    }
    let (from, rest) = rest.split_once_str("\0")?;
    let (to, rest) = rest.split_once_str("\0")?;
    found.renames.push([from, to].map(decode_name));
    Some(rest)
}
