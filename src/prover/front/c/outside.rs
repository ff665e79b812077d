//! What may supply a name that nothing in view declares.

use std::collections::BTreeSet;

use super::files::{is_header, is_plain_c};
use super::library;
use super::lookup::{Lookup, Place};
use super::macros::known;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Binding, ImportRef, Kind, Meaning, Mention, Name, Namespace, Reference, Resolution,
};

pub fn resolve(lookup: &Lookup, place: &Place, reference: &Reference) -> Meaning {
    let meaning = known(lookup, place, reference);
    if !meaning.is_empty() || reference.namespace == Namespace::Macro {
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
    [built_in].into_iter().chain(hidden).collect()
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
    let assumed = lookup.includes.in_any_header(&Name::any(word)).into_iter().filter(|item| {
        item.file.path != place.file.path
            && lookup.is_in_reach(place, item)
            && matches!(item.kind, Kind::Type | Kind::Alias | Kind::Constant)
    });
    let assumption = Some(CFact::DeclaredByIncluders.into());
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
        None if first == "std" => (!has(word)).then(|| word.to_owned()),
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
        header.contains("config") || (library::may_be_the_systems(word) && header.ends_with(".h"))
    };
    let opaque = closure.outside.iter().filter(|(header, how)| {
        how.offset <= place.limit
            && (closure.unread.contains(*header)
                || (reference.mention == Mention::Tested && may_set_it(header)))
    });
    opaque.map(|(header, _)| header.clone()).collect()
}
