//! What code takes from headers outside the repository, and whether it can still have that.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::is_plain_c;
use super::lexer::is_capitals;
use super::library::{self, is_tag, starts_a_statement};
use super::linkage::{branches, inner_names, tested_words, texts};
use super::lookup::{Lookup, Place};
use super::operands::{Values, declared_type, handled_values};
use super::{macros, system};
use crate::prover::model::{Fact, File, Handling, ItemRef, Kind, Mention, Name, Namespace, Reference};
use crate::prover::resolve::{Shortage, Supplier};

/// A name that nothing in the repository surely declares, with one qualifier at most.
struct Want {
    path: Vec<String>,
    is_called: bool,
    /// Only some builds may use it.
    is_conditional: bool,
    /// The conditions of the item or the macro that spells it.
    conditions: Vec<Fact>,
}

fn holds(supplier: &Supplier, item: &ItemRef) -> bool {
    supplier.conditions.iter().all(|condition| item.conditions.contains(condition))
}

/// The branches that a supplier stands in and the item does not, each in one spelling.
fn gates(supplier: &Supplier, item: &ItemRef) -> BTreeSet<String> {
    let plain = |branch: &str| match branch.split(' ').collect_vec().as_slice() {
        ["#ifndef", name] | ["#if", "!", "defined", name] | ["#if", "!", "defined", "(", name, ")"] => {
            format!("#ifdef {name} #else")
        }
        ["#ifndef", name, "#else"] => format!("#ifdef {name}"),
        _ => branch.to_owned(),
    };
    let given = branches(&item.conditions).map(plain).collect_vec();
    branches(&supplier.conditions).map(plain).filter(|gate| !given.contains(gate)).collect()
}

/// Whether every build of the item has one of them: outright, or from each branch of one conditional.
fn always_has<'s>(lookup: &Lookup, suppliers: impl Iterator<Item = &'s Supplier>, item: &ItemRef) -> bool {
    let all = suppliers.map(|supplier| gates(supplier, item)).collect_vec();
    let lone = all.iter().filter_map(|gates| gates.iter().exactly_one().ok()).collect_vec();
    let is_covered = |last: &&String| {
        // The two may be different conditionals, with a definition between them.
        let is_defined = |word: &str| {
            !lookup.includes.visible(&item.file, &Name::new(word, Namespace::Macro), usize::MAX).is_empty()
        };
        last.ends_with(" #else")
            && !last.split(' ').any(is_defined)
            && last.match_indices(" #el").all(|(end, _)| lone.iter().any(|own| last.get(..end) == Some(own)))
    };
    all.iter().any(BTreeSet::is_empty) || lone.iter().any(is_covered)
}

fn lost<'s>(item: &ItemRef, [had, has]: [&'s [Supplier]; 2]) -> Vec<&'s Supplier> {
    let replaces = |new: &Supplier, old: &Supplier| {
        new.header == old.header
            && (new.conditions.iter())
                .all(|own| old.conditions.contains(own) || item.conditions.contains(own))
    };
    had.iter().filter(|old| !has.iter().any(|new| replaces(new, old))).collect()
}

fn has_conditions(item: &ItemRef) -> bool {
    branches(&item.conditions).next().is_some()
        || item.references.iter().any(|used| used.mention == Mention::Tested)
}

/// Whether the two stand in branches of one conditional.
fn are_siblings(one: &Supplier, other: &Supplier) -> bool {
    branches(&one.conditions)
        .any(|own| branches(&other.conditions).any(|test| own.split(" #").next() == test.split(" #").next()))
}

/// Whether other platforms do without the header, with none in its place. Then it gives nothing that all need.
fn is_an_extra(supplier: &Supplier, all: &[Supplier]) -> bool {
    let is_a_platform = |word: &str| word.starts_with('_') || word.contains("WIN") || word.contains("MAC");
    let has_a_sibling = |test: &str| {
        all.iter()
            .flat_map(|other| branches(&other.conditions))
            .any(|other| other != test && other.starts_with(test))
    };
    branches(&supplier.conditions).any(|test| {
        let is_negative =
            ["#el", "#ifndef", "!", "__has_", "__cplusplus"].iter().any(|part| test.contains(part));
        !is_negative && test.split(' ').any(is_a_platform) && !has_a_sibling(test)
    })
}

/// Whether the word stands where a variable or a parameter is declared.
pub fn looks_local(item: &ItemRef, word: &str) -> bool {
    let is_a_type = |text: &[u8]| {
        str::from_utf8(text).is_ok_and(|text| {
            text.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !starts_a_statement(text)
                && !is_tag(text)
        })
    };
    let mut uses = texts(item).tuple_windows().filter(|(_, text, _)| *text == word.as_bytes());
    uses.any(|(previous, _, next)| match previous {
        b"class" | b"typename" => matches!(next, b"," | b">" | b"="),
        _ if is_capitals(word) => false,
        b"," if item.bytes().contains_str(format!("{word}(")) && system::has_name(word) => false,
        b"*" | b"&" | b"&&" | b"," => matches!(next, b"=" | b";" | b"," | b")" | b"[" | b":"),
        b">" | b">>" => next != b"::",
        b"const" | b"static" | b"extern" | b"inline" | b"typedef" | b"virtual" | b"volatile" => {
            matches!(next, b"=" | b";" | b"," | b")")
        }
        _ => is_a_type(previous),
    })
}

/// Whether the item is a test or a suite of a well-known framework, and is called `word`.
fn names_a_test(item: &ItemRef, word: &str) -> bool {
    let head = texts(item).take(5).map(|text| str::from_utf8(text).unwrap_or_default()).collect_vec();
    match *head.as_slice() {
        _ if texts(item).filter(|text| *text == word.as_bytes()).nth(1).is_some() => false,
        ["TEST", "(", suite, ",", name] => suite == word || name == word,
        ["TEST_F" | "TEST_P" | "TYPED_TEST", "(", _, ",", name] => name == word,
        [call, "(", name, ..] => name == word && call.starts_with("BOOST_") && call.contains("_TEST_"),
        _ => false,
    }
}

/// The outside names in an item, and in the macros that it expands when `source` is compiled.
fn wants(lookup: &Lookup, source: &Rc<File>, item: &ItemRef, is_c: bool) -> Vec<Want> {
    let place = Place::of(item);
    let visible = |name: Name| lookup.includes.visible(source, &name, usize::MAX);
    let (usings, inner) = (lookup.usings(&place), inner_names(item));
    let (mut wants, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![item.clone()]);
    while let Some(user) = pending.pop() {
        let is_conditional = has_conditions(item) || has_conditions(&user);
        let implied = texts(&user).tuple_windows().filter_map(|pair| match pair {
            (b"alignas", _) if is_c => Some("alignas"),
            (b"thread_local", _) if is_c => Some("thread_local"),
            _ if is_c => None,
            (b"typeid", b"(") => Some("std::type_info"),
            (b"new", b"(") => Some("std::nothrow"),
            (_, b"<=>") => Some("std::strong_ordering"),
            (b"co_await" | b"co_return" | b"co_yield", _) => Some("std::coroutine_traits"),
            (b":", b"{") if user.has_token("for") && !user.has_token("switch") => {
                Some("std::initializer_list")
            }
            (b"=", b"{") if says!(user.bytes(), r"(?-u)\bauto\W+\w+\s*=\s*\{") => {
                Some("std::initializer_list")
            }
            _ => None,
        });
        wants.extend(implied.map(|name| Want {
            path: name.split("::").map(str::to_owned).collect(),
            is_called: false,
            is_conditional,
            conditions: user.conditions.clone(),
        }));
        let is_a_use = |used: &&Reference| used.mention == Mention::Name && !used.may_be_local;
        for used in user.references.iter().filter(is_a_use) {
            let word = used.last();
            let macros = visible(Name::new(word, Namespace::Macro));
            if seen.insert(word.to_owned()) {
                pending.extend(
                    macros.iter().map(|(found, _)| found.clone()).filter(|found| found.kind == Kind::Macro),
                );
            }
            let is_a_name = (is_c && word == "bool") || used.namespace != Namespace::Macro;
            if !is_a_name || library::is_the_languages(word, is_c) {
                continue;
            }
            let is_global = used.path.len() == 1 || used.first().is_empty();
            let is_standard = used.first() == "std" || (is_global && system::has_name(word));
            // The repository may stand in for a standard name on some platform only.
            let is_own = |(found, _): &(ItemRef, _)| {
                !is_standard || (used.first() != "std" && branches(&found.conditions).next().is_none())
            };
            let is_in_a_class = || match used.path.as_slice() {
                [outer, _] if outer.is_empty() => user.file.text(0..used.offset).ends_with(b">::"),
                [outer, _] => {
                    outer != "std"
                        && (!visible(Name::any(outer)).is_empty() || lookup.is_a_member(&place, outer))
                }
                _ => {
                    lookup.is_a_member(&place, word)
                        || inner.iter().any(|own| own == word)
                        || looks_local(&user, word)
                        || names_a_test(&user, word)
                        || macros::is_made_unique(lookup, source, &user, word)
                }
            };
            let is_a_qualifier = user.file.text_from(used.offset + word.len()).starts_with(b"::");
            if (is_a_qualifier && used.path.len() == 1 && word.starts_with(char::is_lowercase))
                || macros.iter().chain(&visible(Name::any(word))).any(is_own)
                || lookup.includes.closure(source).has_namespace(word)
                || is_in_a_class()
            {
                continue;
            }
            let is_called = used.handling == Handling::Called;
            let is_given_arguments = is_called
                && user.file.text_from(used.offset + word.len()).trim_ascii_start().starts_with(b"(");
            // Its arguments may lead there too.
            let is_an_algorithm = !is_c
                && is_called
                && !is_standard
                && ["algorithm", "numeric"].iter().any(|header| library::cpp_headers_of(word).eq([*header]));
            let is_in_std = used.path.len() == 1
                && (is_an_algorithm
                    || usings.iter().any(|using| {
                        using.source.contains("std")
                            && (using.name == word
                                || (using.name.is_empty()
                                    && is_called
                                    && !is_standard
                                    && library::may_be_in_std(word)))
                    }));
            let qualifier = is_in_std.then(|| "std".to_owned());
            let path = qualifier.into_iter().chain(used.path.iter().filter(|part| !part.is_empty()).cloned());
            wants.push(Want {
                path: path.collect(),
                is_called: is_given_arguments,
                is_conditional,
                conditions: user.conditions.clone(),
            });
        }
    }
    wants
}

impl Want {
    fn word(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    fn first(&self) -> &str {
        self.path.first().map_or("", String::as_str)
    }

    fn is_standard(&self) -> bool {
        self.first() == "std" || (self.path.len() == 1 && system::has_name(self.word()))
    }

    /// Whether the branch that spells it includes a library of its own, and builds that take it need not have `lost`.
    fn has_a_library_beside_it(&self, lost: &Supplier, has: &[Supplier]) -> bool {
        let is_beside = |own: &Supplier| {
            own.conditions == self.conditions
                && !library::is_the_systems(&own.header)
                && (are_siblings(own, lost) || library::may_declare(&own.header, self.first()))
        };
        !self.conditions.is_empty()
            && !self.is_standard()
            && !library::may_declare(&lost.header, self.first())
            && lost.conditions.iter().any(|own| !self.conditions.contains(own))
            && has.iter().any(is_beside)
    }

    /// Whether a header that is not known to declare it may do so, itself or by what it includes.
    fn may_come_from(&self, header: &str, had: &[Supplier]) -> bool {
        let is_its_librarys = |header: &str| library::may_declare(header, self.first());
        match header {
            _ if system::has_header(header) => false,
            _ if self.is_standard() => true,
            _ if library::is_standard_header(header) => false,
            _ => is_its_librarys(header) || !had.iter().any(|other| is_its_librarys(&other.header)),
        }
    }
}

/// What each item wants where only its own file's headers are in view, by whether it is compiled as C.
#[derive(Default)]
pub struct Wants {
    named: RefCell<WantsByItem>,
    unnamed: RefCell<WantsByItem>,
}

type WantsByItem = FxHashMap<(ItemRef, bool), Rc<[Want]>>;

impl Wants {
    fn of(&self, lookup: &Lookup, item: &ItemRef, is_c: bool) -> Rc<[Want]> {
        let find = || wants(lookup, &item.file, item, is_c).into();
        Rc::clone(self.named.borrow_mut().entry((item.clone(), is_c)).or_insert_with(find))
    }

    /// The outside types of its values. Where those are declared, the name of the type may have been enough.
    fn behind(&self, lookup: &Lookup, item: &ItemRef, is_c: bool) -> Rc<[Want]> {
        let find = || {
            let Values { types, holders } = handled_values(lookup, item, is_c);
            let is_defined = |word: &str| {
                let name = Name::any(word);
                let changed = lookup.changed().get(&name).into_iter().flatten().cloned();
                changed
                    .chain(lookup.includes.in_any_header(&name))
                    .any(|found| found.kind != Kind::ForwardDeclaration)
            };
            let want = |path| Want {
                path,
                is_called: false,
                is_conditional: has_conditions(item),
                conditions: item.conditions.clone(),
            };
            let mut paths = Vec::new();
            for forward in types.iter().filter(|found| found.kind == Kind::ForwardDeclaration) {
                let qualifier = forward.module.split("::").take(1).filter(|name| !name.is_empty());
                paths.push(qualifier.chain([forward.word()]).map(str::to_owned).collect_vec());
            }
            let may_be_incomplete = |holder: &&ItemRef| {
                matches!(holder.kind, Kind::Alias | Kind::Prototype)
                    || ["*", "&", "("].iter().any(|sign| holder.has_token(sign))
            };
            for holder in holders
                .iter()
                .filter(|holder| *holder != item && holder.kind != Kind::Macro)
                .filter(may_be_incomplete)
            {
                let is_a_parameter = |word: &str| {
                    let head = texts(holder)
                        .skip_while(|text| *text != b"template")
                        .take_while(|text| *text != b">");
                    head.tuple_windows()
                        .any(|(previous, text)| previous.ends_with(b".") && text == word.as_bytes())
                };
                let is_its_type = |want: &&Want| {
                    declared_type(holder).any(|word| word == want.word() && !is_a_parameter(word))
                };
                paths.extend(
                    self.of(lookup, holder, is_c).iter().filter(is_its_type).map(|want| want.path.clone()),
                );
            }
            let is_outside = |want: &Want| want.is_standard() || !is_defined(want.word());
            let wants = paths.into_iter().unique().map(want);
            wants.filter(|want| !library::is_built_in_type(want.word())).filter(is_outside).collect()
        };
        Rc::clone(self.unnamed.borrow_mut().entry((item.clone(), is_c)).or_insert_with(find))
    }

    /// Whether the item has a name that is neither the repository's nor standard.
    pub fn may_use_a_library(&self, lookup: &Lookup, item: &ItemRef) -> bool {
        !self.of(lookup, item, is_plain_c(&item.file.path)).iter().all(Want::is_standard)
    }
}

/// Whether changed code comes after an untouched header that has a standard constant or integer in every build, and so proves
/// that it is there. That header's own supply is checked like any other.
fn is_used_earlier(
    (lookup, known): (&Lookup, &Wants),
    source: &Rc<File>,
    item: &ItemRef,
    want: &Want,
) -> bool {
    let closure = lookup.includes.closure(source);
    let position = |of: &ItemRef| lookup.includes.position(source, of);
    let is_a_witness = |other: ItemRef| {
        matches!(other.kind, Kind::Function | Kind::Prototype)
            && other.mentions(want.word())
            && !has_conditions(&other)
            && position(&other) < position(item)
            && known.of(lookup, &other, is_plain_c(&source.path)).iter().any(|own| own.path == want.path)
    };
    let certain = closure.headers.iter().filter(|(path, how)| how.gate.is_none() && !lookup.is_changed(path));
    let mut headers = certain.filter_map(|(path, _)| lookup.side.file(path).ok());
    // A function may be called undeclared, and a type be named while it is incomplete.
    want.is_standard()
        && (is_capitals(want.word()) || library::is_built_in_type(want.word()))
        && !want.is_called
        && lookup.is_changed(&item.file.path)
        && headers.any(|header| header.all_items().any(is_a_witness))
}

/// A name of the item that may have come from a header which it no longer has.
pub fn shortage(
    (lookup, known): (&Lookup, &Wants),
    source: &Rc<File>,
    item: &ItemRef,
    views: [&[Supplier]; 2],
) -> Option<Shortage> {
    let ([had, has], is_c) = (views, is_plain_c(&source.path));
    if item.kind == Kind::Macro {
        return None;
    }
    let is_met = |want: &Want| {
        let declares = |own: &&Supplier| library::declares(&own.header, &want.path);
        let is_firm = |own: &&Supplier| !system::only_happens_to_declare(&own.header, want.word());
        let was_firm = || had.iter().filter(declares).any(|own| is_firm(&own));
        (matches!(want.word(), "NULL" | "size_t") && !has.is_empty())
            || always_has(lookup, has.iter().filter(declares).filter(|own| is_firm(own) || !was_firm()), item)
    };
    let lost = Some(lost(item, views)).filter(|lost| !lost.is_empty())?;
    let behind = known.behind(lookup, item, is_c);
    // A source file can only supply more, so most items of a header are settled once for all of them.
    let is_settled = known.of(lookup, item, is_c).iter().all(is_met);
    let named = if is_settled { Vec::new() } else { wants(lookup, source, item, is_c) };
    let is_open = |want: &&Want| !is_met(want) && !is_used_earlier((lookup, known), source, item, want);
    named.iter().chain(&*behind).filter(is_open).find_map(|want| {
        let declares = |supplier: &Supplier| library::declares(&supplier.header, &want.path);
        let declarers = had.iter().filter(|supplier| declares(supplier)).collect_vec();
        // Where only some platforms have a known header for it, the others have one of their own.
        let is_an_alternative = |supplier: &Supplier| {
            declarers.iter().all(|other| !holds(other, item) && are_siblings(other, supplier))
        };
        let supplier = lost.iter().find(|supplier| declares(supplier)).or_else(|| {
            lost.iter().find(|supplier| {
                is_an_alternative(supplier)
                    && want.may_come_from(&supplier.header, had)
                    && (want.is_conditional || !is_an_extra(supplier, had))
                    && !want.has_a_library_beside_it(supplier, has)
                    && !macros::is_pasted_together(lookup, source, want.word())
            })
        })?;
        // C guesses the type of a function that nothing declares.
        let is_silent = is_c && want.is_called;
        Some(Shortage {
            name: want.path.join("::"),
            header: supplier.header.clone(),
            is_checked_by_a_build: !is_silent,
        })
    })
}

/// A system's macro that the item tests, and that only one of the two lists may define.
pub fn flipped_test(lookup: &Lookup, item: &ItemRef, views: [&[Supplier]; 2]) -> Option<Shortage> {
    let inner = item.references.iter().filter(|used| used.mention == Mention::Tested).map(Reference::last);
    tested_words(&item.conditions).chain(inner).filter(|word| system::has_name(word)).find_map(|word| {
        let definers =
            views.map(|view| view.iter().filter(|own| system::declares(&own.header, word)).collect_vec());
        if definers.iter().all(|own| always_has(lookup, own.iter().copied(), item)) {
            return None;
        }
        // An include under more conditions than another adds no build.
        let [was, is] = definers.each_ref().map(|own| {
            let all = own.iter().map(|own| gates(own, item)).collect::<BTreeSet<_>>();
            let is_needless =
                |one: &&BTreeSet<String>| all.iter().any(|other| other != *one && other.is_subset(one));
            all.iter().filter(|one| !is_needless(one)).cloned().collect_vec()
        });
        let mut unlisted = lost(item, views).into_iter().filter(|own| !system::has_header(&own.header));
        let supplier = match was == is {
            true => unlisted.next().filter(|_| lookup.is_changed(&item.file.path))?,
            false => definers.iter().flatten().next()?,
        };
        Some(Shortage {
            name: word.to_owned(),
            header: supplier.header.clone(),
            is_checked_by_a_build: false,
        })
    })
}

/// A library's header, and another header whose macros it sees in only one of the views.
pub fn crossing([had, has]: [&[Supplier]; 2]) -> Option<[String; 2]> {
    let place = |view: &[Supplier], header: &str| view.iter().position(|own| own.header == header);
    let mut libraries =
        had.iter().filter(|own| own.conditions.is_empty() && library::is_an_unknown_library(&own.header));
    libraries.find_map(|Supplier { header, .. }| {
        let (was, is) = (place(had, header)?, place(has, header)?);
        let has_crossed = |other: &&Supplier| {
            let places = place(had, &other.header).zip(place(has, &other.header));
            places.is_some_and(|(old, new)| (old < was) != (new < is))
        };
        Some([header.clone(), had.iter().find(has_crossed)?.header.clone()])
    })
}
