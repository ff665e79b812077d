//! For a language that pastes headers in, so that a header is compiled anew with each source file.

use std::rc::Rc;

use crate::prover::model::{File, ItemRef, Name};

/// A name that an item of a header may take from what comes before the header.
pub struct Loan {
    pub borrower: ItemRef,
    pub name: Name,
    /// Without a lender the header can only fail to compile.
    pub is_checked_by_a_build: bool,
}

/// `source` is the file that is given to the compiler.
pub trait Pasting {
    /// It errs toward too many.
    fn loans(&self, source: &Rc<File>) -> Vec<Loan>;

    /// What binds `name` before `borrower`, in order. `None` if the borrower is not compiled with `source`.
    fn lenders(&self, source: &Rc<File>, borrower: &ItemRef, name: &Name) -> Option<Vec<ItemRef>>;

    /// Whether the item is in `source` or in a header of it.
    fn compiles(&self, source: &Rc<File>, item: &ItemRef) -> bool;

    /// The item, and whatever is compiled with `source` that it uses, directly or not.
    fn reach(&self, source: &Rc<File>, item: &ItemRef) -> Vec<ItemRef>;

    /// Whether each source file that has the item gets a value of its own from it.
    fn differs_by_source(&self, source: &Rc<File>, item: &ItemRef) -> bool;

    /// The compiler's flags for `source` that can change what these items mean.
    fn flags(&self, source: &Rc<File>, items: &[ItemRef]) -> Vec<String>;
}
