//! What stops a C or C++ file from compiling, and can be seen without a compiler.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::bindings::class_of;
use super::files::{is_header, is_plain_c};
use super::lexer::is_capitals;
use super::linkage::{
    Linkage, branches, default_arguments, is_c_linkage, linkage_of, linked_name, texts, type_tokens,
};
use super::lookup::{Lookup, Place};
use super::placement::is_defined_once;
use super::{library, system};
use crate::prover::model::facts::CFact;
use crate::prover::model::{Activity, Fact, File, ImportRef, ItemRef, Kind, Name, Namespace, Reference};
use crate::prover::paths;

pub fn of(lookup: &Lookup, file: &Rc<File>) -> Vec<(usize, Fact)> {
    let name = paths::name(&file.path);
    let hides_one = (system::has_header(name) || name == "features.h")
        && lookup.includes.may_be_on_the_path(paths::folder(&file.path));
    let hidden = hides_one.then(|| (0, CFact::HidesStandardHeader(name.to_owned())));
    let methods = file.all_items().filter(|item| item.kind == Kind::Method);
    let faults = methods.filter_map(|method| unqualified_return_type(lookup, &method));
    let included = [
        shared_guards(lookup, file),
        clashes(lookup, file),
        broken_links(lookup, file),
        late_linkages(lookup, file),
    ]
    .concat()
    .into_iter()
    .map(|fault| (0, fault));
    faults
        .chain(file.all_items().filter_map(|item| repeated_defaults(lookup, &item)))
        .chain(hidden)
        .chain(included)
        .map(|(offset, fault)| (offset, fault.into()))
        .collect()
}

/// The declarations that promise a definition which the file hides, or which it must have and does not.
fn broken_links(lookup: &Lookup, file: &Rc<File>) -> Vec<CFact> {
    if !lookup.is_changed(&file.path) {
        return Vec::new();
    }
    let mut headers = lookup.includes.files(file);
    headers.retain(|header| header.path != file.path);
    let promises = headers.iter().flat_map(File::all_items).filter(|item| match item.kind {
        Kind::Prototype | Kind::ForwardDeclaration => linkage_of(item) == Linkage::External,
        _ => item.parent.is_some() && item.has_token("friend"),
    });
    let is_hidden = |promise: &ItemRef| {
        file.members_named(None, promise.word()).map(|id| file.item(id)).any(|own| {
            linkage_of(&own) == Linkage::Static
                && own.module == promise.module
                && (own.kind == Kind::Type
                    || promise.parent.is_some()
                    || linked_name(&own) == linked_name(promise))
        })
    };
    let mut faults = promises
        .filter(is_hidden)
        .map(|promise| CFact::HiddenButDeclared(promise.word().to_owned()))
        .collect_vec();
    for item in file.all_items() {
        let aliases = texts(&item).tuple_windows().filter(|(word, open, _)| {
            matches!(word.trim_with(|c| c == '_'), b"alias" | b"ifunc") && *open == b"("
        });
        let targets =
            aliases.filter_map(|(.., target)| target.strip_prefix(b"\"")?.strip_suffix(b"\"")?.to_str().ok());
        let is_defined =
            |word: &str| file.members_named(None, word).any(|id| file.items[id].kind != Kind::Prototype);
        faults.extend(
            targets.filter(|word| !is_defined(word)).map(|word| CFact::AliasOfNothing(word.to_owned())),
        );
    }
    faults
}

fn parameters(item: &ItemRef) -> impl Iterator<Item = &str> {
    type_tokens(item).skip_while(|text| *text != "(")
}

/// The first declaration of a name decides its linkage, and a later one may not ask for another.
fn late_linkages(lookup: &Lookup, file: &Rc<File>) -> Vec<CFact> {
    let (closure, is_c) = (lookup.includes.closure(file), is_plain_c(&file.path));
    let is_declared = |item: &ItemRef| {
        item.parent.is_none()
            && matches!(item.kind, Kind::Function | Kind::Prototype | Kind::Variable | Kind::Constant)
    };
    let asks = |item: &ItemRef| {
        let gate = closure.headers.get(&item.file.path).and_then(|how| how.gate.as_ref());
        let mut conditions = item.conditions.iter().chain(gate.iter().flat_map(|gate| &gate.conditions));
        linkage_of(item) == Linkage::Static
            || (!is_c && (conditions.any(is_c_linkage) || type_tokens(item).any(|part| part == "\"C\"")))
    };
    let is_late = |item: &ItemRef| {
        let Some(name) = item.binds.first() else { return false };
        // Within one file, other branches are alternatives.
        let is_the_same = |other: &ItemRef| {
            is_declared(other)
                && other.module == item.module
                && (is_c || parameters(other).eq(parameters(item)))
                && (other.file.path != item.file.path
                    || branches(&other.conditions).eq(branches(&item.conditions)))
        };
        let is_an_alternative = |gate: &ImportRef| {
            gate.file.path == item.file.path
                && branches(&item.conditions).next().is_some()
                && branches(&gate.conditions).ne(branches(&item.conditions))
        };
        let all = lookup.includes.visible(file, name, usize::MAX).into_iter();
        let all =
            all.filter(|(_, gate)| !gate.as_ref().is_some_and(is_an_alternative)).map(|(other, _)| other);
        let others = all.filter(|other| other != item && is_the_same(other));
        let position = |of: &ItemRef| lookup.includes.position(file, of);
        let first = others.min_by_key(position).filter(|first| position(first) < position(item));
        first.is_some_and(|first| !asks(&first) && lookup.hider_of(&first).is_none())
    };
    let files = lookup.includes.files(file);
    let late = files
        .iter()
        .flat_map(File::all_items)
        .filter(|item| is_declared(item) && asks(item) && is_late(item));
    late.map(|item| CFact::LateLinkage(item.word().to_owned())).collect()
}

/// Only one declaration in view may give a function's default arguments.
fn repeated_defaults(lookup: &Lookup, item: &ItemRef) -> Option<(usize, CFact)> {
    let name = default_arguments(item).and(item.binds.first())?;
    let gives_them = |(other, _): &(ItemRef, _)| {
        other != item && default_arguments(other).is_some() && linked_name(other) == linked_name(item)
    };
    let is_repeated = lookup.visible(&Place::of(item), name).iter().any(gives_them);
    is_repeated.then(|| (item.span.start, CFact::RepeatedDefaults(name.word.clone())))
}

/// What the headers of a source file may get wrong by being included there, or in that order.
fn clashes(lookup: &Lookup, file: &Rc<File>) -> Vec<CFact> {
    let closure = lookup.includes.closure(file);
    let [windows, sockets] =
        ["windows.h", "winsock2.h"].map(|header| Some(&closure.outside.get(header)?.route));
    let is_late = windows.zip(sockets).is_some_and(|(windows, sockets)| windows < sockets);
    // A macro before a function's name may well stand for `static inline`.
    let is_sure = |item: &ItemRef| {
        is_defined_once(item, false)
            && branches(&item.conditions).next().is_none()
            && (item.kind != Kind::Variable || item.has_token("="))
            && !type_tokens(item)
                .take_while(|text| *text != "(")
                .any(|text| is_capitals(text) || text.contains("inline"))
    };
    let mut headers = lookup.includes.files(file);
    headers.retain(|header| {
        !is_header(&file.path) && is_header(&header.path) && !lookup.is_changed(&header.path)
    });
    let objects = headers.iter().flat_map(File::all_items).filter(|item| {
        item.kind == Kind::Variable
            && item.activity == Activity::Computes
            && linkage_of(item) == Linkage::Static
    });
    let defined = headers.iter().flat_map(File::all_items).filter(is_sure);
    defined
        .map(|item| CFact::DefinedByHeader(item.word().to_owned()))
        .chain(objects.map(|item| CFact::ConstructedByHeader(item.word().to_owned())))
        .chain(is_late.then_some(CFact::OldSockets))
        .collect()
}

/// The guards that are named after a header from outside which the file also includes.
fn shared_guards(lookup: &Lookup, file: &Rc<File>) -> Vec<CFact> {
    let letters = |text: &str| text.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let closure = lookup.includes.closure(file);
    let outside = closure.outside.keys().into_group_map_by(|header| letters(header));
    let is_shared = |guard: &&String| {
        let named = outside.get(&letters(guard.trim_start_matches("_GLIBCXX").trim_start_matches("_LIBCPP")));
        // The system's own guards are reserved names.
        named.into_iter().flatten().any(|header| guard.starts_with('_') || !library::is_the_systems(header))
    };
    let changed = closure.guards.iter().filter(|(_, path)| lookup.is_changed(path)).map(|(guard, _)| guard);
    changed.filter(is_shared).cloned().map(CFact::SharedGuard).collect()
}

/// Outside its class, what comes before a method's name does not see the class or the namespaces in that name.
fn unqualified_return_type(lookup: &Lookup, method: &ItemRef) -> Option<(usize, CFact)> {
    let (class, place) = (class_of(method.binds.first()?)?, Place::of(method));
    let is_qualified = |used: &Reference| method.file.text(0..used.offset).trim_ascii_end().ends_with(b"::");
    let is_its_name = |used: &&Reference| method.has_word(used.last()) || used.last() == "operator";
    let name = method.references.iter().find(is_its_name).filter(|name| is_qualified(name))?;
    let qualifiers = method.file.text(method.span.start..name.offset);
    let is_out_of_sight = |word: &str| {
        let visible = lookup.visible(&place, &Name::any(word));
        lookup.is_a_member(&place, word)
            || visible.iter().any(|(found, _)| {
                let inner = found.module.rsplit("::").next().filter(|inner| !inner.is_empty());
                inner.is_some_and(|inner| qualifiers.contains_str(format!("{inner}::{class}::")))
            })
    };
    let mut returned = method.references.iter().filter(|used| {
        used.offset < name.offset
            && used.namespace != Namespace::Macro
            && !is_qualified(used)
            && used.last() != class
    });
    let lost = returned.find(|used| is_out_of_sight(used.last()))?;
    Some((lost.offset, CFact::UnqualifiedReturnType(lost.last().to_owned())))
}
