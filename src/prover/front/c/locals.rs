//! The words of an item that surely name something of its own.
//!
//! Without types the tokens show only some of them. The rest are looked up like any other name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Lexeme, Sort, is_capitals, part};
use super::library::{is_tag, starts_a_statement};
use crate::prover::model::{Kind, Namespace};

/// How many lexemes a type or the head of a block is taken to have at most.
const LOOK_BACK: usize = 40;

pub struct Local<'a> {
    pub word: &'a str,
    pub kind: Kind,
    /// How many braces, and how many conditionals, are around it.
    depths: (usize, usize),
}

#[derive(Default)]
pub struct Locals<'a> {
    pub all: Vec<Local<'a>>,
    /// Which of them the word at each offset declares or uses.
    pub at: FxHashMap<usize, usize>,
    /// Where a word is declared earlier in the item, in a scope that may have ended.
    pub doubtful: FxHashSet<usize>,
}

impl Local<'_> {
    pub fn namespace(&self) -> Namespace {
        match self.kind {
            Kind::TypeParameter => Namespace::Type,
            Kind::Label => Namespace::Label,
            _ => Namespace::Value,
        }
    }
}

fn text<'a>(code: &[Lexeme<'a>], index: usize) -> &'a str {
    code.get(index).map_or("", |lexeme| lexeme.text)
}

fn earlier<'c, 'a>(code: &'c [Lexeme<'a>], index: usize) -> impl Iterator<Item = &'c Lexeme<'a>> {
    part(code, ..index).iter().rev().take(LOOK_BACK)
}

/// Whether the word at `index` is surely a variable being declared.
fn is_declared(code: &[Lexeme], index: usize) -> bool {
    let sigils = earlier(code, index).take_while(|part| matches!(part.text, "*" | "&" | "&&")).count();
    let Some(last) = earlier(code, index).nth(sigils) else { return false };
    let is_a_type = last.sort == Sort::Word && !starts_a_statement(last.text) && !is_tag(last.text);
    // `a * b` and `a > b` mean nothing as a statement, but do elsewhere.
    let in_a_type = |part: &&Lexeme| {
        (part.sort == Sort::Word && !starts_a_statement(part.text))
            || matches!(part.text, "::" | "<" | ">" | ">>" | "*" | "&" | "&&")
    };
    let start = index - earlier(code, index).take_while(in_a_type).count();
    let is_a_statement = matches!(text(code, start.wrapping_sub(1)), ";" | "}" | "{")
        && matches!(text(code, index + 1), "=" | ";");
    let is_sure = (is_a_type && sigils == 0 && !last.is_capitals())
        || ((is_a_type || last.text == ">") && (is_a_statement || text(code, start) == "const"));
    // A reference is bound where it is declared.
    let is_an_operand =
        matches!(text(code, index.wrapping_sub(1)), "&" | "&&") && text(code, index + 1) == ";";
    is_sure
        && !is_an_operand
        && matches!(text(code, index + 1), "=" | ";" | "," | ")" | "[" | ":" | "{")
        && !part(code, start..index).iter().any(|part| part.text == "extern")
}

fn is_in_angles(code: &[Lexeme], index: usize) -> bool {
    earlier(code, index).take_while(|part| !matches!(part.text, ";" | "{" | "}")).any(|part| part.text == "<")
}

/// Whether the brace at `index` opens a class or an enumeration.
fn opens_a_type(code: &[Lexeme], index: usize) -> bool {
    earlier(code, index)
        .take_while(|part| !matches!(part.text, ";" | "{" | "}" | ")" | "="))
        .any(|part| is_tag(part.text))
}

impl<'a> Locals<'a> {
    /// `given` has the offset and kind of each parameter.
    pub fn of(code: &[Lexeme<'a>], given: &FxHashMap<usize, Kind>) -> Self {
        let mut locals = Self::default();
        // Those in scope, from the outermost, and the same by word.
        let (mut open, mut by_word) = (Vec::<usize>::new(), FxHashMap::<&str, Vec<usize>>::default());
        // For each open brace, whether it is a type's.
        let (mut braces, mut brackets, mut conditionals) = (Vec::<bool>::new(), 0_usize, 0_usize);
        // How many round brackets are open around each of those.
        let (mut around_braces, mut declared) = (Vec::<usize>::new(), FxHashSet::default());
        // The kind of the last name, while only further names follow it in its declaration.
        let mut listed = None;
        for (index, word) in code.iter().enumerate() {
            let (previous, next) = (text(code, index.wrapping_sub(1)), text(code, index + 1));
            let mut close = |has_ended: &dyn Fn((usize, usize)) -> bool| {
                while let Some(local) =
                    open.last().and_then(|last| locals.all.get(*last)).filter(|local| has_ended(local.depths))
                {
                    by_word.get_mut(local.word).and_then(Vec::pop);
                    open.pop();
                }
            };
            match word.text {
                "{" => {
                    braces.push(opens_a_type(code, index));
                    around_braces.push(brackets);
                }
                "}" => {
                    close(&|(depth, _)| depth >= braces.len().max(1));
                    braces.pop();
                    around_braces.pop();
                }
                "(" => brackets += 1,
                ")" => brackets = brackets.saturating_sub(1),
                _ if word.opens_a_conditional() => conditionals += 1,
                // In another build the same word may mean something outside.
                _ if word.text == "#endif" || word.continues_a_conditional() => {
                    close(&|(_, depth)| depth >= conditionals.max(1));
                    conditionals = conditionals.saturating_sub(usize::from(word.text == "#endif"));
                }
                _ => {}
            }
            listed = listed.filter(|_| word.is_name() || matches!(word.text, "," | "*"));
            if !word.is_name() || matches!(previous, "." | "->" | "::" | "goto") {
                continue;
            }
            let mut kind = given.get(&word.start).copied();
            if !braces.is_empty() && is_declared(code, index) {
                declared.insert(word.text);
                // One in brackets ends with its statement, wherever that is. A macro before a name need be no type.
                let is_sure =
                    around_braces.last() == Some(&brackets) && !(is_capitals(previous) && next == "=");
                kind = is_sure.then_some(if braces.last() == Some(&true) {
                    Kind::Field
                } else {
                    Kind::Variable
                });
                listed = kind.filter(|_| brackets == 0 && !is_in_angles(code, index));
            } else if listed.is_some()
                && matches!(previous, "," | "*")
                && matches!(next, "," | ";" | "=" | "[")
            {
                kind = listed;
            }
            if let Some(kind) = kind {
                open.push(locals.all.len());
                by_word.entry(word.text).or_default().push(locals.all.len());
                locals.all.push(Local { word: word.text, kind, depths: (braces.len(), conditionals) });
            }
            let wanted = if is_tag(previous) || next == "::" { Namespace::Type } else { Namespace::Any };
            let initialises_a_member = braces.is_empty()
                && brackets == 0
                && matches!(previous, ":" | ",")
                && matches!(next, "(" | "{");
            let fits = |found: &&usize| {
                locals.all.get(**found).is_some_and(|local| local.namespace().overlaps(wanted))
            };
            match by_word.get(word.text).and_then(|found| found.last()).filter(fits) {
                Some(found) if !initialises_a_member => drop(locals.at.insert(word.start, *found)),
                _ => locals.doubtful.extend(declared.contains(word.text).then_some(word.start)),
            }
        }
        locals.add_labels(code);
        locals
    }

    /// A word is a label if it starts a statement with a colon, and a `goto` names it.
    fn add_labels(&mut self, code: &[Lexeme<'a>]) {
        let mut jumps: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        let names = || code.iter().enumerate().filter(|(_, word)| word.is_name());
        for (_, word) in names().filter(|(index, _)| text(code, index.wrapping_sub(1)) == "goto") {
            jumps.entry(word.text).or_default().push(word.start);
        }
        for (index, word) in names().filter(|(index, _)| text(code, index + 1) == ":") {
            if matches!(text(code, index.wrapping_sub(1)), ";" | "{" | "}" | "#")
                && let Some(uses) = jumps.remove(word.text)
            {
                self.at.extend(uses.into_iter().chain([word.start]).map(|offset| (offset, self.all.len())));
                self.all.push(Local { word: word.text, kind: Kind::Label, depths: (0, 0) });
            }
        }
    }
}
