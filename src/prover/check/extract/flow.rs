//! Where the value of a variable may be read. Each answer errs toward a read.

use super::tree::Node;
use crate::prover::model::{Construct, Kind, Slot, SymbolId, Usage};

/// What first happens to a variable when some code runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    MayBeRead,
    /// If the code runs to its end.
    Assigned,
    Unsettled,
}

#[derive(Clone, Copy)]
pub struct Flow<'t> {
    variable: SymbolId,
    /// Code that is taken to do nothing.
    skipped: Option<Node<'t>>,
}

impl<'t> Flow<'t> {
    pub fn of(variable: SymbolId) -> Self {
        Self { variable, skipped: None }
    }

    pub fn through(self, nodes: impl IntoIterator<Item = Node<'t>>) -> Fate {
        let mut fates = nodes.into_iter().map(|node| self.fate(node));
        fates.find(|fate| *fate != Fate::Unsettled).unwrap_or(Fate::Unsettled)
    }

    fn is_read_by(self, node: Node<'t>) -> bool {
        self.fate(node) == Fate::MayBeRead
    }

    fn is_assigned_in(self, node: Node) -> bool {
        let assigns = |usage: Usage| usage.declares() || usage == Usage::Write;
        node.descendants().any(|inner| inner.variable() == Some(self.variable) && assigns(inner.usage()))
    }

    fn fate(self, node: Node<'t>) -> Fate {
        match node.construct() {
            _ if Some(node) == self.skipped => return Fate::Unsettled,
            Construct::Local(id, _) if id != self.variable => return Fate::Unsettled,
            Construct::Local(..) if self.is_assigned_in(node) => return Fate::Assigned,
            Construct::Local(..) => return Fate::MayBeRead,
            Construct::Block => return self.through(node.children()),
            _ => {}
        }
        let fates: Vec<(Slot, Fate)> =
            node.children().map(|child| (child.slot(), self.fate(child))).collect();
        let has = |slot: Slot, fate: Fate| fates.contains(&(slot, fate));
        let is_bound = has(Slot::Target, Fate::Assigned);
        if fates.iter().any(|(slot, fate)| *fate == Fate::MayBeRead && !(is_bound && *slot == Slot::Body)) {
            return Fate::MayBeRead;
        }
        let is_any_assigned = fates.iter().any(|(_, fate)| *fate == Fate::Assigned);
        let is_assigned = match node.construct() {
            Construct::Binding | Construct::List | Construct::Eager => is_any_assigned,
            Construct::Return | Construct::Throw => true,
            Construct::If { is_total } => is_total && !has(Slot::Branch, Fate::Unsettled),
            // If it did cut its body short, the variable would have no value, and not an older one.
            Construct::Guard { is_transparent: true } => {
                let mut earlier = node.tree.occurrences(self.variable).filter(|own| own.precedes(node));
                is_bound || (is_any_assigned && earlier.next().is_none())
            }
            _ => false,
        };
        if is_assigned { Fate::Assigned } else { Fate::Unsettled }
    }

    /// Whether the value that it has after `last` may be read, other than in `skipped`.
    pub fn is_live_after(self, last: Node<'t>, skipped: Option<Node<'t>>) -> bool {
        let onward = Self { skipped, ..self };
        last.lineage().any(|inner| {
            let is_read_next = match inner.is_in(Construct::Block) {
                true => onward.through(inner.later_siblings()) == Fate::MayBeRead,
                false => inner.later_siblings().any(|next| onward.is_read_by(next)),
            };
            // In a loop, what comes before also comes after.
            is_read_next || (inner.is(Construct::Loop) && inner != last && self.is_read_by(inner))
        })
    }

    /// Whether it surely has a value when `node` is reached.
    pub fn is_bound_at(self, node: Node<'t>) -> bool {
        let is_bound_before = |inner: Node<'t>| {
            inner.earlier_siblings().any(|earlier| inner.is_in(Construct::Block) && self.is_bound_by(earlier))
                || (inner.slot() == Slot::Body
                    && inner.parent().is_some_and(|outer| self.is_bound_for_its_body(outer)))
        };
        node.tree.item.file.symbols[self.variable].kind == Kind::Parameter
            || [node].into_iter().chain(node.ancestors()).any(is_bound_before)
    }

    fn is_bound_by(self, statement: Node<'t>) -> bool {
        self.fate(statement) == Fate::Assigned
            || (statement.is(Construct::Binding)
                && statement.in_slot(Slot::Target).any(|own| self.is_assigned_in(own)))
    }

    fn is_bound_for_its_body(self, node: Node) -> bool {
        node.children()
            .any(|head| matches!(head.slot(), Slot::Target | Slot::Start) && self.is_assigned_in(head))
    }
}

/// Whether running a statement never leads to the next.
pub fn never_ends(statement: Node) -> bool {
    match statement.construct() {
        Construct::Return | Construct::Throw => true,
        Construct::If { is_total } => is_total && statement.in_slot(Slot::Branch).all(never_ends),
        Construct::Block | Construct::Eager => statement.parts().last().is_some_and(never_ends),
        _ => false,
    }
}
