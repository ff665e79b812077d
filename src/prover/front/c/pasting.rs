//! How the headers look from each source file that includes them.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::class_of;
use super::copies::{Identification, Identified, holds_state, identifications_in};
use super::files::is_header;
use super::library;
use super::linkage::{
    Linkage, inner_names, is_generic, is_tagged_pointer, is_undefinition, linkage_of, tested_words, texts,
    type_tokens,
};
use super::lookup::Lookup;
use super::placement::is_defined_once;
use super::{macros, pragmas, supplies};
use crate::prover::model::{Copying, File, ItemRef, Kind, Name, Namespace, Role};
use crate::prover::paths::TreePath;
use crate::prover::project::build_targets::Builds;
use crate::prover::project::compiler_flags::{self, Flag};
use crate::prover::resolve::{Loan, Pasting, Shortage, Supplier};

/// How many source files are read in search of one that compiles a header with less before it.
const MOST_WITNESSES: usize = 16;

/// Stands for the pragmas that are in force, which every type and function uses.
const PRAGMAS: &str = "#pragma";

/// The items of a header that use each word which is not a macro of its own.
#[derive(Default)]
struct Wants {
    /// Any word may be a macro.
    words: FxHashMap<String, Vec<ItemRef>>,
    /// Those that nothing in the header's own view declares.
    undeclared: Vec<(Name, ItemRef)>,
}

pub struct Views<'a> {
    pub lookup: Lookup<'a>,
    wants: RefCell<FxHashMap<TreePath, Rc<Wants>>>,
    /// The headers above that use each word.
    wanted_by: RefCell<FxHashMap<String, Vec<TreePath>>>,
    pub outside: supplies::Wants,
    builds: OnceCell<Builds>,
    flags: RefCell<FxHashMap<TreePath, BTreeSet<Flag>>>,
    identified: RefCell<FxHashMap<TreePath, Identified>>,
    /// Those of the headers of each source.
    pragmas: RefCell<FxHashMap<TreePath, Vec<ItemRef>>>,
}

fn as_macro(word: &str) -> Name {
    Name::new(word, Namespace::Macro)
}

impl<'a> Views<'a> {
    pub fn new(lookup: Lookup<'a>) -> Self {
        let (wants, wanted_by, outside, builds, flags, identified, pragmas) = Default::default();
        Self { lookup, wants, wanted_by, outside, builds, flags, identified, pragmas }
    }

    fn builds(&self) -> &Builds {
        self.builds.get_or_init(|| Builds::of(self.lookup.side))
    }

    fn wants(&self, header: &Rc<File>) -> Rc<Wants> {
        if let Some(known) = self.wants.borrow().get(&header.path) {
            return Rc::clone(known);
        }
        let (mut wants, mut is_declared) = (Wants::default(), FxHashMap::default());
        for item in header.all_items() {
            let inner = inner_names(&item);
            // A macro's body is read where it is used.
            let used =
                item.references.iter().filter(|used| item.kind != Kind::Macro && !used.has_specifier());
            for word in used.clone().map(|used| used.last()).chain(tested_words(&item.conditions)).unique() {
                wants.words.entry(word.to_owned()).or_default().push(item.clone());
            }
            for used in used.filter(|used| used.namespace != Namespace::Macro && !used.may_be_local) {
                let name = Name::any(used.last());
                let is_known = *is_declared.entry(name.word.clone()).or_insert_with(|| {
                    header.binds(&name.word)
                        || library::is_standard_name(&name.word)
                        || !self.lookup.includes.visible(header, &name, usize::MAX).is_empty()
                });
                if !is_known
                    && used.path.len() == 1
                    && !inner.contains(&name.word)
                    && !is_tagged_pointer(&item, &name.word)
                {
                    wants.undeclared.push((name, item.clone()));
                }
            }
        }
        let mut wanted_by = self.wanted_by.borrow_mut();
        wants
            .words
            .keys()
            .for_each(|word| wanted_by.entry(word.clone()).or_default().push(header.path.clone()));
        Rc::clone(self.wants.borrow_mut().entry(header.path.clone()).or_insert(Rc::new(wants)))
    }
}

impl Pasting for Views<'_> {
    fn is_root(&self, file: &File) -> bool {
        !is_header(&file.path) || self.lookup.includes.includers(&file.path).is_empty()
    }

    fn files(&self, source: &Rc<File>) -> Vec<Rc<File>> {
        self.lookup.includes.files(source)
    }

    fn suppliers(&self, source: &Rc<File>, item: &ItemRef) -> Option<Rc<[Supplier]>> {
        let includes = &self.lookup.includes;
        Some(includes.closure(source).suppliers_before(&includes.position(source, item)?))
    }

    fn shortage(&self, source: &Rc<File>, item: &ItemRef, views: [&[Supplier]; 2]) -> Option<Shortage> {
        supplies::shortage((&self.lookup, &self.outside), source, item, views)
    }

    fn crossing(&self, item: &ItemRef, views: [&[Supplier]; 2]) -> Option<[String; 2]> {
        supplies::crossing(views).filter(|_| self.outside.may_use_a_library(&self.lookup, item))
    }

    fn does_without(&self, item: &ItemRef, header: &str) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), VecDeque::from([item.file.path.clone()]));
        let includers = std::iter::from_fn(|| {
            let path = pending.pop_front()?;
            let includers = self.lookup.includes.includers(&path).into_iter().map(|(includer, _)| includer);
            pending.extend(includers.filter(|includer| seen.insert(includer.clone())));
            Some(path)
        });
        let sources = includers.filter(|path| !is_header(path)).take(MOST_WITNESSES);
        let mut views = sources.filter_map(|path| self.suppliers(&self.lookup.side.file(&path).ok()?, item));
        views.any(|view| view.iter().all(|supplier| supplier.header != header))
    }

    fn flipped_test(&self, item: &ItemRef, views: [&[Supplier]; 2]) -> Option<Shortage> {
        supplies::flipped_test(&self.lookup, item, views)
    }

    fn may_need(&self, source: &Rc<File>, definition: &ItemRef) -> bool {
        let Some(class) = definition.binds.first().and_then(class_of) else { return false };
        let word = definition.word().trim_start_matches('~');
        let calls = |item: ItemRef| !item.has_word(word) && item.mentions(word);
        (linkage_of(definition) != Linkage::External
            || is_generic(definition)
            || definition.has_token("template"))
            && self.lookup.classes(source, class, usize::MAX).next().is_some()
            && (word.starts_with("operator")
                || self.files(source).iter().flat_map(File::all_items).any(calls))
    }

    fn may_be_linked_without(&self, source: &Rc<File>, definition: &ItemRef) -> bool {
        let calls = |item: ItemRef| !item.has_word(definition.word()) && item.mentions(definition.word());
        is_defined_once(definition, true)
            && self.files(source).iter().flat_map(File::all_items).any(calls)
            && !self.builds().targets(&source.path).is_subset(&self.builds().targets(&definition.file.path))
    }

    fn links(&self, source: &Rc<File>, other: &Rc<File>) -> bool {
        let used: FxHashSet<&str> =
            source.items.iter().flat_map(|item| &item.references).map(|used| used.last()).collect();
        // The name of a class does not show that a constructor is called.
        let is_used = |item: ItemRef| {
            let class = item.binds.first().and_then(class_of);
            is_defined_once(&item, false)
                && item.word() != "main"
                && used.contains(item.word())
                && class.is_none_or(|class| {
                    class != item.word() && self.lookup.classes(source, class, usize::MAX).next().is_some()
                })
        };
        other.all_items().any(is_used)
    }

    fn loans(&self, source: &Rc<File>) -> Vec<Loan> {
        let (includes, mut loans) = (&self.lookup.includes, Vec::new());
        let closure = includes.closure(source);
        let silent = |borrower: &ItemRef, word: &str| Loan {
            borrower: borrower.clone(),
            name: as_macro(word),
            is_checked_by_a_build: false,
        };
        let mut headers = includes.files(source);
        headers.retain(|header| header.path != source.path);
        for header in &headers {
            let offset = closure.headers.get(&header.path).map_or(0, |how| how.offset);
            if !self.lookup.pragmas.in_force(includes, source, offset).is_empty() {
                let affected =
                    header.all_items().filter(|item| matches!(item.kind, Kind::Type | Kind::Function));
                loans.extend(affected.map(|item| silent(&item, PRAGMAS)));
            }
        }
        // What a header's own headers borrow, its includers may lend.
        if is_header(&source.path) {
            return loans;
        }
        let mut gated: FxHashMap<&str, Vec<&Rc<File>>> = FxHashMap::default();
        for header in &headers {
            loans.extend(self.wants(header).undeclared.iter().map(|(name, borrower)| Loan {
                borrower: borrower.clone(),
                name: name.clone(),
                is_checked_by_a_build: true,
            }));
            let gate = closure.headers.get(&header.path).and_then(|how| how.gate.as_ref());
            for word in gate.into_iter().flat_map(|gate| tested_words(&gate.conditions)) {
                gated.entry(word).or_default().push(header);
            }
        }
        for lender in headers.iter().chain([source]) {
            for word in lender.items.iter().filter(|item| item.kind == Kind::Macro).map(|item| item.word()) {
                let is_a_stranger = |header: &&Rc<File>| {
                    header.path != lender.path && !includes.closure(header).headers.contains_key(&lender.path)
                };
                let users: Vec<Rc<File>> = (self.wanted_by.borrow().get(word).into_iter().flatten())
                    .filter(|path| closure.headers.contains_key(*path))
                    .filter_map(|path| self.lookup.side.file(path).ok())
                    .collect();
                for header in users.iter().filter(is_a_stranger) {
                    let wants = self.wants(header);
                    loans.extend(wants.words.get(word).into_iter().flatten().map(|item| silent(item, word)));
                }
                for header in gated.get(word).into_iter().flatten().copied().filter(is_a_stranger) {
                    loans.extend(header.all_items().map(|item| silent(&item, word)));
                }
            }
        }
        loans
    }

    fn lenders(&self, source: &Rc<File>, borrower: &ItemRef, name: &Name) -> Option<Vec<ItemRef>> {
        let includes = &self.lookup.includes;
        let position = includes.position(source, borrower)?;
        if name.word == PRAGMAS {
            return Some(self.lookup.pragmas.in_force(includes, source, *position.first()?));
        }
        let visible = includes.visible(source, name, usize::MAX).into_iter().map(|(item, _)| item);
        let mut earlier: Vec<_> = (visible.filter(|item| item.parent.is_none() || item.kind == Kind::Macro))
            .filter_map(|item| Some((includes.position(source, &item)?, item)))
            .filter(|(own, _)| *own < position)
            .collect();
        earlier.sort_by(|(one, _), (other, _)| one.cmp(other));
        // The command line sets no macro that is spelled like a keyword or a type.
        if name.word.starts_with(char::is_lowercase) && earlier.iter().all(|(_, item)| is_undefinition(item))
        {
            earlier.clear();
        }
        // Any one declaration will do, unless it is a definition.
        if earlier.iter().any(|(_, item)| item.role != Role::Prototype) {
            earlier.retain(|(_, item)| item.role != Role::Prototype);
        } else {
            earlier.truncate(1);
        }
        Some(earlier.into_iter().map(|(_, item)| item).collect())
    }

    fn compiles(&self, source: &Rc<File>, item: &ItemRef) -> bool {
        self.lookup.includes.position(source, item).is_some()
    }

    fn reach(&self, source: &Rc<File>, item: &ItemRef) -> Vec<ItemRef> {
        let includes = &self.lookup.includes;
        let (mut reached, mut names) = (Vec::from_iter(item.with_members()), FxHashSet::default());
        let mut seen = FxHashSet::from_iter(reached.iter().cloned());
        let mut next = 0;
        while let Some(user) = reached.get(next).cloned() {
            next += 1;
            let used = user.references.iter().filter(|used| !used.has_specifier()).flat_map(|used| {
                let declared = (used.namespace != Namespace::Macro).then(|| Name::any(used.last()));
                declared.into_iter().chain([as_macro(used.last())])
            });
            // A member leads to its body.
            for name in used.chain(user.binds.iter().cloned()).filter(|name| names.insert(name.clone())) {
                for (found, _) in includes.visible(source, &name, usize::MAX) {
                    // The other functions and variables of a source file are checked where they are.
                    if is_header(&found.file.path)
                        || !found.is_variable && found.signature.declared().is_none()
                        || found.copying != Copying::Never
                    {
                        reached.extend(found.with_members().filter(|item| seen.insert(item.clone())));
                    }
                }
            }
        }
        let included = || {
            let headers = includes.files(source).into_iter().filter(|file| file.path != source.path);
            headers.flat_map(|header| pragmas::of(&header).collect_vec()).collect()
        };
        reached
            .extend_from_slice(self.pragmas.borrow_mut().entry(source.path.clone()).or_insert_with(included));
        reached
    }

    fn differs_by_source(&self, source: &Rc<File>, item: &ItemRef) -> bool {
        // A count that is pasted into a name only makes that unique.
        let is_pasted =
            || macros::pastes(&self.lookup, source, item.references.iter().map(|used| used.last()), 2);
        if item.mentions("__COUNTER__") && !is_pasted() {
            return true;
        }
        let is_copied = is_header(&item.file.path) || item.copying != Copying::Never;
        let is = |way: Identification| {
            let mut known = self.identified.borrow_mut();
            let words = known.entry(source.path.clone()).or_insert_with(|| identifications_in(source));
            words.contains(&(item.word().into(), way))
        };
        let hider = is_copied.then(|| self.lookup.hider_of(item)).flatten();
        // In C++ a constant stays in its file, unless it is declared otherwise.
        let is_hidden = linkage_of(item) == Linkage::Static
            || hider.is_some()
            || (item.kind == Kind::Constant
                && linkage_of(item) == Linkage::External
                && !item.has_token("extern"));
        is_copied
            && is_hidden
            && match item.kind {
                Kind::MacroCall => {
                    hider.is_some_and(|hider| !hider.has_token("{") && !hider.has_token("const"))
                }
                Kind::Constant => {
                    let has = |sign: &str| type_tokens(item).any(|text| text == sign);
                    holds_state(item)
                        || is(Identification::Located)
                        || ((has("[") || has("*")) && is(Identification::Compared))
                        || (has("[") && is(Identification::Taken))
                }
                Kind::Function => {
                    let keeps_state = |(one, next): (&[u8], &[u8])| {
                        matches!(one, b"static" | b"thread_local") && !matches!(next, b"const" | b"constexpr")
                    };
                    texts(item).tuple_windows().any(keeps_state) || is(Identification::Taken)
                }
                Kind::Type => true,
                _ => item.is_variable && item.role != Role::Prototype,
            }
    }

    fn flags(&self, source: &Rc<File>, items: &[ItemRef]) -> Vec<String> {
        let mut known = self.flags.borrow_mut();
        let flags = known
            .entry(source.path.clone())
            .or_insert_with(|| compiler_flags::of(self.builds(), &source.path));
        let words: FxHashSet<&str> = (items.iter().filter(|_| !flags.is_empty()))
            .flat_map(|item| {
                item.references.iter().map(|used| used.last()).chain(tested_words(&item.conditions))
            })
            .collect();
        let matters = |flag: &&Flag| {
            flag.sets.as_deref().is_none_or(|name| words.contains(name) || library::is_a_switch(name))
        };
        flags.iter().filter(matters).map(|flag| flag.text.clone()).collect()
    }
}
