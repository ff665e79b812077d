//! Which members Java code may use on values whose types are not known, and what it overrides.

use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::outliner::MEMBER;
use super::resolver::{JavaResolver, package_of};
use crate::prover::model::{Access, Binding, File, ItemRef, Kind, Meaning, Name, Role, TokenKind};
use crate::prover::paths;

fn arity(method: &ItemRef) -> usize {
    method.signature.matches(',').count()
}

/// The name of a member that only a value or a `new` can reach.
fn instance_name(member: &ItemRef) -> Option<&str> {
    let is_static = member.role == Role::Standalone || member.kind == Kind::Type;
    member.visibilities.first().filter(|_| member.parent.is_some() && !is_static).map(|own| own.name.as_str())
}

impl JavaResolver<'_> {
    pub fn is_accessible(&self, item: &ItemRef, viewer: &File) -> bool {
        let is_in_a_subclass = || {
            let Some((owner, viewer)) = item.container().zip(self.side.file(&viewer.path).ok()) else {
                return false;
            };
            let extends_it =
                |class: ItemRef| self.hierarchy(&class).iter().any(|base| base.item() == Some(&owner));
            // An anonymous class is no item.
            viewer.all_items().filter(|class| class.kind == Kind::Type).any(extends_it)
                || viewer.source.contains_str(format!("new {}", owner.binds[0]))
        };
        match item.access() {
            Access::Private => item.file.path == viewer.path,
            Access::Package => package_of(&item.file) == package_of(viewer),
            Access::Protected => package_of(&item.file) == package_of(viewer) || is_in_a_subclass(),
            _ => true,
        }
    }

    /// The methods that this one could override, hide or collide with.
    pub fn overridden_by(&self, item: &ItemRef) -> Meaning {
        let class = item.container().filter(|_| item.kind == Kind::Method);
        let mut namesakes = class
            .map(|class| self.members(&class, &[item.word().to_owned()], &item.file))
            .unwrap_or_default();
        namesakes.retain(|binding| binding.item().is_some_and(|other| arity(other) == arity(item)));
        namesakes
    }

    /// The instance members of the changed files, and those that are not public in the files
    /// beside them, by name.
    fn guarded_members(&self) -> &FxHashMap<String, Vec<ItemRef>> {
        self.changed_members.get_or_init(|| {
            let changed: Vec<Rc<File>> = self
                .scope
                .iter()
                .filter(|path| path.ends_with(".java"))
                .filter_map(|path| self.side.file(path).ok())
                .collect();
            let folders: BTreeSet<&str> = self
                .scope
                .iter()
                .filter(|path| path.ends_with(".java"))
                .map(|path| paths::folder(path))
                .collect();
            let names: BTreeSet<&str> = changed
                .iter()
                .flat_map(|file| &file.items)
                .flat_map(|item| &item.references)
                .flat_map(|used| &used.path)
                .map(String::as_str)
                .collect();
            let siblings = folders.into_iter().flat_map(|folder| self.side.files_in(folder, ".java"));
            let named = siblings
                .filter(|path| !self.scope.contains(path.as_str()) && names.contains(paths::stem(path)));
            let mut members: FxHashMap<String, Vec<ItemRef>> = FxHashMap::default();
            for file in named.filter_map(|path| self.side.file(&path).ok()).chain(changed.iter().cloned()) {
                for member in file
                    .all_items()
                    .filter(|member| member.access() < Access::Public || self.scope.contains(&file.path))
                {
                    instance_name(&member)
                        .inspect(|name| members.entry((*name).to_owned()).or_default().push(member.clone()));
                }
            }
            members
        })
    }

    /// A member counts for itself if the code names its class, and otherwise only by its name.
    pub fn members_in_reach(&self, item: &ItemRef) -> Meaning {
        let mut uses: BTreeSet<(String, Option<Option<usize>>)> = BTreeSet::new();
        let is_a_call = |end: usize| item.file.source[end..].trim_start().starts_with(b"(");
        let fields = item
            .tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Member && !is_a_call(token.end as usize));
        uses.extend(fields.map(|token| (item.file.text(token.span()).to_str_lossy().into_owned(), None)));
        for reference in &item.references {
            match reference.path.as_slice() {
                [marker, name, arguments @ ..] if marker == MEMBER => drop(
                    uses.insert((name.clone(), Some(arguments.first().and_then(|count| count.parse().ok())))),
                ),
                names => uses.extend(names.iter().skip(1).map(|name| (name.clone(), None))),
            }
        }
        let names_its_class = |member: &ItemRef| {
            let around = || item.file.lineage(item.id).map(|index| item.file.item(index));
            let is_named = |class: &Name| {
                around().any(|user| {
                    user.mentions(class)
                        || (user.parent.is_some() || item.parent == Some(user.id))
                            && user.binds.contains(class)
                            && item.role != Role::Standalone
                }) || item.file.items.iter().any(|field| {
                    field.kind == Kind::Field
                        && field.references.iter().any(|used| used.path[0] == class.word)
                        && field.binds.iter().any(|name| item.mentions(name))
                })
            };
            member.container().is_some_and(|class| class.binds.iter().any(is_named))
        };
        let mut needs = BTreeSet::new();
        for (name, call) in uses {
            let fits = |member: &&ItemRef| match call {
                Some(count) => {
                    member.kind != Kind::Field
                        && count
                            .is_none_or(|count| count == arity(member) || member.bytes().contains_str("..."))
                }
                None => member.kind == Kind::Field,
            };
            let declared = self.guarded_members().get(&name).into_iter().flatten().filter(fits);
            for member in declared.filter(|member| self.is_accessible(member, &item.file)) {
                let (is_named, class) =
                    (names_its_class(member), member.container().map(|class| class.word().to_owned()));
                let parameters = call.map(|_| format!("({})", member.signature.trim_end_matches(',')));
                let may_be_an_arrays = name == "length" && call.is_none();
                needs.insert((
                    name.clone(),
                    is_named || !may_be_an_arrays && self.scope.contains(&member.file.path),
                ));
                needs.insert((
                    format!("{}.{name}{}", class.unwrap_or_default(), parameters.unwrap_or_default()),
                    is_named,
                ));
            }
            let is_own = [name.clone(), format!("{name}()")]
                .iter()
                .flat_map(|name| item.file.items_named(name))
                .any(|index| instance_name(&item.file.item(index)).is_some());
            needs.extend((is_own && !self.scope.contains(&item.file.path)).then_some((name, false)));
        }
        needs.into_iter().map(|(name, is_needed)| Binding::within_reach(name, is_needed)).collect()
    }
}
