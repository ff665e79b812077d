//! A one-to-one map between the two sides.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

pub struct Pairs<T> {
    forward: FxHashMap<T, T>,
    backward: FxHashMap<T, T>,
}

impl<T> Default for Pairs<T> {
    fn default() -> Self {
        Self { forward: FxHashMap::default(), backward: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Pairs<T> {
    /// Does nothing if either is taken, so that no guess can make two things one.
    pub fn add(&mut self, before: &T, after: &T) -> bool {
        let is_free = !self.forward.contains_key(before) && !self.backward.contains_key(after);
        if is_free {
            self.forward.insert(before.clone(), after.clone());
            self.backward.insert(after.clone(), before.clone());
        }
        is_free
    }

    pub fn after(&self, before: &T) -> Option<&T> {
        self.forward.get(before)
    }

    pub fn before(&self, after: &T) -> Option<&T> {
        self.backward.get(after)
    }

    /// In no order.
    pub fn all(&self) -> impl Iterator<Item = [&T; 2]> {
        self.forward.iter().map(|(before, after)| [before, after])
    }

    /// Pairs those that are still free and have equal keys, in order. Returns the new pairs.
    pub fn add_equal<K: Eq + std::hash::Hash>(
        &mut self,
        before: impl IntoIterator<Item = (T, K)>,
        after: impl IntoIterator<Item = (T, K)>,
    ) -> Vec<(T, T)> {
        let mut waiting: FxHashMap<K, VecDeque<T>> = FxHashMap::default();
        for (new, key) in after.into_iter().filter(|(new, _)| self.before(new).is_none()) {
            waiting.entry(key).or_default().push_back(new);
        }
        let free = before.into_iter().filter(|(old, _)| self.after(old).is_none());
        let mut found: Vec<(T, T)> =
            free.filter_map(|(old, key)| Some((old, waiting.get_mut(&key)?.pop_front()?))).collect();
        found.retain(|(old, new)| self.add(old, new));
        found
    }
}
