//! A parameter is a local that its function's callers can name.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::bases::{Base, Descent};
use super::mocks;
use crate::prover::front::objects::{
    Call, ClassRef, Function, FunctionRef, Objects, Sketch, Target, Type, Value, agreed, place,
};
use crate::prover::model::{File, Origin, Tie};
use crate::prover::project::python::{is_among_tests, is_test};
use crate::prover::resolve::{Likelihood, Occurrence, Standing};

/// A function with a parameter that an argument can name.
pub struct Callable<'o, 'r> {
    objects: &'o Objects<'r>,
    pub function: FunctionRef,
    class: Option<ClassRef>,
}

fn call_with<'s>(sketch: &'s Sketch, argument: &Occurrence) -> Option<&'s Call> {
    sketch.calls.iter().find(|call| call.arguments.iter().any(|(name, _)| *name == Some(argument.span.start)))
}

/// A mock that one file of tests makes may be checked, or given its function, by another that is no test itself.
fn may_serve(one: &File, other: &File) -> bool {
    is_among_tests(&other.path) && !(is_test(&one.path) && is_test(&other.path))
}

impl<'o, 'r> Callable<'o, 'r> {
    /// `at` is any occurrence of the parameter.
    pub fn of(objects: &'o Objects<'r>, at: &Occurrence) -> Option<Self> {
        let Origin::Local(declared) = at.file.symbols[at.local?].origin else { return None };
        let sketch = objects.sketch(&at.file);
        let has_it = |own: &&Rc<Function>| own.parameters.contains(&declared);
        let function = objects.function(&at.file, sketch.functions.values().find(has_it)?.span.start)?;
        let is_the_receiver = matches!(
            sketch.variables.get(&declared).and_then(|values| values.first()),
            Some(Value::Instance(_) | Value::Class(_))
        );
        let class = function.owner.and_then(|start| objects.class(&at.file, start));
        (!is_the_receiver).then_some(Self { objects, function, class })
    }

    fn is_a_constructor(&self) -> bool {
        self.class.is_some() && matches!(&*self.function.word, "__init__" | "__new__")
    }

    /// The class, and the heirs that have its constructor.
    fn constructed(&self) -> Vec<ClassRef> {
        let class = self.class.iter().filter(|_| self.is_a_constructor());
        let all = class.flat_map(|class| [std::slice::from_ref(class), &self.objects.heirs(class)].concat());
        all.filter(|class| self.constructs(class)).collect()
    }

    fn constructs(&self, class: &ClassRef) -> bool {
        let lineage = self.objects.lineage(class);
        let has_one =
            |class: &&ClassRef| class.members.iter().any(|member| member.word == self.function.word);
        lineage.classes.iter().find(has_one) == self.class.as_ref()
    }

    /// Whether one may be called in the other's place.
    pub fn goes_with(&self, other: &Self) -> bool {
        let (own, their) = (&self.function, &other.function);
        let stem = |file: &File| file.path.trim_end_matches('i').to_owned();
        match self.class.as_ref().zip(other.class.as_ref()) {
            _ if own == their => false,
            Some((one, two)) if self.is_a_constructor() && other.is_a_constructor() => {
                one.word == two.word && stem(&one.file) == stem(&two.file)
            }
            Some((one, two)) => own.word == their.word && self.objects.go_together(one, two),
            None => {
                let home = |function: &FunctionRef| {
                    let sketch = self.objects.sketch(&function.file);
                    let outer = sketch
                        .functions
                        .range(..function.span.start)
                        .rfind(|(_, it)| it.span.end >= function.span.end);
                    (stem(&function.file), function.owner, outer.map(|(start, _)| *start))
                };
                !own.word.is_empty() && own.word == their.word && home(own) == home(their)
            }
        }
    }

    pub fn is_called_by(&self, file: &Rc<File>, call: &Call) -> Likelihood {
        let (objects, word) = (self.objects, &self.function.word);
        let never_or = |is_it: bool| if is_it { Likelihood::Surely } else { Likelihood::Never };
        let by_type = |callee: &Type| match callee {
            Type::Function(own) => never_or(*own == self.function),
            Type::Class(class) if self.is_a_constructor() => {
                // The class of a receiver may be any heir.
                let is_exact = matches!(call.callee, Value::Named(..));
                match self.constructs(class) {
                    false if !is_exact && objects.heirs(class).iter().any(|it| self.constructs(it)) => {
                        Likelihood::Perhaps
                    }
                    constructs => never_or(constructs),
                }
            }
            Type::AnyClass if self.is_a_constructor() => Likelihood::Perhaps,
            callee if callee.is_unknown() && call.callee.word() == word && !word.is_empty() => {
                Likelihood::Perhaps
            }
            _ => Likelihood::Never,
        };
        if let (Some(class), Value::Member(owner, name)) = (&self.class, &call.callee)
            && name == word
        {
            let by_receiver = |receiver: &Type| match receiver {
                Type::Instance(own) | Type::Class(own) if self.is_a_constructor() => {
                    never_or(self.constructs(own))
                }
                Type::Unknown | Type::Given if self.is_the_only_one(class) => Likelihood::Surely,
                receiver => objects.gives(receiver, word, class),
            };
            return agreed(objects.types(file, owner).iter().map(by_receiver));
        }
        let types = objects.types(file, &call.callee);
        // An heir's method of the same name goes with it.
        let is_a_method = self.class.is_some() && !self.is_a_constructor();
        if is_a_method && types.contains(&Type::Function(self.function.clone())) {
            return Likelihood::Surely;
        }
        agreed(types.iter().map(by_type))
    }

    /// Whether nothing but the method and its overrides has its name.
    fn is_the_only_one(&self, class: &ClassRef) -> bool {
        let (objects, word) = (self.objects, &self.function.word);
        let kin = objects.kin(class).classes;
        let is_a_rival =
            |other: &ClassRef| other.members.iter().any(|it| it.word == *word) && !kin.contains(other);
        !objects.is_common(word)
            && !objects.spelling(word).iter().any(|file| {
                file.members_named(None, word).next().is_some()
                    || objects.classes_in(file).iter().any(is_a_rival)
            })
    }

    pub fn is_named_by(&self, argument: &Occurrence) -> Likelihood {
        let sketch = self.objects.sketch(&argument.file);
        match call_with(&sketch, argument) {
            Some(call) => self.is_called_by(&argument.file, call),
            // It is a keyword of a class.
            None if self.function.word == "__init_subclass__" => Likelihood::Perhaps,
            None => Likelihood::Never,
        }
    }

    /// The word by which code calls it.
    pub fn name(&self) -> &str {
        self.class
            .as_ref()
            .filter(|_| self.is_a_constructor())
            .map_or(&self.function.word, |class| &class.word)
    }

    /// Why a caller that is not in sight may name its parameters.
    pub fn tie(&self) -> Option<Tie> {
        let (objects, function) = (self.objects, &self.function);
        let target = match self.is_a_constructor() {
            true => Target::Classes(self.constructed()),
            false => Target::Function(function.clone()),
        };
        let by_descent = || {
            let descent = Descent::of_members(objects, self.class.as_ref()?);
            if self.is_a_constructor() {
                descent.tie().or_else(|| descent.base(Base::Library).map(Tie::Registered))
            } else {
                descent.tie_of_member(objects, &function.word)
            }
        };
        (function.word == "__call__")
            .then(|| Tie::Spread("any call of its objects".to_owned()))
            .or_else(|| objects.opaque_decorator(&function.file, &function.decorators).map(Tie::Registered))
            .or_else(by_descent)
            .or_else(|| {
                objects.loose(&target).map(|it| Tie::Spread(format!("a call of the value taken at {it}")))
            })
            .or_else(|| self.spread().map(Tie::Spread))
    }

    /// Where a test that replaces it has the name of a parameter, other than in a call of it.
    pub fn mocked_with(&self, parameter: &str) -> Option<String> {
        let (objects, own) = (self.objects, &self.function);
        let mut uses = Vec::new();
        for file in objects.spelling(parameter) {
            uses.extend(Occurrence::of_words(&file, |word| word == parameter.as_bytes()));
        }
        let (named, others): (Vec<_>, Vec<_>) =
            uses.into_iter().partition(|it| it.is_argument && self.is_named_by(it) > Likelihood::Never);
        // A caller may have it by an alias, or by the name of an heir.
        let callee = |argument: &Occurrence| {
            Some(call_with(&objects.sketch(&argument.file), argument)?.callee.word().to_owned())
        };
        let words = named.iter().filter_map(callee).chain(named.first().map(|_| self.name().to_owned()));
        let replacers = words
            .filter(|word| !word.is_empty())
            .unique()
            .flat_map(|word| mocks::replacers(objects, &word))
            .collect_vec();
        let may_stand_in = |it: &&Occurrence| {
            replacers.iter().any(|file| file.path == it.file.path || may_serve(file, &it.file))
                && (it.is_argument
                    || it.standing == Standing::String
                    || Self::of(objects, it)
                        .is_some_and(|other| other.function != *own && !other.goes_with(self)))
        };
        others
            .iter()
            .filter(|_| !replacers.is_empty())
            .find(may_stand_in)
            .map(|it| place(&it.file, it.span.start))
    }

    /// Where a mapping may give it arguments, or a string may find it.
    fn spread(&self) -> Option<String> {
        let (objects, function) = (self.objects, &self.function);
        let by_class = self
            .constructed()
            .into_iter()
            .flat_map(|it| objects.holders(&it.file, it.span.start).files.clone());
        let mut files =
            by_class.chain(objects.holders(&function.file, function.span.start).files.clone()).collect_vec();
        if self.class.is_some() && !self.is_a_constructor() {
            files.extend(objects.spelling(&function.word));
        }
        files.iter().unique_by(|file| &file.path).find_map(|file| {
            let is_one = |call: &&Call| call.is_spread && self.is_called_by(file, call) > Likelihood::Never;
            let by_a_string = || {
                let found = ['"', '\'']
                    .into_iter()
                    .find_map(|quote| file.source.find(format!(", {quote}{}{quote}", self.name())));
                found.filter(|at| file.line_text(*at).contains_str("getattr("))
            };
            objects
                .sketch(file)
                .calls
                .iter()
                .find(is_one)
                .map(|call| call.at)
                .or_else(by_a_string)
                .map(|at| place(file, at))
        })
    }
}
