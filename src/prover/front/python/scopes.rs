//! Which names a function, class or comprehension binds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{field, is_comprehension, is_import, kind, parts};
use super::imports;
use crate::prover::front::syntax::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// `x += 1` and `del x` need the name and change it.
    Update,
    /// It is no variable: a keyword argument's name, or an attribute.
    Label,
}

/// What an identifier, or a whole `a.b`, does where it stands.
pub fn access(node: Node) -> Access {
    let Some(parent) = node.parent() else { return Access::Read };
    let writes_if = |writes: bool| if writes { Access::Write } else { Access::Read };
    let is_first = || parts(parent).next() == Some(node);
    match parent.kind() {
        kind::assignment | kind::for_statement | kind::for_in_clause | kind::type_alias_statement => {
            writes_if(node.role() == field::left)
        }
        kind::augmented_assignment if node.role() == field::left => Access::Update,
        kind::delete_statement => Access::Update,
        kind::named_expression
        | kind::function_definition
        | kind::class_definition
        | kind::default_parameter
        | kind::typed_default_parameter => writes_if(node.role() == field::name),
        kind::parameters | kind::lambda_parameters | kind::as_pattern_target | kind::splat_pattern => {
            Access::Write
        }
        kind::typed_parameter => writes_if(is_first()),
        kind::as_pattern => writes_if(!is_first()),
        kind::except_clause => writes_if(node.role() == field::alias),
        kind::keyword_argument if node.role() == field::name => Access::Label,
        kind::keyword_pattern if is_first() => Access::Label,
        kind::attribute | kind::member_type if !is_first() => Access::Label,
        kind::global_statement | kind::nonlocal_statement => Access::Label,
        // A lone name in a `case` captures, unless it is a class.
        kind::dotted_name => match parent.parent().map(Node::kind) {
            _ if !is_first() => Access::Label,
            Some(kind::case_pattern | kind::union_pattern | kind::keyword_pattern | kind::dict_pattern) => {
                writes_if(parts(parent).count() == 1)
            }
            _ => Access::Read,
        },
        kind::annotation if parent.role() == field::left => Access::Write,
        kind::pattern_list
        | kind::tuple_pattern
        | kind::list_pattern
        | kind::list_splat_pattern
        | kind::dictionary_splat_pattern
        | kind::tuple
        | kind::list
        | kind::list_splat
        | kind::expression_list
        | kind::parenthesized_expression => access(parent),
        _ => Access::Read,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Function,
    /// A class whose members are items of the outline.
    Container,
    Class,
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub level: Level,
    /// Bound by anything but an import, in order of first binding.
    pub assigned: Vec<String>,
    is_assigned: FxHashSet<String>,
    /// The statements that import each name.
    pub imported: FxHashMap<String, Vec<Node<'a>>>,
    pub globals: FxHashSet<String>,
}

impl<'a> Scope<'a> {
    /// The scope in which `nodes` run.
    pub fn of(level: Level, nodes: impl IntoIterator<Item = Node<'a>>) -> Self {
        let (assigned, is_assigned, imported, globals) = Default::default();
        let mut scope = Self { level, assigned, is_assigned, imported, globals };
        nodes.into_iter().for_each(|node| scope.collect(node));
        scope
    }

    pub fn of_function(function: Node<'a>) -> Self {
        let mut scope = Self::of(
            Level::Function,
            [field::parameters, field::body].into_iter().filter_map(|part| function.field(part)),
        );
        scope.bind_type_parameters(function);
        scope
    }

    pub fn of_comprehension(comprehension: Node<'a>) -> Self {
        let clauses = parts(comprehension).filter(|part| part.is(kind::for_in_clause));
        Self::of(Level::Function, clauses.filter_map(|clause| clause.field(field::left)))
    }

    pub fn assigns(&self, name: &str) -> bool {
        self.is_assigned.contains(name)
    }

    fn bind_type_parameters(&mut self, definition: Node<'a>) {
        for parameter in definition.field(field::type_parameters).into_iter().flat_map(parts) {
            parameter.descendants().find(|node| node.is(kind::identifier)).inspect(|name| self.bind(*name));
        }
    }

    fn bind(&mut self, name: Node) {
        if self.is_assigned.insert(name.text().into()) {
            self.assigned.push(name.text().into());
        }
    }

    fn collect(&mut self, node: Node<'a>) {
        match node.kind() {
            kind::identifier if matches!(access(node), Access::Write | Access::Update) => self.bind(node),
            kind::function_definition | kind::class_definition => {
                node.field(field::name).into_iter().for_each(|name| self.bind(name))
            }
            kind::lambda => {}
            kind::global_statement => self.globals.extend(parts(node).map(|name| name.text().into())),
            _ if is_import(node) => imports::read(node)
                .into_iter()
                .for_each(|import| self.imported.entry(import.name).or_default().push(node)),
            // Only `:=` binds outside a comprehension.
            _ if is_comprehension(node) => {
                let assignments = node.descendants().filter(|inner| inner.is(kind::named_expression));
                assignments
                    .filter_map(|assignment| assignment.field(field::name))
                    .for_each(|name| self.bind(name));
            }
            _ => node.children().for_each(|child| self.collect(child)),
        }
    }
}
