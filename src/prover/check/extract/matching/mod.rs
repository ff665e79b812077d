//! Whether an item, with each use of a helper replaced by what it stands for, is the flat side's item.
//!
//! This settles only that the trees and leaves are equal and that variables correspond. Whether each
//! replacement keeps the meaning is for the rules.

mod exits;

use itertools::Itertools;

use super::helper::Helper;
use super::sites::{Call, Form, Outcome, Sites, Substitution, arguments_for};
use super::tree::{Lookup, Node};
use crate::prover::model::{Construct, Hazard, Slot, SymbolId, TokenKind};

/// Each failed guess is undone, so hostile input could make the search long or deep.
const STEPS_PER_NODE: usize = 50;
const MOST_VARIABLES: usize = 100;

/// The call whose body is being read, if any is.
type Frame<'f, 't> = Option<&'f mut Call<'t>>;

pub struct Matcher<'t, 'w> {
    lookup: Lookup<'w>,
    helpers: &'w [Helper<'t>],
    sites: Sites<'t>,
    locals: Vec<(SymbolId, SymbolId)>,
    /// Each use of a variable, by its index, with the flat side's node.
    uses: Vec<(usize, Node<'t>, Node<'t>)>,
    /// A call whose statements are matched, and whose value is not yet.
    open: Option<Call<'t>>,
    /// Also those in statements that went on to differ.
    attempts: Vec<Call<'t>>,
    steps: usize,
}

/// The sites, or else the calls that matched before something did not.
pub fn align<'t, 'w>(
    lookup: Lookup<'w>,
    helpers: &'w [Helper<'t>],
    [folded, flat]: [Node<'t>; 2],
) -> Result<Sites<'t>, Vec<Call<'t>>> {
    let steps = STEPS_PER_NODE * (folded.descendants().count() + flat.descendants().count());
    let (sites, locals, uses, open, attempts) = Default::default();
    let mut matcher = Matcher { lookup, helpers, sites, locals, uses, open, attempts, steps };
    if matcher.node(folded, flat, None).is_none() {
        return Err(matcher.attempts);
    }
    for (index, name, flat) in matcher.uses {
        matcher.sites.variables.get_mut(index).into_iter().for_each(|own| own.uses.push((name, flat)));
    }
    Ok(matcher.sites)
}

fn holds(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// What is between the quotes of a string that means the same in any other.
fn plain_text(literal: Node<'_>) -> Option<&[u8]> {
    let [b'"' | b'\'', inside @ .., _] = literal.text() else { return None };
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b" -./:_".contains(byte);
    (!inside.is_empty() && inside.iter().all(is_plain)).then_some(inside)
}

impl<'t> Matcher<'t, '_> {
    /// Undoes what `guess` recorded if it fails.
    fn attempt<T>(&mut self, guess: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let Sites { calls, variables, constants, references } = &self.sites;
        let lengths = [
            calls.len(),
            variables.len(),
            constants.len(),
            references.len(),
            self.locals.len(),
            self.uses.len(),
        ];
        let outcome = guess(self);
        if outcome.is_none() {
            let [calls, variables, constants, references, locals, uses] = lengths;
            self.sites.calls.truncate(calls);
            self.sites.variables.truncate(variables);
            self.sites.constants.truncate(constants);
            self.sites.references.truncate(references);
            self.locals.truncate(locals);
            self.uses.truncate(uses);
        }
        outcome
    }

    fn node(&mut self, folded: Node<'t>, flat: Node<'t>, mut frame: Frame<'_, 't>) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        if folded.variable().is_some() {
            return self.variable(folded, flat, frame);
        }
        if let Some(call) = frame.as_deref_mut().filter(|call| folded.frame() == Some(call.helper.definition))
            && folded.is(Construct::Return)
            && (call.assignment.is_some() || call.forwarder.is_some())
        {
            return self.exit(folded, flat, call);
        }
        if let Some(object) = frame.as_ref().and_then(|call| call.local_receiver())
            && folded.has(Hazard::Receiver)
        {
            return self.node(object, flat, None);
        }
        if let Some((helper, value)) = self.constant(folded) {
            let own = Substitution {
                uses: vec![(folded, flat)],
                ..Substitution::new(helper.definition, None, value)
            };
            self.sites.constants.push((helper, own));
            return self.node(value, flat, None);
        }
        if frame.is_none() {
            let opened = self.open.take_if(|call| call.node == folded);
            if let Some(call) =
                opened.or_else(|| self.call(folded).filter(|call| call.helper.statements().len() == 1))
            {
                return self.value_of(call, flat);
            }
        }
        // References are compared later, so this one would otherwise pass for any.
        let name = folded.reference().map(|used| used.last().as_bytes());
        holds(self.helpers.iter().all(|helper| Some(helper.word) != name))?;
        match (folded.token().kind, flat.token().kind) {
            (TokenKind::Reference(_), TokenKind::Reference(_)) => self.sites.references.push((folded, flat)),
            (TokenKind::Local(_), TokenKind::Local(_)) => {
                holds(flat.variable().is_none() && folded.text() == flat.text())?
            }
            (own, other) => holds(own == other && folded.value() == flat.value())?,
        }
        let is_kept = |child: &Node| self.helpers.iter().all(|helper| helper.member != Some(*child));
        let (own, others) = (folded.children().filter(is_kept).collect_vec(), flat.children().collect_vec());
        if folded.is(Construct::Block) && frame.is_none() {
            return self.block(&own, &others);
        }
        if folded.is(Construct::Template) && own.len() > others.len() {
            return self.template(&own, &others, frame);
        }
        holds(own.len() == others.len())?;
        own.into_iter().zip(others).try_for_each(|(own, other)| self.node(own, other, frame.as_deref_mut()))
    }

    /// A constant in a template may stand for some of the flat side's text.
    fn template(&mut self, folded: &[Node<'t>], flat: &[Node<'t>], mut frame: Frame<'_, 't>) -> Option<()> {
        let (mut flat, mut text) = (flat.iter(), Vec::new());
        let is_spelled = |text: &[u8], own: Option<&Node>| {
            holds(own.is_some_and(|own| own.slot() == Slot::Text && own.value() == text))
        };
        for part in folded.iter().copied() {
            if part.slot() == Slot::Text {
                text.extend(part.value());
            } else if let Some((helper, value)) = self.constant(part)
                && let Some(plain) = plain_text(value)
            {
                text.extend(plain);
                let own = Substitution {
                    uses: vec![(part, value)],
                    ..Substitution::new(helper.definition, None, value)
                };
                self.sites.constants.push((helper, own));
            } else {
                is_spelled(&std::mem::take(&mut text), flat.next())?;
                self.node(part, *flat.next()?, frame.as_deref_mut())?;
            }
        }
        is_spelled(&text, flat.next()).and(holds(flat.next().is_none()))
    }

    fn variable(&mut self, name: Node<'t>, flat: Node<'t>, frame: Frame<'_, 't>) -> Option<()> {
        let Some(call) = frame else {
            let mut variables = self.sites.variables.iter().enumerate();
            let Some((index, value)) = variables
                .find_map(|(index, own)| (own.variable() == name.variable()).then_some((index, own.value)))
            else {
                return self.correspond(name, flat);
            };
            self.uses.push((index, name, flat));
            return self.node(value, flat, None);
        };
        if let Some(argument) = call.arguments.iter_mut().find(|own| own.variable() == name.variable()) {
            argument.uses.push((name, flat));
            return self.node(argument.value, flat, None);
        }
        holds(flat.variable().is_some() && name.text() == flat.text() && name.usage() == flat.usage())?;
        let is_either = |(own, other): &&(Node, Node)| {
            own.variable() == name.variable() || other.variable() == flat.variable()
        };
        match call.locals.iter().find(is_either) {
            Some((own, other)) => {
                holds(own.variable() == name.variable() && other.variable() == flat.variable())
            }
            None => {
                call.locals.push((name, flat));
                Some(())
            }
        }
    }

    /// The caller's variables keep their names, one to one.
    fn correspond(&mut self, name: Node, flat: Node) -> Option<()> {
        let pair = (name.variable()?, flat.variable()?);
        holds(name.text() == flat.text())?;
        match self.locals.iter().find(|(own, other)| *own == pair.0 || *other == pair.1) {
            Some(known) => holds(*known == pair),
            None => {
                self.locals.push(pair);
                Some(())
            }
        }
    }

    fn constant(&self, name: Node<'t>) -> Option<(Helper<'t>, Node<'t>)> {
        let mut constants = self.helpers.iter().filter_map(|helper| Some((*helper, helper.literal()?)));
        name.reference().and_then(|_| constants.find(|(helper, _)| helper.is_named_by(name, self.lookup)))
    }

    /// If `node` calls a helper, with one argument for each parameter.
    fn call(&self, node: Node<'t>) -> Option<Call<'t>> {
        let (is_awaited, is_unwrapped) = (node.is(Construct::Await), node.has(Hazard::Exit));
        let call = if is_awaited || is_unwrapped { node.child(Slot::Value)? } else { node };
        let callee = call.child(Slot::Callee).filter(|_| call.is(Construct::Call))?;
        let mut helpers =
            self.helpers.iter().filter(|helper| helper.body().is_some() && helper.is_awaited() == is_awaited);
        let helper = *helpers.find(|helper| helper.is_named_by(callee, self.lookup))?;
        holds(!is_unwrapped || helper.ends_in_success())?;
        let object = callee.children().next();
        let arguments = arguments_for(helper.definition, object, call)?;
        let ((locals, block, results, forwarder, assignment), form) = (Default::default(), Form::Value);
        Some(Call { helper, node, object, form, arguments, locals, block, results, forwarder, assignment })
    }

    fn finish(&mut self, call: Call<'t>) -> Option<()> {
        holds(!call.block.is_empty())?;
        self.attempts.push(call.clone());
        self.sites.calls.push(call);
        Some(())
    }

    fn value_of(&mut self, mut call: Call<'t>, flat: Node<'t>) -> Option<()> {
        self.node(call.value()?, flat, Some(&mut call))?;
        call.block.push(flat);
        self.finish(call)
    }

    fn block(&mut self, folded: &[Node<'t>], mut flat: &[Node<'t>]) -> Option<()> {
        for statement in folded.iter().copied() {
            let plain = |this: &mut Self| this.node(statement, *flat.first()?, None).map(|()| 1);
            let taken = (self.attempt(plain))
                .or_else(|| self.expand(statement, flat))
                .or_else(|| self.extracted_variable(statement).map(|()| 0))?;
            flat = flat.get(taken..)?;
        }
        holds(flat.is_empty())
    }

    /// Takes a statement for the declaration of a variable that the flat side does without.
    fn extracted_variable(&mut self, statement: Node<'t>) -> Option<()> {
        holds(statement.is(Construct::Binding) && statement.oddity(b"").is_none())?;
        holds(self.sites.variables.len() < MOST_VARIABLES)?;
        let name = statement.in_slot(Slot::Target).exactly_one().ok()?;
        let mut uses = statement.tree.occurrences(name.variable()?).filter(|own| *own != name).peekable();
        holds(uses.peek().is_some() && uses.all(|own| statement.precedes(own) && !own.usage().may_write()))?;
        self.sites.variables.push(Substitution::new(statement, Some(name), statement.child(Slot::Value)?));
        Some(())
    }

    /// How many of the flat side's statements one that calls a helper stands for.
    fn expand(&mut self, statement: Node<'t>, flat: &[Node<'t>]) -> Option<usize> {
        let is_its_own = |node: &Node| {
            (node.is_any(&[Construct::Call, Construct::Await]) || node.has(Hazard::Exit))
                && node.statement() == Some(statement)
        };
        let mut calls = statement.descendants().filter(is_its_own).filter_map(|node| self.call(node));
        let call = calls.next().filter(|_| !self.helpers.is_empty())?;
        let body = call.helper.statements();
        let is_whole = call.node.parent() == Some(statement) && call.node.slot() == Slot::Value;
        let as_a_whole = |this: &mut Self| match statement.construct() {
            _ if statement.has(Hazard::Forwards) => this.forwarded(call.clone(), statement, &body, flat),
            Construct::Return if is_whole && !call.is_unwrapped() => this.tail(call.clone(), &body, flat),
            Construct::Statement if is_whole => this.returning(call.clone(), None, &body, flat),
            Construct::Binding if is_whole && statement.oddity(b"").is_none() => {
                let target = statement.in_slot(Slot::Target).exactly_one().ok()?;
                this.attempt(|this| this.returning(call.clone(), Some(target), &body, flat))
                    .or_else(|| this.assigning(call.clone(), target, &body, flat))
            }
            _ => None,
        };
        let as_a_value = |this: &mut Self| {
            let (mut call, (_, earlier)) = (call.clone(), body.split_last()?);
            holds(!earlier.is_empty())?;
            this.statements(&mut call, earlier, flat)?;
            let outer = this.open.replace(call);
            let matched = flat.get(earlier.len()).and_then(|next| this.node(statement, *next, None));
            holds(std::mem::replace(&mut this.open, outer).is_none()).and(matched).map(|()| body.len())
        };
        // With a `return` that may leave the caller, for the rules to say so.
        let as_it_is = |this: &mut Self| {
            let mut call = Call { form: Form::Statement, ..call.clone() };
            holds(is_whole && statement.is(Construct::Statement))?;
            this.statements(&mut call, &body, flat)?;
            this.finish(call).map(|()| body.len())
        };
        self.attempt(as_a_whole).or_else(|| self.attempt(as_a_value)).or_else(|| self.attempt(as_it_is))
    }

    fn statements(&mut self, call: &mut Call<'t>, body: &[Node<'t>], flat: &[Node<'t>]) -> Option<()> {
        let flat = flat.get(..body.len())?;
        call.block.extend(flat);
        body.iter().zip(flat).try_for_each(|(own, other)| self.node(*own, *other, Some(call)))
    }

    fn tail(&mut self, mut call: Call<'t>, body: &[Node<'t>], flat: &[Node<'t>]) -> Option<usize> {
        call.form = Form::Tail;
        match (call.helper.returned(), body.split_last()?) {
            // One of the two may do without the keyword.
            (Some(value), (_, earlier)) => {
                self.statements(&mut call, earlier, flat)?;
                let last = *flat.get(earlier.len()).filter(|last| last.is(Construct::Return))?;
                self.node(value, last.child(Slot::Value)?, Some(&mut call))?;
                call.block.push(last);
            }
            (None, _) => self.statements(&mut call, body, flat)?,
        }
        self.finish(call).map(|()| body.len())
    }

    /// For a helper that returns nothing, or only variables, which `target` then names.
    fn returning(
        &mut self,
        mut call: Call<'t>,
        target: Option<Node<'t>>,
        body: &[Node<'t>],
        flat: &[Node<'t>],
    ) -> Option<usize> {
        call.form = Form::Statement;
        let count = body.len() - usize::from(body.last()?.is(Construct::Return));
        self.statements(&mut call, body.get(..count)?, flat)?;
        let value = call.value();
        let (names, targets) = (value.map(Node::listed).unwrap_or_default(), target.map(Node::listed));
        let is_a_list = |node: Option<Node>| node.map(|node| node.is(Construct::List));
        holds(
            targets
                .as_ref()
                .is_none_or(|own| own.len() == names.len() && is_a_list(target) == is_a_list(value)),
        )?;
        for (index, returned) in names.into_iter().enumerate() {
            let mut known =
                call.locals.iter().chain(call.arguments.iter().flat_map(|argument| &argument.uses));
            let id = returned.variable()?;
            let (_, flat) = *known.find(|(own, _)| own.variable() == Some(id))?;
            let target = targets.as_ref().and_then(|targets| targets.get(index).copied());
            let target = target.filter(|name| !(name.is(Construct::Word) && name.text() == b"_"));
            target.map_or(holds(flat.variable().is_some()), |target| self.correspond(target, flat))?;
            call.results.push(Outcome { returned, flat, target });
        }
        self.finish(call).map(|()| count)
    }
}
