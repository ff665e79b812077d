//! Where a class or a function goes within one file. It is followed through expressions and locals, and any
//! other way out loses sight of it.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use ruff_python_ast::{AnyNodeRef as Ast, ExprContext, NodeKind as Is, Operator};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::front::objects::Value;
use crate::prover::front::python::renaming::dialect::DIALECT;
use crate::prover::front::python::renaming::messages::is_in_a_message;
use crate::prover::front::python::renaming::values::{Locals, owner_of};
use crate::prover::front::python::scopes::{Usage, usage};
use crate::prover::front::python::shapes::{
    COMPREHENSIONS, arguments, assignment, callee, decorators, is_annotation, last_name, name_of,
};
use crate::prover::front::python::syntax::Node;
use crate::prover::project::python::span_of;
use crate::prover::words::is_among;

/// They compare a class, look it up or ask it for a member, and keep no text of it.
const INCURIOUS: &str = "__new__ assertEqual assertIn assertIs assertIsInstance assertIsNot assertNotEqual assertRaises \
    delattr dir dispatch fields get get_type_hints getattr hasattr hash id is_dataclass isclass isinstance issubclass len \
    object pop raises setattr simplefilter super";
/// They take the class of an error, and make only its report.
const REPORTERS: &str =
    "__aexit__ __exit__ excepthook format_exception format_exception_only print_exception reraise throw";
/// What they give may hold their arguments, or the name of a class's module.
const COLLECTORS: &str = "cast chain enumerate filter frozenset getmembers getmro iter list max min mro next reversed \
    set sorted tuple vars zip";
/// The methods of a collection that give some of what it holds.
const GIVERS: &str =
    "copy difference get intersection items keys pop popitem popleft setdefault union values";
const OBSERVERS: [Is; 11] = [
    Is::ElifElseClause,
    Is::ExceptHandlerExceptHandler,
    Is::ExprCompare,
    Is::ExprSlice,
    Is::ExprUnaryOp,
    Is::PatternMatchClass,
    Is::StmtAssert,
    Is::StmtExpr,
    Is::StmtIf,
    Is::StmtRaise,
    Is::StmtWhile,
];

/// The text of a class has its module, and that of a function does not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cargo {
    Class,
    Function,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Parameter {
    Numbered(usize),
    Named(String),
}

/// A call that gets the value.
#[derive(Clone)]
pub struct Handover {
    pub callee: Value,
    /// `None` if it is among spread arguments.
    pub parameter: Option<Parameter>,
    /// The libraries' functions of this name neither keep it nor ask for its module.
    pub is_safe_outside: bool,
    pub is_result_dropped: bool,
}

/// `None` if it gets out of sight.
pub type Ways = Option<Vec<Handover>>;

pub struct Tracker<'t> {
    pub locals: &'t Locals,
    reads: FxHashMap<usize, Vec<Node<'t>>>,
}

struct Journey<'j, 't> {
    tracker: &'j Tracker<'t>,
    cargo: Cargo,
    /// Each with whether it may be a collection of the value.
    pending: Vec<(Node<'t>, bool)>,
    bound: FxHashSet<(usize, bool)>,
    handovers: Vec<Handover>,
}

impl<'t> Tracker<'t> {
    pub fn new(module: Node<'t>, locals: &'t Locals) -> Self {
        let mut reads: FxHashMap<usize, Vec<Node>> = FxHashMap::default();
        for name in module.descendants().filter(|it| it.is(Is::ExprName) && usage(*it) != Some(Usage::Write))
        {
            locals.at(name).into_iter().for_each(|local| reads.entry(local).or_default().push(name));
        }
        Self { locals, reads }
    }

    pub fn reads_of(&self, name: Node) -> impl Iterator<Item = Node<'t>> + use<'t, '_> {
        self.locals.at(name).and_then(|local| self.reads.get(&local)).into_iter().flatten().copied()
    }

    fn travel(&self, cargo: Cargo, start: impl FnOnce(&mut Journey<'_, 't>) -> Option<()>) -> Ways {
        let (pending, bound, handovers) = Default::default();
        let mut journey = Journey { tracker: self, cargo, pending, bound, handovers };
        start(&mut journey)?;
        while let Some((node, is_held)) = journey.pending.pop() {
            if cargo == Cargo::Function || !is_in_a_message(node, self.locals) {
                journey.follow(node, is_held)?;
            }
        }
        Some(journey.handovers)
    }

    pub fn of_value(&self, value: Node<'t>, cargo: Cargo, is_held: bool) -> Ways {
        self.travel(cargo, |journey| {
            journey.pending.push((value, is_held));
            Some(())
        })
    }

    /// Of what a parameter or a local is given.
    pub fn of_variable(&self, name: Node<'t>, cargo: Cargo, is_held: bool) -> Ways {
        self.travel(cargo, |journey| journey.bind(name, is_held))
    }

    /// By where each starts: the lambdas, the nested functions, and the other names that are kept or passed on.
    pub fn of_functions(&self, module: Node<'t>) -> [BTreeMap<usize, Ways>; 2] {
        let (mut defined, mut named) = (BTreeMap::new(), BTreeMap::new());
        for node in module.descendants() {
            match node.kind() {
                Some(Is::ExprLambda) => {
                    defined.insert(node.start(), self.of_value(node, Cargo::Function, false));
                }
                Some(Is::StmtFunctionDef) => {
                    let name = node.child(Is::Identifier).filter(|_| decorators(node).next().is_none());
                    defined.insert(
                        node.start(),
                        name.and_then(|it| self.of_variable(it, Cargo::Function, false)),
                    );
                }
                Some(Is::ExprName | Is::ExprAttribute)
                    if node.parent().is_some_and(|it| it.is_any(&[Is::Arguments, Is::Keyword])) =>
                {
                    named.insert(node.end(), self.of_value(node, Cargo::Function, false));
                }
                _ => {}
            }
        }
        [defined, named]
    }
}

/// Whether a table may come to have the key of this element.
fn may_add_its_key(element: Node) -> bool {
    let is_changed = element.parent().is_some_and(|it| it.is_any(&[Is::ExprAttribute, Is::ExprSubscript]));
    matches!(element.ast(), Some(Ast::ExprSubscript(own)) if own.ctx == ExprContext::Store)
        || (is_changed && element.is_first())
        || element.syntax.source.contains_str("defaultdict")
}

impl<'t> Journey<'_, 't> {
    fn bind(&mut self, target: Node<'t>, is_held: bool) -> Option<()> {
        if target.is_any(&[Is::ExprList, Is::ExprStarred, Is::ExprTuple]) {
            return target.children().try_for_each(|part| self.bind(part, true));
        }
        let local =
            self.tracker.locals.at(target).filter(|_| target.is_any(&[Is::ExprName, Is::Identifier]))?;
        if self.bound.insert((local, is_held)) {
            let function =
                target.ancestors().skip(1).find(|it| it.is(Is::StmtFunctionDef)).or(owner_of(target));
            let lists_its_locals =
                |it: Node| it.bytes().contains_str("locals()") || it.bytes().contains_str("vars()");
            (!function.is_some_and(lists_its_locals)).then_some(())?;
            self.pending.extend(self.tracker.reads_of(target).map(|read| (read, is_held)));
        }
        Some(())
    }

    fn follow(&mut self, node: Node<'t>, is_held: bool) -> Option<()> {
        let Some(outer) = node.parent().filter(|it| !it.is_any(&OBSERVERS) && !is_annotation(node)) else {
            return Some(());
        };
        let is_a_function = self.cargo == Cargo::Function;
        match outer.ast()? {
            Ast::ExprIf(own) if span_of(&*own.test) == node.span() => Some(()),
            Ast::ExprIf(_) | Ast::ExprBoolOp(_) | Ast::Keyword(_) => self.follow(outer, is_held),
            Ast::ExprBinOp(own) if own.op == Operator::Mod => is_a_function.then_some(()),
            Ast::InterpolatedElement(_) => is_a_function.then_some(()),
            Ast::ExprList(_) | Ast::ExprSet(_) | Ast::ExprTuple(_) | Ast::ExprDict(_) => {
                self.follow(outer, true)
            }
            Ast::ExprBinOp(_) | Ast::ExprStarred(_) => self.follow(outer, true),
            Ast::ExprSubscript(_) if node.is_first() => self.follow(outer, true),
            Ast::ExprSubscript(_) => (!may_add_its_key(outer)).then_some(()),
            Ast::Comprehension(own) if span_of(&own.iter) == node.span() => self.bind(outer.first()?, true),
            Ast::Comprehension(_) => Some(()),
            Ast::StmtFor(_) => self.bind(outer.first()?, true),
            Ast::ExprNamed(_) => {
                self.bind(outer.first()?, is_held).and_then(|()| self.follow(outer, is_held))
            }
            Ast::ExprAttribute(_) => self.ask(outer, is_held),
            Ast::ExprCall(_) | Ast::Decorator(_) => Some(()),
            Ast::ExprLambda(_) => {
                let call = outer.ancestors().find(|it| !it.is_any(&[Is::Arguments, Is::Keyword]))?;
                match &*last_name(callee(call)?) {
                    "groupby" | "map" => self.follow(call, true),
                    name => is_among("max min sort sorted", name).then_some(()),
                }
            }
            Ast::Arguments(_) if outer.is_in(Is::StmtClassDef) => (!is_a_function).then_some(()),
            Ast::Arguments(_) => self.pass(node, outer.parent()?, is_held),
            Ast::StmtAugAssign(_) => node.is_first().then_some(()),
            _ if outer.is_any(&COMPREHENSIONS) => self.follow(outer, true),
            _ => assignment(outer)?.0.into_iter().try_for_each(|target| self.bind(target, is_held)),
        }
    }

    /// What asks a class for its module, its bases or its heirs is a reader of its own.
    fn ask(&mut self, member: Node<'t>, is_held: bool) -> Option<()> {
        let word = name_of(member);
        if is_held && is_among(GIVERS, &word) {
            return self.follow(member.parent().filter(|call| callee(*call) == Some(member))?, true);
        }
        match &*word {
            "__dict__" if self.cargo == Cargo::Class => return self.follow(member, true),
            "__format__" | "__repr__" | "__str__" => return None,
            _ => {}
        }
        let is_plain = !word.starts_with("__") || is_among("__doc__ __name__ __qualname__", &word);
        let takes_a_function =
            || member.parent().is_some_and(|it| arguments(it).any(|it| it.is(Is::Keyword)));
        let is_sorted_by_a_key = is_held && word == "sort" && takes_a_function();
        ((is_plain || self.cargo == Cargo::Class) && !is_sorted_by_a_key).then_some(())
    }

    fn pass(&mut self, argument: Node<'t>, call: Node<'t>, is_held: bool) -> Option<()> {
        let function = callee(call)?;
        let name = last_name(function);
        let place = arguments(call).position(|it| it == argument)?;
        let is_a_key = |it: Node| it.is(Is::Keyword) && name_of(it) == "key";
        // The first argument of these is a function that gets the others.
        let is_a_callback = is_a_key(argument) || (place == 0 && is_among("filter map reduce", &name));
        let has_a_callback = arguments(call).any(is_a_key) || is_among("filter map reduce", &name);
        let is_stored = is_among("get getattr pop setattr", &name) && place > 0;
        let is_incurious = match self.cargo {
            Cargo::Class => !is_stored && (is_among(INCURIOUS, &name) || is_among(REPORTERS, &name)),
            Cargo::Function => !has_a_callback && is_among(DIALECT.callers, &name),
        };
        if is_among(COLLECTORS, &name) && !has_a_callback && is_built_in(function) {
            return self.follow(call, true);
        }
        let is_safe_outside = is_incurious || (is_a_callback && !is_held && is_among(DIALECT.callers, &name));
        let is_spread = arguments(call).take(place + 1).any(|it| it.is(Is::ExprStarred));
        let parameter = match argument.is(Is::Keyword) {
            true => argument.child(Is::Identifier).map(|name| Parameter::Named(name.word().into_owned())),
            false => (!is_spread).then_some(Parameter::Numbered(place)),
        };
        let (callee, is_result_dropped) = (self.tracker.locals.value(function), call.is_in(Is::StmtExpr));
        self.handovers.push(Handover { callee, parameter, is_safe_outside, is_result_dropped });
        Some(())
    }
}

fn is_built_in(function: Node) -> bool {
    function.first().is_none_or(|owner| is_among("inspect itertools type typing", &owner.word()))
}
