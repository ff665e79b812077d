//! Which file an include means, and everything that a file includes.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::{is_header, library};
use crate::prover::limits;
use crate::prover::model::{Binding, File, Form, ImportRef, ItemRef, Resolution};
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// How a header comes to be included.
#[derive(Clone)]
pub struct Inclusion {
    /// Of the file's own directive that leads there.
    pub offset: usize,
    /// The order among headers.
    pub rank: usize,
    /// The first conditional include on the way, if every way has one.
    pub gate: Option<ImportRef>,
}

#[derive(Default)]
pub struct Closure {
    pub headers: FxHashMap<TreePath, Inclusion>,
    /// Those outside the repository, by their names.
    pub outside: FxHashMap<String, Inclusion>,
    pub guards: FxHashMap<String, TreePath>,
    switches: OnceCell<Vec<String>>,
    /// Each `using` at the top of a header, with the offset from which it holds.
    pub usings: Vec<(usize, ImportRef)>,
}

pub struct Includes<'a> {
    side: &'a Snapshot<'a>,
    headers: OnceCell<Vec<TreePath>>,
    found: RefCell<FxHashMap<(String, String), Binding>>,
    closures: RefCell<FxHashMap<TreePath, Rc<Closure>>>,
    /// The items of every header that some closure has, by name.
    items: RefCell<FxHashMap<String, Vec<ItemRef>>>,
    indexed: RefCell<rustc_hash::FxHashSet<TreePath>>,
}

pub fn guard_of(file: &File) -> Option<&str> {
    file.imports
        .iter()
        .find(|import| import.form == Form::Identity && !import.name.is_empty())
        .map(|import| import.name.as_str())
}

impl<'a> Includes<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let (headers, found, closures, items, indexed) = Default::default();
        Self { side, headers, found, closures, items, indexed }
    }

    pub fn all_headers(&self) -> &[TreePath] {
        self.headers.get_or_init(|| {
            let paths = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            paths.filter(|path| is_header(path)).cloned().collect()
        })
    }

    pub fn find(&self, include: &ImportRef) -> Binding {
        self.find_from(&include.file.path, &include.source)
    }

    pub fn find_from(&self, from: &str, source: &str) -> Binding {
        let key = (paths::folder(from).to_owned(), source.to_owned());
        self.found.borrow_mut().entry(key).or_insert_with(|| self.search(from, source)).clone()
    }

    /// The include path is not known, so anything but the file's own folder is an assumption.
    fn search(&self, from: &str, source: &str) -> Binding {
        let is_quoted = source.starts_with('"');
        let name = source.trim_matches(['"', '<', '>']);
        let at = |root: &str| paths::follow(root, name).filter(|path| self.side.has_file(path));
        if let Some(path) = at(paths::folder(from)).filter(|_| is_quoted) {
            return Binding::to(Resolution::place(&path), &[]);
        }
        let mut near = paths::ancestors(from).flat_map(|folder| {
            [folder.to_owned(), paths::join(folder, "include"), paths::join(folder, "src")]
        });
        let far = || {
            let mut roots =
                self.all_headers().iter().filter_map(|path| path.strip_suffix(name)?.strip_suffix('/'));
            roots
                .next()
                .filter(|_| roots.next().is_none() && (is_quoted || name.contains('/')))
                .map(str::to_owned)
        };
        let root = (is_quoted || !library::is_standard_header(name))
            .then(|| near.find(|root| at(root).is_some()).or_else(far));
        match root.flatten().and_then(|root| Some((at(&root)?, root))) {
            Some((path, root)) => {
                let is_near = paths::is_under(
                    from,
                    root.trim_end_matches("include").trim_end_matches("src").trim_end_matches('/'),
                );
                let is_known = is_near && self.sets_an_include_path(&root);
                let assumption = (!is_known).then(|| format!("`{root}/` is on the include path").into());
                Binding { assumption, ..Binding::to(Resolution::place(&path), &[]) }
            }
            None => Binding::to(Resolution::Dependency(name.to_owned()), &[]),
        }
    }

    /// Whether a build file in or above `root` adds anything to the include path.
    fn sets_an_include_path(&self, root: &str) -> bool {
        let folders = [root].into_iter().chain(paths::ancestors(root));
        let names = ["Makefile", "Makefile.am", "CMakeLists.txt", "meson.build"];
        let mut texts = folders
            .flat_map(|folder| names.map(|name| self.side.bytes(&paths::join(folder, name))))
            .flatten();
        texts.any(|text| text.contains_str("-I") || text.contains_str("include_directories"))
    }

    pub fn closure(&self, file: &Rc<File>) -> Rc<Closure> {
        if let Some(known) = self.closures.borrow().get(&file.path) {
            return Rc::clone(known);
        }
        let mut closure = Closure::default();
        closure.guards.extend(guard_of(file).map(|guard| (guard.to_owned(), file.path.clone())));
        self.follow(file, &file.path, None, 0, &mut closure);
        let closure = Rc::new(closure);
        self.closures.borrow_mut().insert(file.path.clone(), Rc::clone(&closure));
        closure
    }

    fn follow(
        &self,
        file: &Rc<File>,
        root: &TreePath,
        outer: Option<&Inclusion>,
        hops: usize,
        closure: &mut Closure,
    ) {
        for include in
            file.all_imports().filter(|import| import.form == Form::Include && hops < limits::IMPORT_HOPS)
        {
            let own_gate = (!include.conditions.is_empty()).then(|| include.clone());
            let inclusion = Inclusion {
                offset: outer.map_or(include.span.start, |outer| outer.offset),
                rank: closure.headers.len(),
                gate: outer.and_then(|outer| outer.gate.clone()).or(own_gate),
            };
            let adds_nothing = |known: Option<&Inclusion>| {
                known.is_some_and(|known| known.gate.is_none() || inclusion.gate.is_some())
            };
            let path = match self.find(&include).target {
                Resolution::Module { path, .. }
                    if path != *root && !adds_nothing(closure.headers.get(&path)) =>
                {
                    path
                }
                Resolution::Dependency(name) if !adds_nothing(closure.outside.get(&name)) => {
                    closure.outside.insert(name, inclusion);
                    continue;
                }
                _ => continue,
            };
            let Ok(header) = self.side.file(&path) else {
                closure.outside.insert(path.to_string(), inclusion);
                continue;
            };
            // A header whose guard another has defined is empty.
            let owner =
                guard_of(&header).map(|guard| closure.guards.entry(guard.to_owned()).or_insert(path.clone()));
            if owner.is_some_and(|owner| *owner != path) {
                continue;
            }
            self.index(&header);
            closure.usings.extend(
                header
                    .all_imports()
                    .filter(|import| import.form == Form::Directive)
                    .map(|using| (inclusion.offset, using)),
            );
            closure.headers.insert(path, inclusion.clone());
            self.follow(&header, root, Some(&inclusion), hops + 1, closure);
        }
    }

    fn index(&self, header: &Rc<File>) {
        if self.indexed.borrow_mut().insert(header.path.clone()) {
            let mut items = self.items.borrow_mut();
            for item in header.all_items() {
                item.binds
                    .iter()
                    .for_each(|name| items.entry(name.word.clone()).or_default().push(item.clone()));
            }
        }
    }

    /// The configuration headers and the macros that `is_a_switch` which come before any system header.
    pub fn switches_set_in_time(&self, file: &Rc<File>, is_a_switch: fn(&str) -> bool) -> Vec<String> {
        let closure = self.closure(file);
        let find = || {
            let (generated, system): (Vec<_>, Vec<_>) =
                closure.outside.iter().partition(|(name, _)| name.contains("config"));
            let first = system.iter().map(|(_, how)| how.offset).min().unwrap_or(usize::MAX);
            let headers = closure
                .headers
                .iter()
                .filter(|(_, how)| how.offset <= first)
                .filter_map(|(path, _)| self.side.file(path).ok());
            let macros = headers.flat_map(|header| {
                header
                    .items
                    .iter()
                    .filter(|item| {
                        item.conditions
                            .iter()
                            .all(|condition| condition.to_string().starts_with("`#ifndef _"))
                    })
                    .flat_map(|item| item.binds.iter().map(|name| name.word.clone()))
                    .collect::<Vec<_>>()
            });
            let generated = generated
                .into_iter()
                .filter(|(_, how)| how.offset <= first && how.gate.is_none())
                .map(|(name, _)| name.clone());
            macros.filter(|name| name.ends_with('!') && is_a_switch(name)).chain(generated).collect()
        };
        closure.switches.get_or_init(find).clone()
    }

    /// The items that bind `name` up to `limit` in `file`, in the order in which they are read.
    pub fn visible(&self, file: &Rc<File>, name: &str, limit: usize) -> Vec<(ItemRef, Option<ImportRef>)> {
        let (closure, items) = (self.closure(file), self.items.borrow());
        let included = items
            .get(name)
            .into_iter()
            .flatten()
            .filter_map(|item| Some((item.clone(), closure.headers.get(&item.file.path)?.clone())));
        let own = file.items_named(name).map(|id| file.item(id)).map(|item| {
            let offset = item.span.start;
            (item, Inclusion { offset, rank: 0, gate: None })
        });
        let mut found: Vec<(ItemRef, Inclusion)> =
            included.chain(own).filter(|(_, how)| how.offset <= limit).collect();
        found.sort_by_key(|(item, how)| (how.offset, how.rank, item.id));
        found.into_iter().map(|(item, how)| (item, how.gate)).collect()
    }
}
