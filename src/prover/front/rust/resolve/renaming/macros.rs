//! What a macro may do with a name that it is given, or that its rules spell.

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes;
use super::context::{Applied, Names, Place};
use super::declarations::kind_after_a_keyword;
use super::library::{self, LOGGERS, QUOTERS};
use crate::prover::front::rust::resolve::found::{distinct, rust_facts};
use crate::prover::front::rust::use_trees::MACRO_CRATE;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{ItemRef, Kind, Mention, Origin, Reference, Resolution, Tie, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Declaration;
use crate::prover::words::{is_among, words};

const FRAGMENTS: &str =
    "block expr expr_2021 ident item lifetime literal meta pat pat_param path stmt tt ty vis";

/// The macros whose rules have been looked at.
type Seen = FxHashSet<ItemRef>;

/// For a macro that is not the tree's own. `name` is somewhere among its arguments.
fn tie_from_outside(callee: &Place, name: &Place) -> Option<Tie> {
    let (word, arguments) = (callee.word(), callee.step(2));
    let shown = format!("`{word}!`");
    let has_a_message =
        || arguments.inside().any(|it| it.text() == "," && it.step(1).kind() == TokenKind::Text);
    match word {
        _ if library::only_evaluates(word) || (is_among(QUOTERS, word) && name.previous() == "#") => None,
        "ensure" => (!has_a_message()).then_some(Tie::Stringified(shown)),
        "dbg" | "stringify" => Some(Tie::Stringified(shown)),
        // Before the message, a name with no `=` before it is also a key.
        _ if is_among(LOGGERS, word) => {
            let earlier = arguments.inside().take_while(|it| it.at <= name.at).collect_vec();
            let is_the_message =
                |it: &Place| it.kind() == TokenKind::Text && matches!(it.previous(), "(" | ",");
            let is_a_value =
                earlier.iter().rev().take_while(|it| it.text() != ",").any(|it| it.text() == "=");
            (!is_a_value && !earlier.iter().any(is_the_message)).then_some(Tie::Stringified(shown))
        }
        _ => Some(Tie::Registered(shown)),
    }
}

/// Whether a variable that holds a bare name is used as anything but a name in its caller's scope.
fn is_misused(sign: &Place) -> bool {
    let mut start = sign.clone();
    while (start.previous(), start.step(-2).text()) == ("(", "$") {
        start = start.step(-2);
    }
    let is_in_braces = start.holder().is_some_and(|brace| {
        brace.text() == "{" && (brace.step(-2).text() == "$" || start.literal().is_some())
    });
    is_among(". :: const mod static", start.previous())
        || kind_after_a_keyword(&start).is_some()
        || sign.step(2).text() == ":"
        || (is_in_braces && is_among("{ , ] ref mut", start.previous()))
}

impl Names<'_, '_> {
    /// The items that have the rules of the macro, if they are in the tree.
    pub fn rules_of(&self, callee: &Place) -> Vec<ItemRef> {
        let item = &callee.code.item;
        match callee.code.reference(callee.at) {
            Some(used) => {
                let sites = self.program.homes(item).into_iter();
                let found = distinct(sites.flat_map(|site| self.program.reference_at(item, site, used)));
                found.iter().filter_map(|it| it.item().cloned()).collect()
            }
            None => matches!(callee.kind(), TokenKind::Local(_)).then(|| item.clone()).into_iter().collect(),
        }
    }

    fn ties_of_call(&self, callee: &Place, name: &Place, word: &str, seen: &mut Seen) -> Vec<Tie> {
        let rules = self.rules_of(callee);
        if rules.is_empty() {
            return tie_from_outside(callee, name).into_iter().collect();
        }
        let (shown, mut ties) = (format!("`{}!`", callee.word()), Vec::new());
        for item in rules {
            if item.kind != Kind::Macro && item != callee.code.item {
                ties.push(Tie::Registered(shown.clone()));
            } else if seen.insert(item.clone()) {
                ties.extend(self.ties_of_rules(&item, &shown, word, seen));
            }
        }
        ties
    }

    /// Which variable gets the name is not worked out, so each one counts.
    fn ties_of_rules(&self, item: &ItemRef, shown: &str, word: &str, seen: &mut Seen) -> Vec<Tie> {
        let all = || self.tokens(item);
        let is_matched =
            |sign: &Place| sign.step(2).text() == ":" && is_among(FRAGMENTS, sign.step(3).text());
        let (matched, used): (Vec<Place>, Vec<Place>) =
            all().filter(|it| it.text() == "$" && it.next() != "(").partition(is_matched);
        let mut holds_a_name: FxHashMap<&str, bool> = FxHashMap::default();
        for sign in &matched {
            *holds_a_name.entry(sign.next()).or_default() |= is_among("ident tt", sign.step(3).text());
        }
        let is_a_keyword = |it: Place| {
            it.text() == word
                && it.kind() == TokenKind::Leaf
                && it.previous() != "$"
                && (word, it.next()) != ("doc", "(")
        };
        let is_captured = all().filter(Place::is_in_a_macro_definition).any(is_a_keyword)
            || used.iter().any(|sign| holds_a_name.get(sign.next()) == Some(&true) && is_misused(sign));
        let mut ties = Vec::from_iter(is_captured.then(|| Tie::Captured(shown.to_owned())));
        for sign in &used {
            ties.extend(sign.attributes(true).iter().find_map(attributes::registration));
            ties.extend(self.ties_around(sign, word, seen));
        }
        ties
    }

    fn ties_around(&self, name: &Place, word: &str, seen: &mut Seen) -> Vec<Tie> {
        let (item, mut ties) = (&name.code.item, Vec::new());
        for bracket in name.holders() {
            ties.extend(
                bracket.opens_an_attribute().then(|| attributes::tie_inside(&bracket, name)).flatten(),
            );
            ties.extend(
                bracket.callee().iter().flat_map(|callee| self.ties_of_call(callee, name, word, seen)),
            );
        }
        let inherited =
            self.program.homes(item).into_iter().map(|site| self.program.inherited(site)).collect_vec();
        let around = inherited.iter().flat_map(|facts| rust_facts(facts));
        for fact in rust_facts(&item.conditions).chain(around) {
            match fact {
                RustFact::InMacro(head) => {
                    let called = head.split('!').next().unwrap_or_default();
                    ties.extend(self.ties_of_wrapper(name, called, word, seen));
                }
                RustFact::Attribute(text) if !text.contains("[no_") => {
                    ties.extend(Applied::all_in(text).iter().find_map(attributes::registration));
                }
                _ => {}
            }
        }
        ties
    }

    /// For a name in an item that is an argument of the macro `called`.
    fn ties_of_wrapper(&self, name: &Place, called: &str, word: &str, seen: &mut Seen) -> Vec<Tie> {
        let paths = self.program.files_spelling(called);
        let own = [&name.code.item.file.path].into_iter().chain(paths.iter());
        let mut items = own
            .filter_map(|path| self.program.side.file(path).ok())
            .flat_map(|it| it.all_items().collect_vec());
        let callee = items.find_map(|call| {
            (call.kind == Kind::MacroCall)
                .then(|| self.tokens(&call))?
                .find(|it| it.word() == called && it.next() == "!")
        });
        match callee {
            Some(callee) => self.ties_of_call(&callee, &callee, word, seen),
            None => vec![Tie::Registered(format!("`{called}!`"))],
        }
    }

    /// Why the macros and attributes that `word` is inside may care how it is spelled. One that may use it as
    /// another name comes before one that only shows it.
    pub fn macro_tie(&self, name: &Place, word: &str) -> Option<Tie> {
        let ties = self.ties_around(name, word, &mut Seen::default());
        ties.into_iter().min_by_key(|tie| matches!(tie, Tie::Stringified(_)))
    }

    pub fn may_be_remade(&self, name: &Place, word: &str) -> bool {
        self.macro_tie(name, word).is_some_and(|tie| !matches!(tie, Tie::Stringified(_)))
    }

    /// Whether the string is surely one whose braces are filled in.
    pub fn is_a_format(&self, string: &Place) -> bool {
        let Some((bracket, callee)) = string.holder().and_then(|it| Some((it.clone(), it.callee()?))) else {
            return false;
        };
        let earlier = bracket.inside().take_while(|it| it.at < string.at).collect_vec();
        let has = |sign: &str| earlier.iter().any(|it| it.text().starts_with(sign));
        let position = earlier.iter().filter(|it| it.text() == ",").count();
        // The names that it captures come after it.
        let next = string.to(string.code.place_of(string.code.span(string.at).end));
        let is_old = |site| self.program.site(site).of_crate.edition < 2021;
        let is_verbatim = is_among("assert debug_assert panic unreachable", callee.word())
            && next.text() != ","
            && self.program.homes(&string.code.item).into_iter().any(is_old);
        let is_the_message = || earlier.iter().all(|it| it.kind() != TokenKind::Text || it.previous() == "=");
        is_among("( [ { ,", string.previous())
            && is_among(") ] } ,", next.text())
            && !is_verbatim
            && match is_among(LOGGERS, callee.word()) {
                true => is_the_message(),
                false => library::format_position(callee.word()) == Some(position) && !(has("<") && has(">")),
            }
    }

    /// A macro in a function's body that may find the function's name, as one that names a snapshot does.
    pub fn reader_of_caller(&self, function: &Place) -> Option<Tie> {
        let code = &function.code;
        let body = code.onwards(function.at).find(|at| matches!(code.text(*at), "{" | ";"))?;
        let own = (body..code.partner(body)?).map(|at| function.to(at));
        let site = *self.program.homes(&code.item).first()?;
        let expanded = self
            .program
            .with_its_macros(&code.item, site)
            .into_iter()
            .skip(1)
            .flat_map(|item| self.tokens(&item));
        let may_read = |callee: &Place| match callee.word() {
            word if word.contains("snapshot") => callee.step(2).inside().all(|it| it.text() != "@"),
            word => {
                !library::ignores_its_caller(word)
                    && self.rules_of(callee).iter().all(|it| it.kind == Kind::Function)
            }
        };
        let mut callees =
            own.chain(expanded).filter(|it| is_among("( [ {", it.text())).filter_map(|it| it.callee());
        callees.find(may_read).map(|callee| Tie::Registered(format!("`{}!`", callee.word())))
    }

    /// The items that expand a macro, directly or by way of others.
    pub fn callers_of(&self, definition: &ItemRef) -> Vec<ItemRef> {
        let (mut pending, mut found) = (vec![definition.clone()], Vec::new());
        let mut seen = Seen::default();
        while let Some(called) = pending.pop() {
            let users = self.occurrences(called.word()).into_iter().filter_map(|at| at.item().cloned());
            for user in users.filter(|user| user.mentions(called.word()) && seen.insert(user.clone())) {
                if user.kind == Kind::Macro { pending.push(user) } else { found.push(user) }
            }
        }
        found
    }

    /// A name in a macro's rules is looked up where the macro is called, and is checked only where it stands.
    pub fn capturing_macro(&self, declaration: &Declaration) -> Option<Tie> {
        let (program, word) = (self.program, declaration.at.word());
        let targets = |user: &ItemRef, used: &Reference| {
            let found =
                program.homes(user).into_iter().flat_map(|site| program.reference_at(user, site, used));
            distinct(found).into_iter().map(|it| it.target).collect_vec()
        };
        let own = declaration.at.item().cloned().map(Resolution::Definition);
        let is_hidden_in = |user: &ItemRef, first: &str| {
            let is_inner = |origin| matches!(origin, Origin::Local(offset) if user.span.contains(&offset));
            let mut locals =
                user.file.symbols.iter().filter(|it| it.name.word == first && is_inner(it.origin));
            let mut imports =
                user.file.imports.iter().filter(|it| it.is_local && user.span.contains(&it.span.start));
            locals.any(|it| !matches!(it.kind, Kind::Variable | Kind::Parameter))
                || imports.any(|it| it.name.is_empty() || it.name == first)
        };
        let differs = |item: &ItemRef, used: &Reference| {
            let at_home = targets(item, used);
            self.callers_of(item).iter().any(|user| {
                let there = targets(user, used);
                (there != at_home || is_hidden_in(user, used.first()))
                    && own
                        .as_ref()
                        .is_none_or(|own| there.contains(own) || at_home.contains(own) || used.last() != word)
            })
        };
        let is_relative = |used: &&Reference| {
            used.mention == Mention::Name
                && used.first() != MACRO_CRATE
                && used.path.iter().any(|it| *it == word)
        };
        let spellers = self.occurrences(&word).into_iter().filter_map(|at| at.item().cloned());
        let mut macros = spellers.filter(|item| item.kind == Kind::Macro).unique();
        let found =
            macros.find(|item| item.references.iter().filter(is_relative).any(|used| differs(item, used)))?;
        Some(Tie::Captured(format!("`{}!`", found.word())))
    }

    /// `paste!` joins the parts in `[< >]`, perhaps in another case.
    pub fn pasting_macro(&self, word: &str) -> Option<Tie> {
        let folded = |text: &[u8]| text.to_ascii_lowercase().replace("_", "");
        let name = folded(word.as_bytes());
        let may_make_it = |parts: &[u8]| {
            let mut fixed = parts
                .fields()
                .filter(|part| !part.contains(&b'$') && !part.starts_with(b":"))
                .flat_map(words);
            fixed.all(|part| name.contains_str(folded(part)))
        };
        let pastes = |path: &&TreePath| {
            let bytes = self.program.side.bytes(path).unwrap_or_default();
            let mut joined =
                bytes.split_str("[<").skip(1).filter_map(|rest| Some(rest.split_once_str(">]")?.0));
            joined.any(may_make_it) || bytes.contains_str("concat_idents!") || bytes.contains_str("${concat(")
        };
        let paths = ["paste", "pastey", "concat_idents", "macro_metavar_expr_concat"]
            .map(|it| self.program.files_spelling(it));
        let rules =
            paths.iter().any(|paths| !paths.is_empty()).then(|| self.program.files_spelling("macro_rules"));
        let path = paths.iter().chain(&rules).flat_map(|paths| paths.iter()).find(pastes)?;
        Some(Tie::Captured(format!("the names that {path} pastes together")))
    }
}
