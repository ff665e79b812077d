//! The types of names and of what members are asked of, as far as declarations spell them out.

use super::index::Names;
use super::lookup::{MOST_HOPS, Meant, Type, Typed, is_a_type};
use super::source::Place;
use crate::prover::front::c::library::is_tag;
use crate::prover::model::{Kind, Name};
use crate::prover::words::is_among;

const POINTERS: &str = "optional shared_ptr unique_ptr";
const SEQUENCES: &str = "array deque list span vector";

/// Whether the template at `name` has one plain argument, and ends the list that it stands in.
fn is_only_argument(name: &Place) -> bool {
    name.step(2).next() == ">>" || (name.step(2).next() == ">" && name.step(3).next() == ">")
}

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
            ("->", holder) => match self.held_by(&holder, POINTERS, hops) {
                Typed { base, pointers: 0 } => base,
                _ => Type::Unknown,
            },
            _ => Type::Unknown,
        }
    }

    /// The first argument of a type that is one of the standard `templates`.
    fn held_by(&self, holder: &Typed, templates: &str, hops: usize) -> Typed {
        let Typed { base: Type::Outside(Some(name)), pointers: 0 } = holder else { return Typed::default() };
        let mut argument = (name.at + 2..name.at + 12)
            .map(|at| name.to(at))
            .skip_while(|it| it.text() == "const" || it.text() == "::" || it.next() == "::");
        let Some(held) = argument.next().filter(|_| name.next() == "<" && is_among(templates, name.text()))
        else {
            return Typed::default();
        };
        let is_a_pointer = held.next() == "*";
        let last = if is_a_pointer { held.step(1) } else { held.clone() };
        let is_a_smart_pointer =
            last.next() == "<" && !is_a_pointer && is_among(POINTERS, held.text()) && is_only_argument(&held);
        if !is_a_smart_pointer && !matches!(last.next(), ">" | ">>" | ",") {
            return Typed::default();
        }
        let typed = self.named_type(&held, hops + 1);
        Typed { pointers: if is_a_pointer { typed.pointers + 1 } else { typed.pointers }, ..typed }
    }

    /// The last token of what `for (auto& name : …)` goes through.
    fn range_of(name: &Place) -> Option<Place> {
        let before = if matches!(name.previous(), "&" | "&&" | "*") { name.step(-1) } else { name.clone() };
        let open = name.holder().filter(|open| open.previous() == "for" && name.next() == ":")?;
        let end = open.partner()?.step(-1);
        let is_a_chain =
            |at: usize| name.to(at).is_a_word() || matches!(name.to(at).text(), "." | "->" | "(" | ")");
        (before.previous() == "auto" && name.step(2).is_a_word() && (name.at + 2..=end.at).all(is_a_chain))
            .then_some(end)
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
        if let Some(end) = Self::range_of(name) {
            return self.held_by(&self.value_type(&end, hops + 1), SEQUENCES, hops);
        }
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
                let whole = self.value_type(&open.step(-1), hops + 1);
                match whole.pointers.checked_sub(1) {
                    Some(pointers) => Typed { pointers, ..whole },
                    None => self.held_by(&whole, SEQUENCES, hops),
                }
            }
            (")", Some(open))
                if is_among("at back front", open.previous())
                    && open.step(-1).previous() == "."
                    && let whole @ Typed { base: Type::Outside(_), .. } =
                        self.value_type(&open.step(-3), hops + 1) =>
            {
                self.held_by(&whole, SEQUENCES, hops)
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
