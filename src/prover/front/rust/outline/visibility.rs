//! Records the visibility of anything that can have one, whether or not it is written.

use ra_ap_parser::SyntaxKind as K;

use super::outliner::Outliner;
use crate::prover::front::rust::lexer::Token;
use crate::prover::front::rust::syntax::Node;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Access, Exposure, Name, Namespace, Visibility};

/// Of a tuple struct, that are told apart. The limit keeps the work linear.
const MOST_FIELDS: usize = 64;

/// `tokens` start with the `pub`.
fn read(tokens: &[Token]) -> Exposure {
    let text: String =
        tokens.iter().map(|token| if token.kind == K::IN_KW { "in " } else { token.text }).collect();
    let access = match tokens {
        [_] => Access::Public,
        [_, _, limit, _] if limit.kind == K::SELF_KW => Access::Private,
        [_, _, limit, _] if limit.kind == K::SUPER_KW => Access::Parent,
        _ => Access::Package,
    };
    Exposure { access, text }
}

pub fn exposure(declaration: Node) -> Option<Exposure> {
    declaration.child(K::VISIBILITY).map(|written| read(written.tokens()))
}

pub fn visibility(name: Name, written: &[Token], offset: usize) -> Visibility {
    let private = Exposure { access: Access::Private, text: "private".to_owned() };
    let Exposure { access, text } = if written.is_empty() { private } else { read(written) };
    Visibility { name, access, text, offset, is_inline: false }
}

/// For what is seen wherever its owner is.
pub fn public(name: Name, offset: usize) -> Visibility {
    Visibility { name, access: Access::Public, text: "pub".to_owned(), offset, is_inline: false }
}

/// The namespace of the name that an item declares.
pub fn namespace(item: Node) -> Option<Namespace> {
    Some(match item.kind() {
        K::FN | K::CONST | K::STATIC => Namespace::Value,
        // Its name is also its constructor.
        K::STRUCT if item.child(K::RECORD_FIELD_LIST).is_none() => Namespace::Any,
        K::STRUCT | K::ENUM | K::UNION | K::TYPE_ALIAS | K::TRAIT | K::MODULE | K::EXTERN_CRATE => {
            Namespace::Type
        }
        K::MACRO_RULES | K::MACRO_DEF => Namespace::Macro,
        _ => return None,
    })
}

/// The name that an item binds, if it has one.
pub fn bound_name(item: Node) -> Option<Name> {
    let word = match item.kind() {
        K::EXTERN_CRATE => {
            item.child(K::RENAME).map_or_else(|| item.child(K::NAME_REF).map(Node::word), Node::name)
        }
        _ => item.name(),
    };
    Some(Name::new(word?, namespace(item)?))
}

/// The name of the type that an `impl` is for.
pub fn owner_of(block: Node<'_>) -> Option<&str> {
    let of_type = block
        .parts()
        .take_while(|part| !matches!(part.kind(), K::WHERE_CLAUSE | K::ASSOC_ITEM_LIST))
        .last()?;
    let path =
        std::iter::successors(Some(of_type), |outer| outer.parts().next()).find(|inner| inner.is(K::PATH))?;
    path.child(K::PATH_SEGMENT).map(Node::word)
}

/// Whether the node's visibility is kept out of its tokens. Anywhere else one may not change.
pub fn is_recorded(node: Node) -> bool {
    match node.kind() {
        K::RECORD_FIELD | K::TUPLE_FIELD => !node.parent().is_some_and(|list| list.is_in(K::VARIANT)),
        K::MODULE | K::MACRO_RULES => false,
        _ => namespace(node).is_some(),
    }
}

impl Outliner<'_> {
    /// A field's name is a member, and a tuple's field has the name of its struct. A variant's name is in any
    /// namespace.
    pub fn record_visibility(&mut self, node: Node) {
        if node.is(K::VARIANT) {
            return self.writer.visibility(public(Name::any(node.name().unwrap_or_default()), node.start()));
        } else if !is_recorded(node) {
            return;
        }
        let owner = node.ancestors().nth(1);
        let field = || if node.is(K::TUPLE_FIELD) { owner?.name() } else { node.name() };
        let name =
            bound_name(node).unwrap_or_else(|| Name::new(field().unwrap_or_default(), Namespace::Member));
        let written = node.child(K::VISIBILITY).map_or(&[][..], Node::tokens);
        let offset = node.children().find(|child| !child.is(K::ATTR)).map_or(0, Node::start);
        let mut own = visibility(name, written, offset);
        let block = owner.filter(|_| node.is_in(K::ASSOC_ITEM_LIST));
        if !written.is_empty()
            && block.is_some_and(|block| block.is(K::TRAIT) || block.child(K::FOR_KW).is_some())
        {
            self.writer.fault(offset, RustFact::VisibilityInTrait);
        }
        // A trait's methods are seen wherever it is.
        if block.is_some_and(|block| block.is(K::TRAIT)) {
            own.access = Access::Package;
        }
        let inherent = block.filter(|block| block.is(K::IMPL) && block.child(K::FOR_KW).is_none());
        own.name.owner = inherent.map(|block| owner_of(block).unwrap_or_default().to_owned());
        // Its number finds the users that never name the struct. The other name answers for any change.
        if node.is(K::TUPLE_FIELD) {
            let earlier = node.parent().into_iter().flat_map(Node::parts).take_while(|other| *other != node);
            let name = Name::new(earlier.take(MOST_FIELDS).count().to_string(), Namespace::Member);
            let text = if own.text.starts_with("pub(in ") { own.text.clone() } else { String::new() };
            self.writer.visibility(Visibility { name, text, ..own.clone() });
        }
        self.writer.visibility(own);
    }
}
