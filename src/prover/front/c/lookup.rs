//! Which declarations a C or C++ name means where it stands.
//!
//! A name means every overload at once, and a prototype means the definition that it links to.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::class_of;
use super::files::{ENDINGS, is_plain_c};
use super::includes::{Includes, bound_in};
use super::lexer::is_capitals;
use super::linkage::{
    Linkage, default_arguments, is_c_linkage, is_linkable, linkage_of, linked_name, links_to, names,
    only_points_at, texts, type_tokens,
};
use super::pragmas::Pragmas;
use super::quoting::Definition;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Binding, Fact, File, Form, Handling, ImportRef, ItemRef, Kind, Meaning, Name, Namespace, Reference,
    Resolution, Signature, TokenKind,
};
use crate::prover::paths;
use crate::prover::project::compiler_flags;
use crate::prover::resolve::ChangedPaths;
use crate::prover::tree::Snapshot;

/// Real class hierarchies are shallower, and this also ends a cyclic one.
const MOST_BASES: usize = 32;
/// Marks a definition that the linker may take in place of the one in view.
const OUT_OF_VIEW: &str = "out of view";

pub struct Lookup<'a> {
    pub side: &'a Snapshot<'a>,
    pub includes: Includes<'a>,
    pub pragmas: Pragmas,
    pub macro_definitions: RefCell<FxHashMap<ItemRef, Vec<Rc<Definition>>>>,
    changed_paths: ChangedPaths,
    changed: OnceCell<BTreeMap<Name, Vec<ItemRef>>>,
    options: OnceCell<FxHashSet<String>>,
    expansions: RefCell<FxHashMap<ItemRef, Rc<[ItemRef]>>>,
}

/// Where a name is looked up.
pub struct Place<'p> {
    pub file: &'p Rc<File>,
    pub limit: usize,
    pub user: Option<&'p ItemRef>,
}

impl<'p> Place<'p> {
    pub fn of(user: &'p ItemRef) -> Self {
        Self { file: &user.file, limit: user.span.start, user: Some(user) }
    }

    /// A conditional include matters unless the user is under the same conditions.
    pub fn bind(&self, target: Resolution, gate: Option<ImportRef>) -> Binding {
        let holds = |condition: &Fact| {
            let mut own = self.user.iter().flat_map(|user| &user.conditions);
            own.any(|own| own == condition || (is_c_linkage(own) && is_c_linkage(condition)))
        };
        let route = gate.filter(|gate| !gate.conditions.iter().all(holds)).into_iter().collect();
        Binding { route, ..Binding::to(target, &[]) }
    }
}

/// Whether the item may ask for the size of the array `word`.
pub fn measures(item: &ItemRef, word: &str) -> bool {
    let asks = |text: &[u8]| {
        matches!(text, b"sizeof" | b"size" | b"end" | b"countof" | b"nitems" | b"arraysize")
            || text.to_str().is_ok_and(|text| text.starts_with(char::is_alphabetic) && is_capitals(text))
    };
    texts(item).tuple_windows().any(|(outer, previous, text, next)| {
        text == word.as_bytes()
            && next != b"["
            && (previous == b":" || asks(previous) || (previous == b"(" && asks(outer)))
    })
}

pub fn need(fact: CFact) -> Resolution {
    Resolution::Need(fact.into())
}

impl<'a> Lookup<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed_paths: ChangedPaths) -> Self {
        Self {
            side,
            includes: Includes::new(side),
            pragmas: Pragmas::default(),
            macro_definitions: RefCell::default(),
            changed_paths,
            changed: OnceCell::new(),
            options: OnceCell::new(),
            expansions: RefCell::default(),
        }
    }

    pub fn is_changed(&self, path: &str) -> bool {
        self.changed_paths.contains(path)
    }

    pub fn is_set_by_the_build(&self, word: &str) -> bool {
        self.options.get_or_init(|| compiler_flags::options(self.side)).contains(word)
    }

    /// The top-level items of the changed files, by name.
    pub fn changed(&self) -> &BTreeMap<Name, Vec<ItemRef>> {
        self.changed.get_or_init(|| {
            let paths = self.changed_paths.iter().filter(|path| ENDINGS.contains(&paths::extension(path)));
            let mut items: BTreeMap<Name, Vec<ItemRef>> = BTreeMap::new();
            for file in paths.filter_map(|path| self.side.file(path).ok()) {
                for item in file.all_items().filter(|item| item.parent.is_none()) {
                    item.binds
                        .iter()
                        .for_each(|name| items.entry(name.clone()).or_default().push(item.clone()));
                }
            }
            items
        })
    }

    pub fn visible(&self, place: &Place, name: &Name) -> Vec<(ItemRef, Option<ImportRef>)> {
        self.includes.visible(place.file, name, place.limit)
    }

    /// The item, and each macro that it may expand.
    pub fn with_its_macros(&self, item: &ItemRef) -> Rc<[ItemRef]> {
        let find = || {
            let (mut parts, mut seen, mut next) = (vec![item.clone()], FxHashSet::default(), 0);
            while let Some(user) = parts.get(next).cloned() {
                for used in user.references.iter().filter(|used| seen.insert(used.last().to_owned())) {
                    let found = self.visible(&Place::of(item), &Name::new(used.last(), Namespace::Macro));
                    parts.extend(
                        found.into_iter().map(|(found, _)| found).filter(|found| found.kind == Kind::Macro),
                    );
                }
                next += 1;
            }
            parts.into()
        };
        Rc::clone(self.expansions.borrow_mut().entry(item.clone()).or_insert_with(find))
    }

    /// The macro that gives a declaration its `static`, if one does.
    pub fn hider_of(&self, item: &ItemRef) -> Option<ItemRef> {
        let head = texts(item).take(3).filter_map(|text| text.to_str().ok());
        let found = head.flat_map(|word| self.visible(&Place::of(item), &Name::new(word, Namespace::Macro)));
        found.map(|(definition, _)| definition).find(|definition| definition.has_token("static"))
    }

    /// What may be the class `word`, also inside another.
    pub fn classes(
        &self,
        file: &Rc<File>,
        word: &str,
        limit: usize,
    ) -> impl Iterator<Item = ItemRef> + use<> {
        let mut nested = self.includes.enclosing(file, word, limit);
        nested.retain(|(item, _)| item.has_word(word));
        self.includes.visible(file, &Name::any(word), limit).into_iter().chain(nested).map(|(item, _)| item)
    }

    /// Whether the class that a method or member belongs to, or a base of it, declares `word`.
    pub fn is_a_member(&self, place: &Place, word: &str) -> bool {
        self.is_declared_in_a_class(place, word, |_| true)
    }

    fn is_declared_in_a_class(
        &self,
        place: &Place,
        word: &str,
        counts_its_bases: fn(&ItemRef) -> bool,
    ) -> bool {
        let owner = place.user.and_then(|user| match user.container() {
            Some(class) => Some(class.word().to_owned()),
            None => class_of(user.binds.first()?).map(str::to_owned),
        });
        let mut classes: Vec<String> = owner.into_iter().collect();
        for _ in 0..MOST_BASES {
            let Some(class) = classes.pop() else { break };
            for class in self.classes(place.file, &class, place.limit) {
                if class.file.lookup(Some(class.id), &Name::any(word).owned_by(class.word())).next().is_some()
                {
                    return class.word() != word;
                }
                let bases = class.references.iter().filter(|base| base.handling == Handling::Extended);
                classes.extend(bases.filter(|_| counts_its_bases(&class)).map(|base| base.last().to_owned()));
            }
        }
        false
    }

    pub fn usings(&self, place: &Place) -> Vec<ImportRef> {
        let closure = self.includes.closure(place.file);
        let own = place
            .file
            .all_imports()
            .filter(|import| import.form == Form::Directive)
            .map(|using| (using.span.start, using));
        let namespace = place.user.map_or("", |user| &user.module);
        let is_around = |outer: &str| {
            outer.is_empty()
                || namespace
                    .strip_prefix(outer)
                    .is_some_and(|inner| inner.is_empty() || inner.starts_with("::"))
        };
        let in_effect = own
            .chain(closure.usings.iter().cloned())
            .filter(|(offset, using)| *offset <= place.limit && is_around(&using.module));
        in_effect.map(|(_, using)| using).collect()
    }

    /// Whether an unqualified name can mean something in the item's namespace.
    pub fn is_in_reach(&self, place: &Place, item: &ItemRef) -> bool {
        let (Some(user), Some(inner)) =
            (place.user, item.module.rsplit("::").next().filter(|name| !name.is_empty()))
        else {
            return true;
        };
        let owners = user.binds.iter().flat_map(|name| name.owner.iter().chain([&name.word]));
        [&user.module].into_iter().chain(owners).flat_map(|path| path.split("::")).any(|name| name == inner)
            || self.usings(place).iter().any(|using| using.source.contains(inner))
    }

    /// What a forward declaration of `name` stands for.
    fn completed(&self, place: &Place, name: &Name, forward: &ItemRef) -> Meaning {
        let is_it = |item: &ItemRef| item.kind == Kind::Type && item.module == forward.module;
        let mut definitions: Vec<ItemRef> =
            self.changed().get(name).into_iter().flatten().filter(|item| is_it(item)).cloned().collect();
        if definitions.is_empty() {
            definitions = self.includes.in_any_header(name).into_iter().filter(is_it).collect();
        }
        let needs_all = |user: &ItemRef, definition: &ItemRef| {
            let is_its = |member: &[u8]| {
                bound_in(&definition.file, &Name::any(member.to_str_lossy()).owned_by(&name.word))
                    .next()
                    .is_some()
            };
            !matches!(user.kind, Kind::Prototype | Kind::ForwardDeclaration)
                && (!only_points_at(user, &name.word)
                    || names(user, "delete")
                    || (user.bytes().contains_str(format!("unique_ptr<{name}>"))
                        && user.kind != Kind::Member)
                    || user.texts(TokenKind::Member).any(is_its))
        };
        let complete = |definition: ItemRef| Binding {
            assumption: place
                .user
                .filter(|user| needs_all(user, &definition))
                .map(|_| CFact::Complete.into()),
            ..Binding::to(Resolution::Definition(definition), &[])
        };
        if definitions.is_empty() {
            need(CFact::Incomplete(name.word.clone())).with(&[])
        } else {
            definitions.into_iter().map(complete).collect()
        }
    }

    /// In C++ a constant stays in its file, unless it is declared `extern` there.
    fn is_exported(&self, item: &ItemRef) -> bool {
        let earlier = |name: &Name| self.visible(&Place::of(item), name).into_iter().map(|(it, _)| it);
        let is_declared = |name: &Name| earlier(name).any(|it| it.has_token("extern"));
        let hides_it = |it: ItemRef| {
            it.kind == Kind::Prototype && linkage_of(&it) == Linkage::Static && links_to(&it, item)
        };
        is_linkable(item)
            && !item.binds.iter().flat_map(earlier).any(hides_it)
            && self.hider_of(item).is_none()
            && (item.kind != Kind::Constant
                || is_plain_c(&item.file.path)
                || item.binds.iter().any(is_declared))
    }

    /// The linker keeps one of all the classes and inline functions of a name that are not hidden.
    fn rivals(&self, place: &Place, name: &Name, item: &ItemRef) -> Vec<ItemRef> {
        let is_shared = |one: &ItemRef| {
            matches!(one.kind, Kind::Type | Kind::Function)
                && linkage_of(one) != Linkage::Static
                && !is_plain_c(&one.file.path)
        };
        let is_a_rival = |other: &&ItemRef| {
            is_shared(other)
                && (other.kind, &other.module, linked_name(other)) == (item.kind, &item.module, linked_name(item))
                && self.includes.position(place.file, other).is_none()
                // A template and its specialisation are no clash.
                && (item.kind == Kind::Function || !other.has_token("template"))
        };
        let others = self.changed().get(name).filter(|_| is_shared(item) && !is_plain_c(&place.file.path));
        others.into_iter().flatten().filter(is_a_rival).cloned().collect()
    }

    /// What the linker makes of one declaration of `name`, among those that are `visible`.
    fn linked(&self, place: &Place, name: &Name, item: &ItemRef, visible: &[ItemRef]) -> Vec<Resolution> {
        let is_shared =
            linkage_of(item) == Linkage::External && (is_linkable(item) || item.kind == Kind::Prototype);
        let elsewhere = self.changed().get(name).filter(|_| is_shared).into_iter().flatten();
        let mut definitions: Vec<ItemRef> =
            elsewhere.filter(|other| self.is_exported(other) && links_to(item, other)).cloned().collect();
        definitions.extend(self.rivals(place, name, item));
        match item.kind {
            Kind::ForwardDeclaration => {}
            Kind::Prototype => {
                let near = bound_in(place.file, name).chain(visible.iter().cloned());
                definitions
                    .extend(near.filter(|other| other.kind != Kind::Prototype && links_to(item, other)));
            }
            _ => definitions.push(item.clone()),
        }
        // The linker takes nothing from an archive for a name that already has a weak definition.
        let is_weak = type_tokens(item).any(|text| text.trim_matches('_').eq_ignore_ascii_case("weak"));
        let overriding = definitions.iter().filter(|other| is_weak && *other != item);
        let homes = overriding.map(|other| CFact::LinkedFrom(other.file.path.to_string())).collect_vec();
        let function = || linked_name(item);
        let facts = [
            (item.kind == Kind::Prototype
                && definitions.iter().all(|other| linked_name(other) != function()))
            .then(|| CFact::Linked(function())),
            default_arguments(item).map(|defaults| CFact::Defaults { function: function(), defaults }),
        ];
        definitions
            .into_iter()
            .map(Resolution::Definition)
            .chain(facts.into_iter().flatten().chain(homes).map(need))
            .collect()
    }

    pub fn declarations(&self, place: &Place, reference: &Reference, name: &Name) -> Meaning {
        let mut visible = self.visible(place, name);
        let is_in_reach = |item: &ItemRef| reference.path.len() > 1 || self.is_in_reach(place, item);
        // A call can also find a function by the types of its arguments.
        visible.retain(|(item, _)| {
            item.parent.is_none()
                && (is_in_reach(item) || matches!(item.kind, Kind::Function | Kind::Prototype))
        });
        // The base of a template may depend on its parameters, and then hides nothing.
        let is_hidden =
            || self.is_declared_in_a_class(place, &name.word, |class| !class.has_token("template"));
        if visible.is_empty() || (reference.path.len() == 1 && is_hidden()) {
            return Vec::new();
        }
        let items: Vec<ItemRef> = visible.iter().map(|(item, _)| item.clone()).collect();
        let mut meaning = Meaning::new();
        for (item, gate) in &visible {
            if item.kind == Kind::ForwardDeclaration && items.iter().all(|other| other.kind != Kind::Type) {
                meaning.extend(self.completed(place, name, item));
            }
            let has_c_linkage =
                item.conditions.iter().chain(gate.iter().flat_map(|gate| &gate.conditions)).any(is_c_linkage)
                    || type_tokens(item).any(|part| part == "\"C\"");
            let facts = [
                (has_c_linkage
                    && item.signature.declared().is_some()
                    && item.kind != Kind::ForwardDeclaration
                    && !is_plain_c(&place.file.path))
                .then(|| CFact::WithCLinkage(name.word.clone())),
                (!is_in_reach(item)).then(|| CFact::FoundByArguments(linked_name(item))),
            ];
            let targets = self
                .linked(place, name, item, &items)
                .into_iter()
                .chain(facts.into_iter().flatten().map(need));
            // Where two files define one name, it matters which definition is in view.
            let is_a_definition = match item.kind {
                Kind::ForwardDeclaration | Kind::Prototype => false,
                Kind::Variable | Kind::Constant => {
                    !item.has_token("extern") || ["=", "{", "("].iter().any(|sign| item.has_token(sign))
                }
                _ => true,
            };
            for target in targets {
                let is_a_rival =
                    is_a_definition && matches!(&target, Resolution::Definition(it) if !items.contains(it));
                let rest = Vec::from_iter(is_a_rival.then(|| OUT_OF_VIEW.to_owned()));
                meaning.push(Binding { rest, ..place.bind(target, gate.clone()) });
            }
        }
        let is_unbounded = |item: &ItemRef| {
            texts(item).tuple_windows().any(|(open, close)| open == b"[" && close == b"]")
                && item.kind == Kind::Prototype
        };
        if items.iter().all(is_unbounded) && place.user.is_some_and(|user| measures(user, &name.word)) {
            meaning.extend(need(CFact::Unbounded(name.word.clone())).with(&[]));
        }
        let key = |binding: &Binding| match &binding.target {
            Resolution::Definition(item) => {
                (None, item.signature.clone(), item.conditions.clone(), item.file.shape(item, false))
            }
            Resolution::Need(fact) => (Some(fact.clone()), Signature::None, Vec::new(), 0),
            _ => Default::default(),
        };
        if meaning.len() > 1 {
            meaning.sort_by_cached_key(|binding| (key(binding), binding.rest.len(), binding.route.len()));
            meaning.dedup_by(|one, other| (&one.target, &one.rest) == (&other.target, &other.rest));
        }
        meaning
    }
}
