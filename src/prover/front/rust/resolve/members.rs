//! The fields and inherent members that code may use, and whether it can reach them.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, before};
use super::found::{Receiver, needs_test};
use super::known::{Member, Members};
use super::macros::is_opaque;
use super::modules::SiteId;
use super::program::Program;
use super::uses::{Manner, Use};
use crate::prover::front::rust::methods;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{
    Access, Binding, ItemRef, Kind, Name, Namespace, Reference, Resolution, TokenKind, Visibility,
};
use crate::prover::paths::TreePath;

impl Member {
    fn is_field(&self) -> bool {
        self.visibility.name.namespace == Namespace::Member
    }

    /// Tells it from the others of its item.
    fn as_need(&self) -> Binding {
        let name = &self.visibility.name;
        Binding::to(
            Resolution::Definition(self.item.clone()),
            &[name.word.clone(), self.is_field().to_string()],
        )
    }

    fn fact(&self) -> RustFact {
        let name = &self.visibility.name;
        let owner = name.owner.clone().unwrap_or_else(|| self.item.word().to_owned());
        RustFact::Member { owner, name: name.word.clone(), is_field: self.is_field() }
    }
}

/// The members that are not plainly public among the tokens of a macro or its call. One that has a variable
/// for its name has an empty one.
fn members_among_tokens(code: &Code) -> impl Iterator<Item = Name> {
    code.places().filter_map(|at| {
        let is_a_function = code.text(at) == "fn";
        let is_a_field =
            code.text(at + 1) == ":" && matches!(code.text(before(at)), "{" | "," | "]" | ")" | "$");
        let brace = code.holder(at).filter(|_| is_a_function || is_a_field)?;
        let brace = std::iter::successors(Some(brace), |inner| code.holder(*inner))
            .take(3)
            .find(|at| code.text(*at) == "{")?;
        let has = |word: &str| code.backwards(brace).any(|at| code.text(at) == word);
        let is_public =
            code.backwards(at).take(3).any(|at| code.text(at) == "pub" && code.text(at + 1) != "(");
        let (word, namespace) = if is_a_function {
            (has("impl") && !has("for") && !has("fn")).then_some((code.text(at + 1), Namespace::Value))?
        } else {
            let word = if code.text(before(at)) == "$" { "$" } else { code.text(at) };
            has("struct").then_some((word, Namespace::Member))?
        };
        (!is_public).then(|| Name::new(word.trim_start_matches('$'), namespace))
    })
}

/// The names in the signatures that an item shows outside its module, each with the function, field or variant.
pub fn shown_types(item: &ItemRef) -> Vec<(&Visibility, &Reference)> {
    let position = |text: &[u8]| {
        item.tokens.iter().find(|it| item.file.text(it.span()) == text).map(|it| it.start as usize)
    };
    let signature = || match item.kind {
        _ if item.access() == Access::Private => None,
        Kind::Function | Kind::Method => Some(position(b"fn")?..position(b"{")?),
        Kind::Constant => Some(item.visibilities.first()?.offset..position(b"=")?),
        Kind::Type => Some(item.visibilities.get(1)?.offset..item.span.end),
        _ => None,
    };
    let signature = signature().unwrap_or_default();
    let with_its_part = |used: &'_ Reference| {
        let part = item.visibilities.partition_point(|own| own.offset <= used.offset).saturating_sub(1);
        item.visibilities.get(part).filter(|own| own.access > Access::Private)
    };
    let inside = item.references.iter().filter(|used| signature.contains(&used.offset));
    inside.filter_map(|used| Some((with_its_part(used)?, used))).collect()
}

impl Program<'_> {
    /// What a macro makes counts as private, since its visibility may be a variable.
    pub fn members_made_by(&self, call: &ItemRef) -> Vec<Visibility> {
        let sources = self.homes(call).into_iter().take(1).flat_map(|site| self.with_its_macros(call, site));
        let names =
            sources.flat_map(|source| members_among_tokens(&Code::of(&source)).collect_vec()).unique();
        let given = || {
            let keys = call.texts(TokenKind::Member).filter_map(|key| str::from_utf8(key).ok());
            keys.chain(call.references.iter().map(|used| used.last()))
        };
        let spelled = names.flat_map(|name| match name.word.as_str() {
            "" => given().map(|word| Name::new(word, name.namespace)).collect(),
            _ => vec![name],
        });
        spelled.unique().map(|name| Visibility { name, ..Visibility::default() }).collect()
    }

    fn members_in(&self, path: &TreePath) -> Rc<Members> {
        self.known.members.get(path.clone(), || {
            let mut members = Members::default();
            for item in self.side.file(path).iter().flat_map(|file| file.all_items().collect_vec()) {
                let is_a_member = |own: &&Visibility| {
                    own.name.owner.is_some()
                        || (item.kind == Kind::Type
                            && own.name.namespace == Namespace::Member
                            && own.name.word != item.word())
                };
                let made = if item.kind == Kind::MacroCall && is_opaque(&item) {
                    self.members_made_by(&item)
                } else {
                    Vec::new()
                };
                for visibility in item.visibilities.iter().filter(is_a_member).cloned().chain(made) {
                    let same_word = members.entry(visibility.name.word.clone()).or_default();
                    same_word.push(Member { item: item.clone(), visibility });
                }
            }
            Rc::new(members)
        })
    }

    /// The modules outside which it cannot be used. What only tests have, other crates lack.
    fn limits_of(&self, member: &Member) -> Vec<Option<SiteId>> {
        let Member { item, visibility } = member;
        let limit = |home: SiteId| {
            let is_for_tests = || needs_test(&item.conditions) || needs_test(&self.inherited(home));
            self.limit(home, visibility.access, &visibility.text)
                .or_else(|| is_for_tests().then(|| self.site(home).root))
        };
        self.homes(item).into_iter().map(limit).collect()
    }

    /// The members of the changed files that have a name which the code uses, and that it can reach.
    pub fn members_within_reach(&self, homes: &[SiteId], uses: &[Use]) -> Vec<Binding> {
        let changed = self.known.changed_members.get_or_init(|| {
            let mut by_word: FxHashMap<String, Vec<Rc<Members>>> = FxHashMap::default();
            for members in
                self.changed.iter().filter(|path| path.ends_with(".rs")).map(|path| self.members_in(path))
            {
                members
                    .keys()
                    .for_each(|word| by_word.entry(word.clone()).or_default().push(Rc::clone(&members)));
            }
            by_word
        });
        let mut needs = Vec::new();
        for used in uses.iter().unique_by(|used| (&used.word, used.is_of_a_field())) {
            let named =
                changed.get(&used.word).into_iter().flatten().filter_map(|all| all.get(&used.word)).flatten();
            let is_reachable = |member: &&Member| {
                self.limits_of(member)
                    .iter()
                    .any(|limit| homes.iter().any(|home| self.can_see(Some(*home), *limit)))
            };
            let fitting = named.filter(|member| member.is_field() == used.is_of_a_field());
            needs.extend(fitting.filter(is_reachable).map(Member::as_need));
        }
        needs
    }

    /// For one of [`Self::members_within_reach`].
    pub fn weigh_member(&self, user: &ItemRef, owner: &ItemRef, need: &Binding) -> Option<Binding> {
        let members = self.members_in(&owner.file.path);
        let named = members.get(need.rest.first()?)?.iter();
        self.heaviest(
            user,
            named.filter(|member| member.item == *owner && member.as_need().rest == need.rest),
        )
    }

    /// For a module that the user enters or leaves, and so the members of untouched files that are kept to it.
    pub fn weigh_module(&self, user: &ItemRef, module: SiteId) -> Option<Binding> {
        let words: Vec<String> = self.uses_of(user).into_iter().map(|used| used.word).unique().collect();
        let own = self.site(module);
        let may_hold_one = |path: &&TreePath| {
            let is_limited = |bytes: &[u8]| {
                own.parts.iter().any(|part| self.site(*part).file == **path)
                    || ["pub(", "pub (", "cfg("].iter().any(|sign| bstr::ByteSlice::contains_str(bytes, sign))
            };
            !self.changed.contains(*path) && self.side.bytes(path).is_some_and(|bytes| is_limited(&bytes))
        };
        let sites = self.tree().subtree(module);
        let files = sites.iter().map(|site| &self.site(*site).file).unique().filter(may_hold_one);
        let all = files.map(|path| self.members_in(path)).collect_vec();
        let named =
            all.iter().flat_map(|members| words.iter().filter_map(|word| members.get(word))).flatten();
        self.heaviest(user, named.filter(|member| self.limits_of(member).contains(&Some(module))))
    }

    /// The items in and below a module that have [`shown_types`], by the names that show them.
    fn showers_in(&self, module: SiteId) -> Rc<FxHashMap<String, Vec<ItemRef>>> {
        self.known.showers.get(module, || {
            // No other crate can be shown a type that is kept to this one.
            let sites =
                if self.site(module).root == module { Vec::new() } else { self.tree().subtree(module) };
            let paths = sites.iter().map(|site| &self.site(*site).file).unique();
            let mut showers: FxHashMap<String, Vec<ItemRef>> = FxHashMap::default();
            for item in paths
                .filter_map(|path| self.side.file(path).ok())
                .flat_map(|file| file.all_items().collect_vec())
            {
                for word in shown_types(&item).into_iter().map(|(own, _)| &own.name.word).dedup() {
                    showers.entry(word.clone()).or_default().push(item.clone());
                }
            }
            Rc::new(showers)
        })
    }

    /// For a module that the user leaves. It may be handed a value whose type is kept to that module, and never
    /// name the type.
    pub fn weigh_hidden_types(&self, user: &ItemRef, module: SiteId) -> Option<Binding> {
        let named = user.references.iter().map(|used| used.last().to_owned());
        let words: FxHashSet<String> =
            self.uses_of(user).into_iter().map(|used| used.word).chain(named).collect();
        let is_kept = |item: &ItemRef, own: &Visibility| {
            let mut limits = self.homes(item).into_iter().map(|home| self.limit(home, own.access, &own.text));
            limits.any(|limit| limit.is_some_and(|limit| self.tree().is_within(limit, module)))
        };
        let is_hidden =
            |of_type: &ItemRef| of_type.visibilities.first().is_some_and(|own| is_kept(of_type, own));
        let leaked = |item: ItemRef| {
            let shown = shown_types(&item).into_iter();
            let is_used = |own: &Visibility| {
                let owner = || self.owner_of(&Member { item: item.clone(), visibility: own.clone() });
                words.contains(&own.name.word)
                    && !is_kept(&item, own)
                    && !owner().is_some_and(|it| is_hidden(&it))
            };
            let meant = shown.filter(|(own, _)| is_used(own)).flat_map(|(_, used)| self.meaning(&item, used));
            meant.filter_map(|it| it.item().cloned()).find(|it| {
                it.kind == Kind::Type && !it.has_token("type") && is_hidden(it) && !user.mentions(it.word())
            })
        };
        let showers = self.showers_in(module);
        let candidates = words.iter().filter_map(|word| showers.get(word)).flatten();
        let in_order = candidates.sorted_by_key(|item| (&item.file.path, item.span.start)).dedup();
        let hidden = in_order.filter(|item| *item != user).cloned().find_map(leaked)?;
        Some(Binding {
            is_checked_by_a_build: true,
            ..Binding::within_reach(RustFact::HiddenType(hidden.word().to_owned()), true)
        })
    }

    /// One that the user may use: if there is one, one that something else could silently stand in for.
    fn heaviest<'m>(&self, user: &ItemRef, members: impl Iterator<Item = &'m Member>) -> Option<Binding> {
        let uses = self.uses_of(user);
        let sources = uses
            .iter()
            .map(|used| Rc::clone(&used.code))
            .unique_by(Rc::as_ptr)
            .chain([self.code(user)])
            .collect_vec();
        let needs = members.flat_map(|member| {
            let fits = |used: &&Use| {
                used.word == member.visibility.name.word && used.is_of_a_field() == member.is_field()
            };
            let owner = self.owner_of(member);
            let meant = uses.iter().filter(fits).filter(|used| self.may_mean(used, &sources, owner.as_ref()));
            let need = |used: &Use| Binding {
                is_checked_by_a_build: !self.has_a_stand_in(user, used, owner.as_ref()),
                ..Binding::within_reach(member.fact(), true)
            };
            meant.map(need).collect_vec()
        });
        needs.min_by_key(|need| need.is_checked_by_a_build)
    }

    fn owner_of(&self, member: &Member) -> Option<ItemRef> {
        match self.own_type(&self.code(&member.item), 0).receiver {
            _ if member.item.kind == Kind::Type => Some(member.item.clone()),
            Receiver::Own(owner) if member.visibility.name.owner.as_deref() == Some(owner.word()) => {
                Some(owner)
            }
            _ => None,
        }
    }

    /// Whether the use may be of a member of `owner`, which is `None` if it is not known.
    fn may_mean(&self, used: &Use, sources: &[Rc<Code>], owner: Option<&ItemRef>) -> bool {
        let is_exact = matches!(used.manner, Manner::Key | Manner::Path);
        match (self.receiver_of(used).receiver, owner) {
            (Receiver::Outside(_), _) => false,
            (_, None) => true,
            // Two conditions may each have a type of one name.
            (Receiver::Own(own), Some(owner))
                if own.word() == owner.word() && own.file.path == owner.file.path =>
            {
                true
            }
            (Receiver::Own(own), _) if is_exact || !self.may_dereference(&own) => false,
            (_, Some(owner)) => self.may_have_one(sources, owner),
        }
    }

    /// Where a member is out of reach, the compiler goes on to traits and to what its type dereferences to.
    fn has_a_stand_in(&self, user: &ItemRef, used: &Use, owner: Option<&ItemRef>) -> bool {
        let is_of_a_trait = || methods::is_standard_method(&used.word) || self.traits_may_have(user, used);
        used.manner != Manner::Key
            && (owner.is_none_or(|owner| self.may_dereference(owner))
                || (!used.is_of_a_field() && is_of_a_trait()))
    }

    /// Whether privacy lets `user` call an inherent function.
    pub fn is_usable(&self, member: &ItemRef, user: &ItemRef) -> bool {
        let sees = |(home, site): (SiteId, SiteId)| {
            member
                .visibilities
                .first()
                .is_some_and(|own| self.can_see(Some(site), self.limit(home, own.access, &own.text)))
        };
        member.access() == Access::Public
            || self.homes(member).into_iter().cartesian_product(self.homes(user)).any(sees)
    }
}
