//! What may look at the names of a class, an object or a function.

use std::rc::Rc;

use itertools::Itertools;

use super::reach::STORES;
use super::sketch::{Call, Function, Loose, Probe, Sight, Value};
use super::tree::{ClassRef, FunctionRef, Objects, Stretch, place};
use super::types::Type;
use crate::prover::model::{File, Span};
use crate::prover::project::is_vendored;
use crate::prover::resolve::Likelihood;
use crate::prover::words::is_among;

/// The first class is the one in question, and the others are those that may stand for it.
pub enum Target {
    Classes(Vec<ClassRef>),
    Objects(Vec<ClassRef>),
    Function(FunctionRef),
}

impl Target {
    /// `is_deep` is for what also sees all that the value holds.
    fn fit(&self, objects: &Objects, found: &Type, is_deep: bool) -> Likelihood {
        match (self, found) {
            (Self::Classes(classes), Type::Class(class))
            | (Self::Objects(classes), Type::Instance(class))
                if classes.contains(class) =>
            {
                Likelihood::Surely
            }
            (Self::Classes(all), Type::Class(shape)) | (Self::Objects(all), Type::Instance(shape))
                if all.first().is_some_and(|class| objects.may_have_the_shape(class, shape)) =>
            {
                Likelihood::Perhaps
            }
            (Self::Function(own), Type::Function(function)) if own == function => Likelihood::Surely,
            (Self::Classes(_), Type::AnyClass) => Likelihood::Perhaps,
            (_, Type::Collection(held)) if is_deep => {
                held.iter().map(|it| self.fit(objects, it, true)).fold(Likelihood::Perhaps, Likelihood::max)
            }
            (Self::Objects(_), Type::Instance(_) | Type::Function(_) | Type::Foreign) if is_deep => {
                Likelihood::Perhaps
            }
            (Self::Classes(all) | Self::Objects(all), Type::Foreign)
                if all.first().is_some_and(|it| objects.may_pass_for_foreign(it)) =>
            {
                Likelihood::Perhaps
            }
            (_, found) if found.is_unknown() => Likelihood::Perhaps,
            _ => Likelihood::Never,
        }
    }

    /// The name by which code has it, unless it is objects.
    fn word(&self) -> Option<&str> {
        match self {
            Self::Classes(all) => all.first().map(|class| &*class.word),
            Self::Objects(_) => None,
            Self::Function(own) => Some(&own.word),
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

impl Objects<'_> {
    /// What a value may be, as closely as it takes to tell whether it is the target at least so likely.
    fn types_for(&self, file: &Rc<File>, value: &Value, target: &Target, least: Likelihood) -> Vec<Type> {
        self.infer(file, value, target.word().filter(|_| least == Likelihood::Surely))
    }

    fn fits(
        &self,
        file: &Rc<File>,
        value: &Value,
        target: &Target,
        is_deep: bool,
        least: Likelihood,
    ) -> bool {
        self.types_for(file, value, target, least).iter().any(|it| target.fit(self, it, is_deep) >= least)
    }

    fn is_incurious(&self, call: &Call) -> bool {
        [self.dialect.callers, self.dialect.keepers].iter().any(|list| is_among(list, call.callee.word()))
    }

    /// The first place that `look` finds. It is told how likely a value must be the target to count there.
    fn search(
        &self,
        target: &Target,
        least: Likelihood,
        look: impl Fn(&Rc<File>, &Span, Likelihood) -> Option<usize>,
    ) -> Option<String> {
        let places = target.places();
        let (home, start) = *places.first()?;
        let holders = places.iter().flat_map(|(file, start)| self.holders(file, *start).files.clone());
        let near = if target.word().is_none() { self.near(home, start) } else { Rc::default() };
        let mut files =
            holders.chain(near.iter().map(|(file, _)| Rc::clone(file))).unique_by(|it| it.path.clone());
        let surely = files
            .find_map(|file| Some(place(&file, look(&file, &(0..file.source.len()), Likelihood::Surely)?)));
        surely.or_else(|| {
            let reach = (least < Likelihood::Surely).then(|| self.reach(home, start))?;
            reach.iter().find_map(|(file, span)| Some(place(file, look(file, span, least)?)))
        })
    }

    fn probe_in(
        &self,
        file: &File,
        span: &Span,
        sights: &[Sight],
        fits: impl Fn(&Probe) -> bool,
    ) -> Option<usize> {
        let sketch = self.sketch(file);
        sketch
            .probes
            .iter()
            .find(|it| sights.contains(&it.sight) && span.contains(&it.at) && fits(it))
            .map(|it| it.at)
    }

    /// Whether what a probe sees goes anywhere but into a log, an error or the report of a test.
    pub fn makes_data(&self, file: &File, probe: &Probe) -> bool {
        let is_caught =
            || self.sources().iter().any(|(path, text)| (self.dialect.may_catch_output)(path, text, file));
        !probe.is_for_a_message && (!probe.is_test_output || is_caught())
    }

    /// Values are followed only so far, so a probe anywhere in the tree counts unless it is for a message.
    fn distant_probe(&self, sights: &[Sight], fits: impl Fn(&Rc<File>, &Probe) -> bool) -> Option<String> {
        let paths = self.sources().iter().map(|(path, _)| path).filter(|path| !is_vendored(path));
        paths.filter_map(|path| self.spellers.side.file(path).ok()).find_map(|file| {
            let counts = |it: &Probe| !it.is_for_a_message && fits(&file, it) && self.makes_data(&file, it);
            Some(place(&file, self.probe_in(&file, &(0..file.source.len()), sights, counts)?))
        })
    }

    fn search_probes(
        &self,
        target: &Target,
        sights: &[Sight],
        least: Likelihood,
        sees_it: impl Fn(&Rc<File>, &Probe, Likelihood) -> bool,
    ) -> Option<String> {
        let near = self.search(target, least, |file, span, least| {
            self.probe_in(file, span, sights, |it| sees_it(file, it, least))
        });
        let distant = || self.distant_probe(sights, |file, it| sees_it(file, it, least));
        near.or_else(|| (least < Likelihood::Surely).then(distant)?)
    }

    fn call_in(&self, file: &File, span: &Span, fits: impl Fn(&Call) -> bool) -> Option<usize> {
        self.sketch(file).calls.iter().find(|call| span.contains(&call.at) && fits(call)).map(|call| call.at)
    }

    /// Where reflection of one of these kinds has a subject that is the target, at least so likely.
    pub fn probed(&self, target: &Target, sights: &[Sight], least: Likelihood) -> Option<String> {
        let sees_it = |file: &Rc<File>, probe: &Probe, least| {
            let is_deep = matches!(probe.sight, Sight::Stored | Sight::Printed | Sight::Source);
            self.fits(file, &probe.subject, target, is_deep, least)
        };
        self.search_probes(target, sights, least, sees_it)
    }

    /// Where its own file makes text of a function around `offset`.
    pub fn text_made_around(&self, file: &Rc<File>, offset: usize) -> Option<String> {
        let sketch = self.sketch(file);
        let around = sketch.functions.iter().filter(|(_, it)| it.span.contains(&offset));
        let mut targets = around.filter_map(|(start, _)| self.function(file, *start)).map(Target::Function);
        targets.find_map(|target| {
            let is_it = |it: &Probe| self.fits(file, &it.subject, &target, true, Likelihood::Surely);
            Some(place(file, self.probe_in(file, &(0..file.source.len()), &[Sight::Source], is_it)?))
        })
    }

    /// Where code that may have been handed the target prints a value of unknown type, for more than a message.
    pub fn printed_nearby(&self, target: &Target) -> Option<String> {
        self.search(target, Likelihood::Perhaps, |file, span, least| {
            self.probe_in(file, span, &[Sight::Printed], |it| {
                self.makes_data(file, it) && self.fits(file, &it.subject, target, false, least)
            })
        })
    }

    /// Where code prints a collection that holds the target, at least so likely, for more than a message.
    pub fn printed_in_a_collection(&self, target: &Target, least: Likelihood) -> Option<String> {
        self.search(target, least, |file, span, least| {
            let holds_it = |found: &Type| {
                matches!(found, Type::Collection(held) if held.iter().any(|it| target.fit(self, it, false) >= least))
            };
            self.probe_in(file, span, &[Sight::Printed], |it| {
                self.makes_data(file, it) && self.types(file, &it.subject).iter().any(holds_it)
            })
        })
    }

    /// The same as `probed` for a class or a function. One that is never used as a value is only where it is named.
    pub fn probed_itself(&self, target: &Target, sights: &[Sight]) -> Option<String> {
        let is_loose = self.loose(target).is_some();
        let has_objects = matches!(target, Target::Classes(_));
        let least = if is_loose || has_objects { Likelihood::Perhaps } else { Likelihood::Surely };
        self.search_probes(target, sights, least, |file, probe, least| {
            let is_it =
                |found: &Type| target.fit(self, found, false) >= least && (is_loose || !found.is_unknown());
            self.types_for(file, &probe.subject, target, least).iter().any(is_it)
        })
    }

    /// Where a computed name may be `word`: some string has it in capitals, or `is_at_home` and its own file asks.
    pub fn looked_up(&self, target: &Target, word: &str, is_at_home: bool) -> Option<String> {
        let capitals = word.to_uppercase();
        let is_folded =
            capitals != word && ['"', '\''].iter().any(|it| self.is_anywhere(&format!("{it}{capitals}{it}")));
        let home = target.places().first().map(|(file, _)| file.path.clone()).filter(|_| is_at_home);
        let sees_it =
            |file: &Rc<File>, probe: &Probe, least| self.fits(file, &probe.subject, target, false, least);
        if is_folded {
            return self.search_probes(target, &[Sight::Lookup], Likelihood::Perhaps, sees_it);
        }
        let home = home?;
        self.search(target, Likelihood::Perhaps, |file, span, least| {
            (home == file.path).then_some(())?;
            self.probe_in(file, span, &[Sight::Lookup], |it| sees_it(file, it, least))
        })
    }

    /// Where the target is surely given to a function that probes a parameter.
    pub fn probed_where_given(&self, target: &Target, sight: Sight) -> Option<String> {
        let probes_one = |callee: &Type| {
            let Type::Function(own) = callee else { return false };
            self.probe_in(&own.file, &own.span, &[sight], |it| {
                self.types(&own.file, &it.subject).contains(&Type::Given)
            })
            .is_some()
        };
        self.search(target, Likelihood::Surely, |file, span, least| {
            self.call_in(file, span, |call| {
                call.arguments.iter().any(|(_, it)| self.fits(file, it, target, false, least))
                    && self.types(file, &call.callee).iter().any(probes_one)
            })
        })
    }

    /// Where outside code is given a class or its object, and may ask for this member. Less must be known of the object
    /// if the name `is_standard`, or if nothing in the tree asks for it.
    pub fn outside_user_of(&self, classes: &[ClassRef], word: &str, is_standard: bool) -> Option<String> {
        let asks_for_it = |file: &Rc<File>| self.sketch(file).accesses.iter().any(|(_, it)| it.word == word);
        let is_for_others = is_standard || !self.spelling(word).iter().any(asks_for_it);
        let least = if is_for_others { Likelihood::Perhaps } else { Likelihood::Surely };
        (self.handed_out(&Target::Objects(classes.to_vec()), least))
            .or_else(|| self.handed_out(&Target::Classes(classes.to_vec()), Likelihood::Surely))
    }

    /// A method of an unknown object is from outside if no class of the tree has it.
    fn leads_outside(&self, file: &Rc<File>, call: &Call, is_bare: bool) -> bool {
        let (types, word) = (self.types(file, &call.callee), call.callee.word());
        let is_a_method = !is_bare && !word.is_empty() && !self.is_incurious(call);
        let is_declared = || {
            let mut classes = self.spelling(word).into_iter().flat_map(|file| self.classes_in(&file));
            classes.any(|class| class.members.iter().any(|it| it.word == word))
        };
        types.iter().any(Type::is_outside)
            || (is_a_method && types.iter().any(Type::is_unknown) && !is_declared())
    }

    /// Where outside code that may look at it is given the target, at least so likely.
    pub fn handed_out(&self, target: &Target, least: Likelihood) -> Option<String> {
        let found = self.search(target, least, |file, span, least| {
            self.call_in(file, span, |call| {
                // The owner of an outside collection may use what is put into it.
                let is_bare = matches!(&call.callee, Value::Named(_, path) if path.len() == 1);
                let is_incurious =
                    self.is_incurious(call) && (is_bare || !is_among(STORES, call.callee.word()));
                let mut given = call.arguments.iter().filter(|(name, _)| !is_incurious || name.is_some());
                given.any(|(_, value)| self.fits(file, value, target, least == Likelihood::Surely, least))
                    && self.leads_outside(file, call, is_bare)
            })
        });
        found.map(|place| format!("outside code at {place}"))
    }

    /// Where anything at all that may hold the target goes to code that is not in sight.
    pub fn leaves_sight(&self, target: &Target) -> Option<String> {
        let is_in_sight =
            |callee: &Type| matches!(callee, Type::Function(_) | Type::Class(_) | Type::Instance(_));
        self.search(target, Likelihood::Perhaps, |file, span, least| {
            self.call_in(file, span, |call| {
                !self.is_incurious(call)
                    && call.arguments.iter().any(|(_, it)| self.fits(file, it, target, true, least))
                    && !self.types(file, &call.callee).iter().all(is_in_sight)
            })
        })
    }

    /// Where a function gives the target to a decorator that may look at it, as a route's does.
    pub fn returned_to_a_decorator(&self, target: &Target) -> Option<String> {
        self.search(target, Likelihood::Surely, |file, _, least| {
            let gives_it = |own: &Function| {
                self.opaque_decorator(file, &own.decorators).is_some()
                    && self.fits(file, &own.result, target, true, least)
            };
            self.sketch(file).functions.values().find(|own| gives_it(own)).map(|own| own.span.start)
        })
    }

    /// Whether some code of the file at `path` may have an object of the class.
    pub fn reaches(&self, class: &ClassRef, path: &str) -> bool {
        self.reach(&class.file, class.span.start).iter().any(|(file, _)| *file.path == *path)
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
                        value.word() == *word && self.fits(file, value, target, false, Likelihood::Perhaps)
                    }
                    (None, _) => {
                        (value.word().is_empty() || holders.words.contains(value.word()))
                            && self.fits(file, value, target, false, Likelihood::Surely)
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
        let looks_back =
            |(file, span): &Stretch| self.probe_in(file, span, &[Sight::Caller], |_| true).is_some();
        let by_a_callee = || {
            self.dialect.frame_readers.iter().find(|sign| self.is_anywhere(sign))?;
            self.call_in(file, span, |call| self.run_by(file, call).iter().any(looks_back))
        };
        let own = self.probe_in(file, span, &[Sight::Scope], |_| true);
        own.or_else(by_a_callee).map(|offset| place(file, offset))
    }
}
