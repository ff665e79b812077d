//! A type that fewer files can name, whose values others may still be handed.

use itertools::Itertools;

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
    /// The files that could name an item, and no longer can.
    fn shut_out_of(&self, before: &ItemRef, after: &ItemRef) -> Vec<TreePath> {
        let profile = after.file.profile;
        let is = self.after.resolver(profile).audience(&after.file.path, after.access());
        if is == Region::Everywhere {
            return Vec::new();
        }
        let earlier = match self.before.resolver(profile).audience(&before.file.path, before.access()) {
            Region::Files(files) => Vec::from_iter(files),
            was => {
                let paths = self.before.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
                let is_code = |path: &str| self.profile(path).is_some_and(|own| own.family == profile.family);
                paths.filter(|path| was.contains(path) && is_code(path)).cloned().collect()
            }
        };
        earlier.iter().filter_map(|path| self.map.path(path)).filter(|path| !is.contains(path)).collect()
    }

    pub(super) fn check_hidden_type(&self, before: &ItemRef, after: &ItemRef) {
        let (profile, side) = (after.file.profile, self.after.side);
        let may_matter =
            after.kind == Kind::Type && profile.hides_values_with_their_type && self.map.moved(before);
        let shut_out = if may_matter { self.shut_out_of(before, after) } else { Vec::new() };
        if shut_out.is_empty() {
            return;
        }
        let user_of = |giver: ItemRef| {
            let callers = self.after.resolver(profile).audience(&giver.file.path, access_to(after, &giver)?);
            // Code can have a value of a type that it never names.
            let may_use_it = |path: &&TreePath| {
                callers.contains(path) && (giver.kind == Kind::Type || side.spells(path, giver.word()))
            };
            Some((shut_out.iter().find(may_use_it)?, giver))
        };
        let spellers = Spellers::new(side).code_with(profile.family, &[after.word()]);
        let files =
            spellers.iter().filter(|path| !shut_out.contains(path)).filter_map(|path| side.file(path).ok());
        if let Some((user, giver)) = files.flat_map(|file| file.all_items().collect_vec()).find_map(user_of) {
            let reason = format!(
                "{user} can no longer use {}, and may get one from `{}`",
                after.describe(),
                giver.word()
            );
            self.doubt_until_built(self.after.at_item(after), reason);
        }
    }
}
