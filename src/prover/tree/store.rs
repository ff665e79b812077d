//! What the commits of one run share, so that each object is read and parsed once.

use std::any::Any;
use std::borrow::Cow;
use std::cell::Cell;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::git::{ObjectId, Repository, Tree};
use crate::prover::model::{Outline, Profile, Summary};
use crate::prover::{limits, paths};
use crate::run::pool;

/// An outline, or why there is none.
pub type Parsed = std::result::Result<Arc<Outline>, String>;

pub struct Store<'a> {
    pub repository: &'a Repository,
    pub profiles: Vec<&'static Profile>,
    /// How many one commit may use.
    pub threads: usize,
    trees: Memo<ObjectId, Arc<Tree>>,
    blobs: Memo<ObjectId, Option<Arc<[u8]>>>,
    outlines: Memo<(ObjectId, &'static str), Parsed>,
    summaries: Memo<(ObjectId, &'static str), Option<Arc<Summary>>>,
    /// By the address of the function that made each.
    scans: Memo<(ObjectId, usize), Option<Arc<dyn Any + Send + Sync>>>,
    large_parse: Mutex<()>,
    /// An object that could not be read looks empty, and then this ends the run.
    failure: OnceLock<Error>,
}

impl<'a> Store<'a> {
    pub fn new(repository: &'a Repository, profiles: Vec<&'static Profile>, threads: usize) -> Self {
        let (large, small) = (limits::CACHE_BYTES, limits::CACHE_BYTES / 4);
        Self {
            repository,
            profiles,
            threads,
            trees: Memo::new(small, |_| false),
            blobs: Memo::new(large, |_| false),
            outlines: Memo::new(large, |parsed| parsed.as_ref().is_ok_and(|own| Arc::strong_count(own) > 1)),
            summaries: Memo::new(large, |_| false),
            scans: Memo::new(small, |_| false),
            large_parse: Mutex::new(()),
            failure: OnceLock::new(),
        }
    }

    /// Nothing that was concluded from this store holds unless this is `Ok` afterwards.
    pub fn soundness(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn or_fail<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            let _ = self.failure.set(error);
            T::default()
        })
    }

    pub fn tree(&self, id: ObjectId) -> Arc<Tree> {
        self.trees.get(
            id,
            || Arc::new(self.or_fail(self.repository.tree(id))),
            |tree| tree.entries().len() * 100,
        )
    }

    /// `None` past the size limit.
    pub fn blob(&self, id: ObjectId) -> Option<Arc<[u8]>> {
        let read = || self.or_fail(self.repository.blob(id, limits::FILE_BYTES)).map(Arc::from);
        self.blobs.get(id, read, |blob| blob.as_ref().map_or(0, |bytes| bytes.len()))
    }

    /// The language of the source file at `path`.
    pub fn profile_of(&self, path: &str) -> Option<&'static Profile> {
        self.profiles.iter().copied().find(|profile| paths::has_ending(path, profile.endings))
    }

    /// The language whose names a file can use: its own, that of its kin, or that of its interpreter.
    pub fn user_of(&self, path: &str, text: &[u8]) -> Option<&'static Profile> {
        let command = text.strip_prefix(b"#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
        let can_use = |profile: &&Profile| {
            paths::has_ending(path, profile.kin)
                || profile.interpreter.is_some_and(|name| command.contains_str(name))
        };
        self.profile_of(path).or_else(|| self.profiles.iter().copied().find(can_use))
    }

    /// A parser needs many times the size of its file, so large files take turns and give that back.
    fn sparing_memory<R>(&self, size: usize, parse: impl FnOnce() -> R) -> R {
        let turn = (size > limits::LARGE_FILE_BYTES).then(|| self.large_parse.lock());
        let parsed = parse();
        turn.into_iter().for_each(|_held| mimalloc::collect(true));
        parsed
    }

    pub fn outline(&self, id: ObjectId, profile: &Profile) -> Parsed {
        let parse = || {
            let source = self.blob(id).ok_or_else(too_large)?;
            self.sparing_memory(source.len(), || (profile.outline)(source).map(Arc::new))
        };
        self.outlines
            .get((id, profile.name), parse, |parsed| parsed.as_ref().map_or(0, |outline| outline.weight()))
    }

    /// `work` of each task, on every thread.
    pub fn map<T: Sync, R: Send>(&self, tasks: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        self.or_fail(pool::map(tasks, self.threads, work))
    }

    /// Does `work`, while a spare thread does as many of `tasks` as it can. They may only fill this store.
    pub fn with_read_ahead<T: Sync, R>(
        &self,
        tasks: &[T],
        read: impl Fn(&T) + Sync,
        work: impl FnOnce() -> R,
    ) -> R {
        if self.threads > 1 && !tasks.is_empty() { pool::beside(tasks, read, work) } else { work() }
    }

    /// What `find` finds in a blob. Both sides of a commit, and the next commit, have nearly all blobs in common.
    pub fn scan<T: Any + Send + Sync>(&self, id: ObjectId, find: fn(&[u8]) -> Vec<T>) -> Option<Arc<Vec<T>>> {
        let count = Cell::new(0);
        let scan = || {
            let found = find(&self.blob(id)?);
            count.set(found.len());
            Some(Arc::new(found) as Arc<dyn Any + Send + Sync>)
        };
        let known = self.scans.get((id, find as usize), scan, |_| count.get() * 50)?;
        // The compiler may merge two functions whose results have one layout.
        known.downcast().ok().or_else(|| Some(Arc::new(find(&self.blob(id)?))))
    }

    /// The same for a test of a blob, which one past the size limit fails.
    pub fn passes(&self, id: ObjectId, test: fn(&[u8]) -> bool) -> bool {
        let run =
            || self.blob(id).filter(|text| test(text)).map(|_| Arc::new(()) as Arc<dyn Any + Send + Sync>);
        self.scans.get((id, test as usize), run, |_| 0).is_some()
    }

    /// `None` past the size limit.
    pub fn summary(&self, id: ObjectId, profile: &Profile) -> Option<Arc<Summary>> {
        let summarise = || {
            let source = self.blob(id)?;
            Some(Arc::new(self.sparing_memory(source.len(), || (profile.summarise)(&searchable(&source)))))
        };
        let weight = |summary: &Arc<Summary>| summary.loads.len() * 200 + summary.declares.len() * 40;
        self.summaries.get((id, profile.name), summarise, |summary| summary.as_ref().map_or(0, weight))
    }
}

/// Text in which words can be found. UTF-16 has no outline, and must still be seen to use what moved.
pub fn searchable(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != encoding_rs::UTF_8) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

pub fn too_large() -> String {
    format!("it is larger than {} MiB", limits::FILE_BYTES >> 20)
}

/// A cache in two generations: when the young one is full, the old one is dropped.
struct Memo<K, V>(Mutex<Generations<K, V>>);

struct Generations<K, V> {
    young: FxHashMap<K, Arc<OnceLock<V>>>,
    old: FxHashMap<K, Arc<OnceLock<V>>>,
    young_bytes: usize,
    most_bytes: usize,
    is_in_use: fn(&V) -> bool,
}

impl<K, V> Generations<K, V> {
    /// Dropping what is in use frees nothing, and the next pass over the same commit would make it again.
    fn make_room(&mut self) {
        let in_use = self.young.values().filter(|slot| slot.get().is_some_and(self.is_in_use)).count();
        if 2 * in_use > self.young.len() && self.most_bytes < limits::GROWN_CACHE_BYTES {
            self.most_bytes += self.most_bytes / 2;
        } else {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
    }
}

impl<K: Hash + Eq + Copy, V: Clone> Memo<K, V> {
    fn new(most_bytes: usize, is_in_use: fn(&V) -> bool) -> Self {
        let (young, old) = Default::default();
        Self(Mutex::new(Generations { young, old, young_bytes: 0, most_bytes, is_in_use }))
    }

    fn get(&self, key: K, compute: impl FnOnce() -> V, weight: impl FnOnce(&V) -> usize) -> V {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (slot, is_new) = {
            let generations = &mut *lock();
            let is_new = !generations.young.contains_key(&key);
            let slot = generations
                .young
                .entry(key)
                .or_insert_with(|| generations.old.remove(&key).unwrap_or_default());
            (Arc::clone(slot), is_new)
        };
        let value = slot.get_or_init(compute).clone();
        if is_new {
            let generations = &mut *lock();
            generations.young_bytes += 150 + weight(&value);
            if generations.young_bytes > generations.most_bytes / 2 {
                generations.make_room();
            }
        }
        value
    }
}
