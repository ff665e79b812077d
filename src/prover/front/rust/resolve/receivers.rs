//! The type of what a member is asked of, as far as declarations spell it out. Nothing is inferred.

use std::rc::Rc;

use itertools::Itertools;

use super::code::{Code, MOST_STEPS, before};
use super::found::{Certainty, Receiver, distinct};
use super::program::Program;
use super::uses::{Subject, Use, is_camel_case};
use crate::prover::front::rust::methods;
use crate::prover::model::{Binding, ItemRef, Kind, Origin, Resolution, SymbolId, TokenKind};

/// Of variables, calls, aliases and supertraits that are followed for one answer.
const MOST_HOPS: usize = 24;

#[derive(Default)]
pub struct Typed {
    pub receiver: Receiver,
    /// It is in a `Box`, an `Rc` or an `Arc`.
    pub is_boxed: bool,
    /// Where its name is, for the sake of its arguments.
    written: Option<(Rc<Code>, usize)>,
}

impl From<Receiver> for Typed {
    fn from(receiver: Receiver) -> Self {
        Self { receiver, ..Self::default() }
    }
}

fn standard(name: &str) -> Typed {
    Receiver::Outside(format!("std::{name}")).into()
}

/// The place after any `&`, `mut` and lifetime.
fn unborrowed(code: &Code, at: usize) -> usize {
    let is_borrow = |at: &usize| matches!(code.text(*at), "&" | "mut") || code.text(*at).starts_with('\'');
    code.onwards(at).find(|at| !is_borrow(at)).unwrap_or(at)
}

fn is_alias(code: &Code) -> bool {
    code.onwards(0).any(|at| code.text(at) == "type")
}

fn aliased(code: &Code) -> Option<usize> {
    let name = code.onwards(0).find(|at| code.text(*at) == "type")? + 1;
    Some(code.after_generics(name + 1)).filter(|sign| code.text(*sign) == "=").map(|sign| sign + 1)
}

impl Program<'_> {
    pub fn code(&self, item: &ItemRef) -> Rc<Code> {
        self.known.code.get_lately(item.clone(), || Code::of(item))
    }

    /// What the reference at `at` means, if that is sure.
    pub fn meant_at(&self, code: &Code, at: usize) -> Option<Binding> {
        let (used, homes) = (code.reference(at)?, self.homes(&code.item));
        let found = homes.iter().flat_map(|site| self.reference_at(&code.item, *site, used)).collect_vec();
        found.iter().all(|it| it.certainty == Certainty::Declared).then_some(())?;
        distinct(found).into_iter().exactly_one().ok()
    }

    pub fn receiver_of(&self, used: &Use) -> Typed {
        match used.subject {
            Subject::Value(end) => {
                self.value_type(&used.code, end, 0).map(|(typed, _)| typed).unwrap_or_default()
            }
            // `Box::name` is no member of what is boxed.
            Subject::Type(at) => {
                Some(self.named_type(&used.code, at, 0)).filter(|it| !it.is_boxed).unwrap_or_default()
            }
            Subject::Unwritten => Typed::default(),
        }
    }

    /// What `Self` is in the item, outside any block of its own.
    pub fn own_type(&self, code: &Rc<Code>, hops: usize) -> Typed {
        match code.head() {
            Some(head) => self.named_type(code, head.of_type, hops + 1),
            None if code.item.kind == Kind::Trait => {
                Receiver::Bounded(self.with_supertraits(Resolution::Definition(code.item.clone()), hops))
                    .into()
            }
            None => Typed::default(),
        }
    }

    pub fn self_at(&self, code: &Rc<Code>, at: usize, hops: usize) -> Typed {
        // A member of an inherent `impl` starts with that block's head.
        let start = code.place_of(code.item.span.start);
        let is_a_block = |brace: &usize| {
            code.backwards(*brace)
                .any(|at| at >= start && (code.starts_an_impl(at) || code.text(at) == "trait"))
        };
        let mut braces = std::iter::successors(code.holder(at), |inner| code.holder(*inner));
        let is_nested = braces
            .find(is_a_block)
            .is_some_and(|brace| code.holder(brace).is_some() || code.item.kind == Kind::Method);
        if is_nested { Typed::default() } else { self.own_type(code, hops) }
    }

    fn with_supertraits(&self, first: Resolution, hops: usize) -> Vec<Resolution> {
        let mut all = vec![first.clone()];
        if let Resolution::Definition(item) = first
            && hops < MOST_HOPS
        {
            let code = self.code(&item);
            let name = code.onwards(0).find(|at| code.text(*at) == "trait");
            let colon = name.map(|at| code.after_generics(at + 2)).filter(|at| code.text(*at) == ":");
            // Each level counts for several, since it can branch.
            all.extend(colon.into_iter().flat_map(|colon| self.bounds(&code, colon + 1, hops + 6)));
        }
        all
    }

    /// The traits of the list that starts at `at`.
    fn bounds(&self, code: &Code, at: usize, hops: usize) -> Vec<Resolution> {
        let next = |at: &usize| {
            Some(code.after_generics(at + 1)).filter(|at| code.text(*at) == "+").map(|at| at + 1)
        };
        let named = std::iter::successors(Some(at), next).take(8).filter_map(|at| self.meant_at(code, at));
        named.flat_map(|it| self.with_supertraits(it.target, hops)).collect()
    }

    /// The type that starts at `at`. Of `Type::member`, that is the type.
    pub fn named_type(&self, code: &Rc<Code>, at: usize, hops: usize) -> Typed {
        let at = unborrowed(code, at);
        match (code.text(at), code.kind(at)) {
            _ if hops > MOST_HOPS => Typed::default(),
            ("Self", _) if code.text(at + 1) != "::" || !is_camel_case(code.text(at + 2)) => {
                self.self_at(code, at, hops)
            }
            ("[", _) => standard("slice"),
            ("(", _) => Typed { written: Some((Rc::clone(code), at)), ..Typed::default() },
            ("dyn", _) => Receiver::Bounded(self.bounds(code, at + 1, hops)).into(),
            ("impl", _)
                if code.text(code.holder(at).unwrap_or(at)) == "("
                    && code.backwards(at).all(|at| code.text(at) != "->") =>
            {
                Receiver::Bounded(self.bounds(code, at + 1, hops)).into()
            }
            (_, TokenKind::Local(id)) if code.text(at + 1) != ":" => {
                let is_bounded =
                    |at: &usize| code.kind(*at) == TokenKind::Local(id) && code.text(at + 1) == ":";
                let lists = code.places().take(MOST_STEPS).filter(is_bounded);
                Receiver::Bounded(lists.flat_map(|at| self.bounds(code, at + 2, hops)).collect()).into()
            }
            _ => self.resolved_type(code, at, hops).unwrap_or_default(),
        }
    }

    fn resolved_type(&self, code: &Rc<Code>, at: usize, hops: usize) -> Option<Typed> {
        let Binding { target, rest, .. } = self.meant_at(code, at)?;
        let written = Some((Rc::clone(code), at));
        let path = match target {
            Resolution::Definition(item) if item.kind == Kind::Type => {
                let own = self.code(&item);
                let typed = if is_alias(&own) {
                    self.declared_type(&own, aliased(&own)?, hops)
                } else {
                    Receiver::Own(item).into()
                };
                return Some(Typed { written, ..typed });
            }
            Resolution::Definition(item) if item.kind == Kind::Trait && !rest.is_empty() => {
                return Some(Receiver::Bounded(vec![Resolution::Definition(item)]).into());
            }
            Resolution::Builtin(name) => format!("std::{name}"),
            Resolution::Dependency(path) => match path.rsplit_once("::") {
                Some((owner, member)) if !member.starts_with(char::is_uppercase) => owner.to_owned(),
                _ => path,
            },
            _ => return None,
        };
        let name = path.rsplit("::").next().filter(|_| methods::is_standard(&path)).unwrap_or_default();
        let has_types =
            code.text(at + 1) == "<" && !(code.text(at + 2).starts_with('\'') && code.text(at + 3) == ">");
        if has_types && methods::is_a_pointer(name) {
            return Some(Typed { is_boxed: true, ..self.named_type(code, at + 2, hops + 1) });
        }
        let is_closed = !has_types || methods::is_a_container(name);
        Some(Typed { written, ..if is_closed { Receiver::Outside(path) } else { Receiver::Unknown }.into() })
    }

    /// The type of the chain of calls and fields that ends at `end`, and where the chain starts.
    fn value_type(&self, code: &Rc<Code>, end: usize, hops: usize) -> Option<(Typed, usize)> {
        (hops <= MOST_HOPS).then_some(())?;
        let is_after_a_dot = |at: usize| code.text(before(at)) == ".";
        let of_receiver = |member: usize| self.value_type(code, before(before(member)), hops + 1);
        match (code.text(end), code.kind(end)) {
            ("self", _) => Some((self.self_at(code, end, hops), end)),
            (_, TokenKind::Local(id)) if code.ends_a_node(end) => {
                Some((self.variable_type(code, id, hops)?, end))
            }
            (text, TokenKind::Text) if text.starts_with('"') => Some((standard("str"), end)),
            (word, TokenKind::Member) if is_after_a_dot(end) => {
                let (owner, start) = of_receiver(end)?;
                Some((self.field_type(&owner, word, hops)?, start))
            }
            ("?", _) => {
                let (outer, start) = self.value_type(code, before(end), hops + 1)?;
                Some((self.unwrapped(&outer, hops)?, start))
            }
            (")", _) => {
                let callee = before(code.partner(end)?);
                if code.text(callee) == "!" {
                    let is_format =
                        self.meant_at(code, before(callee))?.target == Resolution::Builtin("format!".into());
                    return is_format.then(|| (standard("String"), before(callee)));
                } else if is_after_a_dot(callee) {
                    let (owner, start) = of_receiver(callee)?;
                    let inner = matches!(code.text(callee), "unwrap" | "expect")
                        .then(|| self.unwrapped(&owner, hops));
                    return Some((
                        inner.flatten().or_else(|| self.method_result(&owner, code.text(callee), hops))?,
                        start,
                    ));
                }
                Some((self.call_result(code, callee, hops)?, callee))
            }
            _ => None,
        }
    }

    fn variable_type(&self, code: &Rc<Code>, id: SymbolId, hops: usize) -> Option<Typed> {
        let Origin::Local(offset) = code.item.file.symbols[id].origin else { return None };
        let name = Some(code.place_of(offset)).filter(|at| code.kind(*at) == TokenKind::Local(id))?;
        if code.text(name + 1) == ":" {
            return Some(self.named_type(code, name + 2, hops + 1));
        }
        match code.holder(name).filter(|open| code.text(*open) == "(") {
            Some(open) if code.text(before(open)) == "let" => {
                let close = code.partner(open)?;
                let is_plain = |at: usize| {
                    matches!(code.text(at), "," | "_" | "mut") || matches!(code.kind(at), TokenKind::Local(_))
                };
                (open + 1..close).all(is_plain).then_some(())?;
                let place = (open..name).filter(|at| code.text(*at) == ",").count();
                self.element(&self.bound_type(code, close, hops)?, place, hops)
            }
            _ => {
                let keyword = code.backwards(name).find(|at| code.text(*at) != "mut")?;
                (code.text(keyword) == "let").then(|| self.bound_type(code, name, hops))?
            }
        }
    }

    /// The type at some place of a tuple's.
    fn element(&self, tuple: &Typed, place: usize, hops: usize) -> Option<Typed> {
        let (code, open) = tuple.written.as_ref().filter(|(code, open)| code.text(*open) == "(")?;
        let (close, mut starts, mut at) = (code.partner(*open)?, vec![open + 1], open + 1);
        while at < close {
            starts.extend((code.text(at) == ",").then_some(at + 1));
            at = code
                .partner(at)
                .filter(|end| *end > at)
                .map_or(code.after_generics(at), |end| end + 1)
                .max(at + 1);
        }
        (starts.len() > 1).then_some(())?;
        Some(self.declared_type(code, *starts.get(place)?, hops))
    }

    /// Of the value that is given to the pattern which ends at `pattern`.
    fn bound_type(&self, code: &Rc<Code>, pattern: usize, hops: usize) -> Option<Typed> {
        (code.text(pattern + 1) == "=").then_some(())?;
        let first = unborrowed(code, pattern + 2);
        let end = before(code.onwards(first).find(|at| code.text(*at) == ";")?);
        if code.text(end) == "}" && code.partner(end) == Some(first + 1) {
            return Some(self.named_type(code, first, hops + 1));
        }
        self.value_type(code, end, hops + 1).filter(|(_, start)| *start == first).map(|(typed, _)| typed)
    }

    /// A type in the declaration of what is used. Its type parameters stand for what is not followed.
    fn declared_type(&self, code: &Rc<Code>, at: usize, hops: usize) -> Typed {
        let typed = self.named_type(code, at, hops + 1);
        let is_dyn = || code.onwards(at).take(6).any(|at| code.text(at) == "dyn");
        if matches!(typed.receiver, Receiver::Bounded(_)) && !is_dyn() { Typed::default() } else { typed }
    }

    fn field_type(&self, owner: &Typed, word: &str, hops: usize) -> Option<Typed> {
        let Receiver::Own(item) = &owner.receiver else { return None };
        let code = self.code(item);
        let is_it = |at: &usize| {
            code.kind(*at) == TokenKind::Member && code.text(*at) == word && code.text(at + 1) == ":"
        };
        Some(self.declared_type(&code, code.places().filter(is_it).exactly_one().ok()? + 2, hops))
    }

    /// The one inherent function of this name beside a type.
    pub fn inherent(&self, of_type: &ItemRef, word: &str) -> Option<ItemRef> {
        let named = of_type.file.items_named(word).map(|id| of_type.file.item(id));
        let is_its = |it: &ItemRef| it.binds.iter().any(|name| name.owner.as_deref() == Some(of_type.word()));
        named.filter(|it| is_its(it) && it.module == of_type.module).exactly_one().ok()
    }

    fn method_result(&self, owner: &Typed, word: &str, hops: usize) -> Option<Typed> {
        let Receiver::Own(item) = &owner.receiver else { return None };
        self.result_of(&self.inherent(item, word)?, hops)
    }

    fn call_result(&self, code: &Rc<Code>, callee: usize, hops: usize) -> Option<Typed> {
        let (meant, word) = (self.meant_at(code, callee)?, code.reference(callee)?.last());
        if let Some(function) = meant.item().filter(|item| item.kind == Kind::Function) {
            return self.result_of(function, hops);
        }
        let owner = self.named_type(code, callee, hops + 1);
        match &owner.receiver {
            Receiver::Outside(path) => {
                let name = path.rsplit("::").next().filter(|_| methods::is_standard(path))?;
                (word == "new" && (name == "String" || methods::is_a_container(name))).then(|| standard(name))
            }
            _ => self.method_result(&owner, word, hops),
        }
    }

    fn result_of(&self, function: &ItemRef, hops: usize) -> Option<Typed> {
        let code = self.code(function);
        let keyword = code.onwards(code.place_of(function.span.start)).find(|at| code.text(*at) == "fn")?;
        let arrow = code.partner(code.after_generics(keyword + 2))? + 1;
        let is_plain = code.text(arrow) == "->" && code.backwards(keyword).all(|at| code.text(at) != "async");
        is_plain.then(|| self.declared_type(&code, arrow + 1, hops))
    }

    /// What `?` gives.
    fn unwrapped(&self, outer: &Typed, hops: usize) -> Option<Typed> {
        let (code, name) = outer.written.as_ref().filter(|(code, name)| code.text(name + 1) == "<")?;
        self.wraps_its_first(code, *name, hops).then(|| self.declared_type(code, name + 2, hops))
    }

    fn wraps_its_first(&self, code: &Code, name: usize, hops: usize) -> bool {
        match self.meant_at(code, name).map(|it| it.target) {
            Some(Resolution::Builtin(path) | Resolution::Dependency(path)) => {
                matches!(path.rsplit("::").next(), Some("Result" | "Option"))
            }
            Some(Resolution::Definition(alias)) if hops < MOST_HOPS => {
                let own = self.code(&alias);
                let first = own.onwards(0).find(|at| own.text(*at) == "<").map(|at| own.kind(at + 1));
                aliased(&own).is_some_and(|it| {
                    first == Some(own.kind(it + 2)) && self.wraps_its_first(&own, it, hops + 1)
                })
            }
            _ => false,
        }
    }
}
