//! The places at which the side that has helpers differs from the side that is flat.

use itertools::Itertools;

use super::helper::Helper;
use super::tree::Node;
use crate::prover::model::{Hazard, Slot, SymbolId, TokenKind};

/// How a call stands in its statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The statement is the call, and at most binds the variables that the helper returns.
    Statement,
    /// The statement returns what the call does.
    Tail,
    /// The helper ends by returning an expression, which stands where the call does.
    Value,
}

/// A name that stands for a value.
#[derive(Clone)]
pub struct Substitution<'t> {
    /// The parameter or the declaration.
    pub binding: Node<'t>,
    /// Its name there. A constant has none.
    pub name: Option<Node<'t>>,
    pub value: Node<'t>,
    /// Each use, and what the flat side has in its place.
    pub uses: Vec<(Node<'t>, Node<'t>)>,
}

impl<'t> Substitution<'t> {
    pub fn new(binding: Node<'t>, name: Option<Node<'t>>, value: Node<'t>) -> Self {
        Self { binding, name, value, uses: Vec::new() }
    }

    pub fn variable(&self) -> Option<SymbolId> {
        self.name?.variable()
    }

    pub fn declared_type(&self) -> Option<Node<'t>> {
        self.binding.child(Slot::Type)
    }
}

/// Gives each parameter of `function` its argument.
pub fn arguments_for<'t>(
    function: Node<'t>,
    object: Option<Node<'t>>,
    call: Node<'t>,
) -> Option<Vec<Substitution<'t>>> {
    let names = |slot: Slot| {
        let named = |binding: Node<'t>| binding.in_slot(Slot::Target).map(move |name| (binding, name));
        function.in_slot(slot).flat_map(named).collect_vec()
    };
    let mut filled = Vec::new();
    match (names(Slot::Receiver).as_slice(), object) {
        ([(binding, name)], Some(object)) => filled.push(Substitution::new(*binding, Some(*name), object)),
        ([], Some(object)) if object.variable().is_none() || function.child(Slot::Receiver).is_some() => {}
        ([], None) if function.child(Slot::Receiver).is_none() => {}
        _ => return None,
    }
    let (mut positional, mut named) = (names(Slot::Parameter), names(Slot::NamedParameter));
    positional.reverse();
    for argument in call.in_slot(Slot::Argument) {
        let keyword = argument.children().next().filter(|first| first.token().kind == TokenKind::Argument);
        let ((binding, name), value) = match keyword {
            Some(keyword) => {
                named.append(&mut positional);
                let place = named.iter().position(|(_, name)| name.text() == keyword.text())?;
                (named.remove(place), argument.child(Slot::Value)?)
            }
            None => (positional.pop()?, argument),
        };
        filled.push(Substitution::new(binding, Some(name), value));
    }
    let is_complete = positional.is_empty()
        && named.is_empty()
        && filled.iter().all(|own| own.variable().is_some())
        && filled.iter().map(Substitution::variable).all_unique();
    is_complete.then_some(filled)
}

#[derive(Clone)]
pub struct Call<'t> {
    pub helper: Helper<'t>,
    /// With its `await`, or with what takes the value out of a successful result.
    pub node: Node<'t>,
    /// What a method is called on.
    pub object: Option<Node<'t>>,
    pub form: Form,
    pub arguments: Vec<Substitution<'t>>,
    /// The first occurrence of each of the helper's own variables, and the flat side's there.
    pub locals: Vec<(Node<'t>, Node<'t>)>,
    /// What the flat side has for the body: statements, and for [`Form::Value`] then an expression.
    pub block: Vec<Node<'t>>,
    pub results: Vec<Outcome<'t>>,
    /// The statement that only passes the call's failure on.
    pub forwarder: Option<Node<'t>>,
    pub assignment: Option<Assignment<'t>>,
}

/// The caller binds what the helper returns in several places, and the flat side assigns in each.
#[derive(Clone)]
pub struct Assignment<'t> {
    pub target: Node<'t>,
    /// Each `return`, with the flat side's name that is assigned to in its place.
    pub exits: Vec<(Node<'t>, Node<'t>)>,
}

/// A variable that a helper returns.
#[derive(Clone, Copy)]
pub struct Outcome<'t> {
    pub returned: Node<'t>,
    pub flat: Node<'t>,
    /// `None` if the caller drops it.
    pub target: Option<Node<'t>>,
}

impl<'t> Call<'t> {
    /// Whether the caller goes on only if the helper reaches the `return` that it ends in.
    pub fn is_unwrapped(&self) -> bool {
        self.node.has(Hazard::Exit) || self.forwarder.is_some()
    }

    /// Whether the caller returns at once if the helper fails.
    pub fn passes_failures_on(&self) -> bool {
        self.is_unwrapped() || self.node.parent().is_some_and(|outer| outer.has(Hazard::Exit))
    }

    /// What [`Self::node`] gives when the helper reaches its end.
    pub fn value(&self) -> Option<Node<'t>> {
        let returned = self.helper.returned()?;
        if self.is_unwrapped() { returned.child(Slot::Argument) } else { Some(returned) }
    }

    /// The caller's variable that a receiver stands for, where a keyword names that.
    pub fn local_receiver(&self) -> Option<Node<'t>> {
        let is_a_keyword = |receiver: Node| receiver.child(Slot::Target).is_none();
        let has_one = self.helper.definition.child(Slot::Receiver).is_some_and(is_a_keyword);
        self.object.filter(|object| has_one && object.variable().is_some())
    }

    pub fn contains(&self, flat: Node) -> bool {
        self.block.iter().any(|part| part.contains(flat))
    }

    /// Each node of the block.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'t>> {
        self.block.iter().flat_map(|part| part.descendants())
    }

    /// The statements of the block.
    pub fn statements(&self) -> &[Node<'t>] {
        let count = self.block.len().saturating_sub(usize::from(self.form == Form::Value));
        self.block.get(..count).unwrap_or_default()
    }
}

/// What one pair of items differs by.
#[derive(Default)]
pub struct Sites<'t> {
    pub calls: Vec<Call<'t>>,
    pub variables: Vec<Substitution<'t>>,
    /// Each with one use.
    pub constants: Vec<(Helper<'t>, Substitution<'t>)>,
    /// Each reference, and the flat side's in its place.
    pub references: Vec<(Node<'t>, Node<'t>)>,
}

impl<'t> Sites<'t> {
    pub fn helpers(&self) -> impl Iterator<Item = Helper<'t>> {
        self.calls.iter().map(|call| call.helper).chain(self.constants.iter().map(|(helper, _)| *helper))
    }

    /// The extracted variable that a node is, unless that is a literal.
    pub fn computed(&self, node: Node) -> Option<&Substitution<'t>> {
        let is_it = |own: &&Substitution| {
            own.variable() == node.variable()
                && std::ptr::eq(own.binding.tree, node.tree)
                && !own.value.is_literal()
        };
        self.variables.iter().find(is_it)
    }
}

/// What stands in the way of an extraction. It completes "…, but".
pub type Obstacle = String;

pub fn require(holds: bool, obstacle: impl FnOnce() -> Obstacle) -> Result<(), Obstacle> {
    if holds { Ok(()) } else { Err(obstacle()) }
}
