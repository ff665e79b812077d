//! Divides a module into items and imports.

use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::forms::Forms;
use super::grammar::{GRAMMAR, field, kind, parts, undecorated};
use super::scopes::{Level, Scope};
use super::{classify, layout};
use crate::prover::front::syntax::Node;
use crate::prover::front::writer::Writer;
use crate::prover::model::{
    Activity, Copying, Fact, Item, ItemId, Kind, Name, Outline, Reference, Role, Span, Timing,
};
use crate::prover::words::qualified_words;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Python asks the module itself for these.
const MODULE_HOOKS: [&str; 4] = ["__getattr__", "__dir__", "__all__", "__path__"];

pub struct Outliner<'a> {
    pub writer: Writer,
    pub forms: &'a Forms,
    pub scopes: Vec<Scope<'a>>,
    pub timing: Timing,
    pub has_lazy_annotations: bool,
    pub in_annotation: bool,
    pub open_brackets: usize,
    pub at_statement_start: bool,
    /// The static methods of the class being written.
    pub static_methods: Vec<String>,
    /// The first parameter of the method being written, and the depth of its scope.
    pub receiver: Option<(String, usize)>,
    /// Local imports, by statement and name, that some use can be reached without.
    pub uncertain_imports: FxHashSet<(usize, String)>,
    /// Blocks that were left out to become items of their own, with the scopes around them.
    pub extracted: Vec<(String, Vec<Node<'a>>, Vec<Scope<'a>>)>,
    pub is_in_extracted_block: bool,
    /// Neither an import nor code has been seen yet.
    pub in_header: bool,
    has_docstring: bool,
}

pub fn outline(source: &Arc<[u8]>, forms: &Forms) -> Result<Outline, String> {
    let encoding = layout::encoding(source)?;
    let syntax = GRAMMAR.parse(source)?;
    let mut outliner = Outliner {
        writer: Writer::new(Arc::clone(source)),
        forms,
        scopes: Vec::new(),
        timing: Timing::Load,
        has_lazy_annotations: false,
        in_annotation: false,
        open_brackets: 0,
        at_statement_start: true,
        static_methods: Vec::new(),
        receiver: None,
        uncertain_imports: FxHashSet::default(),
        extracted: Vec::new(),
        is_in_extracted_block: false,
        in_header: true,
        has_docstring: false,
    };
    if source.starts_with(BYTE_ORDER_MARK) {
        outliner.writer.begin(Item {
            role: Role::Header,
            kind: Kind::ByteOrderMark,
            span: 0..3,
            is_pinned: true,
            ..Item::default()
        });
        outliner.writer.end();
    }
    let root = syntax.root();
    outliner.body(&if root.is("ERROR") {
        vec![root]
    } else {
        root.children().filter(|child| child.is_named()).collect()
    });
    outliner.write_extracted_blocks();
    outliner.link_local_imports();
    outliner.settle_copies();
    outliner.mark_calls_of_own_code();
    for item in outliner.writer.items.iter_mut().filter(|item| !source[item.span.clone()].is_ascii()) {
        item.conditions.extend(encoding.iter().map(|name| Fact::from(format!("the encoding {name}"))));
    }
    outliner.writer.finish()
}

impl<'a> Outliner<'a> {
    pub fn newlines_between(&self, end: usize, start: usize) -> usize {
        self.writer.source[end..start.max(end)].find_iter("\n").count()
    }

    /// Writes the statements of a module or class, each with the comments that touch it.
    pub fn body(&mut self, nodes: &[Node<'a>]) {
        let mut rest = nodes;
        while let Some(first) = rest.first() {
            if self.take_as_trimming(*first) {
                rest = &rest[1..];
                continue;
            }
            let stands_alone = |node: &Node| {
                let is_first_lines = node.start() < 200 && self.newlines_between(0, node.start()) < 2;
                node.start() == 0 && node.bytes().starts_with(b"#!")
                    || (is_first_lines && node.bytes().contains_str("coding"))
            };
            let touches = |pair: &[Node]| {
                self.newlines_between(pair[0].end(), pair[1].start()) <= 1 && !stands_alone(&pair[0])
            };
            let run = rest.windows(2).take_while(|pair| pair[0].is(kind::comment) && touches(pair)).count();
            let (comments, last) = (&rest[..run], rest[run]);
            let is_licence = self.in_header
                && comments.iter().any(|comment| comment.text().to_lowercase().contains("copyright"));
            let taken = if last.is(kind::comment) {
                self.comment_item(&rest[..=run]);
                run + 1
            } else if run > 0
                && (is_licence || self.is_import_like(last) || (self.in_header && is_docstring(last)))
            {
                self.comment_item(comments);
                run
            } else if self.try_imports(last) {
                1
            } else {
                let trailing = rest.get(run + 1).filter(|next| {
                    next.is(kind::comment) && self.newlines_between(last.end(), next.start()) == 0
                });
                self.statement_item(comments, last, trailing.copied());
                run + 1 + usize::from(trailing.is_some())
            };
            rest = &rest[taken..];
        }
    }

    pub fn comment_item(&mut self, comments: &[Node<'a>]) {
        let span = comments[0].start()..comments[comments.len() - 1].end();
        let is_pinned = span.start == 0 && comments[0].bytes().starts_with(b"#!");
        let is_readable = self.writer.source[span.clone()].is_utf8()
            || layout::encoding(&self.writer.source).is_ok_and(|name| name.is_some());
        let role = if self.in_header && is_readable { Role::Header } else { Role::Comment };
        self.writer.begin(Item { role, kind: Kind::Comment, span, is_pinned, ..Item::default() });
        if is_pinned {
            self.writer.mark("first line");
        }
        comments.iter().for_each(|comment| self.comment(*comment));
        self.writer.end();
    }

    fn statement_item(&mut self, comments: &[Node<'a>], statement: Node<'a>, trailing: Option<Node<'a>>) {
        let in_class = !self.scopes.is_empty();
        let span = comments.first().unwrap_or(&statement).start()..trailing.unwrap_or(statement).end();
        if in_class && statement.is(kind::pass_statement) && span == statement.span() {
            // It only fills a class that may have been emptied.
            return self.writer.skip(span);
        }
        let is_unparsed = !in_class
            && (statement.is(kind::future_import_statement)
                || layout::is_malformed(&self.writer.source, statement));
        let is_docstring = is_docstring(statement)
            && !is_unparsed
            && if in_class { is_first_statement(statement) } else { self.in_header && !self.has_docstring };
        let binds = Scope::of(Level::Class, [statement]).assigned.into_iter().map(Name::from).collect();
        let mut item = Item { binds, span, ..classify::describe(statement, in_class) };
        if is_docstring {
            (item.role, item.kind) = (if in_class { Role::Field } else { Role::Header }, Kind::Docstring);
        }
        item.is_pinned |= !in_class
            && (item.binds.iter().any(|name| MODULE_HOOKS.contains(&name.as_str()))
                || (is_docstring && self.writer.source.contains_str("__doc__")));
        if item.role == Role::Header && !is_valid_prose(statement.bytes()) {
            item.role = Role::Comment;
        }
        if item.kind == Kind::String {
            item.conditions.extend(
                self.writer
                    .items
                    .last()
                    .map(|documented| Fact::from(format!("its place after `{}`", documented.word()))),
            );
        }
        if is_unparsed
            && !matches!(undecorated(statement).kind(), kind::function_definition | kind::class_definition)
        {
            item =
                Item { kind: Kind::Statement, span: item.span, activity: Activity::Runs, ..Item::default() };
        }
        (self.in_header, self.has_docstring) = (self.in_header && is_docstring, true);

        self.writer.begin(self.forms.adjust(item, statement));
        comments.iter().for_each(|comment| self.comment(*comment));
        self.at_statement_start = true;
        if is_unparsed {
            self.unparsed(statement);
        } else if is_docstring {
            self.writer.prose(statement.span());
        } else if !self.extracted_function(statement) {
            self.definition_or_statement(statement, in_class);
        }
        if !is_unparsed && statement.bytes().starts_with(b"__all__") {
            self.mention_strings(statement);
        }
        trailing.inspect(|comment| self.comment(*comment));
        self.writer.end();
    }

    fn definition_or_statement(&mut self, statement: Node<'a>, in_class: bool) {
        let definition = undecorated(statement);
        let omitted = classify::static_decorator(statement).filter(|_| in_class);
        for decorator in statement.children().filter(|child| *child != definition && definition != statement)
        {
            match omitted.filter(|omitted| *omitted == decorator && !super::grammar::has_comment(decorator)) {
                Some(_) => self.writer.skip(decorator.span()),
                None => self.node(decorator),
            }
            self.at_statement_start = true;
        }
        match definition.field(field::body).filter(|_| definition.is(kind::class_definition)) {
            Some(body) => self.container(definition, body),
            None if definition.is(kind::function_definition) => {
                self.function(definition, in_class && omitted.is_none())
            }
            None => self.node(definition),
        }
    }

    fn container(&mut self, class: Node<'a>, body: Node<'a>) {
        let colon = class.children().find(|child| child.is(":")).unwrap_or(body);
        let is_in_head = |child: &Node| {
            child.start() <= colon.start()
                || (child.is(kind::comment)
                    && !self.writer.source[colon.end()..child.start()].contains(&b'\n'))
        };
        let (head, members): (Vec<Node>, Vec<Node>) = class.children().partition(is_in_head);
        head.into_iter().for_each(|child| self.node(child));
        self.writer.flush_comments();

        let members = members.into_iter().flat_map(|node| {
            if node == body { body.children().filter(|child| child.is_named()).collect() } else { vec![node] }
        });
        let statics = parts(body).filter(|member| classify::static_decorator(*member).is_some());
        let statics = statics
            .filter_map(|member| undecorated(member).field(field::name))
            .map(|name| name.text().into_owned());
        let outer = std::mem::replace(&mut self.static_methods, statics.collect());
        self.scopes.push(Scope::of(Level::Container, [body]));
        self.body(&members.collect::<Vec<_>>());
        self.scopes.pop();
        self.static_methods = outer;
    }

    /// Text that cannot be parsed may use any of its words, at any time, and may bind some.
    fn unparsed(&mut self, statement: Node<'a>) {
        self.writer.unparsed(statement.span(), ".");
        let (source, words) =
            (Arc::clone(&self.writer.source), qualified_words(&self.writer.source, statement.span(), "."));
        let Some(item) = self.writer.current() else { return };
        let at_load: Vec<Reference> = item
            .references
            .iter()
            .map(|reference| Reference { timing: Timing::Load, ..reference.clone() })
            .collect();
        item.references.extend(at_load);
        if statement.bytes().contains_str("from .") {
            item.references.push(Reference {
                path: vec![super::resolver::OWN_PACKAGE.to_owned()],
                offset: statement.start(),
                ..Reference::default()
            });
        }
        if item.role == Role::Statement {
            let has_import = statement.bytes().contains_str("import");
            let may_bind = |span: &Span| {
                has_import
                    || source[span.end..].trim_ascii_start().starts_with(b"=")
                    || [b"def", b"ass"]
                        .iter()
                        .any(|end| source[..span.start].trim_ascii_end().ends_with(*end))
            };
            let names: std::collections::BTreeSet<String> =
                words.into_iter().filter(|(span, _)| may_bind(span)).flat_map(|(_, path)| path).collect();
            item.binds = names.into_iter().map(Name::from).collect();
        }
    }

    /// The strings of a computed `__all__` must go on naming something.
    fn mention_strings(&mut self, statement: Node<'a>) {
        for string in statement.descendants().filter(|node| node.is(kind::string)) {
            self.mention_words(string.span());
        }
    }

    fn link_local_imports(&mut self) {
        for import in self.writer.imports.iter_mut().filter(|import| import.is_local) {
            import.is_certain = !self.uncertain_imports.contains(&(import.span.start, import.name.clone()));
        }
    }

    /// A harmless name is not harmless if this file defines it, and nor is a base class with hooks.
    fn mark_calls_of_own_code(&mut self) {
        let items = &mut self.writer.items;
        let has_hooks = |index: ItemId| {
            items
                .ids_after(index)
                .map(|id| &items[id])
                .take_while(|member| member.parent.is_some())
                .any(|member| member.binds.iter().any(|name| name == "__init_subclass__"))
        };
        let is_metaclass = |item: &Item| {
            item.references.iter().any(|base| {
                matches!(base.path.last().map(String::as_str), Some("type" | "ABCMeta" | "EnumMeta"))
            })
        };
        let callable = items.entries().filter(|(index, item)| {
            item.kind == Kind::Function
                || (item.kind == Kind::Class && (has_hooks(*index) || is_metaclass(item)))
        });
        let callable: FxHashSet<String> =
            callable.flat_map(|(_, item)| item.binds.iter().map(|name| name.word.clone())).collect();
        for index in items.ids() {
            if items[index]
                .references
                .iter()
                .any(|reference| reference.timing == Timing::Load && callable.contains(&reference.path[0]))
            {
                let outermost =
                    std::iter::successors(Some(index), |index| items[*index].parent).last().unwrap_or(index);
                items[outermost].activity = items[outermost].activity.max(Activity::Reads);
            }
        }
    }

    /// A copy is not as good as the original once anything rebinds or configures that.
    fn settle_copies(&mut self) {
        let crate::prover::model::Body { items, rebound, .. } = &mut *self.writer;
        let top_level = || items.iter().filter(|item| item.parent.is_none());
        let mut seen = FxHashSet::default();
        let repeated = top_level()
            .flat_map(|item| &item.binds)
            .map(|name| &name.word)
            .filter(|name| !seen.insert(*name));
        let changing: FxHashSet<String> = repeated.chain(rebound.iter()).cloned().collect();
        let configures = |reference: &&Reference| {
            reference.path.len() > 1
                && (reference.is_write
                    || ["set", "add", "remove"].iter().any(|verb| reference.path[1].starts_with(verb)))
        };
        let configured: FxHashSet<String> = items
            .iter()
            .flat_map(|item| &item.references)
            .filter(configures)
            .map(|reference| reference.path[0].clone())
            .collect();
        for item in items.iter_mut().filter(|item| item.parent.is_none()) {
            let is_changing = item.binds.iter().any(|name| changing.contains(&name.word));
            if is_changing || item.binds.iter().any(|name| configured.contains(&name.word)) {
                item.copying = Copying::Never;
            }
            item.is_variable |= is_changing && item.kind == Kind::Constant;
        }
    }
}

/// A new docstring is compared with nothing, so it may hold nothing that could stop the compiler.
fn is_valid_prose(docstring: &[u8]) -> bool {
    docstring.is_utf8()
        && (docstring.starts_with(b"r")
            || !["\\U", "\\u", "\\x", "\\N"].iter().any(|escape| docstring.contains_str(escape)))
}

pub fn is_docstring(statement: Node) -> bool {
    super::grammar::sole_expression(statement).is_some_and(|string| {
        string.is(kind::string)
            && statement.span() == string.span()
            && matches!(string.bytes(), [b'"' | b'\'', ..] | [b'r' | b'R' | b'u' | b'U', b'"' | b'\'', ..])
    })
}

pub fn is_first_statement(statement: Node) -> bool {
    statement.parent().and_then(|block| parts(block).next()) == Some(statement)
}
