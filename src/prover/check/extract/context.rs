//! Whether the names in extracted code mean what they meant, under the same conditions.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::helper::Helper;
use super::ledger::Explained;
use super::tree::Tree;
use crate::prover::check::checker::Checker;
use crate::prover::check::names::Use;
use crate::prover::findings::Side;
use crate::prover::model::{
    Activity, Binding, File, Handling, Item, ItemRef, Kind, Meaning, Mention, Namespace, Origin, Reference,
    Resolution, Symbol, Timing,
};
use crate::prover::resolve::Spellers;
use crate::prover::words::has_word;

/// Puts what is of the side that has the helpers, and what is of the flat side, in the order of the commit.
fn in_order<T>(side: Side, folded: T, flat: T) -> (T, T) {
    if side == Side::After { (flat, folded) } else { (folded, flat) }
}

impl Checker<'_> {
    pub(super) fn check_context(&self, own: &Explained, uses: &mut Vec<Use>) {
        let ([folded, _], [before, after]) = (own.folded_and_flat(), &own.items);
        let helpers =
            own.subjects().map(|subject| &subject.item).filter(|item| *item != folded).unique().collect_vec();
        for (user, index, flat_index) in &own.references {
            self.check_counterparts(own, (user, *index), *flat_index, uses);
        }
        for user in helpers.iter().copied().chain([folded]) {
            let is_paired =
                |index: usize| own.references.iter().any(|(item, own, _)| item == user && *own == index);
            for (_, used) in user.references.iter().enumerate().filter(|(index, _)| !is_paired(*index)) {
                let meaning = self.world(own.side).resolver(user.file.profile).reference(user, used);
                if own.side == Side::After
                    && user != folded
                    && !self.is_harmless_to_evaluate(own, used, &meaning)
                {
                    let reason =
                        format!("the signature of {} evaluates `{used}`, which may fail", user.describe());
                    self.doubt(self.after.at(&user.file, used.offset), reason);
                }
                let (was, is) = in_order(own.side, meaning, Vec::new());
                uses.push(Use { user: before.clone(), before: was, after: is, is_forced: true });
            }
        }
        if let Some(obstacle) = &own.unbuilt {
            let deed = if own.side == Side::After { "extracted from" } else { "inlined into" };
            let reason = format!("code was {deed} {}, but {obstacle}", after.describe());
            self.doubt_until_built(self.after.at_item(after), reason);
        }
        helpers.iter().for_each(|helper| self.check_home(own, helper));
        let (was, is) = self.ambient_of(own, &helpers);
        self.compare_ambient((before, was), (after, is), uses);
    }

    fn check_counterparts(
        &self,
        own: &Explained,
        (user, index): (&ItemRef, usize),
        flat_index: usize,
        uses: &mut Vec<Use>,
    ) {
        let [folded, flat] = own.folded_and_flat();
        let Some((used, other)) = user.references.get(index).zip(flat.references.get(flat_index)) else {
            return;
        };
        let (old, new) = in_order(own.side, (user, used), (flat, other));
        let (was, is, difference) = self.compare_reference(old, new);
        let (spot, profile) = (self.after.at(&new.0.file, new.1.offset), user.file.profile);
        let has_left = old.0.file.path != new.0.file.path;
        let is_a_macro =
            used.namespace == Namespace::Macro && user != folded && is.iter().any(|it| it.item().is_some());
        let is_the_same_name = used.path == other.path
            || (profile.is_same_word(used.last(), other.last()) && has_left)
            || was.iter().any(|binding| self.map.pointed_at_a_move(binding));
        match difference {
            Some(_) if used.mention == Mention::Linked => {}
            Some(difference) if is_the_same_name => self.report(spot, &new.1.to_string(), &difference),
            _ if difference.is_some() || !is_the_same_name || used.is_write != other.is_write => self
                .refuse_edit(
                    spot,
                    format!("{} changed: `{}` became `{}`", own.items[1].describe(), old.1, new.1),
                ),
            _ if has_left && ((profile.reveals_place)(used) || used.is_write) => {
                self.refuse(spot, format!("`{}` depends on the file that it is in", new.1))
            }
            _ if is_a_macro => self.doubt(spot, format!("`{}` may return, or name what is around it", new.1)),
            _ if has_left
                && [old, new].iter().any(|(user, used)| self.may_be_replaced(&user.file, used.first())) =>
            {
                self.doubt(
                    spot,
                    format!("other code may replace `{}` in one of the two modules", new.1.first()),
                )
            }
            _ => uses.push(Use { user: own.items[0].clone(), before: was, after: is, is_forced: true }),
        }
    }

    /// Whether some class that may be derived from `class` has a field of this name.
    pub(super) fn may_be_hidden(&self, side: Side, class: &ItemRef, word: &str) -> bool {
        let (world, profile) = (self.world(side), class.file.profile);
        let may_be_derived = |other: ItemRef| {
            let bases = other.references.iter().filter(|base| base.handling == Handling::Extended);
            let mut meanings = bases.flat_map(|base| world.resolver(profile).reference(&other, base));
            other != *class && meanings.any(|base| !matches!(base.target, Resolution::Dependency(_)))
        };
        let hides_it = |file: Rc<File>| {
            let is_a_local_field = |own: &Symbol| {
                own.name.word == word && own.kind == Kind::Field && matches!(own.origin, Origin::Local(_))
            };
            file.items.iter().any(|item| item.is_unparsed)
                || file.symbols.iter().any(is_a_local_field)
                || file.items_named(word).filter_map(|id| file.item(id).container()).any(may_be_derived)
        };
        let spellers = Spellers::new(world.side).code_with(profile.family, &[word]);
        spellers.iter().any(|path| world.side.file(path).map_or(true, hides_it))
    }

    pub(super) fn is_declared_once(&self, side: Side, user: &ItemRef, word: &str) -> bool {
        let side = self.world(side).side;
        let spellers = Spellers::new(side).code_with(user.file.profile.family, &[word]);
        let counts = spellers.iter().map(|path| Some(side.file(path).ok()?.items_named(word).count()));
        counts.sum::<Option<usize>>() == Some(1)
    }

    /// Whether some code assigns to a member of this name, or calls its setter.
    pub(super) fn is_reassigned(&self, side: Side, user: &ItemRef, word: &str) -> bool {
        let (side, (first, rest)) = (self.world(side).side, word.split_at_checked(1).unwrap_or_default());
        let setter = format!("set{}{rest}", first.to_uppercase());
        [(word, " = "), (&setter, "(")].into_iter().any(|(name, sign)| {
            let spellers = Spellers::new(side).code_with(user.file.profile.family, &[name]);
            spellers
                .iter()
                .any(|path| side.bytes(path).is_none_or(|it| it.contains_str(format!(".{name}{sign}"))))
        })
    }

    /// For a name that only a helper's signature has.
    fn is_harmless_to_evaluate(&self, own: &Explained, used: &Reference, meaning: &Meaning) -> bool {
        let [_, flat] = own.folded_and_flat();
        let known = flat.file.profile.extraction.map_or(&[][..], |facts| facts.builtin_types);
        let was_evaluated = || {
            let mut others = flat.file.items.iter().flat_map(|item| &item.references);
            others.any(|other| {
                other.path == used.path && other.timing == Timing::Load && other.may_raise == used.may_raise
            })
        };
        let is_there = |binding: &Binding| match &binding.target {
            _ if binding.is_type_only() => false,
            Resolution::Builtin(word) => known.contains(&word.as_str()) && used.rest().is_empty(),
            Resolution::Missing(_) => false,
            _ => used.rest().is_empty() || was_evaluated(),
        };
        used.timing != Timing::Load
            || known.is_empty()
            || ((!used.may_raise || was_evaluated())
                && (used.mention == Mention::Implicit || meaning.iter().all(is_there)))
    }

    /// A helper is built whenever its caller is, and in the same way.
    fn check_home(&self, own: &Explained, helper: &ItemRef) {
        let ([folded, _], world) = (own.folded_and_flat(), self.world(own.side));
        let (needed, given) = match helper.file.path == folded.file.path {
            true => (helper.conditions.clone(), folded.conditions.clone()),
            false => (world.conditions(helper), world.conditions(folded)),
        };
        let is_a_constant =
            Tree::of(helper).is_some_and(|tree| Helper::of(&tree).and_then(Helper::literal).is_some());
        let missing = needed.iter().find(|fact| !given.contains(fact));
        let extra = given
            .iter()
            .find(|fact| !needed.contains(fact) && helper.file.path != folded.file.path && !is_a_constant);
        let reads_alike =
            (helper.file.profile.reads_alike)(&helper.file.path, &folded.file.path) || is_a_constant;
        // A program that is started above a definition runs without it.
        let starts_sooner =
            |other: &Item| other.activity == Activity::Starts && other.span.start < helper.span.start;
        let is_late = helper.file.profile.lets_others_assign && helper.file.items.iter().any(starts_sooner);
        if is_late {
            self.refuse(
                world.at_item(helper),
                format!("the program starts before {} is defined", helper.describe()),
            );
        } else if let Some(fact) = missing.or(extra) {
            self.refuse(
                world.at_item(helper),
                format!("only one of {} and its user has {fact}", helper.describe()),
            );
        } else if !reads_alike {
            self.refuse(
                world.at_item(helper),
                format!("{} is in another language than its user", helper.describe()),
            );
        }
    }

    /// What the code relies on without naming it, before and after. A helper beside its caller adds nothing new.
    fn ambient_of(&self, own: &Explained, helpers: &[&ItemRef]) -> (Meaning, Meaning) {
        let ([folded, flat], world) = (own.folded_and_flat(), self.world(own.side));
        let other = if own.side == Side::After { &self.before } else { &self.after };
        let of_flat = other.resolver(flat.file.profile).ambient(flat);
        let is_shared = |binding: &Binding| {
            of_flat.iter().any(|other| {
                let (old, new) = in_order(own.side, binding, other);
                self.same_need(old, new)
            })
        };
        let mut of_folded = world.resolver(folded.file.profile).ambient(folded);
        let is_a_helper = |binding: &Binding| {
            let spells_one =
                |text: &str| own.subjects().any(|subject| has_word(text.as_bytes(), &subject.word));
            match &binding.target {
                Resolution::Definition(item) => helpers.contains(&item),
                Resolution::Builtin(name) => spells_one(name),
                Resolution::Need(fact) => spells_one(&fact.to_string()),
                _ => false,
            }
        };
        of_folded.retain(|binding| !is_a_helper(binding) || is_shared(binding));
        for helper in helpers {
            let is_away = helper.file.path != folded.file.path
                && helper.references.iter().any(|used| used.timing == Timing::Call);
            let ambient = world.resolver(helper.file.profile).ambient(helper);
            of_folded.extend(ambient.into_iter().filter(|binding| is_away || is_shared(binding)));
        }
        in_order(own.side, of_folded, of_flat)
    }
}
