//! Names that the linker joins: those that assembly, C and `//go:linkname` spell.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{Binding, ItemRef, Meaning, Name, Resolution, TokenKind};
use crate::prover::paths;
use crate::prover::project::go::{Package, native_files, vendoring};

/// Each file of a folder that is built with its Go files, and the words in it.
type Spellings = Rc<[(String, FxHashSet<Vec<u8>>)]>;

#[derive(Default)]
pub struct Native {
    by_folder: RefCell<FxHashMap<String, Spellings>>,
    /// What assembly names by the path of its package, with the file that does.
    qualified: OnceCell<Vec<(ItemRef, String)>>,
}

/// Assembly joins names with `·` and, for constants and fields, with `_`.
fn pieces(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
}

/// What a directive's `path/to/package.name` or `package.(*T).name` is.
fn linked(names: &Names, from: &str, symbol: &str) -> Meaning {
    let start = symbol.rfind('/').map_or(0, |at| at + 1);
    let Some((last, name)) = symbol.get(start..).and_then(|last| last.split_once('.')) else {
        return Vec::new();
    };
    let word = name.trim_start_matches(['(', '*']).split([')', '.']).next().unwrap_or(name);
    let packages = &names.packages;
    let folders = match packages.project.locate(from, symbol.get(..start + last.len()).unwrap_or_default()) {
        _ if symbol.starts_with("main.") => {
            packages.changed.iter().map(|path| paths::folder(path).to_owned()).collect()
        }
        Package::Folder(folder, _) => vec![folder],
        _ => Vec::new(),
    };
    let declared = |folder: &String| {
        let package = packages
            .folder(folder)
            .name
            .clone()
            .filter(|name| (name == "main") == symbol.starts_with("main."));
        names.in_package(folder, &package.unwrap_or_default(), &Name::any(word), &[], false)
    };
    folders.iter().flat_map(declared).collect()
}

impl Native {
    pub fn needs(&self, names: &Names, item: &ItemRef) -> Meaning {
        let (folder, mut needs) = (paths::folder(&item.file.path), Meaning::new());
        let comments = item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_)));
        for comment in
            comments.map(|token| item.file.text(token.span())).filter(|text| !text.starts_with(b"// "))
        {
            match comment.to_str_lossy().split_whitespace().collect::<Vec<_>>().as_slice() {
                ["//go:linkname", local, target @ ..] => {
                    let is_unsafe = item.file.imports.iter().any(|import| import.source == "unsafe");
                    let import = Binding::within_reach(GoFact::ImportOf("unsafe"), true);
                    needs.extend(is_unsafe.then_some(Binding { is_checked_by_a_build: true, ..import }));
                    needs.extend(names.beside(&item.file.path, &Name::any(*local), &[], true));
                    needs.extend(target.iter().flat_map(|symbol| linked(names, folder, symbol)));
                    // Another package may spell the symbol that this one lays open.
                    needs.extend(target.is_empty().then(|| Binding::to(Resolution::place(folder), &[])));
                }
                ["//export", _] => needs.extend(Resolution::place(folder).with(&[item.word().to_owned()])),
                _ => {}
            }
        }
        for (path, spelled) in self.spellings(names, folder).iter() {
            let is_spelled = |word: &&String| pieces(word.as_bytes()).all(|piece| spelled.contains(piece));
            let words = item.binds.iter().map(|name| &name.word).filter(is_spelled);
            needs.extend(words.map(|word| Binding::to(Resolution::place(path), std::slice::from_ref(word))));
        }
        needs
    }

    /// The assembly of any package that names the item.
    pub fn foreign_users(&self, names: &Names, item: &ItemRef) -> Meaning {
        let list = || {
            let (side, mut found) = (names.packages.side, Vec::new());
            let files = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            for path in files.filter(|path| path.ends_with(".s") && vendoring(paths::folder(path)).is_none())
            {
                let text = side.bytes(path).unwrap_or_default();
                let symbols = text.fields_with(|c| !c.is_alphanumeric() && !"_-·∕".contains(c));
                for symbol in symbols.filter(|symbol| symbol.find("·").is_some_and(|at| at > 0)) {
                    let symbol = symbol.to_str_lossy().replace('·', ".").replace('∕', "/");
                    let meaning = linked(names, paths::folder(path), &symbol);
                    found
                        .extend(meaning.iter().filter_map(|to| Some((to.item()?.clone(), path.to_string()))));
                }
            }
            found
        };
        let users = self.qualified.get_or_init(list).iter().filter(|(named, _)| named == item);
        users.map(|(_, path)| Binding::to(Resolution::place(path), &[item.word().to_owned()])).collect()
    }

    fn spellings(&self, names: &Names, folder: &str) -> Spellings {
        let side = names.packages.side;
        let read = |path: String| {
            let words = pieces(&side.bytes(&path).unwrap_or_default()).map(<[u8]>::to_vec).collect();
            (path, words)
        };
        // C can name only what is exported to it.
        let is_assembly = |path: &String| paths::has_ending(path, &["s", "S", "h"]);
        let list = || native_files(side, folder).into_iter().filter(is_assembly).map(read).collect();
        Rc::clone(self.by_folder.borrow_mut().entry(folder.to_owned()).or_insert_with(list))
    }
}
