//! What derives and attribute macros make of a name.

use super::context::{Applied, Place};
use crate::prover::front::rust::library::{self};
use crate::prover::model::{Kind, Tie, TokenKind};
use crate::prover::words::is_among;

/// They do the same whatever the names are.
const PLAIN_DERIVES: &str = "Clone Copy Default Eq Hash Ord PartialEq PartialOrd";
const CLAP_DERIVES: &str = "Args Parser Subcommand ValueEnum";
const CLAP_HELPERS: &str = "arg clap command group value";
/// Only a derive reads them, so that decides.
const OTHER_HELPERS: &str = "default error from serde source structopt";
/// By their last names. They keep the item's names, and use at most its own, as that of a test.
const PLAIN_MACROS: &str =
    "async_trait bench global_allocator main quickcheck serial test test_case test_matrix";

fn is_a_helper(applied: &Applied) -> bool {
    is_among(CLAP_HELPERS, &applied.root) || is_among(OTHER_HELPERS, &applied.root)
}

fn derives(applied: &Applied) -> impl Iterator<Item = &String> {
    let paths = applied.arguments.split(|token| token == ",").filter(|_| applied.name == "derive");
    paths.filter_map(<[String]>::last).filter(|name| !is_among(PLAIN_DERIVES, name))
}

/// Whether it does nothing with the names and the comments of what it is on.
pub fn is_plain(applied: &Applied) -> bool {
    library::is_inert_attribute(&applied.root)
        || is_among("clippy diagnostic rustfmt", &applied.root)
        || is_among(PLAIN_MACROS, &applied.name)
        || is_a_helper(applied)
        || (applied.name == "derive" && derives(applied).next().is_none())
}

/// The macro, if it may read doc comments.
pub fn reader_of_docs(applied: &Applied) -> Option<String> {
    let reads = |name: &&String| !is_among("Debug Deserialize Error Serialize", name);
    match applied.name.as_str() {
        "derive" => derives(applied).find(reads).map(|name| format!("`#[derive({name})]`")),
        "instrument" | "rstest" => None,
        name => (!is_plain(applied) || is_among(CLAP_HELPERS, name)).then(|| format!("`#[{name}]`")),
    }
}

pub fn registration(applied: &Applied) -> Option<Tie> {
    (!is_plain(applied)).then(|| Tie::Registered(format!("`#[{}]`", applied.name)))
}

/// Whether the declaration's `own` attributes give the derive another name, or none.
fn is_spared(derive: &str, kind: Kind, own: &[Applied]) -> bool {
    let certain = || own.iter().filter(|applied| !applied.is_conditional || applied.name == "serde");
    let has_one = |it: &Applied, words: &str| words.split(' ').any(|word| it.has(word));
    match (derive, kind) {
        ("Serialize" | "Deserialize", _) => certain()
            .filter(|it| it.name == "serde")
            .any(|it| it.sets("rename") || has_one(it, "flatten skip transparent")),
        (_, _) if !is_among(CLAP_DERIVES, derive) => false,
        // The name of its group is found only by a string.
        (_, Kind::Type) => true,
        (_, _) => certain().filter(|it| is_among(CLAP_HELPERS, &it.name)).any(|it| {
            it.sets(if kind == Kind::Field { "id" } else { "name" })
                || has_one(it, "flatten skip")
                || (kind == Kind::Field && it.has("subcommand"))
        }),
    }
}

/// For the name of a declaration of this kind, by its attributes and by those of all that it is in.
pub fn tie_of(name: &Place, kind: Kind, debug_tie: impl Fn() -> Option<Tie>) -> Option<Tie> {
    let is_an_entry = matches!(kind, Kind::Field | Kind::EnumConstant | Kind::Parameter);
    let own = name.attributes(is_an_entry);
    let has = |word: &str| own.iter().any(|applied| applied.name == word);
    let is_foreign = name.holder().is_some_and(|brace| {
        let abi = brace.step(-1);
        brace.text() == "{"
            && (abi.text() == "extern" || (abi.kind(), abi.previous()) == (TokenKind::Text, "extern"))
    });
    let is_an_item = matches!(kind, Kind::Function | Kind::Method | Kind::Constant);
    let is_linked_otherwise =
        own.iter().any(|applied| applied.name == "link_name" && !applied.is_conditional);
    if is_an_item && (has("no_mangle") || (is_foreign && !is_linked_otherwise)) {
        return Some(Tie::Linked("the linker".to_owned()));
    }
    let outer: Vec<Applied> = name.holders().flat_map(|holder| holder.attributes(false)).collect();
    let has_a_derive = own.iter().chain(&outer).any(|applied| applied.name == "derive");
    let tie = |applied: &Applied| match (applied.name.as_str(), kind) {
        (name, _) if is_a_helper(applied) && !has_a_derive => Some(Tie::Registered(format!("`#[{name}]`"))),
        ("derive", Kind::Type | Kind::Field | Kind::EnumConstant) => derives(applied)
            .find(|derive| *derive != "Debug" && !is_spared(derive, kind, &own))
            .map(|derive| Tie::Shown(format!("`#[derive({derive})]`")))
            .or_else(|| applied.has("Debug").then(&debug_tie)?),
        ("derive", _) | ("rstest", Kind::Function | Kind::Variable) => None,
        ("instrument", _) => {
            let is_shown = match kind {
                Kind::Parameter => !applied.has("skip_all") || applied.has(name.text()),
                Kind::Function | Kind::Method => !applied.sets("name"),
                _ => false,
            };
            is_shown.then(|| Tie::Shown("`#[instrument]`".to_owned()))
        }
        _ => registration(applied),
    };
    own.iter().chain(&outer).find_map(tie)
}

/// For a use inside the attribute that `bracket` opens.
pub fn tie_inside(bracket: &Place, name: &Place) -> Option<Tie> {
    let is_code = |applied: &Applied| match name.kind() {
        TokenKind::Text => {
            is_among("error serde", &applied.name) && !is_among("alias rename", name.step(-2).text())
        }
        _ => is_a_helper(applied) || is_among("derive doc", &applied.name),
    };
    let names_the_macro = name.at == bracket.at + 1;
    let applied = bracket.applied().into_iter().find(|applied| !names_the_macro && !is_code(applied))?;
    Some(Tie::Registered(format!("`#[{}]`", applied.name)))
}
