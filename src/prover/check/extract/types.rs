//! The types that declarations settle. Anything that would take inference is unknown.

use itertools::Itertools;

use super::tree::{Lookup, Node, Tree};
use crate::prover::model::{
    Binding, Construct, Hazard, Kind, Literal, Meaning, Operator, Origin, Resolution, Slot, Storage,
    TokenKind, Typing, Usage,
};

/// Of a chain of variables that each take their type from the last.
const MOST_HOPS: usize = 8;

#[derive(Clone)]
pub struct Type {
    /// Without white space.
    pub text: String,
    /// Of each name in it. `None` for a type that no code writes.
    meanings: Option<Vec<Meaning>>,
}

impl Type {
    pub fn built_in(text: &str) -> Self {
        Self { text: text.to_owned(), meanings: None }
    }

    fn is_built_in(&self) -> bool {
        self.meanings.iter().flatten().flatten().all(|binding| binding.path().is_none())
    }

    pub fn is(&self, other: &Self) -> bool {
        let targets = |meaning: &Meaning| {
            meaning.iter().map(|own| (own.target.clone(), own.rest.clone())).collect_vec()
        };
        self.text == other.text
            && match self.meanings.as_ref().zip(other.meanings.as_ref()) {
                Some((own, others)) => own.iter().map(targets).eq(others.iter().map(targets)),
                None => self.is_built_in() && other.is_built_in(),
            }
    }
}

pub fn are_one(one: Option<&Type>, other: Option<&Type>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.is(other))
}

/// Of the side that has the helpers.
#[derive(Clone, Copy)]
pub struct Types<'w> {
    pub lookup: Lookup<'w>,
    pub typing: &'static Typing,
}

impl Types<'_> {
    pub fn storage(self, of_type: &Type) -> Storage {
        match (self.typing.storage)(&of_type.text) {
            Storage::Scalar if !of_type.is_built_in() => Storage::Value,
            storage => storage,
        }
    }

    pub fn is_scalar(self, of_type: Option<&Type>) -> bool {
        of_type.is_some_and(|of_type| self.storage(of_type) == Storage::Scalar)
    }

    pub fn written(self, node: Node) -> Option<Type> {
        let text: String = node.descendants().map(|leaf| String::from_utf8_lossy(leaf.text())).collect();
        let meanings = node.descendants().filter_map(|name| name.meaning(self.lookup)).collect();
        let is_local = node.descendants().any(|name| name.variable().is_some());
        (!is_local).then(|| Type { text: text.replace("'static", ""), meanings: Some(meanings) })
    }

    pub fn result_of(self, function: Node) -> Option<Type> {
        self.written(function.child(Slot::Result)?)
    }

    pub fn of(self, node: Node) -> Option<Type> {
        self.within(node, MOST_HOPS)
    }

    fn within(self, node: Node, hops: usize) -> Option<Type> {
        match node.construct() {
            Construct::Literal(Literal { of_type, .. }) => of_type.map(Type::built_in),
            Construct::Local(..) => self.of_variable(node, hops.checked_sub(1)?),
            Construct::Reference => self.declared(node, Slot::Type, None),
            Construct::Call => self.declared(node.child(Slot::Callee)?, Slot::Result, None),
            Construct::Eager | Construct::Operator(_) if let Some(own) = node.child(Slot::Type) => {
                self.written(own)
            }
            Construct::Operator(Operator::Comparison | Operator::Logical) => {
                Some(Type::built_in(self.typing.boolean))
            }
            Construct::Operator(Operator::Arithmetic) => self.of_arithmetic(node, hops),
            _ => None,
        }
    }

    fn of_arithmetic(self, node: Node, hops: usize) -> Option<Type> {
        let adapts = |part: &Node| self.typing.has_values && part.is_literal();
        let types =
            node.parts().filter(|part| !adapts(part)).map(|part| self.within(part, hops)).collect_vec();
        let is_text = |own: &&Type| !self.typing.has_values && own.text == "String" && own.is_built_in();
        let first = types.first()?.as_ref();
        let is_uniform = self.is_scalar(first) && types.iter().all(|own| are_one(own.as_ref(), first));
        types.iter().flatten().find(is_text).or(first.filter(|_| is_uniform)).cloned()
    }

    fn of_variable(self, name: Node, hops: usize) -> Option<Type> {
        let id = name.variable()?;
        let Origin::Local(offset) = name.tree.item.file.symbols[id].origin else { return None };
        let own = name.tree.occurrences(id).find(|own| own.token().span().start == offset)?;
        let target = own.lineage().take(2).find(|outer| outer.slot() == Slot::Target)?;
        let declaration = target.parent().filter(|_| target == own || target.is(Construct::List))?;
        if let Some(of_type) = declaration.child(Slot::Type) {
            return self.written(of_type).filter(|_| target == own);
        }
        // A constant with no type takes one at each use.
        let is_loose = self.typing.has_values && own.usage() == Usage::Fix;
        let is_alone = declaration.is(Construct::Binding) && declaration.in_slot(Slot::Target).count() == 1;
        let value = declaration.child(Slot::Value).filter(|_| is_alone && !is_loose)?;
        if target == own {
            return self.within(value, hops);
        }
        let place = target.listed().iter().position(|member| *member == own)?;
        self.declared(
            value.child(Slot::Callee).filter(|_| value.is(Construct::Call))?,
            Slot::Result,
            Some(place),
        )
    }

    /// The type in a slot of the one definition that a name leads to, or one of a list of types there.
    fn declared(self, name: Node, slot: Slot, place: Option<usize>) -> Option<Type> {
        let meaning = name.meaning(self.lookup)?;
        let [Binding { target: Resolution::Definition(item), rest, .. }] = meaning.as_slice() else {
            return None;
        };
        let tree = Tree::of(item).filter(|_| rest.is_empty() && item.kind != Kind::Type)?;
        let definition = tree.definition().filter(|own| own.oddity(item.word().as_bytes()).is_none())?;
        let whole = definition.child(slot)?;
        let own = place.map_or(Some(whole), |place| whole.listed().get(place).copied())?;
        let is_relative = |part: Node| {
            matches!(part.token().kind, TokenKind::Local(_))
                || part.has(Hazard::OfItsClass)
                || part.text() == b"Self"
        };
        self.written(own).filter(|_| !own.descendants().any(is_relative))
    }

    /// The type that its place turns any value into.
    pub fn asked_for(self, place: Node) -> Option<Type> {
        let parent = place.parent()?;
        match (parent.construct(), place.slot()) {
            (Construct::Binding, Slot::Value) => match parent.child(Slot::Type) {
                Some(of_type) => self.written(of_type).filter(|_| parent.in_slot(Slot::Target).count() == 1),
                None => {
                    self.of(parent.child(Slot::Target).filter(|target| target.usage() == Usage::Write)?)
                }
            },
            (Construct::Return, Slot::Value) => self.result_of(place.frame()?),
            (_, Slot::Condition) | (Construct::Operator(Operator::Logical), _) => {
                Some(Type::built_in(self.typing.boolean))
            }
            _ => None,
        }
    }
}
