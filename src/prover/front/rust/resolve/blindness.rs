//! The macros that cannot tell how the code in their arguments is spelled.
//!
//! What a rule matches as an expression or a type is one opaque token from then on. Only `stringify!` and a
//! procedural macro can look into that.

use rustc_hash::FxHashSet;

use super::code::{Code, before};
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::model::{ItemRef, Kind, TokenKind};
use crate::prover::words::is_among;

/// Whether each rule takes its arguments whole: as fragments that the compiler parses, with a separator between them.
fn matches_whole_fragments(code: &Code) -> bool {
    let is_a_rule = |at: &usize| {
        code.text(*at) == "=>" && code.holder(*at).is_some_and(|rules| code.holder(rules).is_none())
    };
    let is_a_separator = |at: usize| matches!(code.text(at), "," | ";" | "=>");
    let is_whole = |arrow: usize| {
        let (mut at, end) = (code.partner(before(arrow))? + 1, before(arrow));
        let mut is_separated = true;
        while at < end {
            at += match (code.text(at), code.text(at + 1)) {
                ("$", "(") => 2,
                ("$", _) => {
                    let is_parsed =
                        is_among("block expr ident lifetime literal pat path ty", code.text(at + 3));
                    (std::mem::take(&mut is_separated) && is_parsed).then_some(4)?
                }
                // A repetition needs a separator too, of its own or as the first or last that it repeats.
                (")", next) => {
                    let is_apart = is_separated || next == "?" || is_a_separator(code.partner(at)? + 1);
                    if is_a_separator(at + 1) { 3 } else { is_apart.then_some(2)? }
                }
                _ => {
                    is_separated = true;
                    is_a_separator(at).then_some(1)?
                }
            };
        }
        Some(())
    };
    let mut rules = code.places().filter(is_a_rule).peekable();
    rules.peek().is_some() && rules.all(|arrow| is_whole(arrow).is_some())
}

/// Whether each variable in the brackets that open at `open` is a single token in every rule.
pub(super) fn has_only_names(code: &Code, open: usize) -> bool {
    let is_a_name = |variable: &str| {
        let declares = |at: &usize| {
            (code.text(*at), code.text(at + 1), code.text(at + 2)) == ("$", variable, ":")
                && is_among("block expr item meta pat pat_param path stmt tt ty", code.text(at + 3))
        };
        !code.places().any(|at| declares(&at))
    };
    let inside = open..code.partner(open).unwrap_or(code.places().end);
    inside.filter(|at| code.text(*at) == "$").all(|at| is_a_name(code.text(at + 1)))
}

pub(super) fn is_a_call_of_stringify(code: &Code, at: usize) -> bool {
    code.reference(at).is_some_and(|used| used.last() == "stringify") && code.text(at + 1) == "!"
}

impl Program<'_> {
    /// For the call in `user` of the macro `word`, whose name is at `offset`.
    pub fn is_blind(&self, user: &ItemRef, offset: usize, word: &str) -> bool {
        if library::takes_values(word) {
            return true;
        }
        let code = self.code(user);
        let Some(called) = self.rules_called(&code, before(code.place_of(offset + 1))) else { return false };
        let mut seen = FxHashSet::default();
        called.iter().all(|it| matches_whole_fragments(&self.code(it)) && self.shows_no_code(it, &mut seen))
    }

    /// Every definition with the name that is called at `at`, since a call in a rule is resolved where that is used.
    /// `None` if it may be from outside.
    pub(super) fn rules_called(&self, code: &Code, at: usize) -> Option<Vec<ItemRef>> {
        let used = code.reference(at)?;
        let is_a_macro = |item: &ItemRef| item.kind == Kind::Macro && item.has_token("macro_rules");
        let mut definitions = Vec::new();
        for site in self.homes(&code.item) {
            let found = self.reference_at(&code.item, site, used);
            let own = found.iter().map(|it| it.binding.item().filter(|item| is_a_macro(item)).cloned());
            definitions.extend(own.collect::<Option<Vec<_>>>().filter(|own| !own.is_empty())?);
        }
        (!definitions.is_empty()).then_some(())?;
        for path in self.files_spelling(used.last()).iter().filter(|_| code.item.kind == Kind::Macro) {
            let file = self.side.file(path).ok()?;
            definitions.extend(file.items_named(used.last()).map(|id| file.item(id)).filter(is_a_macro));
        }
        Some(definitions)
    }

    /// Whether a macro hands what it matched to nothing that can look into it.
    fn shows_no_code(&self, definition: &ItemRef, seen: &mut FxHashSet<ItemRef>) -> bool {
        if !seen.insert(definition.clone()) {
            return true;
        }
        let code = self.code(definition);
        code.places().all(|at| {
            let name = code.reference(at).map(|used| used.last());
            let opens = |at: usize| matches!(code.text(at), "(" | "[" | "{");
            match (code.text(at), code.text(at + 1), name) {
                ("#", "[", _) => has_only_names(&code, at + 1),
                // A variable may stand for a name and its `!`, or for the brackets after them.
                ("$", _, _) if code.text(at + 2) == "!" => false,
                (_, "!", Some(_)) if !opens(at + 2) => false,
                (_, "!", Some("stringify")) => has_only_names(&code, at + 2),
                (_, "!", Some(name)) if library::takes_values(name) || library::is_standard_macro(name) => {
                    true
                }
                (_, "!", Some(_)) => self
                    .rules_called(&code, at)
                    .is_some_and(|called| called.iter().all(|inner| self.shows_no_code(inner, seen))),
                (_, "!", None) => code.kind(at) == TokenKind::Leaf,
                _ => true,
            }
        })
    }
}
