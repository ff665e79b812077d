//! Makes trees and commits. They stay in memory until they are kept, so a dry run writes nothing.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use bstr::ByteSlice;
use git2::ObjectType;

use super::tree::encode_name;
use super::{Entry, Mode, ObjectId, Repository, program};
use crate::error::{Context, Error, Result};

#[derive(Clone)]
pub enum Content {
    Object(ObjectId),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signing {
    Sign,
    LeaveUnsigned,
}

/// A commit's header fields, each with its continuation lines.
fn fields(header: &[u8]) -> Vec<Vec<u8>> {
    let mut fields: Vec<Vec<u8>> = Vec::new();
    for line in header.split_str("\n") {
        match fields.last_mut().filter(|_| line.starts_with(b" ")) {
            Some(field) => field.extend([b"\n", line].concat()),
            None => fields.push(line.to_vec()),
        }
    }
    fields
}

fn c_escaped(byte: &u8) -> String {
    if byte.is_ascii_alphanumeric() || *byte == b'/' {
        char::from(*byte).to_string()
    } else {
        format!("\\{byte:03o}")
    }
}

impl Repository {
    pub fn empty_tree(&self) -> Result<ObjectId> {
        self.objects.draft(ObjectType::Tree, Vec::new())
    }

    pub fn forget_drafts(&self) {
        self.objects.forget_drafts();
    }

    /// Gives `work` a way to start git such that the objects which that writes become drafts.
    pub(super) fn drafting<R>(
        &self,
        work: impl FnOnce(&dyn Fn(&[&str]) -> Command) -> Result<R>,
    ) -> Result<R> {
        let folder = tempfile::tempdir().context(|| "cannot make a temporary folder".into())?;
        let alternates = folder.path().join("info/alternates");
        // git reads a path in quotes as C does.
        let listing = format!(
            "\"{}\"\n",
            self.object_dir.as_os_str().as_bytes().iter().map(c_escaped).collect::<String>()
        );
        fs::create_dir(folder.path().join("info"))
            .and_then(|()| fs::write(&alternates, listing))
            .context(|| format!("cannot write {}", alternates.display()))?;
        let outcome = work(&|args| {
            let mut command = self.git.command(args);
            command.env("GIT_OBJECT_DIRECTORY", folder.path());
            command
        })?;
        fs::remove_file(&alternates).context(|| format!("cannot remove {}", alternates.display()))?;
        self.objects.draft_all_in(folder.path()).map(|()| outcome)
    }

    /// `base` with each path set or deleted.
    pub fn draft_tree(
        &self,
        base: ObjectId,
        changes: BTreeMap<impl AsRef<str>, Option<(Mode, Content)>>,
    ) -> Result<ObjectId> {
        let entry = |(mode, content): (Mode, Content)| match content {
            Content::Object(id) => Ok(Entry { mode, id }),
            Content::Bytes(bytes) => self.objects.draft(ObjectType::Blob, bytes).map(|id| Entry { mode, id }),
        };
        let changes = changes
            .into_iter()
            .map(|(path, change)| Ok((path.as_ref().to_owned(), change.map(entry).transpose()?)));
        self.edit_folder(Some(base), changes.collect::<Result<_>>()?)?.map_or_else(|| self.empty_tree(), Ok)
    }

    /// `None` if nothing is left in it.
    fn edit_folder(
        &self,
        base: Option<ObjectId>,
        changes: Vec<(String, Option<Entry>)>,
    ) -> Result<Option<ObjectId>> {
        let tree = base.map(|id| self.tree(id)).transpose()?.unwrap_or_default();
        let mut entries: BTreeMap<String, Option<Entry>> =
            tree.entries().map(|(name, entry)| (name.to_owned(), Some(entry))).collect();
        let mut inner: BTreeMap<String, Vec<(String, Option<Entry>)>> = BTreeMap::new();
        for (path, entry) in changes {
            match path.split_once('/') {
                Some((folder, rest)) => {
                    inner.entry(folder.to_owned()).or_default().push((rest.to_owned(), entry))
                }
                None => drop(entries.insert(path, entry)),
            }
        }
        for (name, changes) in inner {
            let base = tree.get(&name).filter(|entry| entry.mode == Mode::Folder).map(|entry| entry.id);
            let folder = self.edit_folder(base, changes)?.map(|id| Entry { mode: Mode::Folder, id });
            let file = entries.remove(&name).flatten().filter(|entry| entry.mode != Mode::Folder);
            entries.insert(name, folder.or(file));
        }
        let mut listed: Vec<(Vec<u8>, Entry)> =
            entries.into_iter().filter_map(|(name, entry)| Some((encode_name(&name), entry?))).collect();
        // git sorts a folder as if its name ended in a slash.
        listed.sort_by_cached_key(|(name, entry)| {
            [name.as_slice(), if entry.mode == Mode::Folder { &b"/"[..] } else { b"" }].concat()
        });
        let raw = listed.iter().flat_map(|(name, entry)| {
            [entry.mode.octal().as_bytes(), b" ", name, b"\0", entry.id.bytes()].concat()
        });
        (!listed.is_empty()).then(|| self.objects.draft(ObjectType::Tree, raw.collect())).transpose()
    }

    /// A commit's message in its own encoding, and whether the commit is signed.
    pub fn raw_message(&self, id: ObjectId) -> Result<(Vec<u8>, bool)> {
        let raw = self.objects.read(id)?.data;
        let (header, message) = raw.split_once_str("\n\n").unwrap_or((&raw, b""));
        Ok((message.to_vec(), header.contains_str("\ngpgsig")))
    }

    /// A commit with the people, dates and encoding of `model`, and without its signature.
    pub fn draft_commit(
        &self,
        model: ObjectId,
        tree: ObjectId,
        parents: &[ObjectId],
        message: &[u8],
        signing: Signing,
    ) -> Result<ObjectId> {
        let raw = self.objects.read(model)?.data;
        let mut fields =
            fields(raw.split_str("\n\n").next().unwrap_or_default().trim_end_with(|c| c == '\n'));
        fields.retain(|field| {
            !["tree ", "parent ", "gpgsig"].iter().any(|name| field.starts_with(name.as_bytes()))
        });
        if signing == Signing::Sign {
            return self.signed_commit(&fields, tree, parents, message);
        }
        let parents: String = parents.iter().map(|parent| format!("parent {parent}\n")).collect();
        let header = [format!("tree {tree}\n{parents}").into_bytes(), bstr::join("\n", fields)].concat();
        self.objects.draft(ObjectType::Commit, [&header, &b"\n\n"[..], message].concat())
    }

    /// Only git can sign. The committer becomes the signer, as the signature needs.
    fn signed_commit(
        &self,
        fields: &[Vec<u8>],
        tree: ObjectId,
        parents: &[ObjectId],
        message: &[u8],
    ) -> Result<ObjectId> {
        self.keep(tree)?;
        let field = |name: &str| fields.iter().find_map(|field| field.strip_prefix(name.as_bytes()));
        let person = |role: &str| {
            let (name, rest) = field(role)?.split_once_str("<")?;
            rest.split_once_str(">")
                .map(|(address, date)| [name.trim().to_vec(), address.to_vec(), [b"@", date.trim()].concat()])
        };
        let encoding = format!("i18n.commitEncoding={}", field("encoding ").unwrap_or(b"UTF-8").as_bstr());
        let mut command = self.git.command(&["-c", &encoding, "commit-tree", "-S", &tree.to_string()]);
        command.args(parents.iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]));
        let author = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"]
            .into_iter()
            .zip(person("author ").into_iter().flatten());
        for (name, value) in author.chain(person("committer ").map(|[.., date]| ("GIT_COMMITTER_DATE", date)))
        {
            command.env(name, OsStr::from_bytes(&value));
        }
        let signed = program::exchange(&mut command, message).map_err(|error| {
            error
                .hint("commit.gpgSign is set: mend the signing key, or pass `-c commit.gpgSign=false` to git")
        })?;
        ObjectId::from_hex(signed.trim()).ok_or_else(|| Error::new("git did not name the signed commit"))
    }

    /// Writes the drafts that `tip` leads to.
    pub fn keep(&self, tip: ObjectId) -> Result<()> {
        let folder = tempfile::tempdir().context(|| "cannot make a temporary folder".into())?;
        let (mut pending, mut seen, mut listings) =
            (vec![tip], HashSet::new(), BTreeMap::<usize, Vec<u8>>::new());
        let kinds = [ObjectType::Blob, ObjectType::Tree, ObjectType::Commit];
        while let Some(id) = pending.pop() {
            let Some(object) = self.objects.drafted(id).filter(|_| seen.insert(id)) else { continue };
            match object.kind {
                ObjectType::Commit => pending
                    .extend(self.commit(id).map(|commit| [commit.parents, vec![commit.tree]].concat())?),
                ObjectType::Tree => pending.extend(self.tree(id)?.entries().map(|(_, entry)| entry.id)),
                _ => {}
            }
            let path = folder.path().join(id.to_string());
            fs::write(&path, &object.data).context(|| format!("cannot write {}", path.display()))?;
            let order = kinds.iter().position(|kind| *kind == object.kind).unwrap_or_default();
            listings.entry(order).or_default().extend([path.as_os_str().as_bytes(), b"\n"].concat());
        }
        for (order, listing) in listings {
            self.git.read_with_input(
                &["hash-object", "-w", "--no-filters", "--stdin-paths", "-t", kinds[order].str()],
                &listing,
            )?;
        }
        Ok(())
    }
}
