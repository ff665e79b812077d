//! The types that declarations settle. Anything that would take inference is unknown.

use itertools::Itertools;

use super::tree::{Lookup, Node, Tree};
use crate::prover::model::{
    Binding, Construct, Hazard, ItemRef, Kind, Literal, Meaning, Operator, Origin, Resolution, Slot, Storage,
    TokenKind, Typing, Usage,
};
use crate::prover::words::has_word;

/// Of a chain of variables that each take their type from the last.
const MOST_HOPS: usize = 8;
/// What a member calls the type that it belongs to.
const RELATIVE: &str = "Self";

#[derive(Clone)]
pub struct Type {
    /// Without white space.
    pub text: String,
    /// Of each name in it. `None` for a type that no code writes.
    meanings: Option<Vec<Meaning>>,
    /// It has a type parameter, which may stand for anything.
    is_generic: bool,
}

impl Type {
    pub fn built_in(text: &str) -> Self {
        Self { text: text.to_owned(), meanings: None, is_generic: false }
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

/// The type that a member belongs to, where it stands outside that type's definition.
pub fn owner_of(member: &ItemRef) -> Option<&str> {
    member.binds.first()?.owner.as_deref()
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
        let is_generic = node.descendants().any(|name| matches!(name.token().kind, TokenKind::Local(_)));
        (!is_local).then(|| Type { text: text.replace("'static", ""), meanings: Some(meanings), is_generic })
    }

    pub fn result_of(self, function: Node) -> Option<Type> {
        self.written(function.child(Slot::Result)?)
    }

    /// The part of a result's type that a success carries.
    pub fn success_in(self, result: Node<'_>) -> Option<Node<'_>> {
        let whole = self.written(result)?;
        let (success, _) = (self.typing.outcomes)(&whole.text)?;
        result.descendants().skip(1).find(|part| self.written(*part).is_some_and(|it| it.text == success))
    }

    /// Whether it is the type that `member` belongs to.
    pub fn is_the_owner(self, of_type: &Type, member: &ItemRef) -> bool {
        of_type.text == RELATIVE || Some(&*of_type.text) == owner_of(member)
    }

    /// Whether a value of it, in code of `user`, may hold a borrow. A type's name may leave its lifetimes out.
    pub fn may_borrow(self, of_type: &Type, user: &ItemRef) -> bool {
        let has_parameters =
            |item: &ItemRef| item.tokens.iter().any(|it| item.file.text(it.span()).starts_with(b"'"));
        let may_hide_one = |binding: &Binding| match &binding.target {
            Resolution::Definition(item) => has_parameters(item),
            Resolution::Builtin(_) => false,
            Resolution::Dependency(path) => {
                !(self.typing.owns_its_value)(binding.rest.last().unwrap_or(path))
            }
            _ => true,
        };
        let is_relative = has_word(of_type.text.as_bytes(), RELATIVE);
        let is_plain = |owner: &str| {
            let is_generic =
                |own: &ItemRef| own.tokens.iter().any(|it| matches!(it.kind, TokenKind::Local(_)));
            let named = user.file.items_named(owner).map(|id| user.file.item(id)).exactly_one();
            named.is_ok_and(|own| {
                own.kind == Kind::Type
                    && own.module == user.module
                    && !has_parameters(&own)
                    && !is_generic(&own)
            })
        };
        of_type.is_generic
            || of_type.text.contains(['&', '\''])
            || of_type.text.starts_with("impl")
            || (is_relative && !owner_of(user).is_some_and(is_plain))
            || of_type.meanings.iter().flatten().flatten().any(may_hide_one)
    }

    pub fn of(self, node: Node) -> Option<Type> {
        self.within(node, MOST_HOPS)
    }

    fn within(self, node: Node, hops: usize) -> Option<Type> {
        match node.construct() {
            Construct::Literal(Literal { of_type, .. }) => of_type.map(Type::built_in),
            Construct::Local(..) => self.of_variable(node, hops.checked_sub(1)?),
            Construct::Reference => self.declared(node, |it| it.child(Slot::Type)),
            Construct::Call => self.declared(node.child(Slot::Callee)?, |it| it.child(Slot::Result)),
            Construct::Eager if node.has(Hazard::Exit) => {
                let callee = node.child(Slot::Value)?.child(Slot::Callee)?;
                self.declared(callee, |it| self.success_in(it.child(Slot::Result)?))
            }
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
        let callee = value.child(Slot::Callee).filter(|_| value.is(Construct::Call))?;
        self.declared(callee, |it| it.child(Slot::Result)?.listed().get(place).copied())
    }

    fn definition_of(self, name: Node) -> Option<ItemRef> {
        let user = &name.tree.item;
        if let Some([owner, _, member]) = name.children().collect_array()
            && owner.has(Hazard::OfItsClass)
        {
            let word = member.source();
            let members = user.file.members_named(user.parent, &word).map(|id| user.file.item(id));
            return members.filter(|member| owner_of(member) == owner_of(user)).exactly_one().ok();
        }
        match name.meaning(self.lookup)?.as_slice() {
            [Binding { target: Resolution::Definition(item), rest, .. }] if rest.is_empty() => {
                Some(item.clone())
            }
            _ => None,
        }
    }

    /// The type that `pick` finds in the one definition that a name leads to.
    fn declared(self, name: Node, pick: impl Fn(Node<'_>) -> Option<Node<'_>>) -> Option<Type> {
        let item = self.definition_of(name)?;
        let tree = Tree::of(&item).filter(|_| item.kind != Kind::Type)?;
        let definition = tree.definition().filter(|own| own.oddity(item.word().as_bytes()).is_none())?;
        let user = &name.tree.item;
        let is_beside = (item.container(), owner_of(&item)) == (user.container(), owner_of(user));
        let is_in_force =
            |own: &Type| !own.is_generic && (is_beside || !has_word(own.text.as_bytes(), RELATIVE));
        self.written(pick(definition)?).filter(is_in_force)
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
