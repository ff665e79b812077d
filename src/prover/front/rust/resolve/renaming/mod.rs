//! What Rust says about names that change.

mod attributes;
mod context;
mod declarations;
mod handovers;
mod library;
mod macros;
mod members;
mod printing;
mod requests;
mod texts;
mod ties;
mod traits;

pub use context::Names;
use declarations::Owner;

use crate::prover::model::{Form, ItemRef, Kind, Name, Span, Tie};
use crate::prover::resolve::{Audience, Declaration, Likelihood, Occurrence, Renaming, Sort, Spelling};

impl Names<'_, '_> {
    /// Two definitions of one module clash, unless they are the same thing under different conditions.
    fn may_share_definitions(&self, other: &Declaration, declaration: &Declaration) -> bool {
        let Some((one, two)) = other.at.item().zip(declaration.at.item()) else { return false };
        let modules = |item: &ItemRef| -> Vec<_> {
            self.program.homes(item).into_iter().map(|site| self.program.site(site).module).collect()
        };
        let overlaps = |name: &Name| two.binds.iter().any(|own| own.overlaps(name));
        let may_hide_it = other.kind == Kind::Trait
            && matches!(declaration.kind, Kind::Type | Kind::Trait)
            && two.file.imports.iter().any(|import| import.form == Form::Glob && import.module == two.module);
        let are_exported =
            [one, two].iter().all(|item| item.kind == Kind::Macro && !item.visibilities.is_empty());
        may_hide_it
            || are_exported
            || (one.binds.iter().any(overlaps)
                && modules(one).iter().any(|module| modules(two).contains(module)))
    }
}

impl Renaming for Names<'_, '_> {
    fn declares(&self, occurrence: &Occurrence) -> Option<(Sort, Kind)> {
        declarations::declared_at(&self.place(occurrence)?)
    }

    fn audience(&self, declaration: &Declaration) -> Audience {
        self.audience_of(declaration)
    }

    fn tie(&self, declaration: &Declaration) -> Option<Tie> {
        self.tie_of(declaration)
    }

    fn role(&self, declaration: &Declaration) -> Option<Tie> {
        let filters = self.is_a_test(declaration).then(|| self.filters_of(&declaration.at.word())).flatten();
        filters.or_else(|| self.lint_role(declaration))
    }

    fn tie_at(&self, occurrence: &Occurrence) -> Option<Tie> {
        self.tie_of_use(occurrence)
    }

    fn may_mean(&self, usage: &Occurrence, declaration: &Declaration) -> Likelihood {
        self.may_mean_any(usage, declaration)
    }

    fn may_capture(&self, usage: &Occurrence, declaration: &Declaration) -> bool {
        !self.is_unrivalled(usage, declaration)
    }

    fn may_share(&self, other: &Declaration, declaration: &Declaration) -> bool {
        match (other.sort, declaration.sort) {
            (Sort::Member, Sort::Member) => self.may_share_members(other, declaration),
            (Sort::Definition, Sort::Definition) => self.may_share_definitions(other, declaration),
            _ => false,
        }
    }

    fn may_be_foreign(&self, usage: &Occurrence) -> bool {
        self.may_be_of_outsiders(usage)
    }

    /// Where a type lacks a member, the compiler goes on to what it dereferences to. A pattern may bind instead.
    fn is_checked_by_a_build(&self, declaration: &Declaration) -> bool {
        let owner = self.place(&declaration.at).map(|name| self.owner(&name));
        matches!(declaration.kind, Kind::Field | Kind::Method)
            && matches!(owner, Some(Owner::Type(of_type)) if !self.program.may_dereference(&of_type))
    }

    fn is_named_by(&self, spelling: &Spelling, declaration: &Declaration) -> bool {
        self.may_find(spelling, declaration)
    }

    fn reader_of(&self, item: &ItemRef, span: Span) -> Option<String> {
        self.reader_of_comment(item, span)
    }
}
