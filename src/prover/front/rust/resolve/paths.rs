//! What a whole path means, in an import or in code, by the rules of its crate's edition.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::found::{Certainty, Found, Imported, has_fact, is_conditional};
use super::macros::is_opaque;
use super::modules::SiteId;
use super::program::Program;
use crate::prover::front::rust::use_trees::{GLOBAL, MACRO_CRATE, split};
use crate::prover::front::rust::{library, methods};
use crate::prover::model::facts::RustFact;
use crate::prover::model::{File, Form, ImportRef, Name, Namespace, Resolution, Span, Unknown};

/// Where and how a path is written.
#[derive(Clone, Copy)]
pub struct Origin<'i> {
    pub site: SiteId,
    pub offset: usize,
    pub is_import: bool,
    /// The imports inside the same item that may bind its first name.
    pub locals: &'i [ImportRef],
}

impl Origin<'_> {
    pub fn code(site: SiteId, offset: usize) -> Self {
        Self { site, offset, is_import: false, locals: &[] }
    }
}

fn is_sure(found: &[Found]) -> bool {
    found.iter().any(|it| it.certainty == Certainty::Declared)
}

/// The imports inside the item that has this span.
pub fn imports_of_item(file: &Rc<File>, span: &Span) -> Vec<ImportRef> {
    let [start, end] = [span.start, span.end]
        .map(|at| file.imports.iter().as_slice().partition_point(|import| import.span.start < at));
    let inside = file.imports.ids().take(end).skip(start).map(|id| file.import(id));
    inside.filter(|import| import.is_local && matches!(import.form, Form::Named | Form::Glob)).collect()
}

impl Program<'_> {
    /// What a `use` in `home` binds; for a glob, its source is the type.
    pub fn imported(&self, import: &ImportRef, home: SiteId) -> Rc<Imported> {
        let find = || {
            let names = split(&import.source);
            let owner = import.owner.map(|(owner, _)| &import.file.items[owner].span);
            let mut locals = owner.map(|span| imports_of_item(&import.file, span)).unwrap_or_default();
            locals.retain(|other| {
                other != import && (other.form == Form::Glob || names.first() == Some(&other.name))
            });
            let origin = Origin { site: home, offset: import.span.start, is_import: true, locals: &locals };
            let [mut types, mut values, mut macros] = [Namespace::Type, Namespace::Value, Namespace::Macro]
                .map(|namespace| {
                    let found = match namespace {
                        _ if self.known.imports.is_too_deep() => {
                            vec![Found::new(Resolution::unreadable(import.file.path.clone()))]
                        }
                        Namespace::Value | Namespace::Macro if import.form == Form::Glob => Vec::new(),
                        _ => self.path(origin, &names, namespace),
                    };
                    found.into_iter().map(|it| it.through(std::slice::from_ref(import))).collect_vec()
                });
            // In `use log::log`, a longer path still means the crate.
            types.retain(|it| !(it.is_outside() && names.len() > 1 && names.first() == Some(&import.name)));
            let best = types.iter().chain(&values).chain(&macros).map(|it| it.certainty).min();
            for found in [&mut types, &mut values, &mut macros] {
                if found.iter().all(|it| Some(it.certainty) > best) {
                    found.clear();
                }
            }
            Rc::new(Imported { types, values, macros })
        };
        self.known.imports.get(&(import.clone(), home), find).unwrap_or_default()
    }

    /// `namespace` is that of the last name. It is empty if nothing binds the first name of a path in code.
    pub fn path(&self, origin: Origin, names: &[String], namespace: Namespace) -> Vec<Found> {
        let site = self.site(origin.site);
        let is_first_edition = site.of_crate.edition == 2015;
        let name = |word: &String, rest: &[String]| {
            Name::new(word, if rest.is_empty() { namespace } else { Namespace::Type })
        };
        let (start, rest) = match names {
            [] => return Vec::new(),
            [first, rest @ ..] if first == "crate" || first == MACRO_CRATE => {
                (vec![self.as_module(site.root)], rest)
            }
            [first, ..] if first == "self" || first == "super" => (vec![self.as_module(origin.site)], names),
            [first, word, rest @ ..] if first == GLOBAL && !is_first_edition => {
                (self.named_crate(origin.site, word), rest)
            }
            [first, word, rest @ ..] if first == GLOBAL => {
                (self.at_the_root(origin.site, &name(word, rest)), rest)
            }
            [word, rest @ ..] if origin.is_import && is_first_edition => {
                (self.at_the_root(origin.site, &name(word, rest)), rest)
            }
            [word, rest @ ..] => (self.in_scope(origin, &name(word, rest), rest.is_empty()), rest),
        };
        let found = start.into_iter().flat_map(|start| self.follow(start, rest, namespace, origin.site));
        found.filter_map(|it| Self::in_the_prelude(it, namespace, site.of_crate.edition)).collect()
    }

    fn named_crate(&self, site: SiteId, word: &str) -> Vec<Found> {
        let found = self.extern_prelude(site, word);
        if found.is_empty() { vec![self.unlisted_crate(site, word)] } else { found }
    }

    /// In the first edition an import starts at the crate's root, where other crates must be declared.
    fn at_the_root(&self, site: SiteId, name: &Name) -> Vec<Found> {
        let found = self.lookup(self.site(site).root, name, Some(site));
        if is_sure(&found) || (!found.is_empty() && self.extern_prelude(site, &name.word).is_empty()) {
            return found;
        }
        let is_implied = name.word == if self.is_without_std(site) { "core" } else { "std" };
        let assumption = (!is_implied).then(|| RustFact::ExternCrate(name.word.clone()));
        let crates =
            self.named_crate(site, &name.word).into_iter().filter(|_| name.namespace == Namespace::Type);
        crates
            .map(|it| if it.binding.assumption.is_some() { it } else { it.assuming(assumption.clone()) })
            .collect()
    }

    /// The first name of a path.
    fn in_scope(&self, origin: Origin, name: &Name, is_alone: bool) -> Vec<Found> {
        let Origin { site, is_import, .. } = origin;
        let (mut found, is_settled) = self.in_item(origin, name);
        // What is imported from outside may be a module, which hides no value.
        let may_be_a_module = name.namespace == Namespace::Value && found.iter().all(Found::is_outside);
        if is_settled && may_be_a_module && !is_import {
            found.extend(
                self.lookup(site, name, Some(site))
                    .into_iter()
                    .filter(|it| it.certainty == Certainty::Declared && !it.is_outside()),
            );
        }
        if is_settled && !is_import {
            return found;
        }
        if name.namespace == Namespace::Macro {
            let textual = self.textual_macro(site, &name.word, origin.offset);
            if !textual.is_empty() {
                return textual;
            }
        }
        let may_be_a_crate = name.namespace == Namespace::Type && (is_import || !is_alone);
        let crates = if may_be_a_crate { self.extern_prelude(site, &name.word) } else { Vec::new() };
        // An import cannot take a crate's name from a glob, which would be ambiguous.
        if crates.is_empty() || !is_import || self.spells_out(site, &name.word) {
            found.extend(self.lookup(site, name, Some(site)));
        }
        if is_sure(&found) {
            found.retain(|it| it.certainty == Certainty::Declared);
            // A module does not hide the primitive type of its name.
            let is_primitive = is_alone && !is_import && library::is_primitive(&name.word);
            if !is_primitive || found.iter().any(|it| it.binding.item().is_some()) {
                return found;
            }
        }
        if !crates.is_empty() {
            crates
        } else if library::is_in_the_prelude(name, self.site(site).of_crate.edition) {
            self.built_in(site, name, found)
        } else if name.namespace == Namespace::Macro {
            [self.macro_of_a_crate(site, name), found].concat()
        } else {
            // Cargo warns of a crate with a capital, and in a macro's text such a name is often a type parameter.
            let is_unlisted = may_be_a_crate && (is_import || !name.word.starts_with(char::is_uppercase));
            if is_unlisted
                && found
                    .iter()
                    .all(|it| it.certainty == Certainty::Hidden || it.certainty > Certainty::InMacro)
            {
                // Imports that each might start from the other's glob would never settle.
                found.retain(|it| !is_import && it.certainty == Certainty::Hidden);
                found.push(self.unlisted_crate(site, &name.word));
            }
            found
        }
    }

    /// Whether the module itself may bind `word`.
    fn spells_out(&self, site: SiteId, word: &str) -> bool {
        let module = self.site(site).module;
        self.site(module).parts.iter().any(|part| {
            self.file(*part).is_none_or(|file| file.binds(word))
                || self.contents(*part).declarations_by_name.contains_key(word)
        })
    }

    /// What the imports inside an item make of a name, and whether that is all.
    fn in_item(&self, origin: Origin, name: &Name) -> (Vec<Found>, bool) {
        let (mut found, mut is_settled) = (Vec::new(), false);
        for import in origin.locals {
            let own = if import.form == Form::Glob {
                self.search(self.reached_by(import, origin.site, Some(origin.site)), name)
            } else {
                let imported = self.imported(import, origin.site);
                imported
                    .of(name.namespace)
                    .iter()
                    .map(|it| Found { certainty: Certainty::Declared, ..it.clone() })
                    .collect()
            };
            is_settled |= is_sure(&own) && !is_conditional(&import.conditions);
            found.extend(own);
        }
        found.retain(|it| !is_settled || it.certainty == Certainty::Declared);
        (found, is_settled)
    }

    /// A name of the prelude, unless a glob that cannot be seen may hide it. One that had a standard macro would
    /// make it ambiguous, and the standard library reuses only `Result`.
    fn built_in(&self, site: SiteId, name: &Name, mut found: Vec<Found>) -> Vec<Found> {
        let is_standard = |it: &Found| match &it.binding.target {
            Resolution::Unknown(Unknown::Glob { glob, .. }) => {
                let mut names = glob.split("::");
                names.next().is_some_and(library::is_standard_crate)
                    && (name.word != "Result" || !matches!(names.last(), Some("io" | "fmt" | "thread")))
            }
            _ => false,
        };
        let lacks_it =
            library::needs_std(name) && self.is_without_std(site) && !found.iter().any(is_standard);
        let can_be_hidden = name.namespace != Namespace::Macro && !library::is_primitive(&name.word);
        let is_harmless = |it: &Found| matches!(&it.binding.target, Resolution::Unknown(Unknown::Glob { glob, .. }) if library::leaves_the_prelude(glob));
        found.retain(|it| {
            can_be_hidden && it.certainty == Certainty::Hidden && !is_standard(it) && !is_harmless(it)
        });
        let own = Found::new(Resolution::Builtin(name.to_string()))
            .assuming(lacks_it.then_some(RustFact::StandardPrelude));
        if found.is_empty() { vec![own] } else { found }
    }

    /// What `#[macro_use] extern crate` brings.
    fn macro_of_a_crate(&self, site: SiteId, name: &Name) -> Vec<Found> {
        let declared = self.extern_crates(site);
        let opened = declared.iter().filter(|item| has_fact(&item.conditions, &RustFact::MacroUse));
        let lacks_it = |it: &Found| matches!(&it.binding.target, Resolution::Dependency(path) if library::lacks_macro(methods::crate_in(path), &name.word));
        let crates = opened.flat_map(|item| self.linked_by(item, site)).filter(|it| !lacks_it(it));
        let found =
            crates.flat_map(|it| self.follow(it, std::slice::from_ref(&name.word), Namespace::Macro, site));
        let (outside, inside): (Vec<_>, Vec<_>) =
            found.filter(|it| it.certainty != Certainty::Missing).partition(Found::is_outside);
        if is_sure(&inside) { inside } else { outside }
    }

    /// The rest of a path, from what its start means.
    fn follow(&self, start: Found, names: &[String], namespace: Namespace, viewer: SiteId) -> Vec<Found> {
        let (mut done, mut open) = (Vec::new(), vec![start]);
        for (word, left) in
            (0..names.len()).filter_map(|at| names.get(at..)).filter_map(|left| Some((left.first()?, left)))
        {
            let rest = left.get(1..).unwrap_or_default();
            for outer in std::mem::take(&mut open) {
                let Some(module) = outer.module() else {
                    let has_no_macros = namespace == Namespace::Macro
                        && outer.binding.item().is_some_and(|item| !is_opaque(item));
                    done.extend((!has_no_macros).then(|| outer.with(left)));
                    continue;
                };
                let name = Name::new(word, if rest.is_empty() { namespace } else { Namespace::Type });
                let inner = match word.as_str() {
                    "self" => vec![self.as_module(module)],
                    "super" => self
                        .tree()
                        .parent_module(module)
                        .map(|parent| self.as_module(parent))
                        .into_iter()
                        .collect(),
                    _ => self.lookup(module, &name, Some(viewer)),
                };
                done.extend(inner.is_empty().then(|| self.missing(module, left).inside(&outer.binding)));
                open.extend(inner.into_iter().map(|it| it.inside(&outer.binding)));
            }
            // A file that is declared under each of two conditions is one module. The viewer's own copy shows the most.
            let mut seen = FxHashSet::default();
            let is_around = |module: &SiteId| self.tree().is_within(viewer, *module);
            let own = open.iter().filter_map(Found::module).find(is_around);
            let is_a_copy = |module| {
                own.is_some_and(|own| {
                    own != module && self.site(own).identity() == self.site(module).identity()
                })
            };
            open.retain(|it| {
                it.module()
                    .is_none_or(|module| !is_a_copy(module) && seen.insert(self.site(module).identity()))
            });
        }
        open.retain(|it| namespace == Namespace::Type || it.module().is_none());
        [open, done].concat()
    }

    /// A file that nothing reaches may be a module of any crate.
    fn missing(&self, module: SiteId, names: &[String]) -> Found {
        let site = self.site(module);
        if site.of_crate.is_stray && site.parent.is_none() {
            return Found {
                certainty: Certainty::Missing,
                ..self.unknown_crate(module, "crate").with(names)
            };
        }
        Found::new(Resolution::Missing(format!("{}::{}", site.full_name, names.join("::"))))
    }

    /// The prelude's names are the same by their full paths. `None` for a macro that the library cannot have.
    fn in_the_prelude(mut found: Found, namespace: Namespace, edition: u16) -> Option<Found> {
        let Resolution::Dependency(path) = &found.binding.target else { return Some(found) };
        let names = split(path);
        let (name, rest) = match names.as_slice() {
            [first, ..] if !library::is_standard_crate(first) => return Some(found),
            [_, .., last] if namespace == Namespace::Macro => (Name::new(last, namespace), &[][..]),
            [_, _, word, rest @ ..] if word != "Result" && !library::is_primitive(word) => {
                (Name::new(word, Namespace::Type), rest)
            }
            _ => return Some(found),
        };
        if library::is_in_the_prelude(&name, edition) {
            found.binding.target = Resolution::Builtin(name.to_string());
            return Some(found.with(rest));
        }
        (namespace != Namespace::Macro || !name.word.starts_with(char::is_uppercase)).then_some(found)
    }
}
