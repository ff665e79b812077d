//! A file's lines, counted, so that a change can be looked for without aligning two files.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use crate::error::Result;
use crate::git::{Entry, ObjectId, Repository};
use crate::text;

/// A larger file is compared by its id, as a binary one is.
const MOST_TEXT_BYTES: usize = 16 << 20;
const MOST_KEPT_BYTES: usize = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(10);

pub type Digest = u64;

pub fn digest(value: impl Hash) -> Digest {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What a text is counted by. Each end of a file is an empty line.
#[derive(Hash)]
pub enum Gram<'t> {
    /// A line with a word in it, without its indentation.
    Line(&'t [u8]),
    /// One such line, and the next.
    Neighbours([&'t [u8]; 2]),
    /// Any two lines in a row, as they are written.
    Written([&'t [u8]; 2]),
}

/// `None` unless it is a regular file of text.
pub fn read(repository: &Repository, entry: Option<Entry>) -> Result<Option<Vec<u8>>> {
    let blob = entry.filter(|own| own.is_regular()).map(|own| repository.blob(own.id, MOST_TEXT_BYTES));
    Ok(blob.transpose()?.flatten().filter(|bytes| !text::is_binary(bytes)))
}

/// A blank line or a lone bracket is everywhere, and so says nothing.
pub fn worded(line: &[u8]) -> Option<&[u8]> {
    line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).then(|| line.trim_ascii())
}

/// The lines that each change takes from `old`, and those that it gives `new`.
pub fn hunks(old: &[&[u8]], new: &[&[u8]]) -> Vec<[Range<usize>; 2]> {
    let changes = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE));
    let span = |group: Vec<similar::DiffOp>| {
        let changed = group.iter().filter(|change| change.tag() != DiffTag::Equal);
        let ranges = changed.map(|change| [change.old_range(), change.new_range()]);
        ranges.reduce(|[old, new], [more_old, more_new]| [old.start..more_old.end, new.start..more_new.end])
    };
    group_diff_ops(changes, 0).into_iter().filter_map(span).collect()
}

#[derive(Default)]
pub struct Text {
    pub bytes: Vec<u8>,
    counts: FxHashMap<Digest, u32>,
}

impl Text {
    fn new(bytes: Vec<u8>) -> Self {
        let pairs = |lines: Vec<_>| [&b""[..]].into_iter().chain(lines).chain([&b""[..]]).tuple_windows();
        let words = bytes.lines().filter_map(worded).collect_vec();
        let written =
            pairs(bytes.lines_with_terminator().collect()).map(|(one, next)| Gram::Written([one, next]));
        let neighbours = pairs(words.clone()).map(|(one, next)| Gram::Neighbours([one, next]));
        let mut counts = FxHashMap::default();
        for gram in words.into_iter().map(Gram::Line).chain(neighbours).chain(written) {
            *counts.entry(digest(gram)).or_default() += 1;
        }
        Self { bytes, counts }
    }

    pub fn count(&self, gram: Digest) -> u32 {
        self.counts.get(&gram).copied().unwrap_or(0)
    }

    pub fn has(&self, gram: Digest) -> bool {
        self.counts.contains_key(&gram)
    }

    pub fn worded_lines(&self) -> impl Iterator<Item = (&[u8], Digest)> {
        self.bytes.lines().filter_map(worded).map(|line| (line, digest(Gram::Line(line))))
    }
}

pub struct File<'p> {
    pub path: &'p str,
    pub entry: Entry,
    pub text: Option<Rc<Text>>,
}

/// Reads texts, and keeps the latest.
pub struct Texts<'a> {
    pub repository: &'a Repository,
    kept: RefCell<HashMap<ObjectId, Option<Rc<Text>>>>,
    kept_bytes: Cell<usize>,
}

impl<'a> Texts<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self { repository, kept: RefCell::default(), kept_bytes: Cell::new(0) }
    }

    pub fn of(&self, entry: Option<Entry>) -> Result<Option<Rc<Text>>> {
        let Some(id) = entry.filter(|own| own.is_regular()).map(|own| own.id) else { return Ok(None) };
        let mut kept = self.kept.borrow_mut();
        if let Some(text) = kept.get(&id) {
            return Ok(text.clone());
        }
        if self.kept_bytes.get() > MOST_KEPT_BYTES {
            kept.clear();
            self.kept_bytes.set(0);
        }
        let text = read(self.repository, entry)?.map(|bytes| Rc::new(Text::new(bytes)));
        self.kept_bytes.update(|bytes| bytes + text.as_ref().map_or(0, |own| own.bytes.len()));
        Ok(kept.entry(id).or_insert(text).clone())
    }

    /// Those of `paths` that `tree` has.
    pub fn files<'p>(&self, tree: ObjectId, paths: &'p [String]) -> Result<Vec<File<'p>>> {
        let file = |path: &'p String| {
            let entry = self.repository.file_at(tree, path)?;
            entry.map(|entry| Ok(File { path, entry, text: self.of(Some(entry))? })).transpose()
        };
        paths.iter().map(file).filter_map(Result::transpose).collect()
    }
}
