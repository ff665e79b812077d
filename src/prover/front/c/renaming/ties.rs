//! Why a name is not free to change.

use std::rc::Rc;

use itertools::Itertools;

use super::index::Names;
use super::library::{self, OUTSIDE_NAMESPACES};
use super::lookup::Meant;
use super::macros::Fate;
use super::meaning::{is_external, kind_of, names_a_macro};
use super::reflection::{OWN_SIGNATURE, body_of};
use super::source::{Place, Source};
use crate::prover::front::c::files::is_plain_c;
use crate::prover::front::c::lexer::Sort;
use crate::prover::front::c::library::{
    asks_for_definitions, is_a_standard_type, is_a_switch, is_the_systems, may_be_the_systems,
};
use crate::prover::front::c::linkage::tested_words;
use crate::prover::front::c::scopes::Home;
use crate::prover::front::c::system;
use crate::prover::model::{Kind, Name, Namespace, Tie};
use crate::prover::resolve::Likelihood;
use crate::prover::words::{has_word, is_among};

fn protocol(what: &str) -> Option<Tie> {
    Some(Tie::Protocol(what.to_owned()))
}

impl Names<'_, '_> {
    pub fn tie_of(&self, name: &Place) -> Option<Tie> {
        let (word, kind) = (name.text(), kind_of(name));
        let is_a_guard = names_a_macro(name) && !name.source.is_a_macro();
        if is_a_guard {
            let header = word
                .trim_matches('_')
                .to_lowercase()
                .strip_suffix("_h")
                .map(|stem| format!("{}.h", stem.replace("sys_", "sys/")));
            let is_set = self.lookup.is_set_by_the_build(word)
                || header.is_some_and(|header| system::has_header(&header));
            return protocol("the system or the build")
                .filter(|_| is_set || system::has_name(word) || is_a_switch(word));
        } else if library::is_reserved(word)
            || (name.next() == "("
                && name.owner().is_some()
                && is_among("assert major minor offsetof setjmp", word))
        {
            return protocol("the compiler or its library");
        } else if name.declared().is_some_and(|own| own.home == Home::Local) {
            return self
                .local_tie(name)
                .or_else(|| (!name.source.is_a_macro()).then(|| self.outside_capture(name, true))?);
        }
        let own = match name.owner() {
            _ if names_a_macro(name) => self.macro_tie(name),
            Some(class) => self.member_tie(name, &class),
            None => self.global_tie(name),
        };
        own.or_else(|| self.paster_of(word))
            .or_else(|| self.reflection(name, kind))
            .or_else(|| self.outside_capture(name, false))
    }

    /// Whether something other than a declaration of it, or the head of a definition, may use it.
    fn is_used(&self, name: &Place) -> bool {
        let is_a_use = |it: &Place| {
            let is_a_head = it.declared().is_some()
                || (it.at == 0 && matches!(it.source.directive.as_deref(), Some("#define" | "#undef")))
                || (it.is_qualified() && body_of(it).is_some());
            !is_a_head && self.likelihood(it, name) > Likelihood::Never
        };
        self.places(name.text()).iter().any(is_a_use)
    }

    fn local_tie(&self, name: &Place) -> Option<Tie> {
        let (source, word) = (&name.source, name.text());
        if source.is_a_macro() {
            return None;
        }
        let is_conditional = source
            .directives
            .iter()
            .any(|it| it.directive.as_deref().is_some_and(|it| it.starts_with("#if")));
        let may_be_it = |it: Place| match it.sort() {
            Some(Sort::Text) => {
                has_word(it.text().as_bytes(), word)
                    && it.holders().any(|open| {
                        open.previous().contains("asm")
                            || open.step(-2).text().contains("asm")
                            || open.previous() == "_Pragma"
                    })
            }
            _ if it.text() != word || it.binder().is_some() || it.follows_a_dot() || it.is_qualified() => {
                false
            }
            _ => {
                it.source.directive.is_some()
                    || (is_conditional && it.at > name.at && !matches!(it.next(), "(" | "{"))
            }
        };
        let is_pasted_in = source.directives.iter().any(|it| it.directive.as_deref() == Some("#include"));
        if is_pasted_in || source.all_places().any(may_be_it) {
            return Some(Tie::Captured("a directive or assembly in its function".to_owned()));
        }
        let spells_it = |rules: &&Rc<Source>| {
            rules.places().any(|it| it.text() == word && it.binder().is_none() && !it.follows_a_dot())
                || self.may_paste(rules, word)
        };
        if let Some(rules) = self.macros_of(source).iter().find(spells_it) {
            return Some(Tie::Captured(format!("`{}`", rules.at(0).text())));
        }
        // What nothing else uses is there for a macro.
        let is_unused = source.places().filter(|it| it.text() == word).nth(1).is_none();
        let unknown =
            source.places().filter(|it| is_unused && it.at > name.at).find(|it| self.is_an_unknown_macro(it));
        // `Type name(count * size);` has no parameter.
        let factor = name
            .declared()
            .filter(|own| own.kind == Kind::Parameter)
            .and_then(|own| own.of_type.name)
            .map(|at| name.to(at));
        let is_a_value = |it: &Place| matches!(self.meant(it, 0), Meant::Declared(all) if all.iter().all(|own| matches!(kind_of(own), Kind::Variable | Kind::EnumConstant)));
        let callee =
            name.holder().map(|open| open.step(-1)).filter(|callee| self.is_an_unknown_macro(callee));
        unknown
            .or(callee)
            .or(factor.filter(|it| is_unused && is_a_value(it)))
            .map(|it| Tie::Captured(format!("`{}`", it.text())))
    }

    fn macro_tie(&self, name: &Place) -> Option<Tie> {
        let (word, file) = (name.text(), name.file());
        let is_reserved = word.starts_with('_')
            || may_be_the_systems(word) && !word.ends_with("_MAX")
            || system::has_name(word);
        if is_reserved
            || is_a_switch(word)
            || asks_for_definitions(word)
            || self.lookup.is_set_by_the_build(word)
        {
            return protocol("the system or the build");
        }
        let is_a_default = name.source.item.as_ref().is_some_and(|item| {
            tested_words(&item.conditions).any(|tested| tested == word)
                || self.source_of(item).directives.iter().any(|it| {
                    !it.is_a_macro()
                        && it.at(0).span().start < name.span().start
                        && it.places().any(|it| it.text() == word)
                })
        });
        let wraps_its_namesake = name.source.places().skip(1).any(|it| it.text() == word);
        if is_a_default || wraps_its_namesake {
            return Some(Tie::Inherited("a header or a build".to_owned()));
        }
        let is_a_local = |it: &&Place| {
            it.binder().is_some()
                && !it.source.is_a_macro()
                && self.sight(it.file(), file) > Likelihood::Never
        };
        if let Some(local) = self.places(word).iter().find(is_a_local) {
            return Some(Tie::Captured(format!("its namesake at {}", local.location())));
        }
        let closure = self.lookup.includes.closure(file);
        let later = closure
            .outside
            .iter()
            .filter(|(header, how)| how.offset > name.span().start && !is_the_systems(header));
        let is_a_setting = name.source.parameters().is_none() && !self.is_used(name);
        let reader = later.map(|(header, _)| format!("<{header}>")).min();
        reader
            .or(is_a_setting.then(|| "a header from outside, since the tree does not use it".to_owned()))
            .map(Tie::Registered)
    }

    fn global_tie(&self, name: &Place) -> Option<Tie> {
        let (word, kind) = (name.text(), kind_of(name));
        let is_a_macro = !self
            .lookup
            .includes
            .visible(name.file(), &Name::new(word, Namespace::Macro), usize::MAX)
            .is_empty();
        let is_global = name.namespace().is_empty();
        if system::has_name(word) && (is_global || kind == Kind::Function)
            || (kind == Kind::Function && library::is_called_from_outside(word))
            // A call finds these by the types of its arguments.
            || (kind == Kind::Function && !is_plain_c(&name.file().path) && library::is_in_the_standard_namespace(word))
            || (is_global
                && (is_a_standard_type(word) || library::is_in_the_standard_namespace(word))
                && self.uses_the_standard_namespace(name))
            || is_among(OUTSIDE_NAMESPACES, word)
        {
            return protocol("the linker or a library");
        } else if is_a_macro
            || name.namespace().split("::").next().is_some_and(|outer| is_among(OUTSIDE_NAMESPACES, outer))
        {
            return Some(Tie::Inherited(if is_a_macro {
                "a macro".to_owned()
            } else {
                format!("`{}`", name.namespace())
            }));
        }
        let places = self.places(word);
        let own = places
            .iter()
            .filter(|it| {
                it.declared().is_some() && self.are_tied(it, name)
                    || it.is_qualified() && body_of(it).is_some()
            })
            .collect_vec();
        let is_defined = |it: &&Place| match kind {
            Kind::Function => {
                body_of(it).is_some()
                    || it.holder().is_none()
                        && it
                            .source
                            .item
                            .as_ref()
                            .is_some_and(|item| matches!(item.kind, Kind::Variable | Kind::Constant))
            }
            Kind::Type => {
                it.declared().is_some_and(|own| own.of_type.body.is_some() || own.kind == Kind::TypeAlias)
            }
            Kind::Variable => {
                it.holder().is_none()
                    && it.source.item.as_ref().is_some_and(|item| item.kind != Kind::Prototype)
            }
            _ => true,
        };
        let is_weak = |it: &&Place| {
            it.source.places().take_while(|it| it.text() != "{").any(|it| {
                it.text().to_lowercase().contains("weak")
                    && it.text() != "weak_ptr"
                    && it.declared().is_none()
            })
        };
        if !own.iter().any(is_defined) {
            Some(Tie::Linked("whatever defines it, which is not in the tree".to_owned()))
        } else if is_external(name) && kind != Kind::Type && (own.iter().any(is_weak) || !self.is_used(name))
        {
            Some(Tie::Linked("whatever uses it from outside the tree".to_owned()))
        } else {
            None
        }
    }

    fn uses_the_standard_namespace(&self, name: &Place) -> bool {
        self.places(name.text())
            .iter()
            .any(|it| has_word(&it.file().source, "using") && has_word(&it.file().source, "std"))
    }

    fn member_tie(&self, name: &Place, class: &Place) -> Option<Tie> {
        let (word, kind) = (name.text(), kind_of(name));
        let is_static = name.owner().is_some_and(|class| {
            let earlier = class.inside().rev().skip_while(|it| it.at >= name.at);
            earlier.take_while(|it| !matches!(it.text(), ";" | "}")).any(|it| it.text() == "static")
        });
        let is_data = matches!(kind, Kind::Field | Kind::EnumConstant);
        if library::is_a_protocol(word, is_data) && (kind != Kind::Field || is_static) {
            return protocol("the language or its library");
        }
        let is_a_specialisation = class.class_name().filter(|own| own.next() == "<");
        let stranger =
            self.lineage(class, 0).strangers.into_iter().find(|base| !library::is_a_plain_base(base.text()));
        if let Some(outer) = is_a_specialisation.or(stranger.filter(|_| kind != Kind::Field || is_static)) {
            return Some(Tie::Inherited(format!("`{}`", outer.text())));
        }
        // The outline takes a word for a local wherever one is in scope.
        let is_hidden_use = |it: &&Place| {
            it.binder().is_some_and(|own| own.owner().is_none())
                && !it.source.is_a_macro()
                && it.declared().is_none()
                && self.likelihood(it, name) > Likelihood::Never
        };
        let places = self.places(word);
        let is_overridden = || {
            places
                .iter()
                .filter(|it| it.owner().is_some() && self.are_tied(it, name))
                .any(|it| self.is_used(it))
        };
        match places.iter().find(is_hidden_use) {
            Some(usage) => Some(Tie::Captured(format!("the macro at {}", usage.location()))),
            None => (matches!(kind, Kind::Method | Kind::TypeAlias) && !is_overridden()).then(|| {
                Tie::Registered("a template from outside, since the tree does not use it".to_owned())
            }),
        }
    }

    pub fn tie_of_use(&self, name: &Place) -> Option<Tie> {
        let is_a_local = name.binder().is_some_and(|own| own.owner().is_none());
        let is_shown = |it: &Place| OWN_SIGNATURE.contains(&it.text());
        let by_a_macro = self.fates(name).into_iter().find_map(|fate| match fate {
            Fate::Tied(tie) => Some(tie),
            Fate::Member => is_a_local.then(|| Tie::Captured("a macro, as a member".to_owned())),
        });
        let is_in_a_signature = || {
            name.declared().is_some_and(|own| own.kind == Kind::TypeParameter)
                && self
                    .macros_of(&name.source)
                    .iter()
                    .chain([&name.source])
                    .flat_map(Source::places)
                    .any(|it| is_shown(&it))
        };
        by_a_macro.or_else(|| is_in_a_signature().then(|| Tie::Reflected("`__PRETTY_FUNCTION__`".to_owned())))
    }
}
