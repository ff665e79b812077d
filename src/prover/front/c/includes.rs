//! Which file an include means, and everything that a file includes.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{ENDINGS, is_header};
use super::library;
use super::linkage::{branches, inner_names};
use crate::prover::limits;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Binding, Fact, File, Form, Import, ImportRef, ItemId, ItemRef, Name, Namespace, Resolution, Unknown,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::Supplier;
use crate::prover::tree::Snapshot;

const BUILD_FILES: [&str; 4] = ["Makefile", "Makefile.am", "CMakeLists.txt", "meson.build"];

fn adds_to_the_path(text: &[u8]) -> bool {
    text.contains_str("-I") || text.to_ascii_lowercase().contains_str("include_directories")
}

/// How a header comes to be included.
#[derive(Clone)]
pub struct Inclusion {
    /// Of the file's own directive that leads there.
    pub offset: usize,
    /// Of each directive on the way, from that one on.
    pub route: Rc<[usize]>,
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
    /// Those of them that are files of the tree with no outline.
    pub unread: FxHashSet<String>,
    /// The files of the tree that those outside may be.
    pub bundled: Vec<String>,
    pub guards: FxHashMap<String, TreePath>,
    switches: OnceCell<Vec<String>>,
    /// Each `using` at the top of a header, with the offset from which it holds.
    pub usings: Vec<(usize, ImportRef)>,
    /// Each way in which a header from outside is included, by its route, in the order in which they are read.
    suppliers: Vec<(Rc<[usize]>, Supplier)>,
    /// The first so many of those.
    prefixes: RefCell<FxHashMap<usize, Rc<[Supplier]>>>,
    namespaces: Vec<Rc<[String]>>,
}

impl Closure {
    pub fn suppliers_before(&self, position: &[usize]) -> Rc<[Supplier]> {
        let count = self.suppliers.partition_point(|(route, _)| **route < *position);
        let first = || self.suppliers.iter().take(count).map(|(_, supplier)| supplier.clone()).collect();
        Rc::clone(self.prefixes.borrow_mut().entry(count).or_insert_with(first))
    }

    pub fn has_namespace(&self, word: &str) -> bool {
        self.namespaces.iter().flat_map(|names| names.iter()).any(|name| name == word)
    }

    fn add_outside(&mut self, header: String, include: &Import, how: Inclusion) {
        let known = self.outside.get(&header);
        if known.is_some_and(|known| known.gate.is_none()) {
            return;
        }
        let conditions = how.gate.iter().flat_map(|gate| &gate.conditions).chain(&include.conditions);
        let conditions = conditions.filter(|own| matches!(own, Fact::C(CFact::Branch(_)))).unique().cloned();
        let supplier = Supplier { header: header.clone(), conditions: conditions.collect() };
        self.suppliers.push((Rc::clone(&how.route), supplier));
        if known.is_none() || how.gate.is_none() {
            self.outside.insert(header, how);
        }
    }
}

/// The includer, the spelling and the offset.
type Request = (TreePath, String, usize);

pub struct Includes<'a> {
    side: &'a Snapshot<'a>,
    /// Every file, by its name.
    by_name: OnceCell<HashMap<&'a str, Vec<&'a TreePath>>>,
    /// The headers that may declare each word.
    declaring: OnceCell<FxHashMap<String, Vec<TreePath>>>,
    /// Each include of the tree, by the name of the file that it asks for.
    requests: OnceCell<FxHashMap<String, Vec<Request>>>,
    found: RefCell<FxHashMap<(String, String), Binding>>,
    closures: RefCell<FxHashMap<TreePath, Rc<Closure>>>,
    /// The items of every header that some closure has, by name.
    items: RefCell<FxHashMap<Name, Vec<ItemRef>>>,
    /// What the types of each file declare inside themselves.
    inner: RefCell<FxHashMap<TreePath, HashMap<String, Vec<ItemId>>>>,
    /// The macros of those headers that configure the system's.
    switches: RefCell<Vec<ItemRef>>,
    /// The files above, each with the namespaces that it opens.
    indexed: RefCell<FxHashMap<TreePath, Rc<[String]>>>,
}

pub fn guard_of(file: &File) -> Option<&str> {
    file.imports
        .iter()
        .find(|import| import.form == Form::Identity && !import.name.is_empty())
        .map(|import| import.name.as_str())
}

/// The items of a file that bind `name`, in any container.
pub fn bound_in(file: &Rc<File>, name: &Name) -> impl Iterator<Item = ItemRef> {
    file.items_named(&name.word).dedup().map(|id| file.item(id)).filter(|item| item.binds.contains(name))
}

impl<'a> Includes<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let (by_name, declaring, requests, found, closures, items, inner, switches, indexed) =
            Default::default();
        Self { side, by_name, declaring, requests, found, closures, items, inner, switches, indexed }
    }

    fn all_paths(&self) -> impl Iterator<Item = &'a TreePath> + use<'a> {
        self.side.listing().unwrap_or_default().iter().map(|(path, _)| path)
    }

    /// The top-level items that bind `name` in any header of the tree.
    pub fn in_any_header(&self, name: &Name) -> Vec<ItemRef> {
        let by_word = self.declaring.get_or_init(|| {
            let mut by_word: FxHashMap<String, Vec<TreePath>> = FxHashMap::default();
            for path in self.all_paths().filter(|path| is_header(path)) {
                for word in self.side.summary(path).iter().flat_map(|summary| &summary.declares) {
                    by_word.entry(word.clone()).or_default().push(path.clone());
                }
            }
            by_word
        });
        let files =
            by_word.get(&name.word).into_iter().flatten().filter_map(|path| self.side.file(path).ok());
        files.flat_map(|file| file.lookup(None, name).map(|id| file.item(id)).collect::<Vec<_>>()).collect()
    }

    /// What `spelling`, with its quotes or brackets, means in the file at `from`.
    pub fn find(&self, from: &str, spelling: &str) -> Binding {
        let key = (paths::folder(from).to_owned(), spelling.to_owned());
        self.found.borrow_mut().entry(key).or_insert_with(|| self.search(from, spelling)).clone()
    }

    /// The folders from which `name` leads to a file.
    fn roots_of(&self, name: &str) -> Vec<&str> {
        let by_name =
            self.by_name.get_or_init(|| self.all_paths().into_group_map_by(|path| paths::name(path)));
        let namesakes = by_name.get(paths::name(name)).into_iter().flatten();
        namesakes.filter_map(|path| path.strip_suffix(name)?.strip_suffix('/')).collect()
    }

    /// The files in `include` folders that a header from outside may be.
    pub fn bundled_copies(&self, header: &str) -> Vec<String> {
        let roots = self
            .roots_of(header)
            .into_iter()
            .filter(|root| paths::name(root) == "include" && !library::is_standard_header(header));
        roots.map(|root| paths::join(root, header)).collect()
    }

    /// The include path is not known, so anything but the file's own folder is an assumption.
    fn search(&self, from: &str, spelling: &str) -> Binding {
        let (is_quoted, name) = (spelling.starts_with('"'), spelling.trim_matches(['"', '<', '>']));
        let unknown = |context: &str| {
            let why = Unknown::Import { specifier: name.to_owned(), context: context.to_owned() };
            Binding::to(Resolution::Unknown(why), &[])
        };
        let outside = || Binding::to(Resolution::Dependency(name.to_owned()), &[]);
        let at = |root: &str| paths::follow(root, name).filter(|path| self.side.has_file(path));
        match at(paths::folder(from)) {
            // A macro gives the name.
            _ if name == spelling => return unknown(paths::folder(from)),
            Some(path) if is_quoted => return Binding::to(Resolution::place(&path), &[]),
            _ if !is_quoted && library::is_standard_header(name) => return outside(),
            _ => {}
        }
        let mut near = paths::ancestors(from).flat_map(|folder| {
            [folder.to_owned(), paths::join(folder, "include"), paths::join(folder, "src")]
        });
        let roots = self.roots_of(name);
        let far = || match roots.as_slice() {
            [only] if is_quoted || name.contains('/') => Some((*only).to_owned()),
            _ => None,
        };
        match near.find(|root| at(root).is_some()).or_else(far).and_then(|root| Some((at(&root)?, root))) {
            Some((path, root)) => {
                let project = root.trim_end_matches("include").trim_end_matches("src").trim_end_matches('/');
                let is_known = paths::is_under(from, project) && self.sets_an_include_path(&root);
                let assumption = (!is_known).then(|| CFact::OnIncludePath(root).into());
                Binding { assumption, ..Binding::to(Resolution::place(&path), &[]) }
            }
            // Which of several it is may depend on where the includer is.
            None if is_quoted && !roots.is_empty() => unknown(paths::folder(from)),
            None if !roots.is_empty() || (is_quoted && !library::is_standard_header(name)) => unknown(""),
            None => outside(),
        }
    }

    /// Whether the folder is one of the usual ones, or a build file may put it on the include path.
    pub fn may_be_on_the_path(&self, folder: &str) -> bool {
        let name = paths::name(folder);
        let adds_it = |line: &[u8]| adds_to_the_path(line) && line.contains_str(name);
        matches!(name, "" | "include" | "src")
            || BUILD_FILES.iter().any(|file| self.side.has_file(&paths::join(folder, file)))
            || self.build_files(folder).any(|text| text.lines().any(adds_it))
    }

    /// Whether a build file in or above `root` adds anything to the include path.
    fn sets_an_include_path(&self, root: &str) -> bool {
        self.build_files(root).any(|text| adds_to_the_path(&text))
    }

    fn build_files(&self, folder: &str) -> impl Iterator<Item = Vec<u8>> {
        let folders = [folder].into_iter().chain(paths::ancestors(folder));
        let texts =
            folders.flat_map(|folder| BUILD_FILES.map(|name| self.side.bytes(&paths::join(folder, name))));
        texts.flatten().map(|text| text.to_vec())
    }

    pub fn closure(&self, file: &Rc<File>) -> Rc<Closure> {
        if let Some(known) = self.closures.borrow().get(&file.path) {
            return Rc::clone(known);
        }
        let mut closure = Closure::default();
        closure.guards.extend(guard_of(file).map(|guard| (guard.to_owned(), file.path.clone())));
        closure.namespaces.push(self.index(file));
        self.follow(file, &file.path, None, 0, &mut closure);
        closure.bundled =
            closure.outside.keys().flat_map(|header| self.bundled_copies(header)).sorted().collect();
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
                route: outer
                    .into_iter()
                    .flat_map(|outer| &*outer.route)
                    .copied()
                    .chain([include.span.start])
                    .collect(),
                rank: closure.headers.len(),
                gate: outer.and_then(|outer| outer.gate.clone()).or(own_gate),
            };
            let adds_nothing = |known: Option<&Inclusion>| {
                known.is_some_and(|known| known.gate.is_none() || inclusion.gate.is_some())
            };
            let path = match self.find(&file.path, &include.source).target {
                Resolution::Module { path, .. }
                    if path != *root && !adds_nothing(closure.headers.get(&path)) =>
                {
                    path
                }
                Resolution::Dependency(name)
                | Resolution::Unknown(Unknown::Import { specifier: name, .. }) => {
                    closure.add_outside(name, &include, inclusion);
                    continue;
                }
                _ => continue,
            };
            let Ok(header) = self.side.file(&path) else {
                closure.unread.insert(path.to_string());
                closure.add_outside(path.to_string(), &include, inclusion);
                continue;
            };
            // A header whose guard another has defined is empty.
            let owner =
                guard_of(&header).map(|guard| closure.guards.entry(guard.to_owned()).or_insert(path.clone()));
            if owner.is_some_and(|owner| *owner != path) {
                continue;
            }
            closure.namespaces.push(self.index(&header));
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

    /// Returns the namespaces that the file opens.
    fn index(&self, file: &Rc<File>) -> Rc<[String]> {
        let add = || {
            let mut items = self.items.borrow_mut();
            for item in file.all_items().filter(|_| is_header(&file.path)) {
                let inner = inner_names(&item).into_iter().map(|word| Name::new(word, Namespace::Member));
                for name in item.binds.iter().cloned().chain(inner) {
                    items.entry(name).or_default().push(item.clone());
                }
                if (item.binds.first()).is_some_and(|name| {
                    name.namespace == Namespace::Macro && library::is_a_switch(&name.word)
                }) {
                    self.switches.borrow_mut().push(item);
                }
            }
            let paths = file.items.iter().map(|item| &item.module).dedup();
            paths.flat_map(|path| path.split("::")).unique().map(str::to_owned).collect()
        };
        Rc::clone(self.indexed.borrow_mut().entry(file.path.clone()).or_insert_with(add))
    }

    /// The file and its headers.
    pub fn files(&self, file: &Rc<File>) -> Vec<Rc<File>> {
        let closure = self.closure(file);
        let headers = closure.headers.keys().filter_map(|path| self.side.file(path).ok());
        headers.chain([Rc::clone(file)]).collect()
    }

    /// The types up to `limit` that declare `word` inside themselves or inside a class.
    pub fn enclosing(&self, file: &Rc<File>, word: &str, limit: usize) -> Vec<(ItemRef, Option<ImportRef>)> {
        let mut found = self.visible(file, &Name::new(word, Namespace::Member), limit);
        let mut inner = self.inner.borrow_mut();
        let own = inner.entry(file.path.clone()).or_insert_with(|| {
            let names = |id| inner_names(&file.item(id)).into_iter().map(move |word| (word, id));
            file.items.ids().flat_map(names).into_group_map()
        });
        let own = own.get(word).into_iter().flatten().map(|id| file.item(*id));
        found.extend(own.filter(|item| item.span.start <= limit).map(|item| (item, None)));
        found
    }

    /// The configuration headers and the macros that configure system headers which come before any of those.
    pub fn switches_set_in_time(&self, file: &Rc<File>) -> Vec<String> {
        let closure = self.closure(file);
        let find = || {
            let (generated, system): (Vec<_>, Vec<_>) =
                closure.outside.iter().partition(|(name, _)| name.contains("config"));
            let first = system.iter().map(|(_, how)| how.offset).min().unwrap_or(usize::MAX);
            let is_certain = |item: &ItemRef| {
                branches(&item.conditions).filter(|test| test.starts_with("#ifndef _")).count()
                    == item.conditions.len()
            };
            let is_in_time = |item: &&ItemRef| {
                closure.headers.get(&item.file.path).is_some_and(|how| how.offset <= first)
                    && is_certain(item)
            };
            let switches = self.switches.borrow();
            let macros = switches.iter().filter(is_in_time).map(|item| item.word().to_owned());
            let generated =
                generated.into_iter().filter(|(_, how)| how.offset <= first && how.gate.is_none());
            macros.chain(generated.map(|(name, _)| name.clone())).collect()
        };
        closure.switches.get_or_init(find).clone()
    }

    /// The items that bind `name` up to `limit` in `file`, in the order in which they are read.
    pub fn visible(&self, file: &Rc<File>, name: &Name, limit: usize) -> Vec<(ItemRef, Option<ImportRef>)> {
        let (closure, items) = (self.closure(file), self.items.borrow());
        let included = items.get(name).into_iter().flatten().filter_map(|item| {
            let how = closure.headers.get(&item.file.path)?;
            Some(((how.offset, how.rank, item.id), item.clone(), how.gate.clone()))
        });
        let own = bound_in(file, name).map(|item| ((item.span.start, 0, item.id), item, None));
        let mut found: Vec<_> = included.chain(own).filter(|((offset, ..), ..)| *offset <= limit).collect();
        found.sort_by_key(|(order, ..)| *order);
        found.into_iter().map(|(_, item, gate)| (item, gate)).collect()
    }

    /// Where the item is read when `file` is compiled, if it is: the offset of each include, then its own.
    pub fn position(&self, file: &Rc<File>, item: &ItemRef) -> Option<Vec<usize>> {
        let closure = self.closure(file);
        let route =
            if item.file.path == file.path { &[][..] } else { &closure.headers.get(&item.file.path)?.route };
        Some([route, &[item.span.start]].concat())
    }

    /// The file of the tree that an include means.
    pub fn header(&self, file: &File, include: &Import) -> Option<Rc<File>> {
        self.side.file(self.find(&file.path, &include.source).path()?).ok()
    }

    /// The files that include `header` themselves, each with the offset at which it does.
    pub fn includers(&self, header: &TreePath) -> Vec<(TreePath, usize)> {
        let by_name = self.requests.get_or_init(|| {
            let mut by_name: FxHashMap<String, Vec<_>> = FxHashMap::default();
            for path in self.all_paths().filter(|path| paths::has_ending(path, &ENDINGS)) {
                for load in self.side.summary(path).iter().flat_map(|summary| &summary.loads) {
                    let name = paths::name(load.source.trim_matches(['"', '<', '>'])).to_owned();
                    by_name.entry(name).or_default().push((path.clone(), load.source.clone(), load.offset));
                }
            }
            by_name
        });
        let requests = by_name.get(paths::name(header)).into_iter().flatten();
        // One that is not resolved may mean any namesake.
        let leads_there =
            |path: &str, spelling: &str| self.find(path, spelling).path().is_none_or(|found| found == header);
        requests
            .filter(|(path, spelling, _)| leads_there(path, spelling))
            .map(|(path, _, offset)| (path.clone(), *offset))
            .collect()
    }
}
