//! What Python says about names that change.

mod bases;
mod comments;
pub mod dialect;
mod discovery;
mod errors;
pub mod messages;
mod mocks;
pub mod output;
mod parameters;
mod probes;
mod sketcher;
mod ties;
pub mod values;

use bstr::ByteSlice;
use parameters::Callable;

use crate::prover::front::objects::{Call, ClassRef, Objects, Sketch, Type};
use crate::prover::model::{File, ItemRef, Kind, Span, Tie};
use crate::prover::project::python::{Modules, is_among_tests};
use crate::prover::resolve::{
    Audience, Declaration, Likelihood, Occurrence, Region, Renaming, Resolver, Sort, Spellers, Spelling,
};
use crate::prover::words::has_word;

pub struct PythonRenaming<'r, 'a> {
    objects: Objects<'r>,
    modules: &'r Modules<'a>,
}

impl<'r, 'a> PythonRenaming<'r, 'a> {
    pub fn new(resolver: &'r dyn Resolver, modules: &'r Modules<'a>, spellers: &'r Spellers<'r>) -> Self {
        Self { objects: Objects::new(&dialect::DIALECT, resolver, spellers), modules }
    }

    fn class_of(&self, declaration: &Declaration) -> Option<ClassRef> {
        self.objects.member_at(&declaration.at).map(|(class, _)| class)
    }

    fn as_a_configured_test(&self, file: &File, word: &str) -> Option<Tie> {
        let selection = is_among_tests(&file.path).then(|| self.modules.selection(&file.path))?;
        selection.pattern_for(word).map(|pattern| Tie::Discovered(format!("pytest as `{pattern}`")))
    }

    fn means_member(&self, usage: &Occurrence, class: &ClassRef) -> Likelihood {
        let objects = &self.objects;
        // A mock or a namespace makes a member of each named argument, and so may any function that takes them all.
        let may_make_it = |call: &Call| {
            let takes_all = |file: &File, span: &Span| file.text(span.clone()).contains_str("**");
            call.arguments.iter().any(|(name, _)| *name == Some(usage.span.start))
                && objects.types(&usage.file, &call.callee).iter().any(|callee| match callee {
                    Type::Outside(name) => {
                        ["Mock", "Namespace", "stub", "mock", "namedtuple"].iter().any(|it| name.contains(it))
                    }
                    Type::Class(own) => {
                        takes_all(&own.file, &own.span) && !objects.lineage(own).declares(&usage.word())
                    }
                    _ => false,
                })
        };
        let is_in_a_method = |sketch: &Sketch| {
            sketch.functions.range(class.span.clone()).any(|(_, it)| it.span.contains(&usage.span.start))
        };
        let is_in_its_body = usage.file.path == class.file.path
            && class.span.contains(&usage.span.start)
            && !is_in_a_method(&objects.sketch(&class.file));
        objects.means_member(usage, class).unwrap_or_else(|| match usage.is_argument {
            true if objects.sketch(&usage.file).calls.iter().any(may_make_it) => Likelihood::Perhaps,
            false if is_in_its_body && usage.local.is_none() => Likelihood::Perhaps,
            _ => Likelihood::Never,
        })
    }
}

impl Renaming for PythonRenaming<'_, '_> {
    fn declares(&self, occurrence: &Occurrence) -> Option<(Sort, Kind)> {
        let definition =
            self.objects.sketch(&occurrence.file).definitions.get(&occurrence.span.start).copied();
        let member = || self.objects.member_at(occurrence).map(|(_, member)| (Sort::Member, member.kind));
        definition.map(|kind| (Sort::Definition, kind)).or_else(member)
    }

    fn audience(&self, Declaration { at, sort, .. }: &Declaration) -> Audience {
        let is_open =
            |word: &str| !word.starts_with('_') && !word.is_empty() && !is_among_tests(&at.file.path);
        match (sort, Callable::of(&self.objects, at)) {
            (Sort::Local, None) => Audience { region: Region::Nowhere, is_public: false },
            (Sort::Local, Some(callable)) => {
                Audience { region: Region::Everywhere, is_public: is_open(callable.name()) }
            }
            _ => Audience {
                region: Region::Everywhere,
                is_public: *sort != Sort::Alias && is_open(&at.word()),
            },
        }
    }

    fn tie(&self, declaration: &Declaration) -> Option<Tie> {
        let callable = Callable::of(&self.objects, &declaration.at);
        (callable.and_then(|it| self.as_a_configured_test(&it.function.file, &it.function.word)))
            .or_else(|| ties::of(&self.objects, declaration))
    }

    fn role(&self, declaration @ Declaration { at, sort, kind }: &Declaration) -> Option<Tie> {
        if discovery::is_mangled(&at.word()) && *sort == Sort::Member {
            return Some(Tie::Protocol("name mangling".to_owned()));
        }
        let class = match ties::declared(&self.objects, at) {
            Some(Type::Class(class)) => Some(class),
            _ => self.class_of(declaration),
        };
        let may_be_found =
            *sort != Sort::Local && !self.objects.member_at(at).is_some_and(|(_, it)| it.is_assigned);
        let usual = || discovery::role(&self.objects, &at.file, &at.word(), *kind, class.as_ref());
        let runner =
            match may_be_found.then(|| self.as_a_configured_test(&at.file, &at.word()).or_else(usual))? {
                Some(Tie::Discovered(runner)) => Some(runner),
                None if discovery::may_be_in_the_id_of_a_test(&self.objects, &at.word()) => None,
                role => return role,
            };
        let pickers =
            Vec::from_iter(runner.into_iter().chain(discovery::filters_that_pick(&self.objects, &at.word())));
        (!pickers.is_empty()).then(|| Tie::Discovered(pickers.join(" and ")))
    }

    fn tie_at(&self, _: &Occurrence) -> Option<Tie> {
        None
    }

    fn may_mean(
        &self,
        usage: &Occurrence,
        declaration @ Declaration { at, sort, .. }: &Declaration,
    ) -> Likelihood {
        match sort {
            Sort::Local if usage.is_argument => Callable::of(&self.objects, at)
                .map_or(Likelihood::Never, |callable| callable.is_named_by(usage)),
            Sort::Local => Likelihood::Never,
            Sort::Member => {
                self.class_of(declaration).map_or(Likelihood::Perhaps, |it| self.means_member(usage, &it))
            }
            Sort::Alias | Sort::Definition if mocks::may_be_of_a_stand_in(&self.objects, usage, &at.file) => {
                Likelihood::Perhaps
            }
            Sort::Alias | Sort::Definition => self.objects.means_definition(usage, at).unwrap_or_else(|| {
                let is_its_own = usage.file.path == at.file.path && usage.is_bare();
                match usage.line().trim_ascii_start().starts_with(b"global ") {
                    true if is_its_own => Likelihood::Surely,
                    false if is_its_own => Likelihood::Perhaps,
                    _ => Likelihood::Never,
                }
            }),
        }
    }

    fn may_capture(&self, usage: &Occurrence, declaration: &Declaration) -> bool {
        match self.class_of(declaration) {
            Some(class) => self.objects.may_capture_member(usage, &class),
            None => self.objects.with_access(usage, |access| !access.is_required).unwrap_or(true),
        }
    }

    fn may_share(&self, other: &Declaration, declaration: &Declaration) -> bool {
        let [one, two] = [other, declaration];
        match (one.sort, two.sort) {
            (Sort::Local, _) | (_, Sort::Local) => {
                let callables =
                    Callable::of(&self.objects, &one.at).zip(Callable::of(&self.objects, &two.at));
                callables.is_some_and(|(one, two)| one.goes_with(&two))
            }
            (Sort::Member, Sort::Member) => self
                .class_of(one)
                .zip(self.class_of(two))
                .is_none_or(|(one, two)| self.objects.go_together(&two, &one)),
            (Sort::Member, _) => mocks::may_have_a_stand_in(&self.objects, &one.at.file.path, &two.at.file),
            (_, Sort::Member) => false,
            // A stub is its module's.
            _ => one.at.file.path.trim_end_matches('i') == two.at.file.path.trim_end_matches('i'),
        }
    }

    fn may_be_foreign(&self, usage: &Occurrence) -> bool {
        self.objects.may_be_foreign(usage)
    }

    fn is_checked_by_a_build(&self, _: &Declaration) -> bool {
        false
    }

    fn is_named_by(&self, spelling: &Spelling, declaration @ Declaration { at, .. }: &Declaration) -> bool {
        let is_expected = || {
            let before = spelling.source.get(..spelling.span.start).unwrap_or_default();
            says!(before.lines().next_back().unwrap_or_default(), r"(?-u)\bmatch\s*=|Regexp?\(")
                && !spelling.is_partial
        };
        match Callable::of(&self.objects, at) {
            // The interpreter's errors have the names of parameters and classes.
            Some(_) if is_expected() && spelling.lead().contains_str("argument") => true,
            None if is_expected() && declaration.kind == Kind::Class => true,
            // A string reaches a parameter through a mapping, which ties it, or else as code.
            Some(callable) => {
                spelling.tail().trim_ascii_start().starts_with(b"=")
                    && has_word(spelling.source, callable.name())
                    && !spelling.is_partial
                    && self.objects.may_look_up(spelling, None)
                    && (spelling.occurrence.is_none() || spelling.lead().iter().any(|it| b"(.".contains(it)))
            }
            None if spelling.is_a_file_name() => discovery::is_called_by_name(&at.file, &at.word()),
            None => self.objects.may_look_up(spelling, self.class_of(declaration).as_ref()),
        }
    }

    fn reader_of(&self, item: &ItemRef, span: Span) -> Option<String> {
        comments::reader_of(&self.objects, item, &span)
    }
}
