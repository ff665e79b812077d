//! Remembers answers that may depend on each other in a circle, as those of imports do.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::prover::limits;

pub struct Memo<K, V> {
    known: RefCell<FxHashMap<K, V>>,
    /// What is being worked out, and what was found without that. It lasts until the outermost answer is known.
    provisional: RefCell<FxHashMap<K, Option<V>>>,
    /// How often one of those was asked for.
    circles: Cell<usize>,
    depth: Cell<usize>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        let (known, provisional, circles, depth) = Default::default();
        Self { known, provisional, circles, depth }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    pub fn is_idle(&self) -> bool {
        self.depth.get() == 0
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth.get() > limits::IMPORT_HOPS
    }

    /// `None` while the same question is being answered.
    pub fn get(&self, key: &K, find: impl FnOnce() -> V) -> Option<V> {
        if let Some(known) = self.known.borrow().get(key) {
            return Some(known.clone());
        }
        if let Some(provisional) = self.provisional.borrow().get(key) {
            self.circles.update(|count| count + 1);
            return provisional.clone();
        }
        let circles = self.circles.get();
        self.provisional.borrow_mut().insert(key.clone(), None);
        self.depth.update(|depth| depth + 1);
        self.circles.update(|count| count + usize::from(self.is_too_deep()));
        let value = find();
        self.depth.update(|depth| depth - 1);
        if self.is_idle() || self.circles.get() == circles {
            self.known.borrow_mut().insert(key.clone(), value.clone());
        } else {
            self.provisional.borrow_mut().insert(key.clone(), Some(value.clone()));
        }
        if self.is_idle() {
            self.provisional.take();
        }
        Some(value)
    }
}

/// For answers that cannot depend on themselves.
pub struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    /// For answers that are large, and quick to find again.
    pub fn get_lately(&self, key: K, find: impl FnOnce() -> V) -> V {
        const MOST_KEPT: usize = 256;
        if self.0.borrow().len() > MOST_KEPT {
            self.0.take();
        }
        self.get(key, find)
    }

    pub fn get(&self, key: K, find: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = find();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
