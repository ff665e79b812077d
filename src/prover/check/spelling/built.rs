//! A path that code builds must lead where it led, and may be corrected so that it does.

use std::ops::Range;

use itertools::Itertools;

use super::super::checker::Checker;
use crate::prover::findings::Side;
use crate::prover::model::{ItemRef, Kind, Reference, Resolution, Span, Token, TokenKind};

/// The tokens of the one node that is written in `span`, with the nodes that hold nothing else.
fn node_in(tokens: &[Token], span: &Span) -> Option<Range<usize>> {
    let is_inside = |token: &Token| token.start < token.end && span.contains(&(token.start as usize));
    let (mut start, mut end) = (tokens.iter().position(is_inside)?, tokens.iter().rposition(is_inside)? + 1);
    let step = |token: &Token| match token.kind {
        TokenKind::Open(_) => 1,
        TokenKind::Close => -1,
        _ => 0_isize,
    };
    let steps = |range: Range<usize>| tokens.get(range).unwrap_or_default().iter().map(step);
    let (mut depth, mut lowest) = (0, 0);
    steps(start..end).for_each(|step| (depth, lowest) = (depth + step, lowest.min(depth + step)));
    let (opens, closes) = (lowest.unsigned_abs(), (depth - lowest).unsigned_abs());
    let is_whole = steps(start.checked_sub(opens)?..start).all(|step| step == 1)
        && steps(end..end + closes).filter(|step| *step == -1).count() == closes;
    (start, end) = (start - opens, end + closes);
    while tokens.get(start.wrapping_sub(1)).map(step) == Some(1) && tokens.get(end).map(step) == Some(-1) {
        (start, end) = (start - 1, end + 1);
    }
    is_whole.then_some(start..end)
}

/// An item's tokens and references, but for what differs in its corrected paths.
pub(in super::super) struct Uncorrected<'i> {
    pub tokens: Vec<Token>,
    pub references: Vec<&'i Reference>,
}

impl<'i> Uncorrected<'i> {
    /// A path that is a node goes whole. Of any other, only the strings go.
    fn of(item: &'i ItemRef, corrections: &[(Span, bool)]) -> Self {
        let nodes = corrections.iter().filter(|(_, is_a_node)| *is_a_node);
        let nodes: Vec<_> = nodes.filter_map(|(span, _)| node_in(&item.tokens, span)).collect();
        let around = |offset: usize| corrections.iter().position(|(span, _)| span.contains(&offset));
        let is_kept = |(index, token): &(usize, Token)| {
            !nodes.iter().any(|node| node.contains(index))
                && (token.kind != TokenKind::Text || around(token.start as usize).is_none())
        };
        let unnumbered = |token: Token| match token.kind {
            TokenKind::Reference(_) => Token { kind: TokenKind::Reference(0), ..token },
            _ => token,
        };
        let once_in_a_path = |(index, used): &(usize, &'i Reference)| {
            around(used.offset).map(|at| (at, &used.path)).ok_or(*index)
        };
        let references = item.references.iter().enumerate().unique_by(once_in_a_path);
        Self {
            tokens: item
                .tokens
                .iter()
                .copied()
                .enumerate()
                .filter(is_kept)
                .map(|(_, token)| unnumbered(token))
                .collect(),
            references: references.map(|(_, used)| used).collect(),
        }
    }
}

impl Checker<'_> {
    /// Both sides of an item, if some path in it was corrected to lead where it led.
    pub(in super::super) fn without_corrections<'i>(
        &self,
        before: &'i ItemRef,
        after: &'i ItemRef,
    ) -> Option<[Uncorrected<'i>; 2]> {
        if before.bytes() == after.bytes() {
            return None;
        }
        let (was, is) =
            (self.spelling.paths_in(Side::Before, before), self.spelling.paths_in(Side::After, after));
        let mut spans = [Vec::new(), Vec::new()];
        for (old, new) in was.of(before.id).iter().zip(is.of(after.id)) {
            let (old_path, new_path) = (old.phrase(&before.file), new.phrase(&after.file));
            if old_path.word != new_path.word
                && !old.is_the_file_itself()
                && self.is_built_by_the_library(after, &new.span)
                && self.is_new_path(&old_path, &new_path)
            {
                let is_a_node =
                    node_in(&before.tokens, &old.span).and(node_in(&after.tokens, &new.span)).is_some();
                spans[0].push((old.span.clone(), is_a_node));
                spans[1].push((new.span.clone(), is_a_node));
                self.note_respelling(&old_path, &new_path);
            }
        }
        (!spans[0].is_empty())
            .then(|| [Uncorrected::of(before, &spans[0]), Uncorrected::of(after, &spans[1])])
    }

    /// The references of two items that match. A corrected path may call a function more or fewer times.
    pub(in super::super) fn reference_pairs<'i>(
        &self,
        before: &'i ItemRef,
        after: &'i ItemRef,
    ) -> Vec<(&'i Reference, &'i Reference)> {
        let differ = before.references.len() != after.references.len();
        match differ.then(|| self.without_corrections(before, after)).flatten() {
            Some([old, new]) => old.references.into_iter().zip(new.references).collect(),
            None => before.references.iter().zip(&after.references).collect(),
        }
    }

    /// A function of the repository may have the name of one that works on paths, and do something else.
    fn is_built_by_the_library(&self, item: &ItemRef, span: &Span) -> bool {
        let resolver = self.after.resolver(item.file.profile);
        let used = item.references.iter().filter(|used| span.contains(&used.offset));
        used.flat_map(|used| resolver.reference(item, used)).all(|binding| match binding.target {
            Resolution::Definition(item) => !matches!(item.kind, Kind::Function | Kind::Class),
            _ => true,
        })
    }
}
