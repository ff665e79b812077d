//! What makes moved code reachable: visibility, prototypes, includes and module declarations.

use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::checker::Checker;

use super::world::World;
use crate::git::Entry;
use crate::prover::model::{
    Binding, Fact, File, Form, ImportRef, ItemRef, Kind, Meaning, Namespace, Reference, Resolution, Role,
    Token, TokenKind, Unit,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::instructions::is_instruction;
use crate::prover::project::texts::Medium;

/// Every name that an item spells, other than its local variables.
fn names_in(item: &ItemRef) -> impl Iterator<Item = String> {
    let members = item.texts(TokenKind::Member).map(|member| member.to_str_lossy().into_owned());
    members.chain(item.references.iter().flat_map(|reference| &reference.path).cloned())
}

/// Whether a definition stands inside the text of a type.
fn is_in_its_class(method: &ItemRef) -> bool {
    let owner = method.binds.first().and_then(|name| name.owner.as_deref()).unwrap_or_default();
    let mut namesakes = method.file.items_named(owner).map(|id| &method.file.items[id]);
    namesakes.any(|class| class.kind == Kind::Type && class.span.contains(&method.span.start))
}

/// Whether each comment of a prototype is also in a changed file on the other side.
fn has_known_comments(prototype: &ItemRef, other: &World) -> bool {
    let mut comments = prototype.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_)));
    comments.all(|comment| {
        other.files.iter().any(|file| file.source.contains_str(prototype.file.text(comment.span())))
    })
}

/// The comments that an item opens with, and the rest of its tokens.
fn parted_from_its_comment(item: &ItemRef) -> (&[u8], &[Token]) {
    let count = item.tokens.iter().take_while(|token| matches!(token.kind, TokenKind::Prose(_))).count();
    let (comments, code) = item.tokens.split_at(count);
    let span = comments.first().zip(comments.last()).map(|(first, last)| first.span().start..last.span().end);
    (item.file.text(span.unwrap_or_default()), code)
}

impl World<'_> {
    /// Whether the file has a declaration like `module`, of a file that is `wanted`.
    fn declares(&self, file: &TreePath, module: &ImportRef, wanted: impl Fn(&Binding) -> bool) -> bool {
        let is_alike = |own: &ImportRef| {
            own.form == Form::Declaration
                && !own.is_inline
                && own.resembles(module)
                && own.exposure == module.exposure
        };
        let has_it = |file: Rc<File>| {
            file.all_imports().any(|own| is_alike(&own) && self.meaning(&own).iter().any(&wanted))
        };
        self.side.file(file).is_ok_and(has_it)
    }

    /// Whether the file includes something, directly or not.
    fn includes(&self, file: &TreePath, wanted: impl Fn(&Binding) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![file.clone()], FxHashSet::from_iter([file.clone()]));
        while let Some(path) = pending.pop() {
            let Ok(file) = self.side.file(&path) else { continue };
            for include in file.all_imports().filter(|import| import.form == Form::Include) {
                let meaning = self.meaning(&include);
                if meaning.iter().any(&wanted) {
                    return true;
                }
                pending.extend(
                    meaning
                        .iter()
                        .filter_map(Binding::path)
                        .filter(|header| seen.insert((*header).clone()))
                        .cloned(),
                );
            }
        }
        false
    }
}

impl Checker<'_> {
    /// Visibility may widen for what moved or what moved code names. It may narrow only for a whole
    /// item that went elsewhere, whose users are then resolved like any others.
    pub(super) fn check_visibilities(&self) {
        let reached: FxHashSet<String> = self
            .after
            .items()
            .filter(|item| self.map.arrived(item))
            .flat_map(|item| names_in(&item).collect::<Vec<_>>())
            .collect();
        for before in self.before.items() {
            let Some(after) = self
                .map
                .items
                .after(&before)
                .filter(|after| after.visibilities.len() == before.visibilities.len())
            else {
                continue;
            };
            self.check_hidden_type(&before, after);
            for (old, new) in
                before.visibilities.iter().zip(&after.visibilities).filter(|(old, new)| old.text != new.text)
            {
                let spot = self.after.at(&after.file, new.offset);
                let change = format!("`{}` went from {} to {}", new.name.word, old.text, new.text);
                // A type in a moved signature must be as visible as that is, whoever names it.
                let is_forced = self.map.moved(&before)
                    || reached.contains(&new.name.word)
                    || after.container().is_some_and(|class| {
                        class.binds.iter().any(|name| reached.contains(&name.word))
                            && class.has_word(&new.name.word)
                    });
                let may_narrow = before.word() != "main"
                    && before.visibilities.first().is_some_and(|own| own.name.word == old.name.word)
                    && (before.parent.is_none()
                        && before.kind != Kind::Method
                        && (self.map.left_its_file(&before)
                            || (paths::folder(&before.file.path) != paths::folder(&after.file.path)
                                && after.file.profile.headers.is_none()))
                        || self.map.changed_container(&before));
                let is_with_its_class = || {
                    before.signature.declared().is_some()
                        && before.kind == Kind::Method
                        && (self.map.left_its_file(&before)
                            || is_in_its_class(&before) != is_in_its_class(after))
                };
                let stays_in_its_unit = after.file.profile.unit == Unit::Folder
                    && !self.after.items().any(|item| {
                        self.map.items.before(&item).is_some_and(|was| {
                            paths::folder(&was.file.path) != paths::folder(&item.file.path)
                        })
                    });
                if (is_forced || is_with_its_class())
                    && !stays_in_its_unit
                    && (new.access >= old.access || may_narrow || is_with_its_class())
                {
                    self.record_forced_edit(self.after.at_item(after).saying(&change));
                    self.note(format!("in {}, {change}", after.file.path));
                    if new.access < old.access {
                        self.check_linked_users(after, &new.name.word);
                    }
                } else {
                    self.refuse_edit(spot, format!("{change}, which no move forces"));
                    self.leftovers.borrow_mut().items.push([Some(before.clone()), Some(after.clone())]);
                }
            }
        }
    }

    /// Any language can link to a symbol and any setting can name a class, so one that is now hidden must be spelled in no other.
    fn check_linked_users(&self, after: &ItemRef, word: &str) {
        let (side, profile) = (self.after.side, after.file.profile);
        let listing = side
            .listing()
            .filter(|_| profile.headers.is_some() || (profile.has_dotted_names && after.kind == Kind::Type))
            .unwrap_or_default();
        // A class is named with its package, or imported from that.
        let summary = side.summary(&after.file.path).filter(|_| profile.has_dotted_names);
        let package =
            summary.as_ref().and_then(|own| own.package.rsplit('.').next()).filter(|it| !it.is_empty());
        let is_a_user = |(path, entry): &&(TreePath, Entry)| {
            entry.is_regular()
                && side.profile(path).is_none_or(|own| own.family != profile.family)
                && Medium::of(path, b"") != Medium::Prose
                && side.store.repository.has_locally(entry.id)
                && side.spells(path, word)
                && package.is_none_or(|package| side.spells(path, package))
        };
        if let Some((path, _)) = listing.iter().find(is_a_user) {
            self.doubt(self.after.at_item(after), format!("`{word}` is now hidden, and {path} may need it"));
        }
    }

    /// A new prototype must match something real: what moved, or what moved code uses.
    pub(super) fn is_prototype_needed(&self, after: &ItemRef) -> bool {
        let declares_it = |other: &ItemRef| {
            let is_as_conditional = |condition: &Fact| {
                other.conditions.contains(condition) || matches!(condition, Fact::OptionalLinkage(_))
            };
            other.signature.bears_out(&after.signature) && after.conditions.iter().all(is_as_conditional)
        };
        let alike: Vec<ItemRef> = self.before.items().filter(declares_it).collect();
        let is_named = |item: &ItemRef| names_in(item).any(|name| after.has_word(&name));
        // Code may now come before, or be in another file than, what it uses.
        let is_used = |item: &ItemRef| {
            let is_new_beside_it =
                item.file.path == after.file.path && item != after && self.map.items.before(item).is_none();
            (self.map.arrived(item) || is_new_beside_it) && is_named(item)
        };
        let has_moved = |other: &ItemRef| {
            self.map.moved(other)
                || self
                    .map
                    .items
                    .after(other)
                    .is_some_and(|now| now.file.path == after.file.path && self.map.is_reordered(other))
        };
        // That a type exists says nothing that could be wrong.
        let is_true = after.kind == Kind::ForwardDeclaration || !alike.is_empty();
        let follows_a_type = after.kind == Kind::ForwardDeclaration
            && self.before.items().any(|item| item.binds == after.binds && has_moved(&item));
        (alike.iter().any(has_moved)
            || follows_a_type
            || (is_true && self.after.items().any(|item| is_used(&item))))
            && has_known_comments(after, &self.before)
    }

    /// Whether the two differ only in an opening comment, which went between a moved definition and its prototype.
    pub(super) fn passed_its_comment_on(&self, before: &ItemRef, after: &ItemRef) -> bool {
        let [(old, was), (new, is)] = [before, after].map(parted_from_its_comment);
        let (own, comment, other_side) = match (old.is_empty(), new.is_empty()) {
            (false, true) => (before, old, &self.after),
            (true, false) => (after, new, &self.before),
            _ => return false,
        };
        let is_alike = |other: &ItemRef| {
            other.signature.bears_out(&own.signature) || own.signature.bears_out(&other.signature)
        };
        let has_it = |other: ItemRef| {
            is_alike(&other)
                && (other.role == Role::Prototype) != (own.role == Role::Prototype)
                && parted_from_its_comment(&other).0 == comment
        };
        other_side.items().any(has_it)
            && !comment.lines().any(|line| is_instruction(&line.to_str_lossy()))
            && self.before.items().any(|item| is_alike(&item) && self.map.left_its_file(&item))
            && before.references.len() == after.references.len()
            && self.difference_among((before, was), (after, is), false).is_none()
    }

    /// What a new prototype repeats.
    pub(super) fn model_of(&self, prototype: &ItemRef) -> Option<ItemRef> {
        let mut alike = self.before.items().filter(|_| prototype.kind == Kind::Prototype);
        alike.find(|other| other.signature.bears_out(&prototype.signature))
    }

    /// The types in a new prototype must be those of what it declares.
    pub(super) fn check_prototype_names(&self, after: &ItemRef) {
        let Some(model) = self.model_of(after) else { return };
        let types = after.references.iter().filter(|new| new.namespace != Namespace::Macro);
        for new in types.filter(|new| !after.has_word(new.last())) {
            let Some(old) = model.references.iter().find(|old| old.last() == new.last()) else { continue };
            if let (.., Some(difference)) = self.compare_reference((&model, old), (after, new)) {
                self.report(self.after.at(&after.file, new.offset), new.last(), &difference);
            }
        }
    }

    /// Whether what a removed prototype declared has moved, or its users have.
    pub(super) fn is_prototype_spent(&self, before: &ItemRef) -> bool {
        let is_involved = |item: &ItemRef| {
            (item.role != Role::Prototype && item.binds == before.binds)
                || (item.file.path == before.file.path && names_in(item).any(|name| before.has_word(&name)))
        };
        self.before.items().any(|item| {
            is_involved(&item)
                && (self.map.moved(&item) || (item.binds == before.binds && self.map.is_reordered(&item)))
        }) && has_known_comments(before, &self.after)
    }

    /// Whether the file is a new header for what moved. Each prototype is checked on its own.
    pub(super) fn holds_only_prototypes(&self, path: &str) -> bool {
        let roles = |file: Rc<File>| {
            file.items.iter().map(|item| item.role).filter(|role| role.is_code()).collect::<Vec<_>>()
        };
        let roles = self.after.side.file(path).map(roles).unwrap_or_default();
        self.changes.is_created(path)
            && !roles.is_empty()
            && roles.iter().all(|role| *role == Role::Prototype)
    }

    /// An include or module declaration may appear if it brings moved code, or came with it.
    pub(super) fn may_gain_file(&self, new: &ImportRef, meaning: &Meaning) -> bool {
        let path = &new.file.path;
        let brings_moved_code = |file: &TreePath| {
            self.changes.is_created(file)
                || self.after.side.file(file).is_ok_and(|file| self.map.gained_code(&file))
        };
        meaning.iter().any(|binding| {
            let had_it = |file: &TreePath| {
                let is_it = |old: &Binding| self.same_target(&old.target, &binding.target);
                self.before.includes(file, is_it)
                    || self.before.declares(file, new, is_it)
                    || binding.path().is_some_and(|now| self.map.path(file).as_ref() == Some(now))
            };
            // The file saw it through a header that has now lost it.
            let lost_a_route = || {
                self.map.earlier_path(path).is_some_and(|earlier| {
                    had_it(&earlier)
                        && self.before.includes(&earlier, |old| {
                            old.path().is_some_and(|header| self.map.receivers(header).next().is_some())
                        })
                })
            };
            let is_assumed_already = |assumption: &Fact| {
                let mut earlier =
                    self.before.files.iter().flat_map(File::all_imports).filter(|old| old.form == new.form);
                earlier.any(|old| {
                    self.before.meaning(&old).iter().any(|old| old.assumption.as_ref() == Some(assumption))
                })
            };
            !matches!(binding.target, Resolution::Missing(_))
                && binding.assumption.iter().all(is_assumed_already)
                && (binding.path().is_some_and(brings_moved_code)
                    || self.map.givers(path).any(had_it)
                    || (self.holds_only_prototypes(path)
                        && self.before.files.iter().any(|file| had_it(&file.path)))
                    || lost_a_route()
                    || self.declares_what_is_used(new, binding))
        })
    }

    /// The header that declares something which moved code uses, or which stays in a file that gave code and
    /// includes away. The code had it before by way of other headers.
    fn declares_what_is_used(&self, new: &ImportRef, header: &Binding) -> bool {
        let Some(headers) = &new.file.profile.headers else { return false };
        let has_fewer =
            |old: Rc<File>| old.imports.len() >= new.file.imports.len() && self.map.lost_code(&old);
        let gave_includes = self.before.side.file(&new.file.path).is_ok_and(has_fewer);
        let file = header.path().and_then(|path| self.after.side.file(path).ok());
        let is_from_it = |used: &Reference| match (&header.target, &file) {
            (Resolution::Dependency(name), _) => (headers.declares)(name, used),
            (_, Some(file)) => file
                .members_named(None, used.last())
                .any(|id| used.namespace != Namespace::Macro || file.items[id].kind == Kind::Macro),
            _ => false,
        };
        let mut users = new.file.all_items().filter(|item| {
            gave_includes
                || self.map.arrived(item)
                || (item.role == Role::Prototype && self.map.items.before(item).is_none())
        });
        let holds = users.any(|item| item.references.iter().any(is_from_it));
        if holds {
            self.note(format!("{} now includes {} itself", new.file.path, new.source));
        }
        holds
    }

    pub(super) fn may_lose_file(&self, old: &ImportRef, meaning: &Meaning) -> bool {
        let path = &old.file.path;
        meaning.iter().any(|binding| {
            let lost_code = |file: &TreePath| {
                self.changes.is_deleted(file)
                    || self.before.side.file(file).is_ok_and(|file| self.map.lost_code(&file))
            };
            let has_it = |file: &TreePath| {
                let is_it = |new: &Binding| self.same_target(&binding.target, &new.target);
                self.after.includes(file, is_it)
                    || self.after.declares(file, old, is_it)
                    || binding.path().and_then(|was| self.map.path(was)).as_ref() == Some(file)
            };
            // A file that now includes moved code in its new place needs no other way to that, or to its includes.
            let is_superseded = || {
                let now = self.map.path(path).and_then(|path| self.after.side.file(&path).ok());
                let includes = now.iter().flat_map(File::all_imports).filter(|new| new.form == old.form);
                let fresh =
                    includes.filter(|new| old.file.imports.iter().all(|old| old.source != new.source));
                let mut homes = fresh.filter_map(|new| self.after.meaning(&new).first()?.path().cloned());
                homes.any(|home| {
                    let gave_it =
                        |giver: &Binding| giver.path().is_some_and(|giver| self.map.gave_code(giver, &home));
                    self.map.givers(&home).next().is_some()
                        && (has_it(&home)
                            || binding.path().is_some_and(|header| self.before.includes(header, gave_it)))
                })
            };
            binding.path().is_some_and(lost_code) || self.map.receivers(path).any(has_it) || is_superseded()
        })
    }
}
