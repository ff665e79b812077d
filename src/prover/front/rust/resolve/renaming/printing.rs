//! Whether what `#[derive(Debug)]` makes of a type can be seen, other than in the message of a failure.
//!
//! That takes an item that can come by a value with the type in it, and that prints one or hands it to code
//! which may. Whole items are judged, so any value that such an item prints counts.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::attributes;
use super::context::{Names, Place};
use super::declarations::declared_at;
use super::library;
use super::members::is_same_type;
use crate::prover::front::rust::methods;
use crate::prover::model::{ItemRef, Kind, Resolution, Tie, TokenKind};
use crate::prover::resolve::Standing;
use crate::prover::words::is_among;

/// Beyond this many types that hold one, anything may.
const MOST_HOLDERS: usize = 32;

/// Whether the token names `Debug` as a bound, a type or a function's owner.
fn asks_for_debug(name: &Place) -> bool {
    name.code.reference(name.at).is_some_and(|used| used.path.iter().any(|part| part == "Debug"))
        && !name.holders().any(|bracket| bracket.opens_an_attribute())
}

fn derives(item: &ItemRef, name: &str) -> bool {
    item.kind == Kind::Type && item.mentions(name)
}

impl Names<'_, '_> {
    fn prints(&self, token: &Place) -> bool {
        let callee = || token.holder()?.callee();
        match (token.kind(), token.text()) {
            (TokenKind::Text, text) => {
                let is_a_failure = || {
                    callee().is_some_and(|it| library::is_an_assertion(it.word())) && self.is_a_format(token)
                };
                (text.contains("?}") || text.contains("? }") || text == "\"?\"") && !is_a_failure()
            }
            (_, "?") => is_among("( , =", token.previous()),
            (_, "[") if token.opens_an_attribute() => {
                token.applied().iter().any(|applied| match applied.name.as_str() {
                    "instrument" => !applied.has("skip_all") || applied.has("ret") || applied.has("err"),
                    name => name != "derive" && !attributes::is_plain(applied),
                })
            }
            (_, "(" | "[" | "{") => token.callee().is_some_and(|callee| match callee.word() {
                word if word == "dbg" || word.contains("debug_") && word.contains("snapshot") => true,
                word => {
                    !library::ignores_its_caller(word)
                        && self.rules_of(&callee).iter().all(|it| it.kind == Kind::Function)
                }
            }),
            (_, "main") => token.previous() == "fn" && token.step(3).text() == "->",
            _ => {
                asks_for_debug(token)
                    || (is_among(
                        "debug debug_list debug_map debug_set debug_struct debug_tuple fmt",
                        token.word(),
                    ) && token.next() == "("
                        && token.previous() != "fn")
            }
        }
    }

    /// Each item that prints with `Debug`, or that names something which prints what it is given.
    fn printers(&self) -> Option<Rc<[ItemRef]>> {
        let find = || {
            let paths = self.program.tree().sites.iter().map(|site| &site.file).unique();
            let files: Vec<_> = paths.map(|path| self.program.side.file(path).ok()).collect::<Option<_>>()?;
            let (mut found, mut others): (Vec<ItemRef>, Vec<ItemRef>) = files
                .iter()
                .flat_map(|file| file.all_items())
                .partition(|item| item.is_unparsed || self.tokens(item).any(|token| self.prints(&token)));
            let (mut takers, mut traits, mut done) = (FxHashSet::default(), FxHashSet::default(), 0);
            let mut generic = found.iter().filter(|item| self.takes_anything(item)).cloned().collect_vec();
            while let Some(item) = generic.get(done).cloned() {
                let head = self
                    .program
                    .code(&item)
                    .head()
                    .into_iter()
                    .flat_map(|head| [Some(head.of_type), head.of_trait]);
                let start = self.place_in(&item, 0);
                let named = head.flatten().map(|at| start.to(at)).filter(|it| {
                    self.program.meant_at(&it.code, it.at).is_some_and(|it| it.item().is_some())
                });
                let functions = self.tokens(&item).filter(|it| it.previous() == "fn");
                let own = named.map(|it| it.word().to_owned()).chain([item.word().to_owned()]).collect_vec();
                // What has such a trait for a bound, or expands such a macro in its own rules, takes anything too.
                let is_passed_on = matches!(item.kind, Kind::Impl | Kind::Trait | Kind::Macro | Kind::Type);
                for word in own.iter().filter(|word| is_passed_on && traits.insert((*word).clone())) {
                    let passes_it_on = |it: &&ItemRef| {
                        it.mentions(word)
                            && (it.kind == Kind::Macro
                                || item.kind != Kind::Macro && (it.has_token("<") || it.has_token("impl")))
                    };
                    generic.extend(found.iter().chain(&others).filter(passes_it_on).cloned());
                }
                takers.extend(own.into_iter().chain(functions.map(|it| it.text().to_owned())));
                done += 1;
            }
            takers.remove("");
            others.retain(|item| {
                self.tokens(item).any(|it| {
                    takers.contains(it.word())
                        || it
                            .code
                            .reference(it.at)
                            .is_some_and(|used| used.path.iter().any(|part| takers.contains(part)))
                })
            });
            found.append(&mut others);
            Some(found.into())
        };
        self.program.known.printers.get_or_init(find).clone()
    }

    /// Whether a printer may print a value whose type it does not name.
    fn takes_anything(&self, item: &ItemRef) -> bool {
        item.kind == Kind::Macro
            || self.tokens(item).any(|it| asks_for_debug(&it) && it.next() != "for" && it.next() != "(")
    }

    /// Whether an `impl` may let a value be printed by code that knows only its trait.
    fn may_erase(&self, item: &ItemRef) -> bool {
        let code = self.program.code(item);
        let Some(of_trait) = code.head().and_then(|head| head.of_trait) else { return false };
        match self.program.meant_at(&code, of_trait).map(|it| it.target) {
            Some(Resolution::Definition(own)) => {
                own.mentions("Debug")
                    || own.mentions("Error")
                    || self.tokens(&own).any(|it| {
                        it.text() == ":"
                            && it.holder().is_none()
                            && !is_among("Send Sync Sized Clone", it.step(1).word())
                    })
            }
            Some(Resolution::Dependency(path)) => {
                methods::known_trait(&path).is_none() || path.ends_with("Error")
            }
            target => !matches!(target, Some(Resolution::Builtin(_))),
        }
    }

    /// Whether a word that is spelled as the type declares a variant, or leads to another type.
    fn is_a_namesake(&self, name: &Place, of_type: &ItemRef) -> bool {
        let meant = self.program.meant_at(&name.code, name.at);
        let is_another = |other: &ItemRef| {
            other.kind == Kind::Type && !other.has_token("type") && !is_same_type(other, of_type)
        };
        !name.is_among_tokens()
            && (declared_at(name).is_some_and(|(_, kind)| kind == Kind::EnumConstant)
                || meant.is_some_and(|it| it.item().is_some_and(is_another)))
    }

    /// The type, and each whose own `Debug` shows it. The error is an item that may hide one from sight.
    fn holders_of(&self, of_type: &ItemRef) -> Result<Vec<ItemRef>, ItemRef> {
        let (mut found, mut done) = (vec![of_type.clone()], 0);
        while let Some(held) = found.get(done).cloned() {
            if derives(&held, "Error") || done > MOST_HOLDERS {
                return Err(held);
            }
            for at in self.occurrences(held.word()) {
                let is_aliased =
                    at.standing == Standing::Import && at.file.text_from(at.span.end).starts_with(b" as ");
                match at.item().filter(|_| at.standing == Standing::Code) {
                    _ if is_aliased => return Err(held),
                    Some(_) if self.place(&at).is_some_and(|name| self.is_a_namesake(&name, &held)) => {}
                    Some(item)
                        if item.kind == Kind::Type
                            && !found.contains(item)
                            && (derives(item, "Debug") || item.has_token("type")) =>
                    {
                        found.push(item.clone())
                    }
                    Some(item)
                        if matches!(item.kind, Kind::Macro | Kind::MacroCall)
                            || (item.kind == Kind::Impl && self.may_erase(item)) =>
                    {
                        return Err(item.clone());
                    }
                    _ => {}
                }
            }
            done += 1;
        }
        Ok(found)
    }

    /// For the name of a type that derives `Debug`, or of a part of it.
    pub fn debug_tie(&self, name: &Place) -> Option<Tie> {
        let item = &name.code.item;
        let is_in_a_read_panic = || {
            let readers = ["downcast_ref::<String>", "downcast::<String>"];
            self.program.known.assertions.expect(self.program.side, name.text())
                || readers.iter().any(|text| !self.program.files_spelling(text).is_empty())
        };
        let by = |user: &ItemRef| {
            format!("`#[derive(Debug)]`, by way of {} in {}", user.describe(), user.file.path)
        };
        let shown = match self.printers().filter(|_| item.kind == Kind::Type) {
            Some(printers) if !is_in_a_read_panic() => match self.holders_of(item) {
                Ok(holders) => by(printers.iter().chain(self.handovers().iter()).find(|user| {
                    user.kind != Kind::Macro && holders.iter().any(|held| self.may_hold(user, held))
                })?),
                Err(hider) => by(&hider),
            },
            _ => "`#[derive(Debug)]`".to_owned(),
        };
        Some(Tie::Shown(shown))
    }
}
