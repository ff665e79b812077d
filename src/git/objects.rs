//! Reads objects by id.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::{Mutex, Once, PoisonError, RwLock};

use git2::{ObjectFormat, ObjectType, Odb, Oid};

use super::program::{self, Git};
use crate::error::{Context, Error, Result, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(Oid);

impl ObjectId {
    /// Accepts only a whole SHA-1 or SHA-256 id.
    pub fn from_hex(digits: &[u8]) -> Option<Self> {
        Self::from_bytes(&hex::decode(digits).ok()?)
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Oid::from_bytes(bytes).ok().map(Self)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    /// The nine digits that name a commit in reports.
    pub fn short(self) -> String {
        format!("{self:.9}")
    }
}

impl serde::Serialize for ObjectId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for ObjectId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::from_hex(String::deserialize(deserializer)?.as_bytes())
            .ok_or_else(|| serde::de::Error::custom("not an object id"))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&hex::encode(self.0.as_bytes()))
    }
}

#[derive(Clone)]
pub(super) struct Object {
    pub kind: ObjectType,
    pub data: Vec<u8>,
}

pub(super) struct Objects {
    database: Odb<'static>,
    git: Git,
    /// Serves what git2 cannot find, such as the objects that a partial clone must fetch.
    fallback: Mutex<Option<Child>>,
    format: ObjectFormat,
    /// Objects that were made here, and that the repository does not have yet.
    drafts: RwLock<HashMap<ObjectId, Object>>,
}

impl Objects {
    pub fn open(git: Git, folder: &Path, sha256: bool) -> Result<Self> {
        configure_libgit2();
        let format = if sha256 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        let database = Odb::new_ext(format).context(|| "cannot start libgit2".into())?;
        if let Some(folder) = folder.to_str() {
            // Should this fail, git serves every object.
            let _ = database.add_disk_alternate(folder);
        }
        Ok(Self { database, git, fallback: Mutex::new(None), format, drafts: RwLock::default() })
    }

    /// Never fetches.
    pub fn has_locally(&self, id: ObjectId) -> bool {
        self.database.exists(id.0)
    }

    pub fn local_size(&self, id: ObjectId) -> Option<usize> {
        self.database.read_header(id.0).ok().map(|(size, _)| size)
    }

    /// Makes an object that can be read at once, and writes nothing.
    pub fn draft(&self, kind: ObjectType, data: Vec<u8>) -> Result<ObjectId> {
        let id = ObjectId(
            Oid::hash_object_ext(kind, &data, self.format).context(|| "cannot hash an object".into())?,
        );
        self.drafts.write().unwrap_or_else(PoisonError::into_inner).insert(id, Object { kind, data });
        Ok(id)
    }

    /// Makes a draft of each object in another object folder.
    pub fn draft_all_in(&self, folder: &Path) -> Result<()> {
        let read_all = || {
            let (database, mut ids) = (Odb::new_ext(self.format)?, Vec::new());
            database.add_disk_alternate(&folder.to_string_lossy())?;
            database.foreach(|id| {
                // libgit2 leaves the spare bytes of a SHA-1 id unset here, and git2 hashes them.
                ids.extend(ObjectId::from_bytes(id.as_bytes()));
                true
            })?;
            let read = |id: ObjectId| {
                database.read(id.0).map(|own| (id, Object { kind: own.kind(), data: own.data().to_vec() }))
            };
            ids.into_iter().map(read).collect::<std::result::Result<Vec<_>, git2::Error>>()
        };
        let objects = read_all().context(|| format!("cannot read the objects in {}", folder.display()))?;
        self.drafts.write().unwrap_or_else(PoisonError::into_inner).extend(objects);
        Ok(())
    }

    pub fn forget_drafts(&self) {
        self.drafts.write().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn drafted(&self, id: ObjectId) -> Option<Object> {
        self.drafts.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned()
    }

    pub fn read(&self, id: ObjectId) -> Result<Object> {
        if let Some(object) = self.drafted(id) {
            return Ok(object);
        }
        if let Ok(object) = self.database.read(id.0) {
            return Ok(Object { kind: object.kind(), data: object.data().to_vec() });
        }
        let mut slot = self.fallback.lock().unwrap_or_else(PoisonError::into_inner);
        let mut child = match slot.take() {
            Some(child) => child,
            None => program::spawn(self.git.command(&["cat-file", "--batch"]).stderr(Stdio::null()))?,
        };
        if let Ok(Some(object)) = request(&mut child, id) {
            *slot = Some(child);
            return Ok(object);
        }
        let _ = program::finish(child);
        Err(Error::new(format!("object {id} is missing or unreadable")).hint(
            "in a partial or shallow clone, make sure that the remote can be reached and fetch; \
             otherwise run `git fsck`",
        ))
    }
}

impl Source for git2::Error {}

fn configure_libgit2() {
    /// Mapped pages count as this program's memory, and by default whole packs stay mapped.
    const WINDOW_BYTES: usize = 4 << 20;
    const MAPPED_BYTES: usize = 32 << 20;
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // git does not hash what it reads either, and hashing doubles the cost of a read.
        git2::opts::strict_hash_verification(false);
        // What is read twice is kept in a parsed form.
        git2::opts::enable_caching(false);
        // SAFETY: these set globals that libgit2 reads without a lock, and no database is open yet.
        unsafe {
            let _ = git2::opts::set_mwindow_size(WINDOW_BYTES);
            let _ = git2::opts::set_mwindow_mapped_limit(MAPPED_BYTES);
        }
    });
}

/// One exchange with `git cat-file --batch`.
fn request(child: &mut Child, id: ObjectId) -> io::Result<Option<Object>> {
    let (Some(input), Some(output)) = (&mut child.stdin, &mut child.stdout) else {
        return Ok(None);
    };
    input.write_all(format!("{id}\n").as_bytes())?;
    let mut output = BufReader::new(output);
    let mut header = String::new();
    output.read_line(&mut header)?;
    let mut fields = header.split_whitespace().skip(1);
    let kind = fields.next().and_then(ObjectType::from_str);
    let Some((kind, size)) = kind.zip(fields.next().and_then(|size| size.parse().ok())) else {
        return Ok(None);
    };
    let mut data = Vec::new();
    output.by_ref().take(size).read_to_end(&mut data)?;
    output.read_exact(&mut [0])?;
    Ok(Some(Object { kind, data }))
}
