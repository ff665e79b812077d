//! What the keys of a composite literal are, as far as the text around it shows.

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

/// The braces around `node`, if it is the whole of a key.
pub fn braces_around_key(node: Node) -> Option<Node> {
    let element =
        node.parent().filter(|element| element.is(kind::literal_element) && element.role() == field::key)?;
    element.ancestors().nth(1)
}
