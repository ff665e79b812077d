//! What may look at the names of a class, an object or a function.
//!
//! A value of unknown type may be the thing in each file that is near it, and in each function that such a file
//! passes a value to, however often that passes it on.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::sketch::{Call, Loose, Sight, Value};
use super::tree::{ClassRef, FunctionRef, Objects, place};
use super::types::Type;
use crate::prover::model::{File, Span};
use crate::prover::resolve::Likelihood;
use crate::prover::words::is_among;

pub enum Target {
    /// These classes themselves.
    Classes(Vec<ClassRef>),
    /// Their objects.
    Objects(Vec<ClassRef>),
    Function(FunctionRef),
}

impl Target {
    /// `is_deep` is for what also sees all that the value holds.
    fn fit(&self, found: &Type, is_deep: bool) -> Likelihood {
        match (self, found) {
            (Self::Classes(classes), Type::Class(class))
            | (Self::Objects(classes), Type::Instance(class))
                if classes.contains(class) =>
            {
                Likelihood::Surely
            }
            (Self::Function(own), Type::Function(function)) if own == function => Likelihood::Surely,
            (Self::Classes(_), Type::AnyClass) => Likelihood::Perhaps,
            (_, Type::Collection(held)) if is_deep => {
                held.iter().map(|it| self.fit(it, true)).fold(Likelihood::Perhaps, Likelihood::max)
            }
            (Self::Objects(_), Type::Instance(_) | Type::Function(_)) if is_deep => Likelihood::Perhaps,
            (_, found) if found.is_unknown() => Likelihood::Perhaps,
            _ => Likelihood::Never,
        }
    }

    fn places(&self) -> Vec<(&Rc<File>, usize)> {
        match self {
            Self::Classes(all) | Self::Objects(all) => {
                all.iter().map(|it| (&it.file, it.span.start)).collect()
            }
            Self::Function(own) => vec![(&own.file, own.span.start)],
        }
    }
}

fn is_given(found: &Type) -> bool {
    match found {
        Type::Collection(held) => held.iter().any(is_given),
        found => *found == Type::Given,
    }
}

impl Objects<'_> {
    fn files_near(&self, target: &Target) -> Vec<Rc<File>> {
        let files = target.places().into_iter().flat_map(|(file, offset)| self.near(file, offset));
        files.unique_by(|file| file.path.clone()).collect()
    }

    fn fit(&self, file: &Rc<File>, value: &Value, target: &Target, is_deep: bool) -> Likelihood {
        self.types(file, value).iter().map(|it| target.fit(it, is_deep)).max().unwrap_or(Likelihood::Never)
    }

    fn is_incurious(&self, call: &Call) -> bool {
        [self.dialect.callers, self.dialect.keepers].iter().any(|list| is_among(list, call.callee.word()))
    }

    /// The code that a call may run with its arguments: its callee, and each callback.
    fn run_by(&self, file: &Rc<File>, call: &Call) -> Vec<(Rc<File>, Span)> {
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

    /// The first place that `look` finds in the code that may have the target.
    fn search(&self, target: &Target, look: impl Fn(&Rc<File>, &Span) -> Option<usize>) -> Option<String> {
        let whole = |file: Rc<File>| (0..file.source.len(), file, true);
        let mut pending: Vec<_> = self.files_near(target).into_iter().map(whole).collect();
        if let Some(found) = pending.iter().find_map(|(span, file, _)| Some(place(file, look(file, span)?))) {
            return Some(found);
        }
        let mut seen = FxHashSet::default();
        while let Some((span, file, is_near)) = pending.pop() {
            let may_pass_it = |value: &Value| match is_near {
                true => self.fit(&file, value, target, true) > Likelihood::Never,
                false => self.types(&file, value).iter().any(is_given),
            };
            let sketch = self.sketch(&file);
            let calls = sketch.calls.iter().filter(|call| span.contains(&call.at));
            let calls = calls.filter(|call| call.arguments.iter().any(|(_, value)| may_pass_it(value)));
            for (file, span) in calls.flat_map(|call| self.run_by(&file, call)) {
                if seen.insert((file.path.clone(), span.start)) {
                    if let Some(found) = look(&file, &span) {
                        return Some(place(&file, found));
                    }
                    pending.push((span, file, false));
                }
            }
        }
        None
    }

    /// Where reflection of one of these kinds has a subject that is the target, at least so likely.
    pub fn probed(&self, target: &Target, sights: &[Sight], least: Likelihood) -> Option<String> {
        let look = |file: &Rc<File>, span: &Span| {
            let sketch = self.sketch(file);
            let mut probes =
                sketch.probes.iter().filter(|it| sights.contains(&it.sight) && span.contains(&it.at));
            let is_deep = |sight| matches!(sight, Sight::Stored | Sight::Printed);
            probes.find(|it| self.fit(file, &it.subject, target, is_deep(it.sight)) >= least).map(|it| it.at)
        };
        match least {
            Likelihood::Surely => self.search_near(target, look),
            _ => self.search(target, look),
        }
    }

    fn search_near(
        &self,
        target: &Target,
        look: impl Fn(&Rc<File>, &Span) -> Option<usize>,
    ) -> Option<String> {
        self.files_near(target)
            .iter()
            .find_map(|file| Some(place(file, look(file, &(0..file.source.len()))?)))
    }

    /// Where a class or a function is probed. One that is never used as a value is only where it is named.
    pub fn probed_itself(&self, target: &Target, sights: &[Sight]) -> Option<String> {
        let is_loose = self.loose(target).is_some();
        self.search(target, |file, span| {
            let is_it = |found: &Type| {
                target.fit(found, false) > Likelihood::Never && (is_loose || !found.is_unknown())
            };
            let sketch = self.sketch(file);
            let mut probes =
                sketch.probes.iter().filter(|it| sights.contains(&it.sight) && span.contains(&it.at));
            probes.find(|it| self.types(file, &it.subject).iter().any(is_it)).map(|it| it.at)
        })
    }

    /// Where a function that is surely given the target probes a parameter.
    pub fn probed_where_given(&self, target: &Target, sight: Sight) -> Option<String> {
        self.files_near(target).iter().find_map(|file| {
            let sketch = self.sketch(file);
            let passes_it = |call: &&Call| {
                call.arguments.iter().any(|(_, it)| self.fit(file, it, target, false) == Likelihood::Surely)
            };
            sketch.calls.iter().filter(passes_it).flat_map(|call| self.types(file, &call.callee)).find_map(
                |callee| {
                    let Type::Function(callee) = callee else { return None };
                    let sketch = self.sketch(&callee.file);
                    let mut probes =
                        sketch.probes.iter().filter(|it| it.sight == sight && callee.span.contains(&it.at));
                    let probe =
                        probes.find(|it| self.types(&callee.file, &it.subject).contains(&Type::Given))?;
                    Some(place(&callee.file, probe.at))
                },
            )
        })
    }

    /// Where outside code that may look at it is given the target, at least so likely.
    pub fn handed_out(&self, target: &Target, least: Likelihood) -> Option<String> {
        let look = |file: &Rc<File>, span: &Span| {
            let hands_it_out = |call: &&Call| {
                let is_incurious = self.is_incurious(call);
                let mut given = call.arguments.iter().filter(|(name, _)| !is_incurious || name.is_some());
                let is_deep = least == Likelihood::Surely;
                span.contains(&call.at)
                    && given.any(|(_, value)| self.fit(file, value, target, is_deep) >= least)
                    && self.types(file, &call.callee).iter().any(Type::is_outside)
            };
            self.sketch(file).calls.iter().find(hands_it_out).map(|call| call.at)
        };
        let found = match least {
            Likelihood::Surely => self.search_near(target, look),
            _ => self.search(target, look),
        };
        found.map(|place| format!("outside code at {place}"))
    }

    /// Where anything at all that may hold the target goes to code that is not in sight.
    pub fn leaves_sight(&self, target: &Target) -> Option<String> {
        self.search(target, |file, span| {
            let lets_it_go = |call: &&Call| {
                span.contains(&call.at)
                    && !self.is_incurious(call)
                    && call
                        .arguments
                        .iter()
                        .any(|(_, it)| self.fit(file, it, target, true) > Likelihood::Never)
                    && !self
                        .types(file, &call.callee)
                        .iter()
                        .all(|it| matches!(it, Type::Function(_) | Type::Class(_)))
            };
            self.sketch(file).calls.iter().find(lets_it_go).map(|call| call.at)
        })
    }

    /// Where a class or a function is used as a value, other than by something that only calls it.
    pub fn loose(&self, target: &Target) -> Option<String> {
        let method = match target {
            Target::Function(own) => {
                own.owner.and_then(|start| Some((self.class(&own.file, start)?, &own.word)))
            }
            _ => None,
        };
        target.places().into_iter().find_map(|(home, offset)| {
            let holders = self.holders(home, offset);
            let files =
                method.as_ref().map_or_else(|| holders.files.clone(), |(_, word)| self.spelling(word));
            files.iter().find_map(|file| {
                let is_it = |value: &Value| match (&method, value) {
                    (Some((class, word)), Value::Member(owner, own)) => {
                        own == *word
                            && self
                                .types(file, owner)
                                .iter()
                                .any(|it| self.gives(it, word, class) > Likelihood::Never)
                    }
                    (Some((_, word)), _) => {
                        value.word() == *word && self.fit(file, value, target, false) > Likelihood::Never
                    }
                    (None, _) => {
                        (value.word().is_empty() || holders.words.contains(value.word()))
                            && self.fit(file, value, target, false) == Likelihood::Surely
                    }
                };
                let is_loose =
                    |loose: &&Loose| !is_among(self.dialect.callers, &loose.taker) && is_it(&loose.value);
                self.sketch(file).loose.iter().find(is_loose).map(|loose| place(file, loose.at))
            })
        })
    }

    /// Where code can see the names that are in scope in `span`.
    pub fn scope_is_seen(&self, file: &Rc<File>, span: &Span) -> Option<String> {
        let sketch = self.sketch(file);
        let looks_back = |call: &&Call| {
            let is_one =
                |(file, span): &(Rc<File>, Span)| self.sketch(file).probe_in(span, Sight::Caller).is_some();
            span.contains(&call.at) && self.run_by(file, call).iter().any(is_one)
        };
        let can_be = || self.dialect.frame_readers.iter().any(|sign| self.containing(sign).next().is_some());
        let own = sketch.probe_in(span, Sight::Scope).map(|probe| probe.at);
        let found =
            own.or_else(|| can_be().then(|| sketch.calls.iter().find(looks_back).map(|call| call.at))?);
        found.map(|offset| place(file, offset))
    }
}
