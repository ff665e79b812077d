//! How a use asks for a member, and of which type.

use super::context::{Names, Place};
use super::declarations::{Owner, kind_after_a_keyword};
use crate::prover::front::rust::resolve::found::Receiver;
use crate::prover::front::rust::resolve::uses::{Manner, Subject, Use};
use crate::prover::model::{ItemRef, Kind, TokenKind};
use crate::prover::resolve::{Occurrence, Standing};

/// Of aliases that are followed by their names.
const MOST_ALIASES: usize = 4;

/// How a use asks for a member.
pub enum Request {
    /// For the field of a variant, with that variant's name.
    Of(Manner, Receiver, Option<String>),
    /// A macro declares it, in an `impl` of this.
    Declared(Owner),
    /// A macro may make anything of it.
    Any,
    None,
}

impl Names<'_, '_> {
    fn type_at(&self, name: &Place) -> Receiver {
        let typed = self.program.named_type(&name.code, name.at, 0);
        if typed.is_boxed { Receiver::Unknown } else { typed.receiver }
    }

    /// What is before the `::` that `name` follows.
    pub fn qualifier(&self, name: &Place) -> Receiver {
        let end = name.step(if name.previous() == ":" { -3 } else { -2 });
        if end.text() != ">" {
            let is_whole = !matches!(end.previous(), ":" | "::" | "$") && end.kind() != TokenKind::Member;
            return match end.text() {
                // The member after it must not be taken for a type.
                "Self" if is_whole => self.program.self_at(&end.code, end.at, 0).receiver,
                _ if is_whole && !self.is_an_inner_type(&end) => self.type_at(&end),
                _ => Receiver::Unknown,
            };
        }
        let opens_it = |at: &usize| name.code.text(*at) == "<" && name.code.after_generics(*at) == end.at + 1;
        let Some(open) = name.code.backwards(end.at).find(opens_it).map(|at| name.to(at)) else {
            return Receiver::Unknown;
        };
        let of_trait = (open.at..end.at).find(|at| name.code.text(*at) == "as").map(|at| at + 1);
        match (open.previous(), of_trait) {
            ("::", _) if matches!(open.step(-2).kind(), TokenKind::Reference(_)) => {
                self.type_at(&open.step(-2))
            }
            ("::", _) => Receiver::Unknown,
            (_, Some(at)) => Receiver::Bounded(
                self.program.meant_at(&name.code, at).map(|it| it.target).into_iter().collect(),
            ),
            (_, None) => Receiver::Unknown,
        }
    }

    fn is_an_inner_type(&self, name: &Place) -> bool {
        matches!(name.kind(), TokenKind::Local(id) if name.code.item.file.symbols[id].kind != Kind::TypeParameter)
    }

    fn key(&self, name: &Place) -> Request {
        let Some(literal) = name.literal() else {
            return if name.is_among_tokens() {
                Request::Of(Manner::Key, Receiver::Unknown, None)
            } else {
                Request::Any
            };
        };
        let meant = self.program.meant_at(&literal.code, literal.at);
        let (receiver, variant) = match literal.kind() {
            TokenKind::Member => (self.qualifier(&literal), Some(literal.text().to_owned())),
            _ if self.is_an_inner_type(&literal) => (Receiver::Unknown, None),
            _ => (self.type_at(&literal), meant.and_then(|it| it.rest.last().cloned())),
        };
        Request::Of(Manner::Key, receiver, variant)
    }

    pub fn request(&self, usage: &Occurrence, name: &Place) -> Request {
        let (item, word) = (&name.code.item, usage.word());
        for (used, place) in usage.uses().filter(|_| !usage.is_member) {
            let (meaning, following) = (self.program.meaning(item, used), used.path.len() - place);
            let is_a_member = meaning.iter().any(|it| it.rest.len() >= following)
                && (place > 0 || meaning.iter().any(|it| it.item().is_some()));
            let is_direct = meaning.iter().all(|it| it.rest.len() == following);
            let receiver = match (name.kind(), meaning.as_slice()) {
                _ if !is_a_member => continue,
                (TokenKind::Reference(_), _) if is_direct => self.type_at(name),
                (_, [only])
                    if is_direct
                        && let Some(of_type) =
                            only.item().filter(|it| it.kind == Kind::Type && !it.has_token("type")) =>
                {
                    Receiver::Own(of_type.clone())
                }
                _ => Receiver::Unknown,
            };
            return Request::Of(Manner::Path, receiver, None);
        }
        match (name.kind(), name.previous()) {
            (TokenKind::Member, ".") if name.next() == "$" => Request::Any,
            (TokenKind::Member, ".") => {
                let manner = if matches!(name.next(), "(" | "::") { Manner::Call } else { Manner::Field };
                let subject = Subject::Value(name.step(-2).at);
                let used = Use { word: word.into_owned(), manner, subject, code: name.code.clone() };
                let is_a_variable = name.step(-3).text() == "$";
                Request::Of(
                    manner,
                    if is_a_variable { Receiver::Unknown } else { self.program.receiver_of(&used).receiver },
                    None,
                )
            }
            (TokenKind::Member, "::" | ":") => Request::Of(Manner::Path, self.qualifier(name), None),
            // `Trait<Name = Type>`
            (TokenKind::Member, "<" | ",") if name.next() == "=" => {
                let of_trait =
                    self.program.meant_at(&name.code, name.step(-2).at).filter(|_| name.previous() == "<");
                Request::Of(
                    Manner::Path,
                    Receiver::Bounded(of_trait.map(|it| it.target).into_iter().collect()),
                    None,
                )
            }
            _ if kind_after_a_keyword(name).is_some() => Request::Declared(self.owner(name)),
            _ if name.is_among_tokens() && self.may_be_remade(name, &word) => Request::Any,
            (TokenKind::Member, _) => self.key(name),
            _ if name.may_be_a_short_field() => self.key(name),
            _ => Request::None,
        }
    }

    /// Whether a type that is written `word` may be `owner`, by the aliases of that name anywhere in the tree.
    fn may_stand_for(&self, word: &str, owner: &ItemRef, hops: usize) -> bool {
        let is_an_alias = |at: &Occurrence| match self.place(at) {
            Some(name) if name.previous() == "type" => {
                let target = name.to(name.code.after_generics(name.at + 1) + 1);
                target.previous() == "="
                    && (target.code.reference(target.at).is_none()
                        || self.may_stand_for(target.word(), owner, hops + 1))
            }
            _ => at.standing == Standing::Import && at.file.text(0..at.span.start).ends_with(b" as "),
        };
        word == owner.word() || hops > MOST_ALIASES || self.occurrences(word).iter().any(is_an_alias)
    }

    /// Whether the rules of a macro may be given the type.
    pub fn may_be_given(&self, rules: &ItemRef, owner: &ItemRef) -> bool {
        let is_aliased = |at: &Occurrence| match at.item() {
            Some(item) => item.kind == Kind::Type && item.has_token("type"),
            None => at.file.text_from(at.span.end).starts_with(b" as "),
        };
        rules.kind != Kind::Macro
            || self.callers_of(rules).iter().any(|item| item.mentions(owner.word()) || item == owner)
            || self
                .occurrences(owner.word())
                .iter()
                .any(|at| is_aliased(at) || at.item().is_some_and(|item| item.kind == Kind::Macro))
    }

    /// Whether the type that a path or a literal names, which does not resolve, is surely not `owner`.
    pub fn is_another_name(&self, member: &Place, owner: &ItemRef) -> bool {
        let end = member.step(if member.previous() == ":" { -3 } else { -2 });
        let written = match (member.code.reference(member.at), member.previous()) {
            (Some(used), _) if used.path.len() > 1 => used.path.iter().nth_back(1).cloned(),
            (_, "::") if end.text() == "Self" || end.previous() == "$" => {
                return !self.may_be_given(&member.code.item, owner);
            }
            (_, ":") => Some(end.word().to_owned()).filter(|_| self.is_an_inner_type(&end)),
            _ => member.literal().filter(|it| self.is_an_inner_type(it)).map(|it| it.word().to_owned()),
        };
        // A macro may make an alias of any name, if it or its call names the type.
        let is_made = || {
            let all = self.occurrences(owner.word());
            all.iter().filter_map(Occurrence::item).any(|it| matches!(it.kind, Kind::Macro | Kind::MacroCall))
        };
        written.is_some_and(|word| {
            word.starts_with(char::is_uppercase)
                && word != "Self"
                && !self.may_stand_for(&word, owner, 0)
                && !is_made()
        })
    }
}
