//! Confines syntax that the grammar lacks to the declaration that holds it.
//!
//! The grammar's own recovery may take in the declarations around an error, or split one in two.

use rustc_hash::FxHashSet;

use super::grammar::GRAMMAR;
use super::lexer;
use crate::prover::front::syntax::Node;
use crate::prover::model::Span;

/// A copy of `source` with a raw string in place of each declaration that does not parse, and where those start.
pub fn masked(source: &[u8], root: Node) -> Result<(Vec<u8>, FxHashSet<usize>), String> {
    let sound: FxHashSet<Span> = root.children().filter(|node| !node.has_error()).map(Node::span).collect();
    let (mut copy, mut starts) = (source.to_vec(), FxHashSet::default());
    for span in lexer::declarations(source).into_iter().flatten().filter(|span| !sound.contains(span)) {
        let Some(text) = copy.get_mut(span.clone()) else { continue };
        if GRAMMAR.parse(&[text, &b"\n"[..]].concat())?.root().has_error()
            && let [first, inside @ .., last] = text
        {
            inside.fill(b' ');
            (*first, *last) = (b'`', b'`');
            starts.insert(span.start);
        }
    }
    Ok((copy, starts))
}
