//! What a C or C++ item needs of its place, beyond the names that it uses.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::bindings::class_of;
use super::files::is_header;
use super::lexer::is_capitals;
use super::linkage::{
    Linkage, branches, is_c_linkage, is_generic, is_linkable, is_undefinition, linkage_of, tested_words,
    texts, type_tokens,
};
use super::lookup::{Lookup, Place, need};
use super::operands::completeness;
use super::outside::resolve;
use super::unnamed::{Unnamed, values};
use super::{library, system};
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Activity, Binding, Fact, File, Form, ImportRef, ItemRef, Kind, Meaning, Mention, Name, Namespace,
    Reference, Resolution, Role,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::words::words;

/// How many sources include a header, if each does so once and itself, and nothing else does.
fn readers_of(lookup: &Lookup, header: &File) -> Option<usize> {
    let includers = lookup.includes.includers(&header.path);
    let mut paths = includers.iter().map(|(path, _)| path);
    let is_pasted = |path: &TreePath| is_header(path) || !lookup.includes.includers(path).is_empty();
    (paths.clone().all_unique() && !paths.any(is_pasted)).then_some(includers.len())
}

pub fn conditions(lookup: &Lookup, item: &ItemRef, involves_c: bool) -> Vec<Fact> {
    let (in_a_header, linkage) = (is_header(&item.file.path), linkage_of(item));
    let is_function = matches!(item.kind, Kind::Function | Kind::Method);
    let has_state = item.is_variable || (is_function && item.has_token("static"));
    let is_apart_from_its_class = || {
        let class = item.binds.first().and_then(class_of);
        class.is_some_and(|class| {
            item.file.members_named(None, class).all(|id| item.file.items[id].kind != Kind::Type)
        })
    };
    let is_hidden = !in_a_header && (linkage != Linkage::External || is_generic(item));
    let is_the_librarys =
        |name: &Name| name.owner.is_none() && item.module.is_empty() && system::has_name(&name.word);
    let is_only_cpp = ["template", "friend", "operator"].iter().any(|word| item.has_token(word));
    let facts = [
        (
            in_a_header
                && linkage == Linkage::Static
                && has_state
                && item.kind != Kind::Prototype
                && readers_of(lookup, &item.file) != Some(1),
            CFact::StateInEachIncluder,
        ),
        (item.kind == Kind::Method && is_hidden && is_apart_from_its_class(), CFact::HiddenDefinition),
        // In C such a function has no code of its own to link to.
        (involves_c && item.kind == Kind::Function && linkage == Linkage::Inline, CFact::InlineOnly),
        (is_linkable(item) && item.binds.first().is_some_and(is_the_librarys), CFact::LibraryName),
        (is_only_cpp && item.conditions.iter().any(is_c_linkage), CFact::CLinkage),
    ];
    facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.into()).collect()
}

/// Whether the linker refuses a second definition of it.
pub fn is_defined_once(item: &ItemRef, involves_c: bool) -> bool {
    linkage_of(item) == Linkage::External
        && item.parent.is_none()
        && (matches!(item.kind, Kind::Variable | Kind::Function | Kind::Method)
            || (item.kind == Kind::Constant && involves_c))
        && !is_generic(item)
}

/// What keeps the item from being defined twice.
pub fn uniqueness(lookup: &Lookup, item: &ItemRef, involves_c: bool) -> Meaning {
    let in_a_header = is_header(&item.file.path);
    let has_a_guard = || item.file.imports.iter().any(|import| import.form == Form::Identity);
    let facts = [
        (!(in_a_header && is_defined_once(item, involves_c)), CFact::OneDefinition),
        (
            item.kind == Kind::Type
                && (!in_a_header || has_a_guard() || readers_of(lookup, &item.file).is_some()),
            CFact::Guard,
        ),
    ];
    let need = |(_, fact)| Binding { is_checked_by_a_build: true, ..Binding::within_reach(fact, true) };
    facts.into_iter().filter(|(holds, _)| *holds && item.parent.is_none()).map(need).collect()
}

/// What the changed files have, for any item to need.
#[derive(Default)]
pub struct Needs {
    switches: OnceCell<Vec<String>>,
    unnamed: Unnamed,
    unused: OnceCell<Vec<ItemRef>>,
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
            meaning.extend(self.switches(lookup, item).into_iter().map(|fact| Binding::to(need(fact), &[])));
            meaning.extend(completeness(lookup, item));
            meaning.extend(self.unnamed.needs(lookup, item));
        } else if item.kind != Kind::Macro {
            meaning.extend(values(lookup, item, &lookup.with_its_macros(item)));
        }
        meaning.extend(earlier_members(item));
        meaning.extend(literal_suffixes(lookup, item));
        meaning
    }

    /// A library's macro may expand to a name of its caller's. One that no code spells can have no other use.
    pub fn for_libraries(&self, lookup: &Lookup, item: &ItemRef) -> Meaning {
        let find = || {
            let items = || lookup.changed().values().flatten();
            let files = items().map(|own| &own.file).unique_by(|file| &file.path);
            let counts = files.flat_map(|file| words(&file.source)).counts();
            let definitions = items().map(|own| own.word()).counts();
            let is_unused = |own: &&ItemRef| {
                (own.kind == Kind::Macro
                    || (linkage_of(own) == Linkage::Static && own.activity < Activity::Registers))
                    && !is_undefinition(own)
                    && !library::asks_for_definitions(own.word())
                    && counts.get(own.word().as_bytes()) == definitions.get(own.word())
            };
            items().filter(is_unused).cloned().collect()
        };
        let closure = lookup.includes.closure(&item.file);
        let is_in_view = |own: &&ItemRef| {
            lookup.includes.position(&item.file, own).is_some_and(|position| position < vec![item.span.start])
        };
        let need = |own: &ItemRef| {
            let is_needed = !is_header(&own.file.path)
                && closure.outside.keys().any(|header| !library::is_the_systems(header))
                && !closure.headers.keys().any(|path| lookup.side.spells(path, own.word()));
            let need = Binding::within_reach(CFact::ForALibrary(own.word().to_owned()), is_needed);
            Binding { is_checked_by_a_build: true, ..need }
        };
        self.unused.get_or_init(find).iter().filter(is_in_view).map(need).collect()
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

pub struct Setting {
    /// The offset from which it holds.
    pub start: usize,
    pub fact: CFact,
    /// As opposed to the system's headers, which all code may depend on.
    pub is_for_a_library: bool,
}

/// A macro that is defined before a header from outside may configure it. What the repository's own headers
/// make of one is seen in them.
pub fn settings(lookup: &Lookup, file: &Rc<File>) -> Vec<Setting> {
    let closure = lookup.includes.closure(file);
    let libraries =
        closure.outside.iter().filter(|(header, _)| !library::is_the_systems(header)).collect_vec();
    let is_used = |definition: &ItemRef| {
        let word = definition.word();
        let tests = |item: &ItemRef| tested_words(&item.conditions).any(|own| own == word);
        file.all_items().any(|item| !item.has_word(word) && (item.mentions(word) || tests(&item)))
            || closure.headers.keys().any(|path| lookup.side.spells(path, word))
            || lookup.includes.includers(&file.path).iter().any(|(path, _)| lookup.side.spells(path, word))
    };
    // A library's macro may expand to it, wherever it is defined.
    let overrides = |word: &str| {
        !libraries.is_empty()
            && (word.split('_').any(|part| matches!(part, "LOG" | "TRACE"))
                || file.items_named(word).any(|id| is_undefinition(&file.item(id))))
    };
    let setting = |definition: ItemRef| {
        let (word, is_own) = (definition.word(), definition.file.path == file.path);
        let position = lookup.includes.position(file, &definition)?;
        let mut later = libraries.iter().filter(|(_, how)| *how.route > *position).peekable();
        let has_later = later.peek().is_some();
        let configures = later
            .any(|(header, _)| library::may_declare(header.split('/').next().unwrap_or(header), word))
            || (is_own
                && (library::is_a_switch(word)
                    || (word.starts_with('_')
                        && closure.outside.values().any(|how| *how.route > *position))
                    || ((has_later || overrides(word)) && !is_used(&definition))));
        let text = || {
            let tests = branches(&definition.conditions).map(|test| format!("{test} ")).join("");
            let is_first = closure.outside.values().all(|how| *how.route > *position);
            let directive = match is_undefinition(&definition) {
                true => format!("#undef {word}"),
                false => {
                    format!("#define {}", texts(&definition).skip(1).map(<[u8]>::escape_ascii).join(" "))
                }
            };
            format!(
                "{tests}{directive}{}",
                if is_first || !is_own { "" } else { " (after some system header)" }
            )
        };
        let start = *position.first()?;
        (configures && !library::asks_for_definitions(word)).then(|| Setting {
            start,
            fact: CFact::Setting(text()),
            is_for_a_library: !library::is_a_switch(word) && !word.starts_with('_'),
        })
    };
    let files = if libraries.is_empty() { vec![Rc::clone(file)] } else { lookup.includes.files(file) };
    files
        .iter()
        .flat_map(File::all_items)
        .filter(|item| item.kind == Kind::Macro)
        .filter_map(setting)
        .collect()
}

/// Whether the item's head has one of these attributes, itself or by way of a macro.
fn has_attribute(lookup: &Lookup, item: &ItemRef, attributes: &[&str]) -> bool {
    let mut pending = type_tokens(item)
        .filter(|word| word.starts_with('_') || is_capitals(word))
        .map(str::to_owned)
        .collect_vec();
    let says = |item: &ItemRef, word: &str| {
        item.mentions("__attribute__") && attributes.contains(&word.trim_matches('_'))
    };
    let mut seen = FxHashSet::default();
    while let Some(word) = pending.pop() {
        for (definition, _) in lookup.visible(&Place::of(item), &Name::new(word, Namespace::Macro)) {
            let words = || definition.references.iter().map(Reference::last);
            if words().any(|word| says(&definition, word)) {
                return true;
            }
            pending.extend(words().map(str::to_owned).filter(|word| seen.insert(word.clone())));
        }
    }
    type_tokens(item).any(|word| says(item, word))
}

/// The linker lines up constructors, and the variables of a named section, in the order in which it meets them.
pub fn line_up(lookup: &Lookup, item: &ItemRef) -> Option<CFact> {
    let is_lined_up = |item: &ItemRef| {
        let attributes: &[&str] = match item.kind {
            // What says so itself is a step of start-up.
            Kind::Function if item.activity != Activity::Runs => &["constructor", "destructor"],
            Kind::Variable | Kind::Constant => &["section"],
            _ => return false,
        };
        let mut declared = item.binds.iter().flat_map(|name| lookup.visible(&Place::of(item), name));
        declared.any(|(own, _)| has_attribute(lookup, &own, attributes))
    };
    is_lined_up(item).then(|| CFact::LinedUp {
        file: paths::name(&item.file.path).to_owned(),
        place: 1 + item.file.all_items().take_while(|other| other.id < item.id).filter(is_lined_up).count(),
    })
}
