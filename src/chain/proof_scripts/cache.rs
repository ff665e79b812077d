//! The passed-proof cache, in the file and format that the Python verifier uses.
//!
//! Python compares each `passed` entry whole but keeps unknown top-level keys, so the digest of
//! the helpers lives under a key of its own.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::fingerprint::Fingerprint;
use crate::files;
use crate::git::ObjectId;

const FILE_NAME: &str = "mechanical_refactor_passed_proofs.json";
const PASSED: &str = "passed";
const HELPERS: &str = "helpers";
/// A writer holds the lock for milliseconds. One that was suspended must not stall this run.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

pub struct Cache(Map<String, Value>);

/// A fresh pass to record, or `None` for a failure, which evicts an older pass.
pub type Change = (ObjectId, Option<Fingerprint>);

pub fn path(common_dir: &Path) -> PathBuf {
    common_dir.join(FILE_NAME)
}

impl Cache {
    /// A missing or damaged file is an empty cache.
    pub fn load(common_dir: &Path) -> Self {
        let path = path(common_dir);
        Self::parse(&path.is_file().then(|| fs::read(&path).ok()).flatten().unwrap_or_default())
    }

    pub fn parse(document: &[u8]) -> Self {
        Self(serde_json::from_slice(document).unwrap_or_default())
    }

    pub fn document(&self) -> io::Result<Vec<u8>> {
        Ok([serde_json::to_vec_pretty(&self.0)?, b"\n".into()].concat())
    }

    pub fn has_pass(&self, id: ObjectId, fingerprint: &Fingerprint) -> bool {
        let sha = id.to_string();
        let entry = |section: &str| self.0.get(section)?.get(&sha);
        let recorded_helpers = entry(HELPERS)
            .filter(|entry| entry["proof"] == proof_key(fingerprint))
            .map(|entry| &entry["helpers_sha256"]);
        entry(PASSED) == Some(&proof_key(fingerprint))
            && match recorded_helpers {
                Some(digest) => *digest == fingerprint.helpers_sha256,
                // The Python verifier recorded this pass, and it does not look at helpers.
                None => !fingerprint.has_own_helpers,
            }
    }

    /// Applies `changes` to the file as it is now, so that simultaneous runs lose nothing.
    pub fn update(common_dir: &Path, changes: &[Change]) -> io::Result<()> {
        let _lock = lock(common_dir);
        let mut cache = Self::load(common_dir);
        if !cache.apply(changes) {
            return Ok(());
        }
        files::replace(&path(common_dir), &cache.document()?, files::ORDINARY)
    }

    /// Returns whether anything changed.
    pub fn apply(&mut self, changes: &[Change]) -> bool {
        let mut changed = false;
        for (id, pass) in changes {
            let helpers = pass
                .as_ref()
                .map(|pass| json!({"proof": proof_key(pass), "helpers_sha256": pass.helpers_sha256}));
            changed |= self.set(PASSED, *id, pass.as_ref().map(proof_key));
            changed |= self.set(HELPERS, *id, helpers);
        }
        changed
    }

    /// Returns whether the entry changed.
    fn set(&mut self, section: &str, id: ObjectId, entry: Option<Value>) -> bool {
        let mut entries = match self.0.remove(section) {
            Some(Value::Object(entries)) => entries,
            _ => Map::new(),
        };
        let previous = match &entry {
            Some(entry) => entries.insert(id.to_string(), entry.clone()),
            None => entries.remove(&id.to_string()),
        };
        self.0.insert(section.to_owned(), Value::Object(entries));
        previous != entry
    }
}

fn proof_key(fingerprint: &Fingerprint) -> Value {
    json!({"script_sha256": fingerprint.script_sha256, "utils_sha256": fingerprint.utils_sha256})
}

/// Locks the folder itself, which leaves no file behind and ends with the process.
/// Where locks do not work the write is still atomic, so it goes ahead.
fn lock(folder: &Path) -> Option<File> {
    let (handle, started) = (File::open(folder).ok()?, Instant::now());
    while matches!(handle.try_lock(), Err(fs::TryLockError::WouldBlock)) && started.elapsed() < LOCK_PATIENCE
    {
        std::thread::sleep(Duration::from_millis(2));
    }
    Some(handle)
}
