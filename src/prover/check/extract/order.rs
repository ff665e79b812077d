//! Whether a value that is computed just before a statement could as well be computed where that uses it.

use super::sites::{Obstacle, Sites, require};
use super::tree::{Lookup, Node};
use super::types::Types;
use super::values::is_quiet;
use crate::prover::model::{Construct, Hazard, ItemRef, Kind, Operator, Resolution, Slot, Storage, Usage};

pub struct Order<'o, 't> {
    pub lookup: Lookup<'o>,
    pub types: Option<Types<'o>>,
    pub sites: &'o Sites<'t>,
    /// Whether any code in the language of an item assigns to a library's variable of some name.
    pub is_reassigned: &'o dyn Fn(&ItemRef, &str) -> bool,
    /// The declaration that computes the value. `None` if a helper or its caller does.
    pub declaration: Option<Node<'t>>,
    pub conduct: Conduct,
}

/// What to compute the value may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
    Reads,
    /// It reads members too, in a language where that can run code.
    Asks,
    Acts,
}

impl Conduct {
    pub fn of(value: Node) -> Self {
        match is_quiet(value) {
            true if value.descendants().any(may_run_a_getter) => Self::Asks,
            true => Self::Reads,
            false => Self::Acts,
        }
    }
}

fn may_run_a_getter(node: Node) -> bool {
    node.tree.facts.typing.is_none()
        && (node.is(Construct::Member) || node.reference().is_some_and(|used| !used.rest().is_empty()))
}

/// Whether its parent evaluates it exactly once, before doing anything itself.
pub fn is_eager(node: Node) -> bool {
    let Some(parent) = node.parent() else { return false };
    let is_first = parent.parts().next() == Some(node);
    match parent.construct() {
        Construct::Eager | Construct::List | Construct::Member | Construct::Call | Construct::Statement => {
            true
        }
        Construct::Operator(Operator::Logical) => is_first,
        Construct::Operator(_) => true,
        Construct::Template => node.earlier_siblings().all(|earlier| earlier.is_text()),
        Construct::If { .. } | Construct::Choice => node.slot() == Slot::Condition && is_first,
        Construct::Binding | Construct::Return | Construct::Throw | Construct::Await => {
            node.slot() == Slot::Value
        }
        Construct::Loop | Construct::Switch => node.slot() == Slot::Value,
        _ => false,
    }
}

impl Order<'_, '_> {
    /// `place` must be the first thing of any consequence that its statement evaluates.
    pub fn check(&self, place: Node) -> Result<(), Obstacle> {
        let shown = place.source();
        let statement = place.statement().ok_or_else(|| format!("`{shown}` is used in another function"))?;
        for node in place.lineage().take_while(|node| *node != statement) {
            require(is_eager(node), || {
                format!("`{shown}` is not evaluated exactly once each time its statement runs")
            })?;
            if let Some(earlier) = node.earlier_siblings().find(|earlier| !self.is_inert(*earlier)) {
                return Err(format!(
                    "`{}` is evaluated before `{shown}`, and the two would change places",
                    earlier.source()
                ));
            }
        }
        Ok(())
    }

    /// Whether it gives the same, and does nothing, before the value is computed and after.
    fn is_inert(&self, node: Node) -> bool {
        let parts_are = || node.children().all(|part| self.is_inert(part));
        match node.construct() {
            // To make an object starts its class, before any argument is evaluated.
            _ if node.slot() == Slot::Type
                && node.later_siblings().any(|next| next.slot() == Slot::Argument) =>
            {
                let mut bindings = node.descendants().filter_map(|name| name.meaning(self.lookup)).flatten();
                self.conduct != Conduct::Acts || bindings.all(|binding| binding.path().is_none())
            }
            _ if matches!(node.slot(), Slot::Type | Slot::Remark) || node.is_text() => true,
            Construct::Word | Construct::Literal(_) => true,
            Construct::Local(_, usage) if usage.declares() || usage == Usage::Write => true,
            Construct::Local(..) => self.is_steady(node) && !self.may_be_made_text(node),
            Construct::Reference if node.slot() == Slot::Callee => {
                self.conduct != Conduct::Acts || self.is_a_fixed_function(node)
            }
            Construct::Reference => self.conduct == Conduct::Reads && !may_run_a_getter(node),
            // It is stored to afterwards.
            Construct::Member | Construct::List | Construct::Binding if node.slot() == Slot::Target => {
                parts_are()
            }
            // Where there are types, to find a method runs nothing and depends on no variable.
            Construct::Member if node.slot() == Slot::Callee => {
                (self.conduct != Conduct::Acts || self.types.is_some()) && parts_are()
            }
            // A named argument, or a field with its value.
            Construct::Eager
                if node.parts().all(|part| part.slot() == Slot::Value) && node.hazard().is_none() =>
            {
                parts_are()
            }
            _ => false,
        }
    }

    fn is_steady(&self, name: Node) -> bool {
        if let Some(other) = self.sites.computed(name) {
            return self.declaration.is_some_and(|own| other.binding.precedes(own));
        }
        let is_harmless = |own: &Node| match (own.usage(), self.types) {
            (Usage::Part, Some(types)) => {
                types.of(name).is_some_and(|of_type| types.storage(&of_type) == Storage::Pointer)
            }
            (usage, _) => usage == Usage::Read,
        };
        // Another run of this function shares it.
        let is_captured = name.occurrences().any(|own| own.usage().declares() && own.frame() != name.frame());
        let may_change_it = |own: Node| {
            let is_computed_here =
                self.declaration.is_some_and(|first| !own.precedes(first) && own.precedes(name));
            let is_elsewhere = (is_captured || own.frame() != name.frame()) && !own.usage().declares();
            own.usage() == Usage::Escape || is_computed_here || is_elsewhere
        };
        self.conduct == Conduct::Reads
            || !name.occurrences().filter(|own| !is_harmless(own)).any(may_change_it)
    }

    /// Compilers differ on whether `+` asks an object for its text before the next operand is evaluated.
    fn may_be_made_text(&self, name: Node) -> bool {
        let is_an_object = |types: Types| {
            let own = types.of(name);
            !types.typing.has_values
                && !types.is_scalar(own.as_ref())
                && own.is_none_or(|it| it.text != "String")
        };
        self.conduct == Conduct::Acts
            && name.is_in(Construct::Operator(Operator::Arithmetic))
            && self.types.is_some_and(is_an_object)
    }

    fn is_a_fixed_function(&self, name: Node) -> bool {
        let user = &name.tree.item;
        let meaning = name.meaning(self.lookup);
        meaning.unwrap_or_default().iter().all(|binding| match &binding.target {
            Resolution::Definition(item) => {
                matches!(
                    item.kind,
                    Kind::Function
                        | Kind::Method
                        | Kind::StaticMethod
                        | Kind::Class
                        | Kind::Type
                        | Kind::Constant
                ) && binding.rest.is_empty()
                    && !item.file.rebound.iter().any(|word| item.has_word(word))
            }
            Resolution::Builtin(word) => !user.file.rebound.contains(word) && !user.file.binds(word),
            Resolution::Dependency(_) => {
                let owner = name.reference().and_then(|used| used.rest().iter().nth_back(1));
                binding.rest.len() <= 2 && owner.is_none_or(|owner| !(self.is_reassigned)(user, owner))
            }
            _ => false,
        })
    }
}

/// Where a statement makes its calls first, what a call read would come to be read after the others.
pub fn check_loose_order(flat: Node) -> Result<(), Obstacle> {
    let is_sequenced = |node: &Node| {
        node.is_in(Construct::Block)
            || node.is_in(Construct::Operator(Operator::Logical))
            || node.slot() == Slot::Condition
    };
    let whole = flat.lineage().find(is_sequenced).unwrap_or(flat.tree.root());
    let is_apart =
        |other: &Node| !other.contains(flat) && !flat.contains(*other) && other.frame() == flat.frame();
    let acts = |node: &Node| node.child(Slot::Callee).is_some() || node.text() == b"<-";
    let other = whole.descendants().filter(is_apart).find(acts);
    other.map_or(Ok(()), |other| {
        Err(format!(
            "the language does not say whether `{}` is evaluated before `{}`",
            flat.source(),
            other.source()
        ))
    })
}

/// Whether it can be evaluated a statement later.
pub fn check_movable(value: Node) -> Result<(), Obstacle> {
    let is_fixed = |node: &Node| {
        (node.usage().may_write() && node.frame() == value.frame())
            || matches!(
                node.hazard(),
                Some(Hazard::Barrier | Hazard::Apart | Hazard::Quotes | Hazard::Resource)
            )
    };
    value
        .descendants()
        .find(is_fixed)
        .map_or(Ok(()), |node| Err(format!("`{}` cannot change its statement", node.source())))
}
