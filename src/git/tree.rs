//! Trees, and the blobs in them.

use std::fmt::Write;

use bstr::ByteSlice;
use git2::ObjectType;
use itertools::{EitherOrBoth, Itertools};

use super::{ObjectId, Repository};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Folder,
    File,
    Executable,
    Symlink,
    Submodule,
}

impl Mode {
    pub(super) fn octal(self) -> &'static str {
        match self {
            Self::Folder => "40000",
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub mode: Mode,
    pub id: ObjectId,
}

impl Entry {
    pub fn is_regular(self) -> bool {
        matches!(self.mode, Mode::File | Mode::Executable)
    }
}

/// One folder's entries, sorted by name.
#[derive(Default)]
pub struct Tree(Vec<(Box<str>, Entry)>);

impl Tree {
    pub fn parse(mut raw: &[u8], id_length: usize) -> Option<Self> {
        let mut entries = Vec::with_capacity(raw.len() / (id_length + 16));
        while !raw.is_empty() {
            let (mode, rest) = raw.split_once_str(" ")?;
            let (name, rest) = rest.split_once_str("\0")?;
            let (id, rest) = rest.split_at_checked(id_length)?;
            let bits = u32::from_str_radix(mode.to_str().ok()?, 8).ok()?;
            let mode = match bits >> 12 {
                0o04 => Mode::Folder,
                0o10 if bits & 0o100 == 0 => Mode::File,
                0o10 => Mode::Executable,
                0o12 => Mode::Symlink,
                0o16 => Mode::Submodule,
                _ => return None,
            };
            if matches!(name, b"" | b"." | b"..") || name.contains(&b'/') {
                return None;
            }
            entries.push((decode_name(name).into(), Entry { mode, id: ObjectId::from_bytes(id)? }));
            raw = rest;
        }
        entries.sort_by(|(one, _): &(Box<str>, _), (other, _)| one.cmp(other));
        // With two entries of one name, the one that is checked need not be the one checked out.
        entries.windows(2).all(|pair| pair[0].0 != pair[1].0).then_some(Self(entries))
    }

    pub fn get(&self, name: &str) -> Option<Entry> {
        let index = self.0.binary_search_by(|(known, _)| (**known).cmp(name)).ok()?;
        Some(self.0[index].1)
    }

    /// Each name whose entry is not the same in `other`, with its entry here and there.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a str, [Option<Entry>; 2])> {
        let joined = self.entries().merge_join_by(other.entries(), |(one, _), (other, _)| one.cmp(other));
        let entries = joined.map(|pair| match pair {
            EitherOrBoth::Left((name, ours)) => (name, [Some(ours), None]),
            EitherOrBoth::Right((name, theirs)) => (name, [None, Some(theirs)]),
            EitherOrBoth::Both((name, ours), (_, theirs)) => (name, [Some(ours), Some(theirs)]),
        });
        entries.filter(|(_, [ours, theirs])| ours != theirs)
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&str, Entry)> {
        self.0.iter().map(|(name, entry)| (&**name, *entry))
    }
}

/// Bytes that are not UTF-8 become U+FFFD and their hex, so different names stay different.
pub(super) fn decode_name(name: &[u8]) -> String {
    if let Some(plain) = str::from_utf8(name).ok().filter(|name| name.is_ascii()) {
        return plain.to_owned();
    }
    let mut text = String::with_capacity(name.len());
    for chunk in <[u8]>::utf8_chunks(name) {
        text += &chunk.valid().replace('\u{fffd}', "\u{fffd}\u{fffd}");
        for byte in chunk.invalid() {
            let _ = write!(text, "\u{fffd}{byte:02x}");
        }
    }
    text
}

pub(super) fn encode_name(name: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), name);
    while let Some((plain, escaped)) = rest.split_once('\u{fffd}') {
        bytes.extend(plain.bytes());
        let (escape, after) = escaped
            .split_at_checked(if escaped.starts_with('\u{fffd}') { 3 } else { 2 })
            .unwrap_or((escaped, ""));
        bytes.extend(hex::decode(escape).unwrap_or_else(|_| escape.into()));
        rest = after;
    }
    [bytes, rest.into()].concat()
}

impl Repository {
    pub fn tree(&self, id: ObjectId) -> Result<Tree> {
        let object = self.objects.read(id)?;
        let tree = Tree::parse(&object.data, id.bytes().len()).filter(|_| object.kind == ObjectType::Tree);
        tree.ok_or_else(|| Error::new(format!("{id} is not a valid tree")).hint("run `git fsck`"))
    }

    pub fn entry_at(&self, tree: ObjectId, path: &str) -> Result<Option<Entry>> {
        let mut entry = Some(Entry { mode: Mode::Folder, id: tree });
        for name in path.split('/') {
            let Some(folder) = entry.filter(|own| own.mode == Mode::Folder) else { return Ok(None) };
            entry = self.tree(folder.id)?.get(name);
        }
        Ok(entry)
    }

    /// Whatever `tree` has at `path`, unless that is a folder.
    pub fn file_at(&self, tree: ObjectId, path: &str) -> Result<Option<Entry>> {
        Ok(self.entry_at(tree, path)?.filter(|own| own.mode != Mode::Folder))
    }

    /// Never fetches.
    pub fn local_size(&self, id: ObjectId) -> Option<usize> {
        self.objects.local_size(id)
    }

    /// `None` if the blob is larger than `most_bytes`.
    pub fn blob(&self, id: ObjectId, most_bytes: usize) -> Result<Option<Vec<u8>>> {
        if self.local_size(id).is_some_and(|size| size > most_bytes) {
            return Ok(None);
        }
        Ok(Some(self.objects.read(id)?.data).filter(|data| data.len() <= most_bytes))
    }

    /// In a partial clone, gets the missing `blobs` in one fetch and not in one each.
    /// If that fails, so does the read that needs one.
    pub fn prefetch(&self, blobs: impl Iterator<Item = ObjectId>) {
        let Some(remote) = self.config.promisor_remote() else { return };
        let missing: String = blobs.filter(|id| !self.has_locally(*id)).map(|id| format!("{id}\n")).collect();
        if !missing.is_empty() {
            let fetch = "-c fetch.negotiationAlgorithm=noop fetch --no-tags --no-write-fetch-head --no-auto-gc \
                         --recurse-submodules=no --filter=blob:none --stdin --";
            let args: Vec<&str> = fetch.split(' ').chain([remote]).collect();
            let _ = self.git.read_with_input(&args, missing.as_bytes());
        }
    }
}
