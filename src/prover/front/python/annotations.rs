//! Writes annotations. Where a move may force one into quotes or out of them, both forms are written alike.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is, Operator};

use super::outliner::Outliner;
use super::scopes::Level;
use super::shapes::dotted;
use super::syntax::Node;
use crate::prover::model::{File, Handling, ItemRef, Mention, Reference, Span, Timing, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Changed;
use crate::prover::words::{is_word_byte, qualified_words, words};

/// What an annotation with `|` in it calls.
pub const UNION: &str = "__or__";

/// The top-level names that left their files, if the commit adds quotes to annotations or removes some.
pub fn requoted_names(before: &Changed, after: &Changed) -> BTreeSet<String> {
    let quotes = |changed: &Changed| -> usize {
        let in_item = |item: ItemRef| {
            item.texts(TokenKind::Leaf).filter(|text| matches!(text.first(), Some(b'"' | b'\''))).count()
        };
        changed.files.iter().flat_map(File::all_items).map(in_item).sum()
    };
    let homes = |changed: &Changed| -> BTreeSet<(String, TreePath)> {
        let items = changed.files.iter().flat_map(File::all_items).filter(|item| item.parent.is_none());
        items.map(|item| (item.word().to_owned(), item.file.path.clone())).collect()
    };
    if quotes(before) == quotes(after) {
        return BTreeSet::new();
    }
    homes(before).difference(&homes(after)).map(|(name, _)| name.clone()).collect()
}

fn is_union(node: Node) -> bool {
    matches!(node.ast(), Some(Ast::ExprBinOp(union)) if union.op == Operator::BitOr)
}

/// The text inside a string's quotes, if it is one type that is made of names, brackets, commas and bars.
fn quoted_type(string: Node) -> Option<Span> {
    let [b'"' | b'\'', inner @ .., b'"' | b'\''] = string.bytes() else { return None };
    let mut depth = 0_usize;
    for byte in inner {
        depth = match byte {
            b'[' => depth + 1,
            b']' => depth.checked_sub(1)?,
            b',' if depth > 0 => depth,
            b'.' | b'|' | b' ' => depth,
            _ => is_word_byte(*byte).then_some(depth)?,
        };
    }
    (depth == 0 && !inner.is_empty()).then(|| string.start() + 1..string.end() - 1)
}

/// Whether its tokens alone say what it is, and would with any of its quotes taken out.
fn is_flat(node: Node) -> bool {
    let is_quoted = |part: Node| part.is(Is::ExprStringLiteral);
    match node.kind() {
        Some(Is::ExprName | Is::ExprAttribute) => dotted(node).is_some(),
        Some(Is::ExprNoneLiteral | Is::ExprEllipsisLiteral) => true,
        Some(Is::ExprStringLiteral) => quoted_type(node).is_some(),
        Some(Is::ExprSubscript) => node.first().and_then(dotted).is_some() && node.children().all(is_flat),
        Some(Is::ExprTuple) => node.children().nth(1).is_some() && node.children().all(is_flat),
        Some(Is::ExprList) => node.children().all(is_flat),
        _ => is_union(node) && node.children().all(|part| is_flat(part) && !is_quoted(part)),
    }
}

impl<'a> Outliner<'a> {
    pub fn annotation(&mut self, annotation: Node<'a>) {
        let is_of_a_local = annotation.is_in(Is::StmtAnnAssign)
            && self.scopes.last().is_some_and(|scope| scope.level == Level::Function);
        let is_lazy = self.has_lazy_annotations || is_of_a_local || annotation.is_in(Is::StmtTypeAlias);
        let (outer, timing) = (self.timing, if is_lazy { Timing::Never } else { self.timing });
        if annotation.bytes().contains(&b'|') {
            let is_evaluated = annotation.descendants().any(is_union);
            self.writer.mention(Reference {
                mention: Mention::Implicit,
                path: vec![UNION.to_owned()],
                offset: annotation.start(),
                timing: if is_evaluated { timing } else { Timing::Never },
                handling: Handling::Annotates,
                depth: self.depth,
                // `"A" | B` fails if it is evaluated.
                may_raise: is_evaluated && annotation.descendants().any(|node| node.is(Is::StringLiteral)),
                ..Reference::default()
            });
        }
        (self.timing, self.in_annotation) = (timing, true);
        if self.may_be_requoted(annotation) {
            self.flat_type(annotation)
        } else {
            self.node(annotation)
        }
        (self.timing, self.in_annotation) = (outer, false);
    }

    /// Whether it names what moved, or is part of that.
    fn may_be_requoted(&self, annotation: Node) -> bool {
        let (names, text) = (&self.plan.requoted, annotation.bytes());
        let outermost = self.writer.items.iter().rfind(|item| item.parent.is_none());
        !names.is_empty()
            && (words(text).any(|word| names.contains(&*word.to_str_lossy()))
                || outermost.is_some_and(|item| names.contains(item.word())))
            && !["(", "Literal", "Annotated"].iter().any(|part| text.contains_str(part))
            && is_flat(annotation)
    }

    fn flat_type(&mut self, node: Node<'a>) {
        self.reach(node);
        if node.is_any(&[Is::ExprName, Is::ExprAttribute]) {
            return self.node(node);
        }
        let Some(inner) = quoted_type(node).filter(|_| node.is(Is::ExprStringLiteral)) else {
            node.children().for_each(|part| self.flat_type(part));
            return self.write_up_to(node.end());
        };
        self.writer.skip(node.start()..inner.start);
        let mut written = inner.start;
        for (word, path) in qualified_words(self.syntax.source, inner.clone(), ".") {
            self.punctuation(written..word.start);
            written = word.end;
            match self.quoted_reference(word.start, path).filter(|name| name.path != ["None"]) {
                Some(reference) => self.writer.reference(reference, word),
                None => self.writer.leaf(word),
            }
        }
        self.punctuation(written..inner.end);
        self.pass_over(inner.end..node.end());
    }

    fn punctuation(&mut self, mut span: Span) {
        while let text @ [first, ..] = self.syntax.text(span.clone()) {
            let end = span.start + if text.starts_with(b"...") { 3 } else { 1 };
            if *first != b' ' {
                self.writer.leaf(span.start..end);
            }
            span.start = end;
        }
    }
}
