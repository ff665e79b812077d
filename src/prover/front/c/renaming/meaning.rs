//! Whether a word means a declaration, and whether two declarations go together.

use super::index::Names;
use super::library::{is_one_word, may_be_an_outside_member};
use super::lookup::{Meant, Type};
use super::macros::Fate;
use super::source::Place;
use crate::prover::front::c::files::{is_header, is_plain_c};
use crate::prover::front::c::library::{is_built_in_type, is_tag, is_the_systems};
use crate::prover::front::c::linkage::{Linkage, is_c_linkage, linkage_of};
use crate::prover::front::c::scopes::Home;
use crate::prover::front::c::system;
use crate::prover::model::{Kind, Tie};
use crate::prover::resolve::Likelihood;

/// Whether it is the name in a `#define`, or in the test of an include guard.
pub fn names_a_macro(name: &Place) -> bool {
    name.source.directive.is_some() && name.declared().is_none()
}

pub fn kind_of(name: &Place) -> Kind {
    name.declared().map_or(Kind::Macro, |own| own.kind)
}

pub fn is_in_a_file(name: &Place) -> bool {
    name.declared().is_some_and(|own| own.home == Home::File)
}

/// Whether the linker sees it, or sees the names of other things that have its own in them.
pub fn is_external(name: &Place) -> bool {
    let is_hidden = name.holder().is_none()
        && name.source.item.as_ref().is_some_and(|item| linkage_of(item) == Linkage::Static);
    is_in_a_file(name) && !is_hidden && matches!(kind_of(name), Kind::Function | Kind::Variable | Kind::Type)
}

/// Whether its symbol is its name as it stands.
pub fn is_a_plain_symbol(name: &Place) -> bool {
    let is_c = name
        .source
        .item
        .as_ref()
        .is_some_and(|item| item.conditions.iter().any(is_c_linkage) || item.has_token("\"C\""));
    is_external(name)
        && match kind_of(name) {
            Kind::Function => is_c || is_plain_c(&name.file().path),
            kind => kind == Kind::Variable && (is_c || name.namespace().is_empty()),
        }
}

fn perhaps_if(condition: bool) -> Likelihood {
    if condition { Likelihood::Perhaps } else { Likelihood::Never }
}

impl Names<'_, '_> {
    fn may_meet(&self, one: &Place, other: &Place) -> bool {
        self.sight(one.file(), other.file()).max(self.sight(other.file(), one.file())) > Likelihood::Never
    }

    /// Whether one derives from the other, or they are forms of one class.
    pub fn are_kin(&self, one: &Place, other: &Place) -> bool {
        let derives = |heir: &Place, base: &Place| {
            let all = self.lineage(heir, 0);
            let may_be_it = |it: &Place| {
                it.binder().is_some() || base.class_name().is_some_and(|own| own.text() == it.text())
            };
            all.classes.contains(base) || all.strangers.iter().any(may_be_it)
        };
        let are_namesakes = one.class_name().zip(other.class_name()).is_some_and(|(one, other)| {
            one.text() == other.text()
                && (one.declared().is_none() || other.declared().is_none() || self.are_tied(&one, &other))
        });
        are_namesakes || derives(one, other) || derives(other, one)
    }

    /// For two declarations of one name.
    pub fn are_tied(&self, one: &Place, other: &Place) -> bool {
        let is_own_to_its_file = |name: &Place| {
            is_plain_c(&name.file().path)
                && name.declared().is_some_and(|it| it.kind == Kind::Type && it.of_type.body.is_some())
        };
        match (one.owner(), other.owner()) {
            _ if one == other => true,
            _ if names_a_macro(one) || names_a_macro(other) => self.may_meet(one, other),
            (Some(first), Some(second)) => self.are_kin(&first, &second),
            _ if is_in_a_file(one) && is_in_a_file(other) => {
                let are_linked = is_external(one)
                    && is_external(other)
                    && !(is_own_to_its_file(one) && is_own_to_its_file(other));
                let is_same_namespace = one.namespace() == other.namespace()
                    || (is_a_plain_symbol(one) && is_a_plain_symbol(other));
                is_same_namespace && (are_linked || self.may_meet(one, other))
            }
            // C has no scope for the types and enumerators inside a structure.
            (Some(_), None) if is_in_a_file(other) => self.may_escape(one) && self.may_meet(one, other),
            (None, Some(_)) if is_in_a_file(one) => self.may_escape(other) && self.may_meet(one, other),
            _ => one.binder().is_some() && one.binder() == other.binder(),
        }
    }

    fn may_escape(&self, member: &Place) -> bool {
        matches!(kind_of(member), Kind::Type | Kind::EnumConstant) && is_plain_c(&member.file().path)
    }

    /// Whether the use does to the name what cannot be done to the declaration.
    fn is_misfit(&self, usage: &Place, name: &Place) -> bool {
        let is_plain_data = kind_of(name) == Kind::Field
            && name.next() != ")"
            && match self.declared_type(name, 0).base {
                _ if name.next() == "[" || is_built_in_type(name.previous()) => true,
                Type::Outside(None) => {
                    !name.declared().is_some_and(|own| own.pointers > 0 && name.next() != "[")
                }
                Type::Class(class) => self.lineage(&class, 0).classes.iter().all(|it| {
                    it.class().is_some_and(|own| own.bases.is_empty())
                        && it.inside().all(|it| it.text() != "operator")
                }),
                _ => false,
            };
        (usage.previous() == "namespace" && name.owner().is_some())
            || (usage.next() == "::"
                && !matches!(kind_of(name), Kind::Type | Kind::TypeAlias | Kind::TypeParameter))
            || (usage.next() == "(" && usage.follows_a_dot() && is_plain_data)
    }

    /// Whether a bare word stands where no class that has the member can be around it.
    fn is_outside_of(&self, usage: &Place, class: &Place) -> bool {
        let around = self.classes_around(usage, 0);
        let is_read =
            usage.source.item.as_ref().is_some_and(|item| item.kind == Kind::Function || !around.is_empty());
        is_read && around.iter().all(|own| own.as_ref().is_some_and(|own| !self.are_kin(own, class)))
    }

    fn may_mean_macro(&self, usage: &Place, name: &Place) -> Likelihood {
        let is_left_alone =
            name.source.parameters().is_some() && usage.next() != "(" && usage.source.directive.is_none();
        let is_tested = usage.source.directive.as_deref().is_some_and(|it| it != "#define");
        match self.sight(usage.file(), name.file()) {
            _ if !name.source.is_a_macro() => Likelihood::Perhaps,
            Likelihood::Surely if is_left_alone => Likelihood::Perhaps,
            // The build may include a header in every file.
            Likelihood::Never => perhaps_if(
                is_header(&name.file().path)
                    && (is_tested || !matches!(self.meant(usage, 0), Meant::Declared(_))),
            ),
            sight => sight,
        }
    }

    /// A word in a macro means whatever its users see, which is settled if the tree declares nothing else by it.
    fn may_mean_in_a_macro(&self, usage: &Place, name: &Place) -> Likelihood {
        let is_another =
            |it: &Place| it.declared().is_some() && it.source.directive.is_none() && !self.are_tied(it, name);
        let is_alone = || !self.places(name.text()).iter().any(is_another);
        match self.sight(usage.file(), name.file()) {
            Likelihood::Never if !is_external(name) => Likelihood::Never,
            _ if is_alone()
                && !usage.is_qualified()
                && (name.owner().is_none() || !is_one_word(name.text())) =>
            {
                Likelihood::Surely
            }
            _ => Likelihood::Perhaps,
        }
    }

    pub fn likelihood(&self, usage: &Place, name: &Place) -> Likelihood {
        if names_a_macro(name) {
            return self.may_mean_macro(usage, name);
        } else if usage
            .source
            .directive
            .as_deref()
            .is_some_and(|it| it.starts_with("#if") || it.starts_with("#el") || it == "#undef")
            || self.is_misfit(usage, name)
        {
            return Likelihood::Never;
        }
        let as_a_member = || {
            name.owner().map_or(Likelihood::Never, |class| {
                perhaps_if(self.can_use(usage, name, &class, &mut Vec::new()))
            })
        };
        let fates = self.fates(usage);
        let may_be_a_member = fates.iter().any(|fate| !matches!(fate, Fate::Tied(Tie::Stringified(_))));
        let is_seen = || self.sight(usage.file(), name.file()) > Likelihood::Never;
        let by_lookup = match self.meant(usage, 0) {
            Meant::Declared(found) if found.iter().all(|it| self.are_tied(it, name)) && !found.is_empty() => {
                Likelihood::Surely
            }
            Meant::Declared(found) | Meant::Guessed(found) => {
                // A template in a header may call a function that is declared after it.
                let may_come_later = kind_of(name) == Kind::Function
                    && is_header(&usage.file().path)
                    && !usage.is_qualified()
                    && found.iter().all(is_in_a_file);
                let may_be_of_a_fixture = name.owner().is_some()
                    && found.iter().all(is_in_a_file)
                    && usage.source.item.as_ref().is_some_and(|it| it.kind == Kind::MacroCall);
                perhaps_if(
                    found.iter().any(|it| self.are_tied(it, name))
                        || ((may_come_later || may_be_of_a_fixture) && is_seen()),
                )
            }
            Meant::Outside => Likelihood::Never,
            Meant::Member => as_a_member(),
            Meant::Unbound
                if is_tag(usage.previous())
                    && is_external(name)
                    && kind_of(name) == Kind::Type
                    && is_seen() =>
            {
                Likelihood::Surely
            }
            Meant::Unbound
                if matches!(kind_of(name), Kind::Field | Kind::Method)
                    && name.owner().is_some_and(|class| self.is_outside_of(usage, &class)) =>
            {
                Likelihood::Never
            }
            Meant::Unknown
                if usage.source.is_a_macro()
                    && name.owner().is_some()
                    && as_a_member() == Likelihood::Never =>
            {
                Likelihood::Never
            }
            Meant::Unknown if usage.source.is_a_macro() => self.may_mean_in_a_macro(usage, name),
            Meant::Unbound | Meant::Unknown
                if name.owner().is_some() && kind_of(name) != Kind::EnumConstant =>
            {
                as_a_member()
            }
            Meant::Unbound | Meant::Unknown => perhaps_if(is_external(name) || is_seen()),
        };
        match fates.iter().any(|fate| matches!(fate, Fate::Member)) {
            true => as_a_member().max(by_lookup.min(Likelihood::Perhaps)),
            false if may_be_a_member && matches!(usage.previous(), "(" | ",") => by_lookup.max(as_a_member()),
            false => by_lookup,
        }
    }

    /// A third party's header may have any member, and one of C++ any of one word. The system's own have few.
    pub fn may_be_of_outsiders(&self, usage: &Place) -> bool {
        let (word, closure) = (usage.text(), self.lookup.includes.closure(usage.file()));
        let is_of_c = |header: &String| is_the_systems(header) && header.ends_with(".h");
        let is_bare = !usage.follows_a_dot() && !usage.is_qualified();
        let is_something_else = |it: &Place| it.declared().is_some() && it.owner().is_none();
        may_be_an_outside_member(word)
            || !closure.outside.keys().all(|header| is_the_systems(header))
            || (is_one_word(word)
                && (!closure.outside.keys().all(is_of_c) || ["fd", "events", "quot", "rem"].contains(&word)))
            || (is_bare
                && (system::has_name(word)
                    || (usage.source.directive.is_some() && self.places(word).iter().any(is_something_else))))
            || (is_bare
                && matches!(self.meant(usage, 0), Meant::Declared(found) if found.iter().any(is_something_else))
                && !self.fates(usage).iter().any(|it| matches!(it, Fate::Member)))
    }
}
