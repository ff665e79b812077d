//! What Java says about names that change.

mod aspects;
mod binding;
mod carriers;
mod class_names;
mod class_uses;
mod class_values;
mod containers;
mod declarations;
mod exceptions;
mod exposure;
mod failures;
mod fates;
mod kinship;
mod logging;
mod provenance;
mod state;
mod texts;
mod ties;
mod types;
mod values;

pub use carriers::Holders;
pub use state::JavaRenaming;
pub use types::Type;
use types::kind_declared_by;
pub use values::CLASS;

use crate::prover::front::trees::Site;
use crate::prover::model::{Access, ItemRef, Kind, Mention, Span, Tie};
use crate::prover::resolve::{
    Audience, Declaration, Likelihood, Occurrence, Region, Renaming, Resolver, Sort, Spelling, Standing,
};

impl Renaming for JavaRenaming<'_> {
    fn declares(&self, occurrence: &Occurrence) -> Option<(Sort, Kind)> {
        let what = kind_declared_by(self.trees.of(occurrence)?)?;
        Some((if what == Kind::Type { Sort::Definition } else { Sort::Member }, what))
    }

    fn audience(&self, declaration: &Declaration) -> Audience {
        let (path, item) = (&declaration.at.file.path, declaration.at.item());
        let access = item.map_or(Access::Public, |item| item.access());
        let is_in_a_class =
            matches!(declaration.kind, Kind::Type | Kind::Method | Kind::Field | Kind::EnumConstant);
        let region = match declaration.sort {
            Sort::Local if !is_in_a_class => Region::Nowhere,
            Sort::Local | Sort::Alias => Region::Files([path.clone()].into()),
            _ if self.name_of(declaration).is_none_or(|name| self.may_hide_another(name)) => {
                Region::Everywhere
            }
            _ if access == Access::Private => Region::Files([path.clone()].into()),
            _ => Resolver::audience(self.world, path, access),
        };
        Audience {
            is_public: region == Region::Everywhere
                && access > Access::Package
                && !self.world.project.is_among_tests(path),
            region,
        }
    }

    fn tie(&self, declaration: &Declaration) -> Option<Tie> {
        match self.name_of(declaration) {
            _ if declaration.sort == Sort::Alias => {
                Some(Tie::Protocol("Java, which has no aliases".to_owned()))
            }
            Some(name) => self.tie_of(name, declaration.kind),
            None => Some(Tie::Captured("code that does not parse".to_owned())),
        }
    }

    fn role(&self, declaration: &Declaration) -> Option<Tie> {
        let has_one =
            matches!(declaration.kind, Kind::Type | Kind::Method) && declaration.sort != Sort::Local;
        self.test_role(self.name_of(declaration).filter(|_| has_one)?, declaration.kind)
    }

    fn tie_at(&self, _: &Occurrence) -> Option<Tie> {
        None
    }

    fn may_mean(&self, usage: &Occurrence, declaration: &Declaration) -> Likelihood {
        let is_a_link = usage.uses().any(|(used, _)| used.mention == Mention::Linked);
        if usage.standing != Standing::Code || is_a_link {
            return Likelihood::Never;
        }
        let sites = self.trees.of(usage).zip(self.name_of(declaration));
        sites.and_then(|(usage, declared)| self.likelihood(usage, declared)).unwrap_or(Likelihood::Perhaps)
    }

    /// The value had a member of the name. If that is the tree's, the two go together.
    fn may_capture(&self, _: &Occurrence, declaration: &Declaration) -> bool {
        self.name_of(declaration)
            .is_none_or(|name| declaration.sort == Sort::Local || self.foreign_kin(name, true).is_some())
    }

    fn may_share(&self, other: &Declaration, declaration: &Declaration) -> bool {
        let is_a_member = |name: &Site| kind_declared_by(*name).is_some();
        match self.name_of(other).zip(self.name_of(declaration)) {
            // The methods of anonymous classes are compared by what they override.
            Some((other, own)) if declaration.sort == Sort::Local => {
                is_a_member(&other)
                    && kinship::holder(other) == kinship::holder(own)
                    && self.go_together(own, other)
            }
            Some((other, own)) => self.go_together(own, other),
            None => true,
        }
    }

    fn may_be_foreign(&self, _: &Occurrence) -> bool {
        true
    }

    /// A use that is left may find an overload, or a member that the renamed one hid.
    fn is_checked_by_a_build(&self, declaration: &Declaration) -> bool {
        declaration.sort == Sort::Member
            && self.name_of(declaration).is_some_and(|name| self.foreign_kin(name, true).is_none())
    }

    fn is_named_by(&self, spelling: &Spelling, declaration: &Declaration) -> bool {
        self.is_found_by(spelling, declaration)
    }

    fn thrown_by(&self, item: &ItemRef, span: Span) -> Option<Vec<String>> {
        let code =
            self.trees.root(&item.file.path)?.at(span.start)?.lineage().find(|it| it.end() >= span.end)?;
        Some(code.descendants().map(|node| self.thrown_at(node)).collect::<Option<Vec<_>>>()?.concat())
    }

    fn reader_of(&self, item: &ItemRef, span: Span) -> Option<String> {
        texts::reader_of(item, span).map(str::to_owned)
    }
}
