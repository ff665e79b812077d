//! Divides a JavaScript or TypeScript file into items, imports and exports.

use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, ObjectExpression, ObjectPropertyKind, PropertyKind};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use super::declarations::{activity, describe};
use super::linkage::{self, DEFAULT, Required, STRICT, WHOLE};
use super::parsing::{self, range};
use super::rough;
use super::runners::{self, Told};
use super::syntax::{Node, Syntax};
use super::tape::Tape;
use super::tokens::Tokens;
use super::units::Unit;
use crate::prover::front::syntax::check_line_structure;
use crate::prover::front::writer::Writer;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{
    Activity, BlindCall, Copying, Fact, Form, Handling, Import, Item, Kind, Mention, Name, Namespace,
    Outline, Reference, Role, Span, Timing, TokenKind,
};

struct Outliner {
    tokens: Tokens,
    dialect: SourceType,
    required: Required,
    exports_everything: bool,
    /// Whether any statement so far is there for its effect.
    has_run: bool,
    /// The statements so far at which a CommonJS file may end.
    exits: Vec<Fact>,
}

/// A member of a file or container. It has no node if it does not parse.
type Part<'a> = (Option<Node<'a>>, Span);

pub fn outline(source: Arc<[u8]>, dialect: SourceType) -> Result<Outline, String> {
    parsing::with_room_for(&source, || divide(Arc::clone(&source), dialect))?
}

fn divide(source: Arc<[u8]>, dialect: SourceType) -> Result<Outline, String> {
    check_line_structure(&source)?;
    if source.contains_str("\u{2028}") || source.contains_str("\u{2029}") {
        return Err("it has a Unicode line separator, which can end a comment".to_owned());
    }
    let writer = Writer::new(Arc::clone(&source));
    // Qt keeps its translations in XML files that end in `.ts`.
    if source.starts_with(b"<?xml") || source.starts_with(b"<!DOCTYPE") {
        return writer.finish();
    }
    let arena = Allocator::default();
    let (parsed, unparsed) = parsing::parse_around_errors(&arena, &source, dialect)?;
    let built =
        SemanticBuilder::new().with_build_nodes(true).with_check_syntax_error(true).build(&parsed.program);
    let mut tape = Tape::new(writer, &parsed);
    for error in parsed.diagnostics.iter().chain(built.diagnostics.iter()) {
        tape.report(error.labels.last().map_or(0, |label| label.offset() as usize), &error.message);
    }
    let syntax = Syntax::new(built.semantic);
    let mut statements: Vec<Part> =
        parts(syntax.root()).chain(unparsed.into_iter().map(|span| (None, span))).collect();
    statements.sort_by_key(|(_, span)| span.start);
    let exports_everything = dialect.is_typescript_definition() && is_a_module_with_no_list(syntax.root());
    let mut outliner = Outliner {
        tokens: Tokens::new(tape),
        dialect,
        required: Required::default(),
        exports_everything,
        has_run: false,
        exits: Vec::new(),
    };
    outliner.body(statements, 0..source.len(), Outliner::statement);
    if !dialect.is_typescript() {
        super::jsdoc::mention_imports(&mut outliner.tokens.tape);
    }
    outliner.tokens.tape.finish()
}

/// Such a declaration file exports each of its names, whether or not it says `export`.
fn is_a_module_with_no_list(file: Node) -> bool {
    let is_a_list = |statement: Node| match statement.kind() {
        AstKind::ExportDefaultDeclaration(export) => export.declaration.is_expression(),
        AstKind::ExportNamedDeclaration(_)
        | AstKind::ExportFromDeclaration(_)
        | AstKind::ExportAllDeclaration(_)
        | AstKind::TSExportAssignment(_) => true,
        _ => false,
    };
    file.children().any(|statement| statement.kind().is_module_declaration())
        && !file.children().any(is_a_list)
}

fn parts(container: Node) -> impl Iterator<Item = Part> {
    container.children().map(|node| (Some(node), node.span()))
}

/// What `exports.name = …` binds. No bare name leads to it.
fn exported_value(name: &str, value: Node) -> Item {
    Item {
        role: Role::Definition,
        kind: Kind::Export,
        binds: vec![Name::new(name, Namespace::Member)],
        activity: activity(value),
        ..Item::default()
    }
}

fn returns(statement: Node) -> bool {
    matches!(statement.kind(), AstKind::ReturnStatement(_))
        || (!statement.is_function() && statement.children().any(returns))
}

fn uses_this(node: Node) -> bool {
    node.descendants().any(|part| matches!(part.kind(), AstKind::ThisExpression(_)))
}

impl Outliner {
    fn tape(&mut self) -> &mut Tape {
        &mut self.tokens.tape
    }

    fn body<'a>(&mut self, parts: Vec<Part<'a>>, room: Span, mut write: impl FnMut(&mut Self, &Unit<'a>)) {
        let (mut parts, mut start) = (parts.into_iter().peekable(), room.start);
        while let Some((node, code)) = parts.next() {
            let end = parts.peek().map_or(room.end, |(_, next)| next.start);
            let unit = self.tape().unit(node, code, start..end);
            write(self, &unit);
            start = unit.span.end;
        }
        self.tape().loose_comments(start..room.end, false);
        self.tape().pass(room.end);
    }

    fn item(&mut self, unit: &Unit, mut item: Item, write: impl FnOnce(&mut Self)) {
        item.conditions.extend(self.exits.iter().cloned());
        self.tape().begin_item(Item { span: unit.span.clone(), ..item });
        write(self);
        self.tape().end_item(unit.span.end);
    }

    fn statement(&mut self, unit: &Unit) {
        let Some(node) = unit.node else { return self.unparsed(unit) };
        if let Some(imports) = linkage::read(node, &self.required) {
            return self.imports(unit, node, imports);
        }
        match (node.kind(), linkage::assigned_export(node)) {
            (AstKind::Hashbang(_), _) => {
                let item =
                    Item { role: Role::Header, kind: Kind::Comment, is_pinned: true, ..Item::default() };
                self.item(unit, item, |this| this.tape().write(TokenKind::Leaf, node.span()));
            }
            (AstKind::Directive(directive), _) => {
                let source = directive.directive.to_string();
                // Each item that strict mode matters to has it as a condition.
                let is_scaffolding = source == STRICT;
                self.tape().write_imports(
                    unit,
                    vec![Import {
                        form: Form::Directive,
                        source,
                        is_ambient: true,
                        is_scaffolding,
                        ..Import::default()
                    }],
                );
            }
            (_, Some((name, value))) => self.assigned_export(unit, node, name, value),
            _ if runners::told_by(node).is_some() && runners::suite(node).is_some() => {
                self.suite_member(unit)
            }
            _ => self.declaration(unit, node),
        }
    }

    /// A suite is a container. Its tests may leave it, and all else in it is their set-up, which keeps its order.
    fn suite_member(&mut self, unit: &Unit) {
        let Some(node) = unit.node else { return };
        let test = Item {
            role: Role::Standalone,
            kind: Kind::Statement,
            activity: Activity::Reads,
            declares_tests: true,
            ..Item::default()
        };
        if let Some((callee, body)) = runners::suite(node) {
            return self.item(unit, Item { is_plain_container: true, ..test }, |this| {
                this.tokens.node(callee, Timing::Load);
                let room = body.start() + 1..body.end().saturating_sub(1);
                this.tape().pass(room.start);
                this.tape().flush_comments();
                this.body(parts(body).collect(), room, Self::suite_member);
            });
        }
        let item = if runners::is_a_plain_test(node) {
            Item { is_hoisted: true, ..test }
        } else if runners::told_by(node) == Some(Told::Test) {
            test
        } else {
            Item {
                role: Role::Field,
                activity: activity(node),
                copying: Copying::PerFile,
                is_boilerplate: true,
                declares_tests: false,
                ..test
            }
        };
        self.item(unit, item, |this| {
            this.tokens.node(node, Timing::Load);
            // What `it.each(…)` gives only keeps the function, as `it` does.
            if let Some(test) = this.tape().current().filter(|test| test.is_hoisted) {
                test.blind_calls.retain(|call| call.depth > 0);
            }
        });
    }

    fn imports(&mut self, unit: &Unit, statement: Node, mut imports: Vec<Import>) {
        let is_untyped =
            self.dialect.is_typescript() && matches!(statement.kind(), AstKind::VariableDeclaration(_));
        for import in imports.iter_mut().filter(|import| import.is_legacy && import.form != Form::Export) {
            import.conditions.extend(is_untyped.then(|| JavaScriptFact::UntypedRequire.into()));
            self.required.insert(import.name.clone(), (import.source.clone(), import.member.clone()));
        }
        imports.iter_mut().for_each(|import| import.conditions.extend(self.exits.iter().cloned()));
        let is_late = self.has_run && self.dialect.is_typescript();
        for import in
            imports.iter_mut().filter(|import| is_late && import.is_hoisted && import.form != Form::Export)
        {
            import.conditions.extend((!import.is_type_only).then(|| JavaScriptFact::AfterAStatement.into()));
        }
        self.tape().write_imports(unit, imports);
    }

    fn unparsed(&mut self, unit: &Unit) {
        let item = Item {
            kind: Kind::Statement,
            activity: Activity::Runs,
            blind_calls: vec![BlindCall { method: None, depth: 0 }],
            is_variable: true,
            ..Item::default()
        };
        self.item(unit, item, |this| {
            this.tape().replace(unit.code.clone(), |writer, span| {
                writer.unparsed(span.clone(), ".");
                for quoted in
                    rough::specifiers(writer.text(span.clone())).into_iter().filter(|quoted| quoted.is_loaded)
                {
                    let offset = span.start + quoted.offset;
                    writer.mention(Reference {
                        mention: Mention::Imported,
                        path: vec![quoted.text],
                        offset,
                        ..Reference::default()
                    });
                }
            });
        });
    }

    /// The `export` before a declaration is an entry of the export list, and no token.
    fn declaration(&mut self, unit: &Unit, node: Node) {
        let is_default = matches!(node.kind(), AstKind::ExportDefaultDeclaration(_));
        let is_exported = is_default || matches!(node.kind(), AstKind::ExportDeclaration(_));
        let inner = node.children().next().filter(|_| is_exported).unwrap_or(node);
        let mut item = describe(inner, self.dialect.is_typescript_definition(), &self.required);
        self.has_run |= item.activity == Activity::Runs && item.kind != Kind::Import;
        if is_default && item.binds.is_empty() {
            let (role, kind, binds) = (Role::Definition, Kind::DefaultExport, vec![Name::any(DEFAULT)]);
            item = Item { role, kind, binds, activity: activity(inner), ..item };
        }
        let listed = item.binds.iter().filter(|_| is_exported || self.exports_everything);
        let exports: Vec<Import> = listed
            .map(|name| linkage::es_export(if is_default { DEFAULT } else { &name.word }, &name.word))
            .collect();
        // Decorators may come first.
        let decorators = inner.children().take_while(|part| matches!(part.kind(), AstKind::Decorator(_)));
        let starts = [node.start()].into_iter().chain(decorators.map(Node::end)).filter(|_| is_exported);
        for start in starts {
            let keywords: Vec<Span> =
                self.tape().tokens_in(start..node.end()).take(1 + usize::from(is_default)).collect();
            keywords.into_iter().for_each(|keyword| self.tape().omit(Some(keyword), &["export", DEFAULT]));
        }
        self.item(unit, item, |this| match inner.kind() {
            AstKind::TSInterfaceDeclaration(_) => this.interface(inner),
            _ => this.tokens.node(inner, Timing::Load),
        });
        self.tape().list(node.span(), exports);
        if returns(node) {
            let text = self.tape().text(node.span()).fields().map(|word| word.to_str_lossy()).join(" ");
            // What stands above it may be exported below it.
            let above = Fact::from(JavaScriptFact::Above(text.clone()));
            self.tape().items.iter_mut().for_each(|item| item.conditions.push(above.clone()));
            self.exits.push(JavaScriptFact::Below(text).into());
        }
    }

    /// An interface is a container, since the order of its members means nothing.
    fn interface(&mut self, declaration: Node) {
        for part in declaration.children() {
            if !matches!(part.kind(), AstKind::TSInterfaceBody(_)) {
                self.tokens.node(part, Timing::Never);
                continue;
            }
            let room = self.omit_braces(part);
            self.tape().pass(room.start);
            self.tape().flush_comments();
            self.body(parts(part).collect(), room, Self::interface_member);
        }
    }

    /// Also the separators between the members. Returns what is within the braces.
    fn omit_braces(&mut self, container: Node) -> Span {
        let room = container.start() + 1..container.end().saturating_sub(1);
        self.tape().omit_all(container.start()..room.start);
        self.tape().omit_all(room.end..container.end());
        container.children().for_each(|member| self.tokens.omit_separator(member));
        room
    }

    fn interface_member(&mut self, unit: &Unit) {
        let Some(member) = unit.node else { return };
        let key = match member.kind() {
            AstKind::TSPropertySignature(signature) => signature.key.static_name(),
            AstKind::TSMethodSignature(signature) => signature.key.static_name(),
            _ => None,
        };
        // Members without a name share one, so that they keep their order as overloads must.
        let name =
            key.map_or(Name::new("signature", Namespace::Method), |key| Name::new(key, Namespace::Member));
        let item = Item { role: Role::Definition, kind: Kind::Member, binds: vec![name], ..Item::default() };
        self.item(unit, item, |this| this.tokens.node(member, Timing::Never));
    }

    fn assigned_export<'a>(
        &mut self,
        unit: &Unit,
        statement: Node<'a>,
        name: &str,
        value: &'a Expression<'a>,
    ) {
        let Some(node) = statement.descendants().find(|part| part.is(value)) else {
            return self.declaration(unit, statement);
        };
        let around = [statement.start()..node.start(), node.end()..statement.end()];
        let is_bare = around.iter().all(|span| self.tape().comments_in(span.clone()).next().is_none());
        let has_a_plain_key = |entry: &'a ObjectPropertyKind<'a>| match entry {
            ObjectPropertyKind::ObjectProperty(entry) => {
                entry.kind == PropertyKind::Init
                    && linkage::plain_key(&entry.key).is_some_and(|key| key != "__proto__")
            }
            ObjectPropertyKind::SpreadProperty(_) => linkage::listed_entry(entry, &self.required).is_some(),
        };
        let own_name = node
            .children()
            .next()
            .filter(|first| matches!(first.kind(), AstKind::BindingIdentifier(own) if own.name == name));
        let is_unused = |own: &Node| own.symbol().is_some_and(|symbol| own.uses_of(symbol).next().is_none());
        match (value, own_name.filter(is_unused)) {
            (Expression::ObjectExpression(object), _)
                if name == WHOLE && is_bare && object.properties.iter().all(has_a_plain_key) =>
            {
                around.into_iter().for_each(|span| self.tape().omit_all(span));
                return self.exported_object(unit, node, object);
            }
            // But for being hoisted and in scope, this is the declaration of that name.
            (Expression::FunctionExpression(_), Some(own_name)) if !uses_this(node) => {
                around.into_iter().for_each(|span| self.tape().omit_all(span));
                self.tokens.own_name = Some(own_name.start());
                let item = Item {
                    kind: Kind::Function,
                    binds: vec![Name::new(name, Namespace::Value)],
                    ..exported_value(name, node)
                };
                self.item(unit, item, |this| this.tokens.node(node, Timing::Load));
            }
            _ => {
                let item = Item { is_variable: true, ..exported_value(name, node) };
                self.item(unit, item, |this| {
                    this.tokens.node(statement, Timing::Load);
                    // To make an export defines it, and changes nothing else.
                    let target = this.tape().current().and_then(|item| item.references.first_mut());
                    if let Some(target) = target.filter(|target| target.offset == statement.start()) {
                        (target.mention, target.handling) = (Mention::Implicit, Handling::Inspected);
                    }
                });
            }
        }
        self.tape().list(statement.span(), [linkage::legacy_export(name, name)]);
    }

    /// Each entry of `module.exports = { … }` stands alone.
    fn exported_object<'a>(&mut self, unit: &Unit, node: Node<'a>, object: &'a ObjectExpression<'a>) {
        self.tape().loose_comments(unit.span.start..unit.code.start, false);
        let (room, first) = (self.omit_braces(node), self.tape().imports.len());
        let mut entries = object.properties.iter();
        self.body(parts(node).collect(), room, |this, unit| {
            if let Some((node, entry)) = unit.node.zip(entries.next()) {
                this.exported_entry(unit, node, entry);
            }
        });
        // The whole object takes effect at once, at its end.
        self.tape()
            .imports
            .iter_mut()
            .skip(first)
            .for_each(|export| export.span.end = range(object.span).end);
        self.tape().loose_comments(unit.code.end..unit.span.end, false);
        self.tape().pass(unit.span.end);
    }

    fn exported_entry<'a>(&mut self, unit: &Unit, node: Node<'a>, entry: &'a ObjectPropertyKind<'a>) {
        if let Some(export) = linkage::listed_entry(entry, &self.required) {
            return self.tape().write_imports(unit, vec![export]);
        }
        let ObjectPropertyKind::ObjectProperty(entry) = entry else { return };
        let name = linkage::plain_key(&entry.key).unwrap_or_default();
        // A method there can reach its neighbours through `this`.
        let item = Item { is_pinned: uses_this(node), ..exported_value(name, node) };
        self.item(unit, item, |this| this.tokens.node(node, Timing::Load));
        self.tape().list(node.span(), [linkage::legacy_export(name, name)]);
    }
}
