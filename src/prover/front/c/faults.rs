//! What stops a C or C++ file from compiling, and can be seen without a compiler.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::bindings::class_of;
use super::library;
use super::lookup::{Lookup, Place};
use crate::prover::model::facts::CFact;
use crate::prover::model::{Fact, File, ItemRef, Kind, Name, Namespace, Reference};
use crate::prover::paths;

pub fn of(lookup: &Lookup, file: &Rc<File>) -> Vec<(usize, Fact)> {
    let name = paths::name(&file.path);
    let may_be_on_the_path = matches!(paths::name(paths::folder(&file.path)), "" | "include" | "src");
    let hides_one = may_be_on_the_path && library::is_standard_header(name);
    let hidden = hides_one.then(|| (0, CFact::HidesStandardHeader(name.to_owned())));
    let methods = file.all_items().filter(|item| item.kind == Kind::Method);
    let faults = methods.filter_map(|method| unqualified_return_type(lookup, &method));
    let guards = shared_guards(lookup, file).into_iter().map(|fault| (0, fault));
    faults.chain(hidden).chain(guards).map(|(offset, fault)| (offset, fault.into())).collect()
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
