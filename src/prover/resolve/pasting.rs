//! For a language that pastes headers in, so that a header is compiled anew with each source file.

use std::rc::Rc;

use crate::prover::model::{Fact, File, ItemRef, Name};

/// A name that an item of a header may take from what comes before the header.
pub struct Loan {
    pub borrower: ItemRef,
    pub name: Name,
    /// Without a lender the header can only fail to compile.
    pub is_checked_by_a_build: bool,
}

/// A header from outside the repository.
#[derive(Clone, PartialEq, Eq)]
pub struct Supplier {
    pub header: String,
    /// Under which it is included.
    pub conditions: Vec<Fact>,
}

/// A name that depends on a header from outside.
pub struct Shortage {
    pub name: String,
    pub header: String,
    pub is_checked_by_a_build: bool,
}

/// `source` is the file that is given to the compiler.
pub trait Pasting {
    /// Whether the file is compiled by itself, and not only as a part of others.
    fn is_root(&self, file: &File) -> bool;

    /// `source`, and the headers of the repository that it includes.
    fn files(&self, source: &Rc<File>) -> Vec<Rc<File>>;

    /// Those that are read before the item. `None` if it is not compiled with `source`.
    fn suppliers(&self, source: &Rc<File>, item: &ItemRef) -> Option<Rc<[Supplier]>>;

    /// What the item may have taken from the first suppliers, and may not get from the second.
    fn shortage(&self, source: &Rc<File>, item: &ItemRef, views: [&[Supplier]; 2]) -> Option<Shortage>;

    /// Whether some source file is known to compile the item without that header from outside.
    fn does_without(&self, item: &ItemRef, header: &str) -> bool;

    /// What the item tests for, and may find with only one of the two.
    fn flipped_test(&self, item: &ItemRef, views: [&[Supplier]; 2]) -> Option<Shortage>;

    /// Two headers from outside that the views have in different orders, where that may matter to the item.
    fn crossing(&self, item: &ItemRef, views: [&[Supplier]; 2]) -> Option<[String; 2]>;

    /// Whether `source` must see this definition, to which no name of it is known to lead.
    fn may_need(&self, source: &Rc<File>, definition: &ItemRef) -> bool;

    /// Whether `source` uses this definition of another source, and some build lists it without that one.
    fn may_be_linked_without(&self, source: &Rc<File>, definition: &ItemRef) -> bool;

    /// Whether `source` uses a definition of the source `other`, so that no program has it alone.
    fn links(&self, source: &Rc<File>, other: &Rc<File>) -> bool;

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
