//! The pragmas that are in force at a point of a file, also those that its headers leave behind.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::includes::Includes;
use crate::prover::limits;
use crate::prover::model::{File, Form, ItemRef, Kind};
use crate::prover::paths::TreePath;

/// These change no code that follows them.
const HARMLESS: &str = "comment deprecated diagnostic endregion error intrinsic mark message once poison region system_header warning weak";

/// What is in force from each offset of a file on.
type Timeline = Rc<[(usize, Vec<ItemRef>)]>;

#[derive(Default)]
pub struct Pragmas(RefCell<FxHashMap<TreePath, Timeline>>);

fn words(pragma: &ItemRef) -> impl Iterator<Item = &str> {
    pragma.references.iter().map(|used| used.last())
}

/// The pragmas of a file that may change how later code is compiled.
pub fn of(file: &Rc<File>) -> impl Iterator<Item = ItemRef> {
    file.all_items().filter(|item| {
        item.kind == Kind::Directive
            && item.bytes().contains_str("pragma")
            && !words(item).take(2).any(|word| HARMLESS.split(' ').contains(&word))
    })
}

fn apply(state: &mut Vec<ItemRef>, pragma: ItemRef) {
    let says = |item: &ItemRef, start: &str| words(item).any(|word| word.starts_with(start));
    let pushed = state.iter().rposition(|earlier| says(earlier, "push"));
    let is_reset = words(&pragma).eq(["pack"]) && !pragma.bytes().iter().any(u8::is_ascii_digit);
    match pushed {
        Some(start) if says(&pragma, "pop") => state.truncate(start),
        None if is_reset && state.iter().any(|earlier| says(earlier, "pack")) => {
            state.retain(|earlier| !says(earlier, "pack"))
        }
        _ if state.len() < limits::NESTING => state.push(pragma),
        _ => {}
    }
}

impl Pragmas {
    pub fn in_force(&self, includes: &Includes, file: &Rc<File>, offset: usize) -> Vec<ItemRef> {
        let timeline = self.timeline(includes, file, 0);
        let past = timeline.partition_point(|(start, _)| *start < offset);
        timeline.get(past.wrapping_sub(1)).map(|(_, state)| state.clone()).unwrap_or_default()
    }

    fn timeline(&self, includes: &Includes, file: &Rc<File>, hops: usize) -> Timeline {
        if let Some(known) = self.0.borrow().get(&file.path) {
            return Rc::clone(known);
        }
        // A header that includes itself is empty the second time.
        self.0.borrow_mut().insert(file.path.clone(), Rc::default());
        let mut events: Vec<(usize, ItemRef)> = of(file).map(|pragma| (pragma.span.start, pragma)).collect();
        for include in file.imports.iter().filter(|import| import.form == Form::Include) {
            let Some(header) = includes.header(file, include).filter(|_| hops < limits::IMPORT_HOPS) else {
                continue;
            };
            let timeline = self.timeline(includes, &header, hops + 1);
            let left = timeline.last().into_iter().flat_map(|(_, state)| state);
            events.extend(left.map(|pragma| (include.span.start, pragma.clone())));
        }
        events.sort_by_key(|(offset, _)| *offset);
        let mut state = Vec::new();
        let steps = events.into_iter().map(|(offset, pragma)| {
            apply(&mut state, pragma);
            (offset, state.clone())
        });
        let timeline: Timeline = steps.collect();
        self.0.borrow_mut().insert(file.path.clone(), Rc::clone(&timeline));
        timeline
    }
}
