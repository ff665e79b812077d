//! What a C or C++ name means: the macros and declarations that are visible where it stands.
//!
//! A name means every overload at once, and a prototype means the definition that it links to.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::includes::{Includes, guard_of};
use super::{C, is_header, is_plain_c, library, placement};
use crate::prover::language::{Depth, Language, Resolver, Scope};
use crate::prover::meaning::{Binding, Meaning, Target};
use crate::prover::outline::{FORWARD_DECLARATION, Form, Reference, Timing, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::snapshot::{File, ImportRef, ItemRef, Snapshot};

/// Real class hierarchies are shallower, and this also ends a cyclic one.
const MOST_BASES: usize = 32;

pub struct CResolver<'a> {
    pub side: &'a Snapshot<'a>,
    scope: Rc<Scope>,
    involves_c: bool,
    pub includes: Includes<'a>,
    /// The top-level items of the changed files, by name.
    changed: OnceCell<FxHashMap<String, Vec<ItemRef>>>,
    pub changed_switches: OnceCell<Vec<String>>,
    pub changed_operators: OnceCell<Vec<String>>,
}

/// Where a name is looked up.
pub struct Place<'p> {
    pub file: &'p Rc<File>,
    pub limit: usize,
    pub user: Option<&'p ItemRef>,
    depth: Depth,
}

impl<'p> Place<'p> {
    pub fn of(user: &'p ItemRef, depth: Depth) -> Self {
        Self { file: &user.file, limit: user.span.start, user: Some(user), depth }
    }

    /// A conditional include matters unless the user is under the same conditions.
    pub fn bind(&self, target: Target, gate: Option<ImportRef>) -> Binding {
        let is_implied = |gate: &ImportRef| {
            self.user
                .is_some_and(|user| user.conditions.concat().replace("``", " ").contains(&gate.condition))
        };
        Binding {
            route: gate.filter(|gate| !is_implied(gate)).into_iter().collect(),
            ..Binding::to(target, &[])
        }
    }
}

pub fn tested_words(item: &ItemRef) -> impl Iterator<Item = &str> {
    let tests = item.conditions.iter().filter(|condition| condition.starts_with("`#if"));
    tests
        .flat_map(|test| test.trim_matches('`').split(' '))
        .filter(|word| word.starts_with(|c: char| c.is_alphabetic() || c == '_'))
}

/// A caller must see its body.
pub fn is_generic(item: &ItemRef) -> bool {
    item.signature.split(' ').any(|part| {
        matches!(part, "template" | "constexpr") || (part == "auto" && !item.signature.contains("->"))
    })
}

pub fn linkage_of(item: &ItemRef) -> &str {
    item.visibilities.first().map_or("external", |own| &own.text)
}

/// A variable goes by its name, and a function also by its type.
fn linked_name(item: &ItemRef) -> &str {
    let end = if item.signature.contains('(') { '\t' } else { ' ' };
    item.signature.split(end).next().unwrap_or_default()
}

/// Whether the linker takes the two for one thing. C has no overloads.
fn links_to(one: &ItemRef, other: &ItemRef) -> bool {
    linked_name(one) == linked_name(other) || (one.label != "prototype" && is_plain_c(&one.file.path))
}

pub fn is_linkable(item: &ItemRef) -> bool {
    matches!(item.label, "function" | "variable" | "constant")
        && linkage_of(item) == "external"
        && !is_generic(item)
}

impl<'a> CResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Self {
        let involves_c = scope.paths.iter().any(|path| is_plain_c(path));
        let (changed, changed_switches, changed_operators) = Default::default();
        Self {
            side,
            scope,
            involves_c,
            includes: Includes::new(side),
            changed,
            changed_switches,
            changed_operators,
        }
    }

    pub fn changed(&self) -> &FxHashMap<String, Vec<ItemRef>> {
        self.changed.get_or_init(|| {
            let paths: BTreeSet<&TreePath> = self.scope.paths.iter().filter(|path| C.claims(path)).collect();
            let mut items: FxHashMap<String, Vec<ItemRef>> = FxHashMap::default();
            for file in paths.into_iter().filter_map(|path| self.side.file(path).ok()) {
                for item in file.all_items().filter(|item| item.parent.is_none()) {
                    item.binds
                        .iter()
                        .for_each(|name| items.entry(name.clone()).or_default().push(item.clone()));
                }
            }
            items
        })
    }

    fn in_any_header(&self, name: &str) -> Vec<ItemRef> {
        let word = name.trim_end_matches('!');
        let headers = self.includes.all_headers().iter().filter(|path| self.side.spells(path, word));
        let files = headers.filter_map(|path| self.side.file(path).ok());
        files
            .flat_map(|file| file.members_named(None, name).map(|index| file.item(index)).collect::<Vec<_>>())
            .collect()
    }

    /// The class that a method or member belongs to, if that or a base of it declares `name`.
    fn is_a_member(&self, place: &Place, name: &str) -> bool {
        let owner = place.user.and_then(|user| match user.container() {
            Some(class) => class.binds.first().cloned(),
            None => user.binds.first()?.rsplit("::").nth(1).map(str::to_owned),
        });
        let mut classes: Vec<String> = owner.into_iter().collect();
        for _ in 0..MOST_BASES {
            let Some(class) = classes.pop() else { break };
            for (class, _) in self.includes.visible(place.file, &class, place.limit) {
                if class
                    .file
                    .members_named(Some(class.index), &format!("{}::{name}", class.binds[0]))
                    .next()
                    .is_some()
                {
                    return class.binds[0] != name;
                }
                let bases = class.references.iter().filter(|base| base.timing == Timing::Load);
                classes.extend(bases.filter_map(|base| base.path.last().cloned()));
            }
        }
        false
    }

    fn usings(&self, place: &Place) -> Vec<ImportRef> {
        let closure = self.includes.closure(place.file);
        let own = place
            .file
            .all_imports()
            .filter(|import| import.form == Form::Directive)
            .map(|using| (using.span.start, using));
        let namespace = place.user.map_or("", |user| &user.namespace);
        let in_effect = own
            .chain(closure.usings.iter().cloned())
            .filter(|(offset, using)| *offset <= place.limit && namespace.starts_with(&using.namespace));
        in_effect.map(|(_, using)| using).collect()
    }

    /// Whether an unqualified name can mean something in the item's namespace.
    fn is_in_reach(&self, place: &Place, item: &ItemRef) -> bool {
        let (Some(user), Some(inner)) =
            (place.user, item.namespace.rsplit("::").next().filter(|name| !name.is_empty()))
        else {
            return true;
        };
        let mut around =
            user.namespace.split("::").chain(user.binds.iter().flat_map(|name| name.split("::")));
        around.any(|name| name == inner)
            || self.usings(place).iter().any(|using| using.source.contains(inner))
    }

    /// What a forward declaration stands for.
    fn completed(&self, place: &Place, reference: &Reference, forward: &ItemRef) -> Meaning {
        let is_it = |item: &ItemRef| item.label == "type" && item.namespace == forward.namespace;
        let name = &forward.binds[0];
        let mut definitions: Vec<ItemRef> =
            self.changed().get(name).into_iter().flatten().filter(|item| is_it(item)).cloned().collect();
        if definitions.is_empty() && place.depth == Depth::Full {
            definitions = self.in_any_header(name).into_iter().filter(is_it).collect();
        }
        let needs_all = |user: &ItemRef, definition: &ItemRef| {
            let mut members = user.tokens.iter().filter(|token| token.kind == TokenKind::Member);
            let is_its = |member: &[u8]| {
                !definition.file.items_named(&format!("{name}::{}", member.as_bstr())).is_empty()
            };
            let is_a_declaration = matches!(user.label, "prototype" | FORWARD_DECLARATION);
            !is_a_declaration
                && (reference.timing != Timing::Never
                    || user.mentions("delete")
                    || user.bytes().contains_str(format!("unique_ptr<{name}>")) && user.label != "member"
                    || members.any(|member| is_its(&user.file.source[member.span()])))
        };
        let complete = |definition: ItemRef| Binding {
            assumption: place
                .user
                .filter(|user| needs_all(user, &definition))
                .map(|_| "its definition is included, and not only its name".to_owned()),
            ..Binding::to(Target::Item(definition), &[])
        };
        if definitions.is_empty() {
            Target::External(name.clone()).with(&[])
        } else {
            definitions.into_iter().map(complete).collect()
        }
    }

    fn declarations(&self, place: &Place, reference: &Reference, name: &str) -> Meaning {
        let mut visible = self.includes.visible(place.file, name, place.limit);
        let is_in_reach = |item: &ItemRef| reference.path.len() > 1 || self.is_in_reach(place, item);
        // A call can also find a function by the types of its arguments.
        visible.retain(|(item, _)| {
            item.parent.is_none() && (is_in_reach(item) || matches!(item.label, "function" | "prototype"))
        });
        if visible.is_empty() || (reference.path.len() == 1 && self.is_a_member(place, name)) {
            return Vec::new();
        }
        let mut meaning = Meaning::new();
        for (item, gate) in &visible {
            let elsewhere = self
                .changed()
                .get(name)
                .into_iter()
                .flatten()
                .filter(|other| is_linkable(other) && links_to(item, other));
            let mut targets: Vec<Target> = elsewhere
                .filter(|_| {
                    linkage_of(item) == "external" && (is_linkable(item) || item.label == "prototype")
                })
                .cloned()
                .map(Target::Item)
                .collect();
            let defined_here = || {
                place
                    .file
                    .items_named(name)
                    .iter()
                    .map(|index| place.file.item(*index))
                    .chain(visible.iter().map(|(other, _)| other.clone()))
            };
            match item.label {
                FORWARD_DECLARATION if visible.iter().any(|(other, _)| other.label == "type") => {}
                FORWARD_DECLARATION => meaning.extend(self.completed(place, reference, item)),
                "prototype" => {
                    targets.extend(
                        defined_here()
                            .filter(|other| other.label != "prototype" && links_to(item, other))
                            .map(Target::Item),
                    );
                    targets
                        .extend(targets.is_empty().then(|| Target::External(linked_name(item).to_owned())));
                }
                _ => targets.push(Target::Item(item.clone())),
            }
            let defaults = item.signature.split_once('\t').filter(|(_, defaults)| !defaults.is_empty());
            targets
                .extend(defaults.map(|_| Target::External(item.signature.replace('\t', " with defaults "))));
            let has_c_linkage = item
                .conditions
                .iter()
                .chain(gate.iter().map(|gate| &gate.condition))
                .any(|condition| condition.contains("extern \"C\""))
                || item.signature.contains("\"C\"");
            targets.extend(
                (has_c_linkage && !is_plain_c(&place.file.path))
                    .then(|| Target::External(format!("{name} with C linkage"))),
            );
            let rest: Vec<String> = (!is_in_reach(item))
                .then(|| "by its arguments".to_owned())
                .into_iter()
                .chain(self.tested_before(place, item))
                .collect();
            meaning.extend(
                targets
                    .into_iter()
                    .map(|target| Binding { rest: rest.clone(), ..place.bind(target, gate.clone()) }),
            );
        }
        let key = |binding: &Binding| match &binding.target {
            Target::Item(item) => {
                (item.signature.clone(), item.conditions.clone(), item.file.shape(item, false))
            }
            Target::External(name) => (name.clone(), Vec::new(), 0),
            _ => Default::default(),
        };
        if meaning.len() > 1 {
            meaning.sort_by_cached_key(|binding| (key(binding), binding.route.len()));
            meaning.dedup_by(|one, other| one.target == other.target);
        }
        meaning
    }

    /// What the repository makes of a name.
    pub fn known(&self, place: &Place, reference: &Reference, seen: &mut FxHashSet<String>) -> Meaning {
        let Some(name) = reference.path.last() else { return Vec::new() };
        let mut meaning = self.expansion(place, name.trim_end_matches('!'), seen);
        if name == "assert" {
            meaning.extend(self.expansion(place, "NDEBUG", seen));
        }
        if !name.ends_with('!') && reference.path[0] != "std" {
            meaning.extend(self.declarations(place, reference, name));
        }
        meaning
    }

    /// What may supply a name from outside the repository.
    fn unknown(&self, place: &Place, reference: &Reference, name: &str) -> Meaning {
        let closure = self.includes.closure(place.file);
        let has = |header: &str| closure.outside.get(header).is_some_and(|how| how.offset <= place.limit);
        let hidden =
            |glob: &str| Binding::to(Target::Hidden { glob: glob.to_owned(), name: name.to_owned() }, &[]);
        let missing = match library::header_of(name) {
            Some("stdint") if has("inttypes.h") || !is_plain_c(&place.file.path) => None,
            Some(header) => {
                (!has(&format!("{header}.h")) && !has(&format!("c{header}"))).then(|| format!("{header}.h"))
            }
            None if reference.path[0] == "std" && !has(name) => Some(name.to_owned()),
            None if reference.path[0] == "std" => None,
            None => {
                let is_declared = closure
                    .outside
                    .keys()
                    .any(|header| library::may_declare(header, &reference.path[0]) && has(header));
                (!is_declared && !reference.may_be_local)
                    .then(|| reference.path[0].split('_').next().unwrap_or_default().to_owned())
            }
        };
        let is_a_member = || reference.path.len() == 1 && self.is_a_member(place, name);
        let assumption =
            missing.filter(|_| !is_a_member()).map(|header| format!("some other header includes <{header}>"));
        let mut meaning =
            vec![Binding { assumption, ..Binding::to(Target::Free(reference.path.join("::")), &[]) }];
        // The standard library's names are in lower case, and its integer types are also global.
        let may_be_standard = !name.contains(char::is_uppercase)
            && !name.ends_with("_t")
            && !matches!(
                name,
                "assert" | "std" | "boost" | "true" | "false" | "this" | "nullptr" | "new" | "delete"
            )
            && !name.ends_with("_cast");
        let may_supply = |using: &&ImportRef| match using.source.as_str() {
            "using namespace std" => may_be_standard,
            _ => using.name.is_empty() || using.name == name,
        };
        let mut globs: BTreeSet<String> =
            self.usings(place).iter().filter(may_supply).map(|using| using.source.clone()).collect();
        // Another namespace with one of these would make it ambiguous.
        if globs.contains("using namespace std") && library::is_a_standard_type(name) {
            globs.retain(|using| !using.starts_with("using namespace") || using == "using namespace std");
        }
        if reference.path.len() > 1
            || reference.may_be_local
            || matches!(name, "NULL" | "std" | "boost")
            || (!globs.is_empty() && is_a_member())
        {
            globs.clear();
        }
        // A header that the build generates, or that cannot be read, may define any macro.
        let is_opaque = |header: &&String| {
            (reference.is_tested
                && (header.contains("config")
                    || (library::may_be_the_systems(name) && header.ends_with(".h"))))
                || self.side.has_file(header)
        };
        globs.extend(
            closure
                .outside
                .keys()
                .filter(|_| name.starts_with(char::is_uppercase) || name.starts_with('_'))
                .filter(is_opaque)
                .filter(|header| has(header))
                .cloned(),
        );
        meaning.extend(globs.iter().map(|glob| hidden(glob)));
        meaning
    }

    pub fn resolve(&self, place: &Place, reference: &Reference) -> Meaning {
        let meaning = self.known(place, reference, &mut FxHashSet::default());
        let Some(name) = reference.path.last().filter(|name| meaning.is_empty() && !name.ends_with('!'))
        else {
            return meaning;
        };
        let unknown = self.unknown(place, reference, name);
        if place.depth == Depth::Shallow
            || !is_header(&place.file.path)
            || reference.path[0] == "std"
            || self.is_a_member(place, name)
        {
            return unknown;
        }
        // A header need not stand alone.
        let assumed = self.in_any_header(name).into_iter().filter(|item| {
            item.file.path != place.file.path
                && self.is_in_reach(place, item)
                && matches!(item.label, "type" | "alias" | "constant")
        });
        let assumption = Some("each file that includes this one has declared it first".to_owned());
        let assumed: Meaning = assumed
            .map(|item| Binding { assumption: assumption.clone(), ..Binding::to(Target::Item(item), &[]) })
            .collect();
        if assumed.is_empty() { unknown } else { assumed }
    }
}

impl Resolver for CResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference, depth: Depth) -> Meaning {
        // A macro's body means nothing until it is used.
        if user.label == "macro" { Vec::new() } else { self.resolve(&Place::of(user, depth), reference) }
    }

    /// An item mentions its own names, so this has to answer only for those who include the file.
    fn binding(&self, file: &Rc<File>, _container: Option<usize>, name: &str, depth: Depth) -> Meaning {
        if file.items_named(name).is_empty() {
            let reference = Reference { path: vec![name.to_owned()], ..Reference::default() };
            self.declarations(&Place { file, limit: usize::MAX, user: None, depth }, &reference, name)
        } else {
            Vec::new()
        }
    }

    fn import(&self, import: &ImportRef, _depth: Depth) -> Meaning {
        (import.form == Form::Include).then(|| self.includes.find(import)).into_iter().collect()
    }

    fn exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
        let closure = self.includes.closure(file);
        let included = closure
            .headers
            .keys()
            .filter(|_| is_header(&file.path))
            .filter_map(|path| self.side.file(path).ok());
        let usings = file.imports.iter().filter(|import| import.form == Form::Directive);
        let usings =
            usings.chain(closure.usings.iter().map(|(_, using)| &**using)).map(|using| &using.source);
        // No file spells these as one word, but an includer may rely on them.
        let mut names: Vec<String> = closure
            .outside
            .keys()
            .chain(usings)
            .filter(|_| is_header(&file.path))
            .map(|name| format!("<{name}>"))
            .collect();
        for file in included.chain([Rc::clone(file)]) {
            let items = file.items.iter().filter(|item| item.parent.is_none());
            names.extend(items.flat_map(|item| &item.binds).filter(|name| !name.contains("::")).cloned());
            names.extend(guard_of(&file).map(str::to_owned));
            // So that a name whose linkage changes counts as provided differently.
            let linkages = file.all_items().filter(|item| is_linkable(item) || item.label == "type");
            names.extend(linkages.flat_map(|item| {
                item.binds.iter().map(|name| format!("{}.{name}", item.label)).collect::<Vec<_>>()
            }));
        }
        names.into_iter().map(|name| (name, true)).collect()
    }

    fn conditions(&self, item: &ItemRef) -> Vec<String> {
        placement::conditions(item, self.involves_c)
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        self.unnamed_needs(item)
    }

    fn included(&self, path: &TreePath) -> Meaning {
        let Ok(file) = self.side.file(path) else { return Vec::new() };
        let closure = self.includes.closure(&file);
        let headers = closure.headers.keys().map(|path| Target::place(path));
        headers
            .chain(closure.outside.keys().cloned().map(Target::External))
            .map(|target| Binding::to(target, &[]))
            .collect()
    }
}
