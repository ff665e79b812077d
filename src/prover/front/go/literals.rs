//! What the keys of a composite literal are, as far as the text around it shows.

use bstr::ByteSlice;

use super::grammar::{field, kind};
use crate::prover::front::syntax::Node;

pub enum Keys<'a> {
    Fields,
    Values,
    /// It depends on the type that this node names.
    Of(Node<'a>),
    Unknown,
}

/// The type of the literal with these braces. One inside another may leave it out.
fn type_of(braces: Node) -> Option<Node> {
    let outer = braces.parent()?;
    if outer.is(kind::composite_literal) {
        return outer.field(field::of_type);
    }
    let container = type_of(outer.ancestors().find(|around| around.is(kind::literal_value))?)?;
    let part = match container.kind() {
        kind::map_type if outer.role() == field::key => field::key,
        kind::map_type => field::value,
        _ => field::element,
    };
    let element = container.field(part)?;
    if element.is(kind::pointer_type) { element.children().last() } else { Some(element) }
}

pub fn keys_in(braces: Node) -> Keys {
    let Some(of_type) = type_of(braces) else { return Keys::Unknown };
    match of_type.kind() {
        kind::struct_type => Keys::Fields,
        kind::map_type | kind::slice_type | kind::array_type | kind::implicit_length_array_type => {
            Keys::Values
        }
        kind::type_identifier | kind::qualified_type => Keys::Of(of_type),
        kind::generic_type => of_type.field(field::of_type).map_or(Keys::Unknown, Keys::Of),
        _ => Keys::Unknown,
    }
}

/// The named type of a literal, or of the one around it whose declaration has to tell.
pub fn nearest_named_type(braces: Node) -> Option<Node> {
    let around = braces.ancestors().take_while(|outer| !outer.is(kind::composite_literal));
    let literals = std::iter::once(braces).chain(around.filter(|outer| outer.is(kind::literal_value)));
    match literals.map(keys_in).find(|keys| !matches!(keys, Keys::Unknown))? {
        Keys::Of(of_type) => Some(of_type),
        _ => None,
    }
}

fn names_a_type(node: &Node) -> bool {
    node.is(kind::type_identifier) || node.is(kind::qualified_type)
}

/// A type's name, and the names in its declaration if a block around it has that.
pub fn types_behind(name: Node) -> impl Iterator<Item = Node> {
    let function = name.ancestors().filter(|outer| outer.is(kind::block)).last();
    let has_local_types = |body: &Node| body.bytes().contains_str("type ");
    let declares_it = move |node: &Node| {
        (node.is(kind::type_spec) || node.is(kind::type_alias))
            && node.field(field::name).is_some_and(|own| own.bytes() == name.bytes())
    };
    let declarations =
        function.filter(has_local_types).into_iter().flat_map(Node::descendants).filter(declares_it);
    let parts = declarations.filter_map(|own| own.field(field::of_type)).flat_map(Node::descendants);
    std::iter::once(name).chain(parts.filter(names_a_type))
}

/// The names in the type arguments of a literal around these braces, which leave their own type out.
pub fn element_types<'a>(braces: Node<'a>, named: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let is_inner = braces.parent().is_some_and(|outer| !outer.is(kind::composite_literal));
    let instance = named.parent().filter(|outer| is_inner && outer.is(kind::generic_type));
    let arguments =
        instance.into_iter().flat_map(Node::descendants).filter(move |it| it.start() >= named.end());
    arguments.filter(names_a_type)
}

/// The braces around `node`, if it is the whole of a key.
pub fn braces_around_key(node: Node) -> Option<Node> {
    let element =
        node.parent().filter(|element| element.is(kind::literal_element) && element.role() == field::key)?;
    element.ancestors().nth(1)
}
