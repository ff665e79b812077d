//! The code in which a value of unknown type may be a given class or function, or an object of that class.
//!
//! That is the definition itself with its bases and heirs, each item that names it, each item that names one of
//! those, and each function that any of them passes a value to, however often that passes it on. It is also
//! the class or the users of a global whose collection one of them adds to.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::holders::outermost_at;
use super::sketch::{Call, Value};
use super::tree::{Objects, Stretch, place};
use super::types::Type;
use crate::prover::model::{Binding, File, ItemRef, Kind};
use crate::prover::words::is_among;

/// The methods that put a value in a collection.
pub(super) const STORES: &str = "add append appendleft extend insert push put set setdefault unshift update";

fn is_given(found: &Type) -> bool {
    match found {
        Type::Collection(held) => held.iter().any(is_given),
        found => *found == Type::Given,
    }
}

fn stretch_of(item: &ItemRef) -> Stretch {
    (Rc::clone(&item.file), item.span.clone())
}

impl Objects<'_> {
    /// The code that a call may run with its arguments: its callee, and each callback.
    pub(super) fn run_by(&self, file: &Rc<File>, call: &Call) -> Vec<Stretch> {
        let values = [&call.callee].into_iter().chain(call.arguments.iter().map(|(_, value)| value));
        let code = |found: Type| match found {
            Type::Function(own) => vec![(Rc::clone(&own.file), own.span.clone())],
            Type::Class(own) => {
                self.lineage(&own).classes.iter().map(|it| (Rc::clone(&it.file), it.span.clone())).collect()
            }
            _ => Vec::new(),
        };
        values.flat_map(|value| self.types(file, value)).flat_map(code).collect()
    }

    /// The code that shares the object or the global in which a call may store its arguments.
    fn kept_by(&self, file: &Rc<File>, call: &Call) -> Vec<Stretch> {
        let class_of = |callee: Type| {
            let Type::Function(own) = callee else { return None };
            let class =
                self.classes_in(&own.file).into_iter().rfind(|it| it.span.contains(&own.span.start))?;
            let stores = |it: &Call| own.span.contains(&it.at) && is_among(STORES, it.callee.word());
            self.sketch(&own.file)
                .calls
                .iter()
                .any(stores)
                .then(|| (Rc::clone(&class.file), class.span.clone()))
        };
        let mut found = self.types(file, &call.callee).into_iter().filter_map(class_of).collect_vec();
        if let Value::Named(offset, path) = &call.callee
            && is_among(STORES, call.callee.word())
        {
            let meaning = self.meaning(file, *offset, path);
            let globals = meaning.iter().filter(|it| !it.rest.is_empty()).filter_map(Binding::item);
            let users = globals.flat_map(|it| self.holders(&it.file, it.span.start).items.clone());
            found.extend(users.map(|it| stretch_of(&it)));
        }
        found
    }

    /// Where the code that names a definition, or names that code, has one of these texts.
    pub fn text_near(&self, file: &Rc<File>, start: usize, signs: &[&str]) -> Option<String> {
        self.near(file, start).iter().find_map(|(file, span)| {
            let offset = signs.iter().find_map(|sign| file.text(span.clone()).find(sign))?;
            Some(place(file, span.start + offset))
        })
    }

    /// Without the functions that are passed a value. `start` is that of a class or a function.
    pub(super) fn near(&self, file: &Rc<File>, start: usize) -> Rc<Vec<Stretch>> {
        self.known.near.get(file, start, || {
            let class = self.class(file, start);
            let heirs = class.iter().flat_map(|class| self.heirs(class).to_vec());
            let heirs = heirs.filter_map(|heir| outermost_at(&heir.file, heir.span.start));
            let own = outermost_at(file, start).into_iter().chain(heirs).collect_vec();
            let users = |items: &[ItemRef]| {
                items.iter().flat_map(|it| self.holders(&it.file, it.span.start).items.clone()).collect_vec()
            };
            let first = users(&own);
            let items = [own, users(&first), first].concat();
            // The statements of a file hand values to each other through its variables.
            let files = items.iter().map(|item| &item.file).unique_by(|file| &file.path);
            let is_a_statement =
                |it: &ItemRef| it.parent.is_none() && matches!(it.kind, Kind::Statement | Kind::Variable);
            let statements = files.flat_map(File::all_items).filter(is_a_statement).collect_vec();
            let kin = class.iter().flat_map(|class| self.kin(class).classes);
            let all = kin
                .map(|it| (Rc::clone(&it.file), it.span.clone()))
                .chain(items.iter().chain(&statements).map(stretch_of));
            all.unique_by(|(file, span)| (file.path.clone(), span.clone())).collect()
        })
    }

    pub fn reach(&self, file: &Rc<File>, start: usize) -> Rc<Vec<Stretch>> {
        self.known.reach.get(file, start, || {
            let (mut found, mut next) = (self.near(file, start).to_vec(), 0);
            let near = found.len();
            let mut seen: FxHashSet<_> =
                found.iter().map(|(file, span)| (file.path.clone(), span.clone())).collect();
            while let Some((file, span)) = found.get(next).cloned() {
                let may_be_it = |it: &Type| {
                    is_given(it) || (next < near && !matches!(it, Type::Scalar | Type::Outside(_)))
                };
                let may_pass_it = |value: &Value| self.types(&file, value).iter().any(may_be_it);
                let sketch = self.sketch(&file);
                let calls = sketch.calls.iter().filter(|call| span.contains(&call.at));
                let calls = calls.filter(|call| call.arguments.iter().any(|(_, value)| may_pass_it(value)));
                let run =
                    calls.flat_map(|call| [self.run_by(&file, call), self.kept_by(&file, call)].concat());
                found.extend(
                    run.filter(|(file, span)| seen.insert((file.path.clone(), span.clone()))).collect_vec(),
                );
                next += 1;
            }
            found
        })
    }
}
