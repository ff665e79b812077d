//! What may supply a name that nothing in view declares.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::files::{is_header, is_plain_c};
use super::lexer::is_capitals;
use super::linkage::{branches, is_tagged_pointer};
use super::lookup::{Lookup, Place, need};
use super::macros::known;
use super::{library, system};
use crate::prover::limits;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Binding, File, Handling, ImportRef, ItemRef, Kind, Meaning, Mention, Name, Namespace, Reference,
    Resolution,
};
use crate::prover::paths::TreePath;

const STANDARD: &str = "using namespace std";

fn is_around(outer: &ItemRef, inner: &ItemRef) -> bool {
    outer.file.path == inner.file.path && outer.file.outermost(outer.id) == inner.file.outermost(inner.id)
}

pub fn resolve(lookup: &Lookup, place: &Place, reference: &Reference) -> Meaning {
    let mut meaning = known(lookup, place, reference);
    if !meaning.is_empty() || reference.namespace == Namespace::Macro {
        meaning.extend(outside_overloads(lookup, place, reference));
        return meaning;
    }
    let is_a_member = reference.path.len() == 1 && lookup.is_a_member(place, reference.last());
    let mut assumed = Meaning::new();
    if !is_a_member {
        assumed = declared_by_a_field(lookup, place, reference);
        if assumed.is_empty() {
            assumed = from_includers(lookup, place, reference);
        }
    }
    if !assumed.is_empty() {
        return assumed;
    }
    let is_alone = reference.path.len() == 1 && !reference.may_be_local && !is_a_member;
    let word = reference.last();
    if is_alone && (is_plain_c(&place.file.path) || is_header(&place.file.path)) {
        let types = lookup.includes.enclosing(place.file, word, place.limit).into_iter();
        let others = types.filter(|(item, _)| place.user.is_none_or(|user| !is_around(item, user)));
        meaning.extend(others.map(|(item, gate)| place.bind(Resolution::Definition(item), gate)));
        if !meaning.is_empty() {
            return meaning;
        }
    }
    let mut globs = if is_alone { usings(lookup, place, word) } else { BTreeSet::new() };
    let is_standard = library::is_a_standard_type(word)
        && globs.iter().all(|using| using == STANDARD || *using == format!("using std::{word}"))
        && !std::mem::take(&mut globs).is_empty();
    let name = if is_standard { format!("std::{word}") } else { reference.path.join("::") };
    let is_a_type = name.strip_prefix("std::").is_some_and(library::is_a_standard_type);
    let standard = is_a_type.then(|| Binding::to(need(CFact::Standard(name.clone())), &[]));
    let built_in = Binding::to(Resolution::Builtin(name), &[]);
    globs.extend(opaque_headers(lookup, place, reference));
    let hidden = globs.into_iter().map(|glob| Binding::to(Resolution::hidden(glob, reference.last()), &[]));
    [built_in]
        .into_iter()
        .chain(standard)
        .chain(hidden)
        .chain(outside_overloads(lookup, place, reference))
        .collect()
}

/// A field `struct name *field;` declares that tag for all that follows, as a forward declaration does.
fn declared_by_a_field(lookup: &Lookup, place: &Place, reference: &Reference) -> Meaning {
    let word = reference.last();
    let is_tagged = |user: &ItemRef| {
        user.file.text(0..reference.offset).trim_ascii_end().ends_with(b"struct")
            && is_tagged_pointer(user, word)
    };
    let Some(user) = place.user.filter(|user| user.module.is_empty() && is_tagged(user)) else {
        return Meaning::new();
    };
    let mut types = lookup.includes.in_any_header(&Name::any(word));
    types.retain(|found| found.kind == Kind::Type && found.module.is_empty());
    let declares_it = |field: ItemRef| {
        field.kind == Kind::Member
            && field.module.is_empty()
            && is_tagged_pointer(&field, word)
            && !field.has_token("(")
            && branches(&field.conditions).all(|test| branches(&user.conditions).any(|own| own == test))
            && lookup.includes.position(place.file, &field) <= Some(vec![place.limit])
    };
    let closure = lookup.includes.closure(place.file);
    let is_certain = |file: &&Rc<File>| closure.headers.get(&file.path).is_none_or(|how| how.gate.is_none());
    let is_declared = || {
        lookup.includes.files(place.file).iter().filter(is_certain).flat_map(File::all_items).any(declares_it)
    };
    if types.is_empty() || !is_declared() {
        return Meaning::new();
    }
    types.into_iter().flat_map(|found| Resolution::Definition(found).with(&[])).collect()
}

/// What else a call may pick, without which it would silently pick another function.
fn outside_overloads(lookup: &Lookup, place: &Place, reference: &Reference) -> Meaning {
    let (word, closure) = (reference.last(), lookup.includes.closure(place.file));
    let is_cpp = !is_plain_c(&place.file.path);
    if reference.namespace == Namespace::Macro && !word.contains(char::is_lowercase) && system::has_name(word)
    {
        // A local or a member of such a name is replaced like any other word.
        let is_replaced = closure.outside.keys().any(|header| system::declares(header, word));
        return Vec::from_iter(is_replaced.then(|| Binding::within_reach(CFact::SystemMacro, true)));
    } else if reference.handling != Handling::Called {
        return Meaning::new();
    }
    let brings_it = |using: &&ImportRef| {
        reference.path.len() == 1
            && using.source.contains("std")
            && !library::is_a_standard_type(word)
            && (using.name == word || (using.name.is_empty() && library::is_a_standard_function(word)))
    };
    let usings = lookup.usings(place);
    let rivals: &[&str] = match word {
        "basename" => &["libgen.h"],
        _ if !is_cpp && system::declares("math.h", word) && !is_capitals(word) => &["tgmath.h"],
        _ if !is_cpp => &[],
        "abs" => &["cmath", "math.h", "stdlib.h"],
        // Only this form of the header makes the overloads for `float` global.
        _ if reference.first() != "std" && system::declares("math.h", word) && !is_capitals(word) => {
            &["math.h"]
        }
        _ => &[],
    };
    let headers = rivals.iter().copied().filter(|header| closure.outside.contains_key(*header));
    let sources = usings.iter().filter(brings_it).map(|_| "std").take(1).chain(headers);
    sources.flat_map(|source| need(CFact::OverloadedBy(source.to_owned())).with(&[])).collect()
}

/// What a name means just before the header at `path`, if that is the same in every file that includes it.
fn lent(
    lookup: &Lookup,
    path: &TreePath,
    (user, reference): (Option<&ItemRef>, &Reference),
    seen: &mut BTreeSet<TreePath>,
) -> Option<Meaning> {
    let mut agreed = Meaning::new();
    for (includer, limit) in lookup.includes.includers(path) {
        let file = lookup.side.file(&includer).ok()?;
        let mut meaning =
            known(lookup, &Place { file: &file, limit: limit.checked_sub(1)?, user }, reference);
        if meaning.is_empty() && is_header(&includer) {
            if !seen.insert(includer.clone()) {
                continue;
            }
            meaning = lent(lookup, &includer, (user, reference), seen)
                .filter(|_| seen.len() < limits::IMPORT_HOPS)?;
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
    let is_changed = [&name, &as_a_macro].iter().any(|name| lookup.changed().contains_key(name));
    // What an untouched header tests may differ from one includer to the next, and is compared for each.
    let is_in_question = match reference.mention {
        Mention::Tested => is_changed && lookup.is_changed(&place.file.path),
        _ => is_changed || lookup.is_changed(&place.file.path),
    };
    let lent =
        is_in_question.then(|| lent(lookup, &place.file.path, (place.user, reference), &mut BTreeSet::new()));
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

/// The `using`s that may supply a bare word.
fn usings(lookup: &Lookup, place: &Place, word: &str) -> BTreeSet<String> {
    let may_supply = |using: &ImportRef| match using.source.as_str() {
        _ if matches!(word, "NULL" | "std" | "boost") || library::is_the_languages(word, false) => false,
        STANDARD => library::may_be_in_std(word),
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
    // What the system's own headers are known to define is compared for each source file.
    let may_set_it = |header: &str| match header {
        _ if header.contains("config") => true,
        _ if system::has_name(word) => false,
        _ if library::may_be_the_systems(word) => true,
        _ => {
            !library::is_the_systems(header)
                && !library::is_a_build_option(word)
                && !lookup.is_set_by_the_build(word)
        }
    };
    let opaque = closure.outside.iter().filter(|(header, how)| {
        how.offset <= place.limit
            && (closure.unread.contains(*header)
                || (reference.mention == Mention::Tested && may_set_it(header)))
    });
    opaque.map(|(header, _)| header.clone()).collect()
}
