//! Divides a module into items and imports.

use std::collections::BTreeSet;
use std::sync::Arc;

use bstr::ByteSlice;
use ruff_python_ast::NodeKind as Is;
use rustc_hash::{FxHashMap, FxHashSet};

use super::export_list::{self, EXPORT_LIST};
use super::layout::{self, Entry};
use super::plan::Plan;
use super::recovery::BYTE_ORDER_MARK;
use super::scopes::{Level, Scope};
use super::shapes::{is_lone_string, name_of};
use super::syntax::{Node, Syntax, with_tree};
use super::testing::HOOKS;
use super::{classify, imports, settle};
use crate::prover::front::syntax::check_line_structure;
use crate::prover::front::writer::Writer;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{
    Activity, Copying, Item, Kind, Mention, Name, Outline, Reference, Role, Span, SymbolId, Timing,
};
use crate::prover::words::{is_among, qualified_words};

/// Python asks the module itself for these.
const MODULE_HOOKS: [&str; 4] = ["__getattr__", "__dir__", EXPORT_LIST, "__path__"];

/// A function that was left out of the one around it.
pub struct Hoisted<'a> {
    pub function: Node<'a>,
    pub span: Span,
    pub scopes: Vec<Scope<'a>>,
}

pub struct Outliner<'a> {
    pub writer: Writer,
    pub syntax: &'a Syntax<'a>,
    /// The first of the lexer's tokens that is not accounted for.
    pub next_token: usize,
    pub plan: &'a Plan,
    pub scopes: Vec<Scope<'a>>,
    /// By where each is named, which is outside the scope that it belongs to.
    pub parameters: FxHashMap<usize, SymbolId>,
    pub timing: Timing,
    /// How many functions of the item are around what is being written.
    pub depth: u8,
    /// The index of each reference that is called, extended or changed, by its text.
    pub acted_on: FxHashMap<Span, u32>,
    pub has_lazy_annotations: bool,
    pub in_annotation: bool,
    /// The static methods of the class being written.
    pub static_methods: FxHashSet<String>,
    /// The first parameter of the method being written.
    pub receiver: Option<SymbolId>,
    /// Local imports, by statement and name, that some use can be reached without.
    pub uncertain_imports: FxHashSet<(usize, String)>,
    pub export_list: FxHashMap<usize, Vec<String>>,
    pub hoisted: Vec<Hoisted<'a>>,
    /// Neither an import nor code has been seen yet.
    pub in_header: bool,
    has_docstring: bool,
    encoding: Option<String>,
}

pub fn outline(source: &Arc<[u8]>, plan: &Plan) -> Result<Outline, String> {
    let encoding = layout::encoding(source)?;
    check_line_structure(source)?;
    with_tree(source, |module| {
        let outliner = Outliner {
            writer: Writer::new(Arc::clone(source)),
            syntax: module.syntax,
            next_token: 0,
            plan,
            scopes: Vec::new(),
            parameters: FxHashMap::default(),
            timing: Timing::Load,
            depth: 0,
            acted_on: FxHashMap::default(),
            has_lazy_annotations: false,
            in_annotation: false,
            static_methods: FxHashSet::default(),
            receiver: None,
            uncertain_imports: FxHashSet::default(),
            export_list: export_list::read(module),
            hoisted: Vec::new(),
            in_header: true,
            has_docstring: false,
            encoding,
        };
        outliner.module(module)
    })?
}

impl<'a> Outliner<'a> {
    fn module(mut self, module: Node<'a>) -> Result<Outline, String> {
        if self.syntax.source.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            let (role, kind, span) = (Role::Header, Kind::ByteOrderMark, 0..BYTE_ORDER_MARK.len());
            self.writer.begin(Item { role, kind, span, is_pinned: true, ..Item::default() });
            self.writer.end();
        }
        self.body(&layout::entries(module));
        self.write_hoisted_functions();
        for offset in layout::mixed_indentation(self.syntax) {
            self.writer.fault(offset, PythonFact::MixedIndentation);
        }
        for import in self.writer.imports.iter_mut().filter(|import| import.is_local) {
            import.is_certain = !self.uncertain_imports.contains(&(import.span.start, import.name.clone()));
        }
        settle::copies(&mut self.writer);
        for item in self.writer.items.iter_mut() {
            let encoding = self.encoding.clone().filter(|_| !self.syntax.text(item.span.clone()).is_ascii());
            item.conditions.extend(encoding.map(|name| PythonFact::Encoding(name).into()));
            let all = &self.syntax.legacy;
            let later = all.iter().skip(all.partition_point(|span| span.start < item.span.start));
            for span in later.take_while(|span| span.start < item.span.end) {
                let text = self.syntax.text(span.clone()).to_str_lossy().into_owned();
                item.conditions.push(PythonFact::Legacy(text).into());
                item.is_pinned = true;
            }
        }
        self.writer.finish()
    }

    fn newlines_between(&self, end: usize, start: usize) -> usize {
        self.syntax.text(end..start).find_iter("\n").count()
    }

    fn is_shebang(&self, comment: &Span) -> bool {
        comment.start == 0 && self.syntax.source.starts_with(b"#!")
    }

    /// Whether `one` is a comment about what follows it.
    fn leads_into(&self, one: &Entry, next: &Entry) -> bool {
        let is_first_lines = one.span.start < 200 && self.newlines_between(0, one.span.start) < 2;
        one.statement.is_none()
            && self.newlines_between(one.span.end, next.span.start) <= 1
            && !self.is_shebang(&one.span)
            && !(is_first_lines && self.syntax.text(one.span.clone()).contains_str("coding"))
    }

    /// Writes the statements of a module or class, each with the comments that touch it.
    fn body(&mut self, mut rest: &[Entry<'a>]) {
        while let Some(first) = rest.first() {
            let is_trimming = first.statement.is_none() && self.take_as_trimming(&first.span);
            let taken = if is_trimming { 1 } else { self.next_item(rest).unwrap_or(1) };
            rest = rest.get(taken..).unwrap_or_default();
        }
    }

    /// Writes what `entries` start with, and returns how many of them that takes.
    fn next_item(&mut self, entries: &[Entry<'a>]) -> Option<usize> {
        let pairs = entries.iter().zip(entries.iter().skip(1));
        let run = pairs.take_while(|(one, next)| self.leads_into(one, next)).count();
        let (comments, last) = (entries.get(..run)?, entries.get(run)?);
        let Some(statement) = last.statement else {
            self.comment_item(entries.get(..=run)?);
            return Some(run + 1);
        };
        let is_licence = |comment: &Entry| {
            self.syntax.text(comment.span.clone()).to_ascii_lowercase().contains_str("copyright")
        };
        let is_import_like = self.is_import_like(statement);
        let ends_the_header =
            self.in_header && (is_lone_string(statement) || comments.iter().any(is_licence));
        if run > 0 && (is_import_like || ends_the_header) {
            self.comment_item(comments);
            return Some(run);
        }
        if is_import_like {
            self.import_like(statement);
            return Some(1);
        }
        let trailing = (entries.get(run + 1)).filter(|next| {
            next.statement.is_none() && self.newlines_between(last.span.end, next.span.start) == 0
        });
        self.statement_item(statement, entries.first()?.span.start..trailing.unwrap_or(last).span.end);
        Some(run + 1 + usize::from(trailing.is_some()))
    }

    pub fn comment_item(&mut self, comments: &[Entry]) {
        let Some((first, last)) = comments.first().zip(comments.last()) else { return };
        let (span, is_pinned) = (first.span.start..last.span.end, self.is_shebang(&first.span));
        let is_readable = self.syntax.text(span.clone()).is_utf8() || self.encoding.is_some();
        let role = if self.in_header && is_readable { Role::Header } else { Role::Comment };
        self.writer.begin(Item { role, kind: Kind::Comment, span, is_pinned, ..Item::default() });
        if is_pinned {
            self.writer.mark("first line");
        }
        comments.iter().for_each(|comment| self.comment(comment.span.clone()));
        self.writer.end();
    }

    fn statement_item(&mut self, statement: Node<'a>, span: Span) {
        let in_class = !self.scopes.is_empty();
        if in_class && statement.is(Is::StmtPass) && span == statement.span() {
            // It only fills a class that may have been emptied.
            return self.pass_over(span);
        }
        let is_unparsed = !in_class && (statement.broken().is_some() || imports::is_future(statement));
        let is_docstring = is_lone_string(statement)
            && if in_class { statement.is_first() } else { self.in_header && !self.has_docstring };
        let item = match is_unparsed {
            true => classify::describe_unparsed(statement),
            false => self.describe(statement, in_class, is_docstring),
        };
        (self.in_header, self.has_docstring) = (self.in_header && is_docstring, true);
        let is_hook = !in_class && MODULE_HOOKS.iter().any(|hook| item.has_word(hook));
        let is_tested_here = statement.bytes().contains_str(">>> ")
            && ["testmod(", "DocTestSuite("].iter().any(|runner| self.syntax.source.contains_str(runner));
        let is_pinned = item.is_pinned || is_hook || (is_tested_here && !in_class);
        let item = Item { span: span.clone(), is_pinned, ..item };

        self.writer.begin(self.as_planned(item, statement));
        self.next_token = self.syntax.token_index(span.start);
        self.write_up_to(statement.start());
        if is_unparsed {
            self.unparsed(statement);
        } else if is_docstring {
            self.docstring(statement);
        } else if statement.is(Is::StmtClassDef) {
            self.container(statement);
        } else if statement.is(Is::StmtFunctionDef) {
            self.function_item(statement, &span, in_class);
        } else {
            self.node(statement);
        }
        // The strings of a computed `__all__` must go on naming something.
        if statement.bytes().starts_with(EXPORT_LIST.as_bytes()) {
            let strings = statement.descendants().filter(|node| node.is(Is::StringLiteral));
            strings.for_each(|string| self.mention_words(string.span()));
        }
        self.write_up_to(span.end);
        self.writer.end();
    }

    fn describe(&self, statement: Node<'a>, in_class: bool, is_docstring: bool) -> Item {
        let binds = Scope::of(Level::Class, [statement]).names().map(Name::any).collect();
        let mut item = Item { binds, ..classify::describe(statement, in_class) };
        // Each module of tests has its own.
        if !in_class && is_among(HOOKS, item.word()) && !matches!(item.word(), "setup" | "teardown") {
            item.copying = Copying::PerFile;
        }
        if is_docstring {
            item.kind = Kind::Docstring;
            item.is_pinned = !in_class && self.syntax.source.contains_str("__doc__");
            item.role = match in_class {
                true => Role::Field,
                false if is_valid_prose(statement.bytes()) => Role::Header,
                false => Role::Comment,
            };
        } else if item.kind == Kind::String {
            let documented = self.writer.items.last().map(|documented| documented.word().to_owned());
            item.conditions.extend(documented.map(|name| PythonFact::PlaceAfter(name).into()));
        }
        item
    }

    fn container(&mut self, class: Node<'a>) {
        let Some(block) = class.body() else { return };
        let depth = self.scopes.len();
        for child in class.children().filter(|child| *child != block) {
            self.part_of_a_definition(child);
        }
        if classify::runs_its_own_methods(class) {
            self.blind_call(None);
        }
        let (colon, mut members) = (layout::extent(block).start, layout::entries(block));
        let is_in_the_head =
            |first: &Entry| first.statement.is_none() && self.newlines_between(colon, first.span.start) == 0;
        let head_end =
            if members.first().is_some_and(is_in_the_head) { members.remove(0).span.end } else { colon };
        self.write_up_to(head_end);
        self.writer.flush_comments();

        let statics = block.children().filter(|member| classify::static_decorator(*member).is_some());
        let statics = statics.map(|member| name_of(member).into_owned()).collect();
        let outer = std::mem::replace(&mut self.static_methods, statics);
        self.scopes.push(Scope::of(Level::Container, [block]));
        self.body(&members);
        self.scopes.truncate(depth);
        self.static_methods = outer;
        self.next_token = self.syntax.token_index(members.last().map_or(head_end, |last| last.span.end));
    }

    /// Text that cannot be parsed may use any of its words, at any time, and may bind some.
    fn unparsed(&mut self, statement: Node<'a>) {
        self.writer.unparsed(statement.span(), ".");
        self.pass_over(statement.span());
        self.blind_call(None);
        let (syntax, Some(item)) = (self.syntax, self.writer.current()) else { return };
        let at_load = item.references.iter().map(|used| Reference { timing: Timing::Load, ..used.clone() });
        item.references.extend(at_load.collect::<Vec<_>>());
        if statement.bytes().contains_str("from .") {
            let (mention, path) = (Mention::Imported, vec![".".to_owned()]);
            item.references.push(Reference {
                mention,
                path,
                offset: statement.start(),
                ..Reference::default()
            });
        }
        if item.activity == Activity::Runs {
            let has_import = statement.bytes().contains_str("import");
            let may_bind = |span: &Span| {
                let before = syntax.text(0..span.start).trim_ascii_end();
                has_import
                    || syntax.text(span.end..statement.end()).trim_ascii_start().starts_with(b"=")
                    || before.ends_with(b"def")
                    || before.ends_with(b"class")
            };
            let words = qualified_words(syntax.source, statement.span(), ".").into_iter();
            let names: BTreeSet<String> =
                words.filter(|(span, _)| may_bind(span)).flat_map(|(_, path)| path).collect();
            item.binds = names.into_iter().map(Name::any).collect();
        }
    }
}

/// A new docstring is compared with nothing, so it may hold nothing that could stop the compiler.
fn is_valid_prose(docstring: &[u8]) -> bool {
    docstring.is_utf8()
        && (docstring.starts_with(b"r")
            || !["\\U", "\\u", "\\x", "\\N"].iter().any(|escape| docstring.contains_str(escape)))
}
