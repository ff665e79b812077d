//! What the preprocessor may do with a name: turn it into text, paste it, or capture it.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::index::Names;
use super::library::only_evaluates;
use super::source::{Place, Source};
use crate::prover::front::c::lexer::{Sort, is_capitals};
use crate::prover::front::c::library::is_keyword;
use crate::prover::model::{Family, Name, Namespace, Tie};

/// What a macro makes of an argument, other than to put it in place.
pub enum Fate {
    /// It names a member.
    Member,
    Tied(Tie),
}

/// The parameters that have been followed.
type Seen = Vec<Place>;

fn is_a_parameter(word: &Place) -> bool {
    word.source.is_a_macro() && (word.binder().is_some() || word.text() == "__VA_ARGS__")
}

/// Each run of words that a macro joins. A parameter is `None`.
fn chains(definition: &Rc<Source>) -> Vec<Vec<Option<String>>> {
    let starts =
        definition.places().filter(|it| it.next() == "##" && it.previous() != "##" && it.text() != ",");
    let chain =
        |start| std::iter::successors(Some(start), |it: &Place| (it.next() == "##").then(|| it.step(2)));
    starts
        .map(|start| chain(start).map(|it| (!is_a_parameter(&it)).then(|| it.text().to_owned())).collect())
        .collect()
}

impl Names<'_, '_> {
    /// Each definition of a macro that the word may be. In another macro, that is any in the tree.
    pub fn macros_named(&self, word: &Place) -> Vec<Rc<Source>> {
        let (includes, name) = (&self.lookup.includes, Name::new(word.text(), Namespace::Macro));
        let mut items =
            includes.visible(word.file(), &name, usize::MAX).into_iter().map(|(item, _)| item).collect_vec();
        if items.is_empty() && is_capitals(word.text()) {
            items = includes.in_any_header(&name);
        }
        let rows = items.iter().flat_map(|item| self.source_of(item).directives.clone());
        let mut found = rows.filter(|row| row.is_a_macro() && row.at(0).text() == word.text()).collect_vec();
        if word.source.is_a_macro() && word.next() == "(" && !word.text().contains(char::is_lowercase) {
            let all = self.places(word.text());
            found.extend(
                all.iter().filter(|it| it.at == 0 && it.source.is_a_macro()).map(|it| Rc::clone(&it.source)),
            );
        }
        found.into_iter().unique_by(Rc::as_ptr).collect()
    }

    /// The macros that the code defines or may expand.
    pub fn macros_of(&self, source: &Rc<Source>) -> Vec<Rc<Source>> {
        let (mut found, mut next) = (vec![Rc::clone(source)], 0);
        found.extend(source.directives.iter().cloned());
        let mut seen = FxHashSet::default();
        while let Some(user) = found.get(next).cloned() {
            for word in user.places().filter(|it| it.is_a_word() && seen.insert(it.text().to_owned())) {
                // The names in a macro are looked up where it is used.
                let name = Name::new(word.text(), Namespace::Macro);
                let visible = self.lookup.includes.visible(&source.file, &name, usize::MAX);
                let rows = visible.iter().flat_map(|(item, _)| self.source_of(item).directives.clone());
                found.extend(
                    rows.chain(self.macros_named(&source.at(word.at)).into_iter().filter(|_| next == 0))
                        .filter(|row| row.at(0).text() == word.text()),
                );
            }
            next += 1;
        }
        found.retain(|row| row.is_a_macro());
        found
    }

    /// Whether the word is called as a macro that nothing in the tree defines.
    pub fn is_an_unknown_macro(&self, callee: &Place) -> bool {
        let (word, includes) = (callee.text(), &self.lookup.includes);
        let looks_like_one = is_capitals(word)
            || word
                .rsplit_once('_')
                .is_some_and(|(_, end)| is_capitals(end) && !end.starts_with(char::is_numeric));
        callee.is_a_word()
            && callee.next() == "("
            && looks_like_one
            && !only_evaluates(word)
            && callee.binder().is_none()
            && !callee.follows_a_dot()
            && !callee.is_qualified()
            && self.macros_named(callee).is_empty()
            && includes.visible(callee.file(), &Name::any(word), usize::MAX).is_empty()
            && includes.enclosing(callee.file(), word, usize::MAX).is_empty()
    }

    /// Of the argument at `position`. `is_first` if the name starts it.
    fn fates_in_call(&self, callee: &Place, position: usize, is_first: bool, seen: &mut Seen) -> Vec<Fate> {
        let shown = format!("`{}`", callee.text());
        if matches!(callee.text(), "offsetof" | "__builtin_offsetof") {
            return Vec::from_iter((position == 1 && is_first).then_some(Fate::Member));
        } else if self.is_an_unknown_macro(callee)
            || (is_a_parameter(callee) && self.is_given_macros(&callee.source))
            || callee.previous() == "##"
        {
            return vec![Fate::Tied(Tie::Registered(shown))];
        }
        let mut fates = Vec::new();
        for definition in self.macros_named(callee) {
            let Some(list) = definition.parameters() else {
                let alias =
                    definition.places().skip(1).last().filter(|it| it.is_a_word() && !seen.contains(it));
                seen.extend(alias.clone());
                fates.extend(
                    alias.iter().flat_map(|alias| self.fates_in_call(alias, position, is_first, seen)),
                );
                continue;
            };
            let names = list.inside().filter(|it| matches!(it.previous(), "(" | ",")).collect_vec();
            let Some(parameter) = names.get(position).or(names.last()).filter(|it| !seen.contains(it)) else {
                continue;
            };
            seen.push(parameter.clone());
            let word = if parameter.text() == "..." { "__VA_ARGS__" } else { parameter.text() };
            let body = definition.places().skip(list.partner().map_or(0, |close| close.at));
            for used in body.filter(|it| it.text() == word) {
                let is_pasted =
                    (used.previous() == "##" && used.step(-2).text() != ",") || used.next() == "##";
                match used.previous() {
                    "#" => fates.push(Fate::Tied(Tie::Stringified(shown.clone()))),
                    _ if is_pasted => fates.push(Fate::Tied(Tie::Captured(shown.clone()))),
                    "::" if is_first => fates.push(Fate::Tied(Tie::Captured(shown.clone()))),
                    "." | "->" if is_first => fates.push(Fate::Member),
                    _ => {}
                }
                fates.extend(self.fates_around(&used, is_first, seen));
            }
        }
        fates
    }

    /// Whether some call of the macro may hand it another, as the call of a list does.
    fn is_given_macros(&self, definition: &Rc<Source>) -> bool {
        let calls = self.places(definition.at(0).text());
        let is_a_macro = |it: Place| {
            it.is_a_word()
                && it.next() != "("
                && (is_a_parameter(&it)
                    || self.macros_named(&it).iter().any(|own| own.parameters().is_some()))
        };
        calls
            .iter()
            .filter(|it| it.at > 0 || !it.source.is_a_macro())
            .any(|call| call.step(1).inside().any(is_a_macro))
    }

    fn fates_around(&self, name: &Place, mut is_first: bool, seen: &mut Seen) -> Vec<Fate> {
        let (mut inner, mut fates) = (name.clone(), Vec::new());
        for open in name.holders() {
            is_first &= matches!(inner.previous(), "(" | ",");
            let callee = open.step(-1);
            let is_its_own_name = callee.at == 0 && callee.source.is_a_macro();
            if open.text() == "(" && callee.is_a_word() && !is_keyword(callee.text()) && !is_its_own_name {
                // Only round brackets hide a comma from the preprocessor.
                let commas = (open.at..name.at).map(|at| open.to(at)).filter(|it| it.text() == ",");
                let position = commas
                    .filter(|it| it.holders().find(|it| it.text() == "(").as_ref() == Some(&open))
                    .count();
                fates.extend(self.fates_in_call(&callee, position, is_first, seen));
            }
            (inner, is_first) = (open, false);
        }
        fates
    }

    /// What the macros that are called around the name make of it.
    pub fn fates(&self, name: &Place) -> Vec<Fate> {
        let is_pasted = name.previous() == "##" || name.next() == "##";
        match name.source.directive.as_deref() {
            _ if is_a_parameter(name) => Vec::new(),
            _ if is_pasted => vec![Fate::Tied(Tie::Captured("`##`".to_owned()))],
            Some("#pragma" | "#" | "#include") => vec![Fate::Tied(Tie::Registered("a directive".to_owned()))],
            _ => {
                let mut fates = self.fates_around(name, true, &mut Seen::new());
                fates.extend(self.tie_once_expanded(name, &mut Seen::new()).map(Fate::Tied));
                fates
            }
        }
    }

    /// A name in the body of a macro is part of each argument in which that is expanded.
    fn tie_once_expanded(&self, name: &Place, seen: &mut Seen) -> Option<Tie> {
        let own = name.to(0);
        if !name.source.is_a_macro() || name.at == 0 || seen.contains(&own) {
            return None;
        }
        seen.push(own.clone());
        let uses = self.places(own.text());
        uses.iter().filter(|it| it.at > 0 || it.source.directive.is_none()).find_map(|used| {
            let tie =
                self.fates_around(used, false, &mut Seen::new()).into_iter().find_map(|fate| match fate {
                    Fate::Tied(tie) => Some(tie),
                    Fate::Member => None,
                });
            tie.or_else(|| self.tie_once_expanded(used, seen))
        })
    }

    /// Whether a call of a macro that joins its arguments, or of one that passes them on to that, may make `word`.
    fn is_glued(&self, definition: &Rc<Source>, word: &str, seen: &mut Seen) -> bool {
        let name = definition.at(0);
        if seen.contains(&name) {
            return false;
        }
        seen.push(name.clone());
        let calls = self.places(name.text());
        let mut calls = calls.iter().filter(|it| it.next() == "(" && !(it.at == 0 && it.source.is_a_macro()));
        calls.any(|call| {
            let open = call.step(1);
            let lone = open
                .inside()
                .filter(|it| matches!(it.previous(), "(" | ",") && matches!(it.next(), ")" | ","));
            let is_fixed = |it: &Place| {
                !is_a_parameter(it)
                    && it.sort() != Some(Sort::Text)
                    && !it.text().starts_with("__")
                    && self.macros_named(it).is_empty()
            };
            let fixed = lone.filter(is_fixed).collect_vec();
            let is_a_part =
                |it: &Place| it.text() != word && (word.starts_with(it.text()) || word.ends_with(it.text()));
            fixed.iter().any(is_a_part)
                || (fixed.is_empty() && call.source.is_a_macro() && self.is_glued(&call.source, word, seen))
        })
    }

    /// Whether the macro may paste `word` together.
    pub fn may_paste(&self, definition: &Rc<Source>, word: &str) -> bool {
        chains(definition).iter().any(|chain| {
            let fixed = |piece: Option<&Option<String>>| piece.cloned().flatten().unwrap_or_default();
            let rest = word
                .strip_prefix(&fixed(chain.first()))
                .and_then(|rest| rest.strip_suffix(&fixed(chain.last())));
            match (chain.iter().filter(|piece| piece.is_none()).count(), rest) {
                (0, _) => chain.iter().flatten().join("") == word,
                (holes, _) if holes == chain.len() => self.is_glued(definition, word, &mut Seen::new()),
                (1, Some(rest)) => rest.is_empty() || !self.spellers.code_with(Family::C, &[rest]).is_empty(),
                (_, Some(_)) if chain.iter().flatten().all(|piece| word.contains(piece)) => {
                    chain.iter().flatten().any(|piece| piece != "_")
                        || self.is_glued(definition, word, &mut Seen::new())
                }
                _ => false,
            }
        })
    }

    pub fn paster_of(&self, word: &str) -> Option<Tie> {
        let all = self.pasters.get_or_init(|| {
            let side = self.lookup.side;
            let mut paths = self.spellers.code_with(Family::C, &["define"]);
            paths.retain(|path| side.bytes(path).is_some_and(|bytes| bytes.contains_str("##")));
            let files = paths.iter().filter_map(|path| side.file(path).ok());
            let joints = files.flat_map(|file| {
                file.source.find_iter("##").filter_map(|at| self.source(&file, at).place_of(at)).collect_vec()
            });
            joints.map(|it| it.source).filter(|row| row.is_a_macro()).unique_by(Rc::as_ptr).collect()
        });
        let found = all.iter().find(|definition| self.may_paste(definition, word))?;
        Some(Tie::Captured(format!("the names that `{}` pastes together", found.at(0).text())))
    }
}
