//! The fields, methods and associated items that code uses. Only types could resolve them.

use std::rc::Rc;

use bstr::ByteSlice;

use super::code::{Code, before};
use super::found::Receiver;
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::model::{ItemRef, Kind, Namespace, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// `value.name`
    Field,
    /// A field in a literal or a pattern of its struct, where nothing is dereferenced.
    Key,
    /// `value.name()`, or what `write!` expands to.
    Call,
    /// `Type::name`
    Path,
}

/// Where the text says what a member is asked of.
#[derive(Clone, Copy)]
pub enum Subject {
    /// The expression that ends there.
    Value(usize),
    /// The type that is named there, perhaps with the member.
    Type(usize),
    Unwritten,
}

pub struct Use {
    pub word: String,
    pub manner: Manner,
    pub subject: Subject,
    pub code: Rc<Code>,
}

impl Use {
    pub fn is_of_a_field(&self) -> bool {
        matches!(self.manner, Manner::Field | Manner::Key)
    }
}

pub fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// As variants and types are, and constants are not.
pub fn is_camel_case(word: &str) -> bool {
    is_capitalised(word) && word.contains(char::is_lowercase)
}

/// The type before the braces that directly hold `at`.
pub fn literal_around(code: &Code, at: usize) -> Option<usize> {
    let mut name = before(code.holder(at).filter(|brace| code.text(*brace) == "{")?);
    if code.text(name) == ">" {
        name = before(code.backwards(name).find(|at| code.text(*at) == "::" && code.text(at + 1) == "<")?);
    }
    (code.text(name) == "Self" || code.reference(name).is_some_and(|it| is_capitalised(it.last())))
        .then_some(name)
}

/// The member that the token at `at` names, if it names one.
fn named_at(code: &Code, at: usize) -> Option<(&str, Manner, Subject)> {
    let (word, previous, next) = (code.text(at), code.text(before(at)), code.text(at + 1));
    let second = before(before(at));
    let key = |name| (word, Manner::Key, Subject::Type(name));
    match (code.kind(at), code.reference(at).map(|used| (used.path.as_slice(), used.namespace))) {
        (TokenKind::Member, _) if previous == "." => Some((
            word,
            if matches!(next, "(" | "::") { Manner::Call } else { Manner::Field },
            Subject::Value(second),
        )),
        (TokenKind::Member, _) if previous == "::" || previous == ":" => {
            let subject =
                if code.text(second) == "Self" { Subject::Type(second) } else { Subject::Unwritten };
            (!is_camel_case(word)).then_some((word, Manner::Path, subject))
        }
        (TokenKind::Member, _) if code.item.kind != Kind::Type && next != "=" => {
            literal_around(code, at).map(key).or(Some((word, Manner::Field, Subject::Unwritten)))
        }
        (_, Some(([.., name], Namespace::Macro))) if matches!(name.as_str(), "write" | "writeln") => {
            let end = code.onwards(at + 3).find(|at| matches!(code.text(*at), "," | ")"));
            Some((
                "write_fmt",
                Manner::Call,
                end.map_or(Subject::Unwritten, |end| Subject::Value(before(end))),
            ))
        }
        (_, Some(([.., owner, name], _))) if is_capitalised(owner) || library::is_primitive(owner) => {
            (!is_camel_case(name)).then_some((name, Manner::Path, Subject::Type(at)))
        }
        // In the arguments of a macro, the short form of a field looks like any other name.
        (TokenKind::Local(_) | TokenKind::Reference(_), _)
            if !code.ends_a_node(at)
                && matches!(previous, "{" | "," | "ref" | "mut")
                && matches!(next, "," | "}") =>
        {
            literal_around(code, at).map(key)
        }
        _ => None,
    }
}

/// The type whose every field the token at `at` uses: a tuple's constructor, or the `..` before a base.
fn filled_at(code: &Code, at: usize) -> Option<usize> {
    let (text, next) = (code.text(at), code.text(at + 1));
    let is_a_value =
        |namespace| namespace == Namespace::Value || (namespace == Namespace::Any && next == "(");
    match code.reference(at) {
        Some(used) => (is_a_value(used.namespace) && is_capitalised(used.last())).then_some(at),
        None if text == "Self" => {
            (next == "(" || (next == ")" && code.text(before(at)) == "(")).then_some(at)
        }
        None if text == ".." && next != "}" && matches!(code.text(before(at)), "{" | ",") => {
            literal_around(code, at)
        }
        None => None,
    }
}

impl Program<'_> {
    /// Those of the item and of the macros that it calls. A macro's own count only where it is called.
    pub fn uses_of(&self, item: &ItemRef) -> Vec<Use> {
        let home = self.homes(item).first().copied().filter(|_| item.kind != Kind::Macro);
        let mut uses = Vec::new();
        for code in
            home.into_iter().flat_map(|site| self.with_its_macros(item, site)).map(|it| self.code(&it))
        {
            let mut add = |word: &str, manner, subject| {
                uses.push(Use { word: word.to_owned(), manner, subject, code: Rc::clone(&code) });
            };
            for at in code.places() {
                named_at(&code, at)
                    .into_iter()
                    .for_each(|(word, manner, subject)| add(word, manner, subject));
                let Some(name) = filled_at(&code, at) else { continue };
                match self.named_type(&code, name, 0).receiver {
                    Receiver::Own(built) => {
                        let fields =
                            built.visibilities.iter().filter(|own| own.name.namespace == Namespace::Member);
                        fields.for_each(|field| add(&field.name.word, Manner::Key, Subject::Type(name)));
                    }
                    Receiver::Unknown if code.text(at) == "Self" => {
                        let inside = code.onwards(at + 2).take_while(|at| code.text(*at) != ")");
                        let last = inside.filter(|at| code.text(*at) == ",").count();
                        (0..=last).for_each(|field| add(&field.to_string(), Manner::Key, Subject::Unwritten));
                    }
                    _ => {}
                }
            }
            // A macro may ask a value for any member that its caller spells.
            let takes_a_member = (code.item.kind == Kind::Macro && code.item.bytes().contains_str(".$"))
                || code.item.mentions("offset_of");
            if code.item.kind == Kind::Macro && code.item.bytes().contains_str("::$") {
                let given =
                    item.references.iter().filter(|used| used.may_be_local && !is_camel_case(used.last()));
                given.for_each(|used| add(used.last(), Manner::Path, Subject::Unwritten));
            }
            let handed = item.references.iter().filter(|_| takes_a_member);
            let unparsed = code.item.references.iter().filter(|_| code.item.is_unparsed);
            for word in unparsed.chain(handed).map(|used| used.last()) {
                [Manner::Field, Manner::Call]
                    .into_iter()
                    .for_each(|manner| add(word, manner, Subject::Unwritten));
            }
        }
        uses
    }
}
