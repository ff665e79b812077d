//! How a name is read, where that depends on what other code in the tree does.

use std::collections::BTreeSet;

use super::effects::is_among;
use super::lookup::{Lookup, Query};
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{
    Binding, Form, Handling, ItemRef, Kind, Meaning, Mention, Reference, Resolution, Timing, Token,
};
use crate::prover::project::python::is_standard;
use crate::prover::words::has_word;

/// The library itself replaces these while a program runs.
const REPLACED_IN_SYS: &str = "argv displayhook excepthook meta_path path path_hooks stderr stdin stdout";
/// Their decorators and base classes read no annotation.
const INDIFFERENT: &str = "attr attrs click django mock numba pytest torch triton typing_extensions";
const LISTERS: &str = "__dict__ dir getattr getmembers setattr vars";
/// How many bases of bases are followed.
const MOST_GENERATIONS: usize = 6;

/// The last name of a module, and the name that is read in it each time the code runs.
fn live_read(binding: &Binding) -> Option<(&str, &str)> {
    let first = binding.route.first()?;
    match &binding.target {
        Resolution::Definition(item) if !binding.is_copy => {
            let outermost = &item.file.items[item.file.outermost(item.id)];
            Some((item.file.profile.short_name(&item.file.path), outermost.word()))
        }
        Resolution::Dependency(path) if first.form == Form::Module => {
            let (module, names) = path.split_once('\t')?;
            Some((module.rsplit('.').next()?, names.split('.').next()?))
        }
        _ => None,
    }
}

impl Lookup<'_> {
    /// Adds to the meaning of a reference how it is read, where that can be told apart.
    pub fn qualify(&self, user: &ItemRef, reference: &Reference, meaning: &mut Meaning) {
        if !self.modules.is_changed(&user.file.path) {
            return;
        }
        let is_replaced = |(module, name): (&str, &str)| {
            (module == "sys" && is_among(REPLACED_IN_SYS, name)) || self.modules.habits.assigns(module, name)
        };
        if reference.timing == Timing::Never {
            for binding in meaning.iter_mut().filter(|binding| binding.is_type_only()) {
                if self.is_introspected(user, MOST_GENERATIONS) {
                    binding.assumption = Some(PythonFact::AnnotationsAreNotRead.into());
                }
            }
        } else if reference.timing == Timing::Call
            && !reference.is_write
            && reference.local_imports.is_empty()
            && meaning.iter().filter_map(live_read).any(is_replaced)
        {
            meaning.push(Binding::within_reach(PythonFact::LiveRead, true));
        }
    }

    /// The definitions in each module whose names an item may list, or may pick from by a name that it computes.
    pub fn listed_by(&self, item: &ItemRef, resolve: impl Fn(&Reference) -> Meaning) -> Meaning {
        let (file, mut modules) = (&item.file, BTreeSet::new());
        let can_list = || LISTERS.split(' ').any(|word| has_word(item.bytes(), word));
        let tokens: Vec<&Token> = item.tokens.iter().filter(|token| token.start < token.end).collect();
        // As in `getattr(module, "name")`.
        let asks_for_one_name = |used: &Reference| {
            let following = tokens.get(tokens.partition_point(|token| token.start as usize <= used.offset)..);
            let mut texts = following.unwrap_or_default().iter().map(|token| file.text(token.span()));
            matches!((texts.next(), texts.next()), (Some(b","), Some([b'"' | b'\'', ..])))
                && !matches!(texts.next(), Some(b"+" | b"%" | b"."))
        };
        for used in item.references.iter().filter(|used| used.timing != Timing::Never) {
            let may_be_a_module = used.mention != Mention::Name
                || !used.local_imports.is_empty()
                || file.imports_named(used.first()).next().is_some();
            let is_a_value = matches!(
                used.handling,
                Handling::Handed(_) | Handling::Kept | Handling::Inspected | Handling::Annotates
            );
            for binding in (may_be_a_module && is_a_value).then(|| resolve(used)).unwrap_or_default() {
                if let Resolution::Module { path, .. } = binding.target
                    && binding.rest.is_empty()
                    && !asks_for_one_name(used)
                    && (matches!(used.handling, Handling::Handed(_)) || can_list())
                {
                    modules.insert(path);
                }
            }
        }
        let mut members = Vec::new();
        for module in modules.iter().filter_map(|path| self.side.file(path).ok()) {
            for name in self.provided_by(&module) {
                let meaning = self.global(&[name], usize::MAX, Query::by(&module));
                members.extend(meaning.iter().filter(|binding| binding.item().is_some()).map(|binding| {
                    // One that is only imported has another `__module__`, and other globals.
                    let imported = binding.route.first().map(|import| import.name.clone());
                    Binding::to(binding.target.clone(), imported.as_slice())
                }));
            }
        }
        members
    }

    /// Whether the annotations of an item are strings, which matters to code that reads them.
    pub fn form_of_annotations(&self, item: &ItemRef) -> Option<Binding> {
        let is_annotated =
            matches!(item.kind, Kind::Function | Kind::Method | Kind::StaticMethod | Kind::Field);
        is_annotated.then(|| {
            let is_deferred = item.file.imports.iter().take(16).any(super::imports::defers_annotations);
            let form =
                if is_deferred { PythonFact::DeferredAnnotations } else { PythonFact::EvaluatedAnnotations };
            let has_any =
                item.references.iter().any(|used| used.depth == 0 && used.handling == Handling::Annotates);
            Binding::within_reach(form, has_any && self.is_given_to_a_reader(item))
        })
    }

    /// The definition whose annotations those of the item are, or whose constructor's.
    fn bearer(item: &ItemRef) -> ItemRef {
        let is_part = item.kind == Kind::Field || item.word() == "__init__";
        item.container().filter(|_| is_part).unwrap_or_else(|| item.clone())
    }

    fn is_given_to_a_reader(&self, item: &ItemRef) -> bool {
        let (bearer, habits) = (Self::bearer(item), &self.modules.habits);
        let is_given = |used: &Reference| is_given_the_definition(used) && self.is_own(&bearer, used);
        habits.introspects(bearer.word())
            || bearer.references.iter().any(|used| is_given(used) && habits.introspects(used.last()))
    }

    fn is_own(&self, user: &ItemRef, used: &Reference) -> bool {
        self.global(&used.path, usize::MAX, Query::by(&user.file))
            .iter()
            .any(|binding| binding.item().is_some())
    }

    /// Whether code of the tree, or a framework, may evaluate the annotations of an item.
    fn is_introspected(&self, item: &ItemRef, generations: usize) -> bool {
        let bearer = Self::bearer(item);
        let may_read = |used: &Reference, binding: &Binding| match &binding.target {
            Resolution::Dependency(path) => {
                let package = path.split(['\t', '.']).next().unwrap_or_default();
                !is_standard(package) && !is_among(INDIFFERENT, package)
            }
            Resolution::Definition(base) if used.handling == Handling::Extended => {
                generations == 0 || self.is_introspected(base, generations - 1)
            }
            // As `@app.get` and `@show.register` are.
            Resolution::Definition(_) => !binding.rest.is_empty(),
            _ => false,
        };
        self.is_given_to_a_reader(item)
            || bearer.references.iter().filter(|used| is_given_the_definition(used)).any(|used| {
                let meaning = self.global(&used.path, usize::MAX, Query::by(&bearer.file));
                meaning.iter().any(|binding| may_read(used, binding))
            })
    }
}

/// A decorator or a base.
fn is_given_the_definition(used: &Reference) -> bool {
    used.depth == 0 && matches!(used.handling, Handling::Decorates { .. } | Handling::Extended)
}
