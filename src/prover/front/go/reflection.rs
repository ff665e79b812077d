//! The names of types and functions that a Go program can see while it runs.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::acquaintance::Acquaintance;
use super::flow::spelled_members;
use super::names::Names;
use super::shapes::{self, Shape};
use super::type_formats::{formats_a_type, has_a_type_verb, own_files};
use crate::prover::model::facts::GoFact;
use crate::prover::model::{File, Handling, ItemRef, Kind, Span};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::is_test;
use crate::prover::words::{is_among, is_word_byte, word_spans};
use crate::text;

/// How much of a name some code sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Word,
    Package,
    ImportPath,
}

#[derive(Default)]
pub struct Reflection {
    uses_xml: OnceCell<bool>,
    namer_of_functions: OnceCell<Option<TreePath>>,
    spellers: [OnceCell<Vec<(String, Acquaintance)>>; 3],
}

/// Whether it may ask a `reflect.Type` for its name. A method or a field has one too, which is not called.
fn asks_for_a_name(item: &ItemRef, detail: Detail) -> bool {
    let spelled = spelled_members(item).collect_vec();
    let is_spelled = |words: &str| spelled.iter().any(|word| is_among(words, word));
    let may_be_called =
        || item.bytes().contains_str(".Name(") || item.blind_calls.iter().any(|call| call.method.is_none());
    is_spelled("PkgPath String")
        || (detail == Detail::Word && is_spelled("Name") && (!is_spelled("Field Method") || may_be_called()))
}

/// Whether it puts the name of a type into a value.
fn spells_a_type(names: &Names, item: &ItemRef) -> bool {
    spells_in(names, item, Detail::Word)
}

fn spells_in(names: &Names, item: &ItemRef, detail: Detail) -> bool {
    // The text of a value that is no string has its type.
    static OF_A_VALUE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\bValueOf\(.*\)\.String\("));
    if detail == Detail::ImportPath {
        return says!(item.bytes(), r"(?-u)\.PkgPath\(\)|\bgob\.Register\(");
    }
    let uses = |package: &str, start: &str| {
        item.references.iter().any(|used| used.first() == package && used.last().starts_with(start))
    };
    let prints = || ["Append", "Fprint", "Print", "Sprint"].iter().any(|start| uses("fmt", start));
    let is_named =
        || asks_for_a_name(item, detail) || prints() || may_be_named_elsewhere(names, item, detail);
    let makes_a_type = uses("reflect", "TypeOf")
        || uses("reflect", "TypeFor")
        || (uses("reflect", "Value") && item.bytes().contains_str(".Type()"));
    formats_a_type(names, item)
        || uses("gob", "Register")
        || (makes_a_type && is_named())
        || (uses("reflect", "ValueOf") && OF_A_VALUE.is_match(item.bytes()))
}

/// The name of an instance of a generic type has the import path of each argument.
fn is_a_type_argument(names: &Names, item: &ItemRef) -> bool {
    let is_one = |text: &[u8], at: Span| {
        let (line, mut depth) = (text.get(..at.start)?.rsplit_str("\n").next()?, 0_isize);
        let bracket = line.iter().rposition(|byte| {
            depth += isize::from(*byte == b'[') - isize::from(*byte == b']');
            depth > 0
        })?;
        let lead = line.get(..bracket)?;
        let is_a_list = says!(line.get(bracket..)?, r"(?-u)^[\w.*\[\], ]*$");
        Some(is_a_list && lead.last().is_some_and(|byte| is_word_byte(*byte)) && !says!(lead, r"(?-u)\bmap$"))
    };
    let mut texts = own_files(names).filter_map(|path| names.packages.side.bytes(path));
    texts.any(|text| word_spans(&text, item.word()).any(|at| is_one(&text, at) == Some(true)))
}

/// Whether a `reflect.Type` that the item makes may be returned, kept or passed to code that asks for a name.
fn may_be_named_elsewhere(names: &Names, item: &ItemRef, detail: Detail) -> bool {
    static CARRIER: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"(?-u)(?<result>\)\s*\(?[^(){\n]*)?\b(reflect\.Type|fmt\.Stringer)\b")
    });
    let is_a_function = |it: &ItemRef| matches!(it.kind, Kind::Function | Kind::Method);
    let (mut pending, mut seen) = (vec![item.clone()], FxHashSet::from_iter([item.clone()]));
    while let Some(holder) = pending.pop() {
        if is_a_function(&holder) && asks_for_a_name(&holder, detail) {
            return true;
        }
        let used = holder.references.iter().flat_map(|used| names.reference(&holder, used));
        let mut next =
            used.filter_map(|it| it.item().cloned()).filter(|it| CARRIER.is_match(it.bytes())).collect_vec();
        let gives_one = CARRIER
            .captures_iter(holder.bytes())
            .any(|it| !is_a_function(&holder) || it.name("result").is_some());
        let side = names.packages.side;
        for path in
            own_files(names).filter(|path| gives_one && !is_test(path) && side.spells(path, holder.word()))
        {
            let Ok(file) = side.file(path) else { return true };
            next.extend(file.all_items().filter(|other| other.mentions(holder.word())));
        }
        pending.extend(next.into_iter().filter(|it| seen.insert(it.clone())));
    }
    false
}

fn may_spell_types(names: &Names, path: &str) -> bool {
    let has_a_sign = |text: &[u8]| {
        has_a_type_verb(text) || ["gob.", "reflect."].iter().any(|sign| text.contains_str(sign))
    };
    names.packages.side.bytes(path).is_some_and(|text| has_a_sign(&text))
}

/// Each place where code that ships spells a type, with the types that it may meet. A test can tell such a name only
/// by spelling it too.
fn spellers_of_types(names: &Names, detail: Detail) -> Vec<(String, Acquaintance)> {
    let in_a_file = |path: &TreePath| {
        let Ok(file) = names.packages.side.file(path) else {
            return vec![(path.to_string(), Acquaintance::with_all())];
        };
        let spellers = file.all_items().filter(|item| spells_in(names, item, detail));
        spellers
            .map(|item| (format!("{path}:{}", file.line_of(item.span.start)), Acquaintance::of(names, &item)))
            .collect()
    };
    let paths = own_files(names).filter(|path| !is_test(path) && may_spell_types(names, path));
    paths.flat_map(in_a_file).take_while_inclusive(|(_, types)| !types.is_open).collect()
}

/// Whether code of the package spells the type of a value that it may take out of some store.
fn package_spells_types(names: &Names, path: &str) -> bool {
    let (folder, side) = (names.packages.folder(paths::folder(path)), names.packages.side);
    let may_do_so = |path: &&TreePath| !is_test(path) && may_spell_types(names, path);
    let mut files = folder.files.iter().filter(may_do_so).filter_map(|path| side.file(path).ok());
    let is_open =
        |item: &ItemRef| names.flowing_into(item).is_none_or(|sources| sources.iter().any(takes_any_value));
    let has_one = |file: Rc<File>| file.all_items().any(|item| spells_a_type(names, &item) && is_open(&item));
    *folder.spells_types.get_or_init(|| files.any(has_one))
}

/// Whether a declaration can be given a value of any type, to use or to keep.
fn takes_any_value(item: &ItemRef) -> bool {
    let is_a_function = matches!(item.kind, Kind::Function | Kind::Method);
    let head = item.tokens.iter().take(if is_a_function { shapes::last_part(item) } else { usize::MAX });
    let texts = head.filter(|token| token.start < token.end).map(|token| item.file.text(token.span()));
    texts
        .chain([&b""[..]; 2])
        .tuple_windows::<(_, _, _)>()
        .any(|texts| matches!(texts, (b"any", ..) | (b"interface", b"{", b"}")))
}

/// Whether the item's values can get to a package that spells types, through any chain of such declarations.
fn hands_a_value_on(names: &Names, item: &ItemRef) -> bool {
    let (mut pending, mut seen) = (vec![item.clone()], FxHashSet::from_iter([item.clone()]));
    while let Some(holder) = pending.pop() {
        let reached = names.flowing_into(&holder).unwrap_or_default();
        for taker in reached.into_iter().filter(|other| takes_any_value(other) && seen.insert(other.clone()))
        {
            let is_a_store = !matches!(taker.kind, Kind::Function | Kind::Method);
            if spells_a_type(names, &taker) || (is_a_store && package_spells_types(names, &taker.file.path)) {
                return true;
            }
            pending.push(taker);
        }
    }
    false
}

fn declares_a_local_type(item: &ItemRef) -> bool {
    says!(item.bytes(), r"(?-u)[\n{;]\s*type[ (]")
}

impl Reflection {
    /// `used` is what the item names.
    pub fn needs(&self, names: &Names, item: &ItemRef, used: &[ItemRef]) -> Vec<GoFact> {
        let packages = &names.packages;
        let is_an_element = matches!(shapes::of(item), Shape::Struct)
            && !item.has_token("XMLName")
            && *self.uses_xml.get_or_init(|| uses_xml(names));
        let mut facts = Vec::from_iter(is_an_element.then(|| GoFact::Element(item.word().to_owned())));
        let full_name = |other: &ItemRef| {
            let folder = packages.folder(paths::folder(&other.file.path));
            format!("{}.{}", folder.package_of(&other.file.path), other.word())
        };
        let is_near = [item].into_iter().chain(used).any(|near| spells_a_type(names, near));
        if is_near || hands_a_value_on(names, item) {
            // No value has an interface for its own type.
            let is_seen = |other: &&ItemRef| {
                other.kind == Kind::Type && (is_near || !matches!(shapes::of(other), Shape::Interface))
            };
            let reached = names.flowing_into(item).unwrap_or_else(|| used.to_vec());
            facts.extend(reached.iter().filter(is_seen).map(full_name).map(GoFact::KnownAs));
        }
        if (has_code(item) || has_values(item)) && packages.changed.contains(&item.file.path) {
            let folder = paths::join("(module)", paths::folder(&item.file.path));
            let path = format!("{}.{}", folder.trim_end_matches('/'), item.word());
            let word = GoFact::Called(item.word().to_owned());
            facts.extend([word, GoFact::Named(full_name(item)), GoFact::NamedByPath(path)]);
        }
        facts
    }

    fn speller_of(&self, names: &Names, item: &ItemRef, detail: Detail) -> Option<String> {
        let spellers = self.spellers.get(detail as usize)?.get_or_init(|| spellers_of_types(names, detail));
        spellers.iter().find(|(_, types)| types.includes(names, item)).map(|(place, _)| place.clone())
    }

    /// Where code may see that much of the name of a type or a function, however far its values go to get there.
    pub fn reader_of(&self, names: &Names, item: &ItemRef, detail: Detail) -> Option<String> {
        let of_a_type = || {
            let is_an_argument = || detail == Detail::ImportPath && is_a_type_argument(names, item);
            (self.speller_of(names, item, detail))
                .or_else(|| is_an_argument().then(|| self.speller_of(names, item, Detail::Word))?)
        };
        let of_a_function = || {
            let namer = self.namer_of_functions.get_or_init(|| namer_of_functions(names)).as_ref()?;
            (has_a_function_literal(item) || is_a_value(names, item)).then(|| namer.to_string())
        };
        let is_code = detail == Detail::ImportPath && has_code(item);
        has_values(item).then(of_a_type).flatten().or_else(|| is_code.then(of_a_function)?)
    }
}

fn has_a_function_literal(item: &ItemRef) -> bool {
    says!(item.bytes(), r"(?-u)[(,:=]\s*func\(|\breturn func\(")
}

fn has_code(item: &ItemRef) -> bool {
    matches!(item.kind, Kind::Function | Kind::Method) || (item.is_variable && has_a_function_literal(item))
}

fn has_values(item: &ItemRef) -> bool {
    match item.kind {
        Kind::Type => !matches!(shapes::of(item), Shape::Interface),
        kind => kind != Kind::TypeAlias && declares_a_local_type(item),
    }
}

/// A file that ships, and asks the runtime for the name of a function that it holds.
fn namer_of_functions(names: &Names) -> Option<TreePath> {
    let side = names.packages.side;
    own_files(names)
        .find(|path| !is_test(path) && side.spells(path, "FuncForPC") && side.spells(path, "reflect"))
        .cloned()
}

fn is_a_value(names: &Names, function: &ItemRef) -> bool {
    let (side, word) = (names.packages.side, function.word());
    let takes_it =
        |item: ItemRef| item.references.iter().any(|it| it.last() == word && it.handling != Handling::Called);
    // A method may be asked of any value.
    let is_bound = |file: &File| {
        let mut uses =
            word_spans(&file.source, word).map(|at| (file.text(0..at.start), file.text_from(at.end)));
        function.kind == Kind::Method
            && uses.any(|(before, after)| before.ends_with(b".") && !after.starts_with(b"("))
    };
    let mut spellers = own_files(names).filter(|path| side.spells(path, word));
    spellers
        .any(|path| side.file(path).map_or(true, |file| is_bound(&file) || file.all_items().any(takes_it)))
}

/// A value can get to the encoder from anywhere.
fn uses_xml(names: &Names) -> bool {
    let side = names.packages.side;
    own_files(names)
        .filter_map(|path| side.summary(path))
        .any(|file| file.loads.iter().any(|load| load.source == "encoding/xml"))
}
