//! Divides a Rust file into items and imports.
//!
//! Each member of an inherent `impl` is an item that starts with the tokens of the `impl`'s own
//! head, so that re-opening the block elsewhere changes nothing. An inline module is only a
//! namespace, so that it can become a file.

use std::sync::Arc;

use super::{GRAMMAR, field, kind, locals};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Kinds, Locals, Unit, Walker, child, squeezed, unquoted};
use crate::prover::front::writer::Writer;
use crate::prover::model::{
    Access, Exposure, Form, Import, Item, Kind, Name, Outline, Role, Span, Visibility,
};

pub struct Outliner {
    pub writer: Writer,
    pub locals: Locals,
    /// The `use` declarations inside the item, and where each is in scope.
    pub local_imports: Vec<(String, Span, usize)>,
    module: String,
    /// The head of the `impl` whose members are being written, and its type's name.
    impl_head: Option<(Item, String, Locals)>,
}

pub fn outline(source: &Arc<[u8]>) -> Result<Outline, String> {
    let syntax = GRAMMAR.parse(source)?;
    let mut outliner = Outliner {
        writer: Writer::new(Arc::clone(source)),
        locals: Locals::default(),
        local_imports: Vec::new(),
        module: String::new(),
        impl_head: None,
    };
    outliner.body(syntax.root().children());
    outliner.writer.finish()
}

/// `pub(self)` is no visibility at all.
pub fn rank_of(visibility: &str) -> Access {
    match visibility {
        "" | "private" | "pub(self)" => Access::Private,
        "pub(super)" => Access::Parent,
        "pub" => Access::Public,
        _ => Access::Package,
    }
}

fn exposure_of(declaration: Node) -> String {
    child(declaration, kind::visibility_modifier).map(squeezed).unwrap_or_default()
}

pub fn read_use(tree: Node, prefix: &str, blank: &Import) -> Vec<Import> {
    let join = |path: Option<Node>| {
        let own: String = path
            .map(|path| {
                path.descendants()
                    .filter(|part| {
                        part.is_leaf()
                            && !Outliner::is_comment(*part)
                            && !part.ancestors().any(Outliner::is_comment)
                    })
                    .map(Node::text)
                    .collect()
            })
            .unwrap_or_default();
        [prefix, own.as_str()].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("::")
    };
    let named = |source: String, alias: Option<Node>| {
        let source = source.strip_suffix("::self").unwrap_or(&source).to_owned();
        let last = source.rsplit("::").next().unwrap_or_default();
        let name = alias.map_or(last.to_owned(), |alias| alias.text().into_owned());
        vec![Import {
            name,
            is_ambient: last.starts_with(char::is_uppercase),
            source: source.clone(),
            ..blank.clone()
        }]
    };
    match tree.kind() {
        kind::use_list => Outliner::parts(tree).flat_map(|part| read_use(part, prefix, blank)).collect(),
        kind::scoped_use_list => tree
            .field(field::list)
            .map(|list| read_use(list, &join(tree.field(field::path)), blank))
            .unwrap_or_default(),
        kind::use_as_clause => named(join(tree.field(field::path)), tree.field(field::alias)),
        kind::use_wildcard => vec![Import {
            form: Form::Glob,
            source: join(Outliner::parts(tree).next()),
            is_ambient: true,
            ..blank.clone()
        }],
        _ => named(join(Some(tree)), None),
    }
}

impl<'a> Walker<'a> for Outliner {
    const KINDS: Kinds = Kinds {
        comments: &[kind::line_comment, kind::block_comment],
        strings: &[kind::string_literal, kind::raw_string_literal],
        verbatim: &[kind::char_literal, kind::lifetime, kind::label, kind::token_tree_pattern],
        members: &[kind::field_identifier, kind::shorthand_field_identifier],
        comma_lists: &[
            kind::arguments,
            kind::parameters,
            kind::array_expression,
            kind::field_declaration_list,
            kind::ordered_field_declaration_list,
            kind::field_initializer_list,
            kind::enum_variant_list,
            kind::type_arguments,
            kind::type_parameters,
            kind::where_clause,
            kind::struct_pattern,
            kind::match_arm,
            kind::match_block,
        ],
        separator: "::",
    };

    fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    fn is_prefix(&self, node: Node) -> bool {
        node.is(kind::attribute_item)
            || (Self::is_comment(node)
                && matches!(node.bytes(), [b'/', b'/', b'/', ..] | [b'/', b'*', b'*', ..]))
    }

    fn is_about_the_file(&self, comment: Node) -> bool {
        Self::is_comment(comment) && comment.bytes().get(2) == Some(&b'!')
    }

    fn special(&mut self, node: Node<'a>) -> bool {
        self.visibility(node);
        match node.kind() {
            kind::visibility_modifier => self.writer.skip(node.span()),
            kind::use_declaration
                if node.parent().is_some_and(|block| block.is(kind::block))
                    && !follows_an_attribute(node) =>
            {
                self.use_declaration(&Unit { leading: Vec::new(), node, trailing: None });
            }
            // rustfmt puts braces around a value that does not fit on its line.
            kind::block if is_only_wrapping(node) => {
                node.children().for_each(|part| {
                    if part.is_named() { self.node(part) } else { self.writer.skip(part.span()) }
                });
            }
            "," if node.parent().is_some_and(|tuple| {
                matches!(tuple.kind(), kind::tuple_expression | kind::tuple_type | kind::tuple_pattern)
                    && Self::parts(tuple).count() > 1
                    && Self::parts(tuple).all(|part| part.end() <= node.start())
            }) =>
            {
                self.writer.skip(node.span())
            }
            kind::block => {
                let uses = node
                    .children()
                    .filter(|part| part.is(kind::use_declaration) && !follows_an_attribute(*part));
                for declaration in uses {
                    let imports = declaration
                        .field(field::argument)
                        .map(|tree| read_use(tree, "", &Import::default()))
                        .unwrap_or_default();
                    self.local_imports.extend(
                        imports.into_iter().map(|import| (import.name, node.span(), declaration.start())),
                    );
                }
                return false;
            }
            _ => return self.name(node),
        }
        true
    }

    fn unit(&mut self, unit: Unit<'a>) {
        let node = unit.node;
        let members = node.field(field::body).filter(|body| body.is(kind::declaration_list));
        let has_parsed_head = node.children().all(|part| Some(part) == members || !part.has_error());
        match node.kind() {
            kind::use_declaration if !node.has_error() => self.use_declaration(&unit),
            kind::inner_attribute_item
                if !node.has_error()
                    && !node.text().contains("include_str!")
                    && unit.leading.iter().all(|part| Self::is_comment(*part)) =>
            {
                let directive = Import {
                    form: Form::Directive,
                    source: squeezed(node),
                    module: self.module.clone(),
                    is_ambient: true,
                    ..Import::default()
                };
                self.imports(&unit, vec![directive]);
            }
            kind::mod_item if has_parsed_head => self.module(&unit, members),
            kind::impl_item
                if has_parsed_head
                    && node.field(field::of_trait).is_none()
                    && unit.leading.iter().all(|part| {
                        Self::is_comment(*part)
                            || ["#[cfg", "#[allow", "#[expect", "#[doc"]
                                .iter()
                                .any(|start| part.text().starts_with(start))
                    })
                    && members.is_some_and(|body| Self::parts(body).next().is_some()) =>
            {
                members.inspect(|body| self.inherent_impl(&unit, *body));
            }
            _ => self.definition(&unit),
        }
    }
}

fn is_only_wrapping(block: Node) -> bool {
    let is_a_value = block.parent().is_some_and(|outer| match outer.kind() {
        kind::closure_expression => outer.field(field::return_type).is_none(),
        kind => kind == kind::match_arm,
    });
    let is_an_expression = |only: &Node| {
        !only.kind().ends_with("_statement")
            && !only.kind().ends_with("_item")
            && !only.kind().ends_with("_declaration")
            && !matches!(only.kind(), kind::label | kind::macro_definition)
    };
    is_a_value && matches!(&Outliner::parts(block).collect::<Vec<_>>()[..], [only] if is_an_expression(only))
}

/// The names that `thread_local!`, `lazy_static!` or an `extern` block declares.
fn names_declared_in(node: Node) -> Vec<String> {
    let is_known = ["thread_local!", "std::thread_local!", "lazy_static!", "lazy_static::lazy_static!"]
        .iter()
        .any(|start| node.text().starts_with(start));
    let words: Vec<Node> = node
        .descendants()
        .filter(|word| {
            word.is_leaf()
                && (is_known || node.is(kind::foreign_mod_item))
                && !matches!(word.bytes(), b"ref" | b"mut")
        })
        .collect();
    let declared = words.windows(2).filter(|pair| {
        matches!(pair[0].bytes(), b"static" | b"fn")
            && pair[1].is(kind::identifier)
            && !pair[0].parent().is_some_and(|outer| outer.is(kind::lifetime))
    });
    declared.map(|pair| pair[1].text().into_owned()).collect()
}

fn follows_an_attribute(statement: Node) -> bool {
    let earlier =
        statement.parent().into_iter().flat_map(Outliner::parts).take_while(|part| *part != statement);
    earlier.last().is_some_and(|part| part.is(kind::attribute_item))
}

/// A unit's attributes that are conditions, and the others.
fn attributes_of(unit: &Unit) -> (String, Vec<String>) {
    let attributes = unit
        .leading
        .iter()
        .filter(|part| part.is(kind::attribute_item))
        .map(|attribute| squeezed(*attribute));
    let (others, conditions): (Vec<String>, Vec<String>) = attributes.partition(|text| {
        ["#[allow", "#[doc", "#[expect", "#[path"].iter().any(|start| text.starts_with(start))
    });
    (conditions.join(" "), others)
}

impl<'a> Outliner {
    fn use_declaration(&mut self, unit: &Unit<'a>) {
        let (condition, others) = attributes_of(unit);
        let blank = Import {
            module: self.module.clone(),
            conditions: (!condition.is_empty()).then(|| condition.into()).into_iter().collect(),
            exposure: Some(exposure_of(unit.node))
                .filter(|text| !text.is_empty())
                .map(|text| Exposure { access: rank_of(&text), text }),
            is_hoisted: true,
            ..Import::default()
        };
        let mut imports =
            unit.node.field(field::argument).map(|tree| read_use(tree, "", &blank)).unwrap_or_default();
        imports.extend(others.into_iter().map(|source| Import {
            form: if source.starts_with("#[") { Form::Attribute } else { Form::Comment },
            source,
            ..Import::default()
        }));
        self.imports(unit, imports);
    }

    fn module(&mut self, unit: &Unit<'a>, body: Option<Node<'a>>) {
        let (condition, others) = attributes_of(unit);
        let name = unit
            .node
            .field(field::name)
            .map(Node::text)
            .unwrap_or_default()
            .trim_start_matches("r#")
            .to_owned();
        let path = unit
            .leading
            .iter()
            .filter(|part| part.bytes().starts_with(b"#[path"))
            .flat_map(|part| part.descendants())
            .find(|part| part.is(kind::string_literal));
        let declaration = Import {
            form: Form::Declaration,
            name: name.clone(),
            source: path.map(unquoted).unwrap_or_default().into_owned(),
            is_inline: body.is_some(),
            module: self.module.clone(),
            conditions: (!condition.is_empty()).then(|| condition.into()).into_iter().collect(),
            exposure: Some(exposure_of(unit.node))
                .filter(|text| !text.is_empty())
                .map(|text| Exposure { access: rank_of(&text), text }),
            is_hoisted: true,
            is_certain: true,
            span: unit.node.start()..body.map_or(unit.node.end(), |body| body.start() + 1),
            ..Import::default()
        };
        let trimming = |source: String| Import {
            form: if source.starts_with("#[") { Form::Attribute } else { Form::Comment },
            source,
            span: declaration.span.clone(),
            ..Import::default()
        };
        let comments: Vec<Node> = unit
            .leading
            .iter()
            .copied()
            .chain(unit.node.children())
            .filter(|part| Self::is_comment(*part))
            .collect();
        let mut imports: Vec<Import> =
            others.into_iter().filter(|text| !text.starts_with("#[path")).map(trimming).collect();
        let Some(body) = body else {
            imports.push(declaration);
            return self.imports(unit, imports);
        };
        imports.extend(comments.into_iter().map(squeezed).map(trimming));
        self.writer.skip(unit.span().start..declaration.span.end);
        self.writer.imports.extend(imports.into_iter().chain([declaration.clone()]));
        let outer = self.module.clone();
        self.module = if outer.is_empty() { name } else { format!("{outer}::{name}") };
        self.members(unit, body);
        self.module = outer;
    }

    fn members(&mut self, unit: &Unit<'a>, body: Node<'a>) {
        self.body(body.children());
        child(body, "}").inspect(|brace| self.writer.skip(brace.span()));
        self.comments(unit.trailing.as_slice(), false);
    }

    fn inherent_impl(&mut self, unit: &Unit<'a>, body: Node<'a>) {
        let prose = unit.leading.iter().take_while(|part| Self::is_comment(**part)).count();
        self.comments(&unit.leading[..prose], false);
        self.locals = Locals::default();
        let head =
            || unit.leading[prose..].iter().copied().chain(unit.node.children().filter(|part| *part != body));
        head().for_each(|part| locals::add(&mut self.locals, part));
        self.writer
            .begin(Item { span: head().next().map_or(0, Node::start)..body.start(), ..Item::default() });
        head().for_each(|part| self.node(part));
        self.writer.end();
        let name = unit
            .node
            .field(field::of_type)
            .and_then(|of_type| of_type.descendants().find(|part| part.is(kind::type_identifier)));
        self.impl_head = Some((
            self.writer.take_last(),
            name.map(Node::text).unwrap_or_default().into_owned(),
            self.locals.clone(),
        ));
        self.writer.skip(body.start()..body.start() + 1);
        self.members(unit, body);
        self.impl_head = None;
    }

    fn definition(&mut self, unit: &Unit<'a>) {
        let node = unit.node;
        let (head, owner, locals) = self.impl_head.clone().unwrap_or_default();
        let name = node.field(field::name).map(|name| name.text().trim_start_matches("r#").to_owned());
        let label = match node.kind() {
            kind::function_item if self.impl_head.is_some() => Kind::Method,
            kind::function_item => Kind::Function,
            kind::struct_item | kind::enum_item | kind::union_item | kind::type_item => Kind::Type,
            kind::const_item | kind::static_item => Kind::Constant,
            kind::trait_item => Kind::Trait,
            kind::impl_item => Kind::Impl,
            kind::macro_definition => Kind::Macro,
            _ => Kind::Item,
        };
        let binds: Vec<String> = match (name, label) {
            (Some(name), _) if self.impl_head.is_some() => vec![format!("{owner}::{name}")],
            (Some(name), Kind::Macro) => vec![format!("{name}!")],
            (_, Kind::Item) => names_declared_in(node),
            (name, _) => name.filter(|name| name != "_").into_iter().collect(),
        };
        // What a macro or an `extern` block declares cannot be seen, so it stays in its module.
        let is_opaque = label == Kind::Item && binds.is_empty();
        let conditions =
            is_opaque.then(|| format!("the module `{}`", self.module).into()).into_iter().collect();
        let item = Item {
            role: Role::Definition,
            kind: label,
            binds: binds.into_iter().map(Name::from).collect(),
            module: self.module.clone(),
            is_hoisted: true,
            is_pinned: is_opaque,
            conditions,
            ..head
        };
        (self.locals, self.local_imports) = (locals, Vec::new());
        locals::add(&mut self.locals, node);
        self.item(unit, item, |this| this.node(node));
    }

    /// Records the visibility of anything that can have one, whether or not it is written.
    fn visibility(&mut self, node: Node) {
        let earlier =
            || node.parent().into_iter().flat_map(Self::parts).take_while(|part| *part != node).last();
        let is_tuple_field = node.role() == field::of_type
            && node.parent().is_some_and(|list| list.is(kind::ordered_field_declaration_list));
        let text = match node.kind() {
            _ if is_tuple_field => {
                earlier().filter(|part| part.is(kind::visibility_modifier)).map(squeezed).unwrap_or_default()
            }
            kind::function_item
            | kind::function_signature_item
            | kind::struct_item
            | kind::enum_item
            | kind::union_item
            | kind::type_item
            | kind::const_item
            | kind::static_item
            | kind::trait_item
            | kind::field_declaration => exposure_of(node),
            // Anywhere else it may not change.
            kind::visibility_modifier
                if !node.parent().is_some_and(|owner| {
                    owner.is(kind::ordered_field_declaration_list)
                        || owner.is(kind::field_declaration)
                        || (owner.kind().ends_with("_item") && !owner.is(kind::mod_item))
                }) =>
            {
                return self.writer.mark(&squeezed(node));
            }
            _ => return,
        };
        let named = if is_tuple_field { node.ancestors().nth(1) } else { Some(node) };
        let name =
            named.and_then(|owner| owner.field(field::name)).map(Node::text).unwrap_or_default().into_owned();
        let block = node.ancestors().nth(1).filter(|_| !is_tuple_field);
        if !text.is_empty()
            && block.is_some_and(|block| block.is(kind::trait_item) || block.field(field::of_trait).is_some())
        {
            self.writer.fault(node.start(), "a visibility on a member of a trait");
        }
        let text = if text.is_empty() { "private".to_owned() } else { text };
        // A trait's methods are seen wherever it is.
        let rank = if block.is_some_and(|block| block.is(kind::trait_item)) {
            Access::Package
        } else {
            rank_of(&text)
        };
        self.writer.visibility(Visibility {
            name: name.into(),
            access: rank,
            is_inline: false,
            text,
            offset: node.start(),
        });
    }
}
