//! `imports`: an unused import goes, or a name is reached in another way. Each reference is compared as ever,
//! and start-up sees what is no longer loaded, so these rules cover only what neither shows.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::checker::Checker;
use super::names::Use;
use super::startup;
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{
    Access, Activity, Binding, File, Form, Handling, Import, ImportRef, ItemRef, Kind, Reference, Resolution,
    Role,
};
use crate::prover::paths::TreePath;
use crate::prover::project::instructions::may_instruct;
use crate::prover::project::is_vendored;
use crate::prover::resolve::{Occurrence, Spellers, Standing};
use crate::prover::words::top_package;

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

    /// `uses` are all that it served.
    pub(super) fn may_drop(&self, old: &ImportRef, uses: &[&Use]) -> bool {
        let is_explained_to_a_tool = old.file.imports.iter().any(|other| {
            other.form == Form::Comment && other.span == old.span && may_instruct(&other.source)
        });
        let holds = self.kinds.has(RefactoringKind::Imports)
            && old.exposure.is_none()
            && !is_explained_to_a_tool
            && match old.form {
                Form::Named | Form::Module | Form::Glob => {
                    let is_offered =
                        old.file.profile.passes_on(old) && old.file.profile.is_index(&old.file.path);
                    let is_patched =
                        || old.file.profile.passes_on(old) && self.may_be_replaced(&old.file, &old.name);
                    !is_offered
                        && !self.is_still_spelled(old)
                        && !is_patched()
                        && !startup::may_run_a_getter(self, old)
                        && (!uses.is_empty() || !self.may_be_for_effect(old))
                }
                Form::Include => self.brings_only_declarations(old),
                _ => false,
            };
        self.record_imports(old, holds)
    }

    pub(super) fn may_add(&self, new: &ImportRef, uses: &[&Use]) -> bool {
        let origin = self.after.origin(new);
        let holds = self.kinds.has(RefactoringKind::Imports)
            && new.exposure.is_none()
            && matches!(new.form, Form::Named | Form::Module | Form::Glob)
            && !self.takes_a_member_early(new)
            && uses.iter().any(|used| self.needs(used, new, &origin));
        self.record_imports(new, holds)
    }

    /// An import copies a member once, on loading and without its object. That is the same as asking for it at each
    /// use only for a definition of the tree, or for an outside function that is always there.
    fn takes_a_member_early(&self, new: &ImportRef) -> bool {
        let old = self.map.earlier_path(&new.file.path).and_then(|path| self.before.side.file(&path).ok());
        let uses_of = |file: &Rc<File>, is_it: &dyn Fn(&Reference) -> bool| {
            file.items
                .iter()
                .flat_map(|item| &item.references)
                .filter(|used| is_it(used))
                .cloned()
                .collect_vec()
        };
        let member = new.member.rsplit('.').next().unwrap_or_default();
        let was_qualified = old
            .is_none_or(|old| !uses_of(&old, &|used| used.rest().iter().any(|it| it == member)).is_empty());
        let is_a_class = member.starts_with(char::is_uppercase) && member.contains(char::is_lowercase);
        let is_a_function = || {
            let uses = uses_of(&new.file, &|used| used.first() == new.name);
            let is_called = |used: &Reference| used.handling == Handling::Called && used.rest().is_empty();
            let may_be_absent = ["platform", "hasattr", "AttributeError", "os.name", "mock", "patch"];
            let is_patched = |path: &TreePath| {
                let text = self.after.side.bytes(path);
                text.is_none_or(|text| {
                    ['"', '\''].iter().any(|quote| text.contains_str(format!("{}{quote},", new.member)))
                })
            };
            let spellers =
                || Spellers::new(self.after.side).code_with(new.file.profile.family, &[&new.member]);
            (is_a_class || uses.iter().all(is_called))
                && !new.file.text(new.span.clone()).contains_str(").")
                && !spellers().iter().any(is_patched)
                && !may_be_absent.iter().any(|sign| new.file.source.contains_str(sign))
        };
        let is_steady = |binding: &Binding| match &binding.target {
            Resolution::Dependency(name) => {
                // Only a standard module's own functions are known to do without their object.
                let may_need_its_object = new.file.profile.has_detachable_methods
                    && !is_a_class
                    && ((new.file.profile.may_be_absent)(top_package(name)) || *member != new.member);
                binding.rest.len() <= 1 && !may_need_its_object && is_a_function()
            }
            _ => binding.rest.is_empty(),
        };
        new.file.profile.lets_others_assign
            && new.form == Form::Named
            && !new.is_type_only
            && was_qualified
            && !self.after.meaning(new).iter().all(is_steady)
    }

    /// To load an outside submodule makes it a member of its package, for any file that has that.
    pub(super) fn borrower_of(
        &self,
        old: &ImportRef,
        is_still_loaded: impl Fn() -> bool,
    ) -> Option<TreePath> {
        let (profile, side) = (old.file.profile, self.after.side);
        let is_outside =
            || self.before.origin(old).iter().any(|it| matches!(it.target, Resolution::Dependency(_)));
        (profile.lets_others_assign && profile.has_dotted_names && is_outside()).then_some(())?;
        let (resolver, package) = (self.after.resolver(profile), top_package(&old.source));
        let (has_submodules, is_still_loaded) = (resolver.loads_no_submodules(package), is_still_loaded());
        // The member that it took may be a submodule, which only it loaded.
        (has_submodules || !is_still_loaded).then_some(())?;
        let reaches_a_stranger = |path: &TreePath, of_any_package: bool| {
            let Ok(file) = side.file(path) else { return false };
            let is_imported = |module: String| {
                let wholes = file
                    .imports
                    .iter()
                    .flat_map(|own| [own.source.clone(), format!("{}.{}", own.source, own.member)]);
                wholes.into_iter().any(|whole| whole == module || whole.starts_with(&format!("{module}.")))
            };
            file.items.iter().flat_map(|item| &item.references).any(|used| match used.path.as_slice() {
                [first, second, _, ..] => {
                    resolver.loads_no_submodules(first)
                        && (of_any_package || first == package)
                        && second.starts_with(char::is_lowercase)
                        && file.imports_named(first).any(|id| file.imports[id].form == Form::Module)
                        && !is_imported(format!("{first}.{second}"))
                }
                _ => false,
            })
        };
        // Any outside module may load such a submodule, and one of the same package is likely to.
        let is_only_the_package = old.form == Form::Module && old.source == package;
        let kin = (has_submodules && !is_only_the_package)
            .then(|| Spellers::new(side).code_with(profile.family, &[package]));
        let own = self.map.path(&old.file.path).filter(|path| reaches_a_stranger(path, true));
        if let Some(path) = own
            .or_else(|| kin?.into_iter().find(|path| !is_vendored(path) && reaches_a_stranger(path, false)))
        {
            return Some(path);
        }
        if let Some(path) = (!is_still_loaded).then(|| resolver.borrower_through(package)).flatten() {
            return Some(path);
        }
        let (_, last) = old.source.rsplit_once('.')?;
        let borrows = |path: &TreePath| {
            let (prefix, is_it) = (format!("{}.", old.source), |own: &Import| {
                format!("{}.{}", own.source, own.member).starts_with(&old.source)
            });
            side.bytes(path).is_some_and(|text| text.contains_str(&prefix))
                && side.file(path).map_or(true, |file| !file.imports.iter().any(is_it))
        };
        // The library loads this one itself.
        (old.source != "os.path" && !is_still_loaded)
            .then(|| Spellers::new(side).code_with(profile.family, &[last]).into_iter().find(borrows))?
    }

    /// A string can be evaluated, and a derive or a macro's argument is no reference.
    fn is_still_spelled(&self, old: &ImportRef) -> bool {
        let Some(file) = self.map.path(&old.file.path).and_then(|path| self.after.side.file(&path).ok())
        else {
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
            let file = self.map.path(&old.file.path).and_then(|path| self.after.side.file(&path).ok());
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
        let now = self.map.path(&old.file.path).and_then(|path| self.after.side.file(&path).ok());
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
