//! The types whose paths `type_name` may make data of.

use std::rc::Rc;

use bstr::ByteSlice;

use super::code::{Code, before};
use super::found::Receiver;
use super::known::Named;
use super::modules::SiteId;
use super::program::Program;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Binding, Import, ItemRef, Kind, Meaning, Resolution, TokenKind};
use crate::prover::words::{has_word, is_among, word_spans};

const ASKERS: [&str; 2] = ["type_name", "type_name_of_val"];
/// Its text is a hash of the type's path.
const TYPE_ID: &str = "TypeId";
const MARKER: &str = "PhantomData";
/// Macros whose text only goes into a panic, an error or a log.
const COMPLAINTS: &str =
    "anyhow bail debug error event eyre info panic todo trace unimplemented unreachable warn";
/// Beyond this many generic definitions that pass a type on, any type may be named.
const MOST_RELAYS: usize = 32;

/// Whether the text at `at` is for whoever debugs the program.
fn is_no_data(code: &Code, at: usize) -> bool {
    let mut calls = std::iter::successors(code.holder(at), |inner| code.holder(*inner));
    let is_a_complaint = |open: usize| {
        let name = code.reference(before(before(open))).filter(|_| code.text(before(open)) == "!");
        name.is_some_and(|used| is_among(COMPLAINTS, used.last()))
    };
    let earlier = code.item.file.text(code.item.span.start..code.span(at).start);
    calls.any(is_a_complaint)
        || earlier.lines().rev().nth(1).is_some_and(|line| line.trim() == b"#[cfg(debug_assertions)]")
}

/// Whether the name at `at` is the right side of `==` or `!=`, and the left is the name of a type too.
fn is_compared_with_another(code: &Code, at: usize) -> bool {
    let (item, span) = (&code.item, code.span(at));
    says!(item.file.text(item.span.start..span.start), r"(?-u)\btype_name(::<\w+>)?\(\) [=!]= $")
        && says!(item.file.text_from(span.end), r"(?-u)^(::<\w+>\(\))?\s*([);{,]|&&|\|\|)")
}

/// Where the code asks for the name of a type, and makes data of it.
fn requests_in(code: &Code) -> Vec<usize> {
    let is_data = |at: usize| {
        let is_no_data = |code: &Code, at: usize| is_no_data(code, at) || is_compared_with_another(code, at);
        let is_bound = code.text(before(at)) == "=" && code.text(before(before(before(at)))) == "let";
        let mut later = (at + 1..code.places().end).filter(|other| {
            let name = code.text(before(before(at)));
            code.kind(*other) == code.kind(before(before(at)))
                || code.text(*other) == name
                || code.text(*other).contains(&format!("{{{name}"))
        });
        if is_bound { later.any(|at| !is_no_data(code, at)) } else { !is_no_data(code, at) }
    };
    // A field or a function of the tree may have such a name, and only the library's needs to be given a type.
    let asks = |at: usize| {
        code.reference(at).is_some_and(|used| match used.last() {
            "type_name" => {
                (at + 1..at + 4).any(|open| code.text(open) == "<") || code.item.kind == Kind::Macro
            }
            word => ASKERS.contains(&word),
        })
    };
    let prints_an_id = |at: usize| {
        code.reference(at).is_some_and(|used| used.path.ends_with(&[TYPE_ID.to_owned(), "of".to_owned()]))
            && says!(code.item.bytes(), r"(?-u)\b(format|print(ln)?|write(ln)?)!\([^;]*\?\}")
    };
    code.places().filter(|at| (asks(*at) || prints_an_id(*at)) && is_data(*at)).collect()
}

pub fn is_generic(code: &Code) -> bool {
    let declares_types = |at: usize| {
        let end = code.after_generics(at);
        (at..end).any(|at| is_among("< ,", code.text(at)) && !code.text(at + 1).starts_with('\''))
    };
    matches!(code.item.kind, Kind::Macro | Kind::MacroCall | Kind::Trait)
        || code.places().any(|at| match code.text(at) {
            "fn" => declares_types(at + 2),
            "impl" => !code.starts_an_impl(at) || declares_types(at + 1),
            _ => false,
        })
}

impl Program<'_> {
    /// `None` if a file has no outline or gives it another name, or such an item does not parse.
    fn code_mentioning(&self, word: &str) -> Option<Vec<Rc<Code>>> {
        let files: Vec<_> =
            self.files_spelling(word).iter().map(|path| self.side.file(path).ok()).collect::<Option<_>>()?;
        let is_renamed = |import: &Import| {
            import.source.rsplit("::").next() == Some(word) && import.name != word && import.name != "_"
        };
        files.iter().all(|file| !file.imports.iter().any(is_renamed)).then_some(())?;
        // A method is called on a value, whose type the caller need not name.
        let has_it = |item: &ItemRef| {
            item.mentions(word) || item.texts(TokenKind::Member).any(|it| it == word.as_bytes())
        };
        let items = files.iter().flat_map(|file| file.all_items()).filter(has_it);
        items.map(|item| (!item.is_unparsed).then(|| Code::of(&item))).collect()
    }

    /// The words by which other code gives types to an item. `None` if that can be done with no word.
    fn handles_of(&self, code: &Code, named: &mut Named) -> Option<Vec<String>> {
        let item = &code.item;
        if !is_generic(code) {
            return Some(Vec::new());
        } else if item.kind == Kind::Trait {
            let implementors = self.implementors(item)?;
            named.types.extend(implementors.iter().cloned());
            let has_arguments = |it: &&ItemRef| {
                let code = Code::of(it);
                code.places().any(|at| code.text(at) == it.word() && code.text(at + 1) == "<")
            };
            let generic_methods =
                code.places().filter(|at| code.text(*at) == "fn" && code.text(at + 2) == "<");
            let words = implementors.iter().filter(has_arguments).map(|it| it.word());
            return Some(
                words.chain(generic_methods.map(|at| code.text(at + 1))).map(str::to_owned).collect(),
            );
        }
        let own_type = code.head().map(|head| code.reference(head.of_type).map(|used| used.last()));
        let own_name = (item.kind != Kind::Impl).then(|| item.word());
        let words = own_type.map_or(Some(None), |word| word.map(Some))?.into_iter().chain(own_name);
        words.map(|word| (!word.is_empty()).then(|| word.to_owned())).collect()
    }

    /// The only types that the request at `at` can be about: those that implement a bound of its type parameter.
    fn types_allowed(&self, code: &Rc<Code>, at: usize) -> Option<Vec<ItemRef>> {
        let open = (at + 1..at + 4).find(|open| code.text(*open) == "<" && code.text(open + 2) == ">")?;
        // Without a size, it may be an object of the trait or of any that extends it.
        let is_a_parameter = matches!(code.kind(open + 1), TokenKind::Local(_))
            && code.places().all(|at| code.text(at) != "?" || code.reference(at + 1).is_none());
        let Receiver::Bounded(bounds) = self.named_type(code, open + 1, 0).receiver else { return None };
        // The name of a generic type has those of its arguments.
        let has_parameters =
            |item: &ItemRef| item.tokens.iter().any(|it| matches!(it.kind, TokenKind::Local(_)));
        bounds.iter().filter(|_| is_a_parameter).find_map(|bound| {
            let Resolution::Definition(of_trait) = bound else { return None };
            self.implementors(of_trait)
                .filter(|types| !types.iter().any(has_parameters))
                .map(|types| types.to_vec())
        })
    }

    /// `None` if any type may be.
    fn find_what_is_named(&self) -> Option<Named> {
        let askers: Option<Vec<_>> =
            ASKERS.iter().chain([&TYPE_ID]).map(|word| self.code_mentioning(word)).collect();
        let (mut pending, mut named, mut handles) = (askers?.concat(), Named::default(), Vec::new());
        // An associated type may be any.
        let projects = |code: &Rc<Code>| {
            says!(code.item.bytes(), r"(?-u)\btype_name::<(<|(Self|[A-Z])::)")
                && !requests_in(code).is_empty()
        };
        (!pending.iter().any(projects)).then_some(())?;
        pending.retain(|code| {
            let bounded: Option<Vec<_>> =
                requests_in(code).into_iter().map(|at| self.types_allowed(code, at)).collect();
            bounded.map(|types| named.types.extend(types.concat())).is_none()
        });
        while let Some(relay) = pending.pop() {
            for word in self.handles_of(&relay, &mut named)? {
                if handles.contains(&word) {
                    continue;
                }
                let users = self.code_mentioning(&word).filter(|_| handles.len() < MOST_RELAYS)?;
                pending.extend(users.iter().filter(|code| is_generic(code)).cloned());
                named.givers.extend(users);
                handles.push(word);
            }
            named.givers.push(relay);
        }
        Some(named)
    }

    /// The `Debug` of a `PhantomData` gives the name of its argument, also inside a type that derives it.
    fn is_in_a_debugged_marker(&self, item: &ItemRef) -> bool {
        let is_an_argument = |text: &[u8], outer: &str| {
            let lists = word_spans(text, outer)
                .filter_map(|at| text.get(at.end..))
                .filter(|rest| says!(rest, "^(::)?<"));
            lists
                .filter_map(|rest| rest.split(|byte| b";({=".contains(byte)).next())
                .any(|list| has_word(list, item.word()))
        };
        let is_debugged =
            |code: &&Rc<Code>| has_word(code.item.bytes(), "Debug") || code.item.bytes().contains_str(":?}");
        let shows_it = |code: &Rc<Code>| {
            let mut texts = self
                .files_spelling(item.word())
                .iter()
                .filter_map(|path| self.side.bytes(path))
                .collect::<Vec<_>>()
                .into_iter();
            is_an_argument(code.item.bytes(), MARKER)
                || (code.item.kind == Kind::Type && texts.any(|text| is_an_argument(&text, code.item.word())))
        };
        self.code_mentioning(MARKER).unwrap_or_default().iter().filter(is_debugged).any(shows_it)
    }

    /// A function is a type of its own, and its path starts those of its closures and of the items inside it.
    fn is_a_named_function(function: &ItemRef, givers: &[Rc<Code>]) -> bool {
        let takes_it = |code: &Rc<Code>| {
            let is_a_value = |at: usize| {
                code.reference(at).is_some_and(|used| used.last() == function.word())
                    && is_among(") , ;", code.text(at + 1))
            };
            let has_a_part = || code.places().any(|at| is_among("enum struct | || !", code.text(at)));
            code.places().any(is_a_value) || (code.item == *function && has_a_part())
        };
        givers.iter().any(takes_it)
    }

    /// Whether the path of a type, a trait or a function may become data.
    pub fn is_named_at_run_time(&self, item: &ItemRef) -> bool {
        let named = self.known.named.get_or_init(|| self.find_what_is_named());
        if item.kind == Kind::Function {
            return match named {
                Some(named) => Self::is_a_named_function(item, &named.givers),
                None => {
                    let asks = ASKERS.iter().any(|word| item.mentions(word));
                    let mut users = self.code_mentioning(item.word()).unwrap_or_default();
                    users.retain(|code| code.item != *item);
                    asks || Self::is_a_named_function(item, &users)
                }
            };
        }
        let Some(named) = named else { return true };
        named.types.contains(item)
            || self.is_in_a_debugged_marker(item)
            || (!named.givers.is_empty() && self.may_have_one(&named.givers, item))
    }

    /// The paths of a type, a trait or a function, which are weighed if a commit changes them.
    pub fn own_paths(&self, item: &ItemRef, homes: &[SiteId]) -> Meaning {
        let place =
            |site: &SiteId| RustFact::PathOf(item.word().to_owned(), self.site(*site).full_name.clone());
        homes
            .iter()
            .filter(|_| has_a_path(item))
            .map(|site| Binding::within_reach(place(site), true))
            .collect()
    }
}

pub fn has_a_path(item: &ItemRef) -> bool {
    matches!(item.kind, Kind::Function | Kind::Trait) || (item.kind == Kind::Type && !item.has_token("type"))
}
