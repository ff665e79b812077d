//! `imports`: an unused import goes, or a name is reached in another way. Each reference is compared as ever,
//! and start-up sees what is no longer loaded, so these rules cover only what neither shows.

use super::checker::Checker;
use super::names::Use;
use super::startup;
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{Access, Activity, Binding, Form, ImportRef, ItemRef, Kind, Resolution, Role};
use crate::prover::project::instructions::may_instruct;
use crate::prover::resolve::{Occurrence, Standing};
use crate::prover::words::{has_word, top_package};

/// Why an import may not go where only a move could explain that.
pub const NOT_FORCED: &str = "no moved code took it along and it did not point at moved code";

/// Whether a header has the item in every source file that includes it, and does nothing by having it.
fn is_only_declared(item: &ItemRef) -> bool {
    let is_shared =
        item.visibilities.first().is_some_and(|own| own.access > Access::Private && !own.is_inline);
    let is_defined = item.role != Role::Prototype && matches!(item.kind, Kind::Function | Kind::Variable);
    item.activity <= Activity::Reads && !(is_shared && is_defined)
}

impl Checker<'_> {
    fn record_imports(&self, import: &ImportRef, holds: bool) -> bool {
        if holds {
            self.record_in_file(RefactoringKind::Imports, &import.file.path);
        }
        holds
    }

    pub(super) fn may_respell(&self, import: &ImportRef) -> bool {
        self.record_imports(import, self.kinds.has(RefactoringKind::Imports))
    }

    /// `uses` are all that it served. The error is why not.
    pub(super) fn may_drop(&self, old: &ImportRef, uses: &[&Use]) -> Result<(), &'static str> {
        let is_explained_to_a_tool = old.file.imports.iter().any(|other| {
            other.form == Form::Comment && other.span == old.span && may_instruct(&other.source)
        });
        match old.form {
            _ if !self.kinds.has(RefactoringKind::Imports) || old.exposure.is_some() => {
                return Err(NOT_FORCED);
            }
            _ if is_explained_to_a_tool => return Err("a comment tells a tool why it is there"),
            Form::Named | Form::Module | Form::Glob => self.may_drop_a_name(old, uses)?,
            Form::Include if self.brings_only_declarations(old) => {}
            Form::Include => return Err("its header may do more than declare"),
            _ => return Err(NOT_FORCED),
        }
        self.record_in_file(RefactoringKind::Imports, &old.file.path);
        Ok(())
    }

    fn may_drop_a_name(&self, old: &ImportRef, uses: &[&Use]) -> Result<(), &'static str> {
        let profile = old.file.profile;
        if profile.passes_on(old) && profile.is_index(&old.file.path) {
            Err("its package offers that name to others")
        } else if self.is_still_spelled(old) {
            Err("its file still spells that name")
        } else if profile.passes_on(old) && self.may_be_replaced(&old.file, &old.name) {
            Err("other code may patch that name there")
        } else if startup::may_run_a_getter(self, old) {
            Err("to read that name may run code")
        } else if !uses.is_empty() {
            Ok(())
        } else if self.may_be_for_effect(old) || self.may_be_a_probe(old) {
            Err("nothing used it, so it may be there for its effect")
        } else {
            self.before.resolver(profile).purpose_of_import(old).map_or(Ok(()), Err)
        }
    }

    pub(super) fn may_add(&self, new: &ImportRef, uses: &[&Use]) -> bool {
        let origin = self.after.origin(new);
        let holds = self.kinds.has(RefactoringKind::Imports)
            && new.exposure.is_none()
            && matches!(new.form, Form::Named | Form::Module | Form::Glob)
            && !self.after.resolver(new.file.profile).may_be_unimportable(new)
            && uses.iter().any(|used| self.needs(used, new, &origin) || self.is_hoisted_safely(used, new));
        self.record_imports(new, holds)
    }

    /// Whether `new` takes the place of a function's own import, of a standard module that is always there. A member
    /// would be copied once, where it was read at each call.
    fn is_hoisted_safely(&self, used: &Use, new: &ImportRef) -> bool {
        let profile = new.file.profile;
        let is_always_there = |binding: &Binding| {
            let was_certain = |old: &ImportRef| old.is_local && old.is_certain && old.conditions.is_empty();
            binding.route.first().is_some_and(was_certain)
                && matches!(&binding.target, Resolution::Dependency(name)
                    if !(profile.may_be_absent)(top_package(name)) && !(profile.is_not_everywhere)(name))
        };
        new.form == Form::Module
            && !used.before.is_empty()
            && used.before.iter().all(is_always_there)
            && !says!(used.user.bytes(), r"(?-u)\b(try|suppress|version_info|platform)\b")
    }

    /// A function may import what it does not use to see whether it can, or to have a module of the tree loaded.
    fn may_be_a_probe(&self, old: &ImportRef) -> bool {
        let is_a_module = |it: &Binding| matches!(it.target, Resolution::Module { .. }) && it.rest.is_empty();
        let is_tried =
            |(owner, _)| ["try", "suppress"].iter().any(|word| has_word(old.file.item(owner).bytes(), word));
        old.file.profile.lets_others_assign
            && old.is_local
            && (old.owner.is_some_and(is_tried) || self.before.meaning(old).iter().any(is_a_module))
    }

    /// A string can be evaluated, and a derive or a macro's argument is no reference.
    fn is_still_spelled(&self, old: &ImportRef) -> bool {
        let Some(file) = self.later_file(&old.file) else {
            return true;
        };
        let resolver = self.after.resolver(file.profile);
        let is_bound = file.all_imports().any(|new| new.name == old.name && self.is_same_import(old, &new))
            || self.same_targets(&self.before.meaning(old), &resolver.without_import(&file, &old.name));
        let may_use_it = |at: &Occurrence| match at.standing {
            Standing::String => {
                let is_followed = matches!(file.text_from(at.span.end).first(), Some(b'.' | b'(' | b'['));
                at.references.is_empty() && (is_followed || at.extent().len() == at.span.len() + 2)
            }
            Standing::Code => {
                at.is_bare()
                    && at.references.is_empty()
                    && !at.item().is_some_and(|it| it.has_word(&old.name))
            }
            Standing::Unparsed => true,
            Standing::Comment => may_instruct(&String::from_utf8_lossy(at.line())),
            Standing::Import => false,
        };
        !is_bound
            && old.name != "_"
            && Occurrence::of_words(&file, |word| word == old.name.as_bytes()).iter().any(may_use_it)
    }

    /// What nothing uses was not imported for its names. Only what the tree or the standard library does on
    /// loading is known, unless the file loads the module anyway.
    pub(super) fn may_be_for_effect(&self, old: &ImportRef) -> bool {
        let origin = self.before.origin(old);
        let is_unknown = |module: &Binding| match &module.target {
            Resolution::Dependency(name) => (old.file.profile.may_be_absent)(top_package(name)),
            Resolution::Module { path, .. } => {
                self.profile(path).is_none() && self.before.side.has_file(path)
            }
            _ => true,
        };
        let is_still_loaded = || {
            let file = self.later_file(&old.file);
            file.is_some_and(|file| {
                let mut others = file
                    .all_imports()
                    .filter(|new| !new.is_local && !new.is_type_only && new.owner.is_none());
                others.any(|new| self.same_targets(&origin, &self.after.origin(&new)))
            })
        };
        let is_blank = old.name == "_" && !old.is_ambient;
        is_blank || (!old.is_type_only && origin.iter().any(is_unknown) && !is_still_loaded())
    }

    fn brings_only_declarations(&self, old: &ImportRef) -> bool {
        let resolver = self.before.resolver(old.file.profile);
        let header = |binding: &Binding| match &binding.target {
            Resolution::Dependency(_) => Some(Vec::new()),
            _ => Some(resolver.pasting()?.files(&self.before.side.file(binding.path()?).ok()?)),
        };
        let now = self.later_file(&old.file);
        let kept = now
            .and_then(|now| Some(self.after.resolver(now.profile).pasting()?.files(&now)))
            .unwrap_or_default();
        let meaning = self.before.meaning(old);
        let files: Option<Vec<_>> = meaning.iter().map(header).collect();
        old.owner.is_none()
            && !meaning.is_empty()
            && files.is_some_and(|files| {
                let mut lost =
                    files.iter().flatten().filter(|file| kept.iter().all(|own| own.path != file.path));
                lost.all(|file| {
                    file.profile.is_header(&file.path) && file.all_items().all(|item| is_only_declared(&item))
                })
            })
    }
}
