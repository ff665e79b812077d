//! What a C or C++ item needs of its place, beyond the names that it uses.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use super::library::{self, is_a_switch};
use super::resolver::{CResolver, Place, is_generic, is_linkable, linkage_of, tested_words};
use super::{is_header, is_plain_c};
use crate::prover::model::{
    Activity, Binding, File, Form, ItemRef, Kind as ItemKind, Meaning, Mention, Reference, Resolution,
};
use crate::prover::paths;

fn has_token(item: &ItemRef, text: &str) -> bool {
    item.tokens.iter().any(|token| item.file.text(token.span()) == text.as_bytes())
}

pub fn conditions(item: &ItemRef, involves_c: bool) -> Vec<String> {
    let (in_a_header, linkage) = (is_header(&item.file.path), linkage_of(item));
    let is_function = matches!(item.kind, ItemKind::Function | ItemKind::Method);
    let has_state = item.is_variable || (is_function && has_token(item, "static"));
    let is_defined_once = linkage == "external"
        && item.parent.is_none()
        && (item.kind == ItemKind::Variable || is_function)
        && !is_generic(item);
    let has_a_guard = item.file.imports.iter().any(|import| import.form == Form::Identity);
    let is_apart_from_its_class = || {
        item.binds[0].rsplit("::").nth(1).is_some_and(|class| {
            item.file.members_named(None, class).all(|index| item.file.items[index].kind != ItemKind::Type)
        })
    };
    let is_hidden = !in_a_header && (linkage != "external" || is_generic(item));
    let facts = [
        (in_a_header && is_defined_once, "a definition in a header that is not inline"),
        (
            in_a_header && linkage == "static" && has_state && item.kind != ItemKind::Prototype,
            "a copy of its state in each includer",
        ),
        (in_a_header && !has_a_guard && item.kind == ItemKind::Type, "no include guard"),
        (
            item.kind == ItemKind::Method && is_hidden && is_apart_from_its_class(),
            "a definition that other files cannot see",
        ),
        // In C such a function has no code of its own to link to.
        (involves_c && item.kind == ItemKind::Function && linkage == "inline", "`inline` without `static`"),
        (is_linkable(item) && library::header_of(&item.binds[0]).is_some(), "a name that the C library has"),
    ];
    facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.to_owned()).collect()
}

impl CResolver<'_> {
    pub fn unnamed_needs(&self, item: &ItemRef) -> Meaning {
        let place = Place::of(item);
        let tested = tested_words(item).map(|word| Reference {
            path: vec![word.to_owned()],
            mention: Mention::Tested,
            ..Reference::default()
        });
        let mut meaning: Meaning = tested.flat_map(|word| self.resolve(&place, &word)).collect();
        meaning.retain(|binding| {
            item.role.is_code()
                && !matches!(binding.target, Resolution::Builtin(_))
                && binding.item() != Some(item)
        });
        if item.role.is_code() && item.kind != ItemKind::Macro && item.parent.is_none() {
            let needs = [self.switches(item), self.operators(item), initialised_first(item)].concat();
            meaning.extend(self.settings(item));
            meaning.extend(needs.into_iter().map(|need| Binding::to(Resolution::Builtin(need), &[])));
        }
        meaning
    }

    /// A macro that comes before an include may configure it. Each goes with the includes that come
    /// too early to see it.
    fn settings(&self, item: &ItemRef) -> Meaning {
        let includes = || item.file.all_imports().filter(|import| import.form == Form::Include);
        let end = includes().last().map_or(0, |include| include.span.start).min(item.span.start);
        let early = item
            .file
            .all_items()
            .take_while(|other| other.span.start < end)
            .filter(|other| other.kind == ItemKind::Macro);
        let setting = |setting: ItemRef| {
            let word = setting.word().replace('!', "");
            let missed = includes().filter(|include| include.span.start < setting.span.start);
            let affected = missed.filter(|include| {
                self.includes.find(include).path().is_none_or(|path| self.side.spells(path, &word))
            });
            let names: BTreeSet<String> = affected
                .map(|include| paths::name(include.source.trim_matches(['"', '<', '>'])).to_owned())
                .collect();
            Binding::to(Resolution::Definition(setting), &Vec::from_iter(names))
        };
        let late = self
            .changed()
            .get("NDEBUG!")
            .into_iter()
            .flat_map(|_| self.includes.visible(&item.file, "NDEBUG!", item.span.start));
        early
            .map(setting)
            .chain(late.map(|(switch, _)| Binding::to(Resolution::Definition(switch), &[])))
            .collect()
    }

    /// The switches that are set before the first system header. A header leaves that to others.
    fn switches(&self, item: &ItemRef) -> Vec<String> {
        let set_in = |file: &Rc<File>| self.includes.switches_set_in_time(file, is_a_switch);
        let in_changed_sources = || {
            let files =
                self.changed().values().flatten().map(|other| &other.file).unique_by(|file| &file.path);
            files.filter(|file| !is_header(&file.path)).flat_map(set_in).unique().collect()
        };
        let inherited =
            is_header(&item.file.path).then(|| self.changed_switches.get_or_init(in_changed_sources));
        inherited.into_iter().flatten().cloned().chain(set_in(&item.file)).collect()
    }

    /// The changed operators that it may use: it has the symbol, and names a type of the operands.
    fn operators(&self, item: &ItemRef) -> Vec<String> {
        let names = self.changed_operators.get_or_init(|| {
            self.changed().keys().filter(|name| name.starts_with("operator")).cloned().collect()
        });
        let declared = names
            .iter()
            .filter_map(|name| Some((name, name.strip_prefix("operator")?, self.changed().get(name)?)));
        let mut needs = Vec::new();
        for (name, _, items) in declared.filter(|(_, symbol, _)| has_token(item, symbol)) {
            let visible = self.includes.visible(&item.file, name, item.span.start);
            let is_seen =
                |operator: &&ItemRef| visible.iter().any(|(other, _)| other.signature == operator.signature);
            let fits = |operator: &&ItemRef| {
                operator.signature.split(' ').any(|word| word != "std" && item.mentions(word))
            };
            needs.extend(
                items
                    .iter()
                    .filter(is_seen)
                    .filter(fits)
                    .map(|operator| operator.signature.trim_matches([':', '\t']).to_owned()),
            );
        }
        needs
    }
}

/// Between files, the order in which C++ initialises variables is not defined.
fn initialised_first(item: &ItemRef) -> Vec<String> {
    let is_dynamic = |other: &ItemRef| other.activity >= Activity::Reads && !is_plain_c(&other.file.path);
    let matters = |other: &ItemRef| {
        (item.activity == Activity::Computes
            && (other.activity == Activity::Computes || !is_header(&other.file.path)))
            || other.binds.iter().any(|name| item.mentions(name))
    };
    let earlier = item
        .file
        .all_items()
        .take_while(|other| is_dynamic(item) && other.id < item.id)
        .filter(is_dynamic)
        .filter(matters);
    earlier.map(|other| format!("the initialiser of {}", other.word())).collect()
}
