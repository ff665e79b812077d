//! The names of types that a Go program can see while it runs.

use std::cell::OnceCell;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::acquaintance::Acquaintance;
use super::flow::spelled_members;
use super::names::Names;
use super::shapes::{self, Shape};
use crate::prover::model::facts::GoFact;
use crate::prover::model::{File, ItemRef, Kind, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::{is_test, vendoring};

#[derive(Default)]
pub struct Reflection {
    uses_xml: OnceCell<bool>,
    spelled: OnceCell<Acquaintance>,
}

/// Whether a function of this name makes an error or a line of a log.
pub fn is_a_complaint(name: &[u8]) -> bool {
    let name = name.to_ascii_lowercase();
    ["err", "panic", "fatal", "log", "warn", "debug", "info"].iter().any(|part| name.contains_str(part))
}

/// Whether it puts the name of a type into a value. A complaint is no value.
fn spells_a_type(item: &ItemRef) -> bool {
    let texts = item
        .tokens
        .iter()
        .filter(|token| token.start < token.end && !matches!(token.kind, TokenKind::Prose(_)));
    // What a helper of tests prints is its complaint.
    let is_a_report = |callee: &[u8]| callee == b"fmt.Printf" && item.mentions("testing");
    // For each open bracket, what stands before it.
    let (mut callees, mut previous, mut formats) = (Vec::<&[u8]>::new(), &b""[..], false);
    for token in texts {
        let text = item.file.text(token.span());
        match (token.kind, text) {
            (TokenKind::Leaf, b"(") => callees.push(previous),
            (TokenKind::Leaf, b")") => drop(callees.pop()),
            (TokenKind::Text, _) if text.contains_str("%T") || text.contains_str("%#v") => {
                formats |= match callees.as_slice() {
                    [.., outer, callee] if callee.ends_with(b"Sprintf") => !is_a_complaint(outer),
                    [.., callee] => !is_a_complaint(callee) && !is_a_report(callee),
                    [] => true,
                }
            }
            _ => {}
        }
        previous = text;
    }
    let uses = |package: &str, start: &str| {
        item.references.iter().any(|used| used.first() == package && used.last().starts_with(start))
    };
    let asks_for_a_name =
        || spelled_members(item).any(|word| matches!(word.as_str(), "Name" | "String" | "PkgPath"));
    formats
        || uses("gob", "Register")
        || ((uses("reflect", "TypeOf") || uses("reflect", "TypeFor")) && asks_for_a_name())
}

fn may_spell_types(names: &Names, path: &str) -> bool {
    let has_a_sign =
        |text: &[u8]| ["%T", "%#v", "gob.", "reflect."].iter().any(|sign| text.contains_str(sign));
    names.packages.side.bytes(path).is_some_and(|text| has_a_sign(&text))
}

fn own_files<'a>(names: &Names<'a>) -> impl Iterator<Item = &'a TreePath> + use<'a> {
    let files = names.packages.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
    files.filter(|path| path.ends_with(".go") && vendoring(paths::folder(path)).is_none())
}

/// The types that any code which ships may spell. A test can tell such a name only by spelling it too.
fn types_that_are_spelled(names: &Names) -> Acquaintance {
    let mut found = Acquaintance::default();
    for path in own_files(names).filter(|path| !is_test(path) && may_spell_types(names, path)) {
        let Ok(file) = names.packages.side.file(path) else { return Acquaintance::with_all() };
        file.all_items().filter(spells_a_type).for_each(|item| found.add(names, &item));
    }
    found
}

/// Whether code of the package spells the type of a value that it may take out of some store.
fn package_spells_types(names: &Names, path: &str) -> bool {
    let (folder, side) = (names.packages.folder(paths::folder(path)), names.packages.side);
    let may_do_so = |path: &&TreePath| !is_test(path) && may_spell_types(names, path);
    let mut files = folder.files.iter().filter(may_do_so).filter_map(|path| side.file(path).ok());
    let is_open =
        |item: &ItemRef| names.flowing_into(item).is_none_or(|sources| sources.iter().any(takes_any_value));
    let has_one = |file: Rc<File>| file.all_items().any(|item| spells_a_type(&item) && is_open(&item));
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
            if spells_a_type(&taker) || (is_a_store && package_spells_types(names, &taker.file.path)) {
                return true;
            }
            pending.push(taker);
        }
    }
    false
}

fn declares_a_local_type(item: &ItemRef) -> bool {
    item.bytes().lines().skip(1).any(|line| line.trim_ascii_start().starts_with(b"type "))
}

impl Reflection {
    /// `used` is what the item names.
    pub fn needs(&self, names: &Names, item: &ItemRef, used: &[ItemRef]) -> Vec<GoFact> {
        let packages = &names.packages;
        let is_an_element = matches!(shapes::of(item), Shape::Struct)
            && !item.has_token("XMLName")
            && *self.uses_xml.get_or_init(|| uses_xml(names));
        let mut facts = Vec::from_iter(is_an_element.then(|| GoFact::Element(item.word().to_owned())));
        let known_as = |other: &ItemRef| {
            let folder = packages.folder(paths::folder(&other.file.path));
            GoFact::KnownAs(format!("{}.{}", folder.package_of(&other.file.path), other.word()))
        };
        let is_near = [item].into_iter().chain(used).any(spells_a_type);
        if is_near || hands_a_value_on(names, item) {
            // No value has an interface for its own type.
            let is_seen = |other: &&ItemRef| {
                other.kind == Kind::Type && (is_near || !matches!(shapes::of(other), Shape::Interface))
            };
            let reached = names.flowing_into(item).unwrap_or_else(|| used.to_vec());
            facts.extend(reached.iter().filter(is_seen).map(known_as));
        }
        let has_values = match item.kind {
            Kind::Type => !matches!(shapes::of(item), Shape::Interface),
            kind => kind != Kind::TypeAlias && declares_a_local_type(item),
        };
        if has_values
            && packages.changed.contains(&item.file.path)
            && self.spelled.get_or_init(|| types_that_are_spelled(names)).includes(names, item)
        {
            facts.push(known_as(item));
        }
        facts
    }
}

/// A value can get to the encoder from anywhere.
fn uses_xml(names: &Names) -> bool {
    let side = names.packages.side;
    own_files(names)
        .filter_map(|path| side.summary(path))
        .any(|file| file.loads.iter().any(|load| load.source == "encoding/xml"))
}
