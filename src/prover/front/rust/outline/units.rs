//! Groups the declarations of a file or a block with the comments that touch them.

use bstr::ByteSlice;
use ra_ap_parser::SyntaxKind as K;

use super::outliner::Outliner;
use crate::prover::front::rust::syntax::Node;
use crate::prover::model::{Item, Kind, Role, Span};

pub struct Unit<'n> {
    pub node: Node<'n>,
    /// The declaration, with any text before it that does not parse and may be part of it.
    pub code: Span,
    /// With its comments.
    pub span: Span,
}

impl Unit<'_> {
    pub fn follows_an_error(&self) -> bool {
        self.code.start < self.node.start()
    }
}

/// Whether a child of a file or a block is a whole declaration.
pub fn is_whole(node: Node) -> bool {
    match node.kind() {
        K::ATTR => node.tokens().get(1).is_some_and(|token| token.kind == K::BANG),
        K::SHEBANG | K::FRONTMATTER => true,
        K::ERROR => node.word() == ";",
        K::VISIBILITY | K::ABI => false,
        _ => !node.is_token(),
    }
}

impl Outliner<'_> {
    fn is_outer_doc(&self, comment: &Span) -> bool {
        matches!(self.writer.text(comment.clone()), [b'/', b'/', b'/', ..] | [b'/', b'*', b'*', ..])
    }

    fn is_inner_doc(&self, comment: &Span) -> bool {
        self.writer.text(comment.clone()).get(2) == Some(&b'!')
    }

    fn line_breaks(&self, gap: Span) -> usize {
        self.writer.text(gap).find_iter("\n").count()
    }

    pub fn is_at_the_top(&self) -> bool {
        self.writer.imports.is_empty() && self.writer.items.iter().all(|item| item.role == Role::Header)
    }

    /// Writes the comments before `end` as one item.
    pub fn comment_item(&mut self, end: usize, is_header: bool) {
        let Some(last) = self.comments.iter().take_while(|comment| comment.start < end).last() else {
            return;
        };
        let span = self.comments.first().map_or(0, |first| first.start)..last.end;
        let role = if is_header { Role::Header } else { Role::Comment };
        self.writer.begin(Item { role, kind: Kind::Comment, span, ..Item::default() });
        self.end();
    }

    /// Writes the comments before `next` that stand alone. Those that belong to a declaration there are left.
    pub fn lone_comments(&mut self, next: usize, is_a_declaration: bool) {
        loop {
            let mut ahead = self.comments.iter().take_while(|comment| comment.start < next).peekable();
            let Some(&first) = ahead.peek() else { return };
            let (mut run, mut is_bound, mut joins) = (Vec::new(), false, true);
            while let Some(comment) = ahead.next().filter(|_| joins) {
                is_bound |= self.is_outer_doc(comment);
                let (start, is_inner) =
                    ahead.peek().map_or((next, false), |it| (it.start, self.is_inner_doc(it)));
                joins = (is_bound || self.line_breaks(comment.end..start) <= 1)
                    && self.is_inner_doc(comment) == is_inner;
                run.push(comment);
            }
            let (is_header, end) = (self.is_at_the_top(), run.last().map_or(next, |last| last.end));
            let is_a_licence =
                || self.writer.text(first.start..end).to_ascii_lowercase().contains_str("copyright");
            if !(joins && is_a_declaration) {
                self.comment_item(end, is_header || self.is_inner_doc(first));
            } else if is_header && is_a_licence() {
                let licence = run.iter().skip(1).take_while(|comment| !self.is_outer_doc(comment)).last();
                self.comment_item(licence.map_or(first.end, |last| last.end), true);
            } else {
                return;
            }
        }
    }

    /// Writes the lone comments before a declaration, which must end before `limit` with its own.
    pub fn unit<'n>(&mut self, node: Node<'n>, start: usize, limit: usize) -> Unit<'n> {
        self.lone_comments(start, true);
        let first = self.comments.first().map_or(start, |comment| comment.start.min(start));
        let next = self.comments.get(self.comments.partition_point(|comment| comment.start < node.end()));
        let trailing =
            next.filter(|next| next.start < limit && self.line_breaks(node.end()..next.start) == 0);
        Unit {
            node,
            code: start..node.end(),
            span: first..trailing.map_or(node.end(), |comment| comment.end),
        }
    }
}
