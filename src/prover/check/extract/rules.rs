//! Whether each site keeps the meaning of the code that it stands for.

use itertools::Itertools;

use super::finalisers::has_a_finaliser;
use super::flow::Flow;
use super::order::{self, Conduct, Order};
use super::sites::{Call, Form, Obstacle, Sites, Substitution, require};
use super::tree::{Lookup, Node, excerpt};
use super::types::{Types, are_one};
use super::values::{self, is_quiet};
use super::variables::Variable;
use super::{borrows, edge, exceptions, exits, legality, receivers};
use crate::prover::findings::Side;
use crate::prover::model::{
    Binding, Construct, Hazard, ItemRef, Kind, Literal, Resolution, Slot, Storage, TokenKind, Usage,
};

pub struct Rules<'r, 't> {
    /// The side that has the helpers.
    pub lookup: Lookup<'r>,
    pub types: Option<Types<'r>>,
    pub sites: &'r Sites<'t>,
    /// Whether a subclass of a class may have a field of some name.
    pub may_be_hidden: &'r dyn Fn(&ItemRef, &str) -> bool,
    /// Whether the tree has one definition of some name, in the language of an item.
    pub is_declared_once: &'r dyn Fn(&ItemRef, &str) -> bool,
    pub is_reassigned: &'r dyn Fn(&ItemRef, &str) -> bool,
    pub thrown_by: exceptions::ThrownBy<'r>,
}

impl<'r, 't> Rules<'r, 't> {
    fn order(&self, declaration: Option<Node<'t>>, conduct: Conduct) -> Order<'r, 't> {
        let Self { lookup, types, sites, is_reassigned, .. } = *self;
        Order { lookup, types, sites, is_reassigned, declaration, conduct }
    }

    fn typed(&self, check: impl FnOnce(Types) -> Result<(), Obstacle>) -> Result<(), Obstacle> {
        self.types.map_or(Ok(()), check)
    }

    /// What can only be wrong in code that does not compile. `side` has the helpers; the one before is taken to compile.
    pub fn check_build(&self, side: Side) -> Result<(), Obstacle> {
        let (Some(types), Sites { calls, variables, .. }) = (self.types, self.sites) else { return Ok(()) };
        legality::check(types, self.sites, side)?;
        let mut throwers = calls.iter().filter(|_| types.typing.has_checked_exceptions);
        if side == Side::Before {
            return throwers.try_for_each(|call| exceptions::check_handlers(call, self.thrown_by));
        }
        throwers.try_for_each(|call| {
            exceptions::check_declared(call, self.thrown_by)?;
            exceptions::check_handlers(call, self.thrown_by)
        })?;
        let arguments = calls.iter().flat_map(|call| &call.arguments);
        arguments
            .filter(|own| must_have_its_type(types, own))
            .try_for_each(|own| self.check_type(types, own))?;
        if types.typing.has_destructors {
            let names = variables.iter().chain(calls.iter().flat_map(|call| &call.arguments));
            let results =
                calls.iter().filter(|call| call.form == Form::Value).filter_map(|call| call.block.last());
            let values = names.flat_map(|own| &own.uses).map(|(_, flat)| flat).chain(results);
            values.copied().try_for_each(borrows::check_promotion)?;
            calls.iter().try_for_each(|call| borrows::check_call(types, call))?;
        }
        Ok(())
    }

    pub fn check_literal(&self, own: &Substitution) -> Result<(), Obstacle> {
        own.uses.iter().try_for_each(|(place, flat)| {
            let Construct::Literal(literal) = flat.construct() else {
                return Err("it is no literal".to_owned());
            };
            require(!place.usage().may_write(), || format!("`{}` is assigned to", place.source()))?;
            check_no_taboo(*place)?;
            values::check_place(*flat, *place)?;
            self.typed(|types| types.check_literal(own, literal, (*place, *flat)))
        })
    }

    pub fn check_variable(&self, own: &Substitution<'t>) -> Result<(), Obstacle> {
        check_no_taboo(own.binding)?;
        let (name, id) = own.name.zip(own.variable()).ok_or("it has no name")?;
        let mut around = own.binding.parent().into_iter().flat_map(Node::descendants);
        // Where a declaration hides an earlier one from its own end on, that one is no rival.
        let may_hide = self.types.is_some_and(|types| types.typing.has_destructors);
        let is_taken = around.any(|other| {
            other.variable().is_some_and(|it| it != id)
                && other.text() == name.text()
                && (!may_hide || own.binding.precedes(other))
        });
        require(!is_taken, || "another variable of its block has its name".to_owned())?;
        let mut uses = own.binding.tree.occurrences(id).filter(|other| *other != name).peekable();
        if own.value.is_literal() {
            let is_hoisted = |place: Node| place.ancestors().any(|outer| outer.has(Hazard::Hoisted));
            let is_bound = |place: Node| Flow::of(id).is_bound_at(place) && !is_hoisted(place);
            require(self.types.is_some() || uses.all(is_bound), || {
                "it may be used before it has its value".to_owned()
            })?;
            return self.check_literal(own);
        }
        require(uses.count() == 1, || {
            "it is used more than once, and its value is computed once".to_owned()
        })?;
        let (place, _) = self.check_computed(own, Some(own.binding))?;
        self.typed(|types| borrows::check_earlier_operands(types, own.value, place))?;
        // Only other such variables, which the same statement uses up, may come between.
        let statement = place.statement().filter(|statement| statement.parent() == own.binding.parent());
        let statement = statement.ok_or("it is not used by the next statement, or only under a condition")?;
        let is_used_up = |between: Node| {
            let other = self.sites.variables.iter().find(|other| other.binding == between);
            other.is_some_and(|other| {
                other.value.is_literal() || other.uses.iter().all(|(used, _)| !statement.precedes(*used))
            })
        };
        let between = own
            .binding
            .later_siblings()
            .take_while(|next| *next != statement)
            .find(|next| !is_used_up(*next));
        between.map_or(Ok(()), |between| Err(format!("`{}` runs between it and its use", excerpt(between))))
    }

    /// For a value that one side computes just before the statement that uses it.
    fn check_computed(
        &self,
        own: &Substitution<'t>,
        declaration: Option<Node<'t>>,
    ) -> Result<(Node<'t>, Node<'t>), Obstacle> {
        let [(place, flat)] = *own.uses.as_slice() else {
            return Err(format!("`{}` is evaluated once on one side only", own.value.source()));
        };
        order::check_movable(flat)?;
        require(!has_a_finaliser(self.lookup, own.value), || {
            format!("`{}` would live for another time", own.value.source())
        })?;
        values::check_place(own.value, place)?;
        require(!flat.is_literal(), || {
            format!("`{}` is a literal by way of another name", own.value.source())
        })?;
        let is_alone = self.sites.variables.iter().filter(|other| !other.value.is_literal()).count() <= 1;
        self.order(declaration, if is_alone { Conduct::of(flat) } else { Conduct::Acts }).check(place)?;
        self.typed(|types| {
            types.check_value(own.value, own.declared_type(), place)?;
            if types.typing.is_order_loose { order::check_loose_order(flat) } else { Ok(()) }
        })?;
        Ok((place, flat))
    }

    pub fn check_call(&self, call: &Call<'t>) -> Result<(), Obstacle> {
        call.block.first().map_or(Ok(()), |flat| check_no_taboo(*flat))?;
        check_no_taboo(call.node)?;
        edge::check(call)?;
        require(call.object.is_none() || !is_kept_by_its_class(&call.node.tree.item), || {
            "its caller is kept as a plain function, and may be given any object".to_owned()
        })?;
        for (own, flat) in &call.locals {
            Variable::of(call, *flat).ok_or("it has no body")?.check_as_a_local()?;
            self.check_lifetime(call, *own)?;
        }
        call.arguments.iter().try_for_each(|argument| self.check_argument(call, argument))?;
        self.check_results(call)?;
        call.assignment.as_ref().map_or(Ok(()), |own| exits::check_assignment(self.types, call, own))?;
        self.typed(|types| {
            // A borrow in a declaration keeps its value to the end of the block, even with no name.
            let keeps_a_value = |node: Node| {
                node.is(Construct::Binding)
                    && node.child(Slot::Target).is_some_and(|target| target.source() == "_")
                    && node
                        .child(Slot::Value)
                        .is_some_and(|value| value.source().contains('&') && !is_quiet(value))
            };
            require(!types.typing.has_destructors || !call.nodes().any(keeps_a_value), || {
                "a value with no name would be dropped when the function returns".to_owned()
            })?;
            exits::check_failures(types, call)?;
            receivers::check_local_receiver(types, call, self.is_declared_once)
        })?;
        match (call.form, call.value()) {
            (Form::Value, Some(value)) => self.check_value(call, value),
            (Form::Tail, value) => self.typed(|types| {
                let [own, asked] =
                    [Some(call.helper.definition), call.node.frame()].map(|it| types.result_of(it?));
                require(are_one(own.as_ref(), asked.as_ref()), || {
                    "it returns another type than its caller".to_owned()
                })?;
                let Some(value) = value else { return Ok(()) };
                // The temporaries of a last expression outlast the variables, and those of a `return` do not.
                let has_a_keyword = |exit: Option<Node>| {
                    exit.is_some_and(|own| own.children().any(|word| word.text() == b"return"))
                };
                let is_alike = has_a_keyword(value.parent()) == has_a_keyword(call.block.last().copied());
                require(
                    is_alike
                        || !types.typing.has_destructors
                        || call.locals.is_empty()
                        || !values::has_temporaries(value),
                    || format!("the temporaries of `{}` would be dropped at another time", value.source()),
                )?;
                types.check_temporaries(value, call.node)
            }),
            _ => Ok(()),
        }
    }

    /// Where the helper declares the type of what the call gives.
    fn result_of(&self, call: &Call<'t>) -> Option<Node<'t>> {
        let result = call.helper.definition.child(Slot::Result)?;
        if call.is_unwrapped() { self.types?.success_in(result) } else { Some(result) }
    }

    fn check_value(&self, call: &Call<'t>, value: Node<'t>) -> Result<(), Obstacle> {
        values::check_place(value, call.node)?;
        if !call.statements().is_empty() {
            self.order(None, Conduct::Acts).check(call.node)?;
        }
        self.typed(|types| {
            let result = self.result_of(call).ok_or("it declares no result")?;
            types.check_value(value, Some(result), call.node)?;
            let flat = call.block.last().filter(|_| types.typing.is_order_loose);
            flat.map_or(Ok(()), |flat| order::check_loose_order(*flat))
        })
    }

    /// A variable of the helper's ends with the helper, and no longer with the caller or its block.
    fn check_lifetime(&self, call: &Call, name: Node) -> Result<(), Obstacle> {
        let is_returned =
            call.results.iter().any(|own| own.target.is_some() && own.returned.variable() == name.variable());
        let is_last = call.form == Form::Tail
            || (call.form == Form::Statement
                && call
                    .block
                    .last()
                    .is_some_and(|last| last.later_siblings().all(|next| next.is(Construct::Word))));
        let assignments =
            name.occurrences().filter(|own| own.usage().may_write()).filter_map(Node::statement);
        let mut values =
            assignments.filter(|own| own.is(Construct::Binding)).map(|own| (own, own.child(Slot::Value)));
        let may_matter = values.any(|(binding, value)| match self.types {
            Some(types) => {
                let is_a_number = |node: Node| node.is_literal() || types.is_scalar(types.of(node).as_ref());
                types.typing.has_destructors
                    && !is_last
                    && binding.parent() == call.helper.body()
                    && name.statement() == Some(binding)
                    && !is_a_number(name)
                    && !value.is_some_and(is_a_number)
            }
            None => call.form != Form::Tail && value.is_some_and(|value| has_a_finaliser(self.lookup, value)),
        });
        require(is_returned || !may_matter, || {
            format!("`{}` would be dropped when the function returns", name.source())
        })
    }

    fn check_argument(&self, call: &Call<'t>, own: &Substitution<'t>) -> Result<(), Obstacle> {
        let (value, name) = (own.value.source(), own.name.ok_or("a parameter has no name")?);
        let declared = self.types.and_then(|types| types.written(own.declared_type()?));
        let storage = self.types.zip(declared.as_ref()).map(|(types, declared)| types.storage(declared));
        let is_moved = self.types.is_some_and(|types| types.typing.has_destructors)
            && storage.is_none_or(|it| it == Storage::Value);
        require(!is_moved, || format!("`{value}` is moved or copied into the function"))?;
        let flat = own.uses.first().map(|(_, flat)| *flat);
        if flat.is_some_and(Node::is_literal) {
            return self.check_literal(own);
        }
        if own.value.variable().is_none() {
            return self.check_computed_argument(call, own);
        }
        require(self.sites.computed(own.value).is_none(), || format!("`{value}` is itself extracted"))?;
        self.typed(
            |types| if must_have_its_type(types, own) { Ok(()) } else { self.check_type(types, own) },
        )?;
        let Some(variable) = flat.and_then(|flat| Variable::of(call, flat)) else { return Ok(()) };
        let is_copied =
            self.types.is_some_and(|types| types.typing.has_values) && storage == Some(Storage::Value);
        let is_reached_into = variable.all().any(|own| own.usage() == Usage::Part);
        require(!(is_copied && is_reached_into), || format!("the function gets a copy of `{value}`"))?;
        let is_constant = self.types.is_some() && variable.all().any(|own| own.usage() == Usage::Fix);
        let is_chosen =
            own.uses.iter().any(|(place, _)| place.lineage().any(|outer| outer.is(Construct::Choice)));
        // A compiler joins constant strings into one object, and lets a constant number be narrowed.
        let is_folded = self.types.is_some_and(|types| !types.typing.has_values)
            && variable
                .all()
                .filter(|own| own.usage() == Usage::Fix)
                .filter_map(|own| own.statement()?.child(Slot::Value))
                .any(is_quiet)
            && own.uses.iter().any(|(place, _)| place.slot() != Slot::Argument);
        require(!(is_folded || (is_constant && is_chosen && storage == Some(Storage::Scalar))), || {
            format!("`{value}` may be a constant, which a parameter is not")
        })?;
        if name.text() != own.value.text() {
            let is_quoted = |place: Node| place.ancestors().any(|outer| outer.has(Hazard::Quotes));
            let may_matter = variable.is_assigned()
                || own.uses.iter().any(|(place, _)| is_quoted(*place))
                || call.nodes().any(|node| node.has(Hazard::Unsure));
            require(!may_matter, || {
                format!("`{value}` is called `{}` in the function, which may matter", name.source())
            })?;
        }
        let is_fixed = self.types.is_some_and(|types| types.typing.has_destructors)
            && !own.binding.source().starts_with("mut ");
        require(!(is_fixed && variable.is_assigned()), || {
            format!("the parameter `{}` is assigned to", name.source())
        })?;
        let is_repeated =
            call.arguments.iter().filter(|other| other.value.variable() == own.value.variable()).count() > 1;
        require(!(is_repeated && variable.is_assigned()), || {
            format!("`{value}` is passed twice, and assigned to")
        })?;
        variable.check_as_an_argument()
    }

    fn check_type(&self, types: Types, own: &Substitution) -> Result<(), Obstacle> {
        let declared = own.declared_type().and_then(|declared| types.written(declared));
        let is_settled =
            are_one(declared.as_ref(), types.of(own.value).as_ref()) || self.only_has_fields_read(types, own);
        require(is_settled, || {
            let name = own.name.map(Node::source).unwrap_or_default();
            format!("declarations do not give `{}` the type of the parameter `{name}`", own.value.source())
        })
    }

    /// Through any subclass, the name of a field means the same, unless another field hides it.
    fn only_has_fields_read(&self, types: Types, own: &Substitution) -> bool {
        let meaning = own.declared_type().and_then(|name| name.meaning(self.lookup)).unwrap_or_default();
        let [Binding { target: Resolution::Definition(class), .. }] = meaning.as_slice() else {
            return false;
        };
        let is_a_plain_field = |place: Node| {
            let member =
                place.parent().filter(|outer| outer.is(Construct::Member) && outer.slot() != Slot::Callee);
            let name = member.and_then(|member| member.children().last());
            name.is_some_and(|name| {
                name.token().kind == TokenKind::Member && !(self.may_be_hidden)(class, &name.source())
            })
        };
        !types.typing.has_values
            && !own.uses.is_empty()
            && own.uses.iter().all(|(place, _)| is_a_plain_field(*place))
    }

    /// One argument may be computed, if it is the first thing that the helper evaluates.
    fn check_computed_argument(&self, call: &Call<'t>, own: &Substitution<'t>) -> Result<(), Obstacle> {
        let value = own.value.source();
        let is_computed =
            |other: &&Substitution| other.value.variable().is_none() && !other.value.is_literal();
        let is_alone = call.arguments.iter().filter(is_computed).count() == 1
            && !own
                .value
                .descendants()
                .any(|node| self.sites.computed(node).is_some() || node.is(Construct::Function))
            && !self.sites.calls.iter().any(|other| own.value.contains(other.node));
        require(is_alone, || format!("the argument `{value}` is computed before the function starts"))?;
        // The other arguments are copied before it or after it, so it must leave them alone.
        let is_shared =
            |node: Node| call.arguments.iter().any(|other| other.value.variable() == node.variable());
        let may_change = own
            .value
            .descendants()
            .any(|node| node.usage() != Usage::Read && is_shared(node) && !is_quiet(own.value));
        require(!may_change, || format!("the argument `{value}` may change another"))?;
        let (place, _) = self.check_computed(own, None)?;
        let is_first =
            place.statement() == call.helper.statements().first().copied() && !place.usage().may_write();
        require(is_first, || {
            format!("the argument `{value}` is not the first thing that the function evaluates")
        })
    }

    fn check_results(&self, call: &Call<'t>) -> Result<(), Obstacle> {
        let are_distinct = call.results.iter().map(|own| own.flat.variable()).all_unique();
        require(are_distinct, || "it returns a variable twice".to_owned())?;
        let declared = self.result_of(call).map(Node::listed).unwrap_or_default();
        for (place, own) in call.results.iter().enumerate() {
            let (Some(target), Some(variable)) = (own.target, Variable::of(call, own.flat)) else { continue };
            variable.check_target(target)?;
            self.typed(|types| {
                let (name, result) =
                    (target.source(), declared.get(place).and_then(|result| types.written(*result)));
                let is_settled = [own.returned, target]
                    .iter()
                    .all(|own| are_one(types.of(*own).as_ref(), result.as_ref()));
                require(is_settled, || {
                    format!("declarations do not give `{name}` the type of the function's result")
                })?;
                let is_copied = types.typing.has_values
                    && !types.typing.has_destructors
                    && result.is_none_or(|result| types.storage(&result) == Storage::Value);
                let is_reached_into =
                    variable.all().any(|own| own.usage() == Usage::Part && call.contains(own));
                require(!(is_copied && is_reached_into), || {
                    format!("the function returns a copy of `{name}`")
                })
            })?;
        }
        Ok(())
    }
}

/// Whether an argument of unknown type compiles only with its parameter's. No variable converts to a scalar
/// where variables hold whole values.
fn must_have_its_type(types: Types, own: &Substitution) -> bool {
    let is_a_variable = |id| own.value.tree.occurrences(id).all(|name| name.usage() != Usage::Fix);
    // With no parameter to tell it, a variable that has a bare number takes another type, and compiles.
    let may_take_the_type = || {
        let is_untyped = |it: Node| {
            matches!(it.construct(), Construct::Literal(Literal { of_type: None, .. }))
                || (it.variable().is_some_and(|id| Some(id) != own.value.variable())
                    && types.of(it).is_none())
        };
        let writers = own.value.occurrences().filter(|it| it.usage().may_write()).filter_map(Node::statement);
        writers.flat_map(Node::descendants).any(is_untyped)
    };
    types.typing.has_values
        && own.value.variable().is_some_and(is_a_variable)
        && !(types.typing.has_destructors && may_take_the_type())
        && own.uses.iter().all(|(_, flat)| flat.variable().is_some())
        && types.of(own.value).is_none()
        && types.is_scalar(own.declared_type().and_then(|declared| types.written(declared)).as_ref())
}

fn is_kept_by_its_class(method: &ItemRef) -> bool {
    let members =
        method.parent.into_iter().flat_map(|class| method.file.inside(class)).map(|id| method.file.item(id));
    let keeps_it = |field: ItemRef| {
        field.kind == Kind::Field && field.references.iter().any(|it| it.path == [method.word()])
    };
    method.file.profile.lets_others_assign && members.into_iter().any(keeps_it)
}

fn check_no_taboo(node: Node) -> Result<(), Obstacle> {
    let taboo = node.tree.root().descendants().find(|own| own.has(Hazard::Taboo));
    taboo.map_or(Ok(()), |own| {
        Err(format!("`{}` can get at variables in ways that are not followed", excerpt(own)))
    })
}
