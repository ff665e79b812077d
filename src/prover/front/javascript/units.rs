//! Gives each comment to the declaration that it touches, or to an item of its own.

use bstr::ByteSlice;

use super::jsdoc;
use super::syntax::Node;
use super::tape::Tape;
use crate::prover::model::{Copying, Form, Import, Item, Kind, Mention, Reference, Role, Span, Timing};

/// A declaration with the comments that belong to it.
pub struct Unit<'a> {
    /// `None` for text that does not parse.
    pub node: Option<Node<'a>>,
    pub code: Span,
    /// With its comments.
    pub span: Span,
}

impl Tape {
    fn line_breaks(&self, between: Span) -> usize {
        self.text(between).find_iter("\n").count()
    }

    fn is_at_the_top(&self) -> bool {
        self.imports.is_empty()
            && self.position().is_none()
            && self.items.iter().all(|item| item.role == Role::Header)
    }

    fn comment_item(&mut self, span: Span) {
        let role = if self.is_at_the_top() { Role::Header } else { Role::Comment };
        let item = Item { role, kind: Kind::Comment, span: span.clone(), ..Item::default() };
        let Some(imports) = jsdoc::only_imports(self.text(span.clone())) else {
            self.begin_item(item);
            return self.end_item(span.end);
        };
        // Each file that uses a type needs its own tag. The borders around the tags say nothing.
        self.pass(span.start);
        let within = |part: Span| span.start + part.start..span.start + part.end;
        for tag in imports {
            let (whole, specifier) = (within(tag.span), within(tag.specifier));
            self.replace(span.start..whole.start, |writer, span| writer.skip(span));
            let (role, copying) = (Role::Comment, Copying::PerFile);
            self.begin(Item { role, copying, span: whole.clone(), ..item.clone() });
            self.replace(whole, |writer, span| {
                let (mention, offset, timing) = (Mention::Imported, specifier.start, Timing::Never);
                writer.leaf(span.start..offset);
                let reference = Reference { mention, path: tag.path, offset, timing, ..Reference::default() };
                writer.reference(reference, specifier.clone());
                writer.leaf(specifier.end..span.end);
            });
            self.end();
        }
        self.replace(span, |writer, span| writer.skip(span));
    }

    pub fn begin_item(&mut self, item: Item) {
        self.pass(item.span.start);
        self.begin(item);
    }

    pub fn end_item(&mut self, offset: usize) {
        self.pass(offset);
        self.end();
    }

    /// Writes the comments in `gap` that stand by themselves. Returns where those start that lead up to code.
    pub fn loose_comments(&mut self, gap: Span, is_before_code: bool) -> usize {
        let mut runs: Vec<Span> = Vec::new();
        for comment in self.comments_in(gap.clone()) {
            match runs.last_mut().filter(|run| self.line_breaks(run.end..comment.start) <= 1) {
                Some(run) => run.end = comment.end,
                None => runs.push(comment),
            }
        }
        let is_a_licence = |run: &Span| {
            self.is_at_the_top() && self.text(run.clone()).to_lowercase().contains_str("copyright")
        };
        let leading = runs
            .pop_if(|run| is_before_code && self.line_breaks(run.end..gap.end) <= 1 && !is_a_licence(run));
        runs.into_iter().for_each(|run| self.comment_item(run));
        leading.map_or(gap.end, |run| run.start)
    }

    /// Takes the comments around `code`, between the ends of its neighbours.
    pub fn unit<'a>(&mut self, node: Option<Node<'a>>, code: Span, room: Span) -> Unit<'a> {
        let start = self.loose_comments(room.start..code.start, true);
        let trailing = self.comments_in(code.end..room.end).next();
        let end = trailing
            .filter(|comment| self.line_breaks(code.end..comment.start) == 0)
            .map_or(code.end, |comment| comment.end);
        Unit { node, code, span: start..end }
    }

    /// Records what an import statement does, with its comments, in place of its tokens.
    pub fn write_imports(&mut self, unit: &Unit, imports: Vec<Import>) {
        let leading = self.comments_in(unit.span.start..unit.code.start).last();
        leading.into_iter().for_each(|last| self.comment_item(unit.span.start..last.end));
        let rest = unit.code.start..unit.span.end;
        let comments = self.comments_in(rest.clone()).map(|comment| Import {
            form: Form::Comment,
            source: self.text(comment).trim_ascii_end().escape_ascii().to_string(),
            ..Import::default()
        });
        let imports: Vec<Import> = imports.into_iter().chain(comments).collect();
        self.replace(rest, |writer, span| writer.skip(span));
        self.list(unit.code.clone(), imports);
    }

    pub fn list(&mut self, statement: Span, imports: impl IntoIterator<Item = Import>) {
        self.imports.extend(imports.into_iter().map(|import| Import {
            span: statement.clone(),
            is_certain: true,
            ..import
        }));
    }
}
