//! What a C or C++ item needs of its place, beyond the names that it uses.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;

use super::bindings::class_of;
use super::files::{is_header, is_plain_c};
use super::library;
use super::linkage::{Linkage, branches, is_generic, is_linkable, linkage_of, names, tested_words, texts};
use super::lookup::{Lookup, Place, need};
use super::operands::completeness;
use super::outside::resolve;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Activity, Binding, Fact, File, Form, ImportRef, ItemRef, Kind, Meaning, Mention, Name, Namespace,
    Reference, Resolution, Role,
};

pub fn conditions(item: &ItemRef, involves_c: bool) -> Vec<Fact> {
    let (in_a_header, linkage) = (is_header(&item.file.path), linkage_of(item));
    let is_function = matches!(item.kind, Kind::Function | Kind::Method);
    let has_state = item.is_variable || (is_function && item.has_token("static"));
    let is_defined_once = linkage == Linkage::External
        && item.parent.is_none()
        && (item.kind == Kind::Variable || is_function || (item.kind == Kind::Constant && involves_c))
        && !is_generic(item);
    let has_a_guard = || item.file.imports.iter().any(|import| import.form == Form::Identity);
    let is_apart_from_its_class = || {
        let class = item.binds.first().and_then(class_of);
        class.is_some_and(|class| {
            item.file.members_named(None, class).all(|id| item.file.items[id].kind != Kind::Type)
        })
    };
    let is_hidden = !in_a_header && (linkage != Linkage::External || is_generic(item));
    let is_the_librarys = |name: &Name| name.owner.is_none() && library::header_of(&name.word).is_some();
    let facts = [
        (in_a_header && is_defined_once, CFact::DefinedInEachIncluder),
        (
            in_a_header && linkage == Linkage::Static && has_state && item.kind != Kind::Prototype,
            CFact::StateInEachIncluder,
        ),
        (in_a_header && item.kind == Kind::Type && !has_a_guard(), CFact::Unguarded),
        (item.kind == Kind::Method && is_hidden && is_apart_from_its_class(), CFact::HiddenDefinition),
        // In C such a function has no code of its own to link to.
        (involves_c && item.kind == Kind::Function && linkage == Linkage::Inline, CFact::InlineOnly),
        (is_linkable(item) && item.binds.first().is_some_and(is_the_librarys), CFact::LibraryName),
    ];
    facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.into()).collect()
}

/// What the changed files have, for any item to need.
#[derive(Default)]
pub struct Needs {
    switches: OnceCell<Vec<String>>,
}

impl Needs {
    pub fn of(&self, lookup: &Lookup, item: &ItemRef) -> Meaning {
        if !item.role.is_code() {
            return Meaning::new();
        }
        let place = Place::of(item);
        let tested = tested_words(&item.conditions).map(|word| Reference {
            path: vec![word.to_owned()],
            mention: Mention::Tested,
            ..Reference::default()
        });
        let mut meaning: Meaning = tested.flat_map(|word| resolve(lookup, &place, &word)).collect();
        meaning.retain(|binding| {
            !matches!(binding.target, Resolution::Builtin(_)) && binding.item() != Some(item)
        });
        if item.kind != Kind::Macro && item.parent.is_none() {
            let needs = [self.switches(lookup, item), initialised_first(item)].concat();
            meaning.extend(needs.into_iter().map(|fact| Binding::to(need(fact), &[])));
            meaning.extend(completeness(lookup, item));
        }
        meaning.extend(earlier_members(item));
        meaning.extend(literal_suffixes(lookup, item));
        meaning
    }

    /// The switches that are set before the first system header. A header leaves that to others.
    fn switches(&self, lookup: &Lookup, item: &ItemRef) -> Vec<CFact> {
        let in_changed_sources = || {
            let files =
                lookup.changed().values().flatten().map(|other| &other.file).unique_by(|file| &file.path);
            files
                .filter(|file| !is_header(&file.path))
                .flat_map(|file| lookup.includes.switches_set_in_time(file))
                .unique()
                .collect()
        };
        let inherited = is_header(&item.file.path).then(|| self.switches.get_or_init(in_changed_sources));
        inherited
            .into_iter()
            .flatten()
            .cloned()
            .chain(lookup.includes.switches_set_in_time(&item.file))
            .map(CFact::Switch)
            .collect()
    }
}

/// A member's declaration sees only the types and constants that the class has declared by then.
fn earlier_members(item: &ItemRef) -> Meaning {
    let is_earlier = |used: &&Reference| {
        used.namespace != Namespace::Macro
            && item.file.members_named(item.parent, used.last()).any(|id| {
                id < item.id && item.file.items[id].role == Role::Field && !item.has_word(used.last())
            })
    };
    let used = item.references.iter().filter(|_| item.parent.is_some()).filter(is_earlier);
    used.map(|used| Binding::within_reach(CFact::EarlierMember(used.last().to_owned()), true)).collect()
}

/// `10ms` and `"text"s` find their operators only by way of a `using`.
fn literal_suffixes(lookup: &Lookup, item: &ItemRef) -> Meaning {
    let usings = lookup.usings(&Place::of(item));
    let is_suffixed = |(text, next): (&[u8], &[u8])| match text {
        [b'0'..=b'9', ..] => {
            text.contains(&b'_') || ["s", "h", "min", "i"].iter().any(|end| text.ends_with(end.as_bytes()))
        }
        [.., b'"'] => matches!(next, b"s" | b"sv" | [b'_', ..]),
        _ => false,
    };
    if usings.is_empty() || !texts(item).tuple_windows().any(is_suffixed) {
        return Meaning::new();
    }
    let need = |using: &ImportRef| Binding {
        is_checked_by_a_build: true,
        ..Binding::within_reach(CFact::Using(using.source.clone()), true)
    };
    usings
        .iter()
        .filter(|using| using.name.is_empty() || using.source.contains("operator"))
        .map(need)
        .collect()
}

/// A macro that is defined before a header from outside may configure it. What the repository's own headers
/// make of one is seen in them.
pub fn settings(lookup: &Lookup, file: &Rc<File>) -> Vec<(usize, CFact)> {
    let closure = lookup.includes.closure(file);
    let end = closure.outside.values().map(|how| how.offset).max().unwrap_or(0);
    let is_tested_here = |word: &str| closure.headers.keys().any(|path| lookup.side.spells(path, word));
    let setting = |definition: ItemRef| {
        let (word, start) = (definition.word(), definition.span.start);
        let mut later = closure.outside.iter().filter(|(_, how)| how.offset > start).map(|(name, _)| name);
        let configures = if library::is_a_switch(word) {
            true
        } else if start > end {
            false
        } else if word.starts_with('_') || later.clone().any(|header| library::may_declare(header, word)) {
            true
        } else {
            later.any(|header| !library::is_the_systems(header)) && !is_tested_here(word)
        };
        let text = || {
            let code = texts(&definition).skip(1).map(<[u8]>::escape_ascii).join(" ");
            let first = closure.outside.values().all(|how| how.offset > start);
            let verb = if definition.has_token("#") { "#define " } else { "" };
            let tests = branches(&definition.conditions).map(|test| format!("{test} ")).join("");
            let code = if verb.is_empty() { definition.bytes().escape_ascii().to_string() } else { code };
            format!("{tests}{verb}{code}{}", if first { "" } else { " (after some system header)" })
        };
        configures.then(|| (start, CFact::Setting(text())))
    };
    file.all_items().filter(|item| item.kind == Kind::Macro).filter_map(setting).collect()
}

/// Between files, the order in which C++ initialises variables is not defined.
fn initialised_first(item: &ItemRef) -> Vec<CFact> {
    let is_dynamic = |other: &ItemRef| other.activity >= Activity::Reads && !is_plain_c(&other.file.path);
    if !is_dynamic(item) {
        return Vec::new();
    }
    let matters = |other: &ItemRef| {
        (item.activity == Activity::Computes
            && (other.activity == Activity::Computes || !is_header(&other.file.path)))
            || other.binds.iter().any(|name| names(item, &name.word))
    };
    let earlier = item.predecessors().filter(is_dynamic).filter(matters);
    earlier.map(|other| CFact::Initialiser(other.binds.iter().join(", "))).collect()
}
