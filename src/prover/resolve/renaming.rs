//! What a front end says about names that change. Each question is asked on both sides of a rename, with the
//! name that the side has.

use super::occurrence::Occurrence;
use super::region::Region;
use crate::prover::model::{ItemRef, Kind, Span, Tie};
use crate::prover::project::texts::Medium;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// A local symbol of the outline: a variable, a parameter, a label.
    Local,
    /// The name that an import or export gives to something else.
    Alias,
    /// Code reaches it by a reference that resolves.
    Definition,
    /// Code may reach it through a value.
    Member,
}

/// An occurrence that introduces its name.
#[derive(Clone)]
pub struct Declaration {
    pub at: Occurrence,
    pub sort: Sort,
    pub kind: Kind,
}

/// Who can use a declaration.
pub struct Audience {
    /// The source files in which an occurrence may mean it or be captured by it. It errs toward too many.
    /// `Nowhere` is for a local that nothing outside its scope can name, not even a string.
    pub region: Region,
    /// Code outside the repository could name it.
    pub is_public: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    Never,
    Perhaps,
    /// Declarations settle it, as they do the type of a receiver.
    Surely,
}

/// A name in text that no resolver reads: a string, a comment that a tool reads, a template, a setting, or code
/// in another language.
pub struct Spelling<'t> {
    pub path: &'t str,
    pub source: &'t [u8],
    pub span: Span,
    pub medium: Medium,
    /// Where it is in a source file of the declaration's own family.
    pub occurrence: Option<&'t Occurrence>,
    /// It is only the start or the end of the name, to which code seems to join more.
    pub is_partial: bool,
}

/// When unsure, each answers so that the rename is refused.
pub trait Renaming {
    /// Whether [`Self::may_mean`] answers for every word that is no local, in a token or not. References are
    /// then not resolved.
    fn judges_every_name(&self) -> bool {
        false
    }

    /// What an occurrence in code declares, if it is no local and no more than a use.
    fn declares(&self, occurrence: &Occurrence) -> Option<(Sort, Kind)>;

    fn audience(&self, declaration: &Declaration) -> Audience;

    /// Why this name cannot be given up or taken, whatever the other is.
    fn tie(&self, declaration: &Declaration) -> Option<Tie>;

    /// What the shape of the name makes of it, as a prefix makes a test. It must be the same on both sides.
    fn role(&self, declaration: &Declaration) -> Option<Tie>;

    /// Why the text of one occurrence that changes matters, as that of a macro's argument may.
    fn tie_at(&self, occurrence: &Occurrence) -> Option<Tie>;

    /// Whether a use that no reference resolves means the declaration, or something that [`Self::may_share`] with
    /// it. The use is a member of a value, a named argument, or a word that the outline makes nothing of.
    fn may_mean(&self, usage: &Occurrence, declaration: &Declaration) -> Likelihood;

    /// Whether such a use, which had the name first and only perhaps means the declaration, could come to.
    fn may_capture(&self, usage: &Occurrence, declaration: &Declaration) -> bool;

    /// Whether two declarations of one name may override, implement, overload, hide or repeat each other.
    fn may_share(&self, other: &Declaration, declaration: &Declaration) -> bool;

    /// Whether a value from outside the repository may have the member that this use asks for.
    fn may_be_foreign(&self, usage: &Occurrence) -> bool;

    /// Whether a use that is wrongly changed, or wrongly left, could only be a compile error.
    fn is_checked_by_a_build(&self, declaration: &Declaration) -> bool;

    /// Whether something may find the declaration by this spelling.
    fn is_named_by(&self, spelling: &Spelling, declaration: &Declaration) -> bool;

    /// The checked exceptions that the code at `span` may throw, as they are written. `None` if that is not known.
    fn thrown_by(&self, _: &ItemRef, _: Span) -> Option<Vec<String>> {
        None
    }

    /// What reads the comment or docstring at `span`, if a tool or the program does and
    /// [`is_instruction`](crate::prover::project::instructions::is_instruction) may not know it.
    fn reader_of(&self, item: &ItemRef, span: Span) -> Option<String>;
}
