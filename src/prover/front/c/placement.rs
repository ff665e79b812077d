//! What a C or C++ item needs of its place, beyond the names that it uses.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::bindings::class_of;
use super::files::{is_header, is_plain_c};
use super::library;
use super::linkage::{Linkage, is_generic, is_linkable, linkage_of, names, tested_words};
use super::lookup::{Lookup, Place, need};
use super::outside::resolve;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Activity, Binding, Fact, Form, ItemRef, Kind, Meaning, Mention, Name, Namespace, Reference, Resolution,
};
use crate::prover::paths;

pub fn conditions(item: &ItemRef, involves_c: bool) -> Vec<Fact> {
    let (in_a_header, linkage) = (is_header(&item.file.path), linkage_of(item));
    let is_function = matches!(item.kind, Kind::Function | Kind::Method);
    let has_state = item.is_variable || (is_function && item.has_token("static"));
    let is_defined_once = linkage == Linkage::External
        && item.parent.is_none()
        && (item.kind == Kind::Variable || is_function)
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
    operators: OnceCell<Vec<(Name, Vec<ItemRef>)>>,
}

impl Needs {
    pub fn of(&self, lookup: &Lookup, item: &ItemRef) -> Meaning {
        if !item.role.is_code() {
            return Meaning::new();
        }
        let place = Place::of(item);
        let tested = tested_words(item).map(|word| Reference {
            path: vec![word.to_owned()],
            mention: Mention::Tested,
            ..Reference::default()
        });
        let mut meaning: Meaning = tested.flat_map(|word| resolve(lookup, &place, &word)).collect();
        meaning.retain(|binding| {
            !matches!(binding.target, Resolution::Builtin(_)) && binding.item() != Some(item)
        });
        if item.kind != Kind::Macro && item.parent.is_none() {
            let needs =
                [self.switches(lookup, item), self.operators(lookup, item), initialised_first(item)].concat();
            meaning.extend(settings(lookup, item));
            meaning.extend(needs.into_iter().map(|fact| Binding::to(need(fact), &[])));
        }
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

    /// The changed operators that it may use: it has the symbol, and names a type of the operands.
    fn operators(&self, lookup: &Lookup, item: &ItemRef) -> Vec<CFact> {
        let operators = self.operators.get_or_init(|| {
            let free = lookup
                .changed()
                .iter()
                .filter(|(name, _)| name.owner.is_none() && name.word.starts_with("operator"));
            free.map(|(name, items)| (name.clone(), items.clone())).collect()
        });
        let mut needs = Vec::new();
        for (name, items) in
            operators.iter().filter(|(name, _)| item.has_token(name.word.trim_start_matches("operator")))
        {
            let visible = lookup.visible(&Place::of(item), name);
            let is_seen =
                |operator: &&ItemRef| visible.iter().any(|(other, _)| other.signature == operator.signature);
            let fits = |operator: &&ItemRef| {
                operator.signature.split(' ').any(|word| word != "std" && names(item, word))
            };
            let signatures = items
                .iter()
                .filter(is_seen)
                .filter(fits)
                .map(|operator| operator.signature.trim_matches([':', '\t']));
            needs.extend(signatures.map(|signature| CFact::Operator(signature.to_owned())));
        }
        needs
    }
}

/// A macro that comes before an include may configure it. Each goes with the includes that come
/// too early to see it.
fn settings(lookup: &Lookup, item: &ItemRef) -> Meaning {
    let includes = || item.file.imports.iter().filter(|import| import.form == Form::Include);
    let end = includes().next_back().map_or(0, |include| include.span.start).min(item.span.start);
    let early = item
        .file
        .all_items()
        .take_while(|other| other.span.start < end)
        .filter(|other| other.kind == Kind::Macro);
    let setting = |setting: ItemRef| {
        let missed = includes().filter(|include| include.span.start < setting.span.start);
        let affected = missed.filter(|include| {
            let header = lookup.includes.find(&item.file.path, &include.source);
            header.path().is_none_or(|path| lookup.side.spells(path, setting.word()))
        });
        let names: BTreeSet<String> = affected
            .map(|include| paths::name(include.source.trim_matches(['"', '<', '>'])).to_owned())
            .collect();
        Binding::to(Resolution::Definition(setting), &Vec::from_iter(names))
    };
    let debugging = Name::new("NDEBUG", Namespace::Macro);
    let late = lookup
        .changed()
        .get(&debugging)
        .into_iter()
        .flat_map(|_| lookup.visible(&Place::of(item), &debugging));
    early
        .map(setting)
        .chain(late.map(|(switch, _)| Binding::to(Resolution::Definition(switch), &[])))
        .collect()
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
