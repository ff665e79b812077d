//! Macro calls that stand for items.
//!
//! Where the arguments are themselves items, as in `cfg_if!`, they are outlined as such, so that their modules,
//! imports and definitions resolve. Each keeps its place in the call, since the macro may depend on it.

use std::hash::BuildHasher;

use ra_ap_parser::{SyntaxKind as K, T, TopEntryPoint};
use rustc_hash::FxBuildHasher;

use super::outliner::Outliner;
use super::units::Unit;
use super::visibility::visibility;
use crate::prover::front::rust::lexer::{Token, group, spelled};
use crate::prover::front::rust::library;
use crate::prover::front::rust::syntax::Node;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Kind, Name, Namespace};

/// The last name of the macro's path.
pub fn called<'n>(call: Node<'n>) -> &'n str {
    call.child(K::PATH).and_then(|path| path.child(K::PATH_SEGMENT)).map_or("", Node::word)
}

/// Where the rows of items are among the tokens of a call's brackets.
fn branches(name: &str, tokens: &[Token]) -> Vec<std::ops::Range<usize>> {
    let inside = 1..tokens.len().saturating_sub(1);
    if !matches!(name, "cfg_if" | "cfg_select") {
        return vec![inside];
    }
    let (mut found, mut at) = (Vec::new(), inside.start);
    while let Some(rest @ [first, ..]) = tokens.get(at..inside.end) {
        let length = group(rest).map(|(held, _)| held.len());
        found.extend(length.filter(|_| first.kind == T!['{']).map(|length| at + 1..at + 1 + length));
        at += length.map_or(1, |length| length + 2);
    }
    found
}

/// A name that follows a declaring keyword outside any inner bracket, and the tokens of its visibility.
struct Declared<'t, 'a> {
    name: Name,
    offset: usize,
    visibility: &'t [Token<'a>],
}

fn declared<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<Declared<'t, 'a>> {
    let (mut found, mut written, mut rest) =
        (Vec::new(), &[][..], group(tokens).map_or(&[][..], |(inside, _)| inside));
    while let Some((token, after)) = rest.split_first() {
        let namespace = match token.kind {
            T![fn] | T![static] | T![const] => Some(Namespace::Value),
            T![enum] | T![trait] | T![type] => Some(Namespace::Type),
            T![struct] => Some(Namespace::Any),
            _ => None,
        };
        let name = after
            .iter()
            .find(|next| !matches!(next.kind, T![ref] | T![mut]))
            .filter(|next| next.kind == K::IDENT);
        if let Some((name, namespace)) = name.zip(namespace) {
            let name = Name::new(name.word(), namespace);
            found.push(Declared { name, offset: token.start, visibility: std::mem::take(&mut written) });
        }
        match token.kind {
            T![pub] => {
                let limit = group(after).filter(|_| after.first().is_some_and(|next| next.kind == T!['(']));
                written = rest.get(..limit.map_or(1, |(inside, _)| inside.len() + 3)).unwrap_or_default();
            }
            T![;] | T![,] | T!['{'] => written = &[],
            _ => {}
        }
        // In `*const T` nothing is declared.
        let skipped =
            usize::from(token.kind == T![*] && after.first().is_some_and(|next| next.kind == T![const]));
        rest = group(rest).map_or(after.get(skipped..).unwrap_or_default(), |(_, after)| after);
    }
    found
}

impl Outliner<'_> {
    pub fn only_declares(&self, call: Node) -> bool {
        library::only_declares(called(call))
    }

    pub fn declared_in_call(&self, call: Node) -> Vec<Name> {
        let tokens = call.child(K::TOKEN_TREE).map_or(&[][..], Node::tokens);
        declared(tokens).into_iter().map(|declared| declared.name).collect()
    }

    /// Writes the brackets of a call whose arguments are only tokens, and the visibility of what they declare.
    pub fn item_arguments(&mut self, call: Node, tree: Node) {
        let (mut tokens, mut left_out) = (self.lexed.glued(tree.tokens()), Vec::new());
        for Declared { name, offset, visibility: written } in declared(tree.tokens()) {
            self.writer.visibility(visibility(name, written, offset));
            left_out.extend(written.iter().map(|token| token.start).filter(|_| self.only_declares(call)));
        }
        tokens
            .iter_mut()
            .filter(|token| left_out.binary_search(&token.start).is_ok())
            .for_each(|token| token.kind = K::TOMBSTONE);
        self.token_tree(&tokens, called(call));
    }

    /// Returns whether the arguments are items, and so were written.
    pub fn items_in_macro(&mut self, unit: &Unit) -> bool {
        let (call, name) = (unit.node, called(unit.node));
        let Some(tree) = call.child(K::TOKEN_TREE).filter(|_| !self.only_declares(call)) else {
            return false;
        };
        let (tokens, ranges) = (tree.tokens(), branches(name, tree.tokens()));
        let parse = |range: &std::ops::Range<usize>| {
            self.parse(tokens.get(range.clone())?, TopEntryPoint::MacroItems)
        };
        let Some(parsed) = ranges.iter().map(parse).collect::<Option<Vec<_>>>() else { return false };
        let definitions = || {
            let all = parsed.iter().flat_map(|syntax| syntax.root().children());
            all.filter(|node| !matches!(node.kind(), K::USE | K::MODULE))
        };
        if parsed.iter().all(|syntax| syntax.root().children().next().is_none()) {
            return false;
        }
        let names = FxBuildHasher.hash_one(definitions().map(Node::name).collect::<Vec<_>>());
        let (count, mut place) = (definitions().count(), 0);

        let outer = self.wrappers.clone();
        self.wrappers.extend(self.cfgs(call));
        let (around, mut head, mut at) = (self.wrappers.clone(), format!("{name}!"), 0);
        self.parsed_macros += 1;
        for (range, syntax) in ranges.iter().zip(&parsed) {
            let before = tokens.get(at..range.start).unwrap_or_default();
            let inside = before.last().map_or(0, |last| last.end())
                ..tokens.get(range.end).map_or(0, |next| next.start);
            self.shell(unit, before, at == 0, inside.start);
            // A branch depends on those before it. Their hash keeps a long chain short.
            let own =
                spelled(&self.lexed.glued(before.get(1..before.len().saturating_sub(1)).unwrap_or_default()));
            head = if at == 0 {
                format!("{head} {own}")
            } else {
                format!("{name}! {:x} {own}", FxBuildHasher.hash_one(&head))
            };
            self.each_unit(syntax.root().children(), inside, |this, member| {
                this.wrappers.push(RustFact::InMacro(head.trim_end().to_owned()).into());
                if !matches!(member.node.kind(), K::USE | K::MODULE) {
                    place += 1;
                    this.wrappers.push(RustFact::AmongMacroItems { place, count, names }.into());
                }
                this.declaration(member);
                this.wrappers.truncate(around.len());
            });
            at = range.end;
        }
        self.parsed_macros -= 1;
        self.shell(unit, tokens.get(at..).unwrap_or_default(), false, unit.span.end);
        self.wrappers = outer;
        true
    }

    /// Writes what the call has between two rows of items, up to `end`, as an item of its own.
    fn shell(&mut self, unit: &Unit, tokens: &[Token], is_first: bool, end: usize) {
        let start = if is_first { unit.span.start } else { tokens.first().map_or(end, |first| first.start) };
        let kind = if is_first { Kind::MacroCall } else { Kind::Text };
        self.writer.begin(self.blank_item(kind, start..end, is_first));
        if is_first {
            unit.node.children().take_while(|part| !part.is(K::TOKEN_TREE)).for_each(|part| self.node(part));
        }
        self.token_tree(&self.lexed.glued(tokens), "");
        let semicolon = unit.node.child(T![;]).filter(|semicolon| semicolon.start() < end);
        semicolon.into_iter().for_each(|semicolon| self.node(semicolon));
        self.end();
    }
}
