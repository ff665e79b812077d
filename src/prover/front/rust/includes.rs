//! The file that `include!`, `include_str!` or `include_bytes!` asks for.

use ra_ap_parser::SyntaxKind as K;

use super::lexer::{Token, group};

/// Enough for any `concat!` that makes a path. The limit keeps the work linear.
const MOST_TOKENS: usize = 48;

pub enum Included {
    /// One string, from the file's folder.
    Literal(String),
    /// Put together from the file's folder; the whole path, if every part is a string.
    Joined(Option<String>),
    /// Put together from the package's folder. It starts with `/`.
    InPackage(String),
    /// From a folder that only the build knows.
    Generated,
}

pub fn is_include(name: &str) -> bool {
    matches!(name, "include" | "include_str" | "include_bytes")
}

/// `tokens` start with the bracket after the `!`.
pub fn read(tokens: &[Token]) -> Included {
    let Some((inside, _)) = group(tokens.get(..MOST_TOKENS).unwrap_or(tokens)) else {
        return Included::Joined(None);
    };
    let strings: Vec<String> = inside.iter().filter_map(|token| token.unquoted()).collect();
    let names: Vec<&str> =
        inside.iter().filter(|token| token.kind == K::IDENT).map(|token| token.text).collect();
    match (names.as_slice(), strings.as_slice()) {
        ([], [path]) => Included::Literal(path.clone()),
        (["concat"], _) => Included::Joined(Some(strings.concat())),
        (["concat", "env"], [variable, rest @ ..])
            if variable == "CARGO_MANIFEST_DIR" && rest.concat().starts_with('/') =>
        {
            Included::InPackage(rest.concat())
        }
        _ if names.contains(&"env") => Included::Generated,
        _ => Included::Joined(None),
    }
}
