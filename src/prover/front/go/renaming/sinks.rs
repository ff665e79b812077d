//! What can read the names in the type of a Go value.

use rustc_hash::FxHashMap;

use crate::prover::front::trees::Bookmark;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sink {
    /// `%T`.
    TypeVerb,
    /// `%+v`.
    FieldVerb,
    /// `%#v`.
    SyntaxVerb,
    /// Another verb, which prints the type of a value that it does not fit. With none, nothing fits.
    Misfit(Option<u8>),
    /// The text of an error or of a recovered panic, which names the type of the value itself.
    Failure,
    /// With the key of the tags that it obeys.
    Encoder(&'static str),
    /// It may do anything with what is exported.
    Library,
    /// A package of the standard library that is known to, and to go by the name of any type.
    Binder,
    Reflection,
    /// The value is kept as an `any`, and may get to a sink that takes one.
    Kept,
    /// The same, as an interface of the standard library.
    Wrapped,
}

pub struct Leak {
    pub value: Bookmark,
    pub sink: Sink,
    /// The call or statement that the value ends in.
    pub end: Bookmark,
}

/// The types that one sort of sink has come to, each with where it did.
#[derive(Default)]
pub struct Reached {
    pub types: FxHashMap<Bookmark, Bookmark>,
    /// The sinks that take a value of a type that nothing declares, and whether that may be any at all.
    pub open: Vec<(Bookmark, bool)>,
}
