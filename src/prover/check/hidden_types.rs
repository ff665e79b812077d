//! A type that fewer files can name, whose values others may still be handed.

use super::checker::Checker;
use crate::prover::model::{Access, Handling, ItemRef, Kind, Reference, Token};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{Region, Spellers};

/// Where the body of a function starts.
fn end_of_its_head(item: &ItemRef) -> usize {
    let mut depth = 0_usize;
    let opens_the_body = |token: &&Token| {
        let text = item.file.text(token.span());
        depth = (depth + usize::from(text == b"(")).saturating_sub(usize::from(text == b")"));
        depth == 0 && matches!(text, b"{" | b"=")
    };
    item.tokens.iter().find(opens_the_body).map_or(item.span.end, |token| token.span().start)
}

/// The access of the widest part of an item that is declared with the type, and so may hand out its values.
fn access_to(of_type: &ItemRef, item: &ItemRef) -> Option<Access> {
    let is_its_own = item == of_type
        || item.container().as_ref() == Some(of_type)
        || item.binds.iter().any(|name| name.owner.as_deref() == Some(of_type.word()));
    let end = if item.kind == Kind::Type { item.span.end } else { end_of_its_head(item) };
    let shows_it = |used: &&Reference| {
        used.last() == of_type.word() && used.offset < end && used.handling != Handling::Extended
    };
    let access = |used: &Reference| {
        let part =
            item.visibilities.iter().rfind(|own| own.offset <= used.offset).or(item.visibilities.first());
        part.map(|own| own.access.min(item.access()))
    };
    let widest = item.references.iter().filter(shows_it).filter_map(access).max();
    widest.filter(|access| *access > Access::Private && !is_its_own && !item.binds.is_empty())
}

impl Checker<'_> {
    pub(super) fn check_hidden_type(&self, before: &ItemRef, after: &ItemRef) {
        let profile = after.file.profile;
        if after.kind != Kind::Type || !profile.hides_values_with_their_type || !self.map.moved(before) {
            return;
        }
        let is = self.after.resolver(profile).audience(&after.file.path, after.access());
        let was = self.before.resolver(profile).audience(&before.file.path, before.access());
        if is == Region::Everywhere || is == was {
            return;
        }
        let spellers = Spellers::new(self.after.side);
        let spelling = |word: &str| spellers.code_with(profile.family, &[word]);
        let files = spelling(after.word());
        let files =
            files.iter().filter(|path| is.contains(path)).filter_map(|path| self.after.side.file(path).ok());
        let has_lost_it = |path: &TreePath| {
            !is.contains(path) && self.map.earlier_path(path).is_some_and(|old| was.contains(&old))
        };
        let user_of = |giver: ItemRef| {
            let callers = self.after.resolver(profile).audience(&giver.file.path, access_to(after, &giver)?);
            // Code can have a value of a type that it never names.
            let users = match giver.kind {
                Kind::Type => {
                    let paths = self.after.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
                    paths
                        .filter(|path| self.profile(path).is_some_and(|own| own.family == profile.family))
                        .cloned()
                        .collect()
                }
                _ => spelling(giver.word()),
            };
            Some((users.into_iter().find(|path| callers.contains(path) && has_lost_it(path))?, giver))
        };
        if let Some((user, giver)) =
            files.flat_map(|file| file.all_items().collect::<Vec<_>>()).find_map(user_of)
        {
            let reason = format!(
                "{user} can no longer use {}, and may get one from `{}`",
                after.describe(),
                giver.word()
            );
            self.doubt_until_built(self.after.at_item(after), reason);
        }
    }
}
