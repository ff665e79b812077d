//! Divides a JavaScript or TypeScript file into items, imports and exports.

use std::sync::Arc;

use super::linkage::{self, WHOLE};
use super::locals::{self, FUNCTIONS};
use super::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Kinds, Locals, Unit, Walker, child, texts, unquoted};
use crate::prover::front::writer::Writer;
use crate::prover::model::{Activity, Form, Import, Item, Kind, Name, Outline, Role};

/// Calls that only build a value from their arguments.
const PURE_CALLS: [&str; 22] = [
    "Set",
    "Map",
    "WeakMap",
    "WeakSet",
    "RegExp",
    "Symbol",
    "Error",
    "freeze",
    "keys",
    "values",
    "entries",
    "fromEntries",
    "from",
    "join",
    "map",
    "filter",
    "concat",
    "split",
    "resolve",
    "createContext",
    "memo",
    "forwardRef",
];

pub struct Outliner {
    pub writer: Writer,
    pub locals: Locals,
    /// The names that the item itself binds.
    pub own_names: Vec<usize>,
}

pub fn outline(source: &Arc<[u8]>, root: Node) -> Result<Outline, String> {
    let mut outliner = Outliner {
        writer: Writer::new(Arc::clone(source)),
        locals: Locals::default(),
        own_names: Vec::new(),
    };
    outliner.body(root.children());
    outliner.writer.finish()
}

/// The most that evaluating `node` does. Function bodies are not evaluated.
fn activity(node: Node) -> Activity {
    let own = match node.kind() {
        kind if FUNCTIONS.contains(&kind) => {
            return if child(node, kind::decorator).is_some() {
                Activity::Registers
            } else {
                Activity::Inert
            };
        }
        kind::interface_declaration | kind::type_alias_declaration | kind::type_annotation => {
            return Activity::Inert;
        }
        kind if kind.ends_with("field_definition") && child(node, "static").is_none() => {
            return Activity::Inert;
        }
        kind::decorator => return Activity::Registers,
        kind::call_expression | kind::new_expression => {
            let callee = node
                .field(field::function)
                .or(node.field(field::constructor))
                .map(|callee| callee.field(field::property).unwrap_or(callee));
            // What is given a callback may call it at once.
            let callbacks = node.field(field::arguments).into_iter().flat_map(Node::children);
            let calling = |given: Node| match given.kind() {
                kind::identifier if given.text().starts_with(char::is_lowercase) => Activity::Computes,
                kind if FUNCTIONS.contains(&kind) => {
                    given.children().map(activity).fold(Activity::Inert, Activity::max)
                }
                _ => Activity::Inert,
            };
            let calls_back = callee.is_some_and(|callee| matches!(callee.bytes(), b"map" | b"filter"));
            if callee.is_some_and(|callee| PURE_CALLS.contains(&&*callee.text())) {
                callbacks.filter(|_| calls_back).map(calling).fold(Activity::Reads, Activity::max)
            } else {
                Activity::Computes
            }
        }
        kind::await_expression
        | kind::assignment_expression
        | kind::augmented_assignment_expression
        | kind::update_expression
        | kind::class_static_block => Activity::Computes,
        kind::member_expression
        | kind::subscript_expression
        | kind::object_pattern
        | kind::array_pattern
        | kind::spread_element => Activity::Reads,
        _ => Activity::Inert,
    };
    node.children().map(activity).fold(own, Activity::max)
}

fn describe(declaration: Node) -> Item {
    let binds = texts(&locals::declared_by(declaration));
    let definition = |kind: Kind| Item {
        role: Role::Definition,
        kind,
        binds: binds.iter().map(Name::any).collect(),
        activity: activity(declaration),
        ..Item::default()
    };
    match declaration.kind() {
        kind::function_declaration | kind::generator_function_declaration | kind::function_signature => {
            Item { is_hoisted: true, ..definition(Kind::Function) }
        }
        kind::interface_declaration | kind::type_alias_declaration => {
            Item { is_hoisted: true, ..definition(Kind::Type) }
        }
        kind::class_declaration | kind::abstract_class_declaration => definition(Kind::Class),
        kind::enum_declaration => definition(Kind::Enum),
        kind::lexical_declaration | kind::variable_declaration => {
            let is_fixed = |value: Node| {
                FUNCTIONS.contains(&value.kind())
                    || value.is(kind::string)
                    || (value.is_leaf() && !value.is(kind::identifier))
            };
            let is_constant = child(declaration, "const").is_some()
                && Outliner::parts(declaration).all(|part| part.field(field::value).is_some_and(is_fixed));
            Item {
                is_variable: !is_constant,
                ..definition(if is_constant { Kind::Constant } else { Kind::Variable })
            }
        }
        _ => {
            // `var` in a block belongs to the file, as does whatever `declare` and `namespace` say.
            let hoisted = declaration.descendants().filter(|node| {
                node.is(kind::variable_declaration)
                    && !node.ancestors().any(|outer| FUNCTIONS.contains(&outer.kind()))
            });
            let mut binds = texts(&hoisted.flat_map(locals::declared_by).collect::<Vec<_>>());
            let inner = Outliner::parts(declaration).next().filter(|_| {
                ["declare", "namespace"].iter().any(|start| declaration.text().starts_with(start))
            });
            binds.extend(inner.into_iter().flat_map(|inner| {
                texts(
                    &[
                        locals::declared_by(inner),
                        inner.field(field::name).or(declaration.field(field::name)).into_iter().collect(),
                    ]
                    .concat(),
                )
            }));
            binds.dedup();
            let kind = if declaration.is(kind::import_statement) { Kind::Import } else { Kind::Statement };
            Item {
                kind,
                binds: binds.iter().map(Name::any).collect(),
                activity: Activity::Runs,
                is_variable: true,
                ..Item::default()
            }
        }
    }
}

impl<'a> Walker<'a> for Outliner {
    const KINDS: Kinds = Kinds {
        comments: &[kind::comment],
        strings: &[kind::string],
        verbatim: &[kind::regex],
        members: &[kind::property_identifier],
        comma_lists: &[
            kind::arguments,
            kind::formal_parameters,
            kind::array,
            kind::object,
            kind::object_pattern,
            kind::array_pattern,
            kind::enum_body,
            kind::type_parameters,
            kind::type_arguments,
            kind::tuple_type,
        ],
        separator: ".",
    };

    fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    fn special(&mut self, node: Node<'a>) -> bool {
        self.expression(node)
    }

    fn unit(&mut self, unit: Unit<'a>) {
        let node = unit.node;
        (self.locals, self.own_names) = (locals::of(node), Vec::new());
        let directive = Self::parts(node)
            .next()
            .filter(|string| node.is(kind::expression_statement) && string.is(kind::string));
        let is_at_the_top = self.writer.items.iter().all(|item| !item.role.is_code())
            && self.writer.imports.iter().all(|import| {
                matches!(import.form, Form::Directive | Form::Comment | Form::Attribute | Form::ExportList)
            });
        let linkage = match (node.kind(), directive) {
            _ if node.has_error() || self.writer.position().is_some() => None,
            (_, Some(string)) if is_at_the_top => Some(vec![Import {
                form: Form::Directive,
                source: unquoted(string).into_owned(),
                is_ambient: true,
                ..Import::default()
            }]),
            (kind::import_statement, _) => linkage::read_import(node),
            (kind::export_statement, _) => linkage::read_export(node),
            _ => linkage::read_require(node, self.writer.imports.iter().as_slice()),
        };
        match (linkage, linkage::assigned_export(node).filter(|_| !node.has_error())) {
            (Some(imports), _) => self.imports(&unit, imports),
            (_, Some((name, value))) => self.assigned_export(&unit, &name, value),
            _ if node.parent().is_some_and(|outer| outer.is(kind::object)) => self.exported_entry(&unit),
            _ if self.writer.position().is_some() => self.interface_member(&unit),
            _ if node.is(kind::hash_bang_line) => {
                self.item(
                    &unit,
                    Item { role: Role::Header, kind: Kind::Comment, is_pinned: true, ..Item::default() },
                    |this| this.node(node),
                );
            }
            _ => self.declaration(&unit),
        }
    }
}

impl<'a> Outliner {
    /// The `export` before a declaration is an entry of the export list, and no token.
    fn declaration(&mut self, unit: &Unit<'a>) {
        let node = unit.node;
        let inner = node
            .field(field::declaration)
            .or(node.field(field::value))
            .filter(|_| node.is(kind::export_statement));
        let prefix = || node.children().take_while(move |part| Some(*part) != inner);
        let mut item = describe(inner.unwrap_or(node));
        let is_default = inner.is_some() && child(node, "default").is_some();
        if is_default && item.binds.is_empty() {
            item = Item {
                role: Role::Definition,
                kind: Kind::DefaultExport,
                binds: vec![Name::any("default")],
                activity: inner.map_or(Activity::Runs, activity),
                ..item
            };
        }
        let exports: Vec<Import> = item
            .binds
            .iter()
            .filter(|_| inner.is_some())
            .map(|name| linkage::export(if is_default { "default" } else { name.as_str() }, name, true))
            .collect();
        self.own_names = locals::declared_by(inner.unwrap_or(node)).iter().map(|name| name.start()).collect();
        self.item(unit, item, |this| {
            let Some(inner) = inner else { return this.declared(node) };
            prefix().for_each(
                |part| if part.is_named() { this.node(part) } else { this.writer.skip(part.span()) },
            );
            this.declared(inner);
            node.children().filter(|part| part.start() >= inner.end()).for_each(|part| this.node(part));
        });
        self.list(node, exports);
    }

    fn list(&mut self, statement: Node, exports: impl IntoIterator<Item = Import>) {
        self.writer.imports.extend(exports.into_iter().map(|export| Import {
            span: statement.span(),
            is_certain: true,
            ..export
        }));
    }

    /// An interface is a container, since the order of its members means nothing.
    fn declared(&mut self, declaration: Node<'a>) {
        let Some(body) = child(declaration, kind::interface_body) else { return self.node(declaration) };
        declaration.children().filter(|part| *part != body).for_each(|part| self.node(part));
        self.writer.flush_comments();
        self.writer.skip(body.start()..body.start() + 1);
        self.body(body.children());
        self.skip_separator(body.end() - 1);
        self.writer.skip(body.end() - 1..body.end());
    }

    fn skip_separator(&mut self, next: usize) {
        let gap = self.writer.gap_before(next);
        if matches!(gap.trim_ascii(), b";" | b",") {
            self.writer.skip(next - gap.len()..next);
        }
    }

    /// Passes over the comma or semicolon that ends a member.
    fn skip_own_separator(&mut self, unit: &Unit) {
        if matches!(self.writer.source.get(unit.node.end()), Some(b';' | b',')) {
            self.writer.skip(unit.node.end()..unit.node.end() + 1);
        }
    }

    fn interface_member(&mut self, unit: &Unit<'a>) {
        self.locals = unit.node.ancestors().nth(1).map(locals::of).unwrap_or_default();
        let name = unit.node.field(field::name).map_or("()".to_owned(), |name| name.text().into_owned());
        // The dot keeps it apart from the file's own names.
        self.item(
            unit,
            Item {
                role: Role::Definition,
                kind: Kind::Member,
                binds: vec![format!(".{name}").into()],
                ..Item::default()
            },
            |this| {
                this.node(unit.node);
                this.skip_own_separator(unit);
            },
        );
    }

    fn assigned_export(&mut self, unit: &Unit<'a>, name: &str, value: Node<'a>) {
        let has_plain_keys = |entry: Node| {
            linkage::listed_export(entry, self.writer.imports.iter().as_slice()).is_some()
                || entry
                    .field(field::key)
                    .or(entry.field(field::name))
                    .is_some_and(|key| key.is(kind::property_identifier))
        };
        let has_outer_comment =
            unit.node.descendants().any(|part| Self::is_comment(part) && !value.contains(part));
        if value.is(kind::identifier) {
            self.imports(unit, vec![linkage::export(name, &value.text(), false)]);
        } else if name == WHOLE
            && value.is(kind::object)
            && Self::parts(value).all(has_plain_keys)
            && !has_outer_comment
        {
            self.comments(&unit.leading, false);
            self.writer.skip(unit.node.start()..value.start() + 1);
            self.body(value.children());
            self.writer.skip(value.end() - 1..unit.node.end());
            self.comments(unit.trailing.as_slice(), false);
        } else {
            let local = format!("exports.{name}");
            let item = Item {
                role: Role::Definition,
                kind: Kind::Export,
                binds: vec![Name::any(&local)],
                activity: activity(value),
                is_variable: true,
                ..Item::default()
            };
            self.item(unit, item, |this| this.node(unit.node));
            self.list(unit.node, [linkage::export(name, &local, false)]);
        }
    }

    /// One entry of `module.exports = { … }`.
    fn exported_entry(&mut self, unit: &Unit<'a>) {
        let entry = unit.node;
        let first = self.writer.imports.len();
        if let Some(export) = linkage::listed_export(entry, self.writer.imports.iter().as_slice()) {
            self.imports(unit, vec![export]);
        } else {
            let name =
                entry.field(field::key).or(entry.field(field::name)).map(Node::text).unwrap_or_default();
            let local = format!("exports.{name}");
            // A method there can reach its neighbours through `this`.
            let is_pinned = entry.descendants().any(|part| part.is("this"));
            let item = Item {
                role: Role::Definition,
                kind: Kind::Export,
                binds: vec![Name::any(&local)],
                activity: activity(entry),
                is_pinned,
                ..Item::default()
            };
            self.item(unit, item, |this| {
                this.node(entry);
                this.skip_own_separator(unit);
            });
            self.list(entry, [linkage::export(&name, &local, false)]);
        }
        self.skip_own_separator(unit);
        // The whole object takes effect at once, at its end.
        let end = entry.parent().map_or(entry.end(), Node::end);
        self.writer.imports.iter_mut().skip(first).for_each(|export| export.span.end = end);
    }
}
