//! Commits, read from the raw object so that nothing can disguise their parents.

use bstr::ByteSlice;
use encoding_rs::{Encoding, WINDOWS_1252};
use git2::ObjectType;
use oem_cp::code_table::DECODING_TABLE_CP_MAP;

use super::{ObjectId, Repository};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    pub message: String,
    /// It stands for the index or the worktree, and is in no history.
    pub is_uncommitted: bool,
}

impl Commit {
    pub fn parse(id: ObjectId, raw: &[u8]) -> Option<Self> {
        let (header, message) = raw.split_once_str("\n\n").unwrap_or((raw, b""));
        let mut lines = header.split_str("\n").peekable();
        let tree = ObjectId::from_hex(lines.next()?.strip_prefix(b"tree ")?)?;
        let mut parents = Vec::new();
        while let Some(line) = lines.next_if(|line| line.starts_with(b"parent ")) {
            parents.push(ObjectId::from_hex(line.strip_prefix(b"parent ")?)?);
        }
        let encoding = lines.find_map(|line| line.strip_prefix(b"encoding "));
        // git shows nothing past a NUL, so nothing there may declare a commit's kind.
        let message = message.split_str("\0").next()?;
        Some(Self { id, tree, parents, message: decode(message, encoding), is_uncommitted: false })
    }

    /// What a report calls it.
    pub fn name(&self) -> String {
        if self.is_uncommitted { "(no commit)".to_owned() } else { self.id.short() }
    }

    pub fn is_a_merge(&self) -> bool {
        self.parents.len() > 1
    }

    /// Whether `git rebase --autosquash` would fold it into another.
    pub fn is_a_fixup(&self) -> bool {
        ["fixup! ", "squash! ", "amend! "].iter().any(|mark| self.message.starts_with(mark))
    }

    /// The first paragraph on one line, like `git log --format=%s`.
    pub fn subject(&self) -> String {
        let lines = self.message.lines().map(str::trim_ascii_end).skip_while(|line| line.is_empty());
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").trim().to_owned()
    }
}

/// The number in a name such as `CP932` or `IBM437`, which iconv knows and browsers do not.
fn code_page(label: &[u8]) -> Option<u16> {
    let label = label.to_str().ok()?.trim().to_ascii_lowercase();
    ["cp", "ibm", "windows-", ""]
        .iter()
        .find_map(|prefix| label.strip_prefix(prefix)?.trim_start_matches('-').parse().ok())
}

/// Undeclared text that is not UTF-8 is read as Latin-1, as git assumes when it commits.
fn decode(message: &[u8], label: Option<&[u8]>) -> String {
    let page = label.and_then(code_page);
    let known = label
        .and_then(Encoding::for_label_no_replacement)
        .or_else(|| codepage::to_encoding_no_replacement(page?));
    let encoding = match known {
        None if let Some(table) = page.and_then(|page| DECODING_TABLE_CP_MAP.get(&page)) => {
            return table.decode_string_lossy(message);
        }
        Some(declared) => declared,
        None if message.is_utf8() => encoding_rs::UTF_8,
        None => WINDOWS_1252,
    };
    encoding.decode_without_bom_handling(message).0.into_owned()
}

impl Repository {
    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let object = self.objects.read(id)?;
        let commit = Commit::parse(id, &object.data).filter(|_| object.kind == ObjectType::Commit);
        commit.ok_or_else(|| Error::new(format!("{id} is not a valid commit")).hint("run `git fsck`"))
    }

    pub fn has_locally(&self, id: ObjectId) -> bool {
        self.objects.has_locally(id)
    }

    /// Follows tags to a commit. `None` when they lead to something else.
    pub fn peel(&self, mut id: ObjectId) -> Result<Option<ObjectId>> {
        loop {
            let object = self.objects.read(id)?;
            let target = object.data.lines().next().and_then(|line| line.strip_prefix(b"object "));
            match (object.kind, target.and_then(ObjectId::from_hex)) {
                (ObjectType::Commit, _) => return Ok(Some(id)),
                (ObjectType::Tag, Some(target)) => id = target,
                _ => return Ok(None),
            }
        }
    }
}
