//! Syntax trees, copied out of tree-sitter into a form that is quick to walk many times.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::time::Instant;

use bstr::ByteSlice;
use tree_sitter::{ParseOptions, ParseState, Parser};

use crate::prover::limits;
use crate::prover::model::Span;

/// Declares the names that a language takes from its grammar, so that a test can check them.
macro_rules! grammar_names {
    ($module:ident: $($name:ident $(= $text:literal)?)*) => {
        #[allow(non_upper_case_globals)]
        pub mod $module {
            $(pub const $name: &str = ($($text,)? stringify!($name),).0;)*
            #[cfg(test)]
            pub const ALL: &[&str] = &[$($name),*];
        }
    };
}
pub(super) use grammar_names;

pub struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

impl Grammar {
    pub fn new(language: impl Into<tree_sitter::Language>) -> Self {
        let language: tree_sitter::Language = language.into();
        let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
        let kinds =
            (0..language.node_kind_count() as u16).map(|id| owned(language.node_kind_for_id(id))).collect();
        let fields =
            (0..=language.field_count() as u16).map(|id| owned(language.field_name_for_id(id))).collect();
        Self { language, kinds, fields }
    }

    /// Those of `kinds` and `fields` that the grammar does not have.
    #[cfg(test)]
    pub fn unknown<'a>(&self, kinds: &[&'a str], fields: &[&'a str]) -> Vec<&'a str> {
        let kinds = kinds.iter().filter(|kind| !self.kinds.iter().any(|known| known == *kind));
        kinds
            .chain(fields.iter().filter(|field| !self.fields.iter().any(|known| known == *field)))
            .copied()
            .collect()
    }

    /// The error says which limit the source is past.
    pub fn parse<'a>(&'a self, source: &'a [u8]) -> Result<Syntax<'a>, String> {
        check_line_structure(source)?;
        let mut parser = Parser::new();
        parser.set_language(&self.language).map_err(|error| error.to_string())?;
        let (readable, started) = (as_utf8(source), Instant::now());
        let mut on_progress = |_: &ParseState| {
            if started.elapsed() > limits::PARSE_TIME {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let tree = (parser.parse_with_options(
            &mut |at, _| readable.get(at..).unwrap_or_default(),
            None,
            Some(options),
        ))
        .ok_or_else(|| format!("parsing it takes more than {} s", limits::PARSE_TIME.as_secs()))?;
        Ok(Syntax { grammar: self, source: source.into(), nodes: flatten(&tree)? })
    }

    /// For a tree that outlives its source.
    pub fn parse_copy(&'static self, source: &[u8]) -> Result<Syntax<'static>, String> {
        Ok(Syntax { grammar: self, source: source.to_vec().into(), nodes: self.parse(source)?.nodes })
    }
}

/// Compilers end a line or a file at these, and the grammars do not: code could hide there.
pub fn check_line_structure(source: &[u8]) -> Result<(), String> {
    if source.contains(&0) || source.find_iter("\r").any(|at| source.get(at + 1) != Some(&b'\n')) {
        return Err("it has a NUL byte or a lone carriage return".to_owned());
    }
    Ok(())
}

/// A copy of the same length with a letter for each invalid byte, so that Latin-1 parses.
/// Text is always compared in the original.
fn as_utf8(source: &[u8]) -> Cow<'_, [u8]> {
    if source.is_utf8() {
        return source.into();
    }
    let chunks = <[u8]>::utf8_chunks(source);
    chunks.flat_map(|chunk| chunk.valid().bytes().chain(chunk.invalid().iter().map(|_| b'x'))).collect()
}

/// In preorder.
fn flatten(tree: &tree_sitter::Tree) -> Result<Vec<Stored>, String> {
    let (mut nodes, mut open, mut cursor) = (Vec::new(), Vec::<usize>::new(), tree.walk());
    loop {
        let node = cursor.node();
        open.push(nodes.len());
        nodes.push(Stored {
            kind: node.kind_id(),
            field: cursor.field_id().map_or(0, u16::from),
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            parent: open.iter().rev().nth(1).map_or(0, |parent| *parent as u32),
            next: 0,
            is_named: node.is_named(),
            has_error: node.has_error() || node.is_error() || node.is_missing(),
        });
        if open.len() > limits::NESTING {
            return Err(format!("it nests more than {} deep", limits::NESTING));
        }
        if cursor.goto_first_child() {
            continue;
        }
        while let Some(finished) = open.pop() {
            let next = nodes.len() as u32;
            nodes.get_mut(finished).into_iter().for_each(|node: &mut Stored| node.next = next);
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return Ok(nodes);
            }
        }
    }
}

struct Stored {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    parent: u32,
    /// The first node that is not below this one.
    next: u32,
    is_named: bool,
    has_error: bool,
}

pub struct Syntax<'a> {
    grammar: &'a Grammar,
    pub source: Cow<'a, [u8]>,
    nodes: Vec<Stored>,
}

impl Syntax<'_> {
    pub fn root(&self) -> Node<'_> {
        Node { syntax: self, index: 0 }
    }

    /// The innermost node that has the byte at `offset`.
    pub fn node_at(&self, offset: usize) -> Option<Node<'_>> {
        let index = self.nodes.partition_point(|node| node.start as usize <= offset).checked_sub(1)?;
        let last = self.root().at(index as u32);
        [last].into_iter().chain(last.ancestors()).find(|node| node.span().contains(&offset))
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
    #[expect(clippy::indexing_slicing, reason = "a node is only made from an index into its tree")]
    fn stored(self) -> &'a Stored {
        &self.syntax.nodes[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn kind(self) -> &'a str {
        self.syntax.grammar.kinds.get(usize::from(self.stored().kind)).map_or("ERROR", String::as_str)
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    /// The field that this node fills in its parent, or the empty string.
    pub fn role(self) -> &'a str {
        self.syntax.grammar.fields.get(usize::from(self.stored().field)).map_or("", String::as_str)
    }

    pub fn is_named(self) -> bool {
        self.stored().is_named
    }

    /// Whether the grammar could not parse this node or one below it.
    pub fn has_error(self) -> bool {
        self.stored().has_error
    }

    pub fn is_leaf(self) -> bool {
        self.stored().next == self.index + 1
    }

    pub fn start(self) -> usize {
        self.stored().start as usize
    }

    pub fn end(self) -> usize {
        self.stored().end as usize
    }

    pub fn span(self) -> Span {
        self.start()..self.end()
    }

    pub fn bytes(self) -> &'a [u8] {
        self.syntax.source.get(self.span()).unwrap_or_default()
    }

    pub fn text(self) -> Cow<'a, str> {
        self.bytes().to_str_lossy()
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.stored().parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index: u32| (index < self.stored().next).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.stored().next))
    }

    /// This node and everything below it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.stored().next).map(move |index| self.at(index))
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.stored().next).contains(&other.index)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.role() == name)
    }
}
