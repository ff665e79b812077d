//! How a name is read, where that depends on what other code in the tree does.

use std::collections::BTreeSet;

use super::annotations::UNION;
use super::library::is_built_in;
use super::lookup::{Lookup, Query, module_of};
use super::name_order::{loops_over_names, places_in};
use super::stored::asks_for_one_name;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{
    Binding, Fact, Form, Handling, ItemRef, Kind, Meaning, Mention, Reference, Resolution, Timing,
};
use crate::prover::project::python::is_standard;
use crate::prover::words::{has_word, is_among, top_package};

/// The library itself replaces these while a program runs.
const REPLACED_IN_SYS: &str = "argv displayhook excepthook meta_path path path_hooks stderr stdin stdout";
/// Their decorators and base classes read no annotation.
const INDIFFERENT: &str = "attr attrs click django mock numba pytest torch triton typing_extensions";
const LISTERS: &str = "__dict__ dir getattr getmembers setattr vars";
const ORIGIN_TELLERS: &str = "__globals__ __module__ doctest getmodule";
const WRITERS: &str = "exec patch pop setattr setdefault update";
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

/// Whether it is an alias such as `List["Item"]`.
fn has_quoted_types(alias: &ItemRef) -> bool {
    !matches!(alias.kind, Kind::Class | Kind::Function)
        && !alias.mentions("Literal")
        && says!(alias.bytes(), r#"(?-u)[\[,]\s*["'][A-Za-z_][\w.]*["']\s*[\],]"#)
}

impl Lookup<'_> {
    /// Adds to the meaning of a reference how it is read, where that can be told apart.
    pub fn qualify(&self, user: &ItemRef, reference: &Reference, meaning: &mut Meaning) {
        let asks_its_module = |binding: &&Binding| binding.rest.first().is_some_and(|it| it == "__module__");
        if let Some(home) = meaning.iter().filter(asks_its_module).find_map(Binding::item) {
            meaning.extend(self.module(&module_of(&home.file.path), &["__name__".to_owned()]));
        }
        if !self.modules.is_changed(&user.file.path) {
            return;
        }
        let is_replaced = |(module, name): (&str, &str)| {
            (module == "sys" && is_among(REPLACED_IN_SYS, name))
                || self.modules.habits.assigns(module, name)
                || self.may_assign_unseen(module, name)
        };
        // Whoever reads the annotation looks those names up in the module of its user.
        if reference.handling == Handling::Annotates
            && meaning.iter().filter_map(Binding::item).any(has_quoted_types)
            && self.is_introspected(user, MOST_GENERATIONS)
        {
            meaning.extend(self.module(&module_of(&user.file.path), &["__name__".to_owned()]));
        }
        if reference.timing == Timing::Never {
            // A decorator reads them before the rest of the file has run.
            let is_too_late = |binding: &Binding| {
                let is_below =
                    |item: &ItemRef| item.file.path == user.file.path && item.span.start >= user.span.end;
                user.kind == Kind::Function && reference.depth == 0 && binding.item().is_some_and(is_below)
            };
            for binding in meaning.iter_mut().filter(|binding| binding.is_type_only() || is_too_late(binding))
            {
                // A dataclass looks these up to tell what is a field.
                let is_a_marker =
                    user.kind == Kind::Field && is_among("ClassVar InitVar KW_ONLY", reference.last());
                let is_decorated = |class: ItemRef| class.mentions("dataclass");
                if (is_a_marker && user.container().is_some_and(is_decorated))
                    || self.is_introspected(user, MOST_GENERATIONS)
                {
                    binding.assumption = Some(PythonFact::AnnotationsAreNotRead.into());
                }
            }
            return;
        }
        for binding in meaning.iter_mut().filter(|_| reference.handling == Handling::Annotates) {
            if let Resolution::Builtin(name) = &binding.target {
                binding.assumption = self.unless_evaluated(user, reference, name).map(Fact::from);
            }
        }
        if reference.timing == Timing::Call
            && !reference.is_write
            && reference.local_imports.is_empty()
            && meaning.iter().filter_map(live_read).any(is_replaced)
        {
            meaning.push(Binding::within_reach(PythonFact::LiveRead, true));
        }
    }

    /// What must be true to evaluate a name that nothing binds, although an annotation may spell it freely.
    fn unless_evaluated(&self, user: &ItemRef, reference: &Reference, name: &str) -> Option<PythonFact> {
        let is_subscripted = user.file.text_from(reference.offset + name.len()).starts_with(b"[");
        let minor = match name {
            UNION => 10,
            _ if !is_built_in(name) => return Some(PythonFact::DefinedUnseen),
            _ => is_subscripted.then_some(9)?,
        };
        let is_too_new = self.modules.layout().allows_older_than(&user.file.path, minor);
        is_too_new.then_some(PythonFact::RecentPython(minor))
    }

    /// The definitions in each module whose names an item may list, or may pick from by a name that it computes.
    pub fn listed_by(&self, item: &ItemRef, resolve: impl Fn(&Reference) -> Meaning) -> Meaning {
        let (file, mut modules) = (&item.file, BTreeSet::new());
        let can_list = || LISTERS.split(' ').any(|word| has_word(item.bytes(), word));
        // To pick one of its own module's names, code need not care where that was defined.
        let may_tell_origins = || {
            item.assigns_through_locals
                || ORIGIN_TELLERS.split(' ').any(|word| has_word(&file.source, word))
                || WRITERS.split(' ').any(|word| has_word(item.bytes(), word))
        };
        let mut tells_origins = false;
        for used in item.references.iter().filter(|used| used.timing != Timing::Never) {
            let may_be_a_module = used.mention != Mention::Name
                || !used.local_imports.is_empty()
                || file.imports_named(used.first()).next().is_some();
            let is_a_value = matches!(
                used.handling,
                Handling::Handed(_) | Handling::Kept | Handling::Inspected | Handling::Annotates
            );
            let meaning = if may_be_a_module && is_a_value { resolve(used) } else { Vec::new() };
            for binding in meaning {
                if let Resolution::Module { path, .. } = binding.target
                    && binding.rest.is_empty()
                    && !asks_for_one_name(file, item, used)
                    && (matches!(used.handling, Handling::Handed(_)) || can_list())
                {
                    modules.insert(path);
                    tells_origins |= used.mention != Mention::Implicit || may_tell_origins();
                }
            }
        }
        let (mut members, sees_their_order) = (Vec::new(), !modules.is_empty() && loops_over_names(item));
        for module in modules.iter().filter_map(|path| self.side.file(path).ok()) {
            if sees_their_order {
                members.extend(places_in(&module));
            }
            for name in self.provided_by(&module) {
                let meaning = self.global(&[name], usize::MAX, Query::by(&module));
                members.extend(meaning.iter().filter(|binding| binding.item().is_some()).map(|binding| {
                    // One that is only imported has another `__module__`, and other globals.
                    let imported =
                        binding.route.first().filter(|_| tells_origins).map(|import| import.name.clone());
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
            let is_looked_at = |used: &&Reference| used.depth == 0 && used.handling == Handling::Annotates;
            let named = || item.references.iter().filter(is_looked_at);
            let strings: Vec<String> = named()
                .filter(|used| used.timing == Timing::Never)
                .map(|used| used.last().to_owned())
                .collect();
            let form = if strings.is_empty() {
                PythonFact::EvaluatedAnnotations
            } else {
                PythonFact::DeferredAnnotations
            };
            let is_needed = named().next().is_some() && self.is_given_to_a_reader(item);
            Binding { rest: strings, ..Binding::within_reach(form, is_needed) }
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
                let package = top_package(path);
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
            || ((bearer.parent.is_none() || bearer.word() == "__call__")
                && self
                    .modules
                    .habits
                    .is_near_a_framework(item.file.item(item.file.outermost(item.id)).word()))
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
