//! A module as a value, whose members are its top-level names.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use super::holders::module_word;
use super::members::agreed;
use super::sketch::{Access, Sight, Value};
use super::tree::{Objects, place};
use super::types::Type;
use crate::prover::model::{Binding, File, Form, ImportRef, ItemRef, Mention, Reference, Resolution};
use crate::prover::resolve::{Likelihood, Occurrence};

impl Objects<'_> {
    /// The file that declares a name, and those that may pass it on.
    fn providers(&self, at: &Occurrence) -> Vec<Rc<File>> {
        let word = at.word();
        let binds_it = |file: &Rc<File>| {
            let is_it =
                |import: &ImportRef| import.name == word && !import.is_local && !import.source.is_empty();
            file.all_imports()
                .any(|it| is_it(&it) && self.resolver.import(&it).iter().any(|it| declares(it, at)))
        };
        let mut found = vec![Rc::clone(&at.file)];
        found.extend(self.spelling(&word).into_iter().filter(binds_it));
        let (mut seen, mut next): (BTreeSet<_>, _) =
            (found.iter().map(|file| file.path.clone()).collect(), 0);
        while let Some(provider) = found.get(next).cloned() {
            let takes_all = |import: ImportRef| {
                (import.form == Form::Glob || import.relays_everything())
                    && self.resolver.origin(&import).iter().any(|it| it.path() == Some(&provider.path))
            };
            let relays = self
                .spelling(module_word(&provider))
                .into_iter()
                .filter(|it| it.all_imports().any(takes_all));
            found.extend(relays.filter(|file| seen.insert(file.path.clone())));
            next += 1;
        }
        found
    }

    fn loaders(&self) -> impl Iterator<Item = Rc<File>> {
        let paths = self.dialect.loaders.iter().flat_map(|sign| self.containing(sign).to_vec());
        paths.unique().filter_map(|path| self.spellers.side.file(&path).ok())
    }

    /// Where code may go through all the names of a module that has the one declared `at`.
    pub fn listed(&self, at: &Occurrence, may_list: impl Fn(&ItemRef, &Reference) -> bool) -> Option<String> {
        let providers = self.providers(at);
        let is_one = |binding: &Binding| {
            matches!(&binding.target, Resolution::Module { path, .. } if providers.iter().any(|it| it.path == *path))
                && binding.rest.is_empty()
        };
        let importers = providers.iter().flat_map(|file| self.spelling(module_word(file))).collect_vec();
        let is_imported = importers.iter().any(|file| file.path != at.file.path);
        let files = providers.iter().cloned().chain(importers).chain(self.loaders());
        files.unique_by(|file| file.path.clone()).find_map(|file| {
            let may_be_a_module = |used: &Reference| {
                used.mention != Mention::Name
                    || !used.local_imports.is_empty()
                    || file.imports_named(used.first()).next().is_some()
            };
            let by_name = file.all_items().find_map(|item| {
                let mut uses =
                    item.references.iter().filter(|used| may_be_a_module(used) && may_list(&item, used));
                uses.find(|used| self.resolver.reference(&item, used).iter().any(is_one))
                    .map(|used| used.offset)
            });
            // A module that nothing imports is there to be found.
            let by_chance = || {
                let sketch = self.sketch(&file);
                let mut probes = sketch
                    .probes
                    .iter()
                    .filter(|it| matches!(it.sight, Sight::Fields | Sight::Enumerated | Sight::Members));
                probes.find(|it| self.types(&file, &it.subject).contains(&Type::AnyModule)).map(|it| it.at)
            };
            by_name.or_else(|| (!is_imported).then(by_chance)?).map(|offset| place(&file, offset))
        })
    }

    /// Whether a member of a value is the top-level name that is declared `at`.
    pub fn means_definition(&self, usage: &Occurrence, at: &Occurrence) -> Option<Likelihood> {
        let by_type = |receiver: &Type| match receiver {
            Type::Module(path) if *path == at.file.path => Likelihood::Surely,
            Type::Module(_) | Type::AnyModule => Likelihood::Perhaps,
            Type::Unknown | Type::Given if self.may_be_any_modules(&usage.word()) => Likelihood::Perhaps,
            _ => Likelihood::Never,
        };
        self.with_access(usage, |Access { word, receiver, .. }| {
            if let Value::Named(offset, path) = receiver.clone().member(word) {
                let meaning = self.meaning(&usage.file, offset, &path);
                if meaning.iter().any(|it| may_be_built(it, &path)) {
                    return Likelihood::Perhaps;
                } else if meaning.iter().all(|it| it.rest.is_empty() && it.item().is_some()) {
                    let is_it = meaning.iter().any(|it| declares(it, at));
                    return if is_it { Likelihood::Surely } else { Likelihood::Never };
                }
            }
            agreed(self.types(&usage.file, receiver).iter().map(by_type))
        })
    }

    /// Whether nothing but a module that was loaded by a computed name is seen to have this member.
    fn may_be_any_modules(&self, word: &str) -> bool {
        let declares_it = |file: &Rc<File>| {
            self.sketch(file).classes.values().flat_map(|class| &class.members).any(|it| it.word == word)
        };
        self.loaders().next().is_some() && !self.spelling(word).iter().any(declares_it)
    }
}

/// Whether a binding leads to or through what is declared `at`.
fn declares(binding: &Binding, at: &Occurrence) -> bool {
    let is_on_the_way = |hop: &ImportRef| hop.file.path == at.file.path && hop.span.contains(&at.span.start);
    binding.item().is_some_and(|item| at.item() == Some(item)) || binding.route.iter().any(is_on_the_way)
}

/// Whether it is in a file of the project that the tree lacks, which a build may make of any source.
fn may_be_built(binding: &Binding, path: &[String]) -> bool {
    let specifier = binding.route.first().map(|import| &import.source).or(path.first());
    !matches!(binding.target, Resolution::Definition(_) | Resolution::Module { .. } | Resolution::Need(_))
        && specifier.is_some_and(|it| it.starts_with('.'))
}
