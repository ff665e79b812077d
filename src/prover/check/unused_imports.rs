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
    Access, Activity, Binding, File, Form, Import, ImportRef, ItemRef, Kind, Resolution, Role,
};
use crate::prover::paths::TreePath;
use crate::prover::project::instructions::may_instruct;
use crate::prover::project::is_vendored;
use crate::prover::resolve::{Occurrence, Spellers, Standing};
use crate::prover::words::{has_word, top_package, words};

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
                        && (!uses.is_empty()
                            || !(self.may_be_for_effect(old)
                                || self.may_be_a_probe(old)
                                || self.brings_ambient_types(old)))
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
            && !self.may_be_no_own_member(new)
            && uses.iter().any(|used| self.needs(used, new, &origin));
        self.record_imports(new, holds)
    }

    fn later_file(&self, old: &ImportRef) -> Option<Rc<File>> {
        self.after.side.file(&self.map.path(&old.file.path)?).ok()
    }

    /// Code can name more through a type than it can import from it: what that inherits, and in Rust its functions.
    fn may_be_no_own_member(&self, new: &ImportRef) -> bool {
        let is_a_type = |word: &[u8]| word.first().is_some_and(u8::is_ascii_uppercase);
        let (profile, path) = (new.file.profile, format!("{} {}", new.source, new.member));
        let is_refused = match words(path.as_bytes()).dedup().collect_vec().as_slice() {
            [.., owner, member] => is_a_type(owner) && is_a_type(member) == profile.names_files_after_types,
            _ => false,
        };
        is_refused
            && !profile.lets_others_assign
            && !has_word(new.file.text(new.span.clone()), "static")
            && self.after.meaning(new).iter().any(|it| it.item().is_none())
    }

    /// Only an import may bring a module's global declarations into a TypeScript program.
    fn brings_ambient_types(&self, old: &ImportRef) -> bool {
        let mut texts =
            self.before.origin(old).into_iter().filter_map(|it| self.before.side.bytes(it.path()?));
        texts.any(|text| says!(&text, r"(?m-u)^declare (global|module)\b"))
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
        let Some(file) = self.later_file(old) else {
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
            let file = self.later_file(old);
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
        let now = self.later_file(old);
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
