//! Divides a Go file into items and imports.

use std::sync::Arc;

use bstr::ByteSlice;

use super::locals::locals_of;
use super::{GRAMMAR, field, kind, packages};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{
    Kinds, Locals, Unit, Walker, child, enclosing, fields, squeezed, texts, unquoted,
};
use crate::prover::front::writer::Writer;
use crate::prover::model::{
    Access, Activity, Fact, Form, Import, Item, Kind, Name, Outline, Reference, Role, Timing, TokenKind,
    Visibility,
};

/// Starts the path of a reference to files that are embedded.
pub const EMBED: &str = "//go:embed";
/// Calls that only build a value.
const PURE_CALLS: [&str; 15] = [
    "errors.New",
    "errors.Errorf",
    "fmt.Errorf",
    "regexp.MustCompile",
    "fmt.Sprintf",
    "make",
    "new",
    "len",
    "append",
    "byte",
    "string",
    "time.Duration",
    "strings.Join",
    "filepath.Join",
    "big.NewInt",
];
struct Outliner {
    writer: Writer,
    locals: Locals,
    /// The item's own names, whose first letters are their visibility.
    own_names: Vec<(usize, String)>,
    build_constraints: Vec<String>,
}

pub fn outline(source: &Arc<[u8]>) -> Result<Outline, String> {
    let syntax = GRAMMAR.parse(source)?;
    let root = syntax.root();
    let head = root.children().take_while(|node| !node.is(kind::package_clause));
    let build_constraints = head
        .filter(|node| is_build_constraint(*node))
        .map(|line| packages::constraint(&squeezed(line)))
        .collect();
    let mut outliner = Outliner {
        writer: Writer::new(Arc::clone(source)),
        locals: Locals::default(),
        own_names: Vec::new(),
        build_constraints,
    };
    outliner.body(root.children());
    for item in outliner.writer.items.iter_mut() {
        item.conditions.extend(outliner.build_constraints.iter().cloned().map(Fact::from));
        item.is_hoisted = true;
    }
    outliner.writer.finish()
}

fn is_build_constraint(node: Node) -> bool {
    node.is(kind::comment)
        && (node.bytes().starts_with(b"//go:build") || node.bytes().starts_with(b"// +build"))
}

/// The name by which a package is known, if it follows convention.
pub fn conventional_name(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}

impl<'a> Walker<'a> for Outliner {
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
            && !is_build_constraint(node)
            && !node.bytes().starts_with(b"//go:generate")
    }

    fn special(&mut self, node: Node<'a>) -> bool {
        if self.own_names.iter().any(|(start, _)| *start == node.start()) && node.is_leaf() {
            self.own_name(node);
            return true;
        }
        let names = match node.kind() {
            kind::comment => return self.doc_comment(node),
            // gofmt puts each statement on its own line.
            ";" if !node.parent().is_some_and(|outer| {
                outer.kind().ends_with("_clause") || outer.kind().ends_with("_statement")
            }) =>
            {
                self.writer.skip(node.span());
                return true;
            }
            list if Self::KINDS.comma_lists.contains(&list) => {
                let tail = Self::parts(node)
                    .last()
                    .map_or(&b""[..], |last| &self.writer.source[last.end()..node.end()]);
                if tail.contains(&b'\n') && !tail.trim_ascii_start().starts_with(b",") {
                    self.writer.fault(node.end() - 1, "a list whose last line has no comma");
                }
                return false;
            }
            kind::identifier | kind::type_identifier => vec![node],
            kind::qualified_type => {
                [field::package, field::name].into_iter().filter_map(|part| node.field(part)).collect()
            }
            kind::selector_expression => {
                let mut names: Vec<Node> = std::iter::successors(Some(node), |outer| {
                    outer.field(field::operand).filter(|_| outer.is(kind::selector_expression))
                })
                .map(|part| {
                    part.field(field::field).filter(|_| part.is(kind::selector_expression)).unwrap_or(part)
                })
                .collect();
                names.reverse();
                names
            }
            _ => return false,
        };
        let Some(&first) = names.first().filter(|first| {
            first.is_leaf() && first.kind().ends_with(kind::identifier) && !self.locals.has(**first)
        }) else {
            return false;
        };
        if is_field_key(node) {
            self.writer.token(TokenKind::Member, node.span());
            // The literal's type may be a map.
            self.writer.mention(Reference {
                path: texts(&names),
                offset: node.start(),
                may_be_local: true,
                ..Reference::default()
            });
            return true;
        }
        // An embedded field is named after its type, so here the first letter may not change.
        if enclosing(first, &[kind::field_declaration])
            .is_some_and(|field| field.field(field::name).is_none())
        {
            self.writer.mark(&names[names.len() - 1].text());
        }
        let is_initialiser = enclosing(node, &[kind::block, kind::var_spec])
            .is_some_and(|outer| outer.is(kind::var_spec))
            && enclosing(node, &[kind::block]).is_none();
        let timing = if is_initialiser { Timing::Load } else { Timing::Call };
        self.qualified(node, Reference { path: texts(&names), timing, ..Reference::default() });
        true
    }

    fn unit(&mut self, unit: Unit<'a>) {
        let node = unit.node;
        let has_code = self.writer.items.iter().any(|item| item.role == Role::Definition);
        let has_package = self.writer.imports.iter().any(|import| import.form == Form::Identity);
        if (node.is(kind::import_declaration) && has_code) || node.is(kind::package_clause) == has_package {
            self.writer.fault(node.start(), "a package clause or an import out of place");
        }
        match node.kind() {
            kind::package_clause if !node.has_error() => {
                let name = Self::parts(node).map(Node::text).collect::<String>();
                self.package_comment(&unit.leading, &name);
                self.imports(
                    &Unit { leading: Vec::new(), ..unit },
                    vec![Import {
                        form: Form::Identity,
                        source: format!("package {name}"),
                        ..Import::default()
                    }],
                );
            }
            kind::import_declaration if !node.has_error() && !node.bytes().contains_str("\"C\"") => {
                self.imports(
                    &unit,
                    node.descendants().filter(|spec| spec.is(kind::import_spec)).map(read_import).collect(),
                );
            }
            // The comment above it is C code, and belongs to this file.
            kind::import_declaration => {
                self.item(&unit, Item { kind: Kind::CgoImport, is_pinned: true, ..Item::default() }, |this| {
                    this.writer.leaf(node.span())
                })
            }
            kind::var_declaration | kind::const_declaration | kind::type_declaration
                if !node.has_error() && !counts_its_specs(node) =>
            {
                self.group(unit)
            }
            _ => self.declaration(&unit, node.children().next().map_or("", Node::kind)),
        }
    }
}

/// With `iota` or a repeated value, a constant means what its place in the group says.
fn counts_its_specs(group: Node) -> bool {
    group
        .descendants()
        .any(|node| node.is(kind::iota) || (node.is(kind::const_spec) && node.field(field::value).is_none()))
}

fn is_shaped_like_a_test(function: Node) -> bool {
    let parameters = child(function, kind::parameter_list).map(squeezed).unwrap_or_default();
    function.field("result").is_none()
        && !parameters.contains(',')
        && ((parameters == "()" && function.text().to_lowercase().starts_with("func example"))
            || parameters.contains("*testing."))
}

fn is_field_key(name: Node) -> bool {
    let Some(element) = name.parent().filter(|element| {
        name.is(kind::identifier) && element.is(kind::literal_element) && element.role() == field::key
    }) else {
        return false;
    };
    let literal = element
        .parent()
        .filter(|pair| pair.is(kind::keyed_element))
        .and_then(|pair| pair.ancestors().nth(1))
        .filter(|literal| literal.is(kind::composite_literal));
    let of_type = literal.and_then(|literal| literal.field(field::of_type)).map_or("", Node::kind);
    !matches!(
        of_type,
        kind::map_type | kind::slice_type | kind::array_type | kind::implicit_length_array_type
    )
}

fn read_import(spec: Node) -> Import {
    let source = spec.field(field::path).map(unquoted).unwrap_or_default().into_owned();
    let alias = spec.field(field::name).map(Node::text).unwrap_or_default().into_owned();
    let (form, name) = match alias.as_str() {
        "." => (Form::Glob, String::new()),
        "" => (Form::Module, conventional_name(&source).to_owned()),
        _ => (Form::Module, alias.clone()),
    };
    // The embed package is imported only so that its directive works.
    Import {
        form,
        name,
        is_ambient: source == "embed",
        source,
        member: alias,
        is_hoisted: true,
        ..Import::default()
    }
}

impl<'a> Outliner {
    /// It starts with the package's name, and follows that.
    fn package_comment(&mut self, comments: &[Node<'a>], package: &str) {
        let start = format!("// Package {package} ");
        self.comments(comments, true);
        let source = Arc::clone(&self.writer.source);
        let tokens = self
            .writer
            .items
            .last_mut()
            .filter(|_| !comments.is_empty())
            .into_iter()
            .flat_map(|item| &mut item.tokens);
        tokens
            .filter(|token| source[token.span()].starts_with(start.as_bytes()))
            .for_each(|token| token.start += start.len() as u32);
    }

    /// Each spec of `var ( … )` is an item, written as if it stood alone.
    fn group(&mut self, unit: Unit<'a>) {
        let keyword = unit.node.children().next().map_or("", Node::kind);
        let list = child(unit.node, kind::var_spec_list).unwrap_or(unit.node);
        let (Some(open), Some(close)) = (child(list, "("), child(list, ")")) else {
            return self.declaration(&unit, keyword);
        };
        if unit.leading.iter().any(|comment| self.is_prefix(*comment))
            || unit.node.children().any(|part| part.is(kind::comment) && part.start() < open.start())
        {
            return self.declaration(&unit, keyword);
        }
        self.comments(&unit.leading, false);
        self.writer.skip(unit.node.start()..open.end());
        self.body(list.children());
        self.writer.skip(close.span());
        self.comments(unit.trailing.as_slice(), false);
    }

    fn declaration(&mut self, unit: &Unit<'a>, keyword: &str) {
        let node = unit.node;
        let is_spec = |node: &Node| {
            matches!(node.kind(), kind::var_spec | kind::const_spec | kind::type_spec | kind::type_alias)
        };
        let keyword =
            if is_spec(&node) { node.kind().split('_').next().unwrap_or_default() } else { keyword };
        let specs: Vec<Node> = node
            .descendants()
            .filter(is_spec)
            .filter(|spec| enclosing(*spec, &[kind::block]).is_none())
            .collect();
        let names: Vec<Node> = specs
            .iter()
            .chain([&node].into_iter().filter(|node| node.is(kind::function_declaration)))
            .flat_map(|spec| fields(*spec, field::name))
            .collect();
        let mut item = Item {
            role: Role::Definition,
            binds: texts(&names).into_iter().map(Name::from).collect(),
            ..Item::default()
        };
        item.kind = match keyword {
            "var" => Kind::Variable,
            "const" => Kind::Constant,
            "type" => Kind::Type,
            _ if node.is(kind::method_declaration) => Kind::Method,
            _ if node.is(kind::function_declaration) => Kind::Function,
            _ => Kind::Declaration,
        };
        let receiver = node
            .field(field::receiver)
            .and_then(|list| list.descendants().find(|part| part.is(kind::type_identifier)));
        item.binds.extend(
            receiver
                .zip(node.field(field::name))
                .map(|(receiver, name)| Name::from(format!("{}.{}", receiver.text(), name.text()))),
        );
        let callees = node
            .descendants()
            .filter(|call| {
                call.is(kind::call_expression) && enclosing(*call, &[kind::func_literal]).is_none()
            })
            .filter_map(|call| call.field(field::function));
        if item.binds == ["init"] || item.kind == Kind::Declaration {
            item.activity = Activity::Runs;
        } else if keyword == "var"
            && callees.into_iter().any(|callee| {
                !callee.text().starts_with('[')
                    && !callee.text().starts_with("(*")
                    && !PURE_CALLS.contains(&&*callee.text())
            })
        {
            item.activity = Activity::Computes;
        }
        item.is_variable = keyword == "var";
        item.binds.retain(|name| name != "_" && name != "init");
        if node
            .field(field::receiver)
            .is_some_and(|list| list.descendants().any(|part| part.is(kind::qualified_type)))
        {
            self.writer.fault(node.start(), "a method on a type of another package");
        }
        self.locals = locals_of(node);
        self.own_names = names.iter().map(|name| (name.start(), name.text().into_owned())).collect();
        self.item(unit, item, |this| match specs.as_slice() {
            [spec]
                if child(node, "(").is_none()
                    && child(node, kind::var_spec_list).is_none()
                    && !node.is(kind::function_declaration) =>
            {
                let comments = node.children().filter(|part| part.is(kind::comment) && node != *spec);
                this.writer.skip(node.start()..spec.start());
                comments.for_each(|comment| this.writer.comment(comment.span()));
                this.node(*spec);
            }
            _ => this.node(node),
        });
        // Unexported members cannot be reached from another package; the resolver looks for them here.
        let members = node.descendants().filter(|part| {
            matches!(part.kind(), kind::field_declaration | kind::method_elem | kind::method_declaration)
        });
        let embedded = |member: Node<'a>| {
            let of_type = member.field(field::of_type).filter(|_| member.field(field::name).is_none())?;
            of_type.descendants().find(|part| part.is(kind::type_identifier))
        };
        let members =
            members.flat_map(|member| fields(member, field::name).chain(embedded(member))).map(|name| {
                Visibility {
                    name: format!(".{}", name.text()).into(),
                    offset: name.start(),
                    ..Visibility::default()
                }
            });
        if let Some(item) = self.writer.items.last_mut() {
            item.visibilities.extend(members);
        }
    }

    fn own_name(&mut self, node: Node) {
        let name = node.text().into_owned();
        // The tool chain finds these by their exact names.
        let is_special = matches!(name.to_lowercase().as_str(), "main" | "init")
            || ["test", "benchmark", "example", "fuzz"].iter().any(|start| {
                name.to_lowercase().starts_with(start)
                    && node.parent().is_some_and(|owner| {
                        owner.is(kind::function_declaration) && is_shaped_like_a_test(owner)
                    })
            });
        if is_special || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return self.writer.leaf(node.span());
        }
        let is_exported = name.starts_with(|first: char| first.is_ascii_uppercase());
        self.writer.mark(&name[..1].to_lowercase());
        self.writer.skip(node.start()..node.start() + 1);
        self.writer.leaf(node.start() + 1..node.end());
        self.writer.visibility(Visibility {
            name: name.into(),
            is_inline: false,
            access: if is_exported { Access::Public } else { Access::Package },
            text: if is_exported { "exported" } else { "unexported" }.to_owned(),
            offset: node.start(),
        });
    }

    /// A doc comment starts with the name, so its first letter follows that one.
    fn doc_comment(&mut self, comment: Node) -> bool {
        let text = comment.text();
        for pattern in text.strip_prefix(EMBED).into_iter().flat_map(str::split_whitespace) {
            self.writer.mention(Reference {
                path: vec![EMBED.to_owned(), pattern.to_owned()],
                offset: comment.start(),
                ..Reference::default()
            });
        }
        let is_about = |(start, name): &(usize, String)| {
            *start > comment.start()
                && text
                    .get(3..3 + name.len())
                    .is_some_and(|word| word.get(1..) == name.get(1..) && word.eq_ignore_ascii_case(name))
        };
        let starts_with_the_name = text.starts_with("// ") && self.own_names.iter().any(is_about);
        if starts_with_the_name {
            let (name, is_exported) = (
                text[3..].split(' ').next().unwrap_or_default().to_owned(),
                text[3..].starts_with(char::is_uppercase),
            );
            let text = if is_exported { "exported" } else { "unexported" }.to_owned();
            self.writer.visibility(Visibility {
                name: name.into(),
                is_inline: false,
                access: if is_exported { Access::Public } else { Access::Package },
                text,
                offset: comment.start(),
            });
            self.writer.skip(comment.start()..comment.start() + 4);
            self.writer.comment(comment.start() + 4..comment.end());
        }
        starts_with_the_name
    }
}
