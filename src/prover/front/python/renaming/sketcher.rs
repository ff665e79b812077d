//! Makes the sketch of a Python file.

use std::collections::BTreeMap;
use std::rc::Rc;

use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::values::{Locals, class_of, decorating, has_decorator, owner_of};
use super::{messages, output, probes};
use crate::prover::front::objects::{
    Access, Call, Class, Function, Loose, Make, Member, Probe, Sight, Sketch, Value,
};
use crate::prover::front::python::scopes::{Usage, is_bound_here, usage};
use crate::prover::front::python::shapes::{
    annotation_of, arguments, assignment, callee, is_annotation, last_name, name_of,
};
use crate::prover::front::python::syntax::{Node, with_tree};
use crate::prover::model::{File, Kind};
use crate::prover::project::python::is_among_tests;
use crate::prover::words::is_among;

/// The decorators of a property's other methods.
const ACCESSORS: &str = "setter getter deleter";

struct Sketcher {
    locals: Locals,
    has_tests: bool,
    sketch: Sketch,
    classes: BTreeMap<usize, Class>,
}

pub fn sketch(file: &File) -> Sketch {
    let draw = |module: Node| {
        let mut sketcher = Sketcher {
            locals: Locals::of(file),
            has_tests: is_among_tests(&file.path),
            sketch: Sketch::default(),
            classes: BTreeMap::new(),
        };
        module.descendants().for_each(|node| sketcher.node(node));
        let classes = sketcher.classes.into_iter().map(|(start, class)| (start, Rc::new(class)));
        Sketch { classes: classes.collect(), ..sketcher.sketch }
    };
    with_tree(&file.source, draw).unwrap_or_default()
}

/// The last name of the callee that gets a value, which is empty if it is kept. `None` if it is only looked at.
fn taker_of(node: Node) -> Option<String> {
    let outer = node.parent()?;
    match outer.kind()? {
        _ if is_annotation(node) => None,
        Is::ExprCall | Is::ExprAttribute
            if node.is_any(&[Is::ExprSubscript, Is::ExprTuple, Is::ExprList]) =>
        {
            Some(String::new())
        }
        // It is then used by that name, as a `def` is.
        Is::StmtAssign if node.is(Is::ExprLambda) && is_given_a_name(node) => None,
        Is::ExprCall | Is::ExprAttribute | Is::Decorator | Is::StmtRaise | Is::StmtExpr | Is::ExprCompare => {
            None
        }
        Is::ExceptHandlerExceptHandler | Is::PatternMatchClass | Is::StmtIf | Is::StmtAssert => None,
        Is::ExprSubscript | Is::ExprTuple | Is::ExprList | Is::ExprBinOp | Is::Keyword => taker_of(outer),
        Is::Arguments => Some(last_name(callee(outer.parent()?)?).into_owned()),
        _ => Some(String::new()),
    }
}

fn is_given_a_name(value: Node) -> bool {
    let targets = value.parent().and_then(assignment).map(|(targets, _)| targets).unwrap_or_default();
    targets.iter().all(|it| it.is(Is::ExprName)) && !owner_of(value).is_some_and(|it| it.is(Is::StmtClassDef))
}

impl Sketcher {
    fn node(&mut self, node: Node) {
        let (sights, subjects) = probes::sights(node);
        for sight in sights {
            let values = subjects
                .iter()
                .map(|it| self.locals.value(*it))
                .chain(subjects.is_empty().then_some(Value::Unknown));
            values.collect::<Vec<_>>().into_iter().for_each(|subject| self.probe(node, *sight, subject));
        }
        match node.kind() {
            Some(Is::StmtClassDef) => self.class(node),
            Some(Is::StmtFunctionDef | Is::ExprLambda) => self.function(node),
            Some(Is::ExprCall) => self.call(node),
            Some(Is::ExprAttribute) => self.attribute(node),
            Some(Is::ExprSubscript) => self.store(node),
            Some(Is::PatternKeyword) => {
                let class = node.ancestors().nth(1).and_then(Node::first).map(|it| self.locals.value(it));
                let (word, receiver) = (name_of(node).into_owned(), class.unwrap_or_default().declared());
                self.sketch
                    .accesses
                    .insert(node.start(), Access { word, receiver, is_written: false, is_required: false });
            }
            Some(Is::ExprStringLiteral | Is::ExprFString) if messages::is_a_message(node) => {
                let texts = node.descendants().filter(|it| it.is(Is::InterpolatedStringLiteralElement));
                self.sketch
                    .messages
                    .extend(texts.map(Node::span).chain(node.is(Is::ExprStringLiteral).then(|| node.span())));
            }
            _ if is_bound_here(node) => self.binding(node),
            _ => {}
        }
        if (usage(node) == Some(Usage::Read) || node.is(Is::ExprLambda))
            && let Some(taker) = taker_of(node)
        {
            self.sketch.loose.push(Loose { at: node.start(), value: self.locals.value(node), taker });
        }
    }

    fn probe(&mut self, node: Node, sight: Sight, subject: Value) {
        self.sketch.probes.push(Probe {
            at: node.start(),
            sight,
            is_for_a_message: messages::is_in_a_message(node, &self.locals),
            is_test_output: self.has_tests && output::is_printed_by_a_test(node),
            test: (sight == Sight::Origin).then(|| probes::test_of(node)).flatten(),
            subject,
        });
    }

    fn decorators(&self, definition: Node) -> Vec<Value> {
        let others = decorating(definition).filter(|it| !is_among(ACCESSORS, &last_name(*it)));
        others.map(|it| self.locals.value(it)).collect()
    }

    fn class(&mut self, node: Node) {
        let (span, word, decorators) = (node.span(), name_of(node).into_owned(), self.decorators(node));
        let mut class = Class { span, word, decorators, ..Class::default() };
        for argument in arguments(node) {
            let base = argument.first().filter(|_| argument.is(Is::ExprSubscript)).unwrap_or(argument);
            match argument.children().last().filter(|_| argument.is(Is::Keyword)) {
                Some(value) if name_of(argument) == "metaclass" => {
                    class.decorators.push(self.locals.value(value))
                }
                Some(_) => {}
                None if last_name(base) == "Protocol" => class.make = Make::Interface,
                None => class.bases.push(self.locals.value(base)),
            }
        }
        self.classes.insert(node.start(), class);
    }

    fn function(&mut self, node: Node) {
        let listed = match node.child(Is::Parameters).and_then(Node::ast) {
            Some(Ast::Parameters(own)) => {
                own.args.iter().chain(&own.kwonlyargs).map(|it| it.name()).collect()
            }
            _ => Vec::new(),
        };
        let parameters = listed.into_iter().map(|name| name.range.start().into()).collect();
        let own = || node.descendants().filter(|inner| owner_of(*inner) == Some(node));
        let is_deferred = matches!(node.ast(), Some(Ast::StmtFunctionDef(own)) if own.is_async)
            || node.descendants().any(|it| it.is_any(&[Is::ExprYield, Is::ExprYieldFrom]));
        let returned = || {
            own().filter(|it| it.is(Is::StmtReturn)).filter_map(Node::first).map(|it| self.locals.value(it))
        };
        let result = match annotation_of(node) {
            _ if is_deferred || node.is(Is::ExprLambda) => Value::Unknown,
            Some(annotation) => self.locals.declared(annotation),
            None => Value::Either(returned().collect()),
        };
        let (word, owner) = (name_of(node).into_owned(), class_of(node).map(Node::start));
        let function = Function {
            span: node.span(),
            word,
            owner,
            decorators: self.decorators(node),
            parameters,
            result,
        };
        self.sketch.functions.insert(node.start(), Rc::new(function));
    }

    fn call(&mut self, node: Node) {
        let callee = node.first().map(|it| self.locals.value(it)).unwrap_or_default();
        let mut call = Call { at: node.start(), callee, ..Call::default() };
        for argument in arguments(node) {
            let (name, value) = match argument.is(Is::Keyword) {
                true => (argument.child(Is::Identifier), argument.children().last()),
                false => (None, Some(argument)),
            };
            call.is_spread |= argument.is(Is::Keyword) && name.is_none();
            call.arguments.extend(value.map(|value| (name.map(Node::start), self.locals.value(value))));
        }
        self.sketch.calls.push(call);
    }

    fn attribute(&mut self, node: Node) {
        let Some((owner, name)) = node.first().zip(node.child(Is::Identifier)) else { return };
        let (receiver, word) = (self.locals.value(owner), name.word().into_owned());
        let is_written = usage(node) != Some(Usage::Read);
        let own = self
            .locals
            .at(owner)
            .filter(|_| owner.is(Is::ExprName))
            .and_then(|at| self.sketch.variables.get(&at));
        let class = match own.map(Vec::as_slice) {
            Some([Value::Instance(class)]) => Some(*class),
            Some([Value::Class(class)]) if node.ancestors().any(|it| it.start() == *class) => Some(*class),
            _ => None,
        };
        if let Some(class) = class.filter(|_| is_written).and_then(|start| self.classes.get_mut(&start)) {
            let (at, kind) = (name.start(), Kind::Field);
            let member = |value| Member {
                at,
                word: word.clone(),
                kind,
                is_assigned: true,
                value,
                decorators: Vec::new(),
            };
            class.members.extend(self.locals.bound_to(node).into_iter().map(member));
        } else {
            self.store(node);
        }
        let is_required = !node.ancestors().any(|outer| outer.is(Is::StmtTry));
        self.sketch.accesses.insert(name.start(), Access { word, receiver, is_written, is_required });
    }

    /// To assign to a member or an element of something outside hands the value to it.
    fn store(&mut self, target: Node) {
        let value = target.parent().and_then(|it| match it.is(Is::StmtAugAssign) {
            true => it.children().last().filter(|_| target.is_first()),
            false => assignment(it).filter(|(targets, _)| targets.contains(&target))?.1,
        });
        if let Some((owner, value)) = target.first().zip(value) {
            let (at, callee) = (target.start(), self.locals.value(owner));
            let arguments = vec![(Some(at), self.locals.value(value))];
            self.sketch.calls.push(Call { at, callee, arguments, is_spread: false });
        }
    }

    fn binding(&mut self, name: Node) {
        let (values, word, at) = (self.locals.bound_to(name), name.word().into_owned(), name.start());
        let definition = name.parent().filter(|it| it.is_any(&[Is::StmtFunctionDef, Is::StmtClassDef]));
        if let Some(value) = values.first().filter(|_| definition.is_some()) {
            self.sketch.declared.insert(at, value.clone());
        }
        if let Some(local) = self.locals.at(name) {
            return self.sketch.variables.entry(local).or_default().extend(values);
        }
        let kind = match definition.and_then(Node::kind) {
            Some(Is::StmtClassDef) => Kind::Class,
            Some(_) => Kind::Function,
            None => Kind::Variable,
        };
        let Some(owner) = owner_of(name).filter(|owner| owner.is(Is::StmtClassDef)) else {
            if owner_of(name).is_none() && usage(name) == Some(Usage::Write) {
                self.sketch.definitions.insert(at, kind);
            }
            return self.sketch.globals.entry(word).or_default().extend(values);
        };
        let has = |names: &str| definition.is_some_and(|it| has_decorator(it, names));
        let decorators = definition.map(|it| self.decorators(it)).unwrap_or_default();
        let kind = match kind {
            Kind::Function if !has("cached_property") => Kind::Method,
            Kind::Class => kind,
            _ => Kind::Field,
        };
        let member = |value: Value| {
            let value = match value {
                _ if has("setter deleter") => Value::Nothing,
                value if has("property cached_property abstractproperty getter") => value.result(),
                value => value,
            };
            Member { at, word: word.clone(), kind, is_assigned: false, value, decorators: decorators.clone() }
        };
        if let Some(class) = self.classes.get_mut(&owner.start()) {
            class.members.extend(values.into_iter().map(member));
        }
    }
}
