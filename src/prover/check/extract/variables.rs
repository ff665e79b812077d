//! Whether the variables of a block can be those of a function of its own. All of this is asked of the flat side.

use itertools::Itertools;

use super::flow::{Fate, Flow};
use super::sites::{Call, Form, Obstacle, require};
use super::tree::Node;
use crate::prover::model::{Construct, Hazard, Slot, SymbolId, Usage};

/// A variable of the flat side that the block names.
pub struct Variable<'c, 't> {
    call: &'c Call<'t>,
    id: SymbolId,
    name: String,
    first: Node<'t>,
    inside: Vec<Node<'t>>,
    outside: Vec<Node<'t>>,
    is_typed: bool,
}

fn is_in_a_loop(node: Node) -> bool {
    node.ancestors().any(|outer| outer.is(Construct::Loop))
}

/// All passes of one share its variable.
fn is_set_by_a_comprehension(name: Node) -> bool {
    name.lineage().any(|clause| {
        let outer =
            clause.parent().filter(|it| clause.slot() == Slot::Target && it.child(Slot::Body).is_some());
        outer.is_some_and(|it| it.is_any(&[Construct::Other, Construct::Function]))
    })
}

impl<'c, 't> Variable<'c, 't> {
    pub fn of(call: &'c Call<'t>, flat: Node<'t>) -> Option<Self> {
        let id = flat.variable()?;
        let (inside, outside) = flat.tree.occurrences(id).partition(|own| call.contains(*own));
        let (name, first, is_typed) = (flat.source(), *call.block.first()?, flat.tree.facts.typing.is_some());
        Some(Self { call, id, name, first, inside, outside, is_typed })
    }

    pub fn all(&self) -> impl Iterator<Item = Node<'t>> {
        self.inside.iter().chain(&self.outside).copied()
    }

    pub fn is_assigned(&self) -> bool {
        self.inside.iter().any(|own| own.usage().may_write())
    }

    fn is_declared_inside(&self) -> bool {
        self.inside.iter().any(|own| own.usage().declares())
    }

    fn is_returned(&self) -> bool {
        self.call.results.iter().any(|own| own.flat.variable() == Some(self.id) && own.target.is_some())
    }

    fn require(&self, holds: bool, predicate: &str) -> Result<(), Obstacle> {
        require(holds, || format!("`{}` {predicate}", self.name))
    }

    /// For one that the helper has to itself.
    pub fn check_as_a_local(&self) -> Result<(), Obstacle> {
        let file = &self.first.tree.item.file;
        let is_scoped_inside = file.scopes[file.symbols[self.id].scope].start >= self.first.span().start;
        let is_fresh = is_scoped_inside || self.is_declared_inside() || !is_in_a_loop(self.first);
        if self.outside.is_empty()
            && is_fresh
            && self.call.results.iter().all(|own| own.flat.variable() != Some(self.id))
        {
            return Ok(());
        }
        let is_passed = self
            .call
            .arguments
            .iter()
            .flat_map(|own| &own.uses)
            .any(|(_, flat)| flat.variable() == Some(self.id));
        self.require(!is_passed, "is both an argument and a variable of the function's own")?;
        let fate = Flow::of(self.id).through(self.call.block.iter().copied());
        let is_its_result = self.call.results.iter().any(|own| own.flat.variable() == Some(self.id));
        if self.is_declared_inside() || self.is_typed {
            let is_enclosed = self.is_declared_inside() && (self.outside.is_empty() || self.is_returned());
            self.require(is_enclosed, "is assigned in the block and used after it")?;
        } else {
            self.require(
                fate != Fate::MayBeRead,
                "may have a value from before the block, and is no argument",
            )?;
            self.require(
                fate == Fate::Assigned || !is_its_result,
                "is returned, and the block may not assign to it",
            )?;
        }
        self.check_assignments()?;
        self.check_sharing()
    }

    /// For one that the helper gets a copy of.
    pub fn check_as_an_argument(&self) -> Result<(), Obstacle> {
        self.require(
            self.is_typed || Flow::of(self.id).is_bound_at(self.first),
            "may have no value yet where it is passed",
        )?;
        if self.is_assigned() {
            self.require(
                !self.call.statements().is_empty() && !self.is_declared_inside(),
                "is assigned in the expression",
            )?;
            let is_unsure = self.first.tree.root().descendants().any(|node| node.has(Hazard::Unsure));
            self.require(!is_unsure, "is assigned in the block, and a key may read it")?;
            self.check_assignments()?;
        }
        self.check_sharing()
    }

    /// What the block assigns must come back, or never be read.
    fn check_assignments(&self) -> Result<(), Obstacle> {
        let is_constant = self.all().any(|own| own.usage() == Usage::Fix);
        self.require(
            !is_constant || self.all().filter(|own| own.usage().may_write()).count() == 1,
            "is a constant, and is assigned to",
        )?;
        if self.is_returned() {
            let is_guarded = self
                .first
                .lineage()
                .skip(1)
                .any(|outer| matches!(outer.construct(), Construct::Guard { .. }));
            return self.require(
                !is_guarded || self.is_declared_inside(),
                "is assigned in the block, and a handler would not see that",
            );
        }
        let (last, value) =
            (self.call.statements().last(), self.call.block.last().filter(|_| self.call.form == Form::Value));
        let is_live = last.is_none_or(|last| Flow::of(self.id).is_live_after(*last, value.copied()));
        self.require(self.is_declared_inside() || !is_live, "is assigned in the block and read after it")
    }

    /// A closure or a pointer shares the variable itself, and a function has a copy.
    fn check_sharing(&self) -> Result<(), Obstacle> {
        self.require(
            self.all().all(|own| own.usage() != Usage::Escape),
            "may be used where it is not named",
        )?;
        let is_elsewhere = |own: &Node| own.frame() != self.first.frame();
        let writes = self.all().filter(|own| own.usage().may_write()).collect_vec();
        let is_only_watched =
            !self.is_assigned() && !self.inside.iter().any(is_elsewhere) && !writes.iter().any(is_elsewhere);
        let may_run_sooner = |own: &Node| {
            is_elsewhere(own)
                && (own.precedes(self.first) || own.ancestors().any(|outer| outer.has(Hazard::Hoisted)))
        };
        let is_set_once = match writes.as_slice() {
            [only] if !only.usage().declares() && is_in_a_loop(*only) => false,
            [only] if !self.call.contains(*only) && is_set_by_a_comprehension(*only) => false,
            [only] if self.call.contains(*only) => {
                !is_elsewhere(only) && !self.outside.iter().any(may_run_sooner)
            }
            [_] => true,
            _ => false,
        };
        let holds = !self.all().any(|own| is_elsewhere(&own)) || is_only_watched || is_set_once;
        self.require(holds, "is shared with a closure, and assigned to")
    }

    /// The caller binds it as the block did.
    pub fn check_target(&self, target: Node) -> Result<(), Obstacle> {
        self.require(target.usage().declares() == self.is_declared_inside(), "is declared at another place")?;
        let is_assigned_later = self.outside.iter().any(|own| own.usage().may_write());
        self.require(target.usage() != Usage::Fix || !is_assigned_later, "is a constant, and is assigned to")
    }
}
