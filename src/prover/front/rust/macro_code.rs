//! What rustfmt adds or drops inside the arguments and the rules of macros, which an outline has only as tokens.
//! They are parsed as rustfmt parses them, with a name in place of each `$variable`.

use ra_ap_parser::{Edition, SyntaxKind as K, T, TopEntryPoint};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Lexed, Token, group, parts, readable};
use super::optional::{ignores_a_last_comma, is_a_jump, wrapped};
use super::syntax::{Node, Syntax, check_nesting};
use crate::prover::model::{Piece, Written};

/// Of macro calls inside each other. Each level parses what it holds again.
const MOST_LEVELS: usize = 8;

struct Reader<'r> {
    is_blind: &'r dyn Fn(usize, &str) -> bool,
    /// Where the item starts, from which the offsets of tokens count.
    base: usize,
    optional: FxHashSet<usize>,
    /// By its `=>`, how long each arm's value is. Without braces and commas, nothing else says where it ends.
    arms: FxHashMap<usize, usize>,
}

/// `is_blind` says whether the macro whose name is at an offset cannot tell how the code in its arguments is spelled.
pub fn without_optional_tokens(
    code: Written,
    mut pieces: Vec<Piece>,
    is_blind: &dyn Fn(usize, &str) -> bool,
) -> Vec<Piece> {
    let text = readable(code.file.text(code.item.span.clone()));
    let lexed = Lexed::new(&text, Edition::Edition2021);
    let (optional, arms) = Default::default();
    let mut reader = Reader { is_blind, base: code.item.span.start, optional, arms };
    if check_nesting(&lexed.code).is_ok() {
        reader.calls_in(&lexed.code, 0);
    }
    let start = |piece: &Piece| Some(piece.token.span()).filter(|it| !it.is_empty()).map(|it| it.start);
    pieces.retain(|piece| start(piece).is_none_or(|start| !reader.optional.contains(&start)));
    for piece in &mut pieces {
        if let Some(length) = start(piece).and_then(|start| reader.arms.get(&start)) {
            piece.value = Some(format!("=> {length}").into_bytes());
        }
    }
    pieces
}

/// The brackets that `tokens` start with, whole, and what follows them.
fn bracketed<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    tokens.split_at_checked(group(tokens)?.0.len() + 2)
}

/// A variable keeps its `$` in its text, so that it is never taken for the name of a known macro.
fn with_variables_as_names<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut named: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        let is_a_word = token.kind == K::IDENT || token.kind.is_keyword(Edition::Edition2021);
        match named.last_mut().filter(|last| last.kind == T![$] && is_a_word) {
            Some(dollar) => dollar.kind = K::IDENT,
            None => named.push(*token),
        }
    }
    named
}

fn parse<'t>(tokens: &'t [Token<'t>], entry: TopEntryPoint) -> Option<Syntax<'t>> {
    let syntax = Syntax::parse(tokens, entry, Edition::Edition2021).ok()?;
    (!syntax.root().has_error() && syntax.root().tokens().len() == tokens.len()).then_some(syntax)
}

impl Reader<'_> {
    /// Finds the outermost calls and definitions.
    fn calls_in(&mut self, mut tokens: &[Token], level: usize) {
        while let [first, rest @ ..] = tokens {
            let follows_a_bang = rest.split_first().filter(|(bang, _)| bang.kind == T![!]).map(|it| it.1);
            let defines = first.text == "macro_rules";
            let brackets = match follows_a_bang {
                Some(after) if defines => after.get(1..).and_then(bracketed),
                Some(after) if matches!(first.kind, K::IDENT | T![#]) => bracketed(after),
                // An attribute may be a macro that reads its tokens.
                None if first.kind == T![#] => bracketed(rest),
                _ => None,
            };
            tokens = brackets.map_or(rest, |(_, after)| after);
            match brackets.filter(|_| first.kind == K::IDENT && level < MOST_LEVELS) {
                Some((rules, _)) if defines => self.rules(rules, level + 1),
                Some((arguments, _)) => self.arguments(*first, arguments, level + 1),
                None => {}
            }
        }
    }

    fn rules(&mut self, rules: &[Token], level: usize) {
        // Braces around one of these are not optional.
        let takes_statements = rules.windows(2).any(|pair| {
            matches!(pair, [colon, fragment] if colon.kind == T![:] && matches!(fragment.text, "stmt" | "item"))
        });
        let mut rest = group(rules).filter(|_| !takes_statements).map_or(&[][..], |(inside, _)| inside);
        while let Some((_, [equals, greater, after @ ..])) = group(rest)
            && (equals.kind, greater.kind) == (T![=], T![>])
            && let Some((body, after)) = group(after)
        {
            let body = with_variables_as_names(body);
            if let Some(statements) = parse(&body, TopEntryPoint::MacroStmts) {
                self.code(&body, statements.root().parts(), level);
            }
            rest = after.get(1..).unwrap_or_default();
        }
    }

    fn arguments(&mut self, name: Token, brackets: &[Token], level: usize) {
        let is_a_list = brackets.first().is_some_and(|open| open.kind != T!['{']);
        if !is_a_list || !(self.is_blind)(self.base + name.start, name.word()) {
            return;
        }
        match parse(brackets, TopEntryPoint::Expr) {
            // The macro matches the commas of the list itself.
            Some(list) => self.code(brackets, list.root().parts(), level),
            // Some may be types or patterns.
            None => {
                for argument in group(brackets).into_iter().flat_map(|(inside, _)| parts(inside)) {
                    if let Some(value) = parse(argument, TopEntryPoint::Expr) {
                        self.code(argument, [value.root()].into_iter(), level);
                    }
                }
            }
        }
    }

    fn code<'n>(&mut self, tokens: &[Token], nodes: impl Iterator<Item = Node<'n>>, level: usize) {
        let mut pending: Vec<Node> = nodes.collect();
        while let Some(node) = pending.pop() {
            self.node(node);
            pending.extend(node.parts());
        }
        self.calls_in(tokens, level);
    }

    fn node(&mut self, node: Node) {
        let mut optional: Vec<&Token> = Vec::new();
        if ignores_a_last_comma(node) || node.is(K::USE_TREE_LIST) {
            let last = node.parts().last().map_or(usize::MAX, Node::end);
            let commas = node.children().filter(|child| child.is(T![,]) && child.start() >= last);
            optional.extend(commas.flat_map(Node::tokens));
        }
        if node.is(K::STMT_LIST) {
            optional
                .extend(node.parts().last().filter(|it| is_a_jump(*it)).and_then(|it| it.tokens().last()));
        }
        if node.is(K::BLOCK_EXPR) && wrapped(node).is_some_and(|it| it.is_an_expression() || is_a_jump(it)) {
            optional.extend(node.tokens().first().into_iter().chain(node.tokens().last()));
        }
        self.optional.extend(optional.iter().map(|token| self.base + token.start));
        if let Some((arrow, value)) = node.child(T![=>]).zip(node.parts().last()) {
            let counts = |token: &&Token| !matches!(token.kind, T![,] | T![;] | T!['{'] | T!['}']);
            self.arms.insert(self.base + arrow.start(), value.tokens().iter().filter(counts).count());
        }
    }
}
