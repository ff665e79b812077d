//! The types of names and of what members are asked of, as far as declarations spell them out.

use super::index::Names;
use super::lookup::{MOST_HOPS, Meant, Type, Typed, is_a_type};
use super::source::Place;
use crate::prover::front::c::library::is_tag;
use crate::prover::model::{Kind, Name};
use crate::prover::words::is_among;

impl Names<'_, '_> {
    /// The type of what the member is asked of.
    pub fn receiver(&self, member: &Place, hops: usize) -> Type {
        let end = member.step(-2);
        let typed = match member.holder().filter(|_| matches!(end.text(), "{" | ",")) {
            Some(brace) => {
                let variable = brace.step(if brace.previous() == "=" { -2 } else { -1 });
                if variable.declared().is_some() {
                    self.declared_type(&variable, hops)
                } else {
                    Typed::default()
                }
            }
            None => self.value_type(&end, hops + 1),
        };
        match (member.previous(), typed) {
            (".", Typed { base, pointers: 0 }) | ("->", Typed { base, pointers: 1 }) => base,
            ("->", Typed { base: Type::Outside(Some(name)), pointers: 0 })
                if is_among("optional shared_ptr unique_ptr", name.text()) =>
            {
                let mut argument = (name.at + 2..name.at + 12)
                    .map(|at| name.to(at))
                    .skip_while(|it| it.text() == "const" || it.text() == "::" || it.next() == "::");
                let held =
                    argument.next().filter(|it| name.next() == "<" && matches!(it.next(), ">" | ">>" | ","));
                held.map_or(Type::Unknown, |held| self.named_type(&held, hops + 1).base)
            }
            _ => Type::Unknown,
        }
    }

    /// Of the type whose last name is at `name`.
    pub fn named_type(&self, name: &Place, hops: usize) -> Typed {
        let found = match self.meant(name, hops) {
            Meant::Declared(found) => found,
            Meant::Outside => return Typed { base: Type::Outside(Some(name.clone())), pointers: 0 },
            _ => return Typed::default(),
        };
        let is_whole = |it: &Place| {
            it.declared().is_some_and(|own| own.kind != Kind::Type || own.of_type.body.is_some())
        };
        let mut whole: Vec<Place> =
            found.iter().filter(|it| is_whole(it) && is_a_type(it)).cloned().collect();
        // A class may be only named here, and an alias may have the name of its own structure.
        if whole.is_empty() && found.iter().all(is_a_type) {
            let items = self.lookup.includes.in_any_header(&Name::any(name.text()));
            let places = items.iter().flat_map(|item| self.source_of(item).places());
            whole.extend(places.filter(|it| {
                it.text() == name.text()
                    && is_whole(it)
                    && found.iter().any(|own| own.namespace() == it.namespace() && own.owner() == it.owner())
            }));
        }
        if whole.iter().any(|it| it.declared().is_some_and(|own| own.kind == Kind::Type)) {
            whole.retain(|it| {
                it.declared()
                    .is_some_and(|own| own.kind == Kind::Type || own.pointers > 0 && !is_tag(name.previous()))
            });
        }
        whole.dedup();
        match whole.as_slice() {
            [only] => self.declared_type(only, hops),
            _ => Typed::default(),
        }
    }

    /// Of a variable, of what a function returns, or of what an alias stands for.
    pub fn declared_type(&self, name: &Place, hops: usize) -> Typed {
        let Some(own) = name.declared() else { return Typed::default() };
        let typed = match (own.of_type.body, own.of_type.name) {
            (Some(brace), _) => Typed { base: Type::Class(name.to(brace)), pointers: 0 },
            (_, Some(written)) if written != name.at => self.named_type(&name.to(written), hops + 2),
            _ if own.of_type.is_built_in => Typed { base: Type::Outside(None), pointers: 0 },
            _ => Typed::default(),
        };
        Typed { pointers: typed.pointers + own.pointers, ..typed }
    }

    /// Of the chain of fields, calls and subscripts that ends at `end`.
    pub fn value_type(&self, end: &Place, hops: usize) -> Typed {
        let opener = end.partner().filter(|open| open.at < end.at);
        match (end.text(), opener) {
            _ if hops > MOST_HOPS => Typed::default(),
            ("this", _) => {
                let class = self.classes_around(end, hops).into_iter().next().flatten();
                Typed { base: class.map_or(Type::Unknown, Type::Class), pointers: 1 }
            }
            ("]", Some(open)) => {
                let Typed { base, pointers } = self.value_type(&open.step(-1), hops + 1);
                pointers.checked_sub(1).map_or(Typed::default(), |pointers| Typed { base, pointers })
            }
            (")", Some(open)) if open.step(-1).is_a_word() => self.type_of_name(&open.step(-1), true, hops),
            _ if end.is_a_word() => self.type_of_name(end, false, hops),
            _ => Typed::default(),
        }
    }

    fn type_of_name(&self, name: &Place, is_called: bool, hops: usize) -> Typed {
        let is_a_macro = !self.macros_named(name).is_empty();
        let Meant::Declared(found) = self.meant(name, hops + 1) else { return Typed::default() };
        if is_called && !is_a_macro && found.iter().all(is_a_type) && name.previous() != "new" {
            return self.named_type(name, hops + 1);
        }
        let is_fitting = |it: &Place| {
            it.declared().is_some_and(|own| {
                matches!(own.kind, Kind::Function | Kind::Method) == is_called && !is_a_type(it)
            })
        };
        let mut types = found.iter().map(|it| {
            if is_fitting(it) && !is_a_macro { self.declared_type(it, hops + 1) } else { Typed::default() }
        });
        let first = types.next().unwrap_or_default();
        let is_alike = |other: Typed| {
            other.pointers == first.pointers
                && match (&other.base, &first.base) {
                    (Type::Class(one), Type::Class(own)) => one == own,
                    (Type::Outside(one), Type::Outside(own)) => {
                        one.as_ref().map(Place::text) == own.as_ref().map(Place::text)
                            && one.as_ref().is_none_or(|it| it.next() != "<")
                    }
                    _ => false,
                }
        };
        if types.all(is_alike) { first } else { Typed::default() }
    }
}
