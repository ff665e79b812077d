//! Where code gets only a copy of a variable, through which it cannot change that.

use std::rc::Rc;

use bstr::ByteSlice;

use super::{Values, outside, remembered};
use crate::prover::check::startup::results::{Fate, changes, fate};
use crate::prover::model::{Binding, Conduct, Handling, ItemRef, Reference, Resolution};
use crate::prover::words::{is_among, words};

/// How deep the lists and tables go in a variable's literal. `None` if it may hold anything else that can change.
fn depth_of(value: &ItemRef) -> Option<usize> {
    let (_, literal) = value.bytes().split_once_str("=")?;
    // Go writes the type of a slice or a map before its braces.
    let is_typed = says!(literal, r"(?-u)^\s*(\[\]|map\[\w+\])\w+\s*\{");
    let elements = if is_typed { literal.split_once_str("]")?.1 } else { literal };
    let mut depth = 0_usize;
    let depths = elements.iter().map(|byte| {
        depth = (depth + usize::from(b"[{".contains(byte))).saturating_sub(usize::from(b"]}".contains(byte)));
        depth
    });
    depths.max().filter(|_| !says!(elements, r"(?-u)\w\(|[&*]|\bnew\b"))
}

/// Whether the use at `offset` takes only the plain values of a variable whose literal is `depth` deep.
fn takes_it_apart(user: &ItemRef, used: &Reference, offset: usize, value: &ItemRef, depth: usize) -> bool {
    let before = user.file.text(user.span.start..offset).rsplit_str("\n").next().unwrap_or_default();
    let after = user.file.text_from(offset + used.to_string().len());
    match depth {
        0 => true,
        1 => {
            says!(after, r"^(\[|\.\.\.|\s*\+\s)")
                || says!(
                    before,
                    r"(?-u)(\b(dict|list|set|sorted|tuple|copy)\(|assign\(\{\}, |\.\.\.|\b(in|of|range) )$"
                )
                || used.handling == Handling::Called
        }
        2 => {
            says!(before, r"(?-u)(\[[\w, ]+\] of|\bfor \w+(, \w+)+ in) $")
                || (before.ends_with(b"range ") && value.bytes().contains_str("[]struct"))
        }
        _ => false,
    }
}

fn is_copied_whole(user: &ItemRef, offset: usize) -> bool {
    let call = user.file.text(user.span.start..offset).strip_suffix(b"(");
    let callee = call.and_then(|text| words(text).last());
    callee.is_some_and(|word| is_among(user.file.profile.start_up.deep_copiers, &word.to_str_lossy()))
}

impl Values<'_, '_> {
    /// Whether a use hands a value to a library for a result, which is taken to leave it as it is.
    fn lends_it(&self, user: &ItemRef, used: &Reference) -> bool {
        let Handling::Handed(Some(index)) = used.handling else { return false };
        let (meanings, Some(callee)) = (self.meanings(user), user.references.get(index as usize)) else {
            return false;
        };
        let only_reads = |binding: &Binding| match outside(user.file.profile, binding) {
            Some((_, Conduct::Foreign)) => fate(user, callee) != Fate::Discarded,
            Some((_, conduct)) => matches!(conduct, Conduct::Pure | Conduct::Reads | Conduct::Prints),
            None => false,
        };
        meanings.get(index as usize).is_some_and(|meaning| meaning.iter().all(only_reads))
    }

    /// Whether a variable holds only what its literal spells: that names nothing, and no code can put more in.
    fn is_left_as_written(&self, value: &ItemRef, depth: usize) -> bool {
        let is_built_in = |it: &Binding| matches!(it.target, Resolution::Builtin(_));
        let may_fill_it = |user: ItemRef| {
            let may_fill = |used: &Reference| {
                let is_a_copy =
                    |at: usize| is_copied_whole(&user, at) || takes_it_apart(&user, used, at, value, depth);
                changes(&user.file, used)
                    || !(used.handling == Handling::Inspected
                        || self.lends_it(&user, used)
                        || used.offsets().all(is_a_copy))
            };
            let mut uses =
                user.references.iter().filter(|used| used.path.iter().any(|it| it == value.word()));
            user != *value && uses.any(may_fill)
        };
        *remembered(&self.left_as_written, value, || {
            let is_filled =
                || self.files_that_may_name(value).iter().any(|file| file.all_items().any(may_fill_it));
            Rc::new(self.meanings(value).iter().flatten().all(is_built_in) && !is_filled())
        })
    }

    /// Whether code gets only a copy of a variable, or the plain values in it, wherever it has this reference.
    pub fn gives_a_copy(&self, user: &ItemRef, used: &Reference, value: &ItemRef) -> bool {
        let is_taken_apart = |offset: usize| {
            depth_of(value).is_some_and(|depth| {
                takes_it_apart(user, used, offset, value, depth) && self.is_left_as_written(value, depth)
            })
        };
        used.offsets().all(|offset| is_copied_whole(user, offset) || is_taken_apart(offset))
    }
}
