//! What Go says about names that change.

mod discovery;
mod exposure;
mod formats;
mod generics;
mod kinship;
mod leaks;
mod panics;
mod selection;
mod sinks;
mod standard;
mod state;
mod texts;
mod ties;
mod types;
mod values;

pub use state::GoRenaming;

use super::declarations::is_exported;
use super::grammar::{field, kind};
use crate::prover::model::{ItemRef, Kind, Span, Tie};
use crate::prover::paths;
use crate::prover::project::go::{is_own, is_test};
use crate::prover::resolve::{
    Audience, Declaration, Likelihood, Occurrence, Region, Renaming, Sort, Spelling, Standing,
};

impl Renaming for GoRenaming<'_> {
    fn declares(&self, occurrence: &Occurrence) -> Option<(Sort, Kind)> {
        let name = self.trees.of(occurrence).filter(|name| name.role() == field::name)?;
        Some(match name.parent()?.kind() {
            kind::function_declaration => (Sort::Definition, Kind::Function),
            kind::var_spec => (Sort::Definition, Kind::Variable),
            kind::const_spec => (Sort::Definition, Kind::Constant),
            kind::type_spec => (Sort::Definition, Kind::Type),
            kind::type_alias => (Sort::Definition, Kind::TypeAlias),
            kind::method_declaration | kind::method_elem => (Sort::Member, Kind::Method),
            kind::field_declaration => (Sort::Member, Kind::Field),
            _ => return None,
        })
    }

    fn audience(&self, declaration: &Declaration) -> Audience {
        let (path, is_exported) = (&declaration.at.file.path, is_exported(&declaration.at.word()));
        let folder = self.names.packages.folder(paths::folder(path));
        let region = match declaration.sort {
            Sort::Local => Region::Nowhere,
            Sort::Alias => Region::Files([path.clone()].into()),
            _ if is_exported => Region::Everywhere,
            _ => Region::Files(folder.files.iter().cloned().collect()),
        };
        let is_imported = !is_test(path)
            && folder.package_of(path) != "main"
            && !path.split('/').any(|it| it == "internal");
        Audience { is_public: region == Region::Everywhere && is_imported, region }
    }

    fn tie(&self, declaration: &Declaration) -> Option<Tie> {
        match is_own(&declaration.at.file.path) {
            true => self.tie_of(declaration),
            false => Some(Tie::Inherited("a vendored module".to_owned())),
        }
    }

    fn role(&self, declaration: &Declaration) -> Option<Tie> {
        self.test_role(declaration).or_else(|| {
            let member = self.trees.of(&declaration.at).filter(|_| declaration.sort == Sort::Member)?;
            let is_an_open_field = declaration.kind == Kind::Field && is_exported(&member.text());
            (self.needs_exporting(member).then_some("another package"))
                .or(is_an_open_field.then_some("encoders and `fmt`"))
                .map(|reader| Tie::Protocol(reader.to_owned()))
        })
    }

    fn tie_at(&self, _: &Occurrence) -> Option<Tie> {
        None
    }

    fn may_mean(&self, usage: &Occurrence, declaration: &Declaration) -> Likelihood {
        let is_a_name = usage.standing == Standing::Code
            && is_own(&usage.file.path)
            && usage.item().is_some_and(|item| item.kind != Kind::CgoImport);
        match self.trees.of(usage).zip(self.trees.of(&declaration.at)) {
            _ if !is_a_name || matches!(declaration.sort, Sort::Local | Sort::Alias) => Likelihood::Never,
            Some((usage, declared)) => self.likelihood(usage, declared),
            None if usage.is_leaf => Likelihood::Never,
            None => Likelihood::Perhaps,
        }
    }

    /// A value that had a member of the name, and now gets this one, has two that go together.
    fn may_capture(&self, _: &Occurrence, _: &Declaration) -> bool {
        false
    }

    fn may_share(&self, other: &Declaration, declaration: &Declaration) -> bool {
        if !is_own(&other.at.file.path) {
            return false;
        }
        let Some((other, declared)) = self.trees.of(&other.at).zip(self.trees.of(&declaration.at)) else {
            return declaration.sort != Sort::Alias;
        };
        let (others, members) = (self.members_named_by(other), self.members_named_by(declared));
        others.iter().any(|other| members.iter().any(|member| self.go_together(*member, *other)))
    }

    fn may_be_foreign(&self, usage: &Occurrence) -> bool {
        let uses_a_module = |path: &str| {
            let summary = self.spellers.side.summary(path);
            summary.is_none_or(|file| {
                file.loads.iter().any(|load| !load.is_embedded && self.is_third_party(path, &load.source))
            })
        };
        is_exported(&usage.word())
            && (standard::has_member(&usage.word())
                || self.trees.texts().iter().any(|(path, _)| uses_a_module(path)))
    }

    /// No value has two members of the name that do not go together, and all that do are renamed.
    fn is_checked_by_a_build(&self, declaration: &Declaration) -> bool {
        declaration.sort == Sort::Member
    }

    fn is_named_by(&self, spelling: &Spelling, declaration: &Declaration) -> bool {
        is_own(spelling.path) && self.is_found_by(spelling, declaration)
    }

    fn reader_of(&self, item: &ItemRef, span: Span) -> Option<String> {
        texts::reader_of(self.names, item, span).map(str::to_owned)
    }
}
