//! Digests of everything in the proof folder that can decide a script's result.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use regex::Regex;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::folder::{locations, script_stem};
use crate::text;

const ENGINE_MODULE: &str = "mechanical_refactor_reproduction_utils";
const IMPORTABLE_EXTENSIONS: [&str; 10] =
    ["py", "pyw", "pyc", "pyo", "so", "pyd", "pth", "zip", "egg", "whl"];

#[derive(Clone, PartialEq, Eq)]
pub struct FileState {
    sha256: String,
    /// Tells a file that was edited and then restored from one that was left alone.
    changed_at: (i64, i64),
    /// It imports a module that is named like a script, and scripts are not among the helpers.
    imports_a_script: bool,
}

impl FileState {
    pub fn read(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        static IMPORTS_A_SHA: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r"(?-u)\b(import|from) +[a-f][0-9a-f]{6,}\b"));
        let content = fs::read(path)?;
        Ok(Self {
            sha256: hex::encode(Sha256::digest(&content)),
            changed_at: (metadata.ctime(), metadata.ctime_nsec()),
            imports_a_script: IMPORTS_A_SHA.is_match(&String::from_utf8_lossy(&content)),
        })
    }
}

/// What a cached pass was earned with.
#[derive(Clone, PartialEq, Eq)]
pub struct Fingerprint {
    pub script_sha256: String,
    pub utils_sha256: String,
    /// Every other importable file; empty if there is none.
    pub helpers_sha256: String,
    /// Whether there is a helper besides the engine's bytecode, which the Python verifier leaves.
    pub has_own_helpers: bool,
}

/// The importable files around the scripts, at one moment.
#[derive(PartialEq, Eq)]
pub struct Surroundings {
    files: Vec<(PathBuf, FileState)>,
    /// For each script location, a fingerprint that lacks only the script.
    by_location: Vec<(PathBuf, Fingerprint)>,
}

impl Surroundings {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let locations = locations(folder);
        let engine_in = |place: &Path| place.join(format!("{ENGINE_MODULE}.py"));
        let above = engine_in(&folder.join(".."));
        let mut paths: Vec<PathBuf> = above.is_file().then(|| above.clone()).into_iter().collect();
        let walk = WalkDir::new(folder).follow_links(true).into_iter();
        // What cannot be listed or followed cannot be imported either.
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git").flatten() {
            let path = entry.path();
            let is_script =
                script_stem(path).is_some() && locations.iter().any(|place| path.parent() == Some(place));
            let is_importable =
                IMPORTABLE_EXTENSIONS.iter().any(|known| path.extension() == Some(known.as_ref()));
            if entry.file_type().is_file() && is_importable && !is_script {
                paths.push(entry.into_path());
            }
        }
        paths.sort();
        let files = paths.into_iter().map(|path| FileState::read(&path).map(|state| (path, state)));
        let files = files.collect::<io::Result<Vec<_>>>()?;

        let [nested, flat] = &locations;
        let engines = [[engine_in(nested), engine_in(flat)], [engine_in(flat), above]];
        let fingerprints = engines.map(|candidates| summarise(folder, &files, &candidates));
        Ok(Self { by_location: locations.into_iter().zip(fingerprints).collect(), files })
    }

    /// `None` if the script may depend on files that are not digested. A link does: Python
    /// imports from the folder of its target.
    pub fn fingerprint(&self, script: &Path, state: &FileState) -> Option<Fingerprint> {
        if script.is_symlink()
            || state.imports_a_script
            || self.files.iter().any(|(_, helper)| helper.imports_a_script)
        {
            return None;
        }
        let (_, shared) = self.by_location.iter().find(|(location, _)| script.parent() == Some(location))?;
        Some(Fingerprint { script_sha256: state.sha256.clone(), ..shared.clone() })
    }
}

/// The first of `engines` that exists is the engine. Every other file is a helper.
fn summarise(folder: &Path, files: &[(PathBuf, FileState)], engines: &[PathBuf]) -> Fingerprint {
    let engine = engines.iter().find_map(|engine| files.iter().find(|(path, _)| path == engine));
    let helpers: Vec<_> = files.iter().filter(|file| Some(*file) != engine).collect();
    let mut hasher = Sha256::new();
    for (path, state) in &helpers {
        hasher.update(path.strip_prefix(folder).unwrap_or(path).as_os_str().as_encoded_bytes());
        hasher.update(format!("\0{}\0", state.sha256));
    }
    let is_engine_bytecode = |path: &Path| {
        path.parent().is_some_and(|parent| parent.ends_with("__pycache__"))
            && path.file_prefix() == Some(ENGINE_MODULE.as_ref())
    };
    Fingerprint {
        script_sha256: String::new(),
        utils_sha256: engine.map(|(_, state)| state.sha256.clone()).unwrap_or_default(),
        helpers_sha256: if helpers.is_empty() { String::new() } else { hex::encode(hasher.finalize()) },
        has_own_helpers: helpers.iter().any(|(path, _)| !is_engine_bytecode(path)),
    }
}
