//! A hypothesis as it can be sent to another thread, which must check the very same one.

use std::rc::Rc;

use super::hypothesis::Hypothesis;
use crate::git::ObjectId;
use crate::prover::kinds::Kinds;
use crate::prover::model::{File, ItemId};
use crate::prover::paths::TreePath;
use crate::prover::propose::Pairing;
use crate::prover::resolve::{Changed, Languages};
use crate::prover::tree::{Changes, Snapshot, Store};

pub struct Brief<'a> {
    store: &'a Store<'a>,
    changes: &'a Changes,
    sides: [(ObjectId, Vec<File>); 2],
    paths: Vec<[TreePath; 2]>,
    items: Vec<[(TreePath, ItemId); 2]>,
    languages: Languages,
    kinds: Kinds,
}

impl<'a> Brief<'a> {
    pub fn of(hypothesis: &Hypothesis<'a>) -> Self {
        let Hypothesis { changes, pairing, before, after, languages, kinds, .. } = hypothesis;
        let side =
            |own: &Changed| (own.side.root(), own.files.iter().map(|file| File::clone(file)).collect());
        Self {
            store: after.side.store,
            changes,
            sides: [before, after].map(side),
            paths: pairing.files.all().map(|pair| pair.map(TreePath::clone)).collect(),
            items: pairing
                .items
                .all()
                .map(|pair| pair.map(|item| (item.file.path.clone(), item.id)))
                .collect(),
            languages: *languages,
            kinds: *kinds,
        }
    }

    pub fn open<R>(self, work: impl FnOnce(&Hypothesis) -> Option<R>) -> Option<R> {
        let [(before, old), (after, new)] = self.sides.map(|(root, files)| {
            let side = Snapshot::new(self.store, root);
            let files: Vec<Rc<File>> = files.into_iter().map(|file| side.adopt(file)).collect();
            (side, files)
        });
        let mut pairing = Pairing::default();
        for [from, to] in &self.paths {
            pairing.files.add(from, to);
        }
        for [(from, was), (to, is)] in &self.items {
            pairing.items.add(&before.file(from).ok()?.item(*was), &after.file(to).ok()?.item(*is));
        }
        work(&Hypothesis {
            changes: self.changes,
            pairing: &pairing,
            before: Changed { side: &before, files: &old },
            after: Changed { side: &after, files: &new },
            languages: self.languages,
            notes: Vec::new(),
            kinds: self.kinds,
        })
    }
}
