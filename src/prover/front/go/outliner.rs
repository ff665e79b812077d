//! Divides a Go file into items and imports, and writes their tokens.

use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{GRAMMAR, field, kind};
use super::handling::{callee, changed_by, handling, moment};
use super::lexer::embed_patterns;
use super::literals::{Keys, braces_around_key, element_types, keys_in, nearest_named_type, types_behind};
use super::locals::Locals;
use super::{declarations, layout, recovery};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Kinds, Unit, Walker, child, enclosing, squeezed, texts};
use crate::prover::front::writer::Writer;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{
    Activity, Fact, Form, Handling, Import, Item, Kind, Mention, Outline, Reference, Timing, TokenKind,
};
use crate::prover::project::go::constraint;

struct Outliner<'a> {
    writer: Writer,
    /// Where each declaration that the grammar cannot read starts.
    masked: FxHashSet<usize>,
    has_package: bool,
    has_code: bool,
    locals: Locals<'a>,
    /// The open item's own names by offset. Their first letters are their visibility.
    own_names: FxHashMap<usize, String>,
    /// The index of each of the open item's references, by offset.
    references: FxHashMap<usize, u32>,
}

pub fn outline(source: Arc<[u8]>) -> Result<Outline, String> {
    let syntax = GRAMMAR.parse(&source)?;
    if !syntax.root().has_error() {
        return write(&source, syntax.root(), FxHashSet::default());
    }
    let (copy, masked) = recovery::masked(&source, syntax.root())?;
    write(&source, GRAMMAR.parse(&copy)?.root(), masked)
}

fn write(source: &Arc<[u8]>, root: Node, masked: FxHashSet<usize>) -> Result<Outline, String> {
    let (has_package, has_code, locals, own_names, references) = Default::default();
    let writer = Writer::new(Arc::clone(source));
    let mut outliner = Outliner { writer, masked, has_package, has_code, locals, own_names, references };
    outliner.body(root.children());
    let constraints = constraints(source, root).into_iter().map(|line| constraint(&squeezed(line)));
    let cgo = outliner.writer.items.iter().any(|item| item.kind == Kind::CgoImport).then_some(GoFact::Cgo);
    let conditions: Vec<Fact> = constraints.chain(cgo).chain(directives(root)).map(Fact::from).collect();
    for item in outliner.writer.items.iter_mut() {
        item.conditions.extend(conditions.clone());
        item.is_hoisted = true;
    }
    outliner.writer.finish()
}

/// What the file as a whole says to linters and generators.
fn directives(root: Node) -> Vec<GoFact> {
    let head = root.children().take_while(|node| node.is(kind::comment)).count();
    let of_comment = |(place, comment): (usize, Node)| {
        let text = squeezed(comment);
        let line = text.strip_prefix("//")?.trim_start();
        if place < head && line.starts_with("Code generated ") && line.ends_with(" DO NOT EDIT.") {
            return Some(GoFact::GeneratedFile);
        }
        let is_for_the_file =
            line.starts_with("lint:file-ignore ") || (place < head && line.starts_with("nolint"));
        is_for_the_file.then_some(GoFact::Directive(text))
    };
    root.children().enumerate().filter(|(_, node)| node.is(kind::comment)).filter_map(of_comment).collect()
}

fn is_an_old_constraint(node: Node) -> bool {
    node.bytes().strip_prefix(b"//").is_some_and(|text| text.trim_ascii_start().starts_with(b"+build"))
}

fn is_constraint(node: Node) -> bool {
    is_an_old_constraint(node)
        || node.bytes().starts_with(b"//go:build")
        || node.bytes().starts_with(b"//go:debug")
}

/// Those that the go command obeys. It reads `+build` only among the first line comments, above a blank line.
fn constraints<'a>(source: &[u8], root: Node<'a>) -> Vec<Node<'a>> {
    let head: Vec<Node> = root.children().take_while_inclusive(|node| node.is(kind::comment)).collect();
    let lines = head.iter().take_while_inclusive(|node| node.bytes().starts_with(b"//")).tuple_windows();
    let is_apart = |(one, next): &(&Node, &Node)| {
        source.get(one.end()..next.start()).is_some_and(|gap| gap.find_iter("\n").count() > 1)
    };
    let end = lines.filter(is_apart).last().map_or(0, |(last, _)| last.end());
    let starts_its_line = |node: &Node| {
        let line =
            source.get(..node.start()).and_then(|before| before.rsplit_str("\n").next()).unwrap_or_default();
        line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty()
    };
    let is_obeyed = |node: &Node| {
        is_constraint(*node) && starts_its_line(node) && (node.end() <= end || !is_an_old_constraint(*node))
    };
    head.iter().copied().filter(is_obeyed).collect()
}

/// `nil` and its like are names that a package may declare anew.
fn is_name(node: Node) -> bool {
    matches!(
        node.kind(),
        kind::identifier
            | kind::type_identifier
            | kind::package_identifier
            | kind::label_name
            | kind::nil
            | kind::iota
            | kind::true_value
            | kind::false_value
    )
}

/// The parts of a name and its selectors. Empty for anything else.
fn parts_of(node: Node) -> Vec<Node> {
    let (mut parts, mut head) = (Vec::new(), Some(node));
    while let Some(outer) =
        head.filter(|outer| matches!(outer.kind(), kind::selector_expression | kind::qualified_type))
    {
        parts.extend(outer.field(field::field).or_else(|| outer.field(field::name)));
        head = outer.field(field::operand).or_else(|| outer.field(field::package));
    }
    head.filter(|head| is_name(*head))
        .map(|head| [head].into_iter().chain(parts.into_iter().rev()).collect())
        .unwrap_or_default()
}

impl<'a> Walker<'a> for Outliner<'a> {
    const KINDS: Kinds = Kinds {
        comments: &[kind::comment],
        strings: &[kind::interpreted_string_literal, kind::raw_string_literal],
        verbatim: &[kind::rune_literal],
        members: &[kind::field_identifier],
        comma_lists: &[
            kind::argument_list,
            kind::parameter_list,
            kind::literal_value,
            kind::type_parameter_list,
            kind::type_arguments,
        ],
        separator: ".",
    };

    fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    fn is_prefix(&self, node: Node) -> bool {
        node.bytes().starts_with(b"//go:")
            && !is_constraint(node)
            && !node.bytes().starts_with(b"//go:generate")
    }

    fn special(&mut self, node: Node<'a>) -> bool {
        if !changed_by(node).into_iter().all(|changed| self.is_a_reference(changed)) {
            self.writer.current().into_iter().for_each(|item| item.assigns_through_locals = true);
        }
        match node.kind() {
            kind::comment => return self.doc_comment(node),
            // gofmt puts each statement on its own line.
            ";" if !node.parent().is_some_and(|outer| {
                outer.kind().ends_with("_clause") || outer.kind().ends_with("_statement")
            }) =>
            {
                self.writer.skip(node.span());
            }
            kind::call_expression | kind::type_conversion_expression => {
                if let Some(callee) = callee(node).filter(|callee| !self.is_a_reference(*callee)) {
                    self.blind_call(callee.field(field::field), moment(callee).1);
                }
                return false;
            }
            list if Self::KINDS.comma_lists.contains(&list) => {
                self.check_list(node);
                return false;
            }
            _ if node.is_leaf() && self.own_names.contains_key(&node.start()) => self.own_name(node),
            _ => return self.name(node),
        }
        true
    }

    fn unit(&mut self, unit: Unit<'a>) {
        let node = unit.node;
        if (node.is(kind::import_declaration) && self.has_code)
            || node.is(kind::package_clause) == self.has_package
        {
            self.writer.fault(node.start(), GoFact::MisplacedClause);
        }
        match node.kind() {
            _ if self.masked.contains(&node.start()) || node.has_error() => self.unparsed(&unit),
            kind::package_clause => {
                let name = Self::parts(node).map(Node::text).collect::<String>();
                self.package_comment(&unit.leading, &name);
                let clause =
                    Import { form: Form::Identity, source: format!("package {name}"), ..Import::default() };
                self.imports(&Unit { leading: Vec::new(), ..unit }, vec![clause]);
                self.has_package = true;
            }
            kind::import_declaration => self.import_declaration(&unit),
            kind::var_declaration | kind::const_declaration | kind::type_declaration
                if !declarations::counts_its_specs(node) =>
            {
                self.group(unit)
            }
            _ => self.declaration(&unit),
        }
    }
}

impl<'a> Outliner<'a> {
    /// It starts with the package's name, and follows that.
    fn package_comment(&mut self, comments: &[Node<'a>], package: &str) {
        let (start, source) = (format!("// Package {package} "), Arc::clone(&self.writer.source));
        self.comments(comments, true);
        let Some(item) = self.writer.items.last_mut().filter(|_| !comments.is_empty()) else { return };
        for token in &mut item.tokens {
            if source.get(token.span()).is_some_and(|text| text.starts_with_str(&start)) {
                token.start += start.len() as u32;
            }
        }
    }

    fn import_declaration(&mut self, unit: &Unit<'a>) {
        let node = unit.node;
        let specs = node.descendants().filter(|spec| spec.is(kind::import_spec));
        let (cgo, others): (Vec<_>, Vec<_>) =
            specs.map(declarations::import).partition(|import| import.source == "C");
        if cgo.is_empty() {
            return self.imports(unit, others);
        }
        // The comment above it is C code, and belongs to this file.
        let item = Item { kind: Kind::CgoImport, is_pinned: true, ..Item::default() };
        self.item(unit, item, |this| this.writer.leaf(node.span()));
        self.writer.imports.extend(others.into_iter().map(|import| Import {
            span: node.span(),
            is_certain: true,
            ..import
        }));
    }

    /// Each spec of `var ( … )` is an item, written as if it stood alone.
    fn group(&mut self, unit: Unit<'a>) {
        let list = child(unit.node, kind::var_spec_list).unwrap_or(unit.node);
        let (Some(open), Some(close)) = (child(list, "("), child(list, ")")) else {
            return self.declaration(&unit);
        };
        if unit.leading.iter().any(|comment| self.is_prefix(*comment))
            || unit.node.children().any(|part| part.is(kind::comment) && part.start() < open.start())
        {
            return self.declaration(&unit);
        }
        self.comments(&unit.leading, false);
        self.writer.skip(unit.node.start()..open.end());
        self.body(list.children());
        self.writer.skip(close.span());
        self.comments(unit.trailing.as_slice(), false);
    }

    fn unparsed(&mut self, unit: &Unit<'a>) {
        let span = unit.node.span();
        let item = declarations::unparsed_item(self.writer.text(span.clone()), span.start);
        self.has_code = true;
        let (timing, depth) =
            if item.activity > Activity::Inert { (Timing::Load, 0) } else { (Timing::Call, 1) };
        self.item(unit, item, |this| {
            this.writer.unparsed(span, Self::KINDS.separator);
            this.may_do_anything(timing, depth);
        });
    }

    fn is_a_reference(&self, node: Node) -> bool {
        parts_of(node).first().is_some_and(|first| self.locals.lookup(*first, &self.writer).is_none())
    }

    fn declaration(&mut self, unit: &Unit<'a>) {
        let node = unit.node;
        if node
            .field(field::receiver)
            .is_some_and(|list| list.descendants().any(|part| part.is(kind::qualified_type)))
        {
            self.writer.fault(node.start(), GoFact::ForeignReceiver);
        }
        self.has_code = true;
        self.locals = Locals::declare(node, &mut self.writer);
        self.own_names =
            declarations::names(node).iter().map(|name| (name.start(), name.text().into_owned())).collect();
        self.references = FxHashMap::default();
        self.item(unit, declarations::item(node), |this| {
            for cut in layout::cut_nodes(node) {
                this.writer.mark(&format!("a semicolon in {cut}"));
            }
            if let Some(groups) = layout::comment_groups(node) {
                this.writer.mark(&format!("comments in the groups {groups:?}"));
            }
            match declarations::specs(node).as_slice() {
                [spec] if child(node, "(").is_none() && child(node, kind::var_spec_list).is_none() => {
                    let comments = node.children().filter(|part| part.is(kind::comment) && node != *spec);
                    this.writer.skip(node.start()..spec.start());
                    comments.for_each(|comment| this.writer.comment(comment.span()));
                    this.node(*spec);
                }
                _ => this.node(node),
            }
        });
        self.own_names.clear();
        if let Some(item) = self.writer.items.last_mut() {
            item.visibilities.extend(declarations::members(node));
        }
    }

    fn check_list(&mut self, list: Node<'a>) {
        let Some(last) = Self::parts(list).last() else { return };
        let tail = self.writer.text(last.end()..list.end());
        if tail.contains(&b'\n') && !tail.trim_ascii_start().starts_with(b",") {
            self.writer.fault(list.end().saturating_sub(1), GoFact::MissingComma);
        }
        // A literal with no keys sets every field, and so it must be able to name them.
        if list.is(kind::literal_value)
            && !last.is(kind::keyed_element)
            && let Some(of_type) = nearest_named_type(list)
        {
            let types = std::iter::once(of_type).chain(element_types(list, of_type)).flat_map(types_behind);
            for named in types.filter(|named| self.references.contains_key(&named.start())) {
                self.writer.mention(Reference {
                    mention: Mention::Implicit,
                    path: texts(&parts_of(named)),
                    offset: list.start(),
                    handling: Handling::Inspected,
                    ..Reference::default()
                });
            }
        }
    }

    /// Writes `node` if it is a name with any selectors, and returns whether it did.
    fn name(&mut self, node: Node<'a>) -> bool {
        let parts = parts_of(node);
        let (Some(&first), Some(&last)) = (parts.first(), parts.last()) else { return false };
        let local = self.locals.lookup(first, &self.writer);
        let keys = braces_around_key(node).map_or(Keys::Values, keys_in);
        let of_type =
            if let Keys::Of(of_type) = keys { self.references.get(&of_type.start()).copied() } else { None };
        let may_be_a_field = first == node && !matches!(keys, Keys::Values);
        match local {
            Some(_) if first != node => return false,
            _ if first.bytes() == b"_" => self.writer.leaf(node.span()),
            // The grammar takes some expressions for types.
            _ if node.role() == field::name
                && node.parent().is_some_and(|outer| outer.is(kind::qualified_type)) =>
            {
                self.writer.token(TokenKind::Member, node.span());
            }
            _ if may_be_a_field && matches!(keys, Keys::Fields) => {
                self.writer.token(TokenKind::Member, node.span())
            }
            Some(id) if !may_be_a_field => self.writer.token(TokenKind::Local(id), node.span()),
            _ => {
                // An embedded field is named after its type, so here the first letter may not change.
                if enclosing(first, &[kind::field_declaration])
                    .is_some_and(|field| field.field(field::name).is_none())
                {
                    self.writer.mark(&last.text());
                }
                let (timing, depth) = moment(node);
                let index_of = |callee: Node| {
                    self.references.get(&callee.start()).copied().filter(|_| !parts_of(callee).is_empty())
                };
                let handling = handling(node, index_of);
                let mention = if may_be_a_field { Mention::Key(of_type) } else { Mention::Name };
                let index = self.writer.current().map_or(0, |item| item.references.len());
                self.references.insert(node.start(), index as u32);
                self.qualified(
                    node,
                    Reference {
                        mention,
                        path: texts(&parts),
                        timing,
                        depth,
                        handling,
                        may_be_local: local.is_some(),
                        ..Reference::default()
                    },
                );
            }
        }
        true
    }

    fn own_name(&mut self, node: Node) {
        let first = node.bytes().first().copied().filter(u8::is_ascii_alphabetic);
        let Some(first) = first.filter(|_| !declarations::is_found_by_name(node)) else {
            return self.writer.leaf(node.span());
        };
        self.writer.mark(&char::from(first.to_ascii_lowercase()).to_string());
        self.writer.skip(node.start()..node.start() + 1);
        self.writer.leaf(node.start() + 1..node.end());
        self.writer.visibility(declarations::visibility(&node.text(), node.start()));
    }

    /// A doc comment starts with the name, so its first letter follows that one.
    fn doc_comment(&mut self, comment: Node) -> bool {
        for pattern in embed_patterns(comment.bytes()) {
            let (path, offset) = (vec![pattern], comment.start());
            self.writer.mention(Reference {
                mention: Mention::Embedded,
                path,
                offset,
                ..Reference::default()
            });
        }
        let text = comment.text();
        let Some(prose) = text
            .strip_prefix("// ")
            .filter(|prose| prose.starts_with(|first: char| first.is_ascii_alphabetic()))
        else {
            return false;
        };
        let is_about = |(start, name): (&usize, &String)| {
            *start > comment.start()
                && prose
                    .get(..name.len())
                    .is_some_and(|word| word.get(1..) == name.get(1..) && word.eq_ignore_ascii_case(name))
        };
        let starts_with_the_name = self.own_names.iter().any(is_about);
        if starts_with_the_name {
            let word = prose.split(' ').next().unwrap_or_default();
            self.writer.visibility(declarations::visibility(word, comment.start()));
            self.writer.skip(comment.start()..comment.start() + 4);
            self.writer.comment(comment.start() + 4..comment.end());
        }
        starts_with_the_name
    }
}
