//! Whether a value can stand in the place of a name or a call: it is the same thing there, of the same type.

use bstr::ByteSlice;

use super::sites::{Obstacle, Substitution, require};
use super::tree::Node;
use super::types::{Type, Types, are_one};
use crate::prover::model::{Construct, Hazard, Literal, Operator, Slot, Storage, Usage};

/// Whether it only reads, and makes nothing that could have a destructor.
pub fn is_quiet(value: Node) -> bool {
    value.descendants().all(|node| match node.construct() {
        Construct::Local(_, usage) => !usage.may_write(),
        Construct::Word | Construct::Reference | Construct::Literal(_) | Construct::Member => true,
        Construct::Operator(_) | Construct::List | Construct::Choice => true,
        _ => node.lineage().any(|outer| outer.is_literal() || outer.slot() == Slot::Type),
    })
}

/// Whether to evaluate it may make a value that lasts to the end of its statement, apart from its own.
pub fn has_temporaries(value: Node) -> bool {
    match value.construct() {
        Construct::Eager | Construct::List => value.parts().any(|part| match part.slot() {
            Slot::Operand => !is_quiet(part),
            _ => has_temporaries(part),
        }),
        Construct::Call => value.parts().any(|part| match part.slot() {
            Slot::Argument => has_temporaries(part),
            _ => !is_quiet(part),
        }),
        _ => !is_quiet(value),
    }
}

/// What holds in any language. `place` is the name or the call, on the side that has it.
pub fn check_place(value: Node, place: Node) -> Result<(), Obstacle> {
    let shown = || place.source();
    // A cast or the like around a callee leaves it a callee.
    let is_a_wrapper = |outer: &Node| {
        !outer.is_any(&[Construct::Member, Construct::Call, Construct::Block, Construct::Function])
    };
    let mut wrapped = [place].into_iter().chain(place.ancestors().take_while(is_a_wrapper));
    require(wrapped.all(|node| node.slot() != Slot::Callee), || {
        format!("`{}` is called, and a callee may bring its receiver along", shown())
    })?;
    require(!value.is(Construct::Function), || {
        format!("`{}` is a function, which takes its name from its place", shown())
    })?;
    let is_quoted = place
        .ancestors()
        .any(|outer| outer.has(Hazard::Quotes) || outer.has(Hazard::Apart) && !outer.is(Construct::Function));
    require(!is_quoted, || format!("the text around `{}` may matter", shown()))?;
    let is_compared = place.is_in(Construct::Operator(Operator::Identity)) && value.is_literal();
    require(!is_compared, || format!("the identity of `{}` is tested", shown()))
}

impl Types<'_> {
    /// For a value that is computed, and that a declaration may give a type.
    pub fn check_value(self, value: Node, declared: Option<Node>, place: Node) -> Result<(), Obstacle> {
        let (shown, own) = (place.source(), self.of(value));
        let declared = declared.map(|declared| self.written(declared));
        let of_type = declared.clone().unwrap_or_else(|| own.clone());
        let is_dropped = place
            .parent()
            .is_some_and(|outer| outer.is(Construct::Statement) && outer.is_in(Construct::Block));
        let is_converted = is_dropped || are_one(self.asked_for(place).as_ref(), of_type.as_ref());
        let is_settled = match declared {
            Some(declared) => is_converted || are_one(declared.as_ref(), own.as_ref()),
            // Where there are no values, what is asked for may decide what a call gives.
            None => self.typing.has_values || own.is_some(),
        };
        require(is_settled, || {
            format!("declarations do not settle that `{shown}` has the type of `{}`", value.source())
        })?;
        let may_be_constant = !self.has_a_type_of_its_own(value) && !value.is(Construct::Eager);
        require(!may_be_constant || is_converted, || {
            format!("`{}` may be a constant, which `{shown}` is not", value.source())
        })?;
        let takers = place.parent().filter(|_| place.slot() == Slot::Value).map_or(1, |outer| {
            match outer.construct() {
                Construct::Return => {
                    place.frame().and_then(|it| it.child(Slot::Result)).map_or(1, |it| it.listed().len())
                }
                _ => outer.in_slot(Slot::Target).flat_map(Node::listed).count(),
            }
        });
        require(takers <= 1 || self.typing.has_destructors, || {
            format!("`{shown}` stands for several values")
        })?;
        self.check_copy(value, of_type.as_ref(), place)?;
        self.check_temporaries(value, place)
    }

    /// A constant takes its type from its place, and so does a shift of one.
    fn has_a_type_of_its_own(self, value: Node) -> bool {
        let is_a_constant = |id| {
            self.typing.has_values
                && !self.typing.has_destructors
                && value.tree.occurrences(id).any(|own| own.usage() == Usage::Fix)
        };
        let is_a_shift =
            self.typing.has_values && value.children().any(|word| matches!(word.text(), b"<<" | b">>"));
        let mut deciding = value.children().take(if is_a_shift { 1 } else { usize::MAX });
        value.variable().is_some_and(|id| !is_a_constant(id))
            || value.is(Construct::Call)
            || value.has(Hazard::Receiver)
            || deciding.any(|part| self.has_a_type_of_its_own(part))
    }

    /// A name or a call gives a value of its own. What stands in its place may be part of another.
    fn check_copy(self, value: Node, of_type: Option<&Type>, place: Node) -> Result<(), Obstacle> {
        let is_a_pattern = |binding: Node| {
            binding.is(Construct::Binding)
                && (binding.children().any(|word| word.text() == b"ref")
                    || binding
                        .in_slot(Slot::Target)
                        .any(|target| target.variable().is_none() && !target.is(Construct::Member)))
        };
        let is_handed_over = matches!(place.slot(), Slot::Value | Slot::Argument | Slot::Condition)
            && !(self.typing.has_destructors && place.parent().is_some_and(is_a_pattern));
        let is_looked_at = place.slot() == Slot::Operand
            || place.parent().is_some_and(|outer| matches!(outer.construct(), Construct::Operator(_)));
        let holds = match (self.typing.has_values, self.typing.has_destructors) {
            _ if is_handed_over => true,
            (false, _) => true,
            (true, true) => is_looked_at && self.is_scalar(of_type),
            (true, false) => {
                is_looked_at
                    || value.is(Construct::Call)
                    || of_type.is_some_and(|of_type| self.storage(of_type) != Storage::Value)
            }
        };
        require(holds, || {
            format!("`{}` is a value of its own, and here code may borrow or change it", place.source())
        })
    }

    /// Those of a value end with its statement or its condition, or after the variables of its function.
    pub fn check_temporaries(self, value: Node, place: Node) -> Result<(), Obstacle> {
        // An assignment evaluates its target, and drops what that held, while the value's temporaries last.
        let is_fresh = |target: Node| {
            target.source() == "_"
                || target.descendants().any(|name| name.usage().declares())
                || self.is_scalar(self.of(target).as_ref())
        };
        let is_a_statement = |outer: Node| {
            outer.is_any(&[Construct::Binding, Construct::Statement])
                && outer.is_in(Construct::Block)
                && outer.in_slot(Slot::Target).all(is_fresh)
        };
        let has_no_destructor =
            |name: Node| self.of(name).is_some_and(|own| self.storage(&own) != Storage::Value);
        let outlives_nothing = || {
            let mut variables =
                place.tree.root().descendants().filter(|node| node.variable().is_some() && *node != place);
            let receivers = place.frame().into_iter().flat_map(|frame| frame.in_slot(Slot::Receiver));
            variables.all(has_no_destructor) && receivers.into_iter().all(|own| own.source().starts_with('&'))
        };
        let holds = !self.typing.has_destructors
            || !has_temporaries(value)
            || place.slot() == Slot::Condition
            || (place.slot() == Slot::Value && place.parent().is_some_and(is_a_statement))
            || (place.is_in(Construct::Return) && outlives_nothing());
        require(holds, || format!("the temporaries of `{}` would be dropped at another time", value.source()))
    }

    /// For a name that stands for `literal`.
    pub fn check_literal(
        self,
        own: &Substitution,
        literal: Literal,
        (place, flat): (Node, Node),
    ) -> Result<(), Obstacle> {
        let is_constant = own.name.is_none_or(|name| name.usage() == Usage::Fix);
        let natural = literal.of_type.map(Type::built_in);
        let of_type = own.declared_type().map_or(natural.clone(), |declared| self.written(declared));
        let is_natural = are_one(of_type.as_ref(), natural.as_ref());
        let operator = place.parent().and_then(|outer| match outer.construct() {
            Construct::Operator(operator) => Some((outer, operator)),
            _ => None,
        });
        // The other operand then gives the literal its type, and keeps the whole from being a constant.
        let is_led = operator.is_some_and(|(outer, operator)| {
            let leads = |other: Node| {
                other.usage() != Usage::Fix
                    && other.variable().is_some()
                    && are_one(self.of(other).as_ref(), of_type.as_ref())
            };
            let mut others = outer.parts().zip(flat.parent().into_iter().flat_map(Node::parts));
            !matches!(operator, Operator::Other | Operator::Borrow)
                && others.any(|(other, flat)| flat.variable().is_some() && leads(other))
        });
        let adapts = self.typing.has_values && literal.is_number;
        // Where a variable's type is inferred from its uses, one use infers the literal's in the same way.
        let is_cast = operator.is_some_and(|(outer, _)| outer.child(Slot::Type).is_some());
        let is_inferred = self.typing.has_destructors && own.uses.len() == 1 && !is_cast;
        let lead = place.tree.item.file.text(place.tree.item.span.start..place.span().start);
        let is_a_format = !literal.is_number
            && lead.rsplit_once_str("!(").is_some_and(|(_, rest)| rest.find_byteset("\");").is_none());
        // A constant takes the type of the parameter that it is given for, and a variable does not.
        let may_be_converted = !is_constant
            && self.typing.has_values
            && !self.typing.has_destructors
            && place.slot() == Slot::Argument
            && !place
                .parent()
                .is_some_and(|call| ["fmt.", "log."].iter().any(|it| call.source().starts_with(it)));
        let is_another_type_asked =
            self.asked_for(place).is_some_and(|it| !are_one(Some(&it), of_type.as_ref()));
        // Such a place, as a label or the length of an array, may take only a constant.
        let is_odd = place.is_in(Construct::Other)
            || (place.is_in(Construct::Loop) && place.slot() == Slot::Condition)
            || place.earlier_siblings().any(|it| matches!(it.text(), b";" | b"case"));
        let is_a_variable = !is_constant || (self.typing.has_destructors && own.name.is_some());
        let holds = if (self.typing.has_values && place.usage() == Usage::Part)
            || is_a_format
            || may_be_converted
            || (is_a_variable && (is_odd || (is_another_type_asked && !self.typing.has_destructors)))
        {
            false
        } else if own.declared_type().is_none() && (is_constant || is_inferred) {
            true
        } else if adapts {
            is_led
                || are_one(self.asked_for(place).as_ref(), of_type.as_ref())
                || (is_natural && place.slot() == Slot::Argument)
        } else {
            let may_be_folded = operator.is_some() || place.is_in(Construct::Choice);
            is_natural && (is_constant || self.typing.has_values || is_led || !may_be_folded)
        };
        require(holds, || {
            format!(
                "declarations do not settle that `{}` has the type of `{}`",
                own.value.source(),
                place.source()
            )
        })
    }
}
