//! The module of a definition, which it must keep if code that asks for a module may get it.

mod classes;
pub mod frameworks;
mod keepers;
mod offspring;
mod readers;
mod runners;
mod takers;
mod travels;

use std::cell::OnceCell;
use std::rc::Rc;

use offspring::{Holding, Offspring, has_an_origin, may_have_classes};
use readers::{Reader, Readers, Subject, files_that_ask, files_that_may_print_a_class, tests_of_origins};

use super::lookup::Lookup;
use super::renaming::dialect::DIALECT;
use super::source_text;
use crate::prover::front::objects::{ClassRef, Known, Objects, Target};
use crate::prover::model::facts::{NameTest, PythonFact};
use crate::prover::model::{Binding, Fact, ItemRef, Meaning, Resolution};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{ChangedPaths, Resolver, Spellers};
use crate::prover::tree::Snapshot;

pub struct Origins {
    known: Rc<Known>,
    readers: Readers,
    holding: Holding,
    askers: OnceCell<Vec<TreePath>>,
    printers: OnceCell<Vec<TreePath>>,
    tests: OnceCell<Vec<NameTest>>,
}

impl Origins {
    pub fn new(changed: ChangedPaths) -> Self {
        let (known, readers, askers, printers, tests) = Default::default();
        Self { known, readers, holding: Holding::new(changed), askers, printers, tests }
    }

    pub fn with_objects<T>(
        &self,
        resolver: &dyn Resolver,
        side: &Snapshot,
        ask: impl FnOnce(&Objects) -> T,
    ) -> T {
        ask(&Objects::with(&DIALECT, resolver, &Spellers::new(side), Rc::clone(&self.known)))
    }

    /// The name of the item's module, and what each test of such a name makes of it.
    pub fn needs(&self, resolver: &dyn Resolver, lookup: &Lookup, item: &ItemRef) -> Meaning {
        if !has_an_origin(item) {
            return Meaning::new();
        }
        let module = lookup.modules.layout().name_of(&item.file.path);
        let tests = self.tests.get_or_init(|| self.with_objects(resolver, lookup.side, tests_of_origins));
        let dotted = item.file.path.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
        let names = || std::iter::successors(Some(&*dotted), |name| Some(name.split_once('.')?.1));
        let outcome = |test: &NameTest| {
            PythonFact::OriginTest(
                test.clone(),
                [test.holds_for(&module), names().any(|it| test.holds_for(it))],
            )
        };
        let facts = tests.iter().map(outcome).chain([PythonFact::Origin(module.clone())]);
        facts.map(|fact| Binding::within_reach(fact, true)).collect()
    }

    /// Where code that may have been handed one of its classes makes text of a value that it does not show.
    fn printer_near(&self, objects: &Objects, offspring: &Offspring) -> Option<String> {
        let item = offspring.item;
        let is_a_value = |class: &ClassRef| objects.loose(&Target::Classes(vec![class.clone()])).is_some();
        (offspring.makes_classes || offspring.classes.iter().any(is_a_value)).then_some(())?;
        objects.reach(&item.file, item.span.start).iter().find_map(|(file, span)| {
            let is_there =
                |it: &&Reader| span.contains(&it.offset) && it.subjects.contains(&Subject::UnknownText);
            Some(
                self.readers
                    .of(objects, &self.holding.keepers, &file.path)
                    .iter()
                    .find(is_there)?
                    .place
                    .clone(),
            )
        })
    }

    /// Where code may ask something of the item for its module, and does only `test` with that, or else keeps it.
    fn reader_of(
        &self,
        objects: &Objects,
        lookup: &Lookup,
        item: &ItemRef,
        test: Option<&NameTest>,
    ) -> Option<String> {
        if let Some(place) = test.is_none().then(|| frameworks::reader_of(objects, item)).flatten() {
            return Some(place);
        }
        let askers = self.askers.get_or_init(|| files_that_ask(objects));
        (!askers.is_empty() || may_have_classes(item)).then_some(())?;
        let offspring = Offspring::of(objects, &self.holding, lookup, item);
        if !offspring.has_functions && !offspring.has_classes() {
            return None;
        }
        let is_listed = |test: &&NameTest| self.tests.get().is_some_and(|all| all.contains(test));
        let may_get_it = |path: &TreePath, reader: &Reader| {
            let is_within_reach =
                || !offspring.is_only_run || *path == item.file.path || runners::may_get_tests(objects, path);
            reader.test.as_ref().filter(is_listed) == test
                && reader
                    .subjects
                    .iter()
                    .any(|it| offspring.may_be(objects, it) && (!it.is_open() || is_within_reach()))
        };
        let among = |paths: &[TreePath]| {
            paths.iter().find_map(|path| {
                let readers = self.readers.of(objects, &self.holding.keepers, path);
                Some(readers.iter().find(|it| may_get_it(path, it))?.place.clone())
            })
        };
        let may_be_printed = || test.is_none() && offspring.has_classes();
        let printers = || among(self.printers.get_or_init(|| files_that_may_print_a_class(objects)));
        among(askers).or_else(|| {
            may_be_printed().then(|| {
                printers()
                    .or_else(|| among(&offspring.files_that_name_a_class(objects)))
                    .or_else(|| self.printer_near(objects, &offspring))
            })?
        })
    }

    /// An object is not followed: it may get to any reader that does not show what it takes.
    pub fn weigh(
        &self,
        resolver: &dyn Resolver,
        lookup: &Lookup,
        item: &ItemRef,
        need: &Binding,
    ) -> Option<Binding> {
        let reader = |test| {
            self.with_objects(resolver, lookup.side, |objects| self.reader_of(objects, lookup, item, test))
        };
        let fact = match &need.target {
            Resolution::Need(Fact::Python(PythonFact::Origin(name))) => match reader(None) {
                Some(place) => PythonFact::OriginReadAt(name.clone(), place),
                None => PythonFact::SourceReadAt(self.with_objects(resolver, lookup.side, |it| {
                    source_text::reader_of_module(it, &item.file)
                })?),
            },
            Resolution::Need(Fact::Python(PythonFact::SourceText(_))) => PythonFact::SourceReadAt(
                self.with_objects(resolver, lookup.side, |it| source_text::reader_of(it, item, &item.span))?,
            ),
            Resolution::Need(Fact::Python(fact @ PythonFact::OriginTest(test, _))) => {
                reader(Some(test)).map(|_| fact.clone())?
            }
            _ => return Some(need.clone()),
        };
        Some(Binding::within_reach(fact, true))
    }
}
