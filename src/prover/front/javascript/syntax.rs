//! The parser's tree as nodes that know their parents, their children in source order, and their symbols.

use oxc_ast::AstKind;
use oxc_semantic::{NodeId, Scoping, Semantic, SymbolId};
use oxc_span::GetSpan;

use super::parsing::range;
use crate::prover::model::Span;

#[derive(Clone, Default)]
struct Extent {
    /// With the decorators that stand before an `export`.
    span: Span,
    /// Within [`Syntax::children`].
    children: Span,
    /// Of the last node below it. The nodes are numbered in preorder.
    last: usize,
}

pub struct Syntax<'a> {
    semantic: Semantic<'a>,
    extents: Vec<Extent>,
    children: Vec<NodeId>,
}

impl<'a> Syntax<'a> {
    pub fn new(semantic: Semantic<'a>) -> Self {
        let nodes = semantic.nodes();
        let own = |(last, node): (usize, &oxc_semantic::AstNode)| Extent {
            span: range(node.kind().span()),
            children: 0..0,
            last,
        };
        let mut extents: Vec<Extent> = nodes.iter().enumerate().map(own).collect();
        let mut children: Vec<NodeId> = nodes.iter().skip(1).map(|node| node.id()).collect();
        for child in children.iter().rev() {
            if let Ok([inner, outer]) =
                extents.get_disjoint_mut([child.index(), nodes.parent_id(*child).index()])
            {
                outer.span.start = outer.span.start.min(inner.span.start);
                outer.last = outer.last.max(inner.last);
            }
        }
        children.sort_by_key(|id| {
            (nodes.parent_id(*id).index(), extents.get(id.index()).map(|own| own.span.start))
        });
        for (position, child) in children.iter().enumerate() {
            if let Some(Extent { children, .. }) = extents.get_mut(nodes.parent_id(*child).index()) {
                *children = position - children.len()..position + 1;
            }
        }
        Self { semantic, extents, children }
    }

    pub fn root(&'a self) -> Node<'a> {
        Node { syntax: self, id: NodeId::ROOT }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    syntax: &'a Syntax<'a>,
    id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> Node<'a> {
    pub fn at(self, id: NodeId) -> Self {
        Self { id, ..self }
    }

    pub fn id(self) -> NodeId {
        self.id
    }

    fn extent(self) -> Extent {
        self.syntax.extents.get(self.id.index()).cloned().unwrap_or_default()
    }

    pub fn scoping(self) -> &'a Scoping {
        self.syntax.semantic.scoping()
    }

    pub fn kind(self) -> AstKind<'a> {
        self.syntax.semantic.nodes().kind(self.id)
    }

    pub fn span(self) -> Span {
        self.extent().span
    }

    pub fn start(self) -> usize {
        self.span().start
    }

    pub fn end(self) -> usize {
        self.span().end
    }

    /// Whether this is the node that a field of its parent holds.
    pub fn is(self, part: &impl GetSpan) -> bool {
        self.kind().span() == part.span()
    }

    /// The root is its own.
    pub fn parent(self) -> Self {
        self.at(self.syntax.semantic.nodes().parent_id(self.id))
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.syntax
            .children
            .get(self.extent().children)
            .unwrap_or_default()
            .iter()
            .map(move |id| self.at(*id))
    }

    /// This node and everything below it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.id.index()..=self.extent().last).map(move |index| self.at(NodeId::from_usize(index)))
    }

    /// The outermost node around it that has the same value, as brackets and casts do.
    pub fn with_wrappers(self) -> Self {
        let is_wrapped = match self.parent().kind() {
            AstKind::ParenthesizedExpression(_) | AstKind::TSNonNullExpression(_) => true,
            AstKind::TSAsExpression(cast) => self.is(&cast.expression),
            AstKind::TSSatisfiesExpression(cast) => self.is(&cast.expression),
            AstKind::TSTypeAssertion(cast) => self.is(&cast.expression),
            _ => false,
        };
        if is_wrapped { self.parent().with_wrappers() } else { self }
    }

    /// What an identifier declares or uses, if the file declares it.
    pub fn symbol(self) -> Option<SymbolId> {
        match self.kind() {
            AstKind::BindingIdentifier(name) => name.symbol_id.get(),
            AstKind::IdentifierReference(name) => {
                self.scoping().get_reference(name.reference_id.get()?).symbol_id()
            }
            _ => None,
        }
    }

    /// The same, unless that is at the top of the file.
    pub fn local(self) -> Option<SymbolId> {
        self.symbol()
            .filter(|symbol| self.scoping().symbol_scope_id(*symbol) != self.scoping().root_scope_id())
    }

    pub fn uses_of(self, symbol: SymbolId) -> impl Iterator<Item = Self> {
        self.scoping().get_resolved_references(symbol).map(move |used| self.at(used.node_id()))
    }

    pub fn is_assigned(self) -> bool {
        let target = self.with_wrappers();
        match target.parent().kind() {
            AstKind::UpdateExpression(_)
            | AstKind::ArrayAssignmentTarget(_)
            | AstKind::AssignmentTargetRest(_) => true,
            AstKind::UnaryExpression(unary) => unary.operator.is_delete(),
            AstKind::AssignmentExpression(assignment) => target.is(&assignment.left),
            AstKind::ForInStatement(each) => target.is(&each.left),
            AstKind::ForOfStatement(each) => target.is(&each.left),
            AstKind::AssignmentTargetWithDefault(entry) => target.is(&entry.binding),
            AstKind::AssignmentTargetPropertyIdentifier(entry) => target.is(&entry.binding),
            AstKind::AssignmentTargetPropertyProperty(entry) => target.is(&entry.binding),
            _ => false,
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind(), AstKind::Function(_) | AstKind::ArrowFunctionExpression(_))
    }

    /// Whether it is the value of a field that each instance gets when it is made.
    pub fn is_instance_value(self) -> bool {
        let (is_static, value) = match self.parent().kind() {
            AstKind::PropertyDefinition(field) => (field.r#static, &field.value),
            AstKind::AccessorProperty(field) => (field.r#static, &field.value),
            _ => return false,
        };
        !is_static && value.as_ref().is_some_and(|value| self.is(value))
    }

    /// Whether only a type checker reads it and what is in it.
    pub fn is_erased(self) -> bool {
        let is_a_cast_type = match self.parent().kind() {
            AstKind::TSAsExpression(cast) => self.is(&cast.type_annotation),
            AstKind::TSSatisfiesExpression(cast) => self.is(&cast.type_annotation),
            AstKind::TSTypeAssertion(cast) => self.is(&cast.type_annotation),
            _ => false,
        };
        is_a_cast_type
            || match self.kind() {
                AstKind::TSTypeAnnotation(_)
                | AstKind::TSTypeParameterDeclaration(_)
                | AstKind::TSTypeParameterInstantiation(_)
                | AstKind::TSInterfaceDeclaration(_)
                | AstKind::TSTypeAliasDeclaration(_)
                | AstKind::TSClassImplements(_)
                | AstKind::TSGlobalDeclaration(_)
                | AstKind::TSExternalModuleDeclaration(_) => true,
                AstKind::TSNamespaceDeclaration(namespace) => namespace.declare,
                AstKind::Class(class) => class.declare,
                _ => false,
            }
    }
}
