//! The part of outlining that languages with braces share: tokens, comments and local scopes.

use crate::prover::front::syntax::Node;
use crate::prover::front::writer::Writer;
use crate::prover::model::{BlindCall, Form, Import, Item, Kind, Reference, Role, Span, Timing, TokenKind};

use bstr::ByteSlice;
use itertools::Itertools;

/// Node kinds that need no code to handle.
pub struct Kinds {
    pub comments: &'static [&'static str],
    /// Compared as text, in which a path may follow a move.
    pub strings: &'static [&'static str],
    /// Compared byte for byte, white space included.
    pub verbatim: &'static [&'static str],
    /// Name a member of a value.
    pub members: &'static [&'static str],
    /// Lists in which a trailing comma means nothing.
    pub comma_lists: &'static [&'static str],
    /// What joins the parts of a qualified name.
    pub separator: &'static str,
}

/// A declaration with the comments and attributes that belong to it.
#[derive(Clone)]
pub struct Unit<'a> {
    pub leading: Vec<Node<'a>>,
    pub node: Node<'a>,
    pub trailing: Option<Node<'a>>,
}

impl Unit<'_> {
    pub fn span(&self) -> Span {
        self.leading.first().unwrap_or(&self.node).start()..self.trailing.unwrap_or(self.node).end()
    }
}

pub fn texts(names: &[Node]) -> Vec<String> {
    names.iter().map(|name| name.text().into_owned()).collect()
}

/// The text of a node with each run of white space as one space.
pub fn squeezed(node: Node) -> String {
    node.text().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn enclosing<'a>(node: Node<'a>, kinds: &[&str]) -> Option<Node<'a>> {
    node.ancestors().find(|outer| kinds.contains(&outer.kind()))
}

pub fn child<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    node.children().find(|child| child.is(kind))
}

pub fn fields<'a>(node: Node<'a>, field: &'a str) -> impl Iterator<Item = Node<'a>> {
    node.children().filter(move |child| child.role() == field && child.is_named())
}

pub trait Walker<'a> {
    const KINDS: Kinds;

    fn writer(&mut self) -> &mut Writer;

    /// Writes a node that needs more than its tokens, and returns whether it did.
    fn special(&mut self, node: Node<'a>) -> bool;

    /// Writes one declaration of a file or container.
    fn unit(&mut self, unit: Unit<'a>);

    /// Whether a comment or attribute belongs to the next declaration even across a blank line.
    fn is_prefix(&self, _node: Node) -> bool {
        false
    }

    /// Whether a comment is about the file, even where it touches a declaration.
    fn is_about_the_file(&self, _comment: Node) -> bool {
        false
    }

    fn is_comment(node: Node) -> bool {
        Self::KINDS.comments.contains(&node.kind())
    }

    /// The children that carry meaning.
    fn parts(node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        node.children().filter(|child| child.is_named() && !Self::is_comment(*child))
    }

    fn node(&mut self, node: Node<'a>) {
        let kind = node.kind();
        if self.special(node) || (node.bytes().trim_ascii().is_empty() && !node.is_named()) {
        } else if Self::is_comment(node) {
            self.writer().comment(node.span());
        } else if Self::KINDS.strings.contains(&kind) {
            self.writer().token(TokenKind::Text, node.span());
        } else if Self::KINDS.members.contains(&kind) {
            self.writer().token(TokenKind::Member, node.span());
        } else if node.is_leaf() || Self::KINDS.verbatim.contains(&kind) {
            self.writer().leaf(node.span());
        } else {
            self.writer().open(kind);
            self.children(node);
            self.writer().close();
        }
    }

    fn children(&mut self, node: Node<'a>) {
        let ends_in_a_rest = || {
            Self::parts(node)
                .last()
                .is_some_and(|last| last.bytes().starts_with(b"...") && !last.kind().contains("spread"))
        };
        let is_list = Self::KINDS.comma_lists.contains(&node.kind()) && !ends_in_a_rest();
        let last = Self::parts(node).last().filter(|_| is_list).map_or(usize::MAX, Node::end);
        let mut is_first_comma = true;
        for child in node.children() {
            if child.is(",") && child.start() >= last && std::mem::take(&mut is_first_comma) {
                self.writer().skip(child.span());
            } else {
                self.node(child);
            }
        }
    }

    /// Writes a qualified name as one reference, keeping any comment inside it.
    fn qualified(&mut self, node: Node<'a>, reference: Reference) {
        self.writer().reference(Reference { offset: node.start(), ..reference }, node.span());
        node.descendants()
            .filter(|inner| Self::is_comment(*inner))
            .for_each(|comment| self.writer().comment(comment.span()));
    }

    /// Records a call whose callee is no reference.
    fn blind_call(&mut self, method: Option<Node>, depth: u8) {
        if let Some(item) = self.writer().current() {
            item.blind_calls.push(BlindCall { method: method.map(|name| name.text().into_owned()), depth });
        }
    }

    /// Says when the open item, which does not parse, runs.
    fn may_do_anything(&mut self, timing: Timing, depth: u8) {
        self.blind_call(None, depth);
        let Some(item) = self.writer().current() else { return };
        item.assigns_through_locals = true;
        for reference in &mut item.references {
            (reference.timing, reference.depth) = (timing, depth);
        }
    }

    /// Writes the declarations of a file or container, each with the comments that touch it.
    fn body(&mut self, nodes: impl Iterator<Item = Node<'a>>) {
        let nodes: Vec<Node> = nodes.filter(|node| node.is_named()).collect();
        let source = std::sync::Arc::clone(&self.writer().source);
        let breaks = |one: Node, other: Node| {
            source
                .get(one.start() + one.bytes().trim_ascii_end().len()..other.start().max(one.end()))
                .unwrap_or_default()
                .find_iter("\n")
                .count()
        };
        let mut rest = nodes.as_slice();
        while let Some(&first) = rest.first() {
            let writer = self.writer();
            let is_header = writer.imports.is_empty()
                && writer.position().is_none()
                && writer.items.iter().all(|item| item.role == Role::Header);
            let is_leading = |node: Node| Self::is_comment(node) || self.is_prefix(node);
            let mut is_bound = false;
            let mut joins = |(one, next): &(&Node, &Node)| {
                is_bound |= self.is_prefix(**one);
                is_leading(**one)
                    && (is_bound || breaks(**one, **next) <= 1)
                    && self.is_about_the_file(**one) == self.is_about_the_file(**next)
            };
            let run = rest.iter().tuple_windows().take_while(|pair| joins(pair)).count();
            let Some((leading, [node, following @ ..])) = rest.split_at_checked(run) else { return };
            let is_licence = is_header
                && leading.iter().any(|comment| comment.text().to_lowercase().contains("copyright"));
            let taken = if Self::is_comment(*node) && leading.iter().all(|node| Self::is_comment(*node)) {
                self.comments(&[leading, &[*node]].concat(), is_header || self.is_about_the_file(first));
                run + 1
            } else if is_licence && Self::is_comment(first) {
                let is_prose =
                    |node: &Node| Self::is_comment(*node) && (*node == first || !self.is_prefix(*node));
                let licence: Vec<Node> = rest.iter().copied().take_while(is_prose).collect();
                self.comments(&licence, true);
                licence.len()
            } else {
                let trailing = following
                    .first()
                    .copied()
                    .filter(|next| Self::is_comment(*next) && breaks(*node, *next) == 0);
                self.unit(Unit { leading: leading.to_vec(), node: *node, trailing });
                run + 1 + usize::from(trailing.is_some())
            };
            rest = rest.get(taken..).unwrap_or_default();
        }
    }

    fn comments(&mut self, comments: &[Node<'a>], is_header: bool) {
        let Some((first, last)) = comments.first().zip(comments.last()) else { return };
        let role = if is_header { Role::Header } else { Role::Comment };
        let span = first.start()..last.start() + last.bytes().trim_ascii_end().len();
        self.writer().begin(Item { role, kind: Kind::Comment, span, ..Item::default() });
        comments.iter().for_each(|comment| self.writer().comment(comment.span()));
        self.writer().end();
    }

    /// Writes a unit as one item. `write` gives the declaration's tokens if it parses.
    fn item(&mut self, unit: &Unit<'a>, item: Item, write: impl FnOnce(&mut Self)) {
        self.writer().begin(Item { span: unit.span(), ..item });
        unit.leading.iter().for_each(|node| self.node(*node));
        if unit.node.has_error() {
            self.writer().unparsed(unit.node.span(), Self::KINDS.separator);
        } else {
            write(self);
        }
        unit.trailing.inspect(|comment| self.node(*comment));
        self.writer().end();
    }

    /// Records what an import statement does, with its comments, in place of its tokens.
    fn imports(&mut self, unit: &Unit<'a>, imports: Vec<Import>) {
        let writer = self.writer();
        let is_header =
            writer.imports.is_empty() && writer.items.iter().all(|item| item.role == Role::Header);
        let owner = writer.position();
        let comments: Vec<Node> =
            unit.leading.iter().copied().filter(|node| Self::is_comment(*node)).collect();
        let stands_apart = comments.len() == unit.leading.len() && owner.is_none();
        if stands_apart {
            self.comments(&comments, is_header);
        }
        let inner = unit.node.descendants().filter(|node| Self::is_comment(*node));
        let attached = inner.chain(unit.trailing).chain(comments.into_iter().filter(|_| !stands_apart));
        let trimmings = attached.map(|comment| Import {
            form: Form::Comment,
            source: comment.bytes().trim_ascii_end().escape_ascii().to_string(),
            ..Import::default()
        });
        let writer = self.writer();
        writer.skip(if stands_apart { unit.node.start() } else { unit.span().start }..unit.span().end);
        let placed = |import: Import| Import {
            span: unit.node.span(),
            owner,
            is_local: owner.is_some(),
            is_certain: true,
            ..import
        };
        writer.imports.extend(imports.into_iter().chain(trimmings).map(placed));
    }
}
