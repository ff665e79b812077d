//! What may supply a name that nothing in view declares.

use std::collections::BTreeSet;

use super::files::{is_header, is_plain_c};
use super::library;
use super::linkage::is_tagged_pointer;
use super::lookup::{Lookup, Place, need};
use super::macros::known;
use crate::prover::limits;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Binding, Handling, ImportRef, Kind, Meaning, Mention, Name, Namespace, Reference, Resolution,
};
use crate::prover::paths::{self, TreePath};

pub fn resolve(lookup: &Lookup, place: &Place, reference: &Reference) -> Meaning {
    let mut meaning = known(lookup, place, reference);
    if !meaning.is_empty() || reference.namespace == Namespace::Macro {
        meaning.extend(outside_overloads(lookup, place, reference));
        return meaning;
    }
    let is_a_member = reference.path.len() == 1 && lookup.is_a_member(place, reference.last());
    let assumed = if is_a_member { Meaning::new() } else { from_includers(lookup, place, reference) };
    if !assumed.is_empty() {
        return assumed;
    }
    let header = missing_header(lookup, place, reference).filter(|_| !is_a_member);
    let assumption = header.map(|header| CFact::IncludedElsewhere(header).into());
    let built_in = Binding { assumption, ..Binding::to(Resolution::Builtin(reference.path.join("::")), &[]) };
    let is_bare = reference.path.len() == 1 && !reference.may_be_local && !is_a_member;
    let mut globs = if is_bare { usings(lookup, place, reference.last()) } else { BTreeSet::new() };
    globs.extend(opaque_headers(lookup, place, reference));
    let hidden = globs.into_iter().map(|glob| Binding::to(Resolution::hidden(glob, reference.last()), &[]));
    [built_in].into_iter().chain(hidden).chain(outside_overloads(lookup, place, reference)).collect()
}

/// What else a call may pick, without which it would silently pick another function.
fn outside_overloads(lookup: &Lookup, place: &Place, reference: &Reference) -> Meaning {
    let (word, closure) = (reference.last(), lookup.includes.closure(place.file));
    if reference.handling != Handling::Called || is_plain_c(&place.file.path) {
        return Meaning::new();
    }
    let brings_it = |using: &&ImportRef| {
        reference.path.len() == 1
            && using.source.contains("std")
            && (using.name == word || (using.name.is_empty() && library::is_a_standard_function(word)))
    };
    let usings = lookup.usings(place);
    let has_floats =
        word == "abs" && ["cmath", "math.h"].iter().any(|header| closure.outside.contains_key(*header));
    let sources =
        usings.iter().filter(brings_it).map(|_| "std").take(1).chain(has_floats.then_some("<cmath>"));
    sources.flat_map(|source| need(CFact::OverloadedBy(source.to_owned())).with(&[])).collect()
}

/// What a name means just before the header at `path`, if that is the same in every file that includes it.
fn lent(
    lookup: &Lookup,
    path: &TreePath,
    reference: &Reference,
    seen: &mut BTreeSet<TreePath>,
) -> Option<Meaning> {
    let mut agreed = Meaning::new();
    for (includer, limit) in lookup.includes.includers(path) {
        let file = lookup.side.file(&includer).ok()?;
        let mut meaning =
            known(lookup, &Place { file: &file, limit: limit.checked_sub(1)?, user: None }, reference);
        if meaning.is_empty() && is_header(&includer) {
            if !seen.insert(includer.clone()) {
                continue;
            }
            meaning =
                lent(lookup, &includer, reference, seen).filter(|_| seen.len() < limits::IMPORT_HOPS)?;
        }
        let targets =
            |meaning: &Meaning| meaning.iter().map(|binding| binding.target.clone()).collect::<Vec<_>>();
        if meaning.is_empty() || (!agreed.is_empty() && targets(&agreed) != targets(&meaning)) {
            return None;
        }
        agreed = meaning;
    }
    Some(agreed)
}

/// A header need not stand alone.
fn from_includers(lookup: &Lookup, place: &Place, reference: &Reference) -> Meaning {
    let word = reference.last();
    if !is_header(&place.file.path)
        || reference.first() == "std"
        || reference.may_be_local
        || library::is_standard_name(word)
    {
        return Meaning::new();
    }
    let (name, as_a_macro) = (Name::any(word), Name::new(word, Namespace::Macro));
    // What an untouched header tests may differ from one includer to the next, and is compared for each.
    let is_in_question = (lookup.is_changed(&place.file.path) || reference.mention != Mention::Tested)
        && [&name, &as_a_macro].iter().any(|name| lookup.changed().contains_key(name));
    let lent = is_in_question.then(|| lent(lookup, &place.file.path, reference, &mut BTreeSet::new()));
    if let Some(meaning) = lent.flatten().filter(|meaning| !meaning.is_empty()) {
        return meaning;
    }
    let declares_it =
        place.user.is_some_and(|user| user.kind == Kind::Member && is_tagged_pointer(user, word));
    let assumed = lookup.includes.in_any_header(&name).into_iter().filter(|item| {
        item.file.path != place.file.path
            && lookup.is_in_reach(place, item)
            && matches!(item.kind, Kind::Type | Kind::Alias | Kind::Constant)
    });
    let assumption = (!declares_it).then(|| CFact::DeclaredByIncluders.into());
    assumed
        .map(|item| Binding {
            assumption: assumption.clone(),
            ..Binding::to(Resolution::Definition(item), &[])
        })
        .collect()
}

/// The outside header that probably declares it, unless that is included.
fn missing_header(lookup: &Lookup, place: &Place, reference: &Reference) -> Option<String> {
    let (closure, first, word) = (lookup.includes.closure(place.file), reference.first(), reference.last());
    let has = |header: &str| closure.outside.get(header).is_some_and(|how| how.offset <= place.limit);
    match library::header_of(word) {
        Some("stdint") if has("inttypes.h") || !is_plain_c(&place.file.path) => None,
        Some(header) => {
            (!has(&format!("{header}.h")) && !has(&format!("c{header}"))).then(|| format!("{header}.h"))
        }
        None if first == "std" => {
            let mut headers = library::cpp_headers_of(word).peekable();
            let usual = headers.peek().copied().unwrap_or(word);
            (!has(word) && !headers.any(has)).then(|| usual.to_owned())
        }
        None => {
            let is_declared =
                closure.outside.keys().any(|header| library::may_declare(header, first) && has(header));
            (!is_declared && !reference.may_be_local)
                .then(|| first.split('_').next().unwrap_or_default().to_owned())
        }
    }
}

/// The `using`s that may supply a bare word.
fn usings(lookup: &Lookup, place: &Place, word: &str) -> BTreeSet<String> {
    const STANDARD: &str = "using namespace std";
    // The standard library's names are in lower case, and its integer types are also global.
    let may_be_standard = !word.contains(char::is_uppercase)
        && !word.ends_with("_t")
        && !word.ends_with("_cast")
        && !matches!(word, "assert" | "true" | "false" | "this" | "nullptr" | "new" | "delete");
    let may_supply = |using: &ImportRef| match using.source.as_str() {
        _ if matches!(word, "NULL" | "std" | "boost") => false,
        STANDARD => may_be_standard,
        _ => using.name.is_empty() || using.name == word,
    };
    let mut usings = lookup.usings(place);
    usings.retain(may_supply);
    // Another namespace with one of these would make it ambiguous.
    if library::is_a_standard_type(word) && usings.iter().any(|using| using.source == STANDARD) {
        usings.retain(|using| !using.name.is_empty() || using.source == STANDARD);
    }
    usings.iter().map(|using| using.source.clone()).collect()
}

/// A header that the build generates, or that cannot be read, may define any macro.
fn opaque_headers(lookup: &Lookup, place: &Place, reference: &Reference) -> Vec<String> {
    let word = reference.last();
    if !word.starts_with(|first: char| first.is_uppercase() || first == '_') {
        return Vec::new();
    }
    let closure = lookup.includes.closure(place.file);
    let may_set_it = |header: &str| {
        let is_elsewhere = library::header_of(word).is_some_and(|own| paths::stem(header) != own);
        header.contains("config")
            || (library::may_be_the_systems(word) && header.ends_with(".h") && !is_elsewhere)
    };
    let opaque = closure.outside.iter().filter(|(header, how)| {
        how.offset <= place.limit
            && (closure.unread.contains(*header)
                || (reference.mention == Mention::Tested && may_set_it(header)))
    });
    opaque.map(|(header, _)| header.clone()).collect()
}
