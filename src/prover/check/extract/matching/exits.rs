//! Helpers whose `return` statements stand for something else: an assignment, or a longer `return`.

use itertools::Itertools;

use super::{Matcher, holds};
use crate::prover::check::extract::flow::never_ends;
use crate::prover::check::extract::sites::{Assignment, Call, Form};
use crate::prover::check::extract::tree::Node;
use crate::prover::model::{Construct, Slot};

/// The statements that a branch runs. It is a block, a clause that ends in one, or a statement.
fn statements_of(branch: Node<'_>) -> Option<Vec<Node<'_>>> {
    match branch.construct() {
        Construct::Block => Some(branch.statements().collect()),
        Construct::Eager => statements_of(branch.parts().exactly_one().ok()?),
        _ => Some(vec![branch]),
    }
}

impl<'t> Matcher<'t, '_> {
    /// For a call whose failure `statement` returns.
    pub(super) fn forwarded(
        &mut self,
        call: Call<'t>,
        statement: Node<'t>,
        body: &[Node<'t>],
        flat: &[Node<'t>],
    ) -> Option<usize> {
        let tested = statement.parts().next()?.child(Slot::Value)?;
        holds(tested == call.node && call.helper.ends_in_success())?;
        self.returning(Call { forwarder: Some(statement), ..call }, None, body, flat)
    }

    /// For a helper that returns in each of its last branches, where the flat side assigns to `target`.
    pub(super) fn assigning(
        &mut self,
        call: Call<'t>,
        target: Node<'t>,
        body: &[Node<'t>],
        flat: &[Node<'t>],
    ) -> Option<usize> {
        holds(target.variable().is_some() && !call.is_unwrapped())?;
        let assignment = Some(Assignment { target, exits: Vec::new() });
        let mut call = Call { form: Form::Statement, assignment, ..call };
        let declarations = usize::from(target.usage().declares());
        if declarations > 0 {
            self.bare_declaration(&call, target, *flat.first()?)?;
        }
        let rest = flat.get(declarations..)?;
        let count = self.branches(&mut call, body, rest)?;
        call.block.extend(rest.get(..count)?);
        holds(call.assignment.as_ref()?.exits.len() > 1)?;
        self.finish(call).map(|()| declarations + count)
    }

    /// The flat side declares the variable first, with the type that the helper returns.
    fn bare_declaration(&mut self, call: &Call<'t>, target: Node<'t>, flat: Node<'t>) -> Option<()> {
        let name = flat.in_slot(Slot::Target).exactly_one().ok().filter(|name| name.usage().declares())?;
        holds(
            flat.is(Construct::Binding) && flat.oddity(b"").is_none() && flat.child(Slot::Value).is_none(),
        )?;
        self.correspond(target, name)?;
        match flat.tree.facts.typing {
            Some(_) => self.node(call.helper.definition.child(Slot::Result)?, flat.child(Slot::Type)?, None),
            None => Some(()),
        }
    }

    /// How many of the flat side's statements these stand for. An early `return` makes an `else` of the rest.
    fn branches(&mut self, call: &mut Call<'t>, folded: &[Node<'t>], flat: &[Node<'t>]) -> Option<usize> {
        for (index, own) in folded.iter().copied().enumerate() {
            let other = *flat.get(index)?;
            if own.is(Construct::If { is_total: false }) && other.is(Construct::If { is_total: true }) {
                holds(own.in_slot(Slot::Branch).all(never_ends))?;
                let (parts, mut others) = (own.parts().collect_vec(), other.parts().collect_vec());
                let otherwise = statements_of(others.pop()?)?;
                holds(parts.len() == others.len())?;
                parts
                    .into_iter()
                    .zip(others)
                    .try_for_each(|(own, other)| self.node(own, other, Some(call)))?;
                let count = self.branches(call, folded.get(index + 1..)?, &otherwise)?;
                return holds(count == otherwise.len()).map(|()| index + 1);
            }
            self.node(own, other, Some(call))?;
        }
        holds(never_ends(*folded.last()?)).map(|()| folded.len())
    }

    /// A `return` of a helper that [`Self::forwarded`] or [`Self::assigning`] has taken up.
    pub(super) fn exit(&mut self, folded: Node<'t>, flat: Node<'t>, call: &mut Call<'t>) -> Option<()> {
        let (value, other) = (folded.child(Slot::Value)?, flat.child(Slot::Value)?);
        if let Some(assignment) = &mut call.assignment {
            let name = flat.in_slot(Slot::Target).exactly_one().ok()?;
            holds(
                flat.is(Construct::Binding) && flat.oddity(b"").is_none() && flat.child(Slot::Type).is_none(),
            )?;
            self.correspond(assignment.target, name)?;
            assignment.exits.push((folded, name));
            return self.node(value, other, Some(call));
        }
        let passed_on = call.forwarder?.descendants().rfind(|node| node.is(Construct::Return))?;
        let (mut own, mut others) = (passed_on.child(Slot::Value)?.listed(), other.listed());
        holds(flat.is(Construct::Return) && own.len() == others.len())?;
        let (_, failure) = own.pop().zip(others.pop())?;
        own.into_iter().zip(others).try_for_each(|(own, other)| self.node(own, other, None))?;
        self.node(value, failure, Some(call))
    }
}
