//! The unexported fields and methods that a Go item uses, which only their own package can.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::is_exported;
use super::flow::spelled_members;
use super::names::Names;
use super::shapes::{self, Shape};
use crate::prover::model::facts::GoFact;
use crate::prover::model::{
    Binding, Handling, ItemRef, Kind, Meaning, Mention, Namespace, Origin, Reference, Resolution, TokenKind,
    Visibility,
};
use crate::prover::paths;
use crate::text;

#[derive(Default)]
pub struct Members {
    /// The items that declare a member, by folder, package and member.
    owners: RefCell<FxHashMap<[String; 3], Rc<[ItemRef]>>>,
}

/// The members that an item uses, by what its text shows of their types.
#[derive(Default)]
struct Uses {
    /// With the item that declares each.
    exact: Vec<(String, ItemRef)>,
    loose: BTreeSet<String>,
    /// The methods of its interfaces, which any type of its package may have.
    required: BTreeSet<String>,
}

fn declared_in(item: &ItemRef) -> impl Iterator<Item = &Visibility> {
    item.visibilities.iter().filter(|own| own.name.namespace == Namespace::Member)
}

fn is_a_method(owner: &ItemRef, member: &Visibility) -> bool {
    owner.file.text_from(member.offset + member.name.word.len()).trim_ascii_start().starts_with(b"(")
}

/// The type whose member it is, or for an unnamed one what holds that.
fn type_name(owner: &ItemRef) -> &str {
    owner.binds.first().map_or("", |name| name.owner.as_ref().unwrap_or(&name.word))
}

/// The types that a struct embeds.
pub fn embedded_in(item: &ItemRef) -> impl Iterator<Item = &str> {
    let last_names =
        item.references.iter().map(|used| used.offset + used.path.join(".").len() - used.last().len());
    let last_names: FxHashSet<usize> = last_names.collect();
    declared_in(item).filter(move |own| last_names.contains(&own.offset)).map(|own| own.name.word.as_str())
}

fn only_type(names: &Names, user: &ItemRef, name: &Reference) -> Option<ItemRef> {
    let binding = names.reference(user, name).into_iter().exactly_one().ok()?;
    binding.item().filter(|item| item.kind == Kind::Type && binding.rest.is_empty()).cloned()
}

/// The type of the variable or field whose name starts at `offset`, if it is a named one or a pointer to one.
fn declared_type(names: &Names, holder: &ItemRef, offset: usize) -> Option<ItemRef> {
    static GAP: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"^\w+(?:(?:, \w+)*[ \t]+\*?| := &)$"));
    let next = holder.references.get(holder.references.partition_point(|used| used.offset <= offset))?;
    GAP.is_match(holder.file.text(offset..next.offset).to_str().ok()?)
        .then(|| only_type(names, holder, next))?
}

impl Uses {
    fn of(names: &Names, item: &ItemRef) -> Self {
        let mut uses = Self::default();
        if item.is_unparsed {
            uses.loose.extend(spelled_members(item));
        }
        let is_a_struct = matches!(shapes::of(item), Shape::Struct);
        let mut declared = FxHashSet::default();
        for (place, own) in declared_in(item).enumerate() {
            declared.insert(own.offset);
            let is_its_name = item.kind == Kind::Method && item.word() == own.name.word && place == 0;
            if is_a_method(item, own) && !is_its_name {
                uses.required.insert(own.name.word.clone());
            } else if !is_a_struct && !is_its_name {
                // Two unnamed structs are of one type only if their fields are of one package.
                uses.loose.insert(own.name.word.clone());
            }
        }
        uses.follow_selectors(names, item, &declared);
        uses
    }

    /// Goes through the tokens with the type of what was read last, and of each literal that is open.
    fn follow_selectors(&mut self, names: &Names, item: &ItemRef, declared: &FxHashSet<usize>) {
        let (mut value, mut literals, mut previous) = (None, Vec::<Option<ItemRef>>::new(), &b""[..]);
        let mut tokens = item.tokens.iter().filter(|token| token.start < token.end).peekable();
        while let Some(token) = tokens.next() {
            let text = item.file.text(token.span());
            let next = tokens.peek().map(|next| item.file.text(next.span())).unwrap_or_default();
            let literal = || literals.last().cloned().flatten().filter(|_| next == b":");
            value = match (token.kind, text) {
                (TokenKind::Member, _) if !declared.contains(&(token.start as usize)) => {
                    self.select(names, if previous == b"." { value } else { literal() }, &text.to_str_lossy())
                }
                (TokenKind::Local(id), _) if next == b"." => match item.file.symbols[id].origin {
                    Origin::Local(offset) => declared_type(names, item, offset),
                    _ => None,
                },
                (TokenKind::Reference(index), _) => item.references.get(index as usize).and_then(|used| {
                    if matches!(used.mention, Mention::Key(_)) {
                        self.select(names, literal(), used.first());
                    }
                    self.loose.extend(used.rest().iter().cloned());
                    if used.handling == Handling::Called {
                        self.convert(only_type(names, item, used));
                    }
                    // In `[]T{`, the braces are the slice's.
                    (next == b"{" && !matches!(previous, b"]" | b"*"))
                        .then(|| only_type(names, item, used))?
                }),
                (TokenKind::Leaf, b".") => value,
                (TokenKind::Leaf, b"{") => {
                    literals.push(value);
                    None
                }
                (TokenKind::Leaf, b"}") => literals.pop().and(None),
                _ => None,
            };
            previous = text;
        }
    }

    /// Records a use of a member of a value of this type, and returns the member's own type.
    fn select(&mut self, names: &Names, of_type: Option<ItemRef>, word: &str) -> Option<ItemRef> {
        let field = of_type.as_ref().and_then(|item| {
            let own = declared_in(item).filter(|own| own.name.word == word).exactly_one().ok()?;
            Some((item.clone(), own.offset))
        });
        let owners = match &field {
            Some((owner, _)) => vec![owner.clone()],
            None => of_type.iter().flat_map(|item| names.method(item, word)).collect(),
        };
        self.loose.extend(owners.is_empty().then(|| word.to_owned()));
        self.exact.extend(owners.into_iter().map(|owner| (word.to_owned(), owner)));
        field.and_then(|(owner, offset)| declared_type(names, &owner, offset))
    }

    /// A conversion needs the fields of both types to be of one package.
    fn convert(&mut self, to: Option<ItemRef>) {
        self.loose.extend(to.iter().flat_map(declared_in).map(|own| own.name.word.clone()));
    }
}

impl Members {
    pub fn needs(&self, names: &Names, item: &ItemRef) -> Meaning {
        let Uses { exact, loose, required } = Uses::of(names, item);
        let definition = |owner: &ItemRef, word: &String| {
            Binding::to(Resolution::Definition(owner.clone()), std::slice::from_ref(word))
        };
        let member_of = |owner: &ItemRef, word: &String| GoFact::MemberOf {
            owner: type_name(owner).to_lowercase(),
            member: word.clone(),
        };
        let (mut silent, mut facts, reached) = (Meaning::new(), BTreeSet::new(), OnceCell::new());
        for (word, owner) in
            exact.iter().filter(|(word, owner)| !is_exported(word) && names.share_a_package(owner, item))
        {
            facts.extend([GoFact::Member(word.clone()), member_of(owner, word)]);
        }
        for word in loose.iter().filter(|word| !is_exported(word)) {
            let owners = self.owners(names, &item.file.path, word);
            facts.extend((!owners.is_empty()).then(|| GoFact::Member(word.clone())));
            if owners.is_empty() {
                continue;
            }
            let reached: &Option<Vec<ItemRef>> = reached.get_or_init(|| names.flowing_into(item));
            let is_reached =
                |owner: &&ItemRef| reached.as_ref().is_none_or(|reached| reached.contains(owner));
            let candidates = owners.iter().filter(is_reached).collect_vec();
            facts.extend(candidates.iter().map(|owner| member_of(owner, word)));
            // A member that an embedded type gives or ceases to give can hide or uncover another.
            let is_embedded = |owner: &&ItemRef| {
                reached.iter().flatten().flat_map(embedded_in).any(|name| name == type_name(owner))
            };
            if candidates.len() > 1 && candidates.iter().any(is_embedded) {
                silent.extend(candidates.iter().map(|owner| definition(owner, word)));
            }
        }
        facts.extend(
            self.convertible(names, item).iter().map(|twin| GoFact::SameFields(twin.word().to_lowercase())),
        );
        // An assertion to an interface compiles whether or not a type has the method.
        for word in required.iter().filter(|word| !is_exported(word)) {
            let has_it = |owner: &&ItemRef| {
                declared_in(owner).any(|own| own.name.word == *word && is_a_method(owner, own))
            };
            let owners = self.owners(names, &item.file.path, word);
            silent.extend(owners.iter().filter(has_it).map(|owner| definition(owner, word)));
        }
        let checked = |fact| Binding { is_checked_by_a_build: true, ..Binding::within_reach(fact, true) };
        facts.into_iter().map(checked).chain(silent).collect()
    }

    /// The other structs of its package with the same fields, if one of those is unexported. Any code can convert
    /// between the two only while they share the package.
    fn convertible(&self, names: &Names, item: &ItemRef) -> Vec<ItemRef> {
        let fields = |of: &ItemRef| declared_in(of).map(|own| own.name.word.clone()).collect_vec();
        let own = if matches!(shapes::of(item), Shape::Struct) { fields(item) } else { Vec::new() };
        let Some(hidden) = own.iter().find(|word| !is_exported(word)) else { return Vec::new() };
        let owners = self.owners(names, &item.file.path, hidden);
        let is_a_twin = |other: &&ItemRef| *other != item && other.kind == Kind::Type && fields(other) == own;
        owners.iter().filter(is_a_twin).cloned().collect()
    }

    fn owners(&self, names: &Names, path: &str, member: &str) -> Rc<[ItemRef]> {
        let folder = names.packages.folder(paths::folder(path));
        let package = folder.package_of(path);
        let list = || {
            let files =
                folder.declaring(package, member).filter_map(|path| names.packages.side.file(path).ok());
            let items = files.flat_map(|file| file.all_items().collect_vec());
            items.filter(|owner| declared_in(owner).any(|own| own.name.word == member)).collect()
        };
        let key = [paths::folder(path), package, member].map(str::to_owned);
        Rc::clone(self.owners.borrow_mut().entry(key).or_insert_with(list))
    }
}
