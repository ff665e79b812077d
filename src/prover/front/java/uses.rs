//! The members that a Java item asks of values, by their names alone.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use itertools::Itertools;

use super::classes::{arity, is_inner};
use crate::prover::model::{Binding, ItemRef, Meaning, Mention, Namespace, Reference, TokenKind};
use crate::prover::words::words;

/// How a member is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Read,
    /// With this many arguments, if that is known.
    Call(Option<usize>),
    /// As in `outer.new Inner()`.
    Inner,
}

impl Use {
    pub fn fits(self, member: &ItemRef) -> bool {
        match self {
            Self::Read => true,
            Self::Call(count) => count.is_none_or(|count| {
                count == arity(member)
                    || member.signature.parameters().last().is_some_and(|last| last.ends_with("..."))
            }),
            Self::Inner => is_inner(member),
        }
    }

    pub fn namespace(self) -> Namespace {
        match self {
            Self::Read => Namespace::Value,
            Self::Call(_) => Namespace::Method,
            Self::Inner => Namespace::Type,
        }
    }
}

/// The members that an item uses and that no reference of it resolves.
#[derive(Default)]
pub struct Uses {
    pub all: BTreeSet<(String, Use)>,
    pub of_values: BTreeSet<String>,
    /// Those after `this` or `super`.
    pub of_its_own: BTreeSet<String>,
}

impl Uses {
    pub fn of(item: &ItemRef, meanings: &[Meaning]) -> Self {
        let mut uses = Self::default();
        let tokens = item
            .tokens
            .iter()
            .filter(|token| token.start < token.end && !matches!(token.kind, TokenKind::Prose(_)));
        let texts = [(TokenKind::Close, &b""[..])]
            .into_iter()
            .chain(tokens.map(|token| (token.kind, item.file.text(token.span()))));
        for ((_, before), (_, receiver), (_, previous), (kind, word), (_, next)) in texts.tuple_windows() {
            if kind == TokenKind::Member {
                let word = word.to_str_lossy().into_owned();
                let is_own = matches!(receiver, b"this" | b"super") && before != b".";
                (if is_own { &mut uses.of_its_own } else { &mut uses.of_values }).insert(word.clone());
                uses.all.extend((previous == b"new").then(|| (word.clone(), Use::Inner)));
                uses.all.extend((next != b"(" && previous == b".").then_some((word, Use::Read)));
            }
        }
        // `Class::method` is called on values of that class, and `Class::new` makes one.
        for (before, after) in item.bytes().split_str("::").tuple_windows() {
            let [class, member] =
                [words(before).last(), words(after).next()].map(|it| it.unwrap_or_default().to_str_lossy());
            if class.starts_with(char::is_uppercase) {
                let word = if member == "new" { class } else { member }.into_owned();
                uses.of_values.insert(word.clone());
                uses.all.insert((word, Use::Call(None)));
            }
        }
        for (reference, meaning) in item.references.iter().zip(meanings) {
            if let Mention::Called(count) = reference.mention {
                uses.all.insert((reference.first().to_owned(), Use::Call(count)));
                uses.all.extend(item.is_unparsed.then(|| (reference.first().to_owned(), Use::Read)));
                uses.of_values.extend(item.is_unparsed.then(|| reference.first().to_owned()));
            }
            for rest in meaning.iter().filter(|binding| binding.item().is_some()).map(|binding| &binding.rest)
            {
                let fields = rest.iter().rev().skip(usize::from(reference.namespace == Namespace::Method));
                uses.all.extend(fields.map(|word| (word.clone(), Use::Read)));
                uses.of_values.extend(rest.iter().cloned());
            }
        }
        uses
    }
}

/// The overloads that take as many arguments as the call gives, if there are any.
pub fn applicable(user: &ItemRef, call: &Reference, mut overloads: Meaning) -> Meaning {
    if overloads.len() < 2 || user.is_unparsed {
        return overloads;
    }
    // The calls of a chain start at one place, and the one that has a reference is mentioned last.
    let mut mentions = user.references.iter().rev().filter(|other| other.offset == call.offset);
    let count = mentions.find_map(|other| match other.mention {
        Mention::Called(count) => Some(count.filter(|_| other.first() == call.last())),
        _ => None,
    });
    let fits = |overload: &Binding| {
        overload
            .item()
            .is_none_or(|method| !overload.rest.is_empty() || Use::Call(count.flatten()).fits(method))
    };
    if overloads.iter().any(fits) {
        overloads.retain(fits);
    }
    overloads
}
