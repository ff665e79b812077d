//! The first edition lets a trait's methods leave their parameters unnamed, which the parser does not.

use ra_ap_parser::{SyntaxKind as K, T};

use super::lexer::Token;

/// What a pair of brackets holds, or what the next pair will.
#[derive(Clone, Copy, Default, PartialEq)]
enum Content {
    #[default]
    Other,
    Members,
    Parameters,
    /// A macro gets it as it is.
    Tokens,
}

#[derive(Clone, Copy, Default)]
struct Level {
    content: Content,
    next: Content,
    /// How many `<` are open.
    angles: usize,
}

/// Whether the parameter that `tokens` start with is only a type.
fn is_unnamed(tokens: &[Token]) -> bool {
    let is_a_prefix = |token: &&Token| matches!(token.kind, T![&] | T![mut] | T![ref] | K::LIFETIME_IDENT);
    let mut kinds = tokens.iter().take(8).skip_while(is_a_prefix).map(|token| token.kind);
    match [kinds.next(), kinds.next(), kinds.next()] {
        [Some(T![')'] | T![#]), ..] => false,
        [Some(T![:]), ..] => true,
        [_, Some(T![:]), third] => third == Some(T![:]),
        [first, ..] => first != Some(T![self]),
    }
}

/// The tokens with an empty `_:` before each such parameter.
pub fn named<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let (mut all, mut outer, mut level) =
        (Vec::<Token>::with_capacity(tokens.len()), Vec::new(), Level::default());
    for (at, token) in tokens.iter().enumerate() {
        let mut earlier = all.iter().rev().map(|earlier| earlier.kind);
        let (previous, second) = (earlier.next(), earlier.next());
        all.push(*token);
        match token.kind {
            _ if token.opens() => {
                let is_a_call = previous == Some(T![!]) && second == Some(K::IDENT)
                    || previous == Some(K::IDENT) && second == Some(T![!]);
                let content = match (level.next, token.kind) {
                    _ if level.content == Content::Tokens || is_a_call => Content::Tokens,
                    (Content::Members, T!['{']) | (Content::Parameters, T!['(']) if level.angles == 0 => {
                        std::mem::take(&mut level.next)
                    }
                    _ => Content::Other,
                };
                outer.push(std::mem::replace(&mut level, Level { content, ..Level::default() }));
            }
            _ if token.closes() => level = outer.pop().unwrap_or_default(),
            T![trait] => level = Level { next: Content::Members, angles: 0, ..level },
            T![fn] if level.content == Content::Members => {
                level = Level { next: Content::Parameters, angles: 0, ..level }
            }
            T![<] => level.angles += 1,
            T![>] if previous != Some(T![-]) => level.angles = level.angles.saturating_sub(1),
            _ => {}
        }
        let starts_one = level.content == Content::Parameters
            && level.angles == 0
            && matches!(token.kind, T!['('] | T![,]);
        if starts_one && is_unnamed(tokens.get(at + 1..).unwrap_or_default()) {
            all.extend([T![_], T![:]].map(|kind| Token { kind, start: token.end(), text: "" }));
        }
    }
    all
}
