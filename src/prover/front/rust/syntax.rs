//! Syntax trees from rust-analyzer's parser, in a flat table. They hold no comments, and a token tree or an
//! attribute is one node over its tokens.

use std::ops::Range;
use std::sync::LazyLock;

use ra_ap_parser::{Edition, Input, Step, SyntaxKind, SyntaxKind as K, T, TopEntryPoint};

use super::lexer::Token;
use crate::prover::limits;
use crate::prover::model::Span;

/// How many operators and brackets the parser may be inside of. Counting them without parsing gives too many,
/// so this only protects the stack, and the depth of the tree is checked afterwards.
const MOST_PENDING: usize = 25 * limits::NESTING;

fn too_deep() -> String {
    format!("it nests more than {} deep", limits::NESTING)
}

/// The error says that the parser, which recurses, must not see these tokens.
pub fn check_nesting(tokens: &[Token]) -> Result<(), String> {
    /// What a bracket holds so far.
    #[derive(Clone, Copy, Default)]
    struct Level {
        outside: usize,
        operators: usize,
        /// Type arguments and closures, which go on past a comma.
        lists: usize,
    }
    let (mut outer, mut level, mut previous) = (Vec::new(), Level::default(), T![;]);
    for token in tokens {
        let goes_on = matches!(token.kind, T![else] | T![as] | T![in])
            || (token.kind.is_punct() && token.kind != T![#]);
        if token.kind == T![;] || (previous == T!['}'] && !goes_on) {
            level = Level { outside: level.outside, ..Level::default() };
        }
        let follows_a_value =
            previous.is_literal() || matches!(previous, K::IDENT | T![')'] | T![']'] | T!['}']);
        match token.kind {
            _ if token.opens() => {
                outer.push(level);
                level = Level { outside: level.outside + level.operators + 1, ..Level::default() };
            }
            _ if token.closes() => level = outer.pop().unwrap_or_default(),
            T![,] => level.operators = level.lists,
            T![>] if !matches!(previous, T![-] | T![=]) => level.lists = level.lists.saturating_sub(1),
            kind if kind == K::IDENT || kind.is_literal() => {}
            kind => {
                level.operators += 1;
                level.lists += usize::from(kind == T![<] || (kind == T![|] && !follows_a_value));
            }
        }
        if outer.len() > limits::NESTING || level.outside + level.operators > MOST_PENDING {
            return Err(too_deep());
        }
        previous = token.kind;
    }
    Ok(())
}

fn input(tokens: &[Token], edition: Edition) -> Input {
    let (mut input, mut end) = (Input::with_capacity(tokens.len()), None);
    for token in tokens {
        if token.kind == K::IDENT {
            input.push_ident(K::from_contextual_keyword(token.text, edition).unwrap_or(K::IDENT), edition);
        } else {
            if end == Some(token.start) {
                input.was_joint();
            }
            input.push(token.kind, edition);
        }
        end = (token.kind.is_punct() && !token.text.is_empty()).then(|| token.end());
    }
    input
}

struct Stored {
    kind: SyntaxKind,
    is_token: bool,
    has_error: bool,
    tokens: Range<u32>,
    parent: u32,
    /// The first node that is not below this one.
    next: u32,
}

const ABSENT: Stored =
    Stored { kind: K::ERROR, is_token: false, has_error: true, tokens: 0..0, parent: 0, next: 0 };

pub struct Syntax<'a> {
    tokens: &'a [Token<'a>],
    /// In preorder.
    nodes: Vec<Stored>,
    pub errors: usize,
}

impl<'a> Syntax<'a> {
    /// The tokens must have passed [`check_nesting`]. The error says that the tree is too deep.
    pub fn parse(tokens: &'a [Token<'a>], entry: TopEntryPoint, edition: Edition) -> Result<Self, String> {
        let mut syntax = Self { tokens, nodes: Vec::with_capacity(tokens.len() * 2), errors: 0 };
        // `hidden` is how deep the parser is inside a node whose parts are not stored.
        let (mut open, mut hidden, mut position) = (Vec::<u32>::new(), 0usize, 0u32);
        for step in entry.parse(&input(tokens, edition)).iter() {
            let (index, parent) = (syntax.nodes.len() as u32, open.last().copied().unwrap_or(0));
            let stored = |kind, is_token, length| {
                let tokens = position..position + length;
                Stored { kind, is_token, has_error: kind == K::ERROR, tokens, parent, next: index + 1 }
            };
            let mut exits = 0;
            match step {
                Step::Enter { .. } if hidden > 0 => hidden += 1,
                Step::Enter { kind } => {
                    syntax.nodes.push(stored(kind, false, 0));
                    open.push(index);
                    hidden = usize::from(matches!(kind, K::TOKEN_TREE | K::ATTR));
                }
                Step::Exit => exits = 1,
                Step::Token { kind, n_input_tokens } => {
                    syntax.nodes.extend((hidden == 0).then(|| stored(kind, true, n_input_tokens.into())));
                    position += u32::from(n_input_tokens);
                }
                Step::Error { .. } => syntax.fail(parent),
                // The lexer has split every number that is really two fields.
                Step::FloatSplit { ends_in_dot } => {
                    syntax.fail(parent);
                    position += 1;
                    exits = 1 + usize::from(!ends_in_dot);
                }
            }
            for _ in 0..exits {
                hidden = hidden.saturating_sub(1);
                if hidden == 0 {
                    syntax.close(open.pop(), position);
                }
            }
            if open.len() > limits::NESTING {
                return Err(too_deep());
            }
        }
        Ok(syntax)
    }

    fn fail(&mut self, index: u32) {
        self.errors += 1;
        self.nodes.get_mut(index as usize).into_iter().for_each(|node| node.has_error = true);
    }

    fn close(&mut self, index: Option<u32>, position: u32) {
        let next = self.nodes.len() as u32;
        let Some(node) = index.and_then(|index| self.nodes.get_mut(index as usize)) else { return };
        (node.next, node.tokens.end) = (next, position);
        let (parent, has_error) = (node.parent, node.has_error);
        self.nodes.get_mut(parent as usize).into_iter().for_each(|parent| parent.has_error |= has_error);
    }

    pub fn root(&self) -> Node<'_> {
        Node { syntax: self, index: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    syntax: &'a Syntax<'a>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn stored(self) -> &'a Stored {
        self.syntax.nodes.get(self.index as usize).unwrap_or(&ABSENT)
    }

    pub fn kind(self) -> SyntaxKind {
        self.stored().kind
    }

    pub fn kind_name(self) -> &'static str {
        static NAMES: LazyLock<Vec<String>> =
            LazyLock::new(|| (0..K::__LAST as u16).map(|kind| format!("{:?}", K::from(kind))).collect());
        NAMES.get(self.kind() as usize).map_or("", String::as_str)
    }

    pub fn is_an_expression(self) -> bool {
        self.is(K::LITERAL) || (!self.is_token() && self.kind_name().ends_with("_EXPR"))
    }

    pub fn is(self, kind: SyntaxKind) -> bool {
        self.kind() == kind
    }

    pub fn is_token(self) -> bool {
        self.stored().is_token
    }

    /// Whether this node or one below it did not parse.
    pub fn has_error(self) -> bool {
        self.stored().has_error
    }

    pub fn tokens(self) -> &'a [Token<'a>] {
        let Range { start, end } = self.stored().tokens;
        self.syntax.tokens.get(start as usize..end as usize).unwrap_or_default()
    }

    pub fn start(self) -> usize {
        self.tokens().first().map_or(0, |first| first.start)
    }

    pub fn end(self) -> usize {
        self.tokens().last().map_or(0, |last| last.end())
    }

    pub fn span(self) -> Span {
        self.start()..self.end()
    }

    /// The name that its first token spells.
    pub fn word(self) -> &'a str {
        self.tokens().first().map_or("", |first| first.word())
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Self { index: self.stored().parent, ..self })
    }

    pub fn is_in(self, kind: SyntaxKind) -> bool {
        self.parent().is_some_and(|parent| parent.is(kind))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// With its tokens, and without any node that has none.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index: u32| (index < self.stored().next).then_some(Self { index, ..self });
        let all = std::iter::successors(within(self.index + 1), move |child| within(child.stored().next));
        all.filter(|child| !child.tokens().is_empty())
    }

    /// The children that are no tokens.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| !child.is_token())
    }

    pub fn child(self, kind: SyntaxKind) -> Option<Self> {
        self.children().find(|child| child.is(kind))
    }

    /// The name that it declares.
    pub fn name(self) -> Option<&'a str> {
        self.child(K::NAME).map(Self::word)
    }
}
