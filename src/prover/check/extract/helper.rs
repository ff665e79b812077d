//! A function or a constant that only one side has, and its uses.

use itertools::Itertools;

use super::tree::{Lookup, Node, Tree, squeezed};
use crate::prover::model::{Construct, Hazard, ItemRef, Mention, Reference, Slot, TokenKind};

#[derive(Clone, Copy, PartialEq)]
pub struct Helper<'t> {
    pub word: &'t [u8],
    /// A function, or the binding of a constant.
    pub definition: Node<'t>,
    /// The member that it is, where its class is all one item.
    pub member: Option<Node<'t>>,
}

impl<'t> Helper<'t> {
    pub fn of(tree: &'t Tree) -> Option<Self> {
        let (own, word) = (tree.definition()?, tree.item.word().as_bytes());
        let helper = |definition| Self { word, definition, member: None };
        if own.is(Construct::Function) {
            return own.child(Slot::Body).map(|_| helper(own));
        }
        let value =
            own.child(Slot::Value).filter(|_| !tree.item.is_variable && own.oddity(word).is_none())?;
        match value.construct() {
            Construct::Function => value.child(Slot::Body).map(|_| helper(value)),
            // Without types, a class may make something else of its members, as an enum does.
            Construct::Literal(_) if tree.item.parent.is_none() || tree.facts.typing.is_some() => {
                Some(helper(own))
            }
            _ => None,
        }
    }

    pub fn of_member(member: Node<'t>) -> Option<Self> {
        let definition = member.children().last().filter(|last| last.child(Slot::Body).is_some())?;
        let name = member.children().find(|child| child.token().kind == TokenKind::Member)?;
        Some(Self { word: name.text(), definition, member: Some(member) })
    }

    pub fn item(self) -> &'t ItemRef {
        &self.definition.tree.item
    }

    pub fn name(self) -> String {
        squeezed(self.word)
    }

    /// The value of a constant.
    pub fn literal(self) -> Option<Node<'t>> {
        self.definition.child(Slot::Value)
    }

    pub fn body(self) -> Option<Node<'t>> {
        self.definition.child(Slot::Body)
    }

    pub fn docstring(self) -> Option<Node<'t>> {
        self.body()?.children().next().filter(|first| first.is_prose())
    }

    pub fn statements(self) -> Vec<Node<'t>> {
        self.body()
            .into_iter()
            .flat_map(Node::statements)
            .filter(|own| Some(*own) != self.docstring())
            .collect()
    }

    /// The value of the `return` that it ends in.
    pub fn returned(self) -> Option<Node<'t>> {
        self.statements().last().filter(|last| last.is(Construct::Return))?.child(Slot::Value)
    }

    pub fn ends_in_success(self) -> bool {
        self.statements().last().is_some_and(|last| last.has(Hazard::Succeeds))
    }

    pub fn is_awaited(self) -> bool {
        let keyword = self.definition.tree.facts.awaited.map(str::as_bytes);
        self.definition.children().any(|word| Some(word.text()) == keyword)
    }

    /// Where its last token before its body ends. Comments from there on are the body's.
    pub fn end_of_the_head(self) -> usize {
        let head = self.definition.descendants().take_while(|node| Some(*node) != self.body());
        head.map(|leaf| leaf.token().span()).filter(|span| !span.is_empty()).last().map_or(0, |span| span.end)
    }

    /// As a report shows it.
    pub fn signature(self) -> String {
        let item = self.item();
        let start = self.member.map_or(item.span.start, |member| member.span().start);
        // The brackets around parameters may be no tokens.
        let end = self.end_of_the_head();
        let brackets = item.file.text_from(end).iter().take_while(|byte| b"(), \t\r\n".contains(byte));
        let rest = if self.literal().is_some() || item.file.text(start..end).ends_with(b"=>") {
            0
        } else {
            brackets.count()
        };
        let text = squeezed(item.file.text(start..end + rest));
        text.trim_end_matches([':', ';']).to_owned()
    }

    /// Whether a reference surely leads to it, and to nothing else.
    fn is_meant_by(self, name: Node, lookup: Lookup) -> bool {
        let is_plain = |used: &&Reference| {
            used.last().as_bytes() == self.word && used.mention == Mention::Name && !used.is_write
        };
        let Some(used) = name.reference().filter(is_plain).filter(|_| self.member.is_none()) else {
            return false;
        };
        let user = &name.tree.item;
        lookup(user, used).iter().exactly_one().is_ok_and(|binding| {
            binding.item() == Some(self.item())
                && binding.rest.is_empty()
                && binding.assumption.is_none()
                && binding.route.iter().all(|import| import.is_certain && !import.is_type_only)
        })
    }

    /// Whether `name` is it. For a method of some object, it is for others to say that the object has it.
    pub fn is_named_by(self, name: Node, lookup: Lookup) -> bool {
        match name.children().last().filter(|_| name.is(Construct::Member)) {
            Some(last) => {
                let is_plain = |object: Node| object.variable().is_some() || object.has(Hazard::Receiver);
                last.token().kind == TokenKind::Member
                    && last.text() == self.word
                    && self.literal().is_none()
                    && name.children().all(|child| child == last || child.text() == b"." || is_plain(child))
            }
            None => self.is_meant_by(name, lookup),
        }
    }
}
