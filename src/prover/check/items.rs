//! Accounts for each item of the changed files: it has a twin on the other side, or is forced.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::checker::Checker;
use super::meanings::Usage;
use super::names::Use;
use super::world::World;
use crate::prover::findings::{Cause, Side};
use crate::prover::model::{
    Copying, File, Item, ItemRef, Kind, Overrides, Reference, Rehoming, Role, Timing, TokenKind,
};
use crate::prover::paths::TreePath;
use crate::prover::project::instructions::is_instruction;
use crate::text;

/// A title between two rules, as in `# ---- types ----`.
fn is_a_divider(comment: &ItemRef) -> bool {
    static DIVIDER: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)^(#|//) ?[-=]{4,}( \w+){0,4} ?[-=]{4,}\s*$"));
    DIVIDER.is_match(comment.bytes())
}

/// Whether the file has the same comment, and that tells no tool anything.
fn has_this_remark(file: &File, comment: &ItemRef) -> bool {
    let is_it = |own: &Item| own.role == Role::Comment && file.text(own.span.clone()) == comment.bytes();
    file.items.iter().any(is_it) && !comment.bytes().lines().any(|line| is_instruction(&line.to_str_lossy()))
}

impl Checker<'_> {
    pub(super) fn check_items(&self) -> Vec<Use> {
        let mut uses = Vec::new();
        // One complaint about a container covers its members.
        let is_in_a_lone_container = |item: &ItemRef, is_paired: &dyn Fn(&ItemRef) -> bool| {
            item.container().is_some_and(|container| {
                let is_emptied = container.is_plain_container && !self.removed.borrow().contains(&container);
                !is_paired(&container) && !is_emptied
            })
        };
        let mut account = |before: Option<&ItemRef>, after: Option<&ItemRef>| {
            let earlier = uses.len();
            let check = || match (before, after) {
                (Some(before), Some(after)) => self.check_pair(before, after, &mut uses),
                (Some(before), None) if self.is_taken_for_a_helper(Side::Before, before) => {}
                (None, Some(after)) if self.is_taken_for_a_helper(Side::After, after) => {}
                (Some(before), None) => self.check_vanished(before, &mut uses),
                (None, after) => after.into_iter().for_each(|after| self.check_appeared(after, &mut uses)),
            };
            if self.leaves_residue(check) {
                self.leftovers.borrow_mut().items.push([before.cloned(), after.cloned()]);
            }
            uses.iter_mut().skip(earlier).for_each(Use::compact);
        };
        for before in self.before.items() {
            let after = self.map.items.after(&before);
            if after.is_some()
                || !is_in_a_lone_container(&before, &|item| self.map.items.after(item).is_some())
            {
                account(Some(&before), after);
            }
        }
        for after in self.after.items().filter(|after| self.map.items.before(after).is_none()) {
            if !is_in_a_lone_container(&after, &|item| self.map.items.before(item).is_some()) {
                account(None, Some(&after));
            }
        }
        self.check_visibilities();
        uses
    }

    fn check_pair(&self, before: &ItemRef, after: &ItemRef, uses: &mut Vec<Use>) {
        let spot = || self.after.at_item(after);
        let is_free_to_go = before.role == Role::Standalone
            && after.role == Role::Standalone
            && after.file.profile.rehoming == Rehoming::Anywhere;
        let profile = after.file.profile;
        if profile.family != before.file.profile.family
            || !(profile.reads_alike)(&before.file.path, &after.file.path)
        {
            return self.refuse(
                spot(),
                format!("{} came from {}, which is in another language", after.describe(), before.file.path),
            );
        }
        if self.map.changed_container(before) && before.role.is_code() && !is_free_to_go {
            let place = |item: &ItemRef| {
                item.container().map_or("the top level".to_owned(), |container| container.describe())
            };
            self.refuse(
                spot(),
                format!("{} went from {} to {}", after.describe(), place(before), place(after)),
            );
        } else if self.map.changed_container(before) && before.role.is_code() {
            self.check_cannot_override(before, after);
        }
        let has_same_names = before.binds.len() == after.binds.len()
            && before
                .binds
                .iter()
                .zip(&after.binds)
                .all(|(old, new)| after.file.profile.is_same_name(old, new));
        let is_same =
            self.judge_as_an_extraction(before, after).unwrap_or_else(|| self.check_tokens(before, after));
        self.protecting(Cause::Context, || self.check_conditions(before, after));
        if !is_same {
            return self.check_surviving_references(before, after, uses);
        }
        if before.role.is_code()
            && (before.role != after.role || before.signature != after.signature || !has_same_names)
        {
            return self.refuse_edit(
                spot(),
                format!("{} has another name or signature, or is another kind of thing", after.describe()),
            );
        }
        if before.is_pinned && self.map.left_its_file(before) && self.map.path(&before.file.path).is_some() {
            return self.refuse(
                self.before.at_item(before),
                format!("{} belongs to this file, and left it", before.describe()),
            );
        }
        if before.word() == "main"
            && profile.headers.is_some()
            && self.map.left_its_file(before)
            && !self.changes.is_created(&after.file.path)
        {
            self.doubt(spot(), "`main` went to a file that another program may link");
        }
        if before.is_unparsed && self.map.left_its_file(before) && before.role == Role::Statement {
            return self.doubt(spot(), "this text moved, and it has a parse error");
        }
        if before.copying == Copying::PerFile && self.map.moved(before) {
            self.note_place(after);
        }
        if !self.check_extracted_names(before, uses) {
            self.check_references(before, after, uses);
        }
        self.check_own_names(before, after);
    }

    /// A base class outside the repository may have, and call, a member of the same name.
    fn check_cannot_override(&self, before: &ItemRef, after: &ItemRef) {
        let is_open = |world: &World, class: ItemRef| {
            let bases = class.references.iter().filter(|base| base.timing == Timing::Load);
            let mut meanings =
                bases.flat_map(|base| world.resolver(class.file.profile).reference(&class, base));
            meanings.any(|base| {
                base.item().is_none_or(|base| !base.is_plain_container) && !class.is_plain_container
            })
        };

        let profile = after.file.profile;
        // A method that is free to go has the same bases in both places.
        if profile.overrides == Overrides::Guessed
            && after.kind != Kind::Method
            && !after.binds.iter().all(|name| profile.is_private(&name.word))
            && (before.container().is_some_and(|class| is_open(&self.before, class))
                || after.container().is_some_and(|class| is_open(&self.after, class)))
        {
            self.doubt(
                self.after.at_item(after),
                format!(
                    "{} changed its container, and may override a member of a base class",
                    after.describe()
                ),
            );
        }
    }

    /// Nothing may come to share, or cease to share, the item's name. Unused names count too.
    fn check_own_names(&self, before: &ItemRef, after: &ItemRef) {
        let resolvers = (self.before.resolver(before.file.profile), self.after.resolver(after.file.profile));
        for (old_name, name) in before.binds.iter().zip(&after.binds) {
            let was = resolvers.0.binding(&before.file, before.parent, old_name);
            let is = resolvers.1.binding(&after.file, after.parent, name);
            if let Some(difference) = self.difference(&was, &is, Usage::DECLARATION) {
                self.report(self.after.at_item(after), &after.file.profile.spell(name), &difference);
            }
        }
    }

    pub(super) fn note_place(&self, after: &ItemRef) {
        if let Some(name) = after
            .references
            .iter()
            .find(|used| (after.file.profile.reveals_place)(used))
            .map(Reference::first)
        {
            let location = self.after.at_item(after).location;
            self.note(format!(
                "{location}: {} is made from `{name}`, so moved code now uses this file's",
                after.describe()
            ));
        }
    }

    fn check_vanished(&self, before: &ItemRef, uses: &mut Vec<Use>) {
        let path = &before.file.path;
        let receivers =
            || self.map.receivers(path).filter_map(|receiver| self.after.side.file(receiver).ok());
        let members = self.own_members(before, &|member| self.map.items.after(member).is_some());
        if before.role == Role::Header && self.changes.is_deleted(path) && !self.is_renamed_whole(before) {
            self.note(format!("the header of {path} went with the file"));
        } else if before.role == Role::Comment
            && is_a_divider(before)
            && self.changes.is_deleted(path)
            && receivers().next().is_some()
        {
            self.note(format!("the lines that divided {path} into sections went when it was split"));
        } else if before.is_plain_container
            && !members.is_empty()
            && members.iter().all(|member| self.map.items.after(member).is_some())
        {
            self.note(format!("{} in {path} was emptied and removed", before.describe()));
        } else if (before.copying == Copying::PerFile || before.kind == Kind::Macro)
            && let Some(twin) = receivers()
                .flat_map(|file| file.all_items().collect::<Vec<_>>())
                .find(|after| self.are_twins(before, after))
        {
            self.note_place(&twin);
            self.record_copy(before, &twin, uses);
        } else if before.role == Role::Prototype && self.is_prototype_spent(before) {
            self.note(format!("{path} no longer declares `{}`", before.word()));
        } else if before.is_boilerplate
            && before.container().is_some_and(|class| self.map.items.after(&class).is_none())
        {
        } else if self.is_only_formatting(before) || self.is_taken_for_dead(before, uses) {
            return;
        } else if before.is_unparsed {
            return self.doubt(self.before.at_item(before), "this text changed, and it has a parse error");
        } else {
            return self.refuse_edit(
                self.before.at_item(before),
                format!("{} was removed, and is nowhere else", before.describe()),
            );
        }
        self.record_forced_edit(self.before.at_item(before));
    }

    fn check_appeared(&self, after: &ItemRef, uses: &mut Vec<Use>) {
        let path = &after.file.path;
        let is_created = self.changes.is_created(path);
        let may_be_a_copy = after.copying == Copying::PerFile
            || (after.copying == Copying::IntoNewFiles && (is_created || after.kind == Kind::Macro));
        let givers = || self.map.givers(path).filter_map(|giver| self.before.side.file(giver).ok());
        let origin = || {
            givers()
                .flat_map(|file| file.all_items().collect::<Vec<_>>())
                .find(|before| self.are_twins(before, after))
        };
        let is_new_file = match self.map.files.before(path) {
            Some(earlier) => is_created && self.has_company(earlier, path),
            None => is_created,
        };
        let is_known =
            |line: &[u8]| self.before.files.iter().any(|file| file.source.contains_str(line.trim()));
        let is_prose =
            || after.bytes().lines().all(|line| !is_instruction(&line.to_str_lossy()) || is_known(line));
        if after.role == Role::Header && is_new_file && is_prose() {
            self.note(format!("{path} has a new header"));
        } else if after.role == Role::Comment
            && is_created
            && givers().any(|giver| has_this_remark(&giver, after))
        {
            self.note(format!("{path} repeats a comment of a file that gave it code"));
        } else if may_be_a_copy && let Some(origin) = origin() {
            self.note_place(after);
            self.check_logger_is_left_alone(&origin, after);
            self.record_copy(&origin, after, uses);
            self.check_own_names(&origin, after);
        } else if after.role == Role::Prototype && self.is_prototype_needed(after) {
            self.check_prototype_names(after);
            self.note(format!("{} has a new declaration of `{}`", after.file.path, after.word()));
        } else if after.is_boilerplate && after.container().is_some_and(|class| self.is_new_home(&class)) {
        } else if self.is_new_home(after) {
            let has_prose = after.tokens.iter().any(|token| matches!(token.kind, TokenKind::Prose(_)));
            let what = if has_prose { "is new, with its comments," } else { "is new," };
            self.note(format!("{} {what} and holds only what moved into it", after.describe()));
        } else if self.is_only_formatting(after) {
            return;
        } else if after.is_unparsed {
            return self
                .doubt(self.after.at_item(after), "this text is new or changed, and it has a parse error");
        } else {
            return self.refuse_edit(
                self.after.at_item(after),
                format!("{} is new, or a copy of something that stayed", after.describe()),
            );
        }
        self.record_forced_edit(self.after.at_item(after));
    }

    /// A copy of a logger does not get what another file does to the first.
    fn check_logger_is_left_alone(&self, origin: &ItemRef, copy: &ItemRef) {
        let (side, file) = (self.before.side, &origin.file);
        let name = format!("{}.{}", file.profile.short_name(&file.path), origin.word());
        let uses =
            [")", ",", ".add", ".set", ".propagate", ".handlers"].map(|usage| format!("{name}{usage}"));
        let is_a_user = |(path, _): &&(TreePath, _)| {
            side.profile(path).is_some_and(|own| own.family == file.profile.family)
                && side.bytes(path).is_some_and(|code| uses.iter().any(|usage| code.contains_str(usage)))
        };
        let listing =
            side.listing().filter(|_| origin.kind == Kind::Logger && file.profile.lets_others_assign);
        if let Some((user, _)) = listing.unwrap_or_default().iter().find(is_a_user) {
            self.doubt(
                self.after.at_item(copy),
                format!("{user} sets up or watches `{name}`, and not this copy of it"),
            );
        }
    }

    /// The code in a container, apart from copies, which are accounted for on their own.
    fn own_members(&self, container: &ItemRef, is_paired: &dyn Fn(&ItemRef) -> bool) -> Vec<ItemRef> {
        let inside = container.file.inside(container.id).map(|id| container.file.item(id));
        let code = inside.filter(|member| member.role.is_code() && !member.is_boilerplate);
        code.filter(|member| member.copying == Copying::Never || is_paired(member)).collect()
    }

    /// A plain container that is there only to hold moved members, in a language that needs one.
    fn is_new_home(&self, after: &ItemRef) -> bool {
        let origins: Option<Vec<ItemRef>> = self
            .own_members(after, &|member| self.map.items.before(member).is_some())
            .into_iter()
            .map(|member| self.map.items.before(&member)?.container())
            .collect();
        let origins = origins.unwrap_or_default();
        // To take all that a container had, and no more, is to rename it.
        let is_renamed = |old: &ItemRef| {
            self.map.items.after(old).is_none()
                && origins
                    .iter()
                    .all(|origin| origin.file.lineage(origin.id).any(|id| origin.file.item(id) == *old))
                && self.own_members(old, &|member| self.map.items.after(member).is_some()).len()
                    == origins.len()
        };
        after.is_plain_container
            && self.after.conditions(after).is_empty()
            && self.changes.is_created(&after.file.path)
            && origins.first().is_some_and(|old| !is_renamed(old))
    }

    /// A copy takes its imports along as moved code does.
    fn record_copy(&self, before: &ItemRef, after: &ItemRef, uses: &mut Vec<Use>) {
        for (old, new) in before.references.iter().zip(&after.references) {
            let (was, is, _) = self.compare_reference((before, old), (after, new));
            uses.push(Use { user: before.clone(), before: was, after: is, is_forced: true });
        }
    }

    /// Whether a renamed file was also split or merged, which makes it a new file in effect.
    fn has_company(&self, before: &str, after: &str) -> bool {
        self.map.receivers(before).next().is_some() || self.map.givers(after).next().is_some()
    }

    fn is_renamed_whole(&self, item: &ItemRef) -> bool {
        self.map.files.after(&item.file.path).is_some_and(|after| !self.has_company(&item.file.path, after))
    }
}
