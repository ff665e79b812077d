//! What the commits of one run share, so that each object is read and parsed once.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::language::{Language, Load};
use super::limits;
use super::outline::Outline;
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repository, Tree};

/// An outline, or why there is none.
pub type Parsed = std::result::Result<Arc<Outline>, String>;

pub struct Store<'a> {
    pub repository: &'a Repository,
    trees: Memo<ObjectId, Arc<Tree>>,
    blobs: Memo<ObjectId, Option<Arc<[u8]>>>,
    outlines: Memo<(ObjectId, &'static str), Parsed>,
    loads: Memo<(ObjectId, &'static str), Arc<[Load]>>,
    /// An object that could not be read looks empty, and then this ends the run.
    failure: OnceLock<Error>,
}

impl<'a> Store<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        let (large, small) = (limits::CACHE_BYTES, limits::CACHE_BYTES / 4);
        Self {
            repository,
            trees: Memo::new(small),
            blobs: Memo::new(large),
            outlines: Memo::new(large),
            loads: Memo::new(small),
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

    pub fn outline(&self, id: ObjectId, language: &dyn Language) -> Parsed {
        let parse = || language.outline(self.blob(id).ok_or_else(too_large)?).map(Arc::new);
        self.outlines
            .get((id, language.name()), parse, |parsed| parsed.as_ref().map_or(0, |outline| outline.weight()))
    }

    pub fn loads(&self, id: ObjectId, language: &dyn Language) -> Arc<[Load]> {
        let scan = || language.scan_loads(&self.blob(id).unwrap_or_default()).into();
        self.loads.get((id, language.name()), scan, |loads| loads.len() * 150)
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
}

impl<K: Hash + Eq + Copy, V: Clone> Memo<K, V> {
    fn new(most_bytes: usize) -> Self {
        let (young, old) = Default::default();
        Self(Mutex::new(Generations { young, old, young_bytes: 0, most_bytes }))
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
                (generations.old, generations.young_bytes) = (std::mem::take(&mut generations.young), 0);
            }
        }
        value
    }
}
