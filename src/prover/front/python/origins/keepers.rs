//! Whether the code that gets a class or a function keeps it to itself, however often it passes it on.

use std::collections::BTreeMap;
use std::rc::Rc;

use ruff_python_ast::NodeKind as Is;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Guard, Source, guards_at, source_at};
use super::travels::{Cargo, Handover, Parameter, Tracker, Ways};
use crate::prover::front::objects::{FunctionRef, Memo, Objects, Type, Value};
use crate::prover::front::python::renaming::values::{Locals, class_of, has_decorator};
use crate::prover::front::python::shapes::{name_of, parameters};
use crate::prover::front::python::syntax::{Node, with_tree};
use crate::prover::model::File;
use crate::prover::project::is_vendored;
use crate::prover::project::python::{first_name, is_standard};
use crate::prover::words::is_among;

/// The standard modules that only call a function which they are handed, with arguments of their own making.
const CALLING_MODULES: &str = "atexit os shutil timeit";

/// What one file does with classes and functions.
#[derive(Default)]
pub struct Traffic {
    pub sources: Vec<Source>,
    pub guards: Vec<Guard>,
    /// Of each function that the file makes, by where that starts.
    pub functions: BTreeMap<usize, Ways>,
    /// Of each name that is an argument, if it is a function's, by where it ends.
    pub arguments: BTreeMap<usize, Ways>,
}

/// By where its function starts, and by what a caller calls it. A receiver has no number.
type Parameters = FxHashMap<(usize, Parameter, Cargo), Ways>;

#[derive(Default)]
pub struct Keepers {
    traffic: Memo<Option<Traffic>>,
    parameters: Memo<Parameters>,
}

fn with_tracker<T>(file: &File, work: impl for<'t> FnOnce(Node<'t>, &Tracker<'t>) -> T) -> Option<T> {
    let locals = Locals::of(file);
    with_tree(&file.source, |module| work(module, &Tracker::new(module, &locals))).ok()
}

fn parameters_in<'t>(module: Node<'t>, tracker: &Tracker<'t>) -> Parameters {
    let mut found = Parameters::default();
    for function in module.descendants().filter(|it| it.is(Is::StmtFunctionDef)) {
        let has_a_receiver = class_of(function).is_some() && !has_decorator(function, "staticmethod");
        let plain = parameters(function).take_while(|it| !it.is_in(Is::Parameters));
        for (place, own) in plain.skip(usize::from(has_a_receiver)).enumerate() {
            for cargo in [Cargo::Class, Cargo::Function] {
                let ways = own.child(Is::Identifier).and_then(|name| tracker.of_variable(name, cargo, true));
                for parameter in [Parameter::Numbered(place), Parameter::Named(name_of(own).into_owned())] {
                    found.insert((function.start(), parameter, cargo), ways.clone());
                }
            }
        }
    }
    found
}

/// `None` unless each is a function that gets its arguments as they are written.
fn functions_meant(objects: &Objects, file: &Rc<File>, callee: &Value) -> Option<Vec<FunctionRef>> {
    let is_an_object =
        |owner: &Value| objects.evident_types(file, owner).iter().all(|it| matches!(it, Type::Instance(_)));
    let is_a_method = matches!(callee, Value::Member(owner, _) if is_an_object(owner));
    let types = if is_a_method { objects.types(file, callee) } else { objects.evident_types(file, callee) };
    let function = |found: Type| match found {
        Type::Function(own)
            if own.owner.is_some() == is_a_method
                && objects.opaque_decorator(&own.file, &own.decorators).is_none() =>
        {
            Some(own)
        }
        _ => None,
    };
    types.into_iter().map(function).collect()
}

/// The functions of the tree that a call may mean, if it does not mean a library's.
fn namesakes(objects: &Objects, file: &Rc<File>, callee: &Value) -> Vec<FunctionRef> {
    let is_outside = objects.evident_types(file, callee).iter().all(|it| matches!(it, Type::Outside(_)));
    let owner = match callee {
        Value::Member(owner, _) => (**owner).clone(),
        Value::Named(offset, path)
            if let [owner @ .., _] = path.as_slice()
                && !owner.is_empty() =>
        {
            Value::Named(*offset, owner.to_vec())
        }
        _ => Value::Unknown,
    };
    let is_outside =
        is_outside || objects.types(file, &owner).iter().all(|it| matches!(it, Type::Collection(_)));
    let definition = format!("def {}(", callee.word());
    let paths = if is_outside { Rc::default() } else { objects.containing(&definition) };
    let files = paths
        .iter()
        .filter(|path| !is_vendored(path))
        .filter_map(|path| objects.spellers.side.file(path).ok());
    let named = |file: Rc<File>| {
        let sketch = objects.sketch(&file);
        let starts = sketch.functions.iter().filter(|(_, it)| it.word == callee.word());
        starts.filter_map(|(start, _)| objects.function(&file, *start)).collect::<Vec<_>>()
    };
    files.flat_map(named).collect()
}

fn is_only_called_by_a_library(objects: &Objects, file: &Rc<File>, handover: &Handover) -> bool {
    let only_calls = |callee: &Type| matches!(callee, Type::Outside(name) if is_standard(first_name(name)) && is_among(CALLING_MODULES, first_name(name)));
    handover.is_result_dropped && objects.evident_types(file, &handover.callee).iter().all(only_calls)
}

impl Keepers {
    /// `None` if the file does not parse.
    pub fn traffic(&self, file: &File) -> Rc<Option<Traffic>> {
        self.traffic.get(file, 0, || {
            with_tracker(file, |module, tracker| {
                let [functions, arguments] = tracker.of_functions(module);
                Traffic {
                    sources: module.descendants().filter_map(|it| source_at(it, tracker)).collect(),
                    guards: module.descendants().flat_map(|it| guards_at(it, tracker.locals)).collect(),
                    functions,
                    arguments,
                }
            })
        })
    }

    /// Whether a value that takes these ways in `file` gets to nothing that could ask for its module.
    pub fn confine(&self, objects: &Objects, file: &Rc<File>, ways: &Ways, cargo: Cargo) -> bool {
        let (mut pending, mut seen) = (vec![(Rc::clone(file), ways.clone())], FxHashSet::default());
        while let Some((file, ways)) = pending.pop() {
            let Some(handovers) = ways else { return false };
            for handover in handovers {
                if cargo == Cargo::Function && is_only_called_by_a_library(objects, &file, &handover) {
                    continue;
                }
                let takers = match handover.is_safe_outside {
                    true => Some(namesakes(objects, &file, &handover.callee)),
                    false => functions_meant(objects, &file, &handover.callee),
                };
                let Some(takers) = takers else { return false };
                for taker in takers {
                    let Some(parameter) = handover.parameter.clone() else { return false };
                    let key = (taker.span.start, parameter, cargo);
                    let read = || with_tracker(&taker.file, parameters_in).unwrap_or_default();
                    let ways = self.parameters.get(&taker.file, 0, read).get(&key).cloned().flatten();
                    if seen.insert((taker.file.path.clone(), key)) {
                        pending.push((Rc::clone(&taker.file), ways));
                    }
                }
            }
        }
        true
    }
}
