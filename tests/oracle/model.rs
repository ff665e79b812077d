//! A program in no particular language. It says how each name is spelled; only a toolchain says what that means.

pub type ModuleId = usize;
/// Unique, and mixed into the item's value and effects, so that the output shows which item a name led to.
pub type ItemId = usize;

pub const FOLDERS: [&str; 3] = ["base", "extra", "parts"];
pub const MODULE_NAMES: [&str; 8] = ["alpha", "bravo", "cedar", "delta", "ember", "flint", "grove", "haven"];
/// A module that no tree has the files of. It holds what a commit removes.
pub const DISCARDED: &str = "discarded";

/// What a language can express.
pub struct Features {
    /// Besides functions, constants and variables.
    pub kinds: &'static [Kind],
    pub idioms: &'static [Idiom],
    pub scope: Scope,
    pub entries: &'static [&'static str],
}

/// Where an unqualified name is sought.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Module,
    Folder,
    Program,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Idiom {
    /// A constant may be computed from anything, at start-up.
    Initialisers,
    Environment,
    Globs,
    ReExports,
    /// An import for its effect alone.
    Loads,
    Cycles,
    /// A function is named by a string.
    Strings,
    Patches,
    PrivateMembers,
    /// A variable can be assigned from another module.
    ForeignWrites,
    /// Importing a variable by name copies it.
    Copies,
    /// A module counts only if a list names it.
    Lists,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    /// Two overloads of one name. A call fits the narrow one better.
    Narrow,
    Wide,
    Constant,
    Variable,
    Table,
    /// Takes its steps when it is applied.
    Decorator,
    /// Takes its steps when it is initialised.
    Class,
    /// Takes its steps for each subclass or instance.
    Base,
    /// Gives every type the method that a class has.
    Trait,
    /// Takes its steps at start-up.
    Statement,
    Main,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Private,
    /// A public class with a private method.
    Opaque,
    Public,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Bare,
    Qualified(ModuleId),
    Text(ModuleId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Use {
    /// What its author meant.
    pub target: ItemId,
    pub route: Route,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Announce,
    Print(Use),
    Assign(Use),
    Register(Use),
    Patch(Use),
    SetEnvironment,
}

#[derive(Clone)]
pub struct Item {
    pub id: ItemId,
    pub name: &'static str,
    pub kind: Kind,
    pub access: Access,
    /// Its decorator or its base.
    pub above: Option<Use>,
    pub steps: Vec<Step>,
    /// What its value is computed from.
    pub terms: Vec<Use>,
    pub reads_environment: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taken {
    Name(&'static str),
    Module,
    Glob,
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Import {
    pub from: ModuleId,
    pub taken: Taken,
    pub is_exported: bool,
}

#[derive(Clone)]
pub struct Module {
    pub name: &'static str,
    /// `None` for an entry point.
    pub folder: Option<&'static str>,
    /// A module that is gone keeps its id, so that stale code can still spell it.
    pub is_present: bool,
    /// Its rank in the list of modules, if that names it.
    pub rank: Option<usize>,
    pub imports: Vec<Import>,
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub struct Program {
    pub features: &'static Features,
    pub modules: Vec<Module>,
    /// Picks among a renderer's ways to write one thing.
    pub style: u32,
}

impl Kind {
    pub fn is_named(self) -> bool {
        !matches!(self, Self::Statement | Self::Main)
    }

    pub fn has_a_value(self) -> bool {
        self.is_named() && !matches!(self, Self::Decorator | Self::Base)
    }
}

impl Step {
    pub fn used(&mut self) -> Option<&mut Use> {
        match self {
            Self::Print(used) | Self::Assign(used) | Self::Register(used) | Self::Patch(used) => Some(used),
            Self::Announce | Self::SetEnvironment => None,
        }
    }
}

impl Item {
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Use> {
        self.above.iter_mut().chain(self.steps.iter_mut().filter_map(Step::used)).chain(&mut self.terms)
    }

    pub fn uses(&self) -> impl Iterator<Item = Use> {
        let steps = self.steps.iter().copied().filter_map(|mut step| step.used().copied());
        self.above.into_iter().chain(steps).chain(self.terms.iter().copied())
    }

    /// Whether defining it does or reads anything.
    pub fn is_active(&self) -> bool {
        self.above.is_some()
            || match self.kind {
                Kind::Constant => !self.terms.is_empty() || self.reads_environment,
                Kind::Class | Kind::Statement => !self.steps.is_empty(),
                _ => false,
            }
    }
}

impl Import {
    pub fn new(from: ModuleId, taken: Taken) -> Self {
        Self { from, taken, is_exported: false }
    }
}

impl Module {
    pub fn new(name: &'static str, folder: Option<&'static str>, rank: usize) -> Self {
        Self { name, folder, is_present: true, rank: Some(rank), imports: Vec::new(), items: Vec::new() }
    }

    pub fn uses(&self) -> impl Iterator<Item = Use> {
        self.items.iter().flat_map(Item::uses)
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.items.iter().flat_map(|item| &item.steps)
    }

    pub fn item(&self, name: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.name == name)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.items.iter().any(|item| item.kind == kind)
    }

    pub fn needs_the_environment(&self) -> bool {
        self.items.iter().any(|item| item.reads_environment)
            || self.steps().any(|step| *step == Step::SetEnvironment)
    }
}

impl Program {
    pub fn can(&self, idiom: Idiom) -> bool {
        self.features.idioms.contains(&idiom)
    }

    /// Which of `ways` to write one kind of thing is used for `key`. Half of all programs keep to the first.
    pub fn way(&self, topic: &str, key: usize, ways: usize) -> usize {
        let seed = topic
            .bytes()
            .fold(u64::from(self.style), |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        let is_plain = fastrand::Rng::with_seed(seed).bool();
        if is_plain { 0 } else { fastrand::Rng::with_seed(seed.wrapping_add(key as u64)).usize(..ways) }
    }

    /// One of the templates, with the arguments in place of `$1` and `$2`.
    pub fn form(&self, topic: &str, key: usize, templates: &[&str], arguments: &[&str]) -> String {
        let template = templates[self.way(topic, key, templates.len())].to_owned();
        arguments
            .iter()
            .zip(1..)
            .fold(template, |text, (argument, place)| text.replace(&format!("${place}"), argument))
    }

    pub fn present(&self) -> impl Iterator<Item = (ModuleId, &Module)> {
        self.modules.iter().enumerate().filter(|(_, module)| module.is_present)
    }

    /// The modules that are no entry point.
    pub fn libraries(&self) -> impl Iterator<Item = (ModuleId, &Module)> {
        self.present().filter(|(_, module)| module.folder.is_some())
    }

    /// The libraries that the list of modules names, in its order.
    pub fn listed(&self) -> Vec<&Module> {
        let mut listed: Vec<&Module> = self.libraries().map(|(_, module)| module).collect();
        listed.retain(|module| module.rank.is_some());
        listed.sort_by_key(|module| module.rank);
        listed
    }

    pub fn items(&self) -> impl Iterator<Item = (ModuleId, &Item)> {
        self.present().flat_map(|(home, module)| module.items.iter().map(move |item| (home, item)))
    }

    pub fn find(&self, id: ItemId) -> (ModuleId, &Item) {
        self.items().find(|(_, item)| item.id == id).unwrap()
    }

    pub fn share_a_folder(&self, one: ModuleId, other: ModuleId) -> bool {
        let folder = self.modules[one].folder;
        one == other || (folder.is_some() && folder == self.modules[other].folder)
    }

    /// The module that defines what `name` means in `module`, as a person would work it out.
    pub fn origin(&self, id: ModuleId, name: &'static str) -> Option<ModuleId> {
        let imports = || self.modules[id].imports.iter();
        let named = imports().filter(|import| import.taken == Taken::Name(name));
        let is_public = |home: &ModuleId| {
            self.modules[*home].item(name).is_some_and(|item| item.access != Access::Private)
        };
        let globs = imports().filter(|import| import.taken == Taken::Glob);
        let globbed = globs.filter_map(|import| self.offered(import.from, name)).filter(is_public);
        let own = self.modules[id].item(name).map(|_| id);
        own.or_else(|| named.filter_map(|import| self.offered(import.from, name)).chain(globbed).next())
    }

    /// The module that defines what others get when they ask `module` for `name`.
    pub fn offered(&self, module: ModuleId, name: &'static str) -> Option<ModuleId> {
        let relay = |id: &ModuleId| {
            let mut exported = self.modules[*id].imports.iter().filter(|import| import.is_exported);
            exported.find(|import| import.taken == Taken::Name(name)).map(|import| import.from)
        };
        let mut relays = std::iter::successors(Some(module), relay).take(self.modules.len());
        relays.find(|id| self.modules[*id].item(name).is_some())
    }

    /// Whether defining `item` in `module` would clash with nothing.
    pub fn has_room(&self, module: ModuleId, item: &Item) -> bool {
        let clashes = |(home, other): (ModuleId, &Item)| {
            let is_in_reach = match self.features.scope {
                Scope::Module => home == module,
                Scope::Folder => self.share_a_folder(home, module),
                Scope::Program => {
                    home == module || [item, other].iter().any(|item| item.access != Access::Private)
                }
            };
            is_in_reach && other.id != item.id && other.name == item.name && other.kind == item.kind
        };
        let is_another = |origin: ModuleId| {
            !self.modules[origin].items.iter().any(|other| other.id == item.id) && origin != module
        };
        !item.kind.is_named()
            || !(self.items().any(clashes) || self.origin(module, item.name).is_some_and(is_another))
    }

    pub fn import(&mut self, module: ModuleId, import: Import) {
        let imports = &mut self.modules[module].imports;
        match imports.iter_mut().find(|known| (known.from, known.taken) == (import.from, import.taken)) {
            Some(known) => known.is_exported |= import.is_exported,
            None => imports.push(import),
        }
    }

    /// Imports what `user` needs to get `name` out of `from`, and gives the spelling for it.
    pub fn reach(&mut self, user: ModuleId, from: ModuleId, name: &'static str, prefers_bare: bool) -> Route {
        if user == from {
            return Route::Bare;
        }
        if prefers_bare && self.features.scope == Scope::Module {
            match self.origin(user, name) {
                None => self.import(user, Import::new(from, Taken::Name(name))),
                origin if origin == self.offered(from, name) => {}
                Some(_) => return self.reach(user, from, name, false),
            }
            return Route::Bare;
        }
        self.import(user, Import::new(from, Taken::Module));
        Route::Qualified(from)
    }

    /// Whether the code of `module` needs the import.
    pub fn needs(&self, module: ModuleId, import: Import) -> bool {
        self.modules[module].uses().any(|used| {
            let name = self.find(used.target).1.name;
            match (import.taken, used.route) {
                (Taken::Name(taken), Route::Bare) => {
                    taken == name && self.origin(module, name) != Some(module)
                }
                (Taken::Glob, Route::Bare) => self.offered(import.from, name).is_some(),
                (Taken::Module, Route::Qualified(from)) => from == import.from,
                _ => false,
            }
        })
    }

    /// Whether imports lead from some module back to it, or from a folder where that is the unit.
    pub fn has_a_cycle(&self) -> bool {
        let is_one = |a: ModuleId, b: ModuleId| {
            a == b || (self.features.scope == Scope::Folder && self.share_a_folder(a, b))
        };
        let edges = self
            .present()
            .flat_map(|(id, module)| module.imports.iter().map(move |import| (id, import.from)));
        let mut edges: Vec<_> = edges.filter(|(from, to)| !is_one(*from, *to)).collect();
        while let Some(leaf) =
            edges.iter().position(|(_, to)| !edges.iter().any(|(from, _)| is_one(*from, *to)))
        {
            edges.swap_remove(leaf);
        }
        !edges.is_empty()
    }
}
