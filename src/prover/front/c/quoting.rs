//! The macros that may make a string of an argument, in which the spaces between its tokens then show.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{self, Lexeme, Sort, part};
use crate::prover::model::Family;
use crate::prover::tree::Snapshot;

/// What one `#define` does with its arguments.
pub struct Definition {
    name: String,
    /// It has the operator `#`, or hands an argument to a macro whose name it is given or pastes together.
    quotes: bool,
    /// The names that it hands an argument to, or that may take the brackets after it.
    takers: Vec<String>,
    words: Vec<String>,
}

impl Definition {
    pub fn spells(&self, word: &str) -> bool {
        self.name == word || self.words.iter().any(|own| own == word)
    }
}

/// The code of a directive, with the name that it defines.
fn opened<'a>(source: &'a [u8], directive: &Lexeme) -> Vec<Lexeme<'a>> {
    let mut parts = lexer::arguments(source, directive);
    parts.retain(|part| part.is_code() && !lexer::is_a_splice(part));
    parts
}

/// Each row of code: the body of each directive, and all that is outside them.
fn rows(source: &[u8]) -> Vec<Vec<Lexeme<'_>>> {
    let lexemes = lexer::lex(source);
    let bodies = lexemes.iter().filter(|it| it.text == "#define");
    let bodies = bodies.map(|directive| part(&opened(source, directive), 1..).to_vec());
    bodies.chain([lexer::code_of(&lexemes)]).collect()
}

/// What is in the brackets that `code` starts with. They end with it if nothing closes them.
fn inside<'c, 'a>(code: &'c [Lexeme<'a>]) -> Option<&'c [Lexeme<'a>]> {
    let (rest, mut depth) = (code.split_first().filter(|(open, _)| open.text == "(")?.1, 1_usize);
    let end = rest.iter().position(|next| {
        depth = depth + usize::from(next.text == "(") - usize::from(next.text == ")");
        depth == 0
    });
    Some(part(rest, ..end.unwrap_or(rest.len())))
}

fn words_in(code: &[Lexeme]) -> Vec<String> {
    code.iter().filter(|it| it.sort == Sort::Word).map(|word| word.text.to_owned()).collect()
}

fn calls<'c, 'a>(code: &'c [Lexeme<'a>]) -> impl Iterator<Item = (usize, &'c Lexeme<'a>, &'c [Lexeme<'a>])> {
    let names = code.iter().enumerate().filter(|(_, name)| name.is_name());
    names.filter_map(|(at, name)| Some((at, name, inside(part(code, at + 1..))?)))
}

/// The macros that a text defines, at any depth.
pub fn definitions(source: &[u8]) -> Vec<Definition> {
    let read = |directive: &Lexeme| {
        let parts = opened(source, directive);
        let (name, rest) = parts.split_first()?;
        let head = inside(rest).filter(|_| rest.first().is_some_and(|open| open.start == name.end));
        let body = part(rest, head.map_or(0, |head| head.len() + 2)..);
        let is_a_parameter = |word: &Lexeme| {
            word.sort == Sort::Word
                && head.is_some_and(|head| {
                    word.text == "__VA_ARGS__" || head.iter().any(|own| own.text == word.text)
                })
        };
        let mut quotes = head.is_some()
            && (body.iter().any(|it| it.text == "#")
                || body.iter().map(|it| it.text).join("").contains("%:"));
        let mut takers = words_in(part(body, body.len().saturating_sub(1)..));
        for (at, callee, _) in calls(body).filter(|(.., arguments)| arguments.iter().any(is_a_parameter)) {
            quotes |=
                is_a_parameter(callee) || body.get(at.wrapping_sub(1)).is_some_and(|it| it.text == "##");
            takers.push(callee.text.to_owned());
        }
        takers.retain(|taker| head.is_none_or(|head| head.iter().all(|own| own.text != taker)));
        Some(Definition { name: name.text.to_owned(), quotes, takers, words: words_in(body) })
    };
    lexer::lex(source).iter().filter(|it| it.text == "#define").filter_map(read).collect()
}

/// Whether the macro `word` may quote an argument. `of_unknown` says so for a name that nothing defines.
pub fn may_quote(
    word: &str,
    defined: &dyn Fn(&str) -> Vec<Rc<Definition>>,
    of_unknown: fn(&str) -> bool,
) -> bool {
    let (mut pending, mut seen) = (vec![word.to_owned()], FxHashSet::default());
    while let Some(word) = pending.pop() {
        let mut own = defined(&word);
        own.retain(|definition| definition.name == word);
        if own.iter().any(|it| it.quotes) || (own.is_empty() && of_unknown(&word)) {
            return true;
        }
        pending.extend(own.iter().flat_map(|it| &it.takers).filter(|it| seen.insert((*it).clone())).cloned());
    }
    false
}

/// The arguments of each call of `word` in `source`, with one space wherever they have any.
pub fn spaced_arguments(source: &[u8], word: &str) -> Vec<String> {
    let spelled = |arguments: &[Lexeme]| {
        let (mut text, mut end) = (String::new(), arguments.first().map_or(0, |first| first.start));
        for lexeme in arguments {
            let gap = part(source, end..lexeme.start).replace("\\\r\n", "").replace("\\\n", "");
            text.extend((!gap.is_empty()).then_some(' '));
            text += &part(source, lexeme.span()).to_str_lossy();
            end = lexeme.end;
        }
        text
    };
    let of_row = |row: &Vec<Lexeme>| -> Vec<String> {
        calls(row)
            .filter(|(_, name, _)| name.text == word)
            .map(|(.., arguments)| spelled(arguments))
            .collect()
    };
    rows(source).iter().flat_map(of_row).collect()
}

pub fn looks_like_a_macro(word: &str) -> bool {
    word.contains(char::is_uppercase) && !word.contains(char::is_lowercase)
}

/// What the macros of a whole tree quote. Any definition of a name may be the one in force.
#[derive(Default)]
pub struct Quoting {
    definitions: FxHashMap<String, Vec<Rc<Definition>>>,
    /// The words that may be expanded inside an argument which is then quoted.
    quoted: FxHashSet<String>,
    is_incomplete: bool,
}

impl Quoting {
    pub fn of(side: &Snapshot) -> Self {
        let mut found = Self { is_incomplete: side.listing().is_none(), ..Self::default() };
        let paths = side.listing().unwrap_or_default().iter().filter(|(_, entry)| entry.is_regular());
        let paths = paths.filter(|(path, _)| side.profile(path).is_some_and(|it| it.family == Family::C));
        let mut given: FxHashMap<String, FxHashSet<String>> = FxHashMap::default();
        for (path, _) in paths {
            let source = side.bytes(path);
            found.is_incomplete |= source.is_none();
            let source = source.unwrap_or_default();
            for definition in definitions(&source) {
                found.definitions.entry(definition.name.clone()).or_default().push(Rc::new(definition));
            }
            for row in rows(&source) {
                for (_, name, arguments) in calls(&row) {
                    given.entry(name.text.to_owned()).or_default().extend(words_in(arguments));
                }
            }
        }
        let may_be_a_quoter = |word: &str| {
            looks_like_a_macro(word)
                || ["str", "quote", "text"].iter().any(|it| word.to_lowercase().contains(it))
        };
        given.retain(|name, _| may_quote(name, &|word| found.defined(word), may_be_a_quoter));
        let mut pending: Vec<String> = given.into_values().flatten().collect();
        while let Some(word) = pending.pop() {
            let own = found.defined(&word);
            if !own.is_empty() && found.quoted.insert(word) {
                pending.extend(own.iter().flat_map(|it| &it.words).cloned());
            }
        }
        found
    }

    fn defined(&self, word: &str) -> Vec<Rc<Definition>> {
        self.definitions.get(word).cloned().unwrap_or_default()
    }

    pub fn may_quote(&self, word: &str) -> bool {
        self.is_incomplete || may_quote(word, &|word| self.defined(word), looks_like_a_macro)
    }

    /// Whether the spaces in the body of the macro `word` matter: it may become a string, or be defined again, which
    /// is an error unless the two are spaced alike.
    pub fn keeps_its_spaces(&self, word: &str) -> bool {
        self.is_incomplete
            || self.quoted.contains(word)
            || !self.defined(word).iter().map(|own| &own.words).all_unique()
    }
}
