//! Which classes of the tree the values in a Java item can have, as far as declarations show.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::classes::{constructors, direct_members, is_interface, is_static, package_of};
use super::uses::{Use, Uses};
use super::world::World;
use crate::prover::model::{
    Access, Binding, Handling, ItemRef, Kind, Meaning, Namespace, Reference, Resolution, Timing, Token,
    TokenKind, Unknown,
};

/// Real methods can get at a few dozen declarations.
const MOST_DECLARATIONS: usize = 2048;

/// Where the types end that a user of `member` gets values of. A lambda gets those of its parameters too.
fn end_of_face(member: &ItemRef, with_parameters: bool) -> usize {
    let leaves = || member.tokens.iter().filter(|token| token.kind == TokenKind::Leaf);
    let is = |text: &str, token: &Token| member.file.text(token.span()) == text.as_bytes();
    let name = leaves().rfind(|token| is(member.word(), token)).map(|token| token.start);
    let body = || leaves().find(|token| is("{", token) && Some(token.start) > name).map(|token| token.start);
    (if with_parameters { body() } else { name }).map_or(member.span.end, |end| end as usize)
}

/// The field for which an annotation may generate this getter.
fn property(getter: &str) -> Option<String> {
    let mut letters = getter.strip_prefix("get")?.chars();
    Some(letters.next()?.to_lowercase().chain(letters).collect())
}

impl World<'_> {
    fn named_by(&self, user: &ItemRef, is_wanted: impl Fn(&Reference) -> bool) -> Meaning {
        let types = user.references.iter().filter(|used| used.namespace == Namespace::Type);
        let wanted = types.filter(|used| used.timing != Timing::Never && is_wanted(used));
        wanted.flat_map(|used| self.resolve(user, used)).collect()
    }

    /// The bounds, type arguments and components in the headers of a class and its supertypes.
    fn parameters_of(&self, class: &ItemRef) -> Meaning {
        let classes = self.hierarchy(class);
        classes
            .iter()
            .flat_map(|class| self.named_by(class, |used| used.handling != Handling::Extended))
            .collect()
    }

    fn members_among(&self, class: &ItemRef, uses: &Uses, words: &BTreeSet<String>) -> Meaning {
        let mut found = Meaning::new();
        for (word, used) in uses.all.iter().filter(|(word, _)| words.contains(word)) {
            let mut declared = self.members(class, word, used.namespace());
            declared
                .retain(|member| member.item().is_some_and(|it| !member.rest.is_empty() || used.fits(it)));
            if declared.is_empty() && matches!(used, Use::Call(_)) {
                let fields = [word.clone()].into_iter().chain(property(word));
                found.extend(fields.flat_map(|field| self.members(class, &field, Namespace::Value)));
            }
            found.extend(declared);
        }
        found
    }

    /// `named` is what the item names.
    pub fn value_classes(&self, item: &ItemRef, named: Meaning, uses: &Uses) -> Vec<ItemRef> {
        let (mut pending, has_a_lambda) = (named, has_a_lambda(item));
        if let Some(class) = item.container().filter(|_| !is_static(item)) {
            pending.extend(self.members_among(&class, uses, &uses.of_its_own));
            pending
                .extend(item.file.lineage(class.id).flat_map(|id| self.parameters_of(&item.file.item(id))));
        }
        let (mut classes, mut seen, mut is_open) = (Vec::new(), FxHashSet::default(), false);
        let mut generated = FxHashSet::default();
        let bind = |item: ItemRef| Binding::to(Resolution::Definition(item), &[]);
        while let Some(Binding { target, .. }) = pending.pop() {
            let is_unknown = match &target {
                Resolution::Definition(next) => next.is_unparsed || seen.len() > MOST_DECLARATIONS,
                other => matches!(other, Resolution::Unknown(Unknown::Unreadable(_))),
            };
            // What cannot be followed may give a value of any class that changed.
            if is_unknown && !std::mem::replace(&mut is_open, true) {
                pending.extend(self.changed_classes().iter().cloned().map(bind));
            }
            // So may a generated class, of any that it can name.
            if let Resolution::Builtin(name) | Resolution::Unknown(Unknown::Import { specifier: name, .. }) =
                &target
                && let Some((package, _)) = name.rsplit_once('.')
                && generated.insert(package.to_owned())
            {
                let is_named = |class: &&ItemRef| match class.access() {
                    Access::Private => false,
                    access => access == Access::Public || package_of(&class.file) == package,
                };
                pending.extend(self.changed_classes().iter().filter(is_named).cloned().map(bind));
            }
            let Resolution::Definition(next) = target else { continue };
            if !seen.insert(next.clone()) {
            } else if next.kind != Kind::Type {
                let end = end_of_face(&next, has_a_lambda && next.kind != Kind::Field);
                pending.extend(self.named_by(&next, |used| used.offset <= end));
            } else {
                if seen.len() <= MOST_DECLARATIONS {
                    pending.extend(
                        [self.parameters_of(&next), self.members_among(&next, uses, &uses.of_values)]
                            .concat(),
                    );
                }
                if has_a_lambda {
                    let interfaces = self.hierarchy(&next).into_iter().filter(is_interface);
                    let methods = interfaces.filter_map(|class| only_abstract_method(&class));
                    pending.extend(methods.chain(constructors(&next)).map(bind));
                }
                classes.push(next);
            }
        }
        classes
    }
}

pub fn has_a_lambda(item: &ItemRef) -> bool {
    item.has_token("->") || item.has_token("::")
}

pub fn only_abstract_method(interface: &ItemRef) -> Option<ItemRef> {
    let mut methods =
        direct_members(interface).filter(|member| member.kind == Kind::Method && !member.has_token("{"));
    methods.next().filter(|_| methods.next().is_none())
}
