//! The top-level code that changed its file, by the files that it left and entered.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::prover::model::ItemRef;
use crate::prover::paths::TreePath;

#[derive(Default)]
pub struct Emigrants {
    /// Each before and after.
    all: Vec<[ItemRef; 2]>,
    by_path: [FxHashMap<TreePath, Vec<usize>>; 2],
    /// Those that went from a header to a source, or back.
    of_another_sort: Vec<usize>,
}

impl Emigrants {
    pub fn of(pairs: impl Iterator<Item = [ItemRef; 2]>) -> Self {
        let all = pairs.filter(|[before, after]| before.file.path != after.file.path).collect_vec();
        let mut found = Self::default();
        for (index, pair) in all.iter().enumerate() {
            for (by_path, item) in found.by_path.iter_mut().zip(pair) {
                by_path.entry(item.file.path.clone()).or_default().push(index);
            }
            let keeps_its_sort =
                pair.iter().map(|item| item.file.profile.is_header(&item.file.path)).all_equal();
            found.of_another_sort.extend((!keeps_its_sort).then_some(index));
        }
        Self { all, ..found }
    }

    /// In order, all that can matter to a source which is made of these files before and after.
    pub fn near(&self, files: [Vec<TreePath>; 2]) -> impl Iterator<Item = &[ItemRef; 2]> {
        let of_a_side = self
            .by_path
            .iter()
            .zip(files)
            .flat_map(|(by_path, paths)| paths.into_iter().filter_map(|path| by_path.get(&path)));
        of_a_side
            .flatten()
            .chain(&self.of_another_sort)
            .sorted()
            .dedup()
            .filter_map(|index| self.all.get(*index))
    }
}
