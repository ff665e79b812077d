//! Proposes which file and which item went where.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::lexemes::{blind_shape, formatted_shape};
use super::pairs::Pairs;
use crate::git::Entry;
use crate::prover::model::{Copying, File, ItemRef, Role};
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Changes;
use crate::prover::words::words;

#[derive(Default)]
pub struct Pairing {
    pub files: Pairs<TreePath>,
    pub items: Pairs<ItemRef>,
}

/// What may differ in two items that are taken for one.
#[derive(Clone, Copy, PartialEq)]
pub enum Latitude {
    None,
    /// What a formatter respells.
    Spelling,
    Names,
}

/// What two items must share to be paired.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// Their tokens, and those of their members.
    Whole,
    Tokens,
    /// Their tokens, apart from strings and comments.
    Code,
    /// Their code and that of their members, apart from what the latitude lets differ.
    WholeBlind,
    Blind,
    /// The same, and their own names too.
    NamedBlind,
    Name,
    Label,
}

/// Where they must be.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    SameFile,
    SameFileName,
    Anywhere,
}

/// From the surest guess to the least. The later ones pair what was edited, to say how.
const ROUNDS: [(Likeness, Place); 13] = [
    (Likeness::Whole, Place::SameFile),
    (Likeness::Whole, Place::SameFileName),
    (Likeness::Whole, Place::Anywhere),
    (Likeness::Tokens, Place::SameFile),
    (Likeness::Code, Place::SameFile),
    (Likeness::NamedBlind, Place::SameFile),
    (Likeness::WholeBlind, Place::SameFile),
    (Likeness::Code, Place::Anywhere),
    (Likeness::NamedBlind, Place::SameFileName),
    (Likeness::WholeBlind, Place::Anywhere),
    (Likeness::Name, Place::SameFile),
    (Likeness::Name, Place::Anywhere),
    (Likeness::Label, Place::SameFile),
];

pub fn propose(changes: &Changes, before: &[Rc<File>], after: &[Rc<File>], latitude: Latitude) -> Pairing {
    // Empty index files are all alike, so only their neighbours can say where one went.
    let blank_indices =
        before.iter().chain(after).filter(|file| file.profile.is_index(&file.path) && file.source.is_empty());
    let blank_indices: FxHashSet<&str> = blank_indices.map(|file| &*file.path).collect();
    let as_a_module = |files: &[Rc<File>], is_loose: &dyn Fn(&File) -> bool| {
        let loose = files.iter().filter(|file| is_loose(file));
        loose.map(|file| (Arc::clone(&file.path), module_path(file))).collect::<Vec<_>>()
    };
    let deleted = as_a_module(before, &|file| changes.is_deleted(&file.path));
    // An index that imports something stands in for the file that its folder replaces, wherever the code went.
    let is_a_new_index = |file: &File| {
        changes.is_created(&file.path) && file.profile.is_index(&file.path) && !file.imports.is_empty()
    };
    let mut files = Pairs::default();
    files.add_equal(deleted.clone(), as_a_module(after, &is_a_new_index));
    pair_equal(changes, &mut files, |path| !blank_indices.contains(path));
    let sides = [before, after].map(|files| Candidates::of(files, latitude));
    let mut items = pair_items(&files, &sides);
    if pair_files_by_content(changes, &mut files, &items, before) {
        items = pair_items(&files, &sides);
    }
    files.add_equal(deleted, as_a_module(after, &|file| changes.is_created(&file.path)));
    pair_files_by_name(changes, &mut files);
    pair_similar(&mut items, &sides);
    Pairing { files, items }
}

/// It is the same for `a.rs` and `a/mod.rs`.
fn module_path(file: &File) -> String {
    let bare = file.path.rsplit_once('.').map_or(&*file.path, |(bare, _)| bare);
    let module = if file.profile.is_index(&file.path) { paths::folder(&file.path) } else { bare };
    format!("{module}.{}", paths::extension(&file.path))
}

struct Candidates {
    items: Vec<ItemRef>,
    /// By [`Likeness::Whole`], [`Likeness::Tokens`] and [`Likeness::Code`].
    shapes: FxHashMap<ItemRef, [u64; 3]>,
    /// By [`Likeness::WholeBlind`] and [`Likeness::Blind`], if there is any latitude.
    blind_shapes: FxHashMap<ItemRef, [u64; 2]>,
}

impl Candidates {
    fn of(files: &[Rc<File>], latitude: Latitude) -> Self {
        let items: Vec<ItemRef> = files.iter().flat_map(File::all_items).collect();
        let mut shapes: FxHashMap<ItemRef, [u64; 3]> = FxHashMap::default();
        for item in &items {
            let tokens = item.file.shape(item, true);
            shapes.insert(item.clone(), [tokens, tokens, item.file.shape(item, false)]);
            for container in item.file.lineage(item.id).skip(1) {
                shapes
                    .entry(item.file.item(container))
                    .and_modify(|[whole, ..]| *whole = whole.wrapping_add(tokens));
            }
        }
        let mut blind_shapes: FxHashMap<ItemRef, [u64; 2]> = FxHashMap::default();
        for item in items.iter().filter(|_| latitude != Latitude::None) {
            let own = if latitude == Latitude::Names { blind_shape(item) } else { formatted_shape(item) };
            blind_shapes.insert(item.clone(), [own, own]);
            for container in item.file.lineage(item.id).skip(1) {
                blind_shapes
                    .entry(item.file.item(container))
                    .and_modify(|[whole, _]| *whole = whole.wrapping_add(own));
            }
        }
        Self { items, shapes, blind_shapes }
    }

    fn key(&self, item: &ItemRef, likeness: Likeness) -> Option<(u64, String)> {
        let name = || item.binds.first().map(ToString::to_string).unwrap_or_default();
        match likeness {
            Likeness::Name => Some((0, name())).filter(|(_, name)| !name.is_empty()),
            Likeness::WholeBlind => Some((self.blind_shapes.get(item)?[0], String::new())),
            Likeness::Blind => Some((self.blind_shapes.get(item)?[1], String::new())),
            Likeness::NamedBlind => Some((self.blind_shapes.get(item)?[1], name())),
            Likeness::Label => name().is_empty().then(|| (0, item.kind.to_string())),
            _ => Some((*self.shapes.get(item)?.get(likeness as usize)?, String::new())),
        }
    }
}

fn pair_items(files: &Pairs<TreePath>, [old, new]: &[Candidates; 2]) -> Pairs<ItemRef> {
    let mut pairs = Pairs::default();
    let (mut free_old, mut free_new) = (Vec::from_iter(&old.items), Vec::from_iter(&new.items));
    // Members first follow their container, and only then may pair with anything.
    for top_level_only in [true, false] {
        for (likeness, place) in ROUNDS {
            let keyed = |side: &Candidates, item: &ItemRef, path: Option<&TreePath>| {
                let is_loose = !matches!(likeness, Likeness::Whole | Likeness::Tokens);
                // A comment or a logger has look-alikes everywhere.
                let is_common = !item.role.is_code() || item.copying == Copying::PerFile;
                if (top_level_only && item.parent.is_some())
                    || (is_loose && is_common && place != Place::SameFile)
                {
                    return None;
                }
                let place: Option<TreePath> = match place {
                    Place::SameFile => Some(Arc::clone(path?)),
                    Place::SameFileName => Some(paths::name(&item.file.path).into()),
                    Place::Anywhere => None,
                };
                Some((item.clone(), (side.key(item, likeness)?, place)))
            };
            let found = pairs.add_equal(
                free_old.iter().filter_map(|item| keyed(old, item, files.after(&item.file.path))),
                free_new.iter().filter_map(|item| keyed(new, item, Some(&item.file.path))),
            );
            pair_members(&mut pairs, found, [old, new]);
            free_old.retain(|item| pairs.after(item).is_none());
            free_new.retain(|item| pairs.before(item).is_none());
        }
    }
    pairs
}

fn pair_members(
    pairs: &mut Pairs<ItemRef>,
    mut containers: Vec<(ItemRef, ItemRef)>,
    [old, new]: [&Candidates; 2],
) {
    while let Some((before, after)) = containers.pop() {
        for likeness in
            [Likeness::Whole, Likeness::Code, Likeness::NamedBlind, Likeness::Blind, Likeness::Name]
        {
            let members = |side: &Candidates, container: &ItemRef| -> Vec<(ItemRef, (u64, String))> {
                let inside = container.file.inside(container.id).map(|index| container.file.item(index));
                let direct = inside.filter(|item| item.parent == Some(container.id));
                // Only its title tells one test from the next, and it may have gone to another container.
                let is_titled = |item: &ItemRef| item.declares_tests && !item.is_plain_container;
                let direct = direct.filter(|item| likeness == Likeness::Whole || !is_titled(item));
                direct.filter_map(|item| side.key(&item, likeness).map(|key| (item, key))).collect()
            };
            containers.extend(pairs.add_equal(members(old, &before), members(new, &after)));
        }
    }
}

/// Pairs definitions that were both renamed and edited, so that a reader sees only the difference.
fn pair_similar(pairs: &mut Pairs<ItemRef>, [old, new]: &[Candidates; 2]) {
    /// Keeps the comparison of each with each under a few milliseconds.
    const MOST_CANDIDATES: usize = 150;
    let phrases = |item: &ItemRef| -> (ItemRef, FxHashSet<u64>) {
        let words: Vec<&[u8]> = words(item.bytes()).collect();
        (item.clone(), words.windows(2).map(|pair| FxBuildHasher.hash_one(pair)).collect())
    };
    let is_candidate = |item: &&ItemRef| {
        matches!(item.role, Role::Definition | Role::Standalone)
            && item.copying == Copying::Never
            && !item.is_boilerplate
            && item.file.inside(item.id).next().is_none()
    };
    let lost = old.items.iter().filter(is_candidate).filter(|item| pairs.after(item).is_none());
    let found = new.items.iter().filter(is_candidate).filter(|item| pairs.before(item).is_none());
    let (lost, found): (Vec<_>, Vec<_>) = (
        lost.take(MOST_CANDIDATES).map(phrases).collect(),
        found.take(MOST_CANDIDATES).map(phrases).collect(),
    );
    let mut likely = Vec::new();
    for (before, was) in lost.iter().filter(|(_, was)| was.len() >= 8) {
        let scored = found
            .iter()
            .map(|(after, is)| (200 * was.intersection(is).count() / (was.len() + is.len()), before, after));
        likely.extend(scored.filter(|(percent, ..)| *percent >= 60));
    }
    likely.sort_by_key(|(percent, ..)| Reverse(*percent));
    for (_, before, after) in likely {
        pairs.add(before, after);
    }
}

/// A deleted file continues as the created file that received most of it.
fn pair_files_by_content(
    changes: &Changes,
    files: &mut Pairs<TreePath>,
    items: &Pairs<ItemRef>,
    before: &[Rc<File>],
) -> bool {
    let mut votes: FxHashMap<(TreePath, TreePath), (bool, usize)> = FxHashMap::default();
    for old in before.iter().filter(|file| changes.is_deleted(&file.path)).flat_map(File::all_items) {
        if let Some(new) =
            items.after(&old).filter(|new| changes.is_created(&new.file.path) && old.role != Role::Header)
        {
            let (from, to) = (&old.file.path, &new.file.path);
            let (is_namesake, bytes) = votes.entry((Arc::clone(from), Arc::clone(to))).or_default();
            *is_namesake = old.file.profile.short_name(from) == new.file.profile.short_name(to);
            *bytes += old.span.len();
        }
    }
    let mut ranked: Vec<_> = votes.into_iter().map(|(paths, votes)| (Reverse(votes), paths)).collect();
    ranked.sort();
    ranked.into_iter().filter(|(_, (from, to))| files.add(from, to)).count() > 0
}

/// Pairs what has no items to go by: by where its neighbours went, by its name, and lastly by
/// its extension.
fn pair_files_by_name(changes: &Changes, files: &mut Pairs<TreePath>) {
    let mut folders: FxHashMap<&str, String> = FxHashMap::default();
    for (from, _) in changes.deleted() {
        let Some(to) = files.after(from) else { continue };
        for (old, new) in paths::ancestors(from).zip(paths::ancestors(to)).take_while(|(old, new)| old != new)
        {
            folders.entry(old).or_insert_with(|| new.to_owned());
        }
    }
    let expected = |path: &TreePath| Some(paths::join(folders.get(paths::folder(path))?, paths::name(path)));
    files.add_equal(
        changes.deleted().filter_map(|(path, _)| Some((Arc::clone(path), expected(path)?))),
        changes.created().map(|(path, _)| (Arc::clone(path), path.to_string())),
    );
    for part in [paths::name, paths::extension] {
        let keyed = |(path, _): (&TreePath, _)| (Arc::clone(path), part(path).to_owned());
        files.add_equal(changes.deleted().map(keyed), changes.created().map(keyed));
    }
}

/// Pairs each modified path with itself, and deleted with created paths that have equal content.
fn pair_equal(changes: &Changes, pairs: &mut Pairs<TreePath>, may_pair: impl Fn(&str) -> bool) {
    for path in changes.before.keys().filter(|path| changes.after.contains_key(*path)) {
        pairs.add(path, path);
    }
    // Among equal files, those whose paths end alike belong together.
    for shared_parts in [3, 2, 1, 0] {
        let keyed = |(path, entry): (&TreePath, &Entry)| {
            let ending: Vec<String> = path.rsplit('/').take(shared_parts).map(str::to_owned).collect();
            may_pair(path).then(|| (Arc::clone(path), (*entry, ending)))
        };
        pairs.add_equal(changes.deleted().filter_map(keyed), changes.created().filter_map(keyed));
    }
}
