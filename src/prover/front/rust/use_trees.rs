//! Flattens the tree of a `use`, from its glued tokens.

use ra_ap_parser::{SyntaxKind as K, T};

use super::lexer::Token;

/// The first name of a path that starts with `::`.
pub const GLOBAL: &str = "";
/// The first name of a path from the crate that defines a macro.
pub const MACRO_CRATE: &str = "$crate";

/// Real paths have a dozen names. The limit keeps the work linear.
const MOST_NAMES: usize = 64;

pub struct Used<'a> {
    pub path: Vec<&'a str>,
    /// `None` for a glob.
    pub name: Option<&'a str>,
    /// It is the `self` of a list, which takes no function or macro of that name.
    pub is_self: bool,
}

/// `tokens` follow the `use`. It reads up to the first that cannot be in a tree.
pub fn read<'a>(tokens: &[Token<'a>]) -> Vec<Used<'a>> {
    let (mut found, mut path, mut lists) = (Vec::new(), Vec::<&str>::new(), Vec::<usize>::new());
    let (mut alias, mut previous) = (None, T![use]);
    for token in tokens {
        let start = lists.last().copied().unwrap_or(0);
        match token.kind {
            K::IDENT | T![_] if previous == T![as] => alias = Some(token.word()),
            T![crate] if previous == T![$] => path.push(MACRO_CRATE),
            _ if token.is_segment() && path.len() < MOST_NAMES => path.push(token.word()),
            T![::] if path.is_empty() => path.push(GLOBAL),
            T![::] | T![as] | T![$] => {}
            T!['{'] => lists.push(path.len()),
            T![*] => {
                found.push(Used { path: path.clone(), name: None, is_self: false });
                path.truncate(start);
            }
            kind => {
                if path.len() > start && previous != T!['}'] {
                    let whole = path.strip_suffix(&["self"]).filter(|rest| !rest.is_empty()).unwrap_or(&path);
                    let name = alias.take().or(whole.last().copied());
                    found.push(Used { path: whole.to_vec(), name, is_self: whole.len() < path.len() });
                }
                path.truncate(start);
                if kind != T![,] && (kind != T!['}'] || lists.pop().is_none()) {
                    break;
                }
            }
        }
        previous = token.kind;
    }
    found
}

pub fn split(path: &str) -> Vec<String> {
    path.split("::").map(str::to_owned).collect()
}
