//! What a commit provides differently, and so what files that it did not touch must be asked about.

use std::collections::{BTreeMap, BTreeSet};

use crate::prover::model::{Access, Family, Profile};
use crate::prover::paths::TreePath;

/// What one file provides differently.
#[derive(Clone)]
pub struct Provisions {
    pub profile: &'static Profile,
    /// Whatever imports it is concerned, as when it is gone.
    pub is_whole: bool,
    /// So are the modules below it, which see what it imports.
    pub concerns_children: bool,
    pub names: BTreeSet<String>,
    /// Names that only some files can see, each with the widest access that it has.
    pub guarded: BTreeMap<String, Access>,
}

impl Provisions {
    pub fn none(profile: &'static Profile) -> Self {
        Self {
            profile,
            is_whole: false,
            concerns_children: false,
            names: BTreeSet::new(),
            guarded: BTreeMap::new(),
        }
    }

    pub fn guard(&mut self, word: String, access: Access) {
        let widest = self.guarded.entry(word).or_default();
        *widest = access.max(*widest);
    }

    pub fn includes(&self, word: &str) -> bool {
        self.names.contains(word) || self.guarded.contains_key(word)
    }

    pub fn is_empty(&self) -> bool {
        !self.is_whole && self.names.is_empty() && self.guarded.is_empty()
    }
}

#[derive(Clone, Default)]
pub struct Suspects {
    pub modules: BTreeMap<TreePath, Provisions>,
    /// The families of the changed source files.
    pub families: BTreeSet<Family>,
    /// Whether a file that is no source came or went, which code may embed or resolve through.
    pub has_other_files: bool,
    /// The folders that gained or lost a manifest.
    pub regoverned: BTreeSet<String>,
    /// Names that no longer lead where they led from some module.
    pub lost: BTreeSet<(Family, String)>,
    /// Names of members that entered or left a container.
    pub members: BTreeSet<String>,
    /// The names of deleted files, which code of any but their own family may embed.
    pub assets: BTreeSet<(String, Option<Family>)>,
    /// What a stale path, pattern or qualified name must have in it.
    pub spellings: BTreeSet<String>,
    /// What a text must have in it to depend on a name or a place that it does not spell whole.
    pub signs: BTreeSet<String>,
    /// Names whose readers left their file, and which another file may assign to.
    pub assignable: BTreeSet<String>,
}

impl Suspects {
    pub fn words(&self) -> Vec<String> {
        let modules = self.modules.iter().map(|(path, provided)| provided.profile.short_name(path));
        let names = (self.modules.values())
            .flat_map(|provided| provided.names.iter().chain(provided.guarded.keys()))
            .chain(&self.members)
            .chain(&self.spellings)
            .chain(&self.signs)
            .chain(&self.assignable)
            .chain(self.assets.iter().map(|(word, _)| word));
        let words: BTreeSet<&str> = names.map(String::as_str).chain(modules).collect();
        words.into_iter().filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }
}
