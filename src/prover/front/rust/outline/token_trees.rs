//! Attributes and the arguments of macros. They are only tokens, so anything shaped like a path is taken for one.

use ra_ap_parser::{SyntaxKind as K, T};
use rustc_hash::FxHashSet;

use super::outliner::Outliner;
use super::paths::{names, span_of};
use crate::prover::front::rust::attributes::Attribute;
use crate::prover::front::rust::includes::{self, Included};
use crate::prover::front::rust::lexer::Token;
use crate::prover::front::rust::syntax::Node;
use crate::prover::front::rust::{library, use_trees};
use crate::prover::model::{Mention, Namespace, Reference, TokenKind};

/// What a pair of brackets holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Code,
    /// Code whose keys are fields or the names of arguments, and never names in scope.
    Values,
    Stringified,
    /// The rules of a macro.
    Rules,
    /// What a rule matches.
    Verbatim,
    /// Attributes without their `#`.
    Attributes,
    /// Attributes of a field or a variant, which no macro can be.
    Helpers,
    Derives,
    /// The arguments of an attribute.
    Settings,
    Predicate,
    /// A predicate and then attributes.
    CfgAttr {
        of_a_field: bool,
    },
}

impl Content {
    fn of_call(name: &str) -> Self {
        match name {
            "macro_rules" => Self::Rules,
            "stringify" => Self::Stringified,
            "cfg" => Self::Predicate,
            _ if library::takes_values(name) => Self::Values,
            _ => Self::Code,
        }
    }

    /// rustfmt adds a comma at the end of these, and they ignore it.
    fn ignores_a_last_comma(self) -> bool {
        matches!(self, Self::Values | Self::Derives | Self::Predicate | Self::Attributes | Self::Helpers)
    }
}

/// The keys of attributes whose strings are code, by their endings.
const CODE_KEYS: [&str; 12] = [
    "with", "default", "_if", "from", "into", "bound", "remote", "getter", "function", "custom", "crate",
    "_as",
];

/// How many tokens the path at the start of `tokens` has.
fn path_length(previous: Option<Token>, tokens: &[Token]) -> usize {
    let continues = previous
        .is_some_and(|it| it.is_segment() || matches!(it.kind, T![>] | T![>>] | T![')'] | K::SELF_TYPE_KW));
    let start = match tokens {
        [dollar, root, ..] if dollar.kind == T![$] && root.kind == T![crate] => 2,
        [joint, name, ..] if joint.kind == T![::] && name.kind == K::IDENT && !continues => 2,
        [name, ..] if name.is_segment() => 1,
        _ => return 0,
    };
    let steps = tokens.get(start..).unwrap_or_default().chunks(2);
    start
        + 2 * steps
            .take_while(|pair| matches!(pair, [joint, name] if joint.kind == T![::] && name.is_segment()))
            .count()
}

/// A place in a row of tokens.
#[derive(Clone, Copy)]
struct Cursor<'t, 'a> {
    before: &'t [Token<'a>],
    rest: &'t [Token<'a>],
}

impl<'a> Cursor<'_, 'a> {
    /// From 1.
    fn back(self, steps: usize) -> Option<Token<'a>> {
        self.before.get(self.before.len().checked_sub(steps)?).copied()
    }

    fn kind_back(self, steps: usize) -> K {
        self.back(steps).map_or(K::EOF, |token| token.kind)
    }

    /// From 0.
    fn kind_ahead(self, steps: usize) -> K {
        self.rest.get(steps).map_or(K::EOF, |token| token.kind)
    }

    /// What the bracket here holds.
    fn opened(self, outer: Content, of_a_field: bool) -> Content {
        let word = |steps| self.back(steps).filter(|token| token.kind == K::IDENT).map(Token::word);
        let is_an_attribute =
            self.kind_back(1) == T![#] || (self.kind_back(1) == T![!] && self.kind_back(2) == T![#]);
        match (outer, self.back(1).map(|token| token.text)) {
            (Content::Verbatim | Content::Stringified | Content::Predicate, _) => outer,
            (Content::CfgAttr { .. }, _) => Content::Predicate,
            (Content::Rules, previous) => {
                if previous == Some("=>") {
                    Content::Code
                } else {
                    Content::Verbatim
                }
            }
            _ if is_an_attribute => {
                if of_a_field {
                    Content::Helpers
                } else {
                    Content::Attributes
                }
            }
            _ if self.kind_back(1) == T![!]
                && let Some(name) = word(2) =>
            {
                Content::of_call(name)
            }
            _ if self.kind_back(2) == T![!] && word(3) == Some("macro_rules") => Content::Rules,
            (Content::Attributes | Content::Helpers, Some("cfg")) => Content::Predicate,
            (Content::Attributes | Content::Helpers, Some("cfg_attr")) => {
                Content::CfgAttr { of_a_field: outer == Content::Helpers }
            }
            (Content::Attributes | Content::Helpers, Some("unsafe")) => outer,
            (Content::Attributes, Some("derive")) => Content::Derives,
            (Content::Attributes | Content::Helpers, Some(name)) if library::is_inert_attribute(name) => {
                Content::Verbatim
            }
            (Content::Attributes | Content::Helpers | Content::Derives | Content::Settings, _) => {
                Content::Settings
            }
            _ => Content::Code,
        }
    }
}

impl Outliner<'_> {
    pub fn attribute(&mut self, node: Node) {
        let of_a_field = node
            .parent()
            .is_some_and(|it| matches!(it.kind(), K::RECORD_FIELD | K::TUPLE_FIELD | K::VARIANT));
        let tokens = self.lexed.glued(node.tokens());
        let is_of_the_item = node.parent().is_some_and(|owner| Some(owner.start()) == self.conditioned);
        if is_of_the_item && Attribute(&tokens).is_only_a_cfg() {
            return self.skip(node.span());
        }
        self.row(&tokens, Content::Code, of_a_field);
    }

    /// Writes glued tokens, which are the brackets of a call of the macro `called` if that is not empty.
    /// A tombstone is left out.
    pub fn token_tree(&mut self, tokens: &[Token], called: &str) {
        if includes::is_include(called) && self.include(tokens) > 0 {
            return;
        }
        self.row(tokens, Content::of_call(called), false);
    }

    fn row(&mut self, tokens: &[Token], first: Content, of_a_field: bool) {
        let keys = tokens.windows(2).filter_map(|pair| match pair {
            [key, sign] if key.kind == K::IDENT && sign.kind == T![=] => Some(key.word()),
            _ => None,
        });
        let (keys, mut open, mut at): (FxHashSet<&str>, Vec<Content>, usize) =
            (keys.collect(), Vec::new(), 0);
        while let Some((before, rest @ [token, ..])) = tokens.split_at_checked(at) {
            let (cursor, content) = (Cursor { before, rest }, open.last().copied().unwrap_or(Content::Code));
            let mut length = 1;
            match token.kind {
                K::TOMBSTONE => self.skip(token.span()),
                _ if token.opens() => {
                    let is_include = cursor.kind_back(1) == T![!]
                        && cursor.back(2).is_some_and(|it| includes::is_include(it.text));
                    length = if is_include { self.include(rest) } else { 0 };
                    if length == 0 {
                        open.push(if at == 0 { first } else { cursor.opened(content, of_a_field) });
                        self.leaves(&[*token]);
                        length = 1;
                    }
                }
                _ if token.closes() => {
                    open.pop();
                    self.leaves(&[*token]);
                }
                T![,] if content.ignores_a_last_comma() && rest.get(1).is_some_and(|next| next.closes()) => {
                    self.skip(token.span())
                }
                T![,] if let (Content::CfgAttr { of_a_field }, Some(top)) = (content, open.last_mut()) => {
                    *top = if of_a_field { Content::Helpers } else { Content::Attributes };
                    self.leaves(&[*token]);
                }
                _ if content == Content::Verbatim && token.kind != K::STRING => self.leaves(&[*token]),
                K::STRING | K::BYTE_STRING | K::C_STRING => self.string(*token, cursor, content, &keys),
                K::LIFETIME_IDENT => self.lifetime(*token),
                T![use] => self.imported_paths(*token, rest),
                _ => length = self.word(*token, cursor, content),
            }
            at += length;
        }
    }

    /// Returns how many tokens it wrote: the brackets and the path, if that is one string.
    fn include(&mut self, tokens: &[Token]) -> usize {
        let embedded = |path: String| Reference {
            mention: Mention::Embedded,
            path: vec![path],
            offset: span_of(tokens).start,
            ..Reference::default()
        };
        match (includes::read(tokens), tokens) {
            (Included::Literal(path), [open, string, rest @ ..]) if string.kind == K::STRING => {
                let commas = rest.iter().take_while(|token| token.kind == T![,]).take(1).count();
                self.leaves(&[*open]);
                self.reference(Reference { offset: string.start, ..embedded(path) }, string.span());
                rest.iter().take(commas).for_each(|comma| self.skip(comma.span()));
                self.leaves(rest.get(commas..=commas).unwrap_or_default());
                return 3 + commas;
            }
            (Included::Joined(Some(path)) | Included::InPackage(path), _) => {
                self.writer.mention(embedded(path))
            }
            (Included::Generated, _) => {}
            _ => self.writer.mention(embedded(".".to_owned())),
        }
        0
    }

    fn string(&mut self, string: Token, cursor: Cursor, content: Content, keys: &FxHashSet<&str>) {
        self.token(TokenKind::Text, string.span());
        let key = cursor.back(2).filter(|_| cursor.kind_back(1) == T![=]);
        match content {
            Content::Code | Content::Values => {
                self.captures(string, |word| keys.contains(word) && content == Content::Values)
            }
            Content::Settings
                if key.is_some_and(|key| CODE_KEYS.iter().any(|ending| key.text.ends_with(ending))) =>
            {
                self.code_in_string(string);
            }
            // In an attribute, a capture in lower case is a field.
            Content::Settings => self.captures(string, |word| !word.starts_with(char::is_uppercase)),
            _ => {}
        }
    }

    /// The names in the braces of a `use` are no paths by themselves.
    fn imported_paths(&mut self, keyword: Token, tokens: &[Token]) {
        self.leaves(&[keyword]);
        let tree = tokens.get(1..).unwrap_or_default();
        if tree.get(path_length(None, tree) + 1).is_some_and(|next| next.kind == T!['{']) {
            for used in use_trees::read(tree).into_iter().filter(|used| used.path.len() > 1) {
                self.implied(used.path, Namespace::Any, keyword.span(), true);
            }
        }
    }

    fn note(&mut self, mention: Mention, namespace: Namespace, name: Token) {
        self.leaves(&[name]);
        let path = vec![name.word().to_owned()];
        self.writer.mention(Reference {
            mention,
            namespace,
            path,
            offset: name.start,
            ..Reference::default()
        });
    }

    /// Writes a path or any other token, and returns how many tokens that has.
    fn word(&mut self, token: Token, cursor: Cursor, content: Content) -> usize {
        let length = path_length(cursor.back(1), cursor.rest);
        let path = cursor.rest.get(..length).unwrap_or_default();
        let (previous, next) = (cursor.kind_back(1), cursor.kind_ahead(length));
        let is_a_variable = previous == T![$];
        let is_declared = matches!(previous, T![fn] | T![struct] | T![enum] | T![trait] | T![mod] | T![type]);
        let is_lower = length == 1 && !token.word().starts_with(char::is_uppercase);
        let is_a_key = is_lower && matches!(next, T![:] | T![=]);
        let is_a_value = previous == T![=] || next == T![!];
        match content {
            _ if previous == T![.] && matches!(token.kind, K::IDENT | K::INT_NUMBER) => {
                self.token(TokenKind::Member, token.span())
            }
            _ if length == 0 || is_a_variable || is_declared => self.leaves(&[token]),
            _ if previous == T![::] => self.token(TokenKind::Member, token.span()),
            Content::Predicate | Content::CfgAttr { .. } if next != T!['('] => {
                self.note(Mention::Tested, Namespace::Any, token)
            }
            Content::Predicate | Content::CfgAttr { .. } => self.leaves(&[token]),
            Content::Attributes if length == 1 && !is_a_value && library::is_inert_attribute(token.text) => {
                self.note(Mention::Implicit, Namespace::Macro, token);
            }
            Content::Helpers if length == 1 && !is_a_value => self.leaves(&[token]),
            Content::Attributes | Content::Helpers
                if matches!(token.text, "rustfmt" | "clippy" | "diagnostic") =>
            {
                self.leaves(path);
                return length;
            }
            Content::Settings if is_lower && !is_a_value => self.leaves(&[token]),
            // A key may be a field or the name of an argument, or the macro may make a use of it.
            Content::Code | Content::Values if is_a_key => {
                self.token(if next == T![:] { TokenKind::Member } else { TokenKind::Leaf }, token.span());
                if content == Content::Code || next == T![=] {
                    self.implied(vec![token.word()], Namespace::Any, token.span(), true);
                }
            }
            _ => {
                if token.kind == T![$] || content == Content::Stringified {
                    let spelled = if content == Content::Stringified {
                        names(path).join("::")
                    } else {
                        "$crate".to_owned()
                    };
                    self.writer.mark(&spelled);
                }
                let is_a_macro = next == T![!]
                    || (previous != T![=]
                        && matches!(content, Content::Attributes | Content::Helpers | Content::Derives));
                // What a repetition or a variable continues is a module or a type.
                let namespace = if is_a_macro {
                    Namespace::Macro
                } else if next == T![::] {
                    Namespace::Type
                } else {
                    Namespace::Any
                };
                self.plain_path(path, namespace, !is_a_macro);
                return length;
            }
        }
        1
    }
}
