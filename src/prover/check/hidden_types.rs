//! A type that fewer files can name, whose values others may still be handed.

use bstr::ByteSlice;

use super::checker::Checker;
use crate::prover::model::{Access, File, ItemRef, Kind};
use crate::prover::resolve::{Region, Spellers};

/// Whether it is a function or a field that others can use, and whose result has the type.
fn gives(item: &ItemRef, of_type: &ItemRef) -> bool {
    let is_its_result = |offset: usize| {
        let head =
            item.file.text(item.visibilities.first().map_or(item.span.start, |own| own.offset)..offset);
        !head.contains(&b'{') && head.find_iter("(").count() == head.find_iter(")").count()
    };
    let is_its_own = item.container().as_ref() == Some(of_type)
        || item.binds.iter().any(|name| name.owner.as_deref() == Some(of_type.word()));
    item.kind != Kind::Type
        && item.access() > Access::Private
        && !item.binds.is_empty()
        && !is_its_own
        && item.references.iter().any(|used| used.last() == of_type.word() && is_its_result(used.offset))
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
        for giver in files
            .flat_map(|file| File::all_items(&file).collect::<Vec<_>>())
            .filter(|item| gives(item, after))
        {
            let (callers, users) = (
                self.after.resolver(profile).audience(&giver.file.path, giver.access()),
                spelling(giver.word()),
            );
            let has_lost_it = |path: &str| {
                self.map.earlier_path(&path.into()).is_some_and(|old| was.contains(&old))
                    && !is.contains(path)
            };
            if let Some(user) = users.iter().find(|path| callers.contains(path) && has_lost_it(path)) {
                let reason = format!(
                    "{user} can no longer use {}, and may get one from `{}`",
                    after.describe(),
                    giver.word()
                );
                return self.doubt_until_built(self.after.at_item(after), reason);
            }
        }
    }
}
