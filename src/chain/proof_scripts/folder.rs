//! The proof folder: which script proves which commit.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::chain::method::Method;
use crate::error::{Context, Error, Result};
use crate::git::{Commit, ObjectId};
use crate::text::{self, code};

pub const SHORTEST_STEM: usize = 7;
/// A shorter stem matches some commit too often to be worth naming as a near miss.
const SHORTEST_NEAR_MISS: usize = 4;

pub struct ProofFolder {
    /// As the user wrote it.
    pub path: PathBuf,
    /// Every entry that starts like a sha, by its leading hex digits in lower case.
    entries: BTreeMap<String, Vec<PathBuf>>,
}

/// The sha prefix that a well-formed script name spells.
pub fn script_stem(path: &Path) -> Option<&str> {
    let stem = path.file_name()?.to_str()?.strip_suffix(".py")?;
    let is_hex = stem.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    (is_hex && stem.len() >= SHORTEST_STEM).then_some(stem)
}

/// The folders that hold scripts, in search order.
pub fn locations(folder: &Path) -> [PathBuf; 2] {
    [folder.join("repro_scripts"), folder.to_path_buf()]
}

impl ProofFolder {
    pub fn for_method(path: Option<&Path>, method: Method) -> Result<Option<Self>> {
        if path.is_none() && matches!(method, Method::Script | Method::Both) {
            return Err(Error::new(format!("the method '{}' needs a proof folder", method.name()))
                .hint("pass --proof DIR or set verifychain.proofDir, or use --method builtin"));
        }
        path.map(Self::open).transpose()
    }

    pub fn open(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            return Err(Error::new(format!("proof folder does not exist: {}", path.display()))
                .hint("check --proof and verifychain.proofDir"));
        }
        let mut entries: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
        for location in locations(path).iter().filter(|location| location.is_dir()) {
            let unreadable = || format!("cannot read the proof folder {}", location.display());
            for entry in fs::read_dir(location).context(unreadable)? {
                let entry = entry.context(unreadable)?;
                let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
                let digits: String = name.chars().take_while(char::is_ascii_hexdigit).collect();
                if digits.len() >= SHORTEST_NEAR_MISS {
                    entries.entry(digits).or_default().push(entry.path());
                }
            }
        }
        Ok(Self { path: path.components().collect(), entries })
    }

    fn entries_for(&self, id: ObjectId) -> Vec<&Path> {
        let sha = id.to_string();
        let matching = (SHORTEST_NEAR_MISS..=sha.len()).filter_map(|length| self.entries.get(&sha[..length]));
        let mut paths: Vec<&Path> = matching.flatten().map(PathBuf::as_path).collect();
        paths.sort_by_key(|path| (path.parent() == Some(&self.path), *path));
        paths
    }

    pub fn scripts_for(&self, id: ObjectId) -> Vec<&Path> {
        self.entries_for(id).into_iter().filter(|path| script_stem(path).is_some()).collect()
    }

    /// Names the scripts that belong to none of `commits`, if there are any.
    pub fn describe_strays(&self, commits: &[Commit]) -> Option<String> {
        let claimed: HashSet<&Path> = commits.iter().flat_map(|commit| self.scripts_for(commit.id)).collect();
        let scripts = self.entries.values().flatten().filter(|path| script_stem(path).is_some());
        let strays = scripts.filter(|path| !claimed.contains(path.as_path()));
        let listing =
            text::some_of(strays.filter_map(|path| path.file_name()).map(|name| code(name.display())));
        (!listing.is_empty()).then(|| {
            format!(
                "These scripts match no commit of the chain: {listing}. If the chain was rebased, \
                 its shas changed: regenerate the proofs."
            )
        })
    }

    /// Says where a script for `id` was sought, and names what came close.
    pub fn describe_absence(&self, id: ObjectId) -> String {
        let [nested, flat] = locations(&self.path).map(|location| code(location.display()));
        let mut detail = format!(
            "no proof script found; searched {nested} and {flat} for `<sha-prefix>.py` \
             (>= {SHORTEST_STEM} hex chars)"
        );
        let near_misses = text::some_of(self.entries_for(id).iter().map(|path| code(path.display())));
        if !near_misses.is_empty() {
            detail += &format!(
                "\n\nClose, but not counted: {near_misses}. A script's name is at least \
                 {SHORTEST_STEM} lower-case hex digits and `.py`: rename it to `{id:.9}.py`."
            );
        }
        detail
    }
}
