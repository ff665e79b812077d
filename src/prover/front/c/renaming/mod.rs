//! What C and C++ say about names that change.
//!
//! The resolver says what a name may need, and errs toward too much. A rename needs what each word means, so
//! that is worked out here.

mod captures;
mod index;
mod library;
mod lookup;
mod macros;
mod meaning;
mod privacy;
mod receivers;
mod reflection;
mod source;
mod texts;
mod ties;

pub use index::Names;
use meaning::{is_external, kind_of};

use super::files::is_header;
use super::lexer;
use super::macros::counts;
use super::scopes::Home;
use crate::prover::model::{ItemRef, Kind, Origin, Span, Tie};
use crate::prover::resolve::{
    Audience, Declaration, Likelihood, Occurrence, Region, Renaming, Sort, Spelling,
};

impl Names<'_, '_> {
    /// Where the name is declared. The first occurrence of a label may be a use.
    fn origin(&self, Declaration { at, sort, .. }: &Declaration) -> Option<source::Place> {
        match at.local.filter(|_| *sort == Sort::Local).map(|id| at.file.symbols[id].origin) {
            Some(Origin::Local(offset)) => self.source(&at.file, offset).place_of(offset),
            _ => self.place(at),
        }
    }
}

impl Renaming for Names<'_, '_> {
    fn judges_every_name(&self) -> bool {
        true
    }

    fn declares(&self, occurrence: &Occurrence) -> Option<(Sort, Kind)> {
        let name = self.place(occurrence).filter(|name| name.span() == occurrence.span)?;
        match name.source.directive {
            Some(_) => (name.at == 0 && name.source.is_a_macro()).then_some((Sort::Definition, Kind::Macro)),
            None => name
                .declared()
                .map(|own| (if name.owner().is_some() { Sort::Member } else { Sort::Definition }, own.kind)),
        }
    }

    fn audience(&self, declaration: &Declaration) -> Audience {
        let (path, name) = (&declaration.at.file.path, self.origin(declaration));
        let is_enclosed =
            name.as_ref().and_then(|name| name.declared()).is_some_and(|own| own.home == Home::Local);
        let region = match declaration.sort {
            Sort::Local => Region::Nowhere,
            _ if is_enclosed => Region::Files([path.clone()].into()),
            _ => Region::Everywhere,
        };
        let is_offered =
            is_header(path) || name.is_some_and(|name| is_external(&name) && kind_of(&name) != Kind::Type);
        Audience {
            region,
            is_public: is_offered
                && !is_enclosed
                && matches!(declaration.sort, Sort::Definition | Sort::Member),
        }
    }

    fn tie(&self, declaration: &Declaration) -> Option<Tie> {
        // An item that was read alone may be read in another way inside its class.
        let is_read_alike = |name: &source::Place| {
            declaration.sort != Sort::Local || name.declared().is_some_and(|own| own.home == Home::Local)
        };
        match self.origin(declaration).filter(is_read_alike) {
            Some(name) => self.tie_of(&name),
            None => Some(Tie::Captured("code that could not be read".to_owned())),
        }
    }

    fn role(&self, declaration: &Declaration) -> Option<Tie> {
        let takes_a_number =
            |item: &ItemRef| item.kind != Kind::Macro && counts(self.lookup, &item.file, item, 2);
        if declaration.at.item().is_some_and(takes_a_number) {
            return Some(Tie::Protocol("`__COUNTER__`, which numbers its uses".to_owned()));
        }
        let name =
            self.origin(declaration).filter(|name| is_external(name) || kind_of(name) == Kind::Method)?;
        self.exports_of(name.text())
    }

    fn tie_at(&self, occurrence: &Occurrence) -> Option<Tie> {
        let name = self.place(occurrence)?;
        match name.is_a_word() {
            true => self.tie_of_use(&name),
            false => Some(Tie::Stringified("its quotes".to_owned())),
        }
    }

    fn may_mean(&self, usage: &Occurrence, declaration: &Declaration) -> Likelihood {
        match self.place(usage).zip(self.origin(declaration)) {
            Some((text, name))
                if text.sort() == Some(lexer::Sort::Text) && self.is_named_in(&text, &name) =>
            {
                Likelihood::Perhaps
            }
            Some((word, name)) if word.span() == usage.span && declaration.sort != Sort::Local => {
                self.likelihood(&word, &name)
            }
            _ => Likelihood::Never,
        }
    }

    fn may_capture(&self, _: &Occurrence, _: &Declaration) -> bool {
        true
    }

    fn may_share(&self, other: &Declaration, declaration: &Declaration) -> bool {
        self.origin(other)
            .zip(self.origin(declaration))
            .is_none_or(|(one, other)| self.are_tied(&one, &other))
    }

    fn may_be_foreign(&self, usage: &Occurrence) -> bool {
        self.place(usage).is_none_or(|word| !word.is_a_word() || self.may_be_of_outsiders(&word))
    }

    /// A template or a conditional can do without a name and say nothing.
    fn is_checked_by_a_build(&self, _: &Declaration) -> bool {
        false
    }

    fn is_named_by(&self, spelling: &Spelling, declaration: &Declaration) -> bool {
        self.origin(declaration).is_none_or(|name| self.may_find(spelling, &name))
    }

    fn reader_of(&self, item: &ItemRef, span: Span) -> Option<String> {
        let comment = item.file.text(span);
        let may_be_an_error = comment.starts_with(b"//") && self.may_be_c89();
        texts::reader_of(comment).or(may_be_an_error.then_some("the compiler")).map(str::to_owned)
    }
}
