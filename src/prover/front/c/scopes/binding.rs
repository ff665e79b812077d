//! Gives each word the declaration that it means.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::table::{Declared, Home, Reader, Scopes};
use crate::prover::front::c::lexer::Lexeme;
use crate::prover::front::c::library::is_tag;
use crate::prover::model::{Kind, Span};

/// The text of each branch of a conditional.
fn branches(lexemes: &[Lexeme]) -> Vec<Span> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for line in lexemes {
        if line.text == "#endif" || line.continues_a_conditional() {
            found.extend(open.pop().map(|start| start..line.start));
        }
        open.extend((line.opens_a_conditional() || line.continues_a_conditional()).then_some(line.end));
    }
    found
}

impl Reader<'_, '_> {
    fn can_mean(&self, at: usize, declared: &Declared) -> bool {
        let is_a_type = matches!(declared.kind, Kind::Type | Kind::TypeAlias | Kind::TypeParameter);
        match self.before(at) {
            _ if self.is_a_macro => true,
            "goto" => declared.kind == Kind::Label,
            "." | "->" | "::" => false,
            // `&&label` is its address.
            previous if declared.kind == Kind::Label => {
                previous == "&&" && matches!(self.text(at.wrapping_sub(2)), "=" | "," | "{" | "(" | "?" | ":")
            }
            previous if is_tag(previous) || self.text(at + 1) == "::" => is_a_type,
            _ => is_a_type || declared.home != Home::Local || !self.initialised.contains(&at),
        }
    }

    /// A local ends with its branch of a conditional, since in another build the word may mean something else.
    pub fn bind(mut self, lexemes: &[Lexeme]) -> Scopes {
        let (branches, mut firsts, mut by_word) =
            (branches(lexemes), FxHashMap::default(), FxHashMap::<&str, Vec<_>>::default());
        let mut meanings = FxHashMap::default();
        for (index, own) in self.scopes.declared.iter().enumerate().sorted_by_key(|(_, own)| own.scope.start)
        {
            let Some(name) = self.code.get(own.name) else { continue };
            let sort = [Kind::Type, Kind::Label].map(|kind| own.kind == kind);
            let first =
                *firsts.entry((name.text, own.scope.end, sort, own.home == Home::File)).or_insert(index);
            let is_cut = own.home == Home::Local && own.kind != Kind::Label;
            let branch = branches.iter().find(|branch| is_cut && branch.contains(&name.start));
            by_word.entry(name.text).or_default().push((own, first, branch.map_or(usize::MAX, |it| it.end)));
            meanings.extend((own.home != Home::File).then_some((own.name, first)));
        }
        for (at, word) in
            self.code.iter().enumerate().filter(|(at, _)| !self.scopes.declarations.contains_key(at))
        {
            let Some(named) = by_word.get(word.text) else { continue };
            let earlier = named.iter().take(named.partition_point(|(own, ..)| own.scope.start <= at));
            let found = earlier
                .rev()
                .find(|(own, _, end)| own.scope.contains(&at) && word.start < *end && self.can_mean(at, own));
            meanings
                .extend(found.filter(|(own, ..)| own.home != Home::File).map(|(_, first, _)| (at, *first)));
        }
        self.scopes.meanings = meanings;
        self.scopes
    }
}
