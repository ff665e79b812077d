//! What a C or C++ name means: the macros and declarations that are visible where it stands.
//!
//! A name means every overload at once, and a prototype means the definition that it links to.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::includes::{Includes, guard_of};
use super::{is_header, is_plain_c, library, placement};
use crate::prover::model::{
    Access, Binding, Fact, Family, File, Form, ImportRef, ItemId, ItemRef, Kind as ItemKind, Load, Meaning,
    Mention, Name, Reference, Resolution, Timing, TokenKind, Unknown,
};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{ChangedPaths, Export, ModuleFacts, Region, Resolver};
use crate::prover::tree::Snapshot;

/// Real class hierarchies are shallower, and this also ends a cyclic one.
const MOST_BASES: usize = 32;

pub struct CResolver<'a> {
    pub side: &'a Snapshot<'a>,
    scope: ChangedPaths,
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
}

impl<'p> Place<'p> {
    pub fn of(user: &'p ItemRef) -> Self {
        Self { file: &user.file, limit: user.span.start, user: Some(user) }
    }

    /// A conditional include matters unless the user is under the same conditions.
    pub fn bind(&self, target: Resolution, gate: Option<ImportRef>) -> Binding {
        let is_implied = |gate: &ImportRef| {
            self.user.is_some_and(|user| {
                user.conditions
                    .iter()
                    .map(Fact::to_string)
                    .collect::<String>()
                    .replace("``", " ")
                    .contains(&gate.conditions.iter().map(Fact::to_string).collect::<String>())
            })
        };
        Binding {
            route: gate.filter(|gate| !is_implied(gate)).into_iter().collect(),
            ..Binding::to(target, &[])
        }
    }
}

pub fn tested_words(item: &ItemRef) -> impl Iterator<Item = &str> {
    let tests = item
        .conditions
        .iter()
        .filter(|condition| matches!(condition, Fact::Text(text) if text.starts_with("`#if")));
    tests
        .filter_map(|test| if let Fact::Text(text) = test { Some(text) } else { None })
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
    linked_name(one) == linked_name(other) || (one.kind != ItemKind::Prototype && is_plain_c(&one.file.path))
}

pub fn is_linkable(item: &ItemRef) -> bool {
    matches!(item.kind, ItemKind::Function | ItemKind::Variable | ItemKind::Constant)
        && linkage_of(item) == "external"
        && !is_generic(item)
}

impl<'a> CResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, scope: ChangedPaths) -> Self {
        let involves_c = scope.iter().any(|path| is_plain_c(path));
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
            let paths: BTreeSet<&TreePath> = self
                .scope
                .iter()
                .filter(|path| self.side.profile(path).is_some_and(|profile| profile.family == Family::C))
                .collect();
            let mut items: FxHashMap<String, Vec<ItemRef>> = FxHashMap::default();
            for file in paths.into_iter().filter_map(|path| self.side.file(path).ok()) {
                for item in file.all_items().filter(|item| item.parent.is_none()) {
                    item.binds
                        .iter()
                        .for_each(|name| items.entry(name.word.clone()).or_default().push(item.clone()));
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
            Some(class) => class.binds.first().map(|name| name.word.clone()),
            None => user.binds.first()?.rsplit("::").nth(1).map(str::to_owned),
        });
        let mut classes: Vec<String> = owner.into_iter().collect();
        for _ in 0..MOST_BASES {
            let Some(class) = classes.pop() else { break };
            for (class, _) in self.includes.visible(place.file, &class, place.limit) {
                if class
                    .file
                    .members_named(Some(class.id), &format!("{}::{name}", class.binds[0]))
                    .next()
                    .is_some()
                {
                    return class.word() != name;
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
        let namespace = place.user.map_or("", |user| &user.module);
        let in_effect = own
            .chain(closure.usings.iter().cloned())
            .filter(|(offset, using)| *offset <= place.limit && namespace.starts_with(&using.module));
        in_effect.map(|(_, using)| using).collect()
    }

    /// Whether an unqualified name can mean something in the item's namespace.
    fn is_in_reach(&self, place: &Place, item: &ItemRef) -> bool {
        let (Some(user), Some(inner)) =
            (place.user, item.module.rsplit("::").next().filter(|name| !name.is_empty()))
        else {
            return true;
        };
        let mut around = user.module.split("::").chain(user.binds.iter().flat_map(|name| name.split("::")));
        around.any(|name| name == inner)
            || self.usings(place).iter().any(|using| using.source.contains(inner))
    }

    /// What a forward declaration stands for.
    fn completed(&self, place: &Place, reference: &Reference, forward: &ItemRef) -> Meaning {
        let is_it = |item: &ItemRef| item.kind == ItemKind::Type && item.module == forward.module;
        let name = &forward.binds[0].word;
        let mut definitions: Vec<ItemRef> =
            self.changed().get(name).into_iter().flatten().filter(|item| is_it(item)).cloned().collect();
        if definitions.is_empty() {
            definitions = self.in_any_header(name).into_iter().filter(is_it).collect();
        }
        let needs_all = |user: &ItemRef, definition: &ItemRef| {
            let mut members = user.tokens.iter().filter(|token| token.kind == TokenKind::Member);
            let is_its = |member: &[u8]| definition.file.binds(&format!("{name}::{}", member.as_bstr()));
            let is_a_declaration = matches!(user.kind, ItemKind::Prototype | ItemKind::ForwardDeclaration);
            !is_a_declaration
                && (reference.timing != Timing::Never
                    || user.mentions("delete")
                    || user.bytes().contains_str(format!("unique_ptr<{name}>"))
                        && user.kind != ItemKind::Member
                    || members.any(|member| is_its(user.file.text(member.span()))))
        };
        let complete = |definition: ItemRef| Binding {
            assumption: place
                .user
                .filter(|user| needs_all(user, &definition))
                .map(|_| "its definition is included, and not only its name".into()),
            ..Binding::to(Resolution::Definition(definition), &[])
        };
        if definitions.is_empty() {
            Resolution::Dependency(name.clone()).with(&[])
        } else {
            definitions.into_iter().map(complete).collect()
        }
    }

    fn declarations(&self, place: &Place, reference: &Reference, name: &str) -> Meaning {
        let mut visible = self.includes.visible(place.file, name, place.limit);
        let is_in_reach = |item: &ItemRef| reference.path.len() > 1 || self.is_in_reach(place, item);
        // A call can also find a function by the types of its arguments.
        visible.retain(|(item, _)| {
            item.parent.is_none()
                && (is_in_reach(item) || matches!(item.kind, ItemKind::Function | ItemKind::Prototype))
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
            let mut targets: Vec<Resolution> = elsewhere
                .filter(|_| {
                    linkage_of(item) == "external" && (is_linkable(item) || item.kind == ItemKind::Prototype)
                })
                .cloned()
                .map(Resolution::Definition)
                .collect();
            let defined_here = || {
                place
                    .file
                    .items_named(name)
                    .map(|id| place.file.item(id))
                    .chain(visible.iter().map(|(other, _)| other.clone()))
            };
            match item.kind {
                ItemKind::ForwardDeclaration
                    if visible.iter().any(|(other, _)| other.kind == ItemKind::Type) => {}
                ItemKind::ForwardDeclaration => meaning.extend(self.completed(place, reference, item)),
                ItemKind::Prototype => {
                    targets.extend(
                        defined_here()
                            .filter(|other| other.kind != ItemKind::Prototype && links_to(item, other))
                            .map(Resolution::Definition),
                    );
                    targets.extend(
                        targets.is_empty().then(|| Resolution::Dependency(linked_name(item).to_owned())),
                    );
                }
                _ => targets.push(Resolution::Definition(item.clone())),
            }
            let defaults = item.signature.split_once('\t').filter(|(_, defaults)| !defaults.is_empty());
            targets.extend(
                defaults.map(|_| Resolution::Dependency(item.signature.replace('\t', " with defaults "))),
            );
            let has_c_linkage = item
                .conditions
                .iter()
                .chain(gate.iter().flat_map(|gate| &gate.conditions))
                .any(|condition| condition.to_string().contains("extern \"C\""))
                || item.signature.contains("\"C\"");
            targets.extend(
                (has_c_linkage && !is_plain_c(&place.file.path))
                    .then(|| Resolution::Dependency(format!("{name} with C linkage"))),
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
            Resolution::Definition(item) => {
                (item.signature.clone(), item.conditions.clone(), item.file.shape(item, false))
            }
            Resolution::Dependency(name) => (name.clone(), Vec::new(), 0),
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
        let hidden = |glob: &str| {
            Binding::to(
                Resolution::Unknown(Unknown::Glob { glob: glob.to_owned(), name: name.to_owned() }),
                &[],
            )
        };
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
        let assumption = missing
            .filter(|_| !is_a_member())
            .map(|header| format!("some other header includes <{header}>").into());
        let mut meaning =
            vec![Binding { assumption, ..Binding::to(Resolution::Builtin(reference.path.join("::")), &[]) }];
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
            (reference.mention == Mention::Tested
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
        if !is_header(&place.file.path) || reference.path[0] == "std" || self.is_a_member(place, name) {
            return unknown;
        }
        // A header need not stand alone.
        let assumed = self.in_any_header(name).into_iter().filter(|item| {
            item.file.path != place.file.path
                && self.is_in_reach(place, item)
                && matches!(item.kind, ItemKind::Type | ItemKind::Alias | ItemKind::Constant)
        });
        let assumption = Some(Fact::from("each file that includes this one has declared it first"));
        let assumed: Meaning = assumed
            .map(|item| Binding {
                assumption: assumption.clone(),
                ..Binding::to(Resolution::Definition(item), &[])
            })
            .collect();
        if assumed.is_empty() { unknown } else { assumed }
    }
}

impl CResolver<'_> {
    fn own_exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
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
            names.extend(
                items
                    .flat_map(|item| &item.binds)
                    .filter(|name| !name.contains("::"))
                    .map(|name| name.word.clone()),
            );
            names.extend(guard_of(&file).map(str::to_owned));
            // So that a name whose linkage changes counts as provided differently.
            let linkages = file.all_items().filter(|item| is_linkable(item) || item.kind == ItemKind::Type);
            names.extend(linkages.flat_map(|item| {
                item.binds.iter().map(|name| format!("{}.{name}", item.kind)).collect::<Vec<_>>()
            }));
        }
        names.into_iter().map(|name| (name, true)).collect()
    }

    fn own_conditions(&self, item: &ItemRef) -> Vec<String> {
        placement::conditions(item, self.involves_c)
    }
}

impl Resolver for CResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        // A macro's body means nothing until it is used.
        if user.kind == ItemKind::Macro { Vec::new() } else { self.resolve(&Place::of(user), reference) }
    }

    /// An item mentions its own names, so this has to answer only for those who include the file.
    fn binding(&self, file: &Rc<File>, _container: Option<ItemId>, name: &Name) -> Meaning {
        let name = name.word.as_str();
        if file.items_named(name).next().is_none() {
            let reference = Reference { path: vec![name.to_owned()], ..Reference::default() };
            self.declarations(&Place { file, limit: usize::MAX, user: None }, &reference, name)
        } else {
            Vec::new()
        }
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        (import.form == Form::Include).then(|| self.includes.find(import)).into_iter().collect()
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        self.unnamed_needs(item)
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        vec![self.includes.find_from(path, &load.source)]
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        self.own_conditions(item).into_iter().map(Fact::from).collect()
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        self.own_exports(file)
            .into_iter()
            .map(|(word, is_taken_by_globs)| Export {
                is_taken_by_globs,
                is_unspelled: word.starts_with('<'),
                name: Name::any(word),
            })
            .collect()
    }

    fn origin(&self, _import: &ImportRef) -> Meaning {
        Vec::new()
    }

    fn without_import(&self, _file: &Rc<File>, _word: &str) -> Meaning {
        Vec::new()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        ModuleFacts { name: path.to_owned(), loaded_first: Vec::new(), unreadable_manifest: None }
    }

    fn audience(&self, _path: &str, _access: Access) -> Region {
        Region::Everywhere
    }

    fn spelling(&self, _context: &str, _text: &str) -> Option<(TreePath, Meaning)> {
        None
    }

    fn is_named_by(&self, _path: &str, _user: &str, _text: &[u8]) -> bool {
        false
    }

    fn initialised_before(&self, _item: &ItemRef) -> Vec<ItemRef> {
        Vec::new()
    }

    fn faults(&self, _file: &Rc<File>) -> Vec<(usize, Fact)> {
        Vec::new()
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        Vec::new()
    }
}
